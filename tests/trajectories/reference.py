"""Flow and histograms written plainly, in float64, from their definitions."""

import cv2
import numpy as np
from scipy import ndimage


def gaussian(radius):
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / 4.5)
    return taps / taps.sum()


def separable(image, along_x, along_y):
    return ndimage.correlate1d(ndimage.correlate1d(image, along_x, 1, mode="nearest"), along_y, 0, mode="nearest")


def expansion(frame, level):
    scale = float(np.prod([np.sqrt(2)] * level, dtype=np.float32))
    sigma = (scale - 1) / 2
    taps = max(round(5 * sigma) | 1, 3)
    blurred = cv2.GaussianBlur(frame.astype(float), (taps, taps), sigma)
    image = cv2.resize(blurred, [round(side / scale) for side in frame.shape[::-1]])
    offsets, smooth = np.arange(-7, 8), gaussian(7)
    second, fourth = smooth @ offsets**2, smooth @ offsets**4
    slope, curve = offsets * smooth / second, (offsets**2 - second) * smooth / (fourth - second**2)
    pairs = (slope, smooth), (smooth, slope), (curve, smooth), (smooth, curve), (slope, slope)
    return np.array([separable(image, *pair) for pair in pairs])


def iterate(first, second, u, v):
    height, width = u.shape
    y, x = np.mgrid[:height, :width]
    inside = (x + u >= 0) & (x + u < width - 1) & (y + v >= 0) & (y + v < height - 1)
    moved = np.array([ndimage.map_coordinates(plane, [y + v, x + u], order=1) for plane in second])
    error_x, error_y = np.where(inside, first[:2] - moved[:2], first[:2]) / 2
    xx, yy, xy = np.where(inside, (first[2:] + moved[2:]) / 2, first[2:])
    xy = xy / 2
    edge = np.array([0.14, 0.14, 0.4472, 0.4472, 0.4472, 1])
    weight = np.prod([edge[np.minimum(distance, 5)] for distance in (x, y, width - 1 - x, height - 1 - y)], axis=0)
    xx, yy, xy, r_x, r_y = weight * [xx, yy, xy, error_x + xx * u + xy * v, error_y + xy * u + yy * v]
    planes = xx**2 + xy**2, yy**2 + xy**2, (xx + yy) * xy, xx * r_x + xy * r_y, xy * r_x + yy * r_y
    g_xx, g_yy, g_xy, t_x, t_y = (separable(plane, gaussian(5), gaussian(5)) for plane in planes)
    return np.array([g_yy * t_x - g_xy * t_y, g_xx * t_y - g_xy * t_x]) / (g_xx * g_yy - g_xy**2 + 0.001)


def flows(earlier, later, levels):
    """(2, height, width) for each level, finest first."""
    found = []
    for level in reversed(range(levels)):
        first, second = expansion(earlier, level), expansion(later, level)
        size = first.shape[:0:-1]
        flow = [cv2.resize(plane, size) * 2**0.5 for plane in found[0]] if found else np.zeros_like(first[:2])
        for _ in range(2):
            flow = iterate(first, second, *flow)
        found.insert(0, ndimage.median_filter(flow, (1, 5, 5), mode="nearest"))
    return found


def gradient(image):
    return [ndimage.correlate1d(image.astype(float), [-1, 0, 1], axis, mode="mirror") for axis in (1, 0)]


def histogram(field, point, still_bin):
    height, width = field[0].shape
    left, top = np.clip(np.rint(point).astype(int) - 16, 0, [width - 32, height - 32])
    cells = []
    for x, y in (left, top), (left, top + 16), (left + 16, top), (left + 16, top + 16):
        along_x, along_y = (plane[y : y + 16, x : x + 16].ravel() for plane in field)
        length, angle = np.hypot(along_x, along_y), np.arctan2(along_y, along_x) % (2 * np.pi) * 4 / np.pi
        still = (length <= 0.4) & still_bin
        length, below = length * ~still, angle.astype(int)
        cells += list(
            np.bincount(below % 8, length * (1 - angle % 1), 8) + np.bincount((below + 1) % 8, length * (angle % 1), 8)
        )
        cells += [still.sum()] * still_bin
    cells = np.array(cells) + 0.05
    return np.sqrt(cells / cells.sum())


def histograms(images, step_flows, points):
    """The 396 histogram columns of one track, from its level's 15 images, flows and old positions."""
    steps = []
    for image, flow, point in zip(images, step_flows, points, strict=True):
        fields = gradient(image), flow, gradient(flow[0]), gradient(flow[1])
        steps.append([histogram(field, point, index == 1) for index, field in enumerate(fields)])
    return np.concatenate([np.reshape(one, (3, 5, -1)).mean(axis=1).ravel() for one in zip(*steps, strict=True)])
