"""Writing video files."""

import os
import uuid
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import VideoReformatter

from jsrda.errors import InputError

# With AVX-512, the macroblock tree of x264 gives other bytes from run to run.
_H264 = {"crf": "18", "preset": "veryfast", "x264-params": "mbtree=0:cpu-independent=1"}
# Suffix: container, codec, options. MPEG-4 part 2 is the quickest both to write and to read.
_FORMATS = {
    ".avi": ("avi", "mpeg4", {"qmin": "3", "qmax": "3", "g": "250"}),
    ".mp4": ("mp4", "libx264", _H264),
    ".mov": ("mov", "libx264", _H264),
    ".mkv": ("matroska", "libx264", _H264),
    ".webm": ("webm", "libvpx-vp9", {"crf": "20", "b": "0", "deadline": "realtime", "cpu-used": "6"}),
    ".gif": ("gif", "gif", {}),
}
# Ticks a second, where the rate varies. GIF knows no finer, and AVI stores a chunk for every tick.
_TICKS, _COARSE_TICKS = 1000, 100
_LONGEST_COARSE = 60_000  # ticks of one frame; neither format holds many more
_GIF_TRAILER = b";"


def check_format(path: Path, fps: float) -> None:
    """Refuse a name or a rate that `write_video` would."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a video's name must end in one of {', '.join(_FORMATS)}")
    if not 0.01 <= fps <= 1000:
        raise InputError(f"{path}: the frame rate must be from 0.01 to 1000, not {fps}")


def write_video(
    path: Path | str,
    frames: Iterable[np.ndarray],
    fps: float = 25,
    *,
    times: np.ndarray | None = None,
    comment: str = "",
) -> None:
    """Encode uint8 frames, grey (H, W) or RGB (H, W, 3), as the suffix says. The file appears whole or not at all.

    `times`, as `frame_times` gives them, are kept where they stray from `fps`. `comment` becomes that tag of the file.
    """
    path = Path(path)
    check_format(path, fps)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _encode(partial, path.suffix.lower(), _checked(path, frames), fps, times, comment)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except (OSError, av.FFmpegError) as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None


def gif_ending(comment: str) -> bytes:
    """The last bytes of a GIF with this comment. FFmpeg neither writes nor reads one."""
    return b"!\xfe" + bytes([len(text := comment.encode())]) + text + b"\0" + _GIF_TRAILER


def _checked(path: Path, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    shape = None
    for frame in frames:
        shape = shape or frame.shape
        if frame.dtype != np.uint8 or frame.shape != shape or frame.ndim < 2 or shape[2:] not in ((), (3,)):
            raise InputError(f"{path}: frames must be uint8 grey or RGB of one size, not {frame.dtype} {frame.shape}")
        yield np.ascontiguousarray(frame)
    if shape is None:
        raise InputError(f"{path}: there are no frames to write")


def _stamps(times: np.ndarray | None, fps: float, ticks: int) -> np.ndarray | None:
    """The times in ticks from the first, or None if the steady rate gives them to within a tick."""
    if times is None or np.abs(times - times[0] - np.arange(len(times)) / fps).max() <= 1 / ticks:
        return None
    durations = np.diff(np.rint(times * ticks).astype(np.int64)).clip(0, None if ticks == _TICKS else _LONGEST_COARSE)
    durations[-1] = max(durations[-1], 1)
    return np.concatenate([[0], durations.cumsum()])


def _encode(
    path: Path, suffix: str, frames: Iterator[np.ndarray], fps: float, times: np.ndarray | None, comment: str
) -> None:
    muxer, codec, options = _FORMATS[suffix]
    ticks = _COARSE_TICKS if muxer in ("avi", "gif") else _TICKS
    if (stamps := _stamps(times, fps, ticks)) is not None:
        options = options | {"bf": "0"}  # an MP4 misstates the length of reordered frames that differ in duration
    first = next(frames)
    height, width = first.shape[:2]
    given = "gray" if first.ndim == 2 else "rgb24"
    if codec == "gif":
        stored = "gray" if first.ndim == 2 else "pal8"
    else:  # H.264 cannot halve the chroma of an odd size
        stored = "yuv444p" if codec == "libx264" and (width % 2 or height % 2) else "yuv420p"
    # "bitexact" leaves out random identifiers and version strings.
    with av.open(f"file:{path.absolute()}", "w", format=muxer, container_options={"fflags": "+bitexact"}) as container:
        rate = Fraction(fps).limit_denominator(1001 if fps < 65 else 65)  # MPEG-4 keeps the numerator in 16 bits
        stream = container.add_stream(codec, rate, options={**options, "flags": "+bitexact"})
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt, encoder.thread_count = width, height, stored, 1
        if stamps is not None:
            encoder.time_base = stream.time_base = Fraction(1, ticks)
        if comment:
            container.metadata["comment"] = comment

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                if stamps is not None and packet.pts is not None:
                    packet.duration = int(stamps[np.searchsorted(stamps, packet.pts, "right")]) - packet.pts
                container.mux(packet)

        scaler = VideoReformatter()
        for position, array in enumerate(chain([first], frames)):
            if stamps is not None and stamps[position] == stamps[position + 1]:
                continue  # the next frame starts within the same tick
            frame = av.VideoFrame.from_numpy_buffer(array, given)
            frame = _with_palette(frame) if stored == "pal8" else scaler.reformat(frame, format=stored, threads=1)
            frame.pts = position if stamps is None else int(stamps[position])
            encode(frame)
        encode(None)
    if comment and muxer == "gif":
        with path.open("r+b") as file:
            file.seek(-len(_GIF_TRAILER), os.SEEK_END)
            file.write(gif_ending(comment))


def _with_palette(frame: av.VideoFrame) -> av.VideoFrame:
    """A frame in the 256 colours that suit it best."""
    graph = Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1))
    split, choose = graph.add("split"), graph.add("palettegen", reserve_transparent="0")
    apply, sink = graph.add("paletteuse", dither="none"), graph.add("buffersink")
    source.link_to(split)
    split.link_to(apply, 0, 0)
    split.link_to(choose, 1, 0)
    choose.link_to(apply, 0, 1)
    apply.link_to(sink)
    frame.pts = 0
    graph.vpush(frame)
    graph.vpush(None)
    result = graph.vpull()
    return av.VideoFrame.from_ndarray(result.to_ndarray(), "pal8")  # without the filter's time base
