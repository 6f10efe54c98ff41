"""Compiling numba kernels into a disk cache that never serves stale code."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.registry import cpu_target

_VECTOR_LAYER = Path(__file__).with_name("lanes.py")


def cached_kernel(**options: Any) -> Callable[[Any], Any]:
    """`njit(cache=True, **options)`. Where the installation is read-only, numba uses the user's cache folder.

    numba notices changes to a kernel's own file only, but a kernel also compiles in helpers and constants from its
    neighbours. It names its cache files after the function, so that name carries a digest of the whole folder, and of
    the vector layer.

    The digest covers the processor too. numba's index tells processors apart, but it numbers their code files
    without a lock, so two machines that compile at once into a shared folder can each be given the other's.
    """

    def compile_lazily(function: Any) -> Any:
        function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent)}"
        return njit(cache=True, **options)(function)

    return compile_lazily


@cache
def _digest(folder: Path) -> str:
    processor = repr(cpu_target.target_context.codegen().magic_tuple())  # system, model and instruction sets
    sources = b"".join(path.read_bytes() for path in [*sorted(folder.glob("*.py")), _VECTOR_LAYER])
    return hashlib.sha256(processor.encode() + sources).hexdigest()[:8]
