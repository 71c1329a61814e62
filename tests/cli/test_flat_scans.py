"""A struct's fields, read as columns of their own, are what they are when the struct is read whole."""

import pytest

from support.lake import Lake

NEW_ROWS = """SELECT i, if(i % 11 = 0, NULL, {{
    'ip': if(i % 13 = 0, NULL, '10.0.' || (i % 3) || '.' || (i % 40)),
    'port': (i % 5)::INT,
    'owner': if(i % 7 = 0, NULL, {{'name': if(i % 4 = 0, NULL, 'u' || (i % 6)),
        'score': (i % 9 * 0.1)::FLOAT}}),
    'tags': ['t' || (i % 2)]{more}}}) AS source FROM range({first}, {end}) r(i)"""
COLUMNS = """i bigint, source struct<ip:string, port:int, owner:struct<name:string, score:float>,
    tags:array<string>>"""
# DuckDB hands on the rows of a materialised query as they are.
WHOLE = "WITH t AS MATERIALIZED (FROM logs.t) "
KEYS = "(VALUES ('10.0.1.4', 4), ('10.0.2.5', 3), (NULL, 4)) k(ip, port)"


@pytest.fixture(scope="module")
def evolved(new_lake):
    """Its first file has narrower types, and lacks a field. Its second has deleted rows."""
    lake = new_lake()
    lake.run(
        "sql",
        f"""CREATE TABLE t ({COLUMNS});
        INSERT INTO t {NEW_ROWS.format(more="", first=0, end=5000)};
        ALTER TABLE t ALTER COLUMN source.port TYPE bigint;
        ALTER TABLE t ALTER COLUMN source.owner.score TYPE double;
        ALTER TABLE t ADD COLUMN source.zone string;
        INSERT INTO t {NEW_ROWS.format(more=", 'zone': 'z' || (i % 3)", first=5000, end=10000)};
        DELETE FROM t WHERE i > 5000 AND i % 17 = 0;
        INSERT INTO t {NEW_ROWS.format(more=", 'zone': 'far'", first=10000, end=10100)};
        ALTER TABLE t RENAME COLUMN source.owner.name TO login""",
    )
    return lake


CONDITIONS = [
    "source.ip = '10.0.1.4'",
    "source.ip IS NULL",
    "source.owner.login IS NULL AND source.port > 2",
    "source.owner.login IS NOT NULL",
    "source.owner.login IS DISTINCT FROM 'u1'",
    "source.owner.login IN ('u1', 'u3') OR source.ip LIKE '%.7'",
    "source.owner.score > 0.3",
    "source.port BETWEEN 1 AND 5000000000",
    "source.zone IS NULL",
    "source.zone <> 'z1'",
    "coalesce(source.zone, 'none') = 'none'",
]
FLAT = [
    *(f"SELECT i, source.ip, source.owner.login FROM t WHERE {test} ORDER BY 1" for test in CONDITIONS),
    "SELECT source.zone, source.owner.login, count(*), sum(source.port) FROM t GROUP BY ALL ORDER BY ALL",
    "SELECT i, source.owner.score FROM t ORDER BY source.ip DESC NULLS FIRST, i LIMIT 5",
    "SELECT i, o.login FROM (SELECT i, source.owner AS o FROM (FROM t)) WHERE o.score < 0.2 ORDER BY 1",
    f"SELECT i FROM t JOIN {KEYS} ON source.ip = k.ip AND source.port = k.port ORDER BY 1",
    f"SELECT k.port, count(source.zone) FROM {KEYS} LEFT JOIN t ON source.ip = k.ip GROUP BY 1 ORDER BY 1",
    "SELECT i, lag(source.port) OVER (PARTITION BY source.ip ORDER BY i) AS before FROM t ORDER BY 1",
]
NOT_FLAT = [
    "FROM t WHERE source.ip = '10.0.1.4' ORDER BY i",
    "SELECT source.ip, source.tags FROM t ORDER BY i",
    "SELECT count(source.owner), count(source.owner.login) FROM t",
    "SELECT source.ip FROM (SELECT DISTINCT source FROM t) ORDER BY 1",
    "SELECT source.ip FROM (FROM t UNION ALL FROM t) ORDER BY 1",
]


