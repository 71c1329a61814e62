"""VACUUM, asked to keep nothing, beside statements that are held still at the worst moment."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support.iceberg import read_with_pyiceberg
from support.numbered_logs import write_numbered_logs
from support.processes import resume, running, stopped_before_commit
from support.upkeep import KEEP_NOTHING, TableFolder, run_sql

WAITING = "for the next run"
FILES, ROWS = 12, 150_000


def small_table(lake):
    run_sql(
        lake,
        f"CREATE TABLE t (n int) TBLPROPERTIES ({KEEP_NOTHING})",
        "INSERT INTO t VALUES (1), (2)",
        "INSERT INTO t VALUES (3), (4)",
    )
    return TableFolder(lake, "t")


def assert_sound_and_clean(folder):
    assert WAITING not in run_sql(folder.lake, f"VACUUM {folder.name}")
    assert folder.files() == folder.needed()
    folder.lake.run("verify")


@pytest.mark.parametrize(
    ("statement", "rows"),
    [
        ("INSERT INTO t VALUES (9)", [1, 2, 3, 4, 5, 9]),
        ("DELETE FROM t WHERE n = 2", [1, 3, 4, 5]),
        ("OPTIMIZE t REWRITE DATA USING BIN_PACK", [1, 2, 3, 4, 5]),
        ("OPTIMIZE t REWRITE MANIFESTS", [1, 2, 3, 4, 5]),
        ("VACUUM t", [1, 2, 3, 4, 5]),
    ],
)
def test_a_commit_rebases_after_its_snapshot_has_expired(new_lake, statement, rows):
    lake = new_lake()
    folder = small_table(lake)
    before = folder.files()
    with stopped_before_commit(folder, "sql", statement) as writer:
        in_flight = folder.files() - before
        assert WAITING in run_sql(lake, "INSERT INTO t VALUES (5)", "VACUUM t")
        assert lake.value('SELECT count(*) FROM "t$snapshots"') == 1
        assert before | in_flight <= folder.files()
        resume(writer)
    assert_sound_and_clean(folder)
    assert lake.column("SELECT n FROM t ORDER BY n") == rows
    assert sorted(read_with_pyiceberg(lake, "t")["n"].to_pylist()) == rows


def test_an_ingest_that_wrote_its_files_long_ago(lake, tmp_path):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 3, 50, hours=2)
    lake.ingest(logs.source, logs.files[0])
    folder = TableFolder(lake, logs.source)
    with stopped_before_commit(folder, "ingest", logs.source, *logs.files) as writer:
        files = folder.files()
        for file in files:
            os.utime(file, (0, 0))
        assert WAITING in run_sql(lake, "VACUUM aws_vpcflow")
        assert WAITING in lake.run("maintain").stdout
        assert files <= folder.files()
        resume(writer)
    assert_sound_and_clean(folder)
    logs.assert_exactly_once_in(lake)


def test_a_killed_writer_holds_nothing_and_its_files_go(new_lake):
    lake = new_lake()
    folder = small_table(lake)
    with stopped_before_commit(folder, "sql", "INSERT INTO t VALUES (9)"):
        assert len(folder.files() - folder.needed()) == 4
    assert_sound_and_clean(folder)
    assert lake.value("SELECT sum(n) FROM t") == 10


@pytest.mark.parametrize("change", ["CREATE TAG first AS OF VERSION {}", "EXECUTE rollback_to_snapshot({})"])
def test_a_tag_or_rollback_that_loses_to_expiry_is_refused(lake, change):
    folder = small_table(lake)
    first = lake.value('SELECT snapshot_id FROM "t$snapshots" WHERE parent_id IS NULL')
    with stopped_before_commit(folder, "sql", "ALTER TABLE t " + change.format(first)) as loser:
        assert "expired 1 snapshot" in run_sql(lake, "VACUUM t")
        assert str(first) in resume(loser, status=1)
    assert_sound_and_clean(folder)
    assert lake.value("SELECT sum(n) FROM t") == 10


@pytest.mark.parametrize(
    ("change", "query"),
    [
        ("CREATE TAG first AS OF VERSION {}", "SELECT sum(n) FROM t FOR VERSION AS OF 'first'"),
        ("EXECUTE rollback_to_snapshot({})", "SELECT sum(n) FROM t"),
    ],
)
def test_a_tag_or_rollback_that_beats_expiry_keeps_its_files(lake, change, query):
    folder = small_table(lake)
    run_sql(lake, "DELETE FROM t")
    first = lake.value('SELECT snapshot_id FROM "t$snapshots" WHERE parent_id IS NULL')
    with stopped_before_commit(folder, "sql", "VACUUM t") as vacuum:
        run_sql(lake, "ALTER TABLE t " + change.format(first))
        resume(vacuum)
    assert lake.value(query) == 3
    assert_sound_and_clean(folder)


def test_a_partition_spec_stays_while_a_writer_may_use_it(lake):
    run_sql(
        lake,
        f"CREATE TABLE t (a int, b int) PARTITIONED BY (a) TBLPROPERTIES ({KEEP_NOTHING})",
        "INSERT INTO t VALUES (1, 1)",
        "DELETE FROM t",
    )
    folder = TableFolder(lake, "t")
    with stopped_before_commit(folder, "sql", "INSERT INTO t VALUES (2, 3)") as writer:
        run_sql(lake, "ALTER TABLE t SET PARTITIONED BY (b)", "INSERT INTO t VALUES (4, 5)", "VACUUM t")
        resume(writer)
    assert lake.value("SELECT b FROM t WHERE a = 2") == 3
    assert_sound_and_clean(folder)


@contextmanager
def long_query(lake, table):
    """A query that has begun, and cannot end until its output is read."""
    with running(lake, "sql", "--format", "csv", f"SELECT n FROM {table}") as query:
        assert query.stdout.readline().strip() == "n"
        yield query


def large_table(lake, name):
    lake.configure(query={"threads": 1})
    run_sql(
        lake,
        f"CREATE TABLE {name} (k bigint, n bigint) PARTITIONED BY (k)"
        " TBLPROPERTIES ('vacuum_max_snapshot_age_seconds' = '0')",
        f"INSERT INTO {name} SELECT n % {FILES}, n FROM range({FILES * ROWS}) AS r(n)",
    )
    return TableFolder(lake, name)


def test_a_long_query_reads_an_expired_snapshot_to_its_end(new_lake):
    lake = new_lake()
    folder = large_table(lake, "t")
    files = folder.files()
    with long_query(lake, "t") as query:
        assert WAITING in run_sql(lake, "DELETE FROM t", "VACUUM t")
        assert lake.value('SELECT count(*) FROM "t$snapshots"') == 1
        assert files <= folder.files()
        assert query.stdout.read().count("\n") == FILES * ROWS
        assert query.wait() == 0
    assert_sound_and_clean(folder)
    assert not any(file.endswith(".parquet") for file in folder.files())


def test_files_go_in_the_end_although_the_lake_is_never_idle(lake):
    large_table(lake, "busy")
    folder = small_table(lake)
    expired = {file for file in folder.files() if file.endswith(".parquet")}
    orphan = folder.plant("data/orphan.parquet")
    run_sql(lake, "DELETE FROM t")
    left = []
    for _ in range(3):
        with long_query(lake, "busy"):
            run_sql(lake, "VACUUM t")
            left.append(folder.files() & {*expired, orphan})
    assert left == [{*expired, orphan}, {orphan}, set()]
    assert folder.files() == folder.needed()


def test_a_damaged_record_of_waiting_files_only_restarts_the_wait(lake):
    large_table(lake, "busy")
    folder = small_table(lake)
    files = folder.files()
    folder.plant("metadata/tarn-vacuum.json")
    with long_query(lake, "busy"):
        assert WAITING in run_sql(lake, "DELETE FROM t", "VACUUM t")
        assert files <= folder.files()
    assert_sound_and_clean(folder)


def test_a_session_between_statements_holds_nothing(lake):
    folder = small_table(lake)
    assert WAITING not in run_sql(lake, "SELECT * FROM t", "DELETE FROM t", "VACUUM t")
    assert folder.files() == folder.needed()


def test_ctrl_c_stops_maintain_and_the_next_run_finishes(lake):
    folder = small_table(lake)
    with stopped_before_commit(folder, "maintain") as maintain:
        maintain.send_signal(signal.SIGINT)
        assert "run it again" in resume(maintain, status=1)
    assert lake.value("SELECT sum(n) FROM t") == 10
    lake.run("verify")
    lake.run("maintain")
    assert folder.files() == folder.needed()


def test_upkeep_and_verify_beside_ingest(new_lake, tmp_path):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 25, 50, hours=3, bad_every=25)
    lake = new_lake().configure(ingest={"commit_every": 1})
    lake.ingest(logs.source, logs.files[0], status=3)
    run_sql(lake, f"ALTER TABLE aws_vpcflow SET TBLPROPERTIES ({KEEP_NOTHING}, 'tarn.snapshots.max' = '2')")

    def ingest():
        for start in range(1, len(logs.files), 3):
            lake.ingest(logs.source, *logs.files[start : start + 3], status=3)

    def repeat(*args):
        lake.run(*args)
        while not writer.done():
            lake.run(*args)

    commands = [
        ["maintain"],
        ["verify"],
        ["sql", "OPTIMIZE aws_vpcflow REWRITE MANIFESTS; VACUUM aws_vpcflow"],
    ]
    with ThreadPoolExecutor(1 + len(commands)) as pool:
        writer = pool.submit(ingest)
        for job in [writer, *[pool.submit(repeat, *command) for command in commands]]:
            job.result()
    assert_sound_and_clean(TableFolder(lake, logs.source))
    logs.assert_exactly_once_in(lake)
    assert len(read_with_pyiceberg(lake, logs.source)) == len(logs.good)
