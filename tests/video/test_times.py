from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from jsrda.errors import InputError
from jsrda.video import frame_times, open_video
from jsrda.video.timing import Clock, usual_rate
from tests.video.footage import assert_close, encode, encode_kind, join, read, remux, save_frames, scene


def assert_times(path, periods, rate=25, **options):
    """`periods` holds each frame's start and then the end of the last."""
    expected = np.array(periods) / float(rate)
    video = open_video(path, **options)
    _, times, durations = zip(*video.timed_frames(), strict=True)
    assert video.fps == float(rate)
    assert times == pytest.approx(expected[:-1], abs=0.001)
    assert durations == pytest.approx(np.diff(expected), abs=0.001)
    assert frame_times(path, **options) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("rate", [8, Fraction(25, 2), Fraction(30000, 1001), 60])
@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi", ".h264"])
def test_a_stated_rate_is_exact_and_never_overridden(tmp_path, suffix, rate):
    path = encode(tmp_path / f"a{suffix}", scene(), "libx264", rate=rate)
    assert_times(path, range(25), rate, fps=10)
    assert open_video(path).states_rate


@pytest.mark.parametrize("form", ["frames", "a.npy", "a.mjpeg", "a.h265"])
@pytest.mark.parametrize("fps", [None, 9, 50])
def test_footage_that_states_no_rate(tmp_path, form, fps):
    path = tmp_path / form
    untimed = {"x265-params": "log-level=none:pools=none:vui-timing-info=0"}
    {
        "frames": lambda: save_frames(path, scene(5)),
        "a.npy": lambda: np.save(path, scene(5)),
        "a.mjpeg": lambda: encode(path, scene(5), "mjpeg"),
        "a.h265": lambda: encode(path, scene(5), "libx265", tuning=untimed),
    }[form]()
    assert_times(path, range(6), fps or 25, fps=fps)
    assert not open_video(path, fps=fps).states_rate


@pytest.mark.parametrize("fps", [0, -25, np.nan, np.inf])
def test_impossible_rate(tmp_path, fps):
    with pytest.raises(InputError, match="frame rate"):
        open_video(save_frames(tmp_path, scene(2)), fps=fps)


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm", "mts", "avi-mpeg4", "flv", "wmv", "gif"])
@pytest.mark.parametrize(
    "periods",
    [[*range(30), *range(31, 78)], [*range(40), *range(40, 226, 5), 226], [*range(0, 60, 5), *range(60, 100)]],
    ids=["dropped", "slows-down", "speeds-up"],
)
def test_gaps_stay_gaps(tmp_path, kind, periods):
    path = encode_kind(tmp_path, kind, scene(len(periods)), times=periods)
    assert frame_times(path)[:-1] == pytest.approx(np.array(periods) / 25)
    assert open_video(path).fps == 25


def test_a_range_keeps_the_times_of_its_file(tmp_path):
    path = encode_kind(tmp_path, "mp4", scene(78), times=[*range(40), *range(40, 226, 5)])
    frames = list(open_video(path, 20, 58).timed_frames())
    assert (len(frames), frames[0][1:], frames[-1][1:]) == (39, pytest.approx((0.8, 0.04)), pytest.approx((5.2, 0.2)))
    assert np.array_equal([frame.pixels for frame in frames], read(path, 20, 58))


def test_transport_stream_with_a_dropped_frame(tmp_path):
    periods = [*range(30), *range(31, 78)]
    assert_times(encode(tmp_path / "a.ts", scene(77), "libx264", times=periods), [*periods, 78])


def test_h264_copied_into_avi(tmp_path):
    # As ffmpeg copies it: at twice the rate, with an empty chunk after each frame.
    path = encode(tmp_path / "a.avi", scene(78), "libx264", rate=50, times=range(0, 156, 2))
    assert_times(path, range(79))


def test_timestamps_in_decoding_order(tmp_path):
    def stamp_in_order(packets):
        assert [packet.pts for packet in packets] != sorted(packet.pts for packet in packets)
        for index, packet in enumerate(packets):
            packet.pts = packet.dts = 3600 * index
        return packets

    source = encode(tmp_path / "a.ts", scene(), "libx264", tuning={"b_strategy": "0"})
    assert_times(remux(source, tmp_path / "b.mp4", stamp_in_order), range(25))


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
@pytest.mark.parametrize("second_start", [0, 30, 40, 90_000], ids=["restarts", "overlaps", "runs-on", "jumps"])
def test_joined_transport_streams(tmp_path, codec, second_start):
    first = encode(tmp_path / "a.ts", scene(78)[:40], codec, times=range(10, 50))
    second = encode(tmp_path / "b.ts", scene(78)[40:], codec, times=range(10 + second_start, 48 + second_start))
    path = join(tmp_path / "c.ts", first, second)
    assert_times(path, range(79))
    assert_close(read(path), scene(78))


def test_clock_that_wraps_around(tmp_path):
    start = 2**33 // 3600 - 12
    assert_times(encode(tmp_path / "a.ts", scene(), "libx264", times=range(start, start + 24)), range(25))


def test_a_long_pause_in_an_indexed_file_is_a_gap(tmp_path):
    periods = [*range(12), *range(9000, 9012)]
    assert_times(encode_kind(tmp_path, "mkv", scene(), times=periods), [*periods, 9012])


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([None, None, 7, None, None, 12, 13], [0, 1, 2, 3, 4, 7, 8]),
        ([0, 1, 900, 3, 4], [0, 1, 2, 3, 4]),
        ([5, 6, 0, 8, 9], [0, 1, 2, 3, 4]),
        ([0, 1, 3, 2, 4], [0, 1, 1.5, 2, 4]),
        ([0, 1, 1, 2, 3], [0, 1, 1.5, 2, 3]),
        ([0, 0, 0, 0], [0, 1, 2, 3]),
    ],
    ids=["missing", "far-ahead", "far-behind", "swapped", "repeated", "all-alike"],
)
def test_faulty_timestamps(stamps, times):
    frames = [SimpleNamespace(pts=stamp, dts=None, duration=0) for stamp in stamps]
    spans = list(Clock(tick=0.04, stamped=True, decoding_order=False, may_jump=False).spans(frames, 25))
    assert all(duration > 0 for _, _, duration in spans)
    assert [25 * time for _, time, _ in spans] == pytest.approx(times)


def test_rate_of_frames_that_arrive_in_bursts():
    assert usual_rate([index // 3 * 0.12 + index % 3 * 0.001 for index in range(301)]) == pytest.approx(25)
