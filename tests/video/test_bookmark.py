"""Ranges that go on from an earlier one."""

import numpy as np
import pytest

from jsrda.video import bookmark, movie, open_video, write_video
from tests.video.footage import scene

RANGES = [(2, 5), (6, 6), (12, 20), (18, 25), (3, 4), (30, 39)]


def frames_of(path, start=None, end=None):
    return list(open_video(path, start, end).timed_frames())


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_ranges_in_any_order_give_the_frames_of_one_pass(tmp_path, suffix):
    write_video(path := tmp_path / f"a{suffix}", scene(40))
    whole = frames_of(path)
    for start, end in RANGES:
        np.testing.assert_equal(frames_of(path, start, end), whole[start : end + 1])


def test_ranges_in_order_decode_the_file_once(tmp_path, monkeypatch):
    write_video(path := tmp_path / "a.mp4", scene(40))
    checked = []
    monkeypatch.setattr(movie, "check_size", lambda *given: checked.append(given))
    for start in (10, 20, 30):
        frames_of(path, start, start + 4)
    assert len(checked) == 35 + 3  # and once on each opening
    bookmark.drop_bookmark()


def test_a_replaced_file_is_read_anew(tmp_path):
    write_video(path := tmp_path / "a.mp4", scene(40))
    frames_of(path, 2, 5)
    write_video(path, 255 - scene(40))
    found = frames_of(path, 10, 12)
    np.testing.assert_equal(found, frames_of(path)[10:13])
