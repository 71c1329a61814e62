"""`drop`, `hash`, `redact` and `keep_original`."""

import base64
import json
import re

import pytest

from sources.mapping import TIME, define, lines, mapped, refusal, stored
from support.lake import Lake
from support.pushing import with_principals
from support.server import serving

SECRET = "hunter2-secret"
COUNTS = {"drop": "dropped_fields", "hash": "hashed_fields", "redact": "redacted_fields"}


def rule(action, names):
    return {"drop": {"fields": names}} if action == "drop" else {action: names}


def files_with(lake, text):
    return [path for path in lake.path.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.fixture
def plain(lake):
    """A lake whose files show their values."""
    return lake.configure(tables={"compression": "none"})


HIDING_PLACES = [
    {"user": {"pass": SECRET, "name": "keep-0"}},
    {"USER": {"Pass": SECRET, "name": "keep-1"}},
    {"user.pass": SECRET, "a": "keep-2"},
    {"user": {"pass.old": SECRET, "name": "keep-3"}},
    {"user": {"pass": {"old": [SECRET]}, "name": "keep-4"}},
    {"user": [{"pass": SECRET}, [{"pass": SECRET, "name": "keep-5"}]]},
    {"user": json.dumps({"pass": SECRET, "name": "keep-6"})},
    {"user": f"name=keep-7 pass='{SECRET}'"},
    {"user": f'{{"pass": "{SECRET}", "cut', "a": "keep-8"},
    {"user": [{"value": SECRET, "Name": "Pass"}, {"name": "other", "value": "keep-9"}]},
    f'"user":{{"pass":"x","pass":"{SECRET}"}},"user":{{"p\\u0061ss":"{SECRET}","b":"keep-10"}}',
    f'"a":"keep-11\udcff","user":{{"pass":"{SECRET}"}}',
]
READERS = {
    "none": {},
    "copy": {"pass": "user.pass", "name": "user.name"},
    "whole": {"all": {"from": "user", "type": "json"}, "pass": "user.pass"},
    "steps": {
        "each": {"each": "user", "columns": {"pass": "pass"}},
        "got": {"from": "user", "parse": "json", "get": "pass"},
        "pair": {"from": "user", "pair": "pass"},
        "sql": {"sql": 'upper("user")', "case": "lower"},
    },
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("action", COUNTS)
def test_the_clear_value_is_stored_nowhere_and_the_rest_is(plain, action, reader):
    mapped(plain, READERS[reader], HIDING_PLACES, **rule(action, ["user.pass"]))
    # Unparsed, since `unmapped` may repeat a key.
    rows = plain.sql("SELECT * FROM events ORDER BY n")
    assert [n for n, row in enumerate(rows) if f"keep-{n}" not in json.dumps(row)] == []
    assert SECRET not in json.dumps(rows)
    assert "_original_base64" not in json.dumps(rows)
    assert files_with(plain, "keep-0")
    assert not files_with(plain, SECRET)


@pytest.mark.parametrize("name", ["pass", "Event.Data.pass"])
@pytest.mark.parametrize("columns", [{}, {"p": "pass"}, {"p": "Event.Data.pass"}], ids=str)
def test_lifted_fields_are_covered_under_either_name(plain, name, columns):
    records = [
        {"Event": {"Data": {"pass": SECRET, "x": 1}}},
        {"pass": SECRET, "Event": {"Data": {"pass": SECRET}}},
        {"Event": {"Data": {"pass": SECRET}}, "pass": SECRET},
        {"Event": {"Data": json.dumps({"pass": SECRET})}},
    ]
    rows = mapped(plain, columns, records, format={"type": "json", "lift": ["Event.Data"]}, redact=[name])
    assert all("[redacted]" in json.dumps(row) for row in rows)
    assert not files_with(plain, SECRET)


@pytest.mark.parametrize("reader", ["none", "copy", "whole"])
@pytest.mark.parametrize("action", COUNTS)
def test_each_value_is_counted_once(lake, action, reader):
    define(lake, READERS[reader], **rule(action, ["user.pass", "top"]))
    records = [
        {"user": {"pass": "a", "name": "b"}, "top": 1},
        {"user": {"pass": None}},
        {"top": {"a": 1, "b": 2}},
    ]
    summary = lake.ingest("events", "-", stdin=lines(records))
    assert {key: summary.get(key, 0) for key in COUNTS.values()} == dict.fromkeys(COUNTS.values(), 0) | {
        COUNTS[action]: 3
    }


def test_a_redaction_may_take_only_its_matches_even_beside_the_time(lake):
    columns = {"ts": {"from": "m", "before": " ", "type": "timestamp"}, "m": "m"}
    redact = [{"field": "m", "match": r"token=(\S+)"}, {"field": "o", "match": r"\d*"}]
    rows = mapped(lake, columns, [{"m": f"{TIME} token=a, token=b c", "o": {"k": ["é12x3"]}}], redact=redact)
    assert rows == [
        {
            "m": f"{TIME} token=[redacted] token=[redacted] c",
            "unmapped": {"t": TIME, "o": {"k": ["é[redacted]x[redacted]"]}},
        }
    ]


def test_hashes_join_across_sources_and_runs_but_not_lakes(lake, tmp_path):
    mapped(
        lake, {"ip": {"from": "ip", "type": "ip"}}, [{"ip": "2001:DB8:0::1"}, {"ip": "192.0.2.1"}], hash="ip"
    )
    other = Lake(tmp_path / "other")
    for each in (lake, other):
        define(each, {"ip": "Client IP"}, name="sheet", format={"type": "csv"}, hash=["client ip", "note"])
        each.ingest("sheet", "-", stdin=f"t,n,Client IP,Note\n{TIME},5,2001:db8::1,{SECRET}\n".encode())
    assert lake.column("SELECT events.n FROM events JOIN sheet USING (ip)") == [0]
    assert lake.column("SELECT n FROM events WHERE ip = ingest_hash('192.0.2.1')") == [1]
    (row,) = stored(lake, "sheet")
    assert re.fullmatch("[0-9a-f]{32}", row["ip"])
    assert list(row["unmapped"].values()) == [lake.value(f"SELECT ingest_hash('{SECRET}')")]
    assert stored(other, "sheet")[0]["ip"] != row["ip"]

    lake.run("sql", "CREATE USER raj; GRANT POLICY query TO raj; GRANT SELECT ON events TO raj")
    assert "administrator" in lake.acting_as("raj").refusal("SELECT ingest_hash('192.0.2.1')")
    assert "constant" in lake.refusal("SELECT ingest_hash(ip) FROM events")


def test_quarantine_keeps_clear_values_with_a_warning_until_they_are_erased(plain):
    define(plain, {"user": "user"}, hash=["user"])
    records = [{"user": SECRET}, {"user": SECRET, "t": "never"}, {"user": "other"}]
    done = plain.run("ingest", "events", "-", stdin=lines(records), status=3)
    assert "system.quarantine" in done.stderr
    assert "clear" in done.stderr
    assert files_with(plain, SECRET)
    plain.run("erase", "events", "--where", f"\"user\" = ingest_hash('{SECRET}')", "--yes")
    assert plain.column("SELECT n FROM events") == [2]
    assert not files_with(plain, SECRET)
    assert plain.ingest("events", "-", stdin=lines([{"user": SECRET, "again": 1}]))["dropped"] == 1


def test_a_rule_that_meets_no_value_is_pointed_out(lake):
    define(lake, hash=["emial"], redact=["a"])
    warned = lake.run("ingest", "events", "-", stdin=lines([{"email": "x", "a": "y"}])).stderr
    assert "emial" in warned
    assert "redact met" not in warned


def test_events_are_dropped_by_their_clear_values_even_without_a_time(lake):
    events = [{"when": {"user": "probe*"}, "unless": {"error": "*"}}, {"sql": "size::INT > 9"}]
    define(lake, hash=["user"], drop={"events": events})
    records = [
        {"user": "probe-1"},
        {"user": "probe-1", "error": "x"},
        {"user": "probe-2", "t": "never"},
        {"size": 10},
        {"size": "big"},
        {"size": 9},
    ]
    summary = lake.ingest("events", "-", stdin=lines(records))
    assert (summary["dropped"], summary["quarantined"]) == (3, 0)
    assert lake.column("SELECT n FROM events ORDER BY n") == [1, 4, 5]
    assert lake.ingest("events", "-", stdin=lines(records))["records"] == 0


def test_broken_json_is_quarantined_as_such_whatever_its_start_says(lake):
    define(lake, drop={"events": [{"when": {"user": "probe"}}]})
    broken = [
        b'{"t":1767225600,"user":"probe" "user":"root"}',
        b'{"t":1767225600,"user":"probe","more":{"a":tru}}',
        b'{"user":"root","t":"-""":0}',
    ]
    summary = lake.ingest("events", "-", stdin=b"\n".join(broken), status=3)
    assert (summary["dropped"], summary["quarantined"]) == (0, 3)
    assert set(lake.column("SELECT reason FROM system.quarantine")) == {"the record is not valid JSON"}


def test_a_push_counts_dropped_events_and_archives_no_protected_source(plain):
    dropping = {"events": [{"when": {"user": "probe"}}]}
    define(plain, drop=dropping, hash=["user"])
    define(plain, name="open", drop=dropping)
    with serving(with_principals(plain)) as server:
        shipper = server.client("shipper")
        answer = shipper.post(
            "/api/v1/ingest/events", data=lines([{"user": SECRET}, {"user": "probe"}])
        ).json()
        assert (answer["stored"], answer["dropped"]) == (1, 1)
        assert shipper.post("/api/v1/ingest/open", data=lines([{"user": "probe"}])).json()["dropped"] == 1
    raw = plain.path / "warehouse" / "system" / "raw"
    assert [path.relative_to(raw).parts[0] for path in raw.rglob("*.zst")] == ["open"]
    assert plain.value(f"SELECT (unmapped->>'user') = ingest_hash('{SECRET}') FROM events")


def test_rules_add_to_those_of_a_base(lake):
    define(lake, name="_base", drop={"fields": ["a"]})
    rows = mapped(lake, {}, [{"a": 1, "b": 2, "c": 3}], extends="_base", drop={"fields": "b"})
    assert rows == [{"unmapped": {"c": 3}}]


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"hash": ["actor.name"]}, "name what it is made from: login"),
        ({"drop": {"fields": ["actor"]}}, "name what it is made from: login"),
        ({"redact": ["unmapped.x"]}, "without 'unmapped.'"),
        ({"hash": ["t"]}, "the event's time"),
        ({"hash": ["a[].b"]}, "brackets"),
        ({"hash": ["login"], "keep_original": True}, "keep_original would keep the clear value of 'login'"),
        ({"redact": ["login"], "archive": True}, "archive would keep the clear value"),
        ({"redact": [{"field": "a", "match": "("}]}, "regular expression"),
        ({"drop": ["a"]}, "{fields:"),
        ({"drop": {"events": [{}]}}, "needs when"),
        ({"drop": {"events": [{"sql": "a"}]}}, "true or false"),
        ({"format": {"type": "json", "lift": ["a.b"]}, "hash": ["a"]}, "lifted"),
    ],
    ids=str,
)
def test_a_rule_that_would_not_protect_is_refused(lake, sections, cause):
    assert cause in refusal(lake, {"actor.name": "login"}, **sections)


