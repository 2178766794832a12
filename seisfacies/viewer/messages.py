"""What the page may ask. Places are positions in the survey's grid, counted from 0."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt

from seisfacies.viewer.picking.tracking import Snap

Number = Annotated[float, Field(ge=-1e7, le=1e7, allow_inf_nan=False)]
Position = Annotated[int, Field(ge=0, le=10**9)]


class Nothing(BaseModel):
    pass


class Place(BaseModel):
    """Where the user is, and with which run and horizon."""

    survey: NonNegativeInt = 0
    direction: Literal["inline", "crossline", "traverse", "slice"] = "inline"
    position: Position = 0
    corners: list[tuple[Position, Position]] = Field([], max_length=100)
    channel: NonNegativeInt = 0  # The amplitudes, and then each attribute.
    run: str | None = None
    name: str = ""


class MapRequest(Place):
    shows: Literal["picks", "depth", "confidence"] = "picks"


class Stroke(Place):
    """A click or a drag with a tool, at (trace, sample) `points` of the section."""

    tool: Literal["pick", "track", "absent", "erase", "accept", "paint", "rub"]
    points: list[tuple[Number, Number]] = Field(min_length=1, max_length=10_000)
    snap: Snap = "nothing"
    radii: tuple[Number, Number] = (1, 1)


class NewName(Place):
    """With no `new_name`, the horizon is deleted."""

    new_name: str | None = None


class Update(BaseModel):
    thorough: bool = False
