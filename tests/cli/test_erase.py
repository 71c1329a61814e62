"""`tarn erase` as its user meets it: the preview, refusals, the receipt, and what ingest does afterwards."""

import json
import os
import pty
import subprocess
from random import Random

import pytest

from demo.logs import DAY_START
from support.lake import rows_of
from support.numbered_logs import api_call_line
from support.traces import erase, item, lake_files, traces
from support.upkeep import run_sql

NAME = "zyxmira"
YEAR_2200 = 7_258_118_400


@pytest.fixture
def people(lake):
    run_sql(lake, f"CREATE TABLE people AS FROM (VALUES (1, '{NAME}'), (2, 'bob')) AS v(n, name)")
    return lake


def table_files(lake):
    return {path: content for path, content in lake_files(lake).items() if "/warehouse/logs/" in path}


def event(number, user, time=DAY_START, **fields):
    identity = {"type": "IAMUser", "userName": user}
    return api_call_line(Random(number), time + number, eventID=str(number), userIdentity=identity, **fields)


def ingest(lake, *lines, status=0):
    return lake.ingest("aws_cloudtrail", "-", stdin="\n".join([*lines, ""]).encode(), status=status)


def numbers(lake):
    return lake.column("SELECT metadata.uid::int FROM aws_cloudtrail ORDER BY 1")


def test_a_preview_counts_and_changes_nothing(people):
    before = table_files(people)
    done = people.run("erase", "--where-file", "-", "--format", "json", stdin=f"name = '{NAME}'\n".encode())
    preview = json.loads(done.stdout)
    assert "--yes" in done.stderr
    assert {row["status"] for row in preview} == {"due", "out-of-reach"}
    assert table_files(people) == before
    assert traces(people, NAME)["catalog"]

    receipt = erase(people, f"name  =  '{NAME}'")
    for place in ("table", "history"):
        assert item(receipt, place) == item(preview, place) | {"status": "done"}
    assert item(receipt, "table")["rows"] == 1
    assert item(erase(people, f"name = '{NAME}'"), "table")["rows"] == 0
    logged = people.sql("SELECT statement, tables, row_count FROM system.audit WHERE action = 'erase'")
    assert {
        "statement": f"erasure {receipt[0]['erasure']}",
        "tables": ["logs.people"],
        "row_count": 1,
    } in logged


@pytest.mark.parametrize(("answer", "left"), [("erase", 1), ("y", 2)])
def test_a_terminal_is_asked(people, answer, left):
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    command = people.command("erase", "--where", "n = 1")
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, env=people.env, check=True)
    os.close(theirs)
    os.close(ours)
    assert people.value("SELECT count(*) FROM people") == left


def test_a_refusal_has_a_code_changes_nothing_and_quotes_no_value(people):
    run_sql(
        people,
        "CREATE TABLE shared TBLPROPERTIES ('gc.enabled' = 'false') AS FROM people",
        "CREATE VIEW everyone AS FROM people",
        "SELECT count(*) FROM system.audit",
    )
    before = table_files(people)
    for code, where, *tables in [
        ("INVALID_SQL", "name = 'secret", "people"),
        ("INVALID_SQL", "name = 'secret' UNION SELECT 1", "people"),
        ("INVALID_SQL", "name = 'secret'; DROP TABLE people", "people"),
        ("INVALID_SQL", "name = 'secret' LIMIT 1", "people"),
        ("INVALID_SQL", "'secret' = 'secret'", "people"),
        ("INVALID_SQL", "nonsense(name) = 'secret'", "people"),
        ("QUERY_FAILED", "n = 'secret'", "people"),
        ("UNSUPPORTED", "name IN (SELECT 'secret')", "people"),
        ("UNSUPPORTED", "name = 'secret' OR rand() < 0.5", "people"),
        ("NOT_FOUND", 'name = "secret"', "people"),
        ("NOT_FOUND", "nobody = 'secret'"),
        ("NOT_FOUND", "name IN ('bob', 'secret')", "people", "missing"),
        ("UNSUPPORTED", "name IN ('bob', 'secret')", "people", "everyone"),
        ("PERMISSION_DENIED", "name IN ('bob', 'secret')", "people", "shared"),
        ("PERMISSION_DENIED", "principal = 'secret'", "system.audit"),
    ]:
        done = people.run("erase", *tables, "--where", where, "--yes", status=1)
        assert code in done.stderr and "secret" not in done.stderr, (where, done.stderr)
    people.run("erase", "people", "--yes", status=2)
    people.run("erase", "--where", "n = 1", "--yes", "--format", "parquet", status=2)
    assert table_files(people) == before
    assert traces(people, "secret") == {}


