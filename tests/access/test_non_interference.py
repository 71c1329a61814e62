"""Two lakes that differ only in what is hidden from a principal give that principal the same answers."""

import json
from contextlib import contextmanager

import pyarrow.parquet as pq
import pytest

from support.access import flow_twins, twins
from support.access.probes import every_expression, probes
from support.access.seeds import seeds
from support.access.shell import Shell
from support.queries import Queries, athena_client, await_execution

TABLES = ["cells", "jp_only", "columns_only", "external", "text", "invoker", "definer", "filtered_view"]

ABOUT_A_TABLE = [
    "DESCRIBE d.{}",
    "DESCRIBE EXTENDED d.{}",
    "SHOW COLUMNS FROM d.{}",
    "SHOW CREATE TABLE d.{}",
    "SHOW TBLPROPERTIES d.{}",
    "SHOW PARTITIONS d.{}",
    "SHOW TAGS ON d.{}",
    "SHOW GRANTS ON d.{}",
    "SHOW DATA FILTERS ON d.{}",
    "SHOW FIELDS FROM d.{}",
    "EXPLAIN ACCESS SELECT ON d.{}",
    "EXPLAIN ACCESS SELECT (secret) ON d.{}",
    *(
        f'FROM d."{{}}${name}"'
        for name in ("files", "partitions", "snapshots", "manifests", "history", "refs", "index", "arrivals")
    ),
    *(
        f'SELECT "{name}" FROM d.{{}}'
        for name in ("$path", "$file_size", "filename", "file_row_number", "rowid")
    ),
    "SELECT count(*), min(id), max(id) FROM d.{}",
    "SELECT stats(id) FROM d.{}",
    "EXPLAIN SELECT count(*) FROM d.{}",
    "EXPLAIN SELECT max(id) FROM d.{} WHERE id > 1000",
    "EXPLAIN (FORMAT json) SELECT * FROM d.{} WHERE id < 0 ORDER BY id LIMIT 1",
    "EXPLAIN ANALYZE SELECT count(*) FROM d.{}",
    "SELECT count(*) FROM d.{} FOR VERSION AS OF 1",
    "DELETE FROM d.{} WHERE secret = '1'",
    "UPDATE d.{} SET id = CAST(digits AS integer)",
]

ABOUT_THE_LAKE = [
    "SHOW ALL TABLES",
    "SHOW DATABASES",
    "SHOW TABLES IN private",
    "FROM d.cellz",
    "FROM cellz",
    "FROM private.zq",
    "FROM information_schema.tables",
    "FROM information_schema.columns",
    "FROM information_schema.views",
    "SELECT table_name, estimated_size, column_count, sql FROM duckdb_tables()",
    "SELECT table_name, column_name, data_type, is_nullable FROM duckdb_columns() WHERE NOT internal",
    "SELECT relname, reltuples, relnatts FROM pg_catalog.pg_class",
]

ABOUT_THE_LOGS = [
    "FROM aws_vpcflow",
    "DESCRIBE aws_vpcflow",
    "SHOW FIELDS FROM aws_vpcflow",
    'FROM "aws_vpcflow$arrivals"',
    "SELECT column_name, min, max, count FROM (SUMMARIZE aws_vpcflow)",
    *(
        f"SELECT {name} FROM aws_vpcflow"
        for name in ("unmapped", "action_id", "status_detail", "src_endpoint.*")
    ),
    "SELECT count(*) FROM aws_vpcflow WHERE CAST(status_code AS integer) = 5",
    "SELECT count(*) FROM aws_vpcflow WHERE (device.interface_uid ->> 'k') IS NULL",
    "SELECT sum(CAST(traffic.bytes AS tinyint)) FROM aws_vpcflow WHERE ts >= '2026-01-01 01:00:00'",
    "SELECT count(*) FROM aws_vpcflow WHERE src_endpoint IS NULL OR dst_endpoint.ip IS NULL",
    "EXPLAIN FROM aws_vpcflow WHERE traffic.bytes > 1000",
    # That there is a bad record, and where, is granted.
    "SELECT source, reason, original FROM system.quarantine",
    "SELECT count(*) FROM system.quarantine WHERE CAST(original AS varchar) LIKE '%zq%'",
    "SELECT count(*) FROM system.quarantine WHERE original IS NULL",
    "SELECT CAST(CAST(original AS varchar) AS integer) AS n FROM system.quarantine",
    'FROM system."quarantine$files"',
]


@pytest.fixture(scope="module")
def lakes(tmp_path_factory):
    return [twins.build(tmp_path_factory.mktemp("twin"), hostile) for hostile in (False, True)]


