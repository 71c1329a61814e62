"""Conditions that run once for each entry of a dictionary give what they would row by row."""

import pytest

from support.lake import Lake

ROWS = """SELECT i, {'ip': CASE WHEN i % 13 = 0 THEN NULL WHEN i % 1000 = 7 THEN 'no address'
    ELSE '10.0.' || (i * (1 + i // 9000) % 3) || '.' || (i % 250) END, 'port': i % 5,
    'owner': if(i % 7 = 0, NULL, {'json': '{"n":' || (i % 4) || '}'})} AS source, i % 1000 <> 7 AS sound
    FROM range(27000) r(i)"""
IN_NETWORK = "contains('10.0.1.0/24', CAST(source.ip AS ipaddress))"


@pytest.fixture(scope="module")
def flows(tmp_path_factory):
    """Each of three files has a dictionary of its own."""
    lake = Lake(tmp_path_factory.mktemp("flows") / "lake")
    parts = [f"SELECT * FROM ({ROWS}) WHERE i // 9000 = {part}" for part in range(3)]
    lake.run("sql", f"CREATE TABLE t AS {parts[0]}; INSERT INTO t {parts[1]}; INSERT INTO t {parts[2]}")
    return lake


@pytest.mark.parametrize(
    "condition",
    [
        f"CASE WHEN sound THEN {IN_NETWORK} END",
        "contains('10.0.1.0/24', TRY_CAST(source.ip AS ipaddress))",
        "NOT is_subnet_of('10.0.1.0/24', TRY_CAST(source.ip AS ipaddress))",
        "TRY_CAST(source.ip AS ipaddress) IS NULL",
        "json_extract_scalar(source.owner.json, '$.n') = '2'",
        "json_extract_scalar(source.owner.json, '$.n') IS DISTINCT FROM '2' AND source.port = 3",
        "source.owner IS NULL AND source.ip LIKE '%.1.%' AND i % 3 = 1",
        "source.owner.json IS NOT NULL",
        f"source.ip = 'no address' OR {IN_NETWORK}",
        f"(source.ip LIKE '10.%' AND {IN_NETWORK}) OR source.ip IS NULL",
        "source.ip = '10.0.1.4'",
    ],
)
def test_stored_rows_match_as_computed_ones_do(flows, condition):
    query = "SELECT source, count(*) AS n, sum(i) AS total FROM {} WHERE {} GROUP BY 1 ORDER BY 1"
    assert flows.sql(query.format("t", condition)) == flows.sql(query.format(f"({ROWS})", condition)) != []


def test_a_bad_value_fails_only_a_query_that_reaches_it(flows):
    assert "not an IP address" in flows.run("sql", f"FROM t WHERE {IN_NETWORK}", status=1).stderr
    expected = flows.value("SELECT count(*) FROM t WHERE source.ip LIKE '10.0.1.%'")
    assert flows.value(f"SELECT count(*) FROM t WHERE sound AND {IN_NETWORK}") == expected > 0


def test_a_failed_cast_names_its_column(lake):
    assert "source column s" in lake.refusal("FROM (VALUES ('-'), ('7')) t(s) WHERE s::INT > 5")
