"""The pages Alerts, Sources, Tables and Access."""

import json
import re

from playwright.sync_api import expect

from demo.__main__ import CONSOLE_USER
from demo.intrusion import INTRUDER
from support.alerts import alerts, arrive, watch
from support.detect import call, sigma, standings, write_rules
from support.lake import Lake, rows_of
from support.server import serving

STOPPED = "CloudTrail stopped or deleted"
UNAVAILABLE = {"status": 503, "json": {"error": {"code": "UNAVAILABLE", "message": "it is resting"}}}


def rows(console, table):
    return console.page.get_by_role("table", name=table).locator("tbody tr")


def test_a_dialog_stays_until_its_failure_is_shown(admin):
    held = []
    admin.open("alerts")
    admin.follow(STOPPED)
    admin.page.route("**/alerts/triage*", lambda route: held.append(route))
    admin.press("Close alert")
    with admin.page.expect_request("**/alerts/triage*"):
        admin.press("Close alert", admin.dialog)
    expect(admin.dialog.get_by_role("button", name="Cancel")).to_be_disabled()
    admin.page.keyboard.press("Escape")
    expect(admin.dialog).to_contain_text("Working…")
    held[0].fulfill(**UNAVAILABLE)
    expect(admin.dialog).to_contain_text("it is resting")
    expect(admin.dialog).to_be_visible()


def test_a_comment_outlasts_a_failure_to_read_its_alert_again(admin):
    admin.open("alerts")
    admin.follow(STOPPED)
    comment = admin.drawer.get_by_role("textbox", name="Comment")
    comment.fill("Half a thought")
    admin.page.route("**/alerts/triage*", lambda route: route.fulfill(json={"alerts": []}))
    admin.page.route(re.compile(r"/alerts/[0-9a-f]{8}"), lambda route: route.fulfill(**UNAVAILABLE))
    admin.press("Assign to me")
    expect(admin.drawer).to_contain_text("it is resting")
    expect(comment).to_have_value("Half a thought")
    refusal = {"error": {"code": "PERMISSION_DENIED", "message": "not any more"}}
    admin.page.route(
        re.compile(r"/alerts/[0-9a-f]{8}"), lambda route: route.fulfill(status=403, json=refusal)
    )
    admin.press("Try again")
    expect(admin.drawer).to_contain_text("not any more")
    expect(comment).to_have_count(0)


def test_the_queue_filters_and_an_alert_is_assigned_and_discussed(admin, shop):
    admin.open("alerts")
    expect(rows(admin, "Alerts")).to_have_count(7)
    admin.choose("Level", "High and above")
    expect(rows(admin, "Alerts")).to_have_count(len(alerts(shop, "--level", "high")))
    admin.follow(STOPPED)
    admin.press("All fields")
    expect(admin.drawer).to_contain_text("shop-audit")
    admin.drawer.get_by_text("The rule, as it was then").click()
    expect(admin.drawer.get_by_text("logsource:")).to_be_visible()
    admin.press("Assign to me")
    expect(admin.drawer).to_contain_text("admin assigned it to admin")
    admin.press("Acknowledge")
    expect(admin.drawer).to_contain_text("admin set the status to in progress")
    admin.drawer.get_by_role("textbox", name="Comment").fill("It was refused.")
    admin.press("Comment")
    expect(admin.drawer.get_by_role("listitem").filter(has_text="It was refused.")).to_be_visible()
    admin.choose("Assignee", "Me")
    expect(rows(admin, "Alerts")).to_have_count(1)
    (alert,) = alerts(shop, "--assignee", "admin")
    assert (alert["title"], alert["status"]) == (STOPPED, "in_progress")


def test_several_alerts_change_at_once(admin, shop):
    admin.open("alerts", status="new")
    count = len(alerts(shop, "--status", "new"))
    admin.page.get_by_label("Choose all").check()
    admin.press("Acknowledge")
    admin.sees("No alert matches")
    assert len(alerts(shop, "--status", "in_progress")) >= count > 1


def test_a_suppression_begins_at_an_alert_and_ends_in_its_list(admin, shop):
    admin.open("alerts", status="all")
    admin.follow(STOPPED)
    admin.press("More")
    admin.press("Suppress the like…")
    admin.dialog.get_by_label("Reason").fill("A drill")
    admin.press("Suppress", admin.dialog)
    expect(admin.dialog).to_have_count(0)
    assert [each["reason"] for each in rows_of(shop, "alerts", "suppressions")] == ["A drill"]
    admin.press("Suppressions")
    admin.press("End now")
    admin.press("End it")
    admin.sees("Nothing is suppressed")


