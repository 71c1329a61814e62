"""An administrator sees the lake as another principal, and sessions that may only read."""

import json
import os
import re

import pytest

from support.access import commands
from support.lake import Lake
from support.server import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("view-as") / "lake")
    lake.sql(
        """CREATE TABLE notes AS FROM (VALUES ('raj', 'his', 1), ('boss', 'hers', 2)) v(author, text, secret);
           CREATE USER raj; GRANT POLICY write TO raj; CREATE USER boss; CREATE USER "other é";
           GRANT POLICY admin TO boss, "other é"; GRANT ALL ON DATABASE logs TO boss, "other é";
           CREATE DATA FILTER own ON notes ROWS WHERE author = current_user COLUMNS EXCEPT (secret);
           GRANT SELECT ON notes USING FILTER own TO raj"""
    )
    with serving(lake) as running:
        yield running


def viewing(server, viewer, principal):
    client = server.client(viewer)
    client.headers["Tarn-View-As"] = principal
    return client


def state(lake):
    return lake.run("policy", "export").stdout, lake.sql("SHOW ALL TABLES"), lake.metadata_location("notes")


def test_it_shows_what_they_see_and_the_audit_log_names_both(server):
    client = viewing(server, "boss", "RAJ")
    assert (
        client.sql("FROM notes")
        == server.client("raj").sql("FROM notes")
        == [{"author": "raj", "text": "his"}]
    )
    assert "bytes_scanned" not in client.post("/api/v1/query", json={"sql": "FROM notes"}).json()["stats"]
    me = client.get("/api/v1/me").json()
    assert (me["principal"], me["administrator"]) == ("raj", False)
    readers = "SELECT principal FROM system.audit WHERE statement = 'FROM notes' ORDER BY sequence"
    assert server.lake.column(readers) == ["boss AS raj", "raj", "boss AS raj"]
    assert len(server.client("raj").get("/api/v1/queries").json()["queries"]) == 1


@pytest.mark.parametrize(
    ("viewer", "name"),
    [
        ("raj", "boss"),
        ("raj", "raj"),
        *(
            ("boss", name)
            for name in ("", "owner", "absent", "%09", "%ff", "x" * 256, "%09raj", "raj%09boss")
        ),
    ],
)
def test_nobody_else_may_and_no_name_stands_for_the_owner(server, viewer, name):
    answer = viewing(server, viewer, name).post("/api/v1/query", json={"sql": "FROM notes"})
    assert answer.status_code in (400, 403, 404)
    assert "hers" not in answer.text
    server.lake.run("verify", "--quick")


def test_a_name_that_is_not_utf8_leaves_the_audit_log_whole(server):
    server.lake.acting_as(os.fsdecode(b"\xff")).run("sql", "SELECT 1", status=1)
    server.lake.run("verify")
    assert server.lake.value("SELECT count(*) FROM system.audit WHERE principal = chr(65533)") == 1


def test_an_administrator_who_is_shut_out_cannot_view_either(server):
    server.lake.sql(
        """CREATE POLICY out AS
             '{"Statement": [{"Effect": "Deny", "Action": "tarn:Connect", "Resource": "*"}]}';
           CREATE USER gone; GRANT POLICY admin, out TO gone"""
    )
    assert viewing(server, "gone", "raj").post("/api/v1/query", json={"sql": "FROM notes"}).status_code == 403


def test_no_row_is_exported_or_saved(server, tmp_path):
    server.lake.sql(
        f"""CREATE USER kept; GRANT POLICY query TO kept; GRANT SELECT ON notes TO kept;
            CREATE WORKGROUP keeping WITH (result_location = '{tmp_path}');
            GRANT USAGE ON WORKGROUP keeping TO kept"""
    )
    client = viewing(server, "boss", "kept")
    assert (
        "nothing can be exported"
        in client.post("/api/v1/stream", json={"sql": "FROM notes", "export": True}).text
    )
    assert (len(client.sql("FROM notes")), list(tmp_path.iterdir())) == (2, [])
    server.client("kept").sql("FROM notes")
    assert len(list(tmp_path.iterdir())) == 1


def test_no_route_changes_or_hands_out_anything(server):
    client, before = viewing(server, "boss", "other%20%C3%A9"), state(server.lake)
    assert len(client.sql("FROM notes")) == 2
    allowed = set()
    for route in json.loads(server.lake.run("serve", "--routes", "--format", "json").stdout):
        if route["needs_credential"]:
            answer = client.request(route["method"], re.sub(r"\{\w+\}", "notes", route["path"]), json={})
            if answer.status_code != 403:
                allowed.add((route["method"], route["path"].removeprefix("/api/v1/")))
    posted = {path for method, path in allowed if method != "GET"}
    assert posted == {"query", "stream", "search", "detect/check", "detect/run"}
    assert {path.split("/")[0] for method, path in allowed if method == "GET"} <= {
        "me",
        "sources",
        "lists",
        "alerts",
    }
    assert state(server.lake) == before


@pytest.mark.parametrize("how", ["viewing", "read_only"])
def test_no_statement_changes_anything(server, how):
    client = viewing(server, "boss", "other%20%C3%A9") if how == "viewing" else server.client("boss")
    before, kinds = state(server.lake), commands.statement_kinds()
    reading = {kind for kind in kinds if kind.startswith(("show", "desc", "explain", "use"))}
    assert len(kinds - reading) > 50
    for kind in kinds - reading:
        body = {"sql": f"SELECT 1; /* and */ {kind} notes", "read_only": how == "read_only"}
        assert "may only read" in client.post("/api/v1/query", json=body).json()["error"]["message"], kind
    for sql in ("EXPLAIN ANALYZE DELETE FROM notes", "WITH x AS (SELECT 1) DELETE FROM notes"):
        assert not client.post("/api/v1/query", json={"sql": sql, "read_only": how == "read_only"}).ok
    assert state(server.lake) == before
    for sql in (
        "USE logs; SHOW TABLES",
        "DESCRIBE notes",
        "SHOW GRANTS",
        "PIVOT notes ON author USING count(*)",
    ):
        assert client.post("/api/v1/query", json={"sql": sql, "read_only": True}).ok
