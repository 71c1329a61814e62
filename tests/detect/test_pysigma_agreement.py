"""Tarn's matches on stored rows against those of pySigma's SQLite backend on the raw events.

pySigma runs as it comes. Where the two differ, DIFFERENCES says why, and pySigma must then agree once that
one shortcoming is made good.
"""

import hashlib
import itertools
import json
import os
import re
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path

import pytest
from sigma.backends.sqlite import sqliteBackend
from sigma.collection import SigmaCollection
from sigma.exceptions import SigmaError

from support.detect import backtest
from support.sigma_corpus import (
    flat_windows,
    json_values,
    leaves,
    published,
    shown,
    text_of,
    texts_at,
    unpack,
    zeek_tsv,
)

CASE = "The specification compares all values without regard to letter case. SQL's `=` does not."
KEYWORDS = "By the specification a keyword is sought in the whole event. The backend refuses such a rule."
OPTIONS = {CASE: {"collate_nocase": True}, KEYWORDS: {"fulltext_field": "every_value"}}

# Besides every rule with keywords.
DIFFERENCES = {"aws_cloudtrail_console_login_success_without_mfa": CASE}

SYSMON = "Microsoft-Windows-Sysmon/Operational"
# From the specification's taxonomy, for the events that the corpus has.
SYSMON_CATEGORIES = {
    1: "process_creation",
    3: "network_connection",
    5: "process_termination",
    7: "image_load",
    8: "create_remote_thread",
    9: "raw_access_thread",
    10: "process_access",
    11: "file_event",
    12: "registry_event",
    13: "registry_event registry_set",
    16: "sysmon_status",
    17: "pipe_created",
    18: "pipe_created",
    22: "dns_query",
    24: "clipboard_capture",
}
SERVICES = {
    SYSMON: "sysmon",
    "Security": "security",
    "System": "system",
    "Microsoft-Windows-TaskScheduler/Operational": "taskscheduler",
}
INTEGRITY = {"S-1-16-4096": "Low", "S-1-16-8192": "Medium", "S-1-16-12288": "High", "S-1-16-16384": "System"}


@dataclass
class Event:
    time: datetime
    record: dict
    renamed: dict

    def shown(self, field):
        texts = texts_at(self.renamed, field) or texts_at(self.record, field)
        return str(shown(texts)) if texts else None


def utc(text):
    if re.fullmatch(r"[\d.]+", text):
        return datetime.fromtimestamp(int(Decimal(text)), UTC).replace(
            microsecond=int(Decimal(text) % 1 * 10**6)
        )
    time = datetime.fromisoformat(text)
    return time.replace(tzinfo=time.tzinfo or UTC)


def as_launch(event):
    """Security's 4688 under the names of Sysmon's event 1."""
    who = "Subject" if event["TargetUserName"] == "-" else "Target"
    return {
        "Image": event["NewProcessName"],
        "ParentImage": event["ParentProcessName"],
        "IntegrityLevel": INTEGRITY[event["MandatoryLabel"]],
        "User": f"{event[f'{who}DomainName']}\\{event[f'{who}UserName']}",
        "LogonId": event["SubjectLogonId" if event["TargetLogonId"] == "0x0" else "TargetLogonId"],
    }


def windows(path):
    """Each event with a log source that it is of, as (product, category, service)."""
    for raw in json_values(text_of(path)):
        record = flat_windows(raw)
        event = Event(utc(record.get("TimeCreated") or record["@timestamp"]), record, {})
        channel, code = record["Channel"], int(record["EventID"])
        yield ("windows", "", ""), event
        yield ("windows", "", SERVICES[channel]), event
        categories = SYSMON_CATEGORIES[code].split() if channel == SYSMON else []
        if (channel, code) == (SYSMON, 12):
            categories.append("registry_add" if record["EventType"] == "CreateKey" else "registry_delete")
        yield from ((("windows", category, ""), event) for category in categories)
        if (channel, code) == ("Security", 4688):
            yield ("windows", "process_creation", ""), Event(event.time, record, as_launch(record))
        if (channel, code, record.get("ObjectType")) == ("Security", 4663, "File"):
            names = {"FileName": record["ObjectName"], "Image": record["ProcessName"]}
            yield ("windows", "file_access", ""), Event(event.time, record, names)


def cloudtrail(path):
    for file in json_values(text_of(path)):
        for record in file["Records"]:
            yield ("aws", "", "cloudtrail"), Event(utc(record["eventTime"]), record, {})


def as_web(record):
    uri, host = record.get("uri"), record.get("host")
    return {
        "cs-method": record.get("method"),
        "cs-host": host,
        "c-useragent": record.get("user_agent"),
        "cs-user-agent": record.get("user_agent"),
        "cs-referer": record.get("referrer"),
        "sc-status": record.get("status_code"),
        "dst_ip": record["id.resp_h"],
        "c-uri-extension": (re.findall(r"\.([^./]+)$", uri.split("?")[0]) or [None])[0],
    } | dict.fromkeys(["c-uri", "cs-uri", "c-uri-query", "cs-uri-query"], uri)


