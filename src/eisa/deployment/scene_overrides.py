"""Corrections to what was inferred about a scene, as an integration file's `scene_overrides` gives them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from eisa.isa.base import Bounded, Count, Extent, Fraction, Id, Model, Point, suggest

COLORS_RGB = {
    "red": (0.8, 0.1, 0.1),
    "orange": (0.95, 0.5, 0.1),
    "yellow": (0.95, 0.85, 0.1),
    "green": (0.1, 0.65, 0.2),
    "cyan": (0.1, 0.8, 0.8),
    "blue": (0.1, 0.3, 0.85),
    "purple": (0.55, 0.15, 0.75),
    "pink": (0.95, 0.45, 0.7),
    "brown": (0.45, 0.28, 0.12),
    "black": (0.05, 0.05, 0.05),
    "white": (0.95, 0.95, 0.95),
    "grey": (0.5, 0.5, 0.5),
}


def _rgb(color: Any) -> Any:
    if not isinstance(color, str):
        return color
    if color not in COLORS_RGB:
        raise ValueError(f"unknown colour {color!r}; {suggest(color, COLORS_RGB)}")
    return COLORS_RGB[color]


def _listed(parts: Any) -> Any:
    return (parts,) if isinstance(parts, str | int) else parts


class ThingOverride(Model):
    """Corrections for one object. `name` is what a sentence calls it, and `colour` a word or RGB from 0 to 1.

    The last three are for a mechanism. `handle` lists geoms or bodies by name, or its solid geoms by number in the
    file's order, and is empty if it has none. `shut_at` is the joint's position when it is shut or off, in meters or
    radians. `states` names positions of the joint, each as one number or as a lower and an upper bound.
    """

    name: Id | None = None
    kind: Id | None = None
    colour: Annotated[tuple[Fraction, Fraction, Fraction], BeforeValidator(_rgb)] | None = None
    handle: Annotated[tuple[Id | Count, ...], BeforeValidator(_listed)] | None = None
    shut_at: Bounded | None = None
    states: dict[Id, Bounded | tuple[Bounded, Bounded]] | None = None


class RegionOverride(Model):
    """A `name` for one of the scene's regions, or a new box with its center at `position_m` and sides of `size_m`.

    A new one is in the frame of its `owner`, and moves with that. Without an owner it is in the world's.
    """

    name: Id | None = None
    owner: Id | None = None
    position_m: Point | None = None
    size_m: tuple[Extent, Extent, Extent] | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.position_m is None) != (self.size_m is None) or (self.owner and self.size_m is None):
            raise ValueError("a new region needs both position_m and size_m")
        return self


class SceneOverrides(Model):
    """All corrections, by the scene file's names. `robot` is the top body of its robot, or false if it has none."""

    robot: Id | Literal[False] | None = None
    things: dict[Id, ThingOverride] = Field(default_factory=dict)
    regions: dict[Id, RegionOverride] = Field(default_factory=dict)
