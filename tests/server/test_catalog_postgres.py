"""A lake whose catalog is on PostgreSQL: settings, sharing, outages and erasure."""

import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support.iceberg import read_with_pyiceberg
from support.lake import Lake
from support.numbered_logs import write_numbered_logs
from support.postgres import PASSWORD, PASSWORD_VARIABLE, USER, another_folder
from support.postgres_proxy import Loss, running_postgres_proxy
from support.processes import running
from support.server import eventually, serving
from support.traces import erase, item, traces
from support.upkeep import run_sql


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def shared(database, lake):
    return database.keep_catalog_of(lake)


def schema_of(lake):
    return lake.settings["catalog"]["schema"]


def client_program(database, lake, program, *args):
    address = ["-h", "127.0.0.1", "-p", str(database.port), "-U", USER, "-d", database.name]
    return {"args": [program, *address, *args], "env": lake.env | {"PGPASSWORD": PASSWORD}, "text": True}


@contextmanager
def open_transaction(database, lake, statement):
    client = client_program(database, lake, "psql", "-XqAt")
    with subprocess.Popen(**client, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as psql:
        print(
            f"BEGIN ISOLATION LEVEL REPEATABLE READ; {statement};\n\\echo open", file=psql.stdin, flush=True
        )
        assert "open\n" in iter(psql.stdout.readline, "")
        yield


def test_only_a_write_creates_the_catalog(database, shared):
    exists = f"SELECT count(*) FROM pg_namespace WHERE nspname = '{schema_of(shared)}'"
    assert shared.value("SELECT 1") == 1
    assert database.run(exists) == "0"
    run_sql(shared, "CREATE TABLE t AS SELECT 7 AS n")
    assert database.run(exists) == "1"
    assert shared.value("SELECT n FROM t") == 7
    assert len(read_with_pyiceberg(shared, "logs.t")) == 1


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"password": "hunter2"}, "tarn.yml holds no passwords"),
        ({"host": "postgresql://tarn:hunter2@127.0.0.1"}, "not a URL"),
        ({"host": "tarn:hunter2@127.0.0.1"}, "without a user or a password"),
        ({"database": "dbname=lake password=hunter2"}, "not a URL or a connection string"),
        ({"password_variable": "hunter2"}, "is not set"),
        ({"password_variable": "WRONG"}, "password authentication failed"),
        ({"sslmode": "require"}, "SSL"),
        ({"schema": 'a"; DROP'}, "small letters"),
        ({"type": "mysql"}, "`type: postgresql` or `type: sqlite`"),
        ({"type": "sqlite"}, "unknown key"),
    ],
)
def test_a_wrong_setting_is_explained_without_the_password(shared, settings, complaint):
    shared.env["WRONG"] = "hunter2"
    error = shared.configure(catalog=settings).refusal("CREATE DATABASE d")
    assert complaint in error and "hunter2" not in error
    assert not (shared.path / "catalog.db").exists()


def test_a_user_who_owns_only_the_schema_and_has_a_password_file(database, lake):
    database.run("CREATE USER modest PASSWORD 'hunter2'; CREATE SCHEMA tarn AUTHORIZATION modest")
    lake.configure(catalog=database.settings() | {"user": "modest", "password_file": "pgpass"})
    (lake.path / "pgpass").touch(0o600)
    (lake.path / "pgpass").write_text("*:*:*:modest:hunter2\n")
    run_sql(lake, "CREATE TABLE t AS SELECT 'mira' AS name")
    assert item(erase(lake, "name = 'mira'"), "catalog")["status"] == "done"
    lake.run("verify")
    assert "must own the schema" in Lake(lake.path.parent / "second", {"PGPASSWORD": "hunter2"}).configure(
        catalog=database.settings() | {"user": "modest", "schema": "second"}
    ).refusal("CREATE DATABASE d")


def test_another_programs_schema_is_left_alone(database, shared):
    database.run(f"CREATE SCHEMA {schema_of(shared)} CREATE TABLE settings (n int)")
    assert "is not a Tarn catalog" in shared.refusal("CREATE DATABASE d")


def test_a_server_that_never_answers_is_given_up(shared):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        shared.configure(catalog={"port": silent.getsockname()[1], "timeout": 1})
        assert "timeout expired" in shared.refusal("SHOW DATABASES")


def test_a_folder_stays_with_its_catalog(database, shared, tmp_path):
    run_sql(shared, "CREATE TABLE t AS SELECT 7 AS n")
    own = schema_of(shared)
    other = database.keep_catalog_of(Lake(tmp_path / "other"))
    run_sql(other, "CREATE DATABASE d")
    for wrong in ("absent", schema_of(other)):
        assert f"it was schema {own}" in shared.configure(catalog={"schema": wrong}).refusal(
            "CREATE DATABASE e"
        )
    (shared.path / "tarn.yml").write_text("")
    assert f"this lake's catalog is schema {own}" in shared.refusal("CREATE DATABASE e")
    assert shared.configure(catalog={"schema": own}).value("SELECT n FROM t") == 7


