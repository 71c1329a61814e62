"""Published rules find the raw records' values in the tables of the built-in sources."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

from support.detect import backtest, sigma, write_rules
from support.sigma_corpus import as_json, json_values, leaves, published, shown, text_of, texts_at, unpack

CASES = Path(__file__).parents[1] / "sources" / "cases"
ENVELOPES = ("Records", "records", "items", "entries", "value", "authlogs")
NOW = "2026-03-10T09:00:00Z"


def raw_records(corpus, source):
    """Those of the corpus and of our own cases."""
    texts = [text_of(path) for path in sorted((corpus / "logs" / source).rglob("*")) if path.is_file()]
    texts += [
        case["input"] for case in yaml.safe_load((CASES / f"{source}.yml").read_text())["cases"].values()
    ]
    for text in texts:
        for value in json_values(re.sub(r"(?m)^Record \d+$", "", text)):
            value = value["response"] if isinstance(value.get("response"), dict) else value
            yield from next((value[key] for key in ENVELOPES if isinstance(value.get(key), list)), [value])


def faults(lake, folder, source, records, fields, texts_of):
    """By field, the pairs of a raw text and what a rule saw instead."""
    numbered = "".join(as_json(record | {"probe": str(n)}) + "\n" for n, record in enumerate(records))
    lake.ingest(source, "-", stdin=numbered.encode(), status=None)
    search = [
        {"probe|exists": True} | {f"{field}|exists": exists} for field in fields for exists in (True, False)
    ]
    rows = backtest(lake, write_rules(folder, sigma("probe", search, {"product": "tarn", "service": source})))
    assert len(rows) > len(records) / 2
    found, present = defaultdict(set), 0
    for row in rows:
        for field in fields:
            texts = texts_of(records[int(row["fields"]["probe"])], field)
            raw, seen = shown(texts) if texts else None, row["fields"].get(field)
            present += raw is not None
            if in_any_order(raw) != in_any_order(seen):
                found[field].add((raw, seen))
    assert present > 0
    return dict(found)


def in_any_order(text):
    """An object's members may come in another."""
    try:
        value = json.loads(text) if text and text[0] in "{[" else text
    except ValueError:
        return text
    if isinstance(value, list):
        return [in_any_order(element) if isinstance(element, str) else element for element in value]
    return sorted(leaves(value)) if isinstance(value, dict) else text


def inside(*objects):
    """A field is the record's own, or that of one of these objects in it."""
    return lambda record, field: next(
        filter(None, (texts_at(record, f"{prefix}{field}") for prefix in (*(f"{o}." for o in objects), ""))),
        [],
    )


@pytest.mark.parametrize(
    ("source", "logsources", "texts_of", "known"),
    [
        ("okta", {"okta"}, inside("detail"), {"actor.alternateId": {("unknown", None)}}),
        ("github_audit", {"github"}, inside(), {}),
        ("duo", {"duo"}, inside(), {}),
        ("k8s_audit", {"kubernetes"}, inside(), {}),
        ("m365", {"m365"}, inside("AuditData"), {}),
        ("gcp", {"google_workspace.login"}, inside(), {}),
        ("entra", {"riskdetection", "signinlogs"}, inside("properties"), {}),
    ],
)
def test_the_fields_of_published_rules(lake, corpus, tmp_path, source, logsources, texts_of, known):
    # These are rules' own words for something else, which test_rules_that_rename_fields() covers.
    renamed = """apiGroup hostPath capabilities status Status ResultType ResultDescription Resultdescription
        DeviceDetail.deviceId properties.message"""
    fields = {
        field for rule in published(corpus) if logsources & set(rule.logsource) for field in rule.fields
    }
    records = list(raw_records(corpus, source))
    assert faults(lake, tmp_path / "rules", source, records, fields - set(renamed.split()), texts_of) == known


def test_every_field_of_cloudtrail(lake, corpus, tmp_path):
    records = list(raw_records(corpus, "aws_cloudtrail"))
    fields = {path for record in records for path, _ in leaves(record) if path.count(".") < 3}
    fields -= {field for field in fields if field.lower().endswith(("time", "date"))}
    assert faults(lake, tmp_path / "rules", "aws_cloudtrail", records, fields, texts_at) == {
        "sourceIPAddress": {("2001:DB8:0:0::7", "2001:db8::7")}
    }


