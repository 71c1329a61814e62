"""`watch` in tarn.yml, for S3's events in an SQS queue."""

import gzip
import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote_plus

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from support.flaky_proxy import running_proxy
from support.minio import ACCESS_KEY, SECRET_KEY
from support.moto import running_moto
from support.pushing import metric
from support.server import eventually, serving
from support.watching import await_flows, flows, stored, watch


@pytest.fixture(scope="module")
def moto(tmp_path_factory):
    with running_moto(tmp_path_factory.mktemp("moto")) as server:
        yield server


class Queue:
    def __init__(self, moto, name=None):
        self.sqs = moto.client("sqs")
        self.name = name or uuid.uuid4().hex
        self.url = self.sqs.create_queue(QueueName=self.name)["QueueUrl"]
        self.arn = self.attributes()["QueueArn"]

    def attributes(self):
        return self.sqs.get_queue_attributes(QueueUrl=self.url, AttributeNames=["All"])["Attributes"]

    def size(self):
        counts = self.attributes()
        return sum(int(counts[f"ApproximateNumberOfMessages{kind}"]) for kind in ("", "NotVisible"))

    def send(self, body):
        text = body if isinstance(body, str) else json.dumps(body)
        return self.sqs.send_message(QueueUrl=self.url, MessageBody=text)["MessageId"]

    def peek(self, wait=0):
        answer = self.sqs.receive_message(QueueUrl=self.url, WaitTimeSeconds=wait, VisibilityTimeout=0)
        return answer.get("Messages", [])


def event(bucket, *keys, name="ObjectCreated:Put"):
    objects = [{"bucket": {"name": bucket}, "object": {"key": quote_plus(key)}} for key in keys]
    return {"Records": [{"eventName": name, "s3": s3} for s3 in objects]}


def test_a_bucket_notifies_directly_and_through_sns_and_eventbridge(moto, lake):
    s3, sns, events = (moto.client(service) for service in ("s3", "sns", "events"))
    queue = Queue(moto)
    topics = [sns.create_topic(Name=name)["TopicArn"] for name in ("wrapped", "raw")]
    for topic, raw in zip(topics, ["false", "true"], strict=True):
        sns.subscribe(
            TopicArn=topic, Protocol="sqs", Endpoint=queue.arn, Attributes={"RawMessageDelivery": raw}
        )
    events.put_rule(Name="logs", EventPattern=json.dumps({"source": ["aws.s3"]}))
    events.put_targets(Rule="logs", Targets=[{"Id": "queue", "Arn": queue.arn}])
    created = {"Events": ["s3:ObjectCreated:*"]}
    ways = {
        "direct": {"QueueConfigurations": [{"QueueArn": queue.arn} | created]},
        "wrapped": {"TopicConfigurations": [{"TopicArn": topics[0]} | created]},
        "raw": {"TopicConfigurations": [{"TopicArn": topics[1]} | created]},
        "bridged": {"EventBridgeConfiguration": {}},
    }
    for number, (bucket, way) in enumerate(ways.items()):
        s3.create_bucket(Bucket=bucket)
        s3.put_bucket_notification_configuration(Bucket=bucket, NotificationConfiguration=way)
        s3.put_object(Bucket=bucket, Key="in/día=1/a b+c*.gz", Body=gzip.compress(flows([number])))

    lake.env |= moto.env
    entries = [{"path": f"s3://{bucket}/in", "queue": queue.url} for bucket in ways]
    with serving(watch(lake, *entries, storage={"s3": {"endpoint": moto.endpoint}})) as server:
        ops = server.client("ops")
        await_flows(ops, range(4))
        eventually(lambda: queue.size() == 0, "the deletion of every message")
        assert metric(ops, "tarn_ingest_records_total", input="sqs", outcome="stored") == 4
        assert metric(ops, "tarn_ingest_failures_total") == 0


