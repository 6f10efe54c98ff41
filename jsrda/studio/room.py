"""The cameras, and the empty room as each of them sees it."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from jsrda.studio.settings import StudioSettings
from jsrda.studio.wardrobe import mottle

_HALF_WIDTH = 5.0  # of the square room, in metres
_TEXELS = 64  # per metre


@dataclass(frozen=True)
class Camera:
    position: np.ndarray  # (3,)
    axes: np.ndarray  # (3, 3): right, down and forward as rows
    focal: float  # in pixels


def place_camera(settings: StudioSettings, view: int) -> Camera:
    """Cameras stand on an arc round the actor, who faces +y, at differing heights."""
    overhead = settings.overhead and len(settings.views) > 1
    standing = len(settings.views) - overhead
    if view == standing:
        azimuth, elevation, distance = 200.0, 72.0, 4.0
    else:
        azimuth = -25 + view * min(75, 300 / standing)
        elevation, distance = (12, 22, 8, 27)[view % 4], (4.3, 4.5, 4.2, 4.6)[view % 4]
    around, above = np.radians([azimuth, elevation])
    forward = -np.array([np.sin(around) * np.cos(above), np.cos(around) * np.cos(above), np.sin(above)])
    right = np.array([-np.cos(around), np.sin(around), 0])
    axes = np.array([right, np.cross(forward, right), forward])
    return Camera(np.array([0, 0, 0.92]) - distance * forward, axes, 1.55 * min(settings.width, settings.height))


@lru_cache(maxsize=16)
def backdrop(settings: StudioSettings, view: int) -> np.ndarray:
    """The empty room, uint8 RGB (H, W, 3)."""
    camera = place_camera(settings, view)
    size = np.array([settings.width, settings.height])
    fine = 2 if size.max() > 256 else 4  # samples per pixel and axis
    columns, rows = (((np.arange(fine * side) + 0.5) / fine - side / 2) / camera.focal for side in size)
    right, down, forward = camera.axes.astype(np.float32)
    rays = columns[:, None].astype(np.float32) * right + rows[:, None, None].astype(np.float32) * down + forward
    bounds = np.where(rays > 0, [_HALF_WIDTH, _HALF_WIDTH, 99], [-_HALF_WIDTH, -_HALF_WIDTH, 0]).astype(np.float32)
    position = camera.position.astype(np.float32)
    distances = np.abs(bounds - position) / np.maximum(np.abs(rays), 1e-6)
    surface = distances.argmin(axis=2)
    x, y, z = np.moveaxis(position + rays * distances.min(axis=2, keepdims=True), 2, 0)
    floor, wall = _surfaces(settings.seed, settings.thermal)

    def sample(texture: np.ndarray, across: np.ndarray, up: np.ndarray) -> np.ndarray:
        return cv2.remap(texture, across * _TEXELS, up * _TEXELS, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    walls = sample(wall, np.where(surface == 0, y + 1.3, x), z) * np.where(surface == 0, 0.9, 1)[..., None]
    picture = np.where((surface == 2)[..., None], sample(floor, x, y), walls)
    picture = cv2.resize(picture, (settings.width, settings.height), interpolation=cv2.INTER_AREA)
    return np.clip(picture, 0, 245).astype(np.uint8)


@lru_cache(maxsize=2)
def _surfaces(seed: int, thermal: bool) -> tuple[np.ndarray, np.ndarray]:
    """RGB textures of a tiled floor and a panelled wall with pictures, 6 m square."""
    random = np.random.default_rng(seed)
    size = 6 * _TEXELS
    up, across = np.indices((size, size)) / _TEXELS
    tiles = random.standard_normal((10, 10))[(up / 0.6).astype(int), (across / 0.6).astype(int)]
    joints = (up % 0.6 < 0.025) | (across % 0.6 < 0.025)
    floor_relief = (0.05 * tiles + 0.03 * mottle(random, 70, size) - 0.2 * joints)[..., None]
    panelled = up < 0.9
    lines = (panelled & (across % 0.5 < 0.03)) | (np.abs(up - 0.9) < 0.03) | (up < 0.1)
    wall_relief = (0.015 * mottle(random, 50, size) + 0.02 * mottle(random, 8, size) - 0.25 * lines)[..., None]
    inset = np.minimum(0.5 - np.abs(across % 2 - 1), 0.36 - np.abs(up - 1.65))[..., None]
    if thermal:
        floor = 66 * (1 + floor_relief + 0.06 * mottle(random, 6, size)[..., None]) * np.ones(3)
        wall = np.where(inset > 0, 112, np.where(panelled, 78, 88)[..., None]) * (1 + wall_relief) * np.ones(3)
    else:
        floor = np.array([176, 164, 146]) * (1 + floor_relief)
        wall = np.where(panelled[..., None], [132, 152, 158], [216, 213, 203]) * (1 + wall_relief)
        paint = (
            150 + 26 * mottle(random, 26, size)[..., None] + 16 * np.dstack([mottle(random, 14, size) for _ in "rgb"])
        )
        wall = np.where(inset > 0.04, paint, np.where(inset > 0, 72, wall))
    return floor.astype(np.float32), wall.astype(np.float32)
