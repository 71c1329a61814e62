"""The Explore page."""

import re

import pytest
from playwright.sync_api import expect

from demo.intrusion import INTRUDER, STOLEN_ACCOUNT
from support.lake import rows_of


def found(lake, *words):
    return rows_of(lake, "search", *words)


def test_the_box_takes_several_values_even_defanged(admin, shop):
    admin.page.get_by_label("An indicator or SQL").fill(f"203.0.113[.]66, {STOLEN_ACCOUNT}")
    admin.page.keyboard.press("Enter")
    admin.expect_rows(len(found(shop, INTRUDER, STOLEN_ACCOUNT)))


def test_a_mistyped_address_is_named_and_an_empty_search_says_what_to_try(admin):
    admin.open("explore", q="10.0.0.256")
    expect(admin.page.get_by_role("alert")).to_contain_text("10.0.0.256")
    admin.open("explore", q=INTRUDER, since="15m")
    admin.press("Search all time")
    expect(admin.grid).to_be_visible()
    admin.open("explore", q="python-requests")
    admin.press("Look inside all text too")
    expect(admin.grid).to_be_visible()


def test_dragging_the_histogram_zooms_and_back_undoes_it(admin, shop):
    admin.open("explore", q="FROM aws_waf")
    everything = shop.value("SELECT count(*) FROM aws_waf")
    admin.sees(f"{everything:,} events")
    box = admin.page.locator(".u-over").bounding_box()
    admin.page.mouse.move(box["x"] + box["width"] * 0.25, box["y"] + 20)
    admin.page.mouse.down()
    admin.page.mouse.move(box["x"] + box["width"] * 0.5, box["y"] + 20, steps=4)
    admin.page.mouse.up()
    expect(admin.page).to_have_url(re.compile("until="))
    since, until = re.search(r"since=([^&]+)&until=([^&]+)", admin.page.url).groups()
    assert "2026-03-10T05:30" < since < "2026-03-10T06:30" < "2026-03-10T11:30" < until < "2026-03-10T12:30"
    admin.expect_rows(shop.value(f"SELECT count(*) FROM aws_waf WHERE ts >= '{since}' AND ts < '{until}'"))
    admin.page.go_back()
    admin.sees(f"{everything:,} events")


def test_the_time_picker_takes_typed_times_and_refuses_an_ambiguous_one(admin, shop):
    admin.open("explore", q=INTRUDER)
    admin.press("All time")
    admin.page.get_by_label("From", exact=True).fill("10/03/2026")
    admin.press("Apply")
    expect(admin.page.get_by_role("alert")).to_contain_text("year first")
    admin.page.get_by_label("From", exact=True).fill("2026-03-10 03:30 +01:00")
    admin.press("Apply")
    admin.expect_rows(len(found(shop, INTRUDER, "--since", "2026-03-10T02:30:00Z")))


def test_facets_count_and_narrow(admin, shop):
    admin.open("explore", q="FROM aws_waf")
    denied = shop.value("SELECT count(*) FROM aws_waf WHERE action = 'Denied'")
    admin.page.get_by_label("Values of action").get_by_role("button", name=f"Denied {denied}").click()
    admin.expect_rows(denied)
    admin.press(f"Leave out {INTRUDER}")
    admin.expect_rows(denied - 120)
    admin.press("Remove the filter action = Denied")
    admin.sees(
        f"{shop.value(f"SELECT count(*) FROM aws_waf WHERE src_endpoint.ip <> '{INTRUDER}'"):,} events"
    )


def test_an_address_holds_the_whole_view(admin, new_console, server):
    admin.open("explore", q=INTRUDER)
    admin.page.get_by_label("Values of table").get_by_role("button", name="logs.aws_cloudtrail 5").click()
    admin.expect_rows(5)
    admin.grid.get_by_role("row").nth(2).get_by_role("gridcell").first.click()
    expect(admin.drawer).to_contain_text("GetSecretValue")

    colleague = new_console(server)
    colleague.page.goto(admin.page.url)
    colleague.page.get_by_label("Token").fill(server.token("admin"))
    colleague.press("Sign in")
    colleague.expect_rows(5)
    expect(colleague.drawer).to_contain_text("GetSecretValue")


def test_one_click_leads_from_a_user_to_their_timeline(admin, shop):
    admin.open("explore", q=f"FROM aws_cloudtrail WHERE src_endpoint.ip = '{INTRUDER}'")
    admin.follow(STOLEN_ACCOUNT, admin.grid)
    expect(admin.page.get_by_label("An indicator or SQL")).to_have_value(STOLEN_ACCOUNT)
    admin.expect_rows(len(found(shop, STOLEN_ACCOUNT)))


def test_a_long_timeline_lists_the_newest_and_counts_all(admin, shop):
    total = len(found(shop, "0.0.0.0/0"))
    admin.open("explore", q="0.0.0.0/0")
    admin.expect_rows(5000)
    admin.sees(f"cover the newest 5,000 of {total:,} events")


