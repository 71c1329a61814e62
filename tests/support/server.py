"""Runs `tarn serve` on loopback, and calls it as a client would."""

import copy
import json
import re
import signal
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import requests

from support.lake import Lake, Row


def eventually[T](look: Callable[[], T], what: str = "it", patience: float = 180) -> T:
    """The first true value of `look()`. The patience only ends a hung test."""
    deadline, pause = time.monotonic() + patience, 0.02
    while not (found := look()):
        assert time.monotonic() < deadline, f"{what} never happened"
        time.sleep(pause)
        pause = min(1.5 * pause, 0.1)
    return found


class Client(requests.Session):
    """Takes paths in place of URLs, and sends its token."""

    def __init__(self, url: str, token: str | None) -> None:
        super().__init__()
        self.url, self.token = url, token
        self.trust_env = False
        if token is not None:
            self.headers["Authorization"] = f"Bearer {token}"

    def prepare_request(self, request: requests.Request) -> requests.PreparedRequest:
        request.url = f"{self.url}{request.url!s}"
        return super().prepare_request(request)

    def sql(self, query: str) -> list[Row]:
        response = self.post("/api/v1/query", json={"sql": query})
        assert response.status_code == 200, response.text
        result = response.json()
        return [dict(zip(result["columns"], row, strict=True)) for row in result["rows"]]

    def value(self, query: str) -> Any:
        ((value,),) = (row.values() for row in self.sql(query))
        return value


class Server:
    """One process. Its lake's tarn.yml is read as it starts."""

    def __init__(self, lake: Lake, port: int = 0, options: Sequence[str] = ()) -> None:
        self.lake = lake
        self.log_file = lake.path.parent / f"serve-{uuid.uuid4().hex[:8]}.log"
        self.output_file = self.log_file.with_suffix(".out")
        with self.log_file.open("wb") as log, self.output_file.open("wb") as out:
            command = lake.command("serve", "--listen", f"127.0.0.1:{port}", *options)
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=log, env=lake.env
            )
        try:
            self.url: str = eventually(self._listening, "the server's start")[0]["url"]
        except AssertionError:
            self.kill()
            raise
        self.port = int(self.url.rpartition(":")[2])

    def _listening(self) -> list[Row]:
        assert self.process.poll() is None, self.log_file.read_text()
        return self.log("listening")

    def log(self, event: str | None = None) -> list[Row]:
        """The lines that it has logged so far: of one event, or all."""
        lines = [json.loads(line) for line in self.log_file.read_text().split("\n")[:-1] if line[:1] == "{"]
        return [line for line in lines if event in (None, line["event"])]

    def printed_link(self) -> str:
        return str(
            eventually(lambda: re.findall(r"(http\S+)\n", self.output_file.read_text()), "the link")[0]
        )

    def token(self, principal: str) -> str:
        return self.lake.run("token", "create", principal).stdout.strip()

    def access_key(self, principal: str) -> tuple[str, str]:
        """An access key's id and its secret."""
        key = json.loads(
            self.lake.run("token", "create", principal, "--access-key", "--format", "json").stdout
        )
        return key["id"], key["secret"]

    def client(self, principal: str | None) -> Client:
        """With a new token of that principal's, or with none."""
        return Client(self.url, None if principal is None else self.token(principal))

    def cli(self, principal: str) -> Lake:
        """Runs each command with --server, as that principal."""
        remote = copy.copy(self.lake)
        remote.path = self.lake.path.parent / "no-such-lake"
        remote.options = ["--server", self.url]
        remote.env = self.lake.env | {"TARN_TOKEN": self.token(principal)}
        return remote

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> None:
        """Asks it to stop, and requires that it does so cleanly."""
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(timeout=180) == 0, self.log_file.read_text()[-4000:]


@contextmanager
def serving(lake: Lake, port: int = 0, options: Sequence[str] = ()) -> Iterator[Server]:
    server = Server(lake, port, options)
    try:
        yield server
        if server.process.returncode is None:
            server.stop()
    finally:
        server.kill()
