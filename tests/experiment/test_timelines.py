"""The frames and seconds of answers and ranges, and when answers come out."""

import os
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jsrda as api
from jsrda.datasets import Clip
from jsrda.features.ranges import framed
from jsrda.features.trajectories.recording import surveyed_recording
from jsrda.features.trajectories.source import Trajectories
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.inference.question import Question
from jsrda.inference.windows import Window
from jsrda.parallel.scheduler import ONE_CORE
from jsrda.trajectories import TrajectorySettings
from jsrda.video import open_video, write_video
from tests.experiment.samples import ended, entries, jsrda, refusal, rows, save, start, video_config
from tests.trajectories.scenes import film
from tests.video.footage import encode


@pytest.fixture(scope="module")
def model(studio, tmp_path_factory):
    return api.fit(video_config(studio), task="single", method="bridge", cache=tmp_path_factory.mktemp("cache"), jobs=1)


@pytest.fixture(scope="module")
def frames(studio):
    return [frame for path in sorted(studio.glob("*/*_b.avi")) for frame in open_video(path).frames()]


def spans(labels):
    return [(each.start, each.end, round(each.start_seconds, 2), round(each.end_seconds, 2)) for each in labels]


def test_seconds_come_from_each_frames_timestamp(model, frames):
    path = encode("a.mp4", frames[:78], "libx264", times=[*range(40), *range(40, 230, 5)])
    assert spans(model.predict(path, 20, 19))[:4] == [
        (0, 19, 0, 0.8),
        (19, 38, 0.76, 1.56),
        (38, 57, 1.52, 5.2),
        (57, 76, 5, 9),
    ]
    assert spans(model.predict(path, "2s", "2s"))[:3] == [(0, 41, 0, 2), (42, 51, 2, 4), (52, 61, 4, 6)]


def test_a_pause_in_a_recording_has_no_windows(model, frames):
    path = encode("a.mkv", frames[:100], "ffv1", times=[*range(50), *range(90_000, 90_050)])
    found = model.predict(path, "2s", "2s")
    assert [(each.start, each.end, each.start_seconds) for each in found] == [(0, 49, 0), (50, 99, 3600)]


@pytest.mark.parametrize("window", [None, 50, "2s"])
def test_a_short_clip_ends_at_its_own_last_frame(model, frames, window):
    write_video("a.avi", frames[8:13])
    assert spans(model.predict("a.avi", window)) == [(0, 4, 0, 0.2)]


@pytest.mark.parametrize(("fps", "window", "length"), [(8, "1s", 8), (60, "1s", 60), (60, 20, 20), (8, 16, 16)])
def test_windows_count_the_files_own_frames_at_any_rate(fps, window, length):
    swing = film(count=12, velocity=(50 / fps, 0), start=(10, 20))[0]
    write_video("a.avi", ([*swing, *swing[::-1]] * 10)[: 4 * length], fps)
    extraction = TrackingJob(Path("a.avi"), TrajectorySettings(), denoise=True, rate=25)
    everything = np.concatenate(list(extraction.blocks(extraction.open())))
    recording = surveyed_recording(extraction, None, ONE_CORE)
    found = [(*frames, recording.span(*frames)) for frames in Window.parse(window, window).over(recording)]
    assert [(first, last) for first, last, _ in found] == [(n * length, (n + 1) * length - 1) for n in range(4)]
    for first, last, inside in found[1:3]:
        end = np.ceil((last + 1) * 25 / fps - 0.05) - 1
        earliest = min(np.ceil(first * 25 / fps - 0.05) + 15, end)
        assert np.array_equal(
            (inside or [everything[:0]])[0][:, :9],
            everything[(everything[:, 0] >= earliest) & (everything[:, 0] <= end), :9],
        )
    assert any(inside for *_, inside in found)


