"""The planted intrusion: probe the front door, walk round it, use a leaked key, copy the database."""

from random import Random
from typing import Any

from demo.events import Activity, ApiCall, Flow, WebRequest
from demo.ordinary import DATABASE

INTRUDER = "203.0.113.66"
STOLEN_ACCOUNT = "deploy-bot"
LEAKING_PATH = "/debug/env"
STOLEN_BYTES = 2_400_000_000

AGENT = "python-requests/2.32.3"
PROBES = [
    ("/search", "q=1%27%20OR%20%271%27%3D%271", "block-sql-injection"),
    ("/products/1", "image=..%2F..%2Fetc%2Fpasswd", "block-path-traversal"),
    ("/.git/config", "", "block-private-paths"),
    (LEAKING_PATH, "", "block-private-paths"),
]
OPEN_PORT = {
    "groupId": "sg-0d47aba5e0000001",
    "ipPermissions": {
        "items": [
            {
                "ipProtocol": "tcp",
                "fromPort": 5432,
                "toPort": 5432,
                "ipRanges": {"items": [{"cidrIp": f"{INTRUDER}/32"}]},
            }
        ]
    },
}
CALLS: list[tuple[str, str, dict[str, Any] | None, bool]] = [
    ("sts", "GetCallerIdentity", None, False),
    ("iam", "CreateUser", {"userName": "support-temp"}, True),
    ("cloudtrail", "StopLogging", {"name": "shop-audit"}, True),
    ("secretsmanager", "GetSecretValue", {"secretId": "shop/database"}, False),
    ("ec2", "AuthorizeSecurityGroupIngress", OPEN_PORT, False),
]


def add_intrusion(activity: Activity, rng: Random, start: int) -> None:
    def at(hour: int, minute: float) -> float:
        return start + hour * 3600 + minute * 60 + rng.random()

    for n in range(120):
        path, query, rule = PROBES[n % len(PROBES)]
        activity.through_cdn.append(
            WebRequest(at(2, 10 + n / 10), INTRUDER, "GET", path, AGENT, 403, 919, query, rule)
        )

    for n, path in enumerate(["/.git/config", "/admin", LEAKING_PATH]):
        status, size = (200, 4218) if path == LEAKING_PATH else (404, 153)
        activity.at_load_balancer.append(
            WebRequest(at(2, 31 + n), INTRUDER, "GET", path, AGENT, status, size)
        )

    for n, (service, operation, parameters, denied) in enumerate(CALLS):
        call = ApiCall(
            at(2, 41 + 3 * n),
            INTRUDER,
            STOLEN_ACCOUNT,
            service,
            operation,
            "Boto3/1.34.2",
            parameters,
            denied=denied,
        )
        activity.api_calls.append(call)

    activity.flows.append(Flow(at(2, 51), 1, INTRUDER, DATABASE, 50112, 5432, 3, 180, accepted=False))
    minutes = 12
    for n in range(minutes):
        size = STOLEN_BYTES // minutes
        activity.flows.append(
            Flow(at(3, 2 + n), 1, INTRUDER, DATABASE, 50340, 5432, size // 2800, size // 54)
        )
        activity.flows.append(Flow(at(3, 2 + n), 1, DATABASE, INTRUDER, 5432, 50340, size // 1400, size))
