"""adapt, and its demo."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from jsrda.errors import InputError

from .options import OUT_FILE, PATH, Request, finish, fps_option, jobs_option

if TYPE_CHECKING:
    from jsrda.adapting.adaptation import Adaptation


@click.command()
@click.argument("path", metavar="MODEL.h5", type=PATH)
@click.option(
    "--pair",
    "pairs",
    type=(PATH, PATH),
    multiple=True,
    required=True,
    metavar="OLD NEW",
    help="Uncut recordings of the same happenings, by the model's camera and the new one; repeatable.",
)
@click.option("--out", type=OUT_FILE, required=True, metavar="NEW_MODEL.h5", help="The model file to write.")
@fps_option
@jobs_option
def adapt(path: Path, pairs: tuple[tuple[Path, Path], ...], out: Path, fps: float | None, jobs: int | None) -> None:
    """Carry a model to a new camera, without any labels. --fps is the new camera's."""
    from jsrda.adapting.adaptation import adapted
    from jsrda.inference.model import Model
    from jsrda.parallel.scheduler import Scheduler
    from jsrda.store.own_files import MODEL_FILE

    model = Model.load(path)
    if MODEL_FILE.check(out).exists() and out.samefile(path):
        raise InputError(f"{out}: that is the old camera's model; give the new one another name")
    adaptation = adapted(model, pairs, fps, Scheduler(jobs, progress=True))
    adaptation.model.save(out)
    _describe(adaptation)
    click.echo(f"Wrote {out}")
    finish(adaptation.damage)


def run_demo(request: Request) -> None:
    from jsrda.experiment.adapting_demo import adapting_demo
    from jsrda.store.own_files import MODEL_FILE

    old, new = (MODEL_FILE.check(request.results / name) for name in ("old.h5", "new.h5"))
    demo = adapting_demo(request.experiment(remember=False))
    demo.model.save(old)
    demo.adaptation.model.save(new)
    _describe(demo.adaptation)
    click.echo("\nAccuracy on other people, in synthetic video:")
    for what, percent in demo.accuracies.items():
        click.echo(f"  {what:<38}{percent:5.1f}%")
    click.echo(f"\nWrote {old} and {new}")


def _describe(adaptation: "Adaptation") -> None:
    for match in adaptation.matches:
        offset, drift = match.alignment.offset, match.alignment.drift
        when = "with" if abs(offset) < 0.05 else f"{abs(offset):.1f} s {'after' if offset > 0 else 'before'}"
        clock = f"; its clock {'loses' if drift > 0 else 'gains'} {abs(drift) * 3600:.1f} s an hour" if drift else ""
        click.echo(f"{match.new} starts {when} {match.old}, and they share {match.shared_seconds:,.0f} s{clock}.")
    if labels := adaptation.agreement:
        click.echo(
            f"On held-out time the cameras now agree on {labels.after:.0%} of the clear windows; "
            f"before, on {labels.before:.0%}."
        )
    if steps := adaptation.step_similarity:
        click.echo(f"For events, their steps now have a similarity of {steps.after:.2f}; before, {steps.before:.2f}.")
