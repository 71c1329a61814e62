"""External tables and UNLOAD against PyArrow, MinIO and other lakes' Iceberg tables."""

import csv
import gzip
import io
import json
import random
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

from support.lake import Lake

JSON = "ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'"
CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"


@pytest.mark.parametrize("form", ["parquet", "json", "csv"])
def test_pyarrow_reads_what_unload_writes(lake, tmp_path, form):
    query = (
        "SELECT i AS n, 'a,\"' || i AS text, ['x/y=z', 'é %41', NULL][1 + i % 3] AS part FROM range(9) t(i)"
    )
    options = f"format = '{form}', partitioned_by = ARRAY['part']"
    lake.run("sql", f"UNLOAD ({query}) TO '{tmp_path}/out' WITH ({options})")
    written = ds.dataset(tmp_path / "out", format=form, partitioning="hive").to_table()
    assert written.sort_by("n").to_pylist() == lake.sql(query)


def test_unload_crawl_and_projection_on_s3(minio, tmp_path):
    lake = minio.new_lake(tmp_path / "lake")
    bucket = minio.new_bucket()
    unload = (
        f"UNLOAD (SELECT i AS n, i % 4 AS part FROM range(1000) t(i)) TO 's3://{bucket}/{{0}}/'"
        " WITH (format = '{0}', partitioned_by = ARRAY['part'])"
    )
    for form in ("parquet", "json", "csv"):
        lake.run("sql", unload.format(form))
        assert "not empty" in lake.run("sql", unload.format(form), status=1).stderr
        lake.run("crawl", f"raw.{form}", f"s3://{bucket}/{form}")
        rows, stats = lake.sql_with_stats(f"SELECT sum(n) AS total FROM raw.{form} WHERE part = '1'")
        assert rows == [{"total": sum(range(1, 1000, 4))}]
        assert stats["files_scanned"] == 1

    lake.run(
        "sql",
        f"CREATE EXTERNAL TABLE p (n int) PARTITIONED BY (part int) {JSON} LOCATION 's3://{bucket}/json'"
        " TBLPROPERTIES ('projection.enabled' = 'true', 'projection.part.type' = 'integer',"
        " 'projection.part.range' = '0,2000000000')",
    )
    rows, stats = lake.sql_with_stats("SELECT count(*) AS n FROM p WHERE part BETWEEN 3 AND 12")
    (stored,) = minio.client.list_objects_v2(Bucket=bucket, Prefix="json/part=3/")["Contents"]
    assert (rows, stats["bytes_scanned"]) == ([{"n": 250}], stored["Size"])


def test_large_files_give_every_record_once_and_in_order(lake, tmp_path):
    chance = random.Random(3)
    rows = [
        {"n": n, "text": "".join(chance.choices('ab ,"\n\ré', k=chance.randrange(1, 60)))}
        for n in range(90_000)
    ]
    rows[40_000]["text"] = "long\n" * 1_000_000
    text = io.StringIO()
    csv.writer(text).writerows([["n", "text"], *(row.values() for row in rows), ["total"]])
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(text.getvalue().encode(), 1))
    with pa.output_stream(tmp_path / "a.json.zst") as stream:
        stream.write(json.dumps(rows, indent=1).encode())
    lake.run(
        "sql",
        f"CREATE EXTERNAL TABLE c (n int, text string) {CSV} LOCATION '{tmp_path}/a.csv.gz'"
        " TBLPROPERTIES ('skip.header.line.count' = '1', 'skip.footer.line.count' = '1');"
        f"CREATE EXTERNAL TABLE j (n int, text string) {JSON} LOCATION '{tmp_path}/a.json.zst'",
    )
    assert lake.sql("FROM c") == rows
    assert lake.sql("FROM j") == rows


