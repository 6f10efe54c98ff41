"""Timing the `jsrda` command, with all its workers. Needs Linux."""

import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float  # resident, in the largest process
    log: str


def run_command(
    *arguments: object,
    folder: Path,
    program: str | None = None,
    most_bytes: int | None = None,
    piped: Path | None = None,
) -> Usage:
    """Through a small go-between, this file: a process inherits the peak memory of the one that starts it."""
    command = [program or str(Path(sys.executable).with_name("jsrda")), *map(str, arguments)]
    limit = partial(resource.setrlimit, resource.RLIMIT_AS, (most_bytes, most_bytes)) if most_bytes else None
    given = piped.read_bytes() if piped else b""
    between = [sys.executable, "-P", __file__]
    done = subprocess.run([*between, *command], cwd=folder, input=given, capture_output=True, preexec_fn=limit)
    log = done.stderr.decode()
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{log}")
    wall, cpu, peak = map(float, done.stdout.split())
    return Usage(wall, cpu, peak, log)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed release never compiles its sources as it starts
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)
    sys.exit(status)
