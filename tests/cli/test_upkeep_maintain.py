"""`tarn maintain`, with retention and manifest rewriting, and `tarn advise`."""

import time
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import pytest

from support.iceberg import assert_same_rows, load_table, new_pyiceberg_table, read_with_pyiceberg
from support.lake import rows_of
from support.upkeep import KEEP_NOTHING, TableFolder, plain_path, run_sql

DAY = 86_400


def tasks(lake, *args, status=0):
    return [
        (row["table"], row["task"], row["status"]) for row in rows_of(lake, "maintain", *args, status=status)
    ]


def inserts(table, count, row="{}"):
    return [f"INSERT INTO {table} VALUES ({row.format(n)})" for n in range(count)]


def flows(*times):
    return "".join(["start srcaddr bytes\n", *(f"{when} 192.0.2.1 1\n" for when in times)]).encode()


def test_it_does_what_the_dry_run_says_and_then_nothing(new_lake):
    lake = new_lake()
    run_sql(
        lake,
        "CREATE TABLE t (ts timestamp, n int) PARTITIONED BY (day(ts))"
        f" TBLPROPERTIES ({KEEP_NOTHING}, 'tarn.retention.days' = '30')",
        "INSERT INTO t VALUES (now() - INTERVAL 40 DAY, -1), (now() - INTERVAL 40 DAY, -2)",
        "INSERT INTO t VALUES (now() - INTERVAL 20 DAY, -3), (now() - INTERVAL 20 DAY, -4)",
        "DELETE FROM t WHERE n IN (-1, -3)",
        *inserts("t", 12, "now() - INTERVAL ({0} + 2) DAY, {0}"),
    )
    folder = TableFolder(lake, "t")
    files = folder.files()
    expected = ["retention", "compaction", "manifests", "vacuum"]
    assert tasks(lake, "--dry-run") == [("logs.t", task, "due") for task in expected]
    assert "would drop 1 file" in lake.run("maintain", "--dry-run").stdout
    assert folder.files() == files

    assert tasks(lake) == [("logs.t", task, "done") for task in expected]
    assert lake.column("SELECT n FROM t ORDER BY n") == [-4, *range(12)]
    assert folder.files() == folder.needed()
    assert sum(file.endswith(".parquet") for file in folder.files()) == 13
    assert sorted(read_with_pyiceberg(lake, "t")["n"].to_pylist()) == [-4, *range(12)]
    files = folder.files()
    assert lake.run("maintain").stdout == "Nothing is due in 1 table\n"
    assert folder.files() == files
    lake.run("verify")


@pytest.mark.parametrize(
    ("kind", "partitioning"),
    [("timestamp", "day(ts)"), ("timestamp", "year(ts)"), ("timestamp", "bucket(1, ts)"), ("date", "ts")],
)
def test_retention_never_drops_a_younger_row_or_one_without_a_time(lake, kind, partitioning):
    def at(hours):
        return f"now() - INTERVAL {hours} HOUR"

    run_sql(
        lake,
        f"CREATE TABLE t (ts {kind}, name string) PARTITIONED BY ({partitioning}) TBLPROPERTIES"
        " ('tarn.retention.days' = '10', 'tarn.retention.column' = 'ts')",
        f"INSERT INTO t VALUES ({at(265)}, 'old'), ({at(90_000)}, 'old')",
        f"INSERT INTO t VALUES ({at(241)}, 'either'), ({at(239)}, 'young')",
        f"INSERT INTO t VALUES ({at(300)}, 'either'), (NULL, 'timeless')",
    )
    assert ("logs.t", "retention", "done") in tasks(lake)
    assert lake.column("SELECT name FROM t WHERE name <> 'either' ORDER BY 1") == ["timeless", "young"]
    assert "delete" in lake.column('SELECT operation FROM "t$snapshots"')


def test_retention_reads_no_data_and_old_inputs_do_not_come_back(lake):
    now = int(time.time())
    log = flows(now - 40 * DAY, now - DAY)
    lake.ingest("aws_vpcflow", "-", stdin=log)
    for file in lake.column('SELECT file_path FROM "aws_vpcflow$files"'):
        path = Path(plain_path(file))
        path.write_bytes(bytes(path.stat().st_size))
    run_sql(lake, f"ALTER TABLE aws_vpcflow SET TBLPROPERTIES ('tarn.retention.days' = '30', {KEEP_NOTHING})")
    assert [task for _, task, _ in tasks(lake)] == ["retention", "vacuum"]
    assert lake.ingest("aws_vpcflow", "-", stdin=log)["stored"] == 0
    assert lake.value('SELECT count(*) FROM "aws_vpcflow$files"') == 1