def test_messages_that_cannot_be_taken_are_kept_and_hold_up_no_other(moto, minio, tmp_path):
    queue, bucket = Queue(moto), minio.new_bucket()
    whole = gzip.compress(flows([1]))
    bodies = {"a/flows/cut": whole[:-9], "a/flows/0": flows([0]), "a/flows/3": flows([3]), "b": flows([99])}
    bodies["a/trail/0"] = json.dumps({"eventTime": "2026-01-01T00:00:00Z", "eventName": "Login"}).encode()
    for key, body in bodies.items():
        minio.client.put_object(Bucket=bucket, Key=key, Body=body)
    poison = ["private words", "[" * 100_000, {"Records": [7]}, {"Records": 7}, {"source": "aws.s3"}]
    poison += [event(bucket, key) for key in ("b", "a/flows/../../b", "a/flows", "a/flows/*")]
    kept = {queue.send(body) for body in poison}
    mendable = {
        queue.send(event(bucket, "a/flows/cut")),
        queue.send(event(bucket, "a/flows/late", "a/flows/0")),
    }
    queue.send(event(bucket, "a/flows/gone", name="ObjectRemoved:Delete"))
    queue.send(event(bucket, "a/flows/folder/", "a/flows/3"))
    queue.send(event(bucket, "a/flows/3", name="s3:ObjectCreated:Copy"))
    queue.send({"s3Bucket": bucket, "s3ObjectKey": ["a/trail/0"]})

    lake = watch(
        minio.new_lake(tmp_path / "lake"),
        {"path": f"s3://{bucket}/*/flows", "queue": queue.url, "visibility": "2s"},
        {"path": f"s3://{bucket}/a/trail/", "queue": queue.url, "source": "aws_cloudtrail"},
    )
    with serving(lake) as server:
        ops = server.client("ops")

        def refused():
            return {line["message_id"] for line in server.log("cannot take message")}

        eventually(lambda: refused() == kept | mendable and queue.size() == len(kept | mendable))
        assert stored(ops) == [0, 3]
        assert ops.value("SELECT api.operation FROM aws_cloudtrail") == "Login"
        assert metric(ops, "tarn_ingest_failures_total", input="sqs") >= len(kept)

        minio.client.put_object(Bucket=bucket, Key="a/flows/cut", Body=whole)
        minio.client.put_object(Bucket=bucket, Key="a/flows/late", Body=flows([2]))
        await_flows(ops, range(4))
        eventually(lambda: queue.size() == len(kept))
        delays = {line["deliveries"]: line["retry_ms"] for line in server.log("cannot take message")}
        assert delays[1] == 2000 and all(delay == 1000 * 2**n for n, delay in delays.items())
    assert "private words" not in server.log_file.read_text()


def test_the_files_of_a_table_in_the_watched_bucket_are_no_logs(moto, minio, tmp_path):
    queue, bucket = Queue(moto), minio.new_bucket()
    lake = watch(minio.new_lake(tmp_path / "lake"), {"path": f"s3://{bucket}", "queue": queue.url})
    lake.sql(f"CREATE DATABASE hr LOCATION 's3://{bucket}/hr'; CREATE TABLE hr.pay AS SELECT 'mira' AS name")
    minio.client.put_object(Bucket=bucket, Key="0", Body=flows([0]))
    keys = [entry["Key"] for entry in minio.client.list_objects_v2(Bucket=bucket)["Contents"]]
    assert any(key.endswith(".parquet") for key in keys)
    queue.send(event(bucket, *keys))
    with serving(lake) as server:
        await_flows(server.client("ops"), [0])
        assert lake.value("SELECT count(*) FROM system.quarantine") == 0
        eventually(lambda: queue.size() == 0, "the deletion of the message")


