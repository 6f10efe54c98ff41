"""The 436 numbers that describe one trajectory, in the order of the original program's output."""

from typing import Literal

Descriptor = Literal["shape", "hog", "hof", "mbhx", "mbhy"]

FRAME, MEAN_X, MEAN_Y, SPREAD_X, SPREAD_Y, LENGTH, SCALE, RELATIVE_X, RELATIVE_Y, RELATIVE_TIME = range(10)
DESCRIPTORS: dict[Descriptor, slice] = {
    "shape": slice(10, 40),
    "hog": slice(40, 136),
    "hof": slice(136, 244),
    "mbhx": slice(244, 340),
    "mbhy": slice(340, 436),
}
COLUMNS = 436
