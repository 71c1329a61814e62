"""Requests that share a connection."""

import select
import socket
from contextlib import closing
from http.client import HTTPResponse

import pytest

from support.server import serving


def status_of_reply(connection):
    with closing(HTTPResponse(connection)) as reply:
        reply.begin()
        reply.read()
        return reply.status


@pytest.mark.parametrize(
    ("framing", "body"),
    [("Content-Length: 2", b"{}"), ("Transfer-Encoding: chunked", b"2\r\n{}\r\n0\r\n\r\n")],
)
def test_a_body_that_its_route_ignores_does_not_take_the_next_request_with_it(lake, framing, body):
    lake.sql("CREATE USER reader; GRANT POLICY query TO reader")
    health = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with serving(lake) as server, socket.create_connection(("127.0.0.1", server.port), 120) as connection:
        headers = f"Host: localhost\r\nAuthorization: Bearer {server.token('reader')}\r\n{framing}"
        connection.sendall(f"POST /api/v1/session HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        if select.select([connection], [], [], 0.5)[0]:
            # What a busy server would find: the body, and behind it the request that its reply set off.
            assert status_of_reply(connection) == 201
            connection.sendall(body + health)
        else:
            connection.sendall(body)
            assert status_of_reply(connection) == 201
            connection.sendall(health)
        assert status_of_reply(connection) == 200
