"""Text in any script, drawn into pixels."""

import logging
from contextlib import suppress
from functools import cache, lru_cache

import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import RendererAgg

from jsrda.report.plot_style import shortened
from jsrda.report.table_layout import character_code

log = logging.getLogger(__name__)

Colour = tuple[int, int, int]
LINE = 1.6  # a line's height in font sizes, with room for the marks above and below the letters of some scripts
_BASELINE = 1.15
_OWN_FAMILY = "DejaVu Sans"  # it comes with matplotlib
_LONGEST = 120  # characters


def write(
    picture: np.ndarray, text: str, left: int, top: int, size: int, colour: Colour, room: int | None = None
) -> int:
    """Draw a line into an RGB picture, made smaller or shorter to fit `room` pixels. Returns where it ends."""
    ink = ink_of(text, size, min(room or picture.shape[1], picture.shape[1] - left))
    area = picture[top : top + len(ink), left : left + ink.shape[1]]
    area[:] = np.rint(area + ink[: len(area), : area.shape[1], None] * (np.array(colour, np.float32) - area))
    return left + int(ink.shape[1])


@lru_cache(maxsize=256)
def ink_of(text: str, size: int, room: int = 1 << 14) -> np.ndarray:
    """(height of a line, width): how much of each pixel the letters cover."""
    text, smaller = shortened(text, _LONGEST), size
    while (ink := _rendered(text, smaller, size)).shape[1] > room and len(text) > 2:
        if smaller > 0.7 * size:
            smaller -= 1
        else:
            text = shortened(text, max(2, min(len(text) - 1, len(text) * room // ink.shape[1])))
    return ink


def _rendered(text: str, size: int, line_size: int) -> np.ndarray:
    families = dict.fromkeys([_OWN_FAMILY, *filter(None, map(_family_with, text))])
    text = "".join(char if _family_with(char) else character_code(char) for char in text)
    font = _plain([*families], size)
    width = RendererAgg(1, 1, 72).get_text_width_height_descent(text, font, ismath=False)[0]
    renderer = RendererAgg(int(width) + 3, round(LINE * line_size), 72)
    renderer.draw_text(renderer.new_gc(), 1, round(_BASELINE * line_size), text, font, 0)
    return np.asarray(renderer.buffer_rgba())[..., 3] / np.float32(255)


def _plain(families: list[str], size: int = 10) -> font_manager.FontProperties:
    """Whatever the user's matplotlibrc says."""
    return font_manager.FontProperties(family=families, style="normal", weight="normal", stretch="normal", size=size)


@cache
def _family_with(char: str) -> str | None:
    """The name of a font that has this character: matplotlib's own, or else one of the system's."""
    own = font_manager.findfont(_plain([_OWN_FAMILY]))
    if font_manager.get_font(own).get_char_index(ord(char)):
        return _OWN_FAMILY
    for file in _system_fonts():
        with suppress(OSError, RuntimeError):  # unreadable, or only bitmaps
            if (font := font_manager.get_font(file)).get_char_index(ord(char)):
                return _registered(file, font.family_name)
    _warn_of_missing_font()
    return None


@cache
def _system_fonts() -> list[str]:
    """Plain ones first. matplotlib's own list lacks those that were installed since it first ran."""
    files = (file for file in font_manager.findSystemFonts() if "lastresort" not in file.lower())  # it has only boxes
    return sorted(files, key=lambda file: ("Regular" not in file, "Sans" not in file, len(file), file))


@cache
def _registered(file: str, family: str) -> str:
    font_manager.fontManager.addfont(file)
    return family


@cache
def _warn_of_missing_font() -> None:
    log.warning(
        "no installed font has some letters of a name, so their codes are shown; install one, such as Noto Sans"
    )
