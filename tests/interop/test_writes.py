"""What DML and OPTIMIZE leave behind, as PyIceberg and Spark see it."""

import json
import subprocess

import pytest

from support.iceberg import assert_same_rows, data_files, load_table, open_parquet


@pytest.mark.parametrize("mode", ["merge-on-read", "copy-on-write"])
def test_a_changed_and_compacted_log_table_reads_the_same(day_of_flows, read, mode):
    lake, name = day_of_flows, "logs.aws_vpcflow"
    modes = ", ".join(f"'write.{verb}.mode' = '{mode}'" for verb in ("delete", "update"))
    lake.run("sql", f"ALTER TABLE {name} SET TBLPROPERTIES ({modes})")
    before = lake.value(f"SELECT count(*) FROM {name} WHERE traffic.bytes % 3 <> 0 OR traffic.bytes IS NULL")
    lake.run(
        "sql",
        f"DELETE FROM {name} WHERE traffic.bytes % 3 = 0;"
        f" UPDATE {name} SET ts = ts + INTERVAL '1' HOUR, action = 'Moved' WHERE traffic.bytes % 5 = 0",
    )
    assert lake.value(f"SELECT count(*) FROM {name}") == before
    assert_same_rows(lake, name, read(lake, name))

    digest = f"SELECT sum(hash(t))::VARCHAR FROM {name} t"
    rows = lake.value(digest)
    lake.run("sql", f"OPTIMIZE {name} REWRITE DATA USING ZORDER (src_endpoint.ip, dst_endpoint.port)")
    assert lake.value(digest) == rows
    assert lake.column('SELECT DISTINCT content FROM logs."aws_vpcflow$files"') == [0]
    assert_same_rows(lake, name, read(lake, name))


def test_a_position_delete_file_follows_the_spec(lake):
    lake.run(
        "sql",
        "CREATE TABLE t (id int, part string) PARTITIONED BY (part);"
        " INSERT INTO t SELECT i, 'p' FROM range(300000) r(i); DELETE FROM t WHERE id % 100 <> 7",
    )
    table = load_table(lake, "logs.t")
    (task,) = table.scan().plan_files()
    (deletes,) = task.delete_files
    rows = open_parquet(table, deletes).read()
    ids = [int(field.metadata[b"PARQUET:field_id"]) for field in rows.schema]
    assert (rows.column_names, ids) == (["file_path", "pos"], [2147483546, 2147483545])
    assert rows["pos"].to_pylist() == [i for i in range(300000) if i % 100 != 7]
    assert set(rows["file_path"].to_pylist()) == {task.file.file_path}
    assert (deletes.record_count, deletes.partition) == (297000, task.file.partition)
    assert table.current_snapshot().summary["total-position-deletes"] == "297000"


def test_ids_are_not_reused_and_history_survives_a_delete_a_new_column_and_compaction(lake):
    lake.run(
        "sql",
        "CREATE TABLE t (id int, old string); INSERT INTO t VALUES (1, 'a'), (2, 'b');"
        " INSERT INTO t VALUES (3, 'c'); DELETE FROM t WHERE id = 2; ALTER TABLE t DROP COLUMN old;"
        " ALTER TABLE t ADD COLUMNS (old string); OPTIMIZE t REWRITE DATA USING BIN_PACK",
    )
    table = load_table(lake, "logs.t")
    assert table.schema().find_field("old").field_id == 3
    history = [
        [(1, "a"), (2, "b")],
        [(1, "a"), (2, "b"), (3, "c")],
        [(1, "a"), (3, "c")],
        [(1, None), (3, None)],
    ]
    for snapshot, rows in zip(table.snapshots(), history, strict=True):
        ours = lake.sql(f"FROM t FOR VERSION AS OF {snapshot.snapshot_id} ORDER BY id")
        assert [(row["id"], row["old"]) for row in ours] == rows
        assert table.scan(snapshot_id=snapshot.snapshot_id).to_arrow().sort_by("id").to_pylist() == ours


def test_files_roll_near_the_target_and_are_then_left_alone(lake):
    target = 1_000_000
    lake.run(
        "sql",
        f"CREATE TABLE t WITH (write_target_data_file_size_bytes = {target}) AS"
        " SELECT i AS id, md5(i::VARCHAR)::VARCHAR AS noise FROM range(300000) r(i)",
    )
    sizes = sorted(file.file_size_in_bytes for file in data_files(load_table(lake, "logs.t")))
    assert len(sizes) > 3
    assert 0.9 * target <= sizes[1] <= sizes[-1] <= 1.2 * target
    assert "no file" in lake.run("sql", "OPTIMIZE t REWRITE DATA USING BIN_PACK").stderr


def test_a_sort_larger_than_memory_spills(new_lake):
    lake = new_lake().configure(query={"memory": "150MB", "threads": 2})
    lake.run(
        "sql",
        "CREATE TABLE t AS SELECT hash(i) % 1000003 AS key, repeat('x', 250) || i AS pad"
        " FROM range(1000000) r(i)",
    )
    lake.run("sql", "OPTIMIZE t REWRITE DATA USING SORT (key)")
    table = load_table(lake, "logs.t")
    (file,) = data_files(table)
    keys = open_parquet(table, file).read(["key"])["key"].to_pylist()
    assert len(keys) == 1_000_000
    assert keys == sorted(keys)


def test_many_tiny_files_compact_with_little_memory_and_few_descriptors(new_lake):
    lake = new_lake().configure(query={"memory": "128MB"})
    # MinIO takes minutes for as many as the disk.
    count = 1500 if "storage" in lake.settings else 25000
    lake.run(
        "sql",
        f"CREATE TABLE t WITH (partitioning = ARRAY['id']) AS SELECT i AS id FROM range({count}) r(i);"
        " ALTER TABLE t DROP PARTITION FIELD id",
    )
    command = lake.command("sql", "OPTIMIZE t REWRITE DATA USING BIN_PACK")
    done = subprocess.run(["prlimit", "--nofile=64", *command], env=lake.env, capture_output=True, text=True)
    assert f"rewrote {count:,} files of logs.t into 1" in done.stderr
    assert lake.column("FROM t ORDER BY id") == list(range(count))


def test_dml_reports_on_standard_error_and_stats_price_the_scan(day_of_flows):
    lake = day_of_flows.configure(query={"price_per_terabyte": 2**20})
    done = lake.run("sql", "--stats", "DELETE FROM aws_vpcflow WHERE traffic.bytes % 2 = 0")
    assert done.stdout == ""
    assert "deleted " in done.stderr
    assert "pruned nothing" in done.stderr
    assert "Athena would charge $10.00" in done.stderr
    assert json.loads(done.stderr.splitlines()[-1])["files_scanned"] >= 24
    _, stats = lake.sql_with_stats("SELECT count(*) FROM aws_vpcflow WHERE ts < TIMESTAMP '2000-01-01'")
    assert stats["bytes_scanned"] == 0
