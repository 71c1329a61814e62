"""Two lakes of flows that differ only in what `reader` may not see. One of them has indicators there."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from support.lake import Lake
from support.server import Server, serving

HOURS = 8
START = 1767225600

# In both lakes, in one hour, in a column that shows in all of the reader's rows.
SEEN = "198.51.100.50"
# In both lakes, in one hour, in a cell that shows, of a column that does not show in other rows.
SEEN_SOURCE = "192.0.2.50"
# What the reader sees of every interface.
MASKED = "eni-***"
# Only the hostile lake has these, and only where the reader may not look.
HIDDEN = {
    "in a hidden row": ("dst_endpoint.ip", "198.51.100.66"),
    "in a hidden cell": ("src_endpoint.ip", "192.0.2.66"),
    "under a mask": ("device.interface_uid", "eni-66"),
    "in a hidden column": ("cloud.account.uid", "666666666666"),
}

_MASK = "MASK (device.interface_uid WITH PARTIAL(4, 0))"
_FILTERS = [
    f"ROWS WHERE dst_endpoint.port = 443 COLUMNS EXCEPT (cloud.account.uid, src_endpoint.ip) {_MASK}",
    f"ROWS WHERE dst_endpoint.port = 80 COLUMNS EXCEPT (cloud.account.uid) {_MASK}",
]


def flow(
    hour: int,
    port: int,
    source: str = "192.0.2.1",
    destination: str = "198.51.100.1",
    interface: str = "eni-1",
    account: str = "111111111111",
) -> str:
    time = START + hour * 3600 + port
    return f"2 {account} {interface} {source} {destination} 1024 {port} 6 1 40 {time} {time} ACCEPT OK\n"


def flow_log(hostile: bool) -> bytes:
    """The reader has the flows to ports 80 and 443. Every file's bounds take in every indicator."""
    in_row, in_cell, masked, in_column = (value for _, value in HIDDEN.values())
    lines = []
    for hour in range(HOURS):
        lines += [flow(hour, 80), flow(hour, 443, "192.0.2.99", "198.51.100.99", "eni-99", "999999999999")]
    lines += [flow(2, 443, destination=SEEN), flow(3, 80, source=SEEN_SOURCE)]
    if not hostile:
        return "".join([*lines, flow(5, 443), flow(6, 80)]).encode()
    lines += [flow(5, 443, source=in_cell), flow(6, 80, interface=masked, account=in_column)]
    # Hidden rows also have what is seen, and fill files of their own.
    lines += [flow(hour, 22, SEEN_SOURCE, value) for hour in (1, 7, 20, 21) for value in (in_row, SEEN)]
    return "".join(lines).encode()


def build(folder: Path, hostile: bool) -> Lake:
    """`auditor` may read all of aws_vpcflow, and so can tell the lakes apart."""
    lake = Lake(folder / "lake")
    lake.ingest("aws_vpcflow", "-", stdin=flow_log(hostile))
    lake.sql(
        "CREATE USER reader; GRANT POLICY query TO reader;"
        "CREATE USER auditor; GRANT POLICY query TO auditor; GRANT SELECT ON aws_vpcflow TO auditor;"
        + "".join(
            f"CREATE DATA FILTER f{n} ON aws_vpcflow {clauses};"
            f"GRANT SELECT ON aws_vpcflow USING FILTER f{n} TO reader;"
            for n, clauses in enumerate(_FILTERS)
        )
    )
    return lake


@contextmanager
def serving_both(lakes: list[Lake]) -> Iterator[tuple[Server, Server]]:
    with serving(lakes[0]) as harmless, serving(lakes[1]) as hostile:
        yield harmless, hostile


_TIMING = re.compile(r"_ms$|Millis$|DateTime$|^(submitted|started|ended|result_expires|ResponseMetadata)$")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def without_chance(answer: Any, lake: Lake) -> str:
    """An answer as text, without the times, the ids and the folder that differ between any two lakes."""

    def untimed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: untimed(member) for key, member in value.items() if not _TIMING.search(key)}
        return [untimed(member) for member in value] if isinstance(value, list | tuple) else value

    return _UUID.sub("ID", json.dumps(untimed(answer), indent=1).replace(str(lake.path), "LAKE"))
