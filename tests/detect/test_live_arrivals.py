"""Each committed row reaches a detector once, whatever else is done to its table."""

import pyarrow as pa
import pytest

from support import badges
from support.detect import call, ingest_calls, sigma, write_rules
from support.live import create, every_row, insert, matched, newly_matched, once, status, switch_on
from support.rest_catalog import PRINCIPALS, Site
from support.server import eventually, serving

COMPACT = "OPTIMIZE t REWRITE DATA USING BIN_PACK;"
MODES = pytest.mark.parametrize("mode", ["merge-on-read", "copy-on-write"])


def watched(lake, mode="merge-on-read"):
    """Rows 1 and 2 are history."""
    modes = ", ".join(f"'write.{verb}.mode' = '{mode}'" for verb in ("delete", "update", "merge"))
    lake.sql(f"{create()} ALTER TABLE t SET TBLPROPERTIES ({modes}); {insert(1, 2)}")
    return switch_on(lake, every_row("t"))


def merge(rows, clauses=""):
    return f"""MERGE INTO t USING (VALUES {", ".join(f"({n})" for n in rows)}) s(n) ON t.n = s.n {clauses}
               WHEN MATCHED THEN UPDATE SET note = 'merged'
               WHEN NOT MATCHED THEN INSERT VALUES (to_timestamp(1767225600), s.n, 'inserted');"""


def test_history_is_left_out_and_a_later_table_starts_from_empty(new_lake):
    lake = new_lake()
    lake.sql(create() + insert(1, 2))
    switch_on(lake, every_row("t"), every_row("u", name="later"))
    lake.sql(insert(3, 3) + create("u") + insert(4, table="u") + COMPACT + insert(5))
    assert once(lake)["sql:all"]["events"] == 3
    lake.sql(COMPACT + "OPTIMIZE t REWRITE MANIFESTS")
    assert once(lake)["sql:all"]["events"] == 0
    assert (matched(lake), matched(lake, "later")) == ([3, 3, 5], [4])

    write_rules(lake.path / "rules", every_row("t", name="new"), file="new.yml")
    assert "the events already stored in logs.t raise no alerts" in lake.run("detect", "once").stderr
    lake.sql(insert(6))
    assert newly_matched(lake, "new") == [6]


@MODES
def test_copied_and_updated_rows_are_not_new_and_deleted_ones_are_not_matched(lake, mode):
    watched(lake, mode)
    lake.sql("DELETE FROM t WHERE n = 1; UPDATE t SET ts = ts + INTERVAL 1 DAY, note = 'moved'")
    assert newly_matched(lake) == []

    lake.sql(
        insert(3, 4, 5, 6)
        + "DELETE FROM t WHERE n = 3;"
        + COMPACT
        + "DELETE FROM t WHERE n = 4; UPDATE t SET n = n + 100 WHERE n IN (2, 5)"
    )
    assert newly_matched(lake) == [6, 105]


@MODES
def test_of_a_merge_only_the_inserted_rows_are_new(lake, mode):
    watched(lake, mode)
    lake.sql(merge([2, 3]))
    assert newly_matched(lake) == [3]
    # The row that comes has the time of one that goes.
    lake.sql(merge([1, 4], "WHEN MATCHED AND t.n = 1 THEN DELETE"))
    assert newly_matched(lake) == [4]
    # By their values, either row could be the old one's successor.
    lake.sql(merge([3, 5]))
    assert newly_matched(lake) == [3, 5]


def test_a_backlog_is_taken_in_steps_that_know_of_later_changes(lake):
    watched(lake.configure(detect={"batch_rows": 1}))
    lake.sql(
        "".join(insert(n, n + 1) for n in (10, 20, 30))
        + COMPACT
        + "DELETE FROM t WHERE n IN (1, 10); UPDATE t SET n = n + 100 WHERE n IN (2, 20);"
        + insert(40)
    )
    assert [(row["state"], row["commits_behind"]) for row in status(lake, "table")] == [("behind", 7)]
    assert newly_matched(lake) == [11, 21, 30, 31, 40, 120]
    assert [(row["state"], row["commits_behind"]) for row in status(lake, "table")] == [("ok", 0)]


