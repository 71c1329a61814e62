"""The server's runner and `tarn detect once`: failures, reloads, status, and who may ask."""

import json
import shutil

import pytest

from support.detect import call, ingest_calls, lines, sigma, write_rules
from support.live import (
    caught_up,
    create,
    every_row,
    insert,
    matched,
    newly_matched,
    once,
    reloads,
    status,
    switch_on,
)
from support.pushing import CLOUDTRAIL, metric, with_principals
from support.server import eventually, serving

SECRET = "hope-diamond"


def on(name):
    return sigma(name, {"eventName": name})


def hits(lake):
    return lake.column("SELECT uid FROM system.alert_events ORDER BY uid")


def test_a_lake_with_nothing_to_detect_is_left_as_it_is(lake):
    ingest_calls(with_principals(lake), [call(1, "A")])
    tables = "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'alert%'"
    before = lake.metadata_location("logs.aws_cloudtrail")
    with serving(lake) as server:
        assert "tarn_detect" not in server.client("reader").get("/metrics").text
    assert "nothing to detect" in lake.run("detect", "once").stderr
    assert (lake.column(tables), lake.metadata_location("logs.aws_cloudtrail")) == ([], before)
    assert [row["state"] for row in status(lake)] == ["off"]


def test_a_folder_of_rules_becomes_a_lake_and_no_other_folder_does(lake):
    lake.path.mkdir()
    assert "there is no lake" in lake.run("detect", "once", status=1).stderr
    assert list(lake.path.iterdir()) == []
    assert "`tarn detect run --alerts`" in lake.run("detect", "init").stderr
    assert lake.run("detect", "once").stderr == ""
    ingest_calls(lake, [call(1, "StopLogging", eventSource="cloudtrail.amazonaws.com")])
    table = lake.run("detect", "once").stdout
    assert "CloudTrail stopped or deleted" in lake.run("alerts", "list").stdout
    # People get titles, and programs also names.
    assert "Sigma rules" in table.splitlines()[2]
    titles = {row["name"]: row["title"] for row in status(lake, "detector")}
    assert {name.partition(":")[0] for name in titles} == {"sigma", "correlation", "sql", "silence"}
    assert all(title in table and name not in table for name, title in titles.items())


def test_a_server_says_that_stored_events_raise_no_alerts(lake):
    ingest_calls(lake, [call(1, "A")])
    write_rules(lake.path / "rules", on("A"), every_row("aws_cloudtrail", "1 AS n"))
    with serving(lake) as server:
        (told,) = server.log("earlier events not examined")
    assert told["table"] == "logs.aws_cloudtrail"
    assert "`tarn detect run --alerts`" in told["hint"]
    assert [row["detail"][:20] for row in status(lake, "table")] == ["events stored before"] * 2


def test_a_rule_keeps_its_start_through_a_reload_and_a_takeover(lake):
    lake.sql(create())
    write_rules(lake.path / "old", every_row("t", name="old"))
    rules = write_rules(lake.path / "new", every_row("t", name="old"))
    # The leader stands for one that died before it found the new rule.
    with serving(lake.configure(detect={"rules": "old"})) as leader:
        eventually(lambda: status(lake, "rules"))
        with serving(lake.configure(detect={"rules": "new"})) as standby:
            write_rules(rules, every_row("t"), file="a.yml")
            reloads(standby, 2)
            lake.sql(insert(1))
            write_rules(rules, every_row("t", name="other"), file="b.yml")
            reloads(standby, 3)
            leader.kill()
            lake.sql(insert(2))
            eventually(lambda: 2 in matched(lake))
    assert matched(lake) == [1, 2]


def test_a_failing_rule_stops_no_other_keeps_its_place_and_quotes_no_cell(lake):
    with_principals(lake).sql(create())
    # A call that depends on chance is not run again in a TRY.
    failing = "n, json_parse(if(random() < 2, note)) AS bad"
    write_rules(lake.path / "rules", every_row("t"), every_row("t", failing, "cast"))
    with serving(lake) as server:
        lake.sql(f"INSERT INTO t VALUES (now(), 1, '{SECRET}')")
        eventually(lambda: server.log("detector failed") and matched(lake) == [1])
        eventually(lambda: [row for row in status(lake, "table") if row["state"] == "failing"])
        reader = server.client("reader")
        eventually(lambda: metric(reader, "tarn_detect_failing_detectors") == 1)
        assert metric(reader, "tarn_detect_events_total", kind="sql") == 1
        assert SECRET not in json.dumps([status(lake), server.log()])
        lake.sql("UPDATE t SET note = '7'")
        eventually(lambda: matched(lake, "cast") == [1])
        eventually(lambda: {row["state"] for row in status(lake, "detector")} == {"ok"})
    assert matched(lake) == [1]


def test_a_slow_rule_runs_out_of_time(lake):
    lake.sql(create())
    endless = "n, (SELECT sum(hash(range)) FROM range(100000000000000)) AS total"
    switch_on(lake, every_row("t", endless, "slow"))
    lake.configure(detect={"pass_timeout": "300ms"}).sql(insert(1))
    assert "ran out of time" in once(lake, status=1)["sql:slow"]["detail"]
    write_rules(lake.path / "rules", every_row("t", name="slow"))
    assert newly_matched(lake.configure(detect={"pass_timeout": "5min"}), "slow") == [1]


