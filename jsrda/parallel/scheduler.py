"""Running independent jobs in this process, on local cores or on a Dask cluster."""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence, Sized
from concurrent.futures import CancelledError, Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from multiprocessing.context import BaseContext
from numbers import Integral
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from jsrda.errors import InputError
from jsrda.parallel.memory import memory_limit

log = logging.getLogger(__name__)
tqdm.monitor_interval = 0  # its watcher thread would make forking unsafe

Job = TypeVar("Job")
Result = TypeVar("Result")
WarmUp = Callable[[], object] | None

JOBS_AHEAD = 512  # keeps a large cluster busy without pickling a whole run at once
_USUAL_CLUSTER_WORKERS = 32  # they may still be joining, so they cannot be counted
_MOST_WINDOWS_WORKERS = 61  # ProcessPoolExecutor refuses more there
_ACCELERATE_THREADS = "VECLIB_MAXIMUM_THREADS"
_controllers: dict[int, ThreadpoolController] = {}
_work: list[Callable[[Any], Any]] = []  # a worker gets its function once: it may hold a whole model


def on_one_thread(work: Callable[..., Result], *arguments: Any) -> Result:
    """One BLAS thread per job: workers don't oversubscribe the cores, and sums round alike for any --jobs."""
    loaded = len(sys.modules)  # looking for libraries is slow, and only an import can add one
    if loaded not in _controllers:
        _controllers[loaded] = ThreadpoolController()
    with _controllers[loaded].limit(limits=1):
        try:
            return work(*arguments)
        except SystemError as error:
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):  # numba reports it so, if it comes while a kernel returns arrays
                raise cause from None
            raise


