"""Each question about a recording, at a usual length and at ten times that: by command, and from Python."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

import jsrda
from jsrda.video import open_video, write_video
from scripts.bench.commands import run_command
from scripts.bench.footage import record
from scripts.bench.measure import cpu_seconds

MINUTES, FPS, SENSOR_FPS = (2, 20), 25, 10
TRAINED, OTHERS = ("alba", "amel", "andreas", "chiara"), "[dfhjn]*"


@dataclass(frozen=True)
class Question:
    """`{}` in a file's name stands for its minutes."""

    name: str
    model: str
    file: str
    options: dict[str, Any] = field(default_factory=dict)
    piped: bool = False
    minutes: tuple[int, int] = MINUTES

    def words(self, minutes: int) -> list[str]:
        words = ["predict", f"{self.model}.h5", "-" if self.piped else self.file.format(minutes), "--jobs", "1"]
        for option, value in self.options.items():
            words += [f"--{option.replace('_', '-')}", *([] if value is True else [value.format(minutes)])]
        return words


WINDOWS, EVENTS = {"window": "2s"}, {"events": True}
QUESTIONS = (
    Question("Video, one label", "video", "cam2-{}.mp4"),
    Question("Video, `--window`", "video", "cam2-{}.mp4", WINDOWS),
    Question("With `--all-scores --unknown`", "video", "cam2-{}.mp4", WINDOWS | {"all_scores": True, "unknown": True}),
    Question("A noisy transport stream at 50 fps, `--window`", "video", "noisy-{}.ts", WINDOWS),
    Question("A 16-bit stack with a hot spot, `--window`", "video", "hot-{}.npy", WINDOWS),
    Question("Video, `--events`", "video", "cam2-{}.mp4", EVENTS),
    Question("The same from a pipe", "video", "cam2-{}.mkv", EVENTS, piped=True),
    Question("With `--tracks`", "video", "cam2-{}.mp4", EVENTS | {"tracks": "tracks-{}.txt"}),
    Question("Sensor log, `--window`", "heat", "log-{}.csv", WINDOWS, minutes=(20, 200)),
    Question("Sensor log, `--events`", "heat", "log-{}.csv", EVENTS, minutes=(20, 200)),
    Question("Skeletons, `--window`", "skeleton", "joints-{}.npy", WINDOWS, minutes=(20, 200)),
    Question("Arrays, `--window`", "arrays", "joints-{}.npy", WINDOWS, minutes=(20, 200)),
    Question("Network, `--window 10s --step 20s`", "network", "cam2-{}.mp4", {"window": "10s", "step": "20s"}),
)


def _write_videos(subset: Path, folder: Path) -> None:
    """Other actors' clips than the models', doubled in size, in an order that never repeats."""
    takes = [path for path in sorted(subset.glob(f"{OTHERS}cam2*")) if _by_cam3(path).exists()]
    order = np.random.default_rng(0).integers(len(takes), size=10_000)
    for camera, paths in ("cam2", takes), ("cam3", [*map(_by_cam3, takes)]):
        clips = [[cv2.resize(frame, None, fx=2, fy=2) for frame in open_video(path).frames()] for path in paths]
        for minutes in MINUTES:
            count = minutes * 60 * FPS
            for suffix in ("mp4", "mkv") if camera == "cam2" else ("mp4",):
                frames = (frame for number in order for frame in clips[number])
                write_video(folder / f"{camera}-{minutes}.{suffix}", islice(frames, count), FPS)
            boxes = (f"{frame + 1},{frame // 500 + 1},4,4,88,120,1,-1,-1,-1\n" for frame in range(count))
            (folder / f"tracks-{minutes}.txt").write_text("".join(boxes))


def _write_other_cameras(folder: Path, minutes: int) -> None:
    video, random = open_video(folder / f"cam2-{minutes}.mp4"), np.random.default_rng(0)
    twice = (frame for frame in video.frames() for _ in range(2))
    noisy = (cv2.add(frame, random.integers(-6, 7, frame.shape, np.int8), dtype=cv2.CV_8U) for frame in twice)
    record(folder / f"noisy-{minutes}.ts", (cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) for frame in noisy), 2 * FPS)
    stack = 7000 + 4 * np.array([*open_video(folder / f"cam2-{minutes}.mp4").frames()], np.uint16)
    stack[:, :4, :4] = 30_000
    np.save(folder / f"hot-{minutes}.npy", stack)


def _by_cam3(path: Path) -> Path:
    return path.with_name(path.name.replace("cam2", "cam3"))


def _write_joints(path: Path, folder: Path) -> None:
    with np.load(path) as file:
        for name in (name for name in file.files if name.endswith("e00_v01")):
            (folder / "joints" / name[:3]).mkdir(parents=True, exist_ok=True)
            np.save(folder / "joints" / name[:3] / name, np.nan_to_num(file[name]))
        frames = np.nan_to_num(np.concatenate([file[name] for name in file.files if name.endswith("v02")]))
    for minutes in 20, 200:
        np.save(folder / f"joints-{minutes}.npy", np.resize(frames, (minutes * 60 * FPS, *frames.shape[1:])))


