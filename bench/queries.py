"""A dozen security questions, put to Tarn and to DuckDB over what each made of the same logs."""

import json
import os
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import programs, s3
from bench.inputs import AWS_KINDS, Case, read_truth
from bench.process import Run, measure
from bench.task import Bench, Finding

SLOWEST_TARGET = 1.1
MEAN_TARGET = 1.5
ROUNDS = 5

TARN_TABLES = """
    flows AS NOT MATERIALIZED (SELECT ts, src_endpoint.ip AS source, dst_endpoint.ip AS destination,
      dst_endpoint.port AS port, traffic.bytes AS size, action = 'Denied' AS rejected,
      contains('10.0.1.0/24', CAST(dst_endpoint.ip AS ipaddress)) AS in_subnet, true AS near_slice
      FROM aws_vpcflow),
    calls AS NOT MATERIALIZED (SELECT ts, src_endpoint.ip AS source, api.operation AS operation,
      actor.user.name AS name, actor.user.type AS kind, http_request.user_agent AS agent,
      api.response.error AS error, api.request.data AS request, metadata.uid AS id FROM aws_cloudtrail)"""
# DuckDB's address type is an extension, and this network is a prefix of the text. It skips folders only
# by their own column, the hours since 1970.
DUCKDB_TABLES = """
    flows AS NOT MATERIALIZED (SELECT ts, srcaddr AS source, dstaddr AS destination, dstport AS port,
      bytes AS size, action = 'REJECT' AS rejected, starts_with(dstaddr, '10.0.1.') AS in_subnet,
      hour IN (490905, 490906) AS near_slice FROM '{root}/vpcflow/*/*.parquet'),
    calls AS NOT MATERIALIZED (SELECT ts, sourceIPAddress AS source, eventName AS operation,
      userIdentity.userName AS name, userIdentity.type AS kind, userAgent AS agent, errorCode AS error,
      requestParameters AS request, eventID AS id FROM '{root}/cloudtrail/*/*.parquet')"""

QUERIES = {
    "time slice": """SELECT count(*) AS n, sum(size)::BIGINT AS total FROM flows
        WHERE near_slice AND ts >= '2026-01-01 09:30:00' AND ts < '2026-01-01 10:30:00'""",
    "top talkers": """SELECT source, sum(size)::BIGINT AS total FROM flows
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 25""",
    "rare user agents": "SELECT agent, count(*) AS n FROM calls GROUP BY 1 ORDER BY 2, 1 LIMIT 10",
    "join with assets": """SELECT team, sum(size)::BIGINT AS total FROM flows JOIN
        (SELECT '10.0.0.' || range AS address, range % 7 AS team FROM range(200)) ON destination = address
        GROUP BY 1 ORDER BY 1""",
    "sum over a network": "SELECT count(*) AS n, sum(size)::BIGINT AS total FROM flows WHERE in_subnet",
    "JSON field": """SELECT json_extract_string(request, '$.bucketName') AS bucket, count(*) AS n FROM calls
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10""",
    "sequence": """SELECT count(*) AS n FROM (SELECT error,
        lag(error) OVER (PARTITION BY source ORDER BY ts, id) AS before FROM calls)
        WHERE before IS NOT NULL AND error IS NULL""",
    "one address": """SELECT source, destination, size FROM flows
        WHERE source = '{needle}' OR destination = '{needle}' ORDER BY ALL""",
    "denied calls": """SELECT operation, error, count(*) AS n FROM calls WHERE error IS NOT NULL
        GROUP BY ALL ORDER BY n DESC, 1, 2 LIMIT 20""",
    "port scans": """SELECT source, count(DISTINCT port) AS ports FROM flows WHERE rejected
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10""",
    "traffic by hour": """SELECT epoch_ms(ts) // 3600000 AS hour, sum(size)::BIGINT AS total FROM flows
        GROUP BY 1 ORDER BY 1""",
    "an address's latest calls": """SELECT id, operation FROM calls WHERE source = '{needle}'
        ORDER BY ts DESC, id LIMIT 100""",
}

type Answer = tuple[list[Any], float]


def _checked(run: Run) -> Run:
    if run.failure:
        raise RuntimeError(run.failure)
    return run


def _answer(run: Run) -> Answer:
    """Its rows, and its own count of milliseconds, which leaves out the start of the process."""
    stats = json.loads(run.errors.splitlines()[-1])
    return [json.loads(line) for line in run.output.splitlines()], stats["planning_ms"] + stats[
        "execution_ms"
    ]


