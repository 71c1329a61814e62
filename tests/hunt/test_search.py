"""`tarn search`: the timeline, the summary, each kind of value, and what it reads."""

import csv
import io
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from support.detect import call, ingest_calls, time_at
from support.lake import Lake
from support.search import counts, flow, ingest_zeek, search, search_stats
from support.server import serving

BAD = "203.0.113.77"
HOUR = 3600
MD5 = "0123456789abcdef0123456789abcdef"


@pytest.fixture(scope="module")
def hunted(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("hunted") / "lake")
    flows = [flow(hour * HOUR, f"198.51.100.{hour}") for hour in range(8)]
    flows += [flow(30, BAD), flow(5 * HOUR, BAD, BAD), flow(40, "2001:db8::1", "2001:db8:1::5")]
    lake.ingest("aws_vpcflow", "-", stdin=b"".join(flows))
    role = {"type": "AssumedRole", "arn": "arn:aws:sts::1:assumed-role/ops/noor@example.com"}
    ingest_calls(
        lake,
        [
            call(20, "ListUsers", "Mira", sourceIPAddress=BAD),
            call(50, "GetUser", "mira.k"),
            call(60, "GetRole", userIdentity=role),
            call(
                70,
                "PutObject",
                requestID="r",
                requestParameters={"note": "one\nhidden.example%2F192.0.2.200"},
            ),
            call(80, "Odd", strange={"peer": "2001:DB8:0:0::99", "user": "CORP\\nick"}),
        ],
    )
    ingest_zeek(
        lake,
        (1, "dns", {"query": "WWW.Evil.Example.", "answers": ["cdn.other.example", BAD]}),
        (2, "dns", {"query": "notevil.example"}),
        (3, "dns", {"query": "evil.example.net"}),
        (4, "dns", {"query": "evil.example"}),
        (5, "http", {"method": "GET", "host": "evil.example:8080", "uri": "/a/b?id=1"}),
        (6, "http", {"method": "GET", "host": "evil.example", "uri": "/a/bc"}),
        (
            7,
            "http",
            {"method": "GET", "host": "shop.example", "uri": "/", "referrer": "https://evil.example/a/b"},
        ),
        (8, "http", {"method": "GET", "host": "192.0.2.99:81", "uri": "/"}),
        (9, "files", {"fuid": "F1", "source": "HTTP", "md5": MD5}),
    )
    return lake


def seconds(rows):
    start = datetime.fromisoformat(time_at(0))
    return [int((datetime.fromisoformat(row["ts"]) - start).total_seconds()) for row in rows]


def test_one_timeline_across_tables(hunted):
    rows = search(hunted, BAD)
    assert [(row["table"], row["ts"], row["fields"]) for row in rows] == [
        ("logs.zeek_dns", time_at(1), {"answers.rdata": [BAD]}),
        ("logs.aws_cloudtrail", time_at(20), {"src_endpoint.ip": BAD}),
        ("logs.aws_vpcflow", time_at(30), {"src_endpoint.ip": BAD}),
        ("logs.aws_vpcflow", time_at(5 * HOUR), {"src_endpoint.ip": BAD, "dst_endpoint.ip": BAD}),
    ]
    assert rows[1]["description"] == f"ListUsers by Mira from {BAD} (Success)"
    assert rows[1]["uid"] == "ListUsers-Mira-20"


def test_an_event_with_two_indicators_is_one_row_and_counts_once_for_each(hunted):
    assert [row["indicator"] for row in search(hunted, "mira", BAD, "--table", "aws_cloudtrail")] == [
        f"mira, {BAD}"
    ]
    seen, never = search(hunted, "--summary", "203.0.113[.]77", "192.0.2.123", BAD)
    assert seen == {
        "indicator": "203.0.113[.]77",
        "kind": "address",
        "first_seen": time_at(1),
        "last_seen": time_at(5 * HOUR),
        "count": 4,
        "tables": ["logs.aws_cloudtrail", "logs.aws_vpcflow", "logs.zeek_dns"],
        "value": BAD,
        "problem": None,
    }
    assert (never["count"], never["first_seen"], never["last_seen"], never["tables"]) == (0, None, None, [])


