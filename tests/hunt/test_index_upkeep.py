"""VACUUM, maintain, verify, advise and erasure look after the indicator index."""

import shutil
from pathlib import Path
from random import Random

import pyarrow.parquet as pq
import pytest

from support.index_folder import DAMAGES, find, index_objects, index_of, ingest_hours, needle
from support.lake import rows_of
from support.processes import killed_ever_later
from support.traces import erase, item, lake_files
from support.upkeep import KEEP_NOTHING, TableFolder, plain_path, run_sql

HOURS = 6
ABSENT = "198.19.0.1"


def alter(lake, properties):
    run_sql(lake, f"ALTER TABLE aws_vpcflow SET TBLPROPERTIES ({properties})")


def index_tasks(lake, *flags):
    tasks = rows_of(lake, "maintain", *flags)
    return [(task["status"], task["detail"]) for task in tasks if task["task"] == "index"]


@pytest.fixture
def flows(lake):
    ingest_hours(lake, range(HOURS))
    return lake


def test_vacuum_keeps_what_lives_and_removes_what_is_dead(new_lake):
    lake = new_lake()
    ingest_hours(lake, range(HOURS))
    ingest_hours(lake, range(HOURS, 2 * HOURS))
    alter(lake, KEEP_NOTHING)
    run_sql(
        lake,
        "ALTER TABLE aws_vpcflow CREATE TAG whole",
        "DELETE FROM aws_vpcflow WHERE ts < '2026-01-01 09:00'",
    )
    whole = index_of(lake)["index_bytes"]
    run_sql(lake, "VACUUM aws_vpcflow")
    assert index_of(lake)["index_bytes"] == whole
    earlier = f"SELECT ts FROM aws_vpcflow FOR VERSION AS OF 'whole' WHERE src_endpoint.ip = '{needle(1)}'"
    assert lake.sql_with_stats(earlier)[1]["files_scanned"] == 1

    run_sql(lake, "ALTER TABLE aws_vpcflow DROP TAG whole", "VACUUM aws_vpcflow")
    assert 0 < index_of(lake)["index_bytes"] < whole
    assert find(lake, needle(10)) == (1, 1)
    run_sql(lake, "DELETE FROM aws_vpcflow", "VACUUM aws_vpcflow")
    assert index_of(lake)["index_objects"] == 0


def test_retention_takes_the_entries_too(flows):
    alter(flows, f"{KEEP_NOTHING}, 'tarn.retention.days' = '1'")
    run_sql(flows, "UPDATE aws_vpcflow SET ts = ts - INTERVAL 20 YEAR")
    flows.run("maintain")
    assert index_objects(flows) == []


def test_maintain_and_advise_find_files_without_an_entry(flows):
    assert index_tasks(flows) == []
    for path in index_objects(flows):
        path.unlink()
    assert find(flows, needle(2)) == (1, HOURS)
    flows.run("verify")
    (advice,) = (row for row in rows_of(flows, "advise") if row["finding"] == "index")
    assert advice["detail"].startswith("every search scans 6 of 6 files")
    assert index_tasks(flows, "--dry-run") == [("due", "index 6 files")]
    assert index_objects(flows) == []
    assert index_tasks(flows) == [("done", "indexed 6 files")]
    assert find(flows, needle(2)) == (1, 1)

    alter(flows, "'tarn.index.fields' = 'status_code:id'")
    assert index_of(flows)["covered_files"] == 0
    assert "indexed 6 files" in run_sql(flows, advice["statement"])
    assert not [row for row in rows_of(flows, "advise") if row["finding"] == "index"]
    assert "needs no rewriting" in run_sql(flows, advice["statement"])


@pytest.mark.parametrize("damage", DAMAGES)
def test_verify_reports_damage_and_maintain_mends_it(flows, damage):
    path = index_objects(flows)[0]
    path.write_bytes(DAMAGES[damage](path.read_bytes(), Random(1)))
    assert find(flows, needle(2))[0] == 1
    (problem,) = rows_of(flows, "verify", status=1)
    assert plain_path(problem["file"]) == str(path)
    assert "`tarn maintain` mends it" in problem["problem"]
    flows.run("maintain")
    flows.run("verify")
    assert find(flows, needle(2)) == (1, 1)


def test_verify_finds_a_value_that_the_index_lacks(lake):
    """As when one who may write the table's files replaces one with another of the same size."""
    run_sql(
        lake,
        "CREATE TABLE t (ip string)"
        " TBLPROPERTIES ('tarn.index.enabled' = 'true', 'write_compression' = 'none')",
        "INSERT INTO t VALUES ('192.0.2.1'), ('192.0.2.4'), ('192.0.2.9')",
        "INSERT INTO t VALUES ('192.0.2.1'), ('192.0.2.5'), ('192.0.2.9')",
    )
    first, second = (Path(plain_path(path)) for path in lake.column('SELECT file_path FROM "t$files"'))
    assert first.stat().st_size == second.stat().st_size
    first.write_bytes(second.read_bytes())
    lake.run("verify", "--quick")
    (problem,) = rows_of(lake, "verify", status=1)
    assert "OPTIMIZE logs.t REWRITE INDEX mends it" in problem["problem"]
    run_sql(lake, "OPTIMIZE logs.t REWRITE INDEX")
    lake.run("verify")
    value = pq.read_table(second)["ip"][1]
    assert lake.value(f"SELECT count(*) FROM t WHERE ip = '{value}'") == 2


