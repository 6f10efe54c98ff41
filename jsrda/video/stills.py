"""Footage kept as pictures: frame folders, .npy stacks and multi-page TIFF files."""

from collections.abc import Iterator
from math import prod
from pathlib import Path

import av
import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import TIFF_SUFFIXES, TiffPage, frame_files, tiff_pages
from jsrda.video.decoding import DECODER_OPTIONS, Converter
from jsrda.video.source import (
    BLOCK_BYTES,
    Damaged,
    PictureBlock,
    TimedFrame,
    check_file,
    check_range,
    check_size,
    naming_errors,
)

_DECODERS = {b"\xff\xd8": "mjpeg", b"\x89P": "png", b"BM": "bmp", b"P2": "pgm", b"P5": "pgm", b"P6": "ppm"}


class Stills:
    """Pictures that can be read in any order. `truncation` says why more than `count` of them cannot be."""

    states_rate = anamorphic = False

    def __init__(self, path: Path, fps: float, count: int, truncation: str | None = None) -> None:
        self._path, self.fps, self.count, self._truncation = path, float(fps), count, truncation

    def spans(self, start: int, end: int | None) -> Iterator[tuple[float, float]]:
        yield from map(self._span, self._positions(start, end))
        self._check_end(end)

    def pictures(self, start: int, end: int | None) -> Iterator[TimedFrame]:
        expected = damage = None
        positions = self._positions(start, end)
        for position in positions:
            try:
                picture = self._read(position, positions.stop)
            except Damaged as error:
                damage = damage or str(error)
                continue
            kind = f"{picture.shape[1]}×{picture.shape[0]} {picture.dtype.name}"
            expected = expected or kind
            if kind != expected:
                raise InputError(f"{self._path}: {self._name(position)} is {kind}, but earlier frames are {expected}")
            yield TimedFrame(picture, *self._span(position))
        if damage:
            raise Damaged(damage)
        self._check_end(end)

    def _positions(self, start: int, end: int | None) -> range:
        if not self._truncation:
            check_range(self._path, start, end, self.count)
        return range(start, self.count if end is None else min(end + 1, self.count))

    def _check_end(self, end: int | None) -> None:
        if self._truncation and (end is None or end >= self.count):
            raise Damaged(f"{self._truncation}; the damage starts at frame {self.count}")

    def _span(self, position: int) -> tuple[float, float]:
        return position / self.fps, 1 / self.fps

    def _name(self, position: int) -> str:
        return f"frame {position}"

    def _read(self, position: int, stop: int) -> np.ndarray:
        """One picture, in a pass that ends before `stop`."""
        raise NotImplementedError


class FrameFolder(Stills):
    def __init__(self, path: Path, fps: float) -> None:
        self._files = frame_files(path)
        super().__init__(path, fps, len(self._files))

    def _name(self, position: int) -> str:
        return self._files[position].name

    def _read(self, position: int, stop: int) -> np.ndarray:
        return _read_frame(self._files[position])


