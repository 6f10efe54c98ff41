"""The studio's videos, from the manifest that it writes."""

from dataclasses import replace
from pathlib import Path

from jsrda.datasets.listing import Finder, Listing
from jsrda.datasets.manifest import read_manifest
from jsrda.datasets.selection import names_in


def read_synthetic(root: Path, _: Finder) -> Listing:
    """A third of the actors are a fixed test side, so that the studio can stand in for a dataset with splits."""
    listing = read_manifest(root / "manifest.csv")
    actors = names_in(listing.clips, "actor")
    tested = actors[-max(1, len(actors) // 3) :]
    listing.clips = [
        replace(clip, splits=(("cross-subject", "test" if clip.actor in tested else "train"),))
        for clip in listing.clips
    ]
    return listing
