"""Named poses, and the references to them."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eisa.isa.base import Bounded, Id, Model, Point

Four = tuple[Bounded, Bounded, Bounded, Bounded]


class PoseCfg(Model):
    """A pose of the object, not of the hand. The format's two revisions differ in the quaternion."""

    position: Point
    quaternion_xyzw: Four | None = None
    quaternion_wxyz: Four | None = None

    @model_validator(mode="after")
    def _one_rotation(self) -> Self:
        given = [each for each in (self.quaternion_xyzw, self.quaternion_wxyz) if each]
        if len(given) != 1:
            raise ValueError("give exactly one of quaternion_xyzw and quaternion_wxyz")
        if math.hypot(*given[0]) <= 1e-12:
            raise ValueError("the quaternion is zero; no rotation is quaternion_xyzw: [0, 0, 0, 1]")
        return self

    @property
    def xyzw(self) -> tuple[float, float, float, float]:
        """The orientation, normalized."""
        if self.quaternion_wxyz:
            w, x, y, z = self.quaternion_wxyz
        elif self.quaternion_xyzw:
            x, y, z, w = self.quaternion_xyzw
        norm = math.hypot(x, y, z, w)
        return x / norm, y / norm, z / norm, w / norm


class CyclicPoseTargetCfg(Model):
    """A list of poses. Each round of the innermost repeat takes the next, starting over after the last.

    `relative_to` is ours: the entity or region whose frame they are in, in place of the world's.
    """

    kind: Literal["cyclic_pose"] = "cyclic_pose"
    relative_to: Id | None = None
    values: Annotated[tuple[PoseCfg, ...], Field(min_length=1)]


class TargetRefCfg(Model):
    """A reference to one of the program's `targets`."""

    kind: Literal["target_ref"] = "target_ref"
    target: Id
