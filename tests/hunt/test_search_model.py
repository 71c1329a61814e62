"""Search agrees with a plain model over the samples of the built-in sources, with and without the index."""

import ipaddress
import re
import shutil
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from sources.built_in import CASE_FILES, write_samples
from support.lake import Lake
from support.search import counts, search

HOSTS = {"address", "domain", "user", "any"}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("samples") / "lake")
    for source in CASE_FILES:
        lake.run("ingest", source, write_samples(source, tmp_path_factory.mktemp(source)), status=None)
    return lake


def values_at(value, path):
    if isinstance(value, list):
        return [found for each in value for found in values_at(each, path)]
    if value is None or not path:
        return [] if value is None else [value.lower()]
    return values_at(value[path[0]], path[1:])


@pytest.fixture(scope="module")
def events(samples):
    """For each event: its table, its time, and the kind and text of each cell that is searched."""
    fields = search(samples, "--fields")
    tables = sorted({field["table"] for field in fields})
    rows = samples.sql(";".join(f"SELECT '{table}' AS in_table, * FROM {table}" for table in tables))
    return [
        (
            row["in_table"],
            row["ts"],
            {
                (field["kind"], cell)
                for field in fields
                if field["table"] == row["in_table"]
                for cell in values_at(row, field["field"].split("."))
            },
        )
        for row in rows
    ]


def address(text):
    with suppress(ValueError):
        found = ipaddress.ip_address(text)
        return getattr(found, "ipv4_mapped", None) or found
    return None


def host_of(cell):
    if address(cell):
        return cell
    with suppress(ValueError):
        bare = re.sub(r".*<(.*)>$", r"\1", cell)
        return (urlsplit(bare if "://" in bare else f"//{bare}").hostname or "").rstrip(".")
    return ""


def addresses_in(kind, cell):
    texts = re.findall(r"(?<![^\W_])(?<!\d\.)\d+(?:\.\d+){3}(?![^\W_])", cell) if kind == "words" else []
    return {address(text) for text in [*texts, host_of(cell) if kind in HOSTS else ""]} - {None}


def has(indicator_kind, value, kind, cell):
    if indicator_kind == "network":
        return any(each in ipaddress.ip_network(value) for each in addresses_in(kind, cell))
    if kind == "words":
        ends = (
            (r"(?<![\w-])", r"(?![\w-]|\.\w)")
            if indicator_kind == "domain"
            else (r"(?<![^\W_])", r"(?![^\W_])")
        )
        return re.search(ends[0] + re.escape(value) + ends[1], cell) is not None
    if indicator_kind == "hash":
        colons = ":".join(re.findall("..", value)) if len(value) == 40 else value
        return kind in ("hash", "id", "user", "any") and cell in (value, colons)
    host = host_of(cell) if kind in HOSTS else ""
    account = re.sub(r"^arn:.*/|.*\\|.*<(?=.*>$)|>$", "", cell) if kind in ("user", "any") else ""
    return value in (cell, host, account) or (indicator_kind == "domain" and host.endswith(f".{value}"))


@pytest.fixture(scope="module")
def indicators(events):
    """By value, its kind: what the events have, what that belongs to, and near misses."""
    found = {}
    for kind, cell in {each for _, _, cells in events for each in cells}:
        host = host_of(cell)
        for each in addresses_in(kind, cell):
            if each.version == 4:
                found |= {f"{each}/32": "network", str(ipaddress.ip_network(f"{each}/27", False)): "network"}
        if re.fullmatch(r"([a-z][a-z0-9-]*\.)+[a-z]+", host):
            found |= dict.fromkeys([host, f"x{host}", ".".join(host.split(".")[-2:])], "domain")
        if re.fullmatch(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}", cell):
            found[cell] = "hash"
        elif kind != "words" and re.fullmatch(r"[g-z][a-z0-9_-]+[a-z](@example\.com)?", cell):
            found |= dict.fromkeys([cell, cell[1:] + "q"], "name")
    return found


@pytest.fixture(scope="module")
def matches(events, indicators):
    cells = {each for _, _, cells in events for each in cells}
    by_cell = {
        cell: {value for value, kind in indicators.items() if has(kind, value, *cell)} for cell in cells
    }
    return [(table, ts, set().union(*(by_cell[cell] for cell in cells))) for table, ts, cells in events]


def as_file(folder, values):
    (folder / "list.txt").write_text("\n".join(values))
    return folder / "list.txt"


def test_the_timeline_and_the_summary(samples, indicators, matches, tmp_path):
    assert set(indicators.values()) == {"network", "domain", "hash", "name"}
    assert len({table for table, _, found in matches if found}) > 30
    file = as_file(tmp_path, indicators)
    timeline = search(samples, "--file", file)
    assert Counter(
        (row["table"], row["ts"], frozenset(row["indicator"].split(", "))) for row in timeline
    ) == Counter((table, ts, frozenset(found)) for table, ts, found in matches if found)
    assert counts(samples, "--file", file) == {
        value: sum(value in found for _, _, found in matches) for value in indicators
    }


def test_short_lists_skip_files_and_lose_nothing(samples, indicators, matches, tmp_path):
    """In a long list, one indicator keeps the file that another has been wrongly ruled out of."""
    bare = Lake(shutil.copytree(samples.path, tmp_path / "bare"))
    folders = [folder for folder in bare.path.rglob("index") if folder.is_dir()]
    assert len(folders) > 30
    for folder in folders:
        shutil.rmtree(folder)
    rare = sorted(value for value in indicators if 0 < sum(value in found for _, _, found in matches) <= 2)
    for start in range(8):
        expected = {value: sum(value in found for _, _, found in matches) for value in rare[start::24]}
        assert counts(samples, *expected) == expected
    assert counts(bare, *expected) == expected


def test_deep_finds_each_address_wherever_an_event_keeps_it(samples, events, tmp_path):
    rows = samples.sql(";".join(f"FROM {table}" for table in {table for table, _, _ in events}))
    pattern = r"(?<![\w.\\%])(?:192\.0\.2|198\.51\.100|203\.0\.113)\.[1-9]\d{0,2}(?![\w.])"
    least = Counter(value for row in rows for value in set(re.findall(pattern, str(row))))
    found = counts(samples, "--deep", "--file", as_file(tmp_path, least))
    assert len(least) > 20
    assert {value: count for value, count in least.items() if found[value] < count} == {}
