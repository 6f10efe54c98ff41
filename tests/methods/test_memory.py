"""A method whose memory grows with the square of the clips says so before it starts."""

import tracemalloc

import numpy as np
import pytest

from jsrda import InputError
from jsrda.methods import METHODS, base
from jsrda.parallel import scheduler
from tests.experiment.samples import entries, feature_arrays, feature_config, refusal, save

QUICK = {"jsrda": {"ksvd_rounds": 1, "atoms": 20, "dimensions": 20}, "jgsa": {"iterations": 1}}
QUICK |= {"no-da": QUICK["jsrda"], "rews": {"iterations": 1}, "svm": {}, "source-only": {"cost": 1}}


@pytest.mark.parametrize("name", QUICK)
def test_the_estimate_is_below_the_real_need_and_within_a_factor_of_three(name, monkeypatch):
    random, labels = np.random.default_rng(0), np.arange(500) % 5
    rows = (random.normal(size=(5, 8))[np.tile(labels, 2)] + 0.3 * random.normal(size=(1000, 8))).astype(np.float32)
    kind, settings = METHODS[name]
    method = kind(**settings, **QUICK[name])
    takes = np.tile(np.arange(500), 2) if method.uses_pairs else None
    given = rows, np.r_[labels, np.full(500, -1)], np.repeat([0, 1], 500), takes, 1
    method.fit(*given)  # imports and compiling are no part of it
    tracemalloc.start()
    method.fit(*given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    estimate = method.least_memory(500, 500)
    assert peak / 3 < estimate <= peak

    monkeypatch.setattr(base, "memory_limit", lambda: estimate - 1)
    with pytest.raises(InputError, match="GB of memory"):
        method.fit(*given)


def test_a_run_is_refused_before_any_work(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(base, "memory_limit", lambda: 10_000)
    save(feature_config(feature_arrays(actors=8), methods=["bridge", "jsrda"], protocols=["leave-one-actor-out"]))
    assert "jsrda compares every two of its 42 clips" in refusal("run")
    assert not entries("predictions")


def test_fewer_workers_run_where_all_would_not_fit(monkeypatch):
    monkeypatch.setattr(scheduler, "memory_limit", lambda: 1000)
    assert [scheduler.Scheduler(8).within_memory(need).jobs for need in (0, 150, 900)] == [8, 3, 1]
