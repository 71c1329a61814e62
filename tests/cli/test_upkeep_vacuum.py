"""What VACUUM removes, and what it never does."""

import json
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

from support.iceberg import assert_same_rows, load_table, new_pyiceberg_table, read_with_pyiceberg
from support.lake import Lake, rows_of
from support.numbered_logs import write_numbered_logs
from support.upkeep import KEEP_NOTHING, TableFolder, edit_metadata, plain_path, run_sql

DAY_MS = 86_400_000


def rewritten_table(lake, name="t", properties=KEEP_NOTHING):
    """Four snapshots, the last of which has none of the files of the others. Its rows are 1, 3 and 4."""
    run_sql(
        lake,
        f"CREATE TABLE {name} (n int) TBLPROPERTIES ({properties})",
        f"INSERT INTO {name} VALUES (1), (2)",
        f"INSERT INTO {name} VALUES (3), (4)",
        f"DELETE FROM {name} WHERE n = 2",
        f"OPTIMIZE {name} REWRITE DATA USING BIN_PACK",
    )
    return TableFolder(lake, name)


def snapshots(lake):
    return lake.column('SELECT snapshot_id FROM "t$snapshots" ORDER BY committed_at')


def parquet_files(files):
    return {file for file in files if file.endswith(".parquet")}


def test_the_files_of_expired_snapshots_go_at_once(new_lake):
    lake = new_lake()
    folder = rewritten_table(lake, properties="'vacuum_max_snapshot_age_seconds' = '0'")
    before, first = folder.files(), snapshots(lake)[0]
    said = run_sql(lake, "VACUUM t")
    assert f"expired 3 snapshots and removed {len(before - folder.files())} files" in said
    assert folder.files() == folder.needed()
    assert len(parquet_files(folder.files())) == 1
    assert_same_rows(lake, "t", read_with_pyiceberg(lake, "t"))
    assert "no snapshot" in lake.run("sql", f"FROM t FOR VERSION AS OF {first}", status=1).stderr


def test_the_files_that_a_rollback_left_behind_go_too(lake):
    folder = rewritten_table(lake, properties="'vacuum_max_snapshot_age_seconds' = '0'")
    run_sql(lake, f"ALTER TABLE t EXECUTE rollback_to_snapshot({snapshots(lake)[0]})", "VACUUM t")
    assert folder.files() == folder.needed()
    assert lake.column("SELECT n FROM t ORDER BY n") == [1, 2]


def test_the_files_of_snapshots_that_commits_dropped_are_collected(new_lake, tmp_path):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 8, 10, hours=2)
    lake = new_lake().configure(ingest={"commit_every": 1})
    lake.ingest(logs.source, logs.files[0])
    run_sql(lake, "ALTER TABLE aws_vpcflow SET TBLPROPERTIES ('tarn.snapshots.max' = '2')")
    lake.ingest(logs.source, *logs.files[:6])
    run_sql(lake, "OPTIMIZE aws_vpcflow REWRITE DATA USING BIN_PACK")
    for file in logs.files[6:]:
        lake.ingest(logs.source, file)
    folder = TableFolder(lake, logs.source)
    assert parquet_files(folder.files() - folder.needed())
    assert "expired 0 snapshots" in run_sql(lake, "VACUUM aws_vpcflow")
    assert folder.files() == folder.needed()
    logs.assert_exactly_once_in(lake)


def test_a_tag_keeps_its_snapshot_and_time_travel_never_answers_from_a_gap(lake):
    folder = rewritten_table(lake)
    ids = snapshots(lake)
    second_time = lake.column('SELECT committed_at FROM "t$snapshots" ORDER BY 1')[1]
    run_sql(lake, f"ALTER TABLE t CREATE TAG first AS OF VERSION {ids[0]}", "VACUUM t")
    assert snapshots(lake) == [ids[0], ids[3]]
    assert folder.files() == folder.needed()
    assert lake.value("SELECT sum(n) FROM t FOR VERSION AS OF 'first'") == 3
    at_second = f"FROM t FOR TIMESTAMP AS OF TIMESTAMP '{second_time}'"
    assert "no snapshot" in lake.run("sql", at_second, status=1).stderr


