"""Sigma's correlations, on windows that slide by event time."""

import itertools
import random
import statistics
from fractions import Fraction

import pytest

from support.detect import backtest, call, correlation, ingest_calls, sigma, standings, time_at, write_rules

USER = "userIdentity.userName"
PARTS = [sigma(name, {"eventName": name}) for name in "ABC"]


def matches(lake, rules, *args):
    return [(row["rule_id"], row["ts"]) for row in backtest(lake, rules, *args)]


def test_a_burst_across_round_times_matches_in_whatever_order_it_arrives(lake, tmp_path):
    rules = write_rules(tmp_path / "r", PARTS[0], correlation("burst", "event_count", "A", {"gte": 4}))
    midnight = 15 * 3600
    for seconds in (midnight + 200, midnight - 300, midnight + 1, midnight - 1):
        ingest_calls(lake, [call(seconds, "A"), call(seconds * 2, "A", "slow")])
    assert matches(lake, rules) == [("burst", time_at(midnight + 200))]
    # The window reaches back before the range.
    assert matches(lake, rules, "--since", time_at(midnight + 100)) == [("burst", time_at(midnight + 200))]
    assert matches(lake, rules, "--until", time_at(midnight + 200)) == []


def test_an_upper_bound_judges_a_burst_as_a_whole(lake, tmp_path):
    rules = write_rules(tmp_path / "r", PARTS[0], correlation("few", "event_count", "A", {"gt": 1, "lte": 3}))
    ingest_calls(lake, [call(n, "A", f"u{count}") for count in (1, 3, 9) for n in range(count)])
    assert [(row["ts"], row["fields"]) for row in backtest(lake, rules)] == [(time_at(2), {USER: "u3"})]


def test_a_chain_uses_its_own_group_and_its_parts_stay_silent(lake, tmp_path):
    many = correlation("many", "event_count", "A", {"gte": 3}, **{"group-by": ["awsRegion"]})
    documents = [*PARTS[:2], many, correlation("then", "temporal_ordered", ["many", "B"])]
    events = [call(1, "A", "x"), call(2, "A", "y"), call(3, "A", "Raj"), call(9, "B"), call(9, "B", "x")]
    ingest_calls(lake, events)
    assert matches(lake, write_rules(tmp_path / "r", *documents)) == [("then", time_at(9))]
    documents[-1]["generate"] = True
    found = matches(lake, write_rules(tmp_path / "r", *documents))
    assert sorted(name for name, _ in found) == ["B", "B", "many", "then"]


def test_aliases_join_fields_of_different_names_across_tables(lake, tmp_path):
    flow = sigma("flow", {"dst_endpoint.port": 22}, {"product": "tarn", "service": "aws_vpcflow"})
    aliases = {"ip": {"A": "sourceIPAddress", "flow": "src_endpoint.ip"}}
    both = correlation("both", "temporal", ["A", "flow"], aliases=aliases, **{"group-by": ["ip"]})
    ingest_calls(lake, [call(0, "A")])
    line = "2 111122223333 eni-1 {} 10.0.0.1 40000 22 6 1 40 1773133260 1773133261 ACCEPT OK\n"
    lake.ingest("aws_vpcflow", "-", stdin=(line.format("192.0.2.10") + line.format("192.0.2.11")).encode())
    (row,) = backtest(lake, write_rules(tmp_path / "r", PARTS[0], flow, both))
    assert (row["table"], row["ts"], row["fields"]) == ("logs.aws_vpcflow", time_at(60), {"ip": "192.0.2.10"})


def longest_in_order(window, last):
    runs = (run for size in (1, 2, 3) for run in itertools.combinations(sorted(window), size))
    return max(
        len(run) for run in runs if run[-1] == last and all(a[1] < b[1] for a, b in itertools.pairwise(run))
    )


def sizes(window):
    return [Fraction(size) for _, _, size in window]


def percentile(values, percent):
    return (
        values[0]
        if len(values) == 1
        else statistics.quantiles(values, n=100, method="inclusive")[percent - 1]
    )


SIZE = {"field": "requestParameters.size"}
# The type, the condition, whether it needs a whole window, and what it says of a window and its event.
MODELS = {
    "count": ("event_count", {"gte": 5}, False, lambda w, _: len(w) >= 5),
    "few": ("event_count", {"lt": 3}, True, lambda w, _: len(w) < 3),
    "exactly": ("event_count", {"eq": 4}, True, lambda w, _: len(w) == 4),
    "other": ("event_count", {"neq": 4}, True, lambda w, _: len(w) != 4),
    "values": ("value_count", SIZE | {"gt": 3}, False, lambda w, _: len(set(sizes(w))) > 3),
    "pairs": (
        "value_count",
        {"field": [SIZE["field"], "eventName"], "gte": 5},
        False,
        lambda w, _: len({event[1:] for event in w}) >= 5,
    ),
    "all": ("temporal", None, False, lambda w, _: len({name for _, name, _ in w}) == 3),
    "two": ("temporal", {"gte": 2}, False, lambda w, _: len({name for _, name, _ in w}) >= 2),
    "ordered": ("temporal_ordered", None, False, lambda w, last: longest_in_order(w, last) == 3),
    "sum": ("value_sum", SIZE | {"gte": 12.3}, False, lambda w, _: sum(sizes(w)) >= Fraction("12.3")),
    "mean": ("value_avg", SIZE | {"gt": 4}, True, lambda w, _: statistics.mean(sizes(w)) > 4),
    "median": ("value_median", SIZE | {"lte": 2}, True, lambda w, _: statistics.median(sizes(w)) <= 2),
    "p80": (
        "value_percentile",
        SIZE | {"percentile": 80, "gte": 6},
        True,
        lambda w, _: percentile(sizes(w), 80) >= 6,
    ),
    "rare": (
        "value_percentile",
        SIZE | {"lte": 20},
        None,
        lambda w, e: sizes(w).count(Fraction(e[2])) * 5 <= len(w),
    ),
}


