import struct

import cv2
import numpy as np
import pytest

from jsrda.errors import InputError
from jsrda.filenames import find_clips, natural_key
from jsrda.video import source_files
from tests.video.footage import assert_close, read, save_frames, scene


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("suffix", [".jpg", ".JPEG", ".png", ".tif", ".bmp", ".npy"])
def test_folder_in_natural_order_among_junk(tmp_path, suffix, colour):
    frames = scene(20, 61, 45)
    stored = np.stack([frames, frames // 2, 255 - frames], axis=3) if colour else frames
    folder = save_frames(tmp_path / "été 動作", stored[..., ::-1] if colour and suffix != ".npy" else stored, suffix)
    for junk in (".DS_Store", f"._frame3{suffix}", "Thumbs.db", "notes1.txt", "folder.jpg"):
        (folder / junk).write_text("junk")
    assert_close(read(folder), stored @ [0.299, 0.587, 0.114] if colour else frames, 1.5)
    assert source_files(folder, 8, 11) == [folder / f"frame{index}{suffix}" for index in (8, 9, 10, 11)]
    assert np.array_equal(read(folder, 8, 15, share=0.5), read(folder)[8:12])
    with pytest.raises(InputError, match="past the end"):
        read(folder, 0, 20)


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("name", ["a.npy", "a.tiff"])
def test_stack(tmp_path, name, colour):
    frames = np.stack([scene()] * 3, axis=3) if colour else scene()
    np.save(tmp_path / name, frames) if name == "a.npy" else cv2.imwritemulti(str(tmp_path / name), list(frames))
    assert np.array_equal(read(tmp_path / name, 3, 21), scene()[3:22])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(tmp_path, orientation):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, orientation, 0, 0)
    plain = cv2.imencode(".jpg", scene()[0])[1].tobytes()
    data = plain[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + plain[2:]
    (tmp_path / "1.jpg").write_bytes(data)
    assert_close(read(tmp_path), cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)[None])


def test_progressive_jpeg_and_transparent_png(tmp_path):
    frame = scene()[0]
    for name, picture, options in (("a", frame, [cv2.IMWRITE_JPEG_PROGRESSIVE, 1]), ("b", np.dstack([frame] * 4), [])):
        (tmp_path / name).mkdir()
        cv2.imwrite(str(tmp_path / name / ("1.jpg" if options else "1.png")), picture, options)
        assert_close(read(tmp_path / name), frame[None])


def test_numa_folder_gives_only_its_colour_frames(tmp_path):
    for index, frame in enumerate(scene()):
        stem = tmp_path / f"frame_{90 + index}_tc_{90467319 + 997 * index}"
        cv2.imwrite(f"{stem}_rgb.jpg", frame)
        for other in ("depth.png", "depth_vis.jpg", "maprgbd.png"):
            cv2.imwrite(f"{stem}_{other}", np.zeros((8, 8), np.uint8))
        stem.with_name(f"{stem.name}_skeletons.txt").write_text("1")
    assert_close(read(tmp_path), scene())
    assert len(source_files(tmp_path)) == 24


def test_denseflow_folder_gives_only_its_pictures(tmp_path):
    for index, frame in enumerate(scene(20)):
        cv2.imwrite(str(tmp_path / f"img_{index + 1:05}.jpg"), frame)
        for axis in "xy" if index < 19 else "":
            cv2.imwrite(str(tmp_path / f"flow_{axis}_{index:05}.jpg"), np.full_like(frame, 128))
    assert_close(read(tmp_path), scene(20))


@pytest.mark.parametrize(
    ("name", "frame", "cause"),
    [
        ("frame7.png", np.zeros((40, 64), np.uint8), "frame7.png is 64×40"),
        ("frame7.png", np.zeros((48, 64), np.uint16), "frame7.png is 64×48 uint16"),
        ("frame7 copy.png", np.zeros((48, 64), np.uint8), "two series"),
        ("depth7.png", np.zeros((48, 64), np.uint8), "two series"),
    ],
)
def test_folder_of_unlike_frames(tmp_path, name, frame, cause):
    cv2.imwrite(str(save_frames(tmp_path, scene()) / name), frame)
    with pytest.raises(InputError, match=cause):
        read(tmp_path)


@pytest.mark.parametrize(
    "array",
    [np.zeros((9, 9)), np.zeros((9, 9, 3)), np.zeros((0, 9, 9)), np.zeros((4, 9, 9), complex), np.array([{}], object)],
)
def test_array_that_is_no_stack(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=r"a\.npy"):
        read(tmp_path / "a.npy")


def test_natural_order():
    names = ["2", "10", "a2b9", "A2b10", "a10", "b", "b²"]
    assert sorted(names[3:] + names[:3], key=natural_key) == names


def test_find_clips(tmp_path):
    for name in ("run/2.AVI", "run/10.mp4", "run/2.jpg", "run/10.jpg", "run/._2.AVI", "__MACOSX/1.avi", "walk/2.AVI"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    save_frames(tmp_path / "walk/take1", scene(3), ".tif")
    save_frames(tmp_path / "walk/take2", np.zeros((3, 9, 9, 3)), ".npy")
    save_frames(tmp_path / "wave", [scene(), scene()], ".npy")
    cv2.imwritemulti(str(tmp_path / "wave/x.tif"), list(scene()))
    (tmp_path / "walk/loop").symlink_to(tmp_path)
    (tmp_path / "walk/knot").symlink_to(tmp_path / "walk/knot")
    expected = "run/2.AVI run/10.mp4 walk/2.AVI walk/take1 walk/take2 wave/frame0.npy wave/frame1.npy wave/x.tif"
    assert find_clips(tmp_path) == [tmp_path / name for name in expected.split()]
    assert all(find_clips(clip) == [clip] for clip in find_clips(tmp_path))


def test_figures_beside_class_folders_do_not_hide_the_clips(tmp_path):
    save_frames(tmp_path, scene(3))
    save_frames(tmp_path / "walk/take1", scene())
    assert find_clips(tmp_path) == [tmp_path / "walk/take1"]


def test_a_tiff_with_separate_colour_planes_is_refused(tmp_path):
    interleaved = cv2.imencode(".tif", np.stack([scene()[0].astype(np.uint16)] * 3, axis=2))[1].tobytes()
    planar = interleaved.replace(struct.pack("<HHIH", 284, 3, 1, 1), struct.pack("<HHIH", 284, 3, 1, 2))
    for index in range(3):
        (tmp_path / f"{index}.tif").write_bytes(planar)
    with pytest.raises(InputError, match=r"0\.tif: the colours are stored in separate planes"):
        read(tmp_path)
