"""Made-up studies, with predictions that are right at a chosen rate."""

import random
from dataclasses import replace
from itertools import permutations, product

from jsrda.config.schema import build_config
from jsrda.experiment.runner import LIBRARIES
from jsrda.report import Outcome, Prediction, Quoted, Study, Sweep

ACTIONS = ("check-watch", "cross-arms", "get-up", "kick", "pick-up", "punch")
AWKWARD = ("<b>a_b&c%", "=1+1", "$x^{$|y\\", "[é]--ř", "走る", "_hidden*")


def outcome(method="svm", protocol="leave-one-actor-out", task=(("cam0",), "cam1"), skill=0.8, **options):
    classes, actors = options.pop("classes", ACTIONS), options.pop("actors", 6)
    input_ = options.pop("input", "real")
    generator = random.Random(repr((method, protocol, task, skill, input_)))
    predictions = []
    for held_out in classes if protocol == "unseen-action" else [None]:
        for actor, label, take in product(range(actors), classes, range(3)):
            rate = skill - 0.02 * (actor % 4) - 0.25 * (label == held_out) if skill < 1 else 1
            predicted = label if generator.random() < rate else generator.choice(classes)
            clip = f"{task[1]}/{actor}-{label}-{take}"
            predictions.append(Prediction(f"fold{actor}", clip, f"actor{actor}", label, predicted, held_out))
    return Outcome(method, protocol, *task, input_, tuple(predictions), **options)


def tasks(views):
    names = [f"cam{view}" for view in range(views)]
    pairs = [((source,), target) for source, target in permutations(names, 2)]
    return pairs + [(tuple(n for n in names if n != target), target) for target in names if views > 2]


def study(views=3, methods=("bridge", "jsrda", "rews"), **options):
    outcomes = []
    for protocol, task in product(("leave-one-class-out", "leave-one-actor-out", "unseen-action"), tasks(views)):
        for rank, method in enumerate(methods):
            common = {"used_queries": method == "rews", **options}
            outcomes.append(outcome(method, protocol, task, 0.95 - 0.08 * rank, **common))
            if protocol == "leave-one-class-out":
                outcomes.append(outcome(method, protocol, task, float(method == "jsrda"), input="noise", **common))
    return Study(
        "studio",
        "synthetic",
        540,
        tuple(outcomes),
        quoted=(Quoted("JSRDA", "MuHAVi multi-view", "99.8", "JSRDA paper, table 7"),),
        failed={"cam0/broken.avi": "ends after 12 of 80 frames"},
        motionless=("cam1/still.avi",),
        stretched=("cam2/short.avi",),
        config=build_config({}).resolved(),
        versions=dict.fromkeys(("python", *LIBRARIES), "1.0"),
    )


def sweep(keys, skills, protocols=("leave-one-actor-out",), method="jsrda"):
    """`skills` maps each setting to its rate. The noise control is always right."""
    return Sweep(
        keys,
        tuple(
            (
                setting,
                tuple(
                    outcome(method, protocol, skill=rate, input=input_)
                    for protocol in protocols
                    for input_, rate in (("real", skill), ("noise", 1))
                ),
            )
            for setting, skill in skills.items()
        ),
    )


def skip(original, reason):
    return replace(original, predictions=(), skipped=reason)


def awkward_study():
    """Markup in every string that a user can choose."""
    outcomes = [
        outcome(name, task=((source,), target), classes=AWKWARD, actors=2)
        for name in AWKWARD
        for source, target in (AWKWARD[:2], AWKWARD[2:4])
    ]
    outcomes.append(skip(outcome(), f"too few takes of {AWKWARD[0]}"))
    return Study(
        AWKWARD[0],
        "real",
        72,
        tuple(outcomes),
        sweeps=(sweep((AWKWARD[2],), {(name,): 0.5 for name in (*AWKWARD, "$\\nope$")}, method=AWKWARD[5]),),
        title=" ".join(AWKWARD),
        quoted=(Quoted(*AWKWARD[:4]),),
        notes=AWKWARD,
        failed=dict.fromkeys(AWKWARD, AWKWARD[0]),
        stretched=AWKWARD,
        config=f"classes: [{AWKWARD[0]}]\n",
        versions={AWKWARD[0]: AWKWARD[0]},
    )
