"""Made-up recordings of a thermal array on a ceiling."""

from pathlib import Path

import numpy as np

ACTIONS = ("walk", "fall", "stay")
FPS, ACTION_FRAMES, PAUSE_FRAMES = 10, 20, 30


def blob(x, y, length=1.2, width=1.2, angle=0.0, warmth=2.0, shape=(16, 16)):
    """x and y are from the middle, in sixteenths of the side."""
    rows, columns = (np.indices(shape).T - (np.array(shape) - 1) / 2).T * 16 / np.sqrt(np.prod(shape))
    offsets = (columns - x + 1j * (rows - y)) * np.exp(-1j * angle)
    return warmth * np.exp(-((offsets.real / length) ** 2 + (offsets.imag / width) ** 2) / 2)


def action(name, random, shape=(16, 16)):
    place, angle = complex(*random.uniform(-3, 3, 2)), random.uniform(0, 2 * np.pi)
    frames = []
    for share in np.linspace(0, 1, ACTION_FRAMES):
        here, down = place + np.exp(1j * angle) * 6 * (share - 0.5) * (name == "walk"), share * (name == "fall")
        frames.append(blob(here.real, here.imag, 1.2 + 1.5 * down, 1.2, angle, 2 - down, shape))
    return np.array(frames)


def filmed(warmth, random, noise=0.05):
    drift = np.linspace(0, 1, len(warmth))[:, None, None]
    return (21 + drift + warmth + noise * random.normal(size=warmth.shape)).astype(np.float32)


def recording(seed, shape=(16, 16), takes=2):
    """The frames, with a radiator in a corner, and each action's (label, first frame, last frame)."""
    random, parts, events = np.random.default_rng(seed), [], []
    for name in ACTIONS * takes:
        first = sum(map(len, parts)) + PAUSE_FRAMES
        parts += [np.zeros((PAUSE_FRAMES, *shape)), action(name, random, shape)]
        events.append((name, first, first + ACTION_FRAMES - 1))
    return filmed(np.concatenate(parts) + blob(-7, -7, warmth=10, shape=shape), random), events


def write_log(path, frames, times=None):
    times = np.arange(len(frames)) / FPS if times is None else times
    header = ",".join(["Time (sec)", *(f"P{pixel:03}" for pixel in range(frames[0].size))])
    np.savetxt(path, np.column_stack([times, frames.reshape(len(frames), -1)]), "%.9g", ",", header=header, comments="")
    return Path(path)


def write_dataset(shape=(16, 16), actors=4):
    lines = ["path,label,actor,start,end"]
    for actor in range(actors):
        frames, events = recording(actor, shape)
        write_log(f"log{actor}.csv", frames)
        lines += [f"log{actor}.csv,{label},person{actor},{first},{last}" for label, first, last in events]
    Path("clips.csv").write_text("\n".join(lines) + "\n")
    return {"dataset": {"layout": "manifest", "root": "clips.csv"}, "series": {"kernels": 200}}
