"""Input past a limit is refused under caps on memory and processor time."""

import sys
from pathlib import Path

import pytest

from jsrda.config.files import load_config
from tests.experiment.samples import ended, save, start

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets process limits")
# The cap leaves 200 MB beyond what the libraries map. A runaway meets it, or the limit on seconds.
CAPPED = """
import resource, jsrda.experiment.runner
size = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize() + (200 << 20)
resource.setrlimit(resource.RLIMIT_AS, (size, size))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
"""
TEN = "[" + ",".join("0123456789") + "]"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
CASES = {
    "nesting": ("seed: " + "[" * 100_000, "16 levels of nesting"),
    "aliases": (BOMB, "50,000 values"),
    "an alias within itself": ("seed: &a [*a]", "50,000 values"),
    "sweep": ("sweeps: [{" + ", ".join(f"key{i}: {TEN}" for i in range(12)) + "}]", "past the limit of 1,000"),
}


def refused(*words):
    return ended(start(*words, prelude=CAPPED), 1)[1]


@pytest.mark.parametrize("case", CASES)
def test_a_config_past_a_limit(case):
    text, cause = CASES[case]
    Path("jsrda.yaml").write_text(text)
    assert cause in refused("run")


def test_a_huge_config():
    with Path("jsrda.yaml").open("wb") as file:
        file.truncate(4 << 30)
    assert "limit of 256 kB" in refused("run")


def test_a_chain_of_configs():
    for number in range(20):
        save({"extends": f"{number + 1}.yaml"}, f"{number}.yaml")
    assert "deeper than 8 files" in refused("run", "--config", "0.yaml")


def test_a_sweep_at_the_limit_is_accepted():
    config = load_config({"methods": "svm", "sweeps": [{"seed": list(range(40)), "llc.words": list(range(1, 26))}]})
    assert len(config.grids[0].points) == 1000
