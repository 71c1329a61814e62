"""The outbox and its destinations, against receivers on loopback."""

import hashlib
import hmac
import json
import sqlite3
import threading
from contextlib import closing

import pytest

from support.detect import backtest, call, ingest_calls, write_rules
from support.lake import Lake, rows_of
from support.minio import free_port
from support.moto import running_moto
from support.receiver import receiving
from support.server import eventually, serving

SECRET = "s3cr3t-T0KEN"
HOSTILE = "<!channel> <@U1> <https://example.com|x> *b* &amp; \x1b[31m\n\u202e" + "é" * 4000


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running


def rule(name="calls", **more):
    """It opens an alert for each operation."""
    sql = "SELECT ts, api.operation FROM new_events"
    return {"title": name, "name": name, "table": "aws_cloudtrail", "every": 0, "sql": sql} | more


def hook(receiver, path="/", **more):
    return {"type": "webhook", "url": receiver.url + path, "first_retry": "1ms"} | more


def start(lake, *rules, **destinations):
    lake.configure(alerts={"destinations": destinations})
    write_rules(lake.path / "rules", *(rules or [rule()]))
    once(lake)


def once(lake):
    return lake.run("detect", "once", status=None)


def happen(lake, *operations):
    ingest_calls(lake, [call(second, operation) for second, operation in enumerate(operations)])


def status(lake, name="out"):
    return next(row for row in rows_of(lake, "destinations") if row["name"] == name)


def counts(lake, name="out"):
    row = status(lake, name)
    return row["sent"], row["backlog"], row["failed"]


def alert_ids(lake):
    return sorted(lake.column("SELECT finding_info.uid FROM system.alerts"))


def test_a_webhook_gets_each_alert_once_and_a_backtest_pages_no_one(new_lake, receiver):
    lake = new_lake()
    lake.env |= {"HOOK": f"{receiver.url}/in/?key=1", "TOKEN": f"Bearer {SECRET}"}
    (lake.path / "key").write_text("signing\r\n")
    headers = {"X-Team": "blue", "Authorization": {"variable": "TOKEN"}}
    start(lake, out={"type": "webhook", "url_variable": "HOOK", "secret_file": "key", "headers": headers})
    happen(lake, "A", "B")

    assert (
        len(backtest(lake, lake.path / "rules")) == len(backtest(lake, lake.path / "rules", "--alerts")) == 2
    )
    assert (receiver.received, counts(lake)) == ([], (0, 0, 0))

    once(lake)
    happen(lake, "B", "A")
    once(lake)
    assert sorted(each.key for each in receiver.received) == alert_ids(lake)
    assert counts(lake) == (2, 0, 0)
    for each in receiver.received:
        assert (each.json()["class_uid"], each.json()["finding_info"]["uid"]) == (2004, each.key)
        assert (each.path, each.headers["x-team"]) == ("/in/?key=1", "blue")
        assert each.headers["authorization"] == f"Bearer {SECRET}"
        signature = dict(part.split("=") for part in each.headers["x-tarn-signature"].split(","))
        signed = signature["t"].encode() + b"." + each.body
        assert signature["v1"] == hmac.new(b"signing", signed, hashlib.sha256).hexdigest()


def test_destinations_choose_by_level_rule_and_tag_unless_a_rule_names_them(lake, receiver):
    start(
        lake,
        rule("low", level="low", tags=["attack.t1078"]),
        rule("high", level="high"),
        rule("raised", level="low", alert={"severity": "critical"}),
        rule("named", level="critical", alert={"notify": ["Pager", "pager"]}),
        rule("quiet", level="critical", alert={"notify": []}),
        rule("typo", level="high", alert={"notify": ["pagre"]}),
        severe=hook(receiver, "/severe", min_level="High"),
        tagged=hook(receiver, "/tagged", tags="attack.*"),
        ruled=hook(receiver, "/ruled", rules=["hi*", "low"], min_level="medium"),
        pager=hook(receiver, "/pager", rules=[]),
    )
    happen(lake, "A")
    assert "pagre" in once(lake).stderr
    assert "pagre" in lake.run("detect", "check", "--format", "jsonl", status=None).stdout
    assert sorted(
        (each.path, each.json()["finding_info"]["analytic"]["uid"]) for each in receiver.received
    ) == [
        ("/pager", "named"),
        ("/ruled", "high"),
        ("/severe", "high"),
        ("/severe", "raised"),
        ("/severe", "typo"),
        ("/tagged", "low"),
    ]


