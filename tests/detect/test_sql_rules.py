"""SQL rules: what they match, what is refused, and that batching changes nothing."""

import json
import random
from collections import Counter

import pytest

from support.detect import backtest, call, ingest_calls, standings, time_at, write_rules
from support.lake import rows_of

ALL = "SELECT ts FROM new_events"
USER = "actor.user.name"


def rule(name, sql=ALL, table="aws_cloudtrail", **more):
    return {"title": name, "name": name, "table": table, "sql": sql} | more


def once(lake, status=0):
    return lake.run("detect", "once", status=status)


def start(lake, *rules):
    folder = write_rules(lake.path / "rules", *rules)
    once(lake)
    return folder


def matches(rows):
    def fields(row):
        return json.loads(row["fields"]) if isinstance(row["fields"], str) else row["fields"]

    return Counter((row["rule_id"], row["ts"], *sorted(fields(row).items())) for row in rows)


def live(lake):
    return matches(lake.sql("SELECT rule_id, ts, fields FROM system.alert_events"))


def times(found, name):
    return sorted(match[1] for match in found.elements() if match[0] == name)


def test_rows_are_matches_and_columns_are_fields(lake, tmp_path):
    ingest_calls(lake, [call(0, "A"), call(1, "B", sourceIPAddress="192.0.2.66"), call(9, "B")])
    lake.sql("CREATE TABLE watched AS SELECT '192.0.2.66' AS address, ['tor'] AS reasons")
    sql = f"""SELECT ts, e.{USER}, src_endpoint.ip AS ip, w.reasons, NULL AS absent
              FROM new_events e JOIN watched w ON w.address = src_endpoint.ip;"""
    (row,) = backtest(lake, write_rules(tmp_path / "r", rule("watched", sql, fields=["api.operation"])))
    assert (row["table"], row["ts"], row["uid"]) == ("logs.aws_cloudtrail", time_at(1), "B-raj-1")
    assert row["fields"] == {USER: "raj", "ip": "192.0.2.66", "reasons": '["tor"]', "api.operation": "B"}


