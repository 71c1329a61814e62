"""Lists of indicators, as people save them."""

import gzip

import pytest

from support.lake import Lake
from support.search import counts, flow, search

FOUND = {"192.0.2.7": 1, "evil.example": 0, "192.0.2.8": 0}
PLAIN = "192.0.2.7\nevil.example\n192.0.2.8\n"
TABLE = "type,indicator,source\nip,192.0.2.7,https://a.example/r\ndomain,evil.example,\nip,192.0.2.8,x\n"

SAME = {
    "no last line end": PLAIN.strip(),
    "Windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "comments": "# a.example\n\n 192.0.2.7 # why\n// b\nevil.example\u00a0\n192.0.2.8\nEVIL.example\n",
    "quotes": "\"192.0.2.7\",\n'evil.example',\n<192.0.2.8>,\n",
    "one line": "192.0.2.7, evil.example, 192.0.2.8",
    "a code block": f"```text\n{PLAIN}```\n",
    "a header": "Indicator\n" + PLAIN,
    "a title and a header": "March feed\nIOC\n" + PLAIN,
    "remarks": "192.0.2.7 seen in May\n0.0.0.0 evil.example\nIP: 192.0.2.8\n",
    "CSV": TABLE,
    "semicolons": "sep=;\n" + TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t"),
    "a title above CSV": "Feed of a.example,,\nSource,https://a.example/\n,,\n" + TABLE,
    "CSV joined to itself": TABLE + TABLE,
    "a header in a comment": "# feed\n# " + TABLE,
    "a cell of two lines": TABLE.replace(",x", ',"one, \nb.example"'),
    "a column for each kind": "IP Address,Domain,Note\n192.0.2.7,evil.example,a.example\n192.0.2.8,,\n",
    "no header": "2026-01-01,192.0.2.7,bad\n2026-01-01,evil.example,worse\n2026-01-02,192.0.2.8,\n",
    "an unknown header": "when,what\n2026-01-01,192.0.2.7\n2026-01-01,evil.example\n2026-01-02,192.0.2.8\n",
    "PowerShell": "\r\nIndicator\r\n---------\r\n".encode("utf-16") + PLAIN.encode("utf-16-le"),
    "UTF-16, high byte first": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "Zeek": "#fields\tindicator\tindicator_type\n" + PLAIN.replace("\n", "\tIntel::X\n"),
    "remarks after semicolons": "; A feed\n; of March\n" + PLAIN.replace("\n", " ; why\n"),
    "Markdown": "| IOC | Why |\n|---|:--|\n| 192.0.2.7 | a |\n| evil.example | b |\n| 192.0.2.8 | c |\n",
    "a report": "- 192.0.2.7 (a scanner)\n* evil.example\nIts second server: 192.0.2.8,\n",
    "a hosts file": "127.0.0.1 localhost\n::1 ip6-loopback\n192.0.2.7 local\n0.0.0.0 evil.example\n192.0.2.8",
    "a hosts file with tabs": "127.0.0.1\tlocalhost\n192.0.2.7\tlocal\n0.0.0.0\tevil.example\n192.0.2.8",
    "a log's columns": "src_ip,dest_ip,domain\n192.0.2.7,192.0.2.8,evil.example\n",
    "kinds, and no header": "ip,192.0.2.7\ndomain,evil.example\nip,192.0.2.8\n",
}


@pytest.fixture(scope="module")
def flows(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("flows") / "lake")
    lake.ingest("aws_vpcflow", "-", stdin=flow(0, "192.0.2.7"))
    return lake


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "list").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "list"

    return write


@pytest.mark.parametrize("form", SAME)
def test_forms_that_mean_the_same(flows, file, form):
    assert counts(flows, "--file", file(SAME[form])) == FOUND


def test_compressed_and_from_standard_input(flows):
    done = flows.run("search", "--file", "-", "--format", "csv", stdin=gzip.compress(PLAIN.encode()))
    assert done.stdout.count("logs.aws_vpcflow") == 1


def test_invalid_entries_are_named_with_their_line_and_the_rest_is_searched(flows, file):
    path = file(
        b"192.0.2.7\r\n\r\n999.1.1.1\r\nnot an indicator\r\ncaf\xe9\r\n10.0.0.0/40\r\nevil..example\r\n"
    )
    rows = search(flows, "--file", path, "--summary", status=3)
    assert [(row["indicator"], row["count"], (row["problem"] or "")[:6]) for row in rows] == [
        ("192.0.2.7", 1, ""),
        ("999.1.1.1", None, "line 3"),
        ("not an indicator", None, "line 4"),
        ("caf\ufffd", None, "line 5"),
        ("10.0.0.0/40", None, "line 6"),
        ("evil..example", None, "line 7"),
    ]
    timeline = flows.run("search", "--file", path, status=3)
    assert "192.0.2.7" in timeline.stdout
    assert 'left out "999.1.1.1", line 3: an IPv4 address has four numbers' in timeline.stderr
    assert timeline.stderr.count("left out") == 5
    lenient = counts(flows, "--file", path, "--lenient", status=3)
    assert [entry for entry, count in lenient.items() if count is None] == ["caf\ufffd"]


def test_no_row_is_lost_in_silence(flows, file):
    assert counts(flows, "--file", file("ip,note\n192.0.2.7,\nunknown,\n,192.0.2.9\n"), status=3) == {
        "192.0.2.7": 1,
        "unknown": None,
        ",192.0.2.9": None,
    }
    assert list(counts(flows, "--file", file("admin\nuser\nNT AUTHORITY\\SYSTEM\n"))) == [
        "admin",
        "user",
        "NT AUTHORITY\\SYSTEM",
    ]
    assert counts(flows, "--file", file("192.0.2.7,192.0.2.777,mira"), status=3) == {
        "192.0.2.7": 1,
        "192.0.2.777": None,
        "mira": 0,
    }
    assert (
        "one indicator a line" in flows.run("search", "--file", file("a.example," * 20_000), status=1).stderr
    )
    assert '"oops" on line 4' in flows.run("search", "--file", file(PLAIN + "oops\n")).stderr
    assert 'not reading "c2"' in flows.run("search", "--file", file("ip,c2\n192.0.2.7,a.example\n")).stderr
    ranges = ["192.0.2.1 - 192.0.2.9", "192.0.2.0 255.255.255.0"]
    assert counts(flows, "--file", file(PLAIN + "\n".join(ranges)), status=3) == FOUND | dict.fromkeys(ranges)


def test_a_column_by_its_header(flows, file):
    assert list(counts(flows, "--file", file("team,who\nops,mira\n"), "--column", "WHO")) == ["mira"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (PLAIN.encode("utf-32"), [], "UTF-32"),
        (PLAIN.encode("utf-16-le"), [], "save it as UTF-8"),
        ('[\n "192.0.2.7"\n]', [], "JSON"),
        ("# nothing\n", [], "no valid indicator"),
        ("team,who\nops,mira\n", [], "--column"),
        (TABLE, ["--column", "ioc"], 'no column "ioc"'),
        (gzip.compress(b"\n" * (2**26 + 1), 1), [], "larger than 64"),
    ],
    ids=["UTF-32", "no mark", "JSON", "empty", "which column", "no such column", "too large"],
)
def test_refusals(flows, file, content, options, message):
    assert message in flows.run("search", "--file", file(content), *options, status=1).stderr
