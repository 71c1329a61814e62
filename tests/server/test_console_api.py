"""Saved queries, exports, previews, a search's histogram and arrivals: what the API has for the console."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from support.detect import call, ingest_calls, lines
from support.lake import Lake
from support.server import serving

PEOPLE = """CREATE USER raj; CREATE USER ana; CREATE USER boss; GRANT POLICY query TO raj, ana;
            GRANT POLICY admin TO boss; GRANT ALL ON DATABASE logs TO boss"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("console-api") / "lake")
    ingest_calls(lake, [call(0, "First")])
    lake.sql(PEOPLE)
    with serving(lake) as running:
        yield running


def saved(client):
    return {query["name"]: query["sql"] for query in client.get("/api/v1/saved-queries").json()["queries"]}


def save(client, name, sql):
    return client.put(f"/api/v1/saved-queries/{name}", json={"sql": sql})


def test_saved_queries_are_ones_own(server):
    raj, boss = server.client("raj"), server.client("boss")
    assert save(raj, "a%2Fb", "SELECT 1").ok and save(raj, "a%2Fb", "SELECT 2").ok
    assert (saved(raj), saved(boss)) == ({"a/b": "SELECT 2"}, {})
    assert boss.delete("/api/v1/saved-queries/a%2Fb").status_code == 404
    assert [
        save(raj, *bad).status_code
        for bad in [("x" * 256, ""), ("a%0Ab", ""), ("%ff", ""), ("long", "x" * 65537)]
    ] == [400] * 4
    assert raj.delete("/api/v1/saved-queries/a%2Fb").ok
    assert saved(raj) == {}


@pytest.mark.parametrize("by_file", [False, True])
def test_saved_queries_go_with_their_principal(server, by_file):
    lake = server.lake
    without = lake.run("policy", "export").stdout
    create = "CREATE USER brief; GRANT POLICY query TO brief"
    lake.sql(create)
    save(server.client("brief"), "mine", "SELECT 1")
    lake.run("policy", "apply", "-", stdin=lake.run("policy", "export").stdout.encode())
    assert saved(server.client("brief")) == {"mine": "SELECT 1"}
    lake.run("policy", "apply", "-", stdin=without.encode()) if by_file else lake.sql("DROP USER brief")
    lake.sql(create)
    assert saved(server.client("brief")) == {}
    lake.sql("DROP USER brief")


def test_erasure_takes_the_saved_queries_that_have_the_value(lake):
    ingest_calls(lake, [call(0, "Login", "forgotten")])
    lake.sql(PEOPLE)
    with serving(lake) as server:
        ana = server.client("ana")
        for name, sql in [
            ("one", "SELECT 'Forgotten'"),
            ("forgotten again", "SELECT 1"),
            ("other", "SELECT 2"),
        ]:
            save(ana, name, sql)
        body = {"tables": ["aws_cloudtrail"], "where": "actor.user.name = 'forgotten'"}
        for confirmed, left in ((False, 3), (True, 1)):
            items = (
                server.client("boss")
                .post("/api/v1/erase", json=body | {"confirmed": confirmed})
                .json()["items"]
            )
            assert [(item["name"], item["rows"]) for item in items if item["place"] == "saved-queries"] == [
                ("ana", 2)
            ]
            assert len(saved(ana)) == left
    assert b"forgotten" not in (lake.path / "catalog.db").read_bytes().lower()


def test_an_export_is_one_result_in_the_format_that_is_asked_for(server):
    def export(sql, format):
        return server.client("raj").post("/api/v1/export", json={"sql": sql, "format": format})

    sql = "SELECT '=1;=2' AS a, -1.5 AS b, NULL AS c, ['é'] AS d"
    assert export(sql, "csv").content.decode() == '\ufeffa,b,c,d\n"\'=1;\'=2",-1.5,,"[""é""]"\n'
    assert export(sql, "jsonl").json() == {"a": "=1;=2", "b": -1.5, "c": None, "d": ["é"]}
    assert len(export("FROM range(300000)", "csv").text.splitlines()) == 300_001
    for wrong in (
        export("SELECT 1; SELECT 2", "csv"),
        export("USE logs", "jsonl"),
        export("SELECT 1", "xlsx"),
    ):
        assert wrong.status_code == 400


