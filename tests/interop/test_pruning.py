"""Tarn opens only the files that a query needs: by its own count, and with the others removed."""

import pytest

from demo.intrusion import INTRUDER
from demo.logs import DAY_START
from support.iceberg import data_files, keep_only_partitions, load_table

FIRST_HOUR = DAY_START // 3600


@pytest.mark.parametrize(
    ("where", "hours"),
    [
        ("ts BETWEEN timestamp '2026-03-10 10:00:00' AND timestamp '2026-03-10 11:59:59'", {10, 11}),
        ("ts BETWEEN timestamp '2026-03-10 10:30:00' AND timestamp '2026-03-10 12:30:00'", {10, 11, 12}),
        (
            "ts >= timestamptz '2026-03-10 12:00:00+02' AND ts < timestamptz '2026-03-10 14:00:00+02'",
            {10, 11},
        ),
        (f"dst_endpoint.ip = '{INTRUDER}'", {3}),
    ],
)
def test_only_the_files_of_matching_hours_are_opened(day_of_flows, where, hours):
    lake = day_of_flows
    table = load_table(lake, "logs.aws_vpcflow")
    files = data_files(table)
    assert len({file.partition[0] for file in files}) == 24
    partitions = {FIRST_HOUR + hour for hour in hours}
    # A filter inside an aggregate sees every row, so pruning cannot affect this answer.
    expected = lake.value(f"SELECT sum(traffic.bytes) FILTER ({where}) FROM aws_vpcflow")
    query = f"SELECT sum(traffic.bytes) AS total FROM aws_vpcflow WHERE {where}"

    rows, stats = lake.sql_with_stats(query)
    needed = [file for file in files if file.partition[0] in partitions]
    assert rows == [{"total": expected}] and expected > 0
    assert (stats["files_scanned"], stats["files_total"]) == (len(needed), len(files))

    keep_only_partitions(table, partitions)
    assert lake.value(query) == expected
    assert ".parquet" in lake.run("sql", "SELECT sum(traffic.bytes) FROM aws_vpcflow", status=1).stderr


def test_manifests_of_other_hours_are_not_opened(day_of_flows):
    table = load_table(day_of_flows, "logs.aws_vpcflow")
    query = "SELECT sum(traffic.bytes) FROM aws_vpcflow WHERE ts < timestamp '2026-03-10 01:00:00'"
    expected = day_of_flows.value(query)
    later = [
        manifest
        for manifest in table.current_snapshot().manifests(table.io)
        if all(entry.data_file.partition[0] > FIRST_HOUR for entry in manifest.fetch_manifest_entry(table.io))
    ]
    assert later
    for manifest in later:
        table.io.delete(manifest.manifest_path)
    assert day_of_flows.value(query) == expected
