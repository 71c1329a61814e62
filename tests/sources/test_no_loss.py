"""Each value of each raw record is in a column of its own row or in `unmapped`, and never in both."""

from collections import defaultdict

import pytest

from sources.events import SOURCES, flattened
from sources.homes import HOMES
from sources.raw_logs import timed_records


def values(record, homes, prefix=""):
    """Dotted name to value. A null, or an object or a list with nothing in it, is no value."""
    found = {}
    for key, value in record.items():
        name = prefix + key
        if isinstance(value, dict) and name not in homes:
            found |= values(value, homes, name + ".")
        elif value not in (None, [], {}):
            found[name] = value
    return found


def row_faults(record, row, homes):
    raw, unmapped = values(record, homes), values(row.get("unmapped", {}), homes)
    found = [f"invented {name}" for name, value in unmapped.items() if raw.get(name) != value]
    for name, value in raw.items():
        held = name in homes and homes[name](value, row)
        if held == (name in unmapped):
            found.append(f"{'repeated' if held else 'lost'} {name}")
    return found


def paired(logs):
    """Each record with a row of its own: the one of its time that fits it best."""
    homes = HOMES[logs.source]
    rows_at = defaultdict(list)
    for event in logs.events:
        rows_at[event["ts"]].append(flattened(event))
    for time, record in timed_records(logs.source, logs.folder):
        rows = rows_at[time]
        assert rows, f"no row for {record}"
        fitting = next((row for row in rows if not row_faults(record, row, homes)), None)
        row = fitting or min(rows, key=lambda row: len(row_faults(record, row, homes)))
        rows.remove(row)
        yield record, row
    assert not any(rows_at.values()), "rows without a record"


def test_no_value_is_lost_or_repeated(logs):
    pairs = list(paired(logs))
    assert pairs
    assert {fault for record, row in pairs for fault in row_faults(record, row, HOMES[logs.source])} == set()


@pytest.mark.parametrize("source", SOURCES)
def test_the_check_fails_for_each_field_that_a_mapping_could_drop_or_repeat(ingested, source):
    homes = HOMES[source]
    missed, seen = set(), set()
    for record, row in paired(ingested("samples", source)):
        raw = values(record, homes)
        unmapped = values(row.get("unmapped", {}), homes)
        seen |= raw.keys()
        # Dropping any one column, or all of `unmapped`, must between them lose every field.
        damaged = [{n: v for n, v in row.items() if n != name} for name in row.keys() - {"ts", "activity_id"}]
        damaged.append(row | {"ts": 1})
        found = {fault for changed in damaged for fault in row_faults(record, changed, homes)}
        found |= set(row_faults(record, row | {"unmapped": record}, homes))
        missed |= {f"lost {name}" for name in raw} - found
        missed |= {f"repeated {name}" for name in raw.keys() - unmapped.keys()} - found
    assert missed == set()
    assert homes.keys() <= seen, "no sample has these fields"
