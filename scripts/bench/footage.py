"""Long and large inputs through the `jsrda` command, start-up included.

With JSRDA_BASELINE set to the `jsrda` command of another release, that is timed too, row by row.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import av
import cv2
import numpy as np
import yaml

from jsrda.video import write_video
from scripts.bench.commands import Usage, run_command
from scripts.bench.measure import cost

MINUTE, LATE = 1500, 29_000  # frames
MODELS = {"small": (160, 120), "large": (640, 480)}
MOST_BYTES = 8 << 30
Run = Callable[..., Usage]


def _scene(count: int, size: tuple[int, int], *, is_still: bool = False) -> Iterator[np.ndarray]:
    """vtest320, forwards and backwards; or its first frame with sensor noise of σ = 2."""
    with av.open(str(Path(os.environ["JSRDA_TEST_DATA"], "timing/vtest320.avi"))) as video:
        pictures = (frame.to_ndarray(format="rgb24") for frame in video.decode(video=0))
        frames = [cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC) for picture in pictures]
    random, last = np.random.default_rng(0), len(frames) - 1
    noise = random.normal(0, 2, (2 * size[1], size[0], 1)).round().astype(np.int16).repeat(3, axis=2)
    for number in range(count):
        if is_still:
            yield cv2.add(frames[0], noise[(top := random.integers(size[1])) : top + size[1]], dtype=cv2.CV_8U)
        else:
            yield frames[last - abs(number % (2 * last) - last)]


def record(path: Path, frames: Iterator[np.ndarray], fps: int = 25) -> None:
    """As a recorder would: at a low bit rate, which is cheap to decode, and so the harder yardstick."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", fps, {"preset": "veryfast", "crf": "23"})
        for frame in frames:
            if not stream.codec_context.is_open:
                stream.height, stream.width = frame.shape[:2]
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        file.mux(stream.encode())


def _write_inputs(folder: Path) -> None:
    record(folder / "busy.mp4", _scene(MINUTE, (1920, 1080)))
    record(folder / "still.mp4", _scene(MINUTE, (1920, 1080), is_still=True))
    record(folder / "long.mp4", _scene(LATE + 1000, (320, 240)))
    write_video(folder / "clip.mp4", _scene(50, (160, 120)))
    for start in (0, LATE):
        (folder / f"{start}.csv").write_text(f"path,label,start,end\nlong.mp4,walk,{start},{start + 24}\n")
        _config(folder / f"{start}.yaml", layout="manifest", root=f"{start}.csv")
    random, labels = np.random.default_rng(0), np.arange(40_000) % 20
    vectors = (0.2 * random.normal(size=(20, 512))[labels] + random.normal(size=(40_000, 512))).astype(np.float32)
    np.savez(folder / "vectors.npz", features=vectors, label=labels, actor=np.arange(40_000) // 4000)
    _config(folder / "vectors.yaml", layout="features", root="vectors.npz")
    for name, (width, height) in MODELS.items():
        studio = {"views": ["cam0"], "actors": 3, "takes": 1, "width": width, "height": height}
        _config(folder / f"{name}.yaml", layout="synthetic", studio=studio)


def _config(path: Path, **dataset: object) -> None:
    path.write_text(yaml.safe_dump({"dataset": dataset, "methods": ["bridge"], "protocols": ["leave-one-actor-out"]}))


def _decoding_seconds(path: Path) -> float:
    def decode() -> None:
        with av.open(str(path)) as video:
            video.streams.video[0].codec_context.thread_count = 1
            for _ in video.decode(video=0):
                pass

    return cost(decode, repeats=1).seconds


def _rows(folder: Path) -> dict[str, Callable[[Run], str]]:
    def windows(run: Run, name: str, model: str = "small", jobs: int = 1) -> Usage:
        return run("predict", f"{model}.h5", folder / name, "--window", "2s", "--jobs", jobs)

    def over_decoding(name: str) -> Callable[[Run], str]:
        seconds = _decoding_seconds(folder / name)
        return lambda run: ", ".join(f"{windows(run, name, model).cpu_seconds / seconds:.1f}×" for model in MODELS)

    def ranges(run: Run) -> str:
        early, late = (run("extract", "--config", folder / f"{n}.yaml", "--jobs", 1).cpu_seconds for n in (0, LATE))
        return f"{late / early:.2f}×"

    def two_jobs(run: Run) -> str:
        one, two = (windows(run, "long.mp4", jobs=jobs).wall_seconds for jobs in (1, 2))
        return f"{one / two:.2f}× ({one:.0f} s, {two:.0f} s)"

    def preset(run: Run) -> str:
        data, cache = Path(os.environ["JSRDA_TEST_DATA"], "ixmas-subset").resolve(), Path(mkdtemp(dir=folder))
        usage = run("run", "--config", "ixmas.yaml", "--data", data, "--set", "dataset.classes=null", "--cache", cache)
        size = sum(path.stat().st_size for path in cache.rglob("*.h5"))
        return f"{usage.cpu_seconds:.0f} s, {size / 1e6:.0f} MB of cache"

    def many_clips(run: Run) -> str:
        usage = run("train", "--config", folder / "vectors.yaml", "--jobs", 1, most_bytes=MOST_BYTES)
        return f"{usage.peak_megabytes:,.0f} MB, {usage.cpu_seconds:.0f} s"

    def quickest(*words: object) -> Callable[[Run], str]:
        return lambda run: f"{min(run(*words).wall_seconds for _ in range(3)):.2f} s"

    return {
        "`predict --window`, a minute of 1080p, over decoding it; each model": over_decoding("busy.mp4"),
        "The same scene standing still, with sensor noise": over_decoding("still.mp4"),
        "One recording of 20 minutes: wall time with one job, over two": two_jobs,
        f"`extract`, 25 frames from frame {LATE:,} of an MP4, over those from frame 0": ranges,
        "`train`, `bridge` on 40,000 vectors of 512 values, 10 folds, within 8 GB": many_clips,
        "`run --config ixmas.yaml` on the IXMAS subset, from video": preset,
        "`predict` on one small clip, wall time": quickest("predict", "small.h5", folder / "clip.mp4"),
        "`check`, wall time": quickest("check", "--config", folder / "small.yaml"),
    }


def footage() -> None:
    programs = {"jsrda": None} | ({"Baseline": baseline} if (baseline := os.environ.get("JSRDA_BASELINE")) else {})
    print(f"\n| Work, in CPU time unless said | {' | '.join(programs)} |\n{'|---' * (1 + len(programs))}|")
    with TemporaryDirectory() as name:
        _write_inputs(folder := Path(name))
        runs = []
        for own, program in programs.items():
            (folder / own).mkdir()
            runs.append(run := partial(run_command, folder=folder / own, program=program))
            for model in MODELS:
                run("fit", "--config", folder / f"{model}.yaml", "--out", f"{model}.h5")
            run("predict", "small.h5", folder / "clip.mp4")  # compiles
        for work, measure in _rows(folder).items():
            print(f"| {work} | {' | '.join(_or_failure(measure, run) for run in runs)} |", flush=True)


def _or_failure(measure: Callable[[Run], str], run: Run) -> str:
    try:
        return measure(run)
    except SystemExit as failure:
        print(failure, file=sys.stderr)
        return "fails"