def test_a_dead_destination_or_a_poison_message_holds_up_no_other(lake, receiver):
    lake.env["DEAD"] = f"http://127.0.0.1:{free_port()}/{SECRET}"
    start(lake, out=hook(receiver), dead={"type": "webhook", "url_variable": "DEAD", "first_retry": "1h"})
    receiver.answer = lambda request: (500, {}, SECRET) if b"Poison" in request.body else 200
    happen(lake, "Poison1", "Poison2")
    printed = once(lake).stderr
    for operations in (["A", "B"], ["C", "D"]):
        happen(lake, *operations)
        printed += once(lake).stderr
    assert (counts(lake), counts(lake, "dead")) == ((4, 2, 0), (0, 6, 0))
    assert status(lake)["last_error"] == "it answered 500"
    assert status(lake, "dead")["last_error"].startswith("no answer")
    printed += lake.run("destinations").stdout + lake.run("destinations", "test", "dead", status=1).stderr
    assert SECRET not in printed and "127.0.0.1" not in printed

    receiver.answer = lambda _: 200
    eventually(lambda: once(lake) and counts(lake) == (6, 0, 0))
    assert sorted({each.key for each in receiver.received}) == alert_ids(lake)


def test_a_failing_destination_is_left_to_rest(lake, receiver):
    start(lake, out=hook(receiver, first_retry="1h"))
    receiver.answer = lambda _: 503
    happen(lake, *"ABCDEF")
    once(lake)
    once(lake)
    assert (len(receiver.received), counts(lake)) == (3, (0, 6, 0))
    receiver.answer = lambda _: 200
    lake.run("destinations", "retry", "out")
    once(lake)
    assert (len(receiver.received), counts(lake)) == (9, (6, 0, 0))


