"""The cases, and the input files of each. An input is a folder with logs/*.gz and truth.json."""

import gzip
import json
import math
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[1]
SINGLE_FILE_BYTES = 5_000_000_000
NEEDLE_EVENTS = 100_000_000
NEEDLE_HOURS = 2160
EVENTS = {
    "cloudtrail": 1_000_000,
    "vpcflow": 10_000_000,
    "zeek": 5_000_000,
    "zeek-json": 3_000_000,
    "windows": 1_000_000,
    "custom-json": 3_000_000,
}
# These come in every shape, from either generator, and have a pipeline for every peer.
AWS_KINDS = ("cloudtrail", "vpcflow")


@dataclass(frozen=True)
class Case:
    kind: str
    single_file: bool = False
    scatter: bool = False
    needle: bool = False
    times: int = 1  # As many events an hour, for so many times as long.

    @property
    def name(self) -> str:
        if self.needle:
            return "needle"
        return (
            self.kind
            + "-single" * self.single_file
            + "-scatter" * self.scatter
            + f"-{self.times}x" * (self.times > 1)
        )


CASES = {
    case.name: case
    for shape in ({}, {"single_file": True}, {"scatter": True})
    for case in (Case(kind, **shape) for kind in (AWS_KINDS if shape else EVENTS))
}


def read_truth(folder: Path) -> dict[str, Any]:
    truth: dict[str, Any] = json.loads((folder / "truth.json").read_text())
    return truth


@dataclass(frozen=True)
class Inputs:
    cache: Path
    scale: float
    workload: Path | None  # A folder with another generator, `make-logs`, and pipelines for its logs.
    given: Mapping[str, Path]  # Inputs that exist already, by case.

    def _workload_of(self, case: Case) -> Path | None:
        return self.workload if case.kind in AWS_KINDS else None

    def pipeline(self, program: str, case: Case) -> Path:
        return (self._workload_of(case) or REPOSITORY / "bench" / "pipelines") / f"{program}-{case.kind}.sql"

    def folder(self, case: Case) -> Path:
        if case.name in self.given:
            return self.given[case.name]
        origin = "make-logs" if self._workload_of(case) else "own"
        if case.single_file and case.kind in self.given:
            origin = f"from-{read_truth(self.given[case.kind])['raw_bytes']}"
        folder = self.cache / f"{case.name}-{origin}-x{self.scale:g}"
        # truth.json is written last, so a folder without it is unfinished.
        if not (folder / "truth.json").exists():
            print(f"Writing {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            if case.single_file:
                join_files(self.folder(Case(case.kind)), folder, int(SINGLE_FILE_BYTES * self.scale))
            else:
                self._generate(case, folder)
        return folder

    def _generate(self, case: Case, folder: Path) -> None:
        workload = self._workload_of(case)
        generator = [str(workload / "make-logs")] if workload else ["-m", "bench.generate"]
        events, hours = EVENTS[case.kind] * case.times, 2000 if case.scatter else 24 * case.times
        if case.needle:
            # Fewer hours rather than smaller files.
            events, hours = NEEDLE_EVENTS, max(1, round(NEEDLE_HOURS * self.scale))
        options = ["--events", str(int(events * self.scale)), "--hours", str(hours)]
        options += ["--scatter"] * case.scatter
        subprocess.run([sys.executable, *generator, case.kind, folder, *options], cwd=REPOSITORY, check=True)


def join_files(source: Path, target: Path, least_bytes: int) -> None:
    """Repeats all of `source` in one gzip member, under one header or in one array, up to `least_bytes`."""
    truth = read_truth(source)
    files = sorted((source / "logs").iterdir()) * math.ceil(least_bytes / truth["raw_bytes"])
    repeats = len(files) // len(set(files))
    is_json = files[0].name.endswith(".json.gz")
    (target / "logs").mkdir(parents=True)
    with gzip.open(target / "logs" / ("all.json.gz" if is_json else "all.log.gz"), "wb", 3) as joined:
        for number, file in enumerate(files):
            data = gzip.decompress(file.read_bytes())
            head, mark, rest = data.partition(b"[" if is_json else b"\n")
            joined.write(head + mark if number == 0 else b"," * is_json)
            joined.write(rest.removesuffix(b"]}"))
        joined.write(b"]}" * is_json)
        raw_bytes = joined.tell()
    truth = {name: value * repeats if isinstance(value, int) else value for name, value in truth.items()}
    (target / "truth.json").write_text(json.dumps(truth | {"raw_bytes": raw_bytes}))
