"""`tarn erase` beside writers and readers that are held still, and killed at any point."""

import json
import shutil
import time
from random import Random

import pytest

from demo.logs import DAY_START
from support.lake import Lake
from support.numbered_logs import api_call_line
from support.processes import killed_ever_later, resume, running, stopped_before_commit
from support.traces import erase, item, traces
from support.upkeep import TableFolder, run_sql

NAME = "zyxmira"
HERS = f"name = '{NAME}'"


def people(lake):
    run_sql(
        lake,
        "CREATE TABLE t (n int, name string)",
        f"INSERT INTO t VALUES (1, '{NAME}'), (2, 'bob')",
        "INSERT INTO t VALUES (3, 'eve'), (4, 'bob')",
    )
    return TableFolder(lake, "t")


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("statement", "rows"),
    [
        ("OPTIMIZE t REWRITE DATA USING BIN_PACK", [2, 3, 4]),
        ("OPTIMIZE t REWRITE MANIFESTS", [2, 3, 4]),
        ("DELETE FROM t WHERE n = 2", [3, 4]),
        ("UPDATE t SET n = n + 10 WHERE n < 4", [4, 12, 13]),
        ("INSERT INTO t SELECT n + 10, name FROM t", [2, 3, 4, 12, 13, 14]),
    ],
)
def test_a_writer_that_read_the_rows_does_not_bring_them_back(lake, statement, rows):
    folder = people(lake)
    with stopped_before_commit(folder, "sql", statement) as writer:
        first = lake.metadata_location("t")
        with running(lake, "erase", "--where", HERS, "--yes") as erasure:
            wait_until(lambda: lake.metadata_location("t") != first, erasure)
            resume(writer)
            resume(erasure)
    assert lake.column("SELECT n FROM t ORDER BY n") == rows
    assert traces(lake, NAME) == {}
    lake.run("verify")


def test_an_ingest_that_missed_the_suppression(lake, tmp_path):
    for number in (1, 2):
        lines = (api_call_line(Random(1), DAY_START + number, userAgent=agent) for agent in (NAME, "curl"))
        (tmp_path / f"{number}.json").write_text("\n".join(lines) + f"\n{NAME} broke {number}\n")
    lake.ingest("aws_cloudtrail", tmp_path / "1.json", status=3)
    folder = TableFolder(lake, "aws_cloudtrail")
    with stopped_before_commit(folder, "ingest", "aws_cloudtrail", tmp_path / "2.json") as writer:
        first = lake.metadata_location("system.quarantine")
        where = f"http_request.user_agent = '{NAME}'"
        with running(lake, "erase", "--where", where, "--yes", "--format", "json") as erasure:
            wait_until(lambda: lake.metadata_location("system.quarantine") != first, erasure)
            assert "COMMIT_CONFLICT" in lake.run("erase", "--where", where, "--yes", status=1).stderr
            resume(writer, status=3)
            receipt = json.loads(erasure.communicate()[0])
    assert item(receipt, "table")["rows"] == item(receipt, "quarantine")["rows"] == 2
    assert lake.value("SELECT count(*) FROM aws_cloudtrail") == 2
    assert traces(lake, NAME) == {}


def test_a_long_query_keeps_its_files_and_the_receipt_says_so(lake):
    rows = 400_000
    lake.configure(query={"threads": 1})
    run_sql(
        lake,
        f"CREATE TABLE t PARTITIONED BY (k) AS SELECT n % 8 AS k, n, if(n < 8, '{NAME}', NULL) AS name"
        f" FROM range({rows}) AS r(n)",
    )
    files = TableFolder(lake, "t").files()
    with running(lake, "sql", "--format", "csv", "SELECT n, name FROM t") as query:
        query.stdout.readline()
        receipt = erase(lake, HERS, "--wait", "0", status=1)
        assert {row["place"] for row in receipt if row["status"] == "unfinished"} >= {
            "writers",
            "unused-files",
        }
        assert lake.value("SELECT count(name) FROM t") == 0
        assert query.stdout.read().count("\n") == rows
        assert query.wait() == 0
    erase(lake, HERS)
    assert not files & TableFolder(lake, "t").files()


def test_after_a_kill_the_same_command_finishes(tmp_path):
    lake, original = Lake(tmp_path / "lake"), tmp_path / "original"
    people(lake)
    lake.ingest("aws_vpcflow", "-", stdin=f"{NAME} broke\n".encode(), status=3)
    run_sql(
        lake,
        "DELETE FROM t WHERE n = 2",
        "CREATE MATERIALIZED VIEW v AS SELECT upper(name) AS who FROM t",
        "SELECT count(*) FROM system.audit",
    )
    shutil.copytree(lake.path, original)
    killed_with = set()
    for _ in killed_ever_later(lake, original, "erase", "--where", HERS, "--yes", step=25):
        lake.run("verify")
        killed_with.add(tuple(lake.column("SELECT n FROM t ORDER BY n")))
        erase(lake, HERS)
        assert traces(lake, NAME) == {}
        assert lake.column("SELECT who FROM v ORDER BY who") == ["BOB", "EVE"]
    assert (3, 4) in killed_with <= {(1, 3, 4), (3, 4)}
