"""Tarn does its main job outside the checkout: from the archive, from the conda package, and as a library."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.lake import TARN, isolated_environment

PACKAGES = TARN.parent / "package"
TOOLS = Path(sys.base_prefix)


def run(*command, env=None, cwd=None):
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_self_contained(tarn, program, prefix, demo_logs, folder):
    bare = {"PATH": os.defpath, "AWS_EC2_METADATA_DISABLED": "true"}
    loaded = [Path(path).resolve() for path in re.findall(r"=> (.+) \(0x", run("ldd", program, env=bare))]
    outside = {path.name.split(".so")[0] for path in loaded if not path.is_relative_to(prefix)}
    assert outside <= {"libc", "libm", "libdl", "librt", "libpthread", "libresolv", "libanl", "libutil"}
    run(tarn, "ingest", "auto", demo_logs, env=bare, cwd=folder)
    events = run(tarn, "sql", "--format", "csv", "SELECT count(*) FROM aws_cloudtrail", env=bare, cwd=folder)
    assert int(events.split()[1]) > 1000
    run(tarn, "detect", "init", env=bare, cwd=folder)
    assert run(tarn, "detect", "run", "--format", "jsonl", env=bare, cwd=folder).count("rule_id") > 3
    run(tarn, "verify", env=bare, cwd=folder)
    assert "_tarn" in (prefix / "share/bash-completion/completions/tarn").read_text()
    assert (prefix / "share/tarn/tarn.service").exists()


@pytest.mark.package
def test_the_archive_runs_wherever_it_is_unpacked(tmp_path, demo_logs):
    (archive,) = PACKAGES.glob("*.tar.gz")
    run("tar", "-xzf", archive, "-C", tmp_path)
    prefix = next(tmp_path.glob("tarn-*")).rename(tmp_path / "any place")
    (tmp_path / "link").symlink_to(prefix / "bin" / "tarn")
    assert_self_contained(tmp_path / "link", prefix / "libexec" / "tarn", prefix, demo_logs, tmp_path)
    assert not [file for file in (prefix / "lib").iterdir() if bytes(TOOLS) in file.read_bytes()]
    assert list((prefix / "share/doc/tarn/third-party/libduckdb").iterdir())


@pytest.mark.package
def test_the_conda_package_runs_beside_what_it_depends_on(tmp_path, demo_logs):
    (package,) = PACKAGES.glob("*.tar.bz2")
    prefix = tmp_path / "env"
    options = ["--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"]
    run(os.environ["CONDA"], "create", *options, "--file", next(PACKAGES.glob("*.txt")))
    run(os.environ["CONDA"], "install", *options, package)
    assert_self_contained(prefix / "bin" / "tarn", prefix / "bin" / "tarn", prefix, demo_logs, tmp_path)


def test_the_example_builds_against_the_installed_library(tmp_path, demo_logs):
    prefix, build = tmp_path / "installed", tmp_path / "build"
    run("cmake", "--install", TARN.parent, "--prefix", prefix)
    (compiler,) = TOOLS.glob("bin/*-conda-linux-gnu-g++")
    settings = [f"-DCMAKE_PREFIX_PATH={prefix};{TOOLS}", f"-DCMAKE_CXX_COMPILER={compiler}"]
    run("cmake", "-S", prefix / "share/tarn/examples/top_sources", "-B", build, "-G", "Ninja", *settings)
    run("cmake", "--build", build)
    stored, *top = run(build / "top_sources", tmp_path / "lake", demo_logs / "aws_vpcflow").splitlines()

    query = "SELECT count(*) || ' flows stored' FROM aws_vpcflow"
    tarn = [prefix / "bin" / "tarn", "--lake", tmp_path / "lake", "sql", "--format", "csv"]
    assert stored == run(*tarn, query, env=isolated_environment()).splitlines()[1] != "0 flows stored"
    assert len(top) == 5
    shutil.rmtree(prefix)
