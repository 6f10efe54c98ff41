"""Folders, manifests and feature files, read as a table of clips."""

from jsrda.datasets.clips import Dataset
from jsrda.datasets.guess import guess_settings
from jsrda.datasets.load import load_dataset
from jsrda.datasets.published import PUBLISHED
from jsrda.datasets.settings import DatasetSettings
from jsrda.datasets.summary import summarise
from jsrda.records import Clip, Footage

__all__ = ["PUBLISHED", "Clip", "Dataset", "DatasetSettings", "Footage", "guess_settings", "load_dataset", "summarise"]