def test_what_cannot_run_is_reported_with_its_cause(lake, tmp_path):
    ingest_calls(lake, [call(0, "A")])
    lake.sql("CREATE TABLE known AS SELECT 'raj' AS name; CREATE VIEW calls AS FROM aws_cloudtrail")
    window = {"within": "1m", "at_least": 2}
    cases = [
        ("invalid", "one SELECT", {"sql": "DELETE FROM aws_cloudtrail"}),
        ("invalid", "one SELECT", {"sql": f"{ALL}; DROP TABLE known"}),
        ("invalid", "evry", {"evry": "5m"}),
        ("invalid", "`every`", {"every": "often"}),
        ("invalid", "threshold.within", {"threshold": {"at_least": 2}}),
        ("invalid", "threshold.at_least", {"threshold": window | {"at_least": 0}}),
        ("invalid", "not both", {"threshold": window, "first_seen": {"by": USER}}),
        ("no_table", "logs.okta", {"table": "okta"}),
        ("cannot_run", "no commits", {"table": "calls"}),
        ("cannot_run", "twice", {"table": ["aws_cloudtrail", "ocsf.events"]}),
        ("cannot_run", "nowhere", {"sql": "SELECT ts, nowhere FROM new_events"}),
        ("cannot_run", "logs.gone", {"sql": "SELECT ts FROM new_events, gone"}),
        ("cannot_run", "`ts`", {"sql": "SELECT class_uid FROM new_events"}),
        ("cannot_run", "two columns", {"sql": "SELECT ts, 1 AS a, 2 AS a FROM new_events"}),
        ("cannot_run", "no field", {"first_seen": {"by": "nobody"}}),
        ("cannot_run", "FROM new_events", {"sql": "SELECT ts FROM aws_cloudtrail"}),
        ("cannot_run", "aggregates", {"sql": "SELECT max(ts) AS ts FROM new_events HAVING count(*) > 5"}),
        ("cannot_run", "aggregates", {"sql": f"WITH a AS ({ALL}) SELECT ts FROM a GROUP BY ts"}),
        ("cannot_run", "window", {"sql": "SELECT ts, row_number() OVER () AS n FROM new_events"}),
        ("cannot_run", "DISTINCT", {"sql": "SELECT DISTINCT ts FROM new_events"}),
        ("cannot_run", "only some", {"sql": f"{ALL} LIMIT 5"}),
        ("cannot_run", "itself", {"sql": "SELECT a.ts FROM new_events a, new_events b"}),
        ("cannot_run", "arrive", {"sql": f"{ALL} UNION {ALL}"}),
        ("cannot_run", "arrive", {"sql": f"{ALL} UNION ALL SELECT ts FROM aws_cloudtrail"}),
        ("cannot_run", "arrive", {"sql": f"SELECT ts FROM known LEFT JOIN new_events ON name = {USER}"}),
        ("cannot_run", "arrive", {"sql": f"SELECT ts FROM aws_cloudtrail WHERE ts IN ({ALL})"}),
        ("cannot_run", "part of ocsf", {"table": "ocsf.events", "sql": f"{ALL} WHERE EXISTS (FROM calls)"}),
        ("runs", "arrive later", {"sql": f"{ALL} WHERE ts > (SELECT min(ts) FROM calls)"}),
        ("runs", "clock", {"sql": f"{ALL} WHERE ts < now()"}),
        ("runs", "logs.okta", {"table": ["aws_cloudtrail", "okta"]}),
        ("runs", "", {"sql": f"{ALL} UNION ALL {ALL} ORDER BY ts"}),
        ("runs", "", {"sql": f"{ALL} e WHERE NOT EXISTS (FROM known k WHERE k.name = e.{USER})"}),
        ("runs", "", {"sql": f"{ALL} WHERE {USER} IN (SELECT name FROM known GROUP BY name LIMIT 3)"}),
        ("runs", "", {"sql": "SELECT ts, n FROM new_events CROSS JOIN UNNEST([1, class_uid]) AS t (n)"}),
    ]
    rules = write_rules(tmp_path / "r", *(rule(f"r{i}") | case[2] for i, case in enumerate(cases)))
    found = standings(lake, rules, status=None)
    for i, (state, words, keys) in enumerate(cases):
        reason = found[f"r{i}"]["reason"] or ""
        assert found[f"r{i}"]["state"] == state, (keys, reason)
        assert words in reason if words else not reason, (keys, reason)


def test_windows_slide_and_reach_back_before_the_range(lake, tmp_path):
    ingest_calls(lake, [call(second, "A") for second in (0, 30, 60, 121, 150, 500)] + [call(45, "A", "kim")])
    rules = write_rules(
        tmp_path / "r",
        rule("burst", threshold={"by": USER, "within": "1m", "at_least": 3}),
        rule("anyone", threshold={"within": "1m", "at_least": 3}),
        rule("new", first_seen={"by": USER}),
        rule("back", first_seen={"by": USER, "within": "1m"}),
        rule("learnt", first_seen={"by": USER, "learn": "45s"}),
    )
    expected = {"burst": [60], "anyone": [45, 60], "new": [0, 45], "back": [0, 45, 121, 500], "learnt": [45]}
    for since in (0, 50):
        found = matches(backtest(lake, rules, "--since", time_at(since)))
        for name, seconds in expected.items():
            assert times(found, name) == [time_at(each) for each in seconds if each >= since], name


