"""A long file is read in pieces, and waits on disk."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.errors import InputError
from jsrda.features.arrays import Arrays
from jsrda.features.per_frame import array_source, spooled

FRAMES = np.random.default_rng(0).normal(size=(50, 2, 3)).astype(np.float32)
ends = st.none() | st.integers(-60, 60)


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(array_source, "PIECE_VALUES", 42)
    monkeypatch.setattr(spooled, "HELD_BYTES", 100)


@given(st.integers(1, 50), ends, ends)
def test_slices_are_those_of_the_array(blocks, start, stop):
    on_disk = spooled.SpooledFrames(np.array_split(FRAMES, blocks))
    np.testing.assert_array_equal(on_disk[start:stop], FRAMES[start:stop], strict=True)


@pytest.mark.parametrize("time_axis", [0, 2])
@pytest.mark.parametrize("kind", [">f2", "f8"])
def test_pieces_join_into_the_file(small_pieces, tmp_path, time_axis, kind):
    np.save(file := tmp_path / "long.npy", np.moveaxis(FRAMES, 0, time_axis).astype(kind))
    found = Arrays({"surveyed": {"time_axis": time_axis}}).measure(file, None)
    assert isinstance(found.values, spooled.SpooledFrames)
    assert (found.form, len(found.times)) == (6, 51)
    np.testing.assert_array_equal(found.values[:], FRAMES.astype(kind).reshape(50, 6))


def test_bad_frames_are_counted_over_all_pieces(small_pieces, tmp_path):
    frames = FRAMES.copy()
    frames[[23, 48], 0, 1] = np.nan
    np.save(file := tmp_path / "long.npy", frames)
    with pytest.raises(InputError, match="in 2 of its frames, from frame 23;"):
        Arrays({}).measure(file, None)
