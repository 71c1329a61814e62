"""What a lake's own definitions may say, and how a mistake in one is reported."""

import pytest

from support.definitions import APP, app_lines, define, trial
from support.pushing import flow

START = "format: {type: json}\ncolumns:\n  ts: {from: at, type: timestamp}\n"
OCSF = "schema: ocsf\n" + START + "  class_uid: {value: 4001}\n"
ECS = "schema: ecs\n" + START
FLOWS = "extends: aws_vpcflow\ncolumns:\n"
BOMB = (
    START
    + "fields:\n  a0: &a0 [x, x]\n"
    + "".join(f"  a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
)

MISTAKES = {
    "section": (START + "colums: {}", "4: unknown key 'colums'", "did you mean 'columns'?"),
    "key": (START + "  a: {from: x, tpye: int}", "4: unknown key 'tpye'", "did you mean 'type'?"),
    "type": (START + "  a: {from: x, type: bolean}", "4: unknown type", "did you mean 'boolean'?"),
    "name of a value": (START + "  user: x\n  a: $usre", "5: '$usre'", "did you mean '$user'?"),
    "base": ("\n#\nextends: cloudtrail", "2: there is no source", "did you mean 'aws_cloudtrail'?"),
    "itself": ("extends: app", "1: 'app' extends this source in turn", ""),
    "name": (START + "name: other", "4: the source's name is not its file's", "name: app"),
    "empty": ("", "1: expected keys", "tarn source new"),
    "no format": (START.partition("\n")[2], "1: the source has no format", "{type: json}"),
    "no ts": ("format: {type: json}", "1: a source needs a column 'ts'", "type: timestamp"),
    "untyped ts": (
        START.replace(", type: timestamp", ""),
        "3: a source needs a column 'ts'",
        "type: timestamp",
    ),
    "indentation": (START + " a: x", "4: this is not valid YAML", "indentation"),
    "star": (START + "  a: {from: x, when: {y: *}}", "4: this is not valid YAML", "quotes"),
    "backslash": (START + '  a: {from: x, match: "\\d"}', "4: this is not valid YAML", "single quotes"),
    "flag": (START + "recognise: maybe", "4: expected true or false", ""),
    "number": (START + "  a: {from: x, scale: lots}", "4: expected a whole number", ""),
    "list": (START + "quarantine: all", "4: expected a list", ""),
    "twice": (START + "  a: x\n  a: y", "5: 'a' stands twice", "remove"),
    "letter case": (START + "  a: x\n  A: y", "5: 'A' and 'a' differ only in letter case", "rename"),
    "a struct's letter case": (START + "  u.a: x\n  U.b: y", "5: 'U' and 'u' differ only", "alike"),
    "unmapped in capitals": (START + "  Unmapped: x", "4: a column cannot be named 'Unmapped'", "another"),
    "ts in capitals": (START + "  TS: x", "4: 'TS' and 'ts' differ only", "rename"),
    "two documents": (START + "---\nfields: {}", "5: a second document", "---"),
    "only a comma": (",", "1: this is not valid YAML: a stray character", ""),
    "last comma": ("#\n{extends: aws_waf},", "2: this is not valid YAML: a stray character", ""),
    "no value": (START + "  a:\n\n  b: x", "4: 'a' has no value", "give it a value"),
    "removal": (FLOWS + "  traffic.pakets: null", "3: 'traffic.pakets' has no value", "'traffic.packets'?"),
    "removal of a struct": (FLOWS + "  traffic: null", "3: 'traffic' has no value", "such as traffic."),
    "aliases": (BOMB, "11: with its aliases expanded", ""),
    "circle": (START + "  a: &a [*a]", "4: this alias is inside", ""),
    "depth": (START + "  a: " + "[" * 5000 + "]" * 5000, "4: this nests deeper", ""),
    "size": (START + "#" * 2**20, "1: the file is larger than 1", ""),
    "columns": (START + "".join(f"  c{n}: x\n" for n in range(2000)), "1: the source has more than 2000", ""),
    "no class": ("schema: ocsf\n" + START, "1: an OCSF source needs a column 'class_uid'", "3002"),
    "OCSF's type": (
        OCSF + "  src_endpoint.port: {from: x, type: string}",
        "6: in OCSF, 'src_endpoint.port' is of type int",
        "",
    ),
    "OCSF's object": (OCSF + "  src_endpoint: x", "6: in OCSF, 'src_endpoint' is an object", "src_endpoint."),
    "OCSF's list": (OCSF + "  metadata.profiles: x", "6: in OCSF, 'metadata.profiles' is a list", "split"),
    "OCSF's spelling": (
        OCSF + "  src_endpiont.ip: x",
        "6: 'src_endpiont.ip' looks like",
        "'src_endpoint.ip'?",
    ),
    "ECS's type": (
        ECS + "  source.port: {from: x, type: int}",
        "5: in ECS, 'source.port' is of type long",
        "",
    ),
    "ECS's spelling": (ECS + "  source_ip: x", "5: 'source_ip' looks like", "did you mean 'source.ip'?"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_gets_its_file_its_line_and_a_hint(lake, mistake):
    text, cause, hint = MISTAKES[mistake]
    define(lake, "app", text)
    first, second = lake.run("ingest", "app", "-", stdin=app_lines("ada"), status=1).stderr.splitlines()
    assert first.startswith(f"error [INVALID_CONFIG]: sources/app.yml:{cause}")
    assert second.startswith("hint: ") and hint in second
    assert not (lake.path / "catalog.db").exists()


def test_a_mistake_in_a_base_is_given_by_that_file(lake):
    define(lake, "_base", START + "  a: $b\n")
    define(lake, "app", "extends: _base")
    assert "sources/_base.yml:4:" in lake.run("source", "test", "app", status=1).stderr


def test_the_longest_chain_of_names_works(lake):
    chain = "".join(f"  f{n}: $f{n + 1}\n" for n in range(1990))
    define(lake, "app", f"{START}  who: $f0\nfields:\n{chain}  f1990: user\n")
    lake.ingest("app", "-", stdin=app_lines("ada"))
    assert lake.value("SELECT who FROM app") == "ada"


def test_a_definition_saved_on_windows(lake):
    define(lake, "app", "").write_bytes(("\ufeff" + START).replace("\n", "\r\n").encode())
    assert trial(lake, "app", "-", stdin=app_lines("ada"))["mapped"] == 1


@pytest.mark.parametrize(
    ("file", "fault"),
    [("app.yml.txt", "must end in .yml"), ("app.v2.yml", "only letters"), ("auto.yml", "reserved")],
)
def test_a_wrongly_named_file_is_pointed_out(lake, file, fault):
    define(lake, "app", APP).rename(lake.path / "sources" / file)
    assert fault in lake.run("source", "list", "--format", "csv").stdout
    assert f"rename sources/{file}" in lake.run("source", "test", file.partition(".")[0], status=2).stderr


def test_two_files_for_one_name_are_refused(lake):
    define(lake, "my_app", APP)
    define(lake, "My-App", APP)
    assert "defines the same source" in lake.run("source", "test", "my_app", status=1).stderr


def test_a_schema_gives_known_attributes_their_types_and_leaves_others_free(lake):
    record = b'{"at": 1769850000, "host": "2001:DB8:0::1", "port": "443"}'
    define(lake, "one", OCSF + "  src_endpoint.ip: host\n  src_endpoint.port: port\n  rack: port")
    define(lake, "two", ECS + "  source.ip: host\n  source.port: port")
    define(lake, "three", "extends: one\nschema: free\ncolumns: {src_endpiont.ip: host}")
    one, two, three = (
        trial(lake, name, "-", stdin=record)["rows"][0]["columns"] for name in ("one", "two", "three")
    )
    assert one["src_endpoint"] == two["source"] == {"ip": "2001:db8::1", "port": 443}
    assert (one["class_uid"], one["class_name"], one["rack"]) == (4001, "Network Activity", "443")
    assert "src_endpiont" in three


@pytest.mark.parametrize("name", ["aws_vpcflow", "flows_eu"])
def test_a_built_in_source_is_extended_under_its_own_name_or_another(lake, name):
    define(lake, name, "extends: aws_vpcflow\ncolumns: {site: {value: berlin}, traffic.packets: null}")
    lake.ingest(name, "-", stdin=flow(7).encode())
    (row,) = lake.sql(f"SELECT site, traffic, src_endpoint.ip FROM {name}")
    assert (row["site"], row["traffic"]["bytes"], row["ip"]) == ("berlin", 7, "192.0.2.1")
    assert "packets" not in row["traffic"]
    assert lake.ingest("auto", "-", stdin=flow(8).encode())["tables"] == {"logs.aws_vpcflow": 1}
