"""What alerts copied goes when its events do, and the alerts stay."""

from datetime import UTC, datetime, timedelta

import pytest

from support.alerts import alerts, arrive, shown, watch
from support.detect import call, sigma
from support.lake import rows_of
from support.traces import erase, traces

USER = "userIdentity.userName"
RULES = [
    sigma("logins", {"eventName": "Login"}, alert={"dedup": USER, "title": f"{{{USER}}}", "window": "30d"}),
    sigma("waiting", {"eventName": "Login"}, alert={"dedup": USER, "threshold": 9}),
]


def login(days_ago, user):
    return call(0, "Login", user, start=datetime.now(UTC) - timedelta(days=days_ago))


def retention(lake, *args):
    tasks = rows_of(lake, "maintain", *args)
    return [
        task["detail"] for task in tasks if (task["table"], task["task"]) == ("system.alerts", "retention")
    ]


@pytest.fixture
def aged(lake):
    watch(lake, *RULES)
    arrive(lake, [login(50, "mirabel"), login(49, "mirabel"), login(40, "raj"), login(20, "raj")])
    return lake


def test_matches_follow_their_tables_retention(aged):
    hers, his = alerts(aged)
    aged.run("alerts", "close", hers["id"], "-m", "Harmless")
    assert retention(aged) == []
    aged.sql("ALTER TABLE aws_cloudtrail SET TBLPROPERTIES ('tarn.retention.days' = '30')")
    assert retention(aged, "--dry-run") == ["drop 5 matches, and what 1 alert copied"]
    assert retention(aged, "aws_cloudtrail") == []
    assert retention(aged) == ["dropped 5 matches, and what 1 alert copied"]
    assert retention(aged) == []

    assert alerts(aged) == [hers | {"title": "logins", "status": "resolved"}, his]
    assert "mirabel" not in str(aged.sql("FROM system.alerts") + aged.sql("FROM system.alert_events"))
    left = shown(aged, hers["id"])
    assert [entry["action"] for entry in left["alert"]["unmapped"]["history"]] == [
        "status",
        "comment",
        "expired",
    ]
    assert (left["events"], len(shown(aged, his["id"])["events"])) == ([], 2)
    assert "expired: its matches" in aged.run("alerts", "show", hers["id"]).stdout

    arrive(aged, [login(48, "mirabel")])
    assert [alert["count"] for alert in alerts(aged)] == [3, 2]
    aged.run("verify")


def test_a_setting_takes_the_place_of_the_tables_retention(aged):
    aged.sql("ALTER TABLE aws_cloudtrail SET TBLPROPERTIES ('tarn.retention.days' = '30')")
    assert retention(aged.configure(detect={"keep_evidence": "365d"})) == []
    aged.sql("DROP TABLE aws_cloudtrail")
    assert retention(aged.configure(detect={"keep_evidence": "10d"})) == [
        "dropped 8 matches, and what 2 alerts copied"
    ]


def test_erasure_reaches_what_expired_and_keeps_the_alert(aged):
    hers, _ = alerts(aged)
    aged.run("alerts", "comment", hers["id"], "-m", "Asked mirabel")
    assert retention(aged.configure(detect={"keep_evidence": "30d"}))
    assert any("alert_events" in path for path in traces(aged, "mirabel")["pages"])
    erase(aged, "actor.user.name = 'mirabel'")
    assert traces(aged, "mirabel") == {}
    assert shown(aged, hers["id"])["alert"]["comment"] == "(erased)"
