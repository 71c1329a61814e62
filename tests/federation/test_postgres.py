"""Federated tables' statements, and how they fare when the server changes, stalls or dies."""

import os
import resource
import signal
import socket
import subprocess
import time

import pytest

from support.lake import Lake
from support.minio import free_port
from support.postgres import PASSWORD, USER

HOSTS = """CREATE TABLE hosts (ip inet, owner text);
INSERT INTO hosts VALUES ('192.0.2.1', 'mira'), ('192.0.2.2', 'raj');"""


def test_it_joins_with_lake_tables(remote, linked, demo_logs):
    linked.ingest("aws_vpcflow", demo_logs / "aws_vpcflow")
    (busiest,) = linked.sql(
        "SELECT src_endpoint.ip, count(*) n FROM aws_vpcflow WHERE src_endpoint.ip IS NOT NULL "
        "GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1"
    )
    remote.run(f"CREATE TABLE hosts AS SELECT '{busiest['ip']}'::inet AS ip, 'mira' AS owner")
    linked.sql("CREATE DATABASE cmdb; CREATE FOREIGN TABLE cmdb.hosts SERVER pg")
    joined = linked.sql(
        "SELECT owner, count(*) n FROM aws_vpcflow f JOIN cmdb.hosts h ON f.src_endpoint.ip = h.ip GROUP BY 1"
    )
    assert joined == [{"owner": "mira", "n": busiest["n"]}]


def test_writing_statements_read_it_and_cannot_change_it(remote, linked):
    remote.run(HOSTS)
    linked.sql("CREATE FOREIGN TABLE hosts SERVER pg; CREATE TABLE copied AS SELECT * FROM hosts")
    linked.sql(
        "INSERT INTO copied SELECT * FROM hosts;"
        "DELETE FROM copied WHERE ip IN (SELECT ip FROM hosts WHERE owner = 'raj')"
    )
    assert linked.column("SELECT owner FROM copied") == ["mira", "mira"]
    for statement in [
        "INSERT INTO hosts VALUES ('a', 'b')",
        "DELETE FROM hosts",
        "UPDATE hosts SET owner = ''",
    ]:
        assert "read-only" in linked.refusal(statement)
    linked.sql("DROP TABLE hosts")
    assert remote.run("SELECT count(*) FROM hosts") == "2"


def test_two_tables_of_one_shape_stay_apart(remote, linked):
    remote.run("CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS SELECT 2 AS n")
    linked.sql("IMPORT FOREIGN SCHEMA public FROM SERVER pg INTO logs")
    query = " UNION ALL ".join(f"SELECT sum(n)::INT FROM {rows}" for rows in ["a", "b", "a WHERE n > 1"])
    assert linked.column(query) == [1, 2, None]


def test_odd_names_stay_names_and_show_create_repeats_the_table(remote, linked):
    remote.run(
        '''CREATE SCHEMA "Odd 'one'";
        CREATE TABLE "Odd 'one'"."a""; DROP" AS SELECT 7 AS "x"" y", ARRAY[1::int8] AS "select"'''
    )
    linked.sql(
        """CREATE FOREIGN TABLE t SERVER PG OPTIONS (schema_name 'odd ''one''', table_name = 'a"; drop')"""
    )
    shown = "\n".join(linked.column("SHOW CREATE TABLE t"))
    assert linked.sql(f'DROP FOREIGN TABLE t; {shown}; SELECT * FROM t WHERE "x"" y" = 7') == [
        {'x" y': 7, "select": [1]}
    ]
    assert "\n".join(linked.column("SHOW CREATE TABLE t")) == shown


