"""A GROUP BY that is given subtotals answers as Python does over the same rows."""

from collections import defaultdict
from random import Random

import pyarrow as pa
import pyarrow.parquet
import pytest

from support.lake import Lake

ROWS = 30_000
LARGEST = 2**63 - 1
TOTALS = "count(*) AS n, count(v) AS known, sum(v)::VARCHAR AS total, min(v) AS least, max(v) AS most"


def make_rows():
    random = Random(1)

    def row(at):
        huge = 9_000 < at < 12_000 and random.random() < 0.3
        name = random.choice(
            [None, "", f"a name too long to be inline {random.randrange(2_500)}"] + ["x"] * 2
        )
        number = random.choice([LARGEST, -LARGEST, LARGEST, 2**40]) if huge else random.randrange(-50, 1000)
        return {
            "at": at,
            "name": name,
            "host": {"ip": f"10.{random.randrange(3_000)}", "port": random.choice([None, 22, 443])},
            "hour": None if 20_000 < at < 20_010 else at // 700 % 9,
            "v": None if name == "" or at // 700 % 9 == 4 or random.random() < (at > 20_000) / 4 else number,
        }

    return [row(at) for at in range(ROWS)]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subtotals")
    (folder / "plain").mkdir()
    rows = make_rows()
    pyarrow.parquet.write_table(
        pa.Table.from_pylist(rows), folder / "plain/rows.parquet", row_group_size=11_000
    )
    lake = Lake(folder / "lake")
    lake.run("crawl", "plain", folder / "plain")
    lake.run("sql", "CREATE TABLE t AS FROM plain LIMIT 0")
    for start in (0, ROWS // 2):
        lake.run(
            "sql",
            f'INSERT INTO t FROM plain WHERE "at" BETWEEN {start} AND {start + ROWS // 2 - 1} ORDER BY "at"',
        )
    return lake, rows


KEYS = {
    "name": lambda row: row["name"],
    "upper(name)": lambda row: row["name"] and row["name"].upper(),
    "host.ip": lambda row: row["host"]["ip"],
    "host.port": lambda row: row["host"]["port"],
    "hour": lambda row: row["hour"],
    "coalesce(hour, 0)": lambda row: row["hour"] or 0,
    '"at" // 3000': lambda row: row["at"] // 3000,
    '"at"': lambda row: row["at"],
}
CONDITIONS = {
    "true": lambda row: True,
    "host.port = 22": lambda row: row["host"]["port"] == 22,
    "host.ip LIKE '%7'": lambda row: row["host"]["ip"].endswith("7"),
}


@pytest.mark.parametrize("key", KEYS)
def test_totals_are_those_of_the_rows(filled, key):
    lake, rows = filled
    for condition, holds in CONDITIONS.items():
        groups = defaultdict(list)
        for row in filter(holds, rows):
            groups[KEYS[key](row)].append(row["v"])
        expected = {}
        for group, values in groups.items():
            known = [value for value in values if value is not None]
            total = str(sum(known)) if known else None
            expected[group] = [
                len(values),
                len(known),
                total,
                min(known, default=None),
                max(known, default=None),
            ]

        query = f"SELECT {key} AS k, {TOTALS} FROM t WHERE {condition} GROUP BY 1"
        found = lake.sql(query)

        assert len(found) == len(expected), condition
        assert {row.pop("k"): list(row.values()) for row in found} == expected, condition
    assert "SUBTOTALS" in lake.run("sql", f"EXPLAIN {query}").stdout


@pytest.mark.parametrize(
    "select",
    [
        "count(DISTINCT v) FROM t GROUP BY name",
        "count(*) FILTER (v > 0) FROM t GROUP BY name",
        "count(*), avg(v) FROM t GROUP BY name",
        "min(v, 2) FROM t GROUP BY name",
        "count(*) FROM t GROUP BY ROLLUP (name)",
        "count(*) FROM t GROUP BY name, hour",
    ],
)
def test_other_groupings_are_left_alone(filled, select):
    lake, _ = filled
    plan = lake.run("sql", f"EXPLAIN SELECT {select}").stdout

    assert "GROUP_BY" in plan
    assert "SUBTOTALS" not in plan