class ArrayStack(Stills):
    """A .npy file of shape (frames, H, W) or (frames, H, W, channels)."""

    def __init__(self, path: Path, fps: float) -> None:
        array, truncation = map_array(path)
        if array.ndim not in (3, 4) or array.shape[2] <= 4:
            raise InputError(f"{path}: expected an array of shape (frames, height, width), not {array.shape}")
        check_size(path, array.shape[2], array.shape[1])
        super().__init__(path, fps, len(array), truncation)
        self._block_length = max(1, BLOCK_BYTES // max(1, array[:1].nbytes))

    def blocks(self, start: int, end: int | None) -> Iterator[PictureBlock]:
        positions = self._positions(start, end)
        for first in positions[:: self._block_length]:
            stop = min(first + self._block_length, positions.stop)
            pixels = _as_pictures(self._path, map_array(self._path)[0][first:stop])
            yield PictureBlock(pixels, np.arange(first, stop) / self.fps, np.full(len(pixels), 1 / self.fps))
        self._check_end(end)

    def _read(self, position: int, stop: int) -> np.ndarray:
        # Mapping the file anew for each frame lets go of the pages already read.
        return _from_array(self._path, map_array(self._path)[0][position])


class TiffStack(Stills):
    def __init__(self, path: Path, fps: float) -> None:
        pages, truncation = _list_pages(path)
        for position, page in enumerate(pages):
            _check_page(path, page)
            if page != pages[0]:
                raise InputError(f"{path}: page {position} is {page.width}×{page.height}, unlike the first")
        super().__init__(path, fps, len(pages), truncation)
        self._batch: dict[int, np.ndarray] = {}
        self._batch_size = 1

    def _read(self, position: int, stop: int) -> np.ndarray:
        # Each call to OpenCV walks the pages from the first, so read as many at once as fit in 64 MB.
        if position not in self._batch:
            pages = _read_tiff(self._path, position, min(position + self._batch_size, stop))
            self._batch, self._batch_size = dict(enumerate(pages, position)), max(1, (64 << 20) // pages[0].nbytes)
        return self._batch.pop(position)


def _read_frame(path: Path) -> np.ndarray:
    with naming_errors(path):
        if path.is_file() and path.stat().st_size == 0:
            raise Damaged(f"{path}: the file is empty")
        check_file(path)
        if path.suffix.lower() == ".npy":
            array, truncation = map_array(path)
            if truncation:
                raise Damaged(truncation)
            return _from_array(path, array)
        if path.suffix.lower() in TIFF_SUFFIXES:
            _check_page(path, _list_pages(path)[0][0])
            return _read_tiff(path, 0, 1)[0]
        return _decode_image(path)


def _decode_image(path: Path) -> np.ndarray:
    data = path.read_bytes()
    codec = _DECODERS.get(data[:2])
    if codec is None:
        raise Damaged(f"{path}: not a JPEG, PNG, BMP, PGM or PPM image")
    unfinished_jpeg = codec == "mjpeg" and b"\xff\xd9" not in data[data.rfind(b"\xff\xda") :]
    if unfinished_jpeg or (codec == "png" and b"IEND" not in data):
        raise Damaged(f"{path}: the file is truncated")
    decoder = av.CodecContext.create(codec, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.thread_count, decoder.options = 1, dict(DECODER_OPTIONS)
    try:
        frames = decoder.decode(av.Packet(data)) or decoder.decode(None)
    except av.FFmpegError:
        try:
            check_size(path, decoder.width, decoder.height)
        except InputError as error:  # which cannot tell a huge frame from a broken header
            raise Damaged(str(error)) from None
        raise
    if not frames or frames[0].is_corrupt:
        raise Damaged(f"{path}: the file is corrupt")
    check_size(path, frames[0].width, frames[0].height)
    return Converter(frames[0])(frames[0])


def _list_pages(path: Path) -> tuple[list[TiffPage], str | None]:
    """The pages of a TIFF file, at least one, and the damage at which their chain breaks."""
    pages: list[TiffPage] = []
    damage = None
    try:
        pages.extend(tiff_pages(path))
    except InputError as error:
        damage = str(error)
    if not pages:
        raise Damaged(damage or f"{path}: it holds no frames")
    return pages, damage


def _check_page(path: Path, page: TiffPage) -> None:
    check_size(path, page.width, page.height)
    if page.planar_colour:  # OpenCV scrambles these, without an error, if they have more than 8 bits
        raise InputError(f"{path}: the colours are stored in separate planes; save the TIFF interleaved, or as grey")


def _read_tiff(path: Path, start: int, stop: int) -> list[np.ndarray]:
    """Pages of a TIFF file: at least one, and none after damage.

    They go through OpenCV because FFmpeg reads neither later pages nor every sample type.
    """
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        with naming_errors(path):
            _, pages = cv2.imdecodemulti(np.memmap(path, mode="r"), cv2.IMREAD_UNCHANGED, range=(start, stop))
    finally:
        cv2.utils.logging.setLogLevel(level)
    if not pages and stop - start > 1:  # one bad page loses all that were read with it
        return _read_tiff(path, start, (start + stop) // 2)
    if not pages:
        raise Damaged(f"{path}: page {start} is truncated, corrupt or of an unsupported kind")
    return [page if page.ndim == 2 else page[..., :3] if page.shape[2] > 2 else page[..., 0] for page in pages]


def map_array(path: Path) -> tuple[np.ndarray, str | None]:
    """The array in a .npy file, as far along its first axis as it is whole, and the damage if that is not all."""
    with naming_errors(path), path.open("rb") as file:
        try:
            old = np.lib.format.read_magic(file) == (1, 0)
            read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
            shape, by_columns, dtype = read_header(file)
        except ValueError as error:
            raise Damaged(f"{path}: the file is truncated or not an array of numbers ({error})") from None
        if dtype.kind not in "buif":
            raise InputError(f"{path}: expected real numbers, not {dtype}")
        stored, truncation = (path.stat().st_size - file.tell()) // dtype.itemsize, None
        if stored < prod(shape):
            truncation = f"{path}: the file is truncated"
            if by_columns or stored < prod(shape[1:]):
                raise Damaged(truncation)
            shape = (stored // prod(shape[1:]), *shape[1:])
        return np.memmap(file, dtype, "r", file.tell(), shape, "F" if by_columns else "C"), truncation


def _from_array(path: Path, array: np.ndarray) -> np.ndarray:
    """A grey, RGB or RGBA array as a picture."""
    return _as_pictures(path, array[None])[0]


def _as_pictures(path: Path, arrays: np.ndarray) -> np.ndarray:
    shape = arrays.shape[1:]
    if arrays.size == 0 or not (len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))):
        raise InputError(f"{path}: a frame is (height, width) or (height, width, 3), not {shape}")
    check_size(path, shape[1], shape[0])
    if len(shape) == 3:
        arrays = arrays[..., 0] if shape[2] == 1 else arrays[..., 2::-1]
    return np.array(arrays, order="C")