def test_tables_on_disk_have_one_folder(shared, tmp_path):
    run_sql(shared, "CREATE TABLE t AS SELECT 7 AS n")
    shutil.copytree(shared.path, tmp_path / "copy")
    for second in (Lake(tmp_path / "copy", shared.env), another_folder(shared, tmp_path / "second")):
        assert "need storage.location" in second.refusal("INSERT INTO t VALUES (8)")

    moved = Lake(shared.path.rename(tmp_path / "moved"), shared.env)
    assert "symbolic link" in moved.refusal("SELECT n FROM t")
    shared.path.symlink_to(moved.path)
    run_sql(moved, "INSERT INTO t VALUES (9)", "VACUUM t")
    assert moved.value("SELECT sum(n)::INT FROM t") == 16


def test_federation_cannot_read_the_catalog(database, shared):
    shared.configure(federation={"pg": database.settings() | {"password_variable": PASSWORD_VARIABLE}})
    run_sql(shared, "CREATE DATABASE d")
    assert "is a lake's catalog" in shared.refusal(
        "CREATE FOREIGN TABLE d.keys SERVER pg "
        f"OPTIONS (schema_name '{schema_of(shared)}', table_name 'settings')"
    )


def test_two_machines_ingest_the_same_files_into_a_new_lake(database, minio, tmp_path):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 8, 100, bad_every=50)
    first = database.keep_catalog_of(minio.new_lake(tmp_path / "first")).configure(ingest={"commit_every": 1})
    second = another_folder(first, tmp_path / "second")
    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(lake.ingest, logs.source, *files, status=None)
            for lake, files in [(first, logs.files), (second, logs.files), (second, logs.files[::-1])]
        ]
    assert sum(run.result()["stored"] for run in runs) == len(logs.good)
    logs.assert_exactly_once_in(second)
    assert (
        first.value("SELECT count(*) FROM system.audit WHERE action = 'ingest' AND outcome = 'succeeded'")
        == 3
    )
    second.run("verify")


def test_ingest_is_exact_across_crashes_of_postgres(postgres, database, shared, tmp_path):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 24, 50)
    shared.configure(ingest={"commit_every": 1}).ingest(logs.source, logs.files[0])
    schema = schema_of(shared)
    with running(shared, "ingest", logs.source, *logs.files) as first:
        with running(shared, "ingest", logs.source, *logs.files[::-1]) as second:
            # Until both have work under way that they cannot finish.
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            with open_transaction(database, shared, f"SELECT FROM {schema}.tables FOR UPDATE"):
                eventually(lambda: int(database.run(waiting)) >= 2, "two waiting writers")
                with postgres.away():
                    assert "cannot use the catalog" in shared.refusal("SELECT count(*) FROM aws_vpcflow")
            assert second.wait() == 1 and "cannot use the catalog" in second.stderr.read()
        assert first.wait() == 1

    def ingest_until_done(files):
        eventually(
            lambda: shared.run("ingest", logs.source, *files, status=None).returncode == 0, "the ingest"
        )

    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(ingest_until_done, files) for files in (logs.files, logs.files[::-1])]
        for taken in (4, 12):
            marks = f"SELECT count(*) >= {taken} FROM {schema}.ledger_marks"
            eventually(lambda marks=marks: database.run(marks) == "t", "progress")
            postgres.stop()
            postgres.start()
    assert [run.result() for run in runs] == [None, None]
    logs.assert_exactly_once_in(shared)
    shared.run("verify")


def test_a_server_outlasts_a_crash_of_postgres_under_load(postgres, shared):
    run_sql(
        shared,
        "CREATE TABLE t (n INT)",
        "CREATE USER raj",
        "GRANT POLICY write TO raj",
        "GRANT POLICY query TO raj",
        "GRANT ALL ON t TO raj",
    )
    acknowledged, refused, stop = [], [], threading.Event()

    def insert(client, numbers):
        for n in numbers:
            response = client.post("/api/v1/query", json={"sql": f"INSERT INTO t VALUES ({n})"})
            (acknowledged if response.ok else refused).append(n)
            if stop.wait(0 if response.ok else 0.1):
                return

    with serving(shared) as server, ThreadPoolExecutor() as pool:
        clients = [server.client("raj") for _ in range(2)]
        runs = [pool.submit(insert, client, range(i, 1_000_000, 2)) for i, client in enumerate(clients)]
        try:
            eventually(lambda: len(acknowledged) >= 4, "the first inserts")
            with postgres.away():
                assert server.client(None).get("/healthz").status_code == 503
                eventually(lambda: refused, "a refusal")
                before = len(acknowledged)
            eventually(lambda: len(acknowledged) >= before + 4, "inserts after the restart")
        finally:
            stop.set()
        assert [run.result() for run in runs] == [None, None]
        assert server.client(None).get("/healthz").status_code == 200
        stored = [row["n"] for row in clients[0].sql("SELECT n FROM t")]
    assert len(stored) == len(set(stored))
    assert set(acknowledged) <= set(stored) <= {*acknowledged, *refused}
    assert PASSWORD not in server.log_file.read_text()
    shared.run("verify")


