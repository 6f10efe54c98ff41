"""Frames and rows from a Python iterator."""

from itertools import count, cycle, islice
from pathlib import Path

import numpy as np
import pytest

import jsrda
from jsrda.errors import InputError
from jsrda.features import tail
from jsrda.features.feed import Feed
from jsrda.features.steps import STEP, StepClock
from jsrda.features.trajectories.source import Trajectories
from jsrda.features.trajectories.standard import Standard
from jsrda.trajectories import TrajectorySettings
from jsrda.trajectories.columns import FRAME, RELATIVE_TIME
from jsrda.trajectories.rescaling import Rescaling
from jsrda.trajectories.tracker import Tracker
from jsrda.video.given import GivenArrays
from jsrda.video.live import LiveVideo
from tests.experiment.samples import video_config
from tests.heat.rooms import blob, recording, write_log
from tests.skeleton.people import ACTIONS, acted, saved
from tests.trajectories.scenes import film


def told(labels):
    return [(each.label, each.start, each.end, round(each.start_seconds, 3)) for each in labels]


def assert_same(labels, expected):
    assert told(labels) == told(expected) != []
    assert [each.score for each in labels] == pytest.approx([each.score for each in expected], abs=1e-3)


def live_video(frames, fps=25):
    return LiveVideo.shared(Path("frames"), GivenArrays(Path("frames"), iter(frames), fps), 1)[0]


def tracked(source, frames):
    return source.live(Feed(Path("frames"), live_video(frames), None, 25), None)


@pytest.fixture
def frames(takes):
    return [frame for take in takes.values() for frame in take]


@pytest.mark.parametrize("window", [None, 20])
def test_frames_give_what_their_file_gives(video_model, frames, window):
    def in_one_buffer():
        buffer = np.empty((*frames[0].shape, 3), np.uint8)
        for frame in frames:
            buffer[:] = frame[..., None]
            yield buffer

    np.save("a.npy", frames)
    expected = video_model.predict(iter(["a.npy"]), window)
    assert_same(video_model.predict(in_one_buffer(), window), expected)
    timed = ((frame, 1.7e9 + number / 25) for number, frame in enumerate(frames))
    assert_same(video_model.predict(timed, window, fps=3), expected)


def test_a_window_is_answered_a_few_frames_after_its_end(video_model, frames):
    read = count()
    endless = (frame for frame, _ in zip(cycle(frames), read))
    *_, last = islice(video_model.stream(endless, 20), 4)
    assert last.end == 49 and next(read) <= 49 + 11


def test_events_come_in_time_and_are_those_of_the_file(heat_model):
    frames, read = recording(99)[0], []
    longest = heat_model.events.detector.lengths_[-1] * STEP
    given = (read.append(frame) or frame for frame in frames)
    found = [(event, len(read) / 10) for event in heat_model.stream(given, fps=10, events=True)]
    expected = heat_model.predict(write_log("a.csv", frames), events=True)
    assert [event.label for event, _ in found] == [event.label for event in expected] != []
    for (event, now), other in zip(found, expected, strict=True):
        assert abs(event.start - other.start) <= 4 and now <= event.end_seconds + longest + 1


def test_forgetting_changes_no_answer_and_bounds_what_is_held(video_model, heat_model, frames, monkeypatch):
    def found():
        idle = np.concatenate([warm[:25]] * 12)
        times = np.arange(len(idle) + len(warm)) / 10
        timed = zip([*idle, *warm], times + 500 * (times > 3), strict=True)
        return heat_model.predict(timed, events=True), video_model.predict(iter(frames * 3), "1s", "2s")

    warm = recording(99, takes=1)[0]
    expected = found()
    monkeypatch.setattr(tail, "MARGIN", 64)
    for labels, others in zip(found(), expected, strict=True):
        assert_same(labels, others)
    reading = tracked(video_model.sources[0], frames[:1] * 300)
    clock = StepClock(reading.times)
    for known in reading.progress():
        reading.forget_before(known - 20)
    lists = reading.times, reading._video.positions, reading._video.moving, clock.starts
    assert all(len(each) == 300 and len(each._values) < 130 for each in lists)


def test_the_eager_tracker_gives_the_same_rows_sooner_and_counts_frames_in_a_circle():
    frames, settings = film(size=(64, 48), mover=(20, 20), start=(9, 4), velocity=(1, 1))[0], TrajectorySettings()
    frames, read = (frames + frames[::-1]) * 6 + frames[:3], []
    usual, eager = (Tracker(Rescaling(64, 48, settings), settings, {}, None) for _ in range(2))
    hasty = eager.run_eagerly(read.append(frame) or frame for frame in frames)
    for (number, batch), (own_number, own) in zip(usual.run(frames), hasty, strict=True):
        assert own_number == number >= len(read) - 5 or len(read) == 16
        np.testing.assert_allclose(own.rows[:, FRAME + 1 :], batch.rows[:, FRAME + 1 :], atol=2e-3)
        assert (own.rows[:, FRAME] <= 150).all()
    assert len(own.rows) and number > 225


