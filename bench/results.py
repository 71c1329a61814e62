"""What was measured, whether it meets the targets, and the table that shows it."""

import statistics
from dataclasses import dataclass, field
from typing import Any

FILES_AN_HOUR_TARGET = 3


@dataclass(frozen=True)
class Targets:
    speedup: float = 1
    memory: int = 2**30
    no_larger_than_peers: bool = False


MAIN_TARGETS = Targets(speedup=2, memory=2**29, no_larger_than_peers=True)


@dataclass
class Result:
    """One program's runs of one task."""

    program: str
    seconds: list[float] = field(default_factory=list)
    peak_rss: int = 0
    output_bytes: int = 0
    data_bytes: int = 0  # Of its Parquet files.
    files_an_hour: float = 0
    failure: str = ""
    wrong: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


@dataclass
class Comparison:
    task: str
    results: list[Result]  # Tarn's comes first.
    truth: dict[str, Any] = field(default_factory=dict)
    targets: Targets = Targets()

    def speedup(self) -> float | None:
        """The faster peer's time over Tarn's. None unless Tarn and some peer finished."""
        tarn, *peers = self.results
        times = [peer.median for peer in peers if not peer.failure]
        return min(times) / tarn.median if times and not tarn.failure else None

    def problems(self) -> list[str]:
        tarn, *peers = self.results
        found = [
            f"{result.program} answered wrongly: {result.wrong}" for result in self.results if result.wrong
        ]
        if tarn.failure:
            found.append(f"tarn failed: {tarn.failure}")
        else:
            if (speedup := self.speedup()) is not None and speedup < self.targets.speedup:
                found.append(f"tarn ran at {speedup:.2f} times the speed of the faster peer")
            if tarn.peak_rss > self.targets.memory:
                found.append(f"tarn used {tarn.peak_rss >> 20:,} MiB, over {self.targets.memory >> 20:,} MiB")
            smallest = min((peer.data_bytes for peer in peers if not peer.failure), default=tarn.data_bytes)
            if self.targets.no_larger_than_peers and tarn.data_bytes > smallest:
                found.append(
                    f"tarn's data files are {tarn.data_bytes / smallest:.2f} times the smaller peer's"
                )
            if tarn.files_an_hour > FILES_AN_HOUR_TARGET:
                found.append(f"tarn left {tarn.files_an_hour:.1f} files an hour, over {FILES_AN_HOUR_TARGET}")
        return [f"{self.task}: {problem}" for problem in found]


def table(comparisons: list[Comparison]) -> str:
    """Markdown, followed by the reasons for any failures."""
    rows = [
        [
            "Task",
            "Program",
            "Median",
            "Runs",
            "Peak RSS",
            "Output",
            "Parquet",
            "Files an hour",
            "Answers",
            "Speed-up",
        ]
    ]
    notes = []
    for comparison in comparisons:
        speedup = comparison.speedup()
        for result in comparison.results:
            wrote = result.output_bytes > 0 and not result.failure
            rows.append(
                [
                    comparison.task,
                    result.program,
                    f"failed after {result.seconds[-1]:.1f} s"
                    if result.failure
                    else f"{result.median:.2f} s",
                    str(len(result.seconds)),
                    f"{result.peak_rss >> 20:,} MiB",
                    f"{result.output_bytes / 2**20:,.1f} MiB" if wrote else "",
                    f"{result.data_bytes / 2**20:,.1f} MiB" if wrote else "",
                    f"{result.files_an_hour:.1f}" if wrote else "",
                    "" if result.failure else "WRONG" if result.wrong else "right",
                    f"{speedup:.2f}" if speedup and result.program == "tarn" else "",
                ]
            )
            if result.failure:
                notes.append(f"- {comparison.task}, {result.program}: {result.failure}")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
    return "\n".join([*lines, "", *notes]).rstrip()
