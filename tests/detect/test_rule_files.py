"""`tarn detect run`, `check`, `test` and `init`, and the files that they read."""

import json

import pytest
import yaml

from support.detect import CLOUDTRAIL, backtest, call, ingest_calls, sigma, standings, time_at, write_rules
from support.lake import REPOSITORY, rows_of

STOP = sigma("stop", {"eventName": "StopLogging"}, id="id-1", level="High")


@pytest.fixture
def calls(lake):
    ingest_calls(lake, [call(5, "StopLogging", "adm_1"), call(0, "StopLogging"), call(9, "ListUsers")])
    return lake


def test_a_backtest_prints_each_match_in_order_and_stores_nothing(calls, tmp_path):
    rules = write_rules(tmp_path / "r", STOP)
    first, second = backtest(calls, rules)
    assert first == {
        "ts": time_at(0),
        "level": "high",
        "title": "stop",
        "table": "logs.aws_cloudtrail",
        "rule_id": "id-1",
        "uid": "StopLogging-raj-0",
        "fields": {"eventName": "StopLogging"},
    }
    assert second["ts"] == time_at(5)
    for report in ("--summary", "--alerts"):
        (row,) = backtest(calls, rules, report)
        assert (row["count"], row["first_seen"], row["last_seen"]) == (2, time_at(0), time_at(5))
    assert "alerts" not in calls.run("sql", "SHOW TABLES IN system", status=None).stdout
    assert calls.value("SELECT count(*) FROM system.audit WHERE action = 'backtest' AND row_count = 2") == 1


def test_rules_are_chosen_by_id_or_name(calls, tmp_path):
    rules = write_rules(tmp_path / "r", STOP, sigma("list", {"eventName": "ListUsers"}))
    assert [row["rule_id"] for row in backtest(calls, rules, "--rule", "list")] == ["list"]
    assert '"lost"' in calls.run("detect", "run", "--rules", rules, "--rule", "lost", status=1).stderr


