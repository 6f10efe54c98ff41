"""The `network` section of the config."""

from typing import Annotated

from annotated_types import MinLen

from jsrda.settings import Settings

DEFAULT_MODEL = "microsoft/xclip-base-patch32"
DEFAULT_COMMIT = "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963"


class NetworkSettings(Settings):
    model: Annotated[str, MinLen(1)] = DEFAULT_MODEL  # a repository on the model hub, or a folder
    revision: Annotated[str, MinLen(1)] | None = None  # a commit, tag or branch of the repository
    colour: bool = True
    square: bool = False  # wide frames too get all rows of patches
