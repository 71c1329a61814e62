"""`make test-races` means nothing unless parallel workers run the program that it names."""

import os
import subprocess
import sys

from support.lake import REPOSITORY


def test_parallel_workers_run_the_named_program(tmp_path):
    program = tmp_path / "other-tarn"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path / 'ran'}\nexit 1\n")
    program.chmod(0o755)
    test = "tests/cli/test_dictionary_filters.py::test_a_failed_cast_names_its_column"
    options = ["--numprocesses", "1", "--basetemp", tmp_path / "temp", "-p", "no:cacheprovider"]

    subprocess.run(
        [sys.executable, "-m", "pytest", *options, test],
        cwd=REPOSITORY,
        env=os.environ | {"TARN_BINARY": str(program)},
        capture_output=True,
        check=False,
    )

    assert (tmp_path / "ran").exists()
