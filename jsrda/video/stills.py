"""Footage kept as pictures: frame folders, .npy stacks and multi-page TIFF files."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import TIFF_SUFFIXES, TiffPage, frame_files, tiff_pages
from jsrda.video.decoding import DECODER_OPTIONS, Converter
from jsrda.video.source import DEFAULT_FPS, check_file, check_range, check_size, reading

_DECODERS = {b"\xff\xd8": "mjpeg", b"\x89P": "png", b"BM": "bmp", b"P2": "pgm", b"P5": "pgm", b"P6": "ppm"}


class _Stills:
    """Pictures that can be read in any order."""

    fps = DEFAULT_FPS

    def __init__(self, path: Path, count: int) -> None:
        self._path, self._count = path, count

    def count(self) -> int:
        return self._count

    def pictures(self, start: int, end: int | None) -> Iterator[np.ndarray]:
        check_range(self._path, start, end, self._count)
        expected = None
        for position, picture in enumerate(self._read(start, self._count if end is None else end + 1), start):
            kind = f"{picture.shape[1]}×{picture.shape[0]} {picture.dtype.name}"
            expected = expected or kind
            if kind != expected:
                raise InputError(f"{self._path}: {self._name(position)} is {kind}, but earlier frames are {expected}")
            yield picture

    def _name(self, position: int) -> str:
        return f"frame {position}"

    def _read(self, start: int, stop: int) -> Iterator[np.ndarray]:
        raise NotImplementedError


class FrameFolder(_Stills):
    def __init__(self, path: Path) -> None:
        self._files = frame_files(path)
        super().__init__(path, len(self._files))

    def _name(self, position: int) -> str:
        return self._files[position].name

    def _read(self, start: int, stop: int) -> Iterator[np.ndarray]:
        return map(_read_frame, self._files[start:stop])


class ArrayStack(_Stills):
    """A .npy file of shape (frames, H, W) or (frames, H, W, channels)."""

    def __init__(self, path: Path) -> None:
        shape = _map_array(path).shape
        if len(shape) not in (3, 4) or shape[2] <= 4:
            raise InputError(f"{path}: expected an array of shape (frames, height, width), not {shape}")
        check_size(path, shape[2], shape[1])
        super().__init__(path, shape[0])

    def _read(self, start: int, stop: int) -> Iterator[np.ndarray]:
        # Mapping the file anew for each frame lets go of the pages already read.
        return (_from_array(self._path, _map_array(self._path)[position]) for position in range(start, stop))


class TiffStack(_Stills):
    def __init__(self, path: Path) -> None:
        pages = list(tiff_pages(path))
        for position, page in enumerate(pages):
            _check_page(path, page)
            if page != pages[0]:
                raise InputError(f"{path}: page {position} is {page.width}×{page.height}, unlike the first")
        super().__init__(path, len(pages))

    def _read(self, start: int, stop: int) -> Iterator[np.ndarray]:
        # Each call walks the pages from the first, so read as many at once as fit in 64 MB.
        batch = 1
        while start < stop:
            pages = _read_tiff(self._path, start, min(start + batch, stop))
            yield from pages
            start, batch = start + len(pages), max(1, (64 << 20) // pages[0].nbytes)


def _read_frame(path: Path) -> np.ndarray:
    with reading(path):
        check_file(path)
        if path.suffix.lower() == ".npy":
            return _from_array(path, _map_array(path))
        if path.suffix.lower() in TIFF_SUFFIXES:
            _check_page(path, next(tiff_pages(path), TiffPage(0, 0, False)))
            return _read_tiff(path, 0, 1)[0]
        data = path.read_bytes()
        codec = _DECODERS.get(data[:2])
        if codec is None:
            raise InputError(f"{path}: not a JPEG, PNG, BMP, PGM or PPM image")
        unfinished_jpeg = codec == "mjpeg" and b"\xff\xd9" not in data[data.rfind(b"\xff\xda") :]
        if unfinished_jpeg or (codec == "png" and b"IEND" not in data):
            raise InputError(f"{path}: the file is truncated")
        decoder = av.CodecContext.create(codec, "r")
        assert isinstance(decoder, av.VideoCodecContext)
        decoder.thread_count, decoder.options = 1, dict(DECODER_OPTIONS)
        try:
            frames = decoder.decode(av.Packet(data)) or decoder.decode(None)
        except av.FFmpegError:
            check_size(path, decoder.width, decoder.height)
            raise
        if not frames or frames[0].is_corrupt:
            raise InputError(f"{path}: the file is corrupt")
        check_size(path, frames[0].width, frames[0].height)
        return Converter(frames[0])(frames[0])


def _check_page(path: Path, page: TiffPage) -> None:
    check_size(path, page.width, page.height)
    if page.planar_colour:  # OpenCV scrambles these, without an error, if they have more than 8 bits
        raise InputError(f"{path}: the colours are stored in separate planes; save the TIFF interleaved, or as grey")


def _read_tiff(path: Path, start: int, stop: int) -> list[np.ndarray]:
    """Pages of a TIFF file, through OpenCV because FFmpeg reads neither later pages nor every sample type."""
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        with reading(path):
            _, pages = cv2.imdecodemulti(np.memmap(path, mode="r"), cv2.IMREAD_UNCHANGED, range=(start, stop))
    finally:
        cv2.utils.logging.setLogLevel(level)
    if len(pages) < stop - start:
        raise InputError(f"{path}: page {start + len(pages)} is truncated, corrupt or of an unsupported kind")
    return [page if page.ndim == 2 else page[..., :3] if page.shape[2] > 2 else page[..., 0] for page in pages]


def _map_array(path: Path) -> np.ndarray:
    with reading(path):
        try:
            array = np.lib.format.open_memmap(path, mode="r")
        except ValueError as error:
            raise InputError(f"{path}: the file is truncated or not an array of numbers ({error})") from None
    if array.dtype.kind not in "buif":
        raise InputError(f"{path}: expected real numbers, not {array.dtype}")
    return array


def _from_array(path: Path, array: np.ndarray) -> np.ndarray:
    """A grey, RGB or RGBA array as a picture."""
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))):
        raise InputError(f"{path}: a frame is (height, width) or (height, width, 3), not {array.shape}")
    check_size(path, array.shape[1], array.shape[0])
    if array.ndim == 3:
        array = array[..., 0] if array.shape[2] == 1 else array[..., 2::-1]
    return np.array(array, order="C")
