"""Whether a stream gives the events of its file, how late, and what an idle hour gives and costs, as Markdown.

Usage: python -m scripts.check_streams JOINED_IXMAS FIR

The first is written by scripts.make_recordings. Peak memory is read from /proc, so it needs Linux.
"""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import av
import numpy as np

import jsrda
from jsrda.datasets import DatasetSettings, load_dataset
from jsrda.events.matching import matches
from jsrda.features.steps import STEP
from jsrda.records import Clip, Label
from jsrda.video import open_video
from scripts.other_cameras import CAMERAS, TESTED

FIR_DAY, FIR_CLASSES = "20170210", ("falling", "sitdown", "standup")
OTHER_CAMERAS = [name for name in CAMERAS if re.match("12 frames|A view|Noise of σ = 5|16-bit", name)]
IDLE_NOISE = (2, 5, 3, 8)  # grey levels; it changes abruptly every five minutes, as when a light is switched
TIMED_RECORDINGS = 12
COMMAND = [sys.executable, "-c", "from jsrda.cli.main import main; main()", "predict"]

Event = tuple[str, int, int]  # label, first and last frame
Writer = Callable[[IO[bytes], subprocess.Popen[bytes]], None]


def spans(events: Iterable[Label | Clip]) -> list[Event]:
    return [(str(each.label), each.start or 0, each.end or 0) for each in events]


def hits(found: Sequence[Event], true: Sequence[Event]) -> int:
    arrays = [
        array
        for events in (found, true)
        for array in (
            np.array([(a, b + 1) for _, a, b in events]).reshape(-1, 2),
            np.array([e[0] for e in events], str),
        )
    ]
    return int((matches(*arrays) >= 0).sum())


def f1(found: Sequence[Sequence[Event]], true: Sequence[Sequence[Event]]) -> float:
    """Pooled over recordings."""
    return 200 * sum(map(hits, found, true)) / max(1, sum(map(len, [*found, *true])))


def longest_candidate(model: jsrda.Model) -> float:
    assert model.events
    return float(model.events.detector.lengths_[-1] * STEP)


def from_frames(model: jsrda.Model, path: Path) -> tuple[list[Label], list[float]]:
    """The events, and for each how far past its end the frames had been read."""
    now = 0.0

    def frames() -> Iterator[tuple[np.ndarray, float]]:
        nonlocal now
        for pixels, now, _ in open_video(path).pictures():
            yield pixels, now

    found = [(event, now - event.end_seconds) for event in model.stream(frames(), events=True)]
    return [event for event, _ in found], [delay for _, delay in found]


def from_pipe(model: jsrda.Model, path: Path) -> list[Label]:
    with path.open("rb") as stream:
        return model.predict(stream, events=True)


def comparison(name: str, model: jsrda.Model, truth: dict[Path, list[Event]], *, is_piped: bool) -> str:
    files, true = [spans(model.predict(path, events=True)) for path in truth], [*truth.values()]
    given = [from_frames(model, path) for path in islice(truth, TIMED_RECORDINGS if is_piped else None)]
    live = [spans(from_pipe(model, path)) for path in truth] if is_piped else [spans(found) for found, _ in given]
    delay = max(delay for _, delays in given for delay in delays) - longest_candidate(model)
    scores = " | ".join(f"{f1(*pair):.1f}" for pair in [(files, true), (live, true), (live, files)])
    return f"| {name} | {sum(map(len, true))} | {scores} | {delay:.2f} s |"