FINDS = {
    "203.000.113.077": [1, 20, 30, 5 * HOUR],
    "::ffff:cb00:714d": [1, 20, 30, 5 * HOUR],
    "203[.]0[.]113(.)77[:]443": [1, 20, 30, 5 * HOUR],
    "(203.0.113.77),": [1, 20, 30, 5 * HOUR],
    "203.0.113.7": [],
    "198.51.100.3/30": [0, HOUR, 2 * HOUR, 3 * HOUR],
    "2001:0DB8:0::0001": [40],
    "[2001:db8::1]:443": [40],
    "2001:db8:1::/48": [40],
    "192.0.2.99": [8],
    "evil.example": [1, 4, 5, 6, 7],
    "*.EVIL.example.": [1, 4, 5, 6, 7],
    "hxxps[://]evil [dot] example/": [1, 4, 5, 6, 7],
    "www.evil.example": [1],
    "other.example": [1],
    "hxxp://evil(.)example/a/b": [4, 5, 7],
    "evil.example/a/b?id=1": [4, 5],
    "http://evil.example/a/": [4, 5, 6, 7],
    MD5.upper(): [9],
    "MIRA": [20],
    "mira.k": [50],
    "noor[at]example[.]com": [60],
    "getuser-mira.k-50": [50],
}


def test_each_way_to_write_a_value(hunted):
    assert {value: seconds(search(hunted, value)) for value in FINDS} == FINDS


def test_deep_reads_bodies_and_unmapped_through_their_escapes(hunted):
    values = ["hidden.example", "192.0.2.200", "192.0.2.192/26", "2001:db8::99", "corp\\nick", "192.0.2.20"]
    assert set(counts(hunted, *values).values()) == {0}
    assert "--deep" in hunted.run("search", *values).stderr
    assert list(counts(hunted, "--deep", *values).values()) == [1, 1, 1, 1, 1, 0]
    (row,) = search(hunted, "--deep", "nick")
    assert list(row["fields"]) == ["unmapped"]


def test_ranges_limits_and_order(hunted):
    assert seconds(search(hunted, BAD, "--since", time_at(20), "--until", time_at(5 * HOUR))) == [20, 30]
    assert seconds(search(hunted, BAD, "--since", "2026-03-10", "--until", "2026/3/11")) == [
        1,
        20,
        30,
        5 * HOUR,
    ]
    assert seconds(search(hunted, BAD, "--limit", "2")) == [1, 20]
    assert seconds(search(hunted, BAD, "--limit", "3", "--newest-first")) == [5 * HOUR, 30, 20]
    assert seconds(search(hunted, BAD, "--table", "AWS_*")) == [20, 30, 5 * HOUR]


def test_a_result_says_what_it_may_lack(hunted):
    def notes(*arguments):
        return hunted.run("search", BAD, *arguments).stderr

    assert "--deep also looks" in notes() and "--deep also looks" in notes("--summary")
    assert notes("--deep", "--limit", "4") == ""
    assert "more events than the limit of 3" in notes("--limit", "3")
    assert "more events than the limit of 1" in notes("--limit", "1", "--table", "aws_vpcflow")


def test_ages_count_back_from_now(lake):
    now = datetime.now(UTC)
    ingest_calls(lake, [call(0, f"Call{days}", start=now - timedelta(days)) for days in (0.25, 3, 10)])
    ages = {"1h": 0, "12 hours ago": 1, "now-7d": 2, "2w": 3, "10y": 3}
    assert {age: len(search(lake, "raj", "--since", age)) for age in ages} == ages
    assert len(search(lake, "raj", "--until", "1d")) == 2


def test_whole_events_and_other_formats(hunted):
    (row,) = search(hunted, "mira", "--events")
    assert row["event"]["api"]["operation"] == "ListUsers"
    assert row["event"]["ts"] == row["ts"]
    table = list(csv.DictReader(io.StringIO(hunted.run("search", BAD, "--format", "csv").stdout)))
    assert seconds(table) == [1, 20, 30, 5 * HOUR]
    assert {"table": "logs.zeek_dns", "field": "query.hostname", "kind": "domain"} in search(
        hunted, "--fields"
    )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "nothing to search for"),
        (["10.0.0.256"], 2, "four numbers from 0 to 255"),
        (["10.0.0.0/33"], 2, "from 0 to 32 bits"),
        (["10.0.0.1-10.0.0.9"], 2, "as a CIDR"),
        (["2001:db8:::1"], 2, "not a valid IPv6"),
        ([MD5[1:]], 2, "31 hex digits"),
        (["192.0.2.7,192.0.2.8"], 2, "give each on its own"),
        (["evil*"], 2, "no wildcards"),
        ([""], 2, "no letter or digit"),
        ([BAD, "--since", "03/04/2026"], 2, "--since is not a time"),
        ([BAD, "--since", "7"], 2, "--since is not a time"),
        ([BAD, "--since", "1d", "--until", "2d"], 2, "range is empty"),
        ([BAD, "--summary", "--limit", "1"], 2, "only for the timeline"),
        ([BAD, "--table", "cloudtrail"], 1, "did you mean logs.aws_cloudtrail"),
        ([BAD, "--table", "okta*"], 1, "no table like logs.okta*"),
    ],
)
def test_mistakes_are_named(hunted, arguments, status, message):
    done = hunted.run("search", *arguments, status=status)
    assert message in done.stderr
    assert not done.stdout


