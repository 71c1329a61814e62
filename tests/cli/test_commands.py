import csv
import io
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from support.lake import TARN


def test_options_work_before_and_after_the_command(loaded, tmp_path):
    sql = "SELECT count(*) AS n FROM aws_vpcflow"
    for args, env in [
        (["--lake", loaded.path, "--format", "csv", "sql", sql], {}),
        (["sql", sql, "--format=csv", "--lake", loaded.path], {"TARN_LAKE": "elsewhere"}),
        (["--format", "json", "sql", "--format", "csv", sql], {"TARN_LAKE": str(loaded.path)}),
    ]:
        assert subprocess.check_output([TARN, *args], env=loaded.env | env, cwd="/") == b"n\n24\n"
    assert subprocess.check_output([TARN, "sql", sql, "--format=csv"], env={}, cwd=tmp_path) == b"n\n24\n"


@pytest.mark.parametrize(
    "args",
    [
        [],
        ["nonsense"],
        ["table"],
        ["ingest", "aws_vpcflow"],
        ["ingest", "no_such_source", "-"],
        ["ingest", "aws_vpcflow", "-", "--threads", "0"],
        ["ingest", "aws_vpcflow", "-", "--format", "parquet"],
        ["sql", "SELECT 1", "--format", "xml"],
        ["sql", "SELECT 1", "-f", "x.sql"],
        ["sql", "SELECT", "1"],
        ["sql", "SELECT 1", "--output", "no-extension"],
    ],
)
def test_wrong_usage_exits_2_and_creates_nothing(lake, args):
    done = lake.run(*args, status=2)
    assert done.stderr and not done.stdout
    assert not lake.path.exists()


def test_reading_creates_no_lake(lake):
    assert re.fullmatch(r"tarn \d+\.\d+\.\d+\n", lake.run("--version").stdout)
    assert "Examples:" in lake.run("ingest", "--help").stdout
    assert "aws_cloudtrail" in [
        row["name"] for row in json.loads(lake.run("sources", "--format=json").stdout)
    ]
    assert lake.value("SELECT 1") == 1
    for args in (["sql", "FROM aws_waf"], ["table", "metadata-location", "logs.aws_waf"]):
        assert f"there is no lake at {lake.path}" in lake.run(*args, status=1).stderr
    assert not lake.path.exists()


def test_the_summary_of_an_ingest(lake, flows):
    done = lake.run("ingest", "aws_vpcflow", flows, "--threads", "1")
    assert "Stored 24 events in logs.aws_vpcflow" in done.stdout
    assert done.stderr == ""
    again = {"files": 1, "skipped_files": 1, "failed_files": 0, "records": 0}
    again |= {"stored": 0, "quarantined": 0, "dropped": 0, "duplicates": 0}
    assert lake.ingest("aws_vpcflow", flows) == again
    (row,) = csv.DictReader(io.StringIO(lake.run("ingest", "aws_vpcflow", flows, "--format=csv").stdout))
    assert row == {name: str(count) for name, count in again.items()}


def test_fields_name_the_columns_of_standard_input(lake):
    lake.ingest("aws_vpcflow", "-", "--fields", "srcaddr start", stdin=b"192.0.2.9 1767225600\n")
    assert lake.value("SELECT src_endpoint.ip FROM aws_vpcflow") == "192.0.2.9"


def test_rejected_input_is_named_safely_and_exits_3(lake, flows, tmp_path):
    lake.path = tmp_path / "it's a lake"
    flows.write_text(flows.read_text() + "never 192.0.2.1 198.51.100.1 443 1 ACCEPT\n")
    broken = tmp_path / "evil\x1b[2J\nfailed: forged.gz"
    broken.write_bytes(b"\x1f\x8b\x08\x00")
    done = lake.run("ingest", "aws_vpcflow", flows, broken, status=3)
    assert "1 quarantined" in done.stdout and "1 failed" in done.stdout
    assert r"evil\x1B[2J\nfailed: forged.gz: " in done.stderr
    assert "\x1b" not in done.stderr

    _, *suggested = shlex.split(done.stderr.split("see them with: ")[1])
    assert "never 192.0.2.1" in subprocess.check_output([TARN, *suggested], env=lake.env, text=True)


