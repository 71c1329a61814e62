"""Asynchronous queries through /api/v1/queries."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.lake import Lake
from support.postgres import another_folder
from support.queries import ENDLESS, Queries, refusal
from support.server import Client, eventually, serving
from support.traces import erase, item, traces

PEOPLE = """
    CREATE TABLE people AS
      FROM (VALUES (1, 'zyxmira', 'jp'), (2, 'bob', 'us'), (3, 'kim', 'jp')) v(n, name, region);
    CREATE USER raj; GRANT POLICY write TO raj; GRANT ALL ON DATABASE logs TO raj;"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("queries") / "lake")
    lake.sql(PEOPLE)
    with serving(lake) as running:
        yield running


@pytest.fixture(scope="module")
def raj(server):
    return Queries(server.client("raj"))


@pytest.fixture
def newcomer(server):
    """Makes a user who may query, and runs statements in which {} is their name."""

    def make(statements=""):
        name = f"u{uuid.uuid4().hex[:8]}"
        server.lake.sql(f"CREATE USER {name}; GRANT POLICY query TO {name}; {statements.replace('{}', name)}")
        return name, Queries(server.client(name))

    return make


@pytest.fixture
def people(lake):
    lake.sql(PEOPLE)
    return lake


def test_pages_hold_every_row_once_and_can_be_read_again(raj):
    query = raj.run("SELECT i, repeat('é', i % 300) AS text FROM range(2500) r(i) ORDER BY i")
    pages = [raj.page(query)]
    while pages[-1]["next_page"]:
        pages.append(raj.page(query, page=pages[-1]["next_page"]))
    assert [len(page["rows"]) for page in pages] == [1000, 1000, 500]
    assert [row for page in pages for row in page["rows"]] == [[i, "é" * (i % 300)] for i in range(2500)]
    assert (pages[2]["columns"], pages[2]["types"]) == (["i", "text"], ["BIGINT", "VARCHAR"])
    assert raj.page(query, page=pages[0]["next_page"]) == pages[1]
    assert raj.page(query, limit=2500)["next_page"] is None
    status = raj.status(query)
    assert (status["row_count"], status["result_kept"], status["workgroup"]) == (2500, True, "primary")
    assert status["submitted"] <= status["started"] <= status["ended"] < status["result_expires"]


def test_wide_rows_make_short_pages(raj):
    query = raj.run("SELECT repeat('x', 5000000) FROM range(3)")
    first = raj.page(query)
    assert [len(page["rows"]) for page in (first, raj.page(query, page=first["next_page"]))] == [2, 1]


@pytest.mark.parametrize(
    "sql",
    [
        """SELECT 123456789012345678901234567890 AS big, 0.10 AS d, nan() AS f, NULL AS none,
           'a"\n\\' AS text,
           {a: [1, NULL], b: MAP(['k'], [true])} AS s, TIMESTAMP '2026-01-02 03:04:05 UTC' AS ts,
           X'00FF' AS b, JSON '{"a": [1, 2]}' AS j, 1 AS twice, 2 AS twice""",
        "SELECT * FROM people WHERE n > 9",
        "-- A comment.\nDESCRIBE people;",
        "SHOW GRANTS",
    ],
)
def test_the_answer_is_that_of_a_synchronous_query(raj, sql):
    page, expected = raj.page(raj.run(sql)), raj.http.post("/api/v1/query", json={"sql": sql}).json()
    assert (page["columns"], page["rows"]) == (expected["columns"], expected["rows"])


def test_statements_that_change_things_report_what_they_did(server, raj):
    raj.run("CREATE TABLE written (n int)")
    insert = raj.run("INSERT INTO written VALUES (1), (2)")
    assert (raj.status(insert)["row_count"], raj.page(insert)["rows"]) == (2, [])
    server.lake.sql("CREATE ROLE readers; CREATE DATABASE other; GRANT ALL ON DATABASE other TO raj")
    grant = raj.status(raj.run("GRANT SELECT ON written TO readers"))
    assert grant["sql"] == "GRANT SELECT ON written TO readers"
    assert "granted" in grant["notices"][0]["message"]
    raj.run("CREATE TABLE there AS SELECT 7 AS n", database="other")
    assert server.lake.value("SELECT n FROM other.there") == 7


