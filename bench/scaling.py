"""How ingest grows with threads and with data, how far it is from decompression alone, and many commits."""

import gzip
import shutil
import statistics
import sys
import time
from pathlib import Path

from bench.inputs import AWS_KINDS, Case, read_truth
from bench.process import Run, measure
from bench.programs import SOURCES
from bench.serve import cloudtrail_bodies, serving
from bench.task import Bench, Finding

THREADS_TARGET = 1.8
TENFOLD_TIME_TARGET = 11
# Of memory at ten times the data, and of a commit's time after many.
FLAT_TARGET = 1.25
COMMITS = 10_000
ROUNDS = 3


def _ingest(bench: Bench, case: Case, *options: str) -> Run:
    source = bench.input_of(case)
    shutil.rmtree(bench.folder / "lake", ignore_errors=True)
    run = bench.tarn("ingest", SOURCES[case.kind], str(source / "logs"), *options)
    if bench.row(f"SELECT count(*) AS n FROM {SOURCES[case.kind]}")["n"] != read_truth(source)["events"]:
        raise RuntimeError("the table has the wrong number of events")
    return run


def _inflate(bench: Bench, case: Case) -> Run:
    files = sorted(map(str, (bench.input_of(case) / "logs").iterdir()))
    run = measure([str(Path(sys.base_prefix) / "bin" / "igzip"), "-t", *files], bench.folder, bench.caps)
    if run.failure:
        raise RuntimeError(f"igzip: {run.failure}")
    return run


def threads(bench: Bench) -> list[Finding]:
    findings = []
    for case in map(Case, AWS_KINDS):
        rounds = [
            (
                _ingest(bench, case, "--threads", "1"),
                _ingest(bench, case, "--threads", "2"),
                _inflate(bench, case),
            )
            for _ in range(ROUNDS)
        ]
        one, two, floor = (
            statistics.median(run.seconds for run in runs) for runs in zip(*rounds, strict=True)
        )
        findings.append(
            Finding(
                f"{case.name} by threads",
                f"{one:.2f} s with one, {two:.2f} s with two, {one / two:.2f} times as fast; one thread takes"
                f" {one / floor:.1f} times the {floor:.2f} s of decompression alone",
                f"two threads are under {THREADS_TARGET} times as fast" if one / two < THREADS_TARGET else "",
            )
        )
    return findings


def tenfold(bench: Bench) -> list[Finding]:
    findings = []
    for kind in AWS_KINDS:
        small = sorted((_ingest(bench, Case(kind)) for _ in range(ROUNDS)), key=lambda run: run.seconds)[1]
        large = _ingest(bench, Case(kind, times=10))
        slower, larger = large.seconds / small.seconds, large.peak_rss / small.peak_rss
        faults = {
            f"over {TENFOLD_TIME_TARGET} times the time": slower > TENFOLD_TIME_TARGET,
            f"over {FLAT_TARGET} times the memory": larger > FLAT_TARGET,
        }
        findings.append(
            Finding(
                f"ten times {kind}",
                f"{large.seconds:.1f} s, {slower:.1f} times as long;"
                f" {large.peak_rss >> 20} MiB against {small.peak_rss >> 20}",
                ", ".join(fault for fault, found in faults.items() if found),
            )
        )
    return findings


def many_commits(bench: Bench) -> list[Finding]:
    count, (body,) = bench.scaled(COMMITS), cloudtrail_bodies(1, 10)
    seconds = []
    with serving(bench, "push: {batch_age: 1ms}\nschedule: {upkeep: never}\n") as server:
        for _ in range(count):
            began = time.perf_counter()
            server.push(body)
            seconds.append(time.perf_counter() - began)
        if server.count() != count * gzip.decompress(body).count(b"\n"):
            raise RuntimeError("the table has the wrong number of events")
    # The first twentieth fills the table's lists of snapshots and of metadata files.
    part = max(1, count // 20)
    early, late = statistics.mean(seconds[part : 2 * part]), statistics.mean(seconds[-part:])
    return [
        Finding(
            f"a commit among {count:,}",
            f"{early * 1000:.1f} ms after {part:,}, and {late * 1000:.1f} ms at the end",
            f"over {FLAT_TARGET} times as long" if late / early > FLAT_TARGET else "",
        )
    ]
