"""Runs and measures whole processes."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass

MOST_RUNS = 3
ENOUGH_SECONDS = 8


class BenchmarkError(Exception):
    """A measurement could not be made, or would not mean what its row says."""


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: float


def run(*command: object, environment: Mapping[str, object] | None = None) -> Run:
    words = [str(word) for word in command]
    variables = {**os.environ, **{name: str(value) for name, value in (environment or {}).items()}}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        with subprocess.Popen(words, stdout=output, stderr=errors, env=variables) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if status != 0:
            raise BenchmarkError(f"{' '.join(words[:4])} failed:\n{errors.read()[-2000:]}")
        return Run(output.read(), seconds, usage.ru_maxrss * 1024 / 1e6)


def fastest(*command: object) -> Run:
    """The best of a few runs; a long one is not repeated."""
    runs = [run(*command)]
    while len(runs) < MOST_RUNS and sum(done.seconds for done in runs) < ENOUGH_SECONDS:
        runs.append(run(*command))
    return min(runs, key=lambda done: done.seconds)
