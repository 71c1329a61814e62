"""`tarn alerts`, on a lake and through a server."""

import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from support.alerts import alerts, arrive, grant_alerts, shown, watch
from support.detect import call, ingest_calls, sigma, time_at
from support.lake import rows_of
from support.server import serving

USER = "userIdentity.userName"
RULES = [
    sigma("logins", {"eventName": "Login"}, level="low", alert={"dedup": USER, "title": f"{{{USER}}} is in"}),
    sigma("keys", {"eventName": "CreateAccessKey"}, level="high", fields=["sourceIPAddress"]),
]
TRIAGE = "GRANT SELECT ON aws_cloudtrail TO {0}; GRANT INSERT ON system.alerts TO {0};"


def raise_three(lake):
    watch(lake, *RULES)
    arrive(lake, [call(0, "Login"), call(10, "Login", "mira"), call(7200, "CreateAccessKey")])
    return [alert["id"] for alert in alerts(lake)]


@pytest.fixture
def queue(lake):
    return raise_three(lake)


def titles(lake, *filters):
    return [alert["title"] for alert in alerts(lake, *filters)]


def test_a_days_work(lake, queue):
    raj, mira, key = queue
    ana = grant_alerts(lake, "ana", TRIAGE.format("ana"))
    assert ana.run("alerts", "assign", "me", raj[:6].upper(), key).stderr == "done: 2 alerts assigned to me\n"
    ana.run("alerts", "ack", raj)
    ana.run("alerts", "close", mira, "-m", "She was travelling")

    assert titles(ana, "--status", "open") == ["raj is in", "keys"]
    assert titles(ana, "--status", "resolved,In Progress") == ["raj is in", "mira is in"]
    assert titles(ana, "--level", "medium") == titles(ana, "--since", time_at(11)) == ["keys"]
    assert titles(ana, "--rule", "logins", "--assignee", "ANA") == ["raj is in"]
    assert titles(ana, "--assignee", "none") == ["mira is in"]
    assert titles(ana, "--until", time_at(10)) == ["raj is in"]
    page = ana.run("alerts", "list", "--limit", "1", "--offset", "1", "--format", "json")
    assert [alert["id"] for alert in json.loads(page.stdout)] == [mira]
    assert "there are more" in page.stderr

    text = ana.run("alerts", "show", mira).stdout
    for part in (
        "mira is in",
        "ana  status: resolved",
        "ana  comment: She was",
        "eventName: Login",
        "eu-west-1",
    ):
        assert part in text
    audit = lake.column(
        "SELECT statement FROM system.audit WHERE action = 'triage' AND outcome = 'succeeded'"
    )
    assert f"triage status resolved comment of {mira}" in audit
    assert len(audit) == 3


def test_mistakes_change_nothing(lake, queue):
    before = alerts(lake)
    for words, status, message in [
        (["close", queue[0], "0" * 16], 1, "there is no alert 0000"),
        (["close", "abc"], 2, "first 4 digits"),
        (["show", "' OR true --"], 2, "is no alert's id"),
        (["comment", queue[0], "-m", " "], 2, "the comment is empty"),
        (["comment", queue[0], "-m", "x" * 9000], 1, "longer than 8"),
        (["comment", queue[0], "-m", "\udcff"], 2, "not UTF-8"),
        (["list", "--status", "done"], 2, "the statuses are"),
        (["list", "--level", "dire"], 2, "the levels are"),
        (["suppress", "--reason", "All"], 2, "needs a rule"),
        (["suppress", "--rule", "keys", "--reason", "Drill", "--expires", "7"], 2, "such as 12h"),
        (
            ["suppress", "--rule", "keys", "--reason", "Drill", "--expires", "2020-01-01"],
            2,
            "expired already",
        ),
    ]:
        assert message in lake.run("alerts", *words, status=status).stderr
    assert alerts(lake) == before


