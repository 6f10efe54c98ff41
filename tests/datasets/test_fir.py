from collections import Counter

import pytest

from jsrda.config.files import load_config
from jsrda.datasets import PUBLISHED, load_dataset
from jsrda.errors import InputError
from tests.datasets import downloads
from tests.datasets.trees import columns, load, notes, touch, write

ANNOTATION = "annotation/annotation_20170203_human.csv"
LOG = "20170203_p1_dark1.csv"


@pytest.mark.parametrize(
    ("preset", "still"), [("fir", {"no-action": 1080}), ("fir7", {"sit": 360, "lie": 360, "stand": 360})]
)
def test_the_presets_on_the_real_annotations(real_data, tmp_path, preset, still):
    (tmp_path / "annotation").symlink_to(real_data / "fir" / "annotation")
    rows = [line for path in tmp_path.glob("annotation/*_human.csv") for line in path.read_text().split()]
    touch(tmp_path, *{f"{row[:8]}/raw/{row.split(',')[0]}" for row in rows})
    dataset = load_dataset(load_config(preset, tmp_path).settings.dataset)
    moving = dict.fromkeys(["walk", "sitdown", "standup", "falling"], 360)
    assert Counter(clip.label for clip in dataset.clips) == moving | still
    assert Counter(clip.actor for clip in dataset.clips) == dict.fromkeys(PUBLISHED["fir"].actors, 280)
    assert len({(clip.actor, clip.path.name[:8]) for clip in dataset.clips}) == 9
    assert (dataset.footage, dataset.default_source, len(dataset.notes)) == ("real", "heat", 1)


SAVED = {
    "as published": lambda text: text,
    "header": lambda text: "File,First,Last,Action,Person\n" + text,
    "title, semicolons": lambda text: "\ufeffDay one\n\n" + text.replace(",", ";"),
    "total": lambda text: text + "Total,450,540\n",
    "spaces, empty cells": lambda text: text.replace(",", " , ").replace("\n", ",,\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_row_is_a_range_of_its_log(tmp_path, form):
    path = downloads.fir(tmp_path) / ANNOTATION
    write(tmp_path, ANNOTATION, SAVED[form](path.read_text()))
    assert columns(load(tmp_path, "fir"), "path", "start", "end", "label", "actor")[:2] == [
        (tmp_path / "20170203/raw" / LOG, 0, 9, "walk", "human1"),
        (tmp_path / "20170203/raw" / LOG, 10, 19, "walk1", "human1"),
    ]


def test_oddities_are_noted(tmp_path):
    rows = [
        f"{LOG},0,9,walk,human1",
        f"{LOG},0,9,walk,human1",
        f"{LOG},9,12,sit,human1",
        "20170203_p2_dark1.csv,0,9,a,b",
    ]
    write(touch(downloads.fir(tmp_path), "20170203_p3_dark1.csv"), ANNOTATION, "\n".join(rows))
    assert notes(load(tmp_path, "fir")).splitlines() == [
        "Annotations left out, as they repeat another: 1 (annotation_20170203_human.csv, line 2)",
        "Annotated recordings that are missing: 1 (20170203_p2_dark1)",
        "Recordings without annotations: 1 (20170203_p3_dark1)",
        "Actions that overlap the one before: 1 (20170203_p1_dark1[9-12])",
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("9,5,sit,human1", "end 5 is before"), ("10,12,sit", "'person' is empty"), ("0,9,sit,human1", ".* is walk by")],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    write(downloads.fir(tmp_path), ANNOTATION, f"{LOG},0,9,walk,human1\n{LOG},{row}\n")
    with pytest.raises(InputError, match=rf"20170203_human\.csv, line 2: {cause}"):
        load(tmp_path, "fir")


def test_a_short_first_row_is_not_taken_for_a_title(tmp_path):
    write(downloads.fir(tmp_path), ANNOTATION, f"{LOG},0,9,walk\n{LOG},10,19,walk,human1\n")
    with pytest.raises(InputError, match="line 1: 'person' is empty"):
        load(tmp_path, "fir")


def test_logs_without_annotations_are_refused(tmp_path):
    with pytest.raises(InputError, match="need their annotations"):
        load(downloads.fir(tmp_path) / "20170203", "fir")