def test_every_field_of_windows(lake, corpus, tmp_path):
    def texts_of(record, field):
        event = record.get("Event", {})
        own = [event.get("EventData"), *(event.get("UserData") or {}).values(), event.get("System"), record]
        own += [record.get("winlog", {}).get(name) for name in ("event_data", "user_data")]
        # Windows has fields whose names differ only in letter case.
        respelt = field.endswith(("GUID", "Guid", "Message"))
        named = (part for part in own if part and (field in part or respelt))
        return next(filter(None, (texts_at(part, field) for part in named)), [])

    records = list(raw_records(corpus, "windows"))
    records += [event for path in (corpus / "sigma").rglob("*.json") for event in json_values(text_of(path))]
    # Shippers have several names for each of these, and a rule gets the value by any.
    envelope = (
        "EventID Channel SourceName Hostname RecordNumber TimeCreated @timestamp UtcTime EventTime Level"
    )
    names = {name for record in records if "EventID" in record for name in record} - set(envelope.split())
    names |= {field for rule in published(corpus) if rule.logsource[0] == "windows" for field in rule.fields}
    fields = names - {
        "EventID",
        "Channel",
        "Provider_Name",
        "Data",
        "Level",
        "SourceName",
        "Provider",
        "process",
    }
    assert faults(lake, tmp_path / "rules", "windows", records, fields, texts_of) == {
        "ProcessID": {(None, "900")}  # The same, for the process of a PowerShell event.
    }


def windows_event(channel, code, provider, **data):
    system = {"Provider": {"#attributes": {"Name": provider}}, "EventID": code, "Channel": channel}
    return {"Event": {"System": system | {"TimeCreated": NOW}, "EventData": data}}


def entra_event(category, **properties):
    return {"time": NOW, "category": category, "properties": {"id": "1"} | properties}


def web_line(request):
    return f'192.0.2.7 - - [10/Mar/2026:09:00:00 +0000] "{request} HTTP/1.1" 200 5 "-" "curl/8"'


