"""SigmaHQ's rules and raw events, read with none of Tarn's code or definitions."""

import gzip
import json
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from support.lake import Row


@dataclass(frozen=True)
class Published:
    id: str
    path: str
    text: str
    logsource: tuple[str, str, str]
    """Its product, category and service."""
    fields: frozenset[str]


class Number(str):
    """A JSON number, as it was written."""


def names_in(search: Any) -> Iterator[str]:
    if isinstance(search, dict):
        yield from filter(None, (key.split("|")[0] for key in search))
    elif isinstance(search, list):
        for part in search:
            yield from names_in(part)


@cache
def published(corpus: Path) -> list[Published]:
    rules = []
    with tarfile.open(corpus / "sigma" / "rules.tar.gz") as archive:
        for member in archive:
            if member.name.endswith(".yml") and (file := archive.extractfile(member)):
                rule = yaml.load(text := file.read().decode(), yaml.CBaseLoader)
                product, category, service = (
                    rule["logsource"].get(key, "") for key in ("product", "category", "service")
                )
                fields = frozenset(names_in(list(rule["detection"].values())))
                rules.append(Published(rule["id"], member.name, text, (product, category, service), fields))
    return rules


def unpack(rules: list[Published], folder: Path) -> Path:
    folder.mkdir(parents=True)
    for rule in rules:
        (folder / Path(rule.path).name).write_text(rule.text)
    return folder


def text_of(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("utf-8-sig")


def json_values(text: str) -> Iterator[Any]:
    """Those that follow each other in the text. An array at the top stands for its elements."""
    decoder, at = json.JSONDecoder(parse_int=Number, parse_float=Number), 0
    while True:
        while text[at : at + 1].isspace():
            at += 1
        if at == len(text):
            return
        value, at = decoder.raw_decode(text, at)
        yield from value if isinstance(value, list) else [value]


def as_json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{as_json(key)}:{as_json(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_json, value)) + "]"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)


def texts_of(value: Any) -> list[str]:
    """One for each element of a list, and none for null."""
    if isinstance(value, list):
        return [text for element in value for text in texts_of(element)]
    return [] if value is None else [value if isinstance(value, str) else as_json(value)]


def texts_at(value: Any, path: str) -> list[str]:
    """What a rule's field is in a record: dots go into objects and through arrays, in any letter case."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            value = list(json_values(value))
        except ValueError:
            return []
    if isinstance(value, list):
        return [text for element in value for text in texts_at(element, path)]
    if not isinstance(value, dict):
        return []
    if path in value:
        return texts_of(value[path])
    for key in sorted(value, key=lambda key: not path.startswith(key)):
        if key.lower() == path.lower():
            return texts_of(value[key])
        if path.lower().startswith(key.lower() + ".") and (
            found := texts_at(value[key], path[len(key) + 1 :])
        ):
            return found
    return []


def shown(texts: list[str]) -> str:
    """As a match gives a field that has these texts."""
    return texts[0] if len(texts) == 1 else as_json([str(text) for text in texts])


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each single value, with its path."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for element in value:
            yield from leaves(element, path)
    elif value is not None:
        yield path, texts_of(value)[0]


def flat_windows(event: Row) -> Row:
    """With the names that Sigma's taxonomy uses, from evtx_dump's nested form or NXLog's flat one."""
    if "Event" not in event:
        return event | {"Provider_Name": event.get("SourceName")}
    system: Row = event["Event"]["System"]
    data: Row = event["Event"]["EventData"]
    return (
        {name: value for name, value in system.items() if not isinstance(value, dict)}
        | data
        | {
            "Provider_Name": system["Provider"]["#attributes"]["Name"],
            "TimeCreated": system["TimeCreated"]["#attributes"]["SystemTime"],
        }
    )


def zeek_tsv(text: str) -> Iterator[Row]:
    header: dict[str, list[str]] = {}
    for line in text.splitlines():
        cells = line.split("\t")
        if line.startswith("#"):
            header[cells[0]] = cells[1:]
            continue
        record: Row = {"_path": header["#path"][0]}
        for name, kind, cell in zip(header["#fields"], header["#types"], cells, strict=True):
            if cell == "-":
                continue
            if kind.startswith(("set", "vector")):
                record[name] = [] if cell == "(empty)" else [unescaped(part) for part in cell.split(",")]
            else:
                record[name] = cell == "T" if kind == "bool" else "" if cell == "(empty)" else unescaped(cell)
        yield record


def unescaped(cell: str) -> str:
    return cell.replace("\\\\", "\\").replace("\\x2c", ",")
