"""No command replaces or removes a file that jsrda did not write, and every rerun over its own output works."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import cv2
import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure

import jsrda as api
from jsrda.features.trajectories import export
from jsrda.report import pictures, write_report
from jsrda.video import write_video
from tests.experiment.samples import ended, feature_config, jsrda, refusal, save, start, video_config
from tests.report.studies import study

# Written by release 0.1.0: `show` and `extract` of the two clips below, and `run` with a sweep.
RELEASED = Path(__file__).with_name("released-outputs.zip")
RELEASED_MODEL = Path(__file__).parents[1] / "experiment/format1/bridge.h5"
DRAWINGS = ["png", "mp4", "avi", "mkv", "webm", "gif"]
SWEEP = {"sweeps": {"jsrda.beta": [0.1, 1]}}
USERS_TEXT = {
    "results.csv": "dataset,method,protocol,source,target,input,metric,value,low,high,n,my_remark\n",
    "predictions.csv": "clip,label,score\na.mp4,kick,0.9\n",
    "report.html": '<!DOCTYPE html>\n<html lang="en">\n<head>\n<title>Mine</title></head></html>\n',
    "results.md": "# Results\n\nMine.\n",
    "tables.tex": "\\documentclass[a4paper]{article}\n\\begin{document}\n\\section*{Mine}\n\\end{document}\n",
    "resolved-config.yaml": "seed: 0\ndataset: {layout: ixmas}\nmethods: [bridge]\n",
    "versions.txt": "python 3.11\njsrda 0.1.0\n",
    "sweeps.csv": "sweep,beta,accuracy\n",
    "sweep-1.png": "mine",
}


def square(speed):
    frames = np.full((17, 96, 96), 90, np.uint8)
    for number, frame in enumerate(frames):
        left = 20 + speed * number
        frame[40:46, left : left + 6] = 220
    return frames


@pytest.fixture(autouse=True)
def clips(in_an_empty_folder):
    np.save("moving.npy", square(1))
    np.save("still.npy", square(0))


@pytest.fixture
def released():
    shutil.unpack_archive(RELEASED, "released")
    return Path("released")


@pytest.fixture
def no_work(monkeypatch):
    def fail(*arguments, **options):
        pytest.fail("the work started")

    monkeypatch.setattr("jsrda.experiment.runner.Experiment.corpus", fail)
    monkeypatch.setattr("jsrda.features.trajectories.tracking.TrackingJob.batches", fail)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused(path, *words, cause="that jsrda wrote"):
    before = everything()
    line = refusal(*words)
    assert line.startswith(f"Error: {path}: ") and cause in line
    assert everything() == before


def film(path, frames, codec="libx264", pixels="yuv420p"):
    """As FFmpeg writes it by default."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, width=frames[0].shape[1], height=frames[0].shape[0], pix_fmt=pixels)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())


def plot(path, **options):
    Figure(figsize=(6.4, 3.9)).savefig(path, **options)


@pytest.mark.parametrize("name", USERS_TEXT)
def test_run_keeps_a_users_file_of_every_name(name, no_work):
    save(feature_config(**SWEEP))
    Path(name).write_text(USERS_TEXT[name])
    assert_refused(name, "run", "--out", ".")
    with pytest.raises(api.InputError, match=name):
        api.run("jsrda.yaml", out=".")


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("train", "predictions.csv"),
        ("eval", "results.csv"),
        ("demo", "report.html"),
        ("sweep jsrda.beta=1,2", "sweep-jsrda.beta/sweeps.csv"),
    ],
)
def test_every_experiment_refuses_first(words, name, no_work):
    save(feature_config())
    path = Path("out", name)
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert_refused(path, *words.split(), "--out", "out")


def test_files_that_a_command_does_not_write_are_neither_in_the_way_nor_removed():
    save(feature_config())
    Path("results.csv").write_text("mine")
    jsrda("train", "--out", ".")
    Path("results.csv").rename("sweeps.csv")
    plot("sweep-1.png", dpi=120)
    plot("sweep-2.png", metadata={"Software": None})
    Path("sweep-3.png").mkdir()
    before = everything()
    jsrda("run", "--out", ".")
    assert all(everything()[path] == before[path] for path in before if path.name.startswith("sweep"))