def test_a_small_mover_is_brought_to_the_standards_scale_on_the_way():
    frames = film(size=(200, 200), mover=(50, 50), start=(60, 60), velocity=(2, 1))[0]
    reading = tracked(Trajectories({}, Standard(25, 96, 0.5, (0.4, 0.7), 0.4)), (frames + frames[::-1]) * 4)
    assert reading._video.rescaling.height == 96
    assert list(reading.progress())[-1] == 159
    assert 140 < reading._video.rescaling.height < 200
    (rows,) = reading.span(120, 159)
    assert 0.15 < rows[:, RELATIVE_TIME].min() < 0.3 and 0.7 < rows[:, RELATIVE_TIME].max() < 0.85


def test_a_sensors_grey_levels_make_room_for_whoever_comes_in_and_then_stay():
    random, shape = np.random.default_rng(0), (48, 64)
    room = 20 + np.linspace(0, 2, shape[1])
    people = [0] * 50 + [blob(np.sin(number / 9), 0, warmth=12, shape=shape) for number in range(100)]
    degrees = [room + person + random.normal(0, 0.02, shape) for person in people]
    greys = np.array([*live_video([(100 * frame).astype(np.uint16) for frame in degrees]).frames()], float)
    assert np.ptp(greys[40]) > 200
    assert (greys[75:] == 255).mean() < 0.02 < (greys[50] == 255).mean()
    assert np.ptp(greys[75:, :8, -8:].mean(axis=(1, 2))) < 1


def test_fused_sources_share_the_frames(studio, tiny, frames):
    config = video_config(studio, features=["trajectories", "network"], network={"model": str(tiny)})
    model = jsrda.fit(config, task="single", method="bridge", jobs=1)
    np.save("a.npy", frames)
    assert_same(model.predict(iter(frames), 24), model.predict("a.npy", 24))


@pytest.mark.parametrize("source", ["skeleton", "arrays"])
def test_rows_of_numbers(source):
    lines = [f"{saved(acted(ACTIONS[n % 3], n, 25 + n), f'{n}.npy')},{ACTIONS[n % 3]}" for n in range(9)]
    Path("clips.csv").write_text("\n".join(["path,label", *lines]))
    config = {"dataset": {"layout": "manifest", "root": "clips.csv"}, "features": source, "series": {"kernels": 200}}
    model, rows = jsrda.fit(config, jobs=1), np.concatenate([acted(action, 0, 30) for action in ACTIONS])
    assert told(model.predict(iter(rows), 30, 30)) == told(model.predict(saved(rows), 30, 30))
    assert_same(model.predict(iter(rows[:30])), model.predict(saved(rows[:30])))
    with pytest.raises(InputError, match=r"frames: frame 2 is \(5, 3\), but the first is \(20, 3\)"):
        model.predict([rows[0], rows[1], rows[2, :5]])
    with pytest.raises(InputError, match=f"stdin: the model reads `{source}`, which is not footage"):
        model.predict("-")


def test_a_clock_that_goes_back_and_a_frame_of_another_size_do_not_end_it():
    given = [(np.zeros((8, 8 + (n == 9))), seconds) for n, seconds in enumerate([*range(9), 3, 4, 7])]
    pictures = list(live_video(given).pictures())
    assert [each.time for each in pictures] == [*range(11), 13]
    assert {each.pixels.shape for each in pictures} == {(8, 8)}


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (None, "item 1 is NoneType, not an array"),
        ((True, np.zeros((16, 16))), "item 1 is tuple, not an array"),
        (np.zeros((3, 16, 16)), r"frame 1 has the shape \(3, 16, 16\)"),
        (np.zeros((16, 16), np.uint8), "frame 1 is uint8, but the first is float64"),
        ((np.zeros((16, 16)), np.nan), "the time of frame 1 is nan"),
    ],
)
def test_what_is_no_frame(heat_model, second, cause):
    with pytest.raises(InputError, match=f"^frames: {cause}"):
        heat_model.predict(iter([np.zeros((16, 16)), second]), events=True)


def test_frames_that_do_not_suit_the_model(heat_model):
    with pytest.raises(InputError, match="frames of 8×8, but the dataset has frames of 16×16"):
        heat_model.predict([np.zeros((8, 8))], events=True)
    with pytest.raises(InputError, match="give them in seconds"):
        heat_model.predict([(np.zeros((16, 16)), 4e7 * number) for number in range(3)], events=True)
    assert heat_model.predict(iter([])) == []
