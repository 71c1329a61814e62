"""Markup, formulas and SQL inside log fields stay text, on every page that shows them."""

import csv
import io
import json

import pytest
from playwright.sync_api import Error, expect

from demo.__main__ import CONSOLE_USER
from support.alerts import alerts, arrive, watch
from support.detect import call, sigma
from support.lake import Lake

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script><a href='javascript:alert(3)'>x</a>"
FORMULAS = ["=cmd|' /C calc'!A0", "+1+1", "-2+3", "@SUM(A1)", "\t=1+1", "a;=1+1;", 'b\n"=1+1"']
QUOTES = "o'brien\"); DROP TABLE aws_cloudtrail; --"
TURNED = "invoice\u202efdp.exe"
USERS = [MARKUP, QUOTES, TURNED, "javascript:alert(4)", "select * from t", *FORMULAS]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    alert = {"dedup": "userIdentity.userName", "title": "By {userIdentity.userName}"}
    rule = sigma("odd", {"eventName": "Odd"}, alert=alert, description=MARKUP, author=MARKUP)
    lake = watch(Lake(tmp_path_factory.mktemp("hostile") / "lake"), rule)
    arrive(
        lake, [call(n, "Odd", user, **{MARKUP: MARKUP, "__proto__": "own"}) for n, user in enumerate(USERS)]
    )
    lake.ingest("aws_cloudtrail", "-", stdin=f"{MARKUP}\n".encode(), status=3)
    lake.sql(f'{CONSOLE_USER}; CREATE USER "{MARKUP}"; CREATE TABLE odd ("{MARKUP}" string)')
    lake.run("alerts", "comment", alerts(lake)[0]["id"], "-m", MARKUP)
    return lake


def shows_as_text(console):
    console.sees(MARKUP[:40])
    expect(console.page.locator("main :is(img, script), a:not([href^='#/'])")).to_have_count(0)


def test_markup_stays_text_on_every_page(admin, shop):
    alert = alerts(shop)[0]["id"]
    for page, parameters in [
        ("explore", {"q": "192.0.2.10", "event": "2026-03-10T09:00:00Z.0"}),
        ("explore", {"q": "FROM aws_cloudtrail", "is": f"actor.user.name={MARKUP}"}),
        ("explore", {"q": "192.0.2.10", "since": MARKUP}),
        ("sql", {"q": f'SELECT "{MARKUP}"', "run": "1"}),
        ("sql", {"q": f'SELECT actor.user.name AS "{MARKUP}" FROM aws_cloudtrail', "run": "1"}),
        (
            "sql",
            {
                "q": "SELECT ts, actor.user.name, 1 FROM aws_cloudtrail WHERE actor.user.name ^@ '<'",
                "run": "1",
                "view": "chart",
            },
        ),
        ("alerts", {"id": alert}),
        ("alerts", {"tab": "rules", "id": "odd"}),
        ("sources", {"source": "aws_cloudtrail", "tab": "quarantine"}),
        ("tables", {"table": "logs.odd"}),
        ("access", {"principal": MARKUP.lower()}),
        ("access", {"tab": "audit", "text": "onerror"}),
    ]:
        admin.open(page, **parameters)
        shows_as_text(admin)


def test_a_field_named_like_a_built_in_shows_and_turned_text_is_spelt_out(admin):
    admin.open("explore", q="192.0.2.10", event="2026-03-10T09:00:02Z.0")
    expect(admin.drawer).to_contain_text("unmapped.__proto__own")
    expect(admin.drawer).to_contain_text("invoice\\u202Efdp.exe")
    assert "\u202e" not in admin.page.locator("body").inner_text()


@pytest.mark.parametrize("second", [0, 1, 3, 4])
def test_a_hostile_user_leads_to_their_own_event_and_to_sql_that_finds_it(admin, second):
    admin.open("explore", q="192.0.2.10", event=f"2026-03-10T09:00:0{second}Z.0")
    admin.follow(USERS[second], admin.drawer)
    admin.expect_rows(1)
    admin.press("Open in SQL")
    admin.page.locator(":popover-open").get_by_role("button").click()
    result = admin.page.get_by_role("grid", name="Result")
    expect(result).to_contain_text(f"09:00:0{second}")
    expect(result).to_have_attribute("aria-rowcount", "2")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_of_an_export_is_a_formula_whatever_the_spreadsheet_splits_at(admin, separator):
    admin.open("sql", q='SELECT ts, actor.user.name AS "=name" FROM aws_cloudtrail ORDER BY ts', run="1")
    text = admin.export("CSV").decode()
    assert text.startswith("\ufeff")
    cells = [cell for row in csv.reader(io.StringIO(text[1:]), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.lstrip(' \t"').startswith(("=", "+", "-", "@"))] == []
    assert "'=cmd|' /C calc'!A0" in text
    exact = [json.loads(line)["=name"] for line in admin.export("JSON lines").splitlines()]
    assert exact[1:] == USERS


def test_the_policy_stops_a_script_that_got_into_the_page(admin):
    with pytest.raises(Error, match="TrustedHTML"):
        admin.page.evaluate("(markup) => { document.body.innerHTML = markup; }", MARKUP)
    elsewhere = admin.server.url.replace("127.0.0.1", "localhost")
    assert (
        admin.page.evaluate(
            "(url) => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'stopped')", elsewhere
        )
        == "stopped"
    )
    assert any("connect-src" in fault for fault in admin.faults)
    admin.faults.clear()
