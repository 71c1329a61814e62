"""Rules and events for the tests of detection."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from support.lake import Lake, Row, rows_of

START = datetime(2026, 3, 10, 9, tzinfo=UTC)
CLOUDTRAIL = {"product": "aws", "service": "cloudtrail"}


def time_at(seconds: float, start: datetime = START) -> str:
    """As Tarn prints it, if it is a whole second."""
    return (start + timedelta(seconds=seconds)).isoformat().replace("+00:00", "Z")


def call(seconds: float, name: str, user: str = "raj", start: datetime = START, **more: Any) -> Row:
    """A CloudTrail event. Give an `eventID` to tell it from its twin."""
    return {
        "eventVersion": "1.08",
        "eventTime": time_at(seconds, start),
        "eventID": f"{name}-{user}-{seconds}",
        "eventSource": "iam.amazonaws.com",
        "eventName": name,
        "eventType": "AwsApiCall",
        "awsRegion": "eu-west-1",
        "sourceIPAddress": "192.0.2.10",
        "userIdentity": {"type": "IAMUser", "userName": user, "accountId": "111122223333"},
    } | more


def lines(events: Iterable[Row]) -> bytes:
    return "".join(json.dumps(event) + "\n" for event in events).encode()


def ingest_calls(lake: Lake, events: Iterable[Row]) -> None:
    lake.ingest("aws_cloudtrail", "-", stdin=lines(events))


def sigma(name: str, search: Any, logsource: Mapping[str, str] = CLOUDTRAIL, **more: Any) -> Row:
    """A rule with one search. Its id is its name."""
    detection = {"selection": search, "condition": "selection"}
    return {"title": name, "name": name, "logsource": dict(logsource), "detection": detection} | more


def correlation(
    name: str,
    kind: str,
    rules: Iterable[str],
    condition: Row | None = None,
    timespan: str = "10m",
    **more: Any,
) -> Row:
    """By the user's name, unless `more` has another `group-by`."""
    section: Row = {
        "type": kind,
        "rules": list(rules),
        "group-by": ["userIdentity.userName"],
        "timespan": timespan,
    }
    section |= more | ({"condition": condition} if condition else {})
    return {"title": name, "name": name, "correlation": section}


def write_rules(folder: Path, *documents: Row, file: str = "rules.yml") -> Path:
    """A lake's live rules are those in `lake.path / "rules"`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(yaml.safe_dump_all(documents, sort_keys=False))
    return folder


def backtest(lake: Lake, rules: Path, *args: str, status: int = 0) -> list[Row]:
    return rows_of(lake, "detect", "run", "--rules", rules, *args, status=status)


def standings(lake: Lake, rules: Path, status: int = 0) -> dict[str, Row]:
    """By rule id: state (runs, no_table, no_source, cannot_run or invalid), tables, reason and file."""
    return {row["rule_id"]: row for row in rows_of(lake, "detect", "check", "--rules", rules, status=status)}
