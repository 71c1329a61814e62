"""Stored events and table schemas against the OCSF schema that ocsf-json-schema carries."""

import json
from functools import cache

import pytest
import yaml
from jsonschema import Draft202012Validator
from ocsf_json_schema import OcsfJsonSchemaEmbedded, get_ocsf_schema
from pyiceberg.table import StaticTable
from pyiceberg.types import ListType, StructType

from sources.events import SOURCES, stored_events
from support.lake import REPOSITORY

VERSION = "1.8.0"
OCSF = get_ocsf_schema(version=VERSION)
CLASSES = {definition["uid"]: definition for definition in OCSF["classes"].values()}
OTHER = 99
ICEBERG_TYPES = {
    "integer_t": "int",
    "long_t": "long",
    "string_t": "string",
    "json_t": "string",
    "boolean_t": "boolean",
}


@cache
def validator(class_uid, profiles):
    schema = OcsfJsonSchemaEmbedded(OCSF).get_class_schema(CLASSES[class_uid]["name"], list(profiles))
    return Draft202012Validator(schema)


def caption_faults(value, definition):
    """JSON Schema cannot say that a caption agrees with its id."""
    for name, inner in value.items():
        attribute = definition["attributes"].get(name, {})
        if "object_type" in attribute and name != "unmapped":
            for item in inner if isinstance(inner, list) else [inner]:
                yield from caption_faults(item, OCSF["objects"][attribute["object_type"]])
        elif (sibling := attribute.get("sibling")) in value and "enum" in attribute and inner != OTHER:
            caption = attribute["enum"].get(str(inner), {}).get("caption")
            if value[sibling] != caption:
                yield f"{sibling} {value[sibling]!r} is not the caption of {name} {inner}"


def faults(stored):
    event = {name: value for name, value in stored.items() if name != "ts"}
    definition = CLASSES[event["class_uid"]]
    profiles = tuple(event["metadata"]["profiles"])
    found = [
        f"{e.json_path}: {e.message[:200]}"
        for e in validator(event["class_uid"], profiles).iter_errors(event)
    ]
    found += caption_faults(event, definition)
    found += [f"no profile {name}" for name in profiles if name not in definition["profiles"]]
    if event["type_uid"] != event["class_uid"] * 100 + event["activity_id"]:
        found.append("type_uid does not follow from the class and the activity")
    if event["time"] != stored["ts"] // 1000:
        found.append("time is not ts")
    if event["metadata"]["version"] != VERSION:
        found.append("another version")
    return found


def test_every_event_is_valid(logs):
    assert logs.events
    assert {fault for event in logs.events for fault in faults(event)} == set()


def lookup_keys(node):
    if isinstance(node, dict):
        yield from (str(key).replace("*", "Any") for key in node.get("lookup", {}))
        node = list(node.values())
    if isinstance(node, list):
        for inner in node:
            yield from lookup_keys(inner)


def cloudtrail_lines(word):
    record = {
        "eventTime": "2026-03-01T10:00:00Z",
        "eventName": word,
        "sourceIPAddress": "192.0.2.7",
        "userIdentity": {"accountId": "111122223333"},
        "requestParameters": {"userName": "dev"},
    }
    return "\n".join(
        json.dumps(record | {"eventSource": f"{s}.amazonaws.com"}) for s in ("iam", "signin", "s3")
    )


LINES_WITH_WORD = {
    "aws_cloudtrail": cloudtrail_lines,
    "aws_vpcflow": lambda word: (
        f"start srcaddr action flow-direction traffic-path\n1772359200 192.0.2.7 {word} {word} {word}"
    ),
    "aws_elb": lambda word: (
        f'2026-03-01T10:00:00Z shop 192.0.2.7:1 - -1 -1 -1 503 - 0 0 "{word} http://a:80/ HTTP/1.1" "-" - -'
    ),
    "aws_cloudfront": lambda word: f"#Fields: timestamp cs-method cs-uri-stem\n1772359200\t{word}\t/",
    "aws_waf": lambda word: json.dumps(
        {"timestamp": 1772359200000, "action": word, "httpRequest": {"httpMethod": word, "uri": "/"}}
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_each_entry_of_the_lookup_tables_gives_a_valid_event(lake, source):
    definition = yaml.safe_load((REPOSITORY / "sources" / f"{source}.yml").read_text())
    words = sorted(set(lookup_keys(definition)))
    lake.ingest(source, "-", stdin="\n".join(map(LINES_WITH_WORD[source], words)).encode())
    events = stored_events(lake, source)
    assert len(events) >= len(words) > 0
    assert {fault for event in events for fault in faults(event)} == set()


@pytest.mark.parametrize(
    "change",
    [
        {"activity_name": "Delete"},
        {"class_name": "Authentication"},
        {"status": "Failure"},
        {"type_uid": 600304},
        {"category_uid": 3},
        {"time": 1},
        {"is_mfa": True},
        {"src_endpoint": {"port": 1}},
        {"src_endpoint": {"ip": "AWS Internal"}},
        {"actor": {"user": {"name": "dev", "type_id": 1, "type": "Admin"}}},
    ],
    ids=str,
)
def test_a_wrong_event_is_not_valid(ingested, change):
    events = ingested("samples", "aws_cloudtrail").events
    event = next(e for e in events if e["type_uid"] == 600302 and e["status_id"] == 1)
    assert faults(event) == []
    assert faults(event | change)


def columns(struct, prefix=""):
    """Each leaf's dotted name and Iceberg type. `[]` marks a list."""
    for field in struct.fields:
        name, kind = prefix + field.name, field.field_type
        if isinstance(kind, ListType):
            name, kind = name + "[]", kind.element_type
        if isinstance(kind, StructType):
            yield from columns(kind, name + ".")
        else:
            yield name, str(kind)


def ocsf_type(definition, column):
    """The Iceberg type that a class asks for, or None if it lacks the attribute or deprecates it."""
    name, _, rest = column.partition(".")
    attribute = definition["attributes"].get(name.removesuffix("[]"))
    if not attribute or "@deprecated" in attribute or attribute.get("is_array", False) != name.endswith("[]"):
        return None
    if rest:
        return ocsf_type(OCSF["objects"][attribute["object_type"]], rest)
    kind = attribute["type"]
    return ICEBERG_TYPES[OCSF["dictionary"]["types"]["attributes"][kind].get("type", kind)]


@pytest.mark.parametrize("source", SOURCES)
def test_each_column_is_a_current_attribute_with_its_type_and_some_sample_fills_it(ingested, source):
    logs = ingested("samples", source)
    schema = StaticTable.from_metadata(logs.lake.metadata_location(f"logs.{source}")).schema()
    first, *attributes, last = columns(schema.as_struct())
    assert (first, last) == (("ts", "timestamptz"), ("unmapped", "string"))
    classes = [CLASSES[uid] for uid in {event["class_uid"] for event in logs.events}]
    assert [(n, t) for n, t in attributes if t not in {ocsf_type(c, n) for c in classes}] == []
    filled = {name for event in logs.events for name in filled_columns(event)}
    assert [name for name, _ in attributes if name.replace("[]", "") not in filled] == []


def filled_columns(value, name=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from filled_columns(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for inner in value:
            yield from filled_columns(inner, name)
    else:
        yield name
