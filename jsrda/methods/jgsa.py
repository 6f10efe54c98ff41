"""Joint geometrical and statistical alignment: distribution adaptation alone, fitted on the queries."""

from dataclasses import dataclass, fields
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Gt

from jsrda.errors import InputError
from jsrda.methods.adaptation import DistributionAdaptation, Iterations, Kernel
from jsrda.methods.base import Method
from jsrda.methods.inputs import TrainingSet
from jsrda.methods.neighbours import NearestNeighbour
from jsrda.store.registry import storable


@storable("jgsa", "classes_", "n_features_in_", "adaptation_", "classifier_")
@dataclass(eq=False, repr=False)
class JGSA(Method):
    """Aligns each view's labelled clips with the unlabelled clips of the target view; 1-NN then decides."""

    beta: Annotated[float, Ge(0)] = 0.1
    dimensions: Annotated[int, Ge(1)] = 30
    iterations: Iterations = 10
    kernel: Kernel = "primal"
    kernel_width: Annotated[float, Gt(0)] = 1.0
    closeness: Annotated[float, Gt(0)] = 1.0
    target_variance: Annotated[float, Gt(0)] = 1.0
    balance_mmd: bool = True
    pool_sources: bool = False

    uses_queries = True

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        self.adaptation_, self.classifier_ = adapt(self, data, data.features, data.labelled, data.unlabelled_target)

    def _predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.classifier_.predict_with_score(self.adaptation_.transform(features))


def adapt(
    method: Any, data: TrainingSet, features: np.ndarray, source_rows: np.ndarray, target_rows: np.ndarray
) -> tuple[DistributionAdaptation, NearestNeighbour]:
    """Fit the adaptation on some rows with the method's settings, and 1-NN on the projections of all labelled rows."""
    if not len(target_rows):
        name = type(method).__name__
        raise InputError(f"{name} adapts to unlabelled clips of the target view, and was given none to learn from")
    views = np.zeros_like(data.views) if method.pool_sources else data.views
    source_views = np.unique(views[source_rows])
    parts = [source_rows[views[source_rows] == view] for view in source_views]
    stage = DistributionAdaptation(**{f.name: getattr(method, f.name) for f in fields(DistributionAdaptation)})
    fitted = stage.fit_transform(
        [features[rows] for rows in parts], [data.labels[rows] for rows in parts], features[target_rows]
    )

    projected = np.empty((len(features), fitted.shape[1]))
    projected[np.concatenate([*parts, target_rows])] = fitted
    others = np.setdiff1d(data.labelled, source_rows)
    for view in np.unique(data.views[others]):
        rows = others[data.views[others] == view]
        domain = -1 if view == data.target else int(np.searchsorted(source_views, views[rows[0]]))
        projected[rows] = stage.transform(features[rows], domain)
    return stage, NearestNeighbour().fit(projected[data.labelled], data.labels[data.labelled])
