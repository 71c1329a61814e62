"""Live detection finds what a backtest does, once, whatever happens to the server and the table."""

import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

import pytest

from support.detect import backtest, call, ingest_calls, sigma, write_rules
from support.lake import rows_of
from support.live import caught_up, create, every_row, insert, matched, once, status, switch_on
from support.postgres import another_folder
from support.postgres_proxy import Loss, running_postgres_proxy
from support.receiver import receiving
from support.server import Server, eventually, serving

USER = "userIdentity.userName"
UPKEEP = [
    "OPTIMIZE aws_cloudtrail REWRITE DATA USING BIN_PACK",
    "VACUUM aws_cloudtrail",
    "DELETE FROM aws_cloudtrail WHERE api.operation = 'Noise'",
    "UPDATE aws_cloudtrail SET severity_id = 2 WHERE actor.user.name = 'u1'",
]


def correlation(name, kind, rules, **more):
    section = {"type": kind, "rules": rules, "group-by": [USER], "timespan": "10m"} | more
    return {"title": name, "name": name, "correlation": section, "generate": True}


def query(name, where, **more):
    sql = f"SELECT ts, actor.user.name AS who FROM new_events WHERE {where}"
    return {"title": name, "name": name, "table": "aws_cloudtrail", "every": 0, "sql": sql} | more


RULES = [
    sigma("A", {"eventName": "A"}, alert={"dedup": [USER]}),
    sigma("B", {"eventName": "B"}),
    correlation("burst", "event_count", ["A"], condition={"gte": 3}),
    correlation("then", "temporal_ordered", ["A", "B"]),
    query("rows", "api.operation = 'C'"),
    query("many", "api.operation = 'B'", threshold={"by": ["who"], "within": "10m", "at_least": 2}),
]


def batches(rng, count):
    """In no order of time."""
    seconds = iter(rng.sample(range(2400), 8 * count))
    for _ in range(count):
        yield [call(next(seconds), rng.choice(["A", "A", "B", "C", "Noise"]), f"u{n % 3}") for n in range(8)]


def prepare(lake, receiver, rng):
    lake.configure(alerts={"destinations": {"hook": {"type": "webhook", "url": receiver.url}}})
    write_rules(lake.path / "rules", *RULES)
    ingest_calls(lake, [call(0, "Noise")])
    modes = ", ".join(
        f"'write.{verb}.mode' = 'copy-on-write'" for verb in ("delete", "update") if rng.random() < 0.5
    )
    properties = f"'tarn.snapshots.max' = '3', 'vacuum_max_snapshot_age_seconds' = '0', {modes}".rstrip(", ")
    lake.sql(f"ALTER TABLE aws_cloudtrail SET TBLPROPERTIES ({properties})")


def writes(lake, rng, count):
    """Each is a batch and some upkeep."""

    def write(batch, upkeep):
        ingest_calls(lake, batch)
        lake.sql(upkeep)

    upkeep = itertools.cycle(rng.sample(UPKEEP, len(UPKEEP)))
    return [partial(write, batch, next(upkeep)) for batch in batches(rng, count)]


def assert_equal_to_backtest(lake, receiver):
    live = lake.sql("SELECT rule_id, uid FROM system.alert_events")
    expected = Counter((row["rule_id"], row["uid"]) for row in backtest(lake, lake.path / "rules"))
    assert Counter((row["rule_id"], row["uid"]) for row in live) == expected
    assert {rule for rule, _ in expected} == {rule["name"] for rule in RULES}
    alerts = rows_of(lake, "alerts", "list", "--limit", "1000")
    assert sum(alert["count"] for alert in alerts) == len(live)
    # A kill between a request and its record repeats the request, under the same key.
    assert len({each.key for each in receiver.received}) == len(alerts)
    assert {row["state"] for row in status(lake, "table")} == {"ok"}


def test_across_kills_and_upkeep(lake):
    rng = Random(1)
    with receiving() as receiver, ThreadPoolExecutor(1) as pool:
        prepare(lake, receiver, rng)
        server = Server(lake)
        try:
            for write in writes(lake, rng, 6):
                before = lake.metadata_location("logs.aws_cloudtrail")
                writing = pool.submit(write)
                eventually(lambda before=before: lake.metadata_location("logs.aws_cloudtrail") != before)
                time.sleep(rng.uniform(0, 0.6))
                server.kill()
                server = Server(lake)
                writing.result()
        finally:
            server.kill()
        once(lake)
        assert_equal_to_backtest(lake, receiver)


def test_with_two_servers_and_single_runs_on_postgres_and_s3(minio, postgres, tmp_path):
    lake, rng = postgres.keep_catalog_of(minio.new_lake(tmp_path / "lake")), Random(3)
    with receiving() as receiver, ThreadPoolExecutor(1) as pool:
        prepare(lake, receiver, rng)
        other = another_folder(lake, tmp_path / "other")
        write_rules(other.path / "rules", *RULES)
        with serving(lake) as first:
            eventually(lambda: status(lake, "runner")[0]["state"] == "running")
            with serving(other):
                writing = [pool.submit(write) for write in writes(lake, rng, 6)]
                eventually(lambda: first.log("alerts raised"))
                once(other)
                first.kill()
                for each in writing:
                    each.result()
                caught_up(lake)
        once(lake)
        assert_equal_to_backtest(lake, receiver)


@pytest.mark.parametrize("loss", list(Loss))
def test_each_commit_of_a_run_may_be_lost(postgres, lake, loss):
    postgres.keep_catalog_of(lake).sql(create())
    switch_on(lake.configure(detect={"silence": {"after": "off"}}), every_row("t"))
    states = []
    with running_postgres_proxy(postgres.port) as proxy:
        for commits in itertools.count():
            # No pin trails across an UPDATE, so each run moves one.
            lake.configure(catalog={"port": postgres.port}).sql(f"{insert(commits)} UPDATE t SET note = 'x'")
            proxy.lose(loss, after=commits)
            states.append(
                lake.configure(catalog={"port": proxy.port}).run("detect", "once", status=None).stdout
            )
            if proxy.losses == commits:
                break
    assert any("may or may not have been made" in printed for printed in states)
    assert matched(lake.configure(catalog={"port": postgres.port})) == list(range(len(states)))
