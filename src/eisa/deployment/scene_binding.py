"""The names that a program may use for a scene's bodies, and the affordances nested under each."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eisa.deployment.matrix import IDENTITY_MATRIX, Matrix
from eisa.deployment.settings import Amount, Count, Unsupported, Unused
from eisa.documents import Location
from eisa.isa.base import Flag, Fraction, Id, Model, suggest
from eisa.program.targets import Bounded, Point


class Named(Model):
    entity_id: Id
    aliases: tuple[Id, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.entity_id, *self.aliases


class GraspAffordance(Named):
    """Grasps are computed from the owner's whole shape."""

    kind: Literal["antipodal_grasp"]
    relative_pose: Unsupported[Matrix] = IDENTITY_MATRIX
    grasp_link: Unsupported[Id | None] = None
    internal_axis: Point | None = None
    native_name: Unused[Id | None] = None
    revision: Unused[Id] = "1"
    mesh_env_id: Unused[Count] = 0


class PlaceAffordance(Named):
    """`object_target_pose` is where the placed object goes; without it, the executor finds a free spot."""

    kind: Literal["support_surface", "container"]
    object_target_pose: Matrix | None = None
    object_target_frame: Literal["parent", "world_axes"] = "parent"
    is_default: Flag = False
    native_name: Unused[Id | None] = None
    minimum_confidence: Unused[Fraction] = 0


Affordance = Annotated[GraspAffordance | PlaceAffordance, Field(discriminator="kind")]


class Owner(Named):
    """What moves, and what is in the way, is read from the scene itself."""

    affordances: tuple[Affordance, ...] = ()
    dynamics: Unused[Literal["unknown", "static", "kinematic", "dynamic"]] = "unknown"
    semantic_type: Unused[Id | None] = None

    @model_validator(mode="after")
    def _grasps_are_of_objects(self) -> Self:
        if not isinstance(self, RigidObject) and any(isinstance(each, GraspAffordance) for each in self.affordances):
            raise ValueError("only a rigid object can have an antipodal_grasp")
        return self


class Body(Owner):
    simulation_uid: Id | None = None
    collision_role: Unused[Literal["none", "static", "dynamic"]] = "none"


class RigidObject(Body):
    default_grasp_affordance: Id | None = None

    @model_validator(mode="after")
    def _default_is_its_own(self) -> Self:
        grasps = [name for each in self.affordances if isinstance(each, GraspAffordance) for name in each.names]
        if (default := self.default_grasp_affordance) and default not in grasps:
            raise ValueError(f"{self.entity_id!r} has no grasp affordance {default!r}; {suggest(default, grasps)}")
        return self


class RigidizedArticulation(RigidObject):
    locked_qpos: dict[Id, Bounded]
    joint_position_tolerance: Amount = 1e-3
    link_transform_tolerance: Amount = 1e-5


class Link(Owner):
    articulation_id: Id
    native_link_name: Id


class SceneBinding(Model):
    contract_id: Id
    registry_id: Id
    rigid_objects: tuple[RigidObject, ...] = ()
    articulations: tuple[Body, ...] = ()
    rigidized_articulations: Unsupported[tuple[RigidizedArticulation, ...]] = ()
    links: tuple[Link, ...] = ()
    collision_world_mode: Unused[Literal["shared", "per_env"] | None] = None

    def owners(self) -> Iterator[tuple[Body | Link, Location]]:
        """Each entry with its place in this mapping; links come last."""
        for key in ("rigid_objects", "articulations", "rigidized_articulations", "links"):
            yield from ((owner, (key, index)) for index, owner in enumerate(getattr(self, key)))

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        uses = Counter(name for named in self.find(Named) for name in set(named.names))
        if repeated := [name for name, count in uses.items() if count > 1]:
            raise ValueError(f"{repeated[0]!r} names {uses[repeated[0]]} entities or affordances; each needs its own")
        known = {name for each in (*self.articulations, *self.rigidized_articulations) for name in each.names}
        for link in self.links:
            if (name := link.articulation_id) not in known:
                raise ValueError(f"link {link.entity_id!r} names no articulation {name!r}; {suggest(name, known)}")
        return self
