"""`watch` in tarn.yml, for folders and S3 prefixes."""

import gzip
import itertools
import os
import shutil

import pytest
import yaml

from support.flaky_proxy import Fault, running_proxy
from support.postgres import another_folder
from support.pushing import metric
from support.server import eventually, serving
from support.watching import await_flows, flows, stored, watch, watches_of

OFTEN = {"every": "200ms"}


def append(file, data):
    with file.open("ab") as out:
        out.write(data)


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def test_a_log_that_grows_and_is_rotated_is_stored_once(lake, inbox):
    log = inbox / "flow.log"
    with serving(watch(lake, {"path": str(inbox)} | OFTEN)) as server:
        ops = server.client("ops")
        # What is written of the last line would pass for an event.
        append(log, flows(range(4))[:-2])
        await_flows(ops, range(3))
        append(log, b"K\n")
        await_flows(ops, range(4))

        append(log, flows([4]))
        log.rename(inbox / "flow.log.1")
        append(inbox / "flow.log.1", flows([5]))
        append(log, flows([6]))
        await_flows(ops, range(7))

        (inbox / "flow.log.2.gz").write_bytes(gzip.compress((inbox / "flow.log.1").read_bytes()))
        shutil.copy(log, inbox / "flow.log.1")
        log.write_bytes(flows([7]))
        (inbox / ".hidden").write_bytes(flows([99]))
        (inbox / "deeper").mkdir()
        (inbox / "deeper" / "[odd] *name").write_bytes(flows([8]))
        await_flows(ops, range(9))
        eventually(lambda: metric(ops, "tarn_ingest_records_total", input="watch", outcome="stored") == 9)

    append(log, flows([9]))
    with serving(lake) as server:
        await_flows(server.client("ops"), range(10))
    assert lake.value("SELECT count(*) FROM system.quarantine") == 0
    audited = "SELECT sum(row_count)::INT FROM system.audit WHERE action = 'ingest' AND principal = 'owner'"
    assert lake.value(audited) == 10


def test_a_last_line_is_taken_once_its_file_has_settled(lake, inbox):
    (inbox / "old.log").write_bytes(flows([0])[:-1])
    os.utime(inbox / "old.log", (0, 0))
    (inbox / "future.log").write_bytes(flows([1])[:-1])
    os.utime(inbox / "future.log", (2**32, 2**32))
    (inbox / "other.txt").write_bytes(flows([99]))
    with serving(watch(lake, {"path": f"{inbox}/*.log", "settle": "1s"} | OFTEN)) as server:
        await_flows(server.client("ops"), range(2))


def test_a_damaged_file_is_reported_holds_up_nothing_and_is_taken_when_whole(lake, inbox):
    whole = gzip.compress(flows(range(1, 100)))
    (inbox / "a.gz").write_bytes(whole[:-20])
    (inbox / "b.log").write_bytes(flows([0]))
    with serving(watch(lake, {"path": str(inbox)} | OFTEN)) as server:
        ops = server.client("ops")
        assert eventually(lambda: server.log("cannot read file"))[0]["file"] == str(inbox / "a.gz")
        assert stored(ops) == [0]
        assert metric(ops, "tarn_ingest_failures_total", source="aws_vpcflow", input="watch") >= 1
        assert metric(ops, "tarn_ingest_lag_seconds", source="aws_vpcflow", input="watch") > 0
        append(inbox / "a.gz", whole[-20:])
        await_flows(ops, range(100))
        eventually(lambda: metric(ops, "tarn_ingest_lag_seconds") == 0)


def test_a_folder_may_come_later_and_a_dropped_table_is_filled_again(lake):
    with serving(watch(lake, {"path": "inbox", "source": "AWS-VPCFlow"} | OFTEN)) as server:
        ops = server.client("ops")
        eventually(lambda: server.log("nothing to watch yet"))
        (lake.path / "inbox").mkdir()
        (lake.path / "inbox" / "a").write_bytes(flows(range(3)))
        await_flows(ops, range(3))
        eventually(lambda: server.log("took files"))
        lake.run("sql", "DROP TABLE aws_vpcflow")
        await_flows(ops, range(3))
        assert len(server.log("nothing to watch yet")) == 1


def test_a_prefix_is_taken_through_an_outage_and_the_lakes_own_files_are_not(minio, tmp_path):
    with running_proxy(minio.port) as proxy:
        lake = minio.new_lake(tmp_path / "lake", endpoint=proxy.endpoint, max_attempts=1)
        bucket = lake.settings["storage"]["location"].split("/")[2]

        def put(key, numbers):
            minio.client.put_object(Bucket=bucket, Key=key, Body=flows(numbers)[:-1])

        put("in/a b+c%41.log", [0])
        with serving(watch(lake, {"path": f"s3://{bucket}"} | OFTEN)) as server:
            ops = server.client("ops")
            await_flows(ops, [0])
            proxy.plan = lambda request, _: Fault.INTERNAL_ERROR if request.method == "PUT" else None
            put("in/b.log", [1, 2])
            assert eventually(lambda: server.log("cannot watch"))[0]["code"] == "STORAGE"
            assert metric(ops, "tarn_ingest_lag_seconds", source="aws_vpcflow") > 0
            proxy.plan = lambda _request, _attempt: None
            await_flows(ops, range(3))
            put("in/b.log", [1, 2, 3])
            await_flows(ops, range(4))
        assert sum(n for request, n in proxy.attempts.items() if "/in/a" in request.target) == 1
        assert lake.value("SELECT count(*) FROM system.quarantine") == 0


