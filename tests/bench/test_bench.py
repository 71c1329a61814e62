"""The benchmark's verdicts can fail, and its inputs are what their truth says."""

import gzip
import json
import math
import sys
from pathlib import Path

import pytest

from bench import alerting, console, governance, lakehouse, limits, programs, scaling, serve, sigma
from bench.compare import compare_ingest
from bench.inputs import CASES, Inputs, read_truth
from bench.lakehouse import TASKS, run_task
from bench.process import Caps, measure
from bench.results import MAIN_TARGETS, Comparison, Result, table
from bench.task import Bench
from support.lake import TARN

ROOMY = Caps(memory=2**40, seconds=600)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return Inputs(tmp_path_factory.mktemp("inputs"), scale=0.0003, workload=None, given={})


def run_tarn(case, source, folder):
    return compare_ingest(case, [programs.tarn(TARN, case)], source, folder, 1, ROOMY).results[0]


@pytest.mark.parametrize(
    "name",
    [
        "cloudtrail-single",
        "vpcflow-single",
        "cloudtrail-scatter",
        "zeek",
        "zeek-json",
        "windows",
        "custom-json",
    ],
)
def test_tarn_gives_the_true_answers(inputs, tmp_path, name):
    result = run_tarn(CASES[name], inputs.folder(CASES[name]), tmp_path)
    assert (result.failure, result.wrong, result.files_an_hour) == ("", "", 1)


# These take their answers from DuckDB, which only the benchmarks' own environment has.
@pytest.mark.parametrize("task", [task for task in TASKS if task not in ("needle", "queries", "queries-s3")])
def test_each_task_finds_the_right_rows_and_files(request, tmp_path, monkeypatch, task):
    if task == "sigma":
        request.getfixturevalue("corpus")
    monkeypatch.setattr(lakehouse, "PLANNING_TARGET_MS", math.inf)
    monkeypatch.setattr(governance, "SLOWDOWN_TARGET", math.inf)
    monkeypatch.setattr(governance, "DECISION_TARGET_MS", math.inf)
    monkeypatch.setattr(alerting, "TARGET_SECONDS", math.inf)
    monkeypatch.setattr(console, "FRAME_TARGET_MS", math.inf)
    monkeypatch.setattr(sigma, "TARGET_EVENTS_A_SECOND", 0)
    monkeypatch.setattr(serve, "RATE_TARGET", 0)
    monkeypatch.setattr(serve, "DELAY_TARGET_SECONDS", math.inf)
    monkeypatch.setattr(serve, "GROWTH_TARGET", math.inf)
    monkeypatch.setattr(scaling, "THREADS_TARGET", 0)
    monkeypatch.setattr(scaling, "TENFOLD_TIME_TARGET", math.inf)
    monkeypatch.setattr(scaling, "FLAT_TARGET", math.inf)
    monkeypatch.setattr(limits, "MEMORY_CAP", ROOMY.memory)
    findings = run_task(task, Bench(TARN, tmp_path, ROOMY, scale=0.003))
    assert {finding.missed for finding in findings} == {""}


def test_a_task_that_fails_or_misses_its_target_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(lakehouse, "PLANNING_TARGET_MS", 0)
    assert run_task("year-of-hours", Bench(TARN, tmp_path, ROOMY, scale=0.001))[0].missed == "over 0 ms"
    assert run_task("tiny-files", Bench(Path("/bin/false"), tmp_path, ROOMY, scale=0.001))[0].missed


def test_a_wrong_answer_is_caught(inputs, tmp_path):
    source, altered = inputs.folder(CASES["vpcflow"]), tmp_path / "altered"
    altered.mkdir()
    (altered / "logs").symlink_to(source / "logs")
    truth = read_truth(source)
    (altered / "truth.json").write_text(json.dumps(truth | {"bytes": truth["bytes"] + 1}))
    assert (
        run_tarn(CASES["vpcflow"], altered, tmp_path).wrong
        == f"bytes is {truth['bytes']}, not {truth['bytes'] + 1}"
    )


def test_the_single_file_is_one_array_of_the_full_size(inputs):
    folder = inputs.folder(CASES["cloudtrail-single"])
    (file,) = (folder / "logs").iterdir()
    data = gzip.decompress(file.read_bytes())
    assert len(data) == read_truth(folder)["raw_bytes"] >= 5e9 * inputs.scale
    assert len(json.loads(data)["Records"]) == read_truth(folder)["events"]


@pytest.mark.parametrize(
    ("tarn", "peer", "problem"),
    [
        ({}, {}, None),
        ({}, {"seconds": [0.1], "failure": "out of memory"}, None),
        ({"seconds": [1, 3, 3]}, {}, "0.67 times the speed"),
        ({"peak_rss": 2**30 + 2**20}, {}, "1,025 MiB"),
        ({"files_an_hour": 3.5}, {}, "3.5 files an hour"),
        ({"failure": "exit status 1"}, {}, "tarn failed"),
        ({}, {"wrong": "events is 1, not 2"}, "duckdb answered wrongly"),
    ],
)
def test_verdicts(tarn, peer, problem):
    results = [Result("tarn", **{"seconds": [1]} | tarn), Result("duckdb", **{"seconds": [2]} | peer)]
    comparison = Comparison("case", [*results, Result("clickhouse", [9])])
    assert [problem in found for found in comparison.problems()] == ([True] if problem else [])
    assert all(result.failure in table([comparison]) for result in results)


@pytest.mark.parametrize(
    ("tarn", "problem"),
    [
        ({}, None),
        ({"seconds": [1.1]}, "1.82 times"),
        ({"peak_rss": 2**29 + 1}, "over 512"),
        ({"data_bytes": 11}, "1.10"),
    ],
)
def test_the_main_cases_have_stricter_targets(tarn, problem):
    results = [
        Result("tarn", **{"seconds": [1], "data_bytes": 10} | tarn),
        Result("duckdb", [2], data_bytes=20),
    ]
    comparison = Comparison(
        "case", [*results, Result("clickhouse", [9], data_bytes=10)], targets=MAIN_TARGETS
    )
    assert [problem in found for found in comparison.problems()] == ([True] if problem else [])


@pytest.mark.parametrize(
    ("code", "caps", "failure"),
    [
        ("import signal; held = b'x' * 2**27; signal.pause()", Caps(2**26, 600), "memory cap"),
        ("import signal; signal.pause()", Caps(2**40, 0.1), "time cap"),
        ("raise SystemExit('no such setting')", ROOMY, "exit status 1: no such setting"),
    ],
)
def test_a_failing_process_is_reported(tmp_path, code, caps, failure):
    assert failure in measure([sys.executable, "-c", code], tmp_path, caps).failure
