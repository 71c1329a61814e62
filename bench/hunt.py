"""Search among 90 days of flows, against DuckDB's scan of its own Parquet: one address, and a long list."""

import json
import statistics
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from bench import programs
from bench.inputs import Case, read_truth
from bench.process import Run, measure
from bench.task import Bench, Finding

SPEEDUP_TARGET = 20
BYTES_TARGET = 0.01
INDEX_TARGET = 0.10
LIST_TARGET = 2
INDICATORS = 50_000
ROUNDS = 5
CASE = Case("vpcflow", needle=True)

type Row = dict[str, Any]


def _rows(run: Run) -> list[Row]:
    return [json.loads(line) for line in run.output.splitlines()]


def _second(time: str) -> int:
    return int(datetime.fromisoformat(time).timestamp())


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def _make_list(ask: Callable[[str], Run], count: int, file: Path) -> None:
    """A hundredth are the busiest addresses, which are in every file. Half of the rest are in no flow."""
    busy = max(1, count // 100)
    seen = ask(
        ", counts AS (SELECT address, count(*) AS n FROM"
        " (SELECT unnest([source, destination]) AS address FROM events) GROUP BY 1)"
        f" (SELECT address FROM counts ORDER BY n DESC, 1 LIMIT {busy})"
        f" UNION (SELECT address FROM counts ORDER BY hash(address) LIMIT {count // 2})"
    )
    addresses = [row["address"] for row in _rows(seen)]
    addresses += [f"240.{n * 37 % 251}.{n >> 8}.{n & 255}" for n in range(count - len(addresses))]
    file.write_text("\n".join(sorted(addresses)) + "\n")


def _list_is_right(ask: Callable[[str], Run], summary: Run, count: int) -> bool:
    expected = ask(
        "SELECT address, count(*) AS n, epoch(min(ts))::BIGINT AS earliest, epoch(max(ts))::BIGINT AS latest"
        " FROM (SELECT ts, unnest([source, nullif(destination, source)]) AS address FROM events)"
        " WHERE address IN (FROM read_csv('list.txt', header = false, columns = {a: 'VARCHAR'})) GROUP BY 1"
    )
    rows = _rows(summary)
    found = {
        (row["indicator"], row["count"], _second(row["first_seen"]), _second(row["last_seen"]))
        for row in rows
        if row["count"]
    }
    return len(rows) == count and found == {tuple(row.values()) for row in _rows(expected)} != set()


def needle(bench: Bench) -> list[Finding]:
    inputs = bench.all_inputs()
    truth = read_truth(inputs.folder(CASE))
    (bench.folder / "logs").symlink_to(inputs.folder(CASE) / "logs")
    duckdb = programs.duckdb(inputs, CASE, bench.caps)

    def run_peer(command: list[str]) -> Run:
        run = measure(command, bench.folder, bench.caps)
        if run.failure:
            raise RuntimeError(f"DuckDB: {run.failure}")
        return run

    def ask(select: str) -> Run:
        return run_peer(duckdb.query(select))

    run_peer(duckdb.ingest)
    bench.tarn("ingest", "aws_vpcflow", "logs")
    files = bench.row(
        'SELECT count(*) AS n, sum(file_size_in_bytes)::BIGINT AS size FROM "aws_vpcflow$files"'
    )
    metadata = Path(bench.tarn("table", "metadata-location", "aws_vpcflow").output.strip())
    index_size = _size(metadata.parents[1] / "index")
    count, address = bench.scaled(INDICATORS), truth["needle"]
    _make_list(ask, count, bench.folder / "list.txt")

    scans, searches, hunts = [], [], []
    for _ in range(ROUNDS if bench.scale >= 1 else 1):
        scan = ask(
            "SELECT epoch(ts)::BIGINT AS second FROM events"
            f" WHERE source = '{address}' OR destination = '{address}' ORDER BY 1"
        )
        search = bench.tarn("search", address, "--format", "jsonl", "--stats")
        hunt = bench.tarn("search", "--file", "list.txt", "--summary", "--format", "jsonl")
        scans.append(scan.seconds)
        searches.append(search.seconds)
        hunts.append(hunt.seconds)
    scanning, searching, hunting = map(statistics.median, (scans, searches, hunts))

    stats = json.loads(search.errors.splitlines()[-1])
    share = stats["bytes_scanned"] / files["size"]
    times = [_second(row["ts"]) for row in _rows(search)]
    faults = {
        "wrong events": times != [row["second"] for row in _rows(scan)]
        or len(times) != truth["needle_events"],
        f"under {SPEEDUP_TARGET} times as fast": scanning / searching < SPEEDUP_TARGET,
        f"read {BYTES_TARGET:.0%} of the bytes or more": share >= BYTES_TARGET,
    }
    slow = f"over {LIST_TARGET} scans" if hunting / scanning > LIST_TARGET else ""
    return [
        Finding(
            f"find one address among {truth['events']:,} flows",
            f"{searching * 1000:.0f} ms against DuckDB's {scanning:.2f} s, {scanning / searching:.1f} times"
            f" as fast; {stats['files_scanned']} of {files['n']:,} files, and {share:.2%} of the bytes",
            ", ".join(fault for fault, found in faults.items() if found),
        ),
        Finding(
            "the index of those flows",
            f"{index_size / 2**20:,.1f} MiB, {index_size / files['size']:.1%} of the data",
            "" if 0 < index_size <= INDEX_TARGET * files["size"] else f"absent, or over {INDEX_TARGET:.0%}",
        ),
        Finding(
            f"hunt {count:,} indicators in them",
            f"{hunting:.2f} s, as long as {hunting / scanning:.2f} of DuckDB's scans;"
            f" peak {hunt.peak_rss >> 20:,} MiB",
            slow if _list_is_right(ask, hunt, count) else "wrong counts or times",
        ),
    ]
