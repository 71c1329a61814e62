"""Two lakes that differ only in what is hidden give the same searches, errors and statistics."""

import pytest

from support.access import flow_twins
from support.access.flow_twins import HIDDEN, MASKED, SEEN, SEEN_SOURCE, serving_both, without_chance
from support.search import counts, search, search_stats

SECRETS = [value for _, value in HIDDEN.values()]
VALUES = [*SECRETS, SEEN, SEEN_SOURCE, "0.0.0.0/0", "192.0.2.64/30", "eni-1", "eni"]
REQUESTS = [
    *({"values": [value]} for value in VALUES),
    {"values": VALUES, "view": "summary"},
    {"values": VALUES, "view": "summary", "deep": True},
    {"values": [*SECRETS, MASKED], "deep": True, "lenient": True},
    {"values": VALUES, "events": True},
    {"values": VALUES, "limit": 3, "newest_first": True},
    {"values": VALUES, "since": "2026-01-01T19:00:00Z"},
    {"values": VALUES, "tables": ["private.*"]},
    {"values": VALUES, "tables": ["private.flows"]},
    {"values": VALUES, "tables": ["*.*", "system.*"]},
    {"lists": ["watched"]},
    {"view": "fields", "deep": True},
]


@pytest.fixture(scope="module")
def lakes(tmp_path_factory):
    harmless, hostile = (flow_twins.build(tmp_path_factory.mktemp("twin"), each) for each in (False, True))
    hostile.sql("""CREATE DATABASE private; CREATE TABLE private.flows AS FROM aws_vpcflow;
                   CREATE TABLE private.timeless (ip string);
                   CREATE VIEW private.again AS FROM aws_vpcflow""")
    hostile.run("lists", "save", "watched", SEEN, "--level", "off")
    return [harmless, hostile]


def answers(servers, principal, requests):
    """For each lake, each answer, and then what the principal can read of their own history."""
    found = []
    for server in servers:
        client = server.client(principal)
        replies = [client.post("/api/v1/search", json=body) for body in requests]
        history = client.sql("SHOW QUERIES")
        found.append(
            [without_chance([reply.status_code, reply.json()], server.lake) for reply in replies]
            + [[(row["outcome"], row["row_count"], row["bytes_scanned"]) for row in history]]
        )
    return found


def test_a_filtered_reader_cannot_tell_the_lakes_apart_and_an_auditor_can(lakes):
    with serving_both(lakes) as servers:
        harmless, hostile = answers(servers, "reader", REQUESTS)
        assert harmless == hostile
        assert sum("logs.aws_vpcflow" in answer for answer in hostile) >= 8
        assert not any("files_scanned" in answer for answer in hostile)
        harmless, hostile = answers(servers, "auditor", REQUESTS[: len(SECRETS)])
        assert all(first != second for first, second in zip(harmless, hostile, strict=True))


def test_a_hidden_cell_gives_no_hit_and_a_visible_one_does(lakes):
    reader = lakes[1].acting_as("reader")
    for options in ([], ["--deep"]):
        assert counts(reader, *SECRETS, SEEN, SEEN_SOURCE, *options) == dict.fromkeys(SECRETS, 0) | {
            SEEN: 1,
            SEEN_SOURCE: 1,
        }
    assert all(counts(lakes[1].acting_as("auditor"), *SECRETS).values())
    shown = str(search(reader, "0.0.0.0/0", "--events"))
    assert MASKED in shown
    assert not any(secret in shown for secret in SECRETS)


def test_no_file_is_skipped_by_a_column_that_is_partly_hidden(lakes):
    stats = search_stats(lakes[1].acting_as("reader"), HIDDEN["in a hidden cell"][1])
    assert stats["files_scanned"] == stats["files_total"]
    assert search_stats(lakes[1].acting_as("auditor"), HIDDEN["in a hidden cell"][1])["files_scanned"] == 1


def test_only_what_the_caller_may_know_of_is_said_to_be_passed_over(lakes):
    lakes[1].sql("""CREATE USER guest; GRANT POLICY query TO guest; GRANT DESCRIBE ON private.flows TO guest;
                    GRANT SELECT (dst_endpoint.ip) ON aws_vpcflow TO guest""")
    notes = lakes[1].acting_as("guest").run("search", SEEN).stderr
    assert "not searched: logs.aws_vpcflow (no time column), private.flows (not granted)\n" in notes