def test_pruning_keeps_every_row_that_a_condition_accepts(lake, tmp_path):
    chance = random.Random(11)
    texts, numbers = ["a", "ab", "b", "b c", "é"], [-300, -1, 0, 7, 300]
    table = pa.Table.from_pylist([{"n": 1, "s": s, "i": i} for s in [*texts, None] for i in [*numbers, None]])
    pq.write_to_dataset(table, tmp_path / "t", partition_cols=["s", "i"])
    create = "CREATE EXTERNAL TABLE {} (n int) PARTITIONED BY (s string, i int) STORED AS PARQUET"
    create += f" LOCATION '{tmp_path}/t'"
    lake.run(
        "sql",
        f"{create.format('plain')}; MSCK REPAIR TABLE plain; {create.format('indexed')};"
        "CREATE PARTITION INDEX back ON indexed (i, s); MSCK REPAIR TABLE indexed",
    )

    def condition(depth):
        if depth and chance.random() < 0.7:
            sign, link = chance.choice(["", "", "NOT"]), chance.choice(["AND", "OR"])
            return f"{sign} ({condition(depth - 1)} {link} {condition(depth - 1)})"
        key, values = chance.choice([("s", texts), ("i", numbers)])
        a, b = map(repr, chance.sample(values, 2))
        tests = [
            f"= {a}",
            f"< {a}",
            f">= {a}",
            f"<> {a}",
            f"IN ({a}, {b})",
            f"BETWEEN {a} AND {b}",
            "IS NULL",
        ]
        return chance.choice([f"{key} {test}" for test in tests] + ["s LIKE 'a%'", "abs(i) = 300"])

    conditions = [condition(2) for _ in range(60)]
    expected = lake.sql(";".join(f"SELECT count(*) FILTER ({where}) AS n FROM plain" for where in conditions))
    assert lake.value("SELECT count(*) FROM plain") == 36
    for name in ("plain", "indexed"):
        rows, stats = lake.sql_with_stats(
            ";".join(f"SELECT count(*) AS n FROM {name} WHERE {where}" for where in conditions)
        )
        assert rows == expected
        assert stats["files_total"] == sum(row["n"] for row in expected)

    for name, considered in (("plain", "6 of 36"), ("indexed", "6 of 6")):
        assert f"Partitions: {considered}" in lake.run("sql", f"EXPLAIN FROM {name} WHERE i = 7").stdout


def test_show_create_table_gives_a_statement_that_makes_the_same_table(lake, tmp_path):
    lake.run(
        "sql",
        r"""CREATE EXTERNAL TABLE t (`a b` struct<`x``y`:array<map<string,decimal(9,2)>>> COMMENT 'it''s')"""
        rf""" PARTITIONED BY (day date) {CSV}"""
        r""" WITH SERDEPROPERTIES ("separatorChar" = "\001", "quoteChar" = "\"","""
        rf""" "escapeChar" = "\\") LOCATION '{tmp_path}/t' TBLPROPERTIES ('note' = 'a\'b;\t')""",
    )
    shown = "\n".join(lake.column("SHOW CREATE TABLE t"))
    assert r"'a''b;\t'" in shown
    lake.run("sql", f"DROP TABLE t; {shown}")
    assert "\n".join(lake.column("SHOW CREATE TABLE t")) == shown


def test_a_crawl_registers_the_iceberg_tables_under_a_path(lake, tmp_path):
    writer = Lake(tmp_path / "writer")
    base = tmp_path / "base"
    for name in ("one", "sub/two"):
        table = Path(name).name
        writer.run(
            "sql", f"CREATE TABLE {table} (n int) LOCATION '{base}/{name}'; INSERT INTO {table} VALUES (1)"
        )
    lake.run("crawl", "ice.all", base)
    assert lake.column("SHOW TABLES IN ice") == ["all_one", "all_sub_two"]
    hinted = Path(writer.metadata_location("two"))

    writer.run("sql", "INSERT INTO one VALUES (2); INSERT INTO two VALUES (2)")
    shutil.copy(hinted, hinted.with_name("v1.metadata.json"))
    hinted.with_name("version-hint.text").write_text("v1\n")
    lake.run("crawl", "ice.all", base)
    assert lake.value("SELECT sum(n) FROM ice.all_one") == 3
    assert lake.value("SELECT sum(n) FROM ice.all_sub_two") == 1
    lake.run("sql", "DELETE FROM ice.all_one", status=1)

    alone = Lake(tmp_path / "alone")
    alone.run("crawl", "ice.t", base / "one")
    assert alone.value("SELECT sum(n) FROM ice.t") == 3


def test_a_crawl_of_real_cloudtrail_files_has_every_event(lake, corpus):
    folder = corpus / "logs" / "aws_cloudtrail" / "invictus"
    events = [
        event for file in sorted(folder.glob("*.json")) for event in json.loads(file.read_text())["Records"]
    ]
    lake.run("crawl", "raw.trail", folder)
    assert lake.sql("SELECT eventID AS id, userIdentity.arn AS arn FROM raw.trail") == [
        {"id": event["eventID"], "arn": event["userIdentity"].get("arn")} for event in events
    ]


def test_the_limits_of_the_lake_apply(lake, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"text": "x" * 5000}))
    lake.run("sql", f"CREATE EXTERNAL TABLE t (text string) {JSON} LOCATION '{tmp_path}/a.json'")
    assert lake.value("SELECT length(text) FROM t") == 5000
    lake.configure(limits={"record_size": "4KB"})
    assert "limits.record_size" in lake.run("sql", "FROM t", status=1).stderr
