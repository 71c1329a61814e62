"""Tasks that have a target and no peer: compaction, planning, an external partition, access, pushed logs."""

import json
import shutil
import statistics
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random

from bench import queries, scaling
from bench.alerting import alert_latency
from bench.console import scrolling
from bench.external_partitions import one_partition
from bench.governance import filtered_queries, many_grants
from bench.hunt import needle
from bench.limits import stated_limits
from bench.results import Targets
from bench.serve import pushed_logs
from bench.sigma import windows_rules
from bench.task import Bench, Finding
from demo import formats, ordinary
from demo.logs import DAY_START

PLANNING_TARGET_MS = 100
FILES_AN_HOUR = 25
QUERIES = 9


def tiny_files(bench: Bench) -> list[Finding]:
    """CloudTrail, the widest table, with one event in each file."""
    rng, hours = Random(1), bench.scaled(1000)
    for _ in range(FILES_AN_HOUR):
        times = [DAY_START + 3600 * (hour + rng.random()) for hour in range(hours)]
        calls = [ordinary.api_call(rng, time, ordinary.shopper(rng), "deploy-bot") for time in times]
        (bench.folder / "trail.json").write_text(formats.cloudtrail_file(rng, calls))
        bench.tarn("ingest", "aws_cloudtrail", "trail.json")
    # A table that ingest writes to must keep its partitions.
    bench.tarn("sql", "ALTER TABLE aws_cloudtrail RENAME TO calls")
    shutil.copytree(bench.folder / "lake", bench.folder / "copy")
    bench.tarn("sql", "ALTER TABLE calls DROP PARTITION FIELD hour(ts)", lake="copy")

    rows = "SELECT count(*) AS events, sum(hash(t))::VARCHAR AS digest FROM calls t"
    files = 'SELECT count(*) AS n FROM "calls$files"'
    truth, before = bench.row(rows), bench.row(files)["n"]
    findings = []
    for lake, partitions in [("lake", hours), ("copy", 1)]:
        run = bench.tarn("sql", "OPTIMIZE calls REWRITE DATA USING BIN_PACK", lake=lake)
        after = bench.row(files, lake)["n"]
        faults = {
            f"over {Targets.memory >> 20:,} MiB": run.peak_rss > Targets.memory,
            "the rows changed": bench.row(rows, lake) != truth,
            "not one file a partition": after != partitions or before != hours * FILES_AN_HOUR,
        }
        findings.append(
            Finding(
                f"compact {before:,} tiny files into {after:,}",
                f"{run.seconds:.1f} s, peak {run.peak_rss >> 20:,} MiB",
                ", ".join(fault for fault, found in faults.items() if found),
            )
        )
    return findings


def year_of_hours(bench: Bench) -> list[Finding]:
    """Flow logs with one commit for each hour, as a year of ingest leaves them, and no upkeep."""
    rng, hours, flows = Random(1), bench.scaled(8760), 20
    (bench.folder / "lake").mkdir()
    (bench.folder / "lake" / "tarn.yml").write_text("ingest: {commit_every: 1}\n")
    (bench.folder / "logs").mkdir()
    for hour in range(hours):
        start = DAY_START + 3600 * hour
        events = [ordinary.flow(rng, start + 60 * n, ordinary.shopper(rng)) for n in range(flows)]
        (bench.folder / "logs" / f"{hour:05}.log").write_text(formats.vpcflow_file(rng, events))
    for first in range(0, hours, 1000):
        bench.tarn("ingest", "aws_vpcflow", f"logs/{first // 1000:02}*.log")

    planning, whole, right = [], [], True
    for n in range(QUERIES):
        at = datetime.fromtimestamp(DAY_START + 3600 * (n * hours // QUERIES), UTC).isoformat()
        query = (
            "SELECT count(*) AS flows, sum(traffic.bytes) AS bytes FROM aws_vpcflow"
            f" WHERE ts >= TIMESTAMPTZ '{at}' AND ts < TIMESTAMPTZ '{at}' + INTERVAL '1' HOUR"
        )
        run = bench.tarn("sql", "--stats", "--format", "jsonl", query)
        stats = json.loads(run.errors.splitlines()[-1])
        counts = (json.loads(run.output)["flows"], stats["files_scanned"], stats["files_total"])
        right = right and counts == (flows, 1, hours)
        planning.append(stats["planning_ms"])
        whole.append(run.seconds * 1000)
    median = statistics.median(planning)
    missed = f"over {PLANNING_TARGET_MS} ms" if median >= PLANNING_TARGET_MS else ""
    figures = f"planned in {median:.0f} ms; the whole process took {statistics.median(whole):.0f} ms"
    return [Finding(f"query one hour of {hours:,}", figures, missed if right else "wrong rows or files")]


def external_partition(bench: Bench) -> list[Finding]:
    found = one_partition(bench.binary, bench.folder, bench.caps, bench.scaled(100_000))
    figures = (
        f"{found.query_seconds * 1000:.0f} ms for the whole process; catalog rows read: {found.catalog_rows};"
        f" folders listed: {found.folders_listed} ({found.folders_listed_by_full_scan:,} by a full scan);"
        f" MSCK REPAIR TABLE took {found.repair_seconds:.1f} s"
    )
    return [Finding(f"find one external partition of {found.partitions:,}", figures)]


TASKS: dict[str, Callable[[Bench], list[Finding]]] = {
    "queries": queries.on_disk,
    "queries-s3": queries.on_minio,
    "threads": scaling.threads,
    "tenfold": scaling.tenfold,
    "commits": scaling.many_commits,
    "limits": stated_limits,
    "tiny-files": tiny_files,
    "year-of-hours": year_of_hours,
    "external-partition": external_partition,
    "row-filter": filtered_queries,
    "many-grants": many_grants,
    "serve": pushed_logs,
    "needle": needle,
    "sigma": windows_rules,
    "alert-latency": alert_latency,
    "console": scrolling,
}


def run_task(name: str, bench: Bench) -> list[Finding]:
    try:
        return TASKS[name](bench)
    except RuntimeError as failure:
        return [Finding(name, "failed", str(failure))]
