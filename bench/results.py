"""What was measured, whether it meets the targets, and the table that shows it."""

import statistics
from dataclasses import dataclass, field
from typing import Any

MEMORY_TARGET = 2**30
FILES_AN_HOUR_TARGET = 3


@dataclass
class Result:
    """One program's runs of one task."""

    program: str
    seconds: list[float] = field(default_factory=list)
    peak_rss: int = 0
    output_bytes: int = 0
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
    has_targets: bool = True

    def speedup(self) -> float | None:
        """The faster peer's time over Tarn's. None unless Tarn and some peer finished."""
        tarn, *peers = self.results
        times = [peer.median for peer in peers if not peer.failure]
        return min(times) / tarn.median if times and not tarn.failure else None

    def problems(self) -> list[str]:
        tarn = self.results[0]
        found = [
            f"{result.program} answered wrongly: {result.wrong}" for result in self.results if result.wrong
        ]
        if tarn.failure:
            found.append(f"tarn failed: {tarn.failure}")
        elif self.has_targets:
            if (speedup := self.speedup()) is not None and speedup < 1:
                found.append(f"tarn ran at {speedup:.2f} times the speed of the faster peer")
            if tarn.peak_rss > MEMORY_TARGET:
                found.append(f"tarn used {tarn.peak_rss >> 20:,} MiB, over {MEMORY_TARGET >> 20:,} MiB")
            if tarn.files_an_hour > FILES_AN_HOUR_TARGET:
                found.append(f"tarn left {tarn.files_an_hour:.1f} files an hour, over {FILES_AN_HOUR_TARGET}")
        return [f"{self.task}: {problem}" for problem in found]


def table(comparisons: list[Comparison]) -> str:
    """Markdown, followed by the reasons for any failures."""
    rows = [
        ["Task", "Program", "Median", "Runs", "Peak RSS", "Output", "Files an hour", "Answers", "Speed-up"]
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