def test_a_failure_is_the_querys_and_has_no_result(raj):
    status = raj.wait(raj.submit("SELECT * FROM peple"))
    assert (status["state"], status["error"]["code"]) == ("failed", "NOT_FOUND")
    assert status["error"] == raj.http.post("/api/v1/query", json={"sql": status["sql"]}).json()["error"]
    assert refusal(raj.try_page(status["id"])) == (409, "NO_RESULT")

    late = raj.wait(raj.submit("SELECT if(i < 300000, i, error('late')) FROM range(400000) r(i)"))
    assert (late["state"], late["result_kept"]) == ("failed", False)
    assert refusal(raj.try_page(late["id"])) == (409, "NO_RESULT")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({}, (400, "USAGE")),
        ({"sql": 1}, (400, "USAGE")),
        ({"sql": "SELECT 1", "workgrup": "x"}, (400, "USAGE")),
        ({"sql": "SELECT 1", "database": "d" * 256}, (400, "USAGE")),
        ({"sql": "SELECT 1", "workgroup": "absent"}, (403, "PERMISSION_DENIED")),
        ({"sql": "SELECT 1; SELECT 2"}, (400, "INVALID_SQL")),
        ({"sql": "-- nothing"}, (400, "INVALID_SQL")),
        ({"sql": "SELECT 1\0"}, (400, "INVALID_SQL")),
        ({"sql": "SELECT 1" + " " * 2**20}, (400, "LIMIT_EXCEEDED")),
        ({"sql": "USE logs"}, (400, "UNSUPPORTED")),
        ({"sql": "SHOW RESULT 'x'"}, (400, "UNSUPPORTED")),
    ],
)
def test_a_wrong_request_is_refused_at_once(raj, body, expected):
    assert refusal(raj.http.post("/api/v1/queries", json=body)) == expected


def test_a_wrong_page_is_refused(raj):
    one, other = (raj.run("FROM range(30)") for _ in range(2))
    token = raj.page(one, limit=1)["next_page"]
    for wrong in [{"limit": 0}, {"limit": 10001}, {"limit": "1x"}, {"page": "x"}, {"page": "1" + token}]:
        assert refusal(raj.try_page(one, **wrong)) == (400, "USAGE")
    assert refusal(raj.try_page(other, page=token)) == (400, "USAGE")
    assert refusal(raj.http.get("/api/v1/queries", params={"page": "1x"})) == (400, "USAGE")


def test_cancelling_ends_a_running_query_and_leaves_an_ended_one(raj):
    query = raj.start(ENDLESS)
    assert refusal(raj.try_page(query)) == (409, "NOT_READY")
    raj.cancel(query)
    assert raj.wait(query)["state"] == raj.cancel(query)["state"] == "cancelled"
    done = raj.run("SELECT 1")
    assert raj.cancel(done)["state"] == "succeeded"
    assert raj.page(done)["rows"] == [[1]]


def test_a_key_makes_repeats_run_once(server, raj, newcomer):
    raj.run("CREATE TABLE once (n int)")

    def submit(_):
        return Queries(Client(server.url, raj.http.token)).submit("INSERT INTO once VALUES (1)", "k")

    with ThreadPoolExecutor(6) as pool:
        (query,) = set(pool.map(submit, range(6)))
    raj.wait(query)
    assert submit(None) == query
    assert raj.http.value("SELECT count(*) FROM once") == 1
    assert refusal(raj.try_submit("INSERT INTO once VALUES (2)", "k")) == (400, "USAGE")
    assert newcomer()[1].submit("SELECT 1", "k") != query


def test_another_principals_query_looks_absent_even_to_an_administrator(server, raj, newcomer):
    name, admin = newcomer("GRANT POLICY admin TO {}; GRANT SELECT ON people TO {}")
    done, running = raj.run("FROM people"), raj.start(ENDLESS)
    for method, tail in [("GET", ""), ("DELETE", ""), ("GET", "/results")]:
        answers = [
            admin.http.request(method, f"/api/v1/queries/{query}{tail}")
            for query in (done, running, uuid.uuid4(), "x")
        ]
        assert {(answer.status_code, answer.text) for answer in answers} == {(404, answers[0].text)}
    assert admin.history()["queries"] == []
    assert raj.status(running)["state"] == "running"
    raj.cancel(running)
    denials = f"SELECT count(*) FROM system.audit WHERE principal = '{name}' AND outcome = 'denied'"
    assert server.lake.value(denials) == 6


