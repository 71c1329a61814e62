"""Saved lists: keeping them, who may use them, erasure, and their alerts."""

import pytest

from support.detect import call, ingest_calls
from support.lake import rows_of
from support.postgres import another_folder
from support.search import counts, flow, ingest_zeek, search_stats
from support.server import serving

PEOPLE = """CREATE USER ada; GRANT POLICY admin TO ada; CREATE ROLE hunters; CREATE USER raj; CREATE USER eve;
            GRANT ROLE hunters TO raj; GRANT POLICY query TO raj, eve;
            GRANT SELECT ON DATABASE logs TO raj, eve"""


def entries(lake, name):
    return [row["indicator"] for row in rows_of(lake, "lists", "show", name)]


def test_a_list_is_saved_changed_searched_and_dropped(lake, tmp_path):
    (tmp_path / "feed.csv").write_text("type,value\nip,192.0.2[.]7\nip,192.0.2.777\ndomain,evil.example\n")
    saved = lake.run("lists", "save", "Feed", "--file", tmp_path / "feed.csv", "--level", "HIGH", status=3)
    assert "line 3" in saved.stderr
    lake.ingest("aws_vpcflow", "-", stdin=flow(0, "192.0.2.7"))
    assert counts(lake, "--list", "feed", "10.0.0.5") == {"10.0.0.5": 1, "192.0.2[.]7": 1, "evil.example": 0}

    lake.run("lists", "save", "feed", "--add", "192.0.2.7", "failed password")
    lake.run("lists", "save", "feed", "--remove", "EVIL[.]example")
    lake.run("lists", "save", "feed", "--window", "2h")
    assert entries(lake, "feed") == ["192.0.2[.]7", "failed password"]
    (row,) = rows_of(lake, "lists", "list")
    assert [row[key] for key in ("name", "indicators", "level", "window_seconds", "version")] == [
        "feed",
        2,
        "high",
        7200,
        4,
    ]
    lake.run("lists", "save", "feed", "mira")
    assert entries(lake, "feed") == ["mira"]
    lake.run("lists", "drop", "feed")
    assert "no saved list" in lake.run("search", "--list", "feed", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a b", "mira"], "a list's name"),
        (["feed", "mira", "--level", "urgent"], "no level"),
        (["feed", "mira", "--window", "soon"], "the window is a time"),
        (["feed", "10.0.0.256"], "four numbers"),
        (["feed", "--add"], "nothing to add"),
    ],
)
def test_a_mistake_creates_no_lake(lake, arguments, message):
    assert message in lake.run("lists", "save", *arguments, status=2).stderr
    assert not lake.path.exists()


def test_administrators_save_lists_and_others_read_those_that_are_shared(lake, tmp_path):
    lake.ingest("aws_vpcflow", "-", stdin=flow(0, "192.0.2.7"))
    lake.sql(PEOPLE)
    with serving(lake) as server:
        ada, raj, eve = map(server.cli, ("ada", "raj", "eve"))
        absent = eve.run("search", "--list", "feed", status=1).stderr
        ada.run("lists", "save", "feed", "192.0.2.7", "--share", "hunters", "--level", "off")
        assert counts(raj, "--list", "feed") == {"192.0.2.7": 1}
        assert entries(raj, "feed") == ["192.0.2.7"]
        assert [len(rows_of(each, "lists", "list")) for each in (ada, raj, eve)] == [1, 1, 0]
        assert eve.run("search", "--list", "feed", status=1).stderr == absent
        for arguments in (["save", "feed", "mira"], ["save", "own", "mira"], ["drop", "feed"]):
            assert "only an administrator" in raj.run("lists", *arguments, status=1).stderr

        ada.run("lists", "save", "feed", "--share", "eve, raj")
        policy = lake.run("policy", "export").stdout
        (tmp_path / "policy.sql").write_text(
            "".join(line for line in policy.splitlines(True) if "eve" not in line)
        )
        lake.run("policy", "apply", tmp_path / "policy.sql")
        assert rows_of(ada, "lists", "list")[0]["shared_with"] == "raj"
        ada.run("lists", "drop", "feed")
    records = lake.sql(
        "SELECT principal, outcome FROM system.audit WHERE action = 'drop list' ORDER BY sequence"
    )
    assert [tuple(row.values()) for row in records] == [("raj", "denied"), ("ada", "succeeded")]


