"""The instruction sets that numba compiles for."""

import os
from pathlib import Path

from llvmlite import binding

_NUMBA_VARIABLES = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX")


def processor_features() -> set[str]:
    """In LLVM's form, such as "+avx2". numba is slow to import, so it is asked only where it may differ from LLVM."""
    is_configured = any(name in os.environ for name in _NUMBA_VARIABLES) or Path(".numba_config.yaml").exists()
    features = set() if is_configured else _host_features()
    # numba turns AVX off on some processors that lack AVX2, and in virtual machines that pose as a Nocona.
    if {"+avx2", "+neon"} & features and binding.get_host_cpu_name() != "nocona":
        return features
    from numba import config
    from numba.core.codegen import get_host_cpu_features

    return set((get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(","))


def _host_features() -> set[str]:
    try:
        return set(binding.get_host_cpu_features().flatten().split(","))
    except RuntimeError:  # LLVM cannot tell on some systems
        return set()
