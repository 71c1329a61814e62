"""Whatever writes a data file leaves it in the index, and the table stays plain Iceberg."""

import json
import shutil

import pytest

from support.iceberg import assert_same_rows, load_table, read_with_pyiceberg
from support.lake import Lake
from support.pushing import with_principals
from support.server import serving
from support.upkeep import TableFolder, run_sql

HOUR = 1767225600
FLOWS = "logs.aws_vpcflow"
# Every file has both, so that its bounds rule out no value between them.
EDGES = ("10.0.0.1", "99.0.0.1")
VPN = """
format: {type: json}
columns:
  ts: {from: time, type: timestamp}
  peer: {from: peer, type: ip}
  badge: badge
  note: note
  tries: {from: tries, type: int}
  session_id: session
"""


def flows(hour, *addresses):
    start = HOUR + hour * 3600
    line = "2 111122223333 eni-1 {} 192.0.2.2 1024 443 6 1 40 {} {} ACCEPT OK\n"
    return "".join(line.format(address, start, start) for address in (*EDGES, *addresses)).encode()


def found(lake, table, condition):
    """How many rows match, and how many files are read for them."""
    rows, stats = lake.sql_with_stats(f"SELECT * FROM {table} WHERE {condition}")
    return len(rows), stats["files_scanned"]


def index_objects(lake, table):
    return {path for path in TableFolder(lake, table).files() if "/index/" in path}


def define_vpn(lake, index=""):
    (lake.path / "sources").mkdir(parents=True, exist_ok=True)
    (lake.path / "sources" / "vpn.yml").write_text(VPN + index)


def ingest_vpn(lake, hour):
    texts = [(EDGES[0], "a"), (f"192.0.2.{hour}", f"m{hour}"), (EDGES[1], "z")]
    records = [
        {"time": HOUR + hour * 3600, "peer": peer, "badge": text, "note": f"{text} is in", "session": text}
        for peer, text in texts
    ]
    lake.ingest("vpn", "-", stdin="".join(json.dumps(record) + "\n" for record in records).encode())


def index_properties(lake):
    properties = load_table(lake, "logs.vpn").properties
    keys = ("enabled", "fields", "exclude", "words")
    return {key: properties[f"tarn.index.{key}"] for key in keys if f"tarn.index.{key}" in properties}


def test_ingest_and_optimize_index_their_files(new_lake):
    lake = new_lake()
    lake.ingest("aws_vpcflow", "-", stdin=flows(0, "192.0.2.7") + flows(1) + flows(2))
    lake.ingest("aws_vpcflow", "-", stdin=flows(0, "192.0.2.8") + flows(1, "192.0.2.9"))
    assert found(lake, FLOWS, "src_endpoint.ip = '192.0.2.7'") == (1, 1)
    before = index_objects(lake, FLOWS)
    assert len(before) == 2

    run_sql(lake, f"OPTIMIZE {FLOWS} REWRITE DATA USING SORT (src_endpoint.ip)")
    assert len(index_objects(lake, FLOWS) - before) == 1
    assert found(lake, FLOWS, "src_endpoint.ip = '192.0.2.9'") == (1, 1)
    assert_same_rows(lake, FLOWS, read_with_pyiceberg(lake, FLOWS))


def test_each_statement_that_writes_indexes_its_files(new_lake):
    lake = new_lake()

    def rows(ip):
        return f"(VALUES ('{EDGES[0]}', 0), ('{ip}', 1), ('{EDGES[1]}', 0)) AS s(ip, n)"

    run_sql(
        lake,
        "CREATE DATABASE d",
        "CREATE TABLE d.t WITH (\"tarn.index.enabled\" = 'true', \"write.update.mode\" = 'copy-on-write') "
        f"AS SELECT * FROM {rows('192.0.2.1')}",
        f"INSERT INTO d.t SELECT * FROM {rows('192.0.2.2')}",
        f"INSERT INTO d.t SELECT * FROM {rows('192.0.2.3')}",
        "UPDATE d.t SET ip = '192.0.2.4' WHERE ip = '192.0.2.3'",
        f"MERGE INTO d.t t USING {rows('192.0.2.5')} ON t.n = 9 "
        "WHEN NOT MATCHED THEN INSERT VALUES (s.ip, s.n)",
        "CREATE TABLE d.plain AS SELECT * FROM d.t",
    )
    assert found(lake, "d.t", "ip = '192.0.2.3'") == (0, 0)
    assert found(lake, "d.t", "ip IN ('192.0.2.1', '192.0.2.2', '192.0.2.4', '192.0.2.5')") == (4, 4)
    assert not index_objects(lake, "d.plain")
    assert_same_rows(lake, "d.t", read_with_pyiceberg(lake, "d.t"))