def test_the_sql_of_a_timeline_finds_the_same_events_in_lists_too(admin, shop):
    value = "shop/database"
    hits = found(shop, value)
    assert all(isinstance(values, list) for hit in hits for values in hit["fields"].values())
    admin.open("explore", q=value)
    admin.press("Open in SQL")
    admin.page.locator(":popover-open").get_by_role("button").click()
    expect(admin.page.get_by_role("grid", name="Result")).to_have_attribute(
        "aria-rowcount", str(len(hits) + 1)
    )


def test_sql_in_an_address_cannot_change_the_lake(admin, shop):
    admin.open("explore", q="SELECT 1) LIMIT 0; DROP TABLE aws_elb; SELECT * FROM (SELECT 1")
    expect(admin.page.get_by_role("alert")).to_contain_text("may only read")
    assert shop.value("SELECT count(*) FROM aws_elb") > 0


def test_by_keyboard_alone(admin):
    keys = admin.page.keyboard
    admin.open("alerts")
    keys.type("ge")
    expect(admin.page.get_by_label("An indicator or SQL")).to_be_focused()
    keys.type(f"FROM aws_cloudtrail WHERE src_endpoint.ip = '{INTRUDER}'\n")
    admin.expect_rows(5)
    admin.settle()
    for _ in range(200):
        keys.press("Tab")
        if admin.grid.evaluate("(grid) => grid === document.activeElement"):
            break
    keys.press("Enter")
    expect(admin.drawer).to_contain_text("AuthorizeSecurityGroupIngress")
    keys.press("ArrowDown")
    expect(admin.drawer).to_contain_text("GetSecretValue")
    keys.press("Escape")
    expect(admin.drawer).to_have_count(0)
    keys.press("ArrowRight")
    keys.press("t")
    expect(admin.page.get_by_label("An indicator or SQL")).to_have_value(INTRUDER)
    admin.page.get_by_role("group", name="Events over time").focus()
    keys.press("ArrowRight")
    keys.press("Enter")
    expect(admin.page).to_have_url(re.compile("since=2026-03-10T02:1"))


def test_a_grouped_query_keeps_its_order_and_says_what_the_range_narrows(admin):
    sql = "SELECT src_endpoint.ip, count(*) AS n, min(ts) AS first FROM aws_waf WHERE action = 'Denied'"
    admin.open("explore", q=f"{sql} GROUP BY ALL ORDER BY n DESC; -- the worst", since="2026-03-10")
    expect(admin.grid.get_by_role("row").nth(1)).to_contain_text(INTRUDER)
    admin.sees("The time range applies to first in the query's result")


def test_one_facet_and_an_infinite_time_are_no_trouble(admin):
    admin.open("explore", q="SELECT ts, action FROM aws_waf UNION ALL SELECT 'infinity'::TIMESTAMPTZ, 'Odd'")
    expect(admin.page.get_by_label("Values of action")).to_contain_text("Odd")
    expect(admin.page.get_by_role("group", name="Events over time")).to_be_visible()


def test_what_covers_only_the_listed_events_says_so(admin):
    admin.open("explore", q="0.0.0.0/0", **{"not": "action=Unheard of"})
    admin.sees("At least 5,000 events")
    admin.grid.get_by_role("columnheader", name="time").click()
    admin.sees("Only the 5,000 listed rows are sorted")
    admin.press("Open in SQL")
    admin.page.locator(":popover-open").get_by_role("button").first.click()
    expect(admin.editor).to_contain_text("Older events may have matched others")
    admin.open("explore", q="0.0.0.0/0", **{"is": "api.operation=StopLogging"})
    admin.sees("Nothing among the listed events matches")


def test_a_tables_own_column_named_table_does_not_narrow_its_sql(admin, shop):
    shop.sql("""CREATE TABLE intel AS SELECT now() AS ts, 'x' AS "table", 'lone.example' AS domain""")
    admin.open("explore", q="lone.example", **{"is": "table=logs.intel"})
    admin.press("Open in SQL")
    admin.page.locator(":popover-open").get_by_role("button").click()
    expect(admin.page.get_by_role("grid", name="Result")).to_contain_text("lone.example")


@pytest.mark.parametrize("typed", ["198.18.7.0/24", "198.18.7[.]9"])
def test_the_sql_of_a_timeline_finds_a_long_text_in_a_column_with_a_dot(admin, shop, typed):
    shop.sql(
        """CREATE TABLE IF NOT EXISTS notes AS
        SELECT now() AS ts, repeat('before ', 40) || '198.18.7.9' || repeat(' after', 40) AS "note.text" """
    )
    admin.open("explore", q=typed, deep="1", **{"is": "table=logs.notes"})
    admin.press("Open in SQL")
    admin.page.locator(":popover-open").get_by_role("button").click()
    expect(admin.page.get_by_role("grid", name="Result")).to_contain_text("before before")
