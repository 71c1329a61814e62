"""The SQL page."""

import io
import json
import re

import pyarrow.parquet as pq
from playwright.sync_api import expect

from demo.intrusion import INTRUDER
from support.server import eventually


def test_completion_knows_tables_aliases_and_nested_fields(admin):
    admin.open("sql")
    keys, options = admin.page.keyboard, admin.page.get_by_role("option")
    keys.type("FROM aws_cloudt")
    options.filter(has_text="aws_cloudtrail").first.click()
    keys.type(" c SELECT c.src_endpoint.i")
    options.filter(has_text=re.compile("^ipvarchar · indexed")).click()
    expect(admin.editor).to_have_text("FROM aws_cloudtrail c SELECT c.src_endpoint.ip")


def test_the_browser_marks_partition_and_indexed_fields_and_inserts_them(admin):
    admin.open("sql")
    admin.press("aws_waf")
    expect(admin.page.get_by_role("button", name=re.compile("^ts partition"))).to_be_visible()
    admin.page.get_by_title(re.compile(r"^src_endpoint\.ip ")).filter(has_text="indexed").click()
    expect(admin.editor).to_have_text("src_endpoint.ip")


def test_a_result_says_what_it_scanned_and_how_to_scan_less(admin, shop):
    sql = "SELECT count(*) FROM aws_waf WHERE ts::VARCHAR LIKE '%02:1%'"
    admin.open("sql")
    admin.run_sql(sql)
    _, stats = shop.sql_with_stats(sql)
    admin.sees(f"{stats['bytes_scanned'] / 1024:.1f} KiB scanned · 24 of 24 files".replace(".0 ", " "))
    admin.sees("To scan less")
    admin.run_sql("SELECT action FROM aws_waf WHERE ts < '2026-03-10 02:00:00'")
    admin.sees("2 of 24 files")
    expect(admin.page.locator("body")).not_to_contain_text("To scan less")
    admin.press("Explain")
    admin.sees("Files: 2 of 24")


def test_cancel_stops_the_query_on_the_server(admin, shop):
    admin.open("sql")
    admin.type_sql("SELECT 'begun'; SELECT sum(i) AS endless FROM range(100000000000000) r(i)")
    admin.press("Run")
    records = "SELECT error_code FROM system.audit WHERE contains(statement, '{}') AND principal = 'admin'"
    eventually(lambda: shop.column(records.format("begun")))
    admin.press("Cancel")
    admin.sees("Cancelled")
    assert eventually(lambda: shop.column(records.format("endless"))) == ["CANCELLED"]


def test_an_error_shows_the_servers_words(admin):
    admin.open("sql")
    admin.run_sql("SELECT absent FROM aws_waf")
    expect(admin.page.get_by_role("alert")).to_contain_text("absent")


def test_a_chart_has_the_results_values(admin, shop):
    sql = "SELECT action, count(*) AS requests FROM aws_waf GROUP BY ALL ORDER BY 2"
    admin.open("sql")
    admin.run_sql(sql)
    admin.press("Chart")
    chart = admin.page.get_by_role("group", name="The result as a chart")
    chart.focus()
    for row in shop.sql(sql):
        admin.page.keyboard.press("ArrowRight")
        expect(chart).to_contain_text(f"requests {row['requests']:,}{row['action']}")


def test_history_has_what_was_typed_and_not_the_consoles_own(admin):
    admin.open("explore", q=INTRUDER)
    admin.open("sql")
    admin.run_sql("SELECT 'remember me'")
    admin.type_sql("")
    admin.press("History")
    history = admin.page.get_by_role("region", name="History")
    history.get_by_role("button", name="remember me").click()
    expect(admin.editor).to_have_text("SELECT 'remember me'")
    expect(history).not_to_contain_text(re.compile(f"SHOW|{INTRUDER}"))


def test_a_saved_query_is_there_in_another_browser(admin, new_console, server):
    admin.open("sql")
    admin.type_sql("SELECT 42")
    admin.press("Save")
    admin.dialog.get_by_label("Name").fill("a/b? 100% é")
    admin.press("Save", admin.dialog)
    expect(admin.dialog).to_have_count(0)

    other = new_console(server, "admin")
    other.open("sql")
    other.press("Saved")
    other.page.get_by_role("button", name="a/b? 100% é SELECT").click()
    expect(other.editor).to_have_text("SELECT 42")
    other.press("Delete a/b? 100% é")
    other.press("Delete", other.dialog)
    other.sees("Nothing is saved yet")


def test_exports_keep_every_digit_and_obey_the_policy(admin, new_console, server, shop):
    sql = "SELECT 9007199254740993 AS id, {'n': 0.10::DECIMAL(3, 2)} AS nested"
    admin.open("sql")
    admin.run_sql(sql)
    expect(admin.grid).to_contain_text("90071992547409930.10")
    admin.grid.get_by_role("gridcell").first.click()
    expect(admin.drawer).to_contain_text("9007199254740993")
    assert json.loads(admin.export("JSON lines"))["id"] == 9007199254740993
    assert pq.read_table(io.BytesIO(admin.export("Parquet")))["id"].to_pylist() == [9007199254740993]

    shop.sql(
        """CREATE USER viewer; GRANT SELECT ON aws_waf TO viewer;
           CREATE POLICY stay AS
             '{"Statement": [{"Effect": "Deny", "Action": "tarn:Export", "Resource": "*"}]}';
           GRANT POLICY query, stay TO viewer"""
    )
    viewer = new_console(server, "viewer")
    viewer.open("sql", q="FROM aws_waf LIMIT 1", run="1")
    viewer.press("Export")
    viewer.page.get_by_role("button", name="CSV").click()
    expect(viewer.page.get_by_role("alert")).to_contain_text("tarn:Export")


