"""Looks at a table's indicator index from outside, and damages it."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from support.access.flow_twins import flow
from support.lake import Lake, Row


def index_objects(lake: Lake, table: str = "aws_vpcflow") -> list[Path]:
    """Of a table on disk."""
    folder = Path(lake.metadata_location(table)).parents[1] / "index"
    return sorted(path for path in folder.rglob("*") if path.is_file())


def index_of(lake: Lake, table: str = "aws_vpcflow") -> Row:
    (row,) = lake.sql(f'FROM "{table}$index"')
    return row


def needle(hour: int) -> str:
    """The source of one of that hour's flows, and of no other."""
    return f"198.18.{hour // 250}.{hour % 250}"


def ingest_hours(lake: Lake, hours: range) -> None:
    """One file an hour, whose bounds rule out no needle."""
    lines = [
        flow(hour, 443, source) for hour in hours for source in ("192.0.2.1", needle(hour), "203.0.113.9")
    ]
    lake.ingest("aws_vpcflow", "-", stdin="".join(lines).encode())


def find(lake: Lake, address: str) -> tuple[int, int]:
    """How many flows come from there, and how many files are opened to find them."""
    rows, stats = lake.sql_with_stats(f"SELECT ts FROM aws_vpcflow WHERE src_endpoint.ip = '{address}'")
    return len(rows), stats["files_scanned"]


def _flip_bits(content: bytes, random: Random) -> bytes:
    changed = bytearray(content)
    for place in random.sample(range(len(content)), 1 + len(content) // 300):
        changed[place] ^= 1 << random.randrange(8)
    return bytes(changed)


# What becomes of an object's bytes.
DAMAGES: dict[str, Callable[[bytes, Random], bytes]] = {
    "emptied": lambda _content, _random: b"",
    "cut short": lambda content, random: content[: random.randrange(len(content))],
    "lengthened": lambda content, random: content + random.randbytes(9),
    "bits flipped": _flip_bits,
    "zeroed at the start": lambda content, _random: bytes(len(content) // 3) + content[len(content) // 3 :],
    "overwritten": lambda content, random: random.randbytes(len(content)),
}
