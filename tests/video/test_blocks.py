import numpy as np
import pytest

from jsrda.video import Damaged, blocks, open_video, stills
from tests.video.footage import save_frames, scene


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("kind", ["stack", "folder"])
def test_blocks_hold_the_pictures_up_to_the_damage(tmp_path, monkeypatch, kind, colour):
    frames = scene(20, 32, 24)
    frames = np.stack([frames, frames // 2, 255 - frames], axis=3) if colour else frames
    for module in (blocks, stills):
        monkeypatch.setattr(module, "BLOCK_BYTES", 7 * frames[0].nbytes)
    np.save(tmp_path / "a.npy", frames)
    path = tmp_path / "a.npy" if kind == "stack" else save_frames(tmp_path / "frames", frames, ".png")
    last = path if kind == "stack" else path / "frame19.png"
    last.write_bytes(last.read_bytes()[:-30])
    found = []
    with pytest.raises(Damaged, match="truncated"):
        found.extend(open_video(path, 2, fps=10).picture_blocks())
    assert [len(block.times) for block in found] == [7, 7, 3]
    expected = zip(*open_video(path, 2, 18, fps=10).pictures(), strict=True)
    for parts, whole in zip(zip(*found, strict=True), expected, strict=True):
        assert np.array_equal(np.concatenate(parts), whole)
