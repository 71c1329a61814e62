"""A server whose clients all send at once."""

import http.client
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from support.server import serving

SENDERS = 32
SECONDS = 12


def test_no_request_is_stalled_or_dropped(lake):
    """A look at a socket whose last bytes a handler has just read would wait 60 s for more.

    Each refusal ends its connection, and those that have ended must not count towards the limit.
    """
    lake.sql("CREATE USER raj; GRANT POLICY query TO raj")
    lake.configure(server={"connections": 200})
    with serving(lake) as server:
        headers = {"Authorization": f"Bearer {server.token('raj')}"}
        body, until = b"?" * 200_000, time.monotonic() + SECONDS

        def send():
            answered = 0
            with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
                while time.monotonic() < until:
                    connection.request("POST", "/api/v1/query", body, headers)
                    response = connection.getresponse()
                    assert response.status == 400 and b"not JSON" in response.read()
                    answered += 1
            return answered

        with ThreadPoolExecutor(SENDERS) as pool:
            assert all(pool.map(lambda _: send(), range(SENDERS)))
