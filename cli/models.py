"""fit."""

from pathlib import Path
from typing import Any

import click

from .options import OUT_FILE, Request, dataset_options, finish, work_options


@click.command()
@click.option("--task", help="Such as 'a->b', 'a+b->c' or single.  [default: the config's only task]")
@click.option("--method", help="Such as bridge, jsrda or rews.  [default: the config's first]")
@click.option("--out", "path", type=OUT_FILE, required=True, metavar="MODEL.h5", help="The model file to write.")
@click.option("--events", is_flag=True, help="Also learn where actions start and end, for `predict --events`.")
@dataset_options
@work_options
def fit(task: str | None, method: str | None, path: Path, events: bool, **given: Any) -> None:
    """Train on everything, and save a model for the target camera."""
    from jsrda.experiment.models import fit_model
    from jsrda.store.own_files import MODEL_FILE

    MODEL_FILE.check(path)
    experiment = Request(**given).completed().experiment(*([("events", True)] if events else []), remember=False)
    model = fit_model(experiment, task, method)
    model.save(path)
    click.echo(f"Wrote {path}: {type(model.method).__name__} for {model.task}; classes {', '.join(model.classes)}")
    if model.events:
        click.echo(f"It finds events that score over {model.events.detector.threshold_:g}.")
    for advice in dict.fromkeys(filter(None, (source.advice() for source in model.sources))):
        click.echo(advice, err=True)
    finish(experiment.corpus().failed.values())
