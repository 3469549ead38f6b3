"""The time and peak memory of whole processes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Any

from weka_compact.errors import WekaCompactError


@dataclass(frozen=True)
class Cost:
    """That of the run of median time, and the times of all runs in ascending order."""

    seconds: float
    megabytes: float
    cpu_seconds: float
    times: tuple[float, ...]

    def spread(self) -> str:
        return f"{self.times[0]:.2f}-{self.times[-1]:.2f}" if len(self.times) > 1 else "one run"


def python(*arguments: object) -> list[str]:
    return [sys.executable, "-m", *map(str, arguments)]


def in_turns(commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    """The commands take turns, so that a slow spell of the machine falls on them all."""
    rounds = [{name: _measure(command) for name, command in commands.items()} for _ in range(runs)]
    costs = {}
    for name in commands:
        measured = sorted(turn[name] for turn in rounds)
        costs[name] = Cost(*measured[runs // 2], tuple(seconds for seconds, *_ in measured))
    return costs


def once(command: list[str]) -> Cost:
    return in_turns({"": command}, 1)[""]


def answer(command: list[str]) -> Any:
    """The JSON that a command prints."""
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise WekaCompactError(f"`{' '.join(command)}` failed.")
    return json.loads(done.stdout)


def _measure(command: list[str]) -> tuple[float, float, float]:
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        # Held to the end: a discarded Popen reaps a quick child before `wait4` can.
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            log.seek(0)
            raise WekaCompactError(f"`{' '.join(command)}` failed: {log.read()}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return seconds, megabytes, usage.ru_utime + usage.ru_stime
