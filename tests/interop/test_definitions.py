"""Tables that SQL defines, evolves, rolls back and adopts, as PyIceberg and the file system see them."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.iceberg import assert_same_rows, load_table, new_pyiceberg_table, read_with_pyiceberg
from support.lake import Lake

NUMBERS = pa.schema([("n", pa.int64())])


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def refusal(lake, *args):
    return lake.run(*args, status=1).stderr


def theirs(folder):
    table = new_pyiceberg_table(folder, NUMBERS)
    table.append(pa.table({"n": [1, 2]}))
    table.append(pa.table({"n": [3]}))
    return table


def edit_metadata(table, change):
    file = Path(table.metadata_location)
    metadata = json.loads(file.read_text())
    change(metadata)
    file.write_text(json.dumps(metadata))


def test_pyiceberg_reads_an_evolved_table(new_lake):
    lake = new_lake()
    lake.run(
        "sql",
        """CREATE TABLE t (id int, gone string, ts timestamp, s struct<a:int, b:string>)
          PARTITIONED BY (day(ts));
        INSERT INTO t VALUES (1, 'x', TIMESTAMP '2026-01-01 01:00:00', {'a': 1, 'b': 'p'});
        ALTER TABLE t DROP COLUMN gone; ALTER TABLE t ADD COLUMN gone int FIRST;
        ALTER TABLE t CHANGE id key bigint; ALTER TABLE t CHANGE s s struct<b:string, c:int, a:bigint>;
        ALTER TABLE t SET PARTITIONED BY (bucket(4, key), s.b);
        INSERT INTO t VALUES (7, 5000000000, NULL, {'b': 'q', 'c': 2, 'a': 3})""",
    )
    table = load_table(lake, "logs.t")
    assert [(field.field_id, field.name) for field in table.schema().fields][:2] == [(7, "gone"), (1, "key")]
    assert [field.field_id for field in table.spec().fields] == [1001, 1002]
    columns = ("gone", "key", "s")
    # PyIceberg cannot filter on `key`: it misreads the bounds that were written before the widening.
    for where in ("true", "gone IS NULL", "gone = 7"):
        read = table.scan(where, selected_fields=columns).to_arrow().sort_by("key").to_pylist()
        assert read == lake.sql(f"SELECT {', '.join(columns)} FROM t WHERE {where} ORDER BY key") != []


def test_pyiceberg_follows_tags_and_a_rollback(lake):
    lake.run("sql", "CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)")
    first, second, _ = (snapshot.snapshot_id for snapshot in load_table(lake, "logs.t").snapshots())
    lake.run(
        "sql",
        f"""ALTER TABLE t CREATE TAG one AS OF VERSION {first} RETAIN 2 HOURS;
        ALTER TABLE t EXECUTE rollback_to_snapshot({second}); INSERT INTO t VALUES (4)""",
    )
    table = load_table(lake, "logs.t")
    assert (table.refs()["one"].snapshot_id, table.refs()["one"].max_ref_age_ms) == (first, 7_200_000)
    assert table.current_snapshot().parent_snapshot_id == second
    assert sorted(table.scan().to_arrow()["n"].to_pylist()) == [1, 2, 4]

    when = table.snapshot_by_id(first).timestamp_ms
    lake.run("sql", f"ALTER TABLE t ROLLBACK TO TIMESTAMP epoch_ms({when})")
    assert read_with_pyiceberg(lake, "logs.t")["n"].to_pylist() == [1]


def test_show_create_recreates_whatever_the_names(lake):
    table, odd, text = '"a ""b"".c;"', '"x\ny`; --"', "'it''s \\ \n\n/* ; \"'"
    lake.run(
        "sql",
        f"""CREATE TABLE {table} ({odd} string COMMENT {text}, "select" timestamptz NOT NULL,
          "16" int, day date, u uuid, "comment" binary,
          "é" map<string, array<struct<"a>b": decimal(9, 2) NOT NULL COMMENT {text}>>>)
        COMMENT {text} PARTITIONED BY ({odd}, hour("select") AS "a b", bucket(3, "16"), day)
        TBLPROPERTIES ({text} = {text}, 'history.expire.max-snapshot-age-ms' = '1500');
        CREATE VIEW v ({odd} COMMENT {text}) COMMENT {text} AS SELECT {text} FROM {table}""",
    )

    def state():
        metadata = load_table(lake, 'logs.a "b".c;').metadata
        shown = [lake.column(f"SHOW CREATE TABLE {name}") for name in (table, "v")]
        return metadata.schemas, metadata.partition_specs, metadata.properties, metadata.location, shown

    before = state()
    lake.run("sql", f"DROP VIEW v; DROP TABLE {table}")
    for lines in before[-1]:
        lake.run("sql", "\n".join(lines))
    assert state() == before


def test_a_drop_removes_only_the_tables_own_files(lake, tmp_path):
    other = theirs(tmp_path / "other")
    kept = files_in(tmp_path / "other")
    lake.run("table", "register", "logs.other", other.metadata_location)
    lake.run("sql", f"CREATE TABLE t WITH (location = '{tmp_path}/t') AS SELECT 1 AS n")
    (tmp_path / "t" / "link").symlink_to(tmp_path / "other")
    (tmp_path / "alias").symlink_to(tmp_path / "t")
    for place in ("alias/inner", "other/inner"):
        assert "overlaps" in refusal(lake, "sql", f"CREATE TABLE u (n int) LOCATION '{tmp_path}/{place}'")

    lake.run("sql", "DROP TABLE t; DROP TABLE other")
    assert files_in(tmp_path / "t") == []
    assert files_in(tmp_path / "other") == kept


def test_a_moved_lake_keeps_its_tables_apart(lake, tmp_path):
    lake.run("sql", "CREATE TABLE t AS SELECT 1 AS n")
    moved = Lake(lake.path.rename(tmp_path / "moved"))
    inside = f"{moved.path}/warehouse"
    assert "overlaps" in refusal(moved, "sql", f"CREATE TABLE u (n int) LOCATION '{inside}/logs/t/u'")
    moved.run("sql", f"CREATE TABLE u WITH (location = '{inside}/own') AS SELECT 2 AS n")

    again = Lake(moved.path.rename(tmp_path / "again"))
    assert again.column("FROM u") == [2]
    again.run("sql", "DROP TABLE t; DROP TABLE u")
    assert files_in(again.path / "warehouse") == []


def test_an_unreadable_table_is_listed_and_can_be_dropped(lake):
    lake.run("sql", "CREATE TABLE broken (n int); CREATE TABLE sound (m int)")
    Path(lake.metadata_location("logs.broken")).write_text("{")
    assert lake.column("SELECT table_name FROM information_schema.tables ORDER BY 1") == ["broken", "sound"]
    assert lake.column("SELECT column_name FROM information_schema.columns") == ["m"]
    assert "its files stay" in lake.run("sql", "DROP TABLE broken").stderr


@pytest.mark.parametrize("registered", [False, True])
def test_an_adopted_table_can_be_changed(lake, tmp_path, registered):
    table = theirs(tmp_path / "t")
    if registered:
        lake.run("table", "register", "d.t", table.metadata_location)
        assert "read-only" in refusal(lake, "sql", "ALTER TABLE d.t ADD COLUMN m int")
    lake.run("table", "register", "--adopt", "d.t", table.metadata_location)
    lake.run(
        "sql", "ALTER TABLE d.t ADD COLUMN m int; INSERT INTO d.t VALUES (4, 4); DELETE FROM d.t WHERE n = 1"
    )
    assert lake.column("SELECT n FROM d.t ORDER BY n") == [2, 3, 4]
    assert_same_rows(lake, "d.t", read_with_pyiceberg(lake, "d.t"))
    assert "already a table" in refusal(lake, "table", "register", "d.t", table.metadata_location)
    lake.run("sql", "DROP TABLE d.t")
    assert files_in(tmp_path / "t") == []


def test_a_name_mapping_follows_the_columns(lake, tmp_path):
    rows = pa.table({"a": [1], "b": [2]})
    table = new_pyiceberg_table(tmp_path / "t", rows.schema)
    pq.write_table(rows, tmp_path / "t" / "plain.parquet")
    table.add_files([str(tmp_path / "t" / "plain.parquet")])
    lake.run("table", "register", "--adopt", "logs.t", table.metadata_location)
    lake.run(
        "sql",
        "ALTER TABLE t RENAME a TO c; ALTER TABLE t DROP b; ALTER TABLE t ADD COLUMNS (a long, b long)",
    )
    assert lake.sql("FROM t") == [{"c": 1, "a": None, "b": None}]
    assert_same_rows(lake, "logs.t", read_with_pyiceberg(lake, "logs.t"))


def test_identifiers_and_sort_orders_keep_their_columns(lake, tmp_path):
    columns = pa.schema([pa.field("id", pa.int64(), nullable=False), ("n", pa.int64()), ("m", pa.int64())])
    table = new_pyiceberg_table(tmp_path / "t", columns)
    by_n = {"source-id": 2, "transform": "identity", "direction": "asc", "null-order": "nulls-first"}

    def constrain(metadata):
        metadata["schemas"][0]["identifier-field-ids"] = [1]
        metadata.update({"sort-orders": [{"order-id": 1, "fields": [by_n]}], "default-sort-order-id": 1})

    edit_metadata(table, constrain)
    lake.run("table", "register", "--adopt", "logs.t", table.metadata_location)
    assert "identifies" in refusal(lake, "sql", "ALTER TABLE t DROP COLUMN id")
    assert "identifies" in refusal(lake, "sql", "ALTER TABLE t ALTER COLUMN id DROP NOT NULL")
    assert "sort order" in refusal(lake, "sql", "ALTER TABLE t DROP COLUMN n")
    lake.run("sql", "ALTER TABLE t RENAME COLUMN id TO key")
    assert load_table(lake, "logs.t").schema().identifier_field_names() == {"key"}


@pytest.mark.parametrize(
    ("folder", "rows"),
    [
        ("data/persistent/iceberg_v1_deprecated/default/legacy_v1", 3),
        ("data/persistent/equality_deletes/warehouse/mydb/mytable", 2),
        ("data/persistent/hive_partitioned_table", 6),
        ("data/iceberg/generated_spec2_0_001/pyspark_iceberg_table", 6592),
    ],
)
def test_tables_with_relative_paths_are_adopted(lake, corpus, tmp_path, monkeypatch, folder, rows):
    shutil.copytree(corpus / "iceberg" / folder, tmp_path / folder, copy_function=shutil.copyfile)
    for path in (tmp_path / folder, *(tmp_path / folder).rglob("*")):
        path.chmod(0o700)
    version = (tmp_path / folder / "metadata" / "version-hint.text").read_text().strip()
    (file,) = (tmp_path / folder / "metadata").glob(f"*{version}.metadata.json")
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        lake.run("table", "register", "--adopt", "logs.t", file)
    lake.run(
        "sql", "ALTER TABLE t ADD COLUMN mine boolean; INSERT INTO t SELECT * REPLACE (true AS mine) FROM t"
    )
    assert lake.value("SELECT count(*) FROM t") == 2 * rows
    lake.run("sql", "UPDATE t SET mine = false WHERE mine IS NULL")
    assert lake.column("SELECT count(*) FROM t GROUP BY mine") == [rows, rows]

    monkeypatch.chdir(tmp_path)
    table = load_table(lake, "logs.t")
    assert table.format_version == 2
    if "equality" not in folder:  # PyIceberg cannot read those.
        assert table.scan(selected_fields=("mine",)).to_arrow().num_rows == 2 * rows


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("not inside its location", lambda m: m.update(location=m["location"] + "-original")),
        ("write.data.path", lambda m: m["properties"].update({"write.data.path": m["location"] + "-data"})),
        ("write.format.default", lambda m: m["properties"].update({"write.format.default": "orc"})),
        ("later version", lambda m: m.update({"last-updated-ms": 1, "metadata-log": []})),
        ("another table", lambda m: m.update({"table-uuid": "0" * 32, "metadata-log": []})),
        (
            "zorder",
            lambda m: m["partition-specs"][0]["fields"].append(
                {"source-id": 1, "field-id": 1000, "name": "z", "transform": "zorder"}
            ),
        ),
    ],
)
def test_an_unsafe_adoption_is_refused(lake, tmp_path, cause, change):
    table = theirs(tmp_path / "t")
    edit_metadata(table, change)
    before = files_in(tmp_path / "t")
    assert cause in refusal(lake, "table", "register", "--adopt", "logs.t", table.metadata_location)
    assert (lake.column("SHOW TABLES"), files_in(tmp_path / "t")) == ([], before)


def test_a_table_inside_a_managed_one_is_not_taken_in(lake, tmp_path):
    lake.run("sql", f"CREATE TABLE t (n int) LOCATION '{tmp_path}/t'")
    inner = theirs(tmp_path / "t" / "inner")
    for flags in ([], ["--adopt"]):
        assert "overlaps" in refusal(lake, "table", "register", *flags, "logs.u", inner.metadata_location)
