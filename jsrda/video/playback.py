"""Decoding a stream to its end, past damage, and telling damage from the marks that cutting and joining leave."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import av

from jsrda.video.containers import Flaw
from jsrda.video.decoding import DECODER_OPTIONS
from jsrda.video.demuxing import container_of, demuxer_of, packets

_FLAG_LEAD = 2  # packets by which FFmpeg may flag a break in a transport stream early, since it parses ahead
_FAILURES = 256  # far more frames than a decoder holds
_TRAILER = 64  # bytes after the last frame that may fail to parse, as a network camera's closing boundary does


class Playback:
    """One pass over a stream. `damaged_at` is the number of frames before the first damage found so far."""

    def __init__(self, flaw: Flaw | None) -> None:
        self.damaged_at: int | None = None
        self._flaw, self._count = flaw, 0
        self._starting = True  # no frame has come out since the start, or since a join
        self._key_pts: int | None = None
        # The timestamps of the latest packets that failed; half of their frames may still come out.
        self._failed = deque[int](maxlen=_FAILURES)
        # The first bad packet's timestamp, and how many frames from before it the decoder may still hold.
        self._bad: tuple[int | None, int] | None = None

    def frames(self, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        """The frames in which the decoder finds nothing wrong."""
        decoder = stream.codec_context
        decoder.thread_count, decoder.options = 1, dict(DECODER_OPTIONS)
        if decoder.name == "h264":  # it flags the frames that it patches, and "explode" trips on an open-GOP cut
            decoder.options["err_detect"] = "crccheck"
        for packet, follows_join in self._packets(stream):
            if follows_join:
                yield from self._decode(decoder, None)
                decoder.flush_buffers()
                self._starting, self._key_pts = True, None
                self._failed.clear()
            yield from self._decode(decoder, packet)
        yield from self._decode(decoder, None)
        if self._flaw or self._bad:
            self._mark()

    def starts(self, number: int) -> bool:
        """Count the one frame that has come out as frame `number` of the file. False if it is not sound."""
        self._count = number + 1
        return self.damaged_at is None and not self._bad

    def _packets(self, stream: av.VideoStream) -> Iterator[tuple[av.Packet, bool]]:
        """Each packet to decode, and whether it starts a segment that was joined on."""
        transport = demuxer_of(stream) == "mpegts"
        # These decoders may not notice that a truncated file's last frame is not whole.
        unsure_of_last = (demuxer_of(stream), stream.codec_context.name) in (("mpegts", "hevc"), ("gif", "gif"))
        drops_last = unsure_of_last and self._flaw and self._flaw.position == container_of(stream).size
        source = self._demux(stream)
        ahead = deque(islice(source, _FLAG_LEAD if transport or drops_last else 0))
        broken, previous_dts = False, None
        while True:
            ahead.extend(islice(source, 1))
            if len(ahead) <= (1 if drops_last else 0):
                return
            packet = ahead.popleft()
            restarts = packet.dts is not None and previous_dts is not None and packet.dts < previous_dts
            follows_join = transport and packet.is_keyframe and (broken or restarts)
            broken, previous_dts = broken and not follows_join, packet.dts
            if self._flaw and packet.pos is not None and packet.pos + packet.size > self._flaw.position:
                self._note_bad(stream.codec_context, packet)
            if packet.is_corrupt:
                # A join breaks a transport stream's packet count as a loss does, but a key frame follows it.
                broken = transport and any(later.is_keyframe for later in ahead)
                if not broken:
                    self._note_bad(stream.codec_context, packet)
                if demuxer_of(stream) not in ("mpeg", "mpegts"):
                    continue  # elsewhere the flag is on the very packet that was cut short
            yield packet, follows_join

    def _demux(self, stream: av.VideoStream) -> Iterator[av.Packet]:
        transport, reached = demuxer_of(stream) == "mpegts", 0
        try:
            for packet in packets(stream):
                position = reached if packet.pos is None else packet.pos
                # Where a join renumbers the video, FFmpeg hands over the last frame before it at the very end.
                if position >= reached or not transport:
                    reached = position if transport else position + packet.size
                    yield packet
        except av.FFmpegError:
            if (container_of(stream).size or 0) - reached > _TRAILER:
                self._note_bad(stream.codec_context, None)

    def _decode(self, decoder: av.VideoCodecContext, packet: av.Packet | None) -> Iterator[av.VideoFrame]:
        if packet is not None and packet.is_keyframe and self._key_pts is None:
            self._key_pts = packet.pts or 0
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            if packet is None or not self._precedes_the_cut(packet):
                self._note_bad(decoder, packet)
            if packet is not None and packet.pts is not None:
                self._failed.append(packet.pts)
            return
        for frame in frames:
            self._starting = False
            if frame.is_corrupt or frame.pts in self._failed:
                self._mark()
                continue
            if self._bad:
                pts, held = self._bad
                self._bad = pts, held - 1
                if held <= 0 or (pts is not None and frame.pts is not None and frame.pts >= pts):
                    self._mark()
            self._count += 1
            yield frame

    def _precedes_the_cut(self, packet: av.Packet) -> bool:
        """A stream that was cut may start with frames, shown before its first key frame, that refer to lost ones."""
        if not self._starting or packet.is_keyframe:
            return False
        return self._key_pts is None or (packet.pts is not None and packet.pts < self._key_pts)

    def _note_bad(self, decoder: av.VideoCodecContext, packet: av.Packet | None) -> None:
        self._bad = self._bad or (None if packet is None else packet.pts, decoder.reorder_depth)

    def _mark(self) -> None:
        if self.damaged_at is None:
            self.damaged_at = self._count
