import cv2
import numpy as np
import pytest

from jsrda.report.drawing import draw_picture, draw_video, png_bytes

FRAME = np.zeros((40, 60), np.uint8)  # enlarged 9 times


def track(y):
    """From x = 10 to x = 40, in steps of 2."""
    return np.column_stack([10 + 2 * np.arange(16), np.full(16, y)]).astype(np.float32)[None]


def head(picture):
    """The centre of the red pixels, in the frame's own coordinates."""
    red = np.argwhere(picture[..., 0] > 150)
    return tuple((red.mean(axis=0)[::-1] + 0.5) / 9 - 0.5) if len(red) else None


def test_a_track_is_green_smooth_and_ends_in_a_red_head():
    picture = draw_picture(FRAME, track(20.3))
    assert (picture.shape, picture.dtype) == ((360, 540, 3), np.uint8)
    assert head(picture) == pytest.approx((40, 20.3), abs=0.1)
    across = picture[:, 200]
    assert across[:, 1].max() > 3 * across[:, 0].max() > 0
    assert len(set(across[:, 1])) > 2


def test_a_large_frame_without_tracks_is_unchanged():
    frame = np.random.default_rng(0).integers(256, size=(480, 640), dtype=np.uint8)
    assert (draw_picture(frame, np.empty((0, 16, 2), np.float32)) == frame[..., None]).all()


def test_video_heads_follow_the_tracks_frame_by_frame():
    nothing = np.empty(0), np.empty((0, 16, 2))
    batches = [nothing, (np.array([17.0]), track(5)), nothing, (np.array([36]), track(30))]
    heads = [head(picture) for picture in draw_video([FRAME] * 39, batches)]
    first, second = ([pytest.approx(tuple(point), abs=0.1) for point in track(y)[0]] for y in (5, 30))
    assert heads == [None] * 2 + first + [None] * 3 + second + [None] * 2


def test_video_reads_only_a_track_length_ahead():
    batches = ((np.array([last]), track(5)) for last in range(15, 1000))
    next(draw_video([FRAME], batches))
    assert next(batches)[0] == 17


def test_png_keeps_the_colours():
    picture = draw_picture(FRAME, track(20))
    decoded = cv2.imdecode(np.frombuffer(png_bytes(picture), np.uint8), cv2.IMREAD_COLOR)
    assert (decoded[..., ::-1] == picture).all()