@pytest.mark.parametrize(
    ("named", "logsource", "left"),
    [
        (["id-1"], CLOUDTRAIL, 1),
        (["stop"], {"product": "aws"}, 1),
        ("any", CLOUDTRAIL, 1),
        ("any", {"product": "okta"}, 2),
    ],
)
def test_a_filter_narrows_the_rules_that_it_names(calls, tmp_path, named, logsource, left):
    section = {
        "rules": named,
        "admins": {"userIdentity.userName|startswith": "adm_"},
        "condition": "not admins",
    }
    rules = write_rules(tmp_path / "r", STOP)
    write_rules(rules, {"title": "f", "logsource": logsource, "filter": section}, file="tuning.yaml")
    assert len(backtest(calls, rules)) == left
    assert ("tuning" in standings(calls, rules)) == (left == 2)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("title: [", "is not YAML"),
        ("title: x\n---\n,", "line 3 is not YAML"),
        ("# nothing\n", "holds no rule"),
        ("- a\n", "must be a map"),
        ("title: x\n", "just one of"),
        ("action: global\ndetection: {}\n", "Sigma 1"),
        ("detection: {a: {b: c}, condition: a}\n", "`logsource`"),
        (yaml.safe_dump(STOP), "same id"),
        (yaml.safe_dump(STOP | {"id": "2", "level": "severe"}), "`level` must be"),
        (yaml.safe_dump(STOP | {"id": "2", "tags": {"a": 1}}), "`tags` must be"),
        ("#" * (4 * 2**20 + 1), "longer than 4"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_and_the_other_rules_still_run(calls, tmp_path, text, reason):
    rules = write_rules(tmp_path / "r", STOP)
    (rules / "z.yml").write_text(text)
    done = calls.run("detect", "run", "--rules", rules, "--format", "jsonl", status=3)
    assert len(done.stdout.splitlines()) == 2
    assert "z.yml" in done.stderr
    assert reason in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_rule_saved_on_windows_runs(calls, tmp_path, encoding):
    file = tmp_path / "Stop.YML"
    file.write_text("---\n" + yaml.safe_dump(STOP) + "---\n", encoding=encoding, newline="\r\n")
    assert len(backtest(calls, file)) == 2


def test_a_stray_comma_in_the_settings_is_named(calls):
    (calls.path / "tarn.yml").write_text("{detect: {}},\n")
    assert "tarn.yml:1: not valid YAML" in calls.run("detect", "check", status=1).stderr


def test_check_needs_no_lake_and_makes_none(lake, tmp_path):
    rules = write_rules(tmp_path / "r", STOP, sigma("odd", {"a": 1}, {"product": "toaster"}))
    assert {key: row["state"] for key, row in standings(lake, rules).items()} == {
        "id-1": "no_table",
        "odd": "no_source",
    }
    assert not lake.path.exists()


def test_a_backtest_sees_only_the_callers_cells(calls, tmp_path):
    calls.sql("""
        CREATE USER mira; GRANT POLICY query TO mira;
        CREATE DATA FILTER own ON aws_cloudtrail ROWS WHERE actor.user.name = 'raj';
        GRANT SELECT ON aws_cloudtrail USING FILTER own TO mira""")
    mira = calls.acting_as("mira")
    rules = write_rules(calls.path / "rules", STOP)
    assert [row["ts"] for row in backtest(mira, rules)] == [time_at(0)]
    assert "PERMISSION_DENIED" in mira.run("detect", "check", status=1).stderr


def outcomes_of(lake, rules, samples, status):
    (rules / "rules.test.yml").write_text(yaml.safe_dump(samples))
    return [
        row["problem"]
        for row in rows_of(lake, "detect", "test", "--rules", rules / "rules.yml", status=status)
    ]


def test_samples_pass_and_fail_by_their_matches(lake, tmp_path):
    rules = write_rules(tmp_path / "r", STOP)
    expectations = [
        (True, "StopLogging"),
        (False, "X"),
        (2, "StopLogging"),
        (True, "X"),
        (False, "StopLogging"),
    ]
    cases = [{"matches": matches, "events": [call(0, name)]} for matches, name in expectations]
    for source in ({}, {"source": "aws_cloudtrail"}):
        problems = outcomes_of(lake, rules, source | {"cases": cases}, 1)
        assert [bool(problem) for problem in problems] == [False, False, True, True, True]
    assert not lake.path.exists()


@pytest.mark.parametrize(
    ("samples", "problem"),
    [
        (
            {"source": "aws_cloudtrail", "cases": [{"matches": False, "events": [{"eventName": "X"}]}]},
            "stored 0 of 1",
        ),
        (
            {
                "source": "okta",
                "cases": [{"matches": False, "events": [json.dumps({"published": time_at(0)})]}],
            },
            "does not run",
        ),
        ({"cases": [{"events": [{}]}]}, "needs `matches`"),
        ({"case": []}, "did you mean 'cases'"),
    ],
)
def test_a_sample_that_proves_nothing_fails(lake, tmp_path, samples, problem):
    (found,) = outcomes_of(lake, write_rules(tmp_path / "r", STOP), samples, 1)
    assert problem in found


def test_each_starter_rule_passes_a_matching_and_a_quiet_sample(lake):
    lake.run("detect", "init")
    outcomes = rows_of(lake, "detect", "test")
    assert {row["outcome"] for row in outcomes} == {"passed"}
    rules = [file for file in (REPOSITORY / "rules").iterdir() if ".test." not in file.name]
    assert {row["file"] for row in outcomes} == {f"starter/{file.name}" for file in rules}
    for file in rules:
        cases = yaml.safe_load(file.with_suffix(".test.yml").read_text())["cases"]
        assert {bool(case["matches"]) for case in cases} == {True, False}, file


def test_init_keeps_an_edited_rule(lake):
    lake.run("detect", "init")
    edited = lake.path / "rules" / "starter" / "aws_root_used.yml"
    edited.write_text("mine")
    assert "kept 20" in lake.run("detect", "init").stderr
    assert edited.read_text() == "mine"
