"""SigmaHQ's rules, unedited, on the built-in sources."""

from collections import Counter
from datetime import datetime
from pathlib import Path

import yaml

from support.detect import backtest, standings
from support.sigma_corpus import flat_windows, json_values, published, text_of, unpack

CASES = Path(__file__).parents[1] / "sources" / "cases"

# The log sources that are the logs of a built-in source, by what docs/sources.md says that each reads.
PRODUCTS = {"windows", "linux", "aws", "gcp", "github", "kubernetes", "m365", "okta", "zeek"}
SERVICES = {"signinlogs", "auditlogs", "riskdetection", "pim", "duo", "apache", "nginx"}
CATEGORIES = {"dns", "proxy", "webserver", "firewall"}
SOURCES = """windows auditd syslog aws_cloudtrail gcp google_workspace github_audit k8s_audit m365 okta zeek
    entra duo nginx palo_alto"""


def is_built_in(rule):
    product, category, service = rule.logsource
    return product in PRODUCTS or service in SERVICES or category in CATEGORIES


def test_each_regression_case_matches_as_often_as_it_says(lake, corpus, tmp_path):
    rules = {rule.id: rule for rule in published(corpus)}
    cases = [
        (info["rule_metadata"][0]["id"], file.parent / Path(test["path"]).with_suffix(".json").name, test)
        for file in sorted((corpus / "sigma" / "regression").rglob("info.yml"))
        for info in [yaml.safe_load(file.read_text())]
        for test in info["regression_tests_info"]
    ]
    in_archive = [case for case in cases if case[0] in rules]
    assert len(in_archive) >= len(cases) - 1 > 100
    lake.ingest("windows", *(file for _, file, _ in in_archive))
    folder = unpack([rules[rule] for rule, _, _ in in_archive], tmp_path / "rules")
    # Cases share some events.
    matched = {
        (row["rule_id"], datetime.fromisoformat(row["ts"]), row["uid"].split("/")[0])
        for row in backtest(lake, folder)
    }
    wrong = {}
    for rule, file, test in in_archive:
        count = sum(
            (rule, datetime.fromisoformat(event["TimeCreated"]), event["EventRecordID"]) in matched
            for event in map(flat_windows, json_values(text_of(file)))
        )
        if count != test.get("match_count", max(count, 1)):
            wrong[Path(rules[rule].path).stem] = count
    # These two say 1, but each of their events sets a value that the rule names.
    assert wrong == {"registry_set_change_security_zones": 3, "registry_set_disable_administrative_share": 2}


def test_95_percent_of_the_rules_for_built_in_logs_run(lake, corpus, tmp_path):
    for source in SOURCES.split():
        folder = tmp_path / source
        folder.mkdir()
        for name, case in yaml.safe_load((CASES / f"{source}.yml").read_text())["cases"].items():
            (folder / case.get("file_name", f"{name}.log")).write_text(case["input"])
        lake.ingest(source, folder, status=None)
    rules = published(corpus)
    found = standings(lake, unpack(rules, tmp_path / "rules"))
    states = Counter(found[rule.id]["state"] for rule in rules if is_built_in(rule))
    assert states.total() > 2800
    assert states["runs"] >= 0.95 * states.total(), states
    assert [row for row in found.values() if row["state"] != "runs" and not row["reason"]] == []
    assert [row for row in found.values() if "mistake" in (row["reason"] or "")] == []
    # No published rule reads a field that a row could confuse with another.
    assert {row["reason"] for row in found.values() if "do not tell" in (row["reason"] or "")} == set()
