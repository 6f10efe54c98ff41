"""The `dataset` section of the config."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from jsrda.datasets.patterns import PathPattern
from jsrda.records import Footage
from jsrda.settings import Settings
from jsrda.studio.settings import StudioSettings

Layout = Literal["ixmas", "numa", "wvu", "muhavi", "infar", "folders", "manifest", "features", "synthetic"]
Names = Annotated[tuple[str, ...], Field(min_length=1)]


class DatasetSettings(Settings):
    """Where the clips are, how they are laid out, and which of them to use."""

    layout: Layout = "folders"
    root: Path | None = None
    name: str | None = None  # default: the layout, or the root's name for the user's own data
    classes: Names | None = None  # None: all
    actors: Names | None = None
    views: Names | None = None
    pattern: str | None = None  # such as {label}/{take}/{view}; for wvu, infar and folders
    footage: Footage | None = None  # default: by layout
    fps: Annotated[float, Field(gt=0)] | None = None  # the frame rate of footage that states none
    excerpt: Annotated[float, Field(gt=0, le=1)] = 1.0  # the leading share of each clip to use
    studio: StudioSettings = StudioSettings()

    @field_validator("layout", "footage", mode="before")
    @classmethod
    def _ignore_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("classes", "actors", "views", mode="before")
    @classmethod
    def _accept_one_name(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str | int) else value

    @model_validator(mode="after")
    def _check_pattern(self) -> Self:
        if self.pattern is not None:
            PathPattern(self.pattern)
        return self