def test_a_table_that_lies_in_a_watched_folder_is_not_taken_for_logs(lake, inbox):
    watch(lake, {"path": str(inbox)} | OFTEN)
    lake.sql(f"CREATE DATABASE hr LOCATION '{inbox}/hr'; CREATE TABLE hr.pay AS SELECT 'mira' AS name")
    assert list(inbox.rglob("*.parquet"))
    (inbox / "hr" / "flow.log").write_bytes(flows([0]))
    with serving(lake) as server:
        await_flows(server.client("ops"), [0])
    assert not server.log("cannot read file")
    assert lake.value("SELECT count(*) FROM system.quarantine") == 0


def test_two_servers_divide_the_watches_and_a_kill_loses_and_doubles_nothing(minio, tmp_path, inbox):
    bucket = minio.new_bucket()
    lake = minio.new_lake(tmp_path / "lake")
    watch(lake, {"path": str(inbox)} | OFTEN, {"path": f"s3://{bucket}/in"} | OFTEN)
    counter = itertools.count()

    def feed():
        append(inbox / "flow.log", flows(itertools.islice(counter, 20)))
        first = next(counter)
        body = flows([first, *itertools.islice(counter, 20)])
        minio.client.put_object(Bucket=bucket, Key=f"in/{first}", Body=body)

    with serving(lake) as survivor:
        eventually(lambda: len(watches_of(survivor)) == 2)
        for _ in range(2):
            with serving(lake) as doomed:
                eventually(lambda: len(watches_of(survivor)) == len(watches_of(doomed)) == 1, "the division")
                assert watches_of(survivor) != watches_of(doomed)
                eventually(lambda: feed() or len(doomed.log("took files")) >= 2)
                doomed.kill()
            feed()
            eventually(lambda: len(watches_of(survivor)) == 2, "the takeover")
        await_flows(survivor.client("ops"), range(next(counter)))
    lake.run("verify")


def test_servers_on_postgresql_go_on_after_an_outage_and_a_kill(minio, postgres, tmp_path):
    bucket = minio.new_bucket()
    lake = postgres.new_database().keep_catalog_of(minio.new_lake(tmp_path / "lake"))
    entries = [{"path": f"s3://{bucket}/{side}"} | OFTEN for side in range(2)]
    watch(lake, *entries, schedule={"upkeep": "3s"})
    twin = another_folder(lake, tmp_path / "twin")
    shutil.copy(lake.path / "tarn.yml", twin.path)
    counter = itertools.count()

    def feed():
        for number in itertools.islice(counter, 2):
            minio.client.put_object(Bucket=bucket, Key=f"{number % 2}/{number}", Body=flows([number]))

    def both_work():
        before = [len(server.log("took files")) for server in (survivor, doomed)]
        eventually(lambda: len(watches_of(survivor)) == len(watches_of(doomed)) == 1, "the division")
        eventually(
            lambda: (
                feed()
                or (len(survivor.log("took files")) > before[0] and len(doomed.log("took files")) > before[1])
            )
        )

    with serving(lake) as survivor, serving(twin) as doomed:
        both_work()
        with postgres.away():
            feed()
            eventually(
                lambda: survivor.log("cannot share out watches") and doomed.log("cannot share out watches")
            )
        both_work()
        feed()
        doomed.kill()
        feed()
        await_flows(survivor.client("ops"), range(next(counter)))
        runs = len(survivor.log("job ended"))
        eventually(lambda: "succeeded" in [line["outcome"] for line in survivor.log("job ended")[runs:]])
    lake.run("verify")


QUEUE = "http://127.0.0.1:1/123456789012/logs"


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({}, "needs a source and a path"),
        ({"path": "in", "source": "aws_nothing"}, "tarn sources"),
        ({"path": "in", "fields": "a b"}, "this source's fields"),
        ({"path": "warehouse/logs"}, "the lake's own files"),
        ({"path": "s3://key:hunter2@bucket/in"}, "without credentials"),
        ({"path": "in", "every": "soon"}, "watch.every has a wrong value"),
        ({"path": "in", "queue": QUEUE}, "a queue needs a path on S3"),
        ({"path": "s3://bucket", "queue": QUEUE + ".fifo"}, "standard queue"),
        ({"path": "s3://bucket", "queue": QUEUE, "every": "1s"}, "no meaning with a queue"),
    ],
)
def test_a_wrong_entry_keeps_the_server_from_starting(lake, entry, complaint):
    lake.path.mkdir()
    (lake.path / "tarn.yml").write_text(yaml.safe_dump({"watch": [{"source": "aws_vpcflow"} | entry]}))
    error = lake.run("serve", "--listen", "127.0.0.1:0", status=1).stderr
    assert complaint in error and "hunter2" not in error
