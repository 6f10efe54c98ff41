import os
import socket
import struct

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from jsrda.errors import InputError
from jsrda.video import Damaged, frame_times, open_video, source_files
from tests.video.footage import KINDS, RARER_KINDS, encode, encode_kind, read, read_damaged, save_frames, scene


def assert_refused(path, data, clip=None):
    path.write_bytes(data)
    with pytest.raises(InputError, match=path.name) as error:
        read(clip or path)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("kind", KINDS | RARER_KINDS)
def test_truncated_video(tmp_path, kind):
    path = encode_kind(tmp_path, kind, scene(48))
    data = path.read_bytes()
    for length in [0, 3, 20, *(int(len(data) * share) for share in (0.11, 0.31, 0.52, 0.77, 0.93))]:
        assert_refused(path, data[:length])


@pytest.mark.parametrize("kind", [kind for kind in KINDS | RARER_KINDS if kind not in ("mp4", "mov", "mov-prores")])
def test_what_precedes_a_truncation_is_read_first(tmp_path, kind):
    path = encode_kind(tmp_path, kind, scene(96, 128, 96))
    whole = read(path)
    path.write_bytes(path.read_bytes()[: int(0.7 * path.stat().st_size) | 1])
    sound = read_damaged(open_video(path).timed_frames(), f"{path.name}: the file is truncated")
    assert 40 < len(sound) < 96
    assert np.array_equal([frame.pixels for frame in sound], whole[[round(frame.time * 25) for frame in sound]])
    assert len(frame_times(path)) == len(sound) + 1
    assert np.array_equal(read(path, 4, 35), whole[4:36])
    assert len(read_damaged(open_video(path, 4, 95).frames(), "truncated")) == len(sound) - 4
    assert len(read_damaged(open_video(path, share=0.5).frames(), "truncated")) == round(len(sound) / 2)


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
def test_half_a_frame_is_not_read(tmp_path, codec):
    path = encode(tmp_path / "a.ts", np.random.default_rng(0).integers(0, 256, (24, 48, 64), np.uint8), codec)
    whole, data = {frame.tobytes() for frame in read(path)}, path.read_bytes()
    for length in range(len(data) // 2 | 1, len(data), len(data) // 24 * 2):
        path.write_bytes(data[:length])
        assert {frame.tobytes() for frame in read_damaged(open_video(path).frames(), "truncated")} < whole


@pytest.mark.parametrize("kind", ["avi-mjpeg", "mp4", "mts"])
def test_reading_goes_on_past_damage(tmp_path, kind):
    path = encode_kind(tmp_path, kind, scene(60, 128, 96), tuning={"bf": "0"})
    whole, data = read(path), np.fromfile(path, np.uint8)
    with av.open(str(path)) as container:
        positions = [packet.pos for packet in container.demux()]
    data[positions[24] + 8 : positions[25] - 8] = 0
    data.tofile(path)
    sound = read_damaged(open_video(path).timed_frames(), "corrupt.* at frame 24$")
    assert np.array_equal([frame.pixels for frame in sound[:24] + sound[-24:]], whole[np.r_[:24, 36:60]])
    assert sound[-1].time == pytest.approx(59 / 25)
    assert np.array_equal(read(path, 0, 23), whole[:24])
    read_damaged(open_video(path, 0, 24).frames(), "corrupt")


def test_packets_lost_from_a_transport_stream_are_no_join(tmp_path):
    path = encode(tmp_path / "a.ts", scene(48), "libx264", tuning={"bf": "0"})
    with av.open(str(path)) as container:
        positions = [packet.pos for packet in container.demux()]
    path.write_bytes(path.read_bytes()[: positions[17]] + path.read_bytes()[positions[18] :])
    assert len(read_damaged(open_video(path).frames(), "corrupt")) > 36


@pytest.mark.parametrize("pixels", ["8-bit", "16-bit", "rainbow"])
@pytest.mark.parametrize("form", ["stack.npy", "stack.tif", "frames", "video.avi"])
@pytest.mark.parametrize("count", [6, 24])
def test_every_mapping_and_form_yields_its_frames_before_the_damage(tmp_path, pixels, form, count):
    frames = {
        "8-bit": scene(count),
        "16-bit": scene(count).astype(np.uint16) + 7000,
        "rainbow": np.array([cv2.applyColorMap(frame, cv2.COLORMAP_JET) for frame in scene(count)]),
    }[pixels]

    def save(path, frames):
        if form == "frames":
            return save_frames(path, frames) / f"frame{len(frames) - 1}.png"
        if form == "video.avi":
            given = {"8-bit": "gray", "16-bit": "gray16le", "rainbow": "bgr24"}[pixels]
            return encode(path, frames, "ffv1", given=given, stored=given.replace("bgr24", "bgr0"))
        if form == "stack.npy":
            np.save(path, frames[..., ::-1] if pixels == "rainbow" else frames)
        else:
            cv2.imwritemulti(str(path), list(frames))
        return path

    save(tmp_path / f"shorter-{form}", frames[:-1])
    last = save(tmp_path / form, frames)
    data = last.read_bytes()
    last.write_bytes(data[: data.index(b"idx1") - 50 if form == "video.avi" else -900])
    video = open_video(tmp_path / form)
    assert np.array_equal(read_damaged(video.frames(), "truncated"), read(tmp_path / f"shorter-{form}"))
    assert (video.frame_count, video.remapped) == (count - 1, pixels in ("16-bit", "rainbow"))
    assert len(read(tmp_path / form, 0, count - 2)) == count - 1


def test_truncated_tiff_whose_pages_follow_their_headers(tmp_path):
    path, pages = tmp_path / "a.tif", [Image.fromarray(frame) for frame in scene()]
    pages[0].save(path, save_all=True, append_images=pages[1:])
    path.write_bytes(path.read_bytes()[:-900])
    assert np.array_equal(read_damaged(open_video(path).frames(), "page 23 is truncated"), scene()[:23])


@pytest.mark.parametrize("form", ["mp4", "mts", "stack", "frames"])
def test_damage_that_leaves_no_frame_is_a_plain_refusal(tmp_path, form):
    if form == "frames":
        clip, path = save_frames(tmp_path, scene(1)), tmp_path / "frame0.png"
    else:
        np.save(tmp_path / "a.npy", scene())
        clip = path = tmp_path / "a.npy" if form == "stack" else encode_kind(tmp_path, form, scene())
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(InputError, match="truncated") as error:
        read(clip)
    assert not isinstance(error.value, Damaged)


def test_truncated_dv(tmp_path):
    path = encode(tmp_path / "a.dv", scene(4, 720, 576), "dvvideo")
    assert len(read(path)) == 4
    assert_refused(path, path.read_bytes()[:-5000])


@pytest.mark.parametrize("name", ["a.txt", "a.nfo", "a.idf", "a.mp4", "a.h264"])
def test_text_is_no_video(tmp_path, name):
    (tmp_path / name).write_text("Notes on the recordings.\n" * 2000)
    with pytest.raises(InputError, match="not a video file"):
        open_video(tmp_path / name)


@pytest.mark.parametrize("name", ["a{}", "a.mjpeg", "frame%d{}"])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp"])
def test_a_picture_is_no_video_and_its_name_no_pattern(tmp_path, name, suffix):
    path = save_frames(tmp_path, scene(), suffix) / name.format(suffix)
    path.write_bytes((tmp_path / f"frame0{suffix}").read_bytes())
    with pytest.raises(InputError, match="not a video file"):
        open_video(path)


@pytest.mark.parametrize("kind", ["avi-mjpeg", "avi-raw", "mp4-faststart", "mkv", "webm", "flv"])
def test_video_cut_exactly_between_frames(tmp_path, kind):
    path = encode_kind(tmp_path, kind, scene(48))
    with av.open(str(path)) as container:
        position = [packet.pos for packet in container.demux()][36]
    data = path.read_bytes()
    for header in range(10):
        assert_refused(path, data[: position - header])


def test_indexed_fragments_cut_exactly_between_two(tmp_path):
    path = encode(tmp_path / "a.mp4", scene(48), "libx264", muxing={"movflags": "frag_keyframe+dash+global_sidx"})
    assert len(read(path)) == 48
    data = path.read_bytes()
    assert_refused(path, data[: data.rindex(b"moof") - 4])


@pytest.mark.parametrize("kind", KINDS | RARER_KINDS)
@pytest.mark.parametrize("end", [0.7, 1], ids=["hole", "unfinished-download"])
def test_zeroed_video(tmp_path, kind, end):
    path = encode_kind(tmp_path, kind, scene(48, 128, 96))
    data = np.fromfile(path, np.uint8)
    data[len(data) // 2 : int(end * len(data))] = 0
    assert_refused(path, data.tobytes())


@pytest.mark.parametrize("kind", KINDS)
def test_scrambled_video_is_refused_or_keeps_its_length(tmp_path, kind):
    path = encode_kind(tmp_path, kind, scene(48))
    whole = np.fromfile(path, np.uint8)
    random = np.random.default_rng(0)
    for position in random.integers(0, len(whole) - 64, 12):
        data = whole.copy()
        data[position : position + 64] = random.integers(0, 256, 64)
        data.tofile(path)
        try:
            count = len(read(path))
        except InputError:
            continue
        assert count == 48, (position, len(whole))


@pytest.mark.parametrize("table", [b"stco", b"stsz", b"stts"])
def test_damaged_mp4_index(tmp_path, table):
    path = encode_kind(tmp_path, "mp4", scene(48))
    data = bytearray(path.read_bytes())
    data[data.rindex(table) + {b"stco": 12, b"stsz": 100, b"stts": 8}[table]] = 1
    assert_refused(path, data)


def test_recording_that_was_never_closed(tmp_path):
    path = encode_kind(tmp_path, "avi-mjpeg", scene())
    assert_refused(path, b"RIFF\0\0\0\0" + path.read_bytes()[8:])


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".pgm", ".tif", ".npy"])
def test_truncated_frame(tmp_path, suffix):
    path = save_frames(tmp_path, scene(3), suffix) / f"frame1{suffix}"
    data = path.read_bytes()
    for length in (0, 1, 9, 40, len(data) // 2, len(data) - 5):
        assert_refused(path, data[:length], tmp_path)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_frame_with_a_missing_middle(tmp_path, suffix):
    path = save_frames(tmp_path, scene(3, 128, 96), suffix) / f"frame1{suffix}"
    data = path.read_bytes()
    assert_refused(path, data[: len(data) // 2] + data[-len(data) // 4 :], tmp_path)


@pytest.mark.parametrize("name", ["stack.tif", "stack.npy"])
def test_truncated_stack(tmp_path, name):
    path = tmp_path / name
    np.save(path, scene()) if name.endswith("npy") else cv2.imwritemulti(str(path), list(scene()))
    data = path.read_bytes()
    for length in range(5, len(data) - 100, len(data) // 20):
        assert_refused(path, data[:length])


def test_sound_without_video(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("pcm_s16le", 8000, layout="mono")
        samples = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        samples.sample_rate = 8000
        container.mux(stream.encode(samples))
    with pytest.raises(InputError, match="no video"):
        open_video(tmp_path / "a.mkv")


@pytest.mark.parametrize("function", [open_video, source_files])
@pytest.mark.parametrize("cause", ["No such file", "not a regular file", "no numbered frames"])
def test_path_that_is_no_clip(tmp_path, function, cause):
    path = tmp_path / "a.avi"
    {"No such file": str, "not a regular file": os.mkfifo, "no numbered frames": os.mkdir}[cause](path)
    with pytest.raises(InputError, match=cause):
        function(path)


@pytest.mark.parametrize("kind", ["video", ".png", ".jpg", ".tif", ".npy"])
def test_frames_over_the_limit(tmp_path, kind):
    frames = np.zeros((2, 16, 8200), np.uint8)
    path = encode(tmp_path / "a.mkv", frames, "ffv1") if kind == "video" else save_frames(tmp_path, frames, kind)
    with pytest.raises(InputError, match="8200×16 are over the limit"):
        read(path)


@pytest.mark.parametrize("kind", ["video", ".jpg", ".tif"])
def test_huge_frames_are_refused_from_the_header(tmp_path, kind):
    if kind == "video":
        clip = path = encode_kind(tmp_path, "avi-raw", scene())
    else:
        clip = save_frames(tmp_path, scene(), kind)
        path = clip / f"frame0{kind}"
    replacements = {
        "video": [(struct.pack("<II", 64, 48), struct.pack("<II", 15000, 15000))],
        ".jpg": [(struct.pack(">HH", 48, 64), struct.pack(">HH", 15000, 15000))],
        ".tif": [
            tuple(struct.pack("<HHIH", tag, 3, 1, n) for n in (side, 15000)) for tag, side in ((256, 64), (257, 48))
        ],
    }
    data = path.read_bytes()
    for old, new in replacements[kind]:
        assert old in data
        data = data.replace(old, new)
    path.write_bytes(data)
    with pytest.raises(InputError, match="limit"):
        read(clip)


@pytest.fixture
def listener():
    """The port of a loopback listener, which fails the test if anything connects."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server.getsockname()[1]
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("suffix", [".avi", ".mp4", ".m3u8", ".sdp"])
@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile 'http://127.0.0.1:{port}/a.avi'\n",
        "ffconcat version 1.0\nfile clip.mov\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nclip.mov\n#EXT-X-ENDLIST\n",
        "v=0\nc=IN IP4 127.0.0.1\nm=video {port} RTP/AVP 96\na=rtpmap:96 H264/90000\n",
    ],
    ids=["hls", "concat", "local-concat", "local-hls", "sdp"],
)
def test_playlists_are_not_followed(tmp_path, listener, text, suffix):
    encode_kind(tmp_path, "mov", scene(2))
    (tmp_path / f"a{suffix}").write_text(text.format(port=listener))
    with pytest.raises(InputError, match="not a video file"):
        read(tmp_path / f"a{suffix}")


@pytest.mark.parametrize("scheme", ["http", "tcp", "rtsp"])
def test_an_address_is_only_ever_a_file_name(tmp_path, monkeypatch, listener, scheme):
    monkeypatch.chdir(tmp_path)
    address = f"{scheme}://127.0.0.1:{listener}/clip.mov"
    with pytest.raises(InputError, match="No such file"):
        read(address)
    (tmp_path / address).parent.mkdir(parents=True)
    encode_kind((tmp_path / address).parent, "mov", scene())
    assert len(read(address)) == 24
