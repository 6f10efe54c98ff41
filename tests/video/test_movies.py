import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.errors import InputError
from jsrda.video import open_video, source_files
from tests.video.footage import KINDS, assert_close, encode, encode_kind, read, scene


@pytest.mark.parametrize("kind", KINDS)
def test_every_container_gives_its_frames(tmp_path, kind):
    video = open_video(encode_kind(tmp_path, kind, scene()))
    assert video.fps == pytest.approx(25, rel=0.05)
    frames = list(video.frames())
    assert all(frame.flags.c_contiguous and frame.flags.writeable and frame.dtype == np.uint8 for frame in frames)
    assert_close(np.array(frames), scene())
    assert (video.frame_count, video.width, video.height, video.stretched) == (24, 64, 48, False)
    assert np.array_equal(list(video.frames()), frames)


def test_grey_is_the_weighted_sum_of_decoded_colours(tmp_path):
    colours = np.random.default_rng(0).integers(0, 256, (16, 33, 47, 3), np.uint8)
    path = encode(tmp_path / "a.mkv", colours, "ffv1", given="rgb24", stored="bgr0")
    assert np.abs(read(path) - colours @ [0.299, 0.587, 0.114]).max() < 0.51


@pytest.mark.parametrize("stored", ["gray", "yuv444p", "yuv420p10le"])
def test_odd_sizes_and_pixel_formats(tmp_path, stored):
    frames = scene(16, 61, 45)
    assert_close(read(encode(tmp_path / "a.mkv", frames, "ffv1", stored=stored)), frames, 2)


@pytest.mark.parametrize("size", [(1920, 1080), (3840, 2160)])
def test_large_frames(tmp_path, size):
    frames = scene(2, *size)
    assert_close(read(encode(tmp_path / "a.mp4", frames, "mpeg4"), min_frames=1), frames)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_metadata(tmp_path, turns, mirrored):
    def prepare(stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)

    upright = np.rot90(scene(), turns, axes=(1, 2))
    assert_close(read(encode_kind(tmp_path, "mp4", scene(), prepare=prepare)), upright[..., :: -1 if mirrored else 1])


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm", "avi-mpeg4", "avi-mjpeg"])
def test_variable_rate_and_dropped_frames(tmp_path, kind):
    times = np.cumsum([0] + [1, 1, 4, 2] * 6).tolist()
    assert_close(read(encode_kind(tmp_path, kind, scene(), times=times)), scene())


@pytest.mark.parametrize("kind", ["mp4", "mkv", "avi-mpeg4", "mpg", "mts"])
def test_audio_longer_than_the_video(tmp_path, kind):
    assert_close(read(encode_kind(tmp_path, kind, scene(), audio=3)), scene())


def test_edit_list_hides_frames_from_ranges_and_shares(tmp_path):
    path = encode_kind(tmp_path, "mp4", scene(45), times=range(-5, 40))
    assert_close(read(path), scene(45)[5:])
    assert_close(read(path, share=0.5), scene(45)[5:25])


def copy_packets(sources, target, skip=0):
    with av.open(str(target), "w") as output:
        stream, position = None, 0
        for source in sources:
            with av.open(str(source)) as container:
                stream = stream or output.add_stream_from_template(container.streams.video[0])
                for packet in [packet for packet in container.demux() if packet.size][skip:]:
                    packet.stream = stream
                    if len(sources) > 1:
                        packet.pts = packet.dts = 40 * position
                    position += 1
                    output.mux(packet)
    return target


def test_video_cut_between_key_frames_starts_at_the_next(tmp_path):
    whole = encode_kind(tmp_path, "mts", scene(48))
    assert_close(read(copy_packets([whole], tmp_path / "cut.mts", skip=5)), scene(48)[12:])


def test_size_that_changes_midway_is_scaled_to_the_first(tmp_path):
    small = np.array([cv2.resize(frame, (32, 24), interpolation=cv2.INTER_AREA) for frame in scene()])
    halves = [encode(tmp_path / "a.webm", scene(), "libvpx"), encode(tmp_path / "b.webm", small, "libvpx")]
    assert_close(read(copy_packets(halves, tmp_path / "c.webm")), np.concatenate([scene(), scene()]), 5)


@pytest.mark.parametrize("kind", ["mp4", "avi-mpeg4", "mkv"])
def test_bytes_appended_to_a_whole_file(tmp_path, kind):
    path = encode_kind(tmp_path, kind, scene())
    path.write_bytes(path.read_bytes() + b"\0\0\x01\x0a camera maker's notes SEFT")
    assert_close(read(path), scene())


@pytest.mark.parametrize("name", ["a b.avi", "déjà vu.AVI", "動作 %03d.Avi", "really an avi.mp4", "file:a?b#c.avi"])
def test_names(tmp_path, monkeypatch, name):
    encode_kind(tmp_path, "avi-mpeg4", scene()).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert_close(read(name), scene())


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    frames = np.broadcast_to(np.arange(40, dtype=np.uint8)[:, None, None] * 6, (40, 16, 16))
    return encode(tmp_path_factory.mktemp("numbered") / "a.mkv", frames, "ffv1", stored="gray")


@given(st.integers(0, 39), st.integers(0, 39), st.floats(0.01, 1))
def test_range_and_share(numbered, first, second, share):
    start, end = sorted([first, second])
    kept = max(1, round(share * (end - start + 1)))
    assert list(read(numbered, start, end, share, min_frames=1)[:, 0, 0] // 6) == list(range(start, start + kept))
    assert source_files(numbered, start, end) == [numbered]


@pytest.mark.parametrize(
    "options",
    [{"end": 40}, {"start": 40}, {"end": 40, "share": 0.1}, {"start": -1}, {"start": 5, "end": 4}, {"share": 0}],
)
def test_impossible_range(numbered, options):
    with pytest.raises(InputError, match=r"a\.mkv"):
        read(numbered, **options)


@pytest.mark.parametrize("length", [1, 2, 6, 15, 16])
def test_short_clip_is_stretched_evenly(numbered, length):
    video = open_video(numbered, 0, length - 1)
    levels = [frame[0, 0] for frame in video.frames()]
    assert levels == pytest.approx(np.linspace(0, 6 * (length - 1), 16), abs=0.51)
    assert (video.frame_count, video.stretched) == (16, length < 16)


def test_real_files_are_read_whole(real_data):
    paths = sorted(real_data.rglob("*.avi"))
    assert len(paths) > 360
    for path in paths:
        with av.open(str(path)) as container:
            expected = [
                cv2.cvtColor(f.to_ndarray(format="bgr24", interpolation="BICUBIC"), cv2.COLOR_BGR2GRAY)
                for f in container.decode(video=0)
            ]
        assert np.array_equal(read(path, min_frames=1), expected), path
