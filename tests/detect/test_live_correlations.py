"""Correlations that wait on the clock, and those whose events do not fit in memory."""

import random
import time
from collections import Counter
from datetime import UTC, datetime

from support.detect import backtest, call, correlation, ingest_calls, sigma, time_at, write_rules
from support.live import once, switch_on
from support.server import eventually, serving

PARTS = [sigma(name, {"eventName": name}) for name in "AB"]


def live(lake):
    rows = lake.sql("SELECT rule_id, ts FROM system.alert_events WHERE rule_id NOT LIKE 'failing:%'")
    return Counter((row["rule_id"], row["ts"]) for row in rows)


def past(lake):
    return Counter((row["rule_id"], row["ts"]) for row in backtest(lake, lake.path / "rules"))


def now():
    return datetime.now(UTC).replace(microsecond=0)


def few(name, lateness="1h", timespan="10m"):
    return correlation(name, "event_count", "A", {"lte": 2}, timespan, lateness=lateness)


def test_an_upper_bound_waits_for_its_lateness_also_inside_a_chain(lake):
    chain = correlation("chain", "temporal", ["inner", "B"])
    switch_on(lake, *PARTS, few("few"), few("inner"), chain)
    start = now()
    # The last two are past the default lateness, but not past these rules' own.
    events = [(-9000, "A"), (-8999, "B"), (-2400, "A"), (-2399, "B")]
    ingest_calls(lake, [call(second, name, start=start) for second, name in events])
    once(lake)
    old = {("few", time_at(-9000, start)): 1, ("chain", time_at(-8999, start)): 1}
    assert live(lake) == old
    ingest_calls(lake, [call(second, "A", start=start) for second in (-2402, -2401)])
    ingest_calls(lake, [call(-2000, "A", "kim", start)])
    once(lake)
    assert live(lake) == old
    # As if the hour had passed.
    write_rules(lake.path / "rules", *PARTS, few("few", "1ms"), few("inner", "1ms"), chain)
    for _ in range(2):
        once(lake)
        assert live(lake) == past(lake) == old | {("few", time_at(-2000, start)): 1}


def test_a_window_that_closes_while_no_server_runs_is_judged_once(lake):
    switch_on(lake, PARTS[0], few("few", "1s", "1s"))
    start = now()
    ingest_calls(lake, [call(second, "A", start=start) for second in (-60, 1, 5)])
    with serving(lake) as server:
        eventually(lambda: lake.run("alerts", "list").stdout.count("few"), "the first alert")
        server.kill()
    time.sleep(max(0, start.timestamp() + 4 - time.time()))
    with serving(lake):
        eventually(lambda: live(lake)["few", time_at(5, start)], "the last window")
    once(lake)
    assert live(lake) == past(lake) == {("few", time_at(second, start)): 1 for second in (-60, 1, 5)}


def test_a_backfill_that_overflows_is_judged_in_parts(lake):
    chance = random.Random(1)
    events = [
        call(chance.randrange(8 * 3600), chance.choice("AAB"), chance.choice("xy"), eventID=str(n))
        for n in range(240)
    ]
    rules = [correlation("many", "event_count", "AB", {"gte": 4}), few("few")]
    switch_on(lake, *PARTS, *rules)
    lake.configure(detect={"correlation_memory": "32KB"})
    for batch in (events[:200], events[200:]):
        ingest_calls(lake, batch)
        once(lake)
        if batch[0] is events[0]:
            assert live(lake) == past(lake)
    assert lake.value("SELECT count(*) FROM system.alert_events WHERE rule_id LIKE 'failing:%'") == 0
    in_parts = past(lake)
    lake.configure(detect={"correlation_memory": "1GB"})
    assert in_parts == past(lake)
    many = {match: count for match, count in in_parts.items() if match[0] == "many"}
    assert {match: count for match, count in live(lake).items() if match[0] == "many"} == many != {}


def test_a_flood_raises_an_alert_and_holds_up_no_other_time(lake):
    lake.configure(detect={"correlation_memory": "16KB"})
    switch_on(lake, PARTS[0], correlation("pair", "event_count", "A", {"gte": 2}, "1m") | {"level": "high"})
    flood = [call(3600, "A", "flood", eventID=str(n)) for n in range(100)]
    ingest_calls(lake, [call(0, "A"), call(1, "A"), *flood, call(4000, "A")])
    once(lake)
    ingest_calls(lake, [call(4001, "A")])
    once(lake)
    assert live(lake) == past(lake) == {("pair", time_at(1)): 1, ("pair", time_at(4001)): 1}
    (alert,) = lake.sql(
        "SELECT severity, finding_info.desc FROM system.alerts WHERE finding_info.title <> 'pair'"
    )
    assert alert["severity"] == "High" and "detect.correlation_memory" in alert["desc"]
    assert "were not judged" in lake.run("detect", "run").stderr
