"""`tarn erase` reaches what alerts copied, and leaves the rest of them."""

import shutil

from support.access.flow_twins import flow
from support.alerts import alerts, arrive, shown, watch
from support.detect import call, sigma, write_rules
from support.lake import Lake, rows_of
from support.processes import killed_ever_later
from support.traces import erase, item, traces

HERS = "203.0.113.77"
MIRA = "actor.user.name = 'mirabel'"
RULES = [
    # It carries her address and not her name, so only the link to her rows finds its matches.
    sigma("logins", {"eventName": "Login"}, alert={"title": "From {sourceIPAddress}"}),
    sigma("by-user", {"eventName": "Login"}, alert={"dedup": "userIdentity.userName"}),
    sigma("waiting", {"eventName": "Login"}, alert={"dedup": "sourceIPAddress", "threshold": 9}),
]


def test_nothing_of_the_rows_is_left(new_lake):
    lake = watch(new_lake(), *RULES)
    arrive(lake, [call(0, "Login", "mirabel", sourceIPAddress=HERS, eventID="e1"), call(0.5, "Login")])
    arrive(lake, [call(5, "Login", "mirabel", sourceIPAddress=HERS, eventID="e2"), call(5, "Login")])
    (shared,) = alerts(lake, "--rule", "logins")
    assert (shared["title"], shared["count"]) == (f"From {HERS}", 4)
    for comment in ("Looking", "It was Mirabel"):
        lake.run("alerts", "comment", shared["id"], "-m", comment)
    for name in ("mirabel", "raj"):
        lake.run("alerts", "suppress", "--field", f"userIdentity.userName={name}", "--reason", "Known")
    assert any("alert_events" in path for path in traces(lake, HERS)["pages"])

    before = alerts(lake)
    preview = rows_of(lake, "erase", "--where", MIRA)
    assert alerts(lake) == before
    receipt = erase(lake, MIRA)
    for table, rows in (("alerts", 2), ("alert_events", 6), ("alert_suppressions", 1)):
        for listed in (preview, receipt):
            assert item(listed, "alerts", f"system.{table}")["rows"] == rows
    assert traces(lake, "mirabel") == traces(lake, HERS) == {}

    assert [(alert["title"], alert["count"]) for alert in alerts(lake)] == [("by-user", 2), ("logins", 2)]
    left = shown(lake, shared["id"])
    assert [entry["text"] for entry in left["alert"]["unmapped"]["history"]] == ["Looking", "(erased)"]
    assert [event["event"]["actor"]["user"]["name"] for event in left["events"]] == ["raj", "raj"]
    assert len(rows_of(lake, "alerts", "suppressions")) == 1
    assert item(erase(lake, MIRA), "alerts", "system.alerts")["rows"] == 0
    lake.run("verify")

    erase(lake, "src_endpoint.ip = '192.0.2.10'")
    assert not alerts(lake)
    assert traces(lake, "Login-raj") == {}


def test_matches_outlive_their_rows_and_are_found_by_the_values(lake):
    watch(lake, RULES[1])
    arrive(lake, [call(0, "Login", "mirabel")])
    lake.sql(
        """DELETE FROM aws_cloudtrail;
           ALTER TABLE aws_cloudtrail SET TBLPROPERTIES ('vacuum_max_snapshot_age_seconds' = '0')"""
    )
    lake.run("detect", "once")
    lake.sql("VACUUM aws_cloudtrail")
    (alert,) = alerts(lake)
    assert shown(lake, alert["id"])["events"][0]["event"] is None
    doubtful = rows_of(lake, "erase", "--where", f"{MIRA} AND ts < '2030-01-01'")
    assert any(row["place"] == "alerts" and row["status"] == "out-of-reach" for row in doubtful)
    erase(lake, MIRA)
    assert traces(lake, "mirabel") == {}


def test_a_row_without_a_uid_is_told_from_others_of_its_time(lake):
    lake.ingest("aws_vpcflow", "-", stdin=flow(0, 80).encode())
    query = "SELECT ts, dst_endpoint.ip FROM new_events WHERE dst_endpoint.port = 22"
    write_rules(lake.path / "rules", {"title": "ssh", "name": "ssh", "table": "aws_vpcflow", "sql": query})
    lake.run("detect", "once")
    flows = flow(1, 22, "192.0.2.5", HERS) + flow(1, 22, "192.0.2.6", "198.51.100.6")
    lake.ingest("aws_vpcflow", "-", stdin=flows.encode())
    lake.run("detect", "once")
    assert len(alerts(lake)) == 2

    erase(lake, "src_endpoint.ip = '192.0.2.5'")
    assert traces(lake, HERS) == {}
    (left,) = alerts(lake)
    assert shown(lake, left["id"])["events"][0]["event"]["src_endpoint"]["ip"] == "192.0.2.6"


def test_after_a_kill_the_same_command_finishes(tmp_path):
    lake, original = watch(Lake(tmp_path / "lake"), RULES[0]), tmp_path / "original"
    arrive(lake, [call(0, "Login", "mirabel", sourceIPAddress=HERS, eventID="e1"), call(1, "Login")])
    shutil.copytree(lake.path, original)
    kills = 0
    for _ in killed_ever_later(lake, original, "erase", "--where", MIRA, "--yes"):
        kills += 1
        erase(lake, MIRA)
        assert traces(lake, HERS) == {}
        assert [(alert["title"], alert["count"]) for alert in alerts(lake)] == [("logins", 1)]
    assert kills > 1


def test_matches_of_a_materialised_view_lose_the_values(lake):
    lake.sql("""
        CREATE TABLE t (ts timestamp, who string);
        CREATE MATERIALIZED VIEW m AS SELECT ts, who FROM t""")
    watch(lake, {"name": "any", "table": "m", "sql": "SELECT ts, who FROM new_events"})
    lake.sql("""
        INSERT INTO t VALUES
          (timestamp '2026-03-10 09:00:00', 'mirabel'), (timestamp '2026-03-10 09:00:01', 'raj');
        REFRESH MATERIALIZED VIEW m""")
    lake.run("detect", "once")
    assert len(alerts(lake)) == 2
    lake.run("erase", "t", "--where", "who = 'mirabel'", "--yes")
    assert lake.column("SELECT fields FROM system.alert_events") == ['{"who":"raj"}']
    assert not any(traces(lake, "mirabel").values())
