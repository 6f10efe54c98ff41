import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import colormaps

from jsrda.errors import InputError
from jsrda.video.grey import sensor_mapping
from tests.video.footage import assert_close, encode, read, save_frames, scene
from tests.video.heat import EXTREMES, UNITS, WIDTH, disc, over, sensed, walker


def stretched(frames):
    return (frames - frames.min()) * (255 / np.ptp(frames))


def store(folder, frames, kind):
    if kind == "stack.npy":
        np.save(folder / kind, frames)
    elif kind == "stack.tif":
        cv2.imwritemulti(str(folder / kind), list(frames))
    elif kind == "video.mkv":
        encode(folder / kind, frames, "ffv1", given="gray16le", stored="gray16le")
    else:
        return save_frames(folder, frames, kind)
    return folder / kind


@pytest.mark.parametrize("kind", [".png", ".tif", ".pgm", ".npy", "stack.npy", "stack.tif", "video.mkv"])
def test_narrow_16_bit_band_with_hot_and_dead_pixels(tmp_path, kind):
    frames = scene().astype(np.uint16) + 29000
    frames[:, :2, :2], frames[:, 20:23, 30:33], frames[:, 9, 9] = 65535, 65535, 0
    assert_close(read(store(tmp_path, frames, kind)), stretched(scene()), 10)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("kind", [".tif", ".npy", "stack.npy", "stack.tif"])
def test_float_temperatures_with_nan(tmp_path, kind, dtype):
    frames = (293 + scene() / 200).astype(dtype)
    frames[:, 5, 5:20], frames[:, 30, 30], frames[:, 40, 40] = np.nan, np.inf, -np.inf
    assert_close(read(store(tmp_path, frames, kind)), stretched(scene()), 10)


@pytest.mark.parametrize("dtype", [">u2", "int16", "int32", "int64", "float16"])
def test_other_number_types(tmp_path, dtype):
    assert_close(read(store(tmp_path, np.asfortranarray(scene().astype(dtype)), "stack.npy")), stretched(scene()), 10)


def test_background_holds_still_when_something_warm_enters(tmp_path):
    frames = np.repeat(scene(1).astype(np.uint16) + 8000, 20, axis=0)
    frames[10:, :12, :12] = 8400
    grey = read(store(tmp_path, frames, ".png"))
    assert (grey[:, 12:] == grey[0, 12:]).all()
    assert grey[0].max() == pytest.approx(255 * np.ptp(frames[0]) / np.ptp(frames), abs=8)
    assert grey[-1, 0, 0] == 255


def test_one_saturated_frame_costs_no_contrast(tmp_path):
    frames = scene().astype(np.uint16) + 8000
    frames[0] = 65535
    assert_close(read(store(tmp_path, frames, "stack.npy"))[1:], stretched(scene())[1:], 10)


def test_constant_and_unmeasured_clips(tmp_path):
    assert not read(store(tmp_path, np.full((16, 9, 9), 20.5), "stack.npy")).any()
    with pytest.raises(InputError, match="NaN"):
        read(store(tmp_path, np.full((16, 9, 9), np.nan), "stack.npy"))


@pytest.mark.parametrize("palette", ["JET", "TURBO", "RAINBOW", "INFERNO", "HOT"])
def test_false_colour_rises_with_temperature(tmp_path, palette):
    heat = scene(16, 192, 144)
    levels = 255 - heat if palette == "RAINBOW" else heat  # OpenCV's runs from red to violet
    colours = [cv2.applyColorMap(frame, getattr(cv2, f"COLORMAP_{palette}")) for frame in levels]
    grey = read(encode(tmp_path / "a.mp4", colours, "libx264", given="bgr24"))
    assert np.corrcoef(grey.ravel(), heat.ravel())[0, 1] > 0.98


def test_rainbow_clip_that_opens_on_an_empty_cold_room(tmp_path):
    heat = scene(40) // 8
    heat[20:, 10:40, 20:44] = scene(40)[20:, 10:40, 20:44]
    assert_close(read(save_frames(tmp_path, [cv2.applyColorMap(frame, cv2.COLORMAP_JET) for frame in heat])), heat)


@pytest.mark.parametrize("screen", [(255, 0, 0), (150, 10, 5), (0, 255, 0), (0, 0, 255)])
def test_coloured_screen_is_not_taken_for_a_palette(tmp_path, screen):
    frames = np.full((16, 48, 64, 3), screen, np.uint8)
    frames[:, 10:30, 20:28] = scene(16)[:, 10:30, 20:28, None]
    assert_close(read(save_frames(tmp_path, frames)), frames @ [0.114, 0.587, 0.299], 0.6)


@pytest.mark.parametrize(
    ("dtype", "offset", "fill"), [("uint16", 29000, 0), ("float32", 2930, 0), ("int16", -99, -9999)]
)
def test_padding_and_masks_cost_no_contrast(tmp_path, dtype, offset, fill):
    frames = np.pad(scene().astype(dtype) + offset, ((0, 0), (0, 0), (12, 0)), constant_values=fill)
    grey = read(store(tmp_path, frames, "stack.npy"))
    assert_close(grey[:, :, 12:], stretched(scene()), 10)
    assert not grey[:, :, :12].any()


def test_rows_of_telemetry_cost_no_contrast(tmp_path):
    telemetry = np.random.default_rng(0).integers(0, 65536, (24, 2, 64), np.uint16)
    frames = np.concatenate([telemetry, scene().astype(np.uint16) + 29000], axis=1)
    assert_close(read(store(tmp_path, frames, ".png"))[:, 2:], stretched(scene()), 10)


