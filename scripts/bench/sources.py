"""The series encoder beside aeon's, on real skeletons, and the network beside a plain transformers loop."""

import os
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from jsrda.encoding import Series
from jsrda.encoding.convolutions import resampled
from jsrda.features.network.settings import NetworkSettings
from jsrda.features.network.viewer import Viewer
from jsrda.features.network.weights import pinned
from jsrda.video import open_video
from scripts.bench.measure import Comparison, cost

STEPS = 32
MEAN, DEVIATION = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32)


def run() -> Iterator[Comparison]:
    data = Path(os.environ["JSRDA_TEST_DATA"])
    yield from compare_series(data / "nucla-skeletons/skeletons.npz")
    if find_spec("transformers"):
        yield from compare_networks(data / "timing/vtest320.avi")


def compare_series(path: Path) -> Iterator[Comparison]:
    """Each gets the same joints at the same 32 steps, makes about 10,000 values, and is judged by the same ridge."""
    from aeon.transformations.collection.convolution_based import MiniRocket, MultiRocket

    with np.load(path) as file:
        names = [name for name in file.files if not name.endswith("v03")]
        joints = [np.nan_to_num(file[name] - file[name][:, :1]).reshape(-1, 60) for name in names]
    series = np.array([resampled(rows, np.linspace(0, 1, len(rows), dtype=np.float32), STEPS) for rows in joints])
    labels, trains = np.array([name[:3] for name in names]), np.array([int(name[5:7]) % 2 == 1 for name in names])

    def encode(encoder: Any, clips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return encoder.fit_transform(clips[trains]), encoder.transform(clips[~trains])

    def accuracy(train: np.ndarray, test: np.ndarray) -> float:
        ridge = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-3, 5, 9)))
        return 100 * ridge.fit(train, labels[trains]).score(test, labels[~trains])

    ours = partial(encode, Series(kernels=2500, steps=STEPS), np.ascontiguousarray(series.transpose(0, 2, 1)))
    for encoder in MiniRocket(10_000, random_state=0), MultiRocket(1260, random_state=0):
        peer = partial(encode, encoder, series)
        vectors, others = ours(), peer()
        work = f"Series: {len(series)} × 60 × {STEPS}, {vectors[0].shape[1]:,} values"
        note = (
            f"accuracy {accuracy(*vectors):.1f}, the peer's {accuracy(*others):.1f} from {others[0].shape[1]:,} values"
        )
        yield Comparison(work, f"aeon's {type(encoder).__name__}", cost(ours), cost(peer), note)


def compare_networks(path: Path) -> Iterator[Comparison]:
    """The same square frames, so the rows of patches that a wide frame does without are not counted."""
    import cv2
    import torch
    from transformers import XCLIPModel

    from jsrda.features.network.footage import Sample

    weights = pinned(NetworkSettings())
    viewer = Viewer(weights, weights.architecture(), colour=True, square=True)
    side, count = viewer.sampling.side, viewer.sampling.frames
    frames = np.array([cv2.resize(frame.pixels[..., ::-1], (side, side)) for frame in open_video(path).pictures()])
    clips = frames[: 4 * count].reshape(4, count, side, side, 3)
    viewer.rows(Sample(clips[0], np.zeros(count)))

    def ours() -> np.ndarray:
        return np.array([viewer.rows(Sample(clip, np.zeros(count)))[:, 1:] for clip in clips], float)

    def plain(tower: Any) -> np.ndarray:
        scaled = (clips / np.float32(255) - MEAN) / DEVIATION
        with torch.inference_mode():
            given = torch.from_numpy(scaled).permute(0, 1, 4, 2, 3).to(tower.dtype)
            return np.array([tower(pixel_values=clip).pooler_output.float().numpy() for clip in given])

    torch.set_num_threads(1)
    for precision in torch.float32, torch.bfloat16:
        tower = XCLIPModel.from_pretrained(
            weights.model, revision=weights.revision, dtype=precision
        ).vision_model.eval()
        expected = plain(tower).ravel()
        found = ours()[..., : tower.config.hidden_size].ravel()
        note = f"cosine similarity {found @ expected / np.linalg.norm(found) / np.linalg.norm(expected):.4f}"
        peer = f"transformers in {str(precision).removeprefix('torch.')}"
        yield Comparison(f"Network: 4 clips of {count} frames", peer, cost(ours), cost(partial(plain, tower)), note)
