"""`tarn backup` and `tarn restore`. Faults at each of their calls are in tests/faults."""

import hashlib
import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.iceberg import read_with_pyiceberg
from support.lake import Lake
from support.numbered_logs import write_numbered_logs
from support.pushing import CLOUDTRAIL, NUMBERS, events, with_principals
from support.server import Client, serving

SETUP = """
    CREATE TABLE t AS SELECT range AS id, 'secret-' || range AS note FROM range(6);
    ALTER TABLE t CREATE TAG loaded; DELETE FROM t WHERE id = 0;
    CREATE USER raj; GRANT POLICY query TO raj;
    CREATE DATA FILTER few ON t ROWS WHERE id < 3 COLUMNS (id); GRANT SELECT ON t USING FILTER few TO raj"""


def fill(lake, tmp_path):
    logs = write_numbered_logs(tmp_path / "logs", "aws_vpcflow", 2, 20, bad_every=10)
    lake.ingest("aws_vpcflow", *logs.files, "--archive", status=3)
    lake.run("sql", SETUP)
    return logs


def assert_as_filled(lake, logs):
    lake.run("verify")
    logs.assert_exactly_once_in(lake)
    assert lake.value("SELECT count(*) FROM t FOR VERSION AS OF 'loaded'") == 6
    assert lake.acting_as("raj").sql("FROM t ORDER BY id") == [{"id": 1}, {"id": 2}]
    assert lake.value('SELECT covered_files = data_files FROM "aws_vpcflow$index"')
    assert lake.ingest("aws_vpcflow", *logs.files)["records"] == 0


def back_up(lake, place):
    return json.loads(lake.run("backup", place, "--format", "jsonl").stdout)


def entries(place):
    return [json.loads(line) for line in (place / "backup.jsonl").read_text().splitlines()[1:-1]]


def object_of(place, suffix):
    return place / "files" / next(e["object"] for e in entries(place) if e["path"].endswith(suffix))


def empty(minio, lake):
    bucket = lake.settings["storage"]["location"].split("/")[2]
    for key in minio.keys(bucket):
        minio.client.delete_object(Bucket=bucket, Key=key)


def test_a_lake_comes_back_where_it_was_and_other_readers_take_it(lake, tmp_path):
    logs = fill(lake, tmp_path)
    (lake.path / "rules" / "deep").mkdir(parents=True)
    (lake.path / "rules" / "deep" / "note.txt").write_text("kept")
    (lake.path / "server.key").write_text("private")
    (lake.path / "server.key").chmod(0o600)
    report = back_up(lake, tmp_path / "backup")
    assert report["files"] == report["copied_files"] == len(entries(tmp_path / "backup"))
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o700
    for entry in entries(tmp_path / "backup"):
        content = (tmp_path / "backup" / "files" / entry["object"]).read_bytes()
        assert hashlib.sha256(content).hexdigest() == entry["sha256"]

    raw_files = set(lake.path.rglob("*.log.zst"))
    shutil.rmtree(lake.path)
    assert "Restored the lake as of" in lake.run("restore", tmp_path / "backup").stdout
    assert_as_filled(lake, logs)
    assert len(read_with_pyiceberg(lake, "logs.aws_vpcflow")) == len(logs.good)
    assert (lake.path / "rules" / "deep" / "note.txt").read_text() == "kept"
    assert stat.S_IMODE((lake.path / "server.key").stat().st_mode) == 0o600
    assert set(lake.path.rglob("*.log.zst")) == raw_files != set()
    assert {"backup", "restore"} <= set(lake.column("SELECT action FROM system.audit"))


def test_a_copy_elsewhere_leaves_the_original_alone_and_can_be_backed_up_itself(lake, tmp_path):
    logs = fill(lake, tmp_path)
    back_up(lake, tmp_path / "backup")
    copy, second = Lake(tmp_path / "copy"), Lake(tmp_path / "second")
    copy.run("restore", tmp_path / "backup")
    back_up(copy, tmp_path / "of-copy")
    copy.run("sql", "DROP TABLE t; DROP TABLE aws_vpcflow")
    assert_as_filled(lake, logs)
    shutil.rmtree(lake.path)
    second.run("restore", tmp_path / "of-copy")
    assert_as_filled(second, logs)
    assert not lake.path.exists()


