"""Footage of known content, written without the product's own writer."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from jsrda.video import Damaged, open_video

# Suffix, codec, container options.
KINDS = {
    "avi-mpeg4": (".avi", "mpeg4", {}),
    "avi-mjpeg": (".avi", "mjpeg", {}),
    "avi-raw": (".avi", "rawvideo", {}),
    "avi-h264": (".avi", "libx264", {}),
    "mp4": (".mp4", "libx264", {}),
    "mp4-faststart": (".mp4", "libx264", {"movflags": "faststart"}),
    "mp4-fragments": (".mp4", "libx264", {"movflags": "frag_keyframe+empty_moov"}),
    "mov": (".mov", "mpeg4", {}),
    "mov-prores": (".mov", "prores", {}),
    "mkv": (".mkv", "libx264", {}),
    "mkv-ffv1": (".mkv", "ffv1", {}),
    "webm": (".webm", "libvpx", {}),
    "webm-live": (".webm", "libvpx", {"live": "1"}),
    "gif": (".gif", "gif", {}),
    "flv": (".flv", "flv", {}),
    "mpg": (".mpg", "mpeg2video", {}),
    "mts": (".mts", "libx264", {}),
    "m2ts": (".m2ts", "libx264", {}),
}
# Containers whose structure shows truncation and lost stretches, though not every changed byte.
RARER_KINDS = {
    "wmv": (".wmv", "wmv2", {"packet_size": "400"}),
    "mxf": (".mxf", "mpeg2video", {}),
    "ogv": (".ogv", "libvpx", {"page_duration": "80000"}),
    "vob": (".vob", "mpeg2video", {}),
    "y4m": (".y4m", "rawvideo", {}),
}
_PIXELS = {"mjpeg": "yuvj420p", "gif": "gray", "prores": "yuv422p10le"}


def scene(count=24, width=64, height=48):
    """A smooth texture that drifts two pixels a frame: uint8 (count, height, width)."""
    coarse = np.random.default_rng(0).uniform(40, 215, (8, 16))
    strip = cv2.resize(coarse, (width + 2 * count, height), interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)
    return np.array([strip[:, 2 * index : 2 * index + width] for index in range(count)])


def encode(
    path,
    frames,
    codec,
    *,
    muxing=None,
    given="gray",
    stored=None,
    times=None,
    audio=0,
    prepare=None,
    rate=25,
    tuning=None,
    muxer=None,
):
    """`times` count periods of `rate`. `path` may be an open file, with a `muxer`."""
    target = path if hasattr(path, "write") else f"file:{path}"
    with av.open(target, "w", format=muxer, container_options=muxing or {}) as container:
        options = {"preset": "superfast", "g": "12"} if codec == "libx264" else {"qmin": "2", "qmax": "4", "g": "12"}
        options = {"crf": "4", "b": "2M", "g": "12"} if codec == "libvpx" else options
        options = {"x265-params": "log-level=none:keyint=12:pools=none:qp=15"} if codec == "libx265" else options
        stream = container.add_stream(codec, rate, options=options | (tuning or {}))
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.thread_count = stored or _PIXELS.get(codec, "yuv420p"), 1
        sound = container.add_stream("mp2", 32000, layout="mono") if audio else None
        if prepare:
            prepare(stream)
        for index, array in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(array), given)
            frame.pts, frame.time_base = index if times is None else times[index], 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if audio:
            samples = av.AudioFrame.from_ndarray(np.zeros((1, 32000 * audio), np.int16), "s16", "mono")
            samples.sample_rate, samples.pts = 32000, 0
            container.mux(sound.encode(samples) + sound.encode(None))
    return path


def encode_kind(folder, kind, frames, **extra):
    suffix, codec, muxing = (KINDS | RARER_KINDS)[kind]
    return encode(folder / f"clip{suffix}", frames, codec, muxing=muxing, **extra)


def remux(source, target, change=list):
    """Copy a video's packets, or the list that `change` makes of them, without encoding again."""
    with av.open(str(source)) as container, av.open(str(target), "w") as output:
        stream = output.add_stream_from_template(container.streams.video[0])
        for packet in change([packet for packet in container.demux(video=0) if packet.size]):
            packet.stream = stream
            output.mux(packet)
    return target


def join(target, *parts):
    target.write_bytes(b"".join(part.read_bytes() for part in parts))
    return target


def save_frames(folder, frames, suffix=".png"):
    folder.mkdir(parents=True, exist_ok=True)
    for index, frame in enumerate(frames):
        if suffix == ".npy":
            np.save(folder / f"frame{index}.npy", frame)
        else:
            (folder / f"frame{index}{suffix}").write_bytes(cv2.imencode(suffix.lower(), frame)[1].tobytes())
    return folder


def read(path, *arguments, **options):
    return np.array(list(open_video(path, *arguments, **options).frames()))


def read_damaged(frames, cause):
    """What an iterator yields before it names the damage."""
    sound = []
    with pytest.raises(Damaged, match=cause) as error:
        sound.extend(frames)
    assert "\n" not in str(error.value)
    return sound


def assert_close(frames, expected, tolerance=3):
    assert frames.shape == expected.shape
    assert np.abs(frames.astype(float) - expected).mean(axis=(1, 2)).max() < tolerance