def test_a_partition_that_is_being_filled_is_not_rewritten_over_and_over(lake):
    soon = int(time.time()) + DAY
    lake.ingest("aws_vpcflow", "-", stdin=flows(*[soon] * 20, *[soon - 3 * DAY] * 20))
    hour = "regexp_extract(file_path, 'ts_hour=[^/]+')"
    query = f'SELECT file_path FROM "aws_vpcflow$files" ORDER BY {hour}, record_count DESC'
    closed, filling = lake.column(query)
    for count in (1, 2, 3):
        lake.ingest("aws_vpcflow", "-", stdin=flows(*[soon, soon - 3 * DAY] * count, soon - 3 * DAY))
        lake.run("maintain")
        assert lake.column(query)[0] != closed
        assert lake.column(query)[1] == filling
    assert len(lake.column(query)) == 3
    assert tasks(lake) == []


def test_quarantine_is_maintained_and_a_registered_table_is_not(lake, tmp_path):
    for n in range(2):
        lake.ingest("aws_vpcflow", "-", stdin=flows(f"never{n}"), status=3)
    theirs = new_pyiceberg_table(tmp_path / "theirs", pa.schema([("n", pa.int32())]))
    for n in range(12):
        theirs.append(pa.table({"n": pa.array([n], pa.int32())}))
    lake.run("table", "register", "other.t", theirs.metadata_location)
    files = set((tmp_path / "theirs").rglob("*"))
    assert tasks(lake) == [("system.quarantine", "compaction", "done")]
    assert lake.value("SELECT count(*) FROM system.quarantine") == 2
    assert rows_of(lake, "advise") == []
    assert "registered table" in lake.run("maintain", "other.t", status=1).stderr
    assert set((tmp_path / "theirs").rglob("*")) == files


def test_one_damaged_table_does_not_stop_the_others(lake):
    for name in "abc":
        run_sql(lake, f"CREATE TABLE {name} (n int) TBLPROPERTIES ({KEEP_NOTHING})", *inserts(name, 2))
    Path(lake.metadata_location("a")).write_text("{")
    Path(plain_path(lake.column('SELECT file_path FROM "b$files"')[0])).unlink()
    assert tasks(lake, status=1) == [
        ("logs.a", "load", "failed"),
        ("logs.b", "compaction", "failed"),
        ("logs.c", "compaction", "done"),
        ("logs.c", "vacuum", "done"),
    ]
    assert "logs.a" in lake.run("advise", status=1).stderr


@pytest.mark.parametrize("command", ["maintain", "verify", "advise"])
def test_a_wrong_name_or_lake_is_refused_before_any_work(lake, command):
    assert "there is no lake" in lake.run(command, status=1).stderr
    assert not lake.path.exists()
    run_sql(lake, "CREATE TABLE t (n int)", *inserts("t", 2))
    assert "no table logs.typo" in lake.run(command, "t", "typo", status=1).stderr
    assert lake.value('SELECT count(*) FROM "t$snapshots"') == 2


def test_rewritten_manifests_are_sorted_and_say_the_same_of_each_file(lake):
    run_sql(
        lake,
        "CREATE TABLE t (k bigint, n bigint) PARTITIONED BY (k)",
        *(f"INSERT INTO t SELECT 3 * n + {start}, n FROM range(200) AS r(n)" for start in range(3)),
    )

    def manifests():
        table = load_table(lake, "t")
        return [
            manifest.fetch_manifest_entry(table.io)
            for manifest in table.current_snapshot().manifests(table.io)
        ]

    def described(entries):
        return {
            entry.data_file.file_path: (
                (entry.snapshot_id, entry.sequence_number, entry.file_sequence_number),
                (
                    entry.data_file.partition[0],
                    dict(entry.data_file.lower_bounds),
                    entry.data_file.record_count,
                ),
            )
            for manifest in entries
            for entry in manifest
        }

    before = described(manifests())
    run_sql(lake, "OPTIMIZE t REWRITE MANIFESTS")
    assert described(manifests()) == before
    keys = sorted([entry.data_file.partition[0] for entry in manifest] for manifest in manifests())
    assert [len(each) for each in keys] == [512, 88]
    assert all(max(earlier) < min(later) for earlier, later in pairwise(keys))
    assert_same_rows(lake, "t", read_with_pyiceberg(lake, "t", "k >= 590"), "k >= 590")
    lake.run("verify")