def test_only_administrators_erase_and_hold(people):
    run_sql(people, "CREATE USER raj", "GRANT POLICY write TO raj", "GRANT ALL ON people TO raj")
    run_sql(people, "ALTER TABLE people CREATE HOLD inquiry")
    for args in [
        ("erase", "--where", "n = 1"),
        ("sql", "ALTER TABLE people CREATE HOLD mine"),
        ("sql", "ALTER TABLE people DROP HOLD inquiry"),
        ("sql", "SHOW HOLDS"),
        ("sql", "SHOW SUPPRESSIONS"),
        ("sql", "DROP SUPPRESSION 'any'"),
    ]:
        assert "only an administrator" in people.run(*args, "--as", "raj", status=1).stderr, args
    run_sql(people, "GRANT POLICY admin TO raj")
    assert item(erase(people, "n = 1", "--as", "raj"), "table")["rows"] == 1
    run_sql(people, "REVOKE ALL ON people FROM raj")
    assert "may read all" in people.run("erase", "--where", "n = 1", "--as", "raj", status=1).stderr
    people.acting_as("raj").sql("ALTER TABLE people DROP HOLD inquiry")


def test_a_result_goes_even_if_it_has_only_other_cells(people, tmp_path):
    results = tmp_path / "results"
    run_sql(
        people,
        f"ALTER WORKGROUP primary SET (result_location = '{results}')",
        "CREATE TABLE other AS SELECT 'stays' AS word",
        "FROM other",
        "SELECT n FROM people",
        "ALTER TABLE people RENAME TO renamed",
    )
    assert item(erase(people, f"name = '{NAME}'"), "saved-results")["files"] == 1
    assert [json.loads(file.read_text()) for file in results.iterdir()] == [{"word": "stays"}]


def test_the_receipt_names_what_is_out_of_reach(people, tmp_path):
    run_sql(
        people,
        "CREATE TABLE twin AS FROM people",
        "CREATE TABLE copied AS SELECT upper(name) AS shouted FROM people",
        "CREATE TABLE unrelated AS SELECT 1 AS x",
        f"CREATE VIEW hers AS FROM people WHERE name = '{NAME}'",
        f"UNLOAD (SELECT * FROM people) TO '{tmp_path}/out' WITH (format = 'JSON')",
        f"CREATE EXTERNAL TABLE plain (name string) STORED AS PARQUET LOCATION '{tmp_path}/plain'",
        "CREATE TABLE abandoned TBLPROPERTIES ('gc.enabled' = 'false') AS SELECT 1 AS y",
        "DROP TABLE abandoned",
    )
    notes = people.path / "warehouse" / "logs" / "people" / "notes.txt"
    notes.write_text("mine")
    receipt = erase(people, f"name = '{NAME}'", "people")
    assert {(row["place"], row["name"]) for row in receipt if row["status"] == "out-of-reach"} == {
        ("table", "logs.twin"),
        ("table", "logs.plain"),
        ("copy", "logs.copied"),
        ("definition", "logs.hers"),
        ("other-files", "logs.people"),
        ("other-files", ""),
        ("exports", ""),
        ("other-cells", ""),
        ("disk", ""),
        ("clients", ""),
    }
    assert notes.exists()
    assert people.value("SELECT count(*) FROM twin") == 2


