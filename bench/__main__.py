"""Runs Tarn, DuckDB and ClickHouse side by side. Exits with 1 on a wrong answer or a missed target."""

import argparse
import dataclasses
import importlib.metadata
import json
import os
import re
import resource
import sys
import tempfile
from pathlib import Path

from bench import programs
from bench.compare import compare_ingest
from bench.inputs import CASES, REPOSITORY, Inputs
from bench.lakehouse import TASKS, run_task
from bench.process import Caps
from bench.results import Comparison, table
from bench.task import Bench, Finding

MACHINE_MEMORY = os.sysconf("SC_PHYS_PAGES") * resource.getpagesize()
WORKLOAD = REPOSITORY.parent / "shared" / "workload"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    add = parser.add_argument
    add("--tarn", type=Path, required=True, help="the program")
    add("--work", type=Path, required=True, help="the folder for inputs, outputs and results.json")
    add("--cases", nargs="+", choices=[*CASES, *TASKS], default=[*CASES, *TASKS])
    add("--peers", nargs="*", choices=programs.PEERS, default=list(programs.PEERS))
    add("--runs", type=int, default=3)
    add("--scale", type=float, default=1, help="multiplies the size of every generated input")
    add("--input", nargs=2, action="append", default=[], metavar=("CASE", "FOLDER"), help="an existing input")
    add("--own-workload", action="store_true", help="ignore ../shared/workload")
    add("--memory-cap", type=float, default=MACHINE_MEMORY * 0.7 / 2**30, metavar="GIB")
    add("--time-cap", type=float, default=300, metavar="SECONDS")
    args = parser.parse_args()
    if args.runs < 1 or args.scale <= 0:
        parser.error("--runs and --scale must be positive")
    if unknown := [case for case, _ in args.input if case not in CASES]:
        parser.error(f"--input names no case: {', '.join(unknown)}")
    return args


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else os.uname().machine
    return f"{os.process_cpu_count()} cores of {processor}, {MACHINE_MEMORY / 2**30:.0f} GiB"


def main() -> int:
    args = parse_arguments()
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    workload = WORKLOAD if WORKLOAD.is_dir() and not args.own_workload else None
    inputs = Inputs(
        work / "inputs", args.scale, workload, {case: Path(path).resolve() for case, path in args.input}
    )
    caps = Caps(int(args.memory_cap * 2**30), args.time_cap)
    # The peers keep a file open for every hour.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    comparisons: list[Comparison] = []
    for case in (CASES[name] for name in args.cases if name in CASES):
        entrants = [programs.tarn(args.tarn.resolve(), case)]
        entrants += [
            programs.PEERS[name](inputs, case, caps)
            for name in args.peers
            if inputs.pipeline(name, case).exists()
        ]
        with tempfile.TemporaryDirectory(dir=work, prefix="run-") as folder:
            comparisons.append(
                compare_ingest(case, entrants, inputs.folder(case), Path(folder), args.runs, caps)
            )

    findings: list[Finding] = []
    for task in (name for name in args.cases if name in TASKS):
        with tempfile.TemporaryDirectory(dir=work, prefix="run-") as folder:
            findings += run_task(task, Bench(args.tarn.resolve(), Path(folder), caps, args.scale, inputs))

    problems = [problem for comparison in comparisons for problem in comparison.problems()]
    problems += [f"{finding.task}: {finding.missed}" for finding in findings if finding.missed]
    setting = {
        "machine": describe_machine(),
        "peers": ", ".join(f"{name} {importlib.metadata.version(name)}" for name in ("duckdb", "chdb-core")),
        "workload": "../shared/workload" if workload else "own",
        "scale": args.scale,
    }
    measured = [dataclasses.asdict(each) | {"speedup": each.speedup()} for each in comparisons]
    report = work / "results.json"
    results = {
        "comparisons": measured,
        "tasks": list(map(dataclasses.asdict, findings)),
        "problems": problems,
    }
    report.write_text(json.dumps(setting | results, indent=1) + "\n")
    print("", *(f"{name}: {value}" for name, value in setting.items()), "", sep="\n")
    if comparisons:
        print(table(comparisons), "", sep="\n")
    if findings:
        print(*(f"{finding.task}: {finding.figures}" for finding in findings), "", sep="\n")
    print(*(f"MISSED {problem}" for problem in problems), f"Results are in {report}", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
