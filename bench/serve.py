"""CloudTrail pushed to `tarn serve` by HTTP, steadily and then flat out, beside queries and upkeep."""

import bisect
import gzip
import http.client
import itertools
import json
import math
import resource
import subprocess
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from bench.generate import skewed_address
from bench.task import Bench, Finding
from demo import formats, ordinary

RATE_TARGET = 50_000
DELAY_TARGET_SECONDS = 5
# Of the most in the last third of the run, over the most in the first.
GROWTH_TARGET = 1.5
SNAPSHOT_TARGET = 100

OFFERED_RATE = 55_000
SECONDS = 120
EVENTS_A_BODY = 2000
BODIES = 50
SENDERS = 32
SAMPLES = 12
UPKEEP_RUNS = 6
TOP_CALLERS = """SELECT src_endpoint.ip, count(*) FROM aws_cloudtrail
                 WHERE api.response.error IS NOT NULL GROUP BY 1 ORDER BY 2 DESC LIMIT 10"""
PRINCIPAL = """CREATE DATABASE IF NOT EXISTS logs; CREATE USER bench; GRANT POLICY ingest TO bench;
               GRANT POLICY query TO bench; GRANT SELECT, INSERT ON DATABASE logs TO bench"""


@dataclass(frozen=True)
class Server:
    pid: int
    address: str
    token: str

    def post(self, path: str, body: bytes, **headers: str) -> Any:
        """Sends it again after a 429, as a shipper would."""
        with closing(http.client.HTTPConnection(self.address, timeout=300)) as connection:
            while True:
                connection.request("POST", path, body, {"Authorization": f"Bearer {self.token}"} | headers)
                response = connection.getresponse()
                reply = response.read()
                if response.status == 200:
                    return json.loads(reply)
                if response.status != 429:
                    raise RuntimeError(f"status {response.status}: {reply[:300].decode(errors='replace')}")
                time.sleep(int(response.headers["Retry-After"]))

    def push(self, body: bytes) -> int:
        headers = {"Content-Encoding": "gzip", "Idempotency-Key": uuid.uuid4().hex}
        return int(self.post("/api/v1/ingest/aws_cloudtrail", body, **headers)["stored"])

    def query(self, sql: str) -> Any:
        return self.post("/api/v1/query", json.dumps({"sql": sql}).encode())["rows"]

    def count(self, suffix: str = "") -> int:
        return int(self.query(f'SELECT count(*) FROM "aws_cloudtrail{suffix}"')[0][0])

    def memory(self) -> int:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * resource.getpagesize()


@dataclass
class Record:
    """Of one phase. Times are from time.monotonic()."""

    began: float = field(default_factory=time.monotonic)
    # When each body was due, when it was acknowledged, and its events.
    bodies: list[tuple[float, float, int]] = field(default_factory=list)
    # When each count of the table began and ended.
    counts: list[tuple[float, float]] = field(default_factory=list)
    query_seconds: list[float] = field(default_factory=list)
    missing: bool = False

    def events(self) -> int:
        return sum(events for _, _, events in list(self.bodies))

    def rate(self) -> float:
        return self.events() / (max(acknowledged for _, acknowledged, _ in self.bodies) - self.began)


def _percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


def cloudtrail_bodies(count: int, events: int) -> list[bytes]:
    rng, now = Random(1), time.time()

    def line() -> str:
        call = ordinary.api_call(
            rng, now - rng.random(), skewed_address(rng), f"job-{int(2000 ** rng.random())}"
        )
        return json.dumps(formats.cloudtrail_record(rng, call), separators=(",", ":")) + "\n"

    return [gzip.compress("".join(line() for _ in range(events)).encode(), 6) for _ in range(count)]


@contextmanager
def serving(bench: Bench, settings: str) -> Iterator[Server]:
    """`settings` is its tarn.yml."""
    bench.tarn("sql", PRINCIPAL)
    token = bench.tarn("token", "create", "bench").output.strip()
    (bench.folder / "lake" / "tarn.yml").write_text(settings)
    log = bench.folder / "serve.log"
    command = [str(bench.binary), "--lake", "lake", "serve", "--listen", "127.0.0.1:0"]
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        try:
            while not (lines := [line for line in log.read_text().split("\n")[:-1] if '"listening"' in line]):
                if process.poll() is not None:
                    raise RuntimeError(f"the server did not start: {log.read_text()[-300:]}")
                time.sleep(0.05)
            yield Server(process.pid, json.loads(lines[0])["url"].removeprefix("http://"), token)
        except (OSError, http.client.HTTPException) as error:
            raise RuntimeError(f"the server did not answer: {error}") from error
        finally:
            process.kill()