@dataclass
class Contest:
    bench: Bench
    # Where DuckDB's files are, and the statements that let it reach them.
    root: str = "duckdb"
    setup: str = ""

    def fill(self) -> None:
        bench = self.bench
        inputs = bench.all_inputs()
        (bench.folder / "duckdb").mkdir()
        for case in map(Case, AWS_KINDS):
            source = bench.input_of(case)
            bench.tarn("ingest", programs.SOURCES[case.kind], str(source / "logs"))
            *peer, pipeline = programs.duckdb(inputs, case, bench.caps).ingest
            pipeline = pipeline.replace("'logs/", f"'{source}/logs/").replace("ts_hour", "hour")
            pipeline = pipeline.replace("duckdb-out", f"{self.root}/{case.kind}")
            _checked(measure([*peer, self.setup + pipeline], bench.folder, bench.caps))

    def queries(self) -> dict[str, str]:
        needle = read_truth(self.bench.input_of(Case("vpcflow")))["needle"]
        return {name: select.replace("{needle}", needle) for name, select in QUERIES.items()}

    def ask_tarn(self, select: str, times: int = 1) -> Answer:
        script = f"WITH {TARN_TABLES} {select};" * times
        return _answer(self.bench.tarn("sql", "--format", "jsonl", "--stats", script))

    def ask_duckdb(self, select: str) -> Answer:
        command = [
            *programs.PEER,
            "duckdb",
            f"{self.setup} WITH {DUCKDB_TABLES.format(root=self.root)} {select}",
        ]
        return _answer(_checked(measure(command, self.bench.folder, self.bench.caps)))

    def run(self, where: str, more: Callable[[str], str]) -> list[Finding]:
        findings, ratios = [], []
        for name, select in self.queries().items():
            rounds = [(self.ask_tarn(select), self.ask_duckdb(select)) for _ in range(ROUNDS)]
            ours, theirs = (
                statistics.median(ms for _, ms in answers) for answers in zip(*rounds, strict=True)
            )
            ratios.append(theirs / ours)
            same = all(tarn[0] == duckdb[0] != [] for tarn, duckdb in rounds)
            slow = f"over {SLOWEST_TARGET} times DuckDB's time" if ours > SLOWEST_TARGET * theirs else ""
            figures = f"{ours:.0f} ms against {theirs:.0f} ms, {ratios[-1]:.2f} times as fast{more(select)}"
            findings.append(Finding(f"{where}, {name}", figures, slow if same else "the answers differ"))
        mean = statistics.geometric_mean(ratios)
        missed = f"under {MEAN_TARGET} times as fast" if mean < MEAN_TARGET else ""
        return [*findings, Finding(f"{where}, geometric mean", f"{mean:.2f} times as fast", missed)]


def on_disk(bench: Bench) -> list[Finding]:
    contest = Contest(bench)
    contest.fill()
    return contest.run("queries on disk", lambda _select: "")


def on_minio(bench: Bench) -> list[Finding]:
    contest = Contest(bench, root=f"s3://{s3.BUCKET}/duckdb")
    (httpfs,) = Path(os.environ["BENCH_EXTENSIONS"]).rglob("httpfs.duckdb_extension")
    os.environ.update(s3.CREDENTIALS)

    def point_at(port: int) -> None:
        (bench.folder / "lake").mkdir(exist_ok=True)
        (bench.folder / "lake" / "tarn.yml").write_text(
            f"storage: {{location: 's3://{s3.BUCKET}/tarn', s3: {{endpoint: 'http://127.0.0.1:{port}'}}}}"
        )
        contest.setup = f"""LOAD '{httpfs}'; CREATE SECRET (TYPE s3, KEY_ID '{s3.ACCESS_KEY}',
            SECRET '{s3.SECRET_KEY}', ENDPOINT '127.0.0.1:{port}', URL_STYLE 'path', USE_SSL false);"""

    with s3.running_minio(bench.folder / "minio") as port, s3.counting(port) as relay:

        def count(ask: Callable[[], Answer]) -> int:
            point_at(relay.port)
            relay.requests.clear()
            ask()
            point_at(port)
            return len(relay.requests)

        def requests(select: str) -> str:
            first = count(lambda: contest.ask_tarn(select))
            again = count(lambda: contest.ask_tarn(select, times=2)) - first
            theirs = count(lambda: contest.ask_duckdb(select))
            return f"; {first} requests, {again} if repeated, against {theirs}"

        point_at(port)
        contest.fill()
        return contest.run("queries on MinIO", requests)
