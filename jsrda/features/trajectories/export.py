"""Trajectories of single clips at full precision, as the original program's text or as HDF5."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from jsrda import trajectories
from jsrda.errors import InputError
from jsrda.features.trajectories.tracking import Spool, TrackingJob, spool
from jsrda.outputs import is_stream, text_kind
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.own_files import EXPORT_FILE
from jsrda.store.storage import new_hdf5
from jsrda.trajectories.columns import COLUMNS

TABLE = "trajectories"

_ROW = r"\d+\t(-?\d+\.\d{6}\t){39}(-?\d+\.\d{7}\t){396}\n"
_TEXT_FILE = text_kind("a text export", _ROW, rf"(?m:^){_ROW}")


@contextmanager
def text_output(out: Path) -> Iterator[BinaryIO]:
    """A file appears when the block succeeds. A pipe or a device is written to as it is."""
    if is_stream(out):
        with out.open("ab") as stream:
            yield stream
    else:
        with _TEXT_FILE.replacing(out) as partial, partial.open("wb") as file:
            yield file


def export_text(clips: Sequence[TrackingJob], out: BinaryIO, scheduler: Scheduler) -> list[str]:
    """Write the clips' rows one after another. Returns the failures; a clip that fails writes nothing."""
    failures: list[str] = []
    for _, blocks in _extracted(clips, scheduler, failures):
        for rows in blocks:
            out.write(trajectories.format_idt(rows))
    return failures


def export_hdf5(clips: Sequence[TrackingJob], out: Path, scheduler: Scheduler) -> list[str]:
    """One table of all rows; clip i has the rows offsets[i] to offsets[i + 1]. Returns the failures."""
    failures: list[str] = []
    names, offsets = [], [0]
    with new_hdf5(EXPORT_FILE.check(out), "export") as new:
        with new.editing():
            new.file.create_dataset(
                TABLE, (0, COLUMNS), "f4", maxshape=(None, COLUMNS), chunks=(256, COLUMNS), fletcher32=True
            )
        for clip, blocks in _extracted(clips, scheduler, failures):
            offsets.append(offsets[-1])
            for rows in blocks:
                offsets[-1] += len(rows)
                with new.editing():
                    new.file[TABLE].resize(offsets[-1], axis=0)
                    new.file[TABLE][-len(rows) :] = rows
            names.append(str(clip.path).encode(errors="replace").decode())
        if not names:  # leave an earlier file as it is
            raise InputError("; ".join(failures))
        with new.editing():
            new.file["clips"], new.file["offsets"] = names, offsets
        EXPORT_FILE.check(out)  # a file may have appeared in the meantime
    return failures


def _extracted(
    clips: Sequence[TrackingJob], scheduler: Scheduler, failures: list[str]
) -> Iterator[tuple[TrackingJob, Spool]]:
    with TemporaryDirectory(prefix="jsrda-") as folder:
        jobs = [(clip, Path(folder, str(index))) for index, clip in enumerate(clips)]
        results = scheduler.stream("extract", _spool_to_file, jobs, trajectories.warm_up)
        for (clip, path), frames in zip(jobs, results, strict=True):
            if isinstance(frames, InputError):
                failures.append(str(frames))
            else:
                with path.open("rb") as file:
                    yield clip, Spool(file, frames)
            path.unlink()


def _spool_to_file(job: tuple[TrackingJob, Path]) -> int | InputError:
    clip, path = job
    try:
        with path.open("wb") as file:
            spool(clip.blocks(video := clip.open()), file)
            return video.tracked_count
    except InputError as error:
        return error
