"""Runs SQL in DuckDB or ClickHouse, as a process of its own, and prints the last result as JSON lines."""

import json
import sys
import time


def run_duckdb(sql: str) -> None:
    import duckdb

    # conda-forge's build of the S3 extension has no signature of DuckDB's.
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "allow_unsigned_extensions": True}
    )
    *setup, last = connection.extract_statements(sql)
    for statement in setup:
        connection.execute(statement)
    began = time.perf_counter()
    rows = connection.execute(last).fetchall()
    milliseconds = (time.perf_counter() - began) * 1000
    names = [column[0] for column in connection.description]
    for row in rows:
        print(json.dumps(dict(zip(names, row, strict=True))))
    # As `tarn sql --stats` does.
    print(json.dumps({"planning_ms": 0, "execution_ms": milliseconds}), file=sys.stderr)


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
