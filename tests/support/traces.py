"""Decodes every file of a lake with other people's readers, to find where a value still is."""

import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs
from pyiceberg.avro.file import AvroFile
from pyiceberg.io import load_file_io
from pyiceberg.typedef import Record

from support.iceberg import io_properties
from support.lake import Lake, Row, rows_of
from support.upkeep import plain_path


def erase(lake: Lake, where: str, *args: str, status: int = 0) -> list[Row]:
    """Returns the receipt."""
    return rows_of(lake, "erase", "--where", where, "--yes", *args, status=status)


def item(receipt: list[Row], place: str, name: str | None = None) -> Row:
    (found,) = (row for row in receipt if row["place"] == place and name in (None, row["name"]))
    return found


def traces(lake: Lake, value: str) -> dict[str, set[str]]:
    """By where in a file it was found, such as "pages" or "footer", the files that have the value."""
    found: dict[str, set[str]] = {}
    for path, content in lake_files(lake).items():
        for part, decoded in _parts(path, content):
            if any(value.lower().encode() in leaf.lower() for leaf in _leaves(decoded)):
                found.setdefault(part, set()).add(path)
    return found


def lake_files(lake: Lake) -> dict[str, bytes]:
    """The lake's folder, with its empty folders, and its tables and saved results in the bucket."""
    files = {str(path): path.read_bytes() if path.is_file() else b"" for path in lake.path.rglob("*")}
    if s3 := io_properties(lake):
        store = fs.S3FileSystem(
            endpoint_override=s3["s3.endpoint"],
            region=s3["s3.region"],
            access_key=s3["s3.access-key-id"],
            secret_key=s3["s3.secret-access-key"],
        )
        root = plain_path(lake.settings["storage"]["location"])
        for folder in (root, f"{root}-results"):
            for file in store.get_file_info(fs.FileSelector(folder, recursive=True, allow_not_found=True)):
                if file.is_file:
                    files[file.path] = store.open_input_stream(file.path).read()
    return files


def _parts(path: str, content: bytes) -> Iterator[tuple[str, Any]]:
    yield "name", unquote(path)
    yield "bytes", content
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        file = pq.ParquetFile(pa.BufferReader(content))
        yield "footer", file.metadata.to_dict()
        yield "pages", file.read().to_pylist()
    elif content.startswith(b"Obj\x01"):
        with tempfile.NamedTemporaryFile() as copy:
            Path(copy.name).write_bytes(content)
            with AvroFile[Record](load_file_io().new_input(copy.name)) as records:
                yield "list" if "/snap-" in path else "manifest", list(records)
    elif content.startswith(b"SQLite format 3"):
        with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as catalog:
            tables = catalog.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
            catalog.text_factory = bytes
            yield "catalog", [catalog.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in tables]


def _leaves(value: Any) -> Iterator[bytes]:
    if isinstance(value, Record):
        value = [value[position] for position in range(len(value))]
    if isinstance(value, Mapping):
        value = [*value.keys(), *value.values()]
    if isinstance(value, list | tuple):
        for member in value:
            yield from _leaves(member)
    elif value is not None:
        yield value if isinstance(value, bytes) else str(value).encode()