@pytest.mark.parametrize("loss", list(Loss))
def test_each_commit_of_an_ingest_may_be_lost(database, shared, tmp_path, loss):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 8, 20, bad_every=10)
    shared.ingest(logs.source, logs.files[0], status=3)
    errors = []
    with running_postgres_proxy(database.port) as proxy:
        shared.configure(catalog={"port": proxy.port})
        for commits, file in enumerate(logs.files[1:]):
            proxy.lose(loss, after=commits)
            errors.append(shared.run("ingest", logs.source, file, status=None).stderr)
            if proxy.losses == commits:
                break
        assert 0 < proxy.losses < len(errors)
    assert any("may or may not have been made" in error for error in errors)
    shared.configure(catalog={"port": database.port})
    shared.ingest(logs.source, *logs.files, status=3)
    logs.assert_exactly_once_in(shared)
    shared.run("verify")


def test_a_table_whose_creation_got_no_reply_keeps_its_files(database, shared):
    run_sql(shared, "CREATE TABLE first AS SELECT 1 AS n")
    with running_postgres_proxy(database.port) as proxy:
        proxy.lose(Loss.REPLY, after=1)  # The audit record of its start passes.
        error = shared.configure(catalog={"port": proxy.port}).refusal("CREATE TABLE t AS SELECT 7 AS n")
        assert "may or may not have been made" in error
        assert shared.value("SELECT n FROM t") == 7


def files_with(postgres, value):
    postgres.run("CHECKPOINT")
    files = (path for path in (postgres.data / "base").rglob("*") if path.is_file())
    return [path for path in files if value.encode() in path.read_bytes()]


def test_erasure_leaves_nothing_in_the_servers_tables(postgres, shared):
    database = postgres.new_database()
    database.keep_catalog_of(shared)
    value = "mira-7c41e9"
    run_sql(
        shared,
        f"CREATE TABLE people AS SELECT '{value}' AS name UNION ALL SELECT 'raj'",
        f"CREATE VIEW hers AS SELECT * FROM people WHERE name = '{value}'",
        "DROP VIEW hers",
    )
    database.run("ANALYZE")
    assert files_with(postgres, value)

    with open_transaction(database, shared, "SELECT 1"):
        assert item(erase(shared, f"name = '{value}'", status=1), "catalog")["status"] == "unfinished"
    receipt = erase(shared, f"name = '{value}'")

    assert item(receipt, "catalog")["status"] == "done"
    assert item(receipt, "catalog-server")["status"] == "out-of-reach"
    assert files_with(postgres, value) == []
    assert traces(shared, value) == {}
    assert shared.column("SELECT name FROM people") == ["raj"]
    shared.run("verify")


def test_an_erasure_that_lost_its_session_is_unfinished(database, shared):
    run_sql(shared, "CREATE TABLE people AS SELECT 'mira' AS name")
    # Once the rewrite of the catalog has come to that table, the only advisory lock is the erasure's place.
    end_session = """
        SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory' AND EXISTS (
          SELECT FROM pg_stat_activity WHERE query = 'VACUUM FULL workgroup_usage')"""
    with ThreadPoolExecutor() as pool:
        with open_transaction(
            database, shared, f"LOCK {schema_of(shared)}.workgroup_usage IN ACCESS SHARE MODE"
        ):
            receipt = pool.submit(erase, shared, "name = 'mira'", status=1)
            eventually(lambda: database.run(end_session), "the rewrite")
        assert item(receipt.result(), "writers")["status"] == "unfinished"


def test_a_dump_restores_the_catalog(postgres, database, shared):
    run_sql(shared, "CREATE TABLE t AS SELECT 7 AS n")
    dump = subprocess.check_output(
        **client_program(database, shared, "pg_dump", "--schema", schema_of(shared))
    )
    restored = postgres.new_database()
    restored.run(dump)
    shared.configure(catalog={"database": restored.name})
    run_sql(shared, "CREATE TABLE u AS SELECT n FROM t")
    assert shared.value("SELECT n FROM U") == 7
    shared.run("verify")


def test_verify_finds_an_audit_record_that_was_removed(database, shared):
    run_sql(shared, "CREATE DATABASE a", "CREATE DATABASE b")
    database.run(f"DELETE FROM {schema_of(shared)}.audit WHERE sequence = 2")
    assert "audit" in shared.run("verify", status=1).stdout


def test_verify_finds_arrivals_of_no_table(database, shared):
    run_sql(shared, "CREATE DATABASE d")
    arrivals = f"{schema_of(shared)}.arrivals"
    database.run(f"ALTER TABLE {arrivals} DROP CONSTRAINT arrivals_table_id_fkey")
    database.run(f"INSERT INTO {arrivals} VALUES (99, 0, 1, 0, 0)")
    assert "rows in arrivals belong to none in tables" in shared.run("verify", status=1).stdout