@pytest.mark.parametrize("window", [(), ("--window", "2s")])
def test_a_recording_whose_end_is_damaged_is_answered_as_far_as_it_decodes(model, frames, window):
    model.save("model.h5")
    whole = Path(encode("whole.ts", frames, "libx264")).read_bytes()
    Path("cut.ts").write_bytes(whole[: len(whole) * 3 // 4 // 188 * 188 + 100])
    result = jsrda("predict", "model.h5", "cut.ts", *window, status=3)
    assert "cut.ts: the file is truncated" in result.stderr
    with pytest.raises(api.InputError, match="truncated") as error:
        model.predict("cut.ts", *window[1:])
    labels = error.value.labels
    assert [row["label"] for row in rows(result.stdout)] == [each.label for each in labels]
    assert labels[0].label in model.classes and 0.6 < labels[-1].end / len(frames) < 0.9
    if window:
        assert [each.score for each in labels[:3]] == [each.score for each in model.predict("whole.ts", "2s")[:3]]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("busy", [True, False], ids=["busy", "idle"])
def test_rows_come_out_while_a_recording_is_read_and_survive_ctrl_c(model, frames, jobs, busy):
    model.save("model.h5")
    write_video("short.avi", frames if busy else frames[:1] * len(frames))
    # Tracking stalls before the end, so rows can only be read if they come out early.
    stall = """
import time, jsrda.features.trajectories.preparation as p
whole = p.PreparedVideo.tracked_frames
def stalling(self):
    for number, frame in enumerate(whole(self)):
        time.sleep(600 if number == 200 else 0)
        yield frame
p.PreparedVideo.tracked_frames = stalling
"""
    Path("broken.avi").write_text("no video")
    words = "predict", "model.h5", "broken.avi", "short.avi", "short.avi", "--window", "2s"
    process = start(*words, "--jobs", jobs, prelude=stall)
    early = "".join(process.stdout.readline() for _ in range(4))
    os.killpg(process.pid, signal.SIGINT)
    errors = ended(process, 130)[1]
    assert "rows printed so far are final" in errors and "broken.avi" in errors
    assert rows(early) == rows(jsrda(*words, status=3).stdout)[:3]


def test_several_workers_print_what_one_does(model, studio):
    model.save("model.h5")
    Path("broken.avi").write_text("no video")
    words = "predict", "model.h5", studio / "kick", "broken.avi", studio / "wave", "--window", 16
    assert jsrda(*words, "--jobs", 2, status=3).output == jsrda(*words, status=3).output


def test_person_boxes_apply_in_prediction(model):
    pictures, boxes = film(size=(96, 96), mover=(70, 70), start=(2, 2), velocity=(1, 1))
    write_video("a.avi", pictures)
    Path("boxes").mkdir()
    Path("boxes/a.txt").write_text("".join(f"{n} {' '.join(map(str, box[0]))} 1\n" for n, box in boxes.items()))
    moving = replace(model, sources=(Trajectories({"camera": "moving"}),))
    (without,), (given,) = moving.predict("a.avi"), moving.predict("a.avi", boxes="boxes/a.txt")
    expected = moving.verdict([[api.extract("a.avi", "boxes/a.txt", camera="moving")]], Question())[:2]
    assert (given.label, given.score) == (expected[0], pytest.approx(expected[1], abs=1e-5))
    assert abs(given.score - without.score) > 1e-3
    moving.save("model.h5")
    assert rows(jsrda("predict", "model.h5", "a.avi", "--boxes", "boxes").stdout)[0]["score"] == f"{given.score:.4f}"
    write_video("b.avi", pictures)
    assert "no b.txt" in refusal("predict", "model.h5", "a.avi", "b.avi", "--boxes", "boxes")
    assert "is for one clip" in refusal("predict", "model.h5", "a.avi", "b.avi", "--boxes", "boxes/a.txt")


def test_ranges_in_seconds_are_the_same_clips_as_their_frames(frames):
    encode("a.mp4", frames[:90], "libx264", times=[*range(60), *range(60, 120, 2)])
    Path("frames.csv").write_text("path,label,start,end\na.mp4,x,25,49\na.mp4,y,65,89\n")
    Path("seconds.csv").write_text("path,label,time_start,time_end\na.mp4,x,1,2\na.mp4,y,2.8,5\n")
    save({"dataset": {"layout": "manifest"}})
    jsrda("extract", "--data", "frames.csv")
    assert "extract: 0 computed, 2 cached" in jsrda("extract", "--data", "seconds.csv").stderr
    assert len(entries("trajectories")) == 2
    Path("seconds.csv").write_text("path,label,time_start,time_end\na.mp4,x,1,2\na.mp4,y,25,49\n")
    for command in ("check", "extract"):
        assert "a.mp4: 49 s is past the end" in jsrda(command, "--data", "seconds.csv", status=3).stderr


@given(st.integers(0, 2999), st.integers(0, 2999), st.sampled_from([10, 25, 29.97, 60]))
def test_the_seconds_that_predict_prints_name_the_same_frames(first, second, fps):
    first, last = sorted([first, second])
    times = np.arange(3001) / fps
    seconds = {"start_seconds": round(times[first], 2), "end_seconds": round(times[last + 1], 2)}
    clip = framed(Clip("a", Path("a"), "x", "all", "a", **seconds), times)
    assert (clip.start, clip.end) == (first, last)