@pytest.mark.parametrize(
    ("properties", "refs", "kept"),
    [
        ({}, {}, [2, 3]),
        ({"vacuum_max_snapshot_age_seconds": str(7 * 86_400)}, {}, [1, 2, 3]),
        ({"vacuum_max_snapshot_age_seconds": str(2**63 - 1)}, {}, [0, 1, 2, 3]),
        ({"history.expire.max-snapshot-age-ms": "1"}, {}, [3]),
        ({"history.expire.min-snapshots-to-keep": "3"}, {}, [1, 2, 3]),
        ({}, {"main": (3, "branch", {"min-snapshots-to-keep": 4})}, [0, 1, 2, 3]),
        ({}, {"main": (3, "branch", {"max-snapshot-age-ms": 1, "max-ref-age-ms": 1})}, [3]),
        ({}, {"b": (1, "branch", {"min-snapshots-to-keep": 2})}, [0, 1, 2, 3]),
        ({}, {"old": (0, "tag", {"max-ref-age-ms": 9 * DAY_MS})}, [0, 2, 3]),
        ({}, {"old": (0, "tag", {"max-ref-age-ms": 7 * DAY_MS})}, [2, 3]),
        ({"history.expire.max-ref-age-ms": str(DAY_MS)}, {"old": (0, "tag", {})}, [2, 3]),
    ],
)
def test_retention_of_snapshots_that_are_8_6_4_and_2_days_old(lake, properties, refs, kept):
    folder = rewritten_table(lake, properties="'comment' = 'defaults'")
    ids = snapshots(lake)

    def backdate(metadata):
        for entries in (metadata["snapshots"], metadata["snapshot-log"]):
            for entry, days in zip(entries, (8, 6, 4, 2), strict=True):
                entry["timestamp-ms"] -= days * DAY_MS
        metadata["properties"] |= properties
        for name, (index, kind, settings) in refs.items():
            metadata["refs"][name] = {"snapshot-id": ids[index], "type": kind, **settings}

    edit_metadata(lake, "t", backdate)
    run_sql(lake, "VACUUM t")
    assert snapshots(lake) == [ids[index] for index in kept]
    assert folder.files() == folder.needed()
    lake.run("verify")


def test_old_metadata_files_go(new_lake):
    lake = new_lake()
    folder = rewritten_table(lake, properties="'vacuum_max_metadata_files_to_keep' = '2'")
    run_sql(lake, "VACUUM t")
    assert sum(file.endswith(".metadata.json") for file in folder.files()) == 3
    assert folder.files() == folder.needed()
    assert len(snapshots(lake)) == 4


def test_statistics_files_follow_their_snapshots(lake):
    folder = rewritten_table(lake)
    files = {snapshot: folder.plant(f"metadata/{snapshot}.stats") for snapshot in snapshots(lake)}
    entries = [{"snapshot-id": snapshot, "statistics-path": file} for snapshot, file in files.items()]
    edit_metadata(
        lake,
        "t",
        lambda table: table.update({"statistics": entries[::2], "partition-statistics": entries[1::2]}),
    )
    run_sql(lake, "VACUUM t")
    assert folder.files() & set(files.values()) == {files[snapshots(lake)[0]]}
    metadata = json.loads(Path(lake.metadata_location("t")).read_text())
    assert (metadata["statistics"], metadata["partition-statistics"]) == ([], entries[3:])


def test_unused_schemas_and_specs_go(lake):
    run_sql(
        lake,
        f"CREATE TABLE t (a int, b int) PARTITIONED BY (a) TBLPROPERTIES ({KEEP_NOTHING})",
        "INSERT INTO t VALUES (1, 2)",
        "ALTER TABLE t ADD COLUMNS (c int)",
        "ALTER TABLE t SET PARTITIONED BY (b)",
        "INSERT INTO t VALUES (3, 4, 5)",
        "VACUUM t",
    )
    table = load_table(lake, "t")
    assert (len(table.schemas()), len(table.specs())) == (1, 2)
    run_sql(lake, "OPTIMIZE t REWRITE DATA USING BIN_PACK", "INSERT INTO t VALUES (6, 7, 8)", "VACUUM t")
    assert len(load_table(lake, "t").specs()) == 1
    assert_same_rows(lake, "t", read_with_pyiceberg(lake, "t"))