ZEEK = {"ts": NOW, "uid": "C1", "id.orig_h": "192.0.2.7", "id.resp_h": "192.0.2.8"}
DEFENDER = ("Microsoft-Windows-Windows Defender/Operational", "Microsoft-Windows-Windows Defender")
RENAMING = {
    "win_defender_config_change_exclusion_added": (
        "windows",
        windows_event(
            DEFENDER[0], 5007, DEFENDER[1], **{"New Value": r"\Microsoft\Windows Defender\Exclusions"}
        ),
    ),
    "av_password_dumper": (
        "windows",
        windows_event(DEFENDER[0], 1116, DEFENDER[1], **{"Threat Name": "HackTool:Win32/Mimikatz"}),
    ),
    "posh_pc_powercat": (
        "windows",
        windows_event("Windows PowerShell", 400, "PowerShell", Data={"#text": ["None", "powercat -l"]}),
    ),
    "proc_creation_lnx_base64_decode": (
        "windows",
        windows_event(
            "Linux-Sysmon/Operational", 1, "Linux-Sysmon", Image="/bin/base64", CommandLine="base64 -d"
        ),
    ),
    "proc_creation_macos_base64_decode": (
        "ecs",
        {
            "@timestamp": NOW,
            "event": {"category": ["process"], "type": ["start"]},
            "host": {"name": "mac", "os": {"type": "macos"}},
            "process": {"pid": 7, "executable": "/usr/bin/base64", "command_line": "base64 -d"},
        },
    ),
    "azure_ad_only_single_factor_auth_required": (
        "entra",
        entra_event(
            "SignInLogs",
            createdDateTime=NOW,
            userPrincipalName="dev@example.com",
            status={"errorCode": 0},
            authenticationRequirement="singleFactorAuthentication",
        ),
    ),
    "azure_conditional_access_failure": (
        "entra",
        entra_event(
            "SignInLogs",
            createdDateTime=NOW,
            status={"errorCode": 53003, "failureReason": "Blocked by Conditional Access"},
        ),
    ),
    "azure_pim_role_not_used": (
        "entra",
        entra_event("UserRiskEvents", riskEventType="redundantAssignmentAlertIncident"),
    ),
    "microsoft365_bypass_conditional_access": (
        "m365",
        {
            "CreationTime": NOW,
            "Workload": "AzureActiveDirectory",
            "UserId": "dev@example.com",
            "Operation": "UserLoggedIn",
            "ResultStatus": "Success",
            "ApplicationId": "9ba1a5c7-f17a-4de9-a1f1-6178c8d51223",
            "ExtendedProperties": [{"Name": "RequestType", "Value": "Cmsi:Cmsi"}],
        },
    ),
    "lnx_auditd_audio_capture": (
        "auditd",
        'type=SYSCALL msg=audit(1773133200.000:9): arch=c000003e syscall=319 pid=7 exe="/bin/ecasound"',
    ),
    "win_system_service_install_hacktools": (
        "windows",
        windows_event("System", 7036, "Service Control Manager", param1="winexesvc", param2="running"),
    ),
    "azure_aad_secops_ca_policy_removedby_bad_actor": (
        "entra",
        entra_event("AuditLogs", activityDisplayName="Delete conditional access policy"),
    ),
    "azure_identity_protection_leaked_credentials": (
        "entra",
        entra_event("UserRiskEvents", riskEventType="leakedCredentials"),
    ),
    "microsoft365_new_federated_domain_added_exchange": (
        "m365",
        {
            "CreationTime": NOW,
            "Workload": "Exchange",
            "Operation": "Add-FederatedDomain",
            "ResultStatus": "True",
        },
    ),
    "gcp_bucket_enumeration": (
        "gcp",
        {"timestamp": NOW, "protoPayload": {"methodName": "storage.buckets.list"}},
    ),
    "gcp_gworkspace_mfa_disabled": (
        "google_workspace",
        {
            "id": {"time": NOW, "applicationName": "admin"},
            "events": [
                {
                    "name": "ENFORCE_STRONG_AUTHENTICATION",
                    "parameters": [{"name": "NEW_VALUE", "value": "false"}],
                }
            ],
        },
    ),
    "kubernetes_audit_hostpath_mount": (
        "k8s_audit",
        {
            "stageTimestamp": NOW,
            "auditID": "a",
            "verb": "create",
            "sourceIPs": ["192.0.2.7"],
            "objectRef": {"resource": "pods"},
            "requestObject": {"spec": {"volumes": [{"name": "a"}, {"hostPath": {"path": "/"}}]}},
        },
    ),
    "lnx_auditd_create_account": (
        "auditd",
        'type=1300 msg=audit(1773133200.000:7): arch=c000003e syscall=59 pid=7 exe="/usr/sbin/useradd"',
    ),
    "lnx_auditd_change_file_time_attr": (
        "auditd",
        'type=EXECVE msg=audit(1773133200.000:8): argc=2 a0="touch" a1="-t"',
    ),
    "lnx_cron_crontab_file_modification": ("syslog", f"{NOW} host crontab[7]: (raj) REPLACE (raj)"),
    "web_f5_tm_utility_bash_api_request": ("nginx", web_line("POST /mgmt/tm/util/bash")),
    "web_source_code_enumeration": ("apache", web_line("GET /.git/config")),
    "proxy_raw_paste_service_access": (
        "zeek_http",
        ZEEK | {"method": "GET", "host": "www.pastebin.com", "uri": "/raw/a"},
    ),
    "net_dns_susp_txt_exec_strings": (
        "zeek_dns",
        ZEEK | {"query": "example.com", "qtype_name": "TXT", "answers": ["a", "IEX b"]},
    ),
    "net_dns_susp_telegram_api": (
        "aws_route53resolver",
        {"query_timestamp": NOW, "srcaddr": "192.0.2.7", "query_name": "api.telegram.org."},
    ),
    "net_firewall_cleartext_protocols": (
        "aws_vpcflow",
        "2 111122223333 eni-1 192.0.2.7 192.0.2.8 50000 23 6 1 40 1773133200 1773133260 ACCEPT OK",
    ),
}


def test_rules_that_rename_fields(lake, corpus, tmp_path):
    lines = defaultdict(str)
    for source, record in RENAMING.values():
        lines[source] += (record if isinstance(record, str) else json.dumps(record)) + "\n"
    for source, text in lines.items():
        lake.ingest(source, "-", stdin=text.encode())
    rules = {rule.id: rule for rule in published(corpus) if Path(rule.path).stem in RENAMING}
    rows = backtest(lake, unpack(list(rules.values()), tmp_path / "rules"))
    assert sorted((Path(rules[row["rule_id"]].path).stem, row["table"]) for row in rows) == sorted(
        (name, f"logs.{source}") for name, (source, _) in RENAMING.items()
    )
