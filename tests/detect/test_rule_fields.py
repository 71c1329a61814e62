"""A rule sees each field as the raw record had it, wherever the mapping put it."""

import json

import pytest

from support.definitions import define
from support.detect import (
    CLOUDTRAIL,
    backtest,
    call,
    ingest_calls,
    lines,
    sigma,
    standings,
    time_at,
    write_rules,
)

APP = {"product": "tarn", "service": "app"}
SHARED = r"""
    format: {type: json}
    columns:
      ts: {from: at, type: timestamp}
      id: n
      kind: kind
      who: [{from: sender, when: {kind: mail}}, {from: caller, when: {kind: call}}]
      size: {from: size, type: int}
      level: {from: level, lookup: {w: Warning}}
      note: {from: note, absent: ["-"]}
      peer.host: {from: peer, part: endpoint.host}
      peer.port: {from: peer, part: endpoint.port, type: port}
      url.scheme: {from: link, part: url.scheme}
      url.host: {from: link, part: url.hostname}
      url.path: {from: link, part: url.path}
      url.query: {from: link, part: url.query}
      place: {join: [site, room], with: /}
      tags: {from: labels, split: ","}
      ports: {each: open, type: port}
      files: {each: attached, columns: {name: file.name, size: {from: bytes, type: int}}}
      body: {from: request, type: json}
      millis: {from: took, scale: 1000, type: long}
      account: user.name
      origin: {value: constant}
"""


def ingest_app(lake, *records):
    stamped = [{"at": f"2026-03-10T09:00:{n:02}Z", "n": str(n)} | record for n, record in enumerate(records)]
    lake.ingest("app", "-", stdin=lines(stamped))


def seen(lake, folder, *fields, logsource=APP):
    """Those of the fields that each event has, in the order of time."""
    probe = sigma("probe", [{f"{field}|exists": True} for field in ("ts", *fields)], logsource)
    rows = sorted(backtest(lake, write_rules(folder / "probe", probe)), key=lambda row: row["ts"])
    return [{name: text for name, text in row["fields"].items() if name != "ts"} for row in rows]


def matching(lake, folder, *rules):
    """By rule, the seconds of the events that it matches."""
    found = {rule["name"]: [] for rule in rules}
    for row in backtest(lake, write_rules(folder / "rules", *rules)):
        found[row["rule_id"]].append(int(row["ts"][17:19]))
    return {name: sorted(seconds) for name, seconds in found.items()}


def test_each_step_is_undone(lake, tmp_path):
    define(lake, "app", SHARED)
    records = [
        {"kind": "mail", "sender": "a@example.com"},
        {"kind": "call", "caller": "b", "sender": "c"},
        {"kind": "other", "caller": "d", "level": "w"},
        {"size": "12", "note": "x", "peer": "192.0.2.1:443", "link": "https://example.com/a?b=c"},
        {"size": "0x1f", "peer": "example.com:none", "link": "https://example.com:8443/a"},
        {"site": "north", "room": "7", "labels": "red,green", "took": "1.25"},
        {"site": "north", "labels": "red", "took": "0.00001"},
    ]
    ingest_app(lake, *records)
    assert lake.column("SELECT id FROM app WHERE unmapped IS NULL ORDER BY ts") == ["0", "3", "5"]
    assert seen(lake, tmp_path, *{name for record in records for name in record}) == records


def test_paths_go_through_objects_arrays_and_json_text(lake, tmp_path):
    define(lake, "app", SHARED)
    ingest_app(
        lake,
        {"open": [22, 80], "attached": [{"file": {"name": "a"}, "bytes": 1}, {"file": {"name": "b"}}]},
        {"open": [22, "any"], "attached": [{"file": {"name": "c"}, "odd": True}]},
        {"request": {"items": [{"id": 1}, {"id": 2}]}, "extra.Key": "dotted", "text": '{"a": {"b": false}}'},
        {"user": {"name": "raj", "role": "admin"}, "extra": {"key": "nested"}},
    )
    fields = "open attached.file.name attached.bytes request.items.id extra.key text.a.b user.name user"
    assert seen(lake, tmp_path, *fields.split()) == [
        {"open": '["22","80"]', "attached.file.name": '["a","b"]', "attached.bytes": "1"},
        {"open": '["22","any"]', "attached.file.name": "c"},
        {"request.items.id": '["1","2"]', "extra.key": "dotted", "text.a.b": "false"},
        {"extra.key": "nested", "user.name": "raj", "user": '{"role":"admin","name":"raj"}'},
    ]


