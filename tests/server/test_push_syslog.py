"""Syslog over TCP and UDP."""

import logging.handlers
import shutil
import socket
import subprocess
import time

import pytest

from support.lake import Lake
from support.pushing import event, flow, metric, numbers_in, with_principals
from support.server import eventually, serving

FLOWS = "SELECT traffic.bytes FROM aws_vpcflow"
LISTENERS = [{"source": "aws_vpcflow", "tcp": 0, "udp": 0}, {"source": "aws_cloudtrail", "tcp": 0}]
HEADERS = [
    "<134>1 2026-01-01T00:00:00.003Z web-1 app 42 ID47 - ",
    '<134>1 - - - - - [a@1 b="x\\"] y" c="\\]"][d@1] \ufeff',
    "<13>Jan  1 00:00:00 web-1 app[42]: ",
    "<13>Jan 11 00:00:00 app: ",
    "<13>Jan 11 00:00:00 web-1 ",
    "<13>2026-01-01T00:00:00+00:00 web-1 app: ",
    "<0>",
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("syslog") / "lake")
    with serving(with_principals(lake.configure(push={"syslog": LISTENERS, "batch_age": "100ms"}))) as server:
        yield server


@pytest.fixture(scope="module")
def reader(server):
    return server.client("reader")


def address(server, protocol="tcp", source="aws_vpcflow"):
    (line,) = (
        x for x in server.log("listening for syslog") if (x["protocol"], x["source"]) == (protocol, source)
    )
    return "127.0.0.1", int(line["address"].rpartition(":")[2])


def counted(message):
    return b"%d %s" % (len(message.encode()), message.encode())


def await_numbers(reader, first, count, query=FLOWS):
    def found():
        return [n - first for n in numbers_in(reader, query) if first <= n < first + 100]

    eventually(lambda: len(found()) >= count)
    assert found() == list(range(count))


@pytest.mark.parametrize(("first", "frame"), [(0, counted), (100, lambda text: f"{text}\r\n".encode())])
def test_each_header_in_each_framing(server, reader, first, frame):
    for source, render, query in [
        ("aws_vpcflow", flow, FLOWS),
        ("aws_cloudtrail", event, "SELECT metadata.uid::INT FROM aws_cloudtrail"),
    ]:
        with socket.create_connection(address(server, source=source)) as sender:
            sender.sendall(b"".join(frame(header + render(first + n)) for n, header in enumerate(HEADERS)))
            await_numbers(reader, first, len(HEADERS), query)


def test_framings_may_mix_and_bytes_may_trickle(server, reader):
    stream = (
        counted(f"<1>{flow(200)}")
        + f"{flow(201)}\n\n".encode()
        + counted(f"<1>{flow(202)}")
        + flow(203).encode()
    )
    with socket.create_connection(address(server)) as sender:
        sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in stream:
            sender.send(bytes([byte]))
            time.sleep(0.001)
    await_numbers(reader, 200, 4)


def test_pythons_handler(server, reader):
    for number, (protocol, kind) in enumerate([("tcp", socket.SOCK_STREAM), ("udp", socket.SOCK_DGRAM)]):
        handler = logging.handlers.SysLogHandler(address(server, protocol), socktype=kind)
        handler.emit(logging.makeLogRecord({"msg": flow(300 + number), "levelname": "INFO"}))
        await_numbers(reader, 300, number + 1)
        handler.close()


@pytest.mark.skipif(not shutil.which("logger"), reason="util-linux's logger is not installed")
def test_the_logger_command(server, reader):
    ways = [["--tcp"], ["--tcp", "--octet-count"], ["--tcp", "--rfc3164"], ["--udp"], ["--udp", "--rfc3164"]]
    for number, way in enumerate(ways):
        host, port = address(server, way[0][2:])
        subprocess.run(
            ["logger", "--server", host, "--port", str(port), *way, flow(400 + number)], check=True
        )
    await_numbers(reader, 400, len(ways))


def test_what_is_no_event_goes_to_quarantine_whole(server, reader):
    long = "<1>" + "x" * (2**20 + 7)
    with socket.create_connection(address(server)) as sender:
        sender.sendall(
            f'{long}\n<1>1 - - - - - [only@1 a="b"]\n'.encode() + counted(long) + f"{flow(500)}\n".encode()
        )
    await_numbers(reader, 500, 1)
    sizes = numbers_in(reader, "SELECT octet_length(original) FROM system.quarantine WHERE file = 'syslog'")
    assert sizes == [10, 10, 29, 2**20 - 3, 2**20 - 3]
    eventually(
        lambda: metric(reader, "tarn_ingest_records_total", input="syslog", outcome="quarantined") >= 2
    )


@pytest.mark.parametrize("batch_size", ["64MB", "20KB"])
def test_a_stop_stores_all_that_was_sent(lake, batch_size):
    lake.configure(push={"syslog": LISTENERS, "batch_age": "1h", "batch_size": batch_size})
    with serving(lake) as server, socket.create_connection(address(server)) as sender:
        sender.sendall("".join(f"<1>{flow(n)}\n" for n in range(2000)).encode())
        server.stop()
    assert sorted(lake.column(FLOWS)) == list(range(2000))
    assert lake.column(
        "SELECT row_count FROM system.audit WHERE statement LIKE 'aws_vpcflow by syslog:%'"
    ) == [2000]


def test_a_port_in_use_keeps_the_server_from_starting(server, lake):
    lake.configure(push={"syslog": [LISTENERS[0], {"source": "aws_waf", "tcp": address(server)[1]}]})
    assert "cannot listen for syslog" in lake.run("serve", "--listen", "127.0.0.1:0", status=1).stderr
