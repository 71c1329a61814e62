"""Each kind of work is failed, killed or cut off at its successive calls to storage and the catalog.

`make test` tries a few calls for each fault, and `make test-faults` every one.
"""

import io
import re
import shutil
import sqlite3
from contextlib import ExitStack, closing
from random import Random

import pyarrow.parquet
import pytest

from demo import ordinary
from support.faults.harness import Trial, Work
from support.faults.sites import DiskSite, PostgresSite, S3Site
from support.flaky_proxy import running_proxy
from support.lake import Lake, rows_of
from support.numbered_logs import write_numbered_logs
from support.postgres_proxy import running_postgres_proxy

SOURCE = "aws_vpcflow"
EVENTS = f"SELECT traffic.bytes, src_endpoint.ip FROM {SOURCE} ORDER BY 1"
REJECTS = "SELECT original FROM system.quarantine ORDER BY 1"
CLOSED = ("there is no lake", "only partly restored", "tarn catalog move")


def answers(lake, *queries):
    """A table that does not exist has no rows."""
    found = []
    for query in queries:
        done = lake.run("sql", query, "--format", "jsonl", status=None)
        if any(words in done.stderr for words in CLOSED):
            return None
        assert done.returncode == 0 or "there is no table" in done.stderr, done.stderr
        found.append(done.stdout)
    return found


def write_logs(site):
    return write_numbered_logs(site.folder / "logs", SOURCE, 2, 20, bad_every=10).files


def fill(site):
    """Two files in one partition. Returns a check that the ledger still has their inputs."""
    files = write_logs(site)
    site.lake.configure(tables={"partition": "day"})
    for file in files:
        site.lake.ingest(SOURCE, file, status=3)

    def check_ledger():
        assert site.lake.ingest(SOURCE, *files)["records"] == 0

    return check_ledger


def first_ingest(site):
    def observe():
        seen = answers(site.lake, EVENTS, REJECTS)
        return seen if seen and any(seen) else None

    return Work(["ingest", SOURCE, *write_logs(site), "--threads", "1"], observe)


def first_statement(site):
    def observe():
        users = answers(site.lake, "SHOW USERS")
        return users if users and "raj" in users[0] else None

    return Work(["sql", "CREATE USER raj"], observe, repeatable=False)


def ingest(site):
    first, second = write_logs(site)
    site.lake.ingest(SOURCE, first, "--archive", status=3)

    def check_raw_zone():
        (replay,) = rows_of(site.lake, "replay", SOURCE, "--raw", status=None)
        assert (replay["records"], replay["stored"], replay["failed_files"]) == (40, 0, 0)
        assert site.lake.value(f"SELECT count(*) FROM {SOURCE}") == 36

    command = ["ingest", SOURCE, second, "--archive", "--threads", "1"]
    return Work(command, lambda: answers(site.lake, EVENTS, REJECTS), check_done=check_raw_zone)


def merge(site):
    site.lake.run("sql", "CREATE TABLE t AS SELECT range AS id, 0 AS n FROM range(10)")
    statement = """MERGE INTO t USING (SELECT range AS id FROM range(7, 13)) s ON t.id = s.id
        WHEN MATCHED AND t.id = 7 THEN DELETE WHEN MATCHED THEN UPDATE SET n = n + 1
        WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0)"""
    return Work(["sql", statement], lambda: answers(site.lake, "FROM t ORDER BY id"), repeatable=False)


def upkeep(site):
    fill(site)
    age = "'vacuum_max_snapshot_age_seconds' = '0'"
    site.lake.run(
        "sql", f"DELETE FROM {SOURCE} WHERE traffic.bytes = 3; ALTER TABLE {SOURCE} SET TBLPROPERTIES ({age})"
    )

    def check_compacted():
        assert site.lake.value(f'SELECT count(*) FROM "{SOURCE}$files"') == 1

    return Work(["maintain", SOURCE], lambda: answers(site.lake, EVENTS), check_done=check_compacted)