def _push(server: Server, bodies: list[bytes], seconds: float, interval: float) -> Record:
    """A body is due every `interval`, however late the others are. Queries run meanwhile."""
    before, record, turns, done = server.count(), Record(), itertools.count(), threading.Event()

    def send() -> None:
        for turn in turns:
            due = record.began + turn * interval if interval else time.monotonic()
            if due >= record.began + seconds:
                return
            time.sleep(max(0, due - time.monotonic()))
            events = server.push(bodies[turn % len(bodies)])
            record.bodies.append((due, time.monotonic(), events))

    def count() -> None:
        last = False
        while not last:
            last = done.wait(0.2)
            began, acknowledged = time.monotonic(), record.events()
            found = server.count() - before
            record.counts.append((began, time.monotonic()))
            record.missing |= found != acknowledged if last else found < acknowledged

    def analyse() -> None:
        while not record.query_seconds or not done.wait(1):
            began = time.monotonic()
            server.query(TOP_CALLERS)
            record.query_seconds.append(time.monotonic() - began)

    with ThreadPoolExecutor(SENDERS + 2) as pool:
        readers = [pool.submit(count), pool.submit(analyse)]
        try:
            for sender in [pool.submit(send) for _ in range(SENDERS)]:
                sender.result()
        finally:
            done.set()
        for reader in readers:
            reader.result()
    return record


def _sample(server: Server, seconds: float) -> list[tuple[int, ...]]:
    """For each part of the time, the most memory in MiB, data files and snapshots."""
    began, samples = time.monotonic(), []
    for part in range(1, SAMPLES + 1):
        seen: list[tuple[int, int, int]] = []
        while (left := began + seconds * part / SAMPLES - time.monotonic()) > 0 or not seen:
            seen.append((server.memory() >> 20, server.count("$files"), server.count("$snapshots")))
            time.sleep(min(max(left, 0), 2))
        samples.append(tuple(map(max, zip(*seen, strict=True))))
    return samples


def _delays(record: Record) -> list[float]:
    """From when each body was due until the end of the first count that had to include it."""
    starts = [began for began, _ in record.counts]
    return [
        record.counts[bisect.bisect(starts, acknowledged)][1] - due for due, acknowledged, _ in record.bodies
    ]


def _over_time(what: str, values: tuple[int, ...], most: float) -> Finding:
    missed = "it keeps growing" if max(values[-SAMPLES // 3 :]) > most else ""
    return Finding(f"serve, {what} over time", " ".join(f"{value:,}" for value in values), missed)


def pushed_logs(bench: Bench) -> list[Finding]:
    seconds, events = max(2, SECONDS * bench.scale), min(EVENTS_A_BODY, bench.scaled(EVENTS_A_BODY))
    bodies = cloudtrail_bodies(BODIES, events)
    settings = f"schedule: {{upkeep: {math.ceil(seconds / UPKEEP_RUNS)}s}}\n"
    with serving(bench, settings) as server, ThreadPoolExecutor(1) as pool:
        server.push(bodies[0])
        sampling = pool.submit(_sample, server, seconds)
        steady = _push(server, bodies, seconds, EVENTS_A_BODY / OFFERED_RATE)
        memory, files, snapshots = zip(*sampling.result(), strict=True)
        flat_out = _push(server, bodies, seconds / 6, 0)

    wrong = "acknowledged events were missing or doubled" if steady.missing or flat_out.missing else ""
    delay = _percentile(_delays(steady), 0.99)
    first = slice(SAMPLES // 3)
    return [
        Finding(
            "serve, CloudTrail over HTTP",
            f"{steady.rate():,.0f} events a second for {seconds:.0f} s; flat out, {flat_out.rate():,.0f}",
            wrong or (f"under {RATE_TARGET:,} a second" if steady.rate() < RATE_TARGET else ""),
        ),
        Finding(
            "serve, until a query has an event",
            f"p99 {delay:.2f} s, median {_percentile(_delays(steady), 0.5):.2f} s; beside"
            f" {len(steady.query_seconds)} scans, median {_percentile(steady.query_seconds, 0.5):.2f} s",
            f"over {DELAY_TARGET_SECONDS} s" if delay > DELAY_TARGET_SECONDS else "",
        ),
        _over_time("MiB of memory", memory, GROWTH_TARGET * max(memory[first])),
        _over_time("data files", files, GROWTH_TARGET * max(files[first])),
        _over_time("snapshots", snapshots, SNAPSHOT_TARGET),
    ]
