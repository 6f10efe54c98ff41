"""What every benchmark shares. Each module beside this one has `run() -> Iterator[Comparison]`."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Comparison:
    work: str
    peer_name: str
    ours: Cost
    peer: Cost
    note: str = ""


def cost(work: Callable[[], object], repeats: int = 3) -> Cost:
    """The least single-threaded CPU time of some runs. A first, untimed run compiles and traces the memory."""
    with threadpool_limits(1):
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        least = min(cpu_seconds(work) for _ in range(repeats))
    return Cost(least, peak / 1e6)


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