def test_the_index_and_the_range_skip_files(hunted):
    def files(*arguments):
        stats = search_stats(hunted, "--table", "aws_vpcflow", *arguments)
        assert stats["files_total"] == 8
        return stats["files_scanned"]

    assert files(BAD) == files(BAD, "--summary") == 2
    assert files("198.51.100.4/30") == 4
    assert files("evil.example", MD5, "mira", "http://evil.example/a") == 0
    assert files(BAD, "--deep") == 8
    assert files(BAD, "--deep", "--until", time_at(HOUR)) == 1


def test_tables_of_any_shape(lake):
    lake.sql("""
        CREATE DATABASE c;
        CREATE TABLE c.plain AS SELECT TIMESTAMP '2026-01-02' AS "seen at",
          '192.0.2.7' AS "o'd"" one", 5 AS n;
        CREATE TABLE c.nested AS SELECT DATE '2026-01-01' AS day, MAP {'k': 'from 192.0.2.8'} AS tags,
          [{hops: [{ip: '192.0.2.1'}, {ip: NULL}, {ip: '192.0.2.7'}]}, NULL] AS routes;
        CREATE TABLE c.undated AS SELECT NULL::TIMESTAMPTZ AS ts, '192.0.2.7' AS ip;
        CREATE TABLE c.timeless AS SELECT '192.0.2.7' AS ip;
        CREATE TABLE c.empty (ts timestamp, ip string);
        CREATE VIEW c.again AS FROM c.plain;
        INSERT INTO c.plain VALUES ('2026-01-03', '192.0.2.7', 6); DELETE FROM c.plain WHERE n = 6""")
    assert [(row["table"], row["ts"], row["fields"]) for row in search(lake, "192.0.2.7")] == [
        ("c.nested", "2026-01-01T00:00:00Z", {"routes.hops.ip": ["192.0.2.7"]}),
        ("c.plain", "2026-01-02T00:00:00Z", {"o'd\" one": "192.0.2.7"}),
        ("c.undated", None, {"ip": "192.0.2.7"}),
    ]
    assert counts(lake, "192.0.2.7", "192.0.2.8", "--deep") == {"192.0.2.7": 3, "192.0.2.8": 1}
    assert counts(lake, "192.0.2.7", "--since", "2026-01-01T00:00:01Z") == {"192.0.2.7": 1}
    assert "c.again (a view), c.timeless (no time column)" in lake.run("search", "192.0.2.7").stderr
    assert "cannot be searched" in lake.run("search", "192.0.2.7", "--table", "c.timeless", status=1).stderr


def test_uuids_and_quarantined_records(lake):
    guid = "01234567-89ab-cdef-0123-456789abcdef"
    lake.ingest("aws_vpcflow", "-", stdin=flow(0, "192.0.2.7") + b"caf\xe9 192.0.2.99\n", status=3)
    lake.sql(f"CREATE TABLE logs.t AS SELECT now() AS ts, '{guid}'::UUID AS job, 'a.example' AS host")
    assert counts(lake, guid.upper(), "192.0.2.99") == {guid.upper(): 1, "192.0.2.99": 0}
    assert counts(lake, "192.0.2.99", "--deep", "--table", "system.quarantine") == {"192.0.2.99": 1}


def test_words_addresses_and_domains_in_a_word_index(lake):
    messages = [
        "Failed password for root from 192.0.2.7 port 22",
        "password failed for 192.0.2.70; see https://a.evil.example/x.",
        "peer [2001:0db8::0007]:22 closed",
    ]
    lake.sql("""CREATE TABLE notes (ts timestamp, message string) PARTITIONED BY (day(ts))
                TBLPROPERTIES ('tarn.index.enabled' = 'true', 'tarn.index.words' = 'message')""")
    lake.sql(
        "INSERT INTO notes VALUES " + ",".join(f"('2026-01-0{n + 1}', '{m}')" for n, m in enumerate(messages))
    )
    expected = {
        "failed password": 1,
        "pass": 0,
        "root": 1,
        "192.0.2.7": 1,
        "192.0.2.0/24": 2,
        "192.0.0.0/2": 2,
        "evil.example": 1,
        "vil.example": 0,
        "2001:db8::7": 1,
    }
    assert {value: counts(lake, value)[value] for value in expected} == expected
    assert (
        search_stats(lake, "root")["files_scanned"]
        == search_stats(lake, "evil.example")["files_scanned"]
        == 1
    )


