"""Drives the tarn program as a user would."""

import copy
import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

REPOSITORY = Path(__file__).resolve().parents[2]
TARN = Path(os.environ.get("TARN_BINARY", REPOSITORY / "build" / "tarn")).resolve()

type Row = dict[str, Any]


def isolated_environment() -> dict[str, str]:
    """This process's environment, less whatever could lead a test to a real lake, account or proxy."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AWS_", "TARN_", "MINIO_", "PG")) and not name.lower().endswith("_proxy")
    }
    return kept | {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "PGPASSFILE": f"{os.devnull}/none",
    }


class Lake:
    """One lake folder. Each method runs one tarn process."""

    def __init__(self, path: Path, env: Mapping[str, str] | None = None) -> None:
        self.path = path
        self.env = isolated_environment() | dict(env or {})
        self.settings: dict[str, dict[str, Any]] = {}
        self.options: list[str] = []

    def acting_as(self, principal: str) -> "Lake":
        """The same lake, with each command run as that user or role."""
        other = copy.copy(self)
        other.options = ["--as", principal]
        return other

    def configure(self, **sections: Mapping[str, Any]) -> "Lake":
        """Adds to tarn.yml: `configure(tables={"partition": "day"})`."""
        for name, values in sections.items():
            self.settings.setdefault(name, {}).update(values)
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "tarn.yml").write_text(yaml.safe_dump(self.settings))
        return self

    def command(self, *args: str | Path) -> list[str]:
        return [str(TARN), "--lake", str(self.path), *self.options, *map(str, args)]

    def run(
        self, *args: str | Path, stdin: bytes = b"", status: int | None = 0
    ) -> subprocess.CompletedProcess[str]:
        """Runs `tarn ARGS` and requires the exit status `status`, unless that is None."""
        done = subprocess.run(self.command(*args), input=stdin, capture_output=True, env=self.env)
        stdout, stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
        assert status in (None, done.returncode), (
            f"tarn {args} ended with {done.returncode}, not {status}\n{stderr}\n{stdout[:2000]}"
        )
        return subprocess.CompletedProcess(done.args, done.returncode, stdout, stderr)

    def ingest(self, source: str, *args: str | Path, stdin: bytes = b"", status: int | None = 0) -> Row:
        """Ingests paths (and flags), and returns the summary. Pass `status=3` for input with faults."""
        done = self.run("ingest", source, *args, "--format", "json", stdin=stdin, status=status)
        summary: Row = json.loads(done.stdout)
        parts = ("stored", "quarantined", "dropped", "duplicates")
        assert summary["records"] == sum(summary[part] for part in parts), summary
        return summary

    def sql(self, query: str) -> list[Row]:
        """One dict a row. Structs are dicts, lists are lists, and times are the text that tarn prints."""
        return rows_of(self, "sql", query)

    def column(self, query: str) -> list[Any]:
        """The values of a query's only column."""
        return [value for (value,) in (row.values() for row in self.sql(query))]

    def value(self, query: str) -> Any:
        """The only value of a query's only row."""
        (value,) = self.column(query)
        return value

    def sql_with_stats(self, query: str) -> tuple[list[Row], Row]:
        done = self.run("sql", query, "--format", "jsonl", "--stats")
        return _rows(done.stdout), json.loads(done.stderr.splitlines()[-1])

    def refusal(self, statement: str) -> str:
        """What a statement that must fail writes to standard error."""
        return self.run("sql", statement, status=1).stderr

    def metadata_location(self, table: str) -> str:
        return self.run("table", "metadata-location", table).stdout.strip()


def _rows(jsonl: str) -> list[Row]:
    # Not splitlines(), which also splits at characters that JSON strings may hold.
    return [json.loads(line) for line in jsonl.split("\n") if line]


def rows_of(lake: Lake, *args: str | Path, status: int | None = 0) -> list[Row]:
    return _rows(lake.run(*args, "--format", "jsonl", status=status).stdout)
