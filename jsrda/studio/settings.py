"""The settings of the synthetic studio."""

import re
from typing import Annotated

from pydantic import Field, field_validator

from jsrda.settings import Settings

STUDIO_VERSION = 1  # raise it whenever the same settings would film different pixels


class StudioSettings(Settings):
    """Who performs what, before which cameras."""

    views: Annotated[tuple[str, ...], Field(min_length=1, max_length=16)] = ("cam0", "cam1", "cam2")
    overhead: bool = True  # the last of several views looks down
    actions: Annotated[int, Field(ge=2, le=12)] = 6
    actors: Annotated[int, Field(ge=1, le=200)] = 5
    takes: Annotated[int, Field(ge=1, le=100)] = 2
    width: Annotated[int, Field(ge=48, le=1920)] = 160
    height: Annotated[int, Field(ge=48, le=1920)] = 120
    frames: Annotated[int, Field(ge=8, le=20_000)] = 40  # the mean length of a take
    thermal: bool = False
    seed: Annotated[int, Field(ge=0)] = 0

    @field_validator("views")
    @classmethod
    def _usable_as_file_names(cls, views: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"[\w-]{1,40}", view) for view in views):
            raise ValueError("a view's name is 1 to 40 letters, digits, hyphens or underscores")
        if len({view.casefold() for view in views}) < len(views):
            raise ValueError("two views have the same name")
        return views
