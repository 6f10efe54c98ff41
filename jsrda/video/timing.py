"""When each frame of a video file is shown, and at what rate."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

import av
import numpy as np
from av.format import Flags

from jsrda.video.demuxing import demuxer_of, has_flag, packets

_CLOCK_JUMP = 10.0  # seconds; as in ffmpeg, a longer step in a stream that can be joined is a new clock, not a gap
_BURST = 0.004  # seconds; frames that are stamped as they arrive over a network can come closer than this
_ROUNDING = 1e-6  # seconds
_SURVEYED_PACKETS = 10_000


class Clock(NamedTuple):
    """How to read a stream's timestamps."""

    tick: float  # seconds; 0 where the stream has no timing
    stamped: bool  # False for bare streams, whose timestamps FFmpeg makes up
    decoding_order: bool  # the timestamps were given to the frames in the order that they are stored
    may_jump: bool

    @classmethod
    def of(cls, stream: av.VideoStream, head: Sequence[av.VideoFrame]) -> "Clock":
        """`head` is the first few frames."""
        bare = is_bare(stream)
        return cls(
            tick=0 if bare and not stream.codec_context.framerate else float(stream.time_base or 0),
            stamped=not bare or stream.codec_context.name == "mpeg4",  # which has times in its own headers
            decoding_order=demuxer_of(stream) in ("avi", "asf") or any(map(_shuffled, head, head[1:])),
            may_jump=has_flag(stream.container.format, Flags.ts_discont) or demuxer_of(stream) == "dhav",
        )

    def stamps(self, frames: Iterable[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, float | None]]:
        """Each frame with its timestamp in seconds, if it has one."""
        decoding_order, previous = self.decoding_order, None
        for frame in frames:
            decoding_order = decoding_order or (previous is not None and _shuffled(previous, frame))
            stamp, previous = frame.dts if decoding_order else frame.pts, frame
            yield frame, stamp * self.tick if self.stamped and stamp is not None else None

    def spans(
        self, frames: Iterable[av.VideoFrame], fps: float, origin: float | None = None
    ) -> Iterator[tuple[av.VideoFrame, float, float]]:
        """Each frame with its time from the first, strictly increasing, and how long it lasts."""
        for (frame, time), following in pairwise(chain(self.times(frames, fps, origin), [(None, 0.0)])):
            assert frame is not None
            yield frame, time, self._duration(frame, fps) if following[0] is None else following[1] - time

    def times(
        self, frames: Iterable[av.VideoFrame], fps: float, origin: float | None = None
    ) -> Iterator[tuple[av.VideoFrame, float]]:
        """The same without the durations, and so one frame sooner. `origin` is the timestamp that stands for 0."""
        longest = max(_CLOCK_JUMP, 10 / fps) if self.may_jump else np.inf
        time, due = -np.inf, 0.0  # when the previous frame starts, and when it would end
        for (frame, stamp), (_, next_stamp) in pairwise(chain(self.stamps(frames), [(None, None)])):
            assert frame is not None
            own = None if origin is None or stamp is None else stamp - origin
            later = None if origin is None or next_stamp is None else next_stamp - origin
            if later is not None and _ROUNDING < later - time <= longest:
                # The clock runs on, so a timestamp that does not lie between its neighbours is a stray.
                fits = own is not None and time + _ROUNDING < own <= later + _ROUNDING
                time = own if own is not None and fits else min(due, (time + later) / 2)
            elif own is not None and _ROUNDING < own - time <= longest:
                time = own
            else:  # the clock starts, restarts or jumps
                time, origin = due, origin if stamp is None else stamp - due
            due = time + self._duration(frame, fps)
            yield frame, round(time, 9)

    def _duration(self, frame: av.VideoFrame, fps: float) -> float:
        """A stated duration may be missing, rounded down, or one tick of a clock that is faster than the frames."""
        return max((frame.duration or 0) * self.tick, 1 / fps)


def is_bare(stream: av.VideoStream) -> bool:
    """Whether the frames lie one after another in no container."""
    return has_flag(stream.container.format, Flags.no_timestamps) or demuxer_of(stream).endswith("_pipe")


def header_rates(stream: av.VideoStream) -> list[float]:
    """The rates that FFmpeg reports, any of which may be wrong. For a bare stream its average is always 25."""
    rates = (stream.codec_context.framerate,) if is_bare(stream) else (stream.average_rate, stream.guessed_rate)
    return [float(rate) for rate in rates if rate]


def packet_stamps(stream: av.VideoStream) -> Iterator[float | None]:
    """When the stream's first packets are decoded, in seconds."""
    tick = float(stream.time_base or 0)
    try:
        for packet in islice(packets(stream), _SURVEYED_PACKETS):
            yield None if packet.dts is None else packet.dts * tick
    except av.FFmpegError:
        return  # decoding names the damage


def usual_rate(stamps: Iterable[float | None]) -> float | None:
    """The rate of the usual interval between frames, which dropped frames and slow stretches do not lengthen."""
    intervals = np.diff(np.array(list(stamps), float))
    intervals = np.sort(intervals[intervals > 0])
    if len(intervals) == 0:
        return None
    usual = intervals[len(intervals) // 3]
    if usual > _BURST:  # the mean of its like evens out rounding and jitter
        intervals = intervals[(intervals > usual / 1.75) & (intervals < usual * 1.75)]
    return float(1 / intervals.mean())


def _shuffled(frame: av.VideoFrame, following: av.VideoFrame) -> bool:
    if frame.pts is None or following.pts is None or frame.dts is None or following.dts is None:
        return False
    return following.pts < frame.pts and following.dts > frame.dts
