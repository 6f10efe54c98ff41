import av
import numpy as np
import pytest

from jsrda.errors import InputError
from jsrda.video import open_video, read_boxes, write_video
from tests.video.footage import assert_close, read, scene


@pytest.mark.parametrize("size", [(64, 48), (61, 45)])
@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv", ".webm", ".gif", ".MOV"])
def test_written_video_is_faithful_and_repeatable(tmp_path, suffix, size):
    grey, first, second = scene(16, *size), tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    write_video(first, iter(grey), fps=10)
    assert_close(read(first), grey)
    assert open_video(first).fps == pytest.approx(10, rel=0.07)
    colour = np.stack([grey, grey // 2, 255 - grey], axis=3)
    for path in (first, second):
        write_video(path, colour)
    assert first.read_bytes() == second.read_bytes()
    with av.open(str(first)) as container:
        assert np.abs(next(container.decode(video=0)).to_ndarray(format="rgb24") - colour[0].astype(int)).mean() < 6


@pytest.mark.parametrize("fps", [0.5, 30000 / 1001, 119.88, 1000])
def test_frame_rates(tmp_path, fps):
    write_video(tmp_path / "a.avi", scene(), fps)
    assert open_video(tmp_path / "a.avi").fps == pytest.approx(fps, rel=1e-3)


@pytest.mark.parametrize("frames", [[], [*scene(), scene(1, 32, 32)[0]], scene() / 255])
def test_failed_write_keeps_the_old_file(tmp_path, frames):
    (tmp_path / "a.mp4").write_text("old")
    with pytest.raises(InputError, match=r"a\.mp4"):
        write_video(tmp_path / "a.mp4", frames)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_unknown_suffix(tmp_path):
    with pytest.raises(InputError, match=r"\.webm"):
        write_video(tmp_path / "a.txt", scene())


def test_boxes(tmp_path):
    (tmp_path / "a.bb").write_bytes(
        b"\xef\xbb\xbf0 1 2 3 4 0.9\t5 6 7.5 8 -1 \r\n\r\n1\r\n# note\n0, 9, 9, 10, 10, 1\n"
    )
    boxes = read_boxes(tmp_path / "a.bb")
    assert boxes[0].tolist() == [[1, 2, 3, 4], [5, 6, 7.5, 8], [9, 9, 10, 10]]
    assert boxes[1].shape == (0, 4)


@pytest.mark.parametrize("line", ["1 1 2 3 4", "x 1 2 3 4 1", "-1 1 2 3 4 1", "1 nan 2 3 4 1", "1 50 50 20 80 1"])
def test_bad_boxes(tmp_path, line):
    (tmp_path / "a.bb").write_text(f"0\n{line}\n")
    with pytest.raises(InputError, match=r"a\.bb, line 2"):
        read_boxes(tmp_path / "a.bb")
