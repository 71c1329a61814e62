"""What an erasure syncs, so that no power cut brings back what it removed."""

from support.faults.sites import DiskSite
from support.upkeep import run_sql


def test_each_folder_is_synced_once_wherever_its_table_lies(tmp_path):
    site = DiskSite(tmp_path)
    run_sql(
        site.lake,
        "CREATE TABLE near (name string)",
        f"CREATE TABLE far (name string) LOCATION '{site.root}/far'",
        "CREATE VIEW names AS SELECT name FROM near",
        "INSERT INTO near VALUES ('mira')",
        "INSERT INTO far VALUES ('mira')",
    )
    idle = [folder.parent / "idle" for folder in site.root.rglob("metadata") if "system" not in folder.parts]
    for folder in idle:
        folder.mkdir()
    done, calls = site.survey(["erase", "--where", "name = 'mira'", "--yes"])
    assert done.returncode == 0, done.stderr
    synced = list(calls["power-cut"].values())
    assert [synced.count(f"sync {folder.relative_to(site.root)}") for folder in idle] == [1, 1]
