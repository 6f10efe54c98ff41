"""Joint geometrical and statistical alignment: distribution adaptation alone, fitted on the queries."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from jsrda.errors import InputError
from jsrda.methods.adaptation import AdaptationSettings, Dimensions, DistributionAdaptation, Iterations, Kernel
from jsrda.methods.base import EmbeddingMethod
from jsrda.methods.inputs import TrainingSet
from jsrda.methods.neighbours import NearestNeighbour
from jsrda.store.registry import storable


@dataclass(eq=False, repr=False, kw_only=True)
class AdaptingMethod(AdaptationSettings, EmbeddingMethod):
    """What JGSA and JSRDA share: they end in distribution adaptation and 1-NN."""

    pool_sources: bool = False

    def _fit_adaptation(
        self, data: TrainingSet, features: np.ndarray, source_rows: np.ndarray, target_rows: np.ndarray
    ) -> tuple[DistributionAdaptation, NearestNeighbour]:
        """Fit the adaptation on some rows, and 1-NN on the projections of all labelled rows."""
        if not len(target_rows):
            name = type(self).__name__
            raise InputError(f"{name} adapts to unlabelled clips of the target view, and was given none to learn from")
        views = np.zeros_like(data.views) if self.pool_sources else data.views
        source_views = np.unique(views[source_rows])
        parts = [source_rows[views[source_rows] == view] for view in source_views]
        stage = DistributionAdaptation(**{f.name: getattr(self, f.name) for f in fields(AdaptationSettings)})
        fitted = stage.fit_transform(
            [features[rows] for rows in parts], [data.labels[rows] for rows in parts], features[target_rows]
        )

        projected = np.empty((len(features), fitted.shape[1]))
        projected[np.concatenate(parts)] = fitted[: len(source_rows)]
        others = np.setdiff1d(data.labelled, source_rows)
        for view in np.unique(data.views[others]):
            rows = others[data.views[others] == view]
            domain = -1 if view == data.target else int(np.searchsorted(source_views, views[rows[0]]))
            projected[rows] = stage.transform(features[rows], domain)
        return stage, NearestNeighbour().fit(projected[data.labelled], data.labels[data.labelled])


@storable("jgsa", "classes_", "n_features_in_", "adaptation_", "classifier_")
@dataclass(eq=False, repr=False, kw_only=True)
class JGSA(AdaptingMethod):
    """Aligns each view's labelled clips with the unlabelled clips of the target view; 1-NN then decides."""

    dimensions: Dimensions = 30
    iterations: Iterations = 10
    kernel: Kernel = "primal"
    balance_mmd: bool = True

    uses_queries = True

    def least_memory(self, labelled: int, unlabelled: int) -> int:
        return 16 * (labelled + unlabelled) ** 2 if self.kernel == "rbf" else 16 * labelled * unlabelled

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        self.adaptation_, self.classifier_ = self._fit_adaptation(
            data, data.features, data.labelled, data.target_sample
        )

    def _embed(self, features: np.ndarray) -> np.ndarray:
        return self.adaptation_.transform(features)
