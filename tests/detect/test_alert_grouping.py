"""How matches become alerts, and what is stored of them."""

import json
import random
from itertools import pairwise

import pytest

from sources import ocsf
from sources.events import without_nulls
from support.alerts import ALERT_TABLES, alerts, arrive, shown, watch
from support.detect import backtest, call, sigma, standings, time_at, write_rules
from support.iceberg import assert_same_rows, read_with_pyiceberg
from support.lake import rows_of

USER = "userIdentity.userName"


def logins(**alert):
    return sigma("logins", {"eventName": "Login"}, alert=alert)


def spans(lake):
    return [(alert["first_seen"], alert["last_seen"], alert["count"]) for alert in alerts(lake)]


def span(first, last, count):
    return time_at(first), time_at(last), count


def test_an_alert_is_a_valid_finding_that_others_can_read(new_lake):
    rule = logins(dedup=USER, severity="critical", title="{{ userIdentity.userName }} from {sourceIPAddress}")
    tags = ["attack.initial-access", "attack.t1078.004", "cve.2026-0001"]
    lake = watch(new_lake(), rule | {"author": "The blue team", "tags": tags, "level": "low"})
    arrive(lake, [call(0, "Login"), call(1, "Login", "mira")])
    arrive(lake, [call(60, "Login")])
    ours, hers = alerts(lake)
    lake.run("alerts", "assign", "mira", ours["id"], "-m", "Hers")
    lake.run("alerts", "close", hers["id"])

    rows = lake.sql("SELECT * REPLACE (epoch_us(ts) AS ts) FROM system.alerts ORDER BY ts")
    first, second = map(without_nulls, rows)
    assert ocsf.faults(first) == ocsf.faults(second) == []
    assert (first["activity_name"], second["activity_name"]) == ("Update", "Close")
    assert (first["severity"], first["count"], first["end_time"] - first["start_time"]) == (
        "Critical",
        2,
        60000,
    )
    assert first["finding_info"]["title"] == "raj from 192.0.2.10"
    assert first["finding_info"]["attacks"] == [
        {"tactic": {"uid": "TA0001", "name": "Initial Access"}},
        {"technique": {"uid": "T1078"}, "sub_technique": {"uid": "T1078.004"}},
    ]
    assert first["finding_info"]["related_events"] == [{"uid": "Login-raj-0"}, {"uid": "Login-raj-60"}]
    assert first["unmapped"]["rule_author"] == "The blue team"
    for table in ALERT_TABLES[1:]:
        assert_same_rows(lake, table, read_with_pyiceberg(lake, table))
    theirs = read_with_pyiceberg(lake, "system.alerts").to_pylist()
    assert sorted((row["status"], row["count"]) for row in theirs) == [("New", 2), ("Resolved", 1)]

    before = alerts(lake)
    done = rows_of(lake, "maintain")
    assert any(task["table"] == "system.alerts" and task["task"] == "compaction" for task in done), done
    assert alerts(lake) == before
    lake.run("verify")


@pytest.mark.parametrize("threshold", [1, 3])
def test_any_batching_gives_the_alerts_of_a_backtest(lake, threshold):
    watch(lake, logins(dedup=[USER], window="10m", threshold=threshold))
    chance = random.Random(threshold)
    events = [call(at, "Login", chance.choice("abc")) for at in sorted(chance.sample(range(9000), 70))]
    cuts = [0, *sorted(chance.sample(range(1, len(events)), 4)), None]
    for start, end in pairwise(cuts):
        arrive(lake, events[start:end])

    expected = backtest(lake, lake.path / "rules", "--alerts")
    assert len(expected) > 5
    assert spans(lake) == [(row["first_seen"], row["last_seen"], row["count"]) for row in expected]
    matches = lake.sql("SELECT uid, alert_id FROM system.alert_events ORDER BY ts")
    assert [match["uid"] for match in matches] == [event["eventID"] for event in events]
    for alert in alerts(lake):
        assert sum(match["alert_id"] == alert["id"] for match in matches) == alert["count"] >= threshold


def test_a_threshold_slides_across_passes(lake):
    watch(lake, logins(window="10m", threshold=3))
    arrive(lake, [call(0, "Login"), call(500, "Login")])
    arrive(lake, [call(600, "Login")])
    assert not alerts(lake)
    arrive(lake, [call(700, "Login"), call(1099, "Login"), call(1100, "Login")])
    assert spans(lake) == [span(500, 1099, 4)]
    waiting = "SELECT uid FROM system.alert_events WHERE alert_id IS NULL ORDER BY ts"
    assert lake.column(waiting) == ["Login-raj-0", "Login-raj-1100"]


def test_late_matches_join_their_alerts(lake):
    watch(lake, logins())
    arrive(lake, [call(7200, "Login"), call(90000, "Login", "mira")])
    arrive(lake, [call(7300, "Login", "mira"), call(7000, "Login")])
    arrive(lake, [call(3600, "Login")])
    assert spans(lake) == [span(3600, 3600, 1), span(7000, 7300, 3), span(90000, 90000, 1)]


def test_a_new_match_reopens_a_resolved_alert_and_not_an_archived_one(lake):
    watch(lake, logins(dedup=[USER]))
    arrive(lake, [call(0, "Login"), call(1, "Login", "mira")])
    first, second = alerts(lake)
    lake.run("alerts", "close", first["id"])
    lake.run("alerts", "archive", second["id"])
    arrive(lake, [call(2, "Login"), call(3, "Login", "mira")])
    assert [(alert["status"], alert["count"]) for alert in alerts(lake)] == [("new", 2), ("archived", 2)]
    history = shown(lake, first["id"])["alert"]["unmapped"]["history"]
    assert [entry["action"] for entry in history] == ["status", "reopened"]