def test_each_page_needs_the_access_that_the_query_had(server, newcomer):
    name, reader = newcomer("GRANT SELECT ON people TO {}")
    query = reader.run("SELECT name FROM people ORDER BY n")
    failed = reader.wait(reader.submit("SELECT name::int FROM people WHERE n = 2"))
    assert "bob" in failed["error"]["message"]
    rest = reader.page(query, limit=1)["next_page"]

    server.lake.sql(f"""
        REVOKE SELECT ON people FROM {name}; CREATE DATA FILTER {name} ON people ROWS WHERE region = 'jp';
        GRANT SELECT ON people USING FILTER {name} TO {name}""")
    assert refusal(reader.try_page(query, page=rest)) == (403, "PERMISSION_DENIED")
    assert "bob" not in json.dumps([reader.status(failed["id"]), reader.history()])

    narrow = reader.run("SELECT name FROM people ORDER BY n")
    assert reader.page(narrow)["rows"] == [["zyxmira"], ["kim"]]
    assert set(reader.status(narrow)["statistics"]) == {"queued_ms", "running_ms"}
    server.lake.sql(f"CREATE OR REPLACE DATA FILTER {name} ON people ROWS WHERE n = 3")
    assert refusal(reader.try_page(narrow)) == (403, "PERMISSION_DENIED")

    server.lake.sql(f"GRANT SELECT ON people TO {name}")
    assert reader.page(query, page=rest)["rows"] == [["bob"], ["kim"]]
    server.lake.sql(f"""
        CREATE POLICY no_{name} AS
          '{{"Statement": [{{"Effect": "Deny", "Action": "tarn:Select", "Resource": "*"}}]}}';
        GRANT POLICY no_{name} TO {name}""")
    assert refusal(reader.try_page(query)) == (403, "PERMISSION_DENIED")


def test_a_list_of_tables_outlasts_a_grant_but_not_a_revoke(server, newcomer):
    name, reader = newcomer("CREATE TABLE {} (n int); GRANT SELECT ON {} TO {}")
    query = reader.run("SHOW TABLES")
    server.lake.sql(f"GRANT SELECT ON people TO {name}")
    assert reader.page(query)["rows"] == [[name]]
    server.lake.sql(f"REVOKE SELECT ON {name} FROM {name}")
    assert refusal(reader.try_page(query)) == (403, "PERMISSION_DENIED")


def test_the_audit_log_has_the_query_and_each_reading_of_it(server, newcomer):
    name, reader = newcomer("GRANT SELECT ON people TO {}")
    query = reader.run("SELECT name FROM people")
    reader.page(query, limit=2)
    records = server.lake.sql(f"""
        SELECT action, outcome, query_id = '{query}' AS own, columns, row_count FROM system.audit
        WHERE principal = '{name}' AND action != 'query status' AND outcome != 'started' ORDER BY sequence""")
    assert [tuple(record.values()) for record in records] == [
        ("submit", "succeeded", True, [], None),
        ("query", "succeeded", True, ["logs.people.name"], 3),
        ("query results", "succeeded", False, ["logs.people.name"], 2),
    ]
    server.lake.run("verify")


def test_a_password_in_a_statement_is_not_kept(server, raj):
    status = raj.wait(raj.submit("/* hello */ CREATE USER eve PASSWORD 'zyxsecret'"))
    assert status["state"] == "failed"
    assert "zyxsecret" not in json.dumps(status) + server.log_file.read_text()
    assert not any(
        b"zyxsecret" in file.read_bytes() for file in server.lake.path.glob("catalog.db*") if file.is_file()
    )


def test_the_history_is_paged_newest_first(raj, newcomer):
    _, reader = newcomer()
    # More than the catalog is asked for at once.
    reader.http.post("/api/v1/query", json={"sql": ";".join(f"SELECT {n}" for n in range(140))})
    raj.run("SELECT 1")
    reader.run("SELECT 140")
    running = reader.start(ENDLESS)
    pages = [reader.history(limit=71)]
    pages.append(reader.history(limit=71, page=pages[0]["next_page"]))
    reader.cancel(running)
    listed = [query for page in pages for query in page["queries"]]
    assert [query["sql"] for query in listed] == [ENDLESS, *(f"SELECT {n}" for n in range(140, -1, -1))]
    assert pages[1]["next_page"] is None
    assert refusal(reader.try_page(listed[-1]["id"])) == (404, "NOT_FOUND")


def test_a_workgroup_sets_the_limits_and_the_place_for_results(server, newcomer, tmp_path):
    name, reader = newcomer(
        f"CREATE WORKGROUP {{}} WITH (result_location = '{tmp_path}'); GRANT USAGE ON WORKGROUP {{}} TO {{}}"
    )
    query = reader.run("SELECT 5 AS n")
    assert (reader.status(query)["result_expires"], reader.page(query)["rows"]) == (None, [[5]])
    assert reader.http.sql(f"SHOW RESULT '{query}'") == [{"n": "5"}]
    (tmp_path / f"{query}.jsonl").write_text('{"n":5}\n{"n":6}\n')
    assert refusal(reader.try_page(query)) == (500, "CORRUPT")
    server.lake.sql(f"ALTER WORKGROUP {name} SET (timeout = '100 ms')")
    status = reader.wait(reader.submit(ENDLESS))
    assert (status["state"], status["error"]["code"]) == ("failed", "LIMIT_EXCEEDED")


