"""Facts about the real logs, as the corpus's README states them."""

import pytest


def test_cloudtrail_facts(ingested):
    logs = ingested("corpus", "aws_cloudtrail")
    assert (logs.summary["files"], logs.summary["stored"]) == (38, 1289)
    facts = logs.lake.sql("""
        SELECT count(DISTINCT metadata.uid) AS ids, count(api.operation) AS operations,
               count(api.response.error) AS errors,
               strftime(min(ts), '%Y-%m-%dT%H:%M:%SZ') AS earliest,
               strftime(max(ts), '%Y-%m-%dT%H:%M:%SZ') AS latest,
               count(src_endpoint.domain) AS domains, count(src_endpoint.ip) AS addresses,
               count(*) - count(actor.user.type) AS untyped,
               count(*) - count(api.request.data) AS without_parameters
        FROM aws_cloudtrail""")
    assert facts == [
        {
            "ids": 1289,
            "operations": 1289,
            "errors": 141,
            "earliest": "2023-07-10T11:42:18Z",
            "latest": "2023-07-10T12:37:50Z",
            "domains": 164,
            "addresses": 1289 - 164,
            "untyped": 38,
            "without_parameters": 187,
        }
    ]
    top = logs.lake.sql(
        "SELECT api.operation, count(*) AS n FROM aws_cloudtrail GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3"
    )
    assert [tuple(row.values()) for row in top] == [
        ("Decrypt", 72),
        ("DescribeRouteTables", 72),
        ("GetUser", 70),
    ]


@pytest.mark.parametrize(("source", "records"), [("aws_elb", 659), ("aws_cloudfront", 48), ("aws_waf", 39)])
def test_every_record_is_stored(ingested, source, records):
    logs = ingested("corpus", source)
    assert logs.summary["records"] == logs.summary["stored"] == len(logs.events) == records


def test_every_flow_is_stored_unless_its_format_has_no_time(ingested):
    logs = ingested("corpus", "aws_vpcflow")
    timeless = {
        name: len((logs.folder / "aws-user-guide" / name).read_text().splitlines()) - 1
        for name in ("custom_nat_gateway.log", "v3_transit_gateway.log")
    }
    assert logs.summary["records"] == 53
    assert len(logs.events) == 53 - sum(timeless.values())
    quarantine = logs.lake.sql(
        "SELECT parse_filename(file) AS name, reason FROM system.quarantine ORDER BY 1"
    )
    assert [row["name"] for row in quarantine] == [name for name, n in timeless.items() for _ in range(n)]
    assert all("no time" in row["reason"] for row in quarantine)
