"""`bridge` beside the other methods, and its ablation, as Markdown on standard output.

Usage: python -m scripts.compare_bridge IXMAS_SUBSET RENDERED_NUMA
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

import jsrda
from jsrda.report import Score, mean_score

SEEDS = (0, 1, 2)
ACTOR_OUT, UNSEEN = "leave-one-actor-out", "unseen-action"
OTHERS = ("jsrda", "through-pairs", "source-only")
IXMAS_TASKS = ("cam0->cam1", "cam1->cam0", "cam2->cam3", "cam3->cam2")
NUMA_TASKS = ("v01->v02", "v02->v01")
THIRD_CAMERA_TASKS = ("v01->v03", "v02->v03", "v03->v01", "v03->v02")
# The plain classifiers on bridge's own vectors, which tells the method's gain from the encoding's.
ON_SAME_VECTORS: dict[str, dict[str, Any]] = {
    f"{name}, on bridge's Fisher vectors": {"name": name, **jsrda.Bridge.default_encoding}
    for name in ("through-pairs", "source-only")
}

ABLATIONS: dict[str, dict[str, Any]] = {
    "bridge": {},
    "without twins": {"twins": False},
    "without whitening": {"whitening": None},
    "without the head start": {"head_start": 0},
    "without mirroring": {"fisher": {"mirror": 0}},
    "without balance": {"fisher": {"balance": 0}},
    "without height and time": {"fisher": {"position": []}},
    "LLC in place of Fisher vectors": {"encoder": "llc"},
    "LLC joined to them": {"encoder": ["fisher", "llc"]},
}


@dataclass(frozen=True)
class Column:
    heading: str
    preset: str
    data: str
    protocol: str
    tasks: tuple[str, ...]

    def scores(self, methods: Sequence[Any], seed: int, noise: bool = False) -> list[dict[str, Score]]:
        """For each method, each metric's mean over the tasks."""
        settings = {"methods": list(methods), "protocols": [self.protocol], "tasks": list(self.tasks), "seed": seed}
        settings |= {"dataset.classes": None, "picture": False, "noise_control": noise}
        study = jsrda.run(self.preset, data=self.data, settings=settings)
        outcomes = [outcome for outcome in study.outcomes if (outcome.input == "noise") == noise]
        labels = dict.fromkeys(outcome.method for outcome in outcomes)
        means = (mean_score([outcome for outcome in outcomes if outcome.method == label]) for label in labels)
        return [{score.metric: score for score in scores} for scores in means]

    def headline(self, method: Any, seed: int) -> Score:
        return self.scores([method], seed)[0]["harmonic_mean" if self.protocol == UNSEEN else "accuracy"]

    def cell(self, method: Any, seeds: Sequence[int]) -> str:
        if (method, self.preset, self.protocol) == ("jsrda", "numa", UNSEEN):
            return "not run"  # it takes 120 codebooks
        scores = [self.headline(method, seed) for seed in seeds]
        low, high = mean(score.low for score in scores), mean(score.high for score in scores)
        each = f"; {', '.join(f'{score.value:.1f}' for score in scores)}" if len(seeds) > 1 else ""
        return f"**{mean(score.value for score in scores):.1f}** ({low:.0f}–{high:.0f}{each})"

    def on_noise(self) -> str:
        scores = self.scores(["bridge"], 0, noise=True)[0]
        return " / ".join(f"{scores[metric].value:.1f}" for metric in sorted(scores))


def table(title: str, about: str, columns: Sequence[Column], rows: dict[str, list[str]]) -> str:
    lines = [["", *(column.heading for column in columns)], ["---"] * (len(columns) + 1)]
    lines += [[name, *cells] for name, cells in rows.items()]
    return f"## {title}\n\n{about}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def tables(ixmas: str, numa: str) -> Iterator[str]:
    def both(name: str, preset: str, data: str, tasks: tuple[str, ...]) -> list[Column]:
        headings = {ACTOR_OUT: "actor out", UNSEEN: "unseen action"}
        return [Column(f"{name}, {text}", preset, data, protocol, tasks) for protocol, text in headings.items()]

    cross = both("IXMAS subset", "ixmas", ixmas, IXMAS_TASKS) + both("Rendered NUMA", "numa", numa, NUMA_TASKS)
    single = Column("Rendered NUMA, one view, random split", "numa", numa, "random-split", ("single",))
    third = both("Rendered NUMA", "numa", numa, THIRD_CAMERA_TASKS)[:1]
    cells = "The 95% interval is in brackets, followed by the figures of seeds 0, 1 and 2 where all three were run; "
    cells += "the others are seed 0. `bridge-adapted`, `rews` and `jgsa` learn from the unlabelled queries."

    rows = {"bridge": [column.cell("bridge", SEEDS) for column in cross]}
    rows |= {name: [column.cell(method, SEEDS) for column in cross] for name, method in ON_SAME_VECTORS.items()}
    rows |= {name: [column.cell(name, SEEDS[:1]) for column in cross] for name in ("bridge-adapted", *OTHERS)}
    about = (
        f"Means of {', '.join(IXMAS_TASKS)} (real video, 6 actions) and {', '.join(NUMA_TASKS)} (rendered video). "
        "`bridge`'s defaults were chosen on these takes, so its figures are a little optimistic. Unless a row says "
        f"otherwise, its rivals use LLC vectors. Accuracy, or for the unseen action the harmonic mean. {cells}"
    )
    yield table("Across views", about, cross, rows)

    rows = {name: [single.cell(name, SEEDS)] for name in ("bridge", "rews", "rews-no-weights", "svm")}
    svm = {"name": "svm", **jsrda.Bridge.default_encoding}
    rows["svm, on bridge's Fisher vectors"] = [single.cell(svm, SEEDS)]
    about = "The three views pooled; 30 training and 20 test clips per class, from different takes; 5 repeats a seed."
    yield table("One view", about, [single], rows)

    rows = {name: [column.cell(name, SEEDS[:1]) for column in third] for name in ("bridge", *OTHERS)}
    about = f"{', '.join(THIRD_CAMERA_TASKS)}. That camera has 8 of the 10 actions, so these tasks are easier."
    yield table("With the third camera", about, third, rows)

    unpaired = Column("Rendered NUMA, unpaired", "numa", numa, "unpaired", NUMA_TASKS)
    rows = {name: [unpaired.cell(name, SEEDS[:1])] for name in ("bridge", "bridge-adapted", "source-only", "jgsa")}
    about = "No pairs are given, but the source clips show the very takes that are queried."
    yield table("Without pairs", about, [unpaired], rows)

    columns = [*cross, single, unpaired]
    about = (
        "Seed 0. Chance is about 18 on the IXMAS subset and 10 on rendered NUMA. Unseen action: harmonic mean / "
        "accuracy on the seen actions / recall of the unseen one."
    )
    yield table("On noise", about, columns, {"bridge": [column.on_noise() for column in columns]})

    columns = [*cross, single]
    rows = {
        name: [f"{column.headline({'name': 'bridge', **change}, 0).value:.1f}" for column in columns]
        for name, change in ABLATIONS.items()
    }
    yield table("Ablation", "Seed 0. One change at a time.", columns, rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for text in tables(*sys.argv[1:]):
        print(text, flush=True)