def test_an_orphan_goes_only_when_it_is_old_enough(lake):
    folder = rewritten_table(lake, properties="'vacuum_max_snapshot_age_seconds' = '1'")
    young = folder.plant("data/young.parquet")
    old = {folder.plant(name) for name in ("data/k=1/old.parquet", "metadata/snap-1-1-x.avro", ".tarn-1.tmp")}
    notes = folder.plant("notes.txt")
    for file in (*old, notes):
        os.utime(file, (0, 0))
    assert "left 1 orphan file younger than" in run_sql(lake, "VACUUM t")
    assert folder.files() - folder.needed() == {young, notes}
    run_sql(lake, f"ALTER TABLE t SET TBLPROPERTIES ({KEEP_NOTHING})", "VACUUM t")
    assert folder.files() - folder.needed() == {notes}


def test_a_table_whose_name_starts_alike_is_untouched(new_lake):
    lake = new_lake()
    folder, neighbour = rewritten_table(lake), rewritten_table(lake, "t2")
    neighbour.plant("data/orphan.parquet")
    folder.plant("data/a b+%41.parquet")
    files = neighbour.files()
    run_sql(lake, "VACUUM t")
    assert neighbour.files() == files
    assert folder.files() == folder.needed()


def test_links_that_lead_out_are_not_followed(lake, tmp_path):
    folder = rewritten_table(lake)
    data, outside = Path(folder.path) / "data", tmp_path / "outside"
    data.rename(outside)
    data.symlink_to(outside)
    (outside / "precious.txt").write_text("mine")
    (Path(folder.path) / "metadata/link.avro").symlink_to(outside / "precious.txt")
    files = set(outside.iterdir())
    assert "expired 3 snapshots" in run_sql(lake, "VACUUM t")
    assert set(outside.iterdir()) == files
    assert lake.value("SELECT sum(n) FROM t") == 8


def test_a_live_file_that_is_reached_through_a_link_stays(lake):
    rewritten_table(lake)
    file = Path(plain_path(lake.value('SELECT file_path FROM "t$files"')))
    file.symlink_to(file.rename(file.with_name("moved.parquet")))
    run_sql(lake, "VACUUM t")
    assert lake.value("SELECT sum(n) FROM t") == 8


@pytest.mark.parametrize("spelling", ["file:{}/metadata/", "{}//metadata/./", "file://{}/data/../metadata/"])
def test_a_live_file_stays_however_it_is_spelled(lake, spelling):
    folder = rewritten_table(lake)

    def respell(metadata):
        for snapshot in metadata["snapshots"]:
            snapshot["manifest-list"] = spelling.format(folder.path) + Path(snapshot["manifest-list"]).name

    edit_metadata(lake, "t", respell)
    run_sql(lake, "VACUUM t")
    assert len(parquet_files(folder.files())) == 1
    assert lake.value("SELECT sum(n) FROM t") == 8


def test_a_copied_lake_cleans_only_its_own_files(lake, tmp_path):
    folder = rewritten_table(lake)
    files = folder.files()
    copy = Lake(shutil.copytree(lake.path, tmp_path / "copy"))
    run_sql(copy, "VACUUM t")
    assert folder.files() == files
    assert len(parquet_files(TableFolder(copy, "t").files())) == 1
    lake.path.rename(tmp_path / "away")
    assert copy.value("SELECT sum(n) FROM t") == 8
    copy.run("verify")


def assert_vacuum_refuses_and_verify_lists(folder, what):
    files = folder.files()
    assert what in folder.lake.run("sql", "VACUUM t", status=1).stderr
    assert folder.files() == files
    problems = rows_of(folder.lake, "verify", status=1)
    assert all(what in problem["problem"] for problem in problems)
    return [problem["file"] for problem in problems]


@pytest.mark.parametrize("commits_since", [0, 5])
def test_a_catalog_from_a_backup_does_not_take_later_commits_for_orphans(new_lake, tmp_path, commits_since):
    lake = new_lake()
    folder = rewritten_table(lake, properties=f"{KEEP_NOTHING}, 'vacuum_max_metadata_files_to_keep' = '1'")
    backup = shutil.copy(lake.path / "catalog.db", tmp_path)
    run_sql(lake, *["INSERT INTO t VALUES (100)"] * 3)
    shutil.copy(backup, lake.path)
    run_sql(lake, "SELECT 1", *["INSERT INTO t VALUES (0)"] * commits_since)
    # The first of the three could be a commit that lost a race.
    strays = assert_vacuum_refuses_and_verify_lists(folder, "a later version of the table")
    assert len(strays) == 2

    for file in strays:
        folder.store.delete_file(plain_path(file))
    run_sql(lake, "VACUUM t")
    assert folder.files() == folder.needed()
    assert lake.value("SELECT sum(n) FROM t") == 8