def test_import(remote, linked):
    remote.run(f"""{HOSTS} CREATE VIEW owners AS SELECT owner FROM hosts; CREATE TABLE skipped (n int);
        CREATE TABLE parted (n int) PARTITION BY LIST (n); CREATE TABLE part PARTITION OF parted DEFAULT;
        CREATE TABLE twins ("a" int, "A" int); CREATE TABLE "a/b" (n int)""")
    said = linked.run(
        "sql", "CREATE DATABASE d; IMPORT FOREIGN SCHEMA public EXCEPT (Skipped) FROM SERVER pg INTO d"
    ).stderr
    assert 'left out "twins"' in said and 'left out "a/b"' in said and "created 3 foreign tables" in said
    assert linked.column("SHOW TABLES IN d") == ["hosts", "owners", "parted"]
    said = linked.run(
        "sql", "IMPORT FOREIGN SCHEMA public LIMIT TO (hosts, part) FROM SERVER pg INTO d"
    ).stderr
    assert "d.hosts exists already" in said and "created 1 foreign table in" in said
    assert 'no table "host"' in linked.refusal(
        "IMPORT FOREIGN SCHEMA public LIMIT TO (host) FROM SERVER pg INTO d"
    )
    assert 'no schema "pubic"' in linked.refusal("IMPORT FOREIGN SCHEMA pubic FROM SERVER pg INTO d")
    assert linked.sql('CREATE FOREIGN TABLE twins ("A" int) SERVER pg; SELECT * FROM twins') == []


def test_a_changed_table(remote, linked):
    remote.run("CREATE TABLE t AS SELECT 1 AS kept, 2 AS widened, 3 AS retyped, 4 AS dropped")
    linked.sql("CREATE FOREIGN TABLE t SERVER pg")
    remote.run(
        "ALTER TABLE t ADD added int, DROP dropped, ALTER widened TYPE int8,"
        "ALTER retyped TYPE float8 USING 3.5"
    )
    assert linked.sql("SELECT kept, widened FROM t") == [{"kept": 1, "widened": 2}]
    assert "has become double precision" in linked.refusal("SELECT retyped FROM t")
    assert "CREATE OR REPLACE FOREIGN TABLE" in linked.refusal("SELECT kept FROM t WHERE dropped = 4")
    remote.run("UPDATE t SET widened = 5000000000")
    assert "out of range" in linked.refusal("SELECT widened FROM t")
    anew = linked.sql("CREATE OR REPLACE FOREIGN TABLE t SERVER pg; SELECT * FROM t")
    assert anew == [{"kept": 1, "widened": 5000000000, "retyped": 3.5, "added": None}]
    remote.run("DROP TABLE t")
    assert "no longer a table public.t" in linked.refusal("SELECT count(*) FROM t")


def test_only_granted_columns_are_taken(remote, linked):
    reader = f"{remote.name}_reader"
    remote.run(
        f"{HOSTS} CREATE TABLE hidden (n int); CREATE USER {reader} PASSWORD '{PASSWORD}';"
        f"GRANT SELECT (owner) ON hosts TO {reader}"
    )
    linked.configure(federation={"pg": linked.settings["federation"]["pg"] | {"user": reader}})
    assert linked.sql("CREATE FOREIGN TABLE hosts SERVER pg; FROM hosts ORDER BY 1") == [
        {"owner": "mira"},
        {"owner": "raj"},
    ]
    assert "grant SELECT" in linked.refusal("CREATE FOREIGN TABLE hidden SERVER pg")
    remote.run(f"REVOKE ALL ON hosts FROM {reader}")
    assert "permission denied" in linked.refusal("FROM hosts")


def test_the_session_is_read_only(remote, linked):
    remote.run("CREATE SEQUENCE s; CREATE VIEW v AS SELECT nextval('s') AS n")
    assert "read-only transaction" in linked.refusal("CREATE FOREIGN TABLE v SERVER pg; SELECT n FROM v")


def test_passwords(remote, linked, tmp_path):
    remote.run(HOSTS)
    linked.sql("CREATE FOREIGN TABLE hosts SERVER pg")
    assert not [
        file for file in linked.path.rglob("*") if file.is_file() and PASSWORD.encode() in file.read_bytes()
    ]
    assert "password_variable" in Lake(linked.path).refusal("FROM hosts")
    wrong = Lake(linked.path, {"THE_PASSWORD": "not-this-one"}).refusal("FROM hosts")
    assert "password authentication failed" in wrong and "not-this-one" not in wrong

    (linked.path / "pgpass").touch(0o600)
    (linked.path / "pgpass").write_text(f"*:*:*:{USER}:{PASSWORD}\n")
    by_file = Lake(linked.path).configure(federation={"pg": remote.settings() | {"password_file": "pgpass"}})
    assert len(by_file.sql("FROM hosts")) == 2

    services = tmp_path / "services"
    services.write_text(
        f"[s]\nhost=127.0.0.1\nport={remote.port}\ndbname={remote.name}\nuser={USER}\npassword={PASSWORD}\n"
    )
    by_service = Lake(linked.path, {"PGSERVICEFILE": str(services)})
    assert (
        len(by_service.configure(federation={"pg": {"type": "postgresql", "service": "s"}}).sql("FROM hosts"))
        == 2
    )


