"""Walks every route that the program lists, as callers who should get nothing from it."""

import json
import re

import pytest

from support.lake import Lake
from support.server import Client, serving

OPEN = {
    ("GET", "/healthz"),
    ("HEAD", "/healthz"),
    ("GET", "/"),
    ("HEAD", "/"),
    ("GET", "/assets/{file}"),
    ("GET", "/api/v1/openapi.json"),
    ("GET", "/api/v1/sign-in"),
    ("POST", "/api/v1/sign-in"),
    ("POST", "/api/v1/sign-in/oidc"),
    ("POST", "/iceberg/v1/oauth/tokens"),
}
NAMES = {"table": "vault.jewels", "source": "aws_cloudtrail"}
SECRETS = ("hope-diamond", "carats")
SQL = "SELECT * FROM vault.jewels"
BODIES = {
    "/api/v1/query": {"sql": SQL},
    "/api/v1/stream": {"sql": SQL},
    "/api/v1/export": {"sql": SQL},
    "/api/v1/search": {"values": ["hope"], "deep": True},
    "/api/v1/policy": {"script": "CREATE USER intruder"},
    "/api/v1/credentials": {"principal": "keeper"},
    "/api/v1/erase": {"tables": ["vault.jewels"], "where": "true", "confirmed": True},
    "/api/v1/tables/{table}/register": {"metadata_file": "/a.metadata.json"},
    "/api/v1/tables/{table}/crawl": {"location": "/a"},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("routes") / "lake")
    lake.sql(
        """CREATE DATABASE vault; CREATE TABLE vault.jewels AS SELECT 'hope-diamond' AS name, 45 AS carats;
           CREATE USER keeper; GRANT POLICY admin TO keeper; GRANT ALL ON DATABASE vault TO keeper;
           CREATE USER nobody; CREATE USER ungranted; GRANT POLICY write, ingest TO ungranted"""
    )
    with serving(lake) as running:
        yield running


@pytest.fixture(scope="module")
def routes(server):
    listed = json.loads(server.lake.run("serve", "--routes", "--format", "json").stdout)
    assert {(route["method"], route["path"]) for route in listed if not route["needs_credential"]} == OPEN
    return [(route["method"], route["path"]) for route in listed if route["needs_credential"]]


def state(lake):
    tables = lake.sql("SELECT table_schema, table_name FROM information_schema.tables ORDER BY ALL")
    return tables, lake.run("policy", "export").stdout, lake.metadata_location("vault.jewels")


def walk(server, routes, client):
    before, answers = state(server.lake), {}
    for method, pattern in routes:
        path = re.sub(r"\{(\w+)\}", lambda name: NAMES.get(name[1], "x"), pattern)
        body = None if method in ("GET", "HEAD", "DELETE") else BODIES.get(pattern, {})
        answer = answers[method, pattern] = client.request(method, path, json=body)
        assert not any(secret in answer.text for secret in SECRETS), (method, pattern, answer.text)
    assert state(server.lake) == before
    return answers


def statuses(answers):
    return {route: answer.status_code for route, answer in answers.items()}


def test_without_a_token(server, routes):
    assert statuses(walk(server, routes, server.client(None))) == dict.fromkeys(routes, 401)


def test_with_an_administrators_revoked_token(server, routes):
    token = server.token("keeper")
    assert Client(server.url, token).value("SELECT name FROM vault.jewels") == "hope-diamond"
    server.lake.run("token", "revoke", token)
    assert statuses(walk(server, routes, Client(server.url, token))) == dict.fromkeys(routes, 401)


def test_as_a_principal_with_no_rights(server, routes):
    assert statuses(walk(server, routes, server.client("nobody"))) == dict.fromkeys(routes, 403)
    denials = "SELECT statement FROM system.audit WHERE principal = 'nobody' AND outcome = 'denied'"
    assert sorted(server.lake.column(denials)) == sorted(" ".join(route) for route in routes)


def test_as_a_principal_with_policies_but_no_grant(server, routes):
    for route, answer in walk(server, routes, server.client("ungranted")).items():
        assert answer.status_code < 500, (route, answer.text)
        # Only a refusal may repeat the name that it was asked for.
        assert "jewels" not in answer.text or "error" in answer.text, (route, answer.text)
