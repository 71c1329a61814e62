"""Runs a command once for each fault at each of its calls, and checks what is left."""

import re
import signal
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from support.faults.sites import Command, DiskSite, Done


@dataclass
class Work:
    command: Command
    # What users can see of the lake, or None if there is none to open.
    observe: Callable[[], object]
    # Whether running it again after it took effect does no harm.
    repeatable: bool = True
    # Asserts what else must hold once it is reported done.
    check_done: Callable[[], None] = lambda: None


def choose(calls: dict[int, str], count: int, rng: Random) -> list[int]:
    """The last call and others of as many sorts as possible, or with a count of 0 all of them."""
    if count == 0 or count >= len(calls):
        return list(calls)
    sorts: dict[str, list[int]] = {}
    for number, call in calls.items():
        sorts.setdefault(re.sub(r"[0-9a-f-]{8,}|\d+", "", call), []).append(number)
    shuffled = [rng.sample(numbers, len(numbers)) for numbers in sorts.values()]
    rng.shuffle(shuffled)
    by_turns = sorted(
        (turn, sort, n) for sort, numbers in enumerate(shuffled) for turn, n in enumerate(numbers)
    )
    return sorted({max(calls), *(number for *_, number in by_turns[: count - 1])})


class Trial:
    def __init__(self, site: DiskSite, work: Work) -> None:
        self.site, self.work = site, work
        site.save()
        self.before = work.observe()
        site.reset()
        self.unharmed, self.calls = site.survey(work.command)
        assert self.unharmed.returncode in (0, 3), self.unharmed.stderr
        self.after = work.observe()
        assert self.after is not None
        work.check_done()
        self.runs = 0
        self.stopped = 0

    def run(self, count: int, rng: Random) -> list[str]:
        """Tries `count` calls for each fault. Returns what went wrong."""
        failures = []
        for fault, calls in self.calls.items():
            for number in choose(calls, count, rng):
                self.site.reset()
                done = self.site.run_spoiled(self.work.command, fault, number)
                try:
                    self._check(done)
                except AssertionError as failure:
                    failures.append(
                        f"{fault} at {number}, {calls[number]}: {failure}\n  {done.stderr}"[:1500]
                    )
        return failures

    def _check(self, done: Done) -> None:
        acknowledged = done.returncode == self.unharmed.returncode
        self.runs += 1
        self.stopped += not acknowledged
        assert acknowledged or done.returncode in (1, -signal.SIGKILL), f"it ended with {done.returncode}"
        assert "[INTERNAL]" not in done.stderr, "the error does not name its cause"
        seen = self.work.observe()
        if acknowledged:
            assert seen == self.after, "it was reported done, and is not"
        else:
            assert seen in (self.before, self.after), "it is partly done"
        if seen is not None:
            self.site.lake.run("verify")
        if acknowledged:
            self.work.check_done()
        if self.work.repeatable or seen != self.after:
            again = self.site.lake.run(*self.work.command, status=None)
            assert again.returncode in (0, self.unharmed.returncode), f"a second run failed: {again.stderr}"
            assert self.work.observe() == self.after, "a second run did not leave what one does"
            if not acknowledged:
                self.work.check_done()
