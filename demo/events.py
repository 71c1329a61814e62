"""What happens at the shop, before any service writes it down. Times are seconds since 1970."""

from dataclasses import dataclass, field
from typing import Any

ACCOUNT = "111122223333"
REGION = "eu-west-1"
SHOP_HOST = "shop.example.com"


@dataclass(frozen=True, slots=True)
class WebRequest:
    time: float
    client: str
    method: str
    path: str
    agent: str
    status: int
    size: int
    query: str = ""
    blocked_by: str = ""  # The firewall rule that stopped it, if one did.


@dataclass(frozen=True, slots=True)
class ApiCall:
    time: float
    client: str
    user: str
    service: str
    operation: str
    agent: str
    parameters: dict[str, Any] | None = None
    response: dict[str, Any] | None = None
    resources: list[dict[str, str]] = field(default_factory=list)
    denied: bool = False


@dataclass(frozen=True, slots=True)
class Flow:
    time: float
    interface: int
    source: str
    destination: str
    source_port: int
    destination_port: int
    packets: int
    size: int
    accepted: bool = True


@dataclass(slots=True)
class Activity:
    through_cdn: list[WebRequest] = field(default_factory=list)
    at_load_balancer: list[WebRequest] = field(default_factory=list)
    api_calls: list[ApiCall] = field(default_factory=list)
    flows: list[Flow] = field(default_factory=list)
