"""The takes of a studio and their files. Listing them imports no numerical library."""

import csv
import uuid
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from jsrda.studio.actions import ACTIONS
from jsrda.studio.settings import StudioSettings


@dataclass(frozen=True)
class StudioTake:
    """One performance, which every camera films. The indices count from 0."""

    action_index: int
    actor_index: int
    repeat: int

    @property
    def label(self) -> str:
        return list(ACTIONS)[self.action_index]

    @property
    def actor(self) -> str:
        return f"actor{self.actor_index + 1:02}"

    @property
    def name(self) -> str:
        return f"{self.label}_{self.actor}_take{self.repeat + 1}"

    def path(self, view: str) -> Path:
        """One camera's file, relative to the studio's folder."""
        return Path(self.label, f"{self.name}_{view}.avi")


def studio_takes(settings: StudioSettings) -> list[StudioTake]:
    counts = settings.actions, settings.actors, settings.takes
    return [StudioTake(*indices) for indices in product(*map(range, counts))]


def film_take(settings: StudioSettings, take: StudioTake, folder: Path) -> None:
    """Write the take's missing videos. Existing files are trusted, so keep one folder per settings and version."""
    missing = [view for view in settings.views if not (folder / take.path(view)).exists()]
    if not missing:
        return
    from jsrda.studio.filming import film, stage
    from jsrda.video import write_video

    scene = stage(settings, take)
    for view in missing:
        write_video(folder / take.path(view), film(settings, take, scene, settings.views.index(view)))


def write_manifest(settings: StudioSettings, folder: Path) -> Path:
    """Write manifest.csv, which lists every clip of the studio."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f".{uuid.uuid4().hex}.partial"
    try:
        with partial.open("w", encoding="utf-8", newline="") as file:
            rows = csv.writer(file, lineterminator="\n")
            rows.writerow(["path", "label", "view", "actor", "take"])
            for take, view in product(studio_takes(settings), settings.views):
                rows.writerow([take.path(view).as_posix(), take.label, view, take.actor, take.name])
        return partial.replace(folder / "manifest.csv")
    finally:
        partial.unlink(missing_ok=True)
