"""`jsrda run` and `jsrda fit` for Python."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jsrda.config.files import load_config
from jsrda.experiment.models import fit_model
from jsrda.experiment.runner import Experiment
from jsrda.inference.model import Model
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Study
from jsrda.report import check_report, write_report
from jsrda.store.cache import DEFAULT_FOLDER

ConfigSource = str | Path | Mapping[str, Any]


def run(
    config: ConfigSource,
    *,
    data: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    cache: str | Path = DEFAULT_FOLDER,
    jobs: int | None = None,
) -> Study:
    """Run a config file, preset or dict. `settings` maps dotted keys to values; with `out`, write the report there."""
    loaded = load_config(config, data, (settings or {}).items())
    if out is not None:
        check_report(Path(out), len(loaded.grids))
    study = Experiment(loaded, cache, Scheduler(jobs)).evaluate()
    if out is not None:
        write_report(study, Path(out))
    _warn_of(study.failed)
    return study


def fit(
    config: ConfigSource,
    *,
    task: str | None = None,
    method: Any = None,
    events: bool = False,
    data: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    cache: str | Path = DEFAULT_FOLDER,
    jobs: int | None = None,
) -> Model:
    """Train one method on everything: by default the config's first method, on its only task.

    With `events`, the model also learns where actions start and end.
    """
    changes = [*(settings or {}).items(), *([("events", True)] if events else [])]
    experiment = Experiment(load_config(config, data, changes), cache, Scheduler(jobs))
    model = fit_model(experiment, task, method)
    _warn_of(experiment.corpus().failed)
    return model


def _warn_of(failed: Mapping[str, str]) -> None:
    for cause in failed.values():
        warnings.warn(f"left out: {cause}", stacklevel=3)
