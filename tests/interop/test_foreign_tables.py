"""Tables that others wrote, through `tarn table register`."""

import datetime
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table import StaticTable
from pyiceberg.typedef import Record

from support.iceberg import load_table, new_pyiceberg_table

GENERATED = "data/iceberg/generated_spec2_0_001"
EQUALITY = "data/persistent/equality_deletes/warehouse/mydb/mytable"
LIVE_ROWS = {
    f"{GENERATED}/pyspark_iceberg_table": 6592,
    EQUALITY: 2,
    "data/persistent/hive_partitioned_table": 6,
    "data/persistent/iceberg_v1_deprecated/default/legacy_v1": 3,
    "data/persistent/is_null_is_not_null": 8,
    "data/persistent/name_mapping/warehouse_1/mydb/t1": 10000,
    "data/persistent/partition_integer": 2,
    "data/persistent/uuid": 10,
}


@pytest.fixture
def register(lake, corpus, monkeypatch):
    """Registers a table of the corpus as other.t, from the folder that its paths start in."""

    def run(table):
        metadata = corpus / "iceberg" / table / "metadata"
        version = (metadata / "version-hint.text").read_text().strip()
        (file,) = [*metadata.glob(f"v{version}.metadata.json"), *metadata.glob(f"{version}.metadata.json")]
        with monkeypatch.context() as patch:
            patch.chdir(corpus / "iceberg")
            lake.run("table", "register", "other.t", file.relative_to(corpus / "iceberg"))
        return file

    return run


def exported(lake, tmp_path, query):
    lake.run("sql", "--output", tmp_path / "rows.parquet", query)
    return rows_of(pq.read_table(tmp_path / "rows.parquet"))


def rows_of(table):
    def text(value):
        zoned = isinstance(value, datetime.datetime)
        return str(value.replace(tzinfo=None) if zoned else value)

    return sorted(json.dumps(row, default=text) for row in table.to_pylist())


@pytest.mark.parametrize("table", LIVE_ROWS)
def test_a_corpus_table_has_its_published_rows(lake, register, table):
    register(table)
    assert lake.value("SELECT count(*) FROM other.t") == LIVE_ROWS[table]
    assert len(lake.sql("SELECT * FROM other.t")) == LIVE_ROWS[table]
    for kind in ("files", "history", "manifests", "partitions", "snapshots"):
        assert lake.sql(f'SELECT * FROM other."t${kind}"')


def test_position_deletes_give_the_published_result(lake, register, corpus, tmp_path):
    register(f"{GENERATED}/pyspark_iceberg_table")
    expected = pq.read_table(corpus / "iceberg" / GENERATED / "expected_results/last/data")
    assert exported(lake, tmp_path, "FROM other.t") == rows_of(expected)


@pytest.mark.parametrize("table", [name for name in LIVE_ROWS if name != EQUALITY and "v1_dep" not in name])
def test_every_snapshot_reads_as_in_pyiceberg(lake, register, corpus, tmp_path, monkeypatch, table):
    theirs = StaticTable.from_metadata(str(register(table)))
    monkeypatch.chdir(corpus / "iceberg")
    assert theirs.snapshots()
    for snapshot in theirs.snapshots():
        ours = exported(lake, tmp_path, f"FROM other.t FOR VERSION AS OF {snapshot.snapshot_id}")
        assert ours == rows_of(theirs.scan(snapshot_id=snapshot.snapshot_id).to_arrow())


def test_equality_deletes_apply_whichever_columns_are_read(lake, register):
    register(EQUALITY)
    assert lake.column("SELECT id FROM other.t ORDER BY id") == [4, 5]
    assert len(lake.sql("SELECT name FROM other.t")) == 2
    assert lake.value("SELECT count(*) FROM other.t WHERE id < 5") == 1


def test_relative_paths_that_lead_nowhere_are_refused_with_a_hint(lake, corpus):
    file = corpus / "iceberg" / EQUALITY / "metadata/v7.metadata.json"
    assert "paths are relative" in lake.run("table", "register", "other.t", file, status=1).stderr
    assert "other" not in lake.column("SHOW DATABASES")


