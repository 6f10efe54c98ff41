"""A file's frames as its container lists them, so that a late range can be reached without decoding up to it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
import numpy as np

from jsrda.video.demuxing import demuxer_of, packets, video_stream

FEWEST_FRAMES = 500  # fewer are decoded about as quickly as a file is listed
# In these, each packet is one frame and has that frame's timestamp.
_DEMUXERS, _CODECS = ("mov", "matroska"), ("h264", "hevc", "mjpeg", "ffv1", "prores")


@dataclass(frozen=True, eq=False)
class FrameIndex:
    stamps: np.ndarray  # of each frame, in the stream's ticks
    keys: np.ndarray  # the numbers of the frames from which decoding can start
    last_duration: int

    def key_for(self, frame: int) -> int:
        return int(self.keys[np.searchsorted(self.keys, frame, side="right") - 1])

    def number_of(self, frame: av.VideoFrame) -> int | None:
        number = int(np.searchsorted(self.stamps, frame.pts or 0))
        return number if number < len(self.stamps) and self.stamps[number] == frame.pts else None


def can_be_listed(stream: av.VideoStream, head: list[av.VideoFrame]) -> bool:
    """Interlaced video may have a packet for each field."""
    is_plain = head[0].pts is not None and not any(frame.interlaced_frame for frame in head)
    return is_plain and demuxer_of(stream) in _DEMUXERS and stream.codec_context.name in _CODECS


@lru_cache(maxsize=4)
def index_of(path: Path, demuxer: str | None, first_stamp: int, identity: object) -> FrameIndex | None:
    """None for a short file, and for one whose packets are out of the ordinary. `identity` changes with the file."""
    stream, stamps, keys, durations = video_stream(path, demuxer), [], [], []
    try:
        with stream.container:
            for packet in packets(stream):
                if packet.is_corrupt or packet.pts is None:
                    return None
                # A file that was cut may start with packets that are never shown.
                if packet.pts >= first_stamp and not packet.is_discard:
                    stamps.append(packet.pts)
                    keys.append(packet.is_keyframe)
                    durations.append(packet.duration or 0)
    except av.FFmpegError:
        return None
    shown, order = np.unique(stamps, return_index=True)
    if not FEWEST_FRAMES <= len(stamps) == len(shown) or shown[0] != first_stamp:
        return None
    if np.abs(order - np.arange(len(order))).max() > 16:  # no codec reorders further, so its clock restarts
        return None
    return FrameIndex(shown, np.union1d([0], np.flatnonzero(np.array(keys)[order])), durations[order[-1]])