def test_servers_on_s3_and_postgres_share_lists(minio, postgres, tmp_path):
    lake = postgres.keep_catalog_of(minio.new_lake(tmp_path / "first"))
    lake.ingest("aws_vpcflow", "-", stdin=flow(0, "192.0.2.7") + flow(3600, "192.0.2.8"))
    lake.sql(PEOPLE)
    with serving(lake) as first, serving(another_folder(lake, tmp_path / "second")) as second:
        ada, raj = first.cli("ada"), second.cli("raj")
        for values in ({"192.0.2.7": 1, "zoë": 0}, {"192.0.2.0/24": 2}):
            ada.run("lists", "save", "feed", *values, "--share", "raj")
            assert counts(raj, "--list", "feed") == values
        assert search_stats(raj, "192.0.2.8")["files_scanned"] == 1


def test_erasure_reaches_lists_and_the_text_of_searches(lake):
    ingest_calls(lake, [call(0, "ListUsers", "noor@example.com"), call(1, "ListUsers", "raj")])
    lake.run("lists", "save", "people", "Noor[at]example[.]com", "raj", "rajesh", "--level", "off")
    lake.run("search", "noor[@]example.com")
    erase = ["erase", "--where", "actor.user.name IN ('noor@example.com', 'raj')"]
    preview = [row for row in rows_of(lake, *erase) if "list" in row["place"] + row["name"]]
    assert [(row["place"], row["name"], row["status"], row["rows"]) for row in preview] == [
        ("list", "people", "due", 2)
    ]
    assert len(entries(lake, "people")) == 3
    lake.run(*erase, "--yes")
    assert entries(lake, "people") == ["rajesh"]
    assert not lake.sql("FROM system.audit WHERE lower(statement) LIKE '%no' || 'or%'")
    assert b"Noor[at]" not in b"".join(file.read_bytes() for file in lake.path.glob("catalog.db*"))


def test_new_events_raise_one_alert_for_each_indicator_and_window(lake):
    def alerts():
        lake.run("detect", "once")
        return sorted((row["title"], row["count"]) for row in rows_of(lake, "alerts", "list"))

    lake.ingest("aws_vpcflow", "-", stdin=flow(0, "192.0.2.7"))
    lake.run("lists", "save", "feed", "192.0.2[.]7", "http://shared.example/bad", "--level", "high")
    lake.run("lists", "save", "quiet", "192.0.2.7", "--level", "off")
    assert alerts() == []

    lake.ingest("aws_vpcflow", "-", stdin=flow(10, "192.0.2.7", "192.0.2.7") + flow(20, "192.0.2.8"))
    ingest_zeek(
        lake,
        (1, "dns", {"query": "shared.example"}),
        (2, "http", {"method": "GET", "host": "shared.example", "uri": "/good"}),
        (3, "http", {"method": "GET", "host": "shared.example", "uri": "/bad"}),
    )
    url = ("http://shared.example/bad is on the list feed", 1)
    assert alerts() == [("192.0.2.7 is on the list feed", 1), url]

    lake.run("lists", "save", "feed", "--add", "192.0.2.8")
    lake.ingest("aws_vpcflow", "-", stdin=flow(30, "192.0.2.7", "192.0.2.8"))
    assert alerts() == [("192.0.2.7 is on the list feed", 2), ("192.0.2.8 is on the list feed", 1), url]
    assert {(row["rule_id"], row["level"].lower()) for row in rows_of(lake, "alerts", "list")} == {
        ("list:feed", "high")
    }

    lake.sql("""CREATE USER raj; CREATE USER eve; GRANT POLICY query TO raj, eve;
                GRANT SELECT ON system.alerts TO raj, eve; GRANT SELECT ON aws_vpcflow TO raj;
                GRANT SELECT (ts, dst_endpoint.ip) ON aws_vpcflow TO eve""")
    assert [len(rows_of(lake.acting_as(name), "alerts", "list")) for name in ("raj", "eve")] == [2, 0]
