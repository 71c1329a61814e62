"""Random WHERE clauses, each with a Python function that means the same."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from support.model.values import Primitive, Struct, literal

type Row = dict[int, Any]

OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Scalar:
    """A column, or a field reached through structs only."""

    path: str
    ids: tuple[int, ...]
    kind: Primitive

    def of(self, row: Row) -> Any:
        value: Any = row
        for field_id in self.ids:
            value = None if value is None else value.get(field_id)
        return value


def scalars(struct: Struct, prefix: str = "", ids: tuple[int, ...] = ()) -> Iterator[Scalar]:
    for field in struct.fields:
        if isinstance(field.kind, Primitive):
            yield Scalar(prefix + field.name, (*ids, field.id), field.kind)
        elif isinstance(field.kind, Struct):
            yield from scalars(field.kind, f"{prefix}{field.name}.", (*ids, field.id))


@dataclass(frozen=True)
class Condition:
    sql: str
    # None is SQL's NULL.
    test: Callable[[Row], bool | None]


def _rank(value: Any) -> tuple[int, Any]:
    """NaN equals itself, and is greater than every number."""
    return (1, 0) if isinstance(value, float) and math.isnan(value) else (0, value)


def _comparison(rng: Random, column: Scalar, rows: list[Row]) -> Condition:
    seen = [value for row in rows if (value := column.of(row)) is not None]
    values = [rng.choice(seen if seen and rng.random() < 0.7 else column.kind.values) for _ in range(3)]
    symbol = rng.choice([*OPERATORS, "=", "IN", "IS NULL", "IS DISTINCT FROM"])
    if symbol == "IS NULL":
        return Condition(f"t.{column.path} IS NULL", lambda row: column.of(row) is None)
    values = values if symbol == "IN" else values[:1]
    distinct = symbol == "IS DISTINCT FROM"
    compare = OPERATORS.get(symbol, operator.ne if distinct else operator.eq)

    def test(row: Row) -> bool | None:
        own = column.of(row)
        if own is None:
            return True if distinct else None
        return any(compare(_rank(own), _rank(value)) for value in values)

    return Condition(f"t.{column.path} {symbol} ({', '.join(literal(column.kind, v) for v in values)})", test)


def random_condition(rng: Random, columns: list[Scalar], rows: list[Row]) -> Condition:
    """Over the table named `t`."""
    shape = rng.choice(["AND", "AND", "OR", "NOT", *[""] * 7])
    if not shape:
        return _comparison(rng, rng.choice(columns), rows)
    # Tests of one column take another way through the scan.
    columns = [rng.choice(columns)] if rng.random() < 0.4 else columns
    left = random_condition(rng, columns, rows)
    if shape == "NOT":
        return Condition(
            f"NOT ({left.sql})", lambda row: None if left.test(row) is None else not left.test(row)
        )
    right = random_condition(rng, columns, rows)
    decisive = shape == "OR"

    def test(row: Row) -> bool | None:
        both = (left.test(row), right.test(row))
        return decisive if decisive in both else None if None in both else not decisive

    return Condition(f"({left.sql}) {shape} ({right.sql})", test)