def model_matches(group, whole, holds, span=600):
    def ending_at(end):
        return [event for event in group if end - span <= event[0] <= end]

    for event in group:
        end = event[0] if whole is not None else max(time for time, _, _ in group if time <= event[0] + span)
        window = ending_at(end)
        if whole and any(set(window) < set(ending_at(other[0])) for other in group):
            continue
        if holds(window, event):
            yield event[0]


@pytest.mark.parametrize("seed", [1, 2])
def test_every_type_agrees_with_a_plain_model(lake, tmp_path, seed):
    rng = random.Random(seed)
    # Around noon, where a backtest's slices meet, and with many ties.
    groups = {
        user: sorted(
            {
                (9000 + 60 * rng.randrange(60), rng.choice("ABC"), rng.choice(["0.1", "0.2", "2", "3", "9"]))
                for _ in range(count)
            }
        )
        for user, count in {"a": 4, "b": 12, "c": 25, "d": 45}.items()
    }
    events = [
        call(time, name, user, requestParameters={"size": float(size)}, eventID=f"{user}{time}{name}{size}")
        for user, group in groups.items()
        for time, name, size in group
    ]
    rng.shuffle(events)
    ingest_calls(lake, events)
    documents = [correlation(name, kind, "ABC", condition) for name, (kind, condition, *_) in MODELS.items()]
    rows = backtest(lake, write_rules(tmp_path / "r", *PARTS, *documents))
    for name, (_, _, whole, holds) in MODELS.items():
        expected = [
            (user, time_at(time))
            for user, group in groups.items()
            for time in model_matches(group, whole, holds)
        ]
        assert expected, name
        assert (
            sorted((row["fields"][USER], row["ts"]) for row in rows if row["rule_id"] == name) == expected
        ), name


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"type": "count"}, "`type` must be"),
        ({"timespan": "1M"}, "`timespan` must be"),
        ({"rules": ["A", "absent"]}, '"absent"'),
        ({"rules": ["A", "A"]}, "twice"),
        ({"rules": ["A", "broken"]}, "refers to itself"),
        ({"condition": {"gte": "many"}}, "`gte` must be a number"),
        ({"condition": {"field": "x", "gte": 1}}, "takes no `field`"),
        ({"type": "value_sum"}, "needs one `field`"),
        ({"groupby": ["x"]}, "did you mean 'group-by'"),
        ({"aliases": ["x"]}, "`aliases` must"),
        ({"aliases": {"ip": {"a": "x"}}}, "not among its `rules`"),
        ({"rules": ["A", ["B"]]}, "`rules` must"),
    ],
)
def test_a_broken_correlation_is_reported_and_its_parts_do_not_run_alone(lake, tmp_path, change, reason):
    broken = correlation("broken", "event_count", "A", {"gte": 2})
    broken["correlation"] |= change
    found = standings(lake, write_rules(tmp_path / "r", PARTS[0], broken), status=3)
    assert list(found) == ["broken"]
    assert reason in found["broken"]["reason"]


def test_parts_do_not_run_alone_after_a_mistake_outside_the_section(lake, tmp_path):
    broken = correlation("broken", "event_count", "A", {"gte": 2}) | {"level": "severe"}
    assert list(standings(lake, write_rules(tmp_path / "r", PARTS[0], broken), status=3)) == ["broken"]


def test_a_condition_that_nothing_can_meet_is_reported(lake, tmp_path):
    dead = [
        ("event_count", {"eq": 0}),
        ("event_count", {"gt": 3, "lt": 4}),
        ("temporal", {"gte": 3}),
        ("value_avg", SIZE | {"gt": 2, "lte": 2}),
    ]
    alive = [("event_count", {"gt": 3, "neq": 4}), ("temporal", {"lt": 2}), ("value_avg", SIZE | {"lt": -1})]
    rules = [correlation(f"r{i}", kind, "AB", condition) for i, (kind, condition) in enumerate(dead + alive)]
    found = standings(lake, write_rules(tmp_path / "r", *PARTS[:2], *rules))
    assert [found[f"r{i}"]["state"] for i in range(7)] == ["cannot_run"] * 4 + ["no_table"] * 3


def test_each_file_has_its_own_names_for_parts(lake, tmp_path):
    ingest_calls(lake, [call(0, "A"), call(1, "B")])
    for name in "AB":
        whole = correlation(f"of_{name}", "event_count", ["part"], {"gte": 1})
        write_rules(tmp_path / name, sigma("part", {"eventName": name}), whole)
    found = matches(lake, tmp_path / "A", "--rules", tmp_path / "B")
    assert found == [("of_A", time_at(0)), ("of_B", time_at(1))]


def test_a_group_that_the_source_drops_is_reported(lake, tmp_path):
    (lake.path / "sources").mkdir(parents=True)
    (lake.path / "sources/aws_cloudtrail.yml").write_text(
        "extends: aws_cloudtrail\ndrop: {fields: [userAgent]}\n"
    )
    ingest_calls(lake, [call(0, "A")])
    by_agent = correlation("by_agent", "event_count", "A", {"gte": 1}, **{"group-by": ["userAgent"]})
    standing = standings(lake, write_rules(tmp_path / "r", PARTS[0], by_agent))["by_agent"]
    assert standing["state"] == "cannot_run"
    assert "userAgent" in standing["reason"]
