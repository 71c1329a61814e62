"""POST /api/v1/ingest/SOURCE: what it stores, what it refuses, and who may."""

import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import zstandard

from support.lake import Lake
from support.pushing import CLOUDTRAIL, NUMBERS, event, events, flow, metric, numbers_in, with_principals
from support.server import Client, eventually, serving

MIB = 2**20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("push") / "lake")
    lake.configure(limits={"http_body": "1MB"}, push={"memory": "1MB", "batch_age": "200ms"})
    with serving(with_principals(lake)) as server:
        yield server


@pytest.fixture(scope="module")
def shipper(server):
    return server.client("shipper")


@pytest.fixture(scope="module")
def reader(server):
    return server.client("reader")


def stored(reader, first):
    """Each test has a hundred numbers."""
    return [number - first for number in numbers_in(reader) if first <= number < first + 100]


def counts(response):
    assert response.status_code == 200, response.text
    return {name: n for name, n in response.json().items() if isinstance(n, int) and n}


def test_every_form_of_a_file_can_be_queried_once_it_is_acknowledged(shipper, reader):
    bodies = [
        events([0, 1]),
        gzip.compress(events([2])) + gzip.compress(events([3])),
        zstandard.compress(events([4, 5])),
        f'{{"Records": [{event(6)}, {event(7)}]}}'.encode(),
        iter([events([8]), event(9).encode()]),
    ]
    for place, body in enumerate(bodies):
        headers = {"Content-Encoding": "gzip"} if place == 1 else {}
        assert counts(shipper.post(CLOUDTRAIL, data=body, headers=headers)) == {"records": 2, "stored": 2}
        assert stored(reader, 0) == list(range(2 * place + 2))
    assert counts(shipper.post(CLOUDTRAIL, data=b"")) == {}


def test_a_pushed_event_is_the_row_that_a_file_gives(shipper, reader, server, lake):
    lake.ingest("aws_cloudtrail", "-", stdin=events([100]))
    shipper.post(CLOUDTRAIL, data=events([100]))
    query = "SELECT * FROM aws_cloudtrail WHERE metadata.uid = '100'"
    assert server.lake.sql(query) == lake.sql(query) != []


def test_delimited_logs_go_by_their_header_or_by_fields(shipper, reader):
    route = "/api/v1/ingest/aws_vpcflow"
    shipper.post(route, data=flow(1))
    shipper.post(route, data="bytes start\n2 1767225600\n")
    shipper.post(route, params={"fields": "start bytes"}, data="1767225600 3")
    assert numbers_in(reader, "SELECT traffic.bytes FROM aws_vpcflow") == [1, 2, 3]
    assert shipper.post(CLOUDTRAIL, params={"fields": "a b"}, data=events([150])).status_code == 400


def test_a_bad_record_goes_to_quarantine_and_its_neighbours_are_stored(shipper, reader):
    response = shipper.post(CLOUDTRAIL, data=events([200]) + b'{"broken": \xff\n' + events([201]))
    assert counts(response) == {"records": 3, "stored": 2, "quarantined": 1}
    assert response.json()["quarantine_reasons"] == [{"reason": "the record is not valid JSON", "records": 1}]
    assert stored(reader, 200) == [0, 1]
    assert reader.sql(
        "SELECT file, line FROM system.quarantine WHERE contains(hex(original), hex('broken'))"
    ) == [{"file": "http:shipper", "line": 2}]