def through_command(model: jsrda.Model, folder: Path, write: Writer) -> list[tuple[list[str], float]]:
    """The rows that `predict - --events` prints while `write` feeds it, each with the time at which it came."""
    model.save(path := folder / "model.h5")
    command = [*COMMAND, str(path), "-", "--events"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdout.readline()
        with ThreadPoolExecutor() as pool, process.stdin:
            rows = pool.submit(list, ((line.decode().split(","), time.monotonic()) for line in process.stdout))
            write(process.stdin, process)
    assert process.returncode == 0
    return rows.result()


def paced_delay(model: jsrda.Model, path: Path, folder: Path) -> tuple[int, float]:
    """H.264 in a transport stream, at the speed of a camera. The number of events, and the longest wait for one."""
    started = 0.0

    def write(pipe: IO[bytes], _: object) -> None:
        nonlocal started
        started, video = time.monotonic(), open_video(path)
        with av.open(pipe, "w", format="mpegts", container_options={"flush_packets": "1"}) as container:
            stream = container.add_stream("libx264", 25, options={"tune": "zerolatency", "crf": "18"})
            stream.codec_context.height, stream.codec_context.width = next(video.frames()).shape
            for frame, seconds, _ in video.timed_frames():
                time.sleep(max(0, started + seconds - time.monotonic()))
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
                pipe.flush()

    rows = through_command(model, folder, write)
    return len(rows), max(came - started - float(cells[6]) for cells, came in rows) - longest_candidate(model)


def idle_hour(name: str, model: jsrda.Model, folder: Path, header: str, minute: Callable[[int], bytes]) -> str:
    peaks = []

    def write(pipe: IO[bytes], process: subprocess.Popen[bytes]) -> None:
        pipe.write(header.encode())
        for number in range(60):
            pipe.write(minute(number))
            if number + 1 in (6, 60):
                kilobytes = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
                peaks.append(f"{int(kilobytes) / 1024:.0f} MB")

    return f"| {name} | {len(through_command(model, folder, write))} | {' | '.join(peaks)} |"


def idle_video(path: Path) -> tuple[str, Callable[[int], bytes]]:
    still, random = next(open_video(path).frames()), np.random.default_rng(0)

    def minute(number: int) -> bytes:
        frames = still + random.normal(0, IDLE_NOISE[number // 5 % len(IDLE_NOISE)], (1500, *still.shape))
        return b"".join(b"FRAME\n" + frame.tobytes() for frame in frames.clip(0, 255).round().astype(np.uint8))

    return f"YUV4MPEG2 W{still.shape[1]} H{still.shape[0]} F25:1 Ip A1:1 Cmono\n", minute


def idle_log(path: Path) -> tuple[str, Callable[[int], bytes]]:
    frames, random = np.array([each.pixels.ravel() for each in open_video(path).pictures()]), np.random.default_rng(0)
    room, noise = np.quantile(frames, 0.3, axis=0), np.median(np.abs(np.diff(frames, axis=0))) / 0.954

    def minute(number: int) -> bytes:
        rows = np.column_stack([60 * number + np.arange(600) / 10, room + random.normal(0, noise, (600, len(room)))])
        return "".join(",".join(map(str, row)) + "\n" for row in rows.round(2).tolist()).encode()

    return ",".join(["time_s", *(f"P{pixel}" for pixel in range(len(room)))]) + "\n", minute


def held_out(
    dataset: dict[str, Any], is_tested: Callable[[Clip], bool], **config: Any
) -> tuple[jsrda.Model, dict[Path, list[Event]]]:
    """An event model of the other people, and the true events of the tested ones' recordings."""
    clips = load_dataset(DatasetSettings(**dataset)).clips
    tested = [clip for clip in clips if is_tested(clip)]
    actors = sorted({str(clip.actor) for clip in clips} - {str(clip.actor) for clip in tested})
    model = jsrda.fit(config | {"dataset": dataset | {"actors": actors}}, task="single", events=True, jobs=1)
    return model, {path: spans(c for c in tested if c.path == path) for path in sorted({c.path for c in tested})}


def main(joined: Path, fir: Path, folder: Path) -> None:
    video_model, videos = held_out(
        {"layout": "manifest", "root": str(joined / "events.csv")}, lambda c: c.actor in TESTED
    )
    rename = {"falling1": "falling", "falling2": "falling"}
    dataset = {"layout": "fir", "root": str(fir), "rename": rename, "classes": FIR_CLASSES}
    heat_model, logs = held_out(dataset, lambda clip: FIR_DAY in clip.name, extends="fir-events.yaml")
    print(
        f"Event models of seed 0: `trajectories` on joined IXMAS (real clips, joined) without {', '.join(TESTED)}, and "
        f"`heat` on Nagoya FIR (real) without the people of {FIR_DAY}. Those people are tested.\n\n"
        "## A stream against its file\n\n"
        "F1 is in percent. The delay is how far the frames had been read past an event's end when Python got it, less "
        f"the longest candidate ({longest_candidate(video_model):.1f} s for IXMAS, "
        f"{longest_candidate(heat_model):.1f} s for FIR), in up to {TIMED_RECORDINGS} recordings. "
        "The other cameras are altered copies of the recordings of cameras 0 and 2, given as frames.\n\n"
        "| Recordings | True events | F1, file | F1, stream | F1 of the stream against the file | Longest delay |\n"
        f"| --- {'| ---: ' * 5}|"
    )
    print(comparison("Joined IXMAS, the files' bytes", video_model, videos, is_piped=True), flush=True)
    for name in OTHER_CAMERAS:
        camera, truth = CAMERAS[name], {}
        for path in (path for path in videos if path.stem[-1] in "02"):
            rate = camera.fps / 25
            truth[camera.record(path, folder)] = [(e, round(a * rate), round(b * rate)) for e, a, b in videos[path]]
        print(comparison(name, video_model, truth, is_piped=False), flush=True)
    print(comparison("FIR, the logs' bytes", heat_model, logs, is_piped=True), flush=True)
    count, delay = paced_delay(video_model, first := next(iter(videos)), folder)
    print(
        f"\nSent to `jsrda predict MODEL - --events` in real time, as H.264 in MPEG-TS, {first.name} gave {count} "
        f"events. By the clock on the wall, the longest delay, less the longest candidate, was {delay:.2f} s.\n\n"
        "## An idle hour\n\n"
        "Synthetic: one real picture with fresh Gaussian noise in every frame, through the command.\n\n"
        "| Stream | Events | Peak memory at 6 minutes | At 60 minutes |\n| --- | ---: | ---: | ---: |"
    )
    name = f"Video of 48×64, 25 frames a second; σ steps between {min(IDLE_NOISE)} and {max(IDLE_NOISE)} grey levels"
    print(idle_hour(name, video_model, folder, *idle_video(first)), flush=True)
    name = "A log of 16×16, 10 frames a second, with the sensor's own σ"
    print(idle_hour(name, heat_model, folder, *idle_log(next(iter(logs)))))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), Path(scratch))
