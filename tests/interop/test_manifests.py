"""What the metadata says of the data files is true. A wrong bound makes every reader drop rows silently."""

from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyiceberg.conversions import from_bytes
from pyiceberg.manifest import ManifestEntryStatus
from pyiceberg.types import IntegerType, StructType

from demo.logs import DAY_START
from support.iceberg import data_files, load_table, open_parquet
from support.numbered_logs import api_call_line, write_numbered_logs


def leaves(fields, rows):
    """Each primitive field outside lists, with its values: NULL where a struct above it is NULL."""
    for field in fields:
        values = pc.struct_field(rows, field.name)
        if isinstance(field.field_type, StructType):
            yield from leaves(field.field_type.fields, values)
        elif field.field_type.is_primitive:
            yield field, values.cast(pa.int64()) if pa.types.is_timestamp(values.type) else values


def check_file(table, file):
    parquet = open_parquet(table, file)
    rows = parquet.read()
    assert file.record_count == len(rows)
    assert file.file_size_in_bytes == len(table.io.new_input(file.file_path))
    first_chunks = [parquet.metadata.row_group(index).column(0) for index in range(parquet.num_row_groups)]
    assert file.split_offsets == [
        chunk.dictionary_page_offset or chunk.data_page_offset for chunk in first_chunks
    ]

    for field, values in leaves(table.schema().fields, rows.to_struct_array()):
        key, name = field.field_id, table.schema().find_column_name(field.field_id)
        assert (file.value_counts[key], file.null_value_counts[key]) == (len(values), values.null_count), name
        least, most = pc.min(values).as_py(), pc.max(values).as_py()
        lower, upper = (
            from_bytes(field.field_type, bounds[key]) if key in bounds else None
            for bounds in (file.lower_bounds, file.upper_bounds)
        )
        if isinstance(least, str | bytes):
            # Long values have shortened bounds. The spec lets a writer omit the awkward ones.
            longest = pc.max(pc.binary_length(values)).as_py()
            if longest > 16:
                plain = longest <= 200 and most.isascii() and "\x7f" not in str(most)
                assert not plain or None not in (lower, upper), name
                assert (lower is None or least.startswith(lower)) and (upper is None or most <= upper), name
                continue
        assert (lower, upper) == (least, most), name
        if name == "ts":
            (partition,) = table.spec().fields
            transform = partition.transform.transform(field.field_type)
            assert transform(least) == transform(most) == file.partition[0]


def check_manifest_list(table):
    snapshot = table.current_snapshot()
    for manifest in snapshot.manifests(table.io):
        entries = manifest.fetch_manifest_entry(table.io)
        assert manifest.manifest_length == len(table.io.new_input(manifest.manifest_path))
        for status, counts in [
            (ManifestEntryStatus.ADDED, (manifest.added_files_count, manifest.added_rows_count)),
            (ManifestEntryStatus.EXISTING, (manifest.existing_files_count, manifest.existing_rows_count)),
        ]:
            rows = [entry.data_file.record_count for entry in entries if entry.status == status]
            assert counts == (len(rows), sum(rows))
        assert manifest.min_sequence_number == min(entry.sequence_number for entry in entries)
        (summary,) = manifest.partitions
        hours = [entry.data_file.partition[0] for entry in entries]
        bounds = [from_bytes(IntegerType(), bound) for bound in (summary.lower_bound, summary.upper_bound)]
        assert bounds == [min(hours), max(hours)]
    files = data_files(table)
    assert len({file.file_path for file in files}) == len(files) == int(snapshot.summary["total-data-files"])
    assert sum(file.record_count for file in files) == int(snapshot.summary["total-records"])
    assert sum(file.file_size_in_bytes for file in files) == int(snapshot.summary["total-files-size"])


def check_table(lake, name):
    table = load_table(lake, name)
    check_manifest_list(table)
    for file in data_files(table):
        check_file(table, file)
    return table


@pytest.mark.parametrize("source", ["aws_cloudfront", "aws_cloudtrail", "aws_elb", "aws_vpcflow", "aws_waf"])
def test_metrics_of_each_source(shop, source):
    table = check_table(shop, f"logs.{source}")
    (partition,) = table.spec().fields
    ts = table.schema().find_field(partition.source_id)
    assert table.format_version == 2
    assert (str(partition.transform), ts.name, str(ts.field_type), ts.required) == (
        "hour",
        "ts",
        "timestamptz",
        True,
    )


@pytest.mark.parametrize("name", ["logs.aws_vpcflow", "system.quarantine"])
def test_metrics_survive_merging(busy, name):
    lake, _ = busy
    table = check_table(lake, name)
    manifests = table.current_snapshot().manifests(table.io)
    assert any(manifest.existing_files_count for manifest in manifests)
    # Each commit added one file, which keeps that commit's number when its manifest is merged.
    numbers = [
        entry.sequence_number for manifest in manifests for entry in manifest.fetch_manifest_entry(table.io)
    ]
    assert sorted(numbers) == list(range(1, table.metadata.last_sequence_number + 1))


def test_every_kept_snapshot_is_readable(busy):
    lake, logs = busy
    table = load_table(lake, "logs.aws_vpcflow")
    each_commit = len(logs.good) // len(logs.files)
    for snapshot in table.snapshots()[::20]:
        assert table.scan(snapshot_id=snapshot.snapshot_id).count() == each_commit * snapshot.sequence_number


def test_shortened_bounds_hold_for_awkward_text(lake):
    agents = [
        "a" * 15 + "é" * 5,
        "\x7f" * 20,
        "\U0010ffff" * 20,
        "\ud7ff" * 20,
        "日本語" * 9,
        "ÿ" * 17,
        "z" * 5000,
    ]
    for hour, agent in enumerate(agents):
        event = api_call_line(Random(1), DAY_START + 3600 * hour, userAgent=agent)
        lake.ingest("aws_cloudtrail", "-", stdin=event.encode())
    check_table(lake, "logs.aws_cloudtrail")
    for agent in agents:
        assert (
            lake.value(f"SELECT count(*) FROM aws_cloudtrail WHERE http_request.user_agent = '{agent}'") == 1
        )


def test_files_roll_at_the_target_size(new_lake, tmp_path):
    target = 2**20
    logs = write_numbered_logs(tmp_path, "aws_cloudtrail", 1, 60_000)
    lake = new_lake().configure(tables={"target_file_size": "1MiB", "compression": "none"})
    lake.ingest(logs.source, *logs.files)
    table = check_table(lake, "logs.aws_cloudtrail")
    sizes = sorted(file.file_size_in_bytes for file in data_files(table))
    assert table.properties["write.target-file-size-bytes"] == str(target)
    assert len(sizes) >= 3
    assert sizes[1] > target / 2, "only the last file may be small"
    assert sizes[-1] < target * 1.5
    logs.assert_exactly_once_in(lake)
