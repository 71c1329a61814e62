"""`tarn catalog move` takes a SQLite lake to PostgreSQL."""

import pytest

from support.lake import Lake, rows_of
from support.numbered_logs import write_numbered_logs
from support.postgres import another_folder
from support.postgres_proxy import Loss, running_postgres_proxy
from support.server import Client, serving
from support.upkeep import open_catalog, run_sql


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def small(lake):
    run_sql(lake, "CREATE TABLE t AS SELECT 7 AS n")
    return lake


def assert_still_on_sqlite(lake, database):
    schema = lake.settings["catalog"]["schema"]
    assert database.run(f"SELECT count(*) FROM pg_namespace WHERE nspname = '{schema}'") == "0"
    (lake.path / "tarn.yml").write_text("catalog: {type: sqlite}")
    assert lake.value("SELECT n FROM t") == 7


def test_all_that_the_lake_knew_goes_with_it(database, minio, tmp_path):
    logs = write_numbered_logs(tmp_path / "logs", "aws_vpcflow", 3, 20)
    (tmp_path / "csv" / "day=1").mkdir(parents=True)
    (tmp_path / "csv" / "day=1" / "a.csv").write_text("n,word\n1,one\n")
    lake = minio.new_lake(tmp_path / "lake")
    lake.ingest(logs.source, *logs.files[:2])
    lake.run("crawl", "logs.outside", tmp_path / "csv")
    run_sql(
        lake,
        "CREATE PARTITION INDEX by_day ON outside (day)",
        "CREATE TABLE people AS SELECT 'mira' AS name",
        "CREATE USER raj; GRANT POLICY query TO raj",
        "CREATE DATA FILTER masked ON people MASK (name WITH HASH)",
        "GRANT SELECT ON people USING FILTER masked TO raj",
    )
    token = lake.run("token", "create", "raj").stdout.strip()
    masked = lake.acting_as("raj").value("SELECT name FROM people")
    head = lake.run("audit", "head").stdout.strip()

    database.keep_catalog_of(lake)
    assert "run `tarn catalog move`" in lake.refusal("SHOW TABLES")
    copied = {row["part"]: row["rows"] for row in rows_of(lake, "catalog", "move")}

    assert (copied["ledger_marks"], copied["partitions"], copied["partition_index_entries"]) == (2, 1, 1)
    assert not any(b"mira" in file.read_bytes() for file in lake.path.glob("catalog.db*"))
    second = another_folder(lake, tmp_path / "second")
    assert second.ingest(logs.source, *logs.files)["skipped_files"] == 2
    logs.assert_exactly_once_in(lake)
    run_sql(lake, "CREATE DATABASE later", "ALTER TABLE outside ADD PARTITION (day = 2)")
    assert lake.value("SELECT word FROM outside WHERE day = 1") == "one"
    with serving(second) as server:
        assert Client(server.url, token).value("SELECT name FROM people") == masked != "mira"
    assert lake.value("SELECT count(*) FROM system.audit WHERE action = 'move catalog'") == 1
    second.run("verify", "--audit-head", head)
    assert "nothing to do" in lake.run("catalog", "move").stderr


def test_a_folder_that_had_moved_keeps_its_tables_on_disk(database, small, tmp_path):
    lake = database.keep_catalog_of(Lake(small.path.rename(tmp_path / "moved")))
    assert (
        "other machines cannot read the tables on this one's disk: logs.t"
        in lake.run("catalog", "move").stderr
    )
    run_sql(lake, "INSERT INTO t VALUES (8)")
    assert lake.value("SELECT sum(n)::INT FROM t") == 15
    assert not small.path.exists()


def test_a_running_server_stops_the_move(database, small):
    with serving(small):
        assert (
            "another process has" in database.keep_catalog_of(small).run("catalog", "move", status=1).stderr
        )
    assert_still_on_sqlite(small, database)


def test_a_damaged_catalog_is_not_moved(database, small):
    with open_catalog(small) as execute:
        execute("INSERT INTO partitions VALUES (1, 999, x'00', 'stray', '')")
    assert "is damaged" in database.keep_catalog_of(small).run("catalog", "move", status=1).stderr
    assert_still_on_sqlite(small, database)


def test_a_copy_that_differs_is_not_kept(postgres, small):
    database = postgres.new_database()
    database.run("""
        CREATE FUNCTION lose_rows() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
          IF to_regclass('audit') IS NOT NULL THEN
            CREATE OR REPLACE RULE lose AS ON INSERT TO audit DO INSTEAD NOTHING;
          END IF;
        END $$;
        CREATE EVENT TRIGGER lose ON ddl_command_end WHEN TAG IN ('CREATE TABLE')
          EXECUTE FUNCTION lose_rows()""")
    assert "table audit differs" in database.keep_catalog_of(small).run("catalog", "move", status=1).stderr
    assert_still_on_sqlite(small, database)


def test_refusals_change_nothing(database, small, tmp_path):
    assert "names no PostgreSQL server" in small.run("catalog", "move", status=1).stderr
    other = database.keep_catalog_of(Lake(tmp_path / "other"))
    assert "no catalog at" in other.run("catalog", "move", status=1).stderr
    run_sql(other, "CREATE DATABASE theirs")
    database.keep_catalog_of(small, schema=other.settings["catalog"]["schema"])
    assert "already holds another lake" in small.run("catalog", "move", status=1).stderr
    database.keep_catalog_of(small)
    assert "only the lake's owner" in small.acting_as("raj").run("catalog", "move", status=1).stderr
    assert_still_on_sqlite(small, database)


@pytest.mark.parametrize("loss", list(Loss))
def test_a_move_that_is_cut_short_takes_no_writes_until_it_is_finished(database, small, loss):
    with running_postgres_proxy(database.port) as proxy:
        proxy.lose(loss)
        error = database.keep_catalog_of(small, port=proxy.port).run("catalog", "move", status=1).stderr
        assert "run `tarn catalog move` again" in error
    (small.path / "tarn.yml").write_text("")
    assert "was cut short" in small.refusal("INSERT INTO t VALUES (8)")
    assert "was cut short" in small.configure(catalog={"port": database.port}).refusal(
        "INSERT INTO t VALUES (8)"
    )
    small.run("catalog", "move")
    assert small.column("SELECT n FROM t") == [7]
    small.run("verify")