def test_pushes_are_indexed_and_their_objects_do_not_pile_up(new_lake):
    lake = with_principals(new_lake())
    with serving(lake) as server:
        shipper = server.client("shipper")
        for number in range(10):
            body = flows(0, f"192.0.2.{number}")
            assert shipper.post("/api/v1/ingest/aws_vpcflow", data=body).status_code == 200
    assert len(index_objects(lake, FLOWS)) == 3
    assert found(lake, FLOWS, "src_endpoint.ip IN ('192.0.2.0', '192.0.2.9')") == (2, 2)


def test_a_moved_lake_keeps_its_index(lake, tmp_path):
    lake.ingest("aws_vpcflow", "-", stdin=flows(0, "192.0.2.7") + flows(1))
    moved = Lake(shutil.move(lake.path, tmp_path / "moved"))
    moved.ingest("aws_vpcflow", "-", stdin=flows(2, "192.0.2.7") + flows(3))
    assert found(moved, FLOWS, "src_endpoint.ip = '192.0.2.7'") == (2, 2)


def test_an_index_that_cannot_be_written_fails_no_commit(lake):
    lake.ingest("aws_vpcflow", "-", stdin=flows(0))
    (folder,) = lake.path.glob("warehouse/logs/*/index")
    shutil.rmtree(folder)
    folder.write_text("in the way")
    assert "index_not_written" in lake.run("ingest", "aws_vpcflow", "-", stdin=flows(1, "192.0.2.7")).stderr
    assert found(lake, FLOWS, "src_endpoint.ip = '192.0.2.7'") == (1, 2)


def test_a_definition_sets_the_index_when_it_changes(lake):
    define_vpn(lake, "index: {fields: {badge: user}, exclude: session_id, words: [note]}")
    ingest_vpn(lake, 1)
    ingest_vpn(lake, 2)
    fields = "badge:user, peer:address"
    assert index_properties(lake) == {"fields": fields, "exclude": "session_id", "words": "note"}
    for condition in ("peer = '192.0.2.1'", "badge = 'm1'", "note = 'm1 is in'"):
        assert found(lake, "logs.vpn", condition) == (1, 1)
    assert found(lake, "logs.vpn", "session_id = 'm1'") == (1, 2)

    lake.sql("ALTER TABLE logs.vpn SET TBLPROPERTIES ('tarn.index.words' = 'note, badge')")
    define_vpn(lake, "index: {words: [note]}")
    ingest_vpn(lake, 3)
    assert index_properties(lake) == {"fields": "peer:address", "words": "note, badge"}

    before = index_objects(lake, "logs.vpn")
    define_vpn(lake, "index: false")
    ingest_vpn(lake, 4)
    assert index_objects(lake, "logs.vpn") == before


def test_a_built_in_sources_section_holds_too(lake):
    event = {"CreationTime": "2026-01-01T00:00:00", "Id": "1", "Operation": "SiteCollectionAdminAdded"}
    event |= {
        "RecordType": 14,
        "Workload": "SharePoint",
        "TargetUserOrGroupName": "raj",
        "ObjectId": "mira@example.com",
    }
    lake.ingest("m365", "-", stdin=json.dumps(event).encode())
    assert load_table(lake, "logs.m365").properties["tarn.index.fields"] == "resources.name:any"
    assert "resources.name" in lake.run("search", "mira@example.com").stdout


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("index: {words: [nite]}", "did you mean 'note'?"),
        ("index: {fields: [tries]}", "'tries', which is not a column of text"),
        ("index: {fields: {badge: person}}", "unknown kind"),
        ("index: {word: [note]}", "did you mean 'words'?"),
    ],
)
def test_a_mistake_in_the_section_is_refused_by_its_line(lake, section, message):
    define_vpn(lake, section)
    refusal = lake.run("ingest", "vpn", "-", stdin=b'{"time": 1767225600}\n', status=1).stderr
    assert "vpn.yml:10:" in refusal
    assert message in refusal


def test_properties_name_columns_of_text_and_follow_renames(lake):
    create = "CREATE TABLE d.t (badge string, n int) TBLPROPERTIES ('tarn.index.enabled' = 'true', {})"
    lake.sql("CREATE DATABASE d")
    assert "not a column of text" in lake.refusal(create.format("'tarn.index.fields' = 'n'"))
    assert "unknown kind" in lake.refusal(create.format("'tarn.index.fields' = 'badge:person'"))
    run_sql(
        lake,
        create.format("'tarn.index.fields' = ' Badge : USER ,'"),
        "INSERT INTO d.t VALUES ('a', 1), ('z', 2)",
        "ALTER TABLE d.t RENAME COLUMN badge TO pass",
        "INSERT INTO d.t VALUES ('a', 1), ('m', 2), ('z', 3)",
    )
    assert found(lake, "d.t", "pass = 'm'") == (1, 1)
