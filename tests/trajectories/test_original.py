"""Agreement with the original program's output on its sample clip. Run with -s to see the figures."""

import numpy as np
import pytest

from jsrda.trajectories import set_relative_time
from jsrda.video import open_video
from tests.trajectories.scenes import agreement, extract


@pytest.mark.parametrize(
    ("name", "camera", "same_homographies", "tolerance", "least_share", "largest_error"),
    [
        ("fixed-camera", "fixed", False, 0.01, 0.99, 1e-3),
        ("flow-matches", "moving", True, 0.01, 0.99, 1e-3),
        ("published", "moving", False, 0.5, 0.95, 0.02),
        ("published", "auto", False, 0.5, 0.95, 0.1),
    ],
)
def test_agreement(real_data, name, camera, same_homographies, tolerance, least_share, largest_error):
    original = np.load(real_data / "idt" / f"{name}.npz")
    frames = list(open_video(real_data / "idt" / "person01_boxing_d1_uncomp.avi").frames())
    rows, _ = extract(frames, homographies=original["homographies"] if same_homographies else None, camera=camera)
    set_relative_time(rows, len(frames))
    share, errors = agreement(original["features"], rows, tolerance)
    print(f"\n{name}, {camera}: {len(rows)} tracks, {share:.2%} matched, worst median error {max(errors.values()):.1e}")
    assert share >= least_share and max(errors.values()) < largest_error
    assert len(rows) == pytest.approx(len(original["features"]), rel=0.05)
    if name == "fixed-camera":
        assert np.median(abs(rows[:500, :7] - original["features"][:500, :7]).max(axis=1)) < 0.01, "same order"
