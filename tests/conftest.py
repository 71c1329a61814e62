import os

# Before PyArrow loads the system's C++ library, which may be too old for this module.
import sqlite3  # noqa: F401
import sys
from pathlib import Path

import pytest

from demo.logs import write_logs
from support.lake import REPOSITORY, TARN, Lake, isolated_environment
from support.minio import running_minio
from support.postgres import running_postgres


def pytest_addoption(parser):
    parser.addoption("--fault-calls", type=int, default=3, help="calls to spoil with each fault; 0 is all")
    parser.addoption("--fault-seed", type=int, default=1, help="chooses those calls")
    parser.addoption("--seconds", type=int, default=10, help="how long the soak and each fuzzer run")


def pytest_configure():
    # The readers that run inside this process must not find a real account either.
    environment = isolated_environment()
    # Parallel workers start from what is left.
    environment |= {"TARN_BINARY": str(TARN), "TARN_TEST_SOURCES": os.environ.get("TARN_TEST_SOURCES", "")}
    os.environ.clear()
    os.environ.update(environment)
    # MinIO and PostgreSQL are installed beside the interpreter that the virtual environment was made from.
    os.environ["PATH"] = f"{Path(sys.base_prefix) / 'bin'}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def lake(tmp_path):
    """A new lake on disk."""
    return Lake(tmp_path / "lake")


@pytest.fixture(scope="session")
def corpus():
    """The folder of real public logs, which is not part of this repository."""
    folder = REPOSITORY.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the corpus of real logs is not at ../shared/corpus")
    return folder


@pytest.fixture(scope="session")
def demo_logs(tmp_path_factory):
    """The demo's logs: a folder for each source, holding one file for each of 24 hours."""
    folder = tmp_path_factory.mktemp("demo-logs")
    write_logs(folder)
    return folder


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with running_minio(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session", params=["disk", "s3"])
def new_lake(request, tmp_path_factory):
    """Makes new lakes. A test that uses it runs twice: with tables on disk, and on MinIO."""
    make = request.getfixturevalue("minio").new_lake if request.param == "s3" else Lake
    return lambda: make(tmp_path_factory.mktemp("lake"))
