"""`schedule` in tarn.yml, and /api/v1/jobs."""

import json

import pytest

from support.pushing import metric
from support.server import eventually, serving
from support.watching import flows, watch

ENDLESS = "SELECT count(*) FROM range(1000000000000) t(n) WHERE hash(n) = 1"


def scheduled(lake, **schedule):
    """With the user `robot`, who may add to the table `ticks`."""
    watch(lake, schedule=schedule).run(
        "sql",
        "CREATE TABLE ticks (n INT); CREATE TABLE secrets AS SELECT 7 AS n;"
        "CREATE USER robot; GRANT POLICY write TO robot; GRANT SELECT, INSERT ON ticks TO robot",
    )
    return lake


def job(name, sql, **more):
    return {"name": name, "sql": sql, "as": "robot", "every": "never"} | more


def jobs(client):
    response = client.get("/api/v1/jobs")
    assert response.status_code == 200, response.text
    return {job["name"]: job for job in response.json()["jobs"]}


def await_run(client, name, outcome):
    def look():
        run = jobs(client)[name]["last_run"]
        return run if run and run["outcome"] == outcome else None

    return eventually(look, f"a run of {name} that is {outcome}")


def ended(server, name):
    return [line["outcome"] for line in server.log("job ended") if line["job"] == name]


def test_upkeep_is_hourly_by_default_and_only_administrators_see_or_start_it(lake):
    for hour in range(2):
        for number in range(5):
            lake.ingest("aws_vpcflow", "-", stdin=flows([10 * hour + number], hour))
    with serving(scheduled(lake)) as server:
        ops, robot = server.client("ops"), server.client("robot")
        upkeep = jobs(ops)["upkeep:logs.aws_vpcflow"]
        assert (upkeep["kind"], upkeep["schedule"], upkeep["last_run"]) == ("upkeep", "1h", None)
        assert robot.get("/api/v1/jobs").status_code == 403
        for name in (upkeep["name"], "absent"):
            assert robot.post(f"/api/v1/jobs/{name}/run").status_code == 403
        assert ops.post("/api/v1/jobs/absent/run").status_code == 404
        assert ops.post(f"/api/v1/jobs/{upkeep['name']}/run").status_code == 202
        assert "compaction: 10 files" in await_run(ops, upkeep["name"], "succeeded")["summary"]
        assert ops.value('SELECT count(*) FROM "aws_vpcflow$files"') == 2
        assert ops.value("SELECT count(*) FROM aws_vpcflow") == 10
        assert metric(ops, "tarn_job_runs_total", kind="upkeep", outcome="succeeded") == 1
    with serving(lake) as server:
        assert jobs(server.client("ops"))[upkeep["name"]]["next_run"] == upkeep["next_run"]
    asked = lake.sql("SELECT DISTINCT principal, outcome FROM system.audit WHERE action = 'run job'")
    assert {"principal": "robot", "outcome": "denied"} in asked
    assert {"principal": "ops", "outcome": "succeeded"} in asked


def test_tables_and_views_that_come_and_go_are_kept_up_and_refreshed(lake):
    with serving(scheduled(lake, upkeep="2s", refresh="1s", views={"frozen": "never"})) as server:
        ops = server.client("ops")
        views = [
            f"CREATE MATERIALIZED VIEW {name} AS SELECT count(*) n FROM ticks" for name in ("live", "frozen")
        ]
        lake.run("sql", ";".join([*views, "INSERT INTO ticks VALUES (1)"]))
        eventually(lambda: ops.value("SELECT n FROM live") == 1)
        await_run(ops, "upkeep:logs.live", "succeeded")
        assert ops.value("SELECT n FROM frozen") == 0
        lake.run("sql", "DROP MATERIALIZED VIEW live")
        eventually(lambda: not {"refresh:logs.live", "upkeep:logs.live"} & set(jobs(ops)))


