"""Writes events in the native format of each AWS service."""

import base64
import json
import time
import uuid
import zlib
from collections.abc import Iterable
from random import Random
from typing import Any
from urllib.parse import quote

from demo.events import ACCOUNT, REGION, SHOP_HOST, ApiCall, Flow, WebRequest

WEB_ACL = f"arn:aws:wafv2:us-east-1:{ACCOUNT}:global/webacl/shop/3c5e7a90-1b2d-4f68-8a0c-2e4f6b8d0a1c"
FLOW_HEADER = (
    "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end "
    "action log-status"
)
CLOUDFRONT_HEADER = (
    "#Version: 1.0\n"
    "#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) "
    "cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol "
    "cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher x-edge-response-result-type "
    "cs-protocol-version fle-status fle-encrypted-fields c-port time-to-first-byte "
    "x-edge-detailed-result-type sc-content-type sc-content-len sc-range-start sc-range-end"
)


def cloudtrail_file(rng: Random, calls: Iterable[ApiCall]) -> str:
    return _json({"Records": [cloudtrail_record(rng, call) for call in calls]})


def vpcflow_file(_rng: Random, flows: Iterable[Flow]) -> str:
    return _lines([FLOW_HEADER, *map(flow_line, flows)])


def elb_file(rng: Random, requests: Iterable[WebRequest]) -> str:
    return _lines(_alb_line(rng, request) for request in requests)


def cloudfront_file(rng: Random, requests: Iterable[WebRequest]) -> str:
    return _lines([CLOUDFRONT_HEADER, *(_cloudfront_line(rng, request) for request in requests)])


def waf_file(rng: Random, requests: Iterable[WebRequest]) -> str:
    return _lines(_json(_waf_record(rng, request)) for request in requests)


def cloudtrail_record(rng: Random, call: ApiCall) -> dict[str, Any]:
    arn = f"arn:aws:iam::{ACCOUNT}:user/{call.user}"
    serial = f"{zlib.crc32(call.user.encode()):08X}"
    record: dict[str, Any] = {
        "eventVersion": "1.09",
        "userIdentity": {
            "type": "IAMUser",
            "principalId": f"AIDA{serial}EXAMPLE",
            "arn": arn,
            "accountId": ACCOUNT,
            "accessKeyId": f"AKIA{serial}EXAMPLE",
            "userName": call.user,
        },
        "eventTime": _clock(call.time) + "Z",
        "eventSource": f"{call.service}.amazonaws.com",
        "eventName": call.operation,
        "awsRegion": REGION,
        "sourceIPAddress": call.client,
        "userAgent": call.agent,
    }
    if call.denied:
        record["errorCode"] = "AccessDenied"
        record["errorMessage"] = f"User: {arn} is not authorized to perform: {call.service}:{call.operation}"
    record |= {
        "requestParameters": call.parameters,
        "responseElements": None if call.denied else call.response,
        "requestID": _uuid(rng),
        "eventID": _uuid(rng),
        "readOnly": call.operation.startswith(("Get", "List", "Describe", "Decrypt")),
        "eventType": "AwsApiCall",
        "managementEvent": True,
        "recipientAccountId": ACCOUNT,
        "eventCategory": "Management",
        "tlsDetails": {
            "tlsVersion": "TLSv1.3",
            "cipherSuite": "TLS_AES_128_GCM_SHA256",
            "clientProvidedHostHeader": f"{call.service}.{REGION}.amazonaws.com",
        },
    }
    if call.resources:
        record["resources"] = call.resources
    return record


def flow_line(flow: Flow) -> str:
    start = int(flow.time)
    protocol = 17 if flow.destination_port == 53 else 6
    return (
        f"2 {ACCOUNT} eni-0a1b2c3d4e5f{flow.interface:05x} {flow.source} {flow.destination} "
        f"{flow.source_port} {flow.destination_port} {protocol} {flow.packets} {flow.size} "
        f"{start} {start + 59} {'ACCEPT' if flow.accepted else 'REJECT'} OK"
    )


