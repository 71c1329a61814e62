"""Stops or kills tarn at chosen moments."""

import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.lake import Lake
from support.upkeep import TableFolder, open_catalog


@contextmanager
def running(lake: Lake, *args: str | Path) -> Iterator[subprocess.Popen[str]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(lake.command(*args), env=lake.env, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def stopped_before_commit(folder: TableFolder, *args: str | Path) -> Iterator[subprocess.Popen[str]]:
    """Runs tarn until it has written all that its first commit to the table needs, and stops it there."""
    lake, before = folder.lake, folder.files()
    with open_catalog(lake) as execute:
        # The catalog cannot be locked until the start is audited. A commit that is quicker than that loses.
        execute("CREATE TRIGGER lose BEFORE UPDATE ON tables BEGIN SELECT RAISE(IGNORE); END")
        audited = execute("SELECT max(sequence) FROM audit")
        with running(lake, *args) as process:
            while execute("SELECT max(sequence) FROM audit") == audited:
                assert process.poll() is None, process.communicate()
            execute("BEGIN IMMEDIATE")
            execute("DROP TRIGGER lose")
            # One that has lost is about to remove its files.
            earlier: set[str] = set()
            while not earlier & (
                written := {f for f in folder.files() - before if f.endswith(".metadata.json")}
            ):
                assert process.poll() is None, process.communicate()
                earlier = written
                time.sleep(0.1)
            process.send_signal(signal.SIGSTOP)
            while Path(f"/proc/{process.pid}/stat").read_text().rsplit(") ", 1)[1][0] != "T":
                time.sleep(0.001)
            execute("COMMIT")
            yield process


def writes_of(process: subprocess.Popen[str]) -> int:
    try:
        return int(Path(f"/proc/{process.pid}/io").read_text().split("syscw: ")[1].split()[0])
    except (PermissionError, ProcessLookupError):
        return 0  # It is exiting.


def killed_ever_later(lake: Lake, original: Path, *args: str, step: int = 30) -> Iterator[None]:
    """Restores the lake and kills the command, `step` writes later each time, until it finishes."""
    for writes in range(5, 10_000, step):
        shutil.rmtree(lake.path)
        shutil.copytree(original, lake.path)
        with running(lake, *args) as process:
            while process.poll() is None and writes_of(process) < writes:
                time.sleep(0.0002)
        if process.returncode != -signal.SIGKILL:
            assert process.returncode == 0
            return
        yield


def resume(process: subprocess.Popen[str], status: int = 0) -> str:
    """Lets a stopped process finish, and returns its standard error."""
    process.send_signal(signal.SIGCONT)
    _, stderr = process.communicate()
    assert process.returncode == status, stderr
    return stderr
