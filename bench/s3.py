"""MinIO on loopback, and a relay that counts the requests made of it."""

import os
import re
import select
import socket
import socketserver
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

BUCKET = "bench"
ACCESS_KEY = "tarn-bench"
SECRET_KEY = "tarn-bench-secret"
CREDENTIALS = {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY, "AWS_SESSION_TOKEN": ""}


def _is_ready(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b"GET /minio/health/cluster HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        return b" 200 " in connection.recv(64)
    return False


@contextmanager
def running_minio(folder: Path) -> Iterator[int]:
    """Gives its port. It has the bucket BUCKET."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = int(probe.getsockname()[1])
    (folder / "data" / BUCKET).mkdir(parents=True)
    env = os.environ | {"MINIO_ROOT_USER": ACCESS_KEY, "MINIO_ROOT_PASSWORD": SECRET_KEY}
    env |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
    command = [str(Path(sys.base_prefix) / "bin" / "minio"), "server", "data", "--certs-dir", "certs"]
    command += ["--address", f"127.0.0.1:{port}"]
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while not _is_ready(port):
                if server.poll() is not None:
                    raise RuntimeError("MinIO did not start")
                time.sleep(0.1)
            yield port
        finally:
            server.kill()


class CountingRelay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, store_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.store_port = store_port
        self.port: int = self.server_address[1]
        self.requests: list[bytes] = []


class _Relay(socketserver.BaseRequestHandler):
    server: CountingRelay

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", self.server.store_port)) as store, suppress(OSError):
            for side in (self.request, store):
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for source in select.select([self.request, store], [], [])[0]:
                    if not (data := source.recv(1 << 20)):
                        return
                    if source is self.request:
                        self.server.requests += re.findall(rb"^(?:GET|HEAD) \S+", data)
                    (store if source is self.request else self.request).sendall(data)


@contextmanager
def counting(store_port: int) -> Iterator[CountingRelay]:
    with CountingRelay(store_port) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,)).start()
        try:
            yield relay
        finally:
            relay.shutdown()
