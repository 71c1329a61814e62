"""Queries remember the manifests and footers of tables on S3, and merge their reads."""

import io
import uuid

import pyarrow.parquet
import pytest

from support.flaky_proxy import running_proxy
from support.server import serving

QUERY = "SELECT sum(id) FROM t;"


@pytest.fixture
def proxied(minio, tmp_path):
    with running_proxy(minio.port) as proxy:
        lake = minio.new_lake(tmp_path / "lake", endpoint=proxy.endpoint)
        lake.run("sql", "CREATE TABLE t AS SELECT hash(range)::DOUBLE AS id FROM range(20000)")
        proxy.attempts.clear()
        yield lake, proxy


@pytest.mark.parametrize(("capacity", "reads"), [("64MB", 1), ("100", 3), ("0", 3)])
def test_a_repeated_query_reads_only_pages_again(proxied, capacity, reads):
    lake, proxy = proxied
    assert len(set(lake.configure(query={"metadata_cache": capacity}).column(QUERY * 3))) == 1
    assert [count for request, count in proxy.attempts.items() if ".avro" in request.target] == [reads] * 2
    assert sorted(count for request, count in proxy.attempts.items() if ".parquet" in request.target) == [
        reads,
        3,
    ]


def fetched(proxy):
    """The length of each range of a data file that was asked for, but for the first, which is its footer."""
    ranges = [request.byte_range for request in proxy.attempts.elements() if ".parquet" in request.target]
    proxy.attempts.clear()
    return [int(end) + 1 - int(first) for first, end in (text[6:].split("-") for text in ranges[1:])]


@pytest.mark.parametrize(("between", "requests"), [(1, 1), (4, 2)])
def test_columns_that_lie_near_each_other_take_one_request(proxied, between, requests):
    lake, proxy = proxied
    noise = ", ".join(f"hash(range, {n})::DOUBLE AS noise{n}" for n in range(between))
    columns = f"range % 9 * 2 AS a, {noise}, {{'c': hash(-range)::DOUBLE, 'b': range % 2}} AS s"
    lake.run("sql", f"CREATE TABLE wide AS SELECT {columns} FROM range(100000)")
    proxy.attempts.clear()
    total, stats = lake.sql_with_stats("SELECT sum(a * s.b)::BIGINT AS n FROM wide")
    assert total == [{"n": sum(n % 9 * 2 for n in range(1, 100_000, 2))}]
    assert len(fetched(proxy)) == requests
    assert stats["bytes_scanned"] < 100_000

    assert lake.sql("SELECT noise0, s FROM wide WHERE a + 1 = 4") == []
    assert 0 < sum(fetched(proxy)) < 100_000


def test_bytes_scanned_do_not_depend_on_earlier_queries(proxied):
    lake, _ = proxied
    once, twice = (lake.sql_with_stats(QUERY * times)[1]["bytes_scanned"] for times in (1, 2))
    assert twice == 2 * once


def test_a_server_sees_later_commits_and_its_checks_see_a_lost_file(proxied, minio):
    lake, _ = proxied
    lake.run(
        "sql",
        "CREATE USER mira; GRANT POLICY admin TO mira; GRANT POLICY query TO mira; GRANT SELECT ON t TO mira",
    )
    with serving(lake) as server:
        client = server.client("mira")
        assert client.value("SELECT count(*) FROM t") == 20000
        lake.run("sql", "INSERT INTO t VALUES (1)")
        assert client.value("SELECT count(*) FROM t") == 20001
        bucket = lake.settings["storage"]["location"].split("/")[2]
        manifest = next(key for key in minio.keys(bucket) if "/t/" in key and key.endswith("m0.avro"))
        minio.client.delete_object(Bucket=bucket, Key=manifest)
        assert manifest in server.cli("mira").run("verify", "--format", "jsonl", status=1).stdout


def test_an_overwritten_external_file_is_read_anew(minio, tmp_path):
    lake, bucket = minio.new_lake(tmp_path / "lake"), minio.new_bucket()

    def put(numbers):
        file = io.BytesIO()
        pyarrow.parquet.write_table(pyarrow.table({"n": numbers}), file, compression="none")
        minio.client.put_object(Bucket=bucket, Key=f"e/{uuid.UUID(int=7)}.parquet", Body=file.getvalue())

    put([1, 2, 3])
    lake.run("crawl", "logs.e", f"s3://{bucket}/e")
    lake.run("sql", "CREATE USER mira; GRANT POLICY query TO mira; GRANT SELECT ON e TO mira")
    with serving(lake) as server:
        client = server.client("mira")
        assert client.value("SELECT count(*) FROM e WHERE n = 8") == 0
        put([7, 8, 9])
        assert client.value("SELECT count(*) FROM e WHERE n = 8") == 1