@pytest.mark.parametrize("seed", [1, 2])
def test_thresholds_match_alike_however_events_arrive(lake, seed):
    chance = random.Random(seed)
    events = [
        call(
            chance.choice([0, 3590, 90000]) + chance.randrange(0, 200, 10),
            chance.choice("ABCD"),
            chance.choice(["raj", "kim", None]),
            eventID="twin",
            userAgent=chance.choice(["1", "2.5", "7", "-9", "junk"]),
        )
        for _ in range(90)
    ]
    events += events[:8]
    chance.shuffle(events)
    window = {"by": USER, "within": "40s"}
    rules = start(
        lake,
        rule("each", f"{ALL} WHERE api.operation = 'A'"),
        rule("count", threshold=window | {"at_least": 4}),
        rule("class", table="ocsf.api_activity", threshold=window | {"at_least": 4}),
        rule("distinct", threshold=window | {"at_least": 3, "distinct": "api.operation"}),
        rule("sum", threshold=window | {"at_least": 10, "sum": "http_request.user_agent"}),
    )
    for first, last in [(0, 40), (40, 41), (41, 44), (44, 70), (70, 98)]:
        ingest_calls(lake, events[first:last])
        if last == 44:
            lake.sql("OPTIMIZE aws_cloudtrail REWRITE DATA USING BIN_PACK")
        once(lake)

    found = live(lake)
    assert found == matches(backtest(lake, rules))

    def amount(event):
        return 0 if event["userAgent"] in ("junk", "-9") else float(event["userAgent"])

    seconds = {time_at(second): second for second in range(0, 90200, 10)}
    windows = [
        (
            event["eventTime"],
            [
                other
                for other in events
                if other["userIdentity"] == event["userIdentity"]
                and 0 <= seconds[event["eventTime"]] - seconds[other["eventTime"]] <= 40
            ],
        )
        for event in events
    ]
    for name, reaches in {
        "count": lambda rows: len(rows) >= 4,
        "class": lambda rows: len(rows) >= 4,
        "distinct": lambda rows: len({row["eventName"] for row in rows}) >= 3,
        "sum": lambda rows: sum(map(amount, rows)) >= 10,
    }.items():
        assert times(found, name) == sorted(time for time, rows in windows if reaches(rows)) != [], name


def test_a_key_is_first_seen_once(lake):
    rules = start(
        lake, rule("ever", first_seen={"by": USER}), rule("lately", first_seen={"by": USER, "within": "1h"})
    )
    for batch in (
        [call(100, "A"), call(100, "B"), call(200, "A")],
        [call(100, "C"), call(300, "A", "kim")],
        [call(50, "Late"), call(9000, "A")],
        [call(9100, "A"), call(8900, "Late")],
    ):
        ingest_calls(lake, batch)
        once(lake)
    found, past = live(lake), matches(backtest(lake, rules))
    assert times(found, "ever") == [time_at(100), time_at(300)]
    assert times(past, "ever") == [time_at(50), time_at(300)]
    assert times(found, "lately") == [time_at(100), time_at(300), time_at(9000)]
    assert times(past, "lately") == [time_at(50), time_at(300), time_at(8900)]


def test_older_history_ends_the_learning_of_keys_already_stored(lake):
    sql = f"{ALL} WHERE api.operation = 'A'"
    rules = start(lake, rule("new", sql, first_seen={"by": USER, "learn": "1h"}))
    ingest_calls(lake, [call(0, "A"), call(4000, "A", "kim")])
    once(lake)
    assert times(live(lake), "new") == [time_at(4000)]
    ingest_calls(lake, [call(-9000, "Other")])
    once(lake)
    assert times(live(lake), "new") == [time_at(0), time_at(4000)]
    ingest_calls(lake, [call(5000, "A"), call(5000, "A", "lee")])
    once(lake)
    assert times(live(lake), "new") == [time_at(0), time_at(4000), time_at(5000)]
    assert live(lake) == matches(backtest(lake, rules))


