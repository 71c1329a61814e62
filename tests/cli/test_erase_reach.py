"""Where an erasure could take too much or too little, it takes what is sure and names the rest."""

import json

from support.traces import erase, item, traces
from support.upkeep import run_sql

NAME = "zyxmira"


def statuses(receipt, place):
    return {row["status"] for row in receipt if row["place"] == place}


def test_a_dropped_column_does_not_switch_off_the_other_side_of_an_or(lake):
    run_sql(
        lake,
        "CREATE TABLE t (n int, name string, alias string)",
        f"INSERT INTO t VALUES (1, 'bob', '{NAME}'), (2, 'bob', 'b')",
        "ALTER TABLE t DROP COLUMN alias",
        f"INSERT INTO t VALUES (3, '{NAME}'), (4, 'eve')",
    )
    erase(lake, f"name = '{NAME}' OR alias = '{NAME}'", "t")
    assert traces(lake, NAME) == {}
    assert lake.column("SELECT n FROM t ORDER BY n") == [2, 4]


def test_quarantine_keeps_a_record_that_may_not_meet_the_whole_condition(lake):
    broken = json.dumps({"userName": NAME, "eventTime": "never"}) + "\n"
    lake.ingest("aws_cloudtrail", "-", stdin=broken.encode(), status=3)
    receipt = erase(lake, f"actor.user.name = '{NAME}' AND ts < TIMESTAMP '2020-01-01'")
    assert "out-of-reach" in statuses(receipt, "quarantine")
    assert lake.value("SELECT count(*) FROM system.quarantine") == 1
    erase(lake, f"actor.user.name = '{NAME}'")
    assert lake.value("SELECT count(*) FROM system.quarantine") == 0


def test_a_column_that_ingest_does_not_fill_suppresses_nothing(lake, demo_logs):
    first, second, *_ = sorted((demo_logs / "aws_waf").iterdir())
    lake.ingest("aws_waf", first)
    run_sql(lake, "ALTER TABLE aws_waf ADD COLUMNS (reviewed boolean)")
    receipt = erase(lake, "reviewed IS NULL", "aws_waf")
    assert item(receipt, "suppression")["status"] == "out-of-reach"
    assert lake.ingest("aws_waf", second)["dropped"] == 0


def test_the_receipt_follows_renames_and_tells_of_lost_tags_and_earlier_values(lake):
    run_sql(
        lake,
        f"CREATE TABLE staff AS FROM (VALUES (1, '{NAME}'), (2, 'bob')) AS v(n, name)",
        "CREATE TABLE copied AS SELECT name AS who FROM staff",
        "ALTER TABLE copied RENAME TO moved",
        "ALTER TABLE staff RENAME TO people",
        "CREATE MATERIALIZED VIEW names AS SELECT upper(name) AS who FROM people",
        "ALTER TABLE names CREATE TAG quarter",
        "UPDATE people SET name = 'robert' WHERE n = 2",
    )
    receipt = erase(lake, f"name = '{NAME}'")
    assert item(receipt, "copy")["name"] == "logs.moved"
    assert "1 tag" in item(receipt, "view")["detail"]
    assert item(receipt, "earlier-values")["name"] == "logs.people"


def test_erasure_follows_a_view_that_names_its_table_after_the_catalog(lake):
    run_sql(
        lake,
        f"CREATE TABLE staff AS FROM (VALUES ('{NAME}'), ('bob')) AS v(name)",
        "CREATE VIEW listed AS SELECT name AS who FROM tarn.staff",
        "CREATE MATERIALIZED VIEW names AS FROM listed",
    )
    assert item(erase(lake, f"name = '{NAME}'"), "view")["name"] == "logs.names"
