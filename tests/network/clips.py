"""Small footage, and the source's rows of it."""

import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from jsrda.config.files import load_config
from jsrda.experiment.runner import Experiment
from jsrda.parallel.scheduler import Scheduler
from jsrda.video import write_video

COLOURS = {"red": (200, 90, 90), "green": (90, 146, 90)}  # of equal luminance


def moving_square(colour="red", count=20, seed=0):
    """(count, 48, 64, 3) RGB, no two frames alike."""
    frames = np.repeat(np.random.default_rng(seed).integers(60, 90, (1, 48, 64, 1), np.uint8), 3, 3).repeat(count, 0)
    for number, frame in enumerate(frames):
        top, left = 4 + seed % 8 + number // 32, number % 32
        frame[top : top + 28, left : left + 28] = COLOURS[colour]
    return frames


def frame_folder(path, frames):
    Path(path).mkdir(parents=True)
    for number, frame in enumerate(frames):
        cv2.imwrite(f"{path}/{number:04}.png", frame if frame.ndim == 2 else frame[..., ::-1])
    return Path(path)


def two_colours(weights, **more):
    """Films a dataset, and gives its config."""
    for colour in COLOURS:
        for seed in range(4):
            write_video(f"clips/{colour}/{colour}{seed}.avi", moving_square(colour, seed=seed))
    dataset = {"layout": "folders", "root": "clips"}
    return {"dataset": dataset, "features": ["network"], "network": {"model": str(weights)}} | more


def manifest(weights, header, lines, **dataset):
    Path("clips.csv").write_text("\n".join([header, *lines]))
    dataset = {"layout": "manifest", "root": "clips.csv"} | dataset
    return {"dataset": dataset, "features": ["network"], "network": {"model": str(weights)}}


def extracted(config, cache="cache", jobs=1):
    corpus = Experiment(load_config(config), cache, Scheduler(jobs)).corpus()
    corpus.extract(corpus.dataset.clips)
    return corpus


def rows_of(corpus):
    return [corpus.rows[clip.name][-1].read(corpus.cache, next) for clip in corpus.readable]


def python(code, *arguments, **options):
    """In a fresh process, which has imported nothing."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)


def command_line(*arguments, **options):
    return python("from jsrda.cli.main import main; main()", *arguments, **options)