@pytest.mark.parametrize("damaged", ["data/**/*.parquet", "metadata/*.json"])
def test_an_unreadable_table_keeps_its_place_and_holds_up_no_other(lake, damaged):
    flow = b"2 111122223333 eni-1 192.0.2.1 192.0.2.2 1024 22 6 1 9 1767225600 1767225600 ACCEPT OK\n"
    ssh = sigma("ssh", {"dst_endpoint.port": 22}, {"product": "tarn", "service": "aws_vpcflow"})
    ingest_calls(lake, [call(0, "A")])
    switch_on(lake, on("A"), ssh)
    ingest_calls(lake, [call(1, "A")])
    lake.ingest("aws_vpcflow", "-", stdin=flow)
    files = {file: file.read_bytes() for file in (lake.path / "warehouse/logs/aws_cloudtrail").glob(damaged)}
    for file, content in files.items():
        file.write_bytes(content[:20])
    run = once(lake, status=1)["sigma"]
    assert (run["state"], run["matches"]) == ("failed", 1)
    assert "logs.aws_cloudtrail: 1 failure" in run["detail"]
    for file, content in files.items():
        file.write_bytes(content)
    assert once(lake)["sigma"]["matches"] == 1
    assert lake.column("SELECT rule_id FROM system.alert_events ORDER BY 1") == ["A", "ssh"]


def test_deleting_the_rows_of_a_lost_file_frees_its_table(lake):
    lake.sql(create())
    switch_on(lake, every_row("t")).sql(insert(1))
    (file,) = (lake.path / "warehouse/logs/t/data").rglob("*.parquet")
    file.unlink()
    lake.sql(insert(20))
    once(lake, status=1)
    lake.sql("DELETE FROM t WHERE n < 10")
    assert newly_matched(lake) == [20]


def test_rules_reload_and_no_event_passes_unexamined(lake):
    ingest_calls(with_principals(lake), [call(0, "A"), call(0, "B")])
    rules = lake.path / "rules"
    with serving(lake.configure(push={"batch_age": "10ms"})) as server:
        shipper = server.client("shipper")

        def push(second):
            shipper.post(CLOUDTRAIL, data=lines(call(second, name) for name in "AB")).raise_for_status()

        # No wait for the reload: what is committed after a rule was written meets that rule.
        write_rules(rules, on("A"), file="a.yml")
        push(1)
        reloads(server, 1)
        caught_up(lake)
        write_rules(rules, on("B"), file="b.yml")
        push(2)
        reloads(server, 2)
        caught_up(lake)
        assert hits(lake) == ["A-raj-1", "A-raj-2", "B-raj-2"]

        (rules / "a.yml").write_text((rules / "a.yml").read_text()[:-12])
        assert reloads(server, 3)["refused"] == 1
        (refused,) = eventually(lambda: status(lake, "rule"))
        assert "last sound version goes on running" in refused["detail"]
        assert server.log("rule refused")[0]["reason"] == refused["detail"]
        shutil.move(rules, lake.path / "away")
        push(3)
        eventually(lambda: hits(lake).count("A-raj-3"))
        shutil.move(lake.path / "away", rules)

        (rules / "a.yml").unlink()
        eventually(lambda: not status(lake, "rule") and "1 file" in status(lake, "rules")[0]["detail"])
        push(4)
        caught_up(lake)
    assert hits(lake) == ["A-raj-1", "A-raj-2", "A-raj-3", "B-raj-2", "B-raj-3", "B-raj-4"]


def test_a_rule_that_is_broken_or_missing_by_mistake_resumes_and_a_removed_one_starts_anew(lake):
    lake.sql(create())
    rules = switch_on(lake, every_row("t")).path / "rules"
    (rules / "rules.yml").write_text("title: [")
    lake.sql(insert(1))
    assert "is refused" in lake.run("detect", "once").stderr
    assert [row["state"] for row in status(lake, "detector")] == ["paused"]
    shutil.rmtree(rules)
    lake.sql(insert(2))
    once(lake)
    write_rules(rules, every_row("t"))
    assert newly_matched(lake) == [1, 2]

    (rules / "rules.yml").unlink()
    once(lake)
    lake.sql(insert(3))
    write_rules(rules, every_row("t"))
    assert newly_matched(lake) == []


def test_rules_that_tarn_yml_names_must_exist(lake):
    lake.configure(detect={"rules": "absent"})
    for command in (["detect", "once"], ["serve", "--listen", "127.0.0.1:0"]):
        assert "there is no file or folder of rules" in lake.run(*command, status=1).stderr


def test_a_schedule_holds_in_a_server_and_an_administrator_can_ask_for_a_run(lake):
    with_principals(lake).sql(f"{create()} CREATE USER root; GRANT POLICY admin TO root")
    write_rules(lake.path / "rules", every_row("t"), every_row("t", name="daily", every="1d"))
    with serving(lake) as server:
        lake.sql(insert(1))
        eventually(lambda: matched(lake, "daily") == [1])
        lake.sql(insert(2))
        eventually(lambda: matched(lake) == [1, 2])
        root = server.cli("root")
        states = {row["name"]: row["state"] for row in status(root) if row["kind"] != "table"}
        assert (states["sql:daily"], status(root, "runner")[0]["state"]) == ("behind", "running")
        assert once(root)["sql:daily"]["events"] == 1
        answer = server.client("root").get("/api/v1/detect/status").json()
        assert answer["columns"][:4] == ["kind", "name", "title", "table"]
        for verb in ("once", "status"):
            assert "only an administrator" in server.cli("reader").run("detect", verb, status=1).stderr
    assert (matched(lake), matched(lake, "daily")) == ([1, 2], [1, 2])
    assert status(lake, "runner")[0]["state"] == "stopped"