@contextmanager
def both(lakes, principal):
    """Gives a function that asks both lakes, and returns their answers."""
    with Shell(lakes[0], principal) as harmless, Shell(lakes[1], principal) as hostile:
        yield lambda query: (harmless.ask(query), hostile.ask(query))


def difference(query, harmless, hostile):
    """Empty if the answers are the same, but for the order of their rows, and quote nothing hidden."""
    texts = [answer.text.replace(query, "") for answer in (harmless, hostile)]
    for mark in (twins.SECRET, str(twins.HIDDEN_NUMBERS[0])):
        if mark in texts[1] and mark not in query:
            return next(line for line in texts[1].split("\n") if mark in line)
    first, second = (sorted(text.split("\n")) for text in texts)
    only_first = [line for line in first if line not in second]
    only_second = [line for line in second if line not in first]
    return "" if first == second else f"{only_first[:3]} against {only_second[:3]}"


def compare(lakes, principal, queries):
    """The queries whose answers differ, and the share of all that succeeded with rows."""
    with both(lakes, principal) as ask:
        answers = {query: ask(query) for query in queries}
    differences = {query: found for query, pair in answers.items() if (found := difference(query, *pair))}
    with_rows = [harmless for harmless, _ in answers.values() if not harmless.code and harmless.output]
    return differences, len(with_rows) / len(answers)


def assert_same(lakes, queries, share_with_rows):
    differences, share = compare(lakes, "reader", queries)
    assert not differences, "\n".join(f"{query}\n    {found}" for query, found in differences.items())
    # Queries that all failed to bind would agree too.
    assert share >= share_with_rows


@pytest.mark.parametrize("seed", seeds(12))
def test_generated_queries(lakes, seed):
    assert_same(lakes, probes(seed), share_with_rows=0.5)


@pytest.mark.parametrize("relation", twins.RELATIONS)
def test_every_expression_straight_over_the_scan(lakes, relation):
    assert_same(lakes, every_expression(relation), share_with_rows=0.8)


@pytest.mark.parametrize("table", TABLES)
def test_what_describes_a_table(lakes, table):
    assert_same(lakes, [statement.format(table) for statement in ABOUT_A_TABLE], share_with_rows=0.2)


def test_what_describes_the_lake(lakes):
    assert_same(lakes, ABOUT_THE_LAKE, share_with_rows=0.5)


def test_a_log_table_and_its_quarantine(lakes):
    assert_same(lakes, ABOUT_THE_LOGS, share_with_rows=0.7)


def test_a_text_table(lakes):
    queries = [
        "FROM d.text",
        "SELECT id FROM d.text WHERE (nullif(digits, '') ->> 'k') IS NULL",
        "SELECT sum(id * id), sum(CAST(nullif(digits, '') AS integer)) FROM d.text",
    ]
    assert_same(lakes, queries, share_with_rows=1)


def test_the_owner_tells_the_lakes_apart(lakes):
    reads = [query for query in probes(0, ["d.cells", "d.external"]) if not query.startswith("CREATE")]
    assert len(compare(lakes, None, reads)[0]) > len(reads) * 0.7
    assert len(compare(lakes, None, ABOUT_THE_LOGS)[0]) > len(ABOUT_THE_LOGS) * 0.7


def test_an_ordinary_view_with_the_same_condition_leaks(lakes):
    """Its rows are the same in both lakes, so only the engine's shortcuts can tell them apart."""
    assert not compare(lakes, None, [f"FROM {twins.UNPROTECTED}"])[0]
    differences, _ = compare(lakes, None, every_expression(twins.UNPROTECTED))
    assert any(twins.SECRET in found for found in differences.values())


def test_hidden_values_share_dictionaries_with_visible_ones(lakes):
    for path in lakes[1].column('SELECT file_path FROM d."cells$files" WHERE content = 0'):
        group = pq.read_metadata(path.removeprefix("file://")).row_group(0)
        columns = {column.path_in_schema: column for column in map(group.column, range(group.num_columns))}
        assert all(columns[name].has_dictionary_page for name in ("digits", "doc", "who.name"))


@pytest.fixture(scope="module")
def flow_lakes(tmp_path_factory):
    return [flow_twins.build(tmp_path_factory.mktemp("flows"), hostile) for hostile in (False, True)]


