"""init and check."""

import shlex
from pathlib import Path
from typing import Any

import click

from .options import LOCAL_CONFIG, OUT_FILE, PATH, Request, experiment_options, finish
from .startup import quick_imports


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--out", type=OUT_FILE, default=LOCAL_CONFIG, show_default=True, help="The config file to write.")
@click.option(
    "--features",
    "source",
    type=click.Choice(["trajectories", "heat", "skeleton", "arrays"], case_sensitive=False),
    help="What the files hold.  [default: judged by their shapes]",
)
def init(folder: Path, out: Path, source: str | None) -> None:
    """Write a config for a folder of clips, skeletons or arrays, a manifest or a features file."""
    from jsrda.config.first_config import write_first_config

    found, scorable = write_first_config(folder, out, source)
    flag = "" if out == Path(LOCAL_CONFIG) else f" --config {shlex.quote(str(out))}"
    then = "run" if scorable else "fit --out model.h5"
    click.echo(f"{found}\nWrote {out}. Next: `jsrda check{flag}`, then `jsrda {then}{flag}`.")


@click.command()
@click.option("--decode", is_flag=True, help="Also read every frame, to find damaged clips.")
@experiment_options
def check(decode: bool, **given: Any) -> None:
    """List what a dataset holds, what is missing, and which tasks can run."""
    with quick_imports():
        from jsrda.experiment.checking import describe, unreadable_clips

    experiment = Request(**given).completed().experiment()
    click.echo(describe(experiment))
    finish(unreadable_clips(experiment, decode=decode))
