"""A late range is sought, and has the frames and times of a whole pass."""

import numpy as np
import pytest

from jsrda.video import Damaged, bookmark, frame_times, movie, open_video, seeking
from tests.video.footage import encode, remux, scene

COUNT = 130
RANGES = [(100, 104), (60, 60), (59, 62), (79, 83), (84, 90), (41, 44), (120, None), (COUNT - 1, COUNT - 1)]
UNEVEN = np.cumsum(np.random.default_rng(0).choice([1, 2, 5], COUNT)).tolist()
X264 = "keyint=20:scenecut=0:bframes=3:b-adapt=0"
FILES = {
    "h264.mp4": ("libx264", {"tuning": {"x264-params": X264}}),
    "open-gop.mp4": ("libx264", {"tuning": {"x264-params": f"{X264}:open-gop=1"}}),
    "fragments.mp4": (
        "libx264",
        {"tuning": {"x264-params": X264}, "muxing": {"movflags": "frag_keyframe+empty_moov"}},
    ),
    "uneven.mkv": ("libx264", {"tuning": {"x264-params": X264}, "times": UNEVEN}),
    "sound.mp4": ("libx264", {"tuning": {"x264-params": X264}, "times": UNEVEN, "audio": 3}),
    "hevc.mp4": ("libx265", {"tuning": {"x265-params": "keyint=20:scenecut=0:log-level=0:pools=none"}}),
    "mjpeg.mov": ("mjpeg", {}),
}


@pytest.fixture(autouse=True)
def decoded(monkeypatch):
    """An entry for each frame that is decoded."""
    for module in (movie, seeking):
        monkeypatch.setattr(module, "FEWEST_FRAMES", 40)
    monkeypatch.setattr(movie, "check_size", lambda *given: frames.append(given))
    frames = []
    yield frames
    bookmark.drop_bookmark()


def written(folder, name):
    codec, extra = FILES[name]
    encode(folder / name, scene(COUNT), codec, **extra)
    return folder / name


def assert_ranges_match(path, decoded, ranges=RANGES):
    whole = list(open_video(path).timed_frames())
    for start, end in ranges:
        decoded.clear()
        np.testing.assert_equal(list(open_video(path, start, end).timed_frames()), whole[start : end and end + 1])
        assert len(decoded) < 55
    decoded.clear()
    listed = frame_times(path, for_ranges=True)
    assert len(decoded) == 1
    np.testing.assert_array_equal(listed, frame_times(path))


@pytest.mark.parametrize("name", FILES)
def test_a_late_range_costs_no_more_than_two_groups_of_pictures(tmp_path, decoded, name):
    assert_ranges_match(written(tmp_path, name), decoded)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_file_that_was_cut_at_an_open_group(tmp_path, decoded, suffix):
    def from_second_key(packets):
        return packets[[number for number, packet in enumerate(packets) if packet.is_keyframe][1] :]

    remux(written(tmp_path, "open-gop.mp4"), cut := tmp_path / f"cut{suffix}", from_second_key)
    assert_ranges_match(cut, decoded, RANGES[:6])


def test_damage_counts_from_the_key_frame_on(tmp_path):
    path = written(tmp_path, "mjpeg.mov")
    whole, data = list(open_video(path).timed_frames()), bytearray(path.read_bytes())
    place = [at for at in range(len(data)) if data[at : at + 3] == b"\xff\xd8\xff"][70]
    data[place : place + 400] = bytes(400)
    path.write_bytes(data)
    for _ in range(2):  # what was read before changes nothing
        np.testing.assert_equal(list(open_video(path, 90, 95).timed_frames()), whole[90:96])
        with pytest.raises(Damaged, match="at frame 70"):
            list(open_video(path, 65, 75).timed_frames())
