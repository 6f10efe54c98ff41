"""Thermal scenes in °C: people, and hot or cold things to put beside them."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

COUNT, HEIGHT, WIDTH = 40, 72, 96
TIME = np.linspace(0, 1, COUNT)[:, None, None]
UNITS = {
    "celsius": lambda heat: heat.astype(np.float32),
    "centikelvin": lambda heat: np.rint(27315 + 100 * heat).clip(1, 65535).astype(np.uint16),
    "counts": lambda heat: np.rint(7000 + 45 * heat).astype(np.uint16),
}


def turbulence(count, width=WIDTH, size=2.0):
    field = gaussian_filter(np.random.default_rng(1).normal(size=(count, HEIGHT, width)), (0.7, size, size))
    return field / field.std()


def walker(wall=20.0, body=(30, 34), height=30, texture=0.0, face=None, reflection=0.0, speed=1):
    """The frames, and a mask of the person's inside."""
    person = cv2.resize(np.random.default_rng(0).uniform(*body, (6, 3)), (height // 3, height))
    if face:
        person[: height // 6] = face
    frames = np.repeat(wall + texture * turbulence(1, size=6), COUNT, axis=0)
    inside = np.zeros(frames.shape, bool)
    for number, frame in enumerate(frames):
        left = 20 + speed * number
        right = left + height // 3
        frame[6 : 6 + height, left:right] = person
        frame[6 + height : 6 + 2 * height, left:right] += reflection * (person[::-1] - wall)
        inside[number, 8 : 4 + height, left + 2 : right - 2] = True
    return gaussian_filter(frames, (0, 0.7, 0.7)), inside


def disc(row, column, radius, softness=0.01, width=WIDTH):
    rows, columns = np.indices((HEIGHT, width))
    return np.exp(-0.5 * (np.maximum(np.hypot(rows - row, columns - column) - radius, 0) / softness) ** 2)


def over(cover, heat):
    return lambda frames: frames * (1 - cover) + cover * heat


def beside(heat):
    """It takes 60% of the frame."""
    return lambda frames: np.concatenate([frames, np.broadcast_to(heat, (COUNT, HEIGHT, 144))], axis=2)


def carried(radius, softness=0.01):
    return disc(30, 36 + (COUNT - 1) * TIME, radius, softness)


_FLAME = np.clip(disc(40, 72, 10, 8, 144) * (0.7 + 0.25 * turbulence(COUNT, 144)) - 0.08, 0, 1)
EXTREMES = {
    "one pixel": over(disc(60, 8, 0), 600),
    "mug": over(disc(60, 8, 4), 60),
    "lamp": over(disc(60, 8, 4), 200),
    "soft edges": over(disc(62, 6, 3, 3), 600),
    "halo": lambda frames: frames + 280 * np.exp(-np.hypot(*np.indices((HEIGHT, WIDTH))[:, ::-1]) / 4),
    "oven wall": beside(300 + 20 * turbulence(1, 144)),
    "gradient": beside(np.linspace(22, 350, 144)),
    "flickering wall": beside((300 + 20 * turbulence(1, 144)) * (1 + 0.03 * np.sin(90 * TIME))),
    "shimmering wall": beside(300 + 3 * turbulence(COUNT, 144)),
    "flame": beside(22 + 580 * _FLAME),
    "warming up": over(disc(60, 8, 6, 2), 22 + 280 * TIME),
    "switched on": over(disc(60, 8, 6), np.where(TIME > 0.5, 250, 22)),
    "kettle": over(carried(4), 95),
    "glowing pan": over(carried(4, 1), 300),
    "sky": beside(np.linspace(-10, -50, 144) + 2 * turbulence(1, 144)),
    "several": lambda frames: beside(-25)(over(disc(60, 8, 4), 350)(over(carried(3), 95)(frames))),
}


def sensed(heat, unit="counts", noise=0.05, seed=0):
    """With as much fixed-pattern noise again, by pixel and by column."""
    rng = np.random.default_rng(seed)
    errors = rng.normal(size=heat.shape) + rng.normal(size=heat.shape[1:]) + rng.normal(size=heat.shape[2])
    return UNITS[unit](heat + noise * errors)
