"""Jobs that give many results each, handed on one by one while the jobs are still running."""

import queue
import tempfile
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import islice
from multiprocessing.queues import Queue
from typing import Any

from jsrda.parallel.scheduler import JOBS_AHEAD, Job, Result, Scheduler, WarmUp, local_pool, on_one_thread, processes

_FINISHED = None


def relay(
    scheduler: Scheduler, stage: str, work: Callable[[Job], Iterator[Result]], jobs: Sequence[Job], warm_up: WarmUp
) -> Iterator[Result]:
    """In the order of the jobs, on local cores. After Ctrl-C, what later jobs have found still comes out."""
    workers = scheduler.workers_for(jobs)
    with scheduler.progress_bar(stage, jobs) as bar:
        if workers <= 1:
            for results in map(work, jobs):
                yield from iter(partial(on_one_thread, next, results, _FINISHED), _FINISHED)
                bar.update()
            return
        on_one_thread(warm_up or (lambda: None))
        channel = processes().Queue()
        arrived: dict[int, deque[Any]] = defaultdict(deque)
        try:
            with (
                tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
                local_pool(workers, partial(_send, channel, folder, work)) as submit,
            ):
                submitted = map(submit, enumerate(jobs))
                running: deque[Future[None]] = deque()
                for turn in range(len(jobs)):
                    running.extend(islice(submitted, JOBS_AHEAD - len(running)))
                    yield from iter(partial(_next_of, turn, running.popleft(), channel, arrived), _FINISHED)
                    del arrived[turn]
                    bar.update()
        except KeyboardInterrupt:
            yield from (result for turn in sorted(arrived) for result in arrived[turn] if result is not _FINISHED)
            raise


def _send(channel: Queue, folder: str, work: Callable[[Job], Iterator[Result]], numbered: tuple[int, Job]) -> None:
    tempfile.tempdir = folder  # a worker that is killed cannot remove its own files
    turn, job = numbered
    for result in work(job):
        channel.put((turn, result))
    channel.put((turn, _FINISHED))


def _next_of(turn: int, job: Future[None], channel: Queue, arrived: dict[int, deque[Any]]) -> Any:
    while not arrived[turn]:
        if job.done():
            job.result()  # raises if it failed, or if its worker died
        try:
            sender, result = channel.get(timeout=0.2)
        except queue.Empty:
            continue
        arrived[sender].append(result)
    return arrived[turn].popleft()
