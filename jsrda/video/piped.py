"""The video or the sensor's log that comes through a pipe."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import av
import numpy as np

from jsrda.errors import InputError
from jsrda.video.containers import demuxer_for
from jsrda.video.demuxing import packets, piped_stream
from jsrda.video.log_layout import layout_of
from jsrda.video.log_rows import rows_in, temperatures
from jsrda.video.log_text import arriving_lines
from jsrda.video.movie import Movie, Pass
from jsrda.video.pipe import Pipe, ShieldedPipe
from jsrda.video.playback import Playback
from jsrda.video.sensor_log import SensorLog
from jsrda.video.source import Damaged, TimedFrame, naming_errors

# Video that starts with text, and playlists, which are refused as video.
_NO_LOG = re.compile(rb"YUV4MPEG2|P[56]\s|--\w+\s+(?i:content-)|#EXTM3U|ffconcat|v=0")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_FIRST_LINES, _MOST_FIRST_LINES = 20, 400  # of a log, from which its columns and its rate are told


def piped_footage(pipe: Pipe, fps: float) -> "PipedMovie | PipedLog":
    return PipedLog(pipe, fps) if holds_text(pipe) else PipedMovie(pipe, fps)


def holds_text(pipe: Pipe) -> bool:
    if pipe.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    return not (_BINARY.search(pipe.head) or _NO_LOG.match(pipe.head))


class PipedMovie(Movie):
    """Its pictures can be read once."""

    def __init__(self, pipe: Pipe, fps: float) -> None:
        self._pipe, self._shielded = pipe, ShieldedPipe(pipe)
        # FFmpeg would read up to a megabyte before it was sure of bare JPEG pictures.
        self._path, self._flaw = pipe.path, None
        self._demuxer = "mjpeg" if pipe.head.startswith(b"\xff\xd8\xff") else demuxer_for(pipe.head)
        try:
            self._open(fps)
        except InputError:
            if self._demuxer != "mov":
                raise
            advice = "give the file's path, or send it with `ffmpeg -i FILE -c copy -f nut -`"
            raise InputError(f"{self._path}: an MP4 whose index is at its end cannot be read live; {advice}") from None
        finally:
            self._shielded.check()

    def _play(self) -> Pass:
        stream = piped_stream(self._path, self._shielded, self._demuxer)
        playback = _Persistent(self._pipe, self._shielded)
        return Pass(stream, playback, playback.frames(stream))

    def _surveyed_rate(self) -> None:
        return None

    def _decode(
        self, start: int, end: int | None, is_part: bool = False
    ) -> Iterator[tuple[av.VideoFrame, float, float]]:
        """Each frame is given its usual duration, rather than wait for the next."""
        assert self._unread
        (stream, playback, frames), self._unread = self._unread, None
        with naming_errors(self._path), stream.container:
            yield from ((frame, time, 1 / self.fps) for frame, time in self._clock.times(frames, self.fps))
        if playback.damaged_at is not None:
            raise Damaged(
                f"{self._path}: the stream is corrupt or cut; the damage starts at frame {playback.damaged_at}"
            )


class _Persistent(Playback):
    """It asks the demuxer again after an error, for as long as that gets it further."""

    def __init__(self, pipe: Pipe, shielded: ShieldedPipe) -> None:
        super().__init__(None)
        self._pipe, self._shielded = pipe, shielded

    def _demux(self, stream: av.VideoStream) -> Iterator[av.Packet]:
        stalls = 0
        while True:
            position = self._pipe.position
            with suppress(av.FFmpegError):
                for packet in packets(stream):
                    self._shielded.check()
                    stalls = 0
                    yield packet
            self._shielded.check()
            if self._pipe.has_ended:
                return
            self._note_bad(stream.codec_context, None)
            # It may be working through the bytes that it holds, one at worst for each error.
            if (stalls := stalls + 1 if position == self._pipe.position else 0) > ShieldedPipe.HELD_BYTES:
                return


class PipedLog(SensorLog):
    """Its pictures can be read once, each as its line arrives."""

    def __init__(self, pipe: Pipe, fps: float) -> None:
        self._path, lines = pipe.path, arriving_lines(pipe, pipe.head)
        head = list(islice(lines, _FIRST_LINES))
        while True:  # a long preamble, or a clock of whole seconds, needs more
            try:
                layout, first_rows = layout_of(self._path, head)
                self._open(layout, first_rows, fps)
                if len(first_rows) < _FIRST_LINES // 2 and (more := list(islice(lines, _FIRST_LINES // 2))):
                    head += more
                    continue
                break
            except InputError:
                if len(head) >= _MOST_FIRST_LINES or not (more := list(islice(lines, _FIRST_LINES))):
                    raise
                head += more
        self._lines = chain(iter(head), lines)

    def pictures(self, start: int, end: int | None) -> Iterator[TimedFrame]:
        """The row before stands in for a broken one, so that frames keep their numbers."""
        picture = None
        for rows in self._rows(start, end):
            for row, pixels in zip(rows, temperatures(rows, self._layout), strict=True):
                picture = picture if row["fault"] and picture is not None else pixels
                yield TimedFrame(picture, float(row["time"]), float(row["duration"]))

    def _read_rows(self) -> Iterator[np.ndarray]:
        for rows in rows_in(self._path, self._lines, self._layout):
            rows["after_break"] = True  # nobody can mend a clock that steps back, so time goes on from there
            yield rows