def test_a_second_key_hides_no_unmapped_field_and_no_column(lake, tmp_path):
    define(lake, "app", SHARED)
    members = [
        '"cmd": "good", "cmd": "evil"',
        '"cmd": "evil", "cmd": "good"',
        '"Proc": {"id": 1}, "PROC": {"name": "evil"}',
        '"user": {"name": "evil", "name": "good"}',
    ]
    records = (f'{{"at": "2026-03-10T09:00:0{n}Z", {text}}}\n' for n, text in enumerate(members))
    lake.ingest("app", "-", stdin="".join(records).encode())
    rules = [sigma(name, {name: "evil"}, APP) for name in ("cmd", "proc.name", "account")]
    assert matching(lake, tmp_path, *rules) == {"cmd": [0, 1], "proc.name": [2], "account": [3]}


def test_columns_are_fields_too(lake, tmp_path):
    define(lake, "app", SHARED)
    ingest_app(
        lake, {"level": "w", "peer": "h:1", "attached": [{"bytes": 3}], "request": {"a": 1}, "note": "-"}
    )
    assert seen(lake, tmp_path, "level", "$level", "peer.port", "files.size", "body.a", "origin", "note") == [
        {
            "level": "w",
            "$level": "Warning",
            "peer.port": "1",
            "files.size": "3",
            "body.a": "1",
            "origin": "constant",
        }
    ]


def test_keywords_find_what_the_record_had_and_nothing_else(lake, tmp_path):
    define(lake, "app", SHARED)
    ingest_app(
        lake,
        {"kind": "mail", "sender": "needle", "level": "w"},
        {"deep": [{"x": "a NEEDLE"}], "size": "0x1f"},
        {"link": "https://example.com/a?needle", "size": 31},
        {"request": {"needle": 1}},
    )
    words = ["needle", "example.com/a", "Warning", "constant", "31"]
    assert matching(lake, tmp_path, *(sigma(f"w{word}", [word], APP) for word in words)) == {
        "wneedle": [0, 1, 2],
        "wexample.com/a": [2],
        "wWarning": [],
        "wconstant": [],
        "w31": [2],
    }


def test_long_keywords_are_found_after_each_step(lake, tmp_path):
    """Only long ones are first ruled out by the stored cells. Each event has just one to get past that."""
    define(lake, "app", SHARED)
    records = {
        "guarded": {"kind": "call", "caller": "guarded"},
        "1234567": {"size": 1234567},
        "left over": {"deep": [{"x": "left over"}]},
        "192.0.2.1:443": {"peer": "192.0.2.1:443"},
        "example.com/a?b": {"link": "https://example.com/a?b"},
        "joined": {"site": "north", "room": "joined"},
        "red,green": {"labels": "red,green"},
        'in a "list"': {"attached": [{"file": {"name": 'in a "list"'}}]},
        'in "JSON"': {"request": {"a": ['in "JSON"']}},
        'a "text"': {"request": 'a "text"'},
        "123.456": {"took": "123.456"},
    }
    ingest_app(lake, *records.values())
    rules = [sigma(f"r{n}", [word.replace("?", r"\?")], APP) for n, word in enumerate(records)]
    assert matching(lake, tmp_path, *rules) == {f"r{n}": [n] for n in range(len(records))}


def test_a_name_may_leave_out_a_fields_spaces(lake, tmp_path):
    define(lake, "app", SHARED + "      threat: Threat Name\n")
    ingest_app(lake, {"Threat Name": "a", "OS Name": "b", "More Data": {"Exit Code": 1}, "A B": 2, "AB": 3})
    assert seen(lake, tmp_path, "ThreatName", "OSName", "MoreData.ExitCode", "AB", "OSNam") == [
        {"ThreatName": "a", "OSName": "b", "MoreData.ExitCode": "1", "AB": "3"}
    ]


def test_a_name_that_looks_wrong_is_noted(lake, tmp_path):
    ingest_calls(lake, [call(0, "ListUsers")])
    notes = {
        "src_endpoint.ipp": "knows no src_endpoint.ipp (did you mean src_endpoint.ip?)",
        "eventNmae": "knows no eventNmae (did you mean eventName?)",
        "src_endpoint.address": "makes no column src_endpoint.address",
        "src_endpoint.ip": "",
        "requestParameters.anything": "",
        "resources.anything": "",
    }
    found = standings(lake, write_rules(tmp_path / "rules", *(sigma(name, {name: "x"}) for name in notes)))
    prefix = "logs.aws_cloudtrail: its source "
    assert {name: (row["reason"] or "").removeprefix(prefix) for name, row in found.items()} == notes


