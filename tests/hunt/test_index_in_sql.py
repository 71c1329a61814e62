"""Which SQL skips files through the indicator index, and which must not."""

import re

import pytest

from support.flaky_proxy import Fault, running_proxy
from support.index_folder import find, index_of, ingest_hours, needle
from support.lake import Lake
from support.upkeep import run_sql

FILES = 6
INDEXED = "TBLPROPERTIES ('tarn.index.enabled' = 'true')"


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    """File n has the row n, between two rows that make its bounds useless."""
    lake = Lake(tmp_path_factory.mktemp("events") / "lake")
    names = ["mira", "Kim", "\N{KELVIN SIGN}im", "m\N{LATIN SMALL LETTER I WITH ACUTE}ra", "MIRA", "raj"]
    rows = [
        f"""INSERT INTO t SELECT n, {{'ip': ip}}, {{'ip': other}}, name, [name], [{{'rdata': ip}}], name
            FROM (VALUES ({n}, '192.0.2.{n}', '2001:DB8:0::{n}', '{name}'),
              (NULL, '10.0.0.1', '10.0.0.1', '!'), (NULL, '99.0.0.1', '99.0.0.1', '\N{HIRAGANA LETTER A}'))
              v(n, ip, other, name)"""
        for n, name in enumerate(names)
    ]
    run_sql(
        lake,
        f"""CREATE TABLE t (n int, src struct<ip: string>, dst struct<ip: string>, username string,
            users array<string>, answers array<struct<rdata: string>>, note string) {INDEXED}""",
        *rows[:4],
        "ALTER TABLE t CREATE TAG early",
        *rows[4:],
        "CREATE TABLE iocs (ip string, who string)",
        "INSERT INTO iocs VALUES ('192.0.2.1', 'raj'), ('192.0.2.4', '!!'), (NULL, NULL)",
        "CREATE VIEW flat AS SELECT n, src.ip AS ip FROM t",
    )
    return lake


def numbers_and_files(lake, query):
    rows, stats = lake.sql_with_stats(query)
    return sorted(row["n"] for row in rows if row["n"] is not None), stats["files_scanned"]


LONG_LIST = ", ".join(f"'192.0.{n // 200 + 3}.{n % 200}'" for n in range(500))


@pytest.mark.parametrize(
    ("condition", "numbers", "files"),
    [
        ("src.ip = '192.0.2.3'", [3], 1),
        ("src.ip = '192.0.2.77'", [], 0),
        ("'raj' = username", [5], 1),
        ("username = 'mira'", [0], 2),
        ("username IS NOT DISTINCT FROM 'raj'", [5], 1),
        ("src.ip IN ('192.0.2.1', NULL, '192.0.2.2')", [1, 2], 2),
        pytest.param(f"src.ip IN ({LONG_LIST}, '192.0.2.4')", [4], 1, id="long list"),
        ("src.ip = '192.0.2.1' OR dst.ip = '192.0.2.1' OR username = 'raj'", [1, 5], 2),
        ("(src.ip = '192.0.2.1' AND note <> '') OR username = 'raj'", [1, 5], 2),
        ("src.ip = '192.0.2.1' AND username = 'raj'", [], 0),
        ("contains(users, 'raj')", [5], 1),
        ("list_has_any(users, ['raj', 'nobody'])", [5], 1),
        ("contains(['raj', 'nobody'], username)", [5], 1),
        ("answers[1].rdata = '192.0.2.2'", [2], 1),
        ("contains(transform(answers, a -> a.rdata), '192.0.2.2')", [2], 1),
        ("lower(username) = 'kim'", [1, 2], 2),
        ("upper(username) IN ('RAJ', 'MIRA')", [0, 4, 5], 3),
        ("username ILIKE 'KIM'", [1, 2], 2),
        ("username COLLATE NOCASE = 'KIM'", [1, 2], FILES),
        ("contains('192.0.2.2/31', src.ip)", [2, 3], 2),
        ("contains('198.51.100.0/24', src.ip)", [], 0),
        ("contains('198.51.100.0/24', CAST(src.ip AS ipaddress))", [], 0),
        ("CAST(dst.ip AS ipaddress) = ipaddress '2001:db8::4'", [4], FILES),
        ("NOT (src.ip = '192.0.2.3')", [0, 1, 2, 4, 5], FILES),
        ("src.ip NOT IN ('192.0.2.3', '192.0.2.4')", [0, 1, 2, 5], FILES),
        ("NOT contains(users, 'raj')", [0, 1, 2, 3, 4], FILES),
        ("(src.ip = '192.0.2.3') IS NOT TRUE", [0, 1, 2, 4, 5], FILES),
        ("src.ip = '192.0.2.1' OR note = 'raj'", [1, 5], FILES),
        ("username COLLATE NOACCENT = 'mira'", [0, 3], FILES),
        ("lower(username) = 'm\N{LATIN SMALL LETTER I WITH ACUTE}ra'", [3], FILES),
        ("username ILIKE 'r_j'", [5], FILES),
        ("contains(username, 'aj')", [5], FILES),
        ("list_contains(list_transform(users, lambda u: note || '!'), 'raj!')", [5], FILES),
        ("list_contains(list_transform(answers, lambda a: note), 'raj')", [5], FILES),
    ],
)
def test_a_condition(events, condition, numbers, files):
    assert numbers_and_files(events, f"SELECT n FROM t WHERE {condition}") == (numbers, files)


