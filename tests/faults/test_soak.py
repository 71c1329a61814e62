"""A server takes pushes, answers queries, detects and keeps up its tables, and is killed again and again.

`make test` gives it a few seconds, and `make soak` 20 minutes.
"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import requests

from support.lake import Lake
from support.pushing import NUMBERS, Load, under_load, with_principals
from support.server import Client, Server, eventually

RULE = """
title: Marked events
id: marked
logsource: {product: aws, service: cloudtrail}
detection: {marked: {eventID|endswith: '77'}, condition: marked}
"""
TOTALS = f"SELECT count(*) AS events, count(DISTINCT n) AS different FROM ({NUMBERS})"
MATCHES = "SELECT count(*) AS matches, count(DISTINCT uid) AS different FROM system.alert_events"
SHORT_HISTORY = "'vacuum_max_snapshot_age_seconds' = '5', 'tarn.vacuum.orphan-age-seconds' = '5'"


def prepare(lake):
    with_principals(lake).configure(schedule={"upkeep": "4s"})
    (lake.path / "rules").mkdir()
    (lake.path / "rules" / "marked.yml").write_text(RULE)


def ask_without_pause(url, token, load, stopping):
    """Returns how many queries were answered."""
    answered = 0
    while not stopping.wait(0.2):
        acknowledged = len(load.acknowledged)
        try:
            with Client(url(), token) as reader:
                (totals,) = reader.sql(TOTALS)
        except requests.RequestException:
            continue
        assert totals["events"] == totals["different"] >= acknowledged
        answered += 1
    return answered


def peak_memory(server):
    return int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10


def test_nothing_is_lost_or_doubled(lake, tmp_path, pytestconfig, monkeypatch):
    monkeypatch.setattr(Load, "EVENTS_A_BODY", 200)
    seconds, rng = pytestconfig.getoption("seconds"), Random(pytestconfig.getoption("fault_seed"))
    prepare(lake)
    servers, peaks, stopping = [Server(lake)], [], threading.Event()
    shipper, reader = servers[0].token("shipper"), servers[0].token("reader")
    try:
        with under_load(lambda: [servers[-1].url], shipper) as (load, progress), ThreadPoolExecutor() as pool:
            progress()
            lake.run("sql", f"ALTER TABLE aws_cloudtrail SET TBLPROPERTIES ({SHORT_HISTORY})")
            queries = pool.submit(ask_without_pause, lambda: servers[-1].url, reader, load, stopping)
            deadline = time.monotonic() + seconds
            try:
                while time.monotonic() < deadline and not queries.done():
                    progress()
                    lake.run("backup", tmp_path / "backup")
                    time.sleep(rng.uniform(0, seconds**0.5))
                    peaks.append(peak_memory(servers[-1]))
                    servers[-1].kill()
                    servers.append(Server(lake, servers[0].port))
                progress()
            finally:
                stopping.set()
            answered = queries.result()

        marked = sum(number % 100 == 77 for number in load.acknowledged)
        eventually(lambda: lake.sql(MATCHES)[0]["different"] >= marked, "the last match")
        servers[-1].stop()
    finally:
        servers[-1].kill()

    assert lake.column(f"{NUMBERS} ORDER BY 1") == sorted(load.acknowledged)
    assert lake.sql(MATCHES) == [{"matches": marked, "different": marked}]
    assert not [line for server in servers for line in server.log() if line["level"] == "error"]
    lake.run("verify")
    restored = Lake(tmp_path / "restored")
    restored.run("restore", tmp_path / "backup")
    restored.run("verify")
    assert answered > 0
    print(
        f"{len(load.acknowledged):,} events, {marked:,} matches, {answered:,} queries, {len(peaks)} kills;"
        f" the servers peaked at {peaks} MiB"
    )