def test_a_logsource_is_any_combination_of_its_three_parts(lake, tmp_path):
    define(lake, "app", SHARED)
    ingest_calls(lake, [call(0, "ListUsers")])
    sysmon = {"Channel": "Microsoft-Windows-Sysmon/Operational", "EventID": 1, "Image": "a"}
    security = {"Channel": "Security", "EventID": 4688, "NewProcessName": "a"}
    events = enumerate([sysmon, security, sysmon | {"EventID": 5}], 1)
    lake.ingest("windows", "-", stdin=lines(event | {"TimeCreated": time_at(n)} for n, event in events))
    ends = {"uid": "C", "id.orig_h": "192.0.2.7", "id.resp_h": "192.0.2.8", "id.resp_p": 53}
    lake.ingest("zeek_conn", "-", stdin=lines([ends | {"ts": time_at(4)}]))
    lake.ingest("zeek_dns", "-", stdin=lines([ends | {"ts": time_at(5), "query": "example.com"}]))
    launch, network = {"product": "windows", "category": "process_creation"}, {"category": "network"}
    assert matching(
        lake,
        tmp_path,
        sigma("aws", {"eventName": "ListUsers", "errorCode": []}, {"product": "aws"}),
        sigma("sysmon", {"Image": "a"}, launch | {"service": "sysmon"}),
        sigma("security", {"Image": "a"}, launch | {"service": "security"}),
        sigma("connection", {"destination.port": 53}, network | {"service": "connection"}),
        sigma("dns", {"dns.question.name": "example.com"}, network | {"service": "dns"}),
        sigma("app", {"kind": "mail"}, {"product": "app"}),
    ) == {"aws": [0], "sysmon": [1], "security": [2], "connection": [4], "dns": [5], "app": []}
    assert standings(lake, tmp_path / "rules")["app"]["reason"].endswith("{product: tarn, service: app}")


def test_fields_that_share_a_column_are_reported_until_the_source_tells_them_apart(lake, tmp_path):
    columns = "{ts: {from: at, type: timestamp}, kind: kind, who: [sender, caller]}"
    text = f"format: {{type: json}}\ncolumns: {columns}\n"
    define(lake, "app", text)
    ingest_app(lake, {"kind": "mail", "sender": "a"}, {"kind": "call", "caller": "b"})
    rules = write_rules(tmp_path / "rules", sigma("r", {"sender": "a"}, APP))
    assert "do not tell sender from caller" in standings(lake, rules)["r"]["reason"]
    define(lake, "app", text + "sigma: {found_in: {fields: sender, when: {kind: mail}}}")
    assert not standings(lake, rules)["r"]["reason"]
    assert seen(lake, tmp_path, "sender", "caller") == [{"sender": "a"}, {"caller": "b"}]


def test_a_renamed_column_is_followed_and_a_dropped_one_is_reported(lake, tmp_path):
    define(lake, "app", SHARED)
    ingest_app(lake, {"user": {"name": "before"}, "size": 1})
    define(lake, "app", SHARED.replace("account: user.name", "").replace("size: {from: size, type: int}", ""))
    lake.sql("ALTER TABLE app RENAME COLUMN account TO login; ALTER TABLE app DROP COLUMN size")
    assert seen(lake, tmp_path, "user.name", "login") == [{"user.name": "before", "login": "before"}]
    found = standings(lake, write_rules(tmp_path / "rules", sigma("r", {"size": 1}, APP)))["r"]
    assert found["reason"] == "logs.app: older events may have lost size with a dropped column"
    define(lake, "app", SHARED)
    ingest_app(lake, {}, {"user": {"name": "after"}})
    assert [row["user.name"] for row in seen(lake, tmp_path, "user.name") if row] == ["before", "after"]


def test_rows_of_an_earlier_definition_keep_their_fields(lake, tmp_path):
    head = "format: {type: json}\ncolumns:\n  ts: {from: at, type: timestamp}\n"
    define(lake, "app", head + "  first: a")
    ingest_app(lake, {"a": "1", "b": "2"})
    define(lake, "app", head + "  second: b")
    ingest_app(lake, {}, {"a": "3", "b": "4"})
    assert [row for row in seen(lake, tmp_path, "a", "b") if row] == [
        {"a": "1", "b": "2"},
        {"a": "3", "b": "4"},
    ]


