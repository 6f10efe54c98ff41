"""Textures for a figure's parts. Rows run along a part, and columns round it with the front in the middle."""

import colorsys
from enum import IntEnum

import cv2
import numpy as np

SIZE = 64
_ALONG, _ROUND = (np.indices((SIZE, SIZE)) + 0.5) / SIZE


class Material(IntEnum):
    SHIRT = 0
    SLEEVE = 1
    TROUSERS = 2
    SHOES = 3
    SKIN = 4
    HEAD = 5
    PROP = 6


def mottle(random: np.random.Generator, cells: int, size: int = SIZE) -> np.ndarray:
    """Smooth noise (size, size) of about unit variance, with `cells` blotches a side. It tiles."""
    coarse = np.tile(random.standard_normal((cells, cells), np.float32), (3, 3))
    return cv2.resize(coarse, (3 * size, 3 * size), interpolation=cv2.INTER_CUBIC)[size : 2 * size, size : 2 * size]


def dress(random: np.random.Generator, thermal: bool) -> np.ndarray:
    """One person's RGB textures (materials, SIZE, SIZE, 3), from 0 to 255."""
    off_centre = np.abs(_ROUND - 0.5)
    hairline = np.interp(off_centre, [0.1, 0.2, 0.32], [0.8, 0.62, random.uniform(0.05, 0.35)])
    hair = np.clip((_ALONG - hairline) * 25 + 0.5, 0, 1)
    features = _spot(off_centre - 0.075, 0.026, _ALONG - 0.56, 0.035) + _spot(off_centre, 0.06, _ALONG - 0.26, 0.02) / 2
    textures = _warmth(random, hair) if thermal else _colours(random, hair, features)
    return np.array([np.broadcast_to(textures[material], (SIZE, SIZE, 3)) for material in Material], np.float32)


def _spot(across: np.ndarray, width: float, along: np.ndarray, height: float) -> np.ndarray:
    return np.exp(-((across / width) ** 2) - (along / height) ** 2)


def _colours(random: np.random.Generator, hair: np.ndarray, features: np.ndarray) -> dict[Material, np.ndarray]:
    def dye(saturation: tuple[float, float], value: tuple[float, float]) -> np.ndarray:
        return 255 * np.array(colorsys.hsv_to_rgb(random.random(), random.uniform(*saturation), random.uniform(*value)))

    def cloth(colour: np.ndarray, pattern: np.ndarray | float, creases: float) -> np.ndarray:
        return colour * (1 + pattern + creases * mottle(random, 7))[..., None]

    stripes = np.tanh(2 * np.sin(2 * np.pi * random.integers(3, 6) * _ALONG))
    bars = np.tanh(2 * np.sin(2 * np.pi * random.integers(4, 8) * _ROUND))
    pattern = (0.2 * stripes, 0.14 * (stripes + bars), 0.16 * np.tanh(2 * mottle(random, 9)))[random.integers(3)]
    shirt = dye((0.35, 0.75), (0.55, 0.85))
    trousers = random.choice([[62, 84, 128], [150, 130, 96], [84, 86, 94], [78, 98, 76]]) * random.uniform(0.8, 1.2)
    skin = np.array([112, 74, 54]) + random.random() * np.array([130, 124, 116])
    hair_colour = cloth(np.array([70, 48, 32]) * random.uniform(0.4, 1.9), 0, 0.1)
    face = skin * (1 - 0.75 * features[..., None])
    return {
        Material.SHIRT: cloth(shirt, pattern, 0.05),
        Material.SLEEVE: cloth(shirt, pattern, 0.05),
        Material.TROUSERS: cloth(trousers, 0, 0.13),
        Material.SHOES: cloth(dye((0, 0.3), (0.12, 0.4)), 0, 0.1),
        Material.SKIN: cloth(skin, 0, 0.025),
        Material.HEAD: face + hair[..., None] * (hair_colour - face),
        Material.PROP: cloth(np.array([120, 84, 56]), 0, 0.05),
    }


def _warmth(random: np.random.Generator, hair: np.ndarray) -> dict[Material, np.ndarray]:
    skin, coat, trousers = random.uniform([225, 150, 150], [250, 205, 195])
    levels = {
        Material.SHIRT: coat + 9 * mottle(random, 5),
        Material.SLEEVE: coat + 8 + 8 * mottle(random, 4),
        Material.TROUSERS: trousers + 9 * mottle(random, 4),
        Material.SHOES: 125 + 5 * mottle(random, 3),
        Material.SKIN: skin - 10 + 3 * mottle(random, 3),
        Material.HEAD: skin - 55 * hair,
        Material.PROP: 58 + 3 * mottle(random, 6),
    }
    return {material: level[..., None] for material, level in levels.items()}