@pytest.mark.parametrize("query", FLAT + NOT_FLAT)
def test_answers_are_those_of_whole_structs(evolved, query):
    assert evolved.sql(query) == evolved.sql(WHOLE + query) != []


def test_a_join_skips_files_by_a_nested_number(lake):
    rows = "SELECT {{'port': {}}} AS source FROM range(5000)"
    inserts = "".join(f"INSERT INTO t {rows.format(port)};" for port in (80, 443))
    lake.run("sql", f"CREATE TABLE t AS {rows.format(22)}; {inserts} CREATE TABLE k AS SELECT 80 AS port")
    rows, stats = lake.sql_with_stats("SELECT count(*) AS n FROM t JOIN k ON t.source.port = k.port")
    assert (rows, stats["files_scanned"]) == ([{"n": 5000}], 2)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Enough rows for DuckDB to try its filters in another order, and texts too varied for a dictionary."""
    lake = Lake(tmp_path_factory.mktemp("mixed") / "lake")
    lake.run(
        "sql",
        """CREATE TABLE t AS SELECT {'kind': if(i % 2 = 0, 'json', 'text'), 'digit': (i % 9)::VARCHAR,
            'body': if(i % 2 = 0, '{"a":' || i || '}', md5(i::VARCHAR) || '!'),
            'number': if(i % 2 = 0, i::VARCHAR, 'x' || i),
            'time': if(i % 2 = 0, i, 9223372036854775807 - i)} s
        FROM range(200000) r(i)""",
    )
    return lake


@pytest.mark.parametrize(
    "guard", ["s.kind = 'json'", "s.kind LIKE '%so%'", "(s.kind = 'json' OR s.body = '')"]
)
@pytest.mark.parametrize(
    "condition", ["s.body->>'a' = '2'", "CAST(s.number AS INT) = 2", "epoch_ms(s.time) = epoch_ms(2)"]
)
def test_a_condition_on_one_field_guards_one_on_another(mixed, guard, condition):
    assert mixed.column(f"SELECT s.digit FROM t WHERE {guard} AND {condition}") == ["2"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT s.digit FROM t WHERE {} ORDER BY s.digit LIMIT 1",
        "SELECT DISTINCT s.digit FROM t JOIN (VALUES ('4')) k(d) ON s.digit = d WHERE {}",
    ],
)
def test_a_condition_is_not_tried_on_a_null_that_no_row_has(mixed, query):
    assert mixed.column(query.format("CAST(coalesce(s.digit, '') AS INT) > 3")) == ["4"]


def test_fields_of_each_type_are_found_by_value(lake):
    values = [
        "UUID '80000000-0000-0000-0000-00000000000{}'",
        "UUID '0{}000000-0000-0000-0000-000000000000'",
        "'-{}.25'::DECIMAL(9, 2)",
        "'{}.5'::DECIMAL(30, 3)",
        "DATE '1969-01-0{}'",
        "TIME '01:00:0{}'",
        "TIMESTAMP '2026-01-01 00:00:0{}'",
        "TIMESTAMPTZ '2026-01-01 00:00:0{}+02'",
        r"'\xFF{}'::BLOB",
    ]
    members = ", ".join(f"f{place} := {value}" for place, value in enumerate(values))
    rows = [f"SELECT {n} AS n, struct_pack({members.replace('{}', str(n))}) AS s" for n in (1, 2, 3)]
    lake.run("sql", f"CREATE TABLE t AS {rows[0]}; INSERT INTO t {rows[1]} UNION ALL {rows[2]}")
    tests = [f"SELECT n FROM t WHERE s.f{place} = {value.format(2)};" for place, value in enumerate(values)]
    assert lake.column("".join(tests)) == [2] * len(values)
    fields = f"SELECT {', '.join(f's.f{place}' for place in range(len(values)))} FROM t ORDER BY n"
    assert lake.sql(fields) == lake.sql(WHOLE + fields)
