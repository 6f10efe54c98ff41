"""Finding footage that cannot be read, without extracting it."""

from functools import partial
from itertools import islice

from jsrda.datasets import Dataset
from jsrda.errors import InputError
from jsrda.features.ranges import in_frames
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Clip
from jsrda.store.cache import Cache
from jsrda.video import open_video


def footage_faults(dataset: Dataset, cache: Cache, scheduler: Scheduler, *, decode: bool) -> list[str]:
    clips = in_frames(dataset.clips, dataset.fps, cache, scheduler)
    return [str(fault) for fault in scheduler.map("read", partial(_fault, decode), clips) if fault]


def _fault(decode: bool, clip: Clip | InputError) -> InputError | None:
    if isinstance(clip, InputError):
        return clip
    try:
        for _ in islice(open_video(clip.path, clip.start, clip.end).timed_frames(), None if decode else 1):
            pass
    except InputError as error:
        return error
    return None