def test_files_without_field_ids_are_read_by_name_mapping(lake, tmp_path):
    rows = [
        {"n": 1, "user": {"name": "a", "tags": ["x", "y"]}, "counts": [("k", 2)]},
        {"n": 2, "user": None, "counts": None},
    ]
    user = pa.struct([("name", pa.string()), ("tags", pa.list_(pa.string()))])
    schema = pa.schema([("n", pa.int32()), ("user", user), ("counts", pa.map_(pa.string(), pa.int64()))])
    pq.write_table(pa.Table.from_pylist(rows, schema), tmp_path / "plain.parquet")
    table = new_pyiceberg_table(tmp_path / "t", schema)
    table.add_files([str(tmp_path / "plain.parquet")])
    with table.update_schema() as update:
        update.rename_column("user.name", "login").rename_column("n", "number")

    lake.run("table", "register", "other.t", table.metadata_location)
    assert lake.sql("SELECT number, t.user, counts['k'] AS k FROM other.t WHERE number >= 1") == [
        {"number": 1, "user": {"login": "a", "tags": ["x", "y"]}, "k": 2},
        {"number": 2, "user": None, "k": None},
    ]


def test_a_column_that_only_the_partition_has_is_filled_in(lake, tmp_path):
    table = new_pyiceberg_table(tmp_path / "t", pa.schema([("n", pa.int64()), ("day", pa.date32())]))
    table.update_spec().add_identity("day").commit()
    numbered = pa.schema([pa.field("n", pa.int64(), metadata={"PARQUET:field_id": "1"})])
    with table.transaction() as change, change.update_snapshot().fast_append() as append:
        for day in (1, 2):
            path = tmp_path / f"{day}.parquet"
            pq.write_table(pa.table({"n": [day]}, numbered), path)
            file = DataFile.from_args(
                content=DataFileContent.DATA,
                file_path=str(path),
                file_format=FileFormat.PARQUET,
                partition=Record(day),
                record_count=1,
                file_size_in_bytes=path.stat().st_size,
            )
            file.spec_id = table.spec().spec_id
            append.append_data_file(file)

    lake.run("table", "register", "other.t", table.metadata_location)
    assert lake.column("SELECT day FROM other.t ORDER BY n") == ["1970-01-02", "1970-01-03"]
    assert lake.column("SELECT n FROM other.t WHERE day = DATE '1970-01-03'") == [2]
    assert lake.column("SELECT n FROM other.t WHERE day IS NULL") == []


def test_registering_again_moves_to_a_later_version_and_tags_keep_their_schema(lake, tmp_path):
    table = new_pyiceberg_table(tmp_path / "t", pa.schema([("n", pa.int64())]))
    table.append(pa.table({"n": [1]}))
    lake.run("table", "register", "other.t", table.metadata_location)
    first = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(first, "case-7", 5000).create_branch(first, "side").commit()
    table.update_schema().rename_column("n", "m").commit()
    table.append(pa.table({"m": [2]}))
    assert lake.sql("FROM other.t") == [{"n": 1}]

    lake.run("table", "register", "other.t", table.metadata_location)
    assert lake.column("SELECT m FROM other.t ORDER BY m") == [1, 2]
    assert lake.sql("FROM other.t FOR VERSION AS OF 'case-7'") == [{"n": 1}]
    assert lake.sql("FROM other.t FOR VERSION AS OF 'side'") == [{"m": 1}]
    tags = lake.sql("""SELECT name, max_reference_age_in_ms AS age FROM other."t$refs" WHERE type = 'TAG'""")
    assert tags == [{"name": "case-7", "age": 5000}]


@pytest.mark.parametrize("has_uuid", [True, False])
def test_a_later_version_is_registered_from_any_folder(lake, tmp_path, monkeypatch, has_uuid):
    table = new_pyiceberg_table(tmp_path / "t", pa.schema([("n", pa.int64())]))
    for n, folder in enumerate([tmp_path, tmp_path / "t"]):
        table.append(pa.table({"n": [n]}))
        file = Path(table.metadata_location)
        if not has_uuid:
            metadata = json.loads(file.read_text()) | {"format-version": 1}
            del metadata["table-uuid"]
            file.write_text(json.dumps(metadata))
        monkeypatch.chdir(folder)
        lake.run("table", "register", "other.t", file)
    assert lake.column("FROM other.t ORDER BY n") == [0, 1]


@pytest.mark.parametrize(
    ("change", "feature"),
    [({"format-version": 3}, "version 3"), ({"properties": {"encryption.key-id": "k"}}, "encryption")],
)
def test_an_unsupported_feature_is_refused_by_name(lake, tmp_path, change, feature):
    file = Path(new_pyiceberg_table(tmp_path / "t", pa.schema([("n", pa.int64())])).metadata_location)
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    assert feature in lake.run("table", "register", "other.t", file, status=1).stderr


