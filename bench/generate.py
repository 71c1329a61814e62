"""Writes gzip logs to OUT/logs and their right answers to OUT/truth.json."""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from bench import endpoint_logs, json_logs, zeek_logs
from demo import formats, ordinary
from demo.logs import DAY_START

NEEDLE = "203.0.113.77"
NEEDLE_EVENTS = 3

type Arrivals = list[tuple[float, str]]


def skewed_address(rng: Random) -> str:
    """A few busy addresses and a long tail, all in 198.18.0.0/15, which is reserved for benchmarks."""
    n = int(2 ** (17 * rng.random())) * 40503 % 2**17
    return f"198.{18 + (n >> 16)}.{n >> 8 & 255}.{n & 255}"


def cloudtrail(rng: Random, arrivals: Arrivals, truth: Counter[str]) -> dict[str, str]:
    calls = [
        ordinary.api_call(rng, time, client, f"job-{int(2000 ** rng.random())}") for time, client in arrivals
    ]
    truth["errors"] += sum(call.denied for call in calls)
    return {"{}.json": formats.cloudtrail_file(rng, calls)}


def vpcflow(rng: Random, arrivals: Arrivals, truth: Counter[str]) -> dict[str, str]:
    flows = [ordinary.flow(rng, time, source, hosts=500) for time, source in arrivals]
    truth["bytes"] += sum(flow.size for flow in flows)
    truth["rejects"] += sum(not flow.accepted for flow in flows)
    return {"{}.log": formats.vpcflow_file(rng, flows)}


# Each turns that many arrivals into files, in whose names `{}` stands for a number.
KINDS: dict[str, tuple[Callable[[Random, Arrivals, Counter[str]], dict[str, str]], int]] = {
    "cloudtrail": (cloudtrail, 2000),
    "vpcflow": (vpcflow, 50000),
    "zeek": (zeek_logs.tsv_files, 100000),
    "zeek-json": (zeek_logs.json_files, 100000),
    "windows": (partial(json_logs.windows_files, needle=NEEDLE), 10000),
    "endpoint": (endpoint_logs.endpoint_files, 10000),
    "custom-json": (json_logs.shop_files, 50000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("out", type=Path)
    parser.add_argument("--events", type=int, required=True)
    parser.add_argument("--hours", type=int, required=True)
    parser.add_argument("--scatter", action="store_true", help="give events random times, not rising ones")
    args = parser.parse_args()
    render, per_file = KINDS[args.kind]

    rng = Random(1)
    needles = rng.sample(range(args.events), NEEDLE_EVENTS)
    truth = Counter(events=args.events, needle_events=NEEDLE_EVENTS)
    (args.out / "logs").mkdir(parents=True)
    for first in range(0, args.events, per_file):
        arrivals = [
            (
                DAY_START + args.hours * 3600 * (rng.random() if args.scatter else n / args.events),
                NEEDLE if n in needles else skewed_address(rng),
            )
            for n in range(first, min(first + per_file, args.events))
        ]
        for name, text in render(rng, arrivals, truth).items():
            data = text.encode()
            truth["raw_bytes"] += len(data)
            file = args.out / "logs" / f"{name.format(f'{first:010}')}.gz"
            file.write_bytes(gzip.compress(data, 6, mtime=0))
    (args.out / "truth.json").write_text(json.dumps({**truth, "needle": NEEDLE}))


if __name__ == "__main__":
    main()