def test_a_column_is_left_unread_only_if_the_index_knows_every_file(lake):
    lake.sql("""CREATE TABLE t (ts timestamp, src_ip string, dst_ip string)
                TBLPROPERTIES ('tarn.index.enabled' = 'true');
                INSERT INTO t VALUES ('2026-01-01', '192.0.2.7', '10.0.0.1')""")
    assert counts(lake, "192.0.2.7") == {"192.0.2.7": 1}
    read = "SELECT columns FROM system.audit WHERE action = 'search' AND outcome = 'succeeded'"
    assert lake.value(read) == ["logs.t.src_ip", "logs.t.ts"]
    lake.sql("""ALTER TABLE t SET TBLPROPERTIES ('tarn.index.enabled' = 'false');
                INSERT INTO t VALUES ('2026-01-02', '10.0.0.1', '192.0.2.7');
                ALTER TABLE t SET TBLPROPERTIES ('tarn.index.enabled' = 'true')""")
    assert counts(lake, "192.0.2.7") == {"192.0.2.7": 2}


def test_a_timeline_that_outgrows_its_memory_stays_in_order(lake):
    rows = 12_000
    lake.sql(f"""CREATE TABLE wide AS SELECT to_timestamp(1767225600 + i * 7919 % {rows}) AS ts,
                 '10.1.' || i % 200 || '.1' AS ip, repeat('x', 6000) AS filler FROM range({rows}) r(i)""")
    times = [row["ts"] for row in search(lake, "10.1.0.0/16", "--events")]
    assert times == sorted(set(times))
    assert len(times) == rows


def test_a_damaged_table_is_named_and_the_others_are_searched(hunted, tmp_path):
    lake = Lake(shutil.copytree(hunted.path, tmp_path / "lake"))
    for file in Path(lake.metadata_location("aws_vpcflow")).parents[1].rglob("*.parquet"):
        file.write_bytes(b"")
    done = lake.run("search", BAD, "--format", "csv", status=3)
    assert "events may be missing: logs.aws_vpcflow could not be read" in done.stderr
    assert seconds(csv.DictReader(io.StringIO(done.stdout))) == [1, 20]


def test_a_search_is_one_audited_statement(lake):
    ingest_calls(lake, [call(0, "ListUsers")])
    search(lake, "192.0.2[.]10", "--since", "2026-01-01")
    assert lake.sql(
        "SELECT statement, tables, row_count FROM system.audit"
        " WHERE action = 'search' AND outcome = 'succeeded'"
    ) == [
        {
            "statement": "search --since 2026-01-01T00:00:00Z 192.0.2.10",
            "tables": ["logs.aws_cloudtrail"],
            "row_count": 1,
        }
    ]
    assert "PERMISSION_DENIED" in lake.refusal("SELECT tarn_search_matches(0, '', 'a')")


def test_a_server_answers_as_the_folder_does(hunted, tmp_path):
    hunted.sql("CREATE USER raj; GRANT POLICY query TO raj; GRANT SELECT ON DATABASE logs TO raj")
    (tmp_path / "list.txt").write_text(f"{BAD}\n10.0.0.256\n")
    with serving(hunted) as server:
        remote = server.cli("raj")
        for arguments in (
            ["evil.example", "--events", "--newest-first", "--limit", "3", "--since", "2026-01-01"],
            ["--file", tmp_path / "list.txt", "--summary", "--format", "csv", "--deep"],
            ["--fields", "--table", "zeek_dns"],
            ["10.0.0.256"],
        ):
            here, there = (each.run("search", *arguments, status=None) for each in (hunted, remote))
            assert (there.returncode, there.stdout, there.stderr) == (
                here.returncode,
                here.stdout,
                here.stderr,
            )
        client = server.client("raj")
        answer = client.post("/api/v1/search", json={"values": [BAD], "tables": ["aws_vpcflow"]}).json()
        assert [dict(zip(answer["columns"], row, strict=True)) for row in answer["rows"]] == search(
            hunted, BAD, "--table", "aws_vpcflow"
        )
        assert answer["stats"]["files_scanned"] == 2
        assert client.post("/api/v1/search", json={"values": [BAD], "view": "all"}).status_code == 400