def test_a_backtest_reads_only_the_hours_that_its_windows_need(lake, tmp_path):
    ingest_calls(lake, [call(hour * 3600 + second, "A") for hour in range(6) for second in (1800, 1801)])
    rules = write_rules(tmp_path / "r", rule("pair", threshold={"within": "1m", "at_least": 2}))
    done = lake.run("detect", "run", "--rules", rules, "--since", time_at(5 * 3600 + 1801), "--stats")
    assert time_at(5 * 3600 + 1801) in done.stdout and "warning" not in done.stderr
    assert json.loads(done.stderr.splitlines()[-1])["files_scanned"] == 1


def test_a_window_spans_tables_and_a_burst_is_one_alert(lake):
    lake.sql(
        "CREATE TABLE a (ts timestamptz, who text, n int); CREATE TABLE b (who text, n int, ts timestamptz)"
    )
    threshold = {"by": "who", "within": "1m", "at_least": 2}
    rules = start(lake, rule("both", "SELECT ts, n FROM new_events", ["a", "logs.b"], threshold=threshold))
    lake.sql(f"INSERT INTO b VALUES ('raj', 1, '{time_at(10)}')")
    once(lake)
    lake.sql(
        f"INSERT INTO a VALUES ('{time_at(0)}', 'raj', 2); INSERT INTO b VALUES ('raj', 3, '{time_at(20)}')"
    )
    lake.sql(f"INSERT INTO a VALUES (NULL, 'raj', 4), (NULL, 'raj', 5), ('{time_at(5)}', 'raj', 6)")
    lake.sql("DELETE FROM a WHERE n = 6")
    once(lake)
    assert times(live(lake), "both") == [time_at(10), time_at(20)]
    assert live(lake) == matches(backtest(lake, rules))
    assert lake.column("SELECT count FROM system.alerts") == [2]


def test_the_table_by_its_name_is_all_of_it(lake):
    sql = f"""SELECT ts, (SELECT count(*) FROM aws_cloudtrail c WHERE c.{USER} = e.{USER}) AS calls
              FROM new_events e WHERE api.operation = 'B'"""
    ingest_calls(lake, [call(0, "A"), call(1, "B")])
    start(lake, rule("history", sql))
    ingest_calls(lake, [call(2, "B")])
    once(lake)
    assert live(lake) == {("history", time_at(2), ("calls", "3")): 1}


def test_an_event_that_fails_a_query_blinds_no_rule_and_raises_an_alert(lake):
    ingest_calls(lake, [call(-99, "0")])
    lake.sql("CREATE TABLE ports AS SELECT 7 AS port")
    number = "CAST(api.operation AS int)"
    queries = {
        "cast": f"{ALL} WHERE {number} > 5",
        "column": f"SELECT ts, {number} AS n FROM new_events WHERE api.operation <> '0'",
        "either": f"{ALL} WHERE {number} > 5 OR {USER} = 'kim'",
        "function": f"{ALL} WHERE from_base(api.operation, 10) > 5",
        "lambda": f"{ALL} WHERE any_match(ARRAY[api.operation], x -> from_base(x, 10) > 5)",
        "join": "SELECT ts FROM new_events JOIN ports ON port = api.operation",
        "among": f"{ALL} e WHERE EXISTS (FROM ports WHERE port = CAST(e.api.operation AS int))",
        "error": f"{ALL} WHERE if({USER} = 'kim', error(api.operation), api.operation = '7')",
    }
    rules = start(
        lake,
        *(rule(name, sql) for name, sql in queries.items()),
        rule("class", queries["cast"], "ocsf.events"),
        rule("third", queries["cast"], threshold={"within": "1m", "at_least": 3}),
        rule("sound", f"{ALL} WHERE TRY_{number} > 5"),
    )
    for batch in ([call(0, "7"), call(1, "Confidential", "kim"), call(2, "7")], [call(3, "7")]):
        ingest_calls(lake, batch)
        once(lake)
    found = live(lake)
    for name in [*queries, "class", "third", "sound"]:
        seconds = {"column": [0, 1, 2, 3], "either": [0, 1, 2, 3], "third": [3]}.get(name, [0, 2, 3])
        assert times(found, name) == [time_at(second) for second in seconds], name
    assert matches(backtest(lake, rules)) == {key: n for key, n in found.items() if "failing:" not in key[0]}
    failures = lake.sql("FROM system.alerts WHERE finding_info.analytic.uid LIKE 'failing:%'")
    assert sorted(alert["finding_info"]["analytic"]["uid"] for alert in failures) == sorted(
        f"failing:{name}" for name in [*queries, "class", "third"]
    )
    assert "Confidential" not in json.dumps(failures)
    assert "Confidential" in lake.run("detect", "run", "--rule", "cast").stderr


