"""What an analyst pivots on is found without --deep, however a built-in source logs it."""

import pytest

from support.detect import call, ingest_calls, lines, time_at
from support.lake import Lake
from support.search import counts, ingest_zeek, search

GUID = "01234567-89ab-cdef-0123-456789abcdef"
MD5 = "0123456789abcdef" * 2
SHA1 = "abcdef0123" * 4
SHA256 = "fedcba9876543210" * 4
COLONS = bytes.fromhex(SHA1).hex(":")
ROLE = "arn:aws:iam::1:role/ops"


def windows(channel, event, **fields):
    return {"TimeCreated": time_at(event), "Hostname": "ws2", "Channel": channel, "EventID": event} | fields


def suricata(kind, **fields):
    ends = {"src_ip": "10.0.0.9", "dest_ip": "10.0.0.53"}
    return {"timestamp": time_at(0), "flow_id": 1, "event_type": kind} | ends | fields


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("logs") / "lake")
    sysmon = "Microsoft-Windows-Sysmon/Operational"
    answers = "type:  5 edge.cdn.example;" + "".join(f"::ffff:192.0.2.{n};" for n in range(1, 21))
    events = [
        windows(sysmon, 22, QueryName="a.example", QueryResults=answers, ProcessGuid=f"{{{GUID.upper()}}}"),
        windows(sysmon, 24, Hashes=f"MD5={MD5.upper()}"),
        windows("Security", 4624, TargetUserName="Mira", TargetDomainName="CORP"),
        windows("Security", 4625, TargetUserName="mira", TargetDomainName="LAB"),
        windows("Security", 4627, TargetUserName="noor", TargetUserSid="S-1-5-21-1-2-3-1104"),
        windows("Other", 21, Address="192.0.2.21", DestAddress="192.0.2.22"),
    ]
    lake.ingest("windows", "-", stdin=lines(events))
    session = {"type": "AssumedRole", "accountId": "1", "sessionContext": {"sessionIssuer": {"arn": ROLE}}}
    ingest_calls(
        lake,
        [
            call(0, "AssumeRole", responseElements={"credentials": {"accessKeyId": "ASIAEXAMPLE1"}}),
            call(1, "CreateAccessKey", responseElements={"accessKey": {"accessKeyId": "AKIAEXAMPLE2"}}),
            call(2, "RunInstances", responseElements={"instancesSet": {"items": [{"instanceId": "i-0ab"}]}}),
            call(
                3, "GetObject", userIdentity=session, requestID="r", requestParameters={"bucketName": "pay"}
            ),
            call(4, "GetUser", "f" * 64),
        ],
    )
    alert = {"alert": {"signature_id": 1}}
    events = [
        suricata("dns", dns={"type": "answer", "rrname": "a.example", "rdata": "192.0.2.30"}),
        suricata("alert", **alert, dns={"query": [{"rrname": "asked.example"}]}),
        suricata("alert", **alert, tls={"subject": "O=X, CN=*.named.example", "fingerprint": COLONS}),
    ]
    lake.ingest("suricata", "-", stdin=lines(events))
    ingest_zeek(lake, (0, "ssl", {"cert_chain_fps": [SHA256]}), (1, "dhcp", {"mac": "00:00:5e:00:53:01"}))
    message = "kernel: IN=eth0 SRC=192.0.2.40 DST=192.0.2.41 via [2001:db8::42]:25"
    lake.ingest("syslog", "-", stdin=f"{time_at(0)} gate {message}\n".encode())
    rule = {"Name": "ForwardTo", "Value": "smtp:out@drop.example"}
    event = {"CreationTime": time_at(0), "Id": "1", "Operation": "New-InboxRule", "Parameters": [rule]}
    lake.ingest("m365", "-", stdin=lines([event]))
    return lake


FOUND_ONCE = {
    "windows": ["cdn.example", "192.0.2.20", GUID, MD5, "corp\\mira", "noor", "S-1-5-21-1-2-3-1104",
                "192.0.2.21", "192.0.2.22"],
    "aws_cloudtrail": ["ASIAEXAMPLE1", "AKIAEXAMPLE2", "i-0ab", "pay", ROLE, "f" * 64],
    "suricata": ["192.0.2.30", "asked.example", "named.example", SHA1, COLONS.upper()],
    "zeek_ssl": [SHA256],
    "zeek_dhcp": ["00-00-5E-00-53-01"],
    "syslog": ["192.0.2.40", "192.0.2.41", "2001:db8::42"],
    "m365": ["drop.example"],
}  # fmt: skip


@pytest.mark.parametrize("table", FOUND_ONCE)
def test_each_is_found_alone_and_in_a_list(logs, table):
    values = FOUND_ONCE[table]
    assert [value for value in values if len(search(logs, value, "--table", table)) != 1] == []
    assert counts(logs, *values, "--table", table, "--deep") == dict.fromkeys(values, 1)


def test_an_account_is_found_only_in_its_domain(logs):
    assert list(counts(logs, "mira", "LAB\\mira", "other\\mira", "corp\\noor").values()) == [2, 1, 0, 0]


@pytest.mark.parametrize(
    ("table", "hidden", "value"),
    [
        ("windows", "user.domain", "corp\\mira"),
        ("windows", "user.name", "noor"),
        ("aws_cloudtrail", "api.request.data", "pay"),
        ("aws_cloudtrail", "api.response.data", "i-0ab"),
        ("syslog", "message", "192.0.2.40"),
    ],
)
def test_what_is_made_of_a_hidden_column_gives_no_hit(logs, table, hidden, value):
    name = "no_" + hidden.replace(".", "_")
    logs.sql(f"""CREATE USER {name}; GRANT POLICY query TO {name};
                 CREATE DATA FILTER {name} ON {table} COLUMNS EXCEPT ({hidden});
                 GRANT SELECT ON {table} USING FILTER {name} TO {name}""")
    assert counts(logs.acting_as(name), value, "--deep") == {value: 0}


def test_what_is_copied_for_search_stays_in_unmapped(logs):
    assert logs.column(
        "SELECT unmapped ->> 'TargetUserName' FROM windows WHERE metadata.event_code = '4627'"
    ) == ["noor"]
    assert logs.column("SELECT unmapped ->> '$.cert_chain_fps[0]' FROM zeek_ssl") == [SHA256]
