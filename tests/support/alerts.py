"""Lakes with live rules, and their alerts."""

from collections.abc import Iterable

from support.detect import call, ingest_calls, write_rules
from support.lake import Lake, Row, rows_of

ALERT_TABLES = ["system.alerts", "system.alert_events", "system.alert_rules"]


def watch(lake: Lake, *rules: Row) -> Lake:
    """Gives the lake a CloudTrail table and the rules, and fixes where detection starts."""
    ingest_calls(lake, [call(-86400, "Unremarkable")])
    write_rules(lake.path / "rules", *rules)
    lake.run("detect", "once")
    return lake


def arrive(lake: Lake, events: Iterable[Row]) -> None:
    ingest_calls(lake, events)
    lake.run("detect", "once")


def alerts(lake: Lake, *filters: str) -> list[Row]:
    """In the order of their first matches."""
    listed = rows_of(lake, "alerts", "list", "--limit", "10000", *filters)
    return sorted(listed, key=lambda alert: (alert["first_seen"], alert["title"]))


def shown(lake: Lake, alert_id: str, *args: str) -> Row:
    (row,) = rows_of(lake, "alerts", "show", alert_id, *args)
    return row


def grant_alerts(lake: Lake, user: str, more: str = "") -> Lake:
    """Makes a user who may read the alerts' tables, runs `more`, and acts as them."""
    grants = "".join(f"GRANT SELECT ON {table} TO {user};" for table in ALERT_TABLES)
    lake.sql(f"CREATE USER {user}; GRANT POLICY write TO {user}; {grants} {more}")
    return lake.acting_as(user)
