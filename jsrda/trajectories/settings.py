"""What a user can choose about extraction."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from jsrda.settings import Settings
from jsrda.trajectories.constants import PATCH

Side = Annotated[int, Field(ge=PATCH, le=4320)]


class TrajectorySettings(Settings):
    """`camera`: remove camera motion never (fixed), always (moving), or where it exceeds `still_threshold` (auto).

    `still_threshold` is in rescaled pixels per frame. A frame's short side is rescaled into `min_side`…`max_side`;
    None switches either limit off.
    """

    camera: Literal["auto", "fixed", "moving"] = "auto"
    still_threshold: Annotated[float, Field(gt=0)] = 0.2
    min_side: Side | None = 96
    max_side: Side | None = 480

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min_side and self.max_side and self.min_side > self.max_side:
            raise ValueError(f"min_side ({self.min_side}) is above max_side ({self.max_side})")
        return self

    def tracked_side(self, side: int) -> int:
        """What a short side of this many pixels is rescaled to."""
        side = max(side, self.min_side or 0)
        return min(side, self.max_side or side)
