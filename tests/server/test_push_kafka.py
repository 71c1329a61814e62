"""Kafka consumer groups, against librdkafka's mock cluster."""

import gzip
import itertools

import pytest

from support.kafka import running_kafka
from support.pushing import NUMBERS, event, events, metric, numbers_in, with_principals
from support.server import eventually, serving

# The mock takes about a session's timeout for each rebalance.
QUICK = {"session.timeout.ms": 3000, "heartbeat.interval.ms": 300, "fetch.wait.max.ms": 100}


@pytest.fixture
def kafka():
    with running_kafka() as kafka:
        kafka.create_topic("trail", 2)
        yield kafka


def entry_of(kafka):
    return {"source": "aws_cloudtrail", "brokers": kafka.brokers, "topics": "trail", "properties": QUICK}


def consume(lake, kafka, batch_age="100ms", **more):
    return lake.configure(push={"kafka": entry_of(kafka) | more, "batch_age": batch_age})


def produce(kafka, numbers):
    for partition in (0, 1):
        kafka.produce("trail", partition, *(event(n).encode() for n in numbers if n % 2 == partition))


def await_all(reader, count):
    eventually(lambda: set(numbers_in(reader)) >= set(range(count)))
    assert numbers_in(reader) == list(range(count))


def test_messages_of_every_kind_and_a_broker_that_goes_away(lake, kafka):
    kafka.produce(
        "trail",
        0,
        events([0, 1]),
        None,
        b'[{"cut',
        gzip.compress(events([2])),
        b"\x1f\x8bno",
        event(3).encode(),
    )
    with serving(with_principals(consume(lake, kafka))) as server:
        reader = server.client("reader")
        await_all(reader, 4)
        assert (
            reader.value("SELECT count(*) FROM system.quarantine WHERE file = 'kafka:tarn-aws_cloudtrail'")
            == 2
        )
        kafka.set_up(False)
        eventually(lambda: server.log("kafka"))
        kafka.set_up(True)
        produce(kafka, range(4, 10))
        await_all(reader, 10)
        eventually(lambda: metric(reader, "tarn_ingest_records_total", input="kafka", outcome="stored") == 10)
        kafka.set_up(False)


def test_the_table_keeps_the_place_whatever_the_group_says(lake, kafka):
    produce(kafka, range(10))
    with serving(with_principals(consume(lake, kafka))) as server:
        await_all(server.client("reader"), 10)
        server.kill()
    produce(kafka, range(10, 20))
    # Killed with a batch that it has read and not stored.
    with serving(consume(lake, kafka, batch_age="1h", group="second")) as server:
        reader = server.client("reader")
        eventually(lambda: metric(reader, "tarn_kafka_lag_messages") == 10)
        eventually(lambda: metric(reader, "tarn_ingest_lag_seconds", input="kafka") > 0)
        server.kill()
    with serving(consume(lake, kafka, group="third")) as server:
        reader = server.client("reader")
        await_all(reader, 20)
        eventually(lambda: metric(reader, "tarn_kafka_lag_messages") == 0)


def test_two_consumers_of_the_same_partitions_double_nothing(lake, kafka):
    with (
        serving(with_principals(consume(lake, kafka))) as first,
        serving(consume(lake, kafka, group="rival")) as second,
    ):
        eventually(lambda: first.log("took a kafka partition") and second.log("took a kafka partition"))
        produce(kafka, range(20))
        eventually(
            lambda: first.log("joining a kafka group again") or second.log("joining a kafka group again")
        )
        produce(kafka, range(20, 30))
        await_all(first.client("reader"), 30)
    assert sorted(lake.column(NUMBERS)) == list(range(30))


@pytest.mark.parametrize("strategy", ["range", "cooperative-sticky"])
def test_a_group_shares_partitions_and_takes_over_from_a_dead_member(lake, kafka, strategy):
    with_principals(consume(lake, kafka, properties=QUICK | {"partition.assignment.strategy": strategy}))
    numbers = itertools.count()

    def feed_until(done):
        eventually(lambda: produce(kafka, [next(numbers), next(numbers)]) or done())

    with serving(lake) as first:
        feed_until(lambda: first.log("took a kafka partition"))
        with serving(lake) as second:
            reader = second.client("reader")
            feed_until(lambda: metric(reader, "tarn_ingest_records_total", input="kafka") > 0)
            first.kill()
            produce(kafka, [next(numbers), next(numbers)])
            await_all(reader, next(numbers))


def test_stopping_with_messages_fetched_but_unread_is_clean_and_loses_none(lake, kafka):
    count = 6000
    produce(kafka, range(count))
    # Small batches keep most of what the library has fetched waiting.
    with_principals(lake.configure(push={"kafka": entry_of(kafka), "batch_size": "1KB"}))
    for _ in range(3):
        with serving(lake) as server:
            reader = server.client("reader")
            before = len(numbers_in(reader))
            eventually(lambda reader=reader, before=before: len(numbers_in(reader)) > before)
    assert len(lake.column(NUMBERS)) < count
    with serving(lake.configure(push={"kafka": entry_of(kafka), "batch_size": "8MB"})) as server:
        await_all(server.client("reader"), count)


def test_a_rollback_does_not_rewind_the_topic(lake, kafka):
    produce(kafka, range(4))
    with serving(with_principals(consume(lake, kafka))) as server:
        reader = server.client("reader")
        await_all(reader, 4)
        snapshot = lake.column('SELECT snapshot_id FROM "aws_cloudtrail$snapshots" ORDER BY committed_at')[-1]
        produce(kafka, range(4, 8))
        await_all(reader, 8)
        lake.sql(f"ALTER TABLE aws_cloudtrail EXECUTE rollback_to_snapshot({snapshot})")
        produce(kafka, range(8, 12))
        eventually(lambda: {10, 11} <= set(numbers_in(reader)))
        assert numbers_in(reader) == [0, 1, 2, 3, 8, 9, 10, 11]
    lake.ingest("aws_cloudtrail", lake.path / "warehouse/system/raw/aws_cloudtrail")
    assert sorted(lake.column(NUMBERS)) == list(range(12))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"properties": {"no.such": 1}}, "no.such"),
        ({"properties": {"enable.auto.commit": True}}, "Tarn's to set"),
        ({"properties": {"sasl.password": "hunter2"}}, "is a secret"),
        ({"secrets": {"sasl.password": "hunter2"}}, "is not set"),
    ],
)
def test_a_wrong_property_keeps_the_server_from_starting(lake, kafka, settings, words):
    errors = consume(lake, kafka, **settings).run("serve", "--listen", "127.0.0.1:0", status=1).stderr
    assert words in errors and "hunter2" not in errors
