"""The commands, as users type them."""

import io
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import h5py
import numpy as np
import pytest
import yaml
from jsrda.cli.main import main

import jsrda as api
from jsrda.config.recipes import SHARED_KEYS
from jsrda.config.schema import RunSettings
from jsrda.filenames import find_clips
from jsrda.studio.recordings import write_recording
from jsrda.video import open_video
from tests.experiment.samples import REPOSITORY, STUDIO, feature_config, jsrda, refusal, rows, save, video_config

WAVE, KICK = "wave/wave_actor01_take1_a.avi", "kick/kick_actor01_take1_a.avi"


def test_help_imports_no_numerical_library():
    code = """
import sys
from jsrda.cli.main import main
for words in [[], *([name] for name in main.commands)]:
    main([*words, '--help'], standalone_mode=False)
assert not {'numpy', 'scipy', 'sklearn', 'numba', 'cv2', 'av', 'h5py', 'matplotlib', 'pydantic'} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("flags", [[], ["--thermal"]])
def test_demo_writes_a_report_with_every_method(flags):
    studio = STUDIO | {"views": ["thermal"] if flags else ["a", "b"], "actions": 2}
    small = [f"dataset.studio={yaml.safe_dump(studio)}", "llc.words=20", "fisher.gaussians=2"]
    jsrda("demo", *flags, *(word for change in small for word in ("--set", change)), "--out", "out")
    methods = {row["method"] for row in rows(Path("out/results.csv"))}
    assert methods >= ({"bridge", "rews", "svm"} if flags else {"bridge", "jsrda", "source-only"})
    assert "Trajectories of" in Path("out/report.html").read_text(encoding="utf-8")


def test_extract_gives_the_same_rows_as_text_as_hdf5_and_in_python(studio):
    clips = [studio / WAVE, studio / KICK]
    expected = [api.extract(clip, camera="fixed") for clip in clips]
    assert all(len(each) > 10 and each.shape[1] == 436 for each in expected)
    text = jsrda("extract", *clips, "--format", "idt", "--camera", "fixed").stdout
    np.testing.assert_allclose(np.loadtxt(io.StringIO(text)), np.concatenate(expected), atol=1e-6, rtol=1e-6)
    jsrda("extract", *clips, "--format", "h5", "--out", "rows.h5", "--set", "trajectories.camera=fixed", "--jobs", 2)
    with h5py.File("rows.h5") as file:
        np.testing.assert_array_equal(file["trajectories"], np.concatenate(expected))
        assert list(file["offsets"]) == [0, len(expected[0]), sum(map(len, expected))]
        assert list(file["clips"].asstr()) == list(map(str, clips))


def test_extract_goes_on_past_a_bad_clip_and_keeps_an_earlier_file(studio):
    Path("cut.avi").write_bytes((studio / KICK).read_bytes()[:-2000])
    result = jsrda("extract", "cut.avi", "absent.avi", studio / WAVE, status=3)
    assert len(result.stdout.splitlines()) == len(api.extract(studio / WAVE))
    assert "cut.avi" in result.stderr and "absent.avi" in result.stderr
    for name, status in (("rows.txt", 3), ("rows.h5", 1)):
        jsrda("extract", studio / WAVE, "--out", name)
        earlier = Path(name).read_bytes()
        jsrda("extract", "cut.avi", "--out", name, status=status)
        assert Path(name).read_bytes() == earlier
    assert "--out FILE" in jsrda("extract", "cut.avi", "--format", "h5", status=2).stderr


def test_the_raw_ixmas_files_extract(real_data):
    jsrda("extract", real_data / "ixmas-raw", "--out", "rows.h5")
    with h5py.File("rows.h5") as file:
        assert len(file["clips"]) == 4 and np.diff(file["offsets"]).min() > 50


def test_show_draws_a_picture_and_a_video(studio):
    jsrda("show", studio / WAVE)
    picture = cv2.imread("wave_actor01_take1_a-trajectories.png")
    assert np.ptp(picture, axis=2).max() > 100  # coloured lines on a grey frame
    jsrda("show", studio / WAVE, "--out", "drawn.mp4")
    assert len(list(open_video("drawn.mp4").frames())) == len(list(open_video(studio / WAVE).frames()))
    assert "the clip itself" in refusal("show", "drawn.mp4", "--out", "drawn.mp4")


def test_init_and_check(studio):
    shutil.copytree(studio, "my clips")
    assert "18 clips" in jsrda("init", "my clips").stdout
    assert "exists already" in refusal("init", "my clips")
    assert "leave-one-actor-out: 2 of 2 tasks can run" in jsrda("check").stdout
    Path("my clips", WAVE).write_bytes((studio / WAVE).read_bytes()[:-2000])
    assert Path(WAVE).name in jsrda("check", "--decode", status=3).stderr


def test_init_writes_a_config_that_runs_on_features():
    feature_config()
    jsrda("init", "vectors.npz")
    assert "bridge" in jsrda("run").stdout


def test_a_missing_folder_or_config_is_named():
    save(video_config("nowhere"))
    assert "nowhere: no such file or folder" in refusal("run")
    assert "absent.yaml: no such config file" in refusal("run", "--config", "absent.yaml")
    assert "expected KEY=VALUE" in refusal("run", "--set", "seed")


@pytest.mark.parametrize("figures", [2, 20])
def test_numbered_pictures_beside_class_folders_are_not_a_clip(studio, figures):
    shutil.copytree(studio, "clips")
    for number in range(figures):
        Path(f"clips/figure{number}.png").touch()
    assert len(find_clips("clips")) == 18


def test_the_tutorial(studio):
    """Clips of the studio stand in for the reader's: camera b is the new one, and its third actor comes later."""
    listed = rows(studio / "manifest.csv")
    for row in listed:
        old, later = row["view"] == "a", row["actor"] == "actor03"
        folders = (
            [f"clips/{row['label']}", f"both/old/{row['label']}"] if old else ["tomorrow" if later else "both/new"]
        )
        for folder in map(Path, folders):
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(studio / row["path"], folder / f"{row['take']}.avi")
    for view, name, late in (("a", "old", 0), ("b", "new", 25)):
        write_recording([studio / r["path"] for r in listed if r["view"] == view] * 3, Path(f"{name}-camera.mp4"), late)
    write_recording(find_clips("tomorrow"), Path("tonight.mp4"))
    blocks = re.findall(r"```sh\n(.*?)```", (REPOSITORY / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    commands = [shlex.split(line) for block in blocks for line in block.splitlines()]
    _, _, _, adapting, events, _, adapted, timeline, _, _, _, direct = [jsrda(*each[1:]).stdout for each in commands]
    assert re.search(r"starts (0\.9|1\.[01]) s after", adapting)
    for labels in (adapted, direct):
        assert sum(Path(row["clip"]).name.startswith(row["label"]) for row in rows(labels)) >= 2
    assert rows(events) and len(rows(timeline)) > 1 and Path("tonight-events.mp4").exists()


def test_the_manual_names_every_command_option_and_key():
    manual = (REPOSITORY / "docs/config.md").read_text(encoding="utf-8")
    flags = {flag for command in main.commands.values() for p in command.params for flag in p.opts if flag[0] == "-"}
    names = [*(f"jsrda {name}" for name in main.commands), *flags, *RunSettings.model_fields, *SHARED_KEYS]
    assert [name for name in names if not re.search(rf"[`\[ ]{name}\b", manual)] == []
