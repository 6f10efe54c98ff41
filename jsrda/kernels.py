"""Compiling numba kernels on first use, into a disk cache that never serves stale code."""

import hashlib
from collections.abc import Callable
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any

_VECTOR_LAYER = Path(__file__).with_name("lanes.py")


class Deferred:
    """Stands for what numba makes of a function, so that a command that runs no kernel need not import numba."""

    def __init__(self, function: Any, make: Callable[[Any], Any]) -> None:
        update_wrapper(self, function)
        self._make = partial(make, function)

    @cached_property
    def _made(self) -> Any:
        return self._make()

    @cached_property
    def _numba_type_(self) -> Any:
        """numba asks for this when it compiles a caller."""
        from numba.core.registry import cpu_target

        made = self._made
        cpu_target.typing_context.refresh()  # to learn of an intrinsic that has only just been made
        return cpu_target.typing_context.resolve_value_type(made)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._made(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._made, name)


def njit(**options: Any) -> Callable[[Any], Any]:
    """`numba.njit(**options)`, for the helpers of kernels."""
    return partial(Deferred, make=partial(_dispatcher, options))


def cached_kernel(**options: Any) -> Callable[[Any], Any]:
    """`numba.njit(cache=True, **options)`. Where the installation is read-only, numba uses the user's cache folder.

    numba notices changes to a kernel's own file only, but a kernel also compiles in helpers and constants from its
    neighbours. It names its cache files after the function, so that name carries a digest of the whole folder, and of
    the vector layer.

    The name covers the processor too. numba's index tells processors apart, but it numbers their code files
    without a lock, so two machines that compile at once into a shared folder can each be given the other's.
    """

    def defer(function: Any) -> Deferred:
        sources = _digest_of_sources(Path(function.__code__.co_filename).parent)  # now, while they are what runs
        return Deferred(function, partial(_cached_dispatcher, options, sources))

    return defer


def _dispatcher(options: dict[str, Any], function: Any) -> Any:
    import numba

    return numba.njit(**options)(function)


def _cached_dispatcher(options: dict[str, Any], sources: str, function: Any) -> Any:
    from numba.core.registry import cpu_target

    from jsrda.kernel_cache import KernelCache

    processor = cpu_target.target_context.codegen().magic_tuple()  # system, model and instruction sets
    function.__qualname__ += "_" + hashlib.sha256(f"{processor}{sources}".encode()).hexdigest()[:8]
    dispatcher = _dispatcher(options, function)
    dispatcher._cache = KernelCache(function)  # numba has no option that chooses the cache
    return dispatcher


@cache
def _digest_of_sources(folder: Path) -> str:
    paths = [*sorted(folder.glob("*.py")), _VECTOR_LAYER]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
