import numpy as np
import pytest

from jsrda.video import open_video
from tests.trajectories.scenes import camera_step, corner_error, extract, film, removed_motions

MOVES = {"pan": camera_step((-2, 0.5)), "zoom": camera_step(zoom=1.02), "both": camera_step((-1.5, 0), 0.99)}
SLOW_MOVES = {"slow pan": camera_step((0.3, 0)), "slow zoom": camera_step(zoom=1.008)}


@pytest.mark.parametrize("camera", ["moving", "auto"])
@pytest.mark.parametrize("name", MOVES | SLOW_MOVES)
def test_known_motion_is_recovered(camera, name):
    step = (MOVES | SLOW_MOVES)[name]
    errors = [corner_error(found, step) for found in removed_motions(film(step)[0], camera=camera)]
    print(f"\n{name}, {camera}: worst error {max(errors):.2f} px")
    assert max(errors) < 0.2


@pytest.mark.parametrize("camera", ["moving", "auto"])
@pytest.mark.parametrize("name", MOVES)
def test_background_goes_and_the_mover_stays(camera, name):
    frames, boxes = film(MOVES[name], count=32)

    def count(camera):
        rows, points = extract(frames, camera=camera)
        box = np.array([[boxes[int(end) - 15 + step][0] for step in range(16)] for end in rows[:, 0]])
        outside = np.maximum(box[..., :2] - points, points - box[..., 2:]).max(axis=2)
        # Flow spreads a mover's motion over the window around it.
        return np.sum(outside.min(axis=1) > 8), np.sum(outside.max(axis=1) < 0)

    (background_before, mover_before), (background, mover) = count("fixed"), count(camera)
    print(f"\n{name}, {camera}: background {background_before} → {background}, mover {mover_before} → {mover}")
    assert background_before > 100 and background <= 0.1 * background_before
    assert mover_before > 50 and mover >= 0.95 * mover_before


def test_auto_is_fixed_for_a_still_camera_behind_a_large_mover():
    frames, _ = film(mover=(110, 90), start=(10, 5), velocity=(1.5, 1))
    rows, _ = extract(frames)
    assert len(rows) > 300
    np.testing.assert_array_equal(rows, extract(frames, camera="fixed")[0])


def test_auto_sees_a_camera_that_follows_someone():
    frames, _ = film(MOVES["pan"], mover=(40, 110), start=(60, 5), velocity=(0, 0))
    assert all(motion is not None for motion in removed_motions(frames))


def test_auto_decides_for_each_pair():
    frames, _ = film(MOVES["pan"], count=4)
    motions = removed_motions(frames[:1] * 2 + frames + frames[-1:])
    assert [motion is not None for motion in motions] == [False, False, True, True, True, False]


@pytest.mark.parametrize("min_side", [96, 180])
def test_boxes_keep_a_large_mover_out_of_the_estimate(min_side):
    frames, boxes = film(count=5, mover=(110, 90), start=(20, 10), velocity=(3, 2))
    boxes = {number: box + np.array([-5, -5, 2, 2]) for number, box in boxes.items()}
    without, given = (removed_motions(frames, known, camera="moving", min_side=min_side) for known in (None, boxes))
    assert min(corner_error(motion, np.eye(3)) for motion in without) > 2
    assert max(corner_error(motion, np.eye(3)) for motion in given) < 0.5


def test_given_homographies_are_in_original_pixels():
    frames, _ = film(MOVES["both"], start=(-200, 0))
    fixed, _ = extract(frames, camera="fixed", min_side=180)
    assert len(extract(frames, homographies=[MOVES["both"]] * 19, min_side=180)[0]) < 0.05 * len(fixed)


@pytest.mark.parametrize(
    ("pattern", "most"),
    [("idt/*.avi", 0.05), ("timing/vtest*", 0), ("timing/box*", 0.05), ("ixmas-subset/a*1_*", 0.05)],
)
def test_auto_on_real_fixed_cameras(real_data, pattern, most):
    clips = sorted(real_data.glob(pattern))
    moved = np.mean(
        [motion is not None for clip in clips for motion in removed_motions(list(open_video(clip).frames()))]
    )
    print(f"\n{pattern}: {moved:.1%} of frame pairs taken as moving")
    assert moved <= most
