"""Writes the day's logs as AWS delivers them: one gzip file a source and hour."""

import gzip
import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random

from demo import formats
from demo.events import Activity, ApiCall, Flow, WebRequest
from demo.intrusion import add_intrusion
from demo.ordinary import add_ordinary_day

DAY = "2026-03-10"
DAY_START = 1773100800


def write_logs(folder: Path, seed: int = 1) -> dict[str, int]:
    """Fills `folder`/SOURCE for each source, and returns how many records each has."""
    rng = Random(seed)
    activity = Activity()
    add_ordinary_day(activity, rng, DAY_START)
    add_intrusion(activity, rng, DAY_START)
    records: dict[str, int] = {}

    def write[E: (WebRequest, ApiCall, Flow)](
        source: str, suffix: str, render: Callable[[Random, Iterable[E]], str], events: list[E]
    ) -> None:
        (folder / source).mkdir(parents=True)
        in_order = sorted(events, key=lambda event: event.time)
        for hour, batch in itertools.groupby(in_order, lambda event: int(event.time - DAY_START) // 3600):
            data = gzip.compress(render(rng, batch).encode(), 6, mtime=0)
            (folder / source / f"{DAY}T{hour:02}.{suffix}.gz").write_bytes(data)
        records[source] = len(events)

    write("aws_waf", "log", formats.waf_file, activity.through_cdn)
    write("aws_cloudfront", "log", formats.cloudfront_file, activity.through_cdn)
    write("aws_elb", "log", formats.elb_file, activity.at_load_balancer)
    write("aws_cloudtrail", "json", formats.cloudtrail_file, activity.api_calls)
    write("aws_vpcflow", "log", formats.vpcflow_file, activity.flows)
    return records
