"""Formats whose lines name their own fields, or match patterns."""

import json
import re
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from sources.own_source import define, refusals, stored
from support.lake import REPOSITORY

T1, T2, T3 = (f"2026-03-01T09:00:0{second}Z" for second in range(1, 4))


def ingest(lake, format_, text, status=0, **columns):
    define(lake, format_, **columns)
    return lake.ingest("own", "-", stdin=text.encode(), status=status)


@pytest.mark.parametrize(
    ("format_", "line", "fields"),
    [
        ({}, rf'time={T1} a="x \"y\" \\ C:\temp" b=' + "'c=d e' f=", {"a": r'x "y" \ C:\temp', "b": "c=d e"}),
        ({}, "time=2026-03-01 09:00:01 a=go to /x?y=z  b=1", {"a": "go to /x?y=z", "b": "1"}),
        (
            {},
            f'INFO app time={T1} a=1 a=2 b="open',
            {"_text": "INFO app", "a": "1", "a_2": "2", "b": '"open'},
        ),
        ({"separator": ";", "assign": ":"}, f'time: {T1}; a b: "x;y" ;; c:d', {"a b": "x;y", "c": "d"}),
        ({}, f"time={T1} a=1 a=2 a_2=3", {"a": "1", "a_2": "2", "a_2_2": "3"}),
        ({}, f"time={T1} a_2=1 a=2 a=3", {"a_2": "1", "a": "2", "a_2_2": "3"}),
        ({"separator": "\t", "absent": "-"}, f"time={T1}\ta=x y=z\tb=-", {"a": "x y=z"}),
        (
            {"patterns": r"^%{TIMESTAMP_ISO8601:time} \[%{WORD:level}\]"},
            f"{T1} [a] b=c",
            {"level": "a", "b": "c"},
        ),
        (
            {"syslog_header": True},
            f"<14>Mar  1 09:00:00 fw time={T1} a=b",
            {"syslog.facility": "user", "syslog.severity": "info", "syslog.timestamp": "Mar  1 09:00:00"}
            | {"syslog.hostname": "fw", "a": "b"},
        ),
    ],
)
def test_pairs(lake, format_, line, fields):
    ingest(lake, {"type": "kv"} | format_, f"\ufeff{line}\r\n\r\n")
    assert stored(lake) == [fields]


def test_lines_without_pairs_or_with_too_many_are_quarantined(lake):
    ingest(lake, {"type": "kv"}, f"just words\ntime={T1} {'a=1 ' * 100_000}\ntime={T2}\n", status=3)
    assert refusals(lake) == {
        1: "the line has no pair such as name=value",
        2: "the line has more than 2,048 fields",
    }


def test_the_first_pattern_that_is_found_names_the_fields(lake):
    patterns = [
        r"^%{TIMESTAMP_ISO8601:time} (login|logon) [(](?<user.name>\w+)\) (?:%{IP:from}|<(?P<from>\w+)>)",
        {"name": "ticket", "match": "%{TIMESTAMP_ISO8601:time} %{TICKET:[ticket][id]:int}"},
    ]
    text = f"{T1} login (alice) 2001:db8::7 twice\n{T2} logon (bob) <tty>\n> {T3} T-7\nother\n"
    format_ = {"type": "regex", "grok": {"TICKET": "T-%{INT}"}, "patterns": patterns}
    ingest(lake, format_, text, status=3, kind="_pattern")
    assert stored(lake) == [
        {"user.name": "alice", "from": "2001:db8::7", "_after": "twice"},
        {"user.name": "bob", "from": "tty"},
        {"kind": "ticket", "ticket.id": "T-7", "_before": ">"},
    ]
    assert refusals(lake) == {4: "the line matches none of this source's patterns"}


