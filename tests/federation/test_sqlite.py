"""Federated tables over SQLite files, whose columns may hold anything."""

import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest


@pytest.fixture
def file(lake):
    """The database that `lake` knows as the server `lite`."""
    lake.configure(federation={"lite": {"type": "sqlite", "path": "assets.db", "timeout": 1}})
    with closing(sqlite3.connect(lake.path / "assets.db", isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        yield connection


# The declared type, a value, Tarn's type, and the value as Tarn casts it to text.
TYPES = [
    ("INTEGER", "-9223372036854775808", "BIGINT", "-9223372036854775808"),
    ("VARCHAR(9)", "'é'", "VARCHAR", "é"),
    ("TEXT", "''", "VARCHAR", ""),
    ("REAL", "1e999", "DOUBLE", "inf"),
    ("BLOB", "x'00ff'", "BLOB", r"\x00\xFF"),
    ("BLOB", "x''", "BLOB", ""),
    ("", "7", "VARCHAR", "7"),
    ("", "0.30000000000000004", "VARCHAR", "0.30000000000000004"),
    ("", "2.0", "VARCHAR", "2.0"),
    ("BOOLEAN", "true", "BOOLEAN", "true"),
    ("NUMERIC", "3", "DOUBLE", "3.0"),
    ("DECIMAL(6,2)", "19.9", "DECIMAL(6,2)", "19.90"),
    ("DECIMAL(60,2)", "19.9", "DOUBLE", "19.9"),
    ("DATE", "'1969-12-31'", "DATE", "1969-12-31"),
    ("DATETIME", "'2026-03-01 02:00:00'", "TIMESTAMP WITH TIME ZONE", "2026-03-01 02:00:00+00"),
    ("TIMESTAMP", "'2026-03-01T02:00:00.25+03:00'", "TIMESTAMP WITH TIME ZONE", "2026-02-28 23:00:00.25+00"),
    ("DATETIME", "'2026-03-01'", "TIMESTAMP WITH TIME ZONE", "2026-03-01 00:00:00+00"),
    ("DATETIME", "1767225600", "TIMESTAMP WITH TIME ZONE", "2026-01-01 00:00:00+00"),
    ("JSON", "'{\"a\": 1}'", "VARCHAR", '{"a": 1}'),
]


def test_each_type_keeps_its_values(lake, file):
    file.execute(f"CREATE TABLE t ({', '.join(f'c{i} {case[0]}' for i, case in enumerate(TYPES))})")
    file.execute(f"INSERT INTO t VALUES ({', '.join(case[1] for case in TYPES)})")
    file.execute("INSERT INTO t DEFAULT VALUES")
    (kinds,) = lake.sql("CREATE FOREIGN TABLE t SERVER lite; SELECT DISTINCT typeof(COLUMNS(*)) FROM t")
    texts, nulls = lake.sql("SELECT COLUMNS(*)::VARCHAR FROM t")
    assert list(zip(kinds.values(), texts.values(), strict=True)) == [case[2:] for case in TYPES]
    assert set(nulls.values()) == {None}


@pytest.mark.parametrize(
    ("kind", "value", "found"),
    [
        ("INTEGER", "'12 secret'", "text"),
        ("INTEGER", "''", "text"),
        ("INTEGER", "1.5", "a real number"),
        ("INTEGER", "1e30", "a real number"),
        ("NUMERIC", "9007199254740993", "an integer"),
        ("BOOLEAN", "2", "an integer"),
        ("DECIMAL(6,2)", "0.125", "a real number"),
        ("DATE", "'2026-01-01 12:00'", "text"),
        ("DATETIME", "'01/02/2026'", "text"),
        ("DATETIME", "2461041.5", "a real number"),
        ("TEXT", "x'00'", "a blob"),
        ("TEXT", "CAST(x'ff' AS TEXT)", "text that is not UTF-8"),
    ],
)
def test_a_value_of_another_type_is_an_error_whose_hint_helps(lake, file, kind, value, found):
    file.executescript(f"CREATE TABLE t (v {kind}); INSERT INTO t VALUES ({value})")
    message = lake.refusal("CREATE FOREIGN TABLE t SERVER lite; SELECT v FROM t")
    assert f'column "v" of main.t on server lite holds {found},' in message and "secret" not in message
    advised = message.split("declare the column as ")[1].split()[0]
    assert (
        lake.value(f"CREATE OR REPLACE FOREIGN TABLE t (v {advised}) SERVER lite; SELECT count(v) FROM t")
        == 1
    )


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16le"])
def test_a_condition_picks_the_same_rows_wherever_it_is_tested(lake, file, encoding):
    file.create_collation("own", lambda a, b: (a < b) - (a > b))
    file.executescript(f"""
        PRAGMA encoding = '{encoding}';
        CREATE TABLE t (n INTEGER PRIMARY KEY, r REAL, s TEXT COLLATE NOCASE, o TEXT COLLATE own,
                        loose, ts DATETIME);
        INSERT INTO t VALUES (1, 0.1, 'a', 'a', 80, '2026-01-01T05:00:00+09:00'),
          (2, 1e999, 'A', 'b', '80', 1767225600),
          (3, -1, 'ā', 'c', 9.5, '2026-01-01 01:00'), (4, NULL, NULL, NULL, NULL, NULL);
        CREATE VIEW v AS SELECT n, s FROM t UNION ALL SELECT 5, 80""")
    lake.sql("IMPORT FOREIGN SCHEMA main FROM SERVER lite INTO logs")
    conditions = [
        "n IN (1, 3)",
        "n > 1 AND r < 0",
        "r = 0.1",
        "r < 'NaN'::DOUBLE",
        "r IS NULL",
        "n = 1 OR s = 'A'",
    ]
    conditions += [
        "s = 'a'",
        "s <> 'a'",
        "s < 'a'",
        "s > 'b'",
        "o = 'b'",
        "o > 'a'",
        "loose = '80'",
        "loose > '80'",
    ]
    conditions += ["ts >= TIMESTAMP '2026-01-01'", " OR ".join(f"r = {i}.1" for i in range(600))]
    for condition in conditions:
        picked = lake.column(f"SELECT n FROM t WHERE {condition}")
        assert (
            picked
            == [row["n"] for row in lake.sql(f"SELECT n, {condition} AS holds FROM t") if row["holds"]]
            != []
        )
    assert lake.column("SELECT n FROM v WHERE s = '80'") == [5]


def test_only_the_needed_rows_and_columns_are_read(lake, file):
    file.executescript(
        "CREATE TABLE t (n INTEGER, v INTEGER); INSERT INTO t VALUES (1, 7), (2, 'unreadable')"
    )
    assert lake.value("CREATE FOREIGN TABLE t SERVER lite; SELECT v FROM t WHERE n = 1") == 7
    assert lake.column("SELECT n FROM t") == [1, 2]
    assert lake.value("SELECT count(*) FROM t") == 2


def test_import_takes_tables_and_views_but_not_the_files_own(lake, file):
    file.executescript("""
        CREATE TABLE Hosts (id INTEGER PRIMARY KEY AUTOINCREMENT, twice INTEGER AS (id * 2));
        INSERT INTO Hosts DEFAULT VALUES; CREATE VIEW v AS SELECT * FROM Hosts;
        CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('hello');
        CREATE VIEW broken AS SELECT * FROM gone""")
    assert (
        'left out "broken"' in lake.run("sql", "IMPORT FOREIGN SCHEMA main FROM SERVER lite INTO logs").stderr
    )
    assert [name.lower() for name in lake.column("SHOW TABLES")] == ["hosts", "notes", "v"]
    assert lake.sql("FROM hosts, notes") == [{"id": 1, "twice": 2, "body": "hello"}]


def test_replacing_and_dropping_touch_only_federated_tables(lake, file):
    file.execute("CREATE TABLE t (n INTEGER)")
    lake.sql("CREATE FOREIGN TABLE t SERVER lite; CREATE FOREIGN TABLE IF NOT EXISTS t SERVER lite")
    assert "already" in lake.refusal("CREATE FOREIGN TABLE t SERVER lite")
    assert "NOT NULL" in lake.refusal("CREATE OR REPLACE FOREIGN TABLE t (n int NOT NULL) SERVER lite")
    assert 'no column "m"' in lake.refusal("CREATE OR REPLACE FOREIGN TABLE t (m int) SERVER lite")
    lake.sql("DROP FOREIGN TABLE t; CREATE TABLE t (n int)")
    assert "already" in lake.refusal("CREATE OR REPLACE FOREIGN TABLE t SERVER lite")


def test_a_changed_file(lake, file):
    file.executescript("CREATE TABLE t (a TEXT, b TEXT); INSERT INTO t VALUES ('x', 'y')")
    lake.sql("CREATE FOREIGN TABLE t SERVER lite")
    file.execute("ALTER TABLE t DROP COLUMN a")
    assert lake.value("SELECT b FROM t") == "y"
    assert 'no longer has a column "a"' in lake.refusal("SELECT a FROM t")
    file.execute("DROP TABLE t")
    assert "no longer a table main.t" in lake.refusal("SELECT count(*) FROM t")
    (lake.path / "assets.db").write_text("not a database, though long enough to be one " * 9)
    assert "not a database" in lake.refusal("FROM t")
    (lake.path / "assets.db").unlink()
    assert "there is no file" in lake.refusal("FROM t")
    assert not (lake.path / "assets.db").exists()


def test_beside_a_writer(lake, file):
    file.executescript("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1)")
    lake.sql("CREATE FOREIGN TABLE t SERVER lite")
    file.execute("BEGIN EXCLUSIVE")
    assert "federation.lite.timeout" in lake.refusal("FROM t")
    file.execute("COMMIT")
    file.executescript("PRAGMA journal_mode = WAL; INSERT INTO t VALUES (2); BEGIN; INSERT INTO t VALUES (3)")
    assert lake.column("FROM t") == [1, 2]


def test_an_endless_view_streams_and_can_be_interrupted(lake, file):
    file.execute(
        "CREATE VIEW v AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "
        "SELECT n FROM c WHERE n < 5000"
    )
    assert lake.column("CREATE FOREIGN TABLE v (n bigint) SERVER lite; FROM v LIMIT 2") == [1, 2]
    command, pipe = lake.command("sql", "SELECT sum(n) FROM v"), subprocess.PIPE
    with subprocess.Popen(command, env=lake.env, stdout=pipe, stderr=pipe) as tarn:
        file.execute("PRAGMA busy_timeout = 0")
        with pytest.raises(sqlite3.OperationalError, match="locked"):  # Once Tarn is reading.
            while tarn.poll() is None:
                file.executescript("BEGIN EXCLUSIVE; COMMIT")
                time.sleep(0.05)
        tarn.send_signal(signal.SIGINT)
        assert b"cancelled" in tarn.communicate()[1]


@pytest.mark.parametrize("path", ["catalog.db", "tmp/../catalog.db", "symbolic", "hard"])
def test_the_lakes_own_catalog_cannot_be_read(lake, path):
    lake.sql("CREATE DATABASE d")
    (lake.path / "symbolic").symlink_to("catalog.db")
    (lake.path / "hard").hardlink_to(lake.path / "catalog.db")
    lake.configure(federation={"own": {"type": "sqlite", "path": path}})
    assert "own catalog" in lake.refusal("IMPORT FOREIGN SCHEMA main FROM SERVER own INTO d")