def test_a_protected_source_is_not_archived_on_request_either(plain):
    define(plain, hash=["user"])
    done = plain.run("ingest", "events", "-", "--archive", stdin=lines([{"user": SECRET}]), status=1)
    assert "--archive would keep the clear value" in done.stderr
    assert not files_with(plain, SECRET)


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ({"type": "csv"}, f"t;n;Pass Word;pass-word\n{TIME};1;{SECRET};{SECRET}\n"),
        ({"type": "csv"}, f"t,n,PassWord\n{TIME},1,{SECRET}\n"),
        ({"type": "kv"}, f't={TIME} n=1 pass_word="{SECRET}" PASS-WORD={SECRET} pass_word={SECRET}\n'),
    ],
    ids=["csv-twice", "csv", "kv"],
)
def test_a_field_of_a_line_is_covered_in_every_spelling(plain, form, text):
    define(plain, format=form, redact=["pass_word"])
    assert plain.ingest("events", "-", stdin=text.encode())["stored"] == 1
    assert "[redacted]" in json.dumps(stored(plain))
    assert not files_with(plain, SECRET)


def test_the_original_is_kept_as_text_and_erased_with_its_row(plain):
    define(plain, {"user": "user"}, keep_original=True)
    text = lines([{"user": SECRET}, '"user": "\udcff"'])
    assert plain.ingest("events", "-", stdin=text)["originals_kept"] == 2
    rows = stored(plain)
    assert [row["raw_data"] for row in rows] == text.decode(errors="replace").splitlines()
    assert base64.b64decode(rows[1]["unmapped"]["_original_base64"]) == text.splitlines()[1]
    plain.run("erase", "events", "--where", f"\"user\" = '{SECRET}'", "--yes")
    assert not files_with(plain, SECRET)


@pytest.mark.parametrize("hidden", ["name", "unmapped"])
def test_hiding_a_column_hides_the_original(lake, hidden):
    mapped(lake, {"name": "name"}, [{"name": SECRET, "other": SECRET}], keep_original=True)
    lake.run(
        "sql",
        f"""CREATE USER raj; GRANT POLICY query TO raj;
        CREATE DATA FILTER f ON logs.events COLUMNS EXCEPT ({hidden});
        GRANT SELECT ON logs.events USING FILTER f TO raj""",
    )
    (row,) = lake.acting_as("raj").sql("SELECT * FROM events")
    assert "n" in row
    assert "raw_data" not in row
