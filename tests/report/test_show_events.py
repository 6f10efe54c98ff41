"""`jsrda show --model`: what its videos and overviews hold, and which files it may replace."""

import shutil
import tracemalloc
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jsrda as api
from jsrda.errors import InputError
from jsrda.records import Label
from jsrda.report import captions
from jsrda.report.event_overview import MOST_FRAMES
from jsrda.report.footage import Footage
from jsrda.report.showing import show_answers
from jsrda.report.storyline import FAINT_TEXT, TRACK, Storyline, clock
from jsrda.video import frame_times, open_video, write_video
from jsrda.video.mot import Track
from tests.experiment.samples import feature_config, in_an_empty_folder, jsrda, refusal  # noqa: F401

CLASSES, BLUE, ORANGE = ("fall", "wave"), (31, 119, 180), (255, 127, 14)
SUFFIXES = [".mp4", ".mov", ".mkv", ".avi", ".webm", ".gif"]


def label(name, start, end, score=0.9):
    return Label("clip", name, score, start, end, 25, start / 25, (end + 1) / 25)


def shown(clip, out, labels=(), tracks=()):
    show_answers(Footage(Path(clip), None), labels, "events", CLASSES, Path(out), tracks)
    return out


def pictures(path):
    return [frame.pixels[..., ::-1].astype(int) for frame in open_video(path).pictures()]


def is_near(pixels, colour):
    return np.abs(np.asarray(pixels, int) - colour).max(axis=-1) < 24


def reddening(count):
    """Frame n is told by its red."""
    return (np.full((48, 64, 3), (10 * n % 250, 160, 60), np.uint8) for n in range(count))


def test_each_frame_keeps_its_colour_and_shows_its_event_and_its_place():
    write_video("clip.mp4", reddening(20))
    frames = pictures(shown("clip.mp4", "out.mp4", [label("fall", 2, 5), label("wave", 12, 17)]))
    assert len(frames) == 20
    for number, frame in enumerate(frames):
        footage, caption, strip = frame[:384], frame[392:416], frame[430, 9:-9]
        assert is_near(footage[8:-8], (10 * number, 160, 60)).all()
        swatch = caption[10, 18]
        assert (is_near(swatch, BLUE), is_near(swatch, ORANGE)) == (2 <= number <= 5, 12 <= number <= 17)
        assert (caption.min(axis=2) > 215).any() == (2 <= number <= 5 or 12 <= number <= 17)  # the name, in white
        assert strip.sum(axis=1).argmax() == pytest.approx(len(strip) * number / 20, abs=2)
        along = strip[(np.array([0.5, 3.5, 8.5, 14.5]) / 20 * len(strip)).astype(int)]
        assert is_near(along, [TRACK, BLUE, TRACK, ORANGE]).all()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_variable_rate_is_kept(suffix):
    stamps = np.cumsum([0, *[40] * 6, 900, 40, 120, 40, 40])
    with av.open("clip.mkv", "w") as container:
        stream = container.add_stream("ffv1", 25)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.time_base = 64, 48, Fraction(1, 1000)
        for stamp, pixels in zip(stamps, reddening(len(stamps)), strict=True):
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts = int(stamp)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    assert frame_times(shown("clip.mkv", f"out{suffix}"))[:-1] == pytest.approx(stamps / 1000, abs=0.002)


def test_frames_within_one_tick_do_not_delay_the_rest():
    write_video("out.avi", reddening(5), times=np.array([0, 0.001, 0.002, 0.5, 0.54, 0.58]))
    assert frame_times("out.avi")[:-1] == pytest.approx([0, 0.5, 0.54])


def test_an_avi_shortens_a_pause_that_it_cannot_hold():
    write_video("out.avi", reddening(3), times=np.array([0, 0.04, 5000, 5000.04]))
    assert frame_times("out.avi")[:-1] == pytest.approx([0, 0.04, 600.04])


def test_a_tiny_sensor_is_made_large_and_visible():
    frames = np.full((6, 16, 16), 20.0, np.float32)
    frames[:, 4:8, 4:8] = 21.5
    np.save("heat.npy", frames)
    frame = pictures(shown("heat.npy", "out.mp4"))[3]
    assert frame[138, 56 + 138].min() > 200 and frame[300, 300].max() < 40


def test_colour_of_16_bits_keeps_its_hues():
    frames = np.full((3, 40, 40, 3), 1000, np.uint16)
    frames[:, 10:30, 10:30] = 50000, 9000, 9000
    np.save("deep.npy", frames)
    red, green, blue = next(Footage(Path("deep.npy"), None).frames())[20, 20].astype(int)
    assert red > green + 80 and green == blue


