"""After any accident, the same command resumes and gives the same predictions."""

import os
import shutil
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import jsrda as api
from jsrda.report import write_predictions
from jsrda.store import fingerprints
from jsrda.video import open_video
from tests.experiment.samples import (
    STUDIO,
    computed,
    ended,
    entries,
    feature_config,
    jsrda,
    predictions,
    rows,
    save,
    start,
    video_config,
    wait_for,
)

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and sets process limits")
WAVE = "wave/wave_actor01_take1_a.avi"
# Workers stop at the seventh clip and stay there, so that the accident always finds the run under way.
STALL = """
import glob, time
from jsrda.features.trajectories import cached as store
pack = store.pack
def stalling(rows):
    if len(glob.glob('.jsrda/cache/trajectories/*.h5')) >= 6:
        open('stalled', 'w').close()
        time.sleep(600)
    return pack(rows)
store.pack = stalling
"""


@pytest.fixture(scope="module")
def undisturbed(studio, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    write_predictions(api.run(video_config(studio), cache=folder / "cache", jobs=1), folder)
    return folder


@pytest.fixture
def expected(studio, undisturbed):
    save(video_config(studio))
    return predictions(undisturbed)


@pytest.fixture
def cached(expected, undisturbed):
    shutil.copytree(undisturbed / "cache", ".jsrda/cache")


def living_members(group):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, its_group = path.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        if int(its_group) == group and state != "Z":
            found.append(int(path.parent.name))
    return found


@on_linux
@pytest.mark.parametrize(
    ("accident", "jobs", "status", "message"),
    [
        ("ctrl-c", 1, 130, "Interrupted"),
        ("ctrl-c", 2, 130, "Interrupted"),
        ("killed", 2, -signal.SIGKILL, ""),
        ("dead worker", 2, 1, "a worker process died"),
    ],
)
def test_a_stopped_run_leaves_no_worker_and_resumes(expected, accident, jobs, status, message):
    process = start("train", "--jobs", jobs, prelude=STALL)
    wait_for(lambda: Path("stalled").exists() or process.poll() is not None)
    members = living_members(process.pid)
    assert len(members) == (3 if jobs == 2 else 1)
    if accident == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        os.kill(process.pid if accident == "killed" else min(set(members) - {process.pid}), signal.SIGKILL)
    assert message in ended(process, status)[1]
    wait_for(lambda: not living_members(process.pid))
    finished = len(entries("trajectories"))
    assert finished >= 6
    assert computed(jsrda("train"))["extract"] == 18 - finished
    assert predictions() == expected


def room_for(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@on_linux
@pytest.mark.parametrize(("size", "jobs"), [(500, 1), (20_000, 1), (20_000, 2)])
def test_a_full_disk_is_named_and_the_run_resumes(expected, size, jobs):
    _, errors = ended(start("train", "--jobs", jobs, prelude=room_for(size)), 1)
    assert ".h5: File too large; make room" in errors.splitlines()[-1]
    jsrda("train")
    assert predictions() == expected


@on_linux
def test_a_full_disk_leaves_the_earlier_report_whole(cached):
    jsrda("run")
    before = {path: path.read_bytes() for path in Path("runs/jsrda").rglob("*.*")}
    assert "make room" in ended(start("run", "--set", "methods=jsrda", "--jobs", 1, prelude=room_for(3000)), 1)[1]
    assert {path: path.read_bytes() for path in Path("runs/jsrda").rglob("*.*")} == before


@on_linux
def test_a_full_disk_at_any_byte_of_a_file_gives_a_plain_error():
    code = """
import resource, numpy as np
from pathlib import Path
from jsrda.store.cache import Cache
cache, value = Cache(Path('cache')), [np.arange(9000.0), np.arange(5), np.arange(3000.0)]
cache.store('vectors', 'whole', value)
for size in range(0, cache.path('vectors', 'whole').stat().st_size, 211):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    try:
        cache.store('vectors', 'cut', value)
    except OSError as error:
        assert error.strerror == 'File too large'
    assert [path.name for path in Path('cache/vectors').iterdir()] == ['whole.h5']
"""
    assert ended(start("--version", prelude=code))[1] == ""


@on_linux
def test_ctrl_c_while_a_file_is_written_is_never_lost():
    code = """
import signal, numpy as np
from pathlib import Path
from jsrda.store.cache import Cache
cache, value = Cache(Path('cache')), [np.arange(9000.0), np.arange(5), np.arange(3000.0)]
signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
cache.store('vectors', 'key', value)
for moment in range(1, 400):
    try:
        signal.setitimer(signal.ITIMER_REAL, moment * 1e-5)
        for _ in range(500):
            cache.store('vectors', 'key', value)
        raise SystemExit('lost')
    except KeyboardInterrupt:
        assert len(cache.load('vectors', 'key')) == 3
"""
    assert ended(start("--version", prelude=code))[1] == ""


def test_two_runs_share_a_cache_and_film_one_studio(expected):
    save(video_config("", dataset={"layout": "synthetic", "name": "studio", "studio": STUDIO}))
    for process in [start("train", "--jobs", 1, "--out", out) for out in ("one", "two")]:
        ended(process)
    assert predictions("one") == predictions("two") == expected


@pytest.mark.parametrize("damage", ["emptied", "truncated", "flipped"])
@pytest.mark.parametrize("kind", ["predictions", "vectors", "trajectories"])
def test_a_damaged_entry_is_recomputed(cached, expected, kind, damage):
    later = ["predictions", "vectors", "trajectories"]
    for path in (path for each in later[: later.index(kind)] for path in entries(each)):
        path.unlink()
    damaged = {}
    for path in entries(kind)[:2]:
        content = bytearray(path.read_bytes())
        content[-5] ^= 0xFF
        damaged[path] = {"emptied": b"", "truncated": content[: len(content) // 2], "flipped": content}[damage]
        path.write_bytes(damaged[path])
    jsrda("train")
    assert predictions() == expected
    assert len(damaged) == 2 and all(path.read_bytes() != content for path, content in damaged.items())


def test_a_damaged_studio_video_or_checksum_is_made_again(expected):
    save(video_config("", dataset={"layout": "synthetic", "name": "studio", "studio": STUDIO}))
    jsrda("extract")
    entries("digests")[0].write_text("damaged")
    assert computed(jsrda("extract")) == {}
    (video,) = Path(".jsrda/cache/studio").glob(f"*/{WAVE}")
    video.write_bytes(video.read_bytes()[:3000])
    assert computed(jsrda("extract")) == {"film": 1}


@pytest.mark.parametrize("remembered", [False, True], ids=["hashed", "hash remembered"])
def test_a_video_changed_with_its_size_and_time_kept_is_not_served_stale(studio, monkeypatch, remembered):
    if remembered:
        monkeypatch.setattr(fingerprints, "_REMEMBER_BYTES", 0)
        monkeypatch.setattr(fingerprints, "_SETTLED_SECONDS", -1)
    path, frames = Path("clips/wave/1.npy"), np.array(list(open_video(studio / WAVE).frames()))
    path.parent.mkdir(parents=True)
    np.save(path, frames)
    save({"dataset": {"root": "clips"}})
    assert "0 clips with none" in jsrda("extract").stdout
    assert bool(entries("digests")) == (remembered and sys.platform != "win32")
    before = path.stat()
    time.sleep(0.05)
    np.save(path, frames * 0)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert "1 clips with none" in jsrda("extract").stdout


def test_a_moved_dataset_is_not_extracted_again(studio, cached, expected):
    shutil.copytree(studio, "mövéd 数据")
    assert computed(jsrda("train", "--data", "mövéd 数据")) == {}
    assert predictions() == expected


def test_failed_clips_are_listed_counted_and_in_the_exit_status(studio, cached):
    shutil.copytree(studio, "clips")
    Path("clips", WAVE).write_bytes((studio / WAVE).read_bytes()[:-2000])
    Path("clips/wave/wave_actor02_take1_b.avi").write_text("no video")
    result = jsrda("run", "--data", "clips", status=3)
    *_, summary, first, second = result.stderr.splitlines()
    assert "2 clips could not be read" in summary and "actor01_take1_a" in first and "actor02_take1_b" in second
    assert "2 missing" in result.stdout
    assert {row["n"] for row in rows(Path("runs/jsrda/results.csv"))} == {"7"}
    with pytest.warns(UserWarning, match="left out"):
        assert len(api.run("jsrda.yaml", data="clips", jobs=1).failed) == 2


def test_eval_never_mixes_in_another_configs_predictions():
    save(feature_config())
    jsrda("train", "--set", "methods=[svm,bridge]")
    jsrda("eval")
    jsrda("run", "--cache", "fresh", "--out", "alone")
    assert predictions() == predictions("alone")


def test_clearing_the_cache_deletes_only_what_jsrda_wrote():
    studio = STUDIO | {"actions": 2}
    save(video_config("", dataset={"layout": "synthetic", "studio": studio}))
    jsrda("train")
    cache = Path(".jsrda/cache")
    (filmed,) = cache.glob("studio/*")
    (filmed / "wave" / f".{'0' * 32}.partial").touch()
    own = [cache / "notes.txt", cache / "vectors/mine.h5", filmed / "wave/mine.avi", cache / "studio/mine/manifest.csv"]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    assert "12 files" in jsrda("cache", "trajectories").stdout
    jsrda("cache", "predictions", "--clear")
    assert not entries("predictions") and entries("vectors")
    jsrda("cache", "--clear")
    assert sorted(path for path in cache.rglob("*") if path.is_file()) == sorted(own)


def test_workers_do_not_hang_when_the_program_has_used_opencvs_threads(studio):
    save(video_config(studio))
    busy = "import cv2, numpy; cv2.setNumThreads(2); cv2.GaussianBlur(numpy.zeros((2000, 2000), 'f4'), (31, 31), 0)"
    busy += "; cv2.resize(numpy.zeros((2000, 2000), 'u1'), None, fx=2, fy=2)"
    assert "18 computed" in ended(start("extract", "--jobs", 2, prelude=busy))[1]
