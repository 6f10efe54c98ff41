"""The source `skeleton`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.errors import InputError
from jsrda.features.columns import Columns
from jsrda.features.per_frame.array_source import ArraySource
from jsrda.features.per_frame.measured import Measured, in_half_precision, steady_times
from jsrda.features.skeleton.files import joints_in, read_joints
from jsrda.features.skeleton.gaps import completed, in_long_absence
from jsrda.features.skeleton.rows import COLUMNS, rows_of
from jsrda.features.skeleton.settings import SkeletonSettings
from jsrda.features.skeleton.tracks import Track, track_of
from jsrda.features.skeleton.vertical import Habit, habit_of, leanings_of, up_in, with_y_up
from jsrda.store.registry import storable

SURVEYED_FILES = 100
LONGEST_GAP = 0.5  # seconds without anybody that are filled in


@storable("skeleton")
@dataclass
class Skeleton(ArraySource):
    name = "skeleton"
    revision = 1

    @property
    def columns(self) -> Columns:
        return COLUMNS

    def survey(self, files: Sequence[Path]) -> dict[str, Any]:
        forms, leanings = Counter[str](), []
        for index in np.linspace(0, len(files) - 1, min(len(files), SURVEYED_FILES), dtype=int):
            with suppress(InputError):  # it is reported when it is measured
                if (track := self._track(files[index])).form:
                    forms[track.form] += 1
                    leanings.append(leanings_of(track.poses[track.present]))
        return {"form": max(forms, key=forms.__getitem__, default=None), "habit": habit_of(leanings)._asdict()}

    def measure(self, file: Path, fps: float | None) -> Measured:
        return self._measured(file, self._track(file), fps)

    def check_frame(self, name: Path, number: int, frame: np.ndarray) -> None:
        if frame.squeeze().ndim != 2:
            raise InputError(f"{name}: frame {number} has the shape {frame.shape}, not (joints, 2 to 4 columns)")

    def measure_frames(self, name: Path, frames: np.ndarray, fps: float | None) -> Measured:
        track = track_of(name, joints_in(name, frames), self._settings, self.surveyed.get("form"))
        return self._measured(name, track, fps)

    def _measured(self, file: Path, track: Track, fps: float | None) -> Measured:
        times = steady_times(len(track.poses), fps)
        if not track.form:
            return Measured(np.full(track.poses.shape, np.nan, np.float32), times)
        poses = completed(with_y_up(track.poses, self._up(file, track))).astype(np.float32)
        poses[in_long_absence(track.present, LONGEST_GAP / times[1])] = np.nan
        return Measured(poses, times, track.form)

    def rows(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        return rows_of(values, times)

    def packed(self, rows: np.ndarray) -> np.ndarray:
        return in_half_precision(rows)

    def mismatch(self, file: Path, form: Any) -> InputError | None:
        """A file that shows nobody has no form."""
        return None if None in (form, self.form) else super().mismatch(file, form)

    @property
    def _settings(self) -> SkeletonSettings:
        return SkeletonSettings(**{key: item for key, item in self.section.items() if key != "surveyed"})

    def _track(self, file: Path) -> Track:
        settings = self._settings
        return track_of(file, read_joints(file, reorder=settings.reorder), settings, self.surveyed.get("form"))

    def _up(self, file: Path, track: Track) -> str:
        if stated := self._settings.up:
            if stated.endswith("z") and not np.nan_to_num(track.poses[..., 2]).any():
                raise InputError(f"{file}: `skeleton.up` is {stated}, but the joints have only x and y")
            return stated
        leanings = leanings_of(track.poses[track.present])
        return up_in(leanings, Habit(**self.surveyed["habit"]) if self.surveyed else habit_of([leanings]))