def test_who_may_triage(lake, queue):
    reader = grant_alerts(lake, "reader", "GRANT SELECT ON aws_cloudtrail TO reader")
    blind = grant_alerts(lake, "blind", "GRANT ALL ON DATABASE system TO blind")
    assert "INSERT ON system.alerts" in reader.run("alerts", "close", queue[0], status=1).stderr
    assert (
        "NOT_FOUND" in reader.run("alerts", "suppress", "--rule", "keys", "--reason", "No", status=1).stderr
    )
    assert "there is no alert" in blind.run("alerts", "close", queue[0], status=1).stderr
    for who in (blind, lake):
        for statement in ("DELETE FROM system.alerts", "INSERT INTO system.alert_events (ts) VALUES (now())"):
            assert "Tarn's own" in who.refusal(statement)
    assert titles(lake, "--status", "new") == titles(reader)

    lake.sql(
        "REVOKE SELECT ON system.alert_events FROM reader; REVOKE SELECT ON system.alert_rules FROM reader"
    )
    partly = shown(reader, queue[0])
    assert partly["rule"] is None
    assert partly["events"] == shown(lake, queue[0])["events"]


def test_alerts_can_be_granted_before_detection_has_run(lake):
    lake.sql("CREATE USER chief; GRANT POLICY admin TO chief; CREATE USER ana; GRANT POLICY write TO ana")
    assert "NOT_FOUND" in lake.acting_as("ana").refusal("GRANT SELECT ON system.alerts TO ana")
    assert "NOT_FOUND" in lake.refusal("DESCRIBE system.alerts")
    lake.acting_as("chief").sql("GRANT SELECT ON SYSTEM.Alerts TO ana; GRANT SELECT ON DATABASE logs TO ana")
    assert alerts(lake.acting_as("ana")) == []
    raise_three(lake)
    assert len(alerts(lake.acting_as("ana"))) == 3


def test_a_list_alert_shows_its_event(lake):
    watch(lake, *RULES).run("lists", "save", "bad", "192.0.2.0/24")
    arrive(lake, [call(0, "Probe")])
    (alert,) = alerts(lake)
    (event,) = shown(lake, alert["id"])["events"]
    assert (alert["rule_id"], event["event"]["api"]["operation"]) == ("list:bad", "Probe")


def test_a_filter_keeps_the_values_of_others_suppressions_hidden(lake):
    ana = grant_alerts(
        lake,
        "ana",
        """CREATE DATA FILTER own ON system.alert_suppressions ROWS WHERE created_by = current_user;
           GRANT SELECT ON system.alert_suppressions USING FILTER own TO ana;
           GRANT INSERT ON system.alert_suppressions TO ana""",
    )
    theirs, hers = (
        rows_of(who, "alerts", "suppress", "--field", "a=b", "--reason", "Noise") for who in (lake, ana)
    )
    assert rows_of(ana, "alerts", "suppressions") == hers
    assert "there is no suppression" in ana.run("alerts", "unsuppress", theirs[0]["id"], status=1).stderr


@pytest.mark.parametrize("catalog", ["sqlite", "postgres"])
def test_triage_and_detection_lose_nothing_to_each_other(lake, catalog, request):
    if catalog == "postgres":
        request.getfixturevalue("postgres").new_database().keep_catalog_of(lake)
    queue = raise_three(lake)

    def detect():
        for n in range(3):
            arrive(lake, [call(20 + n, "Login")])

    with ThreadPoolExecutor(5) as pool:
        work = [pool.submit(lake.run, "alerts", "comment", *queue, "-m", f"note {n}") for n in range(8)]
        for each in [pool.submit(detect), *work]:
            each.result()
    alert = shown(lake, queue[0])["alert"]
    assert alert["count"] == 4
    assert sorted(entry["text"] for entry in alert["unmapped"]["history"]) == [f"note {n}" for n in range(8)]
    assert len(alerts(lake)) == 3


