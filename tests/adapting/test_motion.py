"""The offset is found from footage as cameras really give it."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from jsrda.adapting import motion
from jsrda.adapting.alignment import aligned
from jsrda.adapting.spans import shared_spans
from jsrda.errors import InputError
from jsrda.features.heat.source import Heat
from jsrda.video.saved import SAVED_SUFFIX, save_frames
from jsrda.video.source import TimedFrame
from tests.adapting.test_maths import happenings

FPS, LATE = 25, 4


def filmed(seed, noise=1.0, size=48):
    """A minute of a blob that circles in fits and starts."""
    speeds = ndimage.zoom(happenings(seed, 60), FPS * motion.TICK, order=1)
    angles, (y, x) = np.cumsum(0.03 * speeds)[:, None, None], np.mgrid[:size, :size] / size - 0.5
    blob = np.exp(-((x - 0.2 * np.cos(angles)) ** 2 + (y - 0.2 * np.sin(angles)) ** 2) / 0.01)
    return 100 + 60 * blob + np.random.default_rng(size).normal(0, noise, blob.shape)


def motion_in(frames, times=None):
    times = np.arange(len(frames)) / FPS if times is None else times
    pictures = (TimedFrame(f, t, 1 / FPS) for f, t in zip(np.clip(frames, 0, 255).astype(np.uint8), times, strict=True))
    save_frames(path := Path(f"camera{SAVED_SUFFIX}"), pictures, FPS)
    return motion.motion_of(Heat({}), path, FPS)


def with_a_running_clock(frames):
    frames[:, :4, :12] = np.random.default_rng(0).integers(0, 256, (len(frames), 4, 12))
    return frames


def with_key_frames(frames):
    blotches = np.random.default_rng(0).normal(0, 10, (len(frames) // FPS + 1, *frames.shape[1:]))
    return frames + blotches[np.arange(len(frames)) // FPS]


CAMERAS = {
    "a running clock": lambda seed: with_a_running_clock(filmed(seed)),
    "each frame five times": lambda seed: np.repeat(filmed(seed)[2::5], 5, axis=0),
    "key frames": lambda seed: with_key_frames(filmed(seed)),
    "a coarse, noisy sensor": lambda seed: filmed(seed, noise=8, size=16),
}


@pytest.mark.parametrize("camera", CAMERAS)
def test_only_the_same_happenings_match(camera):
    new = motion_in(CAMERAS[camera](0)[LATE * FPS :])
    found = aligned(motion_in(filmed(0, size=40)[:, ::-1]), new)
    assert found.is_sure and found.offset == pytest.approx(LATE, abs=0.25)
    assert not aligned(motion_in(CAMERAS[camera](1)), new).is_sure


def test_a_pause_holds_no_motion_and_no_span():
    frames = filmed(0)
    seconds = np.arange(len(frames)) / FPS
    paused = motion_in(frames, seconds + 3600 * (seconds > 30))
    assert not paused.amounts[310:36290].any()
    middles = shared_spans([(paused, paused, aligned(paused, paused))], [1.6], 0.5, 100).old.mean(axis=1)
    assert len(middles) > 60 and not ((middles > 30.1) & (middles < 3630)).any()
    with pytest.raises(InputError, match=r"camera.*more than 7 days"):
        motion_in(frames, seconds + 1.7e9 * (seconds > 30))
