"""Other readers take Tarn's dictionary codes and levels at every width, in runs and in groups."""

import pytest

ROWS = 140_003
DISTINCT = [1, 2, 3, 5, 17, 129, 257, 5000, 65_534, 65_535, 65_536, 69_000]


def number(row, distinct):
    """Runs of each length up to 70, then values that change with every row."""
    return row // (1 + row // 500 % 70) % distinct if row < 70_000 else row % distinct


@pytest.mark.parametrize("compression", ["zstd", "snappy"])
def test_every_width_and_run_reads_back(lake, read, compression):
    columns = {"gaps": "if(i % 11 = 0 OR i // 100 % 3 = 0, NULL, i % 2)"}
    for distinct in DISTINCT:
        value = f"(if(i < 70000, i // (1 + i // 500 % 70), i) % {distinct})"
        columns |= {f"small{distinct}": f"{value}::INT", f"text{distinct}": f"{value}::VARCHAR"}
        columns[f"large{distinct}"] = f"{value} * 3 - 70000"
    selected = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    lake.run(
        "sql",
        f"CREATE TABLE t WITH (write_compression = '{compression}') AS"
        f" SELECT i, {selected} FROM range({ROWS}) r(i)",
    )

    table = read(lake, "logs.t").sort_by("i")
    gaps = [None if row % 11 == 0 or row // 100 % 3 == 0 else row % 2 for row in range(ROWS)]
    assert table["gaps"].to_pylist() == gaps
    for distinct in DISTINCT:
        numbers = [number(row, distinct) for row in range(ROWS)]
        assert table[f"small{distinct}"].to_pylist() == numbers
        assert table[f"text{distinct}"].to_pylist() == list(map(str, numbers))
        assert table[f"large{distinct}"].to_pylist() == [each * 3 - 70000 for each in numbers]
    differing = " OR ".join(f"{name} IS DISTINCT FROM {sql}" for name, sql in columns.items())
    assert lake.value(f"SELECT count(*) FROM t WHERE {differing}") == 0