def test_an_overview_has_the_middle_frame_of_each_event():
    write_video("clip.mp4", reddening(25))
    picture = cv2.imread(shown("clip.mp4", "out.png", [label("fall", 0, 4), label("wave", 16, 24)]))[..., ::-1]
    assert [n for n in range(0, 25, 6) if is_near(picture[200], (10 * (n + 2), 160, 60)).sum() > 150] == [0, 18]
    assert is_near(picture[95, [100, 600, 1200]], [BLUE, TRACK, ORANGE]).all()


def test_each_person_has_a_box_in_the_colour_of_their_own_answer_and_a_lane():
    write_video("clip.mp4", reddening(12))
    boxes = {7: [4.0, 16, 24, 44], 9: [36.0, 16, 60, 44]}
    seen = {7: [0, 4, 8, 11], 9: [0, 1, 2, 3, 4, 5, 6]}
    tracks = [Track(who, np.array(seen[who]), np.tile(boxes[who], (len(seen[who]), 1))) for who in boxes]
    labels = [replace(label("fall", 2, 9), person=7), replace(label("wave", 4, 6), person=9)]
    frames = pictures(shown("clip.mp4", "out.mp4", labels, tracks))

    def left_edges(number):
        return frames[number][240, [8 * 4, 8 * 36]]

    assert np.abs(left_edges(5) - [BLUE, ORANGE]).max() < 50  # a thin line loses some colour
    assert np.abs(left_edges(2)[1] - FAINT_TEXT).max() < 50
    assert is_near(left_edges(9)[1], (90, 160, 60))
    assert is_near(frames[0][[426, 444], 230], [BLUE, ORANGE]).all()
    overview = cv2.imread(shown("clip.mp4", "out.png", labels, tracks))[..., ::-1]
    assert is_near(overview[250, [24 + 13, 244 + 117]], [BLUE, ORANGE]).all()


def test_a_crowded_overview_keeps_the_rare_class():
    write_video("clip.avi", (np.full((16, 64, 3), 128, np.uint8) for _ in range(200)))
    labels = [label("fall", 0, 1, 0.1), *(label("wave", n, n + 1) for n in range(2, 200, 2))]
    cells = cv2.imread(shown("clip.avi", "out.png", labels))[150:, :, ::-1]
    swatches = [(cells == colour).all(axis=2).sum() // 16**2 for colour in (BLUE, ORANGE)]
    assert swatches == [1, MOST_FRAMES - 1]


@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 8))
def test_each_frame_shows_the_window_whose_middle_is_nearest(length, step, count):
    windows = [label(str(n), n * step, n * step + length - 1) for n in range(count)]
    story = Storyline(windows, "windows", CLASSES, np.arange(windows[-1].end + 2) / 25)
    for frame in range(windows[-1].end + 1):
        off = {w.label: abs(frame - (w.start + w.end) / 2) for w in windows if w.start <= frame <= w.end}
        assert off[story.at(frame).label] == min(off.values()) if off else story.at(frame) is None


def test_clocks():
    assert [clock(0), clock(59.96, 1), clock(65.24, 1), clock(7265)] == ["0:00", "1:00.0", "1:05.2", "2:01:05"]


def test_names_stay_apart_and_within_their_room(monkeypatch):
    monkeypatch.setattr(captions, "_system_fonts", list)
    names = ["падение", "πτώση", "سقوط", "נפילה", "跌倒", "挥手", "$x^$", "a\nb", "long " * 40]
    inks = [captions.ink_of(name, 18, 300) for name in names]
    assert len({ink.tobytes() for ink in inks}) == len(names)
    assert all(ink.max() > 0.9 and ink.shape[1] <= 300 for ink in inks)


def test_memory_does_not_grow_with_the_frames():
    write_video("clip.avi", reddening(150))
    shown("clip.avi", "out.png")  # loads the fonts
    tracemalloc.start()
    shown("clip.avi", "out.avi")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * 512 * 450 * 3


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".png"])
def test_it_replaces_only_its_own(suffix):
    write_video("clip.mp4", reddening(3))
    out = Path(shown("clip.mp4", f"out{suffix}"))
    before = out.read_bytes()
    assert Path(shown("clip.mp4", out, [label("fall", 0, 1)])).read_bytes() != before
    if suffix == ".png":
        cv2.imwrite(str(out), cv2.imread(str(out)))
    else:
        write_video(out, [frame.astype(np.uint8) for frame in pictures(out)])
    theirs = out.read_bytes()
    with pytest.raises(InputError, match="that jsrda wrote"):
        shown("clip.mp4", out)
    assert out.read_bytes() == theirs


