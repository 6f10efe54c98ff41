"""A quick start and end for the commands whose work often takes less time than their imports."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_imports(*, quick_exit: bool = False) -> Iterator[None]:
    """Modules last as long as the process, so the garbage collector need not search them, now or later.

    With `quick_exit` it searches nothing at exit either, so a file that is left open in a reference cycle is never
    flushed. That suits only a command that runs none of the user's code.
    """
    if "numpy" in sys.modules:  # another program has called the command, and the process is its own
        yield
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each job uses one, and the others would spin as they start
    if quick_exit:
        atexit.register(gc.freeze)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
