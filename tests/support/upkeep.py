"""Looks at a table's folder, on disk or on S3, and at the catalog."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyarrow import fs

from support.iceberg import io_properties, load_table
from support.lake import Lake

# The most that VACUUM can be asked to remove.
KEEP_NOTHING = "'vacuum_max_snapshot_age_seconds' = '0', 'tarn.vacuum.orphan-age-seconds' = '0'"


def run_sql(lake: Lake, *statements: str) -> str:
    """Returns what the statements said on standard error."""
    return lake.run("sql", ";\n".join(statements)).stderr


def plain_path(location: str) -> str:
    return location.split("://")[-1]


class TableFolder:
    def __init__(self, lake: Lake, name: str) -> None:
        self.lake, self.name = lake, name
        self.path = plain_path(lake.metadata_location(name)).rsplit("/", 2)[0]
        self.store = fs.LocalFileSystem()
        if s3 := io_properties(lake):
            self.store = fs.S3FileSystem(
                endpoint_override=s3["s3.endpoint"],
                region=s3["s3.region"],
                access_key=s3["s3.access-key-id"],
                secret_key=s3["s3.secret-access-key"],
            )

    def files(self) -> set[str]:
        found = self.store.get_file_info(fs.FileSelector(self.path, recursive=True))
        return {file.path for file in found if file.is_file}

    def needed(self) -> set[str]:
        """The files that PyIceberg finds from the table's current version, and the indicator index."""
        table = load_table(self.lake, self.name)
        found = {table.metadata_location, *(entry.metadata_file for entry in table.metadata.metadata_log)}
        for snapshot in table.snapshots():
            found.add(snapshot.manifest_list)
            for manifest in snapshot.manifests(table.io):
                found.add(manifest.manifest_path)
                found.update(entry.data_file.file_path for entry in manifest.fetch_manifest_entry(table.io))
        return set(map(plain_path, found)) | {path for path in self.files() if path.endswith(".tix")}

    def plant(self, name: str) -> str:
        path = f"{self.path}/{name}"
        if isinstance(self.store, fs.LocalFileSystem):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        with self.store.open_output_stream(path) as file:
            file.write(b"not the table's")
        return path


def edit_metadata(lake: Lake, name: str, edit: Callable[[Any], object]) -> Path:
    """Changes the current metadata file of a table on disk, in place."""
    path = Path(lake.metadata_location(name))
    metadata = json.loads(path.read_text())
    edit(metadata)
    path.write_text(json.dumps(metadata))
    return path


# In a process of its own: the module sqlite3 needs a newer C++ library than the one that PyArrow loads.
_CATALOG_SHELL = """
import json, sqlite3, sys
catalog = sqlite3.connect(sys.argv[1], isolation_level=None)
for statement in sys.stdin:
    print(json.dumps(catalog.execute(statement).fetchall()), flush=True)
catalog.close()
"""


@contextmanager
def open_catalog(lake: Lake) -> Iterator[Callable[[str], Any]]:
    """Gives a function that runs a statement in the lake's SQLite file, and returns its rows."""
    command = [sys.executable, "-c", _CATALOG_SHELL, str(lake.path / "catalog.db")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:

        def execute(statement: str) -> Any:
            assert shell.stdin and shell.stdout
            print(statement, file=shell.stdin, flush=True)
            return json.loads(shell.stdout.readline())

        yield execute
