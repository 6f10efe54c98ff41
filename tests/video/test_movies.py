import io
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.errors import InputError
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.filenames import find_clips
from jsrda.trajectories import TrajectorySettings
from jsrda.video import open_video, source_files
from tests.video.footage import KINDS, RARER_KINDS, assert_close, encode, encode_kind, join, read, remux, scene

OPEN_GOP = {"x264-params": "open-gop=1:scenecut=0:b-adapt=0:bframes=3"}
CLOSED_GOP = {"libx264": {}, "libx265": {"x265-params": "log-level=none:keyint=12:pools=none:qp=15:open-gop=0"}}


@pytest.mark.parametrize("kind", KINDS | RARER_KINDS)
def test_every_container_gives_its_frames(tmp_path, kind):
    video = open_video(encode_kind(tmp_path, kind, scene()))
    assert (video.fps, video.states_rate, find_clips(tmp_path)) == (25, True, [video.path])
    frames = list(video.frames())
    assert all(frame.flags.c_contiguous and frame.flags.writeable and frame.dtype == np.uint8 for frame in frames)
    assert_close(np.array(frames), scene())
    assert (video.frame_count, video.width, video.height) == (24, 64, 48)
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
    assert_close(read(encode(tmp_path / "a.mp4", frames, "mpeg4")), frames)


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


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.h264", "libx264"), ("a.h265", "libx265"), ("a.mjpeg", "mjpeg"), ("a.m2v", "mpeg2video"), ("a.nut", "ffv1")],
)
def test_other_formats_are_found_by_suffix_and_read_by_content(tmp_path, name, codec):
    path = encode(tmp_path / name, scene(), codec)
    assert find_clips(tmp_path) == [path]
    assert_close(read(path.rename(tmp_path / "export.mp4")), scene())


def test_dahua_recording(tmp_path):
    with av.open(str(encode(tmp_path / "a.h264", scene(), "libx264", tuning={"bf": "0"}))) as container:
        packets = [(bytes(packet), packet.is_keyframe) for packet in container.demux() if packet.size]
    with (tmp_path / "a.dav").open("wb") as file:
        for index, (data, key) in enumerate(packets):
            length, date = len(data) + 40, 20 << 26 | 1 << 22 | 1 << 17
            file.write(b"DHAV" + struct.pack("<B3xIIIHBx", 0xFC + key, index, length, date, 40 * index, 8))
            file.write(bytes([0x80, 0, 8, 6, 0x81, 0, 8, 25]) + data + b"dhav" + struct.pack("<I", length))
    assert_close(read(tmp_path / "a.dav"), scene())
    assert open_video(tmp_path / "a.dav").fps == 25


@pytest.mark.parametrize(("muxer", "codec"), [("avi", "mpeg4"), ("asf", "wmv2"), ("mpjpeg", "mjpeg")])
def test_video_written_to_a_pipe(tmp_path, muxer, codec):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    (tmp_path / "a").write_bytes(encode(Pipe(), scene(), codec, muxer=muxer).getvalue())
    assert_close(read(tmp_path / "a"), scene())


def test_video_cd_padding(tmp_path):
    path = encode_kind(tmp_path, "mpg", scene())
    data = path.read_bytes()
    second_pack = data.index(b"\0\0\1\xba", 1)
    path.write_bytes(data[:second_pack] + bytes(2324) + data[second_pack:])
    assert_close(read(path), scene())


def test_tag_in_latin_1(tmp_path):
    def prepare(stream):
        stream.metadata["title"] = stream.container.metadata["title"] = "cafe"

    path = encode_kind(tmp_path, "avi-mpeg4", scene(), prepare=prepare)
    assert path.read_bytes().count(b"cafe") == 2
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    assert_close(read(path), scene())


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize(("stored_width", "aspect"), [(48, Fraction(4, 3)), (72, Fraction(8, 9))])
def test_oblong_pixels_are_made_square(tmp_path, stored_width, aspect, turns):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = aspect
        stream.set_display_rotation(90 * turns)

    squeezed = [cv2.resize(frame, (stored_width, 48), interpolation=cv2.INTER_CUBIC) for frame in scene()]
    video = open_video(encode_kind(tmp_path, "mp4", squeezed, prepare=prepare))
    assert_close(np.array(list(video.frames())), np.rot90(scene(), turns, axes=(1, 2)))
    assert video.anamorphic