def test_an_own_source_serves_a_log_source_and_its_heirs_do_too(lake, tmp_path):
    section = """
    sigma:
      serves:
        - product: acme
          service: mail
          where: {kind: mail}
          fields: {From: sender, Domain: {from: $From, after: "@"}, Anyone: {any: [sender, copy]}}
          lacks: [Subject]
    """
    define(lake, "base", SHARED + section)
    define(lake, "app", "extends: base")
    mail = {"product": "acme", "service": "mail"}
    rules = [
        sigma("domain", {"Domain": "example.com"}, mail),
        sigma("anyone", {"Anyone": "c"}, mail),
        sigma("subject", {"Subject": "x"}, mail),
        sigma("either", [{"Subject": "x"}, {"From": "b@*"}], mail),
        sigma("chat", {"From": "a"}, {"product": "acme", "service": "chat"}),
    ]
    folder = write_rules(tmp_path / "rules", *rules)
    assert standings(lake, folder)["domain"]["reason"] == "there is no table of the source app or base yet"
    ingest_app(
        lake,
        {"kind": "mail", "sender": "a@example.com"},
        {"kind": "mail", "sender": "b@example.org", "copy": "c"},
        {"kind": "call", "sender": "a@example.com", "copy": "c"},
    )
    found = matching(lake, tmp_path, *rules)
    assert found == {"domain": [0], "anyone": [1], "subject": [], "either": [1], "chat": []}
    assert {name: (row["state"], row["reason"] or "") for name, row in standings(lake, folder).items()} == {
        "domain": ("runs", ""),
        "anyone": ("runs", ""),
        "subject": ("cannot_run", "logs.app: it has no field Subject"),
        "either": ("runs", "logs.app: it has no field Subject"),
        "chat": ("no_source", "no source serves product acme, service chat"),
    }


@pytest.mark.parametrize(("key", "done"), [("hash", "hashes"), ("redact", "redacts")])
def test_a_rule_on_a_protected_field_cannot_run(lake, tmp_path, key, done):
    protect = f"{key}: [sourceIPAddress]\ndrop: {{fields: [requestParameters]}}"
    define(lake, "aws_cloudtrail", f"extends: aws_cloudtrail\n{protect}")
    ingest_calls(lake, [call(0, "ListUsers")])
    fields = ["sourceIPAddress", "src_endpoint.ip", "requestParameters.userName", "eventName"]
    found = standings(lake, write_rules(tmp_path / "rules", *(sigma(name, {name: "x"}) for name in fields)))
    assert [found[name]["state"] for name in fields] == ["cannot_run"] * 3 + ["runs"]
    assert found["sourceIPAddress"]["reason"].endswith(f"its source {done} sourceIPAddress")
    assert found["requestParameters.userName"]["reason"].endswith("drops requestParameters.userName")


@pytest.mark.parametrize("mistake", ["sigma: {serves: {prodcut: acme}}", "columns: {who: {frm: x}}"])
def test_a_mistake_in_one_definition_stops_only_its_own_table(lake, tmp_path, mistake):
    define(lake, "app", SHARED)
    ingest_app(lake, {"kind": "mail"})
    ingest_calls(lake, [call(1, "ListUsers")])
    define(lake, "_base", SHARED)
    define(lake, "app", f"extends: _base\n{mistake}")
    rules = [sigma("app", {"kind": "mail"}, APP), sigma("aws", {"eventName": "ListUsers"})]
    assert matching(lake, tmp_path, *rules) == {"app": [], "aws": [1]}
    found = standings(lake, tmp_path / "rules")["app"]
    assert found["state"] == "cannot_run"
    assert "sources/app.yml:2: unknown key" in found["reason"]


def test_a_rule_with_no_source_is_told_of_a_definition_that_cannot_be_read(lake, tmp_path):
    define(lake, "app", "extends: nosuch\nsigma: {serves: {product: acme}}")
    rules = write_rules(tmp_path / "rules", sigma("acme", {"kind": "mail"}, {"product": "acme"}))
    reason = standings(lake, rules)["acme"]["reason"]
    assert "the source app might, but its definition has a mistake" in reason
    assert "nosuch" in reason


def test_ocsf_classes_and_columns_work_across_sources(lake, tmp_path):
    ingest_calls(lake, [call(0, "ConsoleLogin", eventSource="signin.amazonaws.com"), call(1, "ListUsers")])
    line = "<38>2026-03-10T09:00:02Z host sshd[7]: Accepted password for raj from 192.0.2.10 port 5 ssh2\n"
    lake.ingest("syslog", "-", stdin=line.encode())
    address = {"src_endpoint.ip|cidr": "192.0.2.0/24"}
    assert matching(
        lake,
        tmp_path,
        sigma("logons", address, {"product": "ocsf", "category": "authentication"}),
        sigma("all", address, {"product": "ocsf"}),
        sigma("vendor", address),
        sigma("not_ocsfs", {"status": "Success"}),
        sigma("ocsfs", {"$status": "Success"}),
        sigma("sshd", ["accepted password"], {"product": "linux", "service": "sshd"}),
    ) == {"logons": [0, 2], "all": [0, 1, 2], "vendor": [0, 1], "not_ocsfs": [], "ocsfs": [0, 1], "sshd": [2]}


