"""Published rules match the same Windows events in each shipper's form as in a source that maps nothing."""

import random
import re
from collections import defaultdict

import pytest
import yaml

from support.definitions import define
from support.detect import backtest, lines, sigma, time_at, write_rules
from support.sigma_corpus import published, unpack

# From the specification's taxonomy: the channel, and the event if the log source implies one.
LOGS = {
    "application": ("Application", None),
    "bits-client": ("Microsoft-Windows-Bits-Client/Operational", None),
    "firewall-as": ("Microsoft-Windows-Windows Firewall With Advanced Security/Firewall", None),
    "msexchange-management": ("MSExchange Management", None),
    "security": ("Security", None),
    "system": ("System", None),
    "taskscheduler": ("Microsoft-Windows-TaskScheduler/Operational", None),
    "windefend": ("Microsoft-Windows-Windows Defender/Operational", None),
    "file_rename": ("Microsoft-Windows-Kernel-File/Analytic", 27),
    "ps_classic_start": ("Windows PowerShell", 400),
    "ps_module": ("Microsoft-Windows-PowerShell/Operational", 4103),
    "create_remote_thread": ("Microsoft-Windows-Sysmon/Operational", 8),
    "pipe_created": ("Microsoft-Windows-Sysmon/Operational", 17),
}
PROVIDERS = {"Security": "Microsoft-Windows-Security-Auditing", "Windows PowerShell": "PowerShell"}
KEYWORDS = {"0x8020000000000000": "Audit Success", "0x8010000000000000": "Audit Failure"}


def described(rule, choose):
    """The fields of an event that meets the rule's searches, its filters aside. Keywords go in Data."""
    texts = defaultdict(list)
    for name, search in yaml.load(rule.text, yaml.CBaseLoader)["detection"].items():
        if name == "condition" or name.startswith("filter"):
            continue
        if isinstance(search, list):
            search = choose(search) if isinstance(search[0], dict) else {"": search}
        for key, value in search.items():
            field, *modifiers = key.split("|")
            values = value if isinstance(value, list) else [value]
            if field in texts and not modifiers:
                continue
            for pattern in values if "all" in modifiers else [choose(values)]:
                text = re.sub(r"\\([\\*?])|[*?]", lambda found: found[1] or "x", pattern)
                texts[field or "Data"].append(text)
    return {field: " ".join(parts) for field, parts in texts.items()}


def evtx_dump(time, channel, code, provider, keywords, data):
    system = {"Provider": {"#attributes": {"Name": provider}}, "EventID": int(code), "Channel": channel}
    system |= {"Keywords": keywords, "TimeCreated": {"#attributes": {"SystemTime": time}}, "Computer": "pc"}
    unnamed = {"Data": {"#text": ["first", data["Data"]]}} if "Data" in data else {}
    return {"Event": {"System": system, "EventData": data | unnamed}}


def winlogbeat(time, channel, code, provider, keywords, data):
    if "Data" in data:
        data = {"param1": "first", "param2": data.pop("Data"), "param3": "last"} | data
    envelope = {"channel": channel, "event_id": code, "provider_name": provider, "computer_name": "pc"}
    return {"@timestamp": time, "winlog": envelope | {"keywords": [KEYWORDS[keywords]], "event_data": data}}


def nxlog(time, channel, code, provider, keywords, data):
    envelope = {"EventTime": time, "Hostname": "pc", "Channel": channel, "EventID": int(code)}
    return data | envelope | {"SourceName": provider, "Keywords": int(keywords, 16) - 2**64}


@pytest.mark.parametrize("form", [evtx_dump, winlogbeat, nxlog])
def test_rules_match_the_events_that_they_describe(lake, corpus, tmp_path, form):
    # A second Channel and SourceName have no place in a flat record.
    rules = [
        rule
        for rule in published(corpus)
        if rule.logsource[0] == "windows"
        and "".join(rule.logsource[1:]) in LOGS
        and not rule.fields & {"Channel", "SourceName"}
    ]
    choose, plain, shipped = random.Random(1).choice, [], []
    for second, rule in enumerate(rules):
        log = "".join(rule.logsource[1:])
        channel, code = LOGS[log]
        envelope = {
            "EventID": str(code or 9),
            "Provider_Name": PROVIDERS.get(channel, channel.split("/")[0]),
            "Keywords": "0x8020000000000000",
        }
        data = envelope | described(rule, choose)
        if data["EventID"] == "7036" and "ServiceName" in data:
            data["param1"] = data["ServiceName"]
        plain.append(data | {"at": time_at(second), "log": log})
        if data["EventID"] == "7036":
            data.pop("ServiceName", None)
        shipped.append(form(time_at(second), channel, *(data.pop(name) for name in envelope), data))
    serves = [
        {"product": "windows", "service" if code is None else "category": log, "where": {"log": log}}
        for log, (_, code) in LOGS.items()
    ]
    source = {"format": {"type": "json"}, "columns": {"ts": {"from": "at", "type": "timestamp"}}}
    define(lake, "plain", yaml.safe_dump(source | {"sigma": {"serves": serves}}))
    lake.ingest("plain", "-", stdin=lines(plain))
    lake.ingest("windows", "-", stdin=lines(shipped))

    paths, matches = {rule.id: rule.path for rule in rules}, defaultdict(set)
    for row in backtest(lake, unpack(rules, tmp_path / "rules")):
        matches[row["table"]].add((paths[row["rule_id"]], row["ts"]))
    assert len({path for path, _ in matches["logs.plain"]}) > 0.85 * len(rules) > 250
    assert any("file_rename" in path for path, _ in matches["logs.windows"])
    assert matches["logs.windows"] == matches["logs.plain"]


def test_the_names_that_the_specification_gives(lake, tmp_path):
    data = {"Image": "a", "Hashes": "MD5=0A,SHA256=0B,IMPHASH=0C"}
    sysmon = ("Microsoft-Windows-Sysmon/Operational", "1", "Microsoft-Windows-Sysmon", "0x8020000000000000")
    nested, beat, flat = (form(time_at(0), *sysmon, data) for form in (evtx_dump, winlogbeat, nxlog))
    nested["Event"]["System"]["Execution"] = {"#attributes": {"ProcessID": 4}}
    nested["Event"]["System"]["Security"] = {"#attributes": {"UserID": "S-1-5-18"}}
    beat["winlog"] |= {"process": {"pid": 4}, "user": {"identifier": "S-1-5-18"}}
    flat |= {"ExecutionProcessID": 4, "UserID": "S-1-5-18"}
    lake.ingest("windows", "-", stdin=lines([nested, beat, flat]))
    search = {"Execution_ProcessID": 4, "Security_UserID": "S-1-5-18", "md5": "0A", "imphash": "0C"}
    rule = sigma("r", search, {"product": "windows", "category": "process_creation"})
    assert len(backtest(lake, write_rules(tmp_path / "rules", rule))) == 3
