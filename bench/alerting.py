"""From a push being sent until its alert's webhook arrives, beside other pushes and SigmaHQ's rules."""

import gzip
import itertools
import json
import re
import statistics
import tarfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

from bench.serve import Server, cloudtrail_bodies, serving
from bench.sigma import ARCHIVE
from bench.task import Bench, Finding
from demo import formats, ordinary

TARGET_SECONDS = 10
PROBES = 60
SECONDS_BETWEEN_PROBES = 1.3
BACKGROUND_RATE = 10_000
BODIES_A_SECOND = 5
SENDERS = 16
# Only ends a run in which an alert never comes.
PATIENCE_SECONDS = 180
RULE = """
title: Probe
name: probe
logsource: {product: aws, service: cloudtrail}
detection:
  selection: {eventName: LatencyProbe}
  condition: selection
alert: {dedup: [eventID]}
"""


class Webhook(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        # Each probe's number, and when its alert came.
        self.arrivals: list[tuple[int, float]] = []


class _Handler(BaseHTTPRequestHandler):
    server: Webhook

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        number = re.search(rb"probe-(\d+)", body)
        self.server.arrivals.append((int(number[1]) if number else -1, time.monotonic()))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _webhook() -> Iterator[Webhook]:
    with Webhook() as webhook:
        threading.Thread(target=webhook.serve_forever, daemon=True).start()
        try:
            yield webhook
        finally:
            webhook.shutdown()


def _write_rules(bench: Bench) -> int:
    folder = bench.folder / "lake" / "rules"
    folder.mkdir(parents=True)
    if ARCHIVE.exists():
        with tarfile.open(ARCHIVE) as archive:
            files = [member for member in archive if member.name.endswith(".yml")]
            archive.extractall(folder, files[: bench.scaled(len(files))], filter="data")
    (folder / "probe.yml").write_text(RULE)
    return len(list(folder.rglob("*.yml")))


def _probe(number: int) -> bytes:
    rng = Random(number)
    record = formats.cloudtrail_record(rng, ordinary.api_call(rng, time.time(), "192.0.2.7", "probe"))
    return gzip.compress(
        json.dumps(record | {"eventName": "LatencyProbe", "eventID": f"probe-{number}"}).encode()
    )


@contextmanager
def _background(server: Server, events_a_body: int) -> Iterator[list[int]]:
    """Gives the events of each body that has been acknowledged."""
    bodies, turns, done = cloudtrail_bodies(10, events_a_body), itertools.count(), threading.Event()
    began, stored = time.monotonic(), list[int]()

    def send() -> None:
        for turn in turns:
            if done.wait(began + turn / BODIES_A_SECOND - time.monotonic()):
                return
            stored.append(server.push(bodies[turn % len(bodies)]))

    with ThreadPoolExecutor(SENDERS) as pool:
        senders = [pool.submit(send) for _ in range(SENDERS)]
        try:
            yield stored
        finally:
            done.set()
        for sender in senders:
            sender.result()


def alert_latency(bench: Bench) -> list[Finding]:
    rules, probes, sent = _write_rules(bench), bench.scaled(PROBES), list[float]()
    with _webhook() as webhook:
        hook = {"type": "webhook", "url": f"http://127.0.0.1:{webhook.server_port}", "rules": ["probe"]}
        with (
            serving(bench, json.dumps({"alerts": {"destinations": {"hook": hook}}})) as server,
            _background(server, bench.scaled(BACKGROUND_RATE // BODIES_A_SECOND)) as stored,
        ):
            began = time.monotonic()
            for number in range(probes):
                time.sleep(max(0, began + number * SECONDS_BETWEEN_PROBES - time.monotonic()))
                body = _probe(number)
                sent.append(time.monotonic())
                server.push(body)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while len(webhook.arrivals) < probes and time.monotonic() < deadline:
                time.sleep(0.05)
            rate = sum(stored) / (time.monotonic() - began)

    task = "from a push to its alert's webhook"
    if sorted(number for number, _ in webhook.arrivals) != list(range(probes)):
        return [
            Finding(
                task, f"{len(webhook.arrivals)} webhooks for {probes} probes", "alerts were lost or doubled"
            )
        ]
    delays = [came - sent[number] for number, came in webhook.arrivals]
    figures = (
        f"median {statistics.median(delays):.2f} s, slowest of {probes} {max(delays):.2f} s;"
        f" {rules:,} rules, beside {rate:,.0f} events a second"
    )
    return [Finding(task, figures, f"over {TARGET_SECONDS} s" if max(delays) > TARGET_SECONDS else "")]