def test_nearly_square_pixels_are_left_alone(tmp_path):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(64, 63)

    video = open_video(encode_kind(tmp_path, "mp4", scene(), prepare=prepare))
    assert (next(video.frames()).shape, video.anamorphic, video.remapped) == ((48, 64), False, False)


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_video_cut_between_key_frames_starts_at_the_next(tmp_path, codec):
    whole = encode(tmp_path / "a.ts", scene(48), codec, tuning=CLOSED_GOP[codec])
    assert_close(read(remux(whole, tmp_path / "cut.ts", lambda packets: packets[5:])), scene(48)[12:])


def test_transport_stream_that_starts_within_a_packet(tmp_path):
    path = encode(tmp_path / "a.ts", scene(48), "libx264")
    path.write_bytes(path.read_bytes()[1001:])
    assert_close(read(path), scene(48)[12:])


def test_end_cut_without_encoding_again(tmp_path):
    whole = encode(tmp_path / "a.ts", scene(48), "libx264", tuning=OPEN_GOP)
    # Packet 17 is frame 20, which the three frames before it need.
    cut = remux(whole, tmp_path / "cut.ts", lambda packets: packets[:18])
    assert np.array_equal(read(cut), read(whole)[[*range(17), 20]])


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.ts"])
def test_open_gop_cut_at_a_key_frame(tmp_path, name):
    def from_second_key_frame(packets):
        start = [index for index, packet in enumerate(packets) if packet.is_keyframe][1]
        assert packets[start + 1].pts < packets[start].pts
        return packets[start:]

    whole = encode(tmp_path / "a.ts", scene(48), "libx264", tuning=OPEN_GOP)
    assert np.array_equal(read(remux(whole, tmp_path / name, from_second_key_frame)), read(whole)[12:])


def test_joined_segments_that_number_their_video_differently(tmp_path):
    first = encode(tmp_path / "a.ts", scene(), "libx264", tuning={"bf": "0"})
    second = encode(tmp_path / "b.ts", scene(), "libx264", tuning={"bf": "0"}, muxing={"mpegts_start_pid": "300"})
    assert_close(read(join(tmp_path / "c.ts", first, second)), np.concatenate([scene()[:-1], scene()]))


def test_size_that_changes_midway_is_scaled_to_the_first(tmp_path):
    small = np.array([cv2.resize(frame, (32, 24), interpolation=cv2.INTER_AREA) for frame in scene()])
    halves = [encode(tmp_path / "a.ts", scene(), "libx264"), encode(tmp_path / "b.ts", small, "libx264")]
    assert_close(read(join(tmp_path / "c.ts", *halves)), np.concatenate([scene(), scene()]), 5)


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
    assert list(read(numbered, start, end, share)[:, 0, 0] // 6) == list(range(start, start + kept))
    assert source_files(numbered, start, end) == [numbered]


@pytest.mark.parametrize(
    "options",
    [{"end": 40}, {"start": 40}, {"end": 40, "share": 0.1}, {"start": -1}, {"start": 5, "end": 4}, {"share": 0}],
)
def test_impossible_range(numbered, options):
    with pytest.raises(InputError, match=r"a\.mkv"):
        read(numbered, **options)


@pytest.mark.parametrize("length", [1, 2, 6, 15, 16])
def test_short_clip_is_stretched_evenly_for_tracking(numbered, length):
    video = TrackingJob(numbered, TrajectorySettings(), 0, length - 1).open()
    levels = [frame[0, 0] for frame in video.tracked_frames()]
    assert levels == pytest.approx(np.linspace(0, 6 * (length - 1), 16), abs=0.51)
    assert (video.tracked_count, video.stretched) == (16, length < 16)


def test_real_files_are_read_whole(real_data):
    paths = sorted(real_data.rglob("*.avi"))
    assert len(paths) > 360
    for path in paths:
        with av.open(str(path)) as container:
            expected = [
                cv2.cvtColor(f.to_ndarray(format="bgr24", interpolation="BICUBIC"), cv2.COLOR_BGR2GRAY)
                for f in container.decode(video=0)
            ]
        assert np.array_equal(read(path), expected), path


@pytest.mark.parametrize(("spare", "kept"), [(0, True), (-1, False)])
def test_a_clip_that_fits_is_decoded_only_once(numbered, spare, kept):
    video = open_video(numbered)
    video.keep_bytes = 40 * 16 * 16 + spare
    next(video.timed_frames())  # an unfinished pass keeps nothing
    first, second = list(video.frames()), list(video.frames())
    assert len(first) == 40 and np.array_equal(first, second)
    assert (first[0] is second[0]) == kept
