"""Numbered events to push to a server, and senders that go on until each body is acknowledged."""

import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random

import requests
from prometheus_client.parser import text_string_to_metric_families

from demo.logs import DAY_START
from support.lake import Lake
from support.numbered_logs import api_call_line
from support.server import Client, eventually

CLOUDTRAIL = "/api/v1/ingest/aws_cloudtrail"
NUMBERS = "SELECT metadata.uid::BIGINT AS n FROM logs.aws_cloudtrail"
PRINCIPALS = """
    CREATE USER shipper; GRANT POLICY ingest TO shipper; GRANT INSERT ON DATABASE logs TO shipper;
    CREATE USER reader; GRANT POLICY query TO reader; GRANT POLICY monitor TO reader;
    GRANT SELECT ON DATABASE logs TO reader; GRANT SELECT ON DATABASE system TO reader"""


def with_principals(lake: Lake) -> Lake:
    """`shipper` may ingest, and `reader` may query and monitor."""
    lake.sql(f"CREATE DATABASE IF NOT EXISTS logs; {PRINCIPALS}")
    return lake


def event(number: int, **fields: str) -> str:
    return api_call_line(Random(number), DAY_START + number % 3600, eventID=str(number), **fields)


def events(numbers: Iterable[int], **fields: str) -> bytes:
    return "".join(event(number, **fields) + "\n" for number in numbers).encode()


def flow(number: int) -> str:
    """A line of a VPC flow log, whose `traffic.bytes` is the number."""
    start = int(DAY_START)
    return f"2 111122223333 eni-1 192.0.2.1 192.0.2.2 1024 443 6 1 {number} {start} {start} ACCEPT OK"


def numbers_in(reader: Client, query: str = NUMBERS) -> list[int]:
    """None while there is no table."""
    response = reader.post("/api/v1/query", json={"sql": query})
    if response.status_code == 404:
        return []
    assert response.status_code == 200, response.text
    return sorted(number for (number,) in response.json()["rows"])


def metric(reader: Client, name: str, /, **labels: str) -> float:
    """The sum of the series that have these labels."""
    response = reader.get("/metrics")
    assert response.status_code == 200, response.text
    samples = [
        sample for family in text_string_to_metric_families(response.text) for sample in family.samples
    ]
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


class Load:
    """Each body has its own key, and goes to any of the servers until one acknowledges it."""

    EVENTS_A_BODY = 5

    def __init__(self, urls: Callable[[], list[str]], token: str) -> None:
        self.urls, self.token = urls, token
        self.acknowledged: list[int] = []
        self.outcomes: Counter[int | str] = Counter()
        self.stopping = threading.Event()
        self.abandoned = threading.Event()
        self._bodies = itertools.count()

    def send(self) -> None:
        while not self.stopping.is_set():
            body = next(self._bodies)
            numbers = range(body * self.EVENTS_A_BODY, (body + 1) * self.EVENTS_A_BODY)
            while not self._attempt(str(body), events(numbers)):
                if self.abandoned.is_set():
                    return
                time.sleep(0.1)
            self.acknowledged.extend(numbers)

    def _attempt(self, key: str, body: bytes) -> bool:
        try:
            with Client(Random().choice(self.urls()), self.token) as client:
                response = client.post(CLOUDTRAIL, data=body, headers={"Idempotency-Key": key})
        except requests.RequestException:
            self.outcomes["no answer"] += 1
            return False
        self.outcomes[response.status_code] += 1
        if response.status_code != 200:
            assert response.status_code in (429, 503) and "Retry-After" in response.headers, response.text
        return response.status_code == 200


@contextmanager
def under_load(urls: Callable[[], list[str]], token: str) -> Iterator[tuple[Load, Callable[[], None]]]:
    """Also gives a function that waits for more acknowledgements. At the end, every body has had one."""
    load = Load(urls, token)
    with ThreadPoolExecutor() as pool:
        senders = [pool.submit(load.send) for _ in range(4)]

        def progress() -> None:
            wanted = len(load.acknowledged) + 8 * Load.EVENTS_A_BODY
            eventually(lambda: len(load.acknowledged) >= wanted or any(s.done() for s in senders), "progress")

        try:
            yield load, progress
            load.stopping.set()
            for sender in senders:
                sender.result(timeout=180)
        finally:
            load.stopping.set()
            load.abandoned.set()