def test_a_suppression_keeps_only_its_own_matches_quiet(lake):
    watch(lake, *RULES)
    drill = ["--rule", "keys", "--field", "src_endpoint.ip=192.0.2.7", "--reason", "Drill"]
    (made,) = rows_of(lake, "alerts", "suppress", *drill)
    lake.run("alerts", "suppress", "--rule", "logins", "--reason", "Brief", "--expires", "1ms")
    assert rows_of(lake, "alerts", "suppressions") == [made]
    quiet = {"sourceIPAddress": "192.0.2.7"}
    ingest_calls(
        lake, [call(0, "CreateAccessKey", **quiet), call(1, "CreateAccessKey"), call(2, "Login", **quiet)]
    )
    to_send = sum(row["alerts"] for row in rows_of(lake, "detect", "once"))
    assert to_send == 2
    assert [alert["status"] for alert in alerts(lake)] == ["suppressed", "new", "new"]

    lake.run("alerts", "unsuppress", made["id"][:6])
    arrive(lake, [call(3, "CreateAccessKey", **quiet)])
    assert [alert["count"] for alert in alerts(lake)] == [1, 2, 1]
    assert not rows_of(lake, "alerts", "suppressions")
    assert [each["removed_by"] for each in rows_of(lake, "alerts", "suppressions", "--all")] == [
        "owner",
        None,
    ]


def test_a_suppression_of_an_unknown_rule_is_made_with_a_warning(lake):
    def warns(who, rule):
        return "warning: no rule" in who.run("alerts", "suppress", "--rule", rule, "--reason", "Drill").stderr

    lake.run("lists", "save", "bad", "192.0.2.7")
    assert warns(lake, "keys")
    watch(lake, *RULES)
    assert not any(warns(lake, rule) for rule in ("KEYS", "list:bad", "silence:aws_waf"))
    assert len(rows_of(lake, "alerts", "suppressions")) == 4

    grant_alerts(lake, "ana", "GRANT INSERT ON system.alert_suppressions TO ana")
    lake.sql("CREATE USER bo; GRANT POLICY write TO bo; GRANT INSERT ON system.alert_suppressions TO bo")
    with serving(lake) as server:
        assert warns(server.cli("ana"), "kyes")
        # It would tell which rules there are.
        assert not warns(server.cli("bo"), "kyes")


def test_log_text_stays_text(lake):
    hostile = "x'\x1b[2J\u202e\n\"; --"
    watch(lake, *RULES)
    arrive(lake, [call(0, "Login", hostile)])
    (alert,) = alerts(lake)
    lake.run("alerts", "comment", alert["id"], "-m", hostile)
    for words in (["list"], ["show", alert["id"]], ["show", alert["id"], "--format", "json"]):
        assert not {"\x1b", "\u202e"} & set(lake.run("alerts", *words).stdout)
    assert shown(lake, alert["id"])["events"][0]["event"]["actor"]["user"]["name"] == hostile


def test_through_a_server(lake, queue):
    ana = grant_alerts(lake, "ana", TRIAGE.format("ana") + "GRANT ALL ON system.alert_suppressions TO ana")
    with serving(lake) as server:
        remote, client = server.cli("ana"), server.client("ana")
        remote.run("alerts", "assign", "me", queue[0], "-m", "Mine")
        (made,) = rows_of(remote, "alerts", "suppress", "--field", "a=b=c", "--reason", "Noise & more")
        for words in (["list", "--status", "open", "--assignee", "me"], ["show", queue[0]], ["suppressions"]):
            assert remote.run("alerts", *words).stdout == ana.run("alerts", *words).stdout
        assert titles(remote, "--assignee", "me") == ["raj is in"]

        description = client.get("/api/v1/openapi.json").json()
        for method, path, name, body in [
            ("get", "", "", None),
            ("get", "/{id}", queue[0], None),
            ("post", "/triage", "", {"ids": queue, "status": "resolved"}),
            ("get", "/suppressions", "", None),
            ("post", "/suppressions", "", {"rule_id": "keys", "reason": "Drill"}),
            ("delete", "/suppressions/{id}", made["id"], None),
        ]:
            answer = client.request(method, "/api/v1/alerts" + path.format(id=name), json=body)
            assert answer.ok, answer.text
            described = description["paths"]["/api/v1/alerts" + path][method]["responses"]["200"]
            schema = described["content"]["application/json"]["schema"]
            jsonschema.validate(answer.json(), schema | {"components": description["components"]})
        assert client.get("/api/v1/alerts?limit=many").status_code == 400
