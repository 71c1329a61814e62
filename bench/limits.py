"""Each stated limit, just within it and far past it, under the memory that ingest may take by default."""

import gzip
import http.client
import json
import time
from contextlib import closing
from pathlib import Path

from bench.process import Caps, measure
from bench.serve import Server, serving
from bench.task import Bench, Finding

MIB = 2**20
MEMORY_CAP = 1024 * MIB
RECORD = b'{"eventTime":"2026-01-01T00:00:00Z","eventName":"Test","requestParameters":{"x":%b}}\n'


def _gzipped(head: bytes, mebibytes: int, tail: bytes) -> bytes:
    """Of many members, so that it takes no memory to make."""
    return gzip.compress(head) + gzip.compress(b"x" * MIB) * mebibytes + gzip.compress(tail)


def _record(mebibytes: int) -> bytes:
    head, tail = RECORD.split(b"%b")
    return _gzipped(head + b'"', mebibytes, b"x" * (MIB - 1024) + b'"' + tail)


def _nested(depth: int) -> bytes:
    return RECORD % (b"[" * (depth - 2) + b"]" * (depth - 2))


def _command(bench: Bench, what: str, content: bytes, arguments: list[str], expected: str) -> Finding:
    (bench.folder / "input").write_bytes(content)
    command = [str(bench.binary), "--lake", what.replace(" ", "-"), *arguments, "input", "--format", "json"]
    run = measure(command, bench.folder, Caps(MEMORY_CAP, bench.caps.seconds))
    wrong = "" if expected in run.output + run.errors else f"it did not say {expected}: {run.failure}"
    return _finding(what, run.seconds, run.peak_rss, wrong)


def _push(server: Server, what: str, body: bytes, expected: int) -> Finding:
    began = time.perf_counter()
    headers = {"Authorization": f"Bearer {server.token}", "Content-Encoding": "gzip"}
    with closing(http.client.HTTPConnection(server.address, timeout=300)) as connection:
        connection.request("POST", "/api/v1/ingest/aws_cloudtrail", body, headers)
        status = connection.getresponse().status
    peak = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    return _finding(what, time.perf_counter() - began, peak, "" if status == expected else f"status {status}")


def _finding(what: str, seconds: float, peak: int, wrong: str) -> Finding:
    missed = wrong or (f"over {MEMORY_CAP // MIB:,} MiB" if peak > MEMORY_CAP else "")
    return Finding(f"limits, {what}", f"{seconds:.2f} s, {peak // MIB:,} MiB", missed)


def stated_limits(bench: Bench) -> list[Finding]:
    ingest, sql = ["ingest", "aws_cloudtrail"], ["sql", "-f"]
    far = max(32, bench.scaled(4096))
    values = f"SELECT count(*) AS n WHERE 7 IN ({','.join(map(str, range(160_000)))})".encode()
    findings = [
        _command(bench, "records of 16 MiB", _record(15) * bench.scaled(64), ingest, '"quarantined":0'),
        _command(
            bench, f"a record of {far} MiB", _record(far) + _record(0), ingest, '"stored":1,"quarantined":1'
        ),
        _command(bench, "JSON 256 deep", _nested(256), ingest, '"stored":1'),
        _command(bench, "JSON a million deep", _nested(10**6), ingest, '"quarantined":1'),
        _command(bench, "SQL of 1 MiB", values, sql, json.dumps({"n": 1}, separators=(",", ":"))),
        _command(bench, "SQL of 64 MiB", values + b" " * (63 * MIB), sql, "LIMIT_EXCEEDED"),
    ]
    line = RECORD % (b'"' + b"x" * 900 + b'"')
    mebibyte = gzip.compress(line * (MIB // len(line)))
    with serving(bench, "") as server:
        within = min(256, bench.scaled(256))
        findings.append(_push(server, f"a body of {within} MiB", mebibyte * within, 200))
        findings.append(_push(server, "a body of 4 GiB", mebibyte * 4096, 413))
    return findings
