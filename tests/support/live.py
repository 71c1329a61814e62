"""Live detection: single runs, a server's progress, and what was matched."""

from collections import Counter
from typing import Any

from support.detect import write_rules
from support.lake import Lake, Row, rows_of
from support.server import Server, eventually


def every_row(table: str, columns: str = "n", name: str = "all", **more: Any) -> Row:
    """A rule that matches each new row at each commit."""
    query = f"SELECT ts, {columns} FROM new_events"
    return {"title": name, "name": name, "table": table, "every": 0, "sql": query} | more


def once(lake: Lake, status: int = 0) -> dict[str, Row]:
    return {row["name"]: row for row in rows_of(lake, "detect", "once", status=status)}


def switch_on(lake: Lake, *rules: Row) -> Lake:
    write_rules(lake.path / "rules", *rules)
    once(lake)
    return lake


def matched(lake: Lake, rule: str = "all", field: str = "n") -> list[int]:
    """One number for each match that was recorded."""
    value = f"json_extract_string(fields, '$.{field}')::BIGINT"
    return lake.column(f"SELECT {value} FROM system.alert_events WHERE rule_id = '{rule}' ORDER BY 1")


def newly_matched(lake: Lake, rule: str = "all") -> list[int]:
    """By one more run."""
    before = Counter(matched(lake, rule))
    once(lake)
    return sorted((Counter(matched(lake, rule)) - before).elements())


def status(lake: Lake, kind: str | None = None) -> list[Row]:
    return [row for row in rows_of(lake, "detect", "status") if kind in (None, row["kind"])]


def caught_up(lake: Lake) -> None:
    """Waits until a server has given each detector all that is committed to the tables that it follows."""

    def done() -> bool:
        followed = [row for row in status(lake, "detector") if row["name"] != "silence"]
        return bool(followed) and all(row["commits_behind"] == 0 for row in followed)

    eventually(done, "catching up")


def reloads(server: Server, count: int) -> Row:
    """Waits for that many loads of the rules, the first included."""
    loads: list[Row] = eventually(lambda: server.log("rules loaded")[count - 1 :], f"load {count}")
    return loads[0]


def insert(*numbers: int, table: str = "t") -> str:
    """Into a table of TABLE's columns. Ten numbers share a time."""
    rows = ", ".join(f"(to_timestamp({1_767_225_600 + n // 10}), {n}, 'new')" for n in numbers)
    return f"INSERT INTO {table} (ts, n, note) VALUES {rows};"


def create(table: str = "t") -> str:
    return f"CREATE DATABASE IF NOT EXISTS logs; CREATE TABLE {table} (ts timestamptz, n int, note varchar);"
