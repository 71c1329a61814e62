"""An OpenID Connect provider on loopback, whose tokens PyJWT signs. It checks what RFC 6749 and 7636 ask."""

import base64
import hashlib
import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa


class Provider(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.keys: dict[str, Any] = {"RS256": rsa.generate_private_key(65537, 2048)}
        self.client_secret: str | None = None
        self.auth_methods = ["client_secret_basic"]
        # Who is at its sign-in page, or None if they decline, and what differs in their ID token.
        self.visitor: str | None = None
        self.changes: dict[str, Any] = {}
        self.codes: dict[str, dict[str, str]] = {}

    def claims(self, name: str, **more: Any) -> dict[str, Any]:
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": "tarn", "iat": now, "exp": now + 900, "sub": f"id-{name}"}
        claims |= {"preferred_username": name, "groups": ["SOC"]} | more
        return {key: value for key, value in claims.items() if value is not None}

    def token(self, name: str, algorithm: str = "RS256", **more: Any) -> str:
        return jwt.encode(self.claims(name, **more), self.keys[algorithm], algorithm, {"kid": algorithm})


class _Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_GET(self) -> None:
        provider, url = self.server, urlsplit(self.path)
        if url.path == "/authorize":
            return self._authorize(dict(parse_qsl(url.query)))
        keys = [
            jwt.get_algorithm_by_name(name).to_jwk(key.public_key(), as_dict=True) | {"kid": name}
            for name, key in provider.keys.items()
        ]
        about = {
            "issuer": provider.issuer,
            "jwks_uri": f"{provider.issuer}/keys",
            "authorization_endpoint": f"{provider.issuer}/authorize",
            "token_endpoint": f"{provider.issuer}/token",
            "token_endpoint_auth_methods_supported": provider.auth_methods,
        }
        self._answer(200, {"keys": keys} if url.path == "/keys" else about)

    def _authorize(self, asked: dict[str, str]) -> None:
        answer = {"error": "access_denied"}
        proper = (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        if self.server.visitor and proper and "openid" in asked["scope"].split():
            answer = {"code": secrets.token_urlsafe()}
            self.server.codes[answer["code"]] = asked | {"visitor": self.server.visitor}
        self.send_response(302)
        self.send_header(
            "Location", f"{asked['redirect_uri']}?{urlencode(answer | {'state': asked['state']})}"
        )
        self.end_headers()

    def do_POST(self) -> None:
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        secret = form.get("client_secret") if "client_secret_post" in provider.auth_methods else None
        if "client_secret_basic" in provider.auth_methods and (basic := self.headers["Authorization"]):
            # RFC 6749 allows a client one way of saying who it is.
            if "client_id" in form:
                return self._answer(400, {"error": "invalid_request"})
            pair = base64.b64decode(basic.removeprefix("Basic ")).decode()
            form["client_id"], secret = map(unquote_plus, pair.split(":"))
        if secret != provider.client_secret:
            return self._answer(401, {"error": "invalid_client"})
        asked = provider.codes.pop(form["code"], {})
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        proof = form | {"code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("=")}
        if self.headers["Content-Type"] != "application/x-www-form-urlencoded" or any(
            asked.get(name) != proof[name] for name in ("code_challenge", "redirect_uri", "client_id")
        ):
            return self._answer(400, {"error": "invalid_grant"})
        claims = {"aud": asked["client_id"], "nonce": asked["nonce"]} | provider.changes
        self._answer(200, {"token_type": "Bearer", "id_token": provider.token(asked["visitor"], **claims)})

    def _answer(self, status: int, body: object) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def running_provider() -> Iterator[Provider]:
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