@dataclass(frozen=True)
class Scheduler:
    jobs: int | None = None  # None: the cores that this process may use
    address: str | None = None  # of a dask.distributed scheduler
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs >= 1):
            raise InputError(f"jobs: give a number of processes from 1, or None for all cores, not {self.jobs!r}")

    def map(
        self,
        stage: str,
        work: Callable[[Job], Result],
        jobs: Sequence[Job],
        cached: int | None = None,
        warm_up: WarmUp = None,
        computed: int | None = None,
    ) -> list[Result]:
        """All results. With `cached`, the number of items that were spared, the stage is logged.

        A job counts as one item, unless `computed` gives their number.
        """
        started = time.perf_counter()
        results = list(self.stream(stage, work, jobs, warm_up))
        if cached is not None:
            seconds = time.perf_counter() - started
            log.info("%s: %d computed, %d cached, %.1f s", stage, computed or len(jobs), cached, seconds)
        return results

    def stream(
        self,
        stage: str,
        work: Callable[[Job], Result],
        jobs: Sequence[Job],
        warm_up: WarmUp = None,
        ahead: int = JOBS_AHEAD,
    ) -> Generator[Result, None, None]:
        """Results in the order of the jobs. `warm_up` runs first and once, so that one process compiles for all."""
        if not jobs:
            return
        workers = self.workers_for(jobs)
        with self.progress_bar(stage, jobs) as bar:
            if self.address:
                with _cluster(self.address) as executor:
                    if warm_up:
                        executor.submit(on_one_thread, warm_up).result()
                    yield from _in_order(partial(executor.submit, on_one_thread, work), jobs, bar.update, ahead)
            elif workers == 1:
                for job in jobs:
                    yield on_one_thread(work, job)
                    bar.update()
            else:
                on_one_thread(warm_up or (lambda: None))
                with local_pool(workers, work) as submit:
                    yield from _in_order(submit, jobs, bar.update, ahead)

    def able_to_carry(self, payload: object) -> "Scheduler":
        """This one, or a single process if local workers could not be sent the payload, such as a notebook's class."""
        try:
            sendable = b"__main__" not in pickle.dumps(payload) or processes().get_start_method() == "fork"
        except (pickle.PicklingError, AttributeError, TypeError):
            sendable = False
        return self if sendable or self.address else replace(self, jobs=1)

    def within_memory(self, least_bytes: int) -> "Scheduler":
        """With no more local workers than fit, if each job needs that much and may well need twice as much."""
        fitting = max(1, memory_limit() / max(2 * least_bytes, 1))
        return self if self.address else replace(self, jobs=int(min(self.cores, fitting)))

    @property
    def cores(self) -> int:
        return self.jobs or _usable_cores()

    def for_each_of(self, count: int) -> "Scheduler":
        """The cores that are left for the parts of each of so many jobs."""
        return Scheduler(self.jobs if count <= 1 else max(1, self.cores // count))

    def workers_for(self, jobs: Sized) -> int:
        workers = min(self.cores, len(jobs)) if len(jobs) > 1 else len(jobs)
        return min(workers, _MOST_WINDOWS_WORKERS) if sys.platform == "win32" else workers

    def largest_batch(self, items: Sized) -> int:
        """How many may make one job, so that each worker still gets several jobs and none waits long for the last."""
        workers = _USUAL_CLUSTER_WORKERS if self.address else self.workers_for(items)
        return max(1, len(items) // (4 * workers) if workers > 1 else len(items))

    def progress_bar(self, stage: str, jobs: Sized) -> tqdm:
        return tqdm(desc=stage, total=len(jobs), unit="job", leave=False, disable=None if self.progress else True)


ONE_CORE = Scheduler(1)


def processes() -> BaseContext:
    # A forked worker starts at once, with the kernels loaded. Elsewhere than on Linux, forking is unsafe.
    return multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def _usable_cores() -> int:
    from joblib import cpu_count  # honours affinity and container quotas

    return cpu_count()


def _in_order(
    submit: Callable[[Job], Future[Result]], jobs: Sequence[Job], tick: Callable[[], object], ahead: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    waiting = iter(jobs)
    while True:
        running.extend(map(submit, islice(waiting, ahead - len(running))))
        if not running:
            return
        yield running.popleft().result()
        tick()


@contextmanager
def local_pool(workers: int, work: Callable[[Any], Any]) -> Iterator[Callable[[Any], Future[Any]]]:
    """Gives the function that submits a job."""
    others = set(multiprocessing.active_children())
    with (
        _one_accelerate_thread(),
        _no_opencv_threads(),
        ProcessPoolExecutor(workers, processes(), _start_worker, (work,)) as executor,
    ):
        try:
            yield lambda job: executor.submit(_do, job)
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            if isinstance(error, BrokenProcessPool):
                cause = "a worker process died, perhaps for lack of memory (try fewer --jobs)"
                raise InputError(f"{cause}; finished work is kept, so the same command resumes") from None
            raise


@contextmanager
def _no_opencv_threads() -> Iterator[None]:
    """A forked worker inherits OpenCV's pool without its threads, and would wait for them for ever."""
    import cv2

    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # unlike 0, this ends them
    try:
        yield
    finally:
        cv2.setNumThreads(threads)


@contextmanager
def _one_accelerate_thread() -> Iterator[None]:
    """threadpoolctl cannot reach macOS's BLAS, which reads its limit from the environment that a worker inherits."""
    before = os.environ.get(_ACCELERATE_THREADS)
    os.environ[_ACCELERATE_THREADS] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_ACCELERATE_THREADS, None)
        else:
            os.environ[_ACCELERATE_THREADS] = before


def _do(job: Any) -> Any:
    return on_one_thread(_work[0], job)


def _start_worker(work: Callable[[Any], Any]) -> None:
    """The parent alone handles Ctrl-C, and a worker must not outlive a parent that was killed."""
    _work[:] = [work]  # a worker's own workers inherit its list
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def leave_with_parent() -> None:
        if parent is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: install jsrda with its `cluster` extra") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs a traceback for a lost scheduler
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there ({error})") from None
    with client:
        if not client.nthreads():
            log.info("waiting for a worker to join %s", address)
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise InputError(f"{address}: one job killed several workers, perhaps for lack of memory") from None
        except CancelledError:
            raise InputError(f"{address}: the scheduler went away; the same command resumes") from None
