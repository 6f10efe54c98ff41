"""The `dataset` section of the config."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from jsrda.datasets.patterns import PathPattern
from jsrda.records import Footage
from jsrda.settings import Settings
from jsrda.studio.settings import StudioSettings

Layout = Literal[
    "ixmas", "numa", "numa-skeletons", "wvu", "muhavi", "infar", "fir", "jhmdb", "hmdb51", "ucf101", "ntu",
    "folders", "manifest", "features", "synthetic",
]  # fmt: skip
Names = Annotated[tuple[str, ...], Field(min_length=1)]


class DatasetSettings(Settings):
    """Where the clips are, how they are laid out, and which of them to use."""

    layout: Layout = "folders"
    root: Path | None = None
    name: str | None = None  # default: the layout, or the root's name for the user's own data
    rename: tuple[tuple[str, str], ...] = ()  # written {old: new}, and held as pairs so that settings can be hashed
    classes: Names | None = None  # by their new names; None: all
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
        return value.strip().lower().replace("_", "-") if isinstance(value, str) else value

    @field_validator("classes", "actors", "views", mode="before")
    @classmethod
    def _accept_one_name(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str | int) else value

    @field_validator("rename", mode="before")
    @classmethod
    def _read_renaming(cls, value: Any) -> Any:
        if value is None or isinstance(value, tuple):
            return value or ()
        if not isinstance(value, dict) or any(isinstance(new, list | dict) for new in value.values()):
            raise ValueError("give each old class its new name, as in {walk1: walk, walk2: walk}")
        # An empty value undoes the entry of a config that this one extends.
        pairs = tuple((str(old), str(new).strip()) for old, new in value.items() if new is not None)
        for old, new in pairs:
            if not new:
                raise ValueError(f"the new name of '{old}' is empty; dataset.classes leaves classes out")
        return pairs

    @field_serializer("rename")
    def _write_renaming(self, pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
        return dict(pairs)

    @model_validator(mode="after")
    def _check_pattern(self) -> Self:
        if self.pattern is not None:
            PathPattern(self.pattern)
        return self
