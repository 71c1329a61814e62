"""Seeded SELECT statements that have one right answer, and the tables that they read.

Each is written for both Tarn and PostgreSQL. Every query gives the integers `a` and `b` and the text `c`, so
any query fits wherever a table does.
"""

import itertools
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from support.lake import Lake
from support.postgres import Database

ROWS = {"big": 60, "mid": 24, "few": 9}
PARTITIONS = {"big": "PARTITIONED BY (c)", "mid": "PARTITIONED BY (bucket(2, b))", "few": ""}
WORDS = ["''", "'a'", "'ab'", "'abc'", "'b'", "'B_'", "'a word too long to inline'"]
PATTERNS = ["'a%'", "'%b'", "'%b%'", "'a_'", "'_'", "'%'", "'ab'", "'a%o%e'"]
COMPARISONS = ["=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"]

# Sorted rows as JSON, or an error's text.
type Answer = list[str] | str


def _either(tarn: str, postgres: str) -> str:
    return f"«{tarn}¦{postgres}»"


def _spelt(text: str, side: int) -> str:
    while "«" in text:
        text = re.sub("«([^«»¦]*)¦([^«»¦]*)»", lambda found: found[side], text)
    return text


def for_tarn(text: str) -> str:
    return _spelt(text, 1)


def for_postgres(text: str) -> str:
    return _spelt(text, 2)


