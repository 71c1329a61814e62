"""A server whose clients all send at once."""

import http.client
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from support.server import serving

SENDERS = 32
SECONDS = 12


def test_watching_for_clients_that_hang_up_stalls_no_request(lake):
    """A look at a socket whose last bytes a handler has just read would wait 60 s for more."""
    lake.sql("CREATE USER raj; GRANT POLICY query TO raj")
    with serving(lake) as server:
        headers = {"Authorization": f"Bearer {server.token('raj')}"}
        body, until = b"?" * 200_000, time.monotonic() + SECONDS

        def send():
            answered = 0
            while time.monotonic() < until:
                connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
                # A shipper connects again. A stall is a TimeoutError, which is no ConnectionError.
                with closing(connection), suppress(ConnectionError):
                    while time.monotonic() < until:
                        connection.request("POST", "/api/v1/query", body, headers)
                        response = connection.getresponse()
                        assert response.status == 400 and b"not JSON" in response.read()
                        answered += 1
            return answered

        with ThreadPoolExecutor(SENDERS) as pool:
            assert all(pool.map(lambda _: send(), range(SENDERS)))