def test_a_job_has_only_its_principals_rights_and_is_retried_if_it_is_repeatable(lake):
    copy = "INSERT INTO ticks SELECT n FROM secrets"
    lake.path.mkdir()
    (lake.path / "copy.sql").write_text(copy)
    again = {"name": "again", "file": "copy.sql", "as": "robot", "cron": "0 0 29 2 *", "repeatable": True}
    with serving(
        scheduled(lake, jobs=[job("once", copy), again, job("ghost", "SELECT 1", **{"as": "x"})])
    ) as server:
        ops = server.client("ops")
        for name in ("once", "again", "ghost"):
            assert ops.post(f"/api/v1/jobs/{name}/run").status_code == 202
            assert await_run(ops, name, "failed")["error_code"]
        assert jobs(ops)["once"]["next_run"] is None
        assert metric(ops, "tarn_job_runs_total", name="once", outcome="failed") == 1
        lake.run("sql", "GRANT SELECT ON secrets TO robot")
        await_run(ops, "again", "succeeded")
        assert jobs(ops)["again"]["next_run"].endswith("-02-29T00:00:00Z")
    assert lake.column("SELECT n FROM ticks") == [7]
    assert copy not in server.log_file.read_text()
    assert set(lake.column(f"SELECT principal FROM system.audit WHERE statement = '{copy}'")) == {"robot"}


def test_a_workgroup_keeps_a_jobs_rows(lake, tmp_path):
    results = tmp_path / "results"
    scheduled(lake, jobs=[job("report", "SELECT 41 + 1 AS answer", workgroup="reports")]).run(
        "sql",
        f"CREATE WORKGROUP reports WITH (result_location = '{results}');"
        "GRANT USAGE ON WORKGROUP reports TO robot",
    )
    with serving(lake) as server:
        ops = server.client("ops")
        ops.post("/api/v1/jobs/report/run")
        await_run(ops, "report", "succeeded")
    (saved,) = results.iterdir()
    assert json.loads(saved.read_text()) == {"answer": 42}


def test_two_servers_never_run_a_job_at_once_and_one_goes_on_without_the_other(lake):
    scheduled(lake, jobs=[job("tick", "INSERT INTO ticks SELECT count(*) FROM ticks", every="1s")])
    with serving(lake) as survivor, serving(lake) as doomed:
        eventually(lambda: len(ended(survivor, "tick") + ended(doomed, "tick")) >= 3)
        doomed.kill()
        before = len(ended(survivor, "tick"))
        eventually(lambda: ended(survivor, "tick")[before:].count("succeeded") >= 2)
    ticks = lake.column("SELECT n FROM ticks ORDER BY n")
    assert len(ticks) >= 5 and ticks == list(range(len(ticks)))


def test_a_run_that_dies_with_its_server_is_reported_and_not_repeated(lake):
    scheduled(lake, jobs=[job("long", f"INSERT INTO ticks VALUES (1); {ENDLESS}")])
    with serving(lake.configure(query={"threads": 1})) as doomed:
        ops = doomed.client("ops")
        ops.post("/api/v1/jobs/long/run")
        eventually(lambda: ops.value("SELECT count(*) FROM ticks") == 1)
        with serving(lake) as survivor:
            other = survivor.client("ops")
            assert other.post("/api/v1/jobs/long/run").status_code == 409
            doomed.kill()
            run = await_run(other, "long", "interrupted")
            assert (run["server"], run["ended"], jobs(other)["long"]["next_run"]) == (doomed.url, None, None)


@pytest.mark.parametrize("repeatable", [False, True])
def test_stopping_interrupts_a_long_run(lake, repeatable):
    patience = "1h" if repeatable else "500ms"
    scheduled(lake, jobs=[job("long", ENDLESS, repeatable=repeatable)])
    with serving(lake.configure(server={"shutdown_timeout": patience}, query={"threads": 1})) as server:
        ops = server.client("ops")
        ops.post("/api/v1/jobs/long/run")
        await_run(ops, "long", "running")
        ops.close()
    assert ended(server, "long") == ["interrupted"]
    with serving(lake) as server:
        await_run(server.client("ops"), "long", "running" if repeatable else "interrupted")


@pytest.mark.parametrize(
    ("schedule", "complaint"),
    [
        ({"upkeep": "sometimes"}, "schedule.upkeep has a wrong value"),
        ({"jobs": [{"name": "a", "sql": "SELECT 1", "every": "1h"}]}, "needs a principal"),
        ({"jobs": [job("a", "SELECT 1", cron="* * * * *")]}, "either every or cron"),
        ({"jobs": [job("a", "SELECT 1"), job("A", "SELECT 2")]}, "two jobs have the name a"),
        ({"jobs": [{"name": "a", "file": "absent.sql", "as": "robot", "every": "1h"}]}, "absent.sql"),
    ],
)
def test_a_wrong_schedule_keeps_the_server_from_starting(lake, schedule, complaint):
    assert (
        complaint
        in lake.configure(schedule=schedule).run("serve", "--listen", "127.0.0.1:0", status=1).stderr
    )
