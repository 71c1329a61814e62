"""An ordinary day: shoppers, scripts, and the background noise of the internet."""

from dataclasses import replace
from random import Random
from typing import Any

from demo.events import ACCOUNT, REGION, Activity, ApiCall, Flow, WebRequest
from demo.formats import is_cached

DATABASE = "10.0.2.15"
CDN_EDGES = [f"192.0.2.{n}" for n in range(200, 208)]
CDN_AGENT = "Amazon CloudFront"
# Each account, and the address that it works from.
ACCOUNTS = {
    "deploy-bot": "192.0.2.10",
    "backup-job": "192.0.2.11",
    "billing-export": "192.0.2.12",
    "on-call-engineer": "192.0.2.20",
}
BROWSERS = [
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/133.0.0.0",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_3 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
    "Mozilla/5.0 (X11; Linux x86_64; rv:135.0) Gecko/20100101 Firefox/135.0",
]
SDKS = [
    "aws-cli/2.24.5 md/awscrt#0.23.8 ua/2.0 os/linux#6.1 md/arch#x86_64 lang/python#3.12.9",
    "Boto3/1.36.21 md/Botocore#1.36.21 ua/2.0 os/linux#6.1 lang/python#3.12.9 cfg/retry-mode#standard",
]


def shopper(rng: Random) -> str:
    return (
        f"2001:db8::{rng.randrange(1, 4096):x}"
        if rng.random() < 0.1
        else f"198.51.100.{rng.randrange(1, 255)}"
    )


def web_request(rng: Random, time: float) -> WebRequest:
    method, path, query = rng.choice(
        [
            ("GET", "/", ""),
            ("GET", f"/products/{rng.randrange(400)}", ""),
            ("GET", f"/static/images/{rng.randrange(400)}.webp", ""),
            ("GET", "/search", f"q={rng.choice(['boots', 'tent', 'map', 'rain+jacket'])}"),
            ("POST", "/cart", ""),
        ]
    )
    status = rng.choices([200, 304, 404, 503], [90, 6, 3, 1])[0]
    request = WebRequest(
        time, shopper(rng), method, path, rng.choice(BROWSERS), status, rng.randrange(60_000), query
    )
    return (
        replace(request, status=403, size=919, blocked_by="block-bad-bots")
        if rng.random() < 0.01
        else request
    )


def api_call(rng: Random, time: float, client: str, user: str) -> ApiCall:
    key = f"arn:aws:kms:{REGION}:{ACCOUNT}:key/6b1f0c52-7d3e-4a89-b5c4-{rng.randrange(8):012x}"
    instance = {"instancesSet": {"items": [{"instanceId": f"i-0c0ffee{rng.randrange(40):010x}"}]}}
    secret = f"shop/{rng.choice(['database', 'payments', 'mail'])}"
    calls: list[tuple[str, str, dict[str, Any] | None]] = [
        ("ec2", "DescribeInstances", instance | {"filterSet": {}}),
        ("ec2", "CreateTags", instance | {"tagSet": {"items": [{"key": "release", "value": "2026.10"}]}}),
        (
            "kms",
            "Decrypt",
            {"encryptionAlgorithm": "SYMMETRIC_DEFAULT", "encryptionContext": {"for": secret}},
        ),
        ("secretsmanager", "GetSecretValue", {"secretId": secret, "versionStage": "AWSCURRENT"}),
        ("s3", "GetBucketLocation", {"bucketName": "example-shop-assets", "location": ""}),
        ("ecs", "DescribeServices", {"cluster": "shop", "services": ["web", "checkout"]}),
        ("sts", "GetCallerIdentity", None),
    ]
    service, operation, parameters = rng.choice(calls)
    response = {"_return": True} if operation == "CreateTags" else None
    resources = [{"accountId": ACCOUNT, "type": "AWS::KMS::Key", "ARN": key}] if service == "kms" else []
    denied = rng.random() < 0.02
    return ApiCall(
        time, client, user, service, operation, rng.choice(SDKS), parameters, response, resources, denied
    )


def flow(rng: Random, time: float, source: str, hosts: int = 4) -> Flow:
    """A connection from outside to one of the web hosts. Those to closed ports are rejected."""
    host = 10 + rng.randrange(hosts)
    port = rng.choices([443, 80, 53, 22, 3389, rng.randrange(1024, 65536)], [75, 10, 5, 4, 3, 3])[0]
    packets = min(int(rng.paretovariate(1.2)), 5000)
    size = packets * rng.randrange(40, 1500)
    destination = f"10.0.{1 + host // 250}.{host % 250}"
    return Flow(
        time,
        host,
        source,
        destination,
        rng.randrange(1024, 65536),
        port,
        packets,
        size,
        port in (443, 80, 53),
    )


def add_ordinary_day(activity: Activity, rng: Random, start: int) -> None:
    def times(count: int) -> list[float]:
        return [start + 86400 * (n + rng.random()) / count for n in range(count)]

    for time in times(6000):
        request = web_request(rng, time)
        activity.through_cdn.append(request)
        if not request.blocked_by and not is_cached(request):
            activity.at_load_balancer.append(replace(request, client=rng.choice(CDN_EDGES), agent=CDN_AGENT))
    for time in times(3000):
        user = rng.choice(list(ACCOUNTS))
        activity.api_calls.append(api_call(rng, time, ACCOUNTS[user], user))
    for time in times(12000):
        activity.flows.append(
            flow(rng, time, rng.choice([*CDN_EDGES, f"198.51.100.{rng.randrange(1, 255)}"]))
        )
    for time in times(3000):
        web_host, packets = f"10.0.1.{rng.randrange(10, 14)}", rng.randrange(4, 200)
        port = rng.randrange(32768, 61000)
        activity.flows.append(Flow(time, 1, DATABASE, web_host, 5432, port, packets, packets * 700))
