"""For each source field, a test of whether a stored row's columns give its value back in full.

A field that is not listed has no column, so it must be in `unmapped`. Naming the columns keeps a value
that happens to equal another one, such as two byte counts, from passing as held.
"""

import json
import re
from decimal import Decimal
from ipaddress import ip_address
from urllib.parse import unquote

from sources.events import without_nulls
from sources.raw_logs import iso_time


def as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def converted(column, convert):
    def holds(value, row):
        try:
            return column in row and row[column] == convert(value)
        except (ValueError, TypeError, ArithmeticError):
            return False

    return holds


def text(*columns):
    return lambda value, row: any(c in row and as_text(row[c]) == as_text(value) for c in columns)


def either(*homes):
    return lambda value, row: any(home(value, row) for home in homes)


def canonical(address):
    return str(ip_address(address.strip(" []")))


def ip(column):
    return converted(column, canonical)


def ip_list(column):
    return converted(column, lambda value: [canonical(a) for a in unquote(unescaped(value)).split(",")])


def endpoint(name):
    def holds(value, row):
        host, _, port = value.rpartition(":")
        return ip(f"{name}.ip")(host, row) and text(f"{name}.port")(port, row)

    return holds


def seconds_as_ms(column):
    return converted(column, lambda value: Decimal(value) * 1000)


def iso_as_ms(column):
    return converted(column, lambda value: Decimal(iso_time(value)) / 1000)


def whole_json(column):
    return lambda value, row: column in row and json.loads(row[column]) == value


def unescaped(value):
    return re.sub(r'\\x([0-7][0-9a-fA-F])|\\(["\\])', lambda m: m[2] or chr(int(m[1], 16)), value)


def decoded(column, decode, mark):
    """A mark that survives decoding may have been written bare or escaped, so the text is not held."""
    return lambda value, row: row.get(column) == decode(value) and mark not in decode(value)


def method(value, row):
    return text("activity_name" if row["activity_id"] == 99 else "http_request.http_method")(value, row)


def request_line(value, row):
    verb, url, version = value.split(" ")
    return (
        (verb == "-" or method(verb, row))
        and row.get("http_request.url.url_string") == unescaped(url)
        and row.get("http_request.version", "-") == version
    )


def resources(value, row):
    stored = [
        {
            "ARN": resource.get("uid"),
            "ARNPrefix": resource.get("name"),
            "type": resource.get("type"),
            "accountId": resource.get("owner", {}).get("account", {}).get("uid"),
        }
        for resource in row.get("resources", [])
    ]
    return without_nulls(stored) == value


def listed(column, **members):
    return lambda value, row: members | {"value": value} in row.get(column, [])


def copies(columns):
    return {field: text(column) for field, column in columns.items()}


SESSION = "userIdentity.sessionContext"
CLOUDTRAIL = copies(
    {
        "eventVersion": "metadata.log_version",
        "eventID": "metadata.uid",
        "sharedEventID": "metadata.correlation_uid",
        "eventType": "metadata.event_code",
        "eventCategory": "metadata.type",
        "eventName": "api.operation",
        "eventSource": "api.service.name",
        "apiVersion": "api.version",
        "requestID": "api.request.uid",
        "errorCode": "api.response.error",
        "errorMessage": "api.response.error_message",
        "awsRegion": "cloud.region",
        "recipientAccountId": "cloud.account.uid",
        "userAgent": "http_request.user_agent",
        "vpcEndpointId": "src_endpoint.proxy_endpoint.uid",
        "vpcEndpointAccountId": "src_endpoint.proxy_endpoint.owner.account.uid",
        "tlsDetails.clientProvidedHostHeader": "dst_endpoint.hostname",
        "insightDetails.eventName": "api.operation",
        "insightDetails.eventSource": "api.service.name",
        "insightDetails.insightType": "activity_name",
        "userIdentity.type": "actor.user.type",
        "userIdentity.userName": "actor.user.name",
        "userIdentity.arn": "actor.user.uid",
        "userIdentity.principalId": "actor.user.uid_alt",
        "userIdentity.accountId": "actor.user.account.uid",
        "userIdentity.accessKeyId": "actor.session.credential_uid",
        "userIdentity.credentialId": "actor.session.credential_uid",
        "userIdentity.invokedBy": "actor.app_name",
        "userIdentity.identityProvider": "actor.idp.uid",
        "userIdentity.onBehalfOf.userId": "actor.user.uid",
        "userIdentity.onBehalfOf.identityStoreArn": "actor.idp.uid",
        f"{SESSION}.sessionIssuer.userName": "actor.user.name",
        f"{SESSION}.sessionIssuer.arn": "actor.session.issuer",
        f"{SESSION}.attributes.mfaAuthenticated": "actor.session.is_mfa",
    }
) | {
    "eventTime": converted("ts", iso_time),
    "sourceIPAddress": either(ip("src_endpoint.ip"), text("src_endpoint.domain")),
    "requestParameters": whole_json("api.request.data"),
    "responseElements": whole_json("api.response.data"),
    "resources": resources,
    f"{SESSION}.attributes.creationDate": iso_as_ms("actor.session.created_time"),
}

