"""How a model does on copies of real clips as other cameras would have recorded them, as Markdown on standard output.

Usage: python -m scripts.other_cameras IXMAS_SUBSET
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

import jsrda
from jsrda.datasets import DatasetSettings, load_dataset

TESTED = ("alba", "daniel", "julien")


@dataclass(frozen=True)
class Camera:
    fps: int = 25
    zoom: float = 1  # more pixels on the same scene
    margin: float = 0  # more scene on each side, in frame widths and heights
    noise: float = 0  # standard deviation in grey levels
    hot_spot: float = 0  # °C of a small object in a 16-bit scene of 20-33 °C

    def record(self, clip: Path, folder: Path) -> Path:
        """A lossless copy of a clip of 25 frames a second."""
        pictures = np.array([*self._pictures(clip)])
        folder.mkdir(parents=True, exist_ok=True)
        if self.hot_spot:
            centikelvin = pictures * 1300 / 255 + 29315
            side = round(np.sqrt(0.008 * pictures[0].size))
            centikelvin[:, 3 : 3 + side, 3 : 3 + side] = 27315 + 100 * self.hot_spot
            np.save(path := folder / f"{clip.stem}.npy", centikelvin.astype(np.uint16))
            return path
        with av.open(str(path := folder / f"{clip.stem}.mkv"), "w") as video:
            stream = video.add_stream("ffv1", self.fps)
            encoder = stream.codec_context
            encoder.height, encoder.width, encoder.pix_fmt = *pictures.shape[1:], "gray"
            for picture in pictures.clip(0, 255).round().astype(np.uint8):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
            video.mux(stream.encode())
        return path

    def _pictures(self, clip: Path) -> Iterator[np.ndarray]:
        with av.open(str(clip)) as video:
            frames = np.array([frame.to_ndarray(format="gray") for frame in video.decode(video=0)], np.float32)
        random = np.random.default_rng(0)
        for time in np.arange(0, len(frames) - 1, 25 / self.fps):
            picture = frames[int(time)] * (1 - time % 1) + frames[int(time) + 1] * (time % 1)
            picture = cv2.resize(picture, None, fx=self.zoom, fy=self.zoom, interpolation=cv2.INTER_CUBIC)
            rows, columns = (round(side * self.margin) for side in picture.shape)
            picture = np.pad(picture, [(rows, rows), (columns, columns)], constant_values=np.median(frames[0]))
            yield picture + random.normal(0, self.noise, picture.shape) if self.noise else picture


CAMERAS = {
    "The same": Camera(),
    "8 frames a second": Camera(fps=8),
    "12 frames a second": Camera(fps=12),
    "60 frames a second": Camera(fps=60),
    "10 times the pixels each way": Camera(zoom=10),
    "A view 2.5 times as wide, with twice the pixels on the person": Camera(zoom=2, margin=0.75),
    "Noise of σ = 5": Camera(noise=5),
    "Noise of σ = 8": Camera(noise=8),
    "16-bit, with a small object of 200 °C": Camera(hot_spot=200),
}


def model_and_clips(ixmas: Path, cache: Path) -> tuple[jsrda.Model, dict[Path, str | None]]:
    """`bridge` fitted on the other actors, and the labels of the tested ones' first two performances."""
    clips = load_dataset(DatasetSettings(layout="ixmas", root=ixmas)).clips
    actors = sorted({str(clip.actor) for clip in clips} - set(TESTED))
    model = jsrda.fit(
        {"dataset": {"layout": "ixmas", "root": str(ixmas), "actors": actors}}, task="single", cache=cache
    )
    return model, {c.path: c.label for c in clips if c.actor in TESTED and f"{c.actor}3" not in c.path.name}


def right_answers(model: jsrda.Model, labels: dict[Path, str | None], camera: Camera, folder: Path) -> int:
    return sum(model.predict(camera.record(path, folder))[0].label == label for path, label in labels.items())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    model, labels = model_and_clips(Path(sys.argv[1]), Path(".jsrda/cache"))
    print(
        f"`bridge`, fitted on the IXMAS subset (real video, 48×64, 25 frames a second) without {', '.join(TESTED)}, "
        "labels those actors' first two performances, altered to imitate other cameras. Seed 0.\n\n"
        f"| Camera | Right, of {len(labels)} |\n| --- | ---: |"
    )
    for name, camera in CAMERAS.items():
        with TemporaryDirectory() as folder:
            print(f"| {name} | {right_answers(model, labels, camera, Path(folder))} |", flush=True)
