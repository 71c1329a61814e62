"""The Sigma language through the program. tests/unit/detect has each modifier."""

import tarfile

from support.detect import backtest, call, ingest_calls, sigma, standings, write_rules


def test_every_published_rule_compiles(lake, corpus, tmp_path):
    with tarfile.open(corpus / "sigma" / "rules.tar.gz") as archive:
        archive.extractall(tmp_path / "published", filter="data")
    ingest_calls(lake, [call(0, "ListUsers")])
    found = standings(lake, tmp_path / "published")
    assert len(found) == len(list((tmp_path / "published").rglob("*.yml"))) > 3000
    assert [row for row in found.values() if row["state"] == "invalid"] == []


def test_the_pitfalls_of_other_products(lake, tmp_path):
    # The agents end in "ping" in UTF-16, at each offset in Base64.
    ingest_calls(
        lake,
        [
            call(0, "Get_100%", userAgent="-enc cABpAG4AZwA=", errorCode="null"),
            call(1, "GetX100Y", userAgent="-enc IABwAGkAbgBnAA==", errorCode="AccessDenied"),
            call(2, "get_100%", userAgent="-enc YQAgAHAAaQBuAGcA"),
        ],
    )
    unless = sigma("unless", {"awsRegion": "eu-west-1"})
    unless["detection"] |= {"filter": {"errorCode": "*"}, "condition": "selection and not filter"}
    rules = write_rules(
        tmp_path / "rules",
        unless,
        sigma("absent", {"errorCode": None}),
        sigma("literal", {"eventName": "GET_100%"}),
        sigma("regex", {"eventName|re": "^Get"}),
        sigma("chained", {"userAgent|wide|base64offset|contains": "ping"}),
    )
    matched = {}
    for row in backtest(lake, rules):
        matched.setdefault(row["rule_id"], set()).add(int(row["uid"][-1]))
    assert matched == {"unless": {2}, "absent": {2}, "literal": {0, 2}, "regex": {0, 1}, "chained": {0, 1, 2}}
