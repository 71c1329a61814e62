"""Random sequences of statements leave a table with the same rows as a plain in-memory one.

MODEL_SEEDS=FIRST:END runs those seeds in place of the usual ones. A failure prints its statements.
"""

import json
import os
from functools import partial

import pytest

from support.iceberg import read_with_pyiceberg
from support.model.table import Table
from support.model.values import (
    PRIMITIVES,
    Field,
    List,
    Map,
    Struct,
    comparable,
    from_arrow,
    from_tarn,
    named,
)

MODEL_SEEDS = range(*map(int, os.environ.get("MODEL_SEEDS", "0:6").split(":")))
STEPS = 50
HISTORY = """SELECT snapshot_id, parent_id FROM "t$snapshots" ORDER BY committed_at"""
REFS = """SELECT name, snapshot_id FROM "t$refs" """


def as_pyiceberg_reads(kind, value):
    """It rebuilds lists and maps of structs without their validity, so NULL ones may come out empty."""
    match kind, value:
        case ((List(Field(kind=Struct())) | Map(_, Field(kind=Struct()))), None):
            return []
        case List(element), list():
            return [as_pyiceberg_reads(element.kind, item) for item in value]
        case Map(_, mapped), list():
            return [(key, as_pyiceberg_reads(mapped.kind, item)) for key, item in value]
        case Struct(fields), dict():
            return value | {each.name: as_pyiceberg_reads(each.kind, value[each.name]) for each in fields}
    return value


def as_spark_reads(sources, kind, value):
    """It takes a partitioning field from the manifest, so a NULL struct with no other may hold a NULL."""
    match kind, value:
        case Struct([only]), dict() if only.id in sources and value[only.name] is None:
            return None
        case Struct(fields), dict():
            return value | {
                each.name: as_spark_reads(sources, each.kind, value[each.name]) for each in fields
            }
    return value


def ask(lake, *statements):
    """Runs the statements in one process, and gives the rows of each."""
    script = "".join(f"SELECT 0 AS next; {statement};\n" for statement in statements)
    results = []
    for line in lake.run("sql", "--format", "jsonl", stdin=script.encode()).stdout.split("\n")[:-1]:
        row = json.loads(line, parse_float=str)
        if "next" in row:
            results.append([])
        else:
            results[-1].append(row)
    return results


def assert_rows(schema, expected, found, leaf=from_tarn, what="", blur=lambda _kind, row: row):
    ours = {
        row["id"]: comparable(schema, blur(schema, row)) for row in (named(schema, row) for row in expected)
    }
    assert sorted(row["id"] for row in found) == sorted(ours), what
    for row in found:
        for theirs, column in zip(comparable(schema, blur(schema, row), leaf), ours[row["id"]], strict=True):
            assert theirs == column, f"{what} row {row['id']} has {theirs}, not {column}"


def check_history(lake, table):
    versions = {str(id): id for id in table.snapshots} | {f"'{tag}'": id for tag, id in table.tags.items()}
    results = ask(lake, *(f"SELECT * FROM t FOR VERSION AS OF {version}" for version in versions))
    for (version, id), rows in zip(versions.items(), results, strict=True):
        assert_rows(table.snapshots[id].schema, table.snapshots[id].rows, rows, what=f"version {version}")


def take_step(lake, table, statement):
    print(f"{statement};")
    vacuum = statement.startswith("VACUUM")
    needed = {*table.ancestry()[: table.least_kept], *table.tags.values()} if vacuum else set(table.snapshots)
    condition = table.condition()
    picking = f"SELECT id FROM t WHERE {condition.sql}"
    _, rows, (count,), picked, history, refs = ask(
        lake, statement, "FROM t", "SELECT count(*) AS n FROM t", picking, HISTORY, REFS
    )

    assert_rows(table.schema, table.rows, rows)
    assert count["n"] == len(table.rows)
    assert sorted(row["id"] for row in picked) == sorted(
        named(table.schema, row)["id"] for row in table.rows if condition.test(row)
    ), picking
    tags = {ref["name"]: ref["snapshot_id"] for ref in refs}
    table.record({row["snapshot_id"]: row["parent_id"] for row in history}, tags.pop("main", None))
    assert tags == table.tags
    assert set(table.snapshots) == needed if vacuum else set(table.snapshots) >= needed
    if vacuum and table.snapshots:
        check_history(lake, table)


def run_sequence(lake, seed, primitives):
    table = Table(seed, primitives)
    take_step(lake, table, table.create())
    for _ in range(STEPS):
        take_step(lake, table, table.step())
    check_history(lake, table)
    lake.run("verify")
    return table


@pytest.mark.parametrize("seed", MODEL_SEEDS)
def test_tarn_and_pyiceberg_agree_with_the_model(lake, seed):
    table = run_sequence(lake, seed, list(PRIMITIVES.values()))
    rows = read_with_pyiceberg(lake, "t").to_pylist()
    assert_rows(table.schema, table.rows, rows, from_arrow, blur=as_pyiceberg_reads)


@pytest.mark.engines
@pytest.mark.parametrize("seed", MODEL_SEEDS)
def test_spark_agrees_with_the_model(lake, spark, seed):
    # Spark has no type for a time of day.
    table = run_sequence(lake, seed, [kind for kind in PRIMITIVES.values() if kind.name != "time"])
    rows = spark.read(lake, "t").to_pylist()
    assert_rows(
        table.schema, table.rows, rows, from_arrow, blur=partial(as_spark_reads, table.once_partitioned)
    )