def test_a_queue_may_come_later(moto, minio, tmp_path):
    queue, bucket = Queue(moto), minio.new_bucket()
    queue.sqs.delete_queue(QueueUrl=queue.url)
    minio.client.put_object(Bucket=bucket, Key="0", Body=flows([0]))
    lake = watch(minio.new_lake(tmp_path / "lake"), {"path": f"s3://{bucket}", "queue": queue.url})
    with serving(lake) as server:
        assert "there is no such queue" in eventually(lambda: server.log("cannot watch"))[0]["reason"]
        Queue(moto, queue.name).send(event(bucket, "0"))
        await_flows(server.client("ops"), [0])


def test_requests_are_signed_as_botocore_would_and_a_refusal_is_explained(minio, lake):
    """moto takes any signature."""
    seen = []

    class Refuser(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            body = json.dumps({"__type": "com.amazon.coral.service#AccessDeniedException"}).encode()
            self.send_response(400)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Refuser) as sqs:
        threading.Thread(target=sqs.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{sqs.server_port}"
        lake.env |= minio.env
        with serving(
            watch(lake, {"path": "s3://logs", "queue": f"{origin}/1/logs", "region": "eu-west-3"})
        ) as server:
            refusal = eventually(lambda: server.log("cannot watch"))[0]
        sqs.shutdown()
    path, headers, body = seen[0]
    _, names, signature = (part.rpartition("=")[2] for part in headers["Authorization"].split(", "))
    request = AWSRequest("POST", origin + path, {name: headers[name] for name in names.split(";")}, body)
    request.context["timestamp"] = headers["X-Amz-Date"]
    signer = SigV4Auth(Credentials(ACCESS_KEY, SECRET_KEY), "sqs", "eu-west-3")
    assert signature == signer.signature(
        signer.string_to_sign(request, signer.canonical_request(request)), request
    )
    assert (headers["X-Amz-Target"], headers["Content-Type"]) == (
        "AmazonSQS.ReceiveMessage",
        "application/x-amz-json-1.0",
    )
    assert refusal["code"] == "PERMISSION_DENIED" and "sqs:ReceiveMessage" in refusal["hint"]


@contextmanager
def stalled_writes(minio, tmp_path, queue):
    """A lake whose data files wait for `go`. `reached` is set when the first does."""
    reached, go = threading.Event(), threading.Event()

    def stall(request, _attempt):
        if request.method == "PUT" and ".parquet" in request.target:
            reached.set()
            go.wait()

    bucket = minio.new_bucket()
    for number in range(12):
        minio.client.put_object(Bucket=bucket, Key=str(number), Body=flows([number]))
        queue.send(event(bucket, str(number)))
    with running_proxy(minio.port) as proxy:
        proxy.plan = stall
        lake = minio.new_lake(tmp_path / "lake", endpoint=proxy.endpoint)
        try:
            yield watch(lake, {"path": f"s3://{bucket}", "queue": queue.url, "visibility": "4s"}), reached, go
        finally:
            go.set()


def test_messages_stay_hidden_during_a_slow_commit_and_outlive_a_killed_server(moto, minio, tmp_path):
    queue = Queue(moto)
    with stalled_writes(minio, tmp_path, queue) as (lake, reached, go), serving(lake) as doomed:
        eventually(reached.is_set)
        assert queue.peek(wait=6) == []
        assert queue.size() == 12
        assert metric(doomed.client("ops"), "tarn_ingest_lag_seconds", input="sqs") > 0
        with serving(lake) as survivor:
            doomed.kill()
            go.set()
            await_flows(survivor.client("ops"), range(12))
            eventually(lambda: queue.size() == 0)


def test_a_server_that_is_asked_to_stop_finishes_its_batch(moto, minio, tmp_path):
    queue = Queue(moto)
    with stalled_writes(minio, tmp_path, queue) as (lake, reached, go), serving(lake) as server:
        eventually(reached.is_set)
        server.process.terminate()
        eventually(lambda: server.log("stopping"))
        go.set()
        assert server.process.wait() == 0
        count = lake.value("SELECT count(*) FROM aws_vpcflow")
        assert count > 0 and count + queue.size() == 12
