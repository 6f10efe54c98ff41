"""The options that commands share, and how they choose a config."""

import json
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import InitVar, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from jsrda.atomic import replacing
from jsrda.errors import InputError

if TYPE_CHECKING:
    from jsrda.experiment.runner import Experiment

LOCAL_CONFIG = "jsrda.yaml"
LAST_USED = Path(".jsrda/last-used.json")
SOME_CLIPS_FAILED = 3  # click uses 1 for errors and 2 for usage
INTERRUPTED = 130

PATH = click.Path(path_type=Path)
OUT_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

config_option = click.option("--config", metavar="FILE", help="A config file, or a preset such as ixmas.yaml.")
data_option = click.option("--data", metavar="PATH", help="The dataset, or `synthetic` for a studio with its cameras.")
set_option = click.option("--set", "changes", metavar="KEY=YAML", multiple=True, help="Change a setting; repeatable.")
fps_option = click.option(
    "--fps",
    type=click.FloatRange(0.001, 100_000),
    metavar="N",
    help="The rate of footage that states none, such as stacks.",
)
boxes_option = click.option("--boxes", type=PATH, help="Person boxes: a file, or a folder with one for each clip.")
out_option = click.option("--out", type=FOLDER, help="The folder for results.  [default: runs/CONFIG]")
cache_option = click.option("--cache", type=FOLDER, help="The folder for reusable work.  [default: .jsrda/cache]")
jobs_option = click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes.  [default: all cores]")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask scheduler.")


def options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


dataset_options = options(config_option, data_option, fps_option, set_option)
work_options = options(cache_option, jobs_option, scheduler_option)
experiment_options = options(dataset_options, out_option, work_options)


@dataclass(frozen=True)
class Request:
    """What the command line asks for."""

    config: str | None = None
    data: str | None = None
    changes: tuple[str, ...] = ()
    out: Path | None = None
    cache: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    fps: InitVar[float | None] = None

    def __post_init__(self, fps: float | None) -> None:
        if fps is not None:
            object.__setattr__(self, "changes", (*self.changes, f"dataset.fps={fps!r}"))

    @property
    def results(self) -> Path:
        return self.out or Path("runs", Path(str(self.config)).stem)

    def completed(self) -> "Request":
        """Without --config: ./jsrda.yaml, else the config last used here, with the options that it was used with."""
        if self.config is not None:
            return self
        if Path(LOCAL_CONFIG).is_file():
            return replace(self, config=LOCAL_CONFIG)
        try:
            last = json.loads(LAST_USED.read_bytes())
            request = replace(
                self,
                config=last["config"],
                data=self.data or last["data"],
                changes=tuple(dict.fromkeys(reversed([*last["changes"], *self.changes])))[::-1],
                out=self.out or (last["out"] and Path(last["out"])),
                cache=self.cache or (last["cache"] and Path(last["cache"])),
            )
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError("no config: pass --config FILE, or write ./jsrda.yaml with `jsrda init DIR`") from None
        click.echo(f"Using the config last used here: {request}", err=True)
        return request

    def experiment(self, *more: tuple[str, Any], remember: bool = True, report_in: Path | None = None) -> "Experiment":
        """`report_in` is checked first: opening a synthetic dataset already films it."""
        from jsrda.config.files import load_config
        from jsrda.config.overrides import parse_assignment
        from jsrda.experiment.runner import Experiment
        from jsrda.parallel.scheduler import Scheduler
        from jsrda.store.cache import DEFAULT_FOLDER

        config = load_config(str(self.config), self.data, [*map(parse_assignment, self.changes), *more])
        if report_in:
            from jsrda.report import check_report

            check_report(report_in, len(config.grids))
        scheduler = Scheduler(self.jobs, self.scheduler, progress=True)
        experiment = Experiment(config, self.cache or DEFAULT_FOLDER, scheduler)
        experiment.corpus()  # a request with a wrong folder is not worth remembering
        if remember:
            kept = {key: getattr(self, key) for key in ("config", "data", "changes", "out", "cache")}
            with suppress(OSError), replacing(LAST_USED) as partial:  # the working folder may be read-only
                partial.write_text(json.dumps({"format_version": 1, **kept}, default=str))
        return experiment

    def __str__(self) -> str:
        given: list[tuple[str, object]] = [("--config", self.config), ("--data", self.data)]
        given += [*(("--set", change) for change in self.changes), ("--out", self.out), ("--cache", self.cache)]
        return shlex.join(str(word) for flag, value in given if value for word in (flag, value))


def finish(failures: Iterable[str]) -> None:
    """List the clips that could not be read, and say so in the exit status."""
    if causes := list(failures):
        list_failures(causes)
        raise click.exceptions.Exit(SOME_CLIPS_FAILED)


def list_failures(causes: list[str]) -> None:
    if causes:
        click.echo(f"\nError: {len(causes)} {'clip' if len(causes) == 1 else 'clips'} could not be read:", err=True)
    for cause in causes:
        click.echo(f"  {cause}", err=True)