def _alb_line(rng: Random, request: WebRequest) -> str:
    target = f"10.0.1.{rng.randrange(10, 14)}:8080"
    wait = rng.uniform(0.004, 0.2)
    url = f"https://{SHOP_HOST}:443{request.path}" + (f"?{request.query}" if request.query else "")
    return (
        f"https {_precise(request.time)} app/shop/5d1c0a7e3b9f2468 {request.client}:{_port(rng)} {target} "
        f"0.001 {wait:.3f} 0.000 {request.status} {request.status} {rng.randrange(180, 900)} {request.size} "
        f'"{request.method} {url} HTTP/1.1" "{request.agent}" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 '
        f"arn:aws:elasticloadbalancing:{REGION}:{ACCOUNT}:targetgroup/shop-web/9e8d7c6b5a493827 "
        f'"Root=1-{int(request.time):08x}-{rng.getrandbits(96):024x}" "{SHOP_HOST}" '
        f'"arn:aws:acm:{REGION}:{ACCOUNT}:certificate/7f3a9c1e-52b4-4d68-a0c7-e19b8d2f6a35" 0 '
        f'{_precise(request.time - wait)} "forward" "-" "-" "{target}" "{request.status}" "-" "-" '
        f"TID_{rng.getrandbits(128):032x}"
    )


def _cloudfront_line(rng: Random, request: WebRequest) -> str:
    result = "Error" if request.status >= 400 else "Hit" if is_cached(request) else "Miss"
    taken = f"{rng.uniform(0.001, 0.3):.3f}"
    fields = [
        *_clock(request.time).split("T"),
        *("DUB56-P1", request.size + 412, request.client, request.method, "d1example2shop3.cloudfront.net"),
        *(request.path, request.status, "-", quote(request.agent, safe="/();,:"), request.query or "-", "-"),
        *(result, _edge_id(rng), SHOP_HOST, "https", rng.randrange(180, 900), taken, "-", "TLSv1.3"),
        *("TLS_AES_128_GCM_SHA256", result, "HTTP/2.0", "-", "-", _port(rng), taken, result, "text/html"),
        *(request.size, "-", "-"),
    ]
    return "\t".join(map(str, fields))


def _waf_record(rng: Random, request: WebRequest) -> dict[str, Any]:
    return {
        "timestamp": int(request.time * 1000),
        "formatVersion": 1,
        "webaclId": WEB_ACL,
        "terminatingRuleId": request.blocked_by or "Default_Action",
        "terminatingRuleType": "REGULAR",
        "action": "BLOCK" if request.blocked_by else "ALLOW",
        "terminatingRuleMatchDetails": [],
        "httpSourceName": "CF",
        "httpSourceId": "E2EXAMPLESHOP1",
        "ruleGroupList": [],
        "rateBasedRuleList": [],
        "nonTerminatingMatchingRules": [],
        "requestHeadersInserted": None,
        "responseCodeSent": None,
        "httpRequest": {
            "clientIp": request.client,
            "country": "IE",
            "headers": [{"name": "host", "value": SHOP_HOST}, {"name": "user-agent", "value": request.agent}],
            "uri": request.path,
            "args": request.query,
            "httpVersion": "HTTP/2.0",
            "httpMethod": request.method,
            "requestId": _edge_id(rng),
        },
    }


def is_cached(request: WebRequest) -> bool:
    return request.path.startswith("/static/")


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _lines(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)


def _clock(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(int(seconds)))


def _precise(seconds: float) -> str:
    return f"{_clock(seconds)}.{int(seconds % 1 * 1e6):06}Z"


def _uuid(rng: Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def _edge_id(rng: Random) -> str:
    return base64.urlsafe_b64encode(rng.randbytes(40)).decode()


def _port(rng: Random) -> int:
    return rng.randrange(32768, 61000)
