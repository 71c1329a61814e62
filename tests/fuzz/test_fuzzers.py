"""Runs each coverage-guided fuzzer for a while. What they learn is kept in build/fuzz for the next run."""

import hashlib
import re
import subprocess

import pytest

from fuzz.seeds import SEEDS
from support.lake import TARN, isolated_environment

pytestmark = pytest.mark.fuzz


@pytest.mark.parametrize("name", SEEDS)
def test_no_input_does_harm(name, tmp_path, pytestconfig):
    corpus = TARN.parent / "fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = tmp_path / "seeds"
    seeds.mkdir()
    for seed in SEEDS[name](tmp_path):
        (seeds / hashlib.sha256(seed).hexdigest()).write_bytes(seed)
    command = [TARN.parent / f"fuzz_{name}", corpus, seeds, f"-artifact_prefix={corpus}-", "-timeout=20"]
    command += [
        f"-max_total_time={pytestconfig.getoption('seconds')}",
        "-max_len=16384",
        "-print_final_stats=1",
    ]
    env = isolated_environment() | {"UBSAN_OPTIONS": "print_stacktrace=1"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-6000:]
    features = [int(count) for count in re.findall(r" ft: (\d+)", done.stderr)]
    print(
        name,
        features[-1],
        "features;",
        re.findall(r"number_of_executed_units: (\d+)", done.stderr)[0],
        "runs",
    )
    assert features[-1] > 100, "its inputs do not reach the code"