def test_rules_show_their_coverage_and_a_backtest_raises_nothing(admin, shop):
    checked = standings(shop, shop.path / "rules").values()
    admin.open("alerts", tab="rules")
    admin.sees(f"{sum(rule['state'] == 'runs' for rule in checked)} of {len(checked)} rules run")
    admin.page.get_by_role("button", name="Defense evasion").click()
    admin.grid.get_by_text(STOPPED).click()
    admin.press("Run backtest")
    expect(admin.drawer).to_contain_text("1 match")
    expect(admin.drawer.get_by_role("grid")).to_contain_text("StopLogging")
    assert len(alerts(shop)) == 7


def test_a_source_shows_volume_lag_and_rejects(admin, shop):
    events = shop.value("SELECT count(*) FROM aws_waf")
    admin.open("sources")
    expect(
        rows(admin, "Sources with events").filter(has_text="aws_waf").get_by_role("cell").nth(3)
    ).to_have_text(f"{events:,}")
    admin.follow("aws_waf")
    admin.sees(f"Volume, by arrival{events:,} events")
    admin.sees("Rejects3 records")
    expect(admin.page.get_by_role("group", name="Lag").locator("canvas")).to_be_visible()
    shop.ingest("aws_waf", "-", stdin=b'{"timestamp": 1773100800000, "action": "ALLOW"}\n')
    admin.press("Refresh")
    admin.sees(f"Volume, by arrival{events + 1:,} events")
    admin.press("Quarantine")
    admin.expect_rows(3)
    expect(admin.grid).to_contain_text("not json \\xFF")


def test_quarantine_is_replayed_once_the_definition_is_mended(new_console, tmp_path):
    lake = Lake(tmp_path / "lake")
    definition = lake.path / "sources" / "doors.yml"
    definition.parent.mkdir(parents=True)
    definition.write_text(
        "format: {type: json}\ncolumns:\n  ts: {from: when, type: timestamp}\n  door: door\n"
    )
    lake.ingest("doors", "-", stdin=b'{"at": "2026-03-10T09:00:00Z", "door": "east"}\n', status=3)
    definition.write_text(definition.read_text().replace("when", "at"))
    with serving(lake) as server:
        console = new_console(server)
        console.page.goto(server.printed_link())
        console.press("Grant yourself the logs and alerts")
        console.press("Grant", console.dialog)
        expect(console.dialog).to_have_count(0)
        console.open("sources", source="doors", tab="quarantine")
        console.press("Replay…")
        expect(console.dialog).to_contain_text("Would be stored1")
        assert lake.value("SELECT count(*) FROM doors") == 0
        console.press("Replay", console.dialog)
        console.press("Done")
        console.sees("Nothing is in quarantine")
    assert lake.column("SELECT door FROM doors") == ["east"]


def test_a_pasted_sample_is_mapped_and_not_stored(admin, shop):
    before = shop.value("SELECT count(*) FROM aws_cloudtrail")
    admin.open("sources", source="aws_cloudtrail", tab="preview")
    admin.page.get_by_role("textbox", name="Sample").fill(
        json.dumps(call(0, "ListUsers", oddity="kept")) + "\n{broken"
    )
    admin.page.locator("form").get_by_role("button", name="Preview").click()
    for text in ("Mapped1", "Would be quarantined1", "Line 2:", "api.operationListUsers", "odditykept"):
        admin.sees(text)
    assert shop.value("SELECT count(*) FROM aws_cloudtrail") == before


def test_a_table_shows_its_layout_and_upkeep_compacts_it(admin, shop):
    shop.sql("CREATE TABLE crumbs (id int);" + "INSERT INTO crumbs VALUES (1);" * 12)
    admin.open("tables", table="logs.aws_waf")
    expect(rows(admin, "Fields").first).to_contain_text("partition hour(ts)")
    admin.press("Partitions")
    admin.expect_rows(24)
    expect(admin.grid).to_contain_text("2026-03-10 23:00")
    admin.follow("crumbs")
    admin.press("Snapshots")
    admin.expect_rows(12)
    admin.press("Upkeep")
    admin.sees("Small files")
    admin.press("Run upkeep")
    admin.sees("Upkeep that was done")
    admin.press("Verify")
    admin.sees("No fault in")
    admin.press("Files")
    admin.expect_rows(1)