# Each would end its quotes or be a keyword, if it were written as it is.
TABLE = '"select"."a""; DROP TABLE b; --"'
HOURS = "SELECT TIMESTAMP '2026-01-01' + INTERVAL (n) HOUR, n % 2, n FROM range(60) AS r(n)"
COLUMNS = '("a ""b" timestamp, "from" bigint, n bigint)'
AILMENTS = {
    "small-files": ("", inserts(TABLE, 6, "NULL, 0, {}")),
    "deletes": ("", [f"INSERT INTO {TABLE} {HOURS}", f"DELETE FROM {TABLE} WHERE n % 7 = 0"]),
    "over-partitioning by time": ('PARTITIONED BY (hour("a ""b"), "from")', [f"INSERT INTO {TABLE} {HOURS}"]),
    "over-partitioning by instant": ('PARTITIONED BY ("a ""b")', [f"INSERT INTO {TABLE} {HOURS}"]),
    "over-partitioning by instant and day": (
        'PARTITIONED BY ("a ""b", day("a ""b"))',
        [f"INSERT INTO {TABLE} {HOURS}"],
    ),
    "over-partitioning by key": ("PARTITIONED BY (n)", [f"INSERT INTO {TABLE} {HOURS}"]),
    "manifests": ("PARTITIONED BY (n)", inserts(TABLE, 10, "NULL, 0, {}")),
    "snapshots past their age": (f"TBLPROPERTIES ({KEEP_NOTHING})", inserts(TABLE, 11, "NULL, 0, {}")),
    "snapshots in hundreds": ("", inserts(TABLE, 102, "NULL, 0, {}")),
}


@pytest.mark.parametrize("ailment", AILMENTS)
def test_the_advised_statement_ends_its_finding(lake, ailment):
    clauses, statements = AILMENTS[ailment]
    run_sql(lake, 'CREATE DATABASE "select"', f"CREATE TABLE {TABLE} {COLUMNS} {clauses}", *statements)
    rows = lake.sql(f"FROM {TABLE} ORDER BY n")

    def findings():
        return [row for row in rows_of(lake, "advise") if row["finding"] == ailment.split()[0]]

    (advice,) = findings()
    assert f"  {advice['statement']};\n" in lake.run("advise").stdout
    run_sql(lake, advice["statement"])
    assert findings() == []
    assert lake.sql(f"FROM {TABLE} ORDER BY n") == rows


def test_the_advice_for_a_materialised_view_runs_too(lake):
    run_sql(
        lake,
        "CREATE TABLE t AS SELECT n FROM range(60) AS r(n)",
        "CREATE MATERIALIZED VIEW v WITH (partitioning = ARRAY['n']) AS FROM t",
    )
    (advice,) = rows_of(lake, "advise")
    run_sql(lake, advice["statement"], "INSERT INTO t VALUES (60)", "REFRESH MATERIALIZED VIEW v")
    assert rows_of(lake, "advise") == []
    assert lake.column("FROM v ORDER BY n") == list(range(61))


def test_a_log_table_is_advised_no_further_than_ingest_can_follow(lake):
    start = 1767225600
    lake.ingest("aws_vpcflow", "-", stdin=flows(*range(start, start + 50 * DAY, DAY // 2)))
    (advice,) = rows_of(lake, "advise")
    assert 'PARTITIONED BY (day("ts"))' in advice["statement"]
    assert advice["detail"].startswith("100 partitions") and advice["detail"].endswith("leave 50")
    run_sql(lake, advice["statement"])
    assert lake.run("advise").stdout == "Nothing to mend in 2 tables\n"
    assert lake.ingest("aws_vpcflow", "-", stdin=flows(start + 1))["stored"] == 1


def test_the_advice_for_quarantine_is_a_command(lake):
    for n in range(6):
        lake.ingest("aws_vpcflow", "-", stdin=flows(f"never{n}"), status=3)
    (advice,) = rows_of(lake, "advise")
    program, *args = advice["statement"].split()
    assert program == "tarn"
    lake.run(*args)
    assert rows_of(lake, "advise") == []
