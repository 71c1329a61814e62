"""A proxy on loopback that breaks a connection to PostgreSQL at a commit, or at any message."""

import enum
import re
import select
import socket
import socketserver
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

COMMITTED = b"C\0\0\0\x0bCOMMIT\0"


class Loss(enum.Enum):
    REQUEST = "the server never hears of the commit"
    REPLY = "the server commits, and the client never hears of it"


class PostgresProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, server_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.server_port = server_port
        self.port: int = self.server_address[1]
        self.losses = 0
        self.messages: Counter[Loss] = Counter()
        self._only_commits = True
        self._plan: tuple[Loss, int] | None = None
        self._lock = threading.Lock()

    def lose(self, loss: Loss, after: int = 0, only_commits: bool = True) -> None:
        """Lets so many pass, and breaks the next."""
        self._only_commits = only_commits
        self._plan = (loss, after)

    def mend(self) -> None:
        self._plan = None

    def loses(self, loss: Loss, is_commit: bool) -> bool:
        with self._lock:
            self.messages[loss] += 1
            if self._plan is None or self._plan[0] is not loss or (self._only_commits and not is_commit):
                return False
            due = self._plan[1] == 0
            self._plan = None if due else (loss, self._plan[1] - 1)
            self.losses += due
            return due


class _Relay(socketserver.BaseRequestHandler):
    server: PostgresProxy

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", self.server.server_port)) as database, suppress(OSError):
            for side in (self.request, database):
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._relay(self.request, database)

    def _relay(self, client: socket.socket, database: socket.socket) -> None:
        commit = None  # The name under which the client has prepared COMMIT.
        while True:
            for source in select.select([client, database], [], [])[0]:
                data = source.recv(1 << 16)
                if source is client:
                    if prepared := re.search(rb"(s\d+\0)COMMIT\0", data):
                        commit = prepared[1]
                    lost = self.server.loses(Loss.REQUEST, commit is not None and commit in data)
                else:
                    lost = self.server.loses(Loss.REPLY, COMMITTED in data)
                if lost or not data:
                    return
                (database if source is client else client).sendall(data)


@contextmanager
def running_postgres_proxy(server_port: int) -> Iterator[PostgresProxy]:
    with PostgresProxy(server_port) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