def test_access_says_who_reads_what_and_why_not(admin, shop):
    admin.open("access", table="logs.aws_waf")
    readers = rows(admin, "Who can read it")
    expect(readers.filter(has_text="admin")).to_contain_text("Allowed")
    expect(readers.filter(has_text="responder")).to_contain_text("In part")
    expect(rows(admin, "Grants").filter(has_text="responder")).to_contain_text("Denied")

    shop.acting_as("responder").refusal(f"FROM aws_elb WHERE src_endpoint.ip = '{INTRUDER}'")
    admin.open("access", tab="audit", principal="responder", outcome="denied")
    admin.grid.get_by_role("gridcell").first.click()
    admin.follow("Why was logs.aws_elb denied?")
    admin.sees("GRANT SELECT ON logs.aws_elb TO responder")


def test_pages_say_what_a_principal_lacks(new_console, server):
    console = new_console(server, "responder")
    for page, parameters, text in [
        ("alerts", {}, "You can see no alerts"),
        ("sources", {"source": "aws_waf", "tab": "quarantine"}, "You cannot see this quarantine"),
        ("tables", {"table": "logs.aws_waf", "tab": "files"}, "Its files are hidden from you"),
        ("access", {"tab": "audit"}, "You may not read the audit log"),
        ("access", {"tab": "why", "table": "logs.aws_elb"}, "You can see no logs.aws_elb"),
        ("nowhere", {}, "There is no such page"),
    ]:
        console.open(page, **parameters)
        console.sees(text)


def test_access_tells_filters_of_one_name_apart_and_a_view_from_its_tables(admin, shop):
    shop.sql(
        """CREATE USER raj; GRANT POLICY query TO raj; CREATE DATABASE raw_logs;
           CREATE TABLE flat (a int); CREATE TABLE raw_logs.flat (a int);
           CREATE VIEW over_elb AS FROM aws_elb;
           CREATE DATA FILTER f ON flat ROWS WHERE a > 50;
           CREATE DATA FILTER f ON raw_logs.flat ROWS WHERE a = 777;
           GRANT SELECT ON raw_logs.flat USING FILTER f TO raj; GRANT SELECT ON over_elb TO raj"""
    )
    admin.open("access", principal="raj")
    expect(rows(admin, "Grants").filter(has_text="raw_logs.flat")).to_contain_text("777")
    expect(rows(admin, "What they can read").filter(has_text="over_elb")).to_contain_text(
        "In partas far as raj may read"
    )
    admin.open("tables", table="logs.over_elb", tab="upkeep")
    admin.sees("It takes no upkeep")


def test_partitions_are_spelt_by_their_transform(admin, shop):
    shop.sql(
        """CREATE TABLE shifts (ts timestamp, work_day int) PARTITIONED BY (month(ts), work_day);
           INSERT INTO shifts VALUES (timestamp '2026-03-10 09:00:00', 3)"""
    )
    admin.open("tables", table="logs.shifts", tab="partitions")
    expect(admin.grid.get_by_role("gridcell")).to_contain_text(["2026-03", re.compile("^3$")])


def test_a_long_queue_with_long_values_and_twin_rules(new_console, lake):
    rule = sigma("many", {"eventName": "Odd"}, alert={"dedup": ["eventID", "userAgent"]})
    arrive(watch(lake, rule), [call(n, "Odd", userAgent="x" * 3000) for n in range(103)])
    write_rules(lake.path / "rules", rule | {"title": "A twin"}, file="twin.yml")
    lake.sql(CONSOLE_USER)
    with serving(lake) as server:
        console = new_console(server, "admin")
        console.open("alerts", offset="100", rule="many")
        console.page.get_by_label("Choose all").check()
        console.press("Close")
        expect(rows(console, "Alerts")).to_have_count(100)
        console.follow("many")
        console.press("More")
        console.press("Suppress the like…")
        expect(console.dialog.get_by_role("checkbox", name="userAgent")).to_be_disabled()
        console.open("alerts", tab="rules")
        console.grid.get_by_text("A twin").click()
        expect(console.drawer).to_contain_text("Invalid")
