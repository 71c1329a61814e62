"""Runs `tarn search`, and writes the few events that its tests need."""

import json
from pathlib import Path
from typing import Any

from support.detect import lines, time_at
from support.lake import Lake, Row, rows_of

EPOCH = 1773133200  # support.detect.START


def search(lake: Lake, *args: str | Path, status: int = 0) -> list[Row]:
    return rows_of(lake, "search", *args, status=status)


def counts(lake: Lake, *args: str | Path, status: int = 0) -> dict[str, int | None]:
    """The summary's, by each indicator as it was written."""
    return {row["indicator"]: row["count"] for row in search(lake, "--summary", *args, status=status)}


def search_stats(lake: Lake, *args: str | Path) -> Row:
    stats: Row = json.loads(lake.run("search", "--stats", *args).stderr.splitlines()[-1])
    return stats


def flow(seconds: int, source: str, destination: str = "10.0.0.5", port: int = 443) -> bytes:
    time = EPOCH + seconds
    return (
        f"2 111122223333 eni-1 {source} {destination} 1024 {port} 6 1 40 {time} {time} ACCEPT OK\n".encode()
    )


def ingest_zeek(lake: Lake, *events: tuple[int, str, dict[str, Any]]) -> None:
    """Each is its second, its log and its own fields."""
    ends = {"id.orig_h": "10.0.0.9", "id.orig_p": 4000, "id.resp_h": "10.0.0.53", "id.resp_p": 53}
    records = [
        {"_path": log, "ts": time_at(seconds), "uid": f"C{seconds}", "proto": "udp"} | ends | fields
        for seconds, log, fields in events
    ]
    lake.ingest("zeek", "-", stdin=lines(records))
