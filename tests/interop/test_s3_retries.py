"""A store that fails now and then costs nothing, and one that stays down loses nothing."""

import json

import pytest

from support.flaky_proxy import Fault, running_proxy
from support.iceberg import read_with_pyiceberg
from support.numbered_logs import write_numbered_logs

# The SDK then waits milliseconds where it would wait a second.
SHORT_BACK_OFF = {"AWS_NEW_RETRIES_2026": "true"}


@pytest.fixture
def proxy(minio):
    with running_proxy(minio.port) as running:
        yield running


@pytest.fixture
def logs(tmp_path):
    return write_numbered_logs(tmp_path / "logs", "aws_vpcflow", 3, 200, bad_every=50)


@pytest.fixture
def location(minio, logs):
    bucket = minio.new_bucket()
    for file in logs.files:
        minio.client.put_object(Bucket=bucket, Key=f"input/{file.name}", Body=file.read_bytes())
    return f"s3://{bucket}/input/"


@pytest.fixture
def lake(minio, proxy, tmp_path):
    return minio.new_lake(tmp_path / "lake", endpoint=proxy.endpoint, max_attempts=3)


@pytest.mark.parametrize("fault", Fault, ids=lambda fault: fault.name)
def test_every_request_fails_once(proxy, lake, logs, location, fault):
    lake.env = lake.env | SHORT_BACK_OFF
    proxy.plan = lambda _request, attempt: fault if attempt == 1 else None
    summary = lake.ingest(logs.source, location, status=3)
    assert (summary["stored"], summary["failed_files"]) == (len(logs.good), 0)
    assert {"GET", "PUT"} <= {request.method for request in proxy.failed}

    proxy.attempts.clear()
    logs.assert_exactly_once_in(lake)
    assert len(read_with_pyiceberg(lake, "logs.aws_vpcflow")) == len(logs.good)


@pytest.mark.parametrize("fault", [Fault.SLOW_DOWN, Fault.LOST_RESPONSE], ids=lambda fault: fault.name)
def test_every_step_of_an_upload_in_parts_fails_once(proxy, lake, large_record_log, fault):
    lake.env = lake.env | SHORT_BACK_OFF
    proxy.plan = lambda _request, attempt: fault if attempt == 1 else None
    lake.ingest("aws_cloudtrail", large_record_log)
    assert any("partNumber=2" in request.target for request in proxy.failed)
    events = [json.loads(line) for line in large_record_log.read_text().splitlines()]
    rows = read_with_pyiceberg(lake, "logs.aws_cloudtrail").to_pylist()
    assert {row["http_request"]["user_agent"] for row in rows} == {event["userAgent"] for event in events}
    assert len(rows) == len(events)


@pytest.mark.parametrize("suffix", [".parquet", ".avro", ".json"])
def test_an_outage_stops_at_max_attempts_and_a_later_run_finishes(proxy, lake, logs, location, suffix):
    proxy.plan = lambda request, _attempt: (
        Fault.INTERNAL_ERROR if request.method in ("PUT", "POST") and suffix in request.target else None
    )
    assert "s3://" in lake.run("ingest", logs.source, location, status=1).stderr
    assert max(proxy.attempts[request] for request in proxy.failed) == 3
    assert logs.assert_whole_files_in(lake) == 0

    proxy.plan = lambda _request, _attempt: None
    lake.ingest(logs.source, location, status=3)
    logs.assert_exactly_once_in(lake)


def test_an_object_that_cannot_be_read_is_named_and_taken_later(proxy, lake, logs, location):
    name = logs.files[1].name
    proxy.plan = lambda request, _attempt: Fault.CUT_RESPONSE if request.target.endswith(name) else None
    done = lake.run("ingest", logs.source, location, "--format", "json", status=3)
    assert json.loads(done.stdout)["failed_files"] == 1
    assert name in done.stderr
    assert logs.assert_whole_files_in(lake) == 2

    proxy.plan = lambda _request, _attempt: None
    assert lake.ingest(logs.source, location, status=3)["skipped_files"] == 2
    logs.assert_exactly_once_in(lake)
