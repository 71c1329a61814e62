"""Signing in by link, token and identity provider, and what another site can do with a session."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from support.identity_provider import running_provider
from support.lake import Lake
from support.server import serving


@pytest.fixture(scope="module")
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture(scope="module")
def shop(tmp_path_factory, provider):
    lake = Lake(tmp_path_factory.mktemp("sign-in") / "lake")
    oidc = {
        "issuer": provider.issuer,
        "audience": "tarn",
        "client_id": "console",
        "roles": {"soc": "analyst"},
    }
    lake.configure(server={"oidc": oidc})
    lake.sql(
        """CREATE TABLE t AS SELECT 'kept' AS word; CREATE ROLE analyst; GRANT POLICY write TO analyst;
           GRANT ALL ON t TO analyst; CREATE USER raj; CREATE USER ana; GRANT ROLE analyst TO raj, ana"""
    )
    return lake


def signed_in_as(console, name):
    expect(console.page.get_by_role("navigation")).to_contain_text(name)


def link_for(server, name):
    return server.url + "/#" + server.lake.run("token", "link", name).stdout.strip().split("#")[1]


def test_the_first_start_prints_a_link_that_works_once(new_console, lake):
    with serving(lake) as server:
        first, second = new_console(server), new_console(server)
        first.page.goto(server.printed_link())
        signed_in_as(first, "admin")
        assert "link=" not in first.page.url
        for page in ("sql", "alerts", "sources", "tables", "access"):
            first.open(page)
            expect(first.page.get_by_role("alert")).to_have_count(0)
        for tab, text in (("rules", "tarn detect init"), ("suppressions", "You can see no suppressions")):
            first.open("alerts", tab=tab)
            first.sees(text)
        second.page.goto(server.printed_link())
        expect(second.page.get_by_role("alert")).to_contain_text("has been used")


def test_a_link_asks_before_it_replaces_a_session(new_console, server):
    console = new_console(server, "raj")
    console.page.goto(link_for(server, "ana"))
    console.sees("You are signed in already")
    console.press("Use the link")
    signed_in_as(console, "ana")


def test_a_wrong_token_is_refused_and_a_right_one_is_not_kept(new_console, server):
    console, token = new_console(server), server.token("raj")
    console.page.goto(server.url)
    console.page.get_by_label("Token").fill(token[:-1])
    console.press("Sign in")
    expect(console.page.get_by_role("alert")).to_contain_text("wrong, expired or revoked")
    console.page.get_by_label("Token").fill(f" {token} ")
    console.press("Sign in")
    signed_in_as(console, "raj")
    assert token.split("_")[2] not in str(console.context.storage_state())
    assert console.page.evaluate("document.cookie") == ""

    console.open("sql")
    server.lake.run("token", "revoke", token)
    console.editor.fill("FROM t")
    console.press("Run")
    console.sees("Sign in to Tarn")


def test_signing_out_ends_the_session_in_every_tab(new_console, server):
    console = new_console(server, "raj")
    other = console.context.new_page()
    other.goto(server.url)
    expect(other.get_by_role("navigation")).to_contain_text("raj")
    console.press("Sign out")
    expect(other.get_by_label("Token")).to_be_visible()
    assert console.context.cookies() == []


def test_the_identity_provider_leads_back_to_the_view_that_was_asked_for(new_console, server, provider):
    console = new_console(server)
    console.origins.append(provider.issuer)
    console.page.goto(f"{server.url}/#/sql?q=FROM+t&run=1")
    provider.visitor = None
    console.press("Sign in with your identity provider")
    expect(console.page.get_by_role("alert")).to_contain_text("access_denied")

    console.page.goto(f"{server.url}/#/sql?q=FROM+t&run=1")
    provider.visitor = "mia"
    console.press("Sign in with your identity provider")
    signed_in_as(console, "mia")
    expect(console.grid).to_contain_text("kept")
    expect(console.page).not_to_have_url(re.compile("code="))


def test_a_code_that_this_tab_did_not_ask_for_signs_nobody_in(new_console, server, provider):
    provider.visitor = "mallory"
    console = new_console(server)
    console.origins.append(provider.issuer)
    console.page.goto(server.client(None).post("/api/v1/sign-in/oidc").json()["url"])
    expect(console.page.get_by_role("alert")).to_contain_text("did not begin in this tab")
    assert console.context.cookies() == []


@pytest.fixture
def other_site(tmp_path):
    """On another port of the same host, to which a browser sends even a strict cookie."""
    (tmp_path / "index.html").write_text("<form method=post enctype=text/plain><input></form>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}/"
        site.shutdown()


def test_another_site_can_neither_use_the_session_nor_frame_the_console(new_console, server, other_site):
    console = new_console(server, "raj")
    key = console.page.evaluate("Object.values(localStorage)[0]")
    page = console.context.new_page()
    page.goto(other_site)
    assert page.evaluate("localStorage.length") == 0
    target, body = f"{server.url}/api/v1/query", '{"sql": "DROP TABLE t"}'

    send = """([url, init]) => fetch(url, {method: 'POST', credentials: 'include', ...init})
                               .then(() => 'sent', () => 'stopped')"""
    with page.expect_response(target) as answer:
        page.evaluate(send, [target, {"body": body, "mode": "no-cors"}])
    assert answer.value.status == 401
    assert (
        page.evaluate(send, [target, {"body": body, "headers": {"Authorization": f"Session {key}"}}])
        == "stopped"
    )

    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.evaluate(
            "(src) => { document.body.append(Object.assign(document.createElement('iframe'), {src})); }",
            server.url,
        )

    with page.expect_response(target) as answer:
        page.evaluate(
            """(action) => {
              Object.assign(document.querySelector('input'), {name: '{"sql": "DROP TABLE t --', value: '"}'});
              Object.assign(document.forms[0], {action}).submit();
            }""",
            target,
        )
    assert "tarn_" in answer.value.request.all_headers()["cookie"]
    assert answer.value.status == 401
    assert server.lake.column("FROM t") == ["kept"]