def test_a_second_backup_copies_what_changed_and_drops_what_was_erased(lake, tmp_path):
    fill(lake, tmp_path)
    place = tmp_path / "backup"
    back_up(lake, place)
    assert back_up(lake, place)["copied_files"] == 1
    before = {entry["object"] for entry in entries(place) if "/t/data/" in entry["path"]}
    lake.run("erase", "t", "--where", "note = 'secret-4'", "--yes")
    report = back_up(lake, place)
    assert 1 < report["copied_files"] < report["files"]
    assert {path.name for path in (place / "files").iterdir()} == {e["object"] for e in entries(place)}
    assert before and not before & {entry["object"] for entry in entries(place)}
    assert not [path for path in (place / "files").iterdir() if b"secret-4" in path.read_bytes()]


def test_tokens_and_idempotency_keys_carry_on(lake, tmp_path):
    with serving(with_principals(lake)) as server:
        token = server.token("shipper")
        first = Client(server.url, token).post(CLOUDTRAIL, events(range(3)), headers={"Idempotency-Key": "a"})
        assert first.status_code == 200
        back_up(lake, tmp_path / "backup")
    copy = Lake(tmp_path / "copy")
    copy.run("restore", tmp_path / "backup")
    with serving(copy) as server:
        again = Client(server.url, token).post(CLOUDTRAIL, events(range(3)), headers={"Idempotency-Key": "a"})
        assert again.status_code == 200
    assert sorted(copy.column(NUMBERS)) == [0, 1, 2]


def test_a_backup_beside_writers_is_of_one_moment(lake, tmp_path):
    logs = write_numbered_logs(tmp_path / "logs", "aws_vpcflow", 24, 20, bad_every=10)
    lake.configure(tables={"partition": "day"}).ingest("aws_vpcflow", logs.files[0], status=3)
    lake.run("sql", "ALTER TABLE aws_vpcflow SET TBLPROPERTIES ('vacuum_max_snapshot_age_seconds' = '0')")

    def write():
        for file in logs.files[1:]:
            lake.ingest("aws_vpcflow", file, "--archive", status=3)
            lake.run("maintain")

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        while True:
            back_up(lake, tmp_path / "backup")
            copy = Lake(tmp_path / "copy")
            shutil.rmtree(copy.path, ignore_errors=True)
            copy.run("restore", tmp_path / "backup")
            copy.run("verify")
            stored = logs.assert_whole_files_in(copy)
            copy.run("replay", "aws_vpcflow", "--raw", status=None)
            assert logs.assert_whole_files_in(copy) == stored
            if writing.done():
                break
        writing.result()


def test_tables_on_s3_go_back_to_their_bucket_only_if_it_is_free(minio, tmp_path):
    lake = minio.new_lake(tmp_path / "lake")
    logs = fill(lake, tmp_path)
    place = f"s3://{minio.new_bucket()}/nightly"
    back_up(lake, place)
    copy = Lake(tmp_path / "copy", minio.env)
    assert "--take-over" in copy.run("restore", place, status=1).stderr
    assert "only partly restored" in copy.refusal("SELECT 1")
    empty(minio, lake)
    copy.run("restore", place)
    assert_as_filled(copy, logs)


def test_a_lost_machine_takes_its_bucket_over(minio, tmp_path):
    lake = minio.new_lake(tmp_path / "lake")
    logs = fill(lake, tmp_path)
    back_up(lake, tmp_path / "backup")
    shutil.rmtree(lake.path)
    report = json.loads(lake.run("restore", tmp_path / "backup", "--take-over", "--format", "jsonl").stdout)
    assert report["copied_files"] == 2
    assert_as_filled(lake, logs)
    assert back_up(lake, tmp_path / "backup")["copied_files"] < 5


def test_what_was_pushed_after_the_backup_is_kept_and_not_doubled(minio, tmp_path):
    lake = with_principals(minio.new_lake(tmp_path / "lake"))

    def push(*batches):
        with serving(lake) as server:
            for numbers in batches:
                assert server.client("shipper").post(CLOUDTRAIL, events(numbers)).status_code == 200

    push(range(3))
    back_up(lake, tmp_path / "backup")
    push(range(3, 5), range(5, 9))
    shutil.rmtree(lake.path)
    aside = lake.run("restore", tmp_path / "backup", "--take-over").stderr.split("'")[1]
    push(range(3, 5))
    lake.run("replay", "aws_cloudtrail", "--raw")
    assert sorted(lake.column(NUMBERS)) == list(range(5))
    assert lake.ingest("aws_cloudtrail", f"{aside}/aws_cloudtrail", "--dedupe")["stored"] == 4