@pytest.mark.parametrize(
    ("source", "numbers", "files"),
    [
        ("t JOIN iocs ON username = who", [5], 1),
        ("t JOIN iocs ON src.ip = iocs.ip", [1, 4], 2),
        ("t WHERE src.ip IN (SELECT ip FROM iocs)", [1, 4], 2),
        ("flat JOIN iocs USING (ip)", [1, 4], 2),
        ("(FROM flat UNION ALL FROM flat) JOIN iocs USING (ip)", [1, 1, 4, 4], 2),
        ("t JOIN iocs ON src.ip = iocs.ip WHERE username NOT IN ('Kim', 'raj')", [4], 2),
        ("t LEFT JOIN iocs ON src.ip = iocs.ip", list(range(FILES)), FILES),
        ("t ANTI JOIN iocs ON src.ip = iocs.ip", [0, 2, 3, 5], FILES),
        ("(FROM flat ORDER BY ip DESC LIMIT 9) JOIN iocs USING (ip)", [4], FILES),
    ],
)
def test_a_join(events, source, numbers, files):
    assert numbers_and_files(events, f"SELECT n FROM {source}") == (numbers, files + 1)


def test_a_join_that_runs_again_with_other_keys(events):
    assert events.column("""
        WITH RECURSIVE chain(n) AS (
          SELECT 0 UNION ALL SELECT t.n FROM t JOIN chain ON src.ip = '192.0.2.' || (chain.n + 1))
        SELECT n FROM chain ORDER BY n""") == list(range(FILES))


def test_time_travel(events):
    query = "SELECT n FROM t FOR VERSION AS OF 'early' WHERE src.ip IN ('192.0.2.1', '192.0.2.5')"
    assert numbers_and_files(events, query) == ([1], 1)


def test_what_a_query_says_of_the_index(events):
    def warnings(condition):
        said = events.run("sql", "--stats", f"SELECT n FROM t WHERE {condition}").stderr
        return re.findall("^warning: (.*)", said, re.MULTILINE)

    plan = events.run("sql", "EXPLAIN SELECT n FROM t WHERE src.ip = '192.0.2.3'").stdout
    assert "Files: 1 of 6" in plan and "Skipped by index: 5" in plan
    _, stats = events.sql_with_stats("SELECT n FROM t WHERE src.ip = '192.0.2.77'")
    assert stats["files_scanned"] == 0 < stats["bytes_scanned"]
    assert warnings("lower(username) = 'mira'") == []
    assert not any("lower()" in warning for warning in warnings("lower(username) = '!'"))
    assert any("lower()" in warning for warning in warnings("lower(note) = 'mira'"))


def test_the_metadata_table(events):
    described = index_of(events, "t")
    assert described["enabled"] and described["covered_files"] == described["data_files"] == FILES
    assert described["index_bytes"] > 0 and described["damaged_objects"] == 0
    assert {field["name"]: field["kind"] for field in described["fields"]} == {
        "src.ip": "address",
        "dst.ip": "address",
        "username": "user",
        "users": "user",
        "answers.rdata": "any",
    }
    assert not index_of(events, "iocs")["enabled"]


