"""Looks at Tarn's tables through PyIceberg, which shares no code with it."""

import json
import uuid
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.io import load_file_io
from pyiceberg.manifest import DataFile
from pyiceberg.partitioning import PartitionSpec
from pyiceberg.serializers import ToOutputFile
from pyiceberg.table import CommitTableResponse, StaticTable, Table
from pyiceberg.table.metadata import TableMetadata, new_table_metadata
from pyiceberg.table.sorting import SortOrder
from pyiceberg.table.update import update_table_metadata

from support.lake import Lake

FROM_PYICEBERG = {b"reader": b"pyiceberg"}


def io_properties(lake: Lake) -> dict[str, str]:
    if "AWS_ENDPOINT_URL" not in lake.env:
        return {}
    return {
        "s3.endpoint": lake.env["AWS_ENDPOINT_URL"],
        "s3.region": lake.env["AWS_REGION"],
        "s3.access-key-id": lake.env["AWS_ACCESS_KEY_ID"],
        "s3.secret-access-key": lake.env["AWS_SECRET_ACCESS_KEY"],
    }


def load_table(lake: Lake, name: str) -> StaticTable:
    return StaticTable.from_metadata(lake.metadata_location(name), io_properties(lake))


class _FolderCatalog(NoopCatalog):
    """Just enough of a catalog for PyIceberg to write a table without a database."""

    def commit_table(self, table: Table, requirements: Any, updates: Any) -> CommitTableResponse:
        return _write_version(update_table_metadata(table.metadata, updates))


def _write_version(metadata: TableMetadata) -> CommitTableResponse:
    location = f"{metadata.location}/metadata/{uuid.uuid4()}.metadata.json"
    ToOutputFile.table_metadata(metadata, load_file_io().new_output(location))
    return CommitTableResponse.model_validate({"metadata": metadata, "metadata-location": location})


def new_pyiceberg_table(folder: Path, schema: Any) -> Table:
    """An empty, unpartitioned table that PyIceberg writes, from an Arrow schema."""
    (folder / "metadata").mkdir(parents=True, exist_ok=True)
    columns = NoopCatalog._convert_schema_if_needed(schema)
    first = _write_version(new_table_metadata(columns, PartitionSpec(), SortOrder(order_id=0), str(folder)))
    return Table(
        ("db", "t"), first.metadata, first.metadata_location, load_file_io(), _FolderCatalog("folder")
    )


def data_files(table: StaticTable) -> list[DataFile]:
    return [task.file for task in table.scan().plan_files()]


def open_parquet(table: StaticTable, file: DataFile) -> Any:
    with table.io.new_input(file.file_path).open() as stream:
        return pq.ParquetFile(pa.BufferReader(stream.read()))


def keep_only_partitions(table: StaticTable, kept: Collection[int]) -> None:
    """Deletes the data files of every other partition, so that a reader that opens one fails."""
    for file in data_files(table):
        if file.partition[0] not in kept:
            table.io.delete(file.file_path)


def read_with_pyiceberg(lake: Lake, name: str, where: str = "true") -> Any:
    return load_table(lake, name).scan(row_filter=where).to_arrow().replace_schema_metadata(FROM_PYICEBERG)


def assert_same_rows(lake: Lake, name: str, theirs: Any, where: str = "true") -> None:
    """Requires an Arrow table to equal what `tarn sql` gives, in every column and in any row order."""
    binary = [field.name for field in theirs.schema if field.type in (pa.binary(), pa.large_binary())]
    replace = f"REPLACE ({', '.join(f'hex({column}) AS {column}' for column in binary)})" if binary else ""
    rows = lake.sql(f"SELECT * {replace} FROM {name} WHERE {where}")
    if theirs.schema.metadata == FROM_PYICEBERG:
        rows = [_as_pyiceberg_reads(row, pa.struct(theirs.schema)) for row in rows]
    ours = sorted(map(json.dumps, rows))
    expected = sorted(json.dumps(row, default=_as_tarn_prints) for row in theirs.to_pylist())
    assert len(ours) == len(expected) > 0, f"{name}: tarn has {len(ours)} rows, the reader {len(expected)}"
    for our_row, their_row in zip(ours, expected, strict=True):
        assert our_row == their_row, f"{name} differs\ntarn:   {our_row}\nreader: {their_row}"


def _as_pyiceberg_reads(value: Any, kind: Any) -> Any:
    """PyIceberg turns a NULL list of structs into an empty one (apache/iceberg-python#3833)."""
    if pa.types.is_struct(kind) and value is not None:
        return {name: _as_pyiceberg_reads(member, kind.field(name).type) for name, member in value.items()}
    if isinstance(kind, pa.ListType | pa.LargeListType) and pa.types.is_struct(kind.value_type):
        return [_as_pyiceberg_reads(element, kind.value_type) for element in value or []]
    return value


def _as_tarn_prints(value: datetime | bytes) -> str:
    if isinstance(value, bytes):
        return value.hex().upper()
    return value.strftime("%Y-%m-%dT%H:%M:%S.%f").rstrip("0").rstrip(".") + "Z"
