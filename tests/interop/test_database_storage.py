"""A database's own bucket, key and storage class, and moving old partitions to a colder class."""

import pytest

from support.flaky_proxy import running_proxy
from support.iceberg import assert_same_rows, data_files, load_table, read_with_pyiceberg
from support.lake import Lake
from support.minio import KMS_KEY

# The only class besides STANDARD that MinIO has.
COLD = "REDUCED_REDUNDANCY"
OWN_KEY = f"'tarn.encryption' = 'sse-kms', 'tarn.kms-key-id' = '{KMS_KEY}'"
SETTINGS = f"WITH DBPROPERTIES ({OWN_KEY}, 'tarn.storage-class' = '{COLD}')"
AGEING = f"'tarn.cold.after-days' = '30', 'tarn.cold.storage-class' = '{COLD}'"


@pytest.fixture
def s3_lake(minio, tmp_path):
    return minio.new_lake(tmp_path / "lake", encryption="sse-s3")


def head(minio, location):
    bucket, key = location.removeprefix("s3://").split("/", 1)
    return minio.client.head_object(Bucket=bucket, Key=key)


def how_stored(minio, location):
    found = head(minio, location)
    key = found.get("SSEKMSKeyId", "").removeprefix("arn:aws:kms:")
    return key or found.get("ServerSideEncryption"), found.get("StorageClass", "STANDARD")


def ways_stored(minio, bucket):
    return {how_stored(minio, f"s3://{bucket}/{key}") for key in minio.keys(bucket)}


def test_every_object_of_a_database_has_its_key_and_class(minio, s3_lake):
    own, elsewhere = minio.new_bucket(), minio.new_bucket()
    for statement in [
        f"CREATE DATABASE hr LOCATION 's3://{own}/hr' {SETTINGS}",
        "CREATE TABLE hr.t (n int, s string) PARTITIONED BY (s)",
        "INSERT INTO hr.t VALUES (1, 'a'), (2, 'a'), (3, 'b')",
        "INSERT INTO hr.t VALUES (4, 'a')",
        "DELETE FROM hr.t WHERE n = 1",
        "UPDATE hr.t SET n = 5 WHERE n = 2",
        "MERGE INTO hr.t USING (SELECT 3 AS n) s ON t.n = s.n WHEN MATCHED THEN UPDATE SET n = 6",
        "ALTER TABLE hr.t ADD COLUMNS (m int)",
        "OPTIMIZE hr.t REWRITE DATA USING SORT (n)",
        "OPTIMIZE hr.t REWRITE MANIFESTS",
        f"CREATE TABLE hr.placed WITH (location = 's3://{elsewhere}/placed') AS SELECT * FROM hr.t",
        "CREATE MATERIALIZED VIEW hr.v AS SELECT n FROM hr.t",
        "INSERT INTO hr.t VALUES (7, 'c', 0)",
        "REFRESH MATERIALIZED VIEW hr.v",
        "VACUUM hr.t",
        "CREATE TABLE logs.plain AS SELECT 1 AS n",
    ]:
        s3_lake.sql(statement)
    assert ways_stored(minio, own) == ways_stored(minio, elsewhere) == {(KMS_KEY, COLD)}
    assert ways_stored(minio, s3_lake.settings["storage"]["location"].split("/")[2]) == {
        ("AES256", "STANDARD")
    }
    assert_same_rows(s3_lake, "hr.t", read_with_pyiceberg(s3_lake, "hr.t"))


def test_so_has_what_ingest_uploads_in_parts(minio, s3_lake, large_record_log):
    own = minio.new_bucket()
    s3_lake.sql(f"ALTER DATABASE logs SET LOCATION 's3://{own}'")
    s3_lake.sql(f"ALTER DATABASE logs SET {SETTINGS.removeprefix('WITH')}")
    s3_lake.ingest("aws_cloudtrail", large_record_log)
    (file,) = data_files(load_table(s3_lake, "aws_cloudtrail"))
    assert "-" in head(minio, file.file_path)["ETag"]
    assert ways_stored(minio, own) == {(KMS_KEY, COLD)}


def test_a_key_that_does_not_work_stores_nothing(minio, s3_lake):
    own = minio.new_bucket()
    s3_lake.sql(
        f"CREATE DATABASE d LOCATION 's3://{own}/d' WITH DBPROPERTIES ({OWN_KEY.replace(KMS_KEY, 'absent')})"
    )
    assert "cannot write" in s3_lake.refusal("CREATE TABLE d.t AS SELECT 1 AS n")
    assert minio.keys(own) == []


def test_an_encrypted_database_writes_nothing_to_the_disk(s3_lake, tmp_path):
    s3_lake.sql(f"CREATE DATABASE d {SETTINGS}")
    refused = s3_lake.run("sql", f"CREATE TABLE d.t (n int) LOCATION '{tmp_path}/t'", status=2)
    assert "local disk" in refused.stderr
    assert not (tmp_path / "t").exists()


def classes_by_row(minio, lake, table="t"):
    return {
        row["n"]: how_stored(minio, row["path"])[1]
        for row in lake.sql(f'SELECT n, "$path" AS path FROM {table}')
    }


