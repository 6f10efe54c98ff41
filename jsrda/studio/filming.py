"""Stage a take, and film it from one camera."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from jsrda.studio.actions import ACTIONS, PASSING, SEATED_ACTIONS
from jsrda.studio.figure import Build, Part, pose_figure
from jsrda.studio.motion import perform
from jsrda.studio.raycast import OUTLINE, draw_parts, draw_shadows
from jsrda.studio.room import Camera, backdrop, place_camera
from jsrda.studio.settings import StudioSettings
from jsrda.studio.takes import StudioTake
from jsrda.studio.wardrobe import Material, dress

_LAMP = np.array([0.3, 0.45, 0.84])  # the direction of the ceiling light


@dataclass(frozen=True)
class Scene:
    """What all cameras see of one take. The first part is the actor's pelvis."""

    parts: list[Part]
    textures: np.ndarray  # (materials, size, size, 3)


def _random(settings: StudioSettings, *key: int) -> np.random.Generator:
    """A stream of its own for each key, so that a clip does not depend on which others are filmed."""
    return np.random.default_rng(np.random.SeedSequence(settings.seed, spawn_key=key))


def stage(settings: StudioSettings, take: StudioTake) -> Scene:
    person = _random(settings, take.actor_index)
    habit = _random(settings, take.actor_index, take.action_index)
    chance = _random(settings, take.actor_index, take.action_index, take.repeat)
    build, pace, bearing = Build.draw(person), person.uniform(0.85, 1.15), person.uniform(-20, 20)
    frames = round(settings.frames * pace * chance.uniform(0.9, 1.1))
    angles = perform(ACTIONS[take.label], frames, build.left_handed, habit, chance)
    parts = pose_figure(build, angles, chance.uniform(-0.25, 0.25, 2), bearing + chance.uniform(-25, 25))
    if take.label in SEATED_ACTIONS:
        x, y, seat = parts[0].origin[parts[0].origin[:, 2].argmin()]
        parts.append(_post(frames, x, y, seat - 0.09, 0.19))
    textures = [dress(person, settings.thermal)]
    if settings.thermal:
        camera = place_camera(settings, 0)
        for _ in range(chance.choice(3, p=[0.3, 0.45, 0.25])):
            shift = len(textures) * len(Material)
            parts += [replace(part, material=part.material + shift) for part in _passer_by(camera, frames, chance)]
            textures.append(dress(chance, thermal=True))
        if chance.random() < 0.5:
            x, y, _ = parts[0].origin[0] * 0.7 + camera.position * 0.3 + camera.axes[0] * chance.uniform(-0.35, 0.35)
            parts.append(_post(frames, x, y, chance.uniform(0.7, 1.2), chance.uniform(0.08, 0.16)))
    return Scene(parts, np.concatenate(textures))


def _post(frames: int, x: float, y: float, height: float, radius: float) -> Part:
    """An upright cylinder: squashing the part along its axis flattens the balls at its ends."""
    axes = np.tile(np.diag([1, 1, 0.1]), (frames, 1, 1))
    return Part(np.tile([x, y, 0], (frames, 1)), axes, (10 * height, radius, radius), Material.PROP)


def _passer_by(camera: Camera, frames: int, chance: np.random.Generator) -> list[Part]:
    """Someone who crosses the camera's view, mostly behind the actor and sometimes in front."""
    right = camera.axes[0, :2]
    behind = chance.uniform(1.2, 3.2) if chance.random() < 0.75 else -0.9
    place = behind * np.array([-right[1], right[0]]) + chance.uniform(-1.5, 1.5) * right
    heading = np.degrees(np.arctan2(right[1], right[0])) + chance.choice([-90, 90]) + chance.uniform(-10, 10)
    build = Build.draw(chance)
    return pose_figure(build, perform(PASSING, frames, build.left_handed, chance, chance), place, heading)


