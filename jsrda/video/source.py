"""What every kind of footage provides, and the checks that they share."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

import av
import cv2
import numpy as np

from jsrda.errors import InputError

DEFAULT_FPS = 25.0  # for footage that states no rate
MAX_SIDE = 8192
MAX_PIXELS = 8192 * 4608  # 8K video
BLOCK_BYTES = 4 << 20


class Damaged(InputError):
    """Part of the footage is lost. It is raised after every frame that does decode has been yielded."""


class TimedFrame(NamedTuple):
    pixels: np.ndarray
    time: float  # seconds from the first frame of the file
    duration: float  # seconds until the next frame, or for the last one until the footage ends


class PictureBlock(NamedTuple):
    """Consecutive frames, at least one, with their times and durations as in TimedFrame."""

    pixels: np.ndarray  # (n, H, W) or BGR (n, H, W, 3)
    times: np.ndarray  # (n,)
    durations: np.ndarray  # (n,)


class Footage(Protocol):
    """A range runs from `start` to `end` inclusive. Live footage has none."""

    fps: float
    states_rate: bool
    anamorphic: bool

    def pictures(self, start: int, end: int | None) -> Iterator[TimedFrame]:
        """Upright pictures of one size, (H, W) or BGR (H, W, 3)."""


class StoredFootage(Footage, Protocol):
    """Footage that can be read again and again."""

    def spans(self, start: int, end: int | None) -> Iterator[tuple[float, float]]:
        """The time and duration of each frame."""


@runtime_checkable
class BlockFootage(Protocol):
    """Footage that reads many frames at once more quickly than one by one."""

    def blocks(self, start: int, end: int | None) -> Iterator[PictureBlock]:
        """The frames of `pictures`, in blocks of about BLOCK_BYTES at most, or of one frame."""


def check_size(path: Path, width: int, height: int) -> None:
    limit = f"{MAX_SIDE} pixels a side and {MAX_PIXELS / 1e6:.1f} megapixels"
    if width == 0 or height == 0:  # FFmpeg reports no size for frames that it was told not to allocate
        raise InputError(f"{path}: the header is damaged, or its frames are over the limit of {limit}")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(f"{path}: frames of {width}×{height} are over the limit of {limit}")


def check_range(path: Path, start: int, end: int | None, count: int) -> None:
    if count == 0:
        raise InputError(f"{path}: it holds no frames")
    last = start if end is None else end
    if last >= count:
        raise InputError(f"{path}: frame {last} is past the end (the frames are 0 to {count - 1})")


def check_file(path: Path) -> None:
    """Refuse what is empty, and pipes and devices, whose reading may never end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path}: not a regular file")
    if status.st_size == 0:
        raise InputError(f"{path}: the file is empty")


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Turn the errors of the file system and the decoders into one line that names the file."""
    try:
        yield
    except av.FFmpegError as error:
        raise Damaged(f"{path}: the file is corrupt or cannot be decoded ({error.strerror})") from None
    except cv2.error as error:
        raise Damaged(f"{path}: the file is corrupt or cannot be decoded ({error.err})") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
