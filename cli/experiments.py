"""train, eval, run, demo and sweep."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .adapting import run_demo
from .options import Request, experiment_options, finish, out_option, set_option, work_options

if TYPE_CHECKING:
    from jsrda.records import Study


@click.command()
@experiment_options
def train(**given: Any) -> None:
    """Fit every method on every fold, and store the predictions."""
    from jsrda.report import check_predictions, write_predictions

    request = Request(**given).completed()
    check_predictions(request.results)
    study = request.experiment().train()
    write_predictions(study, request.results)
    click.echo(f"Predictions are in {request.results / 'predictions.csv'}; `jsrda eval` scores them.")
    finish(study.failed.values())


@click.command("eval")
@experiment_options
def evaluate(**given: Any) -> None:
    """Score the predictions; write the tables and the report."""
    _run(Request(**given).completed())


@click.command()
@experiment_options
def run(**given: Any) -> None:
    """Extract, train and eval in one go."""
    _run(Request(**given).completed())


@click.command()
@click.option("--thermal", is_flag=True, help="Film thermal scenes, and run REWS on them.")
@click.option("--adapt", is_flag=True, help="Fit on one camera, and adapt to another without labels.")
@set_option
@out_option
@work_options
def demo(thermal: bool, adapt: bool, **given: Any) -> None:
    """Film a synthetic studio, and run on it."""
    if thermal and adapt:
        raise click.UsageError("--thermal and --adapt are two demos; choose one")
    if adapt:
        run_demo(Request(config="demo-adapt", **given))
    else:
        _run(Request(config="demo-thermal" if thermal else "demo", **given))


@click.command()
@click.argument("grid", metavar="KEY=V1,V2,…", nargs=-1, required=True)
@experiment_options
def sweep(grid: tuple[str, ...], **given: Any) -> None:
    """A parameter study: a table and a plot. Several keys make a grid.

    \b
    jsrda sweep jsrda.beta=0.01,0.1,1
    jsrda sweep llc.words=1000,2000 'descriptors=[hog],[hog,hof]'
    """
    from jsrda.config.overrides import parse_assignment

    request = Request(**given).completed()
    axes = dict(parse_assignment(text, as_list=True) for text in grid)
    # A folder of its own, so that a sweep never replaces the tables of the run that it studies.
    out = request.results / re.sub(r"[^\w.-]", "_", "-".join(["sweep", *axes]))
    _publish(request.experiment(("sweeps", [axes]), report_in=out).evaluate(sweeps_only=True), out)


def _run(request: Request) -> None:
    _publish(request.experiment(report_in=request.results).evaluate(), request.results)


def _publish(study: "Study", out: Path) -> None:
    from jsrda.report import format_text, write_report

    click.echo(format_text(study))
    write_report(study, out)
    click.echo(f"Tables are in {out}; open {out / 'report.html'}")
    finish(study.failed.values())
