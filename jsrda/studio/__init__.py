"""A synthetic studio that films jointed figures with synchronised cameras."""

from jsrda.studio.settings import STUDIO_VERSION, StudioSettings
from jsrda.studio.takes import StudioTake, film_take, studio_takes, write_manifest

__all__ = ["STUDIO_VERSION", "StudioSettings", "StudioTake", "film_take", "studio_takes", "write_manifest"]
