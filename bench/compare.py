"""Runs the programs in turn on one input, and checks what each made of it."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.inputs import AWS_KINDS, Case, read_truth
from bench.process import Caps, Run, measure
from bench.programs import Program
from bench.results import MAIN_TARGETS, Comparison, Result, Targets

# A peer that takes this long, and several times as long as Tarn, is not run again.
SLOW_SECONDS = 60
SLOW_RATIO = 3

FACTS = {
    "cloudtrail": "count(error) AS errors",
    "vpcflow": "sum(size)::BIGINT AS bytes, count(*) FILTER (rejected) AS rejects",
    "zeek": "sum(size)::BIGINT AS bytes",
    "zeek-json": "sum(size)::BIGINT AS bytes",
    "windows": "count(*) FILTER (launch) AS launches",
    "custom-json": "count(error) AS errors",
}


def compare_ingest(
    case: Case, programs: list[Program], source: Path, folder: Path, runs: int, caps: Caps
) -> Comparison:
    """Leaves each program's last output in `folder`."""
    truth = read_truth(source)
    (folder / "logs").symlink_to(source / "logs")
    _read_into_cache(source / "logs")
    results = [Result(program.name) for program in programs]
    for program, result in _turns(programs, results, runs):
        shutil.rmtree(folder / program.output, ignore_errors=True)
        program.prepare(folder / program.output)
        # Nobody pays for writing out the previous program's files.
        os.sync()
        _record(case.name, result, measure(program.ingest, folder, caps))
        if not result.failure:
            _check_output(case, program, result, truth, folder, caps)
    return Comparison(case.name, results, truth, MAIN_TARGETS if case.name in AWS_KINDS else Targets())


def _turns(programs: list[Program], results: list[Result], runs: int) -> Iterator[tuple[Program, Result]]:
    for _ in range(runs):
        for program, result in zip(programs, results, strict=True):
            slow = result.seconds and result.median > max(SLOW_SECONDS, SLOW_RATIO * results[0].median)
            if not result.failure and not slow:
                yield program, result


def _record(task: str, result: Result, run: Run) -> None:
    result.seconds.append(run.seconds)
    result.peak_rss = max(result.peak_rss, run.peak_rss)
    result.failure = run.failure
    print(
        f"{task}, {result.program}: {run.seconds:.2f} s, {run.peak_rss >> 20:,} MiB {run.failure}",
        file=sys.stderr,
    )


def _check_output(
    case: Case, program: Program, result: Result, truth: dict[str, Any], folder: Path, caps: Caps
) -> None:
    # Each of Zeek's logs has a table, and so its own files for an hour.
    hour = f"({'class_uid' if case.kind.startswith('zeek') else 0}, epoch_ms(ts) // 3600000)"
    select = (
        f"SELECT count(*) AS events, count(*) FILTER (source = '{truth['needle']}') AS needle_events,"
        f" {FACTS[case.kind]}, count(DISTINCT {hour}) AS hours FROM events"
    )
    run = measure(program.query(select), folder, caps)
    if run.failure:
        result.wrong = f"its output cannot be read: {run.failure}"
        return
    answers = json.loads(run.output)
    hours = answers.pop("hours")
    if wrong := [
        f"{name} is {value}, not {truth[name]}" for name, value in answers.items() if value != truth[name]
    ]:
        result.wrong = "; ".join(wrong)
    files = [path for path in (folder / program.output).rglob("*") if path.is_file()]
    result.output_bytes = sum(path.stat().st_size for path in files)
    result.data_bytes = sum(path.stat().st_size for path in files if path.suffix == ".parquet")
    result.files_an_hour = max(
        result.files_an_hour, sum(path.suffix == ".parquet" for path in files) / max(hours, 1)
    )


def _read_into_cache(folder: Path) -> None:
    for path in folder.iterdir():
        with path.open("rb") as file:
            while file.read(2**20):
                pass
