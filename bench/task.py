"""What a task that has a target and no peer works with, and what it reports."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.inputs import Case, Inputs
from bench.process import Caps, Run, measure


@dataclass(frozen=True)
class Finding:
    task: str
    figures: str
    missed: str = ""


@dataclass(frozen=True)
class Bench:
    binary: Path
    folder: Path
    caps: Caps
    scale: float
    inputs: Inputs | None = None  # Without them, a task writes its own into its folder.

    def all_inputs(self) -> Inputs:
        return self.inputs or Inputs(self.folder / "inputs", self.scale, workload=None, given={})

    def input_of(self, case: Case) -> Path:
        return self.all_inputs().folder(case)

    def scaled(self, count: int) -> int:
        return max(2, round(count * self.scale))

    def tarn(self, *arguments: str, lake: str = "lake") -> Run:
        run = measure([str(self.binary), "--lake", lake, *arguments], self.folder, self.caps)
        if run.failure:
            raise RuntimeError(run.failure)
        return run

    def row(self, query: str, lake: str = "lake") -> Any:
        return json.loads(self.tarn("sql", "--format", "jsonl", query, lake=lake).output)
