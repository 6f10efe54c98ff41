"""Draw rounded cones over a picture by casting a ray through each pixel that they may cover.

A part is a row of float32, with columns as below. In its own coordinates it is the cone
x² + y² = (r₀ + (r₁ − r₀) z / length)², 0 ≤ z ≤ length, with a ball at each end.
"""

import numpy as np

from jsrda.kernels import cached_kernel

TO_LOCAL = 0  # 9 numbers: the matrix from camera directions to the part's coordinates
EYE = 9  # 3: the camera in the part's coordinates
SHAPE = 12  # 3: length, r₀, r₁
OUTLINE = 15  # 5: both ends in pixels, and a radius in pixels that surely covers the part
MATERIAL = 20

_MISS = 1e9
_SUBPIXELS = ((-0.375, -0.125), (0.125, -0.375), (0.375, 0.125), (-0.125, 0.375))
_kernel = cached_kernel(error_model="numpy", fastmath={"contract", "arcp", "nsz"})


@_kernel
def _cast(parts: np.ndarray, part: int, right: float, down: float) -> tuple[float, float, float, float]:
    """The depth at which the ray (right, down, 1) meets a part, or _MISS, and that point in the part's coordinates."""
    dx = parts[part, TO_LOCAL] * right + parts[part, TO_LOCAL + 1] * down + parts[part, TO_LOCAL + 2]
    dy = parts[part, TO_LOCAL + 3] * right + parts[part, TO_LOCAL + 4] * down + parts[part, TO_LOCAL + 5]
    dz = parts[part, TO_LOCAL + 6] * right + parts[part, TO_LOCAL + 7] * down + parts[part, TO_LOCAL + 8]
    x, y, z = np.float64(parts[part, EYE]), np.float64(parts[part, EYE + 1]), np.float64(parts[part, EYE + 2])
    length, near, far = parts[part, SHAPE], parts[part, SHAPE + 1], parts[part, SHAPE + 2]
    square, cross, offset = dx * dx + dy * dy, x * dx + y * dy, x * x + y * y
    slope = (far - near) / length
    radius, growth = near + slope * z, slope * dz
    depth = _MISS
    a, b = square - growth * growth, cross - radius * growth
    discriminant = b * b - a * (offset - radius * radius)
    if discriminant > 0:
        root = (-b - np.sqrt(discriminant)) / a
        if 0 <= z + root * dz <= length:
            depth = root
    a = square + dz * dz
    for height, ball in ((z, near), (z - length, far)):
        b = cross + height * dz
        discriminant = b * b - a * (offset + height * height - ball * ball)
        if discriminant > 0:
            depth = min(depth, (-b - np.sqrt(discriminant)) / a)
    return depth, x + depth * dx, y + depth * dy, z + depth * dz


@_kernel
def draw_parts(
    picture: np.ndarray,
    parts: np.ndarray,
    textures: np.ndarray,
    light: np.ndarray,
    focal: float,
    left: float,
    top: float,
) -> None:
    """Draw onto RGB (H, W, 3), whose first pixel is at (left, top) from the optical axis.

    `light` is a direction in camera coordinates, scaled by its strength, then the ambient strength.
    """
    height, width = picture.shape[:2]
    size = textures.shape[1]
    depths = np.full((height, width), _MISS, np.float32)
    owners = np.full((height, width), -1, np.int16)
    for part in range(len(parts)):
        x0, y0 = parts[part, OUTLINE], parts[part, OUTLINE + 1]
        x1, y1, reach = parts[part, OUTLINE + 2], parts[part, OUTLINE + 3], parts[part, OUTLINE + 4]
        length, near, far = parts[part, SHAPE], parts[part, SHAPE + 1], parts[part, SHAPE + 2]
        texture = int(parts[part, MATERIAL])
        for row in range(max(0, int(min(y0, y1) - reach - top)), min(height, int(max(y0, y1) + reach - top) + 1)):
            # Only the stretch of the axis within reach of this row can cover it.
            first = x0 + (x1 - x0) * min(max((row + top - reach - y0) / (y1 - y0 + 1e-9), 0.0), 1.0) - left
            last = x0 + (x1 - x0) * min(max((row + top + reach - y0) / (y1 - y0 + 1e-9), 0.0), 1.0) - left
            for column in range(max(0, int(min(first, last) - reach)), min(width, int(max(first, last) + reach) + 1)):
                depth, x, y, z = _cast(parts, part, (column + left) / focal, (row + top) / focal)
                if depth >= depths[row, column]:
                    continue
                depths[row, column], owners[row, column] = depth, part
                beyond = z - min(max(z, 0.0), length)
                norm, lit = 0.0, 0.0
                for axis in range(3):
                    at = TO_LOCAL + axis
                    normal = parts[part, at] * x + parts[part, at + 3] * y + parts[part, at + 6] * beyond
                    norm += normal * normal
                    lit += normal * light[axis]
                shade = light[3] + max(lit, 0.0) / np.sqrt(norm + 1e-12)
                # A stand-in for the angle from the front, from −2 to 2, that needs no arctangent.
                angle = np.copysign(1 - y / (abs(x) + abs(y) + 1e-9), x)
                around = min(int((angle + 2) / 4 * size), size - 1)
                along = min(max(int((z + near) / (length + near + far) * size), 0), size - 1)
                for channel in range(3):
                    picture[row, column, channel] = min(textures[texture, along, around, channel] * shade, 255.0)
    # Smooth the outlines, which would otherwise move in whole pixels.
    sharp = picture.copy()
    for row in range(1, height - 1):
        for column in range(1, width - 1):
            owner = owners[row, column]
            if owners[row - 1, column] == owners[row + 1, column] == owners[row, column - 1] == owners[row, column + 1]:
                continue
            front = back = (row, column)
            for other in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                if owners[other] != owner:
                    front = other if depths[other] < depths[front] else front
                    back = other if depths[other] > depths[back] else back
            if depths[back] - depths[front] < 0.05:
                continue  # a joint, not an outline
            cover = 0.0
            for right, down in _SUBPIXELS:
                depth = _cast(
                    parts, np.int64(owners[front]), (column + left + right) / focal, (row + top + down) / focal
                )[0]
                cover += 0.25 * (depth < _MISS)
            for channel in range(3):
                inner, outer = sharp[front[0], front[1], channel], sharp[back[0], back[1], channel]
                picture[row, column, channel] = cover * inner + (1 - cover) * outer + 0.5


@_kernel
def draw_shadows(picture: np.ndarray, shadows: np.ndarray) -> None:
    """Darken soft ellipses (n, 5): centre, half-axes and strength."""
    height, width = picture.shape[:2]
    for index in range(len(shadows)):
        x, y, across, down = shadows[index, 0], shadows[index, 1], shadows[index, 2], shadows[index, 3]
        for row in range(max(0, int(y - down)), min(height, int(y + down) + 1)):
            for column in range(max(0, int(x - across)), min(width, int(x + across) + 1)):
                inside = max(1 - ((column - x) / across) ** 2 - ((row - y) / down) ** 2, 0.0)
                kept = int(256 - 256 * shadows[index, 4] * inside * inside)
                for channel in range(3):
                    picture[row, column, channel] = (picture[row, column, channel] * kept) >> 8
