"""What each release stored opens whole, answers as it did, and can be worked on."""

import json
import tarfile
from pathlib import Path

import pytest

from support.lake import Lake
from support.pushing import flow

FIXTURES = sorted(Path(__file__).parent.glob("*.tar.xz"))


def test_there_are_fixtures():
    assert FIXTURES


@pytest.mark.parametrize("kept_as", ["lake", "backup"])
@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_an_earlier_lake_opens_whole(fixture, kept_as, tmp_path):
    with tarfile.open(fixture) as archive:
        archive.extractall(tmp_path, filter="data")
    lake = Lake(tmp_path / "lake")
    if kept_as == "backup":
        lake = Lake(tmp_path / "restored")
        lake.run("restore", tmp_path / "backup")

    def assert_same_answers():
        lake.run("verify")
        for answer in json.loads((tmp_path / "answers.json").read_text()):
            asker = lake.acting_as(answer["as"]) if answer["as"] else lake
            assert asker.sql(answer["sql"]) == answer["rows"], answer["sql"]

    assert_same_answers()
    for source in ("aws_vpcflow", "aws_cloudtrail"):
        assert lake.ingest(source, tmp_path / source)["records"] == 0
    lake.run("detect", "once")
    lake.run("maintain")
    assert_same_answers()
    summary = lake.ingest("aws_vpcflow", "-", stdin=f"{flow(3)}\n{flow(4)}\n".encode())
    assert (summary["stored"], summary["dropped"]) == (1, 1), "the erased flow must stay suppressed"
