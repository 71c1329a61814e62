"""Parquet inputs as other tools write them."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.mark.parametrize(
    "text", [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())]
)
def test_every_arrow_type_of_a_column_gives_the_same_rows(lake, tmp_path, text):
    table = {
        "start": pa.array([1767225600, 1767225601], pa.timestamp("s", "UTC")),
        "srcaddr": pa.array(["192.0.2.1", "192.0.2.2"]).cast(text),
        "srcport": pa.array([80, 443], pa.uint16()),
        "large": pa.array([[1], [2, 3]], pa.large_list(pa.int8())),
        "fixed": pa.array([[1, 2], [3, 4]], pa.list_(pa.int64(), 2)),
    }
    pq.write_table(pa.table(table), tmp_path / "flows.parquet")
    lake.ingest("aws_vpcflow", tmp_path / "flows.parquet")
    rows = lake.sql("SELECT ts, src_endpoint.ip, src_endpoint.port, unmapped FROM aws_vpcflow ORDER BY ts")
    assert [(row["ts"], row["ip"], row["port"], json.loads(row["unmapped"])) for row in rows] == [
        ("2026-01-01T00:00:00Z", "192.0.2.1", 80, {"large": [1], "fixed": [1, 2]}),
        ("2026-01-01T00:00:01Z", "192.0.2.2", 443, {"large": [2, 3], "fixed": [3, 4]}),
    ]


def test_a_small_file_that_stands_for_gigabytes_is_refused(lake, tmp_path):
    huge = pa.DictionaryArray.from_arrays(pa.array([0] * 1000, pa.int32()), ["x" * 8_000_000])
    table = pa.table({"start": [1767225600] * 1000, "note": huge})
    pq.write_table(table, tmp_path / "bomb.parquet", store_schema=False, dictionary_pagesize_limit=2**24)
    assert lake.ingest("aws_vpcflow", tmp_path / "bomb.parquet", status=3)["failed_files"] == 1
