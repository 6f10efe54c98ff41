"""cache."""

from pathlib import Path

import click

from .options import cache_option


@click.command()
@click.argument("kinds", metavar="[KIND]…", nargs=-1)
@click.option("--clear", is_flag=True, help="Delete these kinds of entry, or all. Other files are never touched.")
@cache_option
def cache(kinds: tuple[str, ...], clear: bool, cache: Path | None) -> None:
    """Show the cache's size by kind of entry, or clear it."""
    from jsrda.errors import InputError
    from jsrda.experiment import cleanup
    from jsrda.store.cache import DEFAULT_FOLDER, Cache

    for kind in set(kinds) - set(cleanup.KINDS):
        from jsrda.settings import unknown

        raise InputError(unknown("kind", kind, cleanup.KINDS))
    store = Cache((cache or DEFAULT_FOLDER).absolute())
    click.echo(f"{'Deleted from' if clear else 'In'} {store.folder}:")
    for kind in kinds or cleanup.KINDS:
        sizes = [path.stat().st_size for path in cleanup.files_of(store, kind)]
        if clear:
            cleanup.clear(store, kind)
        click.echo(f"  {kind:<13}{len(sizes):>9,} files{sum(sizes) / 1e6:>11,.1f} MB")