def film(settings: StudioSettings, take: StudioTake, scene: Scene, view: int) -> Iterator[np.ndarray]:
    """The frames of one camera: RGB, or grey for a thermal one."""
    chance = _random(settings, take.actor_index, take.action_index, take.repeat, view)
    camera = place_camera(settings, view)
    centre = np.array([settings.width - 1, settings.height - 1]) / 2
    room = cv2.convertScaleAbs(
        backdrop(settings, view), alpha=1 + chance.uniform(-1, 1) * (0.04, 0.25)[settings.thermal]
    )
    # A warm surface looks cooler at a grazing angle, much as if it were lit from the camera.
    light = np.array([0, 0, -0.25, 0.75] if settings.thermal else [*(0.45 * camera.axes @ _LAMP - [0, 0, 0.3]), 0.55])
    grain = _grain(settings.width * settings.height, settings.thermal)
    parts = _project(scene.parts, camera)
    for rows, (left, top, right, bottom), shadows in zip(
        parts, _bounds(parts, centre), _shadows(scene.parts, camera, centre), strict=True
    ):
        picture = room.copy()
        if not settings.thermal:
            draw_shadows(picture, shadows)
        window = picture[top:bottom, left:right].copy()
        draw_parts(window, rows, scene.textures, light, camera.focal, left - centre[0], top - centre[1])
        picture[top:bottom, left:right] = window
        if settings.thermal:
            picture = cv2.GaussianBlur(cv2.extractChannel(picture, 0), (3, 3), 0.7)
        offset = 3 * chance.integers(len(grain) // 6)
        yield cv2.add(picture, grain[offset : offset + picture.size].reshape(picture.shape), dst=picture)


@lru_cache(maxsize=2)
def _grain(pixels: int, thermal: bool) -> np.ndarray:
    """Sensor noise for two frames, alike in the three colours. Each frame takes a random stretch of it."""
    noise = np.random.default_rng(0).binomial(16 if thermal else 8, 0.5, 2 * pixels).astype(np.uint8)
    return noise if thermal else np.repeat(noise, 3)


def _project(parts: list[Part], camera: Camera) -> np.ndarray:
    """The rows that the ray caster takes: (frames, parts, columns)."""
    origins = (np.stack([part.origin for part in parts], axis=1) - camera.position) @ camera.axes.T
    axes = camera.axes @ np.stack([part.axes for part in parts], axis=1)
    shapes = np.broadcast_to([part.shape for part in parts], origins.shape)
    materials = np.broadcast_to([[part.material] for part in parts], (*origins.shape[:2], 1))
    squared_scales = (axes**2).sum(axis=2)
    to_local = axes.swapaxes(2, 3) / squared_scales[..., None]  # the inverse, as the axes are orthogonal
    eyes = -(to_local @ origins[..., None])[..., 0]
    ends = np.stack([origins, origins + axes[..., 2] * shapes[..., :1]], axis=2)
    radii = shapes[..., 1:].max(axis=2) * np.sqrt(squared_scales.max(axis=2))
    # Away from the optical axis, perspective stretches a ball by the secant of its angle.
    secants = (np.linalg.norm(ends, axis=3) / ends[..., 2]).max(axis=2)
    reach = camera.focal * radii * secants / (ends[..., 2].min(axis=2) - radii)
    outlines = camera.focal * ends[..., :2] / ends[..., 2:]
    columns = [to_local, eyes, shapes, outlines, reach, materials]
    return np.concatenate([column.reshape(*origins.shape[:2], -1) for column in columns], axis=2, dtype=np.float32)


def _bounds(parts: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Each frame's window (left, top, right, bottom) that holds all its parts."""
    ends = parts[..., OUTLINE : OUTLINE + 4].reshape(*parts.shape[:2], 2, 2) + centre
    reach = parts[..., OUTLINE + 4, None, None] + 3
    return np.maximum(np.hstack([(ends - reach).min(axis=(1, 2)), (ends + reach).max(axis=(1, 2))]), 0).astype(int)


def _shadows(parts: list[Part], camera: Camera, centre: np.ndarray) -> np.ndarray:
    """Ellipses (frames, n, 5) on the floor, under the pelvis and the feet."""
    feet = [part.origin + 0.08 * part.axes[:, :, 2] for part in parts if part.material == Material.SHOES]
    points = np.stack([parts[0].origin, *feet], axis=1)
    rays = points * [1, 1, 0] - camera.position
    seen = rays @ camera.axes.T
    across = camera.focal * np.array([0.5] + [0.22] * len(feet)) / seen[..., 2]
    down = across * camera.position[2] / np.linalg.norm(rays, axis=2)
    strength = 0.3 / (1 + (points[..., 2] * ([0.5] + [5] * len(feet))) ** 2)
    return np.dstack([centre + camera.focal * seen[..., :2] / seen[..., 2:], across, down, strength])
