"""Logs from S3, and encrypted tables on it."""

import pytest

from support.iceberg import assert_same_rows, read_with_pyiceberg
from support.lake import Lake
from support.minio import KMS_KEY, SECRET_KEY
from support.numbered_logs import FILE_STRIDE, write_numbered_logs

RECORDS = 10
KEYS = [
    "logs/2026/03/a.log.gz",
    "logs/2026/03/b.json.gz",
    "logs/2026/04/c.log.gz",
    "logs-old/d.log.gz",
    "odd/with space+plus.gz",
    "odd/100%25 & a=b#c.gz",
    "odd/naïve-日本語.gz",
    "odd/[brackets] 'quotes'.gz",
]


@pytest.fixture(scope="module")
def bucket(minio, tmp_path_factory):
    name = minio.new_bucket()
    logs = write_numbered_logs(tmp_path_factory.mktemp("logs"), "aws_vpcflow", len(KEYS), RECORDS)
    for key, file in zip(KEYS, logs.files, strict=True):
        minio.client.put_object(Bucket=name, Key=key, Body=file.read_bytes())
    # The S3 console makes a folder by writing such an object.
    minio.client.put_object(Bucket=name, Key="logs/empty/", Body=b"")
    return name


@pytest.fixture
def reader(minio, tmp_path):
    """A lake on disk, with only the standard AWS variables to find the store by."""
    return Lake(tmp_path / "lake", minio.env)


@pytest.mark.parametrize(
    ("path", "keys"),
    [
        ("", KEYS),
        ("logs", KEYS[:3]),
        ("logs/2026/03/", KEYS[:2]),
        ("logs/2026/*/*.log.gz", [KEYS[0], KEYS[2]]),
        ("logs*/d.*", [KEYS[3]]),
        ("odd/", KEYS[4:]),
        *((key, [key]) for key in [KEYS[0], *KEYS[4:]]),
    ],
)
def test_a_location_names_exactly_its_objects(reader, bucket, path, keys):
    summary = reader.ingest("aws_vpcflow", f"s3://{bucket}/{path}")
    assert (summary["files"], summary["stored"]) == (len(keys), len(keys) * RECORDS)
    files = reader.column(f"SELECT DISTINCT traffic.bytes // {FILE_STRIDE} FROM aws_vpcflow ORDER BY 1")
    assert [KEYS[file] for file in files] == keys


def test_a_listing_longer_than_one_page(minio, reader, tmp_path):
    logs = write_numbered_logs(tmp_path / "logs", "aws_vpcflow", 1010, 1)
    bucket = minio.new_bucket()
    for file in logs.files:
        minio.client.put_object(Bucket=bucket, Key=file.name, Body=file.read_bytes())
    reader.configure(tables={"partition": "day"}).ingest(logs.source, f"s3://{bucket}")
    logs.assert_exactly_once_in(reader)


def test_a_copy_on_disk_of_an_ingested_object_is_skipped(minio, reader, bucket, tmp_path):
    reader.ingest("aws_vpcflow", f"s3://{bucket}/{KEYS[0]}")
    minio.client.download_file(bucket, KEYS[0], tmp_path / "copy")
    summary = reader.ingest("aws_vpcflow", tmp_path / "copy", f"s3://{bucket}/logs/2026/03")
    assert (summary["skipped_files"], summary["stored"]) == (2, RECORDS)


def test_a_location_that_names_nothing_is_an_error(reader, bucket):
    for location in [f"s3://{bucket}/absent", f"s3://{bucket}/logs/*.absent", "s3://no-such-bucket/logs"]:
        assert location in reader.run("ingest", "aws_vpcflow", location, status=1).stderr


def test_a_wrong_secret_is_an_error_that_does_not_quote_it(minio, bucket, tmp_path):
    lake = Lake(tmp_path / "lake", minio.env | {"AWS_SECRET_ACCESS_KEY": SECRET_KEY + "-mistyped"})
    done = lake.run("ingest", "aws_vpcflow", f"s3://{bucket}/logs", status=1)
    assert bucket in done.stderr
    assert SECRET_KEY not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({}, None),
        ({"encryption": "sse-s3"}, "AES256"),
        ({"encryption": "sse-kms", "kms_key_id": KMS_KEY}, "aws:kms"),
    ],
)
def test_encryption_covers_every_object(minio, tmp_path, large_record_log, settings, header):
    logs = write_numbered_logs(tmp_path / "logs", "aws_vpcflow", 2, RECORDS, bad_every=5)
    lake = minio.new_lake(tmp_path / "lake", **settings)
    lake.ingest(logs.source, *logs.files, status=3)
    lake.ingest("aws_cloudtrail", large_record_log)

    bucket = lake.settings["storage"]["location"].split("/")[2]
    objects = {key: minio.client.head_object(Bucket=bucket, Key=key) for key in minio.keys(bucket)}
    assert {key.rsplit(".")[-1] for key in objects} == {"parquet", "avro", "json", "tix"}
    assert any("-" in head["ETag"] for head in objects.values()), "no object was uploaded in parts"
    for key, head in objects.items():
        assert head.get("ServerSideEncryption") == header, key
        assert head.get("SSEKMSKeyId", "").endswith(settings.get("kms_key_id", "")), key
    logs.assert_exactly_once_in(lake)
    assert_same_rows(lake, "logs.aws_vpcflow", read_with_pyiceberg(lake, "logs.aws_vpcflow"))


def test_an_unknown_key_stores_nothing_in_the_clear(minio, tmp_path):
    logs = write_numbered_logs(tmp_path / "logs", "aws_vpcflow", 1, RECORDS)
    lake = minio.new_lake(tmp_path / "lake", encryption="sse-kms", kms_key_id="no-such-key", max_attempts=1)
    lake.run("ingest", logs.source, *logs.files, status=1)
    assert minio.keys(lake.settings["storage"]["location"].split("/")[2]) == []