def table_of_pyiceberg(path):
    table = new_pyiceberg_table(path, pa.schema([("n", pa.int32())]))
    for n in range(3):
        table.append(pa.table({"n": pa.array([n], pa.int32())}))
    return table


def test_another_table_in_the_same_folder_stops_vacuum(lake):
    folder = rewritten_table(lake, properties="'comment' = 'defaults'")
    table_of_pyiceberg(Path(folder.path))
    assert len(assert_vacuum_refuses_and_verify_lists(folder, "another table's metadata")) == 3


def test_a_backup_and_another_table_beside_the_tables_own_folders_stay(lake):
    folder = rewritten_table(lake)
    own = folder.files()
    shutil.copytree(Path(folder.path, "metadata"), Path(folder.path, "backup"))
    table_of_pyiceberg(Path(folder.path, "inner"))
    theirs = folder.files() - own
    assert "expired 3 snapshots" in run_sql(lake, "VACUUM t")
    assert folder.files() == folder.needed() | theirs


def test_a_live_file_that_is_named_by_a_path_which_has_gone_stays(lake, tmp_path):
    run_sql(lake, f"CREATE TABLE t (n int) TBLPROPERTIES ({KEEP_NOTHING})")
    link = tmp_path / "link"
    link.symlink_to(TableFolder(lake, "t").path)
    edit_metadata(lake, "t", lambda table: table["properties"].update({"write.data.path": f"{link}/data"}))
    run_sql(lake, "INSERT INTO t VALUES (7)")
    link.rename(tmp_path / "away")
    run_sql(lake, "VACUUM t")
    (tmp_path / "away").rename(link)
    assert lake.column("FROM t") == [7]


@pytest.mark.parametrize(
    ("kind", "damage"),
    [("snap-", "cut"), ("snap-", "gone"), ("-m", "cut"), (".parquet", "gone"), (".parquet", "cut")],
)
def test_a_damaged_table_loses_nothing(lake, kind, damage):
    folder = rewritten_table(lake)
    table = load_table(lake, "t")
    snapshot = table.current_snapshot()
    (task,) = table.scan().plan_files()
    manifest = next(m for m in snapshot.manifests(table.io) if m.added_files_count)
    victim = Path(
        plain_path(
            {"snap-": snapshot.manifest_list, "-m": manifest.manifest_path}.get(kind, task.file.file_path)
        )
    )
    if damage == "gone":
        victim.unlink()
    else:
        victim.write_bytes(victim.read_bytes()[:-20])
    files = folder.files()
    said = lake.run("sql", "VACUUM t", status=1).stderr
    assert "nothing was removed" in said and victim.name in said
    assert folder.files() == files


def test_a_registered_table_is_refused_and_keeps_the_files_that_it_shares(lake, tmp_path):
    run_sql(lake, f"CREATE TABLE t (n int) TBLPROPERTIES ({KEEP_NOTHING})")
    shared = TableFolder(lake, "t").plant("data/shared.parquet")
    lake.run("sql", "--output", shared, "SELECT 7::int AS n")
    theirs = new_pyiceberg_table(tmp_path / "theirs", pa.schema([("n", pa.int32())]))
    theirs.add_files([shared])
    lake.run("table", "register", "other.t", theirs.metadata_location)
    assert "registered table" in lake.run("sql", "VACUUM other.t", status=1).stderr
    run_sql(lake, "VACUUM t")
    assert lake.value("SELECT n FROM other.t") == 7


def test_an_adopted_table_loses_no_file_outside_its_location(lake, tmp_path):
    outside = tmp_path / "theirs2.parquet"
    lake.run("sql", "--output", outside, "SELECT 7::int AS n")
    theirs = new_pyiceberg_table(tmp_path / "theirs", pa.schema([("n", pa.int32())]))
    theirs.add_files([str(outside)])
    theirs.append(pa.table({"n": pa.array([8], pa.int32())}))
    lake.run("table", "register", "--adopt", "other.t", theirs.metadata_location)
    run_sql(
        lake,
        f"ALTER TABLE other.t SET TBLPROPERTIES ({KEEP_NOTHING})",
        "DELETE FROM other.t",
        "VACUUM other.t",
    )
    assert list(tmp_path.rglob("*.parquet")) == [outside]
    lake.run("verify")
