"""One entity of the scene graph."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.support import Body
from eisa.geometry.transform import Array, Transform
from eisa.isa.world import EntityInfo


@dataclass(frozen=True, eq=False)
class SceneObject(Body):
    """An entity where it was observed. It rests directly on `support`, and may be within `container` besides.

    One that has not been `seen` has a pose that means nothing. A task plan notes the `relation` in which it has
    put one, and that a thing which it has set down may have any heading.
    """

    _: KW_ONLY
    info: EntityInfo
    seen: bool = True
    support: str | None = None
    container: str | None = None
    relation: str = ""
    heading_known: bool = True

    @classmethod
    def of(cls, info: EntityInfo, pose: Transform, *, seen: bool, support: str | None = None) -> Self:
        """From its entry in the manifest."""
        return cls(ConvexSet.of(info.shapes), pose, info.center_of_mass_m, info=info, seen=seen, support=support)

    @property
    def id(self) -> str:
        """The entity's name."""
        return self.info.id

    @property
    def loose(self) -> bool:
        """Whether it is a free body."""
        return self.info.mobility == "movable"

    @cached_property
    def radius_m(self) -> float:
        """Its radius about its center, seen from above."""
        return float(np.linalg.norm((self.corners - self.center)[:, :2], axis=1).max())

    def reach_m(self, direction: Array) -> float:
        """The distance from its center to its outermost point in this direction."""
        return float(((self.corners - self.center) @ direction).max())

    def shifted(self, offset: Array) -> Self:
        """A copy that is translated in the world."""
        return replace(self, pose=self.pose.shifted(offset))
