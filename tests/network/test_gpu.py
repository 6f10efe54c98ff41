"""On a CUDA GPU, against the processor. These skip without one."""

import numpy as np
import pytest

import jsrda
from jsrda.features.network.architecture import read_architecture
from tests.network.clips import extracted, rows_of, two_colours


@pytest.fixture(autouse=True)
def needs_cuda(torch):
    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")


def test_descriptions_are_those_of_transformers(tiny):
    from jsrda.features.network.tower import Tower
    from tests.network.reference import plain_descriptions

    pixels = np.random.default_rng(0).integers(0, 256, (8, 32, 32, 3), np.uint8)
    tower = Tower(read_architecture(tiny / "config.json", "tiny"), tiny / "model.safetensors", "cuda")
    np.testing.assert_allclose(tower.describe(pixels), plain_descriptions(tiny, [pixels])[0], atol=2e-3)


def test_rows_are_the_same_for_any_jobs(torch, tiny):
    config = two_colours(tiny)
    alone = rows_of(extracted(config))
    assert torch.cuda.memory_allocated()
    np.testing.assert_array_equal(rows_of(extracted(config, "other", jobs=2)), alone)


def test_workers_mend_the_cache_while_their_parent_holds_the_gpu(tiny):
    config = two_colours(tiny, methods=["svm"], protocols=["random-split"], tasks=["single"])
    entries = [*extracted(config).cache.entries("network")]
    for entry in entries:
        entry.write_bytes(b"damaged")
    jsrda.run(config, cache="cache", jobs=2)
    assert b"damaged" not in {entry.read_bytes() for entry in entries}
