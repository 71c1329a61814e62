import json
import resource
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FAILS_LATE = "SELECT CASE WHEN range < 900000 THEN range ELSE error('late') END FROM range(1000000)"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def test_parquet_keeps_types_and_nesting(loaded, folder):
    sql = "FROM aws_vpcflow ORDER BY ts DESC"
    assert loaded.run("sql", sql, "--output", folder / "flows.parquet").stdout == ""
    table = pq.read_table(folder / "flows.parquet")
    assert table.schema.field("ts").type == pa.timestamp("us", "UTC")
    assert table.drop_columns("ts").to_pylist() == loaded.sql(f"SELECT * EXCLUDE ts {sql}")

    piped = subprocess.check_output(loaded.command("sql", sql, "--format=parquet"), env=loaded.env)
    assert pq.read_table(pa.BufferReader(piped)) == table


def test_the_format_comes_from_the_option_or_else_the_name(lake, folder):
    lake.run("sql", "SELECT 1 AS n", "-o", folder / "a.CSV")
    lake.run("sql", "SELECT 1 AS n", "-o", folder / "b.csv", "--format=json")
    lake.run("sql", "SELECT 1 AS n WHERE false", "-o", folder / "c.parquet")
    assert (folder / "a.CSV").read_text() == "n\n1\n"
    assert json.loads((folder / "b.csv").read_text()) == [{"n": 1}]
    assert pq.read_table(folder / "c.parquet").to_pydict() == {"n": []}


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
def test_a_failed_export_leaves_things_as_they_were(lake, folder, name):
    lake.run("sql", FAILS_LATE, "-o", folder / name, status=1)
    assert list(folder.iterdir()) == []

    (folder / name).write_text("earlier")
    done = subprocess.run(
        lake.command("sql", "SELECT hash(range) FROM range(100000)", "-o", folder / name),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        env=lake.env,
    )
    assert done.returncode == 1 and name.encode() in done.stderr
    assert [file.read_text() for file in folder.iterdir()] == ["earlier"]


def test_replacing_a_file_keeps_its_mode_and_links_to_it(lake, folder):
    (folder / "private.csv").touch(0o600)
    (folder / "link.csv").symlink_to("private.csv")
    lake.run("sql", "SELECT 1 AS n", "-o", folder / "link.csv")
    assert (folder / "private.csv").read_text() == "n\n1\n"
    assert (folder / "private.csv").stat().st_mode & 0o777 == 0o600


def test_parquet_keeps_128_bit_integers_exact(lake, folder):
    odd = 2**53 + 1
    sql = f"""SELECT range AS n, sum({odd} + range) AS n, [{{'s': sum({odd})}}] AS nested,
              {odd}::UHUGEINT AS u FROM range(3) GROUP BY range ORDER BY range DESC"""
    lake.run("sql", sql, "-o", folder / "sums.parquet")
    assert pq.read_table(folder / "sums.parquet").to_pylist() == [
        {"n": n, "n_1": odd + n, "nested": [{"s": odd}], "u": odd} for n in (2, 1, 0)
    ]
    lake.run("sql", f"SELECT {10**38}::HUGEINT", "-o", folder / "wide.parquet", status=1)
    assert not (folder / "wide.parquet").exists()


def test_an_export_points_at_a_mistake_in_its_query(lake, folder):
    done = lake.run("sql", "SELECT nope FROM range(1)", "-o", folder / "a.parquet", status=1)
    assert "[INVALID_SQL]" in done.stderr and "LINE 1: SELECT nope" in done.stderr
