"""Ingest, DML and upkeep change one table from several processes at once."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.iceberg import read_with_pyiceberg
from support.numbered_logs import FILE_STRIDE, write_numbered_logs

RECORDS = 60


def run_or_lose(lake, sql):
    """False if other writers won every attempt, which a statement may say but must not hide."""
    done = lake.run("sql", sql, status=None)
    assert done.returncode == 0 or "COMMIT_CONFLICT" in done.stderr, done.stderr
    return done.returncode == 0


def beside(workers, chores):
    """Runs each worker once, and each chore over and over until the workers are done."""
    stop = threading.Event()

    def repeat(chore):
        chore()
        while not stop.is_set():
            chore()

    with ThreadPoolExecutor(len(workers) + len(chores)) as pool:
        repeating = [pool.submit(repeat, chore) for chore in chores]
        try:
            for job in [pool.submit(worker) for worker in workers]:
                job.result()
        finally:
            stop.set()
        for job in repeating:
            job.result()


@pytest.mark.parametrize("mode", ["merge-on-read", "copy-on-write"])
def test_ingest_delete_optimize_and_vacuum_lose_double_and_revive_nothing(new_lake, tmp_path, mode):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 16, RECORDS, hours=3)
    lake = new_lake().configure(ingest={"commit_every": 1})
    lake.ingest(logs.source, *logs.files[:2])
    lake.run(
        "sql",
        f"ALTER TABLE aws_vpcflow SET TBLPROPERTIES ('write.delete.mode' = '{mode}',"
        " 'vacuum_max_snapshot_age_seconds' = '0', 'tarn.vacuum.orphan-age-seconds' = '0')",
    )
    deleted = set()

    def ingest_and_delete(files):
        for file in files:
            lake.ingest(logs.source, logs.files[file])
            numbers = {file * FILE_STRIDE + place for place in range(file % 7, RECORDS, 7)}
            statement = f"DELETE FROM aws_vpcflow WHERE traffic.bytes IN ({', '.join(map(str, numbers))})"
            if run_or_lose(lake, statement):
                deleted.update(numbers)

    def read():
        gone = set(deleted)
        seen = Counter(lake.column("SELECT traffic.bytes FROM aws_vpcflow"))
        assert max(seen.values()) == 1
        assert not gone & seen.keys()

    beside(
        [lambda half=half: ingest_and_delete(range(half, len(logs.files), 2)) for half in (0, 1)],
        [
            lambda: run_or_lose(lake, "OPTIMIZE aws_vpcflow REWRITE DATA USING BIN_PACK"),
            lambda: run_or_lose(lake, "VACUUM aws_vpcflow; OPTIMIZE aws_vpcflow REWRITE MANIFESTS"),
            read,
        ],
    )

    expected = sorted(logs.good - deleted)
    assert len(deleted) > RECORDS
    assert sorted(lake.column("SELECT traffic.bytes FROM aws_vpcflow")) == expected
    theirs = read_with_pyiceberg(lake, "logs.aws_vpcflow")["traffic"].to_pylist()
    assert sorted(traffic["bytes"] for traffic in theirs) == expected
    assert lake.ingest(logs.source, *logs.files)["stored"] == 0
    lake.run("verify")


def test_upserts_of_the_same_keys_all_count(lake):
    lake.run("sql", "CREATE TABLE hits (key int, n int)")
    done = []

    def upsert():
        for key in range(5):
            statement = (
                f"MERGE INTO hits t USING (VALUES ({key}), (-1)) s(key) ON t.key = s.key"
                " WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT VALUES (s.key, 1)"
            )
            if run_or_lose(lake, statement):
                done.extend([key, -1])

    beside([upsert] * 4, [lambda: run_or_lose(lake, "OPTIMIZE hits REWRITE DATA USING BIN_PACK")])
    assert len(done) > 20
    assert sorted((row["key"], row["n"]) for row in lake.sql("FROM hits")) == sorted(Counter(done).items())


def test_a_merge_into_one_partition_commits_beside_appends_to_another(lake):
    lake.run("sql", "CREATE TABLE t (day int, id int) PARTITIONED BY (day); INSERT INTO t VALUES (1, 1)")
    slow_merge = (
        "MERGE INTO t USING (SELECT count(DISTINCT i) AS id FROM range(3000000) r(i)) s"
        " ON t.day = 1 AND t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (1, s.id)"
    )
    appends = "INSERT INTO t VALUES (2, 0);" * 10
    beside([lambda: lake.run("sql", slow_merge)], [lambda: lake.run("sql", appends)])
    assert lake.column("SELECT id FROM t WHERE day = 1 ORDER BY id") == [1, 3000000]


def test_refreshes_beside_inserts_count_each_row_once(lake):
    lake.run(
        "sql",
        "CREATE TABLE t (id int); CREATE MATERIALIZED VIEW ids AS SELECT id FROM t;"
        " CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM t",
    )
    refresh = "REFRESH MATERIALIZED VIEW ids; REFRESH MATERIALIZED VIEW total"
    beside(
        [lambda: [lake.run("sql", f"INSERT INTO t VALUES ({n})") for n in range(15)]],
        [lambda: run_or_lose(lake, refresh)] * 3,
    )
    lake.run("sql", refresh)
    assert lake.column("FROM ids ORDER BY id") == list(range(15))
    assert lake.value("FROM total") == 15