@pytest.mark.parametrize("wait", ["3000", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_retry_after_is_obeyed(lake, receiver, wait):
    start(lake, out=hook(receiver))
    receiver.answer = lambda _: (429, {"Retry-After": wait}, "")
    happen(lake, "A", "B")
    once(lake)
    receiver.answer = lambda _: 200
    once(lake)
    assert (len(receiver.received), counts(lake)) == (1, (0, 2, 0))
    lake.run("destinations", "retry", "out")
    once(lake)
    assert receiver.received[0].key == receiver.received[1].key
    assert counts(lake) == (2, 0, 0)


def test_what_is_given_up_is_kept_until_it_is_retried_or_discarded(lake, receiver):
    start(lake, out=hook(receiver), moved=hook(receiver, "/moved", retry_for="1ms"))
    receiver.answer = lambda request: (
        (307, {"Location": "/elsewhere"}, "") if request.path == "/moved" else 400
    )
    happen(lake, "A")
    once(lake)
    once(lake)
    assert counts(lake) == counts(lake, "moved") == (0, 0, 1)
    (failed,) = rows_of(lake, "destinations", "failed", "out")
    assert ([failed["alert_id"]], failed["attempts"], failed["error"]) == (
        alert_ids(lake),
        1,
        "it answered 400",
    )
    assert "redirect" in status(lake, "moved")["last_error"] and not receiver.at("/elsewhere")

    receiver.answer = lambda _: 200
    assert rows_of(lake, "destinations", "retry", "out") == [{"retried": 1}]
    assert rows_of(lake, "destinations", "discard", "moved") == [{"discarded": 1}]
    once(lake)
    assert (counts(lake), counts(lake, "moved")) == ((1, 0, 0), (0, 0, 0))


def test_the_outbox_holds_only_ids_and_forgets_them(lake, receiver):
    start(lake, out=hook(receiver))
    receiver.answer = lambda _: 400
    happen(lake, *(f"Operation{i}" for i in range(70)))
    once(lake)
    receiver.answer = lambda _: 200
    assert rows_of(lake, "destinations", "retry", "out") == [{"retried": 70}]
    once(lake)
    assert sorted(each.key for each in receiver.received[70:]) == alert_ids(lake)
    assert not any("expect" in each.headers for each in receiver.received)
    with closing(sqlite3.connect(lake.path / "catalog.db")) as catalog:
        kept = catalog.execute("SELECT value FROM ledger_checkpoints WHERE key LIKE 'outbox/%'").fetchall()
    assert len(kept) == 3 * (70 - 64) + 2 and "Operation" not in str(kept)


def test_a_kill_between_sending_and_marking_sends_again_with_the_same_key(lake, receiver):
    start(lake, out=hook(receiver))
    killed = threading.Event()
    receiver.answer = lambda _: 200 if len(receiver.received) == 1 or killed.wait() else 500
    happen(lake, "A", "B", "C")
    with serving(lake) as server:
        eventually(lambda: len(receiver.received) == 2)
        server.kill()
    killed.set()
    assert counts(lake) == (1, 2, 0)
    with serving(lake):
        eventually(lambda: counts(lake) == (3, 0, 0))
    keys = [each.key for each in receiver.received]
    assert keys[1] == keys[2] and sorted(keys[:2] + keys[3:]) == alert_ids(lake)


def test_two_servers_send_each_alert_once_while_more_arrive(lake, postgres, receiver):
    postgres.keep_catalog_of(lake)
    start(lake, out=hook(receiver))
    lake.sql("CREATE USER ops; GRANT POLICY admin TO ops; CREATE USER ana; GRANT POLICY query TO ana")
    with serving(lake) as one, serving(lake) as other:
        for batch in range(4):
            happen(lake, *(f"{batch}-{i}" for i in range(5)))
        remote = other.cli("ops")
        eventually(lambda: counts(remote) == (20, 0, 0))
        assert sorted(each.key for each in receiver.received) == alert_ids(lake)

        remote.run("destinations", "test", "OUT")
        assert receiver.received[-1].key.startswith("test-")
        assert rows_of(remote, "destinations", "failed", "out") == []
        assert "tarn.yml has: out" in remote.run("destinations", "retry", "in", status=1).stderr
        assert 'tarn_delivery_backlog{destination="out"} 0' in one.client("ops").get("/metrics").text
        ana = one.client("ana")
        assert ana.get("/api/v1/destinations").status_code == 403
        assert ana.post("/api/v1/destinations/out/test").status_code == 403


def test_a_destination_gets_only_what_its_principal_may_read(lake, receiver):
    happen(lake, "Earlier")
    start(
        lake,
        rule("open"),
        rule("closed", sql="SELECT ts, src_endpoint.ip FROM new_events"),
        out=hook(receiver, **{"as": "ana"}),
        nobody=hook(receiver, "/nobody", **{"as": "nobody"}),
    )
    lake.sql("""CREATE USER ana; GRANT POLICY query TO ana; GRANT SELECT ON system.alerts TO ana;
                GRANT SELECT (ts, metadata.uid, api.operation) ON aws_cloudtrail TO ana""")
    happen(lake, "A")
    once(lake)
    (sent,) = receiver.received
    assert sent.json()["finding_info"]["analytic"]["uid"] == "open" and b"192.0.2.10" not in sent.body
    assert (counts(lake), status(lake)["withheld"]) == ((1, 0, 0), 1)
    assert counts(lake, "nobody") == (0, 2, 0) and "as nobody" in status(lake, "nobody")["last_error"]


def test_an_alert_that_was_erased_while_it_waited_is_not_sent(lake, receiver):
    start(lake, out={"type": "webhook", "url_variable": "HOOK"})
    happen(lake, "Private", "Other")
    once(lake)
    assert status(lake)["last_error"] == "the variable HOOK is not set"
    lake.run("erase", "aws_cloudtrail", "--where", "api.operation = 'Private'", "--yes")
    lake.env["HOOK"] = receiver.url
    lake.run("destinations", "retry", "out")
    once(lake)
    (sent,) = receiver.received
    assert b"Other" in sent.body and counts(lake) == (1, 0, 0)


def test_slack_gets_log_text_as_text_within_its_limits(lake, receiver):
    lake.env["SLACK"] = receiver.url
    copies = ", ".join(f"api.operation AS copy{i}" for i in range(20))
    hostile = rule(
        sql=f"SELECT ts, {copies} FROM new_events", alert={"title": "Saw {copy0}"}, author="Blue team"
    )
    start(lake, hostile, out={"type": "slack", "url_variable": "SLACK"})
    receiver.answer = lambda _: (410, {}, "channel_is_archived")
    happen(lake, HOSTILE)
    once(lake)
    assert (counts(lake), status(lake)["last_error"]) == ((0, 0, 1), "it answered 410 channel_is_archived")

    (sent,) = receiver.received
    message = sent.json()
    header, fields, context = message["blocks"]
    assert message["mrkdwn"] is message["unfurl_links"] is False
    assert len(header["text"]["text"]) <= 150 and len(fields["text"]["text"]) <= 3000
    assert {each["type"] for each in (header["text"], fields["text"], *context["elements"])} == {"plain_text"}
    assert message["text"].startswith(
        "Medium: Saw &lt;!channel&gt; &lt;@U1&gt; &lt;https[:]//example.com|x&gt;"
    )
    assert not any(mark in sent.body.decode() for mark in ("<", ">", "://", "\\u001b", "\u202e"))
    *lines, rest = fields["text"]["text"].split("\n")
    assert all(line.startswith("copy") for line in lines) and rest == f"and {20 - len(lines)} more fields"
    assert "by Blue team" in str(context)


def test_a_webhook_that_finds_an_alert_too_large_gets_a_short_one(lake, receiver):
    receiver.answer = lambda request: 413 if len(request.body) > 1000 else 200
    lake.env |= {"KEY": SECRET}
    start(lake, out=hook(receiver, secret_variable="KEY"))
    happen(lake, "x" * 1000)
    once(lake)
    whole, short = receiver.received
    assert [short.json()["finding_info"]["uid"]] == [whole.key] == alert_ids(lake)
    time, signature = (part.partition("=")[2] for part in short.headers["x-tarn-signature"].split(","))
    assert (
        signature == hmac.new(SECRET.encode(), f"{time}.".encode() + short.body, hashlib.sha256).hexdigest()
    )
    assert counts(lake) == (1, 0, 0)


def test_sns_gets_a_short_finding_in_place_of_one_that_is_too_large(tmp_path):
    with running_moto(tmp_path) as moto:
        sns, sqs = moto.client("sns"), moto.client("sqs")
        topic = sns.create_topic(Name="alerts")["TopicArn"]
        queue = sqs.create_queue(QueueName="alerts")["QueueUrl"]
        sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=topic.replace(":sns:", ":sqs:"))
        lake = Lake(tmp_path / "lake", moto.env)
        columns = ", ".join(f"api.operation AS c{n}" for n in range(150))
        wide = rule(sql=f"SELECT ts, {columns} FROM new_events", level="high")
        start(lake, wide, out={"type": "sns", "topic": topic, "endpoint": moto.endpoint})
        happen(lake, "é" * 500)
        once(lake)
        (message,) = sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10)["Messages"]
        finding = json.loads(json.loads(message["Body"])["Message"])
        assert [finding["finding_info"]["uid"]] == alert_ids(lake)
        assert (finding["severity"], finding["count"]) == ("High", 1) and "too large" in finding["message"]


