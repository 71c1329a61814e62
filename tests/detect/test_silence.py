"""A source that falls silent raises one alert, by the time at which its events arrive."""

import json
import sqlite3
import time
from contextlib import closing

from support.detect import call, ingest_calls
from support.live import every_row, once, status, switch_on
from support.pushing import metric, with_principals
from support.server import eventually, serving

HOUR = 3600 * 10**6
ALERTS = "SELECT finding_info.analytic.uid FROM system.alerts ORDER BY 1"
CLOUDTRAIL = "silence:aws_cloudtrail"


def move_back(lake, hours):
    """Makes all that the watch remembers, and the table's commits, older by that much."""
    with closing(sqlite3.connect(lake.path / "catalog.db")) as catalog, catalog:
        where = "WHERE key = 'detector/silence'"
        progress = json.loads(catalog.execute(f"SELECT value FROM ledger_checkpoints {where}").fetchone()[0])
        records = [line.split() for line in progress["memo"].splitlines()]
        for record in records:
            for place in (1, 2, 4):
                record[place] = str(max(0, int(record[place]) - hours * HOUR))
        progress["memo"] = "".join(" ".join(record) + "\n" for record in records)
        progress["passed"] -= hours * HOUR
        catalog.execute(f"UPDATE ledger_checkpoints SET value = ? {where}", [json.dumps(progress)])
    for file in (lake.path / "warehouse/logs").glob("*/metadata/*.metadata.json"):
        metadata = json.loads(file.read_text())
        for entry in [*metadata.get("snapshots", []), *metadata.get("snapshot-log", [])]:
            entry["timestamp-ms"] -= hours * 3600 * 1000
        file.write_text(json.dumps(metadata))


def after(lake, hours):
    move_back(lake, hours)
    return once(lake)["silence"]["alerts"]


def speak(lake, number):
    ingest_calls(lake, [call(number, "A")])
    assert once(lake)["silence"]["alerts"] == 0


def test_one_alert_for_each_silence(lake):
    lake.configure(detect={"silence": {"sources": {"AWS-CloudTrail": "2h", "typo": "1h"}, "level": "high"}})
    speak(lake, 1)
    assert [after(lake, 1), after(lake, 1), after(lake, 9)] == [0, 1, 0]
    # Upkeep is not the source speaking.
    lake.sql("UPDATE aws_cloudtrail SET severity_id = 2")
    assert [once(lake)["silence"]["alerts"], after(lake, 3)] == [0, 0]
    speak(lake, 2)
    assert after(lake, 3) == 1
    assert lake.column(ALERTS) == [CLOUDTRAIL] * 2
    assert set(lake.column("SELECT severity FROM system.alerts")) == {"High"}
    assert [(row["name"], row["state"]) for row in status(lake, "rule")] == [("silence:typo", "cannot_run")]

    lake.sql(
        """CREATE USER part; GRANT POLICY query TO part; GRANT SELECT ON system.alerts TO part;
           GRANT SELECT (ts) ON aws_cloudtrail TO part"""
    )
    assert lake.acting_as("part").column(ALERTS) == []


def test_a_family_is_one_source_and_a_source_can_be_left_out(lake):
    lake.configure(detect={"silence": {"after": "2h", "sources": {"aws_cloudtrail": "off"}}})

    def zeek(kind):
        record = {"_path": kind, "ts": time.time(), "uid": "C1", "id.orig_h": "192.0.2.1"}
        lake.ingest("zeek", "-", stdin=json.dumps(record).encode() + b"\n")

    zeek("conn")
    speak(lake, 1)
    assert after(lake, 1) == 0
    zeek("dns")
    assert [after(lake, 1), after(lake, 1)] == [0, 1]
    assert lake.column(ALERTS) == ["silence:zeek"]


def test_by_default_only_a_source_that_came_each_day_of_a_week(lake):
    switch_on(lake, every_row("other"))
    for backfill in range(3):
        speak(lake, backfill)
    assert after(lake, 1000) == 0
    for day in range(8):
        speak(lake, 10 + day)
        assert after(lake, 25) == 0
    assert [after(lake, 48), after(lake, 3)] == [0, 1]


def test_by_default_a_watched_source_has_a_day(lake, tmp_path):
    lake.settings["watch"] = [{"source": "aws_cloudtrail", "path": str(tmp_path / "in")}]
    ingest_calls(lake.configure(), [call(1, "A")])
    assert once(lake) == {}
    switch_on(lake, every_row("other"))
    assert [after(lake, 25), after(lake, 2)] == [0, 1]


def test_a_server_counts_only_the_time_that_it_has_been_up(lake):
    speak(lake.configure(detect={"silence": {"after": "1h"}}), 1)
    move_back(lake, 5)
    with serving(with_principals(lake)) as server:
        reader = server.client("reader")
        eventually(lambda: metric(reader, "tarn_detect_passes_total", kind="silence", outcome="succeeded"))
    assert lake.column(ALERTS) == []
    with serving(lake.configure(detect={"silence": {"after": "1s"}})):
        eventually(lambda: lake.column(ALERTS) == [CLOUDTRAIL])