def test_folders_that_were_open_are_closed_and_links_lead_to_no_copy_of_the_backup(lake, tmp_path):
    place, copy = tmp_path / "backup", Lake(tmp_path / "copy")
    lake.run("sql", "CREATE TABLE t AS SELECT 1 AS id")
    for folder in (place, copy.path):
        folder.mkdir(mode=0o755)
    (lake.path / "backups").symlink_to(place)
    (lake.path / "closed").touch(mode=0o400)
    assert back_up(lake, place)["files"] == back_up(lake, place)["files"]
    copy.run("restore", place)
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in (place, copy.path)} == {0o700}
    assert stat.S_IMODE((copy.path / "closed").stat().st_mode) == 0o400
    assert "in its backup" in Lake(place / "inner").run("restore", place, status=2).stderr


def test_an_encrypted_database_stays_encrypted(minio, tmp_path):
    lake = minio.new_lake(tmp_path / "lake")
    lake.run(
        "sql",
        "CREATE DATABASE hr WITH DBPROPERTIES ('tarn.encryption' = 'sse-s3');CREATE TABLE hr.t AS SELECT 1 a",
    )
    assert "encrypted" in lake.run("backup", tmp_path / "backup", status=2).stderr
    bucket = minio.new_bucket()
    back_up(lake, f"s3://{bucket}")
    empty(minio, lake)
    Lake(tmp_path / "copy", minio.env).run("restore", f"s3://{bucket}")

    def encrypted(name):
        heads = (minio.client.head_object(Bucket=name, Key=key) for key in minio.keys(name))
        return sum("ServerSideEncryption" in head for head in heads)

    assert encrypted(bucket) == encrypted(lake.settings["storage"]["location"].split("/")[2]) == 4


def test_a_catalog_on_postgres_comes_back_on_either_kind(lake, postgres, tmp_path):
    logs = fill(postgres.keep_catalog_of(lake), tmp_path)
    back_up(lake, tmp_path / "backup")
    copy = Lake(tmp_path / "copy", lake.env)
    assert "holds a lake already" in copy.run("restore", tmp_path / "backup", status=1).stderr
    assert "tarn.yml is kept" in postgres.keep_catalog_of(copy).run("restore", tmp_path / "backup").stderr
    assert_as_filled(copy, logs)
    on_sqlite = Lake(tmp_path / "on-sqlite").configure(catalog={"type": "sqlite"})
    on_sqlite.run("restore", tmp_path / "backup")
    assert_as_filled(on_sqlite, logs)


def test_a_table_elsewhere_on_disk_is_copied_and_others_tables_are_named(lake, tmp_path):
    (tmp_path / "plain").mkdir()
    lake.run(
        "sql",
        f"""CREATE TABLE own (id int) LOCATION '{tmp_path / "own"}'; INSERT INTO own VALUES (7);
        CREATE EXTERNAL TABLE plain (id int) LOCATION '{tmp_path / "plain"}'""",
    )
    assert "logs.plain" in lake.run("backup", tmp_path / "backup").stderr
    copy = Lake(tmp_path / "copy")
    assert "may still be in use" in copy.run("restore", tmp_path / "backup", status=1).stderr
    shutil.rmtree(tmp_path / "own")
    copy.run("restore", tmp_path / "backup")
    assert copy.value("FROM own") == 7


