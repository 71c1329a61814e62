"""Log files whose every record, good or bad, has a number by which a test can account for it."""

import gzip
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from demo import formats, ordinary
from demo.events import Flow
from demo.logs import DAY_START
from support.lake import Lake

# A record's number is its file's number times this, plus its place in the file.
FILE_STRIDE = 1_000_000
NUMBER_COLUMN = {"aws_vpcflow": "traffic.bytes", "aws_cloudtrail": "metadata.uid::BIGINT"}


@dataclass
class NumberedLogs:
    source: str
    files: list[Path] = field(default_factory=list)
    good: set[int] = field(default_factory=set)
    bad: set[int] = field(default_factory=set)

    def stored_in(self, lake: Lake) -> tuple[list[int], list[int]]:
        """The numbers in the log table and in quarantine. A table that does not exist has none."""
        listed = lake.run(
            "sql", "SELECT table_name FROM information_schema.tables", "--format", "jsonl"
        ).stdout
        good = f"SELECT {NUMBER_COLUMN[self.source]} FROM logs.{self.source}"
        bad = (
            "SELECT regexp_extract(decode(original), 'broken-([0-9]+)', 1)::BIGINT"
            f" FROM system.quarantine WHERE source = '{self.source}'"
        )
        return (
            lake.column(good) if f'"{self.source}"' in listed else [],
            lake.column(bad) if '"quarantine"' in listed else [],
        )

    def assert_whole_files_in(self, lake: Lake) -> int:
        """Requires each file to be stored once in full, or not at all. Returns how many are stored."""
        good, bad = self.stored_in(lake)
        files = {number // FILE_STRIDE for number in good + bad}
        for name, found, everything in [("table", good, self.good), ("quarantine", bad, self.bad)]:
            expected = Counter(number for number in everything if number // FILE_STRIDE in files)
            lost, extra = list(expected - Counter(found)), list(Counter(found) - expected)
            assert not lost and not extra, (
                f"{name}: {len(lost)} lost, such as {lost[:3]}; {len(extra)} extra, such as {extra[:3]}"
            )
        return len(files)

    def assert_exactly_once_in(self, lake: Lake) -> None:
        stored = self.assert_whole_files_in(lake)
        assert stored == len(self.files), f"{stored} of {len(self.files)} files are stored"


def write_numbered_logs(
    folder: Path, source: str, files: int, records: int, hours: int = 1, bad_every: int = 0
) -> NumberedLogs:
    """File N has events in `hours` hours, starting N hours into the demo's day."""
    rng = Random(1)
    logs = NumberedLogs(source)
    folder.mkdir(parents=True, exist_ok=True)
    for file in range(files):
        lines = []
        for place in range(records):
            number = file * FILE_STRIDE + place
            is_bad = bad_every > 0 and place % bad_every == bad_every - 1
            (logs.bad if is_bad else logs.good).add(number)
            time = DAY_START + 3600 * (file + hours * place / records)
            lines.append((_flow if source == "aws_vpcflow" else _api_call)(rng, time, number, is_bad))
        text = (
            "\n".join([formats.FLOW_HEADER, *lines, ""])
            if source == "aws_vpcflow"
            else f'{{"Records":[{",".join(lines)}]}}'
        )
        logs.files.append(folder / f"{file:04}.gz")
        logs.files[-1].write_bytes(gzip.compress(text.encode(), 1))
    return logs


def _flow(rng: Random, time: float, number: int, is_bad: bool) -> str:
    flow = Flow(time, 1, ordinary.shopper(rng), ordinary.DATABASE, rng.randrange(65536), 443, 1, number)
    return f"broken-{number} is no flow record" if is_bad else formats.flow_line(flow)


def api_call_line(rng: Random, time: float, **fields: str) -> str:
    """A CloudTrail record, with `fields` in place of its own."""
    call = ordinary.api_call(rng, time, "192.0.2.10", "deploy-bot")
    return json.dumps(formats.cloudtrail_record(rng, call) | fields)


def _api_call(rng: Random, time: float, number: int, is_bad: bool) -> str:
    damage = {"eventTime": f"broken-{number}"} if is_bad else {}
    return api_call_line(rng, time, eventID=str(number), **damage)
