"""`predict --events` beside the extraction that it rests on, in one process."""

import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import jsrda
from jsrda.studio.recordings import write_recording
from scripts.bench.measure import Comparison, cost


def model_rows(model: jsrda.Model, path: Path) -> None:
    """The model's own extraction, which surveys the footage and removes its noise."""
    with closing(model.sources[0].inputs([path], None, None)[0]()) as recording:
        for known in recording.progress():
            recording.forget_before(known - 1)


def run() -> Iterator[Comparison]:
    data = Path(os.environ["JSRDA_TEST_DATA"])
    with TemporaryDirectory() as folder:
        dataset = {"layout": "ixmas", "root": str(data / "ixmas-subset"), "actors": ["alba", "amel", "andreas"]}
        model = jsrda.fit({"dataset": dataset, "tasks": ["single"]}, events=True, cache=folder)
        write_recording(sorted(data.glob("ixmas-subset/[cd]*cam1*")), joined := Path(folder, "joined.mp4"))
        for name, path in (("joined IXMAS clips", joined), ("vtest320", data / "timing/vtest320.avi")):
            ours, rows = cost(partial(model.predict, path, events=True), 2), cost(partial(model_rows, model, path), 2)
            plain = cost(partial(jsrda.extract, path), 2)
            note = (
                f"{ours.seconds / rows.seconds:.2f} extractions; {ours.seconds / plain.seconds:.2f} of `jsrda.extract`"
            )
            yield Comparison(f"Events: {name}", "the model's extraction alone", ours, rows, note)
