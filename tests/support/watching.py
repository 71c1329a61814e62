"""What the tests of a server's own work share."""

from collections.abc import Iterable
from typing import Any

import yaml

from demo.logs import DAY_START
from support.lake import Lake
from support.pushing import numbers_in
from support.server import Client, Server, eventually


def flows(numbers: Iterable[int], hour: int = 0) -> bytes:
    """VPC Flow lines. A line's number becomes `traffic.bytes`."""
    start = int(DAY_START) + 3600 * hour
    return "".join(
        f"2 123456789012 eni-1 192.0.2.1 192.0.2.2 1024 443 6 1 {number} {start} {start + 1} ACCEPT OK\n"
        for number in numbers
    ).encode()


def watch(lake: Lake, *entries: dict[str, Any], **sections: Any) -> Lake:
    """Adds `watch` to tarn.yml, with aws_vpcflow as the default source, and the administrator `ops`."""
    lake.configure(**sections).run(
        "sql",
        "CREATE USER ops; GRANT POLICY admin TO ops; GRANT POLICY query TO ops;"
        "CREATE DATABASE IF NOT EXISTS logs; CREATE TAG seen VALUES ('yes');"
        "ALTER DATABASE logs SET TAG seen = 'yes'; GRANT SELECT ON TABLES TAGGED seen IN ('yes') TO ops",
    )
    with (lake.path / "tarn.yml").open("w") as file:
        yaml.safe_dump(lake.settings | {"watch": [{"source": "aws_vpcflow"} | e for e in entries]}, file)
    return lake


def stored(client: Client) -> list[int]:
    """The numbers of the flows in the lake, in order. There are none before the table is made."""
    return numbers_in(client, "SELECT traffic.bytes FROM logs.aws_vpcflow")


def await_flows(client: Client, numbers: Iterable[int]) -> None:
    """Waits for them all, and requires that there is nothing else, and nothing twice."""
    expected = sorted(numbers)
    eventually(lambda: set(stored(client)) >= set(expected), "the arrival of every flow")
    assert stored(client) == expected


def watches_of(server: Server) -> set[str]:
    """Those that it holds, by its log."""
    last = {line["watch"]: line["event"] for line in server.log() if "watch" in line}
    return {name for name, event in last.items() if event == "took watch"}
