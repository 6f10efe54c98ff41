from pathlib import Path

from tests.experiment.samples import feature_arrays, feature_config, jsrda, save


def notes_after_run(arrays, **changes):
    save(feature_config(arrays, methods=["source-only"], **changes))
    jsrda("run")
    lines = Path("runs/jsrda/results.md").read_text().splitlines()
    return [line.lstrip("- ") for line in lines if "cannot be predicted" in line]


def test_the_table_names_a_class_that_was_lost_to_copies():
    arrays = feature_arrays()
    assert notes_after_run(arrays, tasks=["single"]) == []
    arrays["features"][arrays["label"] == "class1"] = 1
    assert notes_after_run(arrays, tasks=["single"]) == [
        "Dropping copies of test clips left these classes with no training clip, so they cannot be predicted: "
        "class1 in fold 'actor0', fold 'actor1', fold 'actor2' and 1 more."
    ]


def test_the_table_names_a_class_that_only_the_tested_actor_performs():
    arrays = feature_arrays()
    kept = (arrays["label"] != "class2") | (arrays["actor"] == "actor3")
    (note,) = notes_after_run({name: array[kept] for name, array in arrays.items()})
    assert note.startswith("These classes are tested with no usable training clip")
    assert "class2 in fold 'actor3' of a" in note