def _write_logs(fir: Path, folder: Path) -> None:
    logs = [path.read_text().splitlines() for path in sorted(fir.glob("20170210/raw/*.csv"))]
    readings = [line.partition(",")[2] for log in logs for line in log[2:]]
    for minutes in 20, 200:
        rows = enumerate(islice(cycle(readings), minutes * 60 * SENSOR_FPS))
        lines = [*logs[0][:2], *(f"{number / SENSOR_FPS},{values}" for number, values in rows)]
        (folder / f"log-{minutes}.csv").write_text("\n".join(lines))


def _fit_models(data: Path, fir: Path, folder: Path) -> dict[str, jsrda.Model]:
    fit = partial(jsrda.fit, cache=folder / "cache", task="single")
    video = {"dataset": {"layout": "ixmas", "root": str(data / "ixmas-subset"), "actors": list(TRAINED)}}
    joints = {"layout": "folders", "root": str(folder / "joints"), "fps": FPS}
    people = {"dataset.actors": ["human1", "human2", "human3", "human4"]}
    models = {
        "video": fit(video, events=True),
        "heat": fit("fir-events.yaml", data=fir, settings=people, events=True),
        "skeleton": fit({"dataset": joints, "features": ["skeleton"]}),
        "arrays": fit({"dataset": joints, "features": ["arrays"]}),
    }
    if find_spec("transformers"):
        models["network"] = fit(video | {"features": ["network"]}, settings={"dataset.actors": list(TRAINED[:1])})
    for name, model in models.items():
        model.save(folder / f"{name}.h5")
    return models


def _ask(model: jsrda.Model, question: Question, folder: Path, minutes: int) -> None:
    path, options = folder / question.file.format(minutes), dict(question.options)
    if "tracks" in options:
        options["tracks"] = folder / options["tracks"].format(minutes)
    with path.open("rb") as file:
        model.predict(file if question.piped else path, **options)


def _rows(models: dict[str, jsrda.Model], folder: Path) -> Iterator[str]:
    def row(
        name: str, lengths: tuple[int, int], command: Callable[[int], Any], call: Callable[[int], Any] | None
    ) -> str:
        command(lengths[0])  # compiles
        short, long = map(command, lengths)
        calls = ", ".join(f"{cpu_seconds(partial(call, minutes)):.1f}" for minutes in lengths) if call else "–"
        seconds, memory = (
            f"{short.cpu_seconds:.1f}, {long.cpu_seconds:.1f}",
            (short.peak_megabytes, long.peak_megabytes),
        )
        return f"| {name} | {lengths[0]}, {lengths[1]} | {seconds} | {calls} | {memory[0]:.0f}, {memory[1]:.0f} |"

    def predict(question: Question, minutes: int) -> Any:
        given = folder / question.file.format(minutes) if question.piped else None
        return run_command(*question.words(minutes), folder=folder, piped=given)

    def pair(minutes: int) -> list[Path]:
        return [folder / f"cam{camera}-{minutes}.mp4" for camera in (2, 3)]

    for question in (question for question in QUESTIONS if question.model in models):
        call = partial(_ask, models[question.model], question, folder)
        yield row(question.name, question.minutes, partial(predict, question), call)
    run = partial(run_command, folder=folder)
    yield row(
        "`adapt`",
        MINUTES,
        lambda minutes: run("adapt", "video.h5", "--pair", *pair(minutes), "--out", "new.h5", "--jobs", 1),
        lambda minutes: jsrda.adapt(models["video"], [pair(minutes)], jobs=1),
    )

    def show(out: str, minutes: int) -> Any:
        return run("show", pair(minutes)[0], "--model", "video.h5", "--out", out, "--jobs", 1)

    yield row("`show --model`, an overview", MINUTES, partial(show, "a.png"), None)
    yield row("`show --model`, a video", MINUTES, partial(show, "a.mp4"), None)


def growth() -> None:
    """Needs FIR, the folder of Nagoya's recordings, besides JSRDA_TEST_DATA."""
    data, fir = (Path(os.environ[name]).resolve() for name in ("JSRDA_TEST_DATA", "FIR"))
    with TemporaryDirectory() as name:
        _write_videos(data / "ixmas-subset", folder := Path(name))
        for minutes in MINUTES:
            _write_other_cameras(folder, minutes)
        _write_joints(data / "nucla-skeletons/skeletons.npz", folder)
        _write_logs(fir, folder)
        print(
            "\n| Input and question | Minutes | Command, CPU s | Python, CPU s | Command's peak, MB |\n"
            + "|---" * 5
            + "|"
        )
        for row in _rows(_fit_models(data, fir, folder), folder):
            print(row, flush=True)
