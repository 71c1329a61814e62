"""Column types, and their values in Python, in SQL and as readers give them."""

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from random import Random
from typing import Any
from uuid import UUID


@dataclass(frozen=True)
class Primitive:
    name: str
    # Few, so that conditions match and partitions fill, and at the edges of the type and its transforms.
    values: Sequence[Any]
    # From what Tarn prints in JSON.
    parse: Callable[[Any], Any]
    transforms: Sequence[str] = ()
    widens_to: str | None = None


@dataclass
class Field:
    id: int
    name: str
    kind: "Kind"


@dataclass
class Struct:
    """Its values are dicts by field id, so evolution changes no row."""

    fields: list[Field] = field(default_factory=list)


@dataclass
class List:
    element: Field


@dataclass
class Map:
    key: Primitive
    value: Field


type Kind = Primitive | Struct | List | Map


def _single(number: Any) -> float:
    return float(struct.unpack("f", struct.pack("f", float(number)))[0])


def _unescape(text: str) -> bytes:
    return text.encode().decode("unicode_escape").encode("latin-1")


_NUMBERS = ["bucket(3, {})", "truncate(10, {})"]
_DAYS = ["bucket(3, {})", "year({})", "month({})", "day({})"]
_ODD_FLOATS = [0.0, -0.0, -1.5, math.inf, -math.inf, math.nan]
_DECIMALS = ["0.00", "-0.01", "1.28", "-10.50", "9999999.99"]
_MOMENTS = [
    datetime.fromisoformat(text)
    for text in [
        "1969-12-31 23:59:59.999999",
        "1970-01-01",
        "2026-02-28 23:30:00.5",
        "2026-03-01",
        "9999-12-31",
    ]
]
_TEXTS = ["", "a", "ab", "A'b\\", "a/b=c%41 +", "null", "é日本🙂", "x" * 16 + "1", "x" * 16 + "2"]

PRIMITIVES = {
    primitive.name: primitive
    for primitive in [
        Primitive("boolean", [False, True], bool),
        Primitive("int", [0, 1, -1, 10, 2**31 - 1, 10 - 2**31], int, _NUMBERS, "bigint"),
        Primitive("bigint", [0, 1, -11, 2**31, 2**63 - 1, 10 - 2**63], int, _NUMBERS),
        Primitive("float", [*_ODD_FLOATS, _single(0.1), _single(3e38)], _single, (), "double"),
        Primitive("double", [*_ODD_FLOATS, 0.1, 1e308, 5e-324], float),
        Primitive("decimal(9, 2)", [*map(Decimal, _DECIMALS)], Decimal, _NUMBERS, "decimal(18, 2)"),
        Primitive(
            "decimal(18, 2)",
            [*map(Decimal, [*_DECIMALS, "-" + "9" * 15 + ".99"])],
            Decimal,
            _NUMBERS,
            "decimal(38, 2)",
        ),
        Primitive("decimal(38, 2)", [*map(Decimal, [*_DECIMALS, "9" * 36 + ".99"])], Decimal, _NUMBERS),
        Primitive("date", [moment.date() for moment in _MOMENTS], date.fromisoformat, _DAYS),
        Primitive("time", [moment.time() for moment in _MOMENTS], time.fromisoformat, ["bucket(3, {})"]),
        Primitive(
            "timestamp",
            _MOMENTS,
            lambda text: datetime.fromisoformat(text.removesuffix("Z")),
            [*_DAYS, "hour({})"],
        ),
        Primitive(
            "timestamptz",
            [moment.replace(tzinfo=UTC) for moment in _MOMENTS],
            datetime.fromisoformat,
            [*_DAYS, "hour({})"],
        ),
        Primitive("string", _TEXTS, str, ["bucket(3, {})", "truncate(2, {})"]),
        Primitive(
            "uuid",
            [UUID(int=number) for number in (0, 1, 2**127 - 1, 2**127, 2**128 - 1)],
            UUID,
            ["bucket(3, {})"],
        ),
        Primitive(
            "binary",
            [b"", b"\0", b"\\x'", b"\xff" * 17, b"\x7f\x80"],
            _unescape,
            ["bucket(3, {})", "truncate(1, {})"],
        ),
    ]
}


def type_sql(kind: Kind) -> str:
    match kind:
        case Struct(fields):
            return f"struct<{', '.join(f'{each.name}: {type_sql(each.kind)}' for each in fields)}>"
        case List(element):
            return f"array<{type_sql(element.kind)}>"
        case Map(key, value):
            return f"map<{key.name}, {type_sql(value.kind)}>"
    return kind.name


def random_value(rng: Random, kind: Kind) -> Any:
    if rng.random() < 0.2:
        return None
    match kind:
        case Struct(fields):
            return {each.id: random_value(rng, each.kind) for each in fields}
        case List(element):
            return [random_value(rng, element.kind) for _ in range(rng.randrange(3))]
        case Map(key, value):
            return [
                (name, random_value(rng, value.kind)) for name in rng.sample(key.values, rng.randrange(3))
            ]
    return rng.choice(kind.values)


def literal(kind: Kind, value: Any) -> str:
    if value is None:
        return "NULL"
    match kind:
        case Struct(fields):
            return (
                "{"
                + ", ".join(f"'{each.name}': {literal(each.kind, value[each.id])}" for each in fields)
                + "}"
            )
        case List(element):
            return f"[{', '.join(literal(element.kind, item) for item in value)}]"
        case Map(key, mapped):
            return (
                "MAP {" + ", ".join(f"{literal(key, k)}: {literal(mapped.kind, v)}" for k, v in value) + "}"
            )
    if isinstance(value, bytes):
        return f"from_hex('{value.hex()}')"
    return "CAST('{}' AS {})".format(str(value).replace("'", "''"), kind.name)


def named(kind: Kind, value: Any) -> Any:
    """A model's value as a reader with this schema gives it."""
    if value is None:
        return None
    match kind:
        case Struct(fields):
            return {each.name: named(each.kind, value.get(each.id)) for each in fields}
        case List(element):
            return [named(element.kind, item) for item in value]
        case Map(_, mapped):
            return [(key, named(mapped.kind, item)) for key, item in value]
    return value


type Leaf = Callable[[Primitive, Any], Any]


def comparable(kind: Kind, value: Any, leaf: Leaf = lambda _, value: value) -> Any:
    """Plain data that is equal only for the same values under the same names, in the same order."""
    if value is None:
        return None
    match kind:
        case Struct(fields):
            assert list(value) == [each.name for each in fields], (
                f"{list(value)} are not those of {type_sql(kind)}"
            )
            return [(each.name, comparable(each.kind, value[each.name], leaf)) for each in fields]
        case List(element):
            return [comparable(element.kind, item, leaf) for item in value]
        case Map(key, mapped):
            entries = value.items() if isinstance(value, dict) else value
            return [(comparable(key, k, leaf), comparable(mapped.kind, v, leaf)) for k, v in entries]
    return str(leaf(kind, value))


def from_tarn(kind: Primitive, value: Any) -> Any:
    return kind.parse(value)


def from_arrow(kind: Primitive, value: Any) -> Any:
    return UUID(bytes=value) if kind.name == "uuid" and isinstance(value, bytes) else value