def test_a_view_that_cannot_be_refreshed_leaves_it_unfinished(people):
    run_sql(
        people,
        "CREATE TABLE other AS SELECT 1 AS x",
        "CREATE MATERIALIZED VIEW pairs AS SELECT name AS who, x FROM people, other",
        "DROP TABLE other",
    )
    assert item(erase(people, f"name = '{NAME}'", status=1), "view")["status"] == "unfinished"
    run_sql(people, "DROP MATERIALIZED VIEW pairs")
    erase(people, f"name = '{NAME}'")
    assert traces(people, NAME) == {}


def test_ingest_drops_what_was_erased_but_not_what_is_new(lake):
    broken = f'{{"userName": "{NAME}", "eventTime": "never"}}'
    lines = [event(1, NAME), event(2, "bob"), broken, event(3, NAME, YEAR_2200)]
    ingest(lake, *lines, status=3)
    erasure = erase(lake, f"actor.user.name IN ('{NAME}', 'unseen')")[0]["erasure"]
    run_sql(lake, "DROP TABLE aws_cloudtrail")

    summary = ingest(lake, *lines, event(4, NAME), event(5, "unseen"))
    assert (summary["stored"], summary["dropped"], summary["quarantined"]) == (1, 5, 0)
    assert traces(lake, NAME) == traces(lake, "unseen") == {}
    ingest(lake, event(6, NAME, YEAR_2200 - 1000))
    assert numbers(lake) == [2, 6]

    assert {row["erasure"] for row in lake.sql("SHOW SUPPRESSIONS")} == {erasure}
    run_sql(lake, f"DROP SUPPRESSION '{erasure}'")
    ingest(lake, event(4, NAME))
    assert numbers(lake) == [2, 4, 6]


@pytest.mark.parametrize(
    "where",
    [
        "lower(actor.user.name) LIKE '%mira' AND ts < TIMESTAMP '2100-01-01'",
        f"json_extract_scalar(unmapped, '$.owner') = '{NAME}'",
        f"any_match(resources, r -> r.uid = 'arn:{NAME}')",
        f"actor['user']['name'] = '{NAME}'",
    ],
)
def test_any_condition_suppresses_the_rows_that_it_erased(lake, where):
    def line(number):
        user = NAME if number % 3 == 0 else "bob"
        return event(number, user, owner=user, resources=[{"ARN": "arn:first"}, {"ARN": f"arn:{user}"}])

    lines = [line(number) for number in range(1100)]
    ingest(lake, *lines, f"{NAME} is broken", status=3)
    assert item(erase(lake, where), "table")["rows"] == 367
    kept = lake.sql("FROM aws_cloudtrail ORDER BY ts")
    run_sql(lake, "DROP TABLE aws_cloudtrail")
    assert ingest(lake, *reversed(lines))["dropped"] == 367
    assert lake.sql("FROM aws_cloudtrail ORDER BY ts") == kept


def test_quarantine_loses_the_value_in_any_escaping_and_no_other_record(lake):
    hers = [
        "by Zoë O'Hara/x",
        r'{"a": "line\nzo\u00eb o\u0027hara\/x"',
        r'{"a": "{\"b\": \"Zo\\u00eb O' + "'Hara/x",
        "GET /?who=Zo%C3%AB+O%27Hara%2Fx",
        "'Zoë O''Hara/x'",
    ]
    others = ["by Zoë O'Hara/xavier", "by MaZoë O'Hara/x", "by Zoë"]
    for line in hers + others:
        lake.ingest("aws_vpcflow", "-", stdin=f"{line}\n".encode(), status=3)
    run_sql(lake, "CREATE TABLE people (name string, n int)")
    assert item(rows_of(lake, "erase", "--where", "name = 'Zoë' AND n = 77"), "quarantine")["rows"] == 0
    erase(lake, "name = 'Zoë O''Hara/x'")
    assert sorted(lake.column("SELECT decode(original) FROM system.quarantine")) == sorted(others)


def test_a_number_takes_only_statements_about_its_table(people):
    run_sql(people, "SELECT 4711 AS unrelated", "FROM people WHERE n = 4711", "FROM people WHERE n = 47110")
    erase(people, "n = 4711")
    assert set(people.column("SELECT statement FROM system.audit WHERE statement LIKE '%47' || '11%'")) == {
        "SELECT 4711 AS unrelated",
        "FROM people WHERE n = 47110",
    }
