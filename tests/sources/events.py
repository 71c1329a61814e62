"""Our own sample logs, and stored rows read back as OCSF events."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

SOURCES = ["aws_cloudtrail", "aws_vpcflow", "aws_elb", "aws_cloudfront", "aws_waf"]
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass
class Case:
    source: str
    name: str
    input: str
    rows: list


def cases(source):
    """Inputs with their exact rows, in time order. A column that a row does not name is NULL."""
    file = yaml.safe_load((Path(__file__).parent / "cases" / f"{source}.yml").read_text())
    return [
        Case(source, name, case["input"], [expected(file["every_row"] | row) for row in case["rows"]])
        for name, case in file["cases"].items()
    ]


def expected(row):
    return {
        name: microseconds(value) // 1000 if isinstance(value, datetime) else value
        for name, value in (row | {"time": row["ts"]}).items()
        if value is not None
    } | {"ts": microseconds(row["ts"])}


def microseconds(time):
    return (time.replace(tzinfo=time.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)


def stored_events(lake, source):
    """The table in time order, without NULLs, with `ts` in microseconds and `unmapped` parsed."""
    rows = lake.sql(f"SELECT * REPLACE (epoch_us(ts) AS ts) FROM {source} ORDER BY 1")
    events = [without_nulls(row) for row in rows]
    for event in events:
        if "unmapped" in event:
            event["unmapped"] = json.loads(event["unmapped"])
    return events


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(inner) for name, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [without_nulls(inner) for inner in value]
    return value


def flattened(event, prefix=""):
    """Column name to value. A struct that is present but empty stays, so that it shows."""
    flat = {}
    for name, value in event.items():
        if isinstance(value, dict) and value and name != "unmapped":
            flat |= flattened(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat
