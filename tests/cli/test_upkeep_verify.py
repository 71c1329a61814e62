"""`tarn verify` finds each kind of damage, and none in sound tables."""

import shutil
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.avro.file import AvroFile, AvroOutputFile
from pyiceberg.io import load_file_io

from support.iceberg import load_table
from support.lake import Lake, rows_of
from support.upkeep import TableFolder, edit_metadata, open_catalog, plain_path, run_sql

N = 2  # The field id of the column n.


class Table:
    """The files of a table with one data file in each of two snapshots, and a delete file in a third."""

    def __init__(self, lake):
        self.lake = lake
        table = load_table(lake, "t")
        first, _, last = table.snapshots()
        self.old_list, self.list = (Path(plain_path(snapshot.manifest_list)) for snapshot in (first, last))
        (manifest,) = first.manifests(table.io)
        (deletes,) = (each for each in last.manifests(table.io) if each.content == 1)
        self.manifest, self.delete_manifest = (Path(plain_path(m.manifest_path)) for m in (manifest, deletes))
        self.data, self.deletes = (
            Path(plain_path(m.fetch_manifest_entry(table.io)[0].data_file.file_path))
            for m in (manifest, deletes)
        )


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A lake, and a copy from which it is restored."""
    lake = Lake(tmp_path_factory.mktemp("verify") / "lake")
    lake.ingest("aws_vpcflow", "-", stdin=b"start srcaddr\n1767225600 192.0.2.1\n")
    run_sql(
        lake,
        "CREATE TABLE t (k bigint, n bigint) PARTITIONED BY (k)",
        "INSERT INTO t SELECT 1, n FROM range(1000) AS r(n)",
        "INSERT INTO t VALUES (2, 1000)",
        "DELETE FROM t WHERE n = 5",
    )
    return lake, shutil.copytree(lake.path, lake.path.with_name("copy"))


@pytest.fixture
def table(sound):
    lake, copy = sound
    shutil.rmtree(lake.path)
    shutil.copytree(copy, lake.path)
    return Table(lake)


def edit_avro(path, changes=None, keep=lambda records: records):
    """Sets fields, named by dotted paths, in every record."""
    io = load_file_io()
    with AvroFile(io.new_input(str(path))) as source:
        records = keep(list(source))
    for name, value in (changes or {}).items():
        for record in records:
            fields, holder = source.schema.fields, record
            for part in name.split("."):
                target, place = holder, [field.name for field in fields].index(part)
                fields, holder = getattr(fields[place].field_type, "fields", ()), holder[place]
            target[place] = value
    header = {key: value for key, value in source.header.meta.items() if not key.startswith("avro.")}
    with AvroOutputFile(io.new_output(str(path)), source.schema, "record", metadata=header) as output:
        output.write_block(records)
    return path


def claim(table, **changes):
    edit_avro(table.manifest, {f"data_file.{name}": value for name, value in changes.items()})
    return table.data


def rewrite(path, manifest, change):
    pq.write_table(change(pq.ParquetFile(path).read()), path)
    edit_avro(manifest, {"data_file.file_size_in_bytes": path.stat().st_size})
    return path


def with_column(table, values, field_id):
    metadata = field_id and {"PARQUET:field_id": str(field_id)}
    field = pa.field("n", values.type, metadata=metadata)
    return rewrite(table.data, table.manifest, lambda rows: rows.set_column(1, field, values))


def with_delete(table, column, value):
    def change(rows):
        return rows.set_column(column, rows.schema.field(column), [[value]])

    return rewrite(table.deletes, table.delete_manifest, change)


def remove(path):
    path.unlink()
    return path


def cut(path):
    path.write_bytes(path.read_bytes()[:-20])
    return path


def overwrite(path, start, length):
    content = bytearray(path.read_bytes())
    content[start : start + length] = b"\xff" * length
    path.write_bytes(content)
    return path


def spoil_page(table):
    column = pq.ParquetFile(table.data).metadata.row_group(0).column(1)
    return overwrite(table.data, column.data_page_offset, 40)


def in_footer(old, new):
    def damage(table):
        content = table.data.read_bytes()
        footer = len(content) - pq.ParquetFile(table.data).metadata.serialized_size - 8
        table.data.write_bytes(content[:footer] + content[footer:].replace(old, new))
        return table.data

    return damage


def list_twice(table):
    edit_avro(table.manifest, keep=lambda records: records * 2)
    return table.data


def metadata(edit):
    return lambda table: edit_metadata(table.lake, "t", edit)


def long(number):
    return struct.pack("<q", number)


NUMBERS = pa.array(range(1000), pa.int64())

# What --quick finds too.
METADATA_DAMAGE = {
    "no metadata file": (lambda t: remove(Path(t.lake.metadata_location("t"))), "it is missing"),
    "cut metadata file": (lambda t: cut(Path(t.lake.metadata_location("t"))), "invalid JSON"),
    "another table's metadata": (metadata(lambda m: m.update({"table-uuid": "0"})), "another table"),
    "dangling tag": (metadata(lambda m: m["refs"].update(x={"snapshot-id": 1, "type": "tag"})), "tag 'x'"),
    "main is elsewhere": (
        metadata(lambda m: m["refs"]["main"].update({"snapshot-id": m["snapshots"][0]["snapshot-id"]})),
        "not at the current snapshot",
    ),
    "log of a lost snapshot": (metadata(lambda m: m["snapshots"].pop(0)), "the snapshot log names"),
    "log behind": (metadata(lambda m: m["snapshot-log"].pop()), "does not end with the current"),
    "log backwards": (metadata(lambda m: m["snapshot-log"][1].update({"timestamp-ms": 0})), "order of time"),
    "snapshot twice": (metadata(lambda m: m["snapshots"].append(m["snapshots"][0])), "two snapshots"),
    "sequence behind": (metadata(lambda m: m.update({"last-sequence-number": 1})), "above last-sequence"),
    "sequence backwards": (
        metadata(lambda m: m["snapshots"][0].update({"sequence-number": 3})),
        "its parent",
    ),
    "lost schema": (metadata(lambda m: m["snapshots"][0].update({"schema-id": 9})), "names schema 9"),
    "column id behind": (metadata(lambda m: m.update({"last-column-id": 1})), "above last-column-id"),
    "no old manifest list": (lambda t: remove(t.old_list), "it is missing"),
    "cut manifest list": (lambda t: cut(t.list), "ends too early"),
    "list without its deletes": (
        lambda t: edit_avro(
            t.list, keep=lambda records: [r for r in records if not r[0].endswith(t.delete_manifest.name)]
        ),
        "delete",
    ),
    "list miscounts rows": (lambda t: edit_avro(t.old_list, {"added_rows_count": 7}), "total-records"),
    "list from the future": (
        lambda t: edit_avro(t.old_list, {"sequence_number": 9}),
        "later sequence number",
    ),
    "no manifest": (lambda t: remove(t.manifest), "it is missing"),
    "cut manifest": (lambda t: cut(t.manifest), "bytes, and the manifest list says"),
    "manifest miscounts rows": (
        lambda t: edit_avro(t.manifest, {"data_file.record_count": 7}),
        "other numbers",
    ),
    "entry from the future": (
        lambda t: edit_avro(t.manifest, {"sequence_number": 9}),
        "sequence numbers outside",
    ),
    "partition outside the list's": (
        lambda t: edit_avro(t.manifest, {"data_file.partition.k": 9}),
        "partitions outside",
    ),
    "file listed twice": (list_twice, "lists it twice"),
    "no data file": (lambda t: remove(t.data), "it is missing"),
    "cut data file": (lambda t: cut(t.data), "bytes, and its manifest says"),
    "no delete file": (lambda t: remove(t.deletes), "it is missing"),
}

DATA_DAMAGE = {
    "spoilt footer": (lambda t: overwrite(t.data, t.data.stat().st_size - 8, 8), "does not decode"),
    "spoilt page": (spoil_page, "does not decode"),
    "low bound in the footer": (in_footer(long(999), long(500)), "outside the footer's bounds"),
    # In Thrift's compact form, the last of a column's encodings comes just before its name.
    "unknown encoding in the footer": (
        in_footer(b"\x10\x19\x18\x01n", b"\x50\x19\x18\x01n"),
        "queries cannot open it",
    ),
    "other row count": (lambda t: claim(t, record_count=999), "footer counts 1000 rows"),
    "low value": (lambda t: claim(t, lower_bounds={N: long(1)}), "outside the manifest's bounds"),
    "high value": (lambda t: claim(t, upper_bounds={N: long(998)}), "outside the manifest's bounds"),
    "other null count": (lambda t: claim(t, null_value_counts={N: 1}), "0 NULLs"),
    "wrong partition": (
        lambda t: claim(t, **{"partition.k": 9}),
        "1000 of its rows lie outside its partition",
    ),
    "no field id": (lambda t: with_column(t, NUMBERS, None), "has no field id"),
    "unknown field id": (lambda t: with_column(t, NUMBERS, 77), "never had"),
    "other type": (lambda t: with_column(t, NUMBERS.cast(pa.string()), N), "not of the table's type"),
    "other sign": (lambda t: with_column(t, NUMBERS.cast(pa.uint64()), N), "not of the table's type"),
    "lost column": (lambda t: rewrite(t.data, t.manifest, lambda rows: rows.select([0])), "no such column"),
    "position past the end": (lambda t: with_delete(t, 1, 1000), "name no row"),
    "position in no file": (lambda t: with_delete(t, 0, "/nowhere.parquet"), "name no row"),
}


@pytest.mark.parametrize("kind", [*METADATA_DAMAGE, *DATA_DAMAGE])
def test_damage_is_found_and_named(table, kind):
    damage, cause = (METADATA_DAMAGE | DATA_DAMAGE)[kind]
    file = damage(table)

    def found(*flags, status):
        problems = rows_of(table.lake, "verify", *flags, status=status)
        assert all(problem["table"] == "logs.t" for problem in problems)
        return [p["problem"] for p in problems if p["file"].endswith(file.name)]

    causes = found(status=1)
    assert any(cause in each for each in causes), causes
    if kind in METADATA_DAMAGE:
        assert any(cause in each for each in found("--quick", status=1))


def test_quick_reads_no_data_and_a_name_limits_the_check(table):
    spoil_page(table)
    table.lake.run("verify", "--quick")
    table.lake.run("verify", "aws_vpcflow")
    assert table.data.name in table.lake.run("verify", "logs.t", status=1).stdout


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE ledger_marks SET sequence_number = 9", "ingest would skip inputs that are not stored"),
        ("UPDATE ledger_marks SET table_id = 99", "rows in ledger_marks belong to none in tables"),
        ("UPDATE ledger_marks SET digest = x''", "is damaged"),
    ],
)
def test_a_ledger_that_disagrees_is_found(table, statement, cause):
    with open_catalog(table.lake) as execute:
        execute(statement)
    assert cause in table.lake.run("verify", status=1).stdout


@pytest.mark.parametrize("name", ["ledger_marks_by_head", "sqlite_schema"])
def test_a_damaged_catalog_is_found(table, name):
    path = table.lake.path / "catalog.db"
    with open_catalog(table.lake) as execute:
        [[size]] = execute("PRAGMA page_size")
        [[page]] = execute(f"SELECT rootpage FROM sqlite_schema WHERE name = '{name}'") or [[1]]
    overwrite(path, (page - 1) * size, size)
    assert {problem["file"] for problem in rows_of(table.lake, "verify", status=1)} == {str(path)}


def test_an_emptied_catalog_is_not_taken_for_a_new_one(table):
    path = table.lake.path / "catalog.db"
    path.write_bytes(b"")
    assert [problem["problem"] for problem in rows_of(table.lake, "verify", status=1)] == ["it is empty"]
    assert path.stat().st_size == 0


def test_a_sound_lake_passes_and_stays_as_it_is(new_lake, demo_logs):
    lake = new_lake()
    lake.ingest("aws_waf", *sorted((demo_logs / "aws_waf").iterdir())[:2])
    run_sql(
        lake,
        "CREATE TABLE t (n int, f float, d decimal(20, 2), s string, b binary, day date, ok boolean,"
        " tags array<string>, m map<string, int>, at struct<ts: timestamp>, gone int)"
        " PARTITIONED BY (bucket(2, n), truncate(1, s), month(at.ts), d)",
        "INSERT INTO t VALUES (1, 'NaN', -1.5, 'é' || repeat('z', 40), '\\xFF'::blob, "
        "DATE '1969-12-31', true,"
        " ['a', NULL], map(['k'], [1]), {'ts': now()}, 1), (1, -0.0, -1.5, 'é', '\\x00'::blob, NULL, false,"
        " [], NULL, {'ts': now()}, 2)",
        "INSERT INTO t (n) VALUES (NULL), (2)",
        "DELETE FROM t WHERE gone = 2",
        "ALTER TABLE t CHANGE COLUMN n n bigint",
        "ALTER TABLE t DROP COLUMN gone",
        "CREATE VIEW v AS SELECT n FROM t",
    )
    folder = TableFolder(lake, "t")
    files = folder.files()
    assert "Found no problems in 3 tables, 4 snapshots" in lake.run("verify").stdout
    assert rows_of(lake, "verify") == []
    assert folder.files() == files


def test_the_corpus_has_no_problem_but_the_file_that_it_is_known_to_lack(lake, corpus, monkeypatch):
    monkeypatch.chdir(corpus / "iceberg")
    hints = sorted(Path().rglob("version-hint.text"))
    assert len(hints) == 8
    for number, hint in enumerate(hints):
        version = hint.read_text().strip()
        (file,) = [
            *hint.parent.glob(f"v{version}.metadata.json"),
            *hint.parent.glob(f"{version}.metadata.json"),
        ]
        lake.run("table", "register", f"other.t{number}", file)
    problems = rows_of(lake, "verify", status=1)
    assert [(p["problem"], "snap-7342794868382145167-" in p["file"]) for p in problems] == [
        ("it is missing", True)
    ]