def signal(rng, name, frames=20):
    return rng.normal(0, 0.05, (frames, 4)) + {"fall": [1, 0, 1, 0], "wave": [0, 1, 0, 1], None: 0}[name]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Models on `arrays`, and a recording of them with its footage."""
    folder, rng = tmp_path_factory.mktemp("show"), np.random.default_rng(0)
    lines = ["path,label,actor,start,end"]
    for number in range(4):
        parts = [signal(rng, name, 40) for name in (None, "fall", None, "wave", None)]
        np.save(folder / f"take{number}.npy", np.concatenate(parts))
        lines += [f"take{number}.npy,{name},p{number},{at},{at + 39}" for name, at in (("fall", 40), ("wave", 120))]
    (folder / "clips.csv").write_text("\n".join(lines))
    config = {"dataset": {"layout": "manifest", "root": str(folder / "clips.csv")}, "features": ["arrays"]}
    config |= {"series": {"kernels": 100}}
    for name, events in (("clips.h5", False), ("events.h5", True)):
        api.fit(config, events=events, cache=folder / "cache", jobs=1).save(folder / name)
    write_video(folder / "take0.avi", (rng.integers(0, 255, (16, 64), np.uint8) for _ in range(200)))
    return folder


def colours_along(overview):
    strip = cv2.imread(overview)[95, 24:-24, ::-1]
    return [tuple(strip[int(share * len(strip))]) for share in (0.05, 0.3, 0.7)]


def test_the_command_shows_events_windows_or_the_one_label(made):
    def overview(model, *options):
        jsrda("show", made / "take0.npy", "--model", made / model, "--out", "out.png", *options)
        return colours_along("out.png")

    assert overview("events.h5") == [TRACK, BLUE, ORANGE]
    assert overview("events.h5", "--threshold", 0.999999) == [TRACK] * 3
    for model in ("clips.h5", "events.h5"):
        windows = overview(model, "--window", 20, "--step", 5)
        assert windows[1:] == [BLUE, ORANGE] and windows[0] != TRACK
    assert set(overview("clips.h5")) in ({BLUE}, {ORANGE})


def test_a_frame_folder_beside_the_arrays_is_shown_at_the_given_rate(made):
    np.save("clip.npy", np.load(made / "take0.npy")[40:44])
    Path("clip").mkdir()
    for number, frame in enumerate(reddening(4)):
        cv2.imwrite(f"clip/{number}.png", frame)
    jsrda("show", "clip.npy", "--model", made / "clips.h5", "--fps", 5)
    assert frame_times("clip-events.mp4") == pytest.approx([0, 0.2, 0.4, 0.6, 0.8])


def test_a_damaged_recording_shows_what_decodes(made):
    shutil.copy(made / "take0.npy", "cut.npy")
    whole = (made / "take0.avi").read_bytes()
    Path("cut.avi").write_bytes(whole[: len(whole) // 4])
    result = jsrda("show", "cut.avi", "--model", made / "clips.h5", status=3)
    assert "cut.avi" in result.stderr and "Wrote cut-events.mp4" in result.stdout
    assert 10 < len(frame_times("cut-events.mp4")) == len(frame_times("cut.avi")) < 100


def test_refusals_come_before_the_work(made, monkeypatch):
    api.fit(feature_config(), method="bridge", jobs=1).save("vectors.h5")
    monkeypatch.setattr("jsrda.inference.answering.answers", lambda *_: pytest.fail("the model was asked"))
    clip, model = made / "take0.avi", ("--model", made / "clips.h5")
    Path("take0-events.mp4").write_text("theirs")
    assert "take0-events.mp4: exists" in refusal("show", clip, *model)
    assert "the clip itself" in refusal("show", clip, *model, "--out", clip)
    assert "must end in" in refusal("show", clip, *model, "--out", "out.txt")
    assert "fit it with --events" in refusal("show", clip, *model, "--threshold", 0.5)
    assert "take1.npy: this file for `arrays` is no footage" in refusal("show", made / "take1.npy", *model)
    assert "vectors.h5: this model was fitted on ready-made" in refusal("show", clip, "--model", "vectors.h5")
    assert "needs --model" in jsrda("show", clip, "--window", 5, status=2).stderr
    assert "for trajectories" in jsrda("show", clip, *model, "--camera", "fixed", status=2).stderr


def test_a_clip_that_the_model_refuses_gives_no_file(made):
    shutil.copy(made / "take0.avi", "other.avi")
    np.save("other.npy", np.zeros((200, 7)))
    assert "other.npy: it has 7 values" in refusal("show", "other.avi", "--model", made / "events.h5")
    assert not Path("other-events.mp4").exists()
