"""`tarn detect run` and `check` against a server, with rules that a principal sends."""

import pytest
import yaml

from support.detect import backtest, call, ingest_calls, sigma, standings, time_at, write_rules
from support.lake import Lake, rows_of
from support.server import serving

STOP = sigma("stop", {"eventName": "StopLogging"})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("rules") / "lake")
    ingest_calls(lake, [call(0, "StopLogging", "zoë"), call(5, "StopLogging"), call(9, "ListUsers")])
    lake.sql("CREATE USER mira; GRANT POLICY query TO mira; GRANT SELECT ON aws_cloudtrail TO mira")
    with serving(lake) as running:
        yield running


def sql(name, query="SELECT ts FROM new_events", table="aws_cloudtrail"):
    return {"name": name, "table": table, "sql": query}


def send(server, *texts, verb="check"):
    files = [{"name": f"r{n}.yml", "text": text} for n, text in enumerate(texts)]
    return server.client("mira").post(f"/api/v1/detect/{verb}", json={"files": files})


def test_a_server_answers_as_the_folder_does(server, tmp_path):
    rules = write_rules(tmp_path, STOP, sql("all"))
    remote = server.cli("mira")
    for options in ([], ["--alerts"], ["--summary"], ["--since", time_at(5), "--rule", "stop"]):
        assert backtest(remote, rules, *options) == backtest(server.lake, rules, *options) != []
    (rules / "bad.yml").write_text("title: [")
    assert standings(remote, rules, status=3) == standings(server.lake, rules, status=3)
    assert "bad.yml" in remote.run("detect", "run", "--rules", rules, status=3).stderr
    assert "PERMISSION_DENIED" in remote.run("detect", "run", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_a_file_need_not_be_utf8(server, tmp_path, encoding):
    text = yaml.safe_dump(sigma("café", {"userIdentity.userName": "zoë"}), allow_unicode=True)
    (tmp_path / "r.yml").write_text(text, encoding=encoding)
    for lake in (server.lake, server.cli("mira")):
        assert [(row["title"], row["ts"]) for row in backtest(lake, tmp_path)] == [("café", time_at(0))]


def test_a_hidden_table_looks_absent(server, tmp_path):
    rules = write_rules(
        tmp_path,
        sql("own", table="okta"),
        sql("class", table="ocsf.events"),
        sql("lookup", "SELECT e.ts FROM new_events e, okta"),
        sql("near", "SELECT e.ts FROM new_events e, oktaa"),
        sigma("source", {"eventType": "x"}, {"product": "okta", "service": "okta"}),
        sigma("table", {"class_uid": 1}, {"product": "tarn", "service": "okta"}),
    )
    remote = server.cli("mira")

    def answers():
        run = remote.run("detect", "run", "--rules", rules)
        return rows_of(remote, "detect", "check", "--rules", rules), run.stdout, run.stderr

    absent = answers()
    server.lake.ingest("okta", "-", stdin=b'{"published": "2026-03-10T09:00:00Z", "eventType": "x"}\n')
    assert answers() == absent


def test_a_rule_that_fails_keeps_no_other_from_running(server, tmp_path):
    failing = sql("cast", "SELECT ts, CAST(api.operation AS int) AS n FROM new_events")
    rules = write_rules(tmp_path, failing, sql("all"))
    done = server.cli("mira").run("detect", "run", "--rules", rules, "--format", "jsonl", status=3)
    assert len(done.stdout.splitlines()) == 3
    assert "rule cast failed" in done.stderr


ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
CORRELATION = "correlation: {type: event_count, rules: stop, timespan: 1m, condition: {gte: 2}}\n---\n"
LONG = yaml.safe_dump(sigma("stop", {"eventName": "x" * 500_000}))


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["#" * (2**20 + 1)], "longer than 1"),
        (["a0: &a0 x\n" + ALIASES], "of memory"),
        ([yaml.safe_dump(STOP), CORRELATION * 1000], "of memory"),
        ([LONG, CORRELATION * 400], "of memory"),
    ],
    ids=["length", "aliases", "detectors", "copies"],
)
def test_rules_that_cost_too_much_are_refused(server, texts, words):
    for verb in ("check", "run"):
        error = send(server, *texts, verb=verb).json()["error"]
        assert error["code"] == "LIMIT_EXCEEDED" and words in error["message"]


def test_odd_yaml_is_only_invalid(server):
    texts = [",", "a: 1\n---\n[a],", "[" * 5000, "&a {detection: *a, logsource: *a}", "&a {correlation: *a}"]
    texts += ["correlation: {rules: {a: b}}", "correlation: {rules: [[a]]}", "? [a]\n: b\nsql: [c]", "\0"]
    rules = send(server, *texts).json()["rules"]
    assert [rule["state"] for rule in rules] == ["invalid"] * len(texts)
