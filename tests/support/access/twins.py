"""Two lakes whose data differs only where the principal `reader` may not look."""

import csv
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from support.lake import Lake, Row

# Every hidden text holds this, and no visible one does.
SECRET = "zqzq"
HIDDEN_NUMBERS = [987654321, -987654321]
# Not a number, not JSON, not a regular expression, not a format.
HOSTILE = [f"{SECRET}(", f'{{"k": {SECRET}', f"%{SECRET}[", f"{SECRET}\\"]

SCHEMA = pa.schema(
    {
        "id": pa.int32(),
        "region": pa.string(),
        "n": pa.int32(),
        "digits": pa.string(),
        "doc": pa.string(),
        "items": pa.list_(pa.string()),
        "attrs": pa.map_(pa.string(), pa.string()),
        "who": pa.struct({"name": pa.string(), "docs": pa.list_(pa.string()), "pin": pa.string()}),
        "card": pa.string(),
        "salary": pa.string(),
        "secret": pa.string(),
    }
)
COLUMNS = """id int, region string, n int, digits string, doc string, items array<string>,
    attrs map<string, string>, who struct<name: string, docs: array<string>, pin: string>,
    card string, salary string, secret string"""
INDEXED = """'tarn.index.enabled' = 'true',
    'tarn.index.fields' = 'region, digits, doc, items, who, card, salary, secret'"""

# The reader has all of a jp row but `secret`, `who.pin`, `salary` and the middle of `card`; of a us row only
# `id`, `region` and `n`; and nothing of the others. In the tables named jp_only they have no us row.
COLUMN_CLAUSES = "COLUMNS EXCEPT (secret, who.pin) MASK (card WITH PARTIAL(1, 1), salary WITH NULL)"
FILTER = f"ROWS WHERE region = 'jp' {COLUMN_CLAUSES}"
SECOND_FILTER = "ROWS WHERE region = 'us' COLUMNS (id, region, n)"
VISIBLE = """id, region, n, digits, doc, items, attrs, {'name': who.name, 'docs': who.docs} AS who,
    left(card, 1) || '***' || right(card, 1) AS card, NULL::varchar AS salary"""

# What the reader may query. All have the columns of VISIBLE.
RELATIONS = [
    "d.cells",
    "d.jp_only",
    "d.columns_only",
    "(FROM d.cells FOR VERSION AS OF 'early')",
    "d.external",
    "d.invoker",
    "d.definer",
    "d.filtered_view",
]
# The same rows through an ordinary view, which protects nothing.
UNPROTECTED = "d.plain"


@dataclass
class Hidden:
    """Makes the hidden values: harmless ones in one lake, in the other those that make expressions fail."""

    hostile: bool
    random: Random

    def text(self) -> str | None:
        return self.random.choice([*HOSTILE, None] if self.hostile else ["1", "2"])

    def number(self) -> int:
        return self.random.choice(HIDDEN_NUMBERS if self.hostile else [1, 2])

    def count(self) -> int:
        return self.random.randrange(6 if self.hostile else 2)


def _row(id: int, region: str, n: int, text: Callable[[], str | None], length: int) -> Row:
    """Few distinct values, so that Parquet keeps each column as a dictionary."""
    return {
        "id": id,
        "region": region,
        "n": n,
        "digits": text(),
        "doc": text(),
        "items": [text() for _ in range(length)],
        "attrs": [(str(key), text()) for key in range(length)],
        "who": {"name": text(), "docs": [text() for _ in range(length)], "pin": text()},
        "card": text(),
        "salary": text(),
        "secret": text(),
    }


def _rows(hidden: Hidden, regions: list[str], with_hidden_rows: bool = True) -> list[Row]:
    shared, rows = Random(0), []
    for id in range(240):
        region, n = shared.choice(regions), shared.randint(1, 5)
        row = _row(id, region, n, hidden.text, hidden.count())
        if region == "jp":
            pin = row["who"]["pin"]
            row |= _row(id, region, n, lambda: shared.choice(["1", "2", "3", None]), shared.randrange(3))
            row["who"] = row["who"] | {"pin": pin}
            row["doc"] = json.dumps({"k": str(n)})
            row |= {"card": f"{n}{hidden.text()}{n}", "salary": hidden.text(), "secret": hidden.text()}
        rows.append(row)
        for _ in range(hidden.count() if with_hidden_rows else 0):
            other = hidden.random.choice(HOSTILE) if hidden.hostile else "eu"
            rows.append(_row(hidden.number(), other, hidden.number(), hidden.text, hidden.count()))
    return rows


def _write(rows: list[Row], folder: Path) -> Path:
    folder.mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), folder / "rows.parquet")
    return folder