def test_a_key_stores_its_body_once(server, shipper, reader):
    def post(client, numbers):
        with Client(server.url, client.token) as own:
            return own.post(CLOUDTRAIL, data=events(numbers), headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(6) as pool:
        replies = [counts(reply) for reply in pool.map(lambda _: post(shipper, [300, 301]), range(6))]
    assert replies.count({"records": 2, "stored": 2}) == 1
    assert replies.count({"records": 2, "duplicates": 2}) == 5
    assert post(shipper, [302]).status_code == 409

    server.lake.sql(
        "CREATE USER other; GRANT POLICY ingest TO other; GRANT INSERT ON aws_cloudtrail TO other"
    )
    assert counts(post(server.client("other"), [303]))["stored"] == 1
    for _ in range(2):
        shipper.post(CLOUDTRAIL, data=events([304]))
    assert stored(reader, 300) == [0, 1, 3, 4, 4]


@pytest.mark.parametrize(
    ("body", "headers", "status", "words"),
    [
        (events([400]) + b" " * MIB, {}, 413, "limits.http_body"),
        (gzip.compress(events([400]) + b" " * MIB), {}, 413, "decompressed"),
        (gzip.compress(events([400, 401]))[:-9], {}, 400, "gzip"),
        (events([400]), {"Content-Encoding": "br"}, 415, "Content-Encoding"),
        (events([400]), {"Idempotency-Key": "k" * 256}, 400, "255"),
    ],
    ids=["long", "long inside", "cut short", "encoding", "key"],
)
def test_a_refused_body_leaves_nothing(shipper, reader, body, headers, status, words):
    response = shipper.post(CLOUDTRAIL, data=body, headers=headers)
    assert (response.status_code, words in response.text) == (status, True), response.text
    assert stored(reader, 400) == []
    assert metric(reader, "tarn_push_memory_bytes") == 0


def test_an_unknown_source_is_not_found(shipper):
    response = shipper.post("/api/v1/ingest/cloudtrail", data=b"{}")
    assert response.status_code == 404
    assert "aws_cloudtrail" in response.json()["error"]["hint"]


def test_overload_gets_429_and_a_body_that_breaks_off_is_not_stored(server, shipper, reader):
    with socket.create_connection(("127.0.0.1", server.port)) as slow:
        head = f"POST {CLOUDTRAIL} HTTP/1.1\r\nContent-Length: {MIB}\r\n"
        head += f"Authorization: Bearer {shipper.token}\r\n\r\n"
        slow.sendall(head.encode() + events([500]) + b" " * 65536)
        eventually(lambda: metric(reader, "tarn_push_memory_bytes") == MIB)
        response = shipper.post(CLOUDTRAIL, data=events([501]))
        assert (response.status_code, response.headers["Retry-After"]) == (429, "1")
        assert "push.memory" in response.text
        assert metric(reader, "tarn_ingest_lag_seconds", source="aws_cloudtrail", input="http") > 0
    eventually(lambda: metric(reader, "tarn_push_memory_bytes") == 0)
    assert metric(reader, "tarn_ingest_lag_seconds") == 0
    assert counts(shipper.post(CLOUDTRAIL, data=events([501])))["stored"] == 1
    assert stored(reader, 500) == [1]


def test_senders_share_commits_and_each_gets_its_own_counts(server, shipper, reader):
    def post(number):
        with Client(server.url, shipper.token) as own:
            return counts(own.post(CLOUDTRAIL, data=events([number]) + b"junk\n" * (number % 3)))

    def totals():
        snapshots = reader.value('SELECT count(*) FROM "aws_cloudtrail$snapshots"')
        return snapshots, metric(reader, "tarn_ingest_records_total", input="http", outcome="stored")

    post(600)
    snapshots, records = totals()
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(post, range(601, 641)))
    assert [reply.get("quarantined", 0) for reply in replies] == [n % 3 for n in range(601, 641)]
    assert stored(reader, 600) == list(range(41))
    assert totals()[0] < snapshots + 40 and totals()[1] == records + 40


def test_it_takes_the_policy_and_the_grant_and_refusals_are_audited(server, reader):
    server.lake.sql(
        """CREATE USER no_grant; GRANT POLICY ingest TO no_grant;
           CREATE USER no_policy; GRANT POLICY query TO no_policy;
           GRANT INSERT ON DATABASE logs TO no_policy"""
    )
    envelope = json.dumps({"sourcetype": "aws_cloudtrail", "event": event(700)})
    assert server.client(None).post(CLOUDTRAIL, data=events([700])).status_code == 401
    for name in ("no_grant", "no_policy"):
        client = server.client(name)
        for route, body in [
            (CLOUDTRAIL, events([700])),
            (f"{CLOUDTRAIL}/uploads", b""),
            (f"{CLOUDTRAIL}/files", b"{}"),
            ("/services/collector/event", envelope),
        ]:
            assert client.post(route, data=body).status_code == 403, (name, route)
        audit = f"SELECT action, outcome FROM system.audit WHERE principal = '{name}'"
        assert server.lake.sql(audit) == [{"action": "ingest", "outcome": "denied"}] * 4
    assert stored(reader, 700) == []


def test_a_revoked_grant_holds_from_the_next_request_and_what_was_stored_is_audited(lake):
    with serving(with_principals(lake)) as server:
        shipper = server.client("shipper")
        for numbers in ([1, 2], [3]):
            shipper.post(CLOUDTRAIL, data=events(numbers))
        lake.sql("REVOKE INSERT ON DATABASE logs FROM shipper")
        assert shipper.post(CLOUDTRAIL, data=events([4])).status_code == 403
    assert sorted(lake.column(NUMBERS)) == [1, 2, 3]
    audit = (
        "SELECT outcome, row_count, statement FROM system.audit WHERE principal = 'shipper' ORDER BY sequence"
    )
    assert [tuple(row.values()) for row in lake.sql(audit)] == [
        ("started", None, "aws_cloudtrail by http"),
        ("denied", None, "aws_cloudtrail by http"),
        ("succeeded", 3, "aws_cloudtrail by http: 2 requests taken, 0 turned away"),
    ]


@pytest.mark.parametrize(
    ("push", "words"),
    [
        ({"keep_raw": "a while"}, "forever"),
        ({"hec": {"default": "nothing"}}, "no such source"),
        ({"hec": {"default": {"source": "aws_waf", "fields": "a b"}}}, "fields"),
        ({"hec": {"indexes": {"flows": {"source": "aws_vpcflow", "fields": "a b"}}}}, "fields"),
        ({"syslog": {"source": "aws_waf"}}, "tcp or udp"),
        ({"syslog": {"source": "aws_waf", "tcp": 0, "fields": "a b"}}, "fields"),
        ({"kafka": {"source": "aws_waf"}}, "brokers and topics"),
    ],
)
def test_a_wrong_setting_keeps_the_server_from_starting(lake, push, words):
    done = lake.configure(push=push).run("serve", "--listen", "127.0.0.1:0", status=None)
    assert done.returncode != 0 and words in done.stderr