def test_a_query_that_still_fails_quotes_no_event_and_goes_on_when_mended(lake):
    lake.sql("CREATE TABLE notes AS SELECT 'Confidential' AS operation, unnest([1, 2]) AS n")
    sql = "SELECT ts, (SELECT {} FROM notes WHERE operation = e.api.operation) AS n FROM new_events e"
    rules = start(lake, rule("note", sql.format("n")), rule("other"))
    ingest_calls(lake, [call(0, "Confidential")])
    failed = once(lake, status=1)
    assert "`tarn detect run` shows" in failed.stdout and "Confidential" not in failed.stderr + failed.stdout
    assert live(lake) == matches(backtest(lake, rules, status=3)) == {("other", time_at(0)): 1}
    write_rules(rules, rule("note", sql.format("max(n)")), rule("other"))
    once(lake)
    assert live(lake) == {("other", time_at(0)): 1, ("note", time_at(0), ("n", "2")): 1}


def test_a_backtest_sees_what_its_caller_may(lake, tmp_path):
    ingest_calls(lake, [call(0, "A", "kim"), call(1, "A"), call(2, "A")])
    lake.sql(f"""CREATE USER ana; GRANT POLICY query TO ana; CREATE TABLE secret AS SELECT 1 AS n;
        CREATE DATA FILTER own ON aws_cloudtrail ROWS WHERE {USER} = 'raj' COLUMNS (ts, api);
        GRANT SELECT ON aws_cloudtrail USING FILTER own TO ana""")
    rules = write_rules(
        tmp_path / "r",
        rule("pair", threshold={"within": "1m", "at_least": 2}),
        rule("first", first_seen={"by": "api.operation", "learn": "1ms"}),
        rule("hidden", f"{ALL} WHERE src_endpoint.ip IS NOT NULL"),
        rule("lookup", "SELECT ts, n FROM new_events, secret"),
    )
    rows = backtest(lake.acting_as("ana"), rules, status=None)
    assert [(row["rule_id"], row["ts"], row["uid"] or "") for row in rows] == [("pair", time_at(2), "")]


def test_an_alert_shows_to_those_who_may_read_all_that_the_query_read(lake):
    ingest_calls(lake, [call(0, "A")])
    lake.sql("""CREATE TABLE staff AS SELECT 'raj' AS name, true AS leaving, 1 AS pay;
                CREATE VIEW leavers AS SELECT name FROM staff WHERE leaving""")
    start(lake, rule("leaver", f"{ALL} WHERE api.operation = 'B' AND {USER} IN (FROM leavers)"))
    ingest_calls(lake, [call(1, "B")])
    once(lake)
    grants = [
        f"(ts, metadata.uid, {USER}) ON aws_cloudtrail",
        "(api.operation) ON aws_cloudtrail",
        "(name) ON staff",
        "(leaving) ON staff",
        "ON leavers",
    ]
    for lacking in range(len(grants) + 1):
        user = f"user{lacking}"
        own = [grant for i, grant in enumerate([*grants, "", "ON system.alerts"]) if grant and i != lacking]
        granted = "".join(f"GRANT SELECT {grant} TO {user};" for grant in own)
        lake.sql(f"CREATE USER {user}; GRANT POLICY query TO {user}; {granted}")
        assert len(rows_of(lake.acting_as(user), "alerts", "list")) == (lacking == len(grants)), own
