"""The source `skeleton`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.errors import InputError
from jsrda.features.columns import Columns
from jsrda.features.per_frame.array_source import ArraySource, Mapped
from jsrda.features.per_frame.measured import Measured, in_half_precision, steady_times
from jsrda.features.per_frame.spooled import joined
from jsrda.features.skeleton.files import joints_in, open_joints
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
                if (track := self._track(files[index], self._open(files[index]))).form:
                    forms[track.form] += 1
                    leanings.append(leanings_of(track.shown))
        return {"form": max(forms, key=forms.__getitem__, default=None), "habit": habit_of(leanings)._asdict()}

    def measure(self, file: Path, fps: float | None) -> Measured:
        return self._measured(file, self._open(file), fps)

    def check_frame(self, name: Path, number: int, frame: np.ndarray) -> None:
        if frame.squeeze().ndim != 2:
            raise InputError(f"{name}: frame {number} has the shape {frame.shape}, not (joints, 2 to 4 columns)")

    def measure_frames(self, name: Path, frames: np.ndarray, fps: float | None) -> Measured:
        return self._measured(name, lambda: joints_in(name, frames), fps)

    def _measured(self, file: Path, mapped: Mapped, fps: float | None) -> Measured:
        track = self._track(file, mapped)
        times, up = steady_times(len(track.present), fps), self._up(file, track) if track.form else None
        absent = in_long_absence(track.present, LONGEST_GAP / times[1])

        def upright() -> Iterator[np.ndarray]:
            first = 0
            for piece in track.poses:
                poses = (completed(with_y_up(piece, up)) if up else piece).astype(np.float32)
                poses[absent[first : (first := first + len(piece))]] = np.nan
                yield poses

        return Measured(joined(upright()), times, track.form)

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

    def _open(self, file: Path) -> Mapped:
        return open_joints(file, reorder=self._settings.reorder)

    def _track(self, file: Path, mapped: Mapped) -> Track:
        return track_of(file, mapped, self._settings, self.surveyed.get("form"))

    def _up(self, file: Path, track: Track) -> str:
        if stated := self._settings.up:
            if stated.endswith("z") and not np.nan_to_num(track.shown[..., 2]).any():
                raise InputError(f"{file}: `skeleton.up` is {stated}, but the joints have only x and y")
            return stated
        leanings = leanings_of(track.shown)
        return up_in(leanings, Habit(**self.surveyed["habit"]) if self.surveyed else habit_of([leanings]))
