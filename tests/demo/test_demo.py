import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from demo import story
from demo.intrusion import INTRUDER, LEAKING_PATH, STOLEN_ACCOUNT, STOLEN_BYTES
from demo.logs import write_logs
from support.lake import REPOSITORY, TARN, Lake
from support.server import serving


def run_demo(folder):
    command = [sys.executable, "-m", "demo", "--tarn", TARN, folder]
    return subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run_demo(folder)
    return Lake(folder / "lake")


def test_the_starter_rules_catch_each_stage_of_the_intrusion_and_nothing_else(shop):
    alerts = shop.sql("SELECT finding_info.title, ts FROM system.alerts ORDER BY ts, 1")
    assert [alert["title"] for alert in alerts] == [
        "Web firewall blocks one client again and again",
        "Web server gave out a file that holds secrets",
        "AWS user seen at a new address",
        "AWS key identified, then refused a change to IAM",
        "CloudTrail stopped or deleted",
        "Database or login port opened to the internet",
        "Over a gigabyte left for one outside address",
    ]
    assert all("2026-03-10T02:10" < alert["ts"] < "2026-03-10T03:15" for alert in alerts)


def test_the_firewall_log_singles_out_the_intruder(shop):
    first, second, _ = shop.sql(story.BLOCKED.sql)
    assert (first["client"], first["blocked"]) == (INTRUDER, 120)
    assert second["blocked"] < 10


def test_only_the_load_balancer_let_the_intruder_in(shop):
    rows = shop.sql(story.WAY_IN.sql)
    assert [(row["door"], row["path"]) for row in rows if row["status"] == 200] == [
        ("load balancer", LEAKING_PATH)
    ]
    assert sum(row["requests"] for row in rows if (row["door"], row["status"]) == ("cdn", 403)) == 120


def test_the_stolen_key_shows_in_cloudtrail(shop):
    rows = shop.sql(story.API_CALLS.sql)
    assert {row["account"] for row in rows} == {STOLEN_ACCOUNT}
    assert [(row["operation"], row["error"]) for row in rows] == [
        ("GetCallerIdentity", None),
        ("CreateUser", "AccessDenied"),
        ("StopLogging", "AccessDenied"),
        ("GetSecretValue", None),
        ("AuthorizeSecurityGroupIngress", None),
    ]


def test_the_flow_log_measures_the_theft(shop):
    assert shop.sql(story.DATA_OUT.sql)[0] == {"receiver": INTRUDER, "megabytes": STOLEN_BYTES / 1e6}


def test_the_responder_sees_only_blocked_requests_with_masked_addresses(shop):
    assert shop.sql(story.AUDITED.sql)[0]["row_count"] == 3
    rows = shop.acting_as("responder").sql("SELECT * FROM aws_waf")
    assert {(row["action"], row["src_endpoint"]["ip"][4:]) for row in rows} == {("Denied", "***")}


def test_it_ends_with_the_command_that_opens_the_console(tmp_path):
    program, _, folder, verb, *options = shlex.split(run_demo(tmp_path).splitlines()[-1])
    assert (program, verb) == (str(TARN), "serve")
    with serving(Lake(Path(folder)), options=options) as server:
        link = server.printed_link().split("link=")[1]
        assert server.client(None).post("/api/v1/sign-in", json={"link": link}).json()["principal"] == "admin"


def test_a_second_run_starts_afresh_and_shows_the_story(tmp_path):
    run_demo(tmp_path)
    output = run_demo(tmp_path)
    assert "AuthorizeSecurityGroupIngress" in output
    for source, records in write_logs(tmp_path / "expected").items():
        assert Lake(tmp_path / "lake").value(f"SELECT count(*) FROM {source}") == records
