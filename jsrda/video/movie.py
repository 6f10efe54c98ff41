"""Video files."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from jsrda.errors import InputError
from jsrda.video.containers import DEMUXERS, check_container
from jsrda.video.decoding import DECODER_OPTIONS, Converter
from jsrda.video.source import DEFAULT_FPS, check_range, check_size, reading


class Movie:
    """The main video stream of a file. Frames count as stored, whatever their timestamps."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with reading(path):
            self._demuxer = check_container(path)
            container, stream = self._open()
        self.fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
        # Opening probes the stream, so the first pass reuses this container.
        self._unread: tuple[InputContainer, av.VideoStream] | None = container, stream

    def count(self) -> int:
        # Headers and packet counts are wrong for edit lists, dropped frames and field-coded video.
        return sum(1 for _ in self._decode())

    def pictures(self, start: int, end: int | None) -> Iterator[np.ndarray]:
        convert, position = None, -1
        for position, frame in enumerate(self._decode()):
            if position >= start:
                with reading(self._path):
                    convert = convert or Converter(frame)
                    picture = convert(frame)
                yield picture
            if position == end:
                return
        check_range(self._path, start, end, position + 1)

    def _open(self) -> tuple[InputContainer, av.VideoStream]:
        # The prefix keeps a name such as "http:x" a file name. Naming the demuxer rules out playlists and the like.
        container = av.open(
            f"file:{self._path.absolute()}",
            format=self._demuxer,
            container_options={"protocol_whitelist": "file", "format_whitelist": ",".join(DEMUXERS)},
            options={"max_pixels": DECODER_OPTIONS["max_pixels"]},
            metadata_errors="replace",
        )
        streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        try:
            if not streams or streams[0].codec_context is None:
                raise InputError(f"{self._path}: the file holds no video that can be decoded")
            decoder = streams[0].codec_context
            check_size(self._path, decoder.width, decoder.height)
        except InputError:
            container.close()
            raise
        decoder.thread_count = 1
        decoder.options = dict(DECODER_OPTIONS)
        return container, streams[0]

    def _follows_a_gap(self, frame: av.VideoFrame, previous: float | None) -> bool:
        """MPEG streams have no index, but a steady rate. Film shown as video holds some frames for 1.5 periods."""
        if self._demuxer not in ("mpeg", "mpegts") or previous is None or frame.pts is None:
            return False
        return (frame.time - previous) * self.fps > 1.75

    def _decode(self) -> Iterator[av.VideoFrame]:
        with reading(self._path):
            container, stream = self._unread or self._open()
            self._unread = None
            with container:
                position, previous = 0, None
                for packet in container.demux(stream):
                    if packet.size == 0 and packet.dts is not None:
                        continue  # a dropped frame, which the decoder would take for the end of the stream
                    for frame in packet.decode():
                        if frame.is_corrupt or self._follows_a_gap(frame, previous):
                            raise InputError(f"{self._path}: the file is corrupt at frame {position}")
                        check_size(self._path, frame.width, frame.height)
                        yield frame
                        position, previous = position + 1, frame.time
                    if packet.is_corrupt:
                        raise InputError(f"{self._path}: the file is corrupt at frame {position}")
