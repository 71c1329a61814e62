"""axe finds nothing serious in any view or theme. SCREENSHOTS names a folder for a picture of each."""

import json
import os
from pathlib import Path

import pytest

from demo.intrusion import INTRUDER
from support.detect import call
from support.lake import REPOSITORY

AXE = REPOSITORY / "web" / "node_modules" / "axe-core" / "axe.min.js"
BY_HOUR = """SELECT date_trunc('hour', ts) AS hour, action, count(*) AS requests
FROM aws_waf -- one row for each request
WHERE lower(http_request.http_method) <> 'head'
GROUP BY ALL ORDER BY 1"""


def views(console):
    """Brings up each view in turn, and gives its name."""
    page = console.page
    page.goto(console.server.url)
    console.sees("Sign in to Tarn")
    yield "sign-in"
    console.sign_in("admin")
    yield "explore-empty"
    console.press("Keyboard shortcuts (?)")
    yield "shortcuts"
    console.open("explore", q=INTRUDER)
    console.press("All time")
    yield "explore-timeline"
    page.keyboard.press("Escape")
    console.grid.get_by_role("row").nth(8).get_by_role("gridcell").first.click()
    yield "explore-event"
    console.open("explore", q="FROM aws_vpcflow", **{"not": "dst_endpoint.port=443"})
    yield "explore-sql"
    console.open("explore", q="FROM absent")
    yield "explore-error"
    console.open("sql", q=BY_HOUR, run="1")
    console.press("aws_waf")
    yield "sql-rows"
    console.press("Chart")
    console.press("History")
    console.press("Export")
    yield "sql-chart"
    console.open("sql")
    console.press("Saved")
    console.editor.press_sequentially("FROM aws_waf SELECT src_")
    page.get_by_role("option").first.wait_for()
    yield "sql-completion"
    console.open("alerts")
    console.follow("AWS key identified, then refused a change to IAM")
    page.get_by_role("checkbox").nth(1).check()
    yield "alerts-queue"
    console.press("More")
    console.press("Suppress the like…")
    yield "alerts-suppress"
    console.dialog.get_by_label("Reason").fill("A drill")
    console.press("Suppress", console.dialog)
    console.press("Suppressions")
    yield "alerts-suppressions"
    console.open("alerts", tab="rules")
    yield "alerts-rules"
    console.grid.get_by_text("Web firewall blocks one client").first.click()
    console.press("Run backtest")
    yield "alerts-backtest"
    console.open("sources")
    yield "sources"
    for tab in ("activity", "quarantine", "preview"):
        console.open("sources", source="aws_cloudtrail" if tab == "preview" else "aws_waf", tab=tab)
        if tab == "preview":
            page.get_by_role("textbox", name="Sample").fill(
                json.dumps(call(0, "ListUsers", oddity=1)) + "\n{"
            )
            page.locator("form").get_by_role("button", name="Preview").click()
        yield f"sources-{tab}"
    console.open("tables")
    yield "tables"
    for tab in ("schema", "partitions", "files", "snapshots", "upkeep"):
        console.open("tables", table="logs.aws_vpcflow", tab=tab)
        yield f"tables-{tab}"
    console.open("access", tab="why", principal="responder", table="logs.aws_elb")
    yield "access-why"
    console.open("access", tab="audit")
    yield "access-audit"
    console.open("access", principal="responder")
    yield "access-who"
    console.press("View as responder")
    console.follow("aws_waf")
    yield "access-view-as"


def serious_findings(page, **options):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    violations = page.evaluate(
        "(options) => axe.run(options)", options | {"resultTypes": ["violations"], "preload": False}
    )["violations"]
    return [
        f"{violation['id']}: {node['html'][:200]}"
        for violation in violations
        for node in violation["nodes"][:3]
        if violation["impact"] in ("serious", "critical")
    ]


def test_every_view(new_console, server):
    console, findings = new_console(server), {}
    for name in views(console):
        console.settle()
        # A theme changes only colours.
        for theme, options in [
            ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
            ("light", {}),
        ]:
            console.page.evaluate("(theme) => document.documentElement.dataset.theme = theme", theme)
            if folder := os.environ.get("SCREENSHOTS"):
                console.page.screenshot(path=Path(folder) / f"{name}-{theme}.png", caret="initial")
            if found := serious_findings(console.page, **options):
                findings[name, theme] = found
    assert findings == {}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_theme_follows_the_systems(new_console, server, theme):
    console = new_console(server, "admin", color_scheme=theme)
    assert console.page.locator("html").get_attribute("data-theme") == theme


def test_the_check_can_fail(admin):
    admin.page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert serious_findings(admin.page) == ["button-name: <button></button>"]


def test_a_chosen_theme_outlasts_a_reload(admin):
    admin.press("Use the dark theme")
    admin.open("alerts")
    assert admin.page.locator("html").get_attribute("data-theme") == "dark"