def zeek(path):
    text = text_of(path)
    for record in zeek_tsv(text) if text.startswith("#") else json_values(text):
        log, time = record.get("_path") or re.split(r"[._]", path.name)[0], utc(record["ts"])
        yield ("zeek", "", log), Event(time, record, as_web(record) if log == "http" else {})
        if log == "dns":
            names = {"record_type": record.get("qtype_name"), "answer": record.get("answers")}
            yield ("", "dns", ""), Event(time, record, names)
        if log == "http":
            for category in ("proxy", "webserver"):
                yield ("", category, ""), Event(time, record, as_web(record))


class Conversions:
    """pySigma is slow over the rules, so its queries are kept, by all that they depend on."""

    def __init__(self):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tarn"
        self.file = folder / f"pysigma-{version('pySigma')}-{version('pySigma-backend-sqlite')}.json"
        self.queries = json.loads(self.file.read_text()) if self.file.exists() else {}

    def of(self, rule, options):
        """Its query and the columns that this reads, or None if the backend refuses it."""
        key = hashlib.sha256(json.dumps([rule.text, options]).encode()).hexdigest()
        if key not in self.queries:
            backend, collection = sqliteBackend(**options), SigmaCollection.from_yaml(rule.text)
            try:
                (query,) = backend.convert(collection)
                self.queries[key] = [query, backend.required_fields(collection.rules[0])]
            except SigmaError:
                self.queries[key] = None
        return self.queries[key]

    def save(self):
        self.file.parent.mkdir(parents=True, exist_ok=True)
        partial = self.file.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(self.queries))
        partial.replace(self.file)


class RawTable:
    """The events of one log source in SQLite, with a column of text for each field that its rules name."""

    def __init__(self, events, fields):
        self.events = events
        self.database = sqlite3.connect(":memory:")
        self.database.create_function(
            "regexp", 2, lambda pattern, text: None if text is None else re.search(pattern, text) is not None
        )
        names = list({field.lower(): field for field in sorted(fields)}.values())
        columns = "".join(f', "{name}" TEXT' for name in names)
        self.database.execute(f"CREATE TABLE logs (event INTEGER{columns})")
        self.database.executemany(
            f"INSERT INTO logs VALUES (?{', ?' * len(names)})",
            ([number, *(self.cell(event, name) for name in names)] for number, event in enumerate(events)),
        )

    @staticmethod
    def cell(event, name):
        if name == "every_value":
            return "\n".join(text for _, text in leaves(event.record))
        return event.shown(name)

    def matches(self, query):
        numbers = self.database.execute(
            f"SELECT DISTINCT event FROM ({query.replace('<TABLE_NAME>', 'logs')})"
        )
        return [self.events[number] for (number,) in numbers]


def told_apart(rule, time, shown_of):
    """An event, by its time and the fields that the rule reads. Tarn gives a URL in several forms."""
    return time, tuple(shown_of(field) for field in sorted(rule.fields) if "uri" not in field.split("-"))


def pysigmas(rule, events):
    return Counter(told_apart(rule, event.time, event.shown) for event in events)


LOGS = {
    "cloudtrail": ("aws_cloudtrail", cloudtrail, ["logs/aws_cloudtrail/**/*"]),
    "windows": ("windows", windows, ["logs/windows/**/*", "sigma/regression/**/*.json"]),
    "zeek": ("zeek", zeek, ["logs/zeek/**/*"]),
}


@pytest.mark.parametrize("logs", LOGS)
def test_the_same_events_match(lake, corpus, tmp_path, logs):
    source, read, patterns = LOGS[logs]
    files = [path for pattern in patterns for path in sorted(corpus.glob(pattern)) if path.is_file()]
    files = list({path.read_bytes(): path for path in files}.values())
    lake.ingest(source, *files)
    events = defaultdict(list)
    for logsource, event in itertools.chain.from_iterable(map(read, files)):
        events[logsource].append(event)

    rules = {rule.id: rule for rule in published(corpus)}
    tarns = defaultdict(Counter)
    for row in backtest(lake, unpack(list(rules.values()), tmp_path / "rules")):
        rule = rules[row["rule_id"]]
        tarns[rule.id][told_apart(rule, datetime.fromisoformat(row["ts"]), row["fields"].get)] += 1
    assert tarns

    conversions, differing, unsettled = Conversions(), set(), {}
    for logsource, own in events.items():
        queries = {rule: conversions.of(rule, {}) for rule in rules.values() if rule.logsource == logsource}
        if not queries:
            continue
        table = RawTable(own, {field for query in queries.values() if query for field in query[1]})
        for rule, query in queries.items():
            name, ours = Path(rule.path).stem, tarns.pop(rule.id, Counter())
            theirs = pysigmas(rule, table.matches(query[0])) if query else None
            if theirs == ours:
                continue
            reason = DIFFERENCES.get(name) if query else KEYWORDS
            if query:
                differing.add(name)
            if reason:
                query, fields = conversions.of(rule, OPTIONS[reason])
                theirs = pysigmas(rule, RawTable(own, fields).matches(query))
            if theirs != ours:
                unsettled[name] = {"only Tarn": ours - theirs, "only pySigma": theirs - ours}
    conversions.save()
    assert unsettled == {}
    assert [rules[rule].path for rule in tarns] == [], "matches of a log source that these events are not of"
    named = {Path(rule.path).stem for rule in rules.values() if rule.logsource in events}
    assert differing == named & set(DIFFERENCES)