def test_a_view_of_a_class(lake):
    ingest_hours(lake, range(FILES))
    for condition in (
        f"src_endpoint.ip = '{needle(2)}' OR dst_endpoint.ip = '{needle(2)}'",
        f"src_endpoint.ip IN (SELECT unnest(['{needle(2)}', '198.19.0.1']))",
    ):
        rows, stats = lake.sql_with_stats(f"SELECT ts FROM ocsf.network_activity WHERE {condition}")
        assert (len(rows), stats["files_scanned"]) == (1, 1), condition


def test_changes_read_only_the_files_that_may_have_their_rows(lake):
    ingest_hours(lake, range(FILES))
    for statement in (
        f"DELETE FROM aws_vpcflow WHERE src_endpoint.ip = '{needle(1)}'",
        f"UPDATE aws_vpcflow SET status_code = 'seen' WHERE src_endpoint.ip = '{needle(2)}'",
    ):
        assert lake.sql_with_stats(statement)[1]["files_scanned"] == 1
    assert lake.column("SELECT src_endpoint.ip FROM aws_vpcflow WHERE status_code = 'seen'") == [needle(2)]
    assert lake.value("SELECT count(*) FROM aws_vpcflow") == 3 * FILES - 1
    assert find(lake, needle(1))[0] == 0


@pytest.fixture(scope="module")
def year_on_s3(minio, tmp_path_factory):
    """A file a day, from a dozen ingests. Gives the lake, and the proxy that sees its requests."""
    with running_proxy(minio.port) as proxy:
        lake = minio.new_lake(
            tmp_path_factory.mktemp("year") / "lake", endpoint=proxy.endpoint, max_attempts=1
        )
        for month in range(12):
            ingest_hours(lake, range(month * 720, (month + 1) * 720, 24))
        lake.run("maintain")
        yield lake, proxy


def requests_for(proxy, part):
    return {request: count for request, count in proxy.attempts.items() if part in request.target}


def test_a_year_on_s3_takes_few_requests(year_on_s3):
    lake, proxy = year_on_s3
    proxy.attempts.clear()
    assert find(lake, needle(100 * 24)) == (1, 1)
    assert 0 < sum(requests_for(proxy, "index").values()) <= 12
    assert proxy.attempts.total() <= 24, proxy.attempts


@pytest.mark.parametrize(
    "rest",
    [
        "WHERE src_endpoint.ip IN ('{0}', '{1}') ORDER BY ts DESC LIMIT 1",
        "WHERE src_endpoint.ip = '{0}' OR src_endpoint.ip = '{1}'",
        "JOIN (VALUES (4001), (4002)) v(c) ON class_uid = c WHERE src_endpoint.ip IN ('{0}', '{1}')",
    ],
)
def test_one_scan_reads_the_index_once(year_on_s3, rest):
    lake, proxy = year_on_s3
    proxy.attempts.clear()
    assert lake.sql("FROM aws_vpcflow " + rest.format(needle(24), needle(48)))
    assert set(requests_for(proxy, "index").values()) == {1}


@pytest.mark.parametrize(
    "condition", ["dst_endpoint.port = 1", "ts < '2020-01-01' AND src_endpoint.ip = '198.18.0.0'"]
)
def test_the_index_is_not_read_for_nothing(year_on_s3, condition):
    lake, proxy = year_on_s3
    proxy.attempts.clear()
    assert lake.sql(f"FROM aws_vpcflow WHERE {condition}") == []
    assert requests_for(proxy, "index") == {}


def test_an_index_out_of_reach_only_costs_time(year_on_s3, monkeypatch):
    lake, proxy = year_on_s3
    monkeypatch.setattr(
        proxy, "plan", lambda request, _: Fault.INTERNAL_ERROR if "index" in request.target else None
    )
    query = f"SELECT ts FROM aws_vpcflow WHERE ts < '2026-01-04' AND src_endpoint.ip = '{needle(24)}'"
    rows, stats = lake.sql_with_stats(query)
    assert (len(rows), stats["files_scanned"]) == (1, 3)
