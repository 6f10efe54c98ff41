"""A synthetic studio that films jointed figures with synchronised cameras."""

from jsrda.datasets.studio.settings import STUDIO_VERSION, StudioSettings
from jsrda.datasets.studio.takes import StudioTake, film_take, studio_takes, write_manifest

__all__ = ["STUDIO_VERSION", "StudioSettings", "StudioTake", "film_take", "studio_takes", "write_manifest"]