def test_sql_comes_from_an_argument_a_file_or_standard_input(lake, tmp_path):
    script = "-- two results\nSELECT 1 AS a;\nSELECT ';' AS b;\n"
    file = tmp_path / "script.sql"
    file.write_text(script)
    for args in ([script], ["-f", file], ["-f", "-"], []):
        assert (
            lake.run("sql", "--format=jsonl", *args, stdin=script.encode()).stdout == '{"a":1}\n{"b":";"}\n'
        )
    assert "No such file" in lake.run("sql", "-f", tmp_path / "missing.sql", status=1).stderr


def test_a_script_stops_at_its_first_error(lake):
    done = lake.run("sql", "--format=csv", "SELECT 1 AS a;\nSELECT error(chr(27));\nSELECT 3", status=1)
    assert done.stdout == "a\n1\n"
    assert done.stderr == "error [QUERY_FAILED]: in the statement at line 2: \\x1B\n"


def test_endless_sql_is_refused_and_the_limit_can_be_raised(lake):
    assert "limits.sql_size" in lake.run("sql", "-f", "/dev/zero", status=1).stderr
    long = b"SELECT 1 AS n" + b" " * 2**20
    assert "1 MiB" in lake.run("sql", stdin=long, status=1).stderr
    assert (
        lake.configure(limits={"sql_size": "2MB"}).run("sql", "--format=csv", stdin=long).stdout == "n\n1\n"
    )


def test_stats_end_standard_error(loaded):
    _, stats = loaded.sql_with_stats("SELECT ts FROM aws_vpcflow WHERE ts < '2026-01-01 02:00:00'")
    assert list(stats) == ["bytes_scanned", "files_scanned", "files_total", "planning_ms", "execution_ms"]
    assert (stats["files_scanned"], stats["files_total"]) == (2, 24)
    assert stats["bytes_scanned"] > 0


def test_sql_ignores_the_machines_zone_and_locale(loaded):
    loaded.env |= {"TZ": "Asia/Bangkok", "LC_ALL": "th_TH.UTF-8"}
    row = {"first": "2026-01-01T00:00:00Z", "year": 2026, "hour": 0, "text": "é"}
    assert loaded.sql(
        "SELECT min(ts) AS first, year(first) AS year, hour(first) AS hour, 'é' AS text FROM aws_vpcflow"
    ) == [row]


def test_a_closed_pipe_ends_the_query_quietly(lake):
    command = lake.command("sql", "FROM range(1000000000000)")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=lake.env) as process:
        assert process.stdout.readline().strip() == b"range"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    "args", [["sql", "SELECT 1"], ["sql", "SELECT 1", "--format=parquet"], ["sources"], ["--help"]]
)
def test_a_full_disk_is_a_failure(lake, args):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(lake.command(*args), stdout=full, stderr=subprocess.PIPE, env=lake.env)
    assert done.returncode == 1
    assert b"No space left" in done.stderr


@pytest.mark.parametrize("format_name", ["table", "json"])
def test_results_stream_in_bounded_memory(lake, format_name):
    command = lake.command(
        "sql", "--format", format_name, "SELECT range || repeat('x', 300) FROM range(1000000)"
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=lake.env) as process:
        printed = 0
        while printed < 280 * 2**20:
            block = process.stdout.read(2**20)
            assert block
            printed += len(block)
        status = Path(f"/proc/{process.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) < 200 * 1024


def test_a_closed_standard_output_is_a_failure(lake, flows):
    command = lake.command("ingest", "aws_vpcflow", flows)
    done = subprocess.run(command, preexec_fn=lambda: os.close(1), stderr=subprocess.PIPE, env=lake.env)
    assert done.returncode == 1 and b"standard output" in done.stderr
    assert lake.value("SELECT count(*) FROM aws_vpcflow") == 24


def test_the_table_command_takes_an_option_on_both_sides_of_its_verb(lake):
    lake.run("sql", "CREATE TABLE t (a int)")
    done = lake.run("table", "--format", "csv", "metadata-location", "--format", "jsonl", "logs.t")
    assert json.loads(done.stdout) == {"metadata_location": lake.metadata_location("logs.t")}
