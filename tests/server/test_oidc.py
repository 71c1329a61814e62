"""Bearer tokens of an identity provider, signed by PyJWT, with groups mapped to roles."""

import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support.identity_provider import running_provider
from support.lake import Lake
from support.server import Client, eventually, serving


@pytest.fixture(scope="module")
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture(scope="module")
def server(provider, tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("oidc") / "lake")
    roles = {"SOC": "analyst", "staff": "reader"}
    lake.configure(server={"oidc": {"issuer": provider.issuer, "audience": "tarn", "roles": roles}})
    lake.sql(
        """CREATE TABLE t AS SELECT 1 AS id; CREATE ROLE analyst; CREATE ROLE reader; CREATE USER boss;
           GRANT POLICY query TO analyst, reader; GRANT POLICY admin TO boss; GRANT SELECT ON t TO analyst"""
    )
    with serving(lake) as running:
        yield running


def read(server, token):
    return Client(server.url, token).post("/api/v1/query", json={"sql": "SELECT id FROM t"})


def test_a_group_gives_its_role_to_a_named_user(server, provider):
    client = Client(server.url, provider.token("Mia@example.com"))
    assert client.sql("SELECT id, current_user AS who, has_role('analyst') AS has FROM t") == [
        {"id": 1, "who": "mia@example.com", "has": True}
    ]
    actions = "SELECT action FROM system.audit WHERE principal = 'mia@example.com' ORDER BY sequence"
    assert server.lake.column(actions) == ["sign in", "query"]


def test_leaving_a_group_takes_the_role_from_older_tokens_too(server, provider):
    older = provider.token("leaver", iat=int(time.time()) - 60)
    assert read(server, older).status_code == 200
    assert read(server, provider.token("leaver", groups=["staff"])).status_code == 404
    assert read(server, older).status_code == 404


def test_someone_in_no_mapped_group_gets_no_user(server, provider):
    assert read(server, provider.token("stranger", groups=["sales"])).status_code == 403
    assert "stranger" not in server.lake.run("policy", "export").stdout


@pytest.mark.parametrize("name", ["boss", "BOSS", "analyst", "owner", "public", "a'; DROP USER boss"])
def test_a_name_cannot_be_borrowed(server, provider, name):
    assert read(server, provider.token(name)).status_code == 403


def test_a_second_subject_cannot_take_the_first_ones_name(server, provider):
    assert read(server, provider.token("twin")).status_code == 200
    assert read(server, provider.token("twin", sub="another")).status_code == 403


@pytest.mark.parametrize(
    "change",
    [{"aud": "other"}, {"iss": "https://other.example"}, {"exp": 1000}, {"nbf": 2**33}]
    + [{claim: None} for claim in ("aud", "iss", "exp", "sub", "preferred_username")],
    ids=str,
)
def test_wrong_or_missing_claims_are_refused(server, provider, change):
    assert read(server, provider.token("wrong", **change)).status_code == 401


def test_only_the_providers_key_signs(server, provider):
    claims, header = provider.claims("forged"), {"kid": "RS256"}
    for key, algorithm in (
        (None, "none"),
        ("k" * 32, "HS256"),
        (rsa.generate_private_key(65537, 2048), "RS256"),
    ):
        assert read(server, jwt.encode(claims, key, algorithm, header)).status_code == 401, algorithm


def test_a_new_key_is_taken_up_without_a_restart(server, provider):
    assert read(server, provider.token("early")).status_code == 200
    provider.keys["ES256"] = ec.generate_private_key(ec.SECP256R1())
    eventually(lambda: read(server, provider.token("late", "ES256")).ok, "the new key's use")


def test_a_provider_that_is_away_is_an_outage_and_not_a_wrong_token(lake, provider):
    oidc = {"issuer": provider.issuer, "audience": "tarn", "roles": {"soc": "analyst"}}
    # This document holds no keys.
    lake.configure(server={"oidc": oidc | {"keys_url": f"{provider.issuer}/other"}})
    with serving(lake) as server:
        answer = read(server, provider.token("waiting"))
        assert (answer.status_code, answer.headers["retry-after"]) == (503, "5")
        assert server.log("cannot fetch the identity provider's keys")


def test_whoever_takes_a_dropped_users_name_gets_none_of_their_history(server, provider):
    Client(server.url, provider.token("former")).sql("SELECT 'zyxcase'")
    server.lake.sql("DROP USER former")
    assert Client(server.url, provider.token("former", sub="newcomer")).sql("SHOW QUERIES") == []


def test_an_unverified_email_names_nobody(lake, provider):
    oidc = {"issuer": provider.issuer, "audience": "tarn", "roles": {"soc": "analyst"}, "name_claim": "email"}
    lake.configure(server={"oidc": oidc}).sql("CREATE ROLE analyst; GRANT POLICY query TO analyst")
    with serving(lake) as server:
        for verified, status in ((False, 401), ("false", 401), (True, 200), ("true", 200)):
            token = provider.token("mia", email="mia@example.com", email_verified=verified)
            assert Client(server.url, token).get("/api/v1/me").status_code == status, verified
