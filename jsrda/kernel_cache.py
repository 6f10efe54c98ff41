"""numba's disk cache, read without starting its compiler."""

from typing import Any

import numba.cpython.hashing  # noqa: F401 (the only part of the compiler that gives finished code a symbol)
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):
    """numba's own first imports all that it can compile, and SciPy's linear algebra, which takes a third of a second.

    Finished code needs only the runtime. If a kernel is missing, the compiler loads the rest by itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)
