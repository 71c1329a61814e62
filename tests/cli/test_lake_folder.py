import json
import re
import shutil
import socket
import socketserver
import subprocess
import threading
from pathlib import Path

from support.lake import Lake

COUNT = "SELECT count(*) FROM aws_vpcflow"


def flow(hour):
    return f"start srcaddr\n{1767225600 + 3600 * hour} 203.0.113.{hour}\n".encode()


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_first_write_lays_out_the_folder(loaded):
    assert {"tarn.yml", "catalog.db", "warehouse", "tmp"} <= {path.name for path in loaded.path.iterdir()}
    metadata = json.loads(Path(loaded.metadata_location("logs.aws_vpcflow")).read_text())
    assert metadata["location"] == f"file://{loaded.path}/warehouse/logs/aws_vpcflow"
    assert "no table logs.t" in loaded.run("table", "metadata-location", "t", status=1).stderr


def test_an_ingest_of_nothing_creates_no_lake(lake, flows, tmp_path):
    missing = [tmp_path / "missing.log", tmp_path / "*.gz", f"file://{tmp_path}/missing"]
    lake.run("ingest", "aws_vpcflo", flows, status=2)
    for paths in [*([path] for path in missing), missing]:
        assert "[NOT_FOUND]" in lake.run("ingest", "aws_vpcflow", *paths, status=1).stderr
    assert not lake.path.exists()

    lake.run("ingest", "aws_vpcflow", *missing, tmp_path / "*.log", status=3)
    assert lake.value(COUNT) == 24


def test_credentials_in_an_input_location_are_refused_and_not_repeated(lake, flows):
    for others in [], [flows]:
        done = lake.run("ingest", "aws_vpcflow", "s3://key:hunter2/x@bucket/logs", *others, status=2)
        assert "no credentials" in done.stderr and "hunter2" not in done.stderr + done.stdout
    assert not lake.path.exists()


def test_a_tarn_yml_written_beforehand_is_kept_and_obeyed(lake, flows):
    written = (lake.configure(tables={"partition": "day"}).path / "tarn.yml").read_text()
    lake.ingest("aws_vpcflow", flows)
    assert (lake.path / "tarn.yml").read_text() == written
    assert lake.sql_with_stats(COUNT)[1]["files_total"] == 1


def test_several_processes_create_one_lake(lake, tmp_path):
    for hour in range(6):
        (tmp_path / f"{hour}.log").write_bytes(flow(hour))
    commands = [lake.command("ingest", "aws_vpcflow", tmp_path / f"{hour}.log") for hour in range(6)]
    processes = [subprocess.Popen(command, env=lake.env) for command in commands]
    assert [process.wait() for process in processes] == [0] * 6
    assert lake.value(COUNT) == 6


def test_a_copy_works_and_never_touches_the_original(loaded, tmp_path):
    before = contents(loaded.path)
    copy = Lake(shutil.copytree(loaded.path, tmp_path / "copy"))
    copy.ingest("aws_vpcflow", "-", stdin=flow(1))
    copy.ingest("aws_cloudtrail", "-", stdin=b'{"eventTime": "2026-01-01T00:00:00Z", "eventName": "A"}')
    assert contents(loaded.path) == before

    shutil.rmtree(loaded.path)
    moved = Lake(copy.path.rename(tmp_path / "moved #2 100%"))
    assert (moved.value(COUNT), moved.value("SELECT api.operation FROM aws_cloudtrail")) == (25, "A")
    done = moved.run("table", "metadata-location", "logs.aws_vpcflow")
    assert Path(done.stdout.strip()).is_file() and done.stdout.startswith(str(moved.path))
    assert "moved or copied" in done.stderr
    assert not loaded.path.exists()


def test_a_link_to_a_lake_is_not_a_move(loaded, tmp_path):
    (tmp_path / "link").symlink_to(loaded.path)
    assert Lake(tmp_path / "link").run("table", "metadata-location", "aws_vpcflow").stderr == ""


class Relay(socketserver.BaseRequestHandler):
    """Passes a connection on to MinIO, and notes what the client sends."""

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as upstream:
            answers = threading.Thread(target=self.pass_answers, args=(upstream,))
            answers.start()
            while data := self.request.recv(65536):
                self.server.sent.append(data)
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)
            answers.join()

    def pass_answers(self, upstream):
        while data := upstream.recv(65536):
            self.request.sendall(data)


def test_a_query_on_s3_only_gets_the_files_it_needs(minio, flows, tmp_path):
    lake = minio.new_lake(tmp_path / "lake")
    lake.ingest("aws_vpcflow", flows)
    assert lake.metadata_location("logs.aws_vpcflow").startswith("s3://")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.target_port, relay.sent = minio.port, []
        threading.Thread(target=relay.serve_forever).start()
        try:
            endpoint = f"http://127.0.0.1:{relay.server_address[1]}"
            lake.configure(storage={"s3": lake.settings["storage"]["s3"] | {"endpoint": endpoint}})
            assert (
                lake.value("SELECT sum(traffic.bytes) FROM aws_vpcflow WHERE ts >= '2026-01-01 22:00:00'")
                == 45
            )
        finally:
            relay.shutdown()
    requests = re.findall(rb"([A-Z]+) (\S+) HTTP/1.1", b"".join(relay.sent))
    assert {method for method, _ in requests} == {b"GET"}
    assert len({path for _, path in requests if path.endswith(b".parquet")}) == 2