EXAMPLES = {
    "WORD USER USERNAME NOTSPACE DATA GREEDYDATA HOSTNAME IPORHOST SYSLOGHOST PROG": "web_1",
    "INT POSINT NONNEGINT MONTHNUM MONTHDAY HOUR MINUTE SECOND YEAR": "12",
    "NUMBER BASE10NUM": "-1.5",
    "BASE16NUM": "0x1F",
    "SPACE": "\t",
    "QS QUOTEDSTRING": r'"a \" b"',
    "INQUOTES": r"a \" b",
    "UUID": "123e4567-e89b-12d3-a456-426614174000",
    "LOGLEVEL": "Warning",
    "EMAILADDRESS HTTPDUSER": "a.b+c@example.com",
    "IPV4": "192.0.2.7",
    "IP IPV6": "::ffff:192.0.2.7",
    "HOSTPORT URIHOST": "example.com:80",
    "MAC": "00:00:5e:00:53:01",
    "PATH WINPATH": r"C:\Program Files\a.exe",
    "UNIXPATH URIPATH TTY": "/dev/pts/0",
    "URI": "https://example.com/a?b",
    "URIPROTO": "https",
    "URIPARAM": "?a=b",
    "URIPATHPARAM": "/a?b",
    "TIMESTAMP_ISO8601": "2026-03-01 09:00:00,5+01:00",
    "HTTPDATE": "01/Mar/2026:09:00:00 +0000",
    "SYSLOGTIMESTAMP": "Mar  1 09:00:00",
    "DATESTAMP": "03/31/2026 09:00",
    "DATE DATE_EU": "31.03.2026",
    "DATE_US": "03/31/26",
    "TIME": "9:00:01.5",
    "MONTH": "March",
    "DAY": "Sun",
    "TZ": "CEST",
    "ISO8601_TIMEZONE": "-0500",
    "SYSLOGPROG": "postfix/smtpd[7]",
    "SYSLOGBASE": "Mar  1 09:00:00 web-1 app[7]:",
    "COMMONAPACHELOG": '::1 - - [01/Mar/2026:09:00:00 +0000] "GET / HTTP/1.1" 200 -',
    "COMBINEDAPACHELOG": '::1 - - [01/Mar/2026:09:00:00 +0000] "-" 400 0 "-" "a b"',
}


def test_each_documented_grok_pattern_takes_its_example(lake):
    examples = {name: text for names, text in EXAMPLES.items() for name in names.split()}
    library = (
        (REPOSITORY / "docs/source-formats.md").read_text().partition("| Library |")[2].partition("\n\n")[0]
    )
    assert set(re.findall(r"`(\w+)`", library)) == set(examples)
    patterns = [f"^(?P<time>\\S+) (?P<name>{name}) <%{{{name}:value}}>$" for name in examples]
    text = "".join(f"{T1} {name} <{text}>\n" for name, text in examples.items())
    ingest(lake, {"type": "regex", "patterns": patterns}, text)
    assert {row["name"]: row["value"] for row in stored(lake)} == examples


@pytest.mark.parametrize(
    ("format_", "said"),
    [
        ({"type": "regex"}, "needs 'patterns'"),
        ({"type": "regex", "patterns": ["%{IPADDR}%{GREEDYDAT}"]}, "unknown grok pattern 'IPADDR'"),
        ({"type": "regex", "patterns": ["(a"]}, "missing )"),
        ({"type": "regex", "patterns": ["(?<!a)b"]}, "no look-around"),
        ({"type": "regex", "patterns": ["%{A}"], "grok": {"A": "%{B}", "B": "%{A}"}}, "A refers to itself"),
        (
            {"type": "regex", "patterns": ["%{A0}"]}
            | {"grok": {f"A{n}": f"%{{A{n + 1}}}" * 2 for n in range(60)} | {"A60": "a"}},
            "more than 256 KiB",
        ),
        ({"type": "csv", "patterns": ["a"]}, "not for this type"),
        ({"type": "csv", "separator": ";;"}, "one character"),
        ({"type": "csv", "layouts": [{"name": "a", "fields": ["b"], "when": {"c": "d"}}]}, "own fields"),
    ],
)
def test_a_wrong_format_is_reported_with_its_line(lake, format_, said):
    define(lake, format_)
    error = lake.run("ingest", "own", "-", stdin=b"x\n", status=None).stderr
    assert re.search(r"own\.yml:\d+: ", error)
    assert said in error


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_json_and_lines_share_a_source_and_a_file(lake, order):
    lines = [json.dumps({"time": T1, "alert": {"id": 1}}), f"[{T2}] rule 2", json.dumps({"time": T3})]
    format_ = {"type": "json", "patterns": [r"^\[%{DATA:time}\] rule %{INT:alert.id}"]}
    ingest(lake, format_, "\n".join(lines[at] for at in order), rule={"from": "alert.id", "type": "int"})
    assert stored(lake) == [{"rule": 1}, {"rule": 2}, {}]


