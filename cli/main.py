"""The `jsrda` command. Numerical libraries are imported inside the commands, so that help is instant."""

import errno
import logging
import os
import sys
from typing import Any

import click

from jsrda.errors import InputError

from .adapting import adapt
from .clips import extract, show
from .datasets import check, init
from .experiments import demo, evaluate, run, sweep, train
from .housekeeping import cache
from .models import fit
from .options import INTERRUPTED
from .predicting import predict


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly, as `| head` expects
                raise
            place = f"{error.filename}: " if error.filename else ""
            full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            advice = "; make room, and the same command resumes" if full else ""
            raise click.ClickException(f"{place}{error.strerror or error}{advice}") from None
        except MemoryError:
            advice = "if several jobs ran at once, try fewer --jobs, else fewer clips or shorter vectors"
            raise click.ClickException(f"out of memory; {advice}. Finished work is kept") from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Finished work is kept, so the same command resumes.", err=True)
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="jsrda")
def main() -> None:
    """Cross-view and thermal action recognition, from video to accuracy tables. Start with `jsrda demo`."""
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")  # macOS's BLAS reads its limit once, when NumPy is imported
    logger = logging.getLogger("jsrda")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO)


for command in (demo, init, check, run, extract, train, evaluate, sweep, fit, adapt, predict, show, cache):
    main.add_command(command)