@pytest.mark.parametrize(
    "command", [["maintain"], ["sql", "VACUUM aws_vpcflow"], ["sql", "OPTIMIZE aws_vpcflow REWRITE INDEX"]]
)
def test_an_index_that_is_turned_off_goes(flows, command):
    alter(flows, "'tarn.index.enabled' = 'false'")
    assert find(flows, needle(2)) == (1, HOURS)
    flows.run(*command)
    assert index_objects(flows) == []


def test_the_index_goes_with_its_table(new_lake):
    lake = new_lake()
    ingest_hours(lake, range(2))
    folder = TableFolder(lake, "aws_vpcflow")
    assert any("/index/" in path for path in folder.files())
    run_sql(lake, "DROP TABLE aws_vpcflow")
    assert not any("/index/" in path for path in lake_files(lake))


HERS = f"src_endpoint.ip = '{needle(2)}'"


def assert_forgotten(lake, original):
    """Puts the index back beside the files as they were. It must know nothing of the one with her row."""
    assert index_of(lake)["covered_files"] == HOURS
    assert find(lake, needle(2)) == find(lake, ABSENT) == (0, 0)
    assert find(lake, needle(3)) == (1, 1)
    objects = {path: path.read_bytes() for path in index_objects(lake)}
    shutil.rmtree(lake.path)
    shutil.copytree(original, lake.path)
    for path in index_objects(lake):
        path.unlink()
    for path, content in objects.items():
        path.write_bytes(content)
    assert index_of(lake)["covered_files"] == HOURS - 1
    assert find(lake, ABSENT) == (0, 1)


def test_erasure_covers_the_index(flows, tmp_path):
    original = shutil.copytree(flows.path, tmp_path / "original")
    before = {path: path.read_bytes() for path in index_objects(flows)}
    assert item(rows_of(flows, "erase", "--where", HERS), "index")["status"] == "due"
    assert {path: path.read_bytes() for path in index_objects(flows)} == before
    receipt = erase(flows, HERS)
    assert item(receipt, "index") | {"erasure": ""} == {
        "erasure": "",
        "place": "index",
        "name": "logs.aws_vpcflow",
        "status": "done",
        "rows": 0,
        "files": 1,
        "detail": "forgot the values of 1 file, and indexed 1",
    }
    assert not [row for row in receipt if row["place"] == "other-files"]
    assert_forgotten(flows, original)


def test_erasure_reaches_what_the_index_knows_of_files_that_are_gone(flows, tmp_path):
    original = shutil.copytree(flows.path, tmp_path / "original")
    objects = {path: path.read_bytes() for path in index_objects(flows)}
    erase(flows, HERS)
    # As a merge would leave them that was killed after it had read them.
    for path, content in objects.items():
        path.write_bytes(content)
    assert item(erase(flows, HERS), "index")["files"] == 1
    assert_forgotten(flows, original)


def test_erasure_removes_an_index_that_is_off_or_unreadable(flows):
    (path,) = index_objects(flows)
    path.write_bytes(path.read_bytes()[:-1])
    erase(flows, HERS)
    assert not path.exists() and index_of(flows)["covered_files"] == HOURS
    alter(flows, "'tarn.index.enabled' = 'false'")
    erase(flows, f"src_endpoint.ip = '{needle(3)}'")
    assert index_objects(flows) == []


def test_erasure_covers_the_index_of_a_view_and_spares_that_of_a_hold(flows):
    run_sql(
        flows,
        "CREATE MATERIALIZED VIEW v AS SELECT src_endpoint.ip FROM aws_vpcflow",
        "ALTER TABLE v SET TBLPROPERTIES ('tarn.index.enabled' = 'true')",
        "OPTIMIZE v REWRITE INDEX",
        "ALTER TABLE aws_vpcflow CREATE HOLD kept",
    )
    before = index_objects(flows, "v")
    receipt = erase(flows, HERS)
    assert item(receipt, "index", "logs.v")["files"] == len(before) == 1
    assert not before[0].exists() and index_of(flows, "v")["covered_files"] == 1
    assert item(receipt, "index", "logs.aws_vpcflow")["files"] == 0
    run_sql(flows, "ALTER TABLE aws_vpcflow DROP HOLD kept")
    assert item(erase(flows, HERS), "index", "logs.aws_vpcflow")["files"] == 1


def test_erasure_covers_the_index_across_a_kill(flows, tmp_path):
    original = shutil.copytree(flows.path, tmp_path / "original")
    kills = 0
    for _ in killed_ever_later(flows, original, "erase", "--where", HERS, "--yes"):
        kills += 1
        erase(flows, HERS)
        assert_forgotten(flows, original)
    assert kills >= 2