def move_server(lake, **settings):
    lake.configure(federation={"pg": lake.settings["federation"]["pg"] | settings})


def test_a_dead_server_fails_only_the_queries_that_read_it(remote, linked):
    remote.run(HOSTS)
    linked.sql("CREATE FOREIGN TABLE hosts SERVER pg")
    move_server(linked, port=free_port())
    assert "cannot connect to server pg" in linked.refusal("FROM hosts")
    assert linked.column("SHOW TABLES") == ["hosts"]
    assert linked.column("SELECT column_name FROM information_schema.columns WHERE table_name = 'hosts'") == [
        "ip",
        "owner",
    ]
    for command in [
        ("sql", "DESCRIBE hosts"),
        ("sql", "SHOW CREATE TABLE hosts"),
        ("maintain",),
        ("verify",),
    ]:
        linked.run(*command)
    assert linked.sql("DROP TABLE hosts; SHOW TABLES") == []


def test_a_silent_server_times_out_or_is_interrupted(linked):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        move_server(linked, port=silent.getsockname()[1], timeout=3600)
        command = linked.command("sql", "CREATE FOREIGN TABLE t SERVER pg")
        with subprocess.Popen(command, env=linked.env, stderr=subprocess.PIPE) as tarn, silent.accept()[0]:
            tarn.send_signal(signal.SIGINT)
            assert b"cancelled" in tarn.communicate()[1]
        move_server(linked, timeout=1)
        assert "no answer within 1 s" in linked.refusal("CREATE FOREIGN TABLE t SERVER pg")


@pytest.mark.parametrize("ender", ["user", "server"])
def test_a_running_query_ends_on_both_sides(remote, linked, ender):
    remote.run(
        "CREATE VIEW slow AS SELECT generate_series(1, 9999) AS n UNION ALL SELECT 0 FROM pg_sleep(3600)"
    )
    linked.sql("CREATE FOREIGN TABLE slow SERVER pg")
    sleepers = f"FROM pg_stat_activity WHERE datname = '{remote.name}' AND wait_event = 'PgSleep'"
    command, pipe = linked.command("sql", "SELECT sum(n) FROM slow"), subprocess.PIPE
    with subprocess.Popen(command, env=linked.env, stdout=pipe, stderr=pipe) as tarn:
        while remote.run(f"SELECT count(*) {sleepers}") == "0":
            assert tarn.poll() is None
        if ender == "user":
            tarn.send_signal(signal.SIGINT)
        else:
            remote.run(f"SELECT pg_terminate_backend(pid) {sleepers}")
        rows, message = tarn.communicate()
    assert tarn.returncode != 0 and not rows
    assert (b"cancelled" if ender == "user" else b"server pg") in message
    while remote.run(f"SELECT count(*) {sleepers}") != "0":
        time.sleep(0.05)


def test_rows_stream(remote, linked):
    remote.run("""CREATE VIEW endless AS SELECT generate_series(1, 1e15::int8) AS n;
        CREATE VIEW wide AS SELECT repeat(n::text, 125000) AS s FROM generate_series(1000, 1999) n""")
    linked.sql("IMPORT FOREIGN SCHEMA public FROM SERVER pg INTO logs")
    assert linked.column("SELECT n FROM endless LIMIT 2") == [1, 2]
    command = linked.command("sql", "SELECT sum(strlen(s)) FROM wide", "--format", "csv")
    with subprocess.Popen(command, env=linked.env, stdout=subprocess.PIPE) as tarn:
        assert tarn.stdout.read().split()[-1] == b"500000000"
        # The peak of a child includes what its parent held when it was started.
        parent = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        assert os.wait4(tarn.pid, 0)[2].ru_maxrss <= max(parent, 300_000)
