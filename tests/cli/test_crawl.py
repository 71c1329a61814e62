import gzip
import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def put(folder, path, content):
    file = folder / path
    file.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pa.Table):
        pq.write_table(content, file)
    else:
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def crawl(lake, location, *flags, status=0):
    done = lake.run("crawl", "raw.t", location, *flags, "--format", "jsonl", status=status)
    return json.loads(done.stdout), done.stderr


PEOPLE = [{"name": "Ana, B", "port": 22, "id": "007"}, {"name": 'say "hi"', "port": None, "id": "8"}]
CSV_FORMS = {
    "plain": 'name,port,id\n"Ana, B",22,007\n"say ""hi""",,8\n',
    "windows": '\ufeffname;port;id\r\nAna, B;22;007\r\n"say ""hi""";-;8',
    "title": 'Report,,\nMade,today,\n\nname,port,id\n,,\n"Ana, B",22,007\n\n"say ""hi""",,8\n',
    "spaced": 'name, port, id\n"Ana, B", 22, 007\nsay "hi", , 8\n',
    "zeek": '#p\tx\n#fields\tname\tport\tid\n#types\ta\tb\tc\nAna, B\t22\t007\nsay "hi"\t-\t8\n#close\t1\n',
    "w3c": '#Version: 1.0\n#Fields: name port id\nAna, B\t22\t007\nsay "hi"\t-\t8\n',
    "tabs": 'name\tport\tid\t\rAna, B\t22\t007\t\rsay "hi"\t\t8\t\r',
}


@pytest.mark.parametrize("form", CSV_FORMS)
def test_each_form_of_csv_gives_the_same_rows(lake, data, form):
    put(data, "a.csv", CSV_FORMS[form])
    crawl(lake, data)
    assert lake.sql("FROM raw.t") == PEOPLE


def test_each_csv_file_is_read_by_its_own_header(lake, data):
    for form, text in CSV_FORMS.items():
        put(data, form, text)
    put(data, "z.csv.gz", gzip.compress(b"ID|Extra|NAME\n1|true|x\n"))
    crawl(lake, data)
    assert lake.sql("SELECT name, port, id FROM raw.t WHERE Extra IS NULL") == PEOPLE * len(CSV_FORMS)
    assert lake.sql("SELECT name, id FROM raw.t WHERE Extra") == [{"name": "x", "id": "1"}]


def test_csv_without_a_header_keeps_its_first_row(lake, data):
    put(data, "a.csv", "x,1.5\ny,2\n")
    _, notes = crawl(lake, data)
    assert "no header" in notes
    assert lake.sql("FROM raw.t") == [{"col0": "x", "col1": 1.5}, {"col0": "y", "col1": 2}]


def test_a_doubtful_header_is_reported_and_can_be_denied(lake, data):
    put(data, "a.csv", "ana,red\nbo,blue\n")
    assert "--no-header" in crawl(lake, data)[1]
    lake.run("sql", "DROP TABLE raw.t")
    crawl(lake, data, "--no-header")
    assert lake.column("SELECT col0 FROM raw.t") == ["ana", "bo"]


@pytest.mark.parametrize(
    ("text", "status", "note"),
    [
        ("name;score\na;1,5\nb;2\n", 0, "score is a string"),
        ("a,b,c\n1,2,3\n1,2,3\n4,5\n", 0, "shorter than their header"),
        ("a,b,c\n1,2,3\n1,2,3\nend\n", 3, "line 4 is malformed"),
        ("Report\na,b\n1,2\n", 0, "line 2 was taken for the header"),
        ("a,b\nx,1\nTotal,1\n", 0, "a row starts with Total"),
        ("name,role,\nana,red,\nbo,blue,\ncy,green,left\ndi,red,\n", 3, "line 4 is malformed"),
        ("#fields\ta\tb\n1\t2\n#fields\tb\ta\n2\t1\n", 3, "it names other columns"),
        ("a.example\nb.example\n", 0, "each is one value"),
        ("1 started\n2 stopped, at last\n3 ok\n", 0, "each is one value"),
        ('// note\n{"a": 1, "b": 2}\n', 3, "line 1 is malformed: it is not a JSON object"),
    ],
)
def test_what_is_doubtful_is_said(lake, data, text, status, note):
    assert note in crawl(lake, put(data, "a", text), status=status)[1]


