"""Exact rows for inputs of our own, and inputs that must not become rows."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sources.events import SOURCES, cases, flattened, stored_events


def rows(lake, source):
    return [flattened(event) for event in stored_events(lake, source)]


@pytest.mark.parametrize(
    "case", [case for source in SOURCES for case in cases(source)], ids=lambda c: f"{c.source}-{c.name}"
)
def test_exact_rows(lake, case):
    lake.ingest(case.source, "-", stdin=case.input.encode())
    assert rows(lake, case.source) == case.rows


def test_flow_parquet_gives_the_same_rows_as_text(lake, tmp_path):
    (case,) = [case for case in cases("aws_vpcflow") if case.name == "any_field_order"]
    names, values = (line.split() for line in case.input.splitlines())
    types = dict.fromkeys(["version", "srcport", "dstport", "protocol"], pa.int32())
    types |= dict.fromkeys(["packets", "bytes", "start", "end"], pa.int64())
    columns = {
        name.replace("-", "_"): pa.array([value]).cast(types.get(name, pa.string()))
        for name, value in zip(names, values, strict=True)
    }
    columns |= {"instance_id": pa.array(["-"]), "tcp_flags": pa.array([None], pa.int32())}
    columns |= {"sublocation_id": pa.array(["-"]), "asg_tag": pa.array(["web"])}
    pq.write_table(pa.table(columns), tmp_path / "flows.parquet")
    lake.ingest("aws_vpcflow", tmp_path / "flows.parquet")
    assert rows(lake, "aws_vpcflow") == [case.rows[0] | {"unmapped": {"asg-tag": "web"}}]


def test_flow_format_without_time_is_quarantined_and_says_why(lake):
    summary = lake.ingest("aws_vpcflow", "-", stdin=b"srcaddr dstaddr\n192.0.2.7 10.0.0.9\n", status=3)
    assert (summary["stored"], summary["quarantined"]) == (0, 1)
    assert "no time" in lake.value("SELECT reason FROM system.quarantine")


def test_flow_without_header_is_never_guessed_unless_it_is_the_default_format(lake):
    lines = (
        b"3 111122223333 eni-1 192.0.2.7 10.0.0.9 50001 443 6 12 500 1772359200 1772359260 ACCEPT OK\n"
        b"2 111122223333 eni-1 192.0.2.7 10.0.0.9 50001 443 6 12 500 1772359200 1772359260 ACCEPT\n"
        b"2 111122223333 eni-1 192.0.2.7 10.0.0.9 50001 443 6 12 500 1772359200 1772359260 ACCEPT OK vpc-1\n"
    )
    summary = lake.ingest("aws_vpcflow", "-", stdin=lines, status=3)
    assert (summary["stored"], summary["quarantined"]) == (0, 3)


def test_flow_port_is_stored_even_if_the_format_has_no_address_for_it(lake):
    lake.ingest("aws_vpcflow", "-", stdin=b"start dstport bytes\n1772359200 22 40\n")
    query = "SELECT dst_endpoint.port, traffic.bytes, class_uid FROM aws_vpcflow"
    assert lake.sql(query) == [{"port": 22, "bytes": 40, "class_uid": 4001}]


DIGEST = {
    "awsAccountId": "111122223333",
    "digestStartTime": "2026-03-01T09:00:00Z",
    "digestEndTime": "2026-03-01T10:00:00Z",
    "logFiles": [{"s3Object": "a.json.gz", "newestEventTime": "2026-03-01T09:55:00Z"}],
}


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("aws_cloudtrail", json.dumps(DIGEST)),
        ("aws_elb", "Enable AccessLog for ELB: app/shop/1a at 2026-03-01T10:00:00.123Z"),
    ],
    ids=["cloudtrail-digest", "elb-test-file"],
)
def test_a_file_that_holds_no_events_is_skipped(lake, tmp_path, source, text):
    case = cases(source)[0]
    folder = tmp_path / "logs"
    folder.mkdir()
    (folder / "other").write_text(text)
    (folder / "events").write_text(case.input)
    summary = lake.ingest(source, folder)
    assert (summary["skipped_files"], summary["records"]) == (1, len(case.rows))
    assert rows(lake, source) == case.rows


def test_alb_connection_and_health_check_logs_are_not_read_as_access_logs(lake):
    lines = (
        b"2026-03-01T10:00:00.123456Z 192.0.2.7 50001 443 TLSv1.3 TLS_AES_128_GCM_SHA256 0.004"
        b' "-" - - Success TID_1 x25519\n'
        b"http 2026-03-01T10:00:00.123456Z 0.019 10.0.0.9:80 web PASS 200 -\n"
    )
    summary = lake.ingest("aws_elb", "-", stdin=lines, status=3)
    assert (summary["stored"], summary["quarantined"]) == (0, 2)
    assert "connection log" in lake.value("SELECT reason FROM system.quarantine ORDER BY position LIMIT 1")
