"""Other implementations of Iceberg read Tarn's tables as Tarn does, and prune them."""

import gzip

import pyarrow as pa
import pytest

from demo.intrusion import INTRUDER
from demo.logs import DAY_START
from support.iceberg import assert_same_rows, data_files, keep_only_partitions, load_table, open_parquet
from support.numbered_logs import write_numbered_logs

SOURCES = ["aws_cloudfront", "aws_cloudtrail", "aws_elb", "aws_vpcflow", "aws_waf"]
FLOWS = "logs.aws_vpcflow"
FIRST_HOUR = DAY_START // 3600
TWO_HOURS = "ts >= '2026-03-10T02:00:00+00:00' AND ts < '2026-03-10T04:00:00+00:00'"


@pytest.mark.parametrize("source", SOURCES)
def test_demo_logs(read, shop, source):
    table = f"logs.{source}"
    assert len(load_table(shop, table).snapshots()) > 1
    assert_same_rows(shop, table, read(shop, table))


@pytest.mark.parametrize("source", SOURCES)
def test_the_data_files_alone(shop, source):
    """Unlike PyIceberg, Arrow's own reader tells a NULL list from an empty one."""
    table = load_table(shop, f"logs.{source}")
    rows = pa.concat_tables(open_parquet(table, file).read() for file in data_files(table))
    assert_same_rows(shop, f"logs.{source}", rows)


@pytest.mark.parametrize("source", SOURCES)
def test_real_logs(read, new_lake, corpus, source):
    lake = new_lake()
    summary = lake.ingest(source, corpus / "logs" / source, status=None)
    rows = read(lake, f"logs.{source}")
    assert (len(rows), summary["failed_files"]) == (summary["stored"], 0)
    assert_same_rows(lake, f"logs.{source}", rows)


def test_quarantine_keeps_the_original_bytes(read, new_lake, tmp_path):
    originals = [
        b"not a flow",
        b"\xff\xfe\x00 binary \\x41",
        "naïve 日本語".encode(),
        b"long " + b"x" * 100_000,
    ]
    (tmp_path / "bad.log").write_bytes(b"".join(line + b"\n" for line in originals))
    lake = new_lake()
    lake.ingest("aws_vpcflow", tmp_path / "bad.log", status=3)
    rows = read(lake, "system.quarantine")
    assert sorted(rows["original"].to_pylist()) == sorted(originals)
    assert_same_rows(lake, "system.quarantine", rows)


def test_a_table_whose_log_has_bytes_that_are_not_utf8(read, new_lake, demo_logs):
    log = gzip.decompress(min((demo_logs / "aws_waf").iterdir()).read_bytes())
    lake = new_lake()
    lake.ingest("aws_waf", "-", stdin=log.replace(b"Mozilla", b"Moz\xff\xc3illa"))
    rows = read(lake, "logs.aws_waf")
    rows.validate(full=True)
    assert len(rows) == log.count(b"\n")
    assert_same_rows(lake, "logs.aws_waf", rows)


@pytest.mark.parametrize("name", [FLOWS, "system.quarantine"])
def test_merged_manifests(read, busy, name):
    lake, logs = busy
    table = load_table(lake, name)
    assert table.metadata.last_sequence_number > 100
    assert len(table.current_snapshot().manifests(table.io)) < table.metadata.last_sequence_number
    rows = read(lake, name)
    assert len(rows) == len(logs.good if name == FLOWS else logs.bad)
    assert_same_rows(lake, name, rows)


def test_pruning_loses_nothing_in_merged_manifests(read, busy):
    lake, _ = busy
    rows = read(lake, FLOWS, TWO_HOURS)
    assert len(rows) == 2 * 18
    assert_same_rows(lake, FLOWS, rows, TWO_HOURS)


@pytest.mark.parametrize(
    ("setting", "codec"), [("zstd", "ZSTD"), ("snappy", "SNAPPY"), ("gzip", "GZIP"), ("none", "UNCOMPRESSED")]
)
def test_each_compression(read, new_lake, demo_logs, setting, codec):
    lake = new_lake().configure(tables={"compression": setting})
    lake.ingest("aws_cloudtrail", demo_logs / "aws_cloudtrail" / "*T02*")
    table = load_table(lake, "logs.aws_cloudtrail")
    (file,) = data_files(table)
    group = open_parquet(table, file).metadata.row_group(0)
    assert {group.column(index).compression for index in range(group.num_columns)} == {codec}
    assert table.properties["write.parquet.compression-codec"] == codec.lower()
    assert_same_rows(lake, "logs.aws_cloudtrail", read(lake, "logs.aws_cloudtrail"))


def test_hours_are_pruned(read, day_of_flows):
    keep_only_partitions(load_table(day_of_flows, FLOWS), {FIRST_HOUR + 2, FIRST_HOUR + 3})
    assert_same_rows(day_of_flows, FLOWS, read(day_of_flows, FLOWS, TWO_HOURS), TWO_HOURS)
    with pytest.raises(OSError, match=r"parquet|does not exist"):
        read(day_of_flows, FLOWS)


@pytest.mark.parametrize(
    ("where", "rows"), [(f"dst_endpoint.ip = '{INTRUDER}'", 12), ("traffic.bytes > 100000000", 12)]
)
def test_bounds_of_nested_columns_prune(read, day_of_flows, where, rows):
    keep_only_partitions(load_table(day_of_flows, FLOWS), {FIRST_HOUR + 3})
    found = read(day_of_flows, FLOWS, where)
    assert len(found) == rows
    assert_same_rows(day_of_flows, FLOWS, found, where)


def test_day_partitions(read, new_lake, tmp_path):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 1, 720, hours=72)
    lake = new_lake().configure(tables={"partition": "day"})
    lake.ingest(logs.source, *logs.files)
    table = load_table(lake, FLOWS)
    assert [str(field.transform) for field in table.spec().fields] == ["day"]
    first_day = DAY_START // 86400
    assert sorted(file.partition[0] for file in data_files(table)) == [
        first_day,
        first_day + 1,
        first_day + 2,
    ]
    assert_same_rows(lake, FLOWS, read(lake, FLOWS))

    keep_only_partitions(table, {first_day})
    assert_same_rows(lake, FLOWS, read(lake, FLOWS, TWO_HOURS), TWO_HOURS)