def test_only_an_administrator_previews_the_lakes_own_definitions(server):
    (server.lake.path / "sources").mkdir()
    definition = "format: {type: json}\ncolumns:\n  ts: {from: at, type: timestamp}\n  door: door\n"
    (server.lake.path / "sources" / "doors.yml").write_text(definition)

    def preview(principal, source, text):
        return server.client(principal).post(f"/api/v1/sources/{source}/preview", json={"text": text})

    sample = '{"at": "2026-03-10T09:00:00Z", "door": "east"}'
    assert preview("boss", "doors", sample).json()["rows"][0]["columns"]["door"] == "east"
    assert preview("raj", "doors", sample).status_code == 400
    report = preview("raj", "aws_cloudtrail", lines(call(n, "Tried") for n in range(1500)).decode()).json()
    assert (report["mapped"], len(report["rows"])) == (1000, 20)
    assert preview("raj", "aws_cloudtrail", "x" * 2**20).status_code == 413


@pytest.mark.parametrize("span", [0, 100, 86_400, 3 * 10**8])
def test_a_histogram_counts_the_timelines_events(server, span):
    rng, user = Random(span), f"counted-{span}"
    start = (
        datetime(1969, 12, 31, 23, 59, 30, tzinfo=UTC) if span == 100 else datetime(2016, 3, 1, tzinfo=UTC)
    )
    seconds = [rng.choice([0, span, rng.randint(0, span)]) for _ in range(40)]
    ingest_calls(server.lake, [call(each, f"Call{n}", user, start) for n, each in enumerate(seconds)])
    answer = server.client("boss").post("/api/v1/search", json={"values": [user], "view": "histogram"}).json()
    bars = [
        (datetime.fromisoformat(since), datetime.fromisoformat(until), count)
        for since, until, _, count in answer["rows"]
    ]
    (width,) = {until - since for since, until, _ in bars}
    assert span / 120 < width.total_seconds() <= max(span / 20, 1)
    times = [start + timedelta(seconds=each) for each in seconds]
    assert Counter(since for since, until, _ in bars for time in times if since <= time < until) == {
        since: count for since, _, count in bars
    }
    assert sum(count for _, _, count in bars) == 40


def test_arrivals_count_what_ingest_and_pushes_stored_with_its_lag(new_lake):
    lake, now = new_lake(), datetime.now(UTC)
    old = [call(-7200, "Old", start=now), call(-3600, "Newer", start=now)]
    ingest_calls(lake, old)
    ingest_calls(lake, old)
    lake.sql(PEOPLE)
    with serving(lake) as server:
        assert (
            server.client("boss")
            .post("/api/v1/ingest/aws_cloudtrail", data=lines([call(-60, "Pushed", start=now)]))
            .ok
        )
    lake.sql(
        """DELETE FROM aws_cloudtrail WHERE api.operation = 'Old';
           OPTIMIZE aws_cloudtrail REWRITE DATA USING BIN_PACK"""
    )
    took = (datetime.now(UTC) - now).total_seconds()
    (row,) = lake.sql(
        """SELECT sum(events)::INT AS events, min(least_lag_ms) / 1000 AS least,
                  max(greatest_lag_ms) / 1000 AS greatest,
                  bool_and(epoch(ts) % 300 = 0 AND ts > now() - INTERVAL 1 HOUR) AS timely
           FROM "aws_cloudtrail$arrivals" """
    )
    assert (row["events"], row["timely"]) == (3, True)
    assert 60 <= row["least"] <= 60 + took
    assert 7200 <= row["greatest"] <= 7200 + took
    lake.sql("DROP TABLE aws_cloudtrail")
    lake.run("verify")


def test_show_fields_marks_what_skips_files(server):
    fields = {row["column_name"]: row for row in server.lake.sql("SHOW FIELDS FROM aws_cloudtrail")}
    assert list(fields) == [row["column_name"] for row in server.lake.sql("DESCRIBE aws_cloudtrail")]
    assert {name: row["partitioned_by"] for name, row in fields.items() if row["partitioned_by"]} == {
        "ts": "hour(ts)"
    }
    indexed = {name.replace("[]", ""): row["indexed_as"] for name, row in fields.items() if row["indexed_as"]}
    (listed,) = server.lake.column('SELECT fields FROM "aws_cloudtrail$index"')
    assert indexed == {field["name"]: field["kind"] for field in listed}
    for table in ("ocsf.api_activity", "information_schema.tables", '"aws_cloudtrail$files"'):
        assert (
            len(server.lake.sql(f"SHOW FIELDS IN {table}")) == len(server.lake.sql(f"DESCRIBE {table}")) > 0
        )