def test_zero_beside_the_band_is_a_measurement(tmp_path):
    frames = scene().astype(np.uint16) + 200
    frames[:, :, :12] = 0
    assert_close(read(store(tmp_path, frames, "stack.npy")), stretched(frames), 10)


@pytest.mark.parametrize("palette", ["jet", "turbo", "rainbow", "gist_rainbow_r"])
def test_matplotlibs_rainbows_rise_with_temperature(tmp_path, palette):
    heat = scene(16, 192, 144)
    colours = np.ascontiguousarray(colormaps[palette](heat, bytes=True)[..., :3])
    assert_close(read(encode(tmp_path / "a.mp4", colours, "libx264", given="rgb24")), heat, 5)


def greys(frames):
    return np.array([*map(sensor_mapping(frames), frames)])


def linear(frames):
    """The rule for ordinary footage, for a clip of 5 to 54 frames."""
    values = frames.astype(np.float32)
    bands = [np.percentile(cv2.medianBlur(frame, 5)[2:-2:2, 2:-2:2], [0.05, 99.95]) for frame in values]
    lows, highs = np.sort(np.array(bands, float), axis=0).T
    return np.rint((np.clip(values, lows[1], highs[-2]) - lows[1]) * (255 / (highs[-2] - lows[1])))


def assert_keeps_contrast(people, extreme, share, **sensor):
    """Of the person's outline and of their inner texture, against the scene without `extreme`."""
    frames, inside = people
    with_extreme = extreme(frames)
    inside = inside & (abs(with_extreme[..., :WIDTH] - frames) < 0.5)
    seen, plain = greys(sensed(with_extreme, **sensor))[..., :WIDTH], linear(sensed(frames, **sensor))
    assert seen[inside].std() > share * plain[inside].std()
    outlines = [abs(grey[inside].mean() - grey[:, :4, 30:].mean()) for grey in (seen, plain)]
    assert outlines[0] > share * outlines[1]


PEOPLE = {
    "before a plain wall": walker(),
    "small": walker(height=18),
    "in a room": walker(texture=1.5),
    "in a coat": walker(body=(23, 26), face=34, texture=0.5),
    "colder than the wall": walker(wall=40, texture=0.5),
}


@pytest.mark.parametrize("extreme", EXTREMES)
@pytest.mark.parametrize("people", PEOPLE)
def test_people_keep_their_contrast_beside_something_hot_or_cold(people, extreme):
    assert_keeps_contrast(PEOPLE[people], EXTREMES[extreme], 0.33)  # labels hold down to a third


@given(
    heat=st.floats(100, 600),
    radius=st.floats(3, 14),
    unit=st.sampled_from(list(UNITS)),
    noise=st.sampled_from([0, 0.02, 0.1, 0.25]),
)
def test_something_hot_and_still_costs_little_in_any_unit(heat, radius, unit, noise):
    assert_keeps_contrast(PEOPLE["in a room"], over(disc(62, 4, radius), heat), 0.75, unit=unit, noise=noise)


def test_something_hot_costs_little_under_a_camera_that_pans(tmp_path):
    frames = scene().astype(np.uint16) * 5 + 29000
    frames[:, :8, :8] = 47000
    assert read(store(tmp_path, frames, "stack.npy"))[:, 8:].std() > 0.8 * stretched(scene())[:, 8:].std()


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("noise", [0, 0.05, 0.3])
@pytest.mark.parametrize("people", [*PEOPLE, "standing still"])
def test_ordinary_footage_is_stretched_linearly(people, noise, unit):
    heat, _ = PEOPLE.get(people) or walker(speed=0)
    frames = sensed(heat + np.linspace(0, 0.3, len(heat))[:, None, None] * bool(noise), unit, noise)  # it drifts
    assert (greys(frames) == linear(frames)).all()


def test_a_person_is_not_lost_beside_their_reflection():
    people = walker(reflection=0.12)
    frames = sensed(people[0], "centikelvin", 0.02)
    assert (greys(frames) == linear(frames)).all()
    # In raw counts the reflection could be the person, and the person a kettle.
    assert_keeps_contrast(people, lambda frames: frames, 0.33, noise=0.02)


@given(extreme=st.sampled_from(list(EXTREMES)), seed=st.integers(0, 99))
def test_the_curve_rises_from_black_to_white(extreme, seed):
    mapping = sensor_mapping(sensed(EXTREMES[extreme](PEOPLE["small"][0]), "celsius", seed=seed))
    levels = mapping(np.linspace(-100, 700, 50_000)[None])[0].astype(int)
    assert (levels[0], levels[-1], np.diff(levels).min()) == (0, 255, 0)
    assert not mapping(np.full((1, 1), np.nan)).any()


def test_a_long_recording_is_judged_whole_in_little_memory():
    heat, inside = PEOPLE["in a room"]
    frames = sensed(EXTREMES["lamp"](heat))
    still = sensed(EXTREMES["lamp"](np.repeat(heat[:1], len(heat), axis=0)))
    tracemalloc.start()
    mapping = sensor_mapping(frame for part in [still] * 40 + [frames] * 10 for frame in part)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # the frames are 28 MB
    assert np.array([*map(mapping, frames)])[inside].std() > 0.75 * linear(sensed(heat))[inside].std()
