"""Joint sparse representation and distribution adaptation (Liu, Lu, Li and Yang, 2019)."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Gt

from jsrda.errors import InputError
from jsrda.methods.adaptation import DistributionAdaptation, Iterations
from jsrda.methods.dictionaries import Atoms, TransferableDictionaries
from jsrda.methods.inputs import UNLABELLED, TrainingSet
from jsrda.methods.jgsa import AdaptingMethod
from jsrda.methods.neighbours import NearestNeighbour
from jsrda.methods.shared_features import Layers, Noise, SharedFeatures
from jsrda.store.registry import storable


@storable(
    "jsrda", "classes_", "n_features_in_", "shared_features_", "dictionaries_", "adaptation_", "target_", "classifier_"
)
@dataclass(eq=False, repr=False)
class JSRDA(AdaptingMethod):
    """Shared features, transferable dictionaries and distribution adaptation, each fitted on the pairs; then 1-NN.

    The first three fields switch the stages off for the ablations. The stages' classes explain the others.
    """

    shared_features: bool = True
    dictionaries: bool = True
    adaptation: bool = True

    noise: Noise = 0.6
    layers: Layers = 1
    bandwidth: Annotated[float, Gt(0)] = 2.0

    atoms: Atoms = 1000
    sparsity: Annotated[int, Ge(1)] = 50
    ksvd_rounds: Iterations = 10
    shortest_atom: Annotated[float, Gt(0)] = 1e-3
    seed: Annotated[int, Ge(0)] = 0

    _: KW_ONLY
    adapt_to_queries: bool = False

    codebook_per_view = True
    needs_pairs = True

    @property
    def uses_queries(self) -> bool:
        return self.adaptation and self.adapt_to_queries

    def usable_labels(
        self, labels: np.ndarray, paired: np.ndarray, is_target: np.ndarray, held_out: str | None
    ) -> np.ndarray:
        """A pair's code has one entry, and any other clip's is dense. So if one labelled clip is in no pair, say
        because its twin did not move, JSRDA predicts its class for every query. Unpaired source clips therefore stay
        only where the protocol asks for them, or where they are the majority and have every class.
        """
        is_source = ~is_target
        unpaired = is_source & ~paired
        if 2 * unpaired.sum() > is_source.sum() and set(labels[unpaired]) == set(labels[is_source]):
            return paired | unpaired
        return paired | (unpaired & (labels == held_out))

    def least_memory(self, labelled: int, unlabelled: int) -> int:
        return 20 * (labelled + unlabelled) ** 2 if self.adaptation else 48 * unlabelled**2 * self.dictionaries

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        self.shared_features_: SharedFeatures | None = None
        self.dictionaries_: TransferableDictionaries | None = None
        self.adaptation_: DistributionAdaptation | None = None
        self.target_ = data.target

        data = _without_empty_examples(data)
        features = data.features
        key: tuple[Any, ...] = ("jsrda",)  # grows by each stage's settings, so it names all that an output depends on
        if self.shared_features:
            shared = SharedFeatures(self.noise, self.layers, self.bandwidth)
            key += tuple(shared.get_params().items())
            if key not in memo:
                memo[key] = shared, _run_stage(shared, data, features)
            self.shared_features_, features = memo[key]
        if self.dictionaries:
            coder = TransferableDictionaries(self.atoms, self.sparsity, self.ksvd_rounds, self.shortest_atom, self.seed)
            key += tuple(coder.get_params().items())
            if key not in memo:
                memo[key] = coder, _run_stage(coder, data, features)
            self.dictionaries_, features = memo[key]
        if self.adaptation:
            self.adaptation_, self.classifier_ = self._fit_adaptation(data, features, *self._adaptation_rows(data))
        else:
            self.classifier_ = NearestNeighbour().fit(features[data.labelled], data.labels[data.labelled])

    def _adaptation_rows(self, data: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
        """The third stage's source rows and target rows."""
        labelled = data.labelled[data.views[data.labelled] != data.target]
        if not len(labelled):
            raise InputError("JSRDA needs labelled clips in a source view, but only the target view has labels")
        if self.adapt_to_queries:
            return labelled, data.queries
        is_paired = np.isin(labelled, data.pairs)
        # A view whose pairs carry no labels brings its other labelled clips.
        stands_in = ~np.isin(data.views[labelled], data.views[labelled[is_paired]])
        return labelled[is_paired | stands_in], data.pairs[-1]

    def _embed(self, features: np.ndarray) -> np.ndarray:
        if self.shared_features_ is not None:
            features = self.shared_features_.transform(features)
        if self.dictionaries_ is not None:
            features = self.dictionaries_.transform(features, self.target_)
        if self.adaptation_ is not None:
            features = self.adaptation_.transform(features)
        return features


def _without_empty_examples(data: TrainingSet) -> TrainingSet:
    """Take the label off all-zero source rows. Their code is zero, which is nearer to most queries than any other."""
    labels = np.where(data.features.any(axis=1) | (data.views == data.target), data.labels, UNLABELLED)
    return replace(data, labels=labels) if (labels != UNLABELLED).any() else data


def _run_stage(stage: SharedFeatures | TransferableDictionaries, data: TrainingSet, features: np.ndarray) -> np.ndarray:
    """Fit a stage on the pairs, and return its output for every row."""
    of_pairs = stage.fit_transform(features[data.pairs])
    output = np.empty((len(features), of_pairs.shape[2]), of_pairs.dtype)
    output[data.pairs] = of_pairs
    others = np.setdiff1d(np.arange(len(features)), data.pairs)
    if isinstance(stage, SharedFeatures):
        output[others] = stage.transform(features[others])
        return output
    for view in np.unique(data.views[others]):
        rows = others[data.views[others] == view]
        output[rows] = stage.transform(features[rows], int(view))
    return output
