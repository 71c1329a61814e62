"""Requests that share a connection."""

import select
import socket
from contextlib import closing
from http.client import HTTPResponse
from pathlib import Path

import pytest

from support.lake import Lake
from support.server import serving

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("connections") / "lake")
    lake.sql("CREATE USER reader; GRANT POLICY query, ingest TO reader; GRANT ALL ON DATABASE logs TO reader")
    with serving(lake) as running:
        yield running


@pytest.fixture
def connection(server):
    # Shorter than the minute after which the server gives up on a body.
    with socket.create_connection(("127.0.0.1", server.port), timeout=50) as opened:
        yield opened


def head(server, route, *headers):
    lines = [
        f"{route} HTTP/1.1",
        "Host: localhost",
        f"Authorization: Bearer {server.token('reader')}",
        *headers,
    ]
    return ("\r\n".join(lines) + "\r\n\r\n").encode()


def reply_on(connection):
    with closing(HTTPResponse(connection)) as reply:
        reply.begin()
        reply.read()
        return reply


@pytest.mark.parametrize(
    ("framing", "body"),
    [("Content-Length: 2", b"{}"), ("Transfer-Encoding: chunked", b"2\r\n{}\r\n0\r\n\r\n")],
)
def test_a_body_that_its_route_ignores_does_not_take_the_next_request(server, connection, framing, body):
    connection.sendall(head(server, "POST /api/v1/session", framing))
    if select.select([connection], [], [], 0.5)[0]:
        # What a busy server would find: the body, and behind it the request that its reply set off.
        assert reply_on(connection).status == 201
        connection.sendall(body + HEALTH)
    else:
        connection.sendall(body)
        assert reply_on(connection).status == 201
        connection.sendall(HEALTH)
    assert reply_on(connection).status == 200


def test_a_request_with_no_length_has_no_body(server, connection):
    connection.sendall(head(server, "POST /api/v1/session"))
    assert reply_on(connection).status == 201
    connection.sendall(HEALTH)
    assert reply_on(connection).status == 200


def test_logs_with_no_length_are_not_acknowledged(server, connection):
    connection.sendall(head(server, "POST /api/v1/ingest/aws_cloudtrail") + b"{}")
    assert reply_on(connection).status == 411


def test_the_body_of_a_websockets_request_is_no_request(server, connection):
    upgrade = ["Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Version: 13"]
    upgrade += [f"Sec-WebSocket-Key: {'A' * 22}==", f"Content-Length: {len(HEALTH)}"]
    connection.sendall(head(server, "GET /healthz", *upgrade))
    assert reply_on(connection).status == 200
    connection.sendall(HEALTH)
    assert not select.select([connection], [], [], 0.5)[0]


def test_a_body_in_an_unknown_coding_is_not_taken_for_an_empty_one(server, connection):
    connection.sendall(head(server, "POST /api/v1/session", "Transfer-Encoding: gzip, chunked"))
    assert reply_on(connection).status == 501


def test_the_body_of_a_get_is_not_held(server, connection):
    def peak():
        return (
            int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
        )

    size, before = 200 * 2**20, peak()
    connection.sendall(head(server, "GET /healthz", f"Content-Length: {size}"))
    connection.sendall(bytes(size))
    reply = reply_on(connection)
    assert (reply.status, reply.will_close) == (200, True)
    assert peak() - before < size / 2
