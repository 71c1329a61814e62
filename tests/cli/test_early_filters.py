"""What a join or an ORDER BY ... LIMIT tells a scan to leave out never changes the answer.

Each case is a race between two threads, so it is asked many times.
"""

import pytest

from support.lake import Lake

TIMES = 30
LAST = "(VALUES (39998), (39999)) b(i)"
FIRST_KEYS = "k IN (SELECT k FROM t WHERE i < 9)"
THEN_FIRST = """SELECT sum(i)::INT FROM
    (FROM (FROM (VALUES (39000), (39001), (0)) v(i) UNION ALL {}) ORDER BY i DESC LIMIT 2)"""


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("numbers") / "lake")
    lake.run("sql", "CREATE TABLE t AS SELECT range AS i, 'key ' || range % 5000 AS k FROM range(40000)")
    parts = [f"INSERT INTO parts FROM t WHERE i // 5000 = {part}" for part in range(8)]
    lake.run("sql", f"CREATE TABLE parts AS FROM t LIMIT 0; {';'.join(parts)}")
    return lake


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f"SELECT count(*) FROM (SELECT k FROM t GROUP BY k) WHERE {FIRST_KEYS}", 9),
        (f"SELECT count(*) FROM (SELECT DISTINCT k FROM t) WHERE {FIRST_KEYS}", 9),
        (f"SELECT count(*) FROM (SELECT k FROM t ORDER BY i) WHERE {FIRST_KEYS}", 72),
        (f"SELECT count(*) FROM (SELECT k FROM t UNION SELECT k FROM t) WHERE {FIRST_KEYS}", 9),
        (f"SELECT count(*) FROM (SELECT k FROM t EXCEPT SELECT 'key 1') WHERE {FIRST_KEYS}", 8),
        (f"SELECT count(*) FROM (SELECT i FROM t ORDER BY i LIMIT 100) JOIN {LAST} USING (i)", 0),
        (f"SELECT count(*) FROM (SELECT i FROM t LIMIT 30000) JOIN {LAST} USING (i)", 0),
        (f"SELECT count(*) FROM (SELECT i FROM t OFFSET 10) JOIN {LAST} USING (i)", 2),
        (f"SELECT count(*) FROM (SELECT DISTINCT ON (k) i FROM t ORDER BY k, i) JOIN {LAST} USING (i)", 0),
        (THEN_FIRST.format("(SELECT i FROM parts ORDER BY k, i LIMIT 1)"), 78001),
        (THEN_FIRST.format("(SELECT DISTINCT ON (k) i FROM parts ORDER BY k, i)"), 78001),
        (THEN_FIRST.format("(SELECT i FROM parts LIMIT 30000)"), 78001),
        (THEN_FIRST.format("(SELECT i FROM parts OFFSET 30000)"), 79997),
        (
            """SELECT count(i) FROM (SELECT i FROM parts
            RIGHT JOIN (SELECT range * 4000 AS j FROM range(10)) ON i = j ORDER BY i NULLS FIRST LIMIT 1)""",
            1,
        ),
    ],
)
def test_the_answer_is_always_right(numbers, query, expected):
    assert numbers.column(f"{query};" * TIMES) == [expected] * TIMES
