"""Estimators on arrays. Rows are clips."""

from jsrda.methods.adaptation import DistributionAdaptation
from jsrda.methods.base import UNLABELLED, UNPAIRED, Estimator, Method
from jsrda.methods.baselines import SVM, SourceOnly, ThroughPairs
from jsrda.methods.bridge import Bridge
from jsrda.methods.corrected import Corrected
from jsrda.methods.dictionaries import TransferableDictionaries
from jsrda.methods.inputs import TrainingSet, check_features, check_training
from jsrda.methods.jgsa import JGSA
from jsrda.methods.jsrda import JSRDA
from jsrda.methods.linear import LinearSVM, PrincipalComponents
from jsrda.methods.neighbours import NearestNeighbour
from jsrda.methods.plain_classifier import PlainClassifier
from jsrda.methods.registry import METHODS, warm_up
from jsrda.methods.rews import REWS
from jsrda.methods.shared_features import SharedFeatures
from jsrda.methods.sparse_coding import ksvd, omp

__all__ = [
    "JGSA",
    "JSRDA",
    "METHODS",
    "REWS",
    "SVM",
    "UNLABELLED",
    "UNPAIRED",
    "Bridge",
    "Corrected",
    "DistributionAdaptation",
    "Estimator",
    "LinearSVM",
    "Method",
    "NearestNeighbour",
    "PlainClassifier",
    "PrincipalComponents",
    "SharedFeatures",
    "SourceOnly",
    "ThroughPairs",
    "TrainingSet",
    "TransferableDictionaries",
    "check_features",
    "check_training",
    "ksvd",
    "omp",
    "warm_up",
]
