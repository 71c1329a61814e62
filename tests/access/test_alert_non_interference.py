"""Alerts tell a principal nothing of cells that are hidden from them."""

import json
import re
import shutil

import pytest

from support.access.flow_twins import serving_both, without_chance
from support.access.shell import Shell
from support.alerts import ALERT_TABLES, alerts, arrive, grant_alerts, watch
from support.detect import call, ingest_calls, sigma, write_rules
from support.lake import Lake

SECRET = "203.0.113.66"


def in_sql(name, condition, **more):
    query = f"SELECT ts, cloud.region FROM new_events WHERE {condition}"
    return {"title": name, "name": name, "table": "aws_cloudtrail", "sql": query} | more


RULES = [
    in_sql("clear", "api.operation = 'Login'", alert={"threshold": 2}),
    sigma("tests-hidden", {"sourceIPAddress|startswith": "203."}),
    sigma("reads-unmapped", {"eventName": "Login"}, alert={"dedup": "awsRegion"}),
    sigma("keyed-by-hidden", {"eventName": "Login"}, alert={"dedup": "sourceIPAddress"}),
    sigma("titled-by-hidden", {"eventName": "Login"}, alert={"title": "From {sourceIPAddress}"}),
    sigma("keywords", [SECRET]),
    in_sql("in-sql", "src_endpoint.ip LIKE '203.%'"),
]
FILTERS = {
    "no_column": "COLUMNS EXCEPT (src_endpoint.ip)",
    "masked": "MASK (src_endpoint.ip WITH NULL) KEEP (unmapped, activity_name, type_uid)",
    "some_rows": "ROWS WHERE cloud.region = 'eu-west-1' COLUMNS EXCEPT (src_endpoint.ip)",
}
SEEN = {"no_column": ["clear"], "masked": ["clear", "reads-unmapped"], "some_rows": [], "no_logs": []}
SEARCHES = [["search", SECRET], ["search", SECRET, "--deep", "--table", "system.alert*"]]
FAILING_CAST = "SELECT count(*) FROM system.alerts WHERE CAST(finding_info.title AS integer) = 1"
QUERIES = [
    *(
        statement.format(table=table, name=table.removeprefix("system."))
        for table in ALERT_TABLES
        for statement in (
            "SELECT count(*) FROM {table}",
            "DESCRIBE EXTENDED {table}",
            "SHOW PARTITIONS {table}",
            "SHOW FIELDS FROM {table}",
            "SHOW TBLPROPERTIES {table}",
            'FROM system."{name}$files"',
            'SELECT "$path" FROM {table}',
            "EXPLAIN FROM {table}",
            "EXPLAIN ANALYZE FROM {table}",
            "EXPLAIN ACCESS SELECT ON {table}",
            "SELECT count(*) FROM {table} FOR TIMESTAMP AS OF now()",
        )
    ),
    "FROM system.alerts ORDER BY finding_info.uid",
    "FROM system.alert_events ORDER BY ALL",
    "SELECT * EXCLUDE (ts) FROM system.alert_rules ORDER BY ALL",
    FAILING_CAST,
    "SELECT count(*) FROM system.alert_events WHERE (fields ->> 'sourceIPAddress')::integer = 1",
    "FROM queue",
]


@pytest.fixture(scope="module")
def lakes(tmp_path_factory):
    """The second is a copy, so that the tables' UUIDs, and with them the alerts' ids, are the same."""
    harmless = watch(Lake(tmp_path_factory.mktemp("twin") / "lake"), *RULES)
    for name, clauses in FILTERS.items():
        grant_alerts(
            harmless,
            name,
            f"""CREATE DATA FILTER {name} ON aws_cloudtrail {clauses};
                GRANT SELECT ON aws_cloudtrail USING FILTER {name} TO {name};
                GRANT INSERT ON system.alerts TO {name}""",
        )
    grant_alerts(harmless, "no_logs")
    grant_alerts(harmless, "auditor", "GRANT SELECT ON aws_cloudtrail TO auditor")
    harmless.sql(
        "CREATE VIEW queue AS SELECT finding_info.title, count FROM system.alerts ORDER BY ALL;"
        + "".join(f"GRANT SELECT ON queue TO {name};" for name in [*FILTERS, "no_logs", "auditor"])
    )
    hostile = Lake(tmp_path_factory.mktemp("twin") / "lake")
    shutil.copytree(harmless.path, hostile.path)
    for lake, addresses in ((harmless, ["192.0.2.1"] * 4), (hostile, [SECRET, "203.0.113.1"] * 2)):
        events = [call(n, "Login", sourceIPAddress=address) for n, address in enumerate(addresses)]
        arrive(lake, events[:3])
        arrive(lake, events[3:])
    return harmless, hostile


def timeless(text, lake):
    """Without the wall clock."""
    text = re.sub(r"(created|modified)_time\W+\d+", "", text)
    return without_chance(re.sub(r'"(planning|execution)_ms": ?[\d.]+', "", text), lake)


def everything(lake, principal, ids):
    with Shell(lake, principal) as shell:
        told = {query: shell.ask(query).text for query in QUERIES}
    for words in [["alerts", "list"], *(["alerts", "show", each] for each in ids), *SEARCHES]:
        done = lake.acting_as(principal).run(*words, status=None)
        told[" ".join(words)] = done.stdout + done.stderr
    # Threads race to the first row that fails, so an error may quote any alert that the principal sees.
    for title in SEEN[principal]:
        told[FAILING_CAST] = told[FAILING_CAST].replace(f"'{title}'", "A VISIBLE TITLE")
    assert "convert string '" not in told[FAILING_CAST]
    return {asked: timeless(text, lake) for asked, text in told.items()}