def test_a_file_that_appears_during_the_work_is_kept(monkeypatch):
    Path("versions.txt").write_text("mine")
    before = everything()
    with pytest.raises(api.InputError, match="versions"):
        write_report(study(views=2, actors=2), Path())
    assert everything() == before

    for module, step, command, names in [
        (export, "spool", "extract", ["a.txt", "a.h5"]),
        (pictures, "draw_picture", "show", ["a.png"]),
        (pictures, "draw_video", "show", ["a.mp4"]),
    ]:
        work = getattr(module, step)
        for name in names:
            monkeypatch.setattr(module, step, lambda *given, n=name, w=work: Path(n).write_text("mine") and w(*given))
            assert "that jsrda wrote" in refusal(command, "moving.npy", "--out", name)
            assert Path(name).read_text() == "mine"


@pytest.mark.parametrize("sweeps", [SWEEP, {}])
def test_runs_replace_the_released_report_and_their_own(released, sweeps):
    out = released / "report"
    names = {path.name for path in out.iterdir() if sweeps or not path.name.startswith("sweep")}
    for _ in range(2):
        save(feature_config(**sweeps, title="# Zwölf\n#2"))
        jsrda("run", "--out", out)
        assert {path.name for path in out.iterdir()} == names | {"differences.csv", "figures", "tables"}
        assert "source-only" in (out / "results.csv").read_text()


@pytest.mark.parametrize("suffix", DRAWINGS)
def test_show_replaces_the_released_drawings_and_its_own(released, suffix):
    moving, still = released / f"moving.{suffix}", released / f"still.{suffix}"
    before = moving.read_bytes(), still.read_bytes()
    for clip, out in [("still.npy", moving), ("still.npy", still), ("moving.npy", still), ("moving.npy", still)]:
        jsrda("show", clip, "--out", out)
    assert moving.read_bytes() != before[0] and still.read_bytes() != before[1]


@pytest.mark.parametrize("suffix", ["mp4", "gif"])
def test_a_video_that_tracks_cover_is_known(suffix):
    wall = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (361, 400), np.uint8), (0, 0), 1.5)
    np.save("pan.npy", [wall[:, 2 * step : 2 * step + 361] for step in range(17)])
    jsrda("show", "pan.npy", "--camera", "fixed", "--out", f"a.{suffix}")
    size = Path(f"a.{suffix}").stat().st_size
    jsrda("show", "still.npy", "--out", f"a.{suffix}")
    assert Path(f"a.{suffix}").stat().st_size < size


