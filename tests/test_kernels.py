import os
import shutil
import subprocess
import sys

import pytest

from jsrda import kernel_cache, kernels

KERNEL = """
from jsrda.kernels import cached_kernel
from neighbour import FACTOR

@cached_kernel()
def scale(value):
    return FACTOR * value

print(scale(1), sum(scale.stats.cache_hits.values()))
"""

WITH_HELPERS = """
import sys
from jsrda.kernels import cached_kernel, njit
from jsrda.lanes import traced

@traced
def doubled(value) -> int:
    return 2 * value

@njit(inline="always")
def tripled(value):
    return 3 * value

@cached_kernel()
def both(value, text):
    return doubled(tripled(value)), hash(text + "b")

print("numba" in sys.modules)
product, hashed = both(2, "a")
print(product, hashed == hash("ab"), "scipy.linalg" in sys.modules)
"""
FEATURES = """
from jsrda.processor import processor_features
ours = processor_features()
from numba.core.registry import cpu_target
print(ours == set(cpu_target.target_context.codegen().magic_tuple()[2].split(",")))
"""


def run(folder, **environment):
    """The kernel's result, and whether it came from the cache."""
    command = [sys.executable, "-B", folder / "kernel.py"]
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | environment
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout.split()


def test_a_kernel_is_compiled_once_and_again_when_a_neighbour_changes(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "neighbour.py").write_text("FACTOR = 2")
    assert [run(tmp_path), run(tmp_path)] == [["2", "0"], ["2", "1"]]
    (tmp_path / "neighbour.py").write_text("FACTOR = 3")
    assert run(tmp_path) == ["3", "0"]


def test_a_kernel_is_compiled_again_when_the_vector_layer_changes(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "neighbour.py").write_text("from jsrda.lanes import FACTOR")
    package = tmp_path / "jsrda"
    package.mkdir()
    (package / "__init__.py").touch()
    for module in kernels, kernel_cache:
        shutil.copy(module.__file__, package)
    for factor in "23":
        (package / "lanes.py").write_text(f"FACTOR = {factor}")
        assert run(tmp_path) == [factor, "0"]


def test_kernels_are_cached_when_the_installation_cannot_be_written(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "neighbour.py").write_text("FACTOR = 2")
    (tmp_path / "__pycache__").touch()  # unlike permissions, a file in the way stops root too
    home = {"XDG_CACHE_HOME": str(tmp_path / "home"), "HOME": str(tmp_path / "home")}
    assert [run(tmp_path, **home), run(tmp_path, **home)] == [["2", "0"], ["2", "1"]]


def test_processors_that_compile_at_once_keep_their_own_code(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "neighbour.py").write_text("from numba import config\nFACTOR = 3 if config.CPU_NAME else 2")
    host, other = tmp_path / "host", tmp_path / "other"
    assert run(tmp_path, NUMBA_CACHE_DIR=str(host)) == ["2", "0"]
    assert run(tmp_path, NUMBA_CACHE_DIR=str(other), NUMBA_CPU_NAME="generic") == ["3", "0"]
    # Both found the folder empty. The host was the last to write its index, and the other to write its code.
    for code in other.rglob("*.nbc"):
        code.replace(host / code.relative_to(other))
    assert run(tmp_path, NUMBA_CACHE_DIR=str(host)) == ["2", "1"]


def test_a_kernel_calls_helpers_and_loads_again_without_the_compiler(tmp_path):
    (tmp_path / "kernel.py").write_text(WITH_HELPERS)
    assert [run(tmp_path), run(tmp_path)] == [["False", "12", "True", "True"], ["False", "12", "True", "False"]]


@pytest.mark.parametrize(
    "variables", [{}, {"NUMBA_CPU_NAME": "generic"}, {"NUMBA_CPU_FEATURES": "+sse2"}, {"NUMBA_ENABLE_AVX": "0"}]
)
def test_the_processors_features_are_those_that_numba_compiles_for(tmp_path, variables):
    (tmp_path / "kernel.py").write_text(FEATURES)
    assert run(tmp_path, **variables) == ["True"]
