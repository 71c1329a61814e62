"""Writes the fixture of a release: a small lake, its backup, its inputs, and what it answered.

    PYTHONPATH=.:tests .env/python/bin/python tests/releases/write_lake.py NAME

A fixture is never written again, so questions are kept with their answers.
"""

import json
import shutil
import sys
import tarfile
from pathlib import Path

from demo import ordinary
from support.lake import Lake
from support.numbered_logs import write_numbered_logs

# The lake's metadata names this folder for ever.
HOME = Path("/var/tmp/tarn-fixture")

STATEMENTS = """
CREATE DATABASE curated;
CREATE TABLE curated.orders (id int, region string, email string, detail struct<amount: bigint>)
  PARTITIONED BY (region);
INSERT INTO curated.orders
  SELECT range, if(range % 2 = 0, 'jp', 'us'), 'u' || range || '@example.com', {'amount': range * 10}
  FROM range(12);
ALTER TABLE curated.orders CREATE TAG loaded;
DELETE FROM curated.orders WHERE id = 1;
ALTER TABLE curated.orders ADD COLUMNS (note string);
UPDATE curated.orders SET note = 'checked' WHERE id = 2;
CREATE VIEW curated.large AS SELECT id FROM curated.orders WHERE detail.amount > 50;
CREATE MATERIALIZED VIEW curated.totals AS SELECT region, count(*) AS orders FROM curated.orders GROUP BY 1;
CREATE USER raj; CREATE ROLE analyst; GRANT ROLE analyst TO raj; GRANT POLICY query TO analyst;
CREATE DATA FILTER jp ON curated.orders ROWS WHERE region = 'jp' COLUMNS EXCEPT (email);
GRANT SELECT ON curated.orders USING FILTER jp TO analyst;
CREATE TAG module VALUES ('flows'); ALTER TABLE aws_vpcflow SET TAG module = 'flows';
GRANT SELECT ON TABLES TAGGED module IN ('flows') TO analyst;
CREATE WORKGROUP team; ALTER TABLE aws_cloudtrail CREATE HOLD inquiry
"""

# Who asks, and what. Each names its columns, since a release may add more.
QUESTIONS = [
    ("", "SELECT ts, src_endpoint.ip, traffic.bytes, unmapped FROM aws_vpcflow ORDER BY traffic.bytes"),
    ("", "SELECT ts, metadata.uid, api.operation, actor.user.name FROM aws_cloudtrail ORDER BY 2"),
    ("", f"SELECT count(*) AS n FROM aws_vpcflow WHERE dst_endpoint.ip = '{ordinary.DATABASE}'"),
    ("", "SELECT source, original FROM system.quarantine ORDER BY ALL"),
    ("", "SELECT id, region, email, detail, note FROM curated.orders ORDER BY id"),
    ("", "SELECT id FROM curated.orders FOR VERSION AS OF 'loaded' ORDER BY id"),
    ("", "SELECT count(*) AS n FROM aws_cloudtrail FOR VERSION AS OF 'inquiry'"),
    ("", "SELECT id FROM curated.large ORDER BY id"),
    ("", "SELECT region, orders FROM curated.totals ORDER BY region"),
    ("", "SELECT finding_info.uid, count, status FROM system.alerts ORDER BY 1"),
    ("", "SELECT count(*) AS n FROM system.audit WHERE action = 'erase'"),
    ("raj", "SELECT * FROM curated.orders ORDER BY id"),
    ("raj", "SELECT count(*) AS n FROM aws_vpcflow"),
    (
        "raj",
        "SELECT table_name FROM information_schema.tables"
        " WHERE table_schema IN ('logs', 'curated') ORDER BY 1",
    ),
]


def fill(lake: Lake) -> None:
    flows = write_numbered_logs(HOME / "aws_vpcflow", "aws_vpcflow", 2, 10, bad_every=10).files
    calls = write_numbered_logs(HOME / "aws_cloudtrail", "aws_cloudtrail", 1, 5).files
    lake.ingest("aws_vpcflow", flows[0], "--archive", status=3)
    lake.ingest("aws_cloudtrail", *calls)
    lake.run("lists", "save", "watched", ordinary.DATABASE)
    lake.run("detect", "once")
    lake.ingest("aws_vpcflow", flows[1], "--archive", status=3)
    lake.run("detect", "once")
    lake.run("sql", STATEMENTS)
    lake.run("erase", "aws_vpcflow", "--where", "traffic.bytes = 3", "--yes")
    lake.run("backup", HOME / "backup")


def main(name: str) -> None:
    target = Path(__file__).with_name(f"{name}.tar.xz")
    HOME.mkdir()
    try:
        lake = Lake(HOME / "lake")
        fill(lake)
        answers = [
            {"as": principal, "sql": sql, "rows": (lake.acting_as(principal) if principal else lake).sql(sql)}
            for principal, sql in QUESTIONS
        ]
        assert all(answer["rows"] for answer in answers)
        (HOME / "answers.json").write_text(json.dumps(answers, indent=1))
        with tarfile.open(target, "x:xz") as archive:
            archive.add(
                HOME, ".", filter=lambda entry: entry.replace(deep=False, uid=0, gid=0, uname="", gname="")
            )
    finally:
        shutil.rmtree(HOME)


if __name__ == "__main__":
    main(sys.argv[1])