def test_a_filtered_caller_matches_only_what_they_see(lake, tmp_path):
    ingest_calls(lake, [call(0, "ListUsers"), call(1, "ListUsers", awsRegion="us-east-1", secret="needle")])
    lake.sql("""
        CREATE USER raj; CREATE USER mira; GRANT POLICY query TO raj; GRANT POLICY query TO mira;
        CREATE DATA FILTER us ON logs.aws_cloudtrail ROWS WHERE cloud.region = 'us-east-1'
          COLUMNS EXCEPT (src_endpoint.ip);
        GRANT SELECT ON logs.aws_cloudtrail USING FILTER us TO raj""")
    rules = [
        sigma("name", {"eventName": "ListUsers"}),
        sigma("address", {"sourceIPAddress": "192.0.2.10"}),
        sigma("column", {"src_endpoint.ip": "192.0.2.10"}),
        sigma("leftover", {"secret": "needle"}),
        sigma("words", ["192.0.2.10", "needle"], CLOUDTRAIL),
    ]
    assert all(matching(lake, tmp_path, *rules).values())
    raj, mira = lake.acting_as("raj"), lake.acting_as("mira")
    assert matching(raj, tmp_path, *rules) == {
        "name": [1],
        "address": [],
        "column": [],
        "leftover": [],
        "words": [],
    }
    found = standings(raj, tmp_path / "rules")
    assert [found[name]["state"] for name in ("address", "column", "leftover")] == ["cannot_run"] * 3
    assert "hidden" not in json.dumps(found)
    assert not any(matching(mira, tmp_path, *rules).values())
    unseen = standings(mira, tmp_path / "rules")
    lake.sql("DROP TABLE logs.aws_cloudtrail")
    assert unseen == standings(mira, tmp_path / "rules")


def test_a_backtest_does_not_depend_on_what_is_masked_or_hidden(lake, tmp_path):
    define(lake, "app", SHARED)
    grant = """
        CREATE USER raj; GRANT POLICY query TO raj;
        CREATE DATA FILTER f ON logs.app ROWS WHERE kind = 'mail' COLUMNS EXCEPT (account, files, body)
          MASK (who WITH PARTIAL(2, 0), size WITH NULL, peer.host WITH HASH, tags WITH NULL);
        GRANT SELECT ON logs.app USING FILTER f TO raj"""

    def record(secret, number):
        return {
            "kind": "mail",
            "sender": f"to {secret}",
            "size": number,
            "labels": secret,
            "note": "open",
        } | {
            "user": {"name": secret},
            "attached": [{"file": {"name": secret}}],
            "request": {"a": secret},
            "extra": secret,
        }

    ingest_app(lake, record("first secret", 7), record("other secret", 8), {"kind": "call", "note": "open"})
    lake.sql(grant)
    fields = [
        "sender",
        "who",
        "size",
        "labels",
        "user",
        "user.name",
        "attached.file.name",
        "request.a",
        "extra",
    ]
    rules = [sigma(name, [{f"{name}|contains": "first"}, {name: 7}], APP) for name in fields]
    rules += [sigma("words", ["first secret"], APP)]
    assert set(map(tuple, matching(lake, tmp_path, *rules).values())) == {(0,)}
    raj = lake.acting_as("raj")
    assert not any(matching(raj, tmp_path, *rules).values())
    found = standings(raj, tmp_path / "rules")
    assert [name for name, row in found.items() if not row["reason"]] == []
    assert "a mask may change what you see of sender" in found["sender"]["reason"]
    first, other = seen(raj, tmp_path, "note", "sender", "who", "size", "labels", "peer")
    assert first == other
    assert first["note"] == "open"


def test_a_rule_that_names_an_absent_marker_is_told_so(lake, tmp_path):
    define(lake, "app", SHARED)
    ingest_app(lake, {"note": "-"})
    rules = write_rules(tmp_path / "rules", sigma("dash", {"note": "-"}, APP), sigma("x", {"note": "x"}, APP))
    found = standings(lake, rules)
    assert found["dash"]["reason"] == "logs.app: its source stores '-' in note as no value"
    assert not found["x"]["reason"]