VPCFLOW = copies(
    {
        "version": "metadata.log_version",
        "account-id": "cloud.account.uid",
        "region": "cloud.region",
        "az-id": "cloud.zone",
        "protocol": "connection_info.protocol_num",
        "tcp-flags": "connection_info.tcp_flags",
        "type": "connection_info.protocol_ver",
        "packets": "traffic.packets",
        "bytes": "traffic.bytes",
        "action": "status_detail",
        "log-status": "status_code",
        "reject-reason": "policy.name",
        "interface-id": "device.interface_uid",
        "tgw-attachment-id": "device.interface_uid",
        "instance-id": "device.instance_uid",
        "subnet-id": "device.subnet_uid",
        "vpc-id": "device.vpc_uid",
        "tgw-id": "device.uid",
        "resource-id": "device.uid",
        "resource-type": "device.type",
        "interface-type": "device.type",
        "ecs-container-id": "device.container.uid",
    }
) | {"start": seconds_as_ms("time"), "end": seconds_as_ms("end_time")}
for side in ("src", "dst"):
    VPCFLOW |= {
        f"{side}addr": ip(f"{side}_endpoint.ip"),
        f"{side}port": text(f"{side}_endpoint.port"),
        f"pkt-{side}addr": ip_list(f"{side}_endpoint.intermediate_ips"),
        f"pkt-{side}-aws-service": text(f"{side}_endpoint.svc_name"),
        f"tgw-{side}-eni": text(f"{side}_endpoint.interface_uid"),
        f"tgw-{side}-subnet-id": text(f"{side}_endpoint.subnet_uid"),
        f"tgw-{side}-vpc-id": text(f"{side}_endpoint.vpc_uid"),
        f"tgw-{side}-az-id": text(f"{side}_endpoint.zone"),
        f"tgw-{side}-vpc-account-id": text(f"{side}_endpoint.owner.account.uid"),
    }

ELB = copies(
    {
        "type": "app_protocol_name",
        "version": "metadata.log_version",
        "elb": "load_balancer.name",
        "elb_status_code": "http_response.code",
        "target_status_code": "load_balancer.code",
        "received_bytes": "traffic.bytes_out",
        "sent_bytes": "traffic.bytes_in",
        "ssl_cipher": "tls.cipher",
        "ssl_protocol": "tls.version",
        "domain_name": "tls.sni",
        "tls_handshake_time": "tls.handshake_dur",
        "incoming_tls_alert": "tls.alert",
        "connection_time": "duration",
        "target_group_arn": "dst_endpoint.pool.uid",
        "trace_id": "http_request.uid",
        "conn_trace_id": "connection_info.uid",
        "actions_executed": "load_balancer.message",
        "error_reason": "load_balancer.error_message",
        "classification": "load_balancer.classification",
        "classification_reason": "load_balancer.status_detail",
    }
) | {
    "time": converted("ts", iso_time),
    "request_creation_time": iso_as_ms("start_time"),
    "tls_connection_creation_time": iso_as_ms("start_time"),
    "client": endpoint("src_endpoint"),
    "target": endpoint("dst_endpoint"),
    "destination": endpoint("dst_endpoint"),
    "ip_address": ip("load_balancer.ip"),
    "request": request_line,
    "user_agent": decoded("http_request.user_agent", unescaped, "\\"),
}
for timing in ("request_processing_time", "target_processing_time", "response_processing_time"):
    ELB[timing] = listed("load_balancer.metrics", name=timing)

