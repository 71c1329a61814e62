"""The model. Each of its steps changes it, and returns the statement that does the same to the table `t`."""

import copy
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from support.model.conditions import Condition, Row, Scalar, random_condition, scalars
from support.model.values import (
    PRIMITIVES,
    Field,
    Kind,
    List,
    Map,
    Primitive,
    Struct,
    literal,
    random_value,
    type_sql,
)

# The field of the column `id`, which tells rows apart and so is never dropped, renamed or set.
KEY = 0


@dataclass(frozen=True)
class Snapshot:
    parent: int | None
    schema: Struct
    rows: list[Row]


def _structs(kind: Kind, prefix: str = "") -> Iterator[tuple[str, Struct]]:
    """Every struct at any depth, with what goes before its fields' names in ALTER TABLE."""
    match kind:
        case Struct(fields):
            yield prefix, kind
            for field in fields:
                yield from _structs(field.kind, f"{prefix}{field.name}.")
        case List(child) | Map(_, child):
            yield from _structs(child.kind, f"{prefix}{child.name}.")


class Table:
    def __init__(self, seed: int, primitives: list[Primitive]) -> None:
        self.rng = Random(seed)
        self.primitives = primitives
        self.numbers = itertools.count(KEY + 1)
        self.schema = Struct([Field(KEY, "id", PRIMITIVES["bigint"])])
        self.rows: list[Row] = []
        self.partitioning: list[tuple[str, tuple[int, ...]]] = []  # Each a transform and its source's ids.
        self.once_partitioned: set[int] = set()
        self.old_names: list[str] = []
        self.snapshots: dict[int, Snapshot] = {}
        self.head: int | None = None
        self.tags: dict[str, int] = {}
        self.least_kept = self.rng.randint(1, 4)

    def create(self) -> str:
        self.schema.fields += [self._field(kind) for kind in self.primitives]
        self.schema.fields += [self._field(self._nested(shape, 1)) for shape in (Struct, List, Map)]
        for _ in range(self.rng.randrange(3)):
            self.add_partition_field()
        columns = ", ".join(f"{field.name} {type_sql(field.kind)}" for field in self.schema.fields)
        terms = ", ".join(self._term(*field) for field in self.partitioning)
        return f"""CREATE TABLE t ({columns}) {f"PARTITIONED BY ({terms})" if terms else ""} TBLPROPERTIES (
            'vacuum_max_snapshot_age_seconds' = '0', 'vacuum_min_snapshots_to_keep' = '{self.least_kept}',
            'tarn.vacuum.orphan-age-seconds' = '0', 'optimize_rewrite_data_file_threshold' = '2',
            'commit.manifest.min-count-to-merge' = '{self.rng.choice([3, 100])}')"""

    def step(self) -> str:
        weights: dict[Callable[[], str | None], int] = {
            self.insert: 8 if len(self.rows) > 15 else 40,
            self.delete: 6,
            self.update: 6,
            self.merge: 6,
            self.set_mode: 4,
            self.add_column: 3,
            self.drop_column: 2,
            self.rename_column: 2,
            self.move_column: 2,
            self.widen_column: 2,
            self.add_partition_field: 3,
            self.drop_partition_field: 2,
            self.tag: 2,
            self.roll_back: 2,
            self.optimize: 7,
            lambda: "VACUUM t": 3,
        }
        while True:
            if statement := self.rng.choices(list(weights), list(weights.values()))[0]():
                return statement

    def record(self, parents: dict[int, int | None], head: int | None) -> None:
        """Takes the ids of the snapshots that Tarn has now. New ones must hold the rows as they are."""
        self.snapshots = {
            id: self.snapshots.get(id) or Snapshot(parent, copy.deepcopy(self.schema), self.rows)
            for id, parent in parents.items()
        }
        self.head = head

    def ancestry(self) -> list[int]:
        """The kept snapshots from the current one back."""
        line, id = [], self.head
        while id is not None and id in self.snapshots:
            line.append(id)
            id = self.snapshots[id].parent
        return line

    def condition(self) -> Condition:
        columns = list(scalars(self.schema))
        sources = [column for column in columns if column.ids[-1] in self.once_partitioned]
        return random_condition(self.rng, columns + sources * 5, self.rows)

    # Rows. The lists and dicts are never changed in place, because snapshots share them.

    def insert(self) -> str:
        rows = [self._row() for _ in range(self.rng.randint(1, 10))]
        self.rows = self.rows + rows
        return f"INSERT INTO t {self._values(rows)}"

    def delete(self) -> str:
        condition = self.condition()
        self.rows = [row for row in self.rows if not condition.test(row)]
        return f"DELETE FROM t WHERE {condition.sql}"

    def update(self) -> str:
        condition, fields, new = self.condition(), self._some_columns(), self._row()
        changes = {field.id: new[field.id] for field in fields}
        self.rows = [row | changes if condition.test(row) else row for row in self.rows]
        assignments = ", ".join(f"{field.name} = {literal(field.kind, new[field.id])}" for field in fields)
        return f"UPDATE t SET {assignments} WHERE {condition.sql}"

    def merge(self) -> str:
        matched = self.rng.sample(self.rows, min(len(self.rows), self.rng.randint(0, 6)))
        updates = {row[KEY]: self._row() | {KEY: row[KEY]} for row in matched}
        added = [self._row() for _ in range(self.rng.randint(0 if matched else 1, 3))]
        doomed, fields = self.condition(), self._some_columns()
        self.rows = [
            row | {field.id: updates[row[KEY]][field.id] for field in fields} if row[KEY] in updates else row
            for row in self.rows
            if not (row[KEY] in updates and doomed.test(row))
        ] + added
        names = [field.name for field in self.schema.fields]
        return f"""MERGE INTO t USING ({self._values([*updates.values(), *added])}) AS s ({", ".join(names)})
            ON t.id = s.id WHEN MATCHED AND ({doomed.sql}) THEN DELETE
            WHEN MATCHED THEN UPDATE SET {", ".join(f"{field.name} = s.{field.name}" for field in fields)}
            WHEN NOT MATCHED THEN INSERT VALUES ({", ".join(f"s.{name}" for name in names)})"""

    def set_mode(self) -> str:
        modes = (
            f"'write.{verb}.mode' = '{self.rng.choice(['merge-on-read', 'copy-on-write'])}'"
            for verb in ("delete", "update", "merge")
        )
        return f"ALTER TABLE t SET TBLPROPERTIES ({', '.join(modes)})"

    # Columns.

    def add_column(self) -> str:
        prefix, struct = self.rng.choice(list(_structs(self.schema)))
        field = self._field(self._kind(1))
        field.name = self._name_in(struct)
        struct.fields.append(field)
        return f"ALTER TABLE t ADD COLUMNS ({prefix}{field.name} {type_sql(field.kind)})"

    def drop_column(self) -> str | None:
        path, struct, field = self._any_field()
        inside = {field.id} | {each.id for _, inner in _structs(field.kind) for each in inner.fields}
        if len(struct.fields) == 1 or inside & self.once_partitioned:
            return None
        struct.fields.remove(field)
        self.old_names.append(field.name)
        return f"ALTER TABLE t DROP COLUMN {path}"

    def rename_column(self) -> str:
        path, struct, field = self._any_field()
        old, field.name = field.name, self._name_in(struct)
        if field.id not in self.once_partitioned:
            self.old_names.append(old)
        return f"ALTER TABLE t RENAME COLUMN {path} TO {field.name}"

    def move_column(self) -> str:
        path, struct, field = self._any_field()
        struct.fields.remove(field)
        at = self.rng.randint(0, len(struct.fields))
        struct.fields.insert(at, field)
        return f"ALTER TABLE t ALTER COLUMN {path} {f'AFTER {struct.fields[at - 1].name}' if at else 'FIRST'}"

    def widen_column(self) -> str | None:
        for _ in range(20):
            path, _, field = self._any_field()
            while isinstance(field.kind, List | Map):
                field = field.kind.element if isinstance(field.kind, List) else field.kind.value
                path += f".{field.name}"
            if isinstance(field.kind, Primitive) and field.kind.widens_to:
                field.kind = PRIMITIVES[field.kind.widens_to]
                return f"ALTER TABLE t ALTER COLUMN {path} TYPE {field.kind.name}"
        return None

    # Partitions, history and upkeep.

    def add_partition_field(self) -> str | None:
        source = self.rng.choice(list(scalars(self.schema)))
        transform = self.rng.choice(["{}", *source.kind.transforms])
        if len(self.partitioning) == 2 or source.ids in [ids for _, ids in self.partitioning]:
            return None
        self.partitioning.append((transform, source.ids))
        self.once_partitioned.add(source.ids[-1])
        return f"ALTER TABLE t ADD PARTITION FIELD {self._term(transform, source.ids)}"

    def drop_partition_field(self) -> str | None:
        if not self.partitioning:
            return None
        field = self.partitioning.pop(self.rng.randrange(len(self.partitioning)))
        return f"ALTER TABLE t DROP PARTITION FIELD {self._term(*field)}"

    def tag(self) -> str | None:
        if self.tags and self.rng.random() < 0.3:
            name = self.rng.choice(list(self.tags))
            del self.tags[name]
            return f"ALTER TABLE t DROP TAG {name}"
        if not self.snapshots:
            return None
        name = f"tag{next(self.numbers)}"
        self.tags[name] = self.rng.choice(list(self.snapshots))
        return f"ALTER TABLE t CREATE TAG {name} AS OF VERSION {self.tags[name]}"

    def roll_back(self) -> str | None:
        if not (earlier := self.ancestry()[1:5]):
            return None
        id = self.rng.choice(earlier)
        self.rows = self.snapshots[id].rows
        return f"ALTER TABLE t ROLLBACK TO VERSION {id}"

    def optimize(self) -> str:
        columns = [column.path for column in self.rng.sample(list(scalars(self.schema)), 2)]
        order = self.rng.choice(["", " DESC", " NULLS FIRST"])
        layouts = [
            "BIN_PACK",
            "BIN_PACK",
            f"SORT ({', '.join(columns)}{order})",
            f"ZORDER ({', '.join(columns)})",
        ]
        return self.rng.choice(
            ["OPTIMIZE t REWRITE MANIFESTS", *(f"OPTIMIZE t REWRITE DATA USING {each}" for each in layouts)]
        )

    def _field(self, kind: Kind, name: str = "") -> Field:
        number = next(self.numbers)
        return Field(number, name or f"c{number}", kind)

    def _kind(self, depth: int) -> Kind:
        if depth > 2 or self.rng.random() < 0.65:
            return self.rng.choice(self.primitives)
        return self._nested(self.rng.choice([Struct, Struct, List, Map]), depth)

    def _nested(self, shape: type, depth: int) -> Kind:
        if shape is Struct:
            return Struct([self._field(self._kind(depth + 1)) for _ in range(self.rng.randint(1, 3))])
        if shape is List:
            return List(self._field(self._kind(depth + 1), "element"))
        return Map(
            PRIMITIVES[self.rng.choice(["string", "int"])], self._field(self._kind(depth + 1), "value")
        )

    def _name_in(self, struct: Struct) -> str:
        """Often a name that another field had, whose values must not come back with it."""
        free = [name for name in self.old_names if name not in [field.name for field in struct.fields]]
        return free[-1] if free and self.rng.random() < 0.6 else f"c{next(self.numbers)}"

    def _any_field(self) -> tuple[str, Struct, Field]:
        prefix, struct = self.rng.choice([("", self.schema), *_structs(self.schema)])
        field = self.rng.choice([field for field in struct.fields if field.id != KEY])
        return prefix + field.name, struct, field

    def _some_columns(self) -> list[Field]:
        columns = [field for field in self.schema.fields if field.id != KEY]
        sources = [field for field in columns if field.id in self.once_partitioned]
        return list({field.id: field for field in self.rng.sample(columns + sources * 3, 3)}.values())

    def _row(self) -> Row:
        return {field.id: random_value(self.rng, field.kind) for field in self.schema.fields} | {
            KEY: next(self.numbers)
        }

    def _values(self, rows: list[Row]) -> str:
        tuples = (
            ", ".join(literal(field.kind, row[field.id]) for field in self.schema.fields) for row in rows
        )
        return "VALUES " + ", ".join(f"({each})" for each in tuples)

    def _term(self, transform: str, ids: tuple[int, ...]) -> str:
        source: Scalar = next(column for column in scalars(self.schema) if column.ids == ids)
        return transform.format(source.path)