def test_each_version_of_a_rule_keeps_its_text(lake):
    watch(lake, logins() | {"description": "As first written"})
    arrive(lake, [call(0, "Login")])
    write_rules(lake.path / "rules", logins() | {"description": "As mended"})
    arrive(lake, [call(1, "Login")])
    first, second = (shown(lake, alert["id"])["rule"] for alert in alerts(lake))
    assert "As first written" in first["text"]
    assert "As mended" in second["text"]
    assert first["version"] != second["version"]


def test_a_correlation_alerts_by_its_group(lake):
    correlation = {"type": "event_count", "rules": ["logins"], "group-by": [USER], "timespan": "5m"}
    burst = {"title": "Burst", "name": "burst", "correlation": correlation | {"condition": {"gte": 2}}}
    watch(lake, sigma("logins", {"eventName": "Login"}), burst)
    arrive(lake, [call(at, "Login", user) for at in (0, 10) for user in ("raj", "mira")])
    found = [shown(lake, alert["id"]) for alert in alerts(lake)]
    assert sorted(each["alert"]["unmapped"]["key"][USER] for each in found) == ["mira", "raj"]
    assert [(event["related"], event["event"]["ts"]) for event in found[0]["events"]] == [
        (True, time_at(0)),
        (False, time_at(10)),
    ]


def test_a_correlations_key_is_its_group_alone(lake):
    correlation = {"type": "event_count", "rules": ["logins"], "group-by": [USER], "timespan": "5m"}
    burst = {"title": "Burst", "name": "burst", "correlation": correlation | {"condition": {"gte": 4}}}
    watch(lake, sigma("logins", {"eventName": "Login"}), burst | {"fields": ["sourceIPAddress"]})
    users = ["raj", "raj", "raj", "raj", "RAJ"]
    arrive(lake, [call(n, "Login", user, sourceIPAddress=f"192.0.2.{9 - n}") for n, user in enumerate(users)])
    (alert,) = alerts(lake)
    found = shown(lake, alert["id"], "--events", "3")
    assert found["alert"]["unmapped"]["key"] == {USER: "raj"}
    assert [event["ts"] for event in found["events"]] == [time_at(n) for n in (2, 3, 4)]
    assert "eventName: Login" in found["rule"]["text"]


def test_a_flood_of_keys_ends_in_one_alert_that_says_so(lake):
    watch(lake, logins(dedup=[USER]))
    arrive(lake, [call(n, "Login", f"user{n}") for n in range(1010)])
    arrive(lake, [call(2000, "Login", "another"), call(3600, "Login", "next-hour")])
    overflow, last = lake.sql(
        """SELECT finding_info.title, count, unmapped.notice FROM system.alerts
           WHERE count > 1 OR ts >= '2026-03-10 10:00:00' ORDER BY ts"""
    )
    assert (overflow["title"], overflow["count"]) == ("logins: more than 1,000 alerts in an hour", 11)
    assert "further keys" in overflow["notice"]
    assert last == {"title": "logins", "count": 1, "notice": None}
    assert lake.sql("SELECT count(*) AS n, sum(count)::int AS matches FROM system.alerts") == [
        {"n": 1002, "matches": 1012}
    ]


def test_a_backlog_says_which_alerts_it_did_not_send(lake):
    watch(lake, logins(window="1s"))
    arrive(lake, [call(10 * n, "Login") for n in range(1003)])
    notices = lake.column("SELECT unmapped.notice FROM system.alerts ORDER BY ts")
    assert notices[:1000] == [None] * 1000
    assert [notice.rpartition(". ")[2] for notice in notices[1000:]] == [
        "Any further ones are recorded and not sent.",
        *["This one was not sent."] * 2,
    ]


def test_long_values_are_cut_and_their_events_still_found(lake):
    agent = "é" * 2000
    watch(lake, sigma("agents", {"userAgent|startswith": "é"}, alert={"title": "{userAgent}"}))
    arrive(lake, [call(0, "Login", userAgent=agent)])
    (alert,) = alerts(lake)
    assert alert["title"] == "é" * 60 + "…"
    assert json.loads(lake.value("SELECT fields FROM system.alert_events")) == {"userAgent": "é" * 512 + "…"}
    assert shown(lake, alert["id"])["events"][0]["event"]["http_request"]["user_agent"] == agent


def test_mistakes_in_the_section_are_named(lake, tmp_path):
    mistakes = {
        "its keys are": {"dedupe": [USER]},
        "`alert.window`": {"window": "soon"},
        "`alert.threshold`": {"threshold": 0},
        "`alert.severity`": {"severity": "dire"},
        "`alert.title`": {"title": "By {user"},
        "comma": {"dedup": "a, b"},
    }
    rules = [logins(**section) | {"name": f"r{n}"} for n, section in enumerate(mistakes.values())]
    watch(lake)
    found = standings(lake, write_rules(tmp_path / "broken", *rules), status=None)
    for n, words in enumerate(mistakes):
        assert found[f"r{n}"]["state"] == "invalid"
        assert words in found[f"r{n}"]["reason"]


def test_a_backtest_groups_more_matches_than_it_sorts_in_memory(lake, tmp_path):
    lake.sql("CREATE TABLE t AS SELECT to_timestamp(n) AS ts, n % 2 AS k FROM range(9000) r(n)")
    query = "SELECT ts, k, repeat('a', 1000) AS a, repeat('b', 1000) AS b FROM new_events"
    rules = write_rules(
        tmp_path / "many", {"title": "all", "table": "t", "sql": query, "alert": {"dedup": "k"}}
    )
    counts = [row["count"] for row in backtest(lake, rules, "--alerts")]
    assert counts == [1800, 1800, 1800, 1800, 900, 900]