def hunts(column, value):
    """The forms of a condition that the indicator index can serve."""
    conditions = [
        f"{column} = '{value}'",
        f"{column} IN ('{value}', '{flow_twins.SEEN}')",
        f"{column} = '{value}' OR dst_endpoint.ip = '{flow_twins.SEEN}'",
        f"lower({column}) = '{value}'",
        f"contains('{value}/32', {column})",
        f"{column} IN (SELECT unnest(['{value}', '{flow_twins.SEEN_SOURCE}']))",
    ]
    return [
        f"SELECT ts, src_endpoint.ip AS source, device.interface_uid FROM {table} WHERE {condition}"
        for table in ("aws_vpcflow", "ocsf.network_activity")
        for condition in conditions
    ]


def test_conditions_that_the_index_serves(flow_lakes):
    queries = [query for column, value in flow_twins.HIDDEN.values() for query in hunts(column, value)]
    assert_same(flow_lakes, queries + [f"EXPLAIN {query}" for query in queries], share_with_rows=0.4)
    differences, _ = compare(flow_lakes, "auditor", queries)
    assert len(differences) > len(queries) * 0.8


def all_that_a_server_tells(server, principal, queries):
    """By the way in which it was asked."""
    http = server.client(principal)
    remote, runs, athena = server.cli(principal), Queries(http), athena_client(server, principal, "json")
    told = {way: [] for way in ("query", "export", "stats", "status", "athena", "athena statistics")}
    for query in queries:
        told["query"].append(http.post("/api/v1/query", json={"sql": query}).json())
        told["export"].append(
            json.loads(http.post("/api/v1/export", json={"sql": query}).headers["tarn-stats"])
        )
        *warnings, figures = remote.run("sql", query, "--stats").stderr.splitlines()
        told["stats"].append([warnings, json.loads(figures)])
        told["status"].append(runs.wait(runs.submit(query)))
        execution = {"QueryExecutionId": athena.start_query_execution(QueryString=query)["QueryExecutionId"]}
        told["athena"].append(await_execution(athena, execution["QueryExecutionId"]))
        told["athena statistics"].append(athena.get_query_runtime_statistics(**execution))
    told["runs"] = runs.history()
    told["history"] = http.sql("SHOW QUERY HISTORY")
    told["explain"] = [http.sql(f"EXPLAIN {query}") for query in queries]
    told["analyze"] = http.post("/api/v1/query", json={"sql": f"EXPLAIN ANALYZE {queries[0]}"}).json()
    told["index"] = http.post("/api/v1/query", json={"sql": 'FROM "aws_vpcflow$index"'}).json()
    told["workgroups"] = http.sql("SHOW WORKGROUPS")
    return {way: flow_twins.without_chance(answer, server.lake) for way, answer in told.items()}


def test_the_statistics_of_a_query(tmp_path):
    lakes = [flow_twins.build(tmp_path / str(hostile), hostile) for hostile in (False, True)]
    queries = [
        f"SELECT count(*) FROM aws_vpcflow WHERE {condition}"
        for condition in (
            f"dst_endpoint.ip = '{flow_twins.HIDDEN['in a hidden row'][1]}'",
            f"src_endpoint.ip = '{flow_twins.HIDDEN['in a hidden cell'][1]}'",
            "reverse(dst_endpoint.ip) = '1'",  # It earns a warning.
        )
    ]
    with flow_twins.serving_both(lakes) as servers:
        harmless, hostile = (all_that_a_server_tells(server, "reader", queries) for server in servers)
        assert harmless == hostile
        harmless, hostile = (all_that_a_server_tells(server, "auditor", queries[:1]) for server in servers)
    assert [way for way in harmless if harmless[way] == hostile[way]] == ["workgroups"]


def test_the_index_prunes_only_by_columns_that_always_show(flow_lakes):
    """Otherwise the time of a query would tell. With --as, the owner sees what was read."""

    def files_read(lake, column, value):
        rows, stats = lake.sql_with_stats(f"SELECT ts FROM aws_vpcflow WHERE {column} = '{value}'")
        return len(rows), stats["files_scanned"]

    owner = flow_lakes[1]
    reader, every = owner.acting_as("reader"), flow_twins.HOURS
    for place in ("in a hidden cell", "under a mask"):
        assert files_read(owner, *flow_twins.HIDDEN[place]) == (1, 1)
        assert files_read(reader, *flow_twins.HIDDEN[place]) == (0, every)
    assert files_read(reader, "src_endpoint.ip", flow_twins.SEEN_SOURCE) == (1, every)
    assert files_read(reader, "device.interface_uid", flow_twins.MASKED) == (2 * every + 4, every)
    assert files_read(flow_lakes[0].acting_as("reader"), "dst_endpoint.ip", flow_twins.SEEN) == (1, 1)