@pytest.mark.parametrize(
    "harm", [lambda file: file.write_bytes(file.read_bytes()[::-1]), lambda file: file.unlink()]
)
def test_a_damaged_copy_is_found_and_can_be_mended(lake, tmp_path, harm):
    logs = fill(lake, tmp_path)
    place, copy = tmp_path / "backup", Lake(tmp_path / "copy")
    back_up(lake, place)
    assert "is whole" in copy.run("restore", place, "--check").stdout
    damaged = object_of(place, ".parquet")
    harm(damaged)
    assert damaged.name in copy.run("restore", place, "--check", status=1).stderr
    assert not copy.path.exists()
    assert damaged.name in copy.run("restore", place, status=1).stderr
    assert "only partly restored" in copy.refusal("SELECT 1")

    damaged.unlink(missing_ok=True)
    back_up(lake, place)
    shutil.rmtree(copy.path)
    copy.run("restore", place)
    assert_as_filled(copy, logs)


def test_a_lake_that_lacks_a_file_does_not_pass_for_backed_up(lake, tmp_path):
    fill(lake, tmp_path)
    lost = next((lake.path / "warehouse" / "logs" / "aws_vpcflow").rglob("*.parquet"))
    lost.unlink()
    assert lost.name in lake.run("backup", tmp_path / "backup", status=1).stderr
    assert (
        "no finished backup" in Lake(tmp_path / "copy").run("restore", tmp_path / "backup", status=1).stderr
    )


def signed(lines):
    text = "".join(line + "\n" for line in lines)
    return text + json.dumps({"sha256": hashlib.sha256(text.encode()).hexdigest()}) + "\n"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: "", "damaged"),
        (lambda lines: signed(line for line in lines[:-1] if "catalog.db" not in line), "damaged"),
        (lambda lines: signed(line.replace('"tarn.yml"', '"/dev/null/x"') for line in lines[:-1]), "damaged"),
        (lambda lines: "\n".join(lines[:-1]) + "\n", "damaged"),
        (lambda lines: "\n".join([lines[0], *lines[2:]]) + "\n", "damaged"),
        (lambda lines: signed(line.replace('"tarn.yml"', '"../tarn.yml"') for line in lines[:-1]), "damaged"),
        (
            lambda lines: signed(line.replace('"format":1', '"format":2') for line in lines[:-1]),
            "newer release",
        ),
    ],
)
def test_a_bad_listing_restores_nothing(lake, tmp_path, change, message):
    lake.run("sql", "CREATE TABLE t AS SELECT 1 AS id")
    back_up(lake, tmp_path / "backup")
    listing = tmp_path / "backup" / "backup.jsonl"
    listing.write_text(change(listing.read_text().splitlines()))
    assert message in Lake(tmp_path / "copy").run("restore", listing.parent, status=1).stderr
    assert not (tmp_path / "copy").exists()


def test_nothing_is_overwritten(lake, tmp_path):
    place, other, stale = tmp_path / "backup", Lake(tmp_path / "other"), Lake(tmp_path / "stale")
    rehearsal = Lake(tmp_path / "rehearsal")
    assert "there is no lake" in lake.run("backup", place, status=1).stderr
    for each in (lake, other):
        each.run("sql", "CREATE TABLE t AS SELECT 1 AS id")
    back_up(lake, place)
    stale.run("restore", place, "--take-over")
    rehearsal.run("restore", place)
    assert "another lake" in rehearsal.run("backup", place, status=1).stderr
    back_up(lake, place)
    listing = (place / "backup.jsonl").read_text()
    for each in (other, stale):
        assert "another lake" in each.run("backup", place, status=1).stderr
    assert "holds a lake already" in other.run("restore", place, status=1).stderr
    assert "no backup" in lake.run("backup", other.path, status=1).stderr
    assert "part of the lake" in lake.run("backup", lake.path / "backups", status=2).stderr
    assert (place / "backup.jsonl").read_text() == listing


def test_only_the_owner_can_back_up(lake, tmp_path):
    lake.run("sql", "CREATE USER mira; GRANT POLICY admin TO mira")
    assert "owner" in lake.acting_as("mira").run("backup", tmp_path / "backup", status=1).stderr
    assert not (tmp_path / "backup").exists()


def test_erasure_clears_what_a_killed_backup_left(lake):
    lake.run("sql", "CREATE TABLE t AS SELECT 'mira-the-erased' AS name")
    (lake.path / "tmp" / "backup").mkdir()
    shutil.copy(lake.path / "catalog.db", lake.path / "tmp" / "backup")
    lake.run("erase", "t", "--where", "name = 'mira-the-erased'", "--yes")
    assert not list((lake.path / "tmp" / "backup").iterdir())
