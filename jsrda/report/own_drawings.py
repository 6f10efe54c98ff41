"""How the pictures and videos of `jsrda show` are told from a user's.

Pictures, and videos of events, carry a mark. Videos of trajectories, and the pictures of release 0.1, are known by two
signs together: the file has none of the tags that cameras and editors leave, and it shows green and red tracks over
grey.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from jsrda.report.drawing import GREEN, RED
from jsrda.report.png import has_mark, leading_chunks
from jsrda.video.writer import gif_ending

TRACKS_MARK, EVENTS_MARK = "trajectories", "events"
EVENTS_COMMENT = f"jsrda {EVENTS_MARK}"

_DEMUXERS = "avi,mov,matroska,gif"  # none of them opens another file or an address
_CODECS = ("mpeg4", "h264", "vp9", "gif")
_MUXER_TAGS = {"major_brand", "minor_version", "compatible_brands", "language", "handler_name", "vendor_id", "duration"}
# From (R - G, B - G), which is 0 for every grey, to the shares of green and red ink in a pixel.
_TO_INKS = np.linalg.inv([[red - green, blue - green] for red, green, blue in (GREEN, RED)]).astype(np.float32)
_LOSSLESS, _COMPRESSED = 0.06, 0.15  # how far those shares may stray
_INKED = 0.3  # a share that no compression makes of grey
_STRAY_PIXELS = 0.05  # of a compressed frame, which may stray further

# The clip's first frame as it is drawn without tracks: all that a still clip gives.
Bare = Callable[[], np.ndarray]


def is_own_picture(bare: Bare, path: Path) -> bool:
    chunks = leading_chunks(path)
    if list(chunks) != [b"IHDR"]:
        return has_mark(chunks, TRACKS_MARK)
    stored = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if stored is None or stored.dtype != np.uint8 or stored.shape[2:] != (3,):
        return False
    picture = stored[..., ::-1]
    has_heads = (picture == RED).all(axis=2).any()
    return _other_colours(_inks(picture), _LOSSLESS) == 0 if has_heads else np.array_equal(picture, bare())


def is_own_video(bare: Bare, path: Path) -> bool:
    try:
        for number, frame in enumerate(_untagged_frames(path)):
            inks = _inks(frame)
            if _other_colours(inks, _COMPRESSED) > _STRAY_PIXELS or (number == 0 and not _could_open(inks)):
                return False
            if (inks.max(axis=0) > _INKED).all() or (number == 0 and _alike(frame, bare())):
                return True
    except (av.FFmpegError, UnicodeError):
        pass
    return False


def is_own_overview(path: Path) -> bool:
    return has_mark(leading_chunks(path), EVENTS_MARK)


def is_own_event_video(path: Path) -> bool:
    """An edited copy may keep the comment, but gains its editor's tag."""
    ending = gif_ending(EVENTS_COMMENT)
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(ending)))
        if file.read() == ending:
            return True
    try:
        return any(True for _ in _untagged_frames(path, EVENTS_COMMENT))
    except (av.FFmpegError, UnicodeError):
        return False


def _untagged_frames(path: Path, comment: str | None = None) -> Iterator[np.ndarray]:
    """RGB frames, but none of a file that has sound, names its maker, or has another comment than this.

    Ours leave out even FFmpeg's version.
    """
    with path.open("rb") as file, av.open(file, "r", container_options={"format_whitelist": _DEMUXERS}) as container:
        if len(container.streams) != 1 or not container.streams.video:
            return
        stream = container.streams.video[0]
        tags = {key.lower(): value for key, value in (container.metadata | stream.metadata).items() if value != "Lavf"}
        is_untagged = tags.pop("comment", None) == comment and tags.keys() <= _MUXER_TAGS
        if is_untagged and stream.codec_context and stream.codec_context.name in _CODECS:
            yield from (frame.to_ndarray(format="rgb24") for frame in container.decode(stream))


def _inks(rgb: np.ndarray) -> np.ndarray:
    """(pixels, 2): the shares of green and of red which, blended with some grey, give each pixel."""
    colours = rgb.reshape(-1, 3).astype(np.float32)
    return (colours[:, ::2] - colours[:, 1:2]) @ _TO_INKS


def _other_colours(inks: np.ndarray, tolerance: float) -> float:
    """The share of pixels that no blend of grey, green and red gives."""
    green, red = inks.T
    return float(((np.minimum(green, red) < -tolerance) | (green + red > 1 + tolerance)).mean())


def _could_open(inks: np.ndarray) -> bool:
    """Later, tracks may cover the whole frame. In the first they are only red heads, with grey between them."""
    green, red = (inks > _INKED).sum(axis=0)
    return bool(green <= 0.02 * red and (abs(inks) < _LOSSLESS).all(axis=1).mean() > 0.02)


def _alike(frame: np.ndarray, other: np.ndarray) -> bool:
    return frame.shape == other.shape and bool(cv2.absdiff(frame, other).mean() < 4)