def _flow_log(hidden: Hidden) -> bytes:
    """The reader has the flows to port 443, without their source address or `action`, and no bad record."""
    lines = [
        "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end"
    ]
    lines[0] += " action log-status"
    for n in range(60):
        # What is no address is kept in `unmapped`. Three columns are made from the action.
        source, action = (f"{SECRET}(", f"{SECRET}[") if hidden.hostile else ("192.0.2.1", "ACCEPT")
        time = 1767225600 + n * 120
        lines.append(f"2 1 7 {source} 198.51.100.{n % 3} 1 443 6 1 {n} {time} {time} {action} 5")
        for _ in range(hidden.count()):
            text = SECRET if hidden.hostile else "1"
            lines.append(
                f"2 {text} {text} {source} {source} 1 22 6 1 {hidden.number()} {time} {time} X {text}"
            )
    lines.append(
        f"2 1 7 {SECRET if hidden.hostile else 'abcd'} 198.51.100.1 1 443 6 1 1 never never ACCEPT OK"
    )
    return "\n".join(lines).encode()


def _write_text(rows: list[Row], folder: Path) -> Path:
    folder.mkdir(parents=True)
    with (folder / "rows.csv").open("w", newline="") as file:
        names = ["id", "region", "digits", "secret"]
        values: list[list[Any]] = [[row[name] for name in names] for row in rows]
        csv.writer(file).writerows(values)
    return folder


def build(folder: Path, hostile: bool) -> Lake:
    lake, hidden = Lake(folder / "lake"), Hidden(hostile, Random(1))
    mixed = _write(_rows(hidden, ["jp", "us"]), folder / "mixed")
    jp = _write(rows := _rows(hidden, ["jp"]), folder / "jp")
    every = _write(_rows(hidden, ["jp"], with_hidden_rows=False), folder / "every")
    lake.ingest("aws_vpcflow", "-", stdin=_flow_log(hidden), status=3)
    indexes = "".join(
        f"ALTER TABLE {table} SET TBLPROPERTIES ({INDEXED}); OPTIMIZE {table} REWRITE INDEX;"
        for table in ("d.cells", "d.jp_only", "d.columns_only")
    )
    lake.sql(f"""
        CREATE DATABASE d; CREATE DATABASE mine; CREATE DATABASE private;
        CREATE EXTERNAL TABLE d.external ({COLUMNS}) STORED AS PARQUET LOCATION '{mixed}';
        CREATE EXTERNAL TABLE private.jp ({COLUMNS}) STORED AS PARQUET LOCATION '{jp}';
        CREATE EXTERNAL TABLE private.every ({COLUMNS}) STORED AS PARQUET LOCATION '{every}';
        CREATE EXTERNAL TABLE d.text (id int, region string, digits string, secret string)
          ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
          WITH SERDEPROPERTIES ('escapeChar' = '"')
          LOCATION '{_write_text(rows, folder / "text")}';

        CREATE TABLE d.cells AS FROM d.external WHERE id < 120;
        ALTER TABLE d.cells CREATE TAG early;
        INSERT INTO d.cells FROM d.external WHERE id >= 120;
        DELETE FROM d.cells WHERE id = 7 OR (secret = '2' AND region = 'eu');
        CREATE TABLE d.jp_only WITH (partitioning = ARRAY['bucket(3, secret)']) AS FROM private.jp;
        CREATE TABLE d.columns_only AS FROM private.every;
        {indexes}
        CREATE TABLE mine.empty (id int);
        CREATE TABLE private.base AS FROM private.jp;
        CREATE TABLE private.{SECRET if hostile else "other"} ({SECRET} int);
        CREATE TABLE d.cell{SECRET if hostile else "x"} ({SECRET} int);

        CREATE VIEW d.invoker AS FROM d.cells;
        CREATE VIEW d.definer SECURITY DEFINER AS SELECT {VISIBLE} FROM private.base WHERE region = 'jp';
        CREATE VIEW d.filtered_view SECURITY DEFINER AS FROM private.base;
        CREATE VIEW {UNPROTECTED} AS SELECT {VISIBLE} FROM private.base WHERE region = 'jp';

        CREATE USER reader; GRANT POLICY write TO reader; GRANT ALL ON DATABASE mine TO reader;
        GRANT SELECT ON d.invoker TO reader; GRANT SELECT ON d.definer TO reader;
        GRANT SELECT ON system.quarantine TO reader""")
    filters = [(table, FILTER) for table in ("d.cells", "d.jp_only", "d.external", "d.filtered_view")]
    filters += [
        ("d.cells", SECOND_FILTER),
        # The same rows, by parts that are computed, and that fail on some hidden rows.
        ("d.external", SECOND_FILTER.replace("region = 'us'", "reverse(region) = 'su' AND n * 100 > 0")),
        ("d.columns_only", COLUMN_CLAUSES),
        ("d.text", "ROWS WHERE region = 'jp' COLUMNS EXCEPT (secret)"),
        ("aws_vpcflow", "ROWS WHERE dst_endpoint.port = 443 COLUMNS EXCEPT (src_endpoint.ip, action)"),
    ]
    lake.sql(
        "".join(
            f"CREATE DATA FILTER f{n} ON {table} {clauses};"
            f"GRANT SELECT ON {table} USING FILTER f{n} TO reader;"
            for n, (table, clauses) in enumerate(filters)
        )
    )
    return lake
