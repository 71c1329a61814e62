"""Times one whole process under caps on memory and time."""

import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Caps:
    memory: int
    seconds: float


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_rss: int
    output: str
    failure: str = ""
    errors: str = ""


def measure(command: list[str], folder: Path, caps: Caps) -> Run:
    """Linux counts the caller's own peak memory as the least of a child's, so the caller must stay small."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        failure = _watch(child.pid, start, caps)
        seconds = time.perf_counter() - start
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        stderr.seek(0)
        errors = stderr.read().decode(errors="replace")
        if child.returncode != 0 and not failure:
            message = " ".join(errors.split())
            failure = f"exit status {child.returncode}: {message[:300]}"
        stdout.seek(0)
        return Run(seconds, usage.ru_maxrss * 1024, stdout.read().decode(), failure, errors)


def _watch(pid: int, start: float, caps: Caps) -> str:
    """Returns as soon as the process ends, or with the cap that it passed."""
    waiter = threading.Thread(target=os.waitid, args=(os.P_PID, pid, os.WEXITED | os.WNOWAIT))
    waiter.start()
    try:
        while waiter.is_alive():
            resident = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
            if resident > caps.memory:
                return f"stopped at the memory cap of {caps.memory / 2**30:.1f} GiB"
            if time.perf_counter() - start > caps.seconds:
                return f"stopped at the time cap of {caps.seconds:g} s"
            waiter.join(0.05)
        return ""
    finally:
        # Not Popen.kill(), which would collect the process and lose its resource usage.
        os.kill(pid, signal.SIGKILL)
        waiter.join()
