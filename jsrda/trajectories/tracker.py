"""Improved dense trajectories from a stream of frames, in memory that does not grow with its length."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from jsrda.errors import InputError
from jsrda.trajectories.camera import estimate_motion, looks_still, warp_back
from jsrda.trajectories.columns import COLUMNS
from jsrda.trajectories.constants import STEPS, TRAJECTORY_FRAMES
from jsrda.trajectories.pyramid import Pyramid
from jsrda.trajectories.rescaling import Rescaling
from jsrda.trajectories.rows import Batch
from jsrda.trajectories.settings import TrajectorySettings
from jsrda.trajectories.survivors import Survivors
from jsrda.trajectories.text import format_idt
from jsrda.trajectories.tracks import advance_tracks

_DEFAULTS = TrajectorySettings()
_NO_BOXES = np.empty((0, 4))
_HASTE = 5  # frames between two times at which all waiting tracks are finished
_CYCLE = STEPS * _HASTE  # frames after which the kernels' ring of tracks is in the same place


class Tracker:
    """Follows points frame by frame.

    Most tracks are pruned, so histograms wait: a step is described 14 frames later, when every track through it has
    been judged. Rings keep the images and stabilised flows until then.
    """

    def __init__(
        self,
        rescaling: Rescaling,
        settings: TrajectorySettings,
        boxes: Mapping[int, np.ndarray],
        homographies: Sequence[np.ndarray] | np.ndarray | None,
    ) -> None:
        self._rescaling, self._settings, self._boxes, self._homographies = rescaling, settings, boxes, homographies
        self._pyramid = pyramid = Pyramid(rescaling.width, rescaling.height)
        self._warped, *self._images = pyramid.new_images(1 + TRAJECTORY_FRAMES)
        self._spare_flow, *self._flows = pyramid.new_flows(1 + STEPS)
        self._history = np.empty((STEPS, TRAJECTORY_FRAMES, pyramid.cells, 4), np.float32)
        self._counts = np.zeros((STEPS, len(pyramid.levels)), np.int64)
        self._survivors = Survivors(rescaling.size, rescaling.zoom)
        self._origin = 0  # the frame from which the kernels count

    def run(self, frames: Iterable[np.ndarray]) -> Iterator[tuple[int, Batch]]:
        """Each frame's number from 1 on, with the tracks that end there, if any."""
        number = 0
        for number, frame in enumerate(frames):
            self.follow(frame, number)
            if number >= STEPS:
                yield number - STEPS + 1, self.describe(number - STEPS + 1)
        if number >= STEPS:
            for late in range(number - STEPS + 2, number + 1):
                yield late, self.describe(late)

    def run_eagerly(self, frames: Iterable[np.ndarray]) -> Iterator[tuple[int, Batch]]:
        """The same, at most four frames late instead of 14, since steps are described again for later tracks.

        It can run for ever: FRAME, which single precision could not hold for long, starts again every so often.
        """
        number = said = 0
        for number, frame in enumerate(frames):
            self.follow(frame, number)
            if number < STEPS:
                continue
            for step in range(number - STEPS + 1, number + 1 if number % _HASTE == 0 else number - STEPS + 2):
                batch = self.describe(step)
                if step > said:
                    yield (said := step), batch
            if number - self._origin == 2 * _CYCLE:  # no track is waiting now
                self._origin += _CYCLE
        if number >= STEPS and said < number:
            batches = [(step, self.describe(step)) for step in range(number - STEPS + 2, number + 1)]
            yield from (each for each in batches if each[0] > said)

    def follow(self, frame: np.ndarray, number: int) -> np.ndarray | None:
        """Take frame `number`. Returns the camera motion that was removed, in rescaled pixels."""
        pyramid, images = self._pyramid, self._images[number % TRAJECTORY_FRAMES]
        self._rescaling.frame(frame, number, images.views[0])
        images.fill_from_finest()
        raw = stabilised = self._flows[number % STEPS]
        pyramid.flow_to_next(images, raw)
        motion = self._camera_motion(raw, number) if number else None
        if motion is not None:
            earlier = self._images[(number - 1) % TRAJECTORY_FRAMES]
            warp_back(earlier.buffer, images.buffer, pyramid.levels[0], motion.astype(np.float32), self._warped.buffer)
            stabilised, self._spare_flow = self._spare_flow, raw
            pyramid.flow_to_warped(self._warped, stabilised)
            self._flows[number % STEPS] = stabilised
        pyramid.score(images)
        records = self._survivors.room_for(pyramid.cells)
        tracks = number - self._origin, self._history, self._counts, pyramid.levels
        self._survivors.keep(advance_tracks(*tracks, raw, stabilised, pyramid.scores, pyramid.best_scores, records))
        return motion

    def describe(self, number: int) -> Batch:
        """Describe the step that leads to frame `number`. Returns the tracks that end there."""
        images, flow = self._images[(number - 1) % TRAJECTORY_FRAMES], self._flows[number % STEPS]
        levels, scratch = self._pyramid.levels, self._pyramid.scratch
        return self._survivors.describe(number - self._origin, images.buffer, flow, levels, scratch)

    def _camera_motion(self, flow: np.ndarray, number: int) -> np.ndarray | None:
        if self._homographies is not None:
            if number > len(self._homographies):
                raise InputError(f"{len(self._homographies)} homographies are too few: each frame pair needs one")
            return self._rescaling.homography(self._homographies[number - 1], number)
        if self._settings.camera == "fixed":
            return None
        boxes = self._rescaling.boxes(self._boxes[number], number) if number in self._boxes else _NO_BOXES
        evidence = flow, self._pyramid.scores, self._pyramid.levels[0], self._pyramid.best_scores, boxes
        if self._settings.camera == "moving":
            motion = estimate_motion(*evidence)
            return np.eye(3) if motion is None else motion
        return None if looks_still(*evidence, self._settings.still_threshold) else estimate_motion(*evidence)


def track(
    frames: Iterable[np.ndarray],
    settings: TrajectorySettings = _DEFAULTS,
    boxes: Mapping[int, np.ndarray] | None = None,
    homographies: Sequence[np.ndarray] | np.ndarray | None = None,
) -> Iterator[Batch]:
    """The trajectories of grey uint8 frames (height, width), in output order, as non-empty batches.

    Frames count from 0, and RELATIVE_TIME is left 0. `boxes` maps a frame to the people in it, (k, 4) as left, top,
    right, bottom, which the camera estimate ignores. `homographies[t]` maps frame t to t + 1 and replaces the
    estimate, whatever `settings.camera` says. Both are in original pixels.
    """
    stream = iter(frames)
    first = next(stream, None)
    if first is None:
        return
    if first.ndim != 2:
        raise InputError(f"frames must be grey, of shape (height, width), not {first.shape}")
    tracker = Tracker(Rescaling(first.shape[1], first.shape[0], settings), settings, boxes or {}, homographies)
    yield from (batch for _, batch in tracker.run(chain([first], stream)) if len(batch.rows))


def warm_up() -> None:
    """Compile every kernel, or load it from the disk cache."""
    texture = np.random.default_rng(0).integers(0, 256, (12, 20), np.uint8).repeat(4, axis=0).repeat(4, axis=1)
    frames = [texture[:, shift : shift + 48] for shift in range(TRAJECTORY_FRAMES)]
    for settings in _DEFAULTS, TrajectorySettings(camera="moving"):
        list(track(frames, settings))
    format_idt(np.zeros((1, COLUMNS), np.float32))