@pytest.mark.parametrize("flags", [[], ["--header"]])
@pytest.mark.parametrize("title", ["", "Report,,\n"])
def test_a_header_may_leave_a_column_unnamed(lake, data, title, flags):
    crawl(lake, put(data, "a.csv", title + "a,,c\n1,2,3\n4,5,6\n"), *flags)
    assert lake.sql("FROM raw.t") == [{"a": 1, "col1": 2, "c": 3}, {"a": 4, "col1": 5, "c": 6}]


def test_quotes_that_zeek_logged_join_no_rows(lake, data):
    crawl(lake, put(data, "a.log", '#fields\tagent\tn\n"x\t1\ny"\t2\n"q" z\t3\n'))
    assert lake.column("SELECT agent FROM raw.t") == ['"x', 'y"', '"q" z']


def test_w3c_logs_may_have_spaces_between_their_values(lake, data):
    crawl(
        lake,
        put(data, "a.log", "#Software: A Web Server 10.0\n#Fields: a b c d\nw x y 1\n#Date: 2026\nw x y 2\n"),
    )
    assert lake.column("SELECT d FROM raw.t") == [1, 2]


def test_lines_with_as_many_words_by_chance_stay_with_other_plain_text(lake, data):
    put(data, "a.log", "Jan 1 host up\nJan 2 host down\n")
    for name in ("b.log", "c.log"):
        put(data, name, "Jan 3 host up again\nJan 4 host down\n")
    crawl(lake, data)
    assert lake.value("SELECT count(*) FROM raw.t WHERE col0 LIKE 'Jan _ host %'") == 6


def test_json_numbers_need_not_be_finite(lake, data):
    crawl(lake, put(data, "a.json", '{"n": NaN}\n{"n": -Infinity}\n{"n": 1}\n'))
    assert lake.column("SELECT isfinite(n) FROM raw.t") == [False, False, True]


def test_json_forms_and_schemas_merge(lake, data):
    put(data, "a.json", '{"n": 1, "user": {"arn": "a"}, "odd": 1}\n')
    put(data, "b.json", json.dumps([{"N": 2.5, "user": {"Keys": [{"id": 1}]}}], indent=2))
    put(data, "c", gzip.compress(b'{"Records": [{"odd": {"x": 1}, "none": null}]}'))
    summary, notes = crawl(lake, data)
    assert (summary["format"], summary["columns"], summary["files"]) == ("json", 4, 3)
    assert "odd" in notes
    assert lake.sql("FROM raw.t") == [
        {"n": 1, "user": {"arn": "a", "Keys": None}, "odd": "1", "none": None},
        {"n": 2.5, "user": {"arn": None, "Keys": [{"id": 1}]}, "odd": None, "none": None},
        {"n": None, "user": None, "odd": '{"x":1}', "none": None},
    ]


def test_aws_paths_become_named_partitions(lake, data):
    trail = "AWSLogs/012345678901/CloudTrail"
    put(data, f"{trail}/eu-west-1/2026/01/02/a.json", '{"Records": [{"n": 1, "region": "own"}]}')
    put(data, f"{trail}/us-gov-east-1/2026/01/03/a.json", '{"Records": [{"n": 2}]}')
    put(data, f"{trail}-Digest/eu-west-1/2026/01/02/a.json", '{"digestEndTime": "x"}')
    summary, _ = crawl(lake, data)
    assert summary["partition_keys"] == "account_id,service,partition_region,year,month,day"
    rows, stats = lake.sql_with_stats(
        "SELECT n, region, account_id FROM raw.t WHERE month = 1 AND day = '02'"
    )
    assert rows == [{"n": 1, "region": "own", "account_id": "012345678901"}]
    assert stats["files_scanned"] == 1

    put(data, f"{trail}/eu-west-1/2026/01/04/05/a.json", '{"n": 4, "new": true}')
    summary, _ = crawl(lake, data)
    assert (summary["created"], summary["new_partitions"], summary["new_columns"]) == (False, 1, 1)
    assert lake.value("SELECT sum(n) FROM raw.t") == 7
    assert "1 digest file" in lake.run("sql", "MSCK REPAIR TABLE raw.t").stderr
    assert lake.value("SELECT count(*) FROM raw.t") == 3


def test_digests_are_left_out_without_partitions_too(lake, data):
    put(data, "CloudTrail/a.json", '{"Records": [{"n": 1}]}')
    put(data, "CloudTrail-Digest/a.json", '{"digestEndTime": "x"}')
    crawl(lake, data)
    assert lake.sql("FROM raw.t") == [{"n": 1}]


