"""What the scheduler does for macOS and Windows, as far as another system can show it."""

import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from jsrda.parallel import scheduler
from jsrda.parallel.scheduler import Scheduler

LIMIT = "VECLIB_MAXIMUM_THREADS"


def pretend(monkeypatch, platform):
    monkeypatch.setattr(scheduler, "sys", SimpleNamespace(platform=platform, modules={}))


@pytest.mark.parametrize("own", [None, "8"])
def test_workers_start_with_one_accelerate_thread_and_the_caller_keeps_its_own(monkeypatch, own):
    pretend(monkeypatch, "darwin")
    monkeypatch.setenv(LIMIT, own) if own else monkeypatch.delenv(LIMIT, raising=False)
    assert Scheduler(jobs=2).map("ask", os.getenv, [LIMIT, LIMIT]) == ["1", "1"]
    assert os.getenv(LIMIT) == own


@pytest.mark.parametrize(("platform", "workers"), [("win32", 61), ("linux", 128)])
def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch, platform, workers):
    pretend(monkeypatch, platform)
    asked = []
    monkeypatch.setattr(
        scheduler, "ProcessPoolExecutor", lambda count, *_: asked.append(count) or ThreadPoolExecutor(1)
    )
    monkeypatch.setattr(scheduler, "_work", [abs])
    Scheduler(jobs=128).map("count", abs, range(200))
    assert asked == [workers]
