"""The console's pages, links and sessions, over plain HTTP."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests

from support.identity_provider import running_provider
from support.lake import Lake
from support.server import Client, eventually, serving

PEOPLE = "CREATE USER raj; GRANT POLICY query TO raj; CREATE USER boss; GRANT POLICY admin TO boss"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("sessions") / "lake")
    lake.sql(PEOPLE)
    with serving(lake) as running:
        yield running


def secret_of(link):
    return link.strip().split("link=")[1]


def redeem(server, link):
    return server.client(None).post("/api/v1/sign-in", json={"link": secret_of(link)})


def in_session(server, answer):
    assert answer.status_code == 201, answer.text
    client = server.client(None)
    client.headers["Authorization"] = f"Session {answer.json()['key']}"
    client.headers["Cookie"] = f"other=1; {answer.headers['set-cookie'].split(';')[0]}; last=2"
    return client


def who(client, **headers):
    answer = client.get("/api/v1/me", headers=headers)
    return answer.json()["principal"] if answer.ok else answer.status_code


def test_the_page_has_a_strict_policy_and_all_its_assets_are_the_servers(server):
    client = server.client(None)
    page = client.get("/")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy
    assert policy != client.get("/").headers["content-security-policy"]
    for path in re.findall(r'(?:src|href)="([^"]*)"', page.text):
        asset = client.get(path.removeprefix("."))
        assert (asset.status_code, asset.headers["x-content-type-options"]) == (200, "nosniff")
    assert "react" in client.get("/assets/licenses.txt").text
    assert client.get("/assets/..%2Findex.html").status_code == 404


def test_a_session_needs_both_its_halves_and_its_own_origin(server):
    answer = server.client("raj").post("/api/v1/session")
    assert re.fullmatch(
        r"tarn_\w+=\w{64}; Max-Age=43\d{3}; HttpOnly; SameSite=Strict", answer.headers["set-cookie"]
    )
    client, other = (
        in_session(server, answer),
        in_session(server, server.client("boss").post("/api/v1/session")),
    )
    assert who(client) == who(client, **{"Sec-Fetch-Site": "same-origin"}) == "raj"
    assert who(client, Cookie=None) == who(client, Authorization=None) == 401
    assert who(client, Cookie=other.headers["Cookie"]) == 401
    assert (
        who(client, Authorization=client.headers["Authorization"].replace("Session ", "Bearer tarn_")) == 401
    )
    for site in ("same-site", "cross-site"):
        assert who(client, **{"Sec-Fetch-Site": site}) == 403
        assert (
            server.client(None).post("/api/v1/sign-in", headers={"Sec-Fetch-Site": site}).status_code == 403
        )
    assert client.post("/api/v1/session").status_code == 403
    assert client.delete("/api/v1/session").ok
    assert (who(client), who(other)) == (401, "boss")


def test_a_session_is_listed_and_ends_with_its_token_or_principal(server):
    lake, token = server.lake, server.token("raj")
    sessions = [in_session(server, Client(server.url, token).post("/api/v1/session")) for _ in range(2)]
    first = sessions[0].get("/api/v1/me").json()["credential"]
    listed = json.loads(server.cli("raj").run("token", "list", "--format", "json").stdout)
    assert [each["kind"] for each in listed if each["id"] == first] == ["session"]
    lake.run("token", "revoke", first)
    assert [who(each) for each in sessions] == [401, "raj"]
    lake.run("token", "revoke", token)
    assert who(sessions[1]) == 401

    lake.sql("CREATE USER brief; GRANT POLICY query TO brief")
    brief = in_session(server, redeem(server, lake.run("token", "link", "brief").stdout))
    lake.sql("DROP USER brief; CREATE USER brief; GRANT POLICY query TO brief")
    assert who(brief) == 401


def test_a_session_lasts_no_longer_than_its_token(server):
    client = Client(server.url, server.lake.run("token", "create", "raj", "--expires", "1h").stdout.strip())
    assert client.post("/api/v1/session").json()["expires"] == client.get("/api/v1/me").json()["expires"]


def test_a_principal_has_at_most_50_sessions(server):
    client = server.client("boss")
    sessions = [in_session(server, client.post("/api/v1/session")) for _ in range(51)]
    assert [who(each) for each in sessions] == [401] + ["boss"] * 50


def test_a_session_outlasts_a_restart_but_not_its_length(lake):
    lake.configure(server={"public_url": "https://tarn.example/lake"}).sql(PEOPLE)
    with serving(lake) as first:
        answer = first.client("raj").post("/api/v1/session")
        assert answer.headers["set-cookie"].endswith("; Secure")
    assert lake.run("token", "link", "raj").stdout.startswith("https://tarn.example/lake/#/sign-in?link=")
    with serving(lake.configure(server={"session_length": "1ms"})) as second:
        assert who(in_session(second, answer)) == "raj"
        brief = in_session(second, second.client("raj").post("/api/v1/session"))
        eventually(lambda: who(brief) == 401)


def test_a_link_is_good_once_and_for_nothing_else(server):
    link = server.cli("boss").run("token", "link", "raj").stdout
    assert link.startswith(server.url)
    assert who(Client(server.url, secret_of(link))) == 401
    assert who(Client(server.url, secret_of(link).replace("tarnl", "tarn"))) == 401
    assert redeem(server, "link=" + server.token("raj").replace("tarn", "tarnl")).status_code == 401
    assert who(in_session(server, redeem(server, link))) == "raj"
    assert redeem(server, link).status_code == 401
    assert (
        redeem(server, server.lake.run("token", "link", "raj", "--expires", "1ms").stdout).status_code == 401
    )
    assert "administrator" in server.cli("raj").run("token", "link", "raj", status=1).stderr
    assert secret_of(link).split("_")[2] not in server.log_file.read_text() + str(
        server.lake.sql("FROM system.audit")
    )


def test_only_the_first_start_prints_a_link_and_only_its_use_makes_an_administrator(lake):
    with serving(lake) as first:
        link = first.printed_link()
    assert "tarnl" not in first.log_file.read_text()
    assert lake.sql("SHOW USERS") == []
    assert "empty" in lake.run("token", "link", "", status=2).stderr
    spare = lake.run("token", "link").stdout
    with serving(lake) as second:
        assert in_session(second, redeem(second, link)).get("/api/v1/me").json()["administrator"]
        assert redeem(second, spare).status_code == 409
    assert second.output_file.read_text() == ""
    assert lake.sql("SHOW USERS") == [{"user_name": "admin", "roles": None, "policies": "admin"}]
    assert "already has an administrator" in lake.run("token", "link", status=1).stderr


def test_a_lake_with_an_administrator_prints_a_link_only_when_asked(lake):
    lake.sql(PEOPLE)
    with serving(lake) as quiet:
        assert who(quiet.client("raj")) == "raj"
    assert quiet.output_file.read_text() == ""
    with serving(lake, options=["--sign-in", "raj"]) as server:
        assert who(in_session(server, redeem(server, server.printed_link()))) == "raj"
    assert (
        "no user or role"
        in lake.run("serve", "--listen", "127.0.0.1:0", "--sign-in", "nobody", status=1).stderr
    )


def by_provider(server, **changes):
    client = server.client(None)
    departure = client.post("/api/v1/sign-in/oidc").json()
    back = requests.get(departure["url"], allow_redirects=False).headers["Location"]
    assert back.startswith(f"{server.url}/?")
    body = {"code": dict(parse_qsl(urlsplit(back).query))["code"], "verifier": departure["verifier"]}
    return client.post("/api/v1/sign-in", json=body | changes)


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
def test_the_code_flow_proves_the_client_the_browser_and_the_token(lake, method):
    with running_provider() as provider:
        provider.visitor, provider.auth_methods = "mia", [method]
        provider.client_secret = lake.env["CONSOLE_SECRET"] = "p@ss: w+rd%"
        oidc = {"issuer": provider.issuer, "audience": "tarn", "roles": {"soc": "analyst"}}
        oidc |= {"client_id": "console", "client_secret_variable": "CONSOLE_SECRET"}
        lake.configure(server={"oidc": oidc}).sql("CREATE ROLE analyst; GRANT POLICY query TO analyst")
        with serving(lake) as server:
            assert who(in_session(server, by_provider(server))) == "mia"
            assert by_provider(server, verifier="another").status_code == 401
            for provider.changes in (
                {"nonce": "x"},
                {"nonce": None},
                {"aud": "tarn"},
                {"aud": ["console", "other"]},
                {"azp": "x"},
                {"exp": 1},
            ):
                assert by_provider(server).status_code == 401, provider.changes
            provider.visitor, provider.changes = "stranger", {"groups": ["sales"]}
            assert by_provider(server).status_code == 403
            provider.client_secret = "rotated"
            assert "invalid_client" in by_provider(server).text
        assert "w+rd" not in server.log_file.read_text()


def test_without_a_client_id_the_provider_is_not_offered(server):
    assert server.client(None).get("/api/v1/sign-in").json() == {"oidc": False}
    assert "client_id" in server.client(None).post("/api/v1/sign-in/oidc").json()["error"]["hint"]
