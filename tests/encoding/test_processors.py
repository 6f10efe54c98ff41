"""The kernels take another form on each kind of processor. Run those that this one can."""

import os
import subprocess
import sys

import pytest
from numba.core.codegen import get_host_cpu_features

CHECKS = """
from tests.encoding import test_fisher, test_search
test_search.test_the_recheck_finds_what_rounding_hides()
test_search.test_short_sketches_alone_would_lose_neighbours()
test_search.test_rounded_distances_alone_find_nearly_all_neighbours()
test_fisher.test_gradients_follow_their_equation.hypothesis.inner_test(count=200, gaussians=37, width=19, seed=0)
"""


@pytest.mark.parametrize("features", ["", "+avx2,+fma", "+avx2,+fma,+avxvnni", "+avx2,+fma,+avx512f"])
def test_kernels_are_right_with_other_instructions(features, request):
    if features and not set(features.split(",")) <= set(get_host_cpu_features().split(",")):
        pytest.skip(f"this processor cannot run {features}")
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    subprocess.run([sys.executable, "-c", CHECKS], env=environment, cwd=request.config.rootpath, check=True)
