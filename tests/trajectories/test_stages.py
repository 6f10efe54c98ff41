import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.trajectories.camera import warp_back
from jsrda.trajectories.columns import FRAME, SCALE
from jsrda.trajectories.corners import strongest_corners
from jsrda.trajectories.homography import fit_homography
from jsrda.trajectories.planes import level_view
from jsrda.trajectories.pyramid import Pyramid
from tests.trajectories import reference
from tests.trajectories.scenes import camera_step, corner_error, extract, film, texture

sides = st.integers(32, 100)


def load(pyramid, frame):
    images = pyramid.new_images(1)[0]
    images.views[0][:] = frame
    images.fill_from_finest()
    return images


@pytest.mark.parametrize(("size", "count"), [((160, 120), 4), ((320, 240), 6), ((390, 291), 7), ((64, 99), 3)])
def test_number_of_levels(size, count):
    assert len(Pyramid(*size).levels) == count


@given(sides, sides, st.integers(-6, 6))
def test_flow_equals_its_definition(width, height, speed):
    frames, _ = film(
        camera_step((0.7, -0.4)), (width, height), count=2, mover=(20, 20), start=(8, 8), velocity=(speed, 1)
    )
    pyramid = Pyramid(width, height)
    flow = pyramid.new_flows(1)[0]
    for frame in frames:
        pyramid.flow_to_next(load(pyramid, frame), flow)
    for level, expected in zip(pyramid.levels, reference.flows(*frames, len(pyramid.levels)), strict=True):
        error = abs(level_view(flow, level, 2).transpose(1, 0, 2) - expected)
        assert np.median(error) < 1e-4 and error.max() < 0.02


def test_histograms_equal_their_definition():
    frames, _ = film(size=(61, 50), count=18, mover=(20, 20), start=(3, 4), velocity=(2, 1))
    rows, points = extract(frames, camera="fixed", min_side=None)
    pyramid = Pyramid(61, 50)
    images, flows = [load(pyramid, frame) for frame in frames], pyramid.new_flows(len(frames))
    for image, flow in zip(images, flows, strict=True):
        pyramid.flow_to_next(image, flow)
    assert len(set(rows[:, SCALE])) == 2 and len(set(rows[:, FRAME])) > 1
    for row, path in zip(rows, points, strict=True):
        end, level = int(row[FRAME]), int(row[SCALE] > 1)
        expected = reference.histograms(
            [image.views[level] for image in images[end - 15 : end]],
            [level_view(flow, pyramid.levels[level], 2).transpose(1, 0, 2) for flow in flows[end - 14 : end + 1]],
            path[:15] / row[SCALE],
        )
        np.testing.assert_allclose(row[40:], expected, atol=1e-3)


@given(sides, sides)
def test_corners_are_opencvs(width, height):
    frame, pyramid = texture(width, height), Pyramid(width, height)
    images = load(pyramid, frame)
    pyramid.score(images)
    for level, image, best in zip(pyramid.levels, images.views, pyramid.best_scores, strict=True):
        expected = cv2.cornerMinEigenVal(image, 3)
        np.testing.assert_allclose(level_view(pyramid.scores, level)[:, 0] / best, expected / expected.max(), atol=1e-5)
    corners = strongest_corners(pyramid.scores, pyramid.levels[0], pyramid.best_scores, np.empty((0, 4)))
    assert set(map(tuple, corners)) == set(map(tuple, cv2.goodFeaturesToTrack(frame, 1000, 0.001, 3)[:, 0]))


def test_warp_equals_its_definition():
    pyramid, earlier, later = Pyramid(90, 70), texture(90, 70), texture(90, 70, seed=1)
    homography = np.array([[0.9, 0.3, -4.3], [-0.3, 1.1, 9.1], [1e-3, -2e-4, 1]], np.float32)
    warped = pyramid.new_images(1)[0]
    warp_back(load(pyramid, earlier).buffer, load(pyramid, later).buffer, pyramid.levels[0], homography, warped.buffer)
    places = cv2.perspectiveTransform(np.dstack(np.meshgrid(np.arange(90.0), np.arange(70.0))), homography)
    inside = ((places > 5) & (places < [84, 64])).all(axis=2)
    sampled = reference.ndimage.map_coordinates(later.astype(float), np.rint(places.T[::-1] * 32) / 32, order=1).T
    assert np.mean(warped.views[0] == np.where(inside, np.floor(sampled + 0.5), earlier)) > 0.999


@given(st.integers(0, 1000), st.floats(0, 0.6))
def test_homography_ignores_outliers(seed, share):
    random = np.random.default_rng(seed)
    true = np.eye(3) + random.normal(size=(3, 3)) * [[0.02, 0.02, 3], [0.02, 0.02, 3], [1e-4, 1e-4, 0]]
    points = random.uniform(0, [160, 120], (1, 300, 2))
    matches = np.vstack([points[0].T, cv2.perspectiveTransform(points, true)[0].T])
    matches[2:, : int(300 * share)] += random.uniform(4, 20, (2, int(300 * share)))
    found = np.empty((3, 3))
    assert fit_homography(np.ascontiguousarray(matches), 160.0, found)
    assert corner_error(found, true) < 1e-6


@pytest.mark.parametrize("matches", [np.ones((4, 200)), np.random.default_rng(0).uniform(0, 160, (4, 200))])
def test_no_homography_without_consensus(matches):
    assert not fit_homography(matches.copy(), 160.0, np.empty((3, 3)))
