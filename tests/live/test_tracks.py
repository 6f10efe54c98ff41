"""Answers for each person of a file of tracks."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import jsrda as api
from jsrda.errors import InputError
from jsrda.features.person import Person
from jsrda.features.trajectories.framing import frames_about, scale_groups, zoom_for
from jsrda.features.trajectories.source import Trajectories
from jsrda.features.trajectories.standard import Standard
from jsrda.records import NO_MOTION
from jsrda.trajectories import tracker
from jsrda.trajectories.columns import MEAN_X, RELATIVE_Y
from jsrda.video.mot import Track, read_tracks
from tests.experiment.samples import jsrda, refusal, rows
from tests.network.clips import COLOURS, moving_square, two_colours
from tests.trajectories.scenes import film


def write_tracks(path, *people):
    """Each is (id, frames from 0, left, top, width, height)."""
    lines = [
        ",".join(map(str, [n + 1, person, *box, 0.9, -1, -1, -1])) for person, frames, *box in people for n in frames
    ]
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(lines))
    return path


def standing(box, count=50):
    return Person(Track(1, np.arange(count), np.tile(np.array(box, float), (count, 1))), 25)


@pytest.fixture
def pair(takes):
    """On the left one action from frame 0; on the right a pause, and another from frame 30."""
    first, second = takes["kick"], takes["punch"]
    left, right = first + first[-1:] * 30, second[:1] * 30 + second
    np.save("pair.npy", np.concatenate([left, right], axis=2))
    write_tracks("tracks/pair.txt", (7, range(24), 0, 0, 96, 96), (2, range(30, 54), 96, 0, 96, 96))


def test_each_person_gets_their_own_label_from_one_pass(video_model, pair, monkeypatch):
    trackers, make = [], tracker.Tracker
    monkeypatch.setattr(tracker, "Tracker", lambda *given: trackers.append(given) or make(*given))
    found = video_model.predict("pair.npy", tracks="tracks/pair.txt")
    assert [(e.person, e.label, e.start, e.end) for e in found] == [(2, "punch", 30, 53), (7, "kick", 0, 23)]
    assert (found[0].start_seconds, found[0].end_seconds) == pytest.approx((1.2, 2.16)) and len(trackers) == 1
    from_frames = video_model.predict(iter(np.load("pair.npy")), tracks="tracks/pair.txt")
    assert from_frames == [replace(each, clip="frames") for each in found]


def test_the_command_takes_a_folder_and_gives_windows_in_the_files_frames(video_model, pair):
    video_model.save("model.h5")
    found = rows(jsrda("predict", "model.h5", "pair.npy", "--tracks", "tracks", "--window", 20).stdout)
    assert [(row["person"], row["start"], row["end_seconds"]) for row in found] == [
        ("2", "30", "2.00"), ("2", "34", "2.16"), ("7", "0", "0.80"), ("7", "4", "0.96"),
    ]  # fmt: skip
    assert "no such file or folder of tracks" in refusal("predict", "model.h5", "pair.npy", "--tracks", "none.txt")


def test_somebody_still_gets_no_motion_and_somebody_away_no_window(video_model, takes):
    moving = takes["punch"] * 6
    np.save("a.npy", np.concatenate([moving, moving[:1] * len(moving)], axis=2))
    write_tracks("a.txt", (1, [*range(0, 24, 3), *range(120, 144)], 0, 0, 96, 96), (2, range(144), 96, 0, 96, 96))
    found = video_model.predict("a.npy", 24, 24, tracks="a.txt")
    assert [(each.start, each.label) for each in found if each.person == 1] == [(0, "punch"), (120, "punch")]
    assert [each.label for each in found if each.person == 2] == [NO_MOTION] * 6


def test_events_per_person(studio, takes):
    config = {"dataset": {"layout": "manifest", "root": str(studio), "views": ["b"]}, "fisher": {"gaussians": 4}}
    model = api.fit(config, task="single", events=True, jobs=1)
    kick, punch = takes["kick"], takes["punch"]
    left, right = kick[:1] * 25 + kick + kick[-1:] * 75, punch[:1] * 75 + punch + punch[-1:] * 25
    np.save("a.npy", np.concatenate([left, right], axis=2))
    write_tracks("a.txt", (1, range(124), 0, 0, 96, 96), (2, range(40, 124), 96, 0, 96, 96))
    found = model.predict("a.npy", tracks="a.txt", events=True, threshold=0.2)
    best = [max((each for each in found if each.person == person), key=lambda each: each.score) for person in (1, 2)]
    assert [each.label for each in best] == ["kick", "punch"]
    assert [each.start for each in best] == pytest.approx([25, 75], abs=10)
    assert [each.start_seconds for each in best] == pytest.approx([each.start / 25 for each in best])


def test_a_walker_keeps_their_trajectories_and_is_measured_in_a_frame_of_their_size():
    frames, boxes = film(size=(240, 160), count=30, mover=(24, 50), start=(30, 100), velocity=(2, 0))
    np.save("a.npy", frames)
    jitter = np.random.default_rng(0).normal(0, 1.5, (30, 4))
    walker = Track(1, np.arange(30), np.concatenate([*boxes.values()]) + jitter)
    bystander = Track(2, np.arange(30), np.tile([100.0, 100, 124, 150], (30, 1)))
    people = Trajectories({}, Standard(25, 48, 1.0, (0.6, 1.4), 0.5)).people(
        Path("a.npy"), [walker, bystander], 25, None
    )
    own, others = (np.concatenate([np.empty((0, 436)), *(person.whole() or [])]) for person in people)
    assert len(own) > 100 > 10 * len(others) and np.ptp(own[:, MEAN_X]) > 30
    assert own[:, RELATIVE_Y].min() < 0.2 and own[:, RELATIVE_Y].max() > 0.8


def test_scale_and_frame_for_models_of_people_and_of_scenes():
    of_people, of_scenes = Standard(25, 48, 1.04, (0.55, 1.46), 0.5), Standard(25, 240, 0.4, (0.25, 0.6), 0.2)
    assert zoom_for(60, 64, of_people) == 1 and zoom_for(300, 1080, of_people) == pytest.approx(0.19, abs=0.01)
    assert zoom_for(70, 240, of_scenes) == 1 and zoom_for(330, 720, of_scenes) == pytest.approx(1 / 3)
    person = standing([500, 600, 600, 900])
    assert frames_about(person, np.array([1920, 1080]), 250, 25)[0] == pytest.approx([426.25, 585, 247.5, 330])
    assert frames_about(person, np.array([1920, 1080]), 1080, 25)[0].tolist() == [0, 0, 1920, 1080]
    groups = scale_groups([standing([0, 0, 9, height]) for height in (50, 200, 60, 150)])
    assert [[each.size for each in group] for group in groups] == [[200, 150], [60, 50]]


def test_a_stray_tiny_box_does_not_blow_the_picture_up(video_model):
    standard = video_model.sources[0].standard
    assert zoom_for(2, 200, standard) == zoom_for(16, 200, standard) > zoom_for(32, 200, standard)


def test_the_network_sees_each_person_alone(tiny):
    model = api.fit(two_colours(tiny), jobs=1)
    wide = np.concatenate([moving_square(colour, seed=9) for colour in COLOURS], axis=2)
    np.save("a.npy", [cv2.resize(frame, None, fx=3, fy=3) for frame in wide])
    write_tracks("a.txt", (1, range(20), 8, 8, 176, 128), (2, range(2, 18), 200, 8, 176, 128))
    for window in None, 20:
        found = model.predict("a.npy", window, tracks="a.txt")
        assert [(e.label, e.start, e.end) for e in found] == list(zip(COLOURS, (0, 2), (19, 17), strict=True))


def test_tracks_that_do_not_fit(video_model, heat_model, pair):
    write_tracks("long.txt", (1, range(99), 0, 0, 96, 96), (2, range(70, 99), 96, 0, 96, 96))
    with pytest.raises(InputError, match=r"long\.txt: its boxes go on past the 54 frames of pair\.npy") as caught:
        video_model.predict("pair.npy", tracks="long.txt")
    assert [(each.person, each.end) for each in caught.value.labels] == [(1, 53)]
    with pytest.raises(InputError, match="most boxes lie outside the 192×96 pixels"):
        video_model.predict("pair.npy", tracks=write_tracks("large.txt", (1, range(9), 600, 300, 96, 96)))
    with pytest.raises(InputError, match="boxes cannot tell people apart in `heat`"):
        heat_model.predict("pair.npy", tracks="tracks")


@pytest.mark.parametrize(
    "text",
    [
        "1,3,-5,20,30,40,0.9,-1,-1,-1\n4,3,10.5,20,30,40,-1,-1,-1,-1\n",
        "\ufeffframe,id,bb_left,bb_top,bb_width,bb_height,conf\r\n4.0, 3.0, 10.5,20,30,40,1\r\n\r\n1,3,-5,20,30,40,1",
        "1.000e+00 3.000e+00 -5 20 30 40\n4  3 10.5 20 30 40\n4  3 10.5 20 30 40\n",
        "1;3;-5;20;30;40;0\n4;3;10,5;20;30;40;0\n",
        "1,3,-5,20,30,40,1,1,1\n2,3,0,0,9,9,0,1,0.1\n2,5,0,0,9,9,0,7,1\n4,3,10.5,20,30,40,1,1,0\n",
        "0,3,-5,20,30,40,1\n1,-1,0,0,9,9,1\n2,3,0,0,0,0,1\n3,3,10.5,20,30,40,1\n",
        ",track_id,frame,x1,y1,x2,y2\n0,3,1,-5,20,25,60\n1,3,4,10.5,20,40.5,60\n",
        "x,y,frame,id,bb_left,bb_top,bb_width,bb_height\n-1,-1,1,3,-5,20,30,40\n-1,-1,4,3,10.5,20,30,40\n",
    ],
    ids=["plain", "spreadsheet", "numpy", "semicolons", "ground truth", "from 0", "pandas", "reordered"],
)
def test_the_forms_that_trackers_write(text):
    Path("a.txt").write_bytes(text.encode())
    (track,) = read_tracks(Path("a.txt"))
    assert (track.person, track.frames.tolist()) == (3, [0, 3])
    assert track.boxes.tolist() == [[-5, 20, 25, 60], [10.5, 20, 40.5, 60]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,-1,5,5,9,9,0.9", "detections, not tracks"),
        ("1,1,5,5,9,9\n2,1,5,5", "line 2: expected numbers for frame,id,left,top,width,height"),
        ("1,1,5,5,9,9\n1,1,6,5,9,9", "lines 1 and 2: id 1 has two boxes in one frame"),
        ('{"tracks": []}', "not a file of tracks"),
        ('"1,204",1,5,5,9,9', "line 1: expected numbers"),
        ("1,1,5,nan,9,9", "line 1: a number is NaN"),
        ("0.04,1,5,5,9,9", "line 1: frames and ids are whole numbers"),
        ("1,1,0.5,0.5,0.1,0.3", "give pixels"),
        ("frame,id,x_center,y_center,w,h\n1,1,5,5,9,9", "line 1: it gives the boxes' centres"),
    ],
)
def test_what_is_no_file_of_tracks(text, cause):
    Path("a.txt").write_text(text)
    with pytest.raises(InputError, match=rf"^a\.txt.*{cause}"):
        read_tracks(Path("a.txt"))