@pytest.mark.parametrize("principal", SEEN)
def test_sql_and_commands(lakes, principal):
    ids = [alerts(lakes[1], "--rule", rule)[0]["id"] for rule in ("clear", "tests-hidden")]
    harmless, hostile = (everything(lake, principal, ids) for lake in lakes)
    assert harmless == hostile
    assert SECRET not in json.dumps(list(hostile.values()))
    seen = [alert["rule_id"] for alert in alerts(lakes[1].acting_as(principal))]
    assert seen == SEEN[principal]


def test_routes(lakes):
    hidden = alerts(lakes[1], "--rule", "tests-hidden")[0]["id"]
    visible = alerts(lakes[1], "--rule", "clear")[0]["id"]
    calls = [
        ("GET", "/api/v1/alerts", None),
        ("GET", f"/api/v1/alerts/{visible}", None),
        ("GET", f"/api/v1/alerts/{hidden}", None),
        ("POST", "/api/v1/alerts/triage", {"ids": [hidden], "status": "resolved"}),
        ("POST", "/api/v1/query", {"sql": "SELECT count(*) FROM system.alert_events"}),
        ("GET", "/api/v1/tables/system.alerts/metadata-location", None),
        ("GET", "/iceberg/v1/namespaces/system/tables/alerts", None),
    ]
    with serving_both(list(lakes)) as servers:
        clients = [server.client("no_column") for server in servers]
        harmless, hostile = (
            [client.request(m, path, json=body) for m, path, body in calls] for client in clients
        )
    assert [answer.status_code for answer in hostile] == [200, 200, 404, 404, 200, 403, 403]
    assert [timeless(a.text, lakes[0]) for a in harmless] == [timeless(a.text, lakes[1]) for a in hostile]


def test_who_may_only_describe_learns_nothing_of_the_commits(lake):
    watch(lake, RULES[1]).sql(
        "CREATE USER ana; GRANT POLICY write TO ana; GRANT DESCRIBE, INSERT ON system.alerts TO ana"
    )
    before = lake.acting_as("ana").sql("DESCRIBE EXTENDED system.alerts")
    arrive(lake, [call(0, "Login", sourceIPAddress=SECRET)])
    assert lake.acting_as("ana").sql("DESCRIBE EXTENDED system.alerts") == before


def test_who_reads_all_tells_the_lakes_apart(lakes):
    harmless, hostile = (alerts(lake.acting_as("auditor")) for lake in lakes)
    assert {alert["rule_id"] for alert in harmless} == {
        *SEEN["masked"],
        "keyed-by-hidden",
        "titled-by-hidden",
    }
    assert {alert["rule_id"] for alert in hostile} == {rule["name"] for rule in RULES}


def test_a_saved_result_goes_with_the_grant_on_the_logs(lake, tmp_path):
    watch(lake, RULES[1])
    arrive(lake, [call(0, "Login", sourceIPAddress=SECRET)])
    ana = grant_alerts(lake, "ana", "GRANT SELECT ON aws_cloudtrail TO ana")
    lake.sql(f"ALTER WORKGROUP \"primary\" SET (result_location = '{tmp_path / 'results'}')")
    ana.sql("SELECT fields FROM system.alert_events")
    query = lake.value("SELECT DISTINCT query_id FROM system.audit WHERE principal = 'ana'")
    assert SECRET in ana.value(f"SHOW RESULT '{query}'")
    lake.sql("REVOKE SELECT ON aws_cloudtrail FROM ana")
    assert "no longer has the access" in ana.refusal(f"SHOW RESULT '{query}'")


def test_alerts_follow_the_grants_as_they_now_stand(lake):
    watch(lake).sql("ALTER TABLE aws_cloudtrail ADD COLUMNS (note string)")
    write_rules(lake.path / "rules", RULES[0], in_sql("no-note", "note IS NULL"))
    lake.run("detect", "once")
    arrive(lake, [call(n, "Login", sourceIPAddress=SECRET) for n in range(2)])
    ana = grant_alerts(lake, "ana", "GRANT SELECT ON aws_cloudtrail TO ana")
    raj = grant_alerts(lake, "raj")

    def seen(reader):
        return reader.column("SELECT finding_info.analytic.uid FROM system.alerts ORDER BY 1")

    assert seen(ana) == ["clear", "no-note"]
    lake.sql(
        "GRANT SELECT ON system.alerts TO ana WITH GRANT OPTION; GRANT CREATE TABLE ON DATABASE logs TO ana"
    )
    ana.sql("CREATE VIEW lent SECURITY DEFINER AS FROM system.alerts")
    lake.sql("GRANT SELECT ON lent TO raj")
    assert raj.value("SELECT count(*) FROM lent") == 0

    lake.sql("ALTER TABLE aws_cloudtrail DROP COLUMN note")
    assert seen(ana) == ["clear"]
    lake.sql(
        """CREATE DATA FILTER closed ON system.alerts ROWS WHERE status = 'Resolved';
           REVOKE SELECT ON system.alerts FROM raj; GRANT SELECT ON system.alerts USING FILTER closed TO raj;
           GRANT SELECT ON aws_cloudtrail TO raj"""
    )
    assert seen(raj) == []
    lake.run("alerts", "close", *(alert["id"] for alert in alerts(lake)))
    assert seen(raj) == ["clear"]
    lake.sql("DROP TABLE aws_cloudtrail")
    ingest_calls(lake, [call(0, "Login")])
    lake.sql("GRANT SELECT ON aws_cloudtrail TO ana")
    assert seen(ana) == []
    assert seen(lake) == ["clear", "no-note"]