def test_a_picture_without_tracks_is_known_by_its_mark():
    np.save("dark.npy", square(0) // 3)
    jsrda("show", "dark.npy", "--out", "a.png")
    assert cv2.imread("a.png")[0, 0, 0] == 30
    jsrda("show", "still.npy", "--out", "a.png")
    assert cv2.imread("a.png")[0, 0, 0] == 90


def test_show_keeps_a_users_pictures_and_videos(released, no_work):
    grey = np.repeat(np.random.default_rng(0).integers(60, 90, (384, 384, 1), np.uint8), 3, axis=2)
    colour = grey + np.uint8([0, 40, 120])
    boxed = cv2.rectangle(cv2.circle(grey.copy(), (9, 9), 3, (255, 40, 40), -1), (50, 50), (200, 300), (0, 255, 0), 3)
    Path("mine").mkdir()
    for name, picture in {"grey": grey, "colour": colour, "boxed": boxed}.items():
        cv2.imwrite(f"mine/{name}.png", picture[..., ::-1])
        for suffix in ("mp4", "avi", "gif"):  # without tags, as the studio's are
            write_video(f"mine/{name}.{suffix}", [picture] * 2)
    with av.open(released / "moving.mp4") as drawn:
        frames = [frame.to_ndarray(format="rgb24") for frame in drawn.decode(video=0)]
    film("mine/edited.mp4", frames)
    film("mine/edited.mkv", frames)
    plot("mine/plot.png")
    shutil.copy(released / "report/sweep-1.png", "mine")
    Path("mine/text.mp4").write_text("mine")
    Path("mine/cut.png").write_bytes(Path("mine/grey.png").read_bytes()[:20])
    for path in Path("mine").iterdir():
        assert_refused(path, "show", "moving.npy", "--out", path)


@pytest.mark.parametrize("name", ["rows.txt", "rows.h5"])
def test_extract_replaces_the_released_exports_and_its_own(released, name):
    out = released / name
    size = out.stat().st_size
    for count in (20, 40):
        jsrda("extract", *["moving.npy"] * count, "--out", out)
    assert out.stat().st_size > size


def test_extract_and_fit_keep_every_other_file(released, studio, no_work):
    save(video_config(studio))
    film("a.mp4", [np.zeros((16, 16, 3), np.uint8)])
    with h5py.File("mine.h5", "w") as file:
        file["trajectories"] = np.zeros((1, 436))
    text = (released / "rows.txt").read_text()
    Path("annotated.txt").write_text(text + "my remark\n")
    np.savetxt("table.txt", np.loadtxt(released / "rows.txt"), "%.6f", "\t")
    shutil.copy(studio / "manifest.csv", ".")
    shutil.copy(RELEASED_MODEL, "model.h5")
    commands = {
        released / "rows.txt": ["extract", "moving.npy", "--format", "idt"],
        released / "rows.h5": ["extract", "moving.npy", "--format", "h5"],
        "model.h5": ["fit"],
    }
    for own, words in commands.items():
        for path in {"a.mp4", "mine.h5", "annotated.txt", "table.txt", "manifest.csv", *commands} - {own}:
            assert_refused(path, *words, "--out", path)


def test_a_model_replaces_only_a_model_or_an_empty_file():
    model = api.Model.load(RELEASED_MODEL)
    shutil.copy(RELEASED_MODEL, "released.h5")
    Path("empty").touch()
    for name in ("released.h5", "empty", "empty", "n" * 250 + ".h5"):
        model.save(name)
        assert api.Model.load(name).classes == model.classes
    with pytest.raises(api.InputError, match=r"moving\.npy"):
        model.save("moving.npy")
    assert (np.load("moving.npy") == square(1)).all()


@pytest.mark.parametrize("words", ["extract a.txt", "extract a.h5", "show a.png", "show a.mp4"])
def test_a_link_stays_and_its_target_is_judged(words):
    command, name = words.split()
    target = Path("elsewhere", name)
    Path(name).symlink_to(target)
    for _ in range(2):
        jsrda(command, "moving.npy", "--out", name)
        assert Path(name).is_symlink() and target.stat().st_size
    target.write_text("mine")
    assert_refused(name, command, "moving.npy", "--out", name)


@pytest.mark.parametrize("words", ["extract moving.npy", "extract moving.npy --format h5", "show moving.npy", "fit"])
def test_output_that_cannot_be_written_is_refused_first(words, no_work):
    save(feature_config())
    Path("loop.png").symlink_to("loop.png")
    for out in ("still.npy/below/a.png", "loop.png"):
        assert_refused(out, *words.split(), "--out", out, cause="cannot be written")
    assert_refused("still.npy/out/report.html", "run", "--out", "still.npy/out", cause="cannot be written")


def test_a_read_only_folder_is_refused_first(no_work, monkeypatch):
    def denied(dir):  # permissions do not bind root
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("jsrda.outputs.TemporaryFile", denied)
    assert_refused("new/a.h5", "fit", "--out", "new/a.h5", cause="Permission denied")


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes and /dev/stdout")
def test_only_text_goes_to_a_pipe_or_a_device():
    text = jsrda("extract", "moving.npy").stdout
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(Path("pipe").read_text)
        jsrda("extract", "moving.npy", "--out", "pipe")
    assert received.result() == text != ""
    assert_refused("pipe", "extract", "moving.npy", "--format", "h5", "--out", "pipe", cause="regular file")
    assert_refused("pipe", "fit", "--out", "pipe", cause="regular file")
    assert Path("pipe").is_fifo()
    Path("log").write_text("mine\n")
    appending = "import os; os.dup2(os.open('log', os.O_WRONLY | os.O_APPEND), 1)"
    ended(start("extract", "moving.npy", "--jobs", 1, "--out", "/dev/stdout", prelude=appending))
    assert Path("log").read_text() == "mine\n" + text