def test_rollback_schema_change_rename_and_a_new_table_of_the_same_name(lake):
    watched(lake)
    lake.sql("ALTER TABLE t CREATE TAG early;" + insert(3))
    assert newly_matched(lake) == [3]
    lake.sql(insert(4) + "ALTER TABLE t ROLLBACK TO TAG early;" + insert(5))
    lake.sql("ALTER TABLE t ADD COLUMNS (more int);" + insert(6) + "UPDATE t SET more = 1")
    assert newly_matched(lake) == [5, 6]

    lake.sql("ALTER TABLE t RENAME TO away;" + insert(7, table="away"))
    assert newly_matched(lake) == []
    assert [(row["table"], row["state"]) for row in status(lake, "table")] == [("logs.away", "paused")]
    lake.sql("ALTER TABLE away RENAME TO t")
    assert newly_matched(lake) == [7]

    lake.sql("DROP TABLE t;" + create() + insert(1, 8))
    assert newly_matched(lake) == [1, 8]


@pytest.mark.parametrize("hold", ["", "ALTER TABLE t CREATE HOLD inquiry;"])
def test_erased_rows_are_not_matched_and_their_neighbours_not_twice(lake, hold):
    watched(lake.configure(detect={"batch_rows": 1}))
    lake.sql(insert(3, 4))
    once(lake)
    lake.sql(insert(5, 6) + hold)
    lake.run("erase", "t", "--where", "n IN (1, 5)", "--yes", status=None)
    assert lake.column("SELECT n FROM t ORDER BY n") == [2, 3, 4, 6]
    lake.sql(insert(7))
    once(lake)
    assert matched(lake) == [3, 4, 6, 7]


def test_a_list_counts_from_when_it_was_saved(lake):
    ingest_calls(lake, [call(1, "A")])
    lake.run("lists", "save", "bad", "--add", "192.0.2.10")
    ingest_calls(lake, [call(2, "A")])
    lake.run("lists", "save", "later", "--add", "192.0.2.11")
    once(lake)
    assert lake.column("SELECT uid FROM system.alert_events") == ["A-raj-2"]


def test_a_table_that_comes_under_a_rule_between_two_runs_starts_at_the_first(lake):
    lake.sql(create() + create("staged") + insert(1, table="staged"))
    switch_on(
        lake, every_row("t"), sigma("other", {"eventName": "A"}, {"product": "okta", "service": "okta"})
    )
    ingest_calls(lake, [call(1, "A")])
    once(lake)
    lake.sql("DROP TABLE t; ALTER TABLE staged RENAME TO t;" + insert(2))
    write_rules(lake.path / "rules", sigma("A", {"eventName": "A"}), file="new.yml")
    ingest_calls(lake, [call(2, "A")])
    assert "already stored in logs.aws_cloudtrail, logs.t raise" in lake.run("detect", "once").stderr
    assert matched(lake) == [2]
    assert lake.column("SELECT uid FROM system.alert_events WHERE rule_id = 'A'") == ["A-raj-2"]


def test_a_replay_adds_only_the_events_that_had_no_row(lake):
    badges.define(lake, drop={"events": [{"when": {"who": "user2"}}]})
    switch_on(lake, every_row("badges"))
    records = [badges.badge(n, time=badges.START) for n in (1, 2, 3)]
    lake.ingest("badges", "-", "--archive", stdin=badges.lines(records))
    assert newly_matched(lake) == [1, 3]
    badges.define(lake, {"door": "door"})
    assert badges.replay(lake, "--raw")["stored"] == 3
    assert newly_matched(lake) == [2]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_commits_of_another_engine(lake):
    lake.sql(PRINCIPALS)
    write_rules(lake.path / "rules", every_row("db.t"))

    def rows(*numbers):
        times = pa.array([0] * len(numbers), pa.timestamp("us", "UTC"))
        return pa.table({"ts": times, "n": pa.array(numbers, pa.int64())})

    with serving(lake) as server:
        table = Site(server).catalog().create_table("db.t", rows().schema)
        table.append(rows(1, 2, 3))
        eventually(lambda: matched(lake) == [1, 2, 3])
        table.refresh().delete("n = 2")
        table.refresh().append(rows(4))
        eventually(lambda: 4 in matched(lake))
        table.refresh().overwrite(rows(5))
        eventually(lambda: 5 in matched(lake))
    assert matched(lake) == [1, 2, 3, 4, 5]
