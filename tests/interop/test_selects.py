"""Tarn answers generated queries as PostgreSQL does, whatever DuckDB's optimiser makes of them."""

import pytest

from support.lake import Lake
from support.selects import Generator, ask_postgres, ask_tarn, for_postgres, for_tarn, tables

SEEDS = range(300)
# Longer statements may join too many rows to be quick.
LONGEST = 900
# DuckDB refuses a semi, anti or full join of a CTE inside a correlated subquery.
REFUSED = "Unsupported join type for flattening correlated subquery"

SMALL = """
CREATE TABLE t (a int, b int); INSERT INTO t VALUES (1, 1), (2, 1), (3, 2);
CREATE TABLE u (a int, v int, p int); INSERT INTO u VALUES (1, NULL, 0), (1, 30, 3), (1, 10, 1);
CREATE TABLE e (ts timestamp); INSERT INTO e VALUES (NULL), (TIMESTAMP '2026-01-01 00:00:00');
"""
FIRST = "SELECT a, b FROM (SELECT {}, row_number() OVER ({}) AS n FROM {}) w WHERE n = 1"
FAULTS = {
    "top_n_window_elimination": [
        FIRST.format("v AS a, p AS b", "PARTITION BY a ORDER BY v DESC NULLS LAST", "u"),
        FIRST.format("b AS a, v AS b", "PARTITION BY v, b ORDER BY t.a", "t JOIN u ON t.a = u.a"),
        FIRST.format("a, b", "ORDER BY b", "t WHERE a + b = 99"),
    ],
    "join_elimination": [
        "SELECT DISTINCT a FROM (SELECT t.a FROM t LEFT JOIN u ON t.a = u.a ORDER BY 1 LIMIT 2) w",
        "SELECT count(*) FROM t LEFT JOIN (SELECT b, unnest(ARRAY[1, 2]) FROM (SELECT DISTINCT b FROM t) d) w"
        " ON w.b = t.b",
    ],
    "window_self_join": [
        "SELECT sum(a) OVER (PARTITION BY b ROWS CURRENT ROW)::int FROM (VALUES (1, 1), (2, 1)) v(a, b)",
    ],
    "date_trunc_simplification": [
        "SELECT count(*) FROM e WHERE date_trunc('day', ts) <> TIMESTAMP '2026-01-01 05:00:00'",
        "SELECT date_trunc('day', ts) = TIMESTAMP '2026-01-01 05:00:00' AS same FROM e",
        "SELECT TIMESTAMP '2026-01-01 00:00:00' = date_trunc('day', ts) AS same FROM e",
    ],
    "repeated_partition_key": [
        "SELECT sum(a) OVER (PARTITION BY b, b)::int AS a, sum(a) OVER (PARTITION BY b, a)::int AS b FROM t",
        "SELECT sum(a) OVER (PARTITION BY b, b + 0)::int AS a, count(*) OVER (PARTITION BY b, a) AS b FROM t",
    ],
}


@pytest.fixture(scope="module")
def both(tmp_path_factory, postgres):
    lake, database = Lake(tmp_path_factory.mktemp("selects") / "lake"), postgres.new_database()
    lake.run("sql", for_tarn(tables()) + SMALL)
    database.run(for_postgres(tables()) + SMALL)
    return lake, database


def test_generated_queries_have_the_same_answers(both):
    lake, database = both
    drawn = (Generator(seed).statement() for seed in SEEDS)
    statements = [text for text in drawn if len(for_tarn(text)) < LONGEST]
    expected = ask_postgres(database, statements)
    assert sum(map(bool, expected)) > len(SEEDS) / 2
    for text, answer, right in zip(statements, ask_tarn(lake, statements), expected, strict=True):
        assert answer == right or REFUSED in answer, for_tarn(text)


@pytest.mark.parametrize(
    "query",
    [pytest.param(query, id=f"{cause}-{n}") for cause in FAULTS for n, query in enumerate(FAULTS[cause])],
)
def test_the_faults_of_duckdbs_optimiser_are_avoided(both, query):
    lake, database = both
    assert ask_tarn(lake, [query]) == ask_postgres(database, [query])