CLOUDFRONT = copies(
    {
        "timestamp(ms)": "time",
        "x-edge-location": "cloud.zone",
        "sc-bytes": "traffic.bytes_in",
        "cs-bytes": "traffic.bytes_out",
        "c-port": "src_endpoint.port",
        "c-country": "src_endpoint.location.country",
        "asn": "src_endpoint.autonomous_system.number",
        "cs(Host)": "dst_endpoint.hostname",
        "DistributionId": "dst_endpoint.uid",
        "cs-protocol": "http_request.url.scheme",
        "x-host-header": "http_request.url.hostname",
        "cs-uri-stem": "http_request.url.path",
        "cs-uri-query": "http_request.url.query_string",
        "cs(Referer)": "http_request.referrer",
        "cs-protocol-version": "http_request.version",
        "x-edge-request-id": "http_request.uid",
        "sc-status": "http_response.code",
        "x-edge-result-type": "status_code",
        "x-edge-detailed-result-type": "status_detail",
        "ssl-protocol": "tls.version",
        "ssl-cipher": "tls.cipher",
        "connection-id": "connection_info.uid",
    }
) | {
    "date": lambda value, row: iso_time(value) == row["ts"] - row["ts"] % (86400 * 10**6),
    "time": lambda value, row: iso_time(f"1970-01-01 {value}") == row["ts"] % (86400 * 10**6),
    "c-ip": ip("src_endpoint.ip"),
    "cs-method": method,
    "cs(Cookie)": listed("http_request.http_headers", name="Cookie"),
    "cs(User-Agent)": decoded("http_request.user_agent", unquote, "%"),
    "sc-content-type": decoded("http_response.content_type", unquote, "%"),
    "x-forwarded-for": ip_list("http_request.x_forwarded_for"),
    "time-taken": seconds_as_ms("duration"),
    "time-to-first-byte": seconds_as_ms("http_response.latency"),
}

WAF = copies(
    {
        "timestamp": "time",
        "formatVersion": "metadata.log_version",
        "webaclId": "policy.uid",
        "terminatingRuleId": "firewall_rule.uid",
        "terminatingRuleType": "firewall_rule.type",
        "action": "status_detail",
        "httpSourceName": "dst_endpoint.svc_name",
        "httpSourceId": "dst_endpoint.uid",
        "clientAsn": "src_endpoint.autonomous_system.number",
        "requestBodySize": "http_request.body_length",
        "responseCodeSent": "http_response.code",
        "captchaResponse.responseCode": "http_response.code",
        "challengeResponse.responseCode": "http_response.code",
        "httpRequest.country": "src_endpoint.location.country",
        "httpRequest.scheme": "http_request.url.scheme",
        "httpRequest.host": "http_request.url.hostname",
        "httpRequest.uri": "http_request.url.path",
        "httpRequest.args": "http_request.url.query_string",
        "httpRequest.httpVersion": "http_request.version",
        "httpRequest.requestId": "http_request.uid",
    }
) | {
    "httpRequest.clientIp": ip("src_endpoint.ip"),
    "ja3Fingerprint": listed("src_endpoint.fingerprints", algorithm_id=99, algorithm="JA3"),
    "ja4Fingerprint": listed("ja4_fingerprint_list", type_id=1, type="JA4"),
    "labels": lambda value, row: value == [{"name": name} for name in row.get("metadata.labels", [])],
    "httpRequest.httpMethod": method,
    "httpRequest.headers": converted("http_request.http_headers", list),
}

HOMES = {
    "aws_cloudtrail": CLOUDTRAIL,
    "aws_vpcflow": VPCFLOW,
    "aws_elb": ELB,
    "aws_cloudfront": CLOUDFRONT,
    "aws_waf": WAF,
}
