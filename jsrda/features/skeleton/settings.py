"""The `skeleton` section of the config."""

from jsrda.settings import Settings


class SkeletonSettings(Settings):
    pass