def test_a_changed_type_is_reported_and_changed_only_on_request(lake, data):
    put(data, "day=1/a.parquet", pa.table({"port": [22], "src": [{"ip": 1}]}))
    crawl(lake, data)
    put(data, "day=2/a.parquet", pa.table({"port": ["ssh"], "src": [{"ip": 1.5, "city": "x"}]}))
    summary, notes = crawl(lake, data, status=3)
    assert (summary["changed_columns"], summary["new_columns"], summary["new_partitions"]) == (2, 1, 1)
    assert "port stays bigint, but its files now need string" in notes
    assert lake.column("SELECT port FROM raw.t WHERE day = '1'") == [22]
    assert "day=2/a.parquet" in lake.run("sql", "SELECT port FROM raw.t", status=1).stderr

    crawl(lake, data, "--accept-changes")
    assert lake.sql("SELECT port, src.ip FROM raw.t") == [{"port": "22", "ip": 1}, {"port": "ssh", "ip": 1.5}]


def test_other_formats_and_damaged_files_are_named_and_left_out(lake, data):
    whole = gzip.compress(b'{"n": 4}\n' * 100)
    put(data, "day=1/a.json", '{"n": 1}')
    put(data, "day=1/b.json", '{"n": 2}')
    put(data, "day=1/cut.json.gz", whole[:-12])
    put(data, "day=1/other, too.parquet", pa.table({"n": [100]}))
    put(data, "stray.json", '{"n": 1000}')
    summary, notes = crawl(lake, data, status=3)
    assert summary["failed_files"] == 3
    for text in (
        "cut.json.gz: the gzip data is",
        "too.parquet: the file is Parquet",
        "stray.json: its folders",
    ):
        assert text in notes
    assert lake.value("SELECT sum(n) FROM raw.t") == 3
    put(data, "day=1/cut.json.gz", whole)
    assert lake.value("SELECT sum(n) FROM raw.t") == 403


@pytest.mark.parametrize(
    ("usual", "odd", "complaint"),
    [
        ("id,n\n1,1\n", "id,n\n007,1\n", "not of type bigint"),
        ("id,n\n1,1\n", "1,1\n", "no header"),
        ("id,n\n1,1\n", "id,n\n1,1,1\n", "3 fields"),
        ("1,1\n", "1;1\n", "1 field"),
        ('{"id": 1}', '{"id": 1.5}', "not of type bigint"),
        ('{"id": 1}', "id\n1\n", "not a JSON object"),
    ],
)
def test_a_file_outside_the_sample_fails_the_query_rather_than_mislead_it(lake, data, usual, odd, complaint):
    for number in range(800):
        put(data, f"{number:03}", usual)
    os.utime(put(data, "001", odd), (0, 0))
    summary, _ = crawl(lake, data)
    assert summary["sampled_files"] <= 500
    errors = lake.run("sql", "FROM raw.t", status=1).stderr
    assert "data/001" in errors
    assert complaint in errors
    assert crawl(lake, data, "--full", status=3)[0]["sampled_files"] == 800


def test_a_crawl_that_finds_nothing_creates_no_lake(lake, data):
    assert "no files" in lake.run("crawl", "raw.t", data, status=1).stderr
    put(data, "a.zip", b"PK\x03\x04")
    assert "zip" in lake.run("crawl", "raw.t", data, status=1).stderr
    assert not lake.path.exists()


def test_a_name_is_not_taken_from_another_location(lake, data):
    crawl(lake, put(data, "a.json", '{"n": 1}'))
    assert "ALREADY_EXISTS" in lake.run("crawl", "raw.t", data, status=1).stderr
    assert lake.value("SELECT n FROM raw.t") == 1


def test_a_scan_warns_of_excluded_files_and_of_pruning_nothing(lake, data):
    for day in (1, 2):
        put(data, f"day={day}/a.json", '{"n": 1}')
    put(data, "day=2/a.zip", b"PK\x03\x04")
    crawl(lake, data, status=3)
    notes = lake.run("sql", "--stats", "FROM raw.t").stderr
    assert "passed over 1 of the files" in notes
    assert "listed all 2 partitions" in notes
    assert "the scan" not in lake.run("sql", "--stats", "FROM raw.t WHERE day = '1'").stderr
