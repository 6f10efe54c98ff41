"""Standard input, named pipes and open files."""

import io
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import pytest

from jsrda.errors import InputError
from tests.experiment.samples import ended, jsrda, refusal, rows, start
from tests.heat.rooms import recording, write_log

posix = pytest.mark.skipif(os.name != "posix", reason="needs named pipes, terminals and signals")
FORMS = {
    "mpegts": ("libx264", "yuv420p"),
    "matroska": ("ffv1", "gray"),
    "nut": ("rawvideo", "gray16le"),
    "yuv4mpegpipe": ("rawvideo", "gray"),
    "mjpeg": ("mjpeg", "yuvj420p"),
    "mp4": ("mpeg4", "yuv420p"),
}


@pytest.fixture
def frames(takes):
    return [frame for take in takes.values() for frame in take]


def encoded(frames, form):
    file, (codec, pixels) = io.BytesIO(), FORMS[form]
    with av.open(file, "w", format=form) as container:
        stream = container.add_stream(codec, 25, options={"g": "8", "qmax": "3"})
        encoder = stream.codec_context
        (encoder.height, encoder.width), encoder.pix_fmt = frames[0].shape, pixels
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        container.mux(stream.encode())
    return file.getvalue()


class Trickle(io.RawIOBase):
    """It gives a few bytes at a time, and cannot seek."""

    def __init__(self, data):
        self.source = io.BytesIO(data)

    def readinto(self, buffer):
        return self.source.readinto(memoryview(buffer)[:300])


def spans(labels):
    return [(each.start, each.end, round(each.start_seconds, 3), round(each.end_seconds, 3)) for each in labels]


@pytest.mark.parametrize("form", [form for form in FORMS if form != "mp4"])
def test_each_form_is_answered_before_its_end_with_the_files_frames_and_times(video_model, frames, form):
    Path("clip").write_bytes(data := encoded(frames, form))
    found = video_model.stream(pipe := Trickle(data), 24, 24)
    first = next(found)
    assert pipe.source.tell() < 0.8 * len(data)
    found, expected = [first, *found], video_model.predict("clip", 24, 24)
    assert spans(found) == spans(expected) and first.label == expected[0].label


@pytest.mark.parametrize("form", ["mpegts", "matroska", "nut", "mjpeg"])
def test_a_glitch_does_not_end_a_stream_and_a_cut_ends_it_cleanly(video_model, frames, form):
    data = encoded(frames[:1] * 16 + frames * 2, form)
    third, found = len(data) // 3, []
    try:
        found.extend(video_model.stream(Trickle(data[:third] + bytes(77) + data[third + 900 : -1001]), 24))
    except InputError as error:
        assert str(error).startswith("stream: the stream is corrupt or cut; the damage starts at frame")
    assert found[-1].end > 100


def test_a_log_with_a_broken_row_and_a_clock_that_steps_back(heat_model):
    frames, events = recording(99)
    times = np.arange(len(frames)) / 10
    lines = write_log("a.csv", frames, times - 5 * (times > 12)).read_text().splitlines()
    lines[60] = lines[60][:99]
    with pytest.raises(InputError, match=r"stream, line 61: .* starts at frame 59") as caught:
        heat_model.predict(Trickle("\r\n".join(lines).encode("utf-16")), events=True)
    true = [event for event in events if event[0] != "stay"]
    assert [each.label for each in caught.value.labels] == [label for label, *_ in true]
    assert [each.start_seconds for each in caught.value.labels] == pytest.approx([e[1] / 10 for e in true], abs=0.7)


def test_a_file_that_was_opened_as_text_is_a_stream_too(heat_model):
    path = write_log("a.csv", recording(99)[0])
    with path.open() as text, path.open("rb") as binary:
        assert heat_model.predict(text, events=True) == heat_model.predict(binary, events=True) != []


def test_what_a_stream_cannot_hold(video_model, frames):
    Path("clip.ts").write_bytes(encoded(frames, "mpegts"))
    causes = {
        b"": "it ended before it gave any data",
        b"ffconcat version 1.0\nfile clip.ts\n": "not a video file",
        b"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nclip.ts\n#EXT-X-ENDLIST\n": "not a video file",
        b"path,label\n": "not the log of a thermal array",
    }
    for data, cause in causes.items():
        for window in None, 20:
            with pytest.raises(InputError, match=f"^stream: {cause}"):
                video_model.predict(Trickle(data), window)
    with pytest.raises(InputError, match="index is at its end"):
        video_model.predict(Trickle(encoded(frames * 4, "mp4")), 20)
    with pytest.raises(InputError, match="stdin: a stream must be the only input"):
        video_model.predict(["clip.ts", "-"])


@posix
@pytest.mark.parametrize("options", [[], ["--window", "2s"], ["--events"]])
def test_a_named_pipe(heat_model, options):
    heat_model.save("model.h5")
    data = write_log("a.csv", recording(99)[0]).read_bytes()
    os.mkfifo("camera")
    with ThreadPoolExecutor() as pool:
        pool.submit(Path("camera").write_bytes, data)
        found = rows(jsrda("predict", "model.h5", "camera", *options).stdout)
    expected = rows(jsrda("predict", "model.h5", "a.csv", *options).stdout)
    assert len(found) == len(expected) > 0 and {row["clip"] for row in found} == {"camera"}
    assert options or found[0]["score"] == expected[0]["score"]
    assert "the only input" in refusal("predict", "model.h5", "camera", "a.csv")


@posix
def test_ctrl_c_a_closed_output_and_a_terminal_end_the_command_cleanly(video_model, frames):
    video_model.save("model.h5")
    words, data = ("predict", "model.h5", "-", "--window", 20), encoded(frames, "yuv4mpegpipe")
    other_end, terminal = os.openpty()
    waiting, unheard, typed = (start(*words, stdin=each) for each in (subprocess.PIPE, subprocess.PIPE, terminal))
    waiting.stdin.buffer.write(data)
    waiting.stdin.flush()
    assert rows("".join(waiting.stdout.readline() for _ in range(6)))[4]["end"] == "59"
    os.killpg(waiting.pid, signal.SIGINT)
    assert waiting.wait(120) == 130 and "rows printed so far are final" in ended(waiting, 130)[1]

    unheard.stdout.readline()
    unheard.stdout.close()
    with suppress(BrokenPipeError):
        unheard.stdin.buffer.write(data)
        unheard.stdin.flush()
    assert unheard.wait(120) == 1 and unheard.stderr.read() == ""

    out, errors = ended(typed, 1)
    assert not out and "standard input is a terminal" in errors
    os.close(other_end), os.close(terminal)
