"""A cursor keeps the snapshots that it needs, within bounds, and no others."""

import json
import time
from pathlib import Path

import pytest

from support.live import create, every_row, insert, matched, newly_matched, once, status, switch_on

CLEAN = "OPTIMIZE t REWRITE DATA USING BIN_PACK; VACUUM t;"


def watched(lake, cap=100):
    properties = f"'tarn.snapshots.max' = '{cap}', 'vacuum_max_snapshot_age_seconds' = '0'"
    lake.sql(f"{create()} ALTER TABLE t SET TBLPROPERTIES ({properties}); {insert(0)}")
    return switch_on(lake, every_row("t"))


def snapshots(lake):
    return lake.value('SELECT count(*) FROM "t$snapshots"')


def pins(lake):
    return lake.column("""SELECT name FROM "t$refs" WHERE name LIKE 'tarn-detection-%'""")


def data_files(lake):
    return list((lake.path / "warehouse/logs/t/data").rglob("*.parquet"))


def test_more_commits_than_the_cap_and_a_vacuum_while_nothing_runs(lake):
    watched(lake, cap=10)
    lake.sql("".join(insert(n) for n in range(1, 56)) + CLEAN + "DELETE FROM t WHERE n = 7;" + CLEAN)
    assert snapshots(lake) > 55
    assert newly_matched(lake) == [n for n in range(1, 56) if n != 7]
    lake.sql("VACUUM t")
    assert (snapshots(lake), len(data_files(lake)), len(pins(lake))) == (1, 1, 1)
    lake.run("verify")


def test_a_pin_moves_only_now_and_then_and_goes_with_its_rule(lake):
    watched(lake)
    lake.sql(insert(1))
    before = lake.metadata_location("logs.t")
    assert newly_matched(lake) == [1]
    assert lake.metadata_location("logs.t") == before
    (lake.path / "rules/rules.yml").unlink()
    assert once(lake) == {}
    assert pins(lake) == []
    assert [row["state"] for row in status(lake)] == ["off"]


def test_with_only_its_own_snapshot_left_a_cursor_compares_the_two_states(lake):
    watched(lake, cap=2)
    (pin,) = pins(lake)
    # As another engine's expiry leaves it: to that, a pin is a plain tag.
    lake.sql(f'ALTER TABLE t CREATE TAG plain; ALTER TABLE t DROP TAG "{pin}"')
    lake.sql(insert(1) + insert(2, 3) + "DELETE FROM t WHERE n = 2;" + CLEAN + insert(4))
    assert newly_matched(lake) == [1, 3, 4]
    assert [row["state"] for row in status(lake, "table")] == ["ok"]


def test_a_pin_that_is_far_behind_lets_the_cap_work_again(lake):
    watched(lake, cap=2)
    # As if 2,000 commits had come and gone.
    file = Path(lake.metadata_location("logs.t"))
    file.write_text(json.dumps(json.loads(file.read_text()) | {"last-sequence-number": 2000}))
    lake.sql(insert(1) + insert(2) + "OPTIMIZE t REWRITE DATA USING BIN_PACK;" + insert(3) + insert(4))
    assert snapshots(lake) == 3
    assert newly_matched(lake) == [1, 2, 3, 4]


def test_a_pin_lapses_and_the_loss_is_told(lake):
    watched(lake.configure(detect={"keep_history": "100ms"}))
    lake.sql(insert(1) + insert(2))
    time.sleep(0.2)
    lake.sql("VACUUM t")
    assert (snapshots(lake), pins(lake)) == (1, [])
    assert [row["state"] for row in status(lake, "table")] == ["history_lost"]
    assert "commits expired before the detector saw them" in lake.run("detect", "once").stderr
    assert matched(lake) == [1, 2]
    assert [(row["state"], row["commits_behind"]) for row in status(lake, "table")] == [("history_lost", 0)]
    assert "expired" not in lake.run("detect", "once").stderr


def test_a_pin_keeps_nothing_that_was_rolled_back(lake):
    watched(lake)
    undone = f"ALTER TABLE t CREATE TAG early; {insert(1)} ALTER TABLE t ROLLBACK TO TAG early;"
    lake.sql(f"{undone} ALTER TABLE t DROP TAG early; {insert(20)} VACUUM t")
    assert (snapshots(lake), len(data_files(lake))) == (2, 2)
    assert newly_matched(lake) == [20]


@pytest.mark.parametrize("expired", [False, True])
def test_a_pin_waits_from_the_commit_after_it_unless_another_engine_has_expired_that(lake, expired):
    watched(lake).sql(insert(1) + insert(2))
    file = Path(lake.metadata_location("logs.t"))
    metadata = json.loads(file.read_text())
    metadata["snapshots"][0]["timestamp-ms"] -= 6 * 86_400_000
    if expired:
        del metadata["snapshots"][1], metadata["snapshot-log"][:2]
    file.write_text(json.dumps(metadata))
    lake.sql("VACUUM t")
    assert (snapshots(lake), len(pins(lake))) == ((1, 0) if expired else (3, 1))


def test_an_erasure_reaches_pinned_snapshots(lake):
    watched(lake)
    lake.sql(insert(1, 2) + "DELETE FROM t WHERE n = 1")
    before = set(data_files(lake))
    lake.run("erase", "t", "--where", "n IN (0, 1)", "--yes")
    assert not before & set(data_files(lake))
    assert newly_matched(lake) == [2]
