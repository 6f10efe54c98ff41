"""Trajectories of single clips at full precision, as the original program's text or as HDF5."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np

from jsrda import trajectories
from jsrda.errors import InputError
from jsrda.experiment.extraction import BLOCK_ROWS, Footage
from jsrda.experiment.scheduler import Scheduler
from jsrda.experiment.storage import new_hdf5
from jsrda.trajectories.columns import COLUMNS


def export_text(clips: Sequence[Footage], out: BinaryIO, scheduler: Scheduler) -> list[str]:
    """Write the clips' rows one after another. Returns the failures; a clip that fails writes nothing."""
    failures: list[str] = []
    for _, blocks in _extracted(clips, scheduler, failures):
        for rows in blocks:
            out.write(trajectories.format_idt(rows))
    return failures


def export_hdf5(clips: Sequence[Footage], out: Path, scheduler: Scheduler) -> list[str]:
    """One table of all rows; clip i has the rows offsets[i] to offsets[i + 1]. Returns the failures."""
    failures: list[str] = []
    names, offsets = [], [0]
    with new_hdf5(out, "export") as file:
        table = file.create_dataset(
            "trajectories", (0, COLUMNS), "f4", maxshape=(None, COLUMNS), chunks=(256, COLUMNS), fletcher32=True
        )
        for clip, blocks in _extracted(clips, scheduler, failures):
            for rows in blocks:
                table.resize(len(table) + len(rows), axis=0)
                table[-len(rows) :] = rows
            names.append(str(clip.path).encode(errors="replace").decode())
            offsets.append(len(table))
        if not names:  # leave an earlier file as it is
            raise InputError("; ".join(failures))
        file["clips"], file["offsets"] = names, offsets
    return failures


def _extracted(
    clips: Sequence[Footage], scheduler: Scheduler, failures: list[str]
) -> Iterator[tuple[Footage, Iterator[np.ndarray]]]:
    """Rows wait on disk: a clip's length, and whether it is whole, are known only at its end."""
    with TemporaryDirectory(prefix="jsrda-") as folder:
        jobs = [(clip, Path(folder, str(index))) for index, clip in enumerate(clips)]
        results = scheduler.stream("extract", _save_rows, jobs, trajectories.warm_up)
        for (clip, path), frames in zip(jobs, results, strict=True):
            if isinstance(frames, InputError):
                failures.append(str(frames))
            else:
                yield clip, _load_rows(path, frames)
            path.unlink(missing_ok=True)


def _save_rows(job: tuple[Footage, Path]) -> int | InputError:
    clip, path = job
    try:
        video = clip.open()
        with path.open("wb") as file:
            file.writelines(rows.data for rows in clip.blocks(video))
    except InputError as error:
        return error
    return video.frame_count


def _load_rows(path: Path, frames: int) -> Iterator[np.ndarray]:
    with path.open("rb") as file:
        while (rows := np.fromfile(file, np.float32, BLOCK_ROWS * COLUMNS).reshape(-1, COLUMNS)).size:
            trajectories.set_relative_time(rows, frames)
            yield rows
