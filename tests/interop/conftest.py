from random import Random

import pytest

from demo.logs import DAY_START
from support.iceberg import read_with_pyiceberg
from support.numbered_logs import api_call_line, write_numbered_logs
from support.spark import running_spark


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with running_spark(tmp_path_factory.mktemp("spark")) as running:
        yield running


@pytest.fixture(params=["pyiceberg", pytest.param("spark", marks=pytest.mark.engines)])
def read(request):
    """`read(lake, table, where)` gives an Arrow table through another implementation of Iceberg."""
    return request.getfixturevalue("spark").read if request.param == "spark" else read_with_pyiceberg


@pytest.fixture(scope="session")
def shop(new_lake, demo_logs):
    """All of the demo's logs, in several commits a table. Tests must not change it."""
    lake = new_lake().configure(ingest={"commit_every": "500KB"})
    for folder in demo_logs.iterdir():
        lake.ingest(folder.name, folder)
    return lake


@pytest.fixture(scope="session")
def busy(new_lake, tmp_path_factory):
    """A lake and its logs, after enough commits for manifests to merge. Tests must not change it."""
    logs = write_numbered_logs(tmp_path_factory.mktemp("logs"), "aws_vpcflow", 130, 20, bad_every=10)
    lake = new_lake().configure(ingest={"commit_every": 1, "threads": 1})
    lake.ingest(logs.source, *logs.files, status=3)
    return lake, logs


@pytest.fixture
def day_of_flows(new_lake, demo_logs):
    """A new lake with the demo's 24 hours of flows, in several commits."""
    lake = new_lake().configure(ingest={"commit_every": "500KB"})
    lake.ingest("aws_vpcflow", demo_logs / "aws_vpcflow")
    return lake


@pytest.fixture(scope="session")
def large_record_log(tmp_path_factory):
    """CloudTrail events of one hour that do not compress, so that their data file is uploaded in parts."""
    rng = Random(1)
    lines = [api_call_line(rng, DAY_START, userAgent=rng.randbytes(100_000).hex()) for _ in range(220)]
    path = tmp_path_factory.mktemp("logs") / "large.json"
    path.write_text("\n".join(lines))
    return path
