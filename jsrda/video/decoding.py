"""FFmpeg's decoders, set to stop at damage, and their frames as upright arrays."""

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer, Type
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from jsrda.video.source import MAX_PIXELS

# By default a decoder hides damage by patching the picture from its neighbours.
DECODER_OPTIONS = {"err_detect": "crccheck+explode", "max_pixels": str(2 * MAX_PIXELS)}
_LUMINANCE_FIRST = ("yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p", "nv12")  # in 8 bits


class Converter:
    """Converts frames to arrays of the first frame's size, depth and orientation, with one reused scaler.

    `aspect` is a stored pixel's width over its height. Rows are resampled to make it 1, before any rotation.
    With a `grey_size`, the upright (width, height), it gives the luminance at that size, which is much quicker.
    """

    def __init__(self, first: av.VideoFrame, aspect: float = 1, grey_size: tuple[int, int] | None = None) -> None:
        self._scaler = VideoReformatter()
        self._width, self._height = max(1, round(first.width * aspect)), first.height
        self._format = _array_format(first.format)
        self._transpose, self._row_step, self._column_step = _orientation(first)
        self._interpolation, self._reduces = Interpolation.BICUBIC, bool(grey_size)
        if grey_size:
            self._width, self._height = grey_size[::-1] if self._transpose else grey_size
            self._format, self._interpolation = "gray", Interpolation.AREA

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        if self._reduces and frame.format.name in _LUMINANCE_FIRST and frame.planes[0].line_size > 0:  # top down
            picture = _reduced_luminance(frame, self._width, self._height)
        else:
            picture = self._scaler.reformat(
                frame, self._width, self._height, self._format, interpolation=self._interpolation, threads=1
            ).to_ndarray()
        if self._transpose:
            picture = picture.swapaxes(0, 1)
        return picture[:: self._row_step, :: self._column_step]


def _reduced_luminance(frame: av.VideoFrame, width: int, height: int) -> np.ndarray:
    """By halving, then interpolating. FFmpeg's scaler would take as long as decoding a quiet scene."""
    plane = frame.planes[0]
    picture = np.ndarray((frame.height, frame.width), np.uint8, plane, strides=(plane.line_size, 1))  # type: ignore[arg-type]
    while picture.shape[1] >= 2 * width or picture.shape[0] >= 2 * height:
        rows, columns = (
            side // 2 if side >= 2 * least else side for side, least in zip(picture.shape, (height, width), strict=True)
        )
        picture = cv2.resize(picture, (columns, rows), interpolation=cv2.INTER_AREA)
    picture = cv2.resize(picture, (width, height))
    is_full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    return picture if is_full_range else cv2.addWeighted(picture, 255 / 219, picture, 0, -16 * 255 / 219)


def _array_format(stored: av.VideoFormat) -> str:
    """Sensor data keeps its depth. Colour of 10 or 12 bits is already graded for display, so it does not."""
    bits = stored.components[0].bits
    if stored.name.startswith(("gray", "ya")):
        return "gray" if bits <= 8 else "gray16le" if bits <= 16 else "grayf32le"
    if bits >= 16:
        return "bgr48le" if stored.is_rgb else "gray16le"
    return "bgr24"


def _orientation(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to transpose, then the row and column steps, from the display matrix (which also carries EXIF's)."""
    # `frame.side_data` would tie the frame into a reference cycle, which only the garbage collector frees.
    matrix = SideDataContainer(frame).get(Type.DISPLAYMATRIX)  # type: ignore[call-arg]
    if matrix is None:
        return False, 1, 1
    # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    transpose = abs(b) > abs(a)
    down, right = (b, c) if transpose else (d, a)
    return transpose, -1 if down < 0 else 1, -1 if right < 0 else 1
