"""An analyst's day, from an alert to closing it: with all rights, and behind data filters."""

import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

from demo.intrusion import INTRUDER, STOLEN_ACCOUNT
from demo.ordinary import DATABASE
from support.alerts import alerts, grant_alerts
from support.lake import rows_of

FIREWALL_ALERT = "Web firewall blocks one client again and again"
THEFT_ALERT = "Over a gigabyte left for one outside address"


def investigate(console, title, table):
    """Gives the timeline's count and the export's rows."""
    page = console.page
    console.follow("Alerts")
    console.follow(title)
    expect(console.drawer.get_by_role("heading", name=title)).to_be_visible()
    console.follow(INTRUDER, console.drawer)

    expect(page.get_by_label("An indicator or SQL")).to_have_value(INTRUDER)
    events = int(console.grid.get_attribute("aria-rowcount")) - 1
    expect(page.get_by_role("group", name="Events over time").locator("canvas")).to_be_visible()
    console.grid.get_by_role("gridcell").first.click()
    expect(console.drawer).to_contain_text(INTRUDER)

    console.press("Open in SQL")
    page.locator(":popover-open").get_by_role("button", name=table).click()
    expect(console.editor).to_contain_text(f"'{INTRUDER}'")
    exported = list(csv.DictReader(io.StringIO(console.export("CSV").decode("utf-8-sig"))))
    console.expect_rows(len(exported))

    # The queue opens as it was left.
    console.follow("Alerts")
    console.press("Close alert", console.drawer)
    console.dialog.get_by_role("textbox").fill("Blocked at the edge")
    console.press("Close alert", console.dialog)
    expect(console.drawer).to_contain_text("Blocked at the edge")
    expect(page.get_by_role("table").get_by_role("link", name=title)).to_have_count(0)
    return events, exported


def closed(lake):
    return {alert["title"] for alert in alerts(lake, "--status", "resolved")}


def test_with_all_rights(admin, shop):
    events, exported = investigate(admin, FIREWALL_ALERT, "logs.aws_cloudtrail")
    assert events == len(rows_of(shop, "search", INTRUDER))
    calls = f"SELECT api.operation FROM aws_cloudtrail WHERE src_endpoint.ip = '{INTRUDER}' ORDER BY ts"
    assert [json.loads(row["api"])["operation"] for row in exported] == shop.column(calls)
    assert FIREWALL_ALERT in closed(shop)
    exports = "SELECT count(*) FROM system.audit WHERE principal = 'admin' AND action = 'export'"
    assert shop.value(exports) > 0


@pytest.fixture(scope="module")
def contractor(shop):
    """Reads flows without their accounts, and CloudTrail's refused calls without who made them."""
    return grant_alerts(
        shop,
        "contractor",
        """GRANT INSERT ON system.alerts TO contractor;
           GRANT SELECT ON system.quarantine TO contractor;
           CREATE DATA FILTER flows ON aws_vpcflow COLUMNS EXCEPT (cloud.account, device);
           CREATE DATA FILTER refused ON aws_cloudtrail ROWS WHERE api.response.error IS NOT NULL
             COLUMNS (ts, api.operation, api.response.error, src_endpoint.ip, actor.user.name)
             MASK (actor.user.name WITH PARTIAL(2, 0));
           GRANT SELECT ON aws_vpcflow USING FILTER flows TO contractor;
           GRANT SELECT ON aws_cloudtrail USING FILTER refused TO contractor""",
    )


def hidden_values(shop):
    return [
        STOLEN_ACCOUNT,
        "AuthorizeSecurityGroupIngress",
        "support-temp",
        *(alert["id"] for alert in alerts(shop) if alert["title"] == FIREWALL_ALERT),
        "/debug/env",
        *shop.column("SELECT DISTINCT cloud.account.uid FROM aws_vpcflow"),
        *shop.column(
            f"SELECT DISTINCT device.interface_uid FROM aws_vpcflow WHERE src_endpoint.ip = '{DATABASE}'"
        ),
    ]


def record_answers(console):
    """Every answer of the API, which is all that a page can know of the lake."""
    answers = []

    def relay(route):
        answer = route.fetch()
        answers.append(answer.text())
        route.fulfill(response=answer)

    console.context.route(re.compile("/api/"), relay)
    return answers


def look_everywhere(console):
    for table in ("aws_cloudtrail", "aws_vpcflow", "aws_waf"):
        console.open("explore", q=f"FROM {table}")
        console.open("sql", q=f"FROM {table}", run="1")
        for tab in ("schema", "partitions", "files", "snapshots"):
            console.open("tables", table=f"logs.{table}", tab=tab)
        for tab in ("activity", "quarantine"):
            console.open("sources", source=table, tab=tab, since="all")
        console.open("access", tab="why", table=f"logs.{table}")
    console.open("explore", q=INTRUDER, deep="1")
    console.open("alerts", status="all")
    for page, tab in (("alerts", "rules"), ("sources", ""), ("access", "who"), ("access", "audit")):
        console.open(page, tab=tab)
    console.context.unroute_all(behavior="ignoreErrors")


def test_behind_filters_no_hidden_value_reaches_the_browser(new_console, server, shop, contractor):
    console = new_console(server, "contractor")
    answers = record_answers(console)
    events, exported = investigate(console, THEFT_ALERT, "logs.aws_cloudtrail")
    assert events == len(rows_of(contractor, "search", INTRUDER)) < len(rows_of(shop, "search", INTRUDER))
    assert [(json.loads(row["api"])["operation"], json.loads(row["actor"])) for row in exported] == [
        (operation, {"user": {"name": "de***"}}) for operation in ("CreateUser", "StopLogging")
    ]
    assert THEFT_ALERT in closed(shop)
    look_everywhere(console)
    assert [value for value in hidden_values(shop) if value in "".join(answers)] == []


def test_the_same_look_with_all_rights_meets_every_hidden_value(admin, shop):
    answers = record_answers(admin)
    look_everywhere(admin)
    assert [value for value in hidden_values(shop) if value not in "".join(answers)] == []


def test_viewing_as_another_shows_only_what_they_see(admin, shop, contractor):
    admin.open("explore", q=INTRUDER)
    admin.sees("logs.aws_waf")
    admin.follow("Access")
    admin.follow("contractor")
    admin.press("View as contractor")
    admin.page.get_by_label("An indicator or SQL").fill(INTRUDER)
    admin.press("Search")
    admin.expect_rows(len(rows_of(contractor, "search", INTRUDER)))
    expect(admin.page.locator("body")).not_to_contain_text("aws_waf")
    admin.press("Stop viewing")
    admin.expect_rows(len(rows_of(shop, "search", INTRUDER)))
    admin.open("access", tab="audit", principal="admin", text="search")
    expect(admin.grid).to_contain_text("admin AS contractor")
