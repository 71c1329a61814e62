"""Well-formed inputs for each fuzzer to start from. Its .cpp file says how an input is laid out."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import yaml

from support.lake import REPOSITORY, Lake
from support.numbered_logs import write_numbered_logs


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """One of Avro's numbers that is not negative, and where it ends."""
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value >> 1, at


def _encode(number: int) -> bytes:
    groups = [(number << 1) >> shift & 0x7F for shift in range(0, number.bit_length() + 1, 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def _uncompressed(avro: bytes) -> bytes:
    """Of a file of one block, since few changes to a compressed one get past its codec."""
    marker = avro[-16:]
    header, block, _ = avro.split(marker)
    count, at = _varint(block, 0)
    records = zlib.decompress(block[_varint(block, at)[1] :], -15)
    header = header.replace(b"\x0edeflate", b"\x08null")
    return header + marker + _encode(count) + _encode(len(records)) + records + marker


def _table_files(folder: Path, pattern: str) -> list[Path]:
    lake = Lake(folder / "lake")
    lake.ingest("aws_vpcflow", *write_numbered_logs(folder / "logs", "aws_vpcflow", 3, 20).files)
    return sorted((lake.path / "warehouse" / "logs").rglob(pattern))


def avro(folder: Path) -> Iterator[bytes]:
    yield from (file.read_bytes() for file in _table_files(folder, "*.json"))
    for file in _table_files(folder, "*.avro"):
        plain = _uncompressed(file.read_bytes())
        yield from (file.read_bytes(), plain, (b"L" if file.name.startswith("snap") else b"M") + plain)


def index(folder: Path) -> Iterator[bytes]:
    for file in _table_files(folder, "index/*"):
        segment = file.read_bytes()
        yield b"\x03\x20" + segment
        # The directory lies somewhere before the trailer.
        for trailer in (16, 20, 24, 32):
            yield from (b"D" + segment[start:-trailer] for start in range(len(segment) - trailer))
        yield from (b"\x03\x20" + segment[:end] for end in range(len(segment)))


def logs(_folder: Path) -> Iterator[bytes]:
    for file in (REPOSITORY / "tests" / "sources" / "cases").glob("*.yml"):
        for case in yaml.safe_load(file.read_text()).get("cases", {}).values():
            if isinstance(case.get("input"), str):
                yield f"{file.stem}\n{case['input']}".encode()


def sigma(_folder: Path) -> Iterator[bytes]:
    yield from (file.read_bytes() + b"\0ConsoleLogin" for file in (REPOSITORY / "rules").glob("*.yml"))
    modifiers = ["contains|all", "re|i", "base64offset|contains", "utf16le|base64", "windash", "cidr", "gte"]
    modifiers += ["fieldref", "exists", "cased|endswith", "minute", "expand", "neq"]
    for modifier in modifiers:
        for value in ("'a*b?\\*'", "[10.0.0.0/8, '::1/64']", "7", "true", "'^(a|é)+[0-9]{2}$'"):
            yield (
                f"title: t\nlogsource: {{product: windows}}\ndetection:\n  a: {{f|{modifier}: {value}}}\n"
                "  b: [word]\n  condition: 1 of a* and not (all of them or b)\n\0a-b 10.1.2.3"
            ).encode()


def signature(_folder: Path) -> Iterator[bytes]:
    yield (
        b"Credential=KEY/DAY/us-east-1/athena/aws4_request, SignedHeaders=host;x-amz-date, Signature=00\n"
        b"/athena/a%20b\nx=1&y=%41+b\nhost:h\nx-amz-date:NOW\ncontent-length:2\n\n{}"
    )


def sql(_folder: Path) -> Iterator[bytes]:
    for file in (REPOSITORY / "tests" / "sql").rglob("*.test"):
        yield from re.findall(rb"^(?:query|statement).*\n((?:(?!----).+\n)+)", file.read_bytes(), re.M)


def statements(folder: Path) -> Iterator[bytes]:
    yield from Path(__file__).with_name("statements.sql").read_bytes().splitlines()
    yield from (text for text in sql(folder) if re.match(rb"(?i)create|drop|show|comment|optimize", text))


SEEDS = {maker.__name__: maker for maker in (avro, index, logs, sigma, signature, sql, statements)}
