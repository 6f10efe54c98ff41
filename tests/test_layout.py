"""A package imports only from those before it, and nothing that it should know nothing of."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "jsrda"
PLUMBING = [
    "errors", "atomic", "outputs", "settings", "estimators", "filenames", "processor", "kernel_cache", "kernels",
    "lanes",
]  # fmt: skip
ORDER = [
    *PLUMBING, "records", "store", "parallel", "video", "studio", "datasets", "trajectories", "features", "encoding",
    "methods", "events", "protocols", "inference", "adapting", "report", "config", "experiment",
]  # fmt: skip
UNKNOWN = {
    "trajectories": ["jsrda.video", "jsrda.store", "jsrda.datasets"],
    "encoding": ["jsrda.features.trajectories", "jsrda.datasets", "jsrda.video"],
    "methods": ["jsrda.features", "jsrda.datasets", "jsrda.store.cache", "jsrda.store.storage"],
    "events": ["jsrda.features", "jsrda.datasets", "jsrda.encoding", "jsrda.store.cache"],
    "protocols": ["jsrda.methods", "jsrda.encoding", "jsrda.features"],
    "inference": ["jsrda.protocols", "jsrda.features.trajectories", "jsrda.trajectories"],
    "adapting": ["jsrda.protocols", "jsrda.datasets", "jsrda.trajectories"],
    "report": ["jsrda.methods", "jsrda.encoding", "jsrda.inference"],
    "experiment": ["jsrda.features.trajectories", "jsrda.features.vectors", "jsrda.trajectories", "jsrda.video"],
}
MODULES = sorted(
    path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"
)


def imports(module):
    """Also those inside functions. `from a import b` counts as `a.b`."""
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def package_of(module):
    return module.removesuffix(".py").split("/")[0]


@pytest.mark.parametrize("package", sorted({package_of(module) for module in MODULES}))
def test_imports_follow_the_order(package):
    barred = [f"jsrda.{later}" for later in [*ORDER[ORDER.index(package) + 1 :], "cli"]] + UNKNOWN.get(package, [])
    barred += ["click", *(["matplotlib.figure", "matplotlib.pyplot", "jinja2"] if package != "report" else [])]
    found = [(module, name) for module in MODULES if package_of(module) == package for name in imports(module)]
    assert [(module, name) for module, name in found if f"{name}.".startswith(tuple(f"{b}." for b in barred))] == []


def test_the_runner_names_no_particular_method():
    names = {
        name.rpartition(".")[2] for module in MODULES if package_of(module) == "experiment" for name in imports(module)
    }
    assert names.isdisjoint({"Bridge", "JSRDA", "JGSA", "REWS", "SVM", "SourceOnly", "ThroughPairs", "LLC", "Fisher"})
