"""Several processes ingest into one new lake at once."""

import json
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from support.iceberg import read_with_pyiceberg
from support.numbered_logs import FILE_STRIDE, write_numbered_logs

WRITERS = 4
FILES = 24


def ingest_at_once(lake, jobs):
    def ingest(job):
        source, files = job
        done = lake.run("ingest", source, *files, "--format", "json", status=None)
        assert done.returncode in (0, 3), done.stderr
        summary = json.loads(done.stdout)
        assert summary["failed_files"] == 0, done.stderr
        return summary

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(ingest, jobs))


@pytest.mark.parametrize("commit_every", [1, "1GB"])
@pytest.mark.parametrize("sharing", ["same", "overlapping", "different"])
def test_writers_of_one_table(new_lake, tmp_path, sharing, commit_every):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", FILES, 500, hours=2, bad_every=100)
    shares = [logs.files if sharing == "same" else logs.files[writer::WRITERS] for writer in range(WRITERS)]
    if sharing == "overlapping":
        rng = Random(1)
        shares = [sorted({*share, *rng.sample(logs.files, FILES // 2)}) for share in shares]
    lake = new_lake().configure(ingest={"commit_every": commit_every})

    summaries = ingest_at_once(lake, [(logs.source, share) for share in shares])

    logs.assert_exactly_once_in(lake)
    assert sum(summary["stored"] for summary in summaries) == len(logs.good)
    assert sum(summary["quarantined"] for summary in summaries) == len(logs.bad)
    assert len(read_with_pyiceberg(lake, "logs.aws_vpcflow")) == len(logs.good)


def test_writers_of_two_tables_create_the_lake_and_share_quarantine(lake, tmp_path):
    sources = ["aws_vpcflow", "aws_cloudtrail"]
    both = [write_numbered_logs(tmp_path / source, source, FILES, 100, bad_every=20) for source in sources]
    assert not lake.path.exists()
    ingest_at_once(lake, [(logs.source, logs.files[third::3]) for logs in both for third in range(3)])
    for logs in both:
        logs.assert_exactly_once_in(lake)


def test_a_query_during_ingest_sees_only_whole_files(new_lake, tmp_path):
    logs = write_numbered_logs(tmp_path, "aws_vpcflow", 100, 100, hours=3)
    lake = new_lake().configure(ingest={"commit_every": 1})
    lake.ingest(logs.source, logs.files[0])
    query = f"SELECT DISTINCT count(*) FROM aws_vpcflow GROUP BY traffic.bytes // {FILE_STRIDE}"
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(lake.ingest, logs.source, *logs.files)
        answers = [lake.column(query)]
        while not writer.done():
            answers.append(lake.column(query))
    assert writer.result()["skipped_files"] == 1
    assert answers == [[100]] * len(answers)
    logs.assert_exactly_once_in(lake)