def test_a_backlog_is_bounded_and_does_not_hold_up_others(people):
    people.configure(server={"running_queries": 2}).sql("CREATE USER kim; GRANT POLICY query TO kim")
    with serving(people) as server:
        raj, kim = Queries(server.client("raj")), Queries(server.client("kim"))
        running = [raj.start(ENDLESS) for _ in range(2)]
        waiting = [raj.submit(ENDLESS) for _ in range(32)]
        full = raj.try_submit("SELECT 1")
        assert (refusal(full), full.headers["Retry-After"]) == ((429, "OVERLOADED"), "1")
        cancelled = raj.cancel(waiting.pop())
        assert (cancelled["state"], cancelled["started"]) == ("cancelled", None)
        quick = kim.submit("SELECT 1")
        raj.cancel(running[0])
        assert kim.wait(quick)["state"] == "succeeded"
        server.kill()


def test_results_expire_and_their_files_go(new_lake, request):
    lake = new_lake()
    lake.sql("CREATE USER raj; GRANT POLICY query TO raj")

    def files():
        if "storage" not in lake.settings:
            return list(lake.path.rglob("*.jsonl"))
        keys = request.getfixturevalue("minio").keys(lake.settings["storage"]["location"].split("/")[2])
        return [key for key in keys if key.endswith(".jsonl")]

    with serving(lake) as server:
        earlier = Queries(server.client("raj")).run("SELECT 1")
    assert len(files()) == 1
    with serving(lake.configure(server={"keep_results": "1 ms"})) as server:
        raj = Queries(server.client("raj"))
        query = raj.run("SELECT 2")
        eventually(lambda: not raj.status(query)["result_kept"], "the expiry")
        assert refusal(raj.try_page(query)) == (404, "NOT_FOUND")
        eventually(lambda: not files(), "the files' removal")
        assert refusal(raj.try_page(earlier)) == (404, "NOT_FOUND")
        assert raj.status(query)["state"] == "succeeded"


def test_erasure_reaches_results_texts_and_errors(new_lake):
    lake = new_lake()
    lake.sql(PEOPLE)
    with serving(lake) as server:
        raj = Queries(server.client("raj"))
        rows, count = raj.run("FROM people"), raj.run("SELECT count(*) FROM people WHERE name = 'zyxmira'")
        failed = raj.wait(raj.submit("SELECT name::int FROM people WHERE n = 1"))["id"]
        other = raj.run("SELECT 'stays'")
        receipt = erase(lake, "name = 'zyxmira'")
        assert item(receipt, "saved-results")["files"] == 2
        assert "other-files" not in {row["place"] for row in receipt}
        assert not traces(lake, "zyxmira")
        assert refusal(raj.try_page(rows)) == refusal(raj.try_page(count)) == (404, "NOT_FOUND")
        assert (raj.status(count)["sql"], raj.status(failed)["state"]) == (None, "failed")
        assert raj.page(other)["rows"] == [["stays"]]


def test_erasure_reaches_what_a_killed_query_had_written(people):
    with serving(people) as server:
        Queries(server.client("raj")).start("SELECT name FROM range(1000000000000000), people")
        eventually(lambda: any(file.stat().st_size for file in people.path.rglob("results/*.tmp")))
        server.kill()
    erase(people, "name = 'zyxmira'")
    assert not traces(people, "zyxmira")


@pytest.fixture
def shared(minio, postgres, tmp_path):
    """Two folders of one lake on PostgreSQL and MinIO, as on two machines."""
    lake = postgres.new_database().keep_catalog_of(minio.new_lake(tmp_path / "one"))
    lake.configure(server={"running_queries": 1}).sql(PEOPLE)
    return lake, another_folder(lake, tmp_path / "other")


@pytest.fixture
def local(people):
    return people.configure(server={"running_queries": 1}), people


