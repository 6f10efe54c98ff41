"""Opening a file with FFmpeg, which must never follow it to another file or an address."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, cast

import av
from av.container import InputContainer
from av.format import Flags

from jsrda.errors import InputError
from jsrda.video.decoding import DECODER_OPTIONS

# Devices, image2's patterns, lavfi and RTSP need no entry: FFmpeg marks them as reading no file.
_OPENS_OTHERS = {"avisynth", "concat", "dash", "hls", "imf", "mlv", "sdp", "vapoursynth", "vobsub"}
_TEXT_AND_GRAPHICS = {"adf", "bin", "cdg", "ico", "idf", "tty", "xbin"}
# PyAV 19 accepts tags that are not UTF-8, and dropped the argument with which earlier versions do.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def video_stream(path: Path, demuxer: str | None) -> av.VideoStream:
    """The main video stream of a file. FFmpeg chooses the demuxer if none is named."""
    # The prefix keeps a name such as "http:x" a file name.
    return _main_stream(path, f"file:{path.absolute()}", demuxer, {"protocol_whitelist": "file"})


def piped_stream(path: Path, pipe: Any, demuxer: str | None) -> av.VideoStream:
    """The same from something that has a `read`. By default FFmpeg would first watch five seconds of it."""
    return _main_stream(path, pipe, demuxer, {"protocol_whitelist": "none", "analyzeduration": "300000"})


def _main_stream(path: Path, source: Any, demuxer: str | None, options: dict[str, str]) -> av.VideoStream:
    try:
        container = av.open(
            source,
            "r",
            format=demuxer,
            container_options={
                **options,
                "format_whitelist": _allowed_demuxers(),  # checked before a demuxer reads the header
                # Joined transport streams may number their video differently.
                **({"merge_pmt_versions": "1"} if demuxer == "mpegts" else {}),
            },
            options={"max_pixels": DECODER_OPTIONS["max_pixels"]},
            **_LENIENT_TAGS,
        )
    except av.FFmpegError:
        if demuxer:
            raise
        raise InputError(f"{path}: not a video file, or its header is damaged") from None
    streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    if not streams or streams[0].codec_context is None:
        container.close()
        raise InputError(f"{path}: the file holds no video that can be decoded")
    return streams[0]


def packets(stream: av.VideoStream) -> Iterator[av.Packet]:
    """The packets that hold data. A decoder would take an empty one, a dropped frame, for the end of the stream."""
    for packet in container_of(stream).demux(stream):
        if packet.size:
            yield packet
        elif packet.dts is None:  # the end; PyAV may fail after it if new streams appeared midway
            return


def container_of(stream: av.VideoStream) -> InputContainer:
    return cast(InputContainer, stream.container)


def demuxer_of(stream: av.VideoStream) -> str:
    return stream.container.format.name.split(",")[0]


def has_flag(container_format: av.ContainerFormat, flag: Flags) -> bool:
    return bool(container_format.flags & cast(int, flag.value))


@cache
def _allowed_demuxers() -> str:
    formats = [av.ContainerFormat(name) for name in av.formats_available - _OPENS_OTHERS - _TEXT_AND_GRAPHICS]
    readers = [av.ContainerFormat(each.name, "r") for each in formats if each.is_input]
    return ",".join(each.name for each in readers if not has_flag(each, Flags.no_file))
