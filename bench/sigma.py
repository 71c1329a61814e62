"""Every Windows rule of SigmaHQ over a million stored events, on one core."""

import json
import os
import statistics
import subprocess
import sys
import tarfile
from collections import Counter

from bench.endpoint_logs import ATTACKS
from bench.inputs import REPOSITORY, read_truth
from bench.process import Run
from bench.task import Bench, Finding

ARCHIVE = REPOSITORY.parent / "shared" / "corpus" / "sigma" / "rules.tar.gz"
TARGET_EVENTS_A_SECOND = 100_000
RUNS = 3


def on_one_core(bench: Bench, *arguments: str) -> Run:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return bench.tarn(*arguments)
    finally:
        os.sched_setaffinity(0, cores)


def windows_rules(bench: Bench) -> list[Finding]:
    if not ARCHIVE.exists():
        return [Finding("Sigma's Windows rules", "SKIPPED: there is no ../shared/corpus/sigma/rules.tar.gz")]
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(bench.folder, filter="data")
    events, folder = bench.scaled(1_000_000), bench.folder / "input"
    generator = [sys.executable, "-m", "bench.generate", "endpoint", str(folder), "--hours", "24"]
    subprocess.run([*generator, "--events", str(events)], cwd=REPOSITORY, check=True)
    bench.tarn("ingest", "windows", "input/logs")

    options = ("--rules", "rules/windows", "--format", "jsonl")
    checked = bench.tarn("detect", "check", *options).output.splitlines()
    running = sum(json.loads(line)["state"] == "runs" for line in checked)
    runs = [on_one_core(bench, "detect", "run", *options) for _ in range(RUNS)]
    matches = [Counter(json.loads(line)["rule_id"] for line in run.output.splitlines()) for run in runs]
    truth = read_truth(folder)
    right = all(found[rule] == truth.get(rule, 0) for found in matches for rule in ATTACKS)
    seconds = statistics.median(run.seconds for run in runs)
    faults = {
        f"under {TARGET_EVENTS_A_SECOND:,} events a second": events / seconds < TARGET_EVENTS_A_SECOND,
        "the planted attacks were not matched once each": not right,
        "the runs differ": any(found != matches[0] for found in matches),
    }
    return [
        Finding(
            f"run {running:,} of {len(checked):,} Windows rules on {events:,} events",
            f"{events / seconds:,.0f} events a second on one core; {seconds:.1f} s for the whole process,"
            f" peak {max(run.peak_rss for run in runs) >> 20:,} MiB;"
            f" {matches[0].total():,} matches of {len(matches[0])} rules",
            ", ".join(fault for fault, found in faults.items() if found),
        )
    ]