def test_parquet_reaches_into_structs(lake, tmp_path):
    time = datetime(2026, 3, 1, tzinfo=UTC)
    pq.write_table(pa.table({"time": [time], "user": [{"name": "alice", "id": 7}]}), tmp_path / "a.parquet")
    define(lake, {"type": "parquet"}, who="user.name")
    lake.ingest("own", tmp_path / "a.parquet")
    assert stored(lake) == [{"who": "alice", "user": {"id": 7}}]


def test_an_inventory_folder_gives_only_its_objects(lake, tmp_path):
    (folder := tmp_path / "inventory").mkdir()
    manifest = {"sourceBucket": "example-bucket", "files": [{"key": "data/a.csv.gz"}]}
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2))
    (folder / "manifest.checksum").write_text("0123456789abcdef" * 2)
    (folder / "symlink.txt").write_text("s3://example-bucket/data/a.csv.gz\n")
    (folder / "a.csv").write_text('"example-bucket","a+b%2B","1","2026-03-01T09:00:00.000Z"\n')
    time = datetime(2026, 3, 2, tzinfo=UTC)
    objects = {"bucket": ["example-bucket"], "key": ["a+b%2B"], "size": [1], "last_modified_date": [time]}
    pq.write_table(pa.table(objects), folder / "a.parquet")
    summary = lake.ingest("aws_s3inventory", folder)
    assert (summary["records"], summary["skipped_files"]) == (2, 3)
    assert lake.column("SELECT databucket.file.path FROM aws_s3inventory ORDER BY ts") == ["a b+", "a+b%2B"]


def test_an_inventory_is_read_by_its_manifests_schema(lake):
    row = b'"example-bucket","a+b","2026-03-01T09:00:00.000Z","SSE-S3"\n'
    lake.ingest(
        "aws_s3inventory", "-", "--fields", "Bucket, Key, LastModifiedDate, EncryptionStatus", stdin=row
    )
    file = lake.value("SELECT databucket.file FROM aws_s3inventory")
    assert (file["path"], file["is_encrypted"]) == ("a b", True)


def test_syslog_takes_a_zone_a_year_and_more_patterns(lake):
    page = (REPOSITORY / "docs/sources/linux.md").read_text()
    (lake.path / "sources").mkdir(parents=True)
    (lake.path / "sources/syslog.yml").write_text(page.partition("```yaml\n")[2].partition("```")[0])
    text = "Mar  1 10:00:00 a backupd: saved 7 files\nMar 1 10:00:01 a su: (to root) bob on pts/0\n"
    lake.ingest("syslog", "-", stdin=text.encode())
    assert lake.sql("SELECT time, type_uid, unmapped ->> 'files' AS files FROM syslog ORDER BY ts") == [
        {"time": 1709283600000, "type_uid": 0, "files": "7"},
        {"time": 1709283601000, "type_uid": 300207, "files": None},
    ]


def test_the_documented_zone_of_palo_alto_leaves_a_time_that_has_its_own(lake):
    page = (REPOSITORY / "docs/sources/palo_alto.md").read_text()
    (lake.path / "sources").mkdir(parents=True)
    (lake.path / "sources/palo_alto.yml").write_text(page.partition("```yaml\n")[2].partition("```")[0])
    cases = yaml.safe_load((REPOSITORY / "tests/sources/cases/palo_alto.yml").read_text())["cases"]
    lake.ingest("palo_alto", "-", stdin=cases["traffic"]["input"].encode())
    assert lake.column("SELECT time FROM palo_alto ORDER BY ts") == [1772352000250, 1772377201000]


def test_the_documented_query_joins_the_records_of_an_audit_event(lake):
    text = "".join(
        f"type=SYSCALL msg=audit(1772355600.100:{serial}): arch=c000003e syscall=59 pid=9 auid=7\n"
        f'type=EXECVE msg=audit(1772355600.100:{serial}): argc=2 a0="id" a1="-{serial}"\n'
        for serial in (1, 2)
    )
    lake.ingest("auditd", "-", stdin=text.encode())
    query = (REPOSITORY / "docs/sources/linux.md").read_text().partition("```sql\n")[2].partition("```")[0]
    assert sorted((row["uid"], row["command"]) for row in lake.sql(query)) == [("7", "id -1"), ("7", "id -2")]
