"""Ingest killed at random points, and run again, stores every record exactly once."""

import signal
import subprocess
import time
from random import Random

import pytest

from support.iceberg import read_with_pyiceberg
from support.numbered_logs import write_numbered_logs
from support.processes import writes_of

FILES = 24
MOST_ROUNDS = 200


def start(lake, logs):
    command = lake.command("ingest", logs.source, *logs.files)
    return subprocess.Popen(command, env=lake.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def wait_for_writes(process, count):
    """Waits for that many write calls, or the end. Unlike seconds, they follow progress on any machine."""
    writes = 0
    while writes < count and process.poll() is None:
        writes = max(writes, writes_of(process))
        time.sleep(0.0005)
    return writes


@pytest.mark.parametrize(("source", "threads", "seed"), [("aws_vpcflow", 4, 1), ("aws_cloudtrail", 2, 2)])
def test_kills_neither_lose_nor_double(new_lake, tmp_path, source, threads, seed):
    logs = write_numbered_logs(tmp_path, source, FILES, 300, hours=2, bad_every=60)
    settings = {"commit_every": 1, "threads": threads}
    began = time.monotonic()
    with start(new_lake().configure(ingest=settings), logs) as undisturbed:
        writes = wait_for_writes(undisturbed, float("inf"))
    assert undisturbed.returncode == 3
    seconds_a_file = (time.monotonic() - began) / FILES

    rng = Random(seed)
    lake = new_lake().configure(ingest=settings)
    stored_after_kills = []
    for round_number in range(MOST_ROUNDS):
        with start(lake, logs) as process:
            # The first kills land while the catalog and the tables are being made.
            wait_for_writes(process, rng.uniform(1, 10 if round_number < 3 else writes / 8))
            # Most writes are the catalog's. This spreads the kills over the work between them.
            time.sleep(rng.choice([0, rng.uniform(0, seconds_a_file)]))
            process.kill()
            errors = process.stderr.read().decode()
        if process.returncode != -signal.SIGKILL:
            assert process.returncode in (0, 3), errors
            break
        stored_after_kills.append(logs.assert_whole_files_in(lake))
        if stored_after_kills[-1] == FILES:
            break

    assert stored_after_kills == sorted(stored_after_kills)
    assert len(set(stored_after_kills) - {0, FILES}) >= 3, (
        f"too few kills landed mid-run: {stored_after_kills}"
    )
    logs.assert_exactly_once_in(lake)
    again = lake.ingest(source, *logs.files)
    assert (again["skipped_files"], again["records"]) == (FILES, 0)
    assert len(read_with_pyiceberg(lake, f"logs.{source}")) == len(logs.good)
    assert len(read_with_pyiceberg(lake, "system.quarantine")) == len(logs.bad)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, None)])
def test_a_stream_stopped_halfway_is_stored_once_when_sent_again(new_lake, tmp_path, stop, status):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 1, 100_000, hours=5, bad_every=1000)
    stream = logs.files[0].read_bytes()
    lake = new_lake().configure(ingest={"commit_every": 1})
    with subprocess.Popen(
        lake.command("ingest", logs.source, "-"), env=lake.env, stdin=subprocess.PIPE
    ) as process:
        # This is far more than a pipe holds, so it returns only once ingest is under way.
        process.stdin.write(stream[: len(stream) // 2])
        process.stdin.flush()
        process.send_signal(stop)
    assert process.returncode != 0 and status in (None, process.returncode)
    assert logs.assert_whole_files_in(lake) == 0
    lake.ingest(logs.source, "-", stdin=stream, status=3)
    logs.assert_exactly_once_in(lake)
