"""Finds one partition among 100,000 in an external table, and shows that the rest are not listed."""

import json
import os
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.process import Caps, Run, measure

TENANTS = 100
QUERIES = 5


@dataclass(frozen=True)
class PartitionLookup:
    partitions: int
    repair_seconds: float
    query_seconds: float  # The median of whole processes.
    catalog_rows: int
    folders_listed: int
    folders_listed_by_full_scan: int  # Shows that the count can tell.


def one_partition(binary: Path, folder: Path, caps: Caps, partitions: int = 100_000) -> PartitionLookup:
    """`folder` must be new. Raises RuntimeError if a run fails, is wrong, or lists more than it needs."""
    days = max(partitions // TENANTS, 1)
    leaves = [folder / "events" / f"tenant={t}" / f"day={d}" for t in range(TENANTS) for d in range(days)]
    for number, leaf in enumerate(leaves):
        leaf.mkdir(parents=True)
        (leaf / "part.json").write_text(json.dumps({"id": number}))

    def sql(text: str) -> Run:
        run = measure([str(binary), "--lake", "lake", "sql", "--format", "jsonl", text], folder, caps)
        if run.failure:
            raise RuntimeError(run.failure)
        return run

    sql(
        "CREATE EXTERNAL TABLE events (id int) PARTITIONED BY (tenant int, day int)"
        " ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe' LOCATION 'events'"
    )
    repair = sql("MSCK REPAIR TABLE events")
    query = f"SELECT id FROM events WHERE tenant = 42 AND day = {days // 2}"
    runs = [sql(query) for _ in range(QUERIES)]
    if any(json.loads(run.output) != {"id": 42 * days + days // 2} for run in runs):
        raise RuntimeError("the query gave the wrong row")
    considered = re.search(r"Partitions: 1 of (\d+)", sql(f"EXPLAIN {query}").output)
    if considered is None:
        raise RuntimeError("the plan has more than one partition")

    watched = [*leaves, *{leaf.parent for leaf in leaves}, folder / "events"]
    listed = _folders_listed(watched, lambda: sql(query))
    by_full_scan = _folders_listed(watched, lambda: sql("SELECT count(*) FROM events"))
    if listed != 1 or by_full_scan < len(leaves):
        raise RuntimeError(
            f"{listed} folders were listed, and {by_full_scan} by a full scan (is noatime set?)"
        )
    seconds = statistics.median(run.seconds for run in runs)
    return PartitionLookup(len(leaves), repair.seconds, seconds, int(considered[1]), listed, by_full_scan)


def _folders_listed(folders: list[Path], run: Callable[[], object]) -> int:
    """Linux renews a folder's old access time when it is listed, and not when a path passes through it."""
    for folder in folders:
        os.utime(folder, (0, 1))
    run()
    return sum(folder.stat().st_atime > 0 for folder in folders)
