"""PostgreSQL's values and conditions mean in Tarn what they mean there."""

import pytest

# PostgreSQL's type, Tarn's, and each value as it is written there and as Tarn casts it to text.
TYPES = [
    ("bool", "BOOLEAN", {"true": "true", "false": "false"}),
    ("int2", "INTEGER", {"-32768": "-32768"}),
    ("int4", "INTEGER", {"-2147483648": "-2147483648"}),
    ("int8", "BIGINT", {"9223372036854775807": "9223372036854775807"}),
    ("float4", "FLOAT", {"0.1": "0.1", "NaN": "nan"}),
    ("float8", "DOUBLE", {"0.30000000000000004": "0.30000000000000004", "-Infinity": "-inf"}),
    ("numeric(38,2)", "DECIMAL(38,2)", {"-" + "9" * 36 + ".99": "-" + "9" * 36 + ".99", "0": "0.00"}),
    ("numeric", "VARCHAR", {"1e40": "1" + "0" * 40, "NaN": "NaN"}),
    ("numeric(3,-2)", "VARCHAR", {"12300": "12300"}),
    ("text", "VARCHAR", {"naïve 日本語": "naïve 日本語", "": ""}),
    ("char(5)", "VARCHAR", {"ab": "ab"}),
    ("bytea", "BLOB", {r"\x00ff41": r"\x00\xFFA"}),
    ("uuid", "UUID", {"F0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11": "f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}),
    (
        "date",
        "DATE",
        {"1969-12-31": "1969-12-31", "0044-03-15 BC": "0044-03-15 (BC)", "infinity": "infinity"},
    ),
    ("time", "TIME", {"23:59:59.999999": "23:59:59.999999", "24:00": "24:00:00"}),
    ("timestamp", "TIMESTAMP", {"2026-03-01 02:03:04.5": "2026-03-01 02:03:04.5", "-infinity": "-infinity"}),
    (
        "timestamptz",
        "TIMESTAMP WITH TIME ZONE",
        {"2026-03-01 02:00+03": "2026-02-28 23:00:00+00", "infinity": "infinity"},
    ),
    ("interval", "VARCHAR", {"1 day 2 hours": "1 day 02:00:00"}),
    (
        "inet",
        "VARCHAR",
        {"192.0.2.7": "192.0.2.7", "2001:DB8:0::1": "2001:db8::1", "192.0.2.7/24": "192.0.2.7/24"},
    ),
    ("cidr", "VARCHAR", {"10.0.0.0/8": "10.0.0.0/8"}),
    ("json", "VARCHAR", {'{"a":  1}': '{"a":  1}'}),
    ("jsonb", "VARCHAR", {'{"a":  [1]}': '{"a": [1]}'}),
    ("mood", "VARCHAR", {"calm": "calm"}),
    ("port", "INTEGER", {"443": "443"}),
    ("price", "DECIMAL(6,2)", {"1.5": "1.50"}),
    ("pair", "VARCHAR", {"(,)": "(,)"}),
    ("daterange", "VARCHAR", {"[2026-01-01,2026-02-01)": "[2026-01-01,2026-02-01)"}),
    ("int2[]", "INTEGER[]", {"{1,NULL,3}": "[1, NULL, 3]", "{}": "[]", "[0:1]={7,8}": "[7, 8]"}),
    ("port[]", "INTEGER[]", {"{80}": "[80]"}),
    ("text[]", "VARCHAR[]", {'{"a,b","NULL",NULL}': "['a,b', 'NULL', NULL]"}),
    ("inet[]", "VARCHAR[]", {"{192.0.2.7}": "[192.0.2.7]"}),
    ("numeric(4,1)[]", "DECIMAL(4,1)[]", {"{1.5}": "[1.5]"}),
    ("int4[][]", "VARCHAR", {"{{1,2},{3,4}}": "{{1,2},{3,4}}"}),
]


def test_each_type_keeps_its_values(remote, linked):
    rows = range(4)
    cells = [[*values.items(), *[(None, None)] * 4] for _, _, values in TYPES]
    written = [
        [f"$${cell[row][0]}$$" if cell[row][0] is not None else "NULL" for cell in cells] for row in rows
    ]
    remote.run(f"""
        CREATE TYPE mood AS ENUM ('calm'); CREATE TYPE pair AS (a int, b int);
        CREATE DOMAIN whole AS int4; CREATE DOMAIN port AS whole; CREATE DOMAIN price AS numeric(6,2);
        CREATE TABLE t (n int, {", ".join(f"c{i} {kind}" for i, (kind, _, _) in enumerate(TYPES))});
        INSERT INTO t VALUES {", ".join(f"({row}, {', '.join(written[row])})" for row in rows)}""")
    assert "is read as text" in linked.run("sql", "CREATE FOREIGN TABLE t SERVER pg").stderr
    kinds = linked.column(
        "SELECT data_type FROM information_schema.columns WHERE table_name = 't' ORDER BY ordinal_position"
    )
    texts = linked.sql("SELECT COLUMNS('c.*')::VARCHAR FROM t ORDER BY n")
    for i, (kind, ours, _) in enumerate(TYPES):
        assert kinds[i + 1] == ours, kind
        assert [text[f"c{i}"] for text in texts] == [cells[i][row][1] for row in rows], kind


@pytest.mark.parametrize(
    ("kind", "value", "declared", "found"),
    [
        ("numeric(5,2)", "NaN", "", "NaN"),
        ("numeric", "1.005", "(v decimal(9, 2))", "more digits"),
        ("numeric", "1000", "(v decimal(5, 2))", "more digits"),
        ("int4[]", "{{1},{2}}", "", "several dimensions"),
        ("timestamp", "294276-01-01", "", "too far"),
    ],
)
def test_a_value_that_does_not_fit_is_an_error_and_can_be_read_as_text(
    remote, linked, kind, value, declared, found
):
    remote.run(f"CREATE TABLE t (v {kind}); INSERT INTO t VALUES ('{value}')")
    message = linked.refusal(f"CREATE FOREIGN TABLE t {declared} SERVER pg; SELECT v FROM t")
    assert 'column "v" of public.t on server pg' in message and found in message
    assert linked.value("SELECT count(*) FROM t") == 1
    assert linked.value("CREATE OR REPLACE FOREIGN TABLE t (v string) SERVER pg; SELECT v FROM t").startswith(
        value
    )


def test_declared_types(remote, linked):
    remote.run(
        "CREATE TABLE t AS SELECT 1.50::numeric a, 2.5::numeric b, 7 c, '2026-01-01'::timestamp d, 'x' e"
    )
    linked.sql("CREATE FOREIGN TABLE t (A decimal(4, 1), b double, c bigint, d timestamptz) SERVER pg")
    assert linked.sql("SELECT a::VARCHAR AS a, b, c, d FROM t") == [
        {"a": "1.5", "b": 2.5, "c": 7, "d": "2026-01-01T00:00:00Z"}
    ]
    for column in ["e int", "a bigint", "d date", "c array<int>", "c struct<a: int>"]:
        assert "cannot be read as" in linked.refusal(
            f"CREATE FOREIGN TABLE u ({column}) SERVER pg OPTIONS (table_name 't')"
        )


SAMPLES = """
CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
CREATE TYPE pair AS (a int, b int);
CREATE TABLE t (n serial, i int2, f float4, d float8, m numeric(6,2), s text COLLATE loose, c char(3),
                a inet, ts timestamptz, day date, b bool, bytes bytea, p pair);
INSERT INTO t (i, f, d, m, s, c, a, ts, day, b, bytes, p) VALUES
  (1, 0.1, 'NaN', 1.5, 'a', 'a', '10.0.0.9', '2026-01-01 23:30Z', '2026-01-01', true, '\\x00', '(,)'),
  (2, 'NaN', '-0', -1.5, 'A', 'a b', '10.0.0.10', '2026-01-02 00:30Z', '-infinity', false, '\\xff', '(1,)'),
  (3, -1, 'Infinity', 0, 'é', 'B', '::1', 'infinity', '2026-01-03', true, '', '(1,2)'),
  (4, 2, 0.1, 100, 'B'' OR 1=1 --', '', '9.0.0.0/8', '1969-12-31Z', '0044-03-15 BC', false, '\\x0001', NULL);
INSERT INTO t DEFAULT VALUES"""

PUSHED = [
    "i = 2", "i < 100000", "i IN (1, 3)", "i NOT IN (1, 3)", "i IS NULL", "i BETWEEN 2 AND 3",
    "i = 1 OR s = 'A'",
    "f = 0.1::FLOAT", "f > 0", "d = 'NaN'::DOUBLE", "d > 1e300", "d = 0", "NOT (d < 1)",
    "m = -1.5", "m >= 0.01", "b", "NOT b", "bytes > '\\x00'::BLOB",
    "s = 'a'", "s <> 'a'", "s < 'a'", "s > 'Z'", "s IN ('a', 'e')", "s NOT IN ('a', 'e')",
    "s = 'B'' OR 1=1 --'",
    "ts >= TIMESTAMP '2026-01-02'", "CAST(ts AS DATE) = DATE '2026-01-01'", "day < DATE '2026-01-02'",
]  # fmt: skip
KEPT = [
    "c = 'a'", "c > 'a'", "a = '10.0.0.9'", "a < '10.0.0.9'", "a = 'no address'",
    "p IS NULL", "p IS NOT NULL",
    "s COLLATE NOCASE = 'a'", "s < 'a' || chr(0)", "i = 1 OR length(s) > 3", "i % 2 = 0",
    "day > DATE '9000-01-01 (BC)'", "ts = 'infinity'",
]  # fmt: skip


def test_a_condition_picks_the_same_rows_wherever_it_is_tested(remote, linked):
    remote.run(SAMPLES)
    linked.sql("CREATE FOREIGN TABLE t SERVER pg")
    for condition in PUSHED + KEPT:
        both = linked.sql(f"SELECT n FROM t WHERE {condition} ORDER BY n")
        assert (" WHERE " in remote.last_scan()) == (condition in PUSHED), condition
        assert "1=1" not in remote.last_scan()
        tested = linked.sql(f"SELECT n, {condition} AS holds FROM t ORDER BY n")
        assert both == [{"n": row["n"]} for row in tested if row["holds"]], condition


def test_only_the_needed_columns_are_fetched(remote, linked):
    remote.run("CREATE TABLE t AS SELECT 1 AS a, 2 AS b, 3 AS c")
    assert linked.value("CREATE FOREIGN TABLE t SERVER pg; SELECT c FROM t WHERE a = 1") == 3
    assert '"a"' in remote.last_scan() and '"b"' not in remote.last_scan()
    assert linked.value("SELECT count(*) FROM t") == 1
    assert 't."' not in remote.last_scan()


def test_a_very_long_condition_is_still_right(remote, linked, tmp_path):
    remote.run("CREATE TABLE t AS SELECT generate_series(1, 5) AS n")
    script = tmp_path / "long.sql"
    script.write_text(f"SELECT sum(n) FROM t WHERE n IN ({','.join(map(str, range(4, 140_000, 2)))})")
    linked.sql("CREATE FOREIGN TABLE t SERVER pg")
    assert linked.run("sql", "-f", script, "--format", "csv").stdout.split()[-1] == "4"


def test_a_database_in_another_encoding(postgres, linked):
    latin = postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0")
    latin.run("CREATE TABLE t AS SELECT 'é'::text AS s")
    linked.configure(federation={"pg": latin.settings() | {"password_variable": "THE_PASSWORD"}})
    assert linked.column("CREATE FOREIGN TABLE t SERVER pg; SELECT s FROM t WHERE s IN ('é', '日本語')") == [
        "é"
    ]
