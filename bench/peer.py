"""Runs SQL in DuckDB or ClickHouse, as a process of its own, and prints the last result as JSON lines."""

import json
import sys


def run_duckdb(sql: str) -> None:
    import duckdb

    result = duckdb.connect(config={"autoinstall_known_extensions": False}).execute(sql)
    names = [column[0] for column in result.description]
    for row in result.fetchall():
        print(json.dumps(dict(zip(names, row, strict=True))))


def run_clickhouse(sql: str) -> None:
    import chdb

    print(chdb.query(sql, "JSONEachRow"), end="")


if __name__ == "__main__":
    program, statements = sys.argv[1:]
    try:
        {"duckdb": run_duckdb, "clickhouse": run_clickhouse}[program](statements)
    except Exception as error:
        # The report quotes the start of the message, where a traceback has nothing to say.
        sys.exit(str(error))