def tables() -> str:
    """Makes tables of several files, with NULLs, a struct, deleted rows and a column added later."""
    rng = Random(0)

    def maybe(value: object) -> str:
        return "NULL" if rng.random() < 0.15 else str(value)

    def row(number: int, *more: str) -> str:
        x, y = maybe(rng.randrange(8)), maybe(rng.choice(WORDS))
        pair = maybe(_either(f"{{'x': {x}, 'y': {y}}}", f"ROW({x}, {y})::pair"))
        cells = [str(number), maybe(rng.randrange(8)), maybe(rng.choice(WORDS[:5])), pair, *more]
        return f"({', '.join(cells)})"

    script = _either("", "CREATE TYPE pair AS (x int, y text);")
    for name, rows in ROWS.items():
        pair = _either("struct<x:int, y:string>", "pair")
        script += f"CREATE TABLE {name} (a int, b int, c varchar, s {pair}) {_either(PARTITIONS[name], '')};"
        for part in range(3):
            if part == 2:
                script += f"ALTER TABLE {name} ADD COLUMN late int;"
            numbers = range(part * rows // 3, (part + 1) * rows // 3)
            values = [row(n, maybe(rng.randrange(8))) if part == 2 else row(n) for n in numbers]
            script += f"INSERT INTO {name} VALUES {', '.join(values)};"
        script += f"DELETE FROM {name} WHERE a % 11 = 4;"
    return script + _either("", "ANALYZE;")


@dataclass
class Scope:
    """The columns that an expression may name."""

    numbers: list[str]
    texts: list[str]

    def __add__(self, other: "Scope") -> "Scope":
        return Scope(self.numbers + other.numbers, self.texts + other.texts)


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = Random(seed)
        self.names = (f"t{number}" for number in itertools.count())
        self.ctes: list[str] = []

    def pick(self, *choices: str) -> str:
        return self.rng.choice(choices)

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.rng.choice(makers)()

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def constant(self) -> str:
        return str(self.rng.choice([0, 1, 2, 3, 4, 5, 6, 7, 8, 20, 45]))

    def number(self, scope: Scope) -> str:
        x, y = self.rng.choices(scope.numbers, k=2)
        if self.chance(0.8):
            return x
        return self.one_of(
            lambda: f"({x} {self.pick('+', '-')} {self.pick(y, self.constant())})",
            lambda: f"({x} % 3)",
            lambda: f"coalesce({x}, {self.pick(y, self.constant())})",
            lambda: f"nullif({x}, {self.constant()})",
            lambda: f"CASE WHEN {self.condition(scope)} THEN {x} ELSE {self.pick(y, '1', 'NULL')} END",
            lambda: f"({x} * {self.pick('2', '-1', '0')})",
            lambda: f"length({self.text(scope)})",
        )

    def text(self, scope: Scope) -> str:
        x = self.pick(*scope.texts)
        return x if self.chance(0.85) else self.pick(f"coalesce({x}, 'b')", f"lower({x})", f"({x} || 'b')")

    def condition(self, scope: Scope, depth: int = 0) -> str:
        if depth > 0 and self.chance(0.45):
            return self.subquery_condition(scope, depth - 1)
        x, no, compare = self.number(scope), self.pick("", "", "NOT "), self.pick(*COMPARISONS)
        return self.one_of(
            lambda: f"{x} {compare} {self.constant()}",
            lambda: f"{x} {compare} {self.constant()}",
            lambda: f"{x} {compare} {self.number(scope)}",
            lambda: f"{self.text(scope)} {compare} {self.pick(*WORDS)}",
            lambda: f"{self.pick(x, self.text(scope))} IS {no}NULL",
            lambda: f"{x} {no}BETWEEN {self.pick('0', '2', '5')} AND {self.constant()}",
            lambda: f"{x} {no}IN ({self.constant()}, {self.constant()}, {self.pick('1', '3', 'NULL')})",
            lambda: f"{self.text(scope)} {no}{self.pick('LIKE', 'ILIKE')} {self.pick(*PATTERNS)}",
            lambda: f"{no}({self.condition(scope, depth)} OR {self.condition(scope)})",
            lambda: f"{no}({self.condition(scope, depth)} AND {self.condition(scope)})",
        )

    def link(self, left: Scope, right: Scope, equal: bool = False) -> str:
        compare = "=" if equal or self.chance(0.7) else self.pick(*COMPARISONS)
        value = self.number if self.chance(0.8) else self.text
        link = f"{value(left)} {compare} {value(right)}"
        if self.chance(0.75):
            return link
        return f"{link} AND {self.condition(left + right) if self.chance(0.5) else self.link(left, right)}"

    def subquery_condition(self, outer: Scope, depth: int) -> str:
        source, inner = self.source(depth)
        x, y, no = self.number(outer), self.number(inner), self.pick("", "NOT ")
        linked = f"FROM {source} WHERE {self.link(outer, inner)}"
        rest = linked if self.chance(0.4) else f"FROM {source}{self.where(inner)}"
        return self.one_of(
            lambda: f"{x} {no}IN (SELECT {y} {rest})",
            lambda: f"{self.text(outer)} {no}IN (SELECT {self.text(inner)} {rest})",
            lambda: f"{no}EXISTS (SELECT 1 {linked})",
            lambda: f"{x} {self.pick('<', '>=', '<>')} {self.pick('ANY', 'ALL')} (SELECT {y} {rest})",
            lambda: f"{x} {self.pick(*COMPARISONS)} (SELECT {self.aggregate(inner)} {rest})",
        )

    def where(self, scope: Scope, depth: int = 0) -> str:
        return f" WHERE {self.condition(scope, depth)}" if self.chance(0.5) else ""

    def aggregate(self, scope: Scope, over: str = "") -> str:
        x = self.number(scope)
        calls = ["count(*)", f"count({x})", f"sum({x})", f"min({x})", f"max({x})"]
        call = self.pick(*calls) if over else self.pick(*calls, f"count(DISTINCT {x})")
        only = f" FILTER (WHERE {self.condition(scope)})" if self.chance(0.1) else ""
        return f"({call}{only}{over})::bigint"

    def order(self, *keys: str) -> str:
        return ", ".join(f"{key}{self.pick('', ' DESC')} NULLS {self.pick('FIRST', 'LAST')}" for key in keys)

    def rows(self) -> str:
        """Unlike a table, a list of values has statistics, and its plan can be copied and compared."""
        count = self.rng.randrange(1, 5)
        return ", ".join(
            f"({n}, {self.pick('1', '2', 'NULL::int')}, {self.pick(*WORDS)})" for n in range(count)
        )

    def source(self, depth: int) -> tuple[str, Scope]:
        name = next(self.names)
        scope = Scope([f"{name}.a", f"{name}.b"], [f"{name}.c"])
        if self.ctes and self.chance(0.6):
            return f"{self.pick(*self.ctes)} {name}", scope
        if depth > 0 and self.chance(0.75):
            return f"({self.query(depth - 1)}) {name}", scope
        if self.chance(0.2):
            return f"(VALUES {self.rows()}) {name}(a, b, c)", scope
        more = Scope([f"({name}.s).x", f"{name}.late"], [f"({name}.s).y"])
        return f"{self.pick(*ROWS)} {name}", scope + more

    def joined(self, depth: int) -> tuple[str, Scope]:
        source, scope = self.source(depth)
        while len(scope.texts) < 5 and self.chance(0.35):
            other, more = self.source(depth)
            kind = self.pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "LATERAL")
            # PostgreSQL has a full join only on an equality.
            link = self.link(scope, more, equal=kind == "FULL")
            if kind == "LATERAL":
                name = next(self.names)
                top = f"SELECT {self.columns(more)} FROM {other} WHERE {link} {self.limit()}"
                source += f" {self.pick('INNER', 'LEFT')} JOIN LATERAL ({top}) {name} ON true"
                more = Scope([f"{name}.a", f"{name}.b"], [f"{name}.c"])
            else:
                source += f" {kind} JOIN {other} ON {link}"
            # Joins whose columns go unused are optimised differently.
            scope = scope if self.chance(0.15) else scope + more
        return source, scope

    def columns(self, scope: Scope) -> str:
        return f"{self.number(scope)} AS a, {self.number(scope)} AS b, {self.text(scope)} AS c"

    def limit(self) -> str:
        offset = self.pick("", "", " OFFSET 1", " OFFSET 6")
        return f"ORDER BY {self.order(*self.rng.sample('123', 3))} LIMIT {self.pick('1', '3', '10')}{offset}"

    def plain(self, depth: int) -> str:
        source, scope = self.joined(depth)
        distinct = self.pick("", "", "", "DISTINCT ")
        return f"SELECT {distinct}{self.columns(scope)} FROM {source}{self.where(scope, depth)}"

    def limited(self, depth: int) -> str:
        return f"{self.plain(depth)} {self.limit()}"

    def first_of_each(self, depth: int) -> str:
        keys = self.rng.sample("abc", 3)
        source, _ = self.source(depth)
        return f"SELECT DISTINCT ON ({keys[0]}) a, b, c FROM {source} ORDER BY {self.order(*keys)}"

    def grouped(self, depth: int) -> str:
        source, scope = self.joined(depth)
        a, c = self.number(scope), self.text(scope)
        groups = self.pick(*[f"{a}, {c}"] * 3, f"ROLLUP ({a}, {c})", f"CUBE ({a}, {c})", a, c, "()")
        total = self.aggregate(scope)
        having = f" HAVING {self.condition(Scope([total], [f'min({c})']))}" if self.chance(0.25) else ""
        a = self.aggregate(scope) if groups in (c, "()") else a
        c = f"max({c})" if c not in groups or groups == a else c
        rows = f"{source}{self.where(scope, depth)}"
        return f"SELECT {a} AS a, {total} AS b, {c} AS c FROM {rows} GROUP BY {groups}{having}"

    def windowed(self, depth: int) -> str:
        source, scope = self.joined(depth)
        a, c = self.number(scope), self.text(scope)
        keys = self.pick(c, c, a, f"{a}, {c}", "")
        part = f"PARTITION BY {keys} " if keys else ""
        # Rows that tie are alike in all that is selected.
        total = f"{part}ORDER BY {self.order(a) if keys not in (a, '') else self.order(a, c)}"
        loose = f"{part}ORDER BY {self.order(self.number(scope))}"
        call = self.one_of(
            lambda: f"row_number() OVER ({total})",
            lambda: f"row_number() OVER ({total})",
            lambda: f"{self.pick('rank', 'dense_rank')}() OVER ({loose})",
            lambda: f"{self.pick('lag', 'lead', 'first_value')}({a}) OVER ({total})",
            lambda: f"(sum({a}) OVER ({total} ROWS 2 PRECEDING))::bigint",
            lambda: self.aggregate(scope, f" OVER ({part})"),
            lambda: self.aggregate(scope, f" OVER ({loose})"),
            lambda: self.aggregate(scope, f" OVER ({part}ROWS CURRENT ROW)"),
        )
        query = f"SELECT {a} AS a, {call} AS b, {c} AS c FROM {source}{self.where(scope)}"
        if self.chance(0.4):
            return query
        test = self.pick("= 1", "<= 1", "<= 2", "< 4", "> 1", "= 2")
        return _either(f"{query} QUALIFY {call} {test}", f"SELECT * FROM ({query}) w WHERE b {test}")

    def semi_joined(self, depth: int) -> str:
        (left, scope), (right, other) = self.source(depth), self.source(depth)
        kind, no = self.rng.choice([("SEMI", ""), ("ANTI", "NOT ")])
        link = self.link(scope, other)
        join = _either(
            f"{kind} JOIN {right} ON {link}", f"WHERE {no}EXISTS (SELECT FROM {right} WHERE {link})"
        )
        return f"SELECT {self.columns(scope)} FROM {left} {join}"

    def looked_up(self, depth: int) -> str:
        (left, scope), (right, other) = self.source(depth), self.source(depth)
        value = self.one_of(
            lambda: f"(SELECT {self.aggregate(other)} FROM {right} WHERE {self.link(scope, other)})",
            lambda: f"({self.subquery_condition(scope, 0)})::int",
        )
        return f"SELECT {self.number(scope)} AS a, {value} AS b, {self.text(scope)} AS c FROM {left}"

    def combined(self, depth: int) -> str:
        how = self.pick("UNION", "UNION", "EXCEPT", "INTERSECT") + self.pick("", " ALL")
        if self.chance(0.5):
            return f"({self.query(max(depth - 1, 0))}) {how} ({self.plain(depth)})"
        # Branches that are nearly alike may share a plan.
        source, scope = self.joined(depth)
        branches = [f"SELECT {self.columns(scope)} FROM {source}{self.where(scope)}" for _ in range(2)]
        return f" {how} ".join(branches)

    def unnested(self, depth: int) -> str:
        source, scope = self.source(depth)
        items = f"unnest(ARRAY[{self.number(scope)}, {self.constant()}])"
        return f"SELECT {self.number(scope)} AS a, {items} AS b, {self.text(scope)} AS c FROM {source}"

    def keys(self, depth: int) -> str:
        """Groups without aggregates, which the optimiser takes as unique."""
        source, scope = self.joined(depth)
        a, c = self.number(scope), self.text(scope)
        groups = self.pick(f"{a}, {c}", f"ROLLUP ({a}, {c})", f"GROUPING SETS (({a}), ({c}), ({a}, {c}))")
        return f"SELECT {a} AS a, {a} AS b, {c} AS c FROM {source} GROUP BY {groups}"

    def counted(self, depth: int) -> str:
        """Uses little of a join, which the optimiser may then leave out."""
        (left, scope), (right, other) = self.source(depth), self.source(depth)
        join = (
            f"{left} {self.pick('LEFT', 'LEFT', 'RIGHT', 'INNER')} JOIN {right} ON {self.link(scope, other)}"
        )
        whole = "count(*) AS a, 1 AS b, 'a'::text AS c"
        return f"SELECT {self.pick(whole, whole, f'DISTINCT {self.columns(scope)}')} FROM {join}"

    def probed(self, depth: int) -> str:
        """A join to a few keys, which DuckDB hands down to the scans of the other side."""
        rows = self.rng.choice([self.limited, self.first_of_each, self.query])(max(depth - 1, 0))
        keys = f"(VALUES ({self.constant()}), ({self.constant()})) wanted(n)"
        return f"SELECT a, b, c FROM ({rows}) probed JOIN {keys} ON n = {self.pick('a', 'b')}"

    def query(self, depth: int) -> str:
        makers = [self.plain, self.limited, self.grouped, self.windowed, self.combined, self.probed] * 2
        makers += [
            self.first_of_each,
            self.semi_joined,
            self.looked_up,
            self.unnested,
            self.keys,
            self.counted,
        ]
        return self.rng.choice(makers)(depth)

    def statement(self) -> str:
        depth = self.rng.choice([0, 1, 1, 2])
        if self.chance(0.8):
            return self.query(depth)
        shared = f"WITH shared AS {self.pick('', 'MATERIALIZED ', 'NOT MATERIALIZED ')}({self.query(0)})"
        self.ctes.append("shared")
        return f"{shared} {self.query(depth)}"


def _sorted(rows: list[dict[str, object]]) -> list[str]:
    return sorted(json.dumps(list(row.values())) for row in rows)


def ask_postgres(database: Database, statements: Sequence[str]) -> list[Answer]:
    script = [f"SELECT coalesce(jsonb_agg(q), '[]') FROM ({for_postgres(text)}) q;" for text in statements]
    return [_sorted(json.loads(line)) for line in database.run("\n".join(script)).splitlines()]


def ask_tarn(lake: Lake, statements: Sequence[str]) -> list[Answer]:
    """One process answers them all, unless one fails."""
    answers: list[Answer] = []
    while rest := statements[len(answers) :]:
        script = "".join(f"{for_tarn(text)}; SELECT 1 AS done;\n" for text in rest)
        done = lake.run("sql", "--format", "jsonl", stdin=script.encode(), status=None)
        *outputs, _ = re.split(r'\{"done": ?1\}\n', done.stdout)
        answers += [_sorted([json.loads(line) for line in output.splitlines()]) for output in outputs]
        if len(outputs) < len(rest):
            answers.append(f"status {done.returncode}: {done.stderr}")
    return answers