def test_a_registered_table_takes_no_other_name_and_no_writes(lake, tmp_path, demo_logs):
    tables = [new_pyiceberg_table(tmp_path / name, pa.schema([("n", pa.int64())])) for name in "ab"]
    lake.run("table", "register", "logs.aws_waf", tables[0].metadata_location)
    before = sorted((tmp_path / "a").rglob("*"))

    def refusal(*args, status=1):
        return lake.run(*args, status=status).stderr

    assert "read-only" in refusal("ingest", "aws_waf", demo_logs / "aws_waf")
    assert "as logs.aws_waf" in refusal("table", "register", "logs.twin", tables[0].metadata_location)
    assert "already a table" in refusal("table", "register", "logs.aws_waf", tables[1].metadata_location)
    assert "Tarn's own" in refusal("table", "register", "system.t", tables[1].metadata_location, status=2)
    assert "metadata.json" in refusal("table", "register", "other.t", tmp_path / "b")
    assert sorted((tmp_path / "a").rglob("*")) == before


def test_a_table_of_another_lake_reads_the_same(day_of_flows, lake):
    lake.env = day_of_flows.env
    lake.run("table", "register", "theirs.flows", day_of_flows.metadata_location("logs.aws_vpcflow"))
    query = "SELECT count(*) AS flows, sum(traffic.bytes) AS bytes FROM "
    assert lake.sql(query + "theirs.flows") == day_of_flows.sql(query + "aws_vpcflow")


def test_metadata_tables_agree_with_pyiceberg(day_of_flows):
    theirs = load_table(day_of_flows, "logs.aws_vpcflow").inspect
    for kind, columns in {
        "files": ["file_path", "record_count", "file_size_in_bytes", "split_offsets"],
        "snapshots": ["snapshot_id", "parent_id", "operation", "manifest_list"],
        "history": ["snapshot_id", "parent_id", "is_current_ancestor"],
        "manifests": ["path", "length", "added_snapshot_id", "added_data_files_count"],
        "partitions": ["partition", "record_count", "file_count"],
        "refs": ["name", "type", "snapshot_id"],
    }.items():
        ours = day_of_flows.sql(f'SELECT {", ".join(columns)} FROM "aws_vpcflow${kind}"')
        assert sorted(map(json.dumps, ours)) == rows_of(getattr(theirs, kind)().select(columns)), kind


@pytest.mark.engines
def test_merge_on_read_changes_by_spark_read_the_same(lake, spark, tmp_path):
    settings = ", ".join(f"'write.{kind}.mode'='merge-on-read'" for kind in ("delete", "update", "merge"))
    rows = "SELECT id, id % 3 AS part, concat('row ', id) AS text FROM range({}, {})"
    steps = [
        f"""CREATE TABLE w.db.t USING iceberg PARTITIONED BY (part) TBLPROPERTIES ({settings},
            'write.delete.granularity'='partition', 'write.parquet.row-group-size-bytes'='20000')
            AS {rows.format(0, 30000)}""",
        f"INSERT INTO w.db.t {rows.format(30000, 31000)}",
        "DELETE FROM w.db.t WHERE id % 7 = 0",
        "ALTER TABLE w.db.t ADD COLUMN note string",
        "ALTER TABLE w.db.t REPLACE PARTITION FIELD part WITH bucket(4, id)",
        "UPDATE w.db.t SET note = 'changed' WHERE id % 11 = 0",
        "DELETE FROM w.db.t WHERE id BETWEEN 20000 AND 24999 OR note = 'changed' AND part = 1",
    ]
    for step in steps:
        spark.sql(tmp_path, step)
        metadata = tmp_path / "db/t/metadata"
        version = (metadata / "version-hint.text").read_text().strip()
        lake.run("table", "register", "other.t", metadata / f"v{version}.metadata.json")
        for query in (
            "SELECT * FROM {}",
            "SELECT count(*) AS n FROM {}",
            "SELECT text FROM {} WHERE id > 26000 AND part = 2",
            "SELECT * FROM {} ORDER BY id DESC LIMIT 9",
        ):
            theirs = spark.sql(tmp_path, query.format("w.db.t"))
            assert exported(lake, tmp_path, query.format("other.t")) == rows_of(theirs), (step, query)
    assert lake.value('SELECT count(*) FROM other."t$files" WHERE content = 1') > 0
