"""A real S3 server on loopback."""

import base64
import socket
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import boto3
import botocore.config
import botocore.exceptions

from support.lake import Lake, isolated_environment

ACCESS_KEY = "tarn-test"
SECRET_KEY = "tarn-test-secret"
REGION = "us-east-1"
KMS_KEY = "tarn-test-key"


class Minio:
    def __init__(self, port: int) -> None:
        self.port = port
        self.endpoint = f"http://127.0.0.1:{port}"
        self.env = {
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": REGION,
            "AWS_ENDPOINT_URL": self.endpoint,
        }
        self.client = boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            region_name=REGION,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            config=botocore.config.Config(proxies={}, retries={"total_max_attempts": 1}),
        )

    def new_bucket(self) -> str:
        name = f"test-{uuid.uuid4().hex[:12]}"
        self.client.create_bucket(Bucket=name)
        return name

    def keys(self, bucket: str) -> list[str]:
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket)
        return [entry["Key"] for page in pages for entry in page.get("Contents", [])]

    def new_lake(self, path: Path, **s3_settings: Any) -> Lake:
        """A lake whose catalog is in `path` and whose tables are in a new bucket."""
        s3 = {"endpoint": self.endpoint, "region": REGION} | s3_settings
        return Lake(path, self.env).configure(
            storage={"location": f"s3://{self.new_bucket()}/lake", "s3": s3}
        )


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running_minio(folder: Path) -> Iterator[Minio]:
    minio = Minio(free_port())
    env = isolated_environment() | {
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_SITE_REGION": REGION,
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": SECRET_KEY,
        "MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{base64.b64encode(bytes(range(32))).decode()}",
    }
    command = ["minio", "server", str(folder / "data"), "--address", f"127.0.0.1:{minio.port}"]
    command += ["--certs-dir", str(folder / "certs")]
    log = folder / "minio.log"
    with log.open("wb") as output, subprocess.Popen(command, env=env, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 120
            while not _answers(minio):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield minio
        finally:
            server.kill()


def _answers(minio: Minio) -> bool:
    try:
        minio.client.list_buckets()
    except (botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
        return False
    return True
