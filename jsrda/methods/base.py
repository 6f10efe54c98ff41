"""What every method offers to the experiment runner and to Python users."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from jsrda.errors import InputError
from jsrda.estimators import AvailableIf, ScikitEstimator
from jsrda.methods.algebra import lead_over_second
from jsrda.methods.inputs import UNLABELLED, UNPAIRED, TrainingSet, check_features, check_training
from jsrda.parallel.memory import memory_limit
from jsrda.settings import check_parameters

if TYPE_CHECKING:
    from sklearn.utils import Tags

__all__ = ["UNLABELLED", "UNPAIRED", "EmbeddingMethod", "Estimator", "Method"]


class Estimator(ScikitEstimator):
    """A method or one of its stages."""

    def _start_fit(self) -> None:
        """Check the settings, and forget an earlier fit with the tables that were cached from it."""
        check_parameters(self)
        settings = self.get_params(deep=False)
        for name in [name for name in vars(self) if name not in settings]:
            if name.endswith("_") or isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)


class Method(Estimator):
    """A classifier for clips of a target view.

    A subclass writes `_fit`, and `_class_scores` or `_predict`; they get checked input. It asks the runner for more
    than the labelled clips by overriding what follows, for example with `uses_pairs = True`.
    """

    classes_: np.ndarray
    n_features_in_: int
    codebook_per_view: ClassVar[bool] = False
    default_encoding: ClassVar[Mapping[str, Any]] = {}  # config keys, which a config's own override

    @property
    def uses_pairs(self) -> bool:
        """Whether `fit` wants the pairs' unlabelled target clips."""
        return self.needs_pairs

    @property
    def needs_pairs(self) -> bool:
        """Whether `fit` fails without pairs."""
        return False

    @property
    def uses_queries(self) -> bool:
        """Whether `fit` wants the queries, as unlabelled and unpaired rows of the target view."""
        return False

    def usable_labels(
        self, labels: np.ndarray, paired: np.ndarray, is_target: np.ndarray, held_out: str | None
    ) -> np.ndarray:
        """A mask of the labelled clips to learn from, among those that a fold offers.

        For each clip: its class, whether it is in a pair, and whether it is from the target view of a task that has
        source views. `held_out` is the class that the fold's pairs lack, if any.
        """
        return np.ones(len(labels), bool)

    def least_memory(self, labelled: int, unlabelled: int) -> int:
        """The bytes that `fit` needs for so many clips, if that grows with their square."""
        return 0

    def check_memory(self, labelled: int, unlabelled: int, name: str | None = None) -> None:
        if (needed := self.least_memory(labelled, unlabelled)) > (limit := memory_limit()):
            raise InputError(
                f"{name or type(self).__name__} compares every two of its {labelled + unlabelled:,} clips, which needs "
                f"at least {needed / 1e9:,.1f} GB of memory, and there are {limit / 1e9:,.1f} GB. "
                "Use fewer clips, or the method bridge"
            )

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        views: np.ndarray | None = None,
        takes: np.ndarray | None = None,
        target: Any = None,
        memo: dict[Any, Any] | None = None,
    ) -> Self:
        """Learn from clips in rows.

        y: a class per row, or UNLABELLED (-1), None, NaN or "". Without `views`, labels of ±1 are two classes.
        views: each row's view; None for a single view. `target` is the view that `predict` will be asked about.
        takes: rows with the same value show one performance; UNPAIRED, or None for all rows, where unknown.
            A take with a row in every view is a pair.
        memo: fits on the very same arguments may share one dict, to reuse the stages whose settings agree.
        """
        from sklearn.utils.validation import validate_data

        self._start_fit()
        data = check_training(X, y, views, takes, target)
        if self.needs_pairs and not data.pairs.size:
            cause = "no take has a clip in every view" if data.target else "there is only one view"
            raise InputError(f"{type(self).__name__} needs takes seen from the source and target views, but {cause}")
        self.check_memory(len(data.labelled), len(data.unlabelled_target) * (self.uses_pairs or self.uses_queries))
        self._fit(data, {} if memo is None else memo)
        validate_data(self, X, skip_check_array=True)  # notes the number and the names of the columns
        self.classes_ = data.classes
        return self

    def predict_with_score(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each target clip's class, and a confidence between 0 and 1. No row affects another."""
        features = self._check_queries(X)
        labels, scores = checked_answers(*self._predict(features), len(features), len(self.classes_))
        return self.classes_[labels], scores

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_with_score(X)[0]

    @AvailableIf(lambda self: type(self)._class_scores is not Method._class_scores)
    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """(rows, classes), highest for the predicted class. For two classes (rows,), positive for the second."""
        features = self._check_queries(X)
        scores, winners = np.array(self._class_scores(features), float), self._predict(features)[0]
        # Votes and ties can go against the scores. The winner is then put just ahead.
        overruled = np.flatnonzero(scores.argmax(axis=1) != winners)
        scores[overruled, winners[overruled]] = np.nextafter(scores[overruled].max(axis=1), np.inf)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def score(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> float:
        """The accuracy, between 0 and 1."""
        from sklearn.metrics import accuracy_score

        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags

    def _check_queries(self, X: np.ndarray) -> np.ndarray:
        self._check_fitted("classes_")
        if not isinstance(X, np.ndarray) or hasattr(self, "feature_names_in_"):
            self._check_column_names(X)
        return check_features(X, self.n_features_in_, type(self).__name__)

    def _check_column_names(self, X: Any) -> None:
        from sklearn.utils.validation import validate_data

        try:
            validate_data(self, X, reset=False, skip_check_array=True, ensure_2d=False)
        except ValueError as error:
            raise InputError(str(error)) from None

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        raise NotImplementedError

    def _class_scores(self, features: np.ndarray) -> np.ndarray:
        """(rows, classes): the highest score wins."""
        raise NotImplementedError(f"{type(self).__name__} must define `_class_scores` or `_predict`")

    def _predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Indices into `classes_`, and confidences."""
        scores = np.asarray(self._class_scores(features))
        if scores.shape != (shape := (len(features), len(self.classes_))) or np.isnan(scores).any():
            raise InputError(
                f"{type(self).__name__} must give scores of shape {shape} without NaN; these are {scores.shape}"
            )
        return scores.argmax(axis=1), np.clip(lead_over_second(scores), 0, 1)


def checked_answers(labels: Any, scores: Any, queries: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    labels, scores = np.asarray(labels), np.asarray(scores, float)
    if not labels.shape == scores.shape == (queries,) or not np.isin(labels, range(classes)).all():
        raise InputError(f"a method must give each of the {queries} queries a class from 0 to {classes - 1}")
    return labels.astype(int), scores


class EmbeddingMethod(Method):
    """Maps clips into a space of its own, where `classifier_`, a `LinearSVM` or a `NearestNeighbour`, decides."""

    classifier_: Any

    def _embed(self, features: np.ndarray) -> np.ndarray:
        return features

    def _class_scores(self, features: np.ndarray) -> np.ndarray:
        return self.classifier_.class_scores(self._embed(features), len(self.classes_))

    def _predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.classifier_.predict_with_score(self._embed(features))
