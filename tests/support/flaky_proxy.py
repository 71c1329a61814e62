"""An HTTP proxy on loopback that fails requests to MinIO in the ways that S3 and networks do."""

import enum
import http.client
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Fault(enum.Enum):
    SLOW_DOWN = (503, "SlowDown")
    INTERNAL_ERROR = (500, "InternalError")
    LOST_REQUEST = "the connection closes before the store sees the request"
    LOST_RESPONSE = "the store acts, and the connection closes before its answer"
    CUT_RESPONSE = "the connection closes halfway through the answer's body"


class Request(NamedTuple):
    method: str
    target: str
    byte_range: str


# Chooses by the request, and by how often the same one has come, this time included.
type Plan = Callable[[Request, int], Fault | None]


class FlakyProxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, store_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.store_port = store_port
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.plan: Plan = lambda _request, _attempt: None
        self.attempts: Counter[Request] = Counter()
        self.failed: list[Request] = []
        self._lock = threading.Lock()

    def fault_for(self, request: Request) -> Fault | None:
        with self._lock:
            self.attempts[request] += 1
            fault = self.plan(request, self.attempts[request])
            if fault:
                self.failed.append(request)
            return fault


@contextmanager
def running_proxy(store_port: int) -> Iterator[FlakyProxy]:
    with FlakyProxy(store_port) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: FlakyProxy

    def relay(self) -> None:
        body = self._read_body()
        fault = self.server.fault_for(Request(self.command, self.path, self.headers.get("Range", "")))
        if fault in (Fault.SLOW_DOWN, Fault.INTERNAL_ERROR):
            status, code = fault.value
            error = f"<Error><Code>{code}</Code><Message>Injected</Message></Error>".encode()
            self._answer(status, [("Content-Type", "application/xml")], error, len(error))
            return
        if fault:
            self.close_connection = True
        if fault is Fault.LOST_REQUEST:
            return
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.store_port)) as store:
            # Host and the rest pass unchanged, because the signature covers them.
            store.request(self.command, self.path, body or None, dict(self.headers))
            response = store.getresponse()
            content = response.read()
        if fault is Fault.LOST_RESPONSE:
            return
        framing = ("content-length", "transfer-encoding", "connection")
        headers = [(name, value) for name, value in response.getheaders() if name.lower() not in framing]
        length = int(response.getheader("Content-Length", len(content)))
        sent = content[: len(content) // 2] if fault is Fault.CUT_RESPONSE else content
        self._answer(response.status, headers, sent, length)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def _read_body(self) -> bytes:
        """As sent, with the framing of a chunked body."""
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while True:
            line = self.rfile.readline()
            size = int(line.split(b";")[0], 16)
            body += line + self.rfile.read(size + 2)
            if size == 0:
                return body

    def _answer(self, status: int, headers: list[tuple[str, str]], content: bytes, length: int) -> None:
        self.send_response_only(status)
        for name, value in [*headers, ("Content-Length", str(length))]:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
