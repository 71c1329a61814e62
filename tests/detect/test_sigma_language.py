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


def test_a_long_keyword_is_found_wherever_the_row_keeps_it(lake, tmp_path):
    """Each runs alone, since an event that has any keyword takes no shortcut for the others."""
    event = call(0, "CreateAccessKey", "deploy-bot", requestParameters={"tags": [{"key": "cost\\centre"}]})
    ingest_calls(lake, [event, call(1, "ListUsers", resources=[{"ARN": "arn:aws:s3:::example-bucket"}])])
    present = [
        "createaccesskey",
        "DEPLOY-BOT",
        "cost\\centre",
        "192.0.2.10",
        "111122223333",
        "example-bucket",
    ]
    # Tarn's own words for the event are in its row, but were not in the record.
    absent = ["API Activity", "Success", "nowhere at all"]
    for number, word in enumerate([*present, *absent]):
        rule = sigma("word", [word])
        alone = backtest(lake, write_rules(tmp_path / f"alone{number}", rule))
        assert bool(alone) == (word in present), word
