"""Reads raw logs with none of Tarn's code or definitions. A record is a dict of its fields."""

import gzip
import json
import re
from datetime import datetime

import pyarrow.parquet as pq

from sources.events import microseconds

FLOW = """version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end
    action log-status"""
CLASSIC = """time elb client target request_processing_time target_processing_time response_processing_time
    elb_status_code target_status_code received_bytes sent_bytes request user_agent ssl_cipher ssl_protocol"""
ALB = f"""type {CLASSIC} target_group_arn trace_id domain_name chosen_cert_arn matched_rule_priority
    request_creation_time actions_executed redirect_url error_reason target_list target_status_code_list
    classification classification_reason conn_trace_id transformed_host transformed_uri
    request_transform_status ip_address target_error_code elb_error_code"""
NLB = """type version time elb listener client destination connection_time tls_handshake_time received_bytes
    sent_bytes incoming_tls_alert chosen_cert_arn chosen_cert_serial ssl_cipher tls_protocol_version
    tls_keyexchange domain_name alpn_fe_protocol alpn_be_protocol alpn_client_preference_list
    tls_connection_creation_time"""
CLOUDFRONT = """date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer)
    cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol
    cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher x-edge-response-result-type
    cs-protocol-version fle-status fle-encrypted-fields c-port time-to-first-byte x-edge-detailed-result-type
    sc-content-type sc-content-len sc-range-start sc-range-end"""
ELB_FIELD = re.compile(r'"((?:[^"\\]|\\.)*)"(?= |$)|(\S+)')


def timed_records(source, folder):
    """Each record of each file that has a time, with that time in microseconds."""
    read, time_of = READERS[source]
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        data = path.read_bytes()
        if data.startswith(b"PAR1"):
            rows = pq.read_table(path).to_pylist()
            records = [present({name.replace("_", "-"): row[name] for name in row}) for row in rows]
        else:
            records = read((gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode())
        yield from ((time, record) for record in records if (time := time_of(record)) is not None)


def present(record):
    return {name: str(value) for name, value in record.items() if value not in (None, "-")}


def json_records(text):
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        yield from value.get("Records", [value])
        text = text[end:]


def flow_records(text):
    names = FLOW.split()
    for fields in map(str.split, text.splitlines()):
        if {"srcaddr", "start"} & set(fields):
            names = fields
        elif fields:
            yield present(dict(zip(names, fields, strict=True)))


def elb_records(text):
    for line in filter(None, text.splitlines()):
        fields = [quoted or bare for quoted, bare in ELB_FIELD.findall(line)]
        names = (NLB if fields[0] == "tls" else CLASSIC if fields[0][0].isdigit() else ALB).split()
        names += [f"field_{n + 1}" for n in range(len(names), len(fields))]
        record = present(dict(zip(names, fields, strict=False)))
        yield {
            name: value
            for name, value in record.items()
            if not (name.endswith("_processing_time") and value == "-1") and value != "- - - "
        }


def cloudfront_records(text):
    names = CLOUDFRONT.split()
    for line in text.splitlines():
        if line.startswith("#Fields:"):
            names = line.split()[1:]
        elif line and not line.startswith("#"):
            yield present(dict(zip(names, line.split("\t"), strict=True)))


def waf_records(text):
    for record in json_records(text):
        request = record["httpRequest"]
        for name, absent in (("args", ""), ("country", "-")):
            if request.get(name) == absent:
                del request[name]
        yield record


def iso_time(text):
    return microseconds(datetime.fromisoformat(text))


def flow_time(record):
    seconds = record.get("start", record.get("end"))
    return seconds and int(seconds) * 10**6


def cloudfront_time(record):
    if "timestamp(ms)" in record:
        return int(record["timestamp(ms)"]) * 1000
    return iso_time(f"{record['date']} {record['time']}")


READERS = {
    "aws_cloudtrail": (json_records, lambda record: iso_time(record["eventTime"])),
    "aws_vpcflow": (flow_records, flow_time),
    "aws_elb": (elb_records, lambda record: iso_time(record["time"])),
    "aws_cloudfront": (cloudfront_records, cloudfront_time),
    "aws_waf": (waf_records, lambda record: int(record["timestamp"]) * 1000),
}