def test_a_linked_script_changes_nothing_until_a_person_agrees(admin, shop):
    exists = "SELECT count(*) FROM information_schema.tables WHERE table_name = 'planted'"
    admin.open("sql", q="SELECT 1;" + "\n" * 50 + "CREATE TABLE planted AS SELECT 1 AS id", run="1")
    admin.sees("This text came from a link")
    admin.press("Run")
    admin.sees("This text came from a link")
    assert shop.value(exists) == 0
    admin.press("Review it")
    expect(admin.dialog.locator("pre")).to_have_js_property(
        "textContent", "SELECT 1;\nCREATE TABLE planted AS SELECT 1 AS id"
    )
    admin.press("Run all of it")
    expect(admin.page.get_by_role("button", name="planted", exact=True)).to_be_visible()
    admin.run_sql("DROP TABLE planted")
    assert shop.value(exists) == 0


def test_100000_rows_are_all_there_and_only_those_in_view_are_drawn(admin):
    admin.open("sql")
    admin.run_sql(
        "SELECT i, md5(i::VARCHAR) AS digest, (i * 7919) % 100000 AS mixed FROM range(100000) r(i) ORDER BY i"
    )
    admin.expect_rows(100_000)
    admin.grid.evaluate("(grid) => grid.scrollTo(0, 26 * 50000)")
    expect(admin.grid.locator("[aria-rowindex='50002'] [aria-colindex='1']")).to_have_text("50000")
    assert admin.grid.get_by_role("row").count() < 60
    admin.grid.get_by_role("columnheader", name="mixed").click()
    admin.page.keyboard.press("Control+End")
    last = admin.grid.locator("[aria-rowindex='100001'] [aria-colindex='3']")
    expect(last).to_be_in_viewport()
    expect(last).to_have_text("99999")


def test_a_result_past_the_browsers_limit_says_so(admin):
    admin.open("sql")
    admin.run_sql("FROM range(100000000000)")
    admin.expect_rows(250_000)
    admin.sees("The browser takes no more rows")


def test_someone_with_two_workgroups_chooses_one(new_console, server, shop):
    shop.sql(
        """CREATE USER both; GRANT POLICY query TO both; GRANT SELECT ON aws_waf TO both;
           CREATE WORKGROUP day WITH (concurrency = 1); CREATE WORKGROUP night;
           GRANT USAGE ON WORKGROUP day TO both; GRANT USAGE ON WORKGROUP night TO both"""
    )
    console = new_console(server, "both")
    console.open("explore", q="FROM aws_waf")
    expect(console.page.get_by_label("Values of action")).to_be_visible()
    expect(console.page.get_by_role("group", name="Events over time")).to_be_visible()
    console.open("sql")
    console.choose("Workgroup", "night")
    console.run_sql("SELECT 'by night'")
    assert shop.column("SELECT workgroup FROM system.audit WHERE statement = 'SELECT ''by night'''") == [
        "night"
    ]


def test_neither_undo_nor_saving_passes_a_links_text_off_as_ones_own(admin):
    admin.open("sql", q="DROP TABLE aws_elb", name="daily")
    admin.press("Save")
    expect(admin.dialog).to_contain_text("came from a link")
    expect(admin.dialog.get_by_label("Name")).to_have_value("")
    admin.press("Cancel")
    admin.type_sql("SELECT 1")
    for _ in range(3):
        admin.page.keyboard.press("Control+z")
    expect(admin.editor).not_to_contain_text("DROP")


def test_a_result_stays_with_its_own_text(admin):
    admin.open("sql")
    admin.run_sql("SELECT 'earlier' AS word")
    admin.run_sql(f"SELECT '{INTRUDER}' AS address, NULL::STRUCT(x int) AS nothing")
    expect(admin.grid.get_by_role("columnheader")).to_have_text(["address", "nothing"])
    admin.follow(INTRUDER, admin.grid)
    admin.sees("Open in SQL")
    admin.page.go_back()
    expect(admin.page.get_by_role("grid", name="Result")).to_contain_text(INTRUDER)
    admin.editor.press("End")
    admin.editor.press("Space")
    admin.sees("of the text before your changes")
    admin.press("History")
    admin.page.get_by_role("button", name="earlier").click()
    admin.sees("Run a query")


def test_typing_outlasts_a_quick_leave_and_a_reload_as_ones_own(admin, shop):
    admin.open("sql")
    admin.type_sql("CREATE DATABASE typed")
    admin.follow("Tables")
    admin.follow("SQL")
    expect(admin.editor).to_have_text("CREATE DATABASE typed")
    admin.page.reload()
    admin.press("Run")
    admin.sees("created database typed")


def test_a_chart_neither_sums_ports_nor_stacks_both_signs(admin):
    admin.open("sql", q="SELECT ts, dst_endpoint.port FROM aws_vpcflow LIMIT 9", run="1", view="chart")
    expect(admin.page.get_by_role("combobox", name="Sum of")).to_have_value("-")
    admin.open(
        "sql", q="FROM (VALUES ('a', 'in', 0.0004), ('a', 'out', -8)) v(x, way, n)", run="1", view="chart"
    )
    expect(admin.page.get_by_role("combobox", name="Kind")).to_have_value("lines")
    admin.page.get_by_role("group", name="The result as a chart").press("ArrowRight")
    admin.sees("in 0.0004")