@pytest.mark.parametrize(
    ("kind", "partition"),
    [
        ("timestamp", "hour(ts)"),
        ("timestamptz", "month(ts)"),
        ("date", "ts"),
        ("timestamp", "bucket(2, n), day(ts)"),
    ],
)
def test_old_partitions_go_cold(minio, s3_lake, kind, partition):
    s3_lake.sql(f"""CREATE TABLE t (n int, ts {kind}) PARTITIONED BY ({partition}) TBLPROPERTIES ({AGEING});
        INSERT INTO t VALUES (1, '1969-06-01'), (2, now() - INTERVAL 70 DAYS),
                             (3, now() - INTERVAL 29 DAYS), (4, NULL)""")
    assert COLD in s3_lake.run("maintain", "--dry-run").stdout
    assert set(classes_by_row(minio, s3_lake).values()) == {"STANDARD"}
    s3_lake.run("maintain")
    assert classes_by_row(minio, s3_lake) == {1: COLD, 2: COLD, 3: "STANDARD", 4: "STANDARD"}
    assert how_stored(minio, s3_lake.metadata_location("t")) == ("AES256", "STANDARD")


def test_the_index_stays_hot(minio, s3_lake):
    s3_lake.sql(f"""CREATE TABLE t (n int, ip string, day date) PARTITIONED BY (day)
        TBLPROPERTIES ({AGEING}, 'tarn.index.enabled' = 'true');
        INSERT INTO t VALUES (1, '192.0.2.1', '2001-01-01')""")
    s3_lake.run("maintain")
    assert classes_by_row(minio, s3_lake) == {1: COLD}
    bucket = s3_lake.metadata_location("t").split("/")[2]
    (key,) = (key for key in minio.keys(bucket) if "/index/" in key)
    assert how_stored(minio, f"s3://{bucket}/{key}") == ("AES256", "STANDARD")


def test_going_cold_keeps_the_key_and_happens_once(minio, tmp_path):
    with running_proxy(minio.port) as proxy:
        lake = minio.new_lake(tmp_path / "lake", endpoint=proxy.endpoint, encryption="sse-s3")
        lake.sql(f"""CREATE DATABASE d WITH DBPROPERTIES ({OWN_KEY});
            CREATE TABLE d.t (n int, s string, day date) PARTITIONED BY (s, day) TBLPROPERTIES ({AGEING});
            INSERT INTO d.t VALUES (1, 'a b+c/é%41', '2001-01-01')""")
        lake.run("maintain")
        assert how_stored(minio, lake.value('SELECT "$path" FROM d.t')) == (KMS_KEY, COLD)
        proxy.attempts.clear()
        lake.run("maintain")
        assert proxy.attempts and not [
            request for request in proxy.attempts if request.target.endswith(".parquet")
        ]


def test_a_file_that_is_removed_meanwhile_stays_removed(minio, tmp_path):
    with running_proxy(minio.port) as proxy:
        lake = minio.new_lake(tmp_path / "lake", endpoint=proxy.endpoint)
        lake.sql(f"""CREATE TABLE t (n int, day date) PARTITIONED BY (day) TBLPROPERTIES ({AGEING});
            INSERT INTO t VALUES (1, '2001-01-01')""")
        bucket, key = lake.value('SELECT "$path" FROM t').removeprefix("s3://").split("/", 1)
        removed = []

        def remove_before_the_copy(request, _attempt):
            if request.method == "PUT" and request.target.endswith(".parquet"):
                removed.append(minio.client.delete_object(Bucket=bucket, Key=key))

        proxy.plan = remove_before_the_copy
        lake.run("maintain", status=1)  # Its VACUUM misses the file.
        assert removed and key not in minio.keys(bucket)


def test_what_cannot_go_cold_stays_and_is_explained(minio, s3_lake, tmp_path):
    on_disk = Lake(tmp_path / "disk")
    for lake, partition, reason in [
        (s3_lake, "n", "not partitioned by a date"),
        (on_disk, "day", "no storage classes"),
    ]:
        lake.sql(f"""CREATE TABLE t (n int, day date) PARTITIONED BY ({partition}) TBLPROPERTIES ({AGEING});
            INSERT INTO t VALUES (1, '2001-01-01')""")
        done = lake.run("maintain")
        assert reason in done.stdout + done.stderr
    assert classes_by_row(minio, s3_lake) == {1: "STANDARD"}


def test_files_outside_an_adopted_tables_location_stay_as_they_are(minio, s3_lake, tmp_path):
    s3_lake.sql(f"""CREATE TABLE t (n int, day date) PARTITIONED BY (day) TBLPROPERTIES ({AGEING});
        INSERT INTO t VALUES (1, '2001-01-01')""")
    own = minio.new_bucket()
    moved = load_table(s3_lake, "t").metadata.model_copy(update={"location": f"s3://{own}/t"})
    minio.client.put_object(Bucket=own, Key="t/metadata/1.metadata.json", Body=moved.model_dump_json())
    adopter = minio.new_lake(tmp_path / "adopter")
    adopter.run("table", "register", "logs.t", f"s3://{own}/t/metadata/1.metadata.json", "--adopt")
    adopter.sql("INSERT INTO t VALUES (2, '2002-01-01')")
    done = adopter.run("maintain")
    assert "outside the table's location" in done.stdout + done.stderr
    assert classes_by_row(minio, adopter) == {1: "STANDARD", 2: COLD}