@pytest.mark.parametrize("folders", ["local", "shared"])
def test_any_server_answers_for_a_query_and_ends_those_of_a_dead_one(folders, request):
    one, other = request.getfixturevalue(folders)
    with serving(one) as first, serving(other) as second:
        here = Queries(first.client("raj"))
        there = Queries(Client(second.url, here.http.token))
        done = here.submit("SELECT count(*) FROM people", "key")
        assert there.submit("SELECT count(*) FROM people", "key") == done
        there.wait(done)

        cancelled = here.start(ENDLESS)
        there.cancel(cancelled)
        assert there.wait(cancelled)["state"] == "cancelled"

        running, queued = here.start(ENDLESS), here.submit("DROP TABLE people")
        eventually(lambda: there.status(running)["state"] == "running")
        assert [query["id"] for query in there.history()["queries"]] == [queued, running, cancelled, done]
        first.kill()
        for query, sql in [(running, ENDLESS), (queued, "DROP TABLE people")]:
            status = there.wait(query)
            assert (status["state"], status["sql"]) == ("failed", sql)
            assert "went away" in status["error"]["message"]
        assert there.page(done)["rows"] == [[3]]
        assert len(there.history()["queries"]) == 4


def test_a_server_that_loses_the_catalog_fails_its_queries_and_goes_on(shared, postgres):
    with serving(shared[0]) as server:
        raj = Queries(server.client("raj"))
        lost = [raj.start(ENDLESS), raj.submit("DROP TABLE people")]
        with postgres.away():
            assert refusal(raj.try_submit("SELECT 1"))[0] == 503
        for query in lost:
            status = raj.wait(query)
            assert (status["state"], status["error"]["code"]) == ("failed", "INTERNAL")
        raj.run("INSERT INTO people (n) VALUES (4)")

        # With no query pending, on the connection whose thread took the server's place.
        with postgres.away():
            assert refusal(raj.try_submit("SELECT 1"))[0] == 503
        insert = {"sql": "INSERT INTO people (n) VALUES (5)"}
        eventually(lambda: raj.http.post("/api/v1/query", json=insert).ok, "a commit")
        # The last query may have been listed still, and then the server first has to notice its loss.
        eventually(lambda: raj.try_submit("SELECT 1").ok, "a query")
        assert raj.page(raj.run("SELECT count(*) FROM people"))["rows"] == [[5]]
        assert sorted(query["id"] for query in raj.history()["queries"] if query["id"] in lost) == sorted(
            lost
        )


def test_a_server_that_stops_fails_what_it_could_not_finish(people):
    people.configure(server={"running_queries": 1, "shutdown_timeout": "200 ms"})
    with serving(people) as server:
        raj = Queries(server.client("raj"))
        queries = {raj.start(ENDLESS), raj.submit("DROP TABLE people")}
    ended = people.sql("SHOW QUERIES FOR raj")
    assert {(row["query_id"], row["outcome"], row["error_code"]) for row in ended} == {
        (query, "failed", "INTERNAL") for query in queries
    }
    assert people.value("SELECT count(*) FROM people") == 3


def test_a_result_past_the_limit_fails_and_leaves_no_file(people):
    with serving(people.configure(server={"result_size": "2MB"})) as server:
        raj = Queries(server.client("raj"))
        endless = "SELECT md5(i::VARCHAR) FROM range(1000000000000) r(i)"
        status = raj.wait(raj.submit(endless))
        assert (status["state"], status["error"]["code"]) == ("failed", "LIMIT_EXCEEDED")
        assert "server.result_size" in status["error"]["hint"]
        assert refusal(raj.try_page(status["id"])) == (409, "NO_RESULT")
        assert not [path for path in people.path.glob("**/results/**/*") if path.is_file()]
        assert raj.page(raj.run("SELECT repeat('x', 1900000)"))["rows"] == [["x" * 1900000]]
        exported = raj.http.post("/api/v1/export", json={"sql": endless})
        assert refusal(exported) == (400, "LIMIT_EXCEEDED")
        assert "server.result_size" in exported.text


def test_a_dropped_users_queries_do_not_pass_with_their_name(server, newcomer, tmp_path):
    name, first = newcomer()
    query = first.wait(first.submit("SELECT 'zyxcase'", "daily"))["id"]
    server.lake.sql(f"DROP USER {name}; CREATE USER {name}; GRANT POLICY query TO {name}")
    second = Queries(server.client(name))
    own = second.wait(second.submit("SELECT 2", "daily"))["id"]
    (tmp_path / "policy.sql").write_text(server.lake.run("policy", "export").stdout + "CREATE ROLE spare;")
    server.lake.run("policy", "apply", str(tmp_path / "policy.sql"))

    assert [each["id"] for each in second.history()["queries"]] == [own]
    assert second.page(own)["rows"] == [[2]]
    assert [row["query_id"] for row in second.http.sql("SHOW QUERIES")] == [own]
    for response in (
        second.http.get(f"/api/v1/queries/{query}"),
        second.try_page(query),
        second.http.post("/api/v1/query", json={"sql": f"SHOW RESULT '{query}'"}),
    ):
        assert refusal(response) == (404, "NOT_FOUND")
