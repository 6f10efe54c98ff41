"""The `network` section of the config."""

from jsrda.settings import Settings


class NetworkSettings(Settings):
    pass