def erase(site):
    name = "mira-the-erased"
    site.lake.run(
        "sql",
        f"""CREATE TABLE t (id int, name string); INSERT INTO t VALUES (1, 'kept'), (2, '{name}');
        INSERT INTO t VALUES (3, 'other')""",
    )

    def holds_name(path, content):
        if path.endswith(".parquet"):
            return name in str(pyarrow.parquet.read_table(io.BytesIO(content)).to_pydict())
        return name.encode() in content

    def check_gone():
        assert not [path for path, content in site.stored_bytes().items() if holds_name(path, content)]

    command = ["erase", "t", "--where", f"name = '{name}'", "--yes"]
    return Work(command, lambda: answers(site.lake, "FROM t ORDER BY id"), check_done=check_gone)


def detect(site):
    first, second = write_logs(site)
    site.lake.ingest(SOURCE, first, status=3)
    site.lake.run("lists", "save", "watched", ordinary.DATABASE)
    site.lake.run("detect", "once")
    site.lake.ingest(SOURCE, second, status=3)
    query = "SELECT sum(count) AS matches FROM system.alerts HAVING matches > 0"
    return Work(["detect", "once"], lambda: answers(site.lake, query))


def migration(site):
    check_ledger = fill(site)
    later_tables = ("arrivals", "ledger_checkpoints", "workgroup_usage", "audit", "fact_version", "facts")
    with closing(sqlite3.connect(site.lake.path / "catalog.db")) as catalog:
        catalog.executescript("".join(f"DROP TABLE {table};" for table in later_tables))
        catalog.executescript("ALTER TABLE tables DROP COLUMN author; PRAGMA user_version = 1")
    return Work(["sql", "SHOW TABLES"], lambda: answers(site.lake, EVENTS), check_done=check_ledger)


def catalog_move(site):
    site.use_sqlite()
    check_ledger = fill(site)
    site.use_postgres()
    return Work(["catalog", "move"], lambda: answers(site.lake, EVENTS), check_done=check_ledger)


def backup(site):
    first, second = write_logs(site)
    place = site.root / "backup"
    site.lake.ingest(SOURCE, first, status=3)
    site.lake.run("backup", place)
    site.lake.ingest(SOURCE, second, status=3)

    def observe():
        copy = Lake(site.folder / "restored")
        shutil.rmtree(copy.path, ignore_errors=True)
        copy.run("restore", place)
        return answers(copy, EVENTS)

    return Work(["backup", place], observe)


def restore(site):
    check_ledger = fill(site)
    site.lake.run("backup", site.folder / "backup")
    shutil.rmtree(site.lake.path)
    command = ["restore", site.folder / "backup"]
    return Work(command, lambda: answers(site.lake, EVENTS), repeatable=False, check_done=check_ledger)


ON_DISK = [first_ingest, first_statement, ingest, merge, upkeep, erase, detect, migration, backup, restore]
CASES = [
    *(("disk", work) for work in ON_DISK),
    *(("s3", work) for work in (ingest, merge, upkeep, erase)),
    *(("postgres", work) for work in (ingest, merge, upkeep, erase, catalog_move)),
]


@pytest.fixture
def site(request, tmp_path):
    with ExitStack() as stack:
        if request.param == "s3":
            minio = request.getfixturevalue("minio")
            yield S3Site(tmp_path, minio, stack.enter_context(running_proxy(minio.port)))
        elif request.param == "postgres":
            server = request.getfixturevalue("postgres")
            yield PostgresSite(tmp_path, server, stack.enter_context(running_postgres_proxy(server.port)))
        else:
            yield DiskSite(tmp_path)


@pytest.mark.parametrize(("site", "prepare"), CASES, indirect=["site"])
def test_work_is_done_once_or_not_at_all(site, prepare, pytestconfig):
    trial = Trial(site, prepare(site))
    assert (trial.before == trial.after) == (prepare in (upkeep, migration))
    failures = trial.run(pytestconfig.getoption("fault_calls"), Random(pytestconfig.getoption("fault_seed")))
    print(f"{trial.runs} faults, of which {trial.stopped} stopped the command")
    assert not failures, f"{len(failures)} of {trial.runs} faults did harm:\n" + "\n".join(failures[:12])
    assert trial.stopped > 0


def test_detection_passes_over_no_table_that_it_once_failed_to_open(tmp_path):
    site = DiskSite(tmp_path)
    trial = Trial(site, detect(site))
    opens = {
        n: call for n, call in trial.calls["error"].items() if re.match(rf"open .*/{SOURCE}/.*json$", call)
    }
    trial.calls = {"error": opens}
    assert trial.run(0, Random(0)) == []
    assert trial.runs > 1
