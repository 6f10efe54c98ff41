"""Video files."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, islice
from math import isclose
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from jsrda.errors import InputError
from jsrda.video.bookmark import Bookmark, identity_of, leave_bookmark, take_bookmark
from jsrda.video.containers import find_flaw, recognise
from jsrda.video.decoding import Converter
from jsrda.video.demuxing import container_of, demuxer_of, packets, video_stream
from jsrda.video.playback import Playback
from jsrda.video.seeking import FEWEST_FRAMES, FrameIndex, can_be_listed, index_of
from jsrda.video.source import Damaged, TimedFrame, check_range, check_size, naming_errors
from jsrda.video.timing import Clock, header_rates, is_bare, packet_stamps, usual_rate

_HEAD = 8  # frames that are decoded on opening, to see how the file is timed
_SQUARE = 0.02  # pixels this near to square are not worth resampling
_MAX_ASPECT = 4  # no camera's pixels are more oblong; such a header is wrong
_SAME_RATE = 0.02  # the share by which rounded timestamps may miss their rate
_PHOTO_BRANDS = ("avif", "heic", "heix", "mif1")  # pictures in an MP4 container


class Pass(NamedTuple):
    stream: av.VideoStream
    playback: Playback
    frames: Iterator[av.VideoFrame]


class Movie:
    """The main video stream of a file. Frames count as they decode, whatever their timestamps."""

    def __init__(self, path: Path, fps: float) -> None:
        self._path, self._demuxer = path, recognise(path)
        self._flaw = find_flaw(path, self._demuxer) if self._demuxer else None
        self._open(fps)

    def _open(self, fps: float) -> None:
        path = self._path
        try:
            with naming_errors(path), ExitStack() as on_failure:
                stream, playback, frames = first = self._play()
                on_failure.enter_context(stream.container)
                head = self._head(first)
                on_failure.pop_all()
        except InputError:
            if self._flaw:  # which says more than FFmpeg does
                raise InputError(f"{path}: {self._flaw.cause}") from None
            raise
        self._clock, self._first = Clock.of(stream, head), head[0]
        rate = self._rate(stream, head)
        self.fps, self.states_rate = rate or fps, rate is not None
        aspect = float(stream.sample_aspect_ratio or 1)
        self.anamorphic = abs(aspect - 1) > _SQUARE and 1 / _MAX_ASPECT <= aspect <= _MAX_ASPECT
        self._aspect = aspect if self.anamorphic else 1
        is_orderly = can_be_listed(stream, head) and not (self._flaw or self._clock.decoding_order)
        self._first_stamp = head[0].pts if is_orderly and playback.damaged_at is None else None
        # Opening probes the stream, so the first pass goes on from here.
        self._unread: Pass | None = Pass(stream, playback, chain(iter(head), frames))

    def spans(self, start: int, end: int | None) -> Iterator[tuple[float, float]]:
        # Headers and packet counts are wrong for edit lists, dropped frames and field-coded video.
        return ((time, duration) for _, time, duration in self._decode(start, end))

    def listed_times(self) -> np.ndarray | None:
        """What `frame_times` gives, if the container can tell."""
        if not (index := self.index()):
            return None
        tick = self._clock.tick
        times = (index.stamps * tick - index.stamps[0] * tick).round(9)
        return np.append(times, round(times[-1] + max(index.last_duration * tick, 1 / self.fps), 9))

    def listed_frames(self) -> tuple[int, Sequence[int]]:
        """The number of packets, which is nearly always that of the frames, and the key frames that can be sought."""
        if index := self.index():
            return len(index.stamps), index.keys.tolist()
        count = 0
        with suppress(av.FFmpegError), (stream := video_stream(self._path, self._demuxer)).container:
            for _ in packets(stream):
                count += 1
        return count, []

    def pictures(
        self, start: int, end: int | None, grey_size: tuple[int, int] | None = None, *, is_part: bool = False
    ) -> Iterator[TimedFrame]:
        """`is_part`: they have the size of the file's first frame, and a later part may follow."""
        convert = None
        for frame, time, duration in self._decode(start, end, is_part):
            with naming_errors(self._path):
                convert = convert or Converter(self._first if is_part else frame, self._aspect, grey_size)
                picture = convert(frame)
            yield TimedFrame(picture, time, duration)

    def _decode(
        self, start: int, end: int | None, is_part: bool = False
    ) -> Iterator[tuple[av.VideoFrame, float, float]]:
        with naming_errors(self._path), ExitStack() as opened:
            place = self._place_before(start)
            opened.callback(place.stream.container.close)
            count, playback = place.passed, place.playback
            for frame, time, duration in islice(place.spans, None if end is None else end + 1 - count):
                check_size(self._path, frame.width, frame.height)
                count += 1
                if count > start:
                    yield frame, time, duration
            if (start or is_part) and end == count - 1:  # a recording's next range will probably be asked for next
                opened.pop_all()
                leave_bookmark(place._replace(passed=count))
        if playback.damaged_at is not None and (end is None or playback.damaged_at <= end):
            cause = self._flaw.cause if self._flaw else "the file is corrupt"
            raise Damaged(f"{self._path}: {cause}; the damage starts at frame {playback.damaged_at}")
        check_range(self._path, start, end, count)

    def _place_before(self, start: int) -> Bookmark:
        """Where an earlier range of this file ended, or the key frame before this one, or else the beginning."""
        identity, unread, self._unread = identity_of(self._path, self.fps), self._unread, None
        index = self.index() if start >= FEWEST_FRAMES else None
        key = index.key_for(start) if index else 0
        if place := take_bookmark(identity, start, key) or (index and key and self._sought(identity, index, key)):
            if unread:
                unread.stream.container.close()
            return place
        stream, playback, frames = unread or self._play()
        return Bookmark(identity, stream, playback, self._clock.spans(frames, self.fps), 0)

    def index(self) -> FrameIndex | None:
        if self._first_stamp is None:
            return None
        with naming_errors(self._path):
            return index_of(self._path, self._demuxer, self._first_stamp, identity_of(self._path, self.fps))

    def _sought(self, identity: tuple[object, ...], index: FrameIndex, key: int) -> Bookmark | None:
        """None unless decoding starts cleanly there, or earlier."""
        stream, playback, frames = self._play()
        with suppress(av.FFmpegError):
            container_of(stream).seek(int(index.stamps[key]), stream=stream)
            first = next(frames, None)
            if first and (number := index.number_of(first)) is not None and number <= key and playback.starts(number):
                spans = self._clock.spans(chain([first], frames), self.fps, index.stamps[0] * self._clock.tick)
                return Bookmark(identity, stream, playback, spans, number)
        stream.container.close()
        return None

    def _play(self) -> Pass:
        stream = video_stream(self._path, self._demuxer)
        if self._demuxer is None:
            self._flaw = self._flaw or find_flaw(self._path, demuxer_of(stream))
        playback = Playback(self._flaw)
        return Pass(stream, playback, playback.frames(stream))

    def _head(self, first: Pass) -> list[av.VideoFrame]:
        stream, playback, frames = first
        width, height = stream.codec_context.width, stream.codec_context.height
        if width:  # a stream that was cut may not tell its size until a key frame
            check_size(self._path, width, height)
        head = list(islice(frames, _HEAD))
        if not head:
            check_size(self._path, width, height)
            cause = "it holds no frames" if playback.damaged_at is None else "the file is corrupt: no frame decodes"
            raise InputError(f"{self._path}: {cause}")
        photo = stream.container.metadata.get("major_brand") in _PHOTO_BRANDS
        if photo or (len(head) < 3 and is_bare(stream) and not header_rates(stream)):  # a second may be a thumbnail
            self._flaw = None  # a picture lacks what a video must have
            raise InputError(f"{self._path}: not a video file, but a single picture")
        return head

    def _rate(self, stream: av.VideoStream, head: list[av.VideoFrame]) -> float | None:
        """The header's rate where the timestamps bear it out, else theirs."""
        stated = header_rates(stream)
        at_start = usual_rate(stamp for _, stamp in self._clock.stamps(head))
        if not self._clock.stamped or len(head) == 1:
            return stated[0] if stated else None
        if at_start and len(set(stated)) == 1 and isclose(at_start, stated[0], rel_tol=_SAME_RATE):
            return stated[0]
        if (measured := self._surveyed_rate() or at_start) is None:
            return stated[0] if stated else None
        if at_start and head[0].interlaced_frame and isclose(measured, 2 * at_start, rel_tol=_SAME_RATE):
            measured /= 2  # each field has a packet
        nearest = min(stated, key=lambda rate: abs(rate - measured), default=0)
        return nearest if isclose(nearest, measured, rel_tol=_SAME_RATE) else round(measured, 3)

    def _surveyed_rate(self) -> float | None:
        with naming_errors(self._path):
            surveyed = video_stream(self._path, self._demuxer)
        with surveyed.container:
            return usual_rate(packet_stamps(surveyed))
