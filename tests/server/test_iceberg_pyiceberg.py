"""Unmodified PyIceberg works through /iceberg, with no storage keys but those that it is vended."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import (
    CommitFailedException,
    NamespaceAlreadyExistsError,
    NamespaceNotEmptyError,
    NoSuchNamespaceError,
    NoSuchTableError,
    TableAlreadyExistsError,
)
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table.sorting import SortField, SortOrder
from pyiceberg.transforms import BucketTransform, HourTransform, IdentityTransform
from pyiceberg.types import DoubleType, LongType, NestedField, StringType, StructType, TimestamptzType

from support.numbered_logs import write_numbered_logs
from support.rest_catalog import ids_in, rows, running_site
from support.traces import erase, item, traces


@pytest.fixture(scope="module")
def site(minio, tmp_path_factory):
    with running_site(minio.new_lake(tmp_path_factory.mktemp("lake"))) as running:
        yield running
        running.lake.run("verify")


def test_create_append_delete_and_read(site):
    name, table = site.new_table(1, 2, 3)
    table.append(rows(4, 5))
    assert ids_in(table) == site.ids(name) == [1, 2, 3, 4, 5]
    table.delete("id = 2")
    table.delete("id >= 4")
    assert ids_in(table) == site.ids(name) == [1, 3]
    table.overwrite(rows(7, 8))
    table.upsert(pa.table({"id": [8, 9], "name": ["changed", "n9"]}), join_cols=["id"])
    assert site.sql(f"SELECT name FROM {name} ORDER BY id", "etl") == [
        {"name": text} for text in ("n7", "changed", "n9")
    ]


def test_it_takes_turns_with_tarn(site):
    name, table = site.new_table(1, 2, 3)
    site.sql(f"INSERT INTO {name} VALUES (4, 'n4'), (5, 'n5')", "etl")
    site.sql(f"DELETE FROM {name} WHERE id = 1", "etl")
    assert ids_in(table) == [2, 3, 4, 5]
    table.append(rows(6))
    table.delete("id = 4")
    assert site.ids(name) == [2, 3, 5, 6]
    site.sql(f"OPTIMIZE {name} REWRITE DATA USING BIN_PACK", "etl")
    site.sql(f"VACUUM {name}", "etl")
    table.refresh().append(rows(7))
    assert ids_in(table) == site.ids(name) == [2, 3, 5, 6, 7]


def test_a_log_table_takes_an_outside_delete_and_more_logs(site, tmp_path):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 3, 11, bad_every=11)
    site.lake.ingest(logs.source, *logs.files[:2], status=3)
    site.sql("GRANT SELECT, INSERT, DELETE ON logs.aws_vpcflow TO etl")
    table = site.catalog().load_table("logs.aws_vpcflow")
    times = sorted(table.scan().to_arrow()["ts"].to_pylist())
    assert len(times) == 20
    table.delete(f"ts < '{times[10].isoformat()}'")
    assert site.lake.ingest(logs.source, *logs.files, status=3)["skipped_files"] == 2
    assert sorted(logs.stored_in(site.lake)[0]) == sorted(logs.good)[10:]
    # It still counts as the source's own table, whose readers may see what the source quarantined.
    site.sql("GRANT SELECT ON system.quarantine TO etl")
    assert site.sql("SELECT count(original) AS n FROM system.quarantine", "etl") == [{"n": 3}]


def test_partitions_order_and_nested_columns_survive_new_ids(site):
    place = StructType(NestedField(41, "ip", StringType()))
    schema = Schema(
        NestedField(30, "id", LongType()),
        NestedField(40, "src", place),
        NestedField(20, "ts", TimestamptzType()),
    )
    name = site.new_name()
    table = site.catalog().create_table(
        name,
        schema,
        partition_spec=PartitionSpec(PartitionField(20, 1000, HourTransform(), "ts_hour")),
        sort_order=SortOrder(SortField(30, IdentityTransform())),
        properties={"owner.team": "blue"},
    )
    events = [
        {"id": i, "src": {"ip": f"192.0.2.{i}"}, "ts": datetime(2026, 1, 1, i, tzinfo=UTC)} for i in range(3)
    ]
    table.append(pa.Table.from_pylist(events, table.schema().as_arrow()))
    assert table.schema().find_column_name(table.sort_order().fields[0].source_id) == "id"
    assert table.properties["owner.team"] == "blue"
    found, stats = site.lake.sql_with_stats(f"SELECT src.ip FROM {name} WHERE ts = '2026-01-01 02:00:00'")
    assert (found, stats["files_scanned"], stats["files_total"]) == ([{"ip": "192.0.2.2"}], 1, 3)


def test_schema_and_spec_evolve(site):
    name, table = site.new_table(1)
    table.update_schema().add_column("score", DoubleType()).rename_column("name", "label").commit()
    table.update_spec().add_field("id", BucketTransform(4)).commit()
    table.append(pa.table({"id": [2], "label": ["two"], "score": [0.5]}))
    assert site.sql(f"SELECT * FROM {name} ORDER BY id", "etl") == [
        {"id": 1, "label": "n1", "score": None},
        {"id": 2, "label": "two", "score": 0.5},
    ]


def test_tags_branches_rollback_and_expiry(site):
    name, table = site.new_table(1)
    first = table.current_snapshot().snapshot_id
    table.append(rows(2))
    second = table.current_snapshot().snapshot_id
    table.append(rows(3))
    third = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(first, "first").create_branch(third, "trial").commit()
    table.append(rows(4), branch="trial")
    table.maintenance.expire_snapshots().by_id(second).commit()
    assert second not in [snapshot.snapshot_id for snapshot in table.refresh().snapshots()]
    assert site.ids(name) == [1, 2, 3]
    assert site.ids(f"{name} FOR VERSION AS OF 'first'") == [1]
    assert site.ids(f"{name} FOR VERSION AS OF 'trial'") == [1, 2, 3, 4]
    table.append(rows(5))
    table.manage_snapshots().rollback_to_snapshot(third).commit()
    assert site.ids(name) == [1, 2, 3]


def test_a_staged_table_appears_with_its_rows_or_not_at_all(site):
    name, catalog = site.new_name(), site.catalog()
    loser = catalog.create_table_transaction(name, rows().schema)
    loser.append(rows(9))
    with catalog.create_table_transaction(name, rows().schema) as creation:
        creation.append(rows(1, 2))
        assert not catalog.table_exists(name)
    with pytest.raises(CommitFailedException):
        loser.commit_transaction()
    assert site.ids(name) == [1, 2]


def test_racing_writers_lose_and_double_nothing(site):
    name, _ = site.new_table()

    def append(number):
        if number % 3 == 0:
            return site.sql(f"INSERT INTO {name} VALUES ({number}, 'sql')", "etl")
        while True:
            try:
                return site.catalog().load_table(name).append(rows(number))
            except CommitFailedException:
                continue

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(9)))
    assert site.ids(name) == list(range(9))


def test_namespaces(site):
    catalog = site.catalog()
    catalog.create_namespace("sales", {"a": "1", "b": "2"})
    with pytest.raises(NamespaceAlreadyExistsError):
        catalog.create_namespace("SALES")
    summary = catalog.update_namespace_properties("sales", {"a", "z"}, {"c": "3"})
    assert (summary.removed, summary.updated, summary.missing) == (["a"], ["c"], ["z"])
    properties = catalog.load_namespace_properties("sales")
    assert properties.pop("location").endswith("/lake/sales") and properties == {"b": "2", "c": "3"}
    assert ("sales",) in catalog.list_namespaces() and catalog.list_namespaces("sales") == []
    catalog.create_table("sales.t", rows().schema)
    with pytest.raises(NamespaceNotEmptyError):
        catalog.drop_namespace("sales")
    catalog.purge_table("sales.t")
    catalog.drop_namespace("sales")
    assert not catalog.namespace_exists("sales")
    with pytest.raises(NoSuchNamespaceError):
        catalog.list_tables("sales")


def test_rename_drop_and_purge(site):
    catalog = site.catalog()
    (old, table), (other, kept), new = site.new_table(1), site.new_table(2), site.new_name()
    with pytest.raises(TableAlreadyExistsError):
        catalog.rename_table(old, other)
    with pytest.raises(TableAlreadyExistsError):
        catalog.create_table(old, rows().schema)
    assert ids_in(catalog.rename_table(old, new)) == site.ids(new) == [1]
    with pytest.raises(NoSuchTableError):
        catalog.load_table(old)
    catalog.purge_table(new)
    catalog.drop_table(other)
    assert not catalog.table_exists(new) and not catalog.table_exists(other)
    assert not table.io.new_input(table.metadata_location).exists()
    assert kept.io.new_input(kept.metadata_location).exists()


def test_an_access_key_signs_in_by_oauth2(site):
    name, _ = site.new_table(1)
    sign_in = {"oauth2-server-uri": f"{site.uri}/v1/oauth/tokens"}
    catalog = RestCatalog("tarn", uri=site.uri, credential=":".join(site.server.access_key("etl")), **sign_in)
    assert ids_in(catalog.load_table(name)) == [1]


def test_erasure_reaches_what_another_engine_wrote(lake):
    with running_site(lake) as site:
        name, table = site.new_table(1)
        table.append(pa.table({"id": [2, 3], "name": ["mira.okafor", "n3"]}))
        assert traces(lake, "mira.okafor")
        site.catalog().drop_table(site.new_table(9)[0])
        receipt = erase(lake, "name = 'mira.okafor'", name)
        assert "in the folder of no table" in item(receipt, "other-files")["detail"]
        table.refresh().append(rows(4))
        assert ids_in(table) == site.ids(name) == [1, 3, 4]
    assert traces(lake, "mira.okafor") == {}


def test_what_it_appends_is_scanned_until_maintain_has_indexed_it(site):
    name, table = site.new_table(1, 2, 3)
    properties = "'tarn.index.enabled' = 'true', 'tarn.index.fields' = 'name'"
    site.lake.sql(f"ALTER TABLE {name} SET TBLPROPERTIES ({properties})")
    table.refresh().append(rows(1, 5, 9))

    def files_scanned(value):
        found, stats = site.lake.sql_with_stats(f"SELECT id FROM {name} WHERE name = '{value}'")
        return len(found), stats["files_scanned"]

    assert files_scanned("n4") == (0, 1)
    site.lake.run("maintain", name)
    assert (files_scanned("n4"), files_scanned("n5")) == ((0, 0), (1, 1))