def test_sns_takes_alerts_on_standard_and_fifo_topics(tmp_path):
    with running_moto(tmp_path) as moto:
        sns, sqs = moto.client("sns"), moto.client("sqs")
        queues, destinations = {}, {}
        for name, fifo in (("plain", False), ("ordered.fifo", True)):
            topic = sns.create_topic(Name=name, Attributes={"FifoTopic": "true"} if fifo else {})["TopicArn"]
            queues[name] = sqs.create_queue(QueueName=name, Attributes={"FifoQueue": "true"} if fifo else {})
            sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=topic.replace(":sns:", ":sqs:"))
            destinations[name.partition(".")[0]] = {"type": "sns", "topic": topic, "endpoint": moto.endpoint}
        destinations["gone"] = destinations["plain"] | {"topic": destinations["plain"]["topic"] + "-gone"}
        lake = Lake(tmp_path / "lake", moto.env)
        start(lake, rule(level="high", alert={"title": "{api.operation}"}), **destinations)
        happen(lake, HOSTILE)
        once(lake)

        for queue in queues.values():
            (message,) = sqs.receive_message(QueueUrl=queue["QueueUrl"], MaxNumberOfMessages=10)["Messages"]
            notice = json.loads(message["Body"])
            assert [json.loads(notice["Message"])["finding_info"]["uid"]] == alert_ids(lake)
            assert notice["Subject"].startswith("High: <!channel>") and notice["Subject"].isprintable()
            assert len(notice["Subject"]) < 100
            assert notice["MessageAttributes"]["level"]["Value"] == "high"
        assert (counts(lake, "gone"), status(lake, "gone")["last_error"]) == (
            (0, 1, 0),
            "it answered 404 NotFound",
        )


@pytest.mark.parametrize(
    ("destination", "words"),
    [
        ({"type": "pager"}, "type: webhook"),
        ({"type": "webhook"}, "no address"),
        ({"type": "slack", "url": f"http://127.0.0.1/{SECRET}"}, "holds no secrets"),
        ({"type": "slack", "url_variable": f"http://127.0.0.1/{SECRET}"}, "environment variable"),
        ({"type": "slack", "url_variable": "A", "url_file": "b"}, "two ways"),
        ({"type": "slack", "url_variable": "A", "headers": {}}, "unknown key"),
        ({"type": "webhook", "url_variable": "A", "secret": SECRET}, "holds no secrets"),
        ({"type": "webhook", "url_variable": "A", "headers": {"Authorization": SECRET}}, "holds no secrets"),
        ({"type": "webhook", "url_variable": "A", "headers": {"Host": "a"}}, "this header"),
        ({"type": "webhook", "url_variable": "A", "min_level": "loud"}, "informational"),
        ({"type": "sns", "topic": "alerts"}, "ARN"),
    ],
)
def test_a_wrong_destination_is_refused_without_its_secret(lake, destination, words):
    refusal = (
        lake.configure(alerts={"destinations": {"out": destination}}).run("destinations", status=1).stderr
    )
    assert words in refusal and "tarn.yml:" in refusal and SECRET not in refusal
