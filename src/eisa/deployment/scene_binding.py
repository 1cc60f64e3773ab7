"""The names that a program may use for a scene's bodies, and the affordances nested under each."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from eisa._util.documents import Location
from eisa._util.documents.field_support import Unused, UnusedIf
from eisa.geometry.matrix import IDENTITY_MATRIX, Matrix
from eisa.isa.base import Amount, Bounded, Count, Flag, Fraction, Id, Model, Point, suggest

FLAT_LISTS = ("antipodal_grasps", "support_surfaces", "containers")


class Named(Model):
    """An entry that a program can name, by its id or an alias."""

    entity_id: Id
    aliases: tuple[Id, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """Its id and its aliases."""
        return self.entity_id, *self.aliases


class GraspAffordance(Named):
    """Says that an object can be grasped. It is taken by its `grasp_link`, and at a `relative_pose` that is given."""

    kind: Literal["antipodal_grasp"]
    relative_pose: Matrix = IDENTITY_MATRIX
    grasp_link: Id | None = None
    internal_axis: Point | None = None
    native_name: Unused[Id | None] = None
    revision: Unused[Id] = "1"
    mesh_env_id: Unused[Count] = 0


class PlaceAffordance(Named):
    """A surface or container to place in: at `object_target_pose`, or else wherever the executor finds room."""

    kind: Literal["support_surface", "container"]
    object_target_pose: Matrix | None = None
    object_target_frame: Literal["parent", "world_axes"] = "parent"
    is_default: Flag = False
    native_name: Unused[Id | None] = None
    minimum_confidence: Unused[Fraction] = 0


Affordance = Annotated[GraspAffordance | PlaceAffordance, Field(discriminator="kind")]


class Owner(Named):
    """An entry that has affordances. What moves, and what is in the way, is read from the scene itself."""

    affordances: tuple[Affordance, ...] = ()
    dynamics: Unused[Literal["unknown", "static", "kinematic", "dynamic"]] = "unknown"
    semantic_type: Unused[Id | None] = None

    @model_validator(mode="after")
    def _grasps_are_of_objects(self) -> Self:
        if not isinstance(self, RigidObject) and any(isinstance(each, GraspAffordance) for each in self.affordances):
            raise ValueError("only a rigid object can have an antipodal_grasp")
        return self


class Body(Owner):
    """A body of the scene, which `simulation_uid` names there."""

    simulation_uid: Id | None = None
    collision_role: Annotated[Literal["none", "static", "dynamic"], UnusedIf(("none", "static"))] = "none"


class RigidObject(Body):
    """A body with no joints, which may be grasped."""

    default_grasp_affordance: Id | None = None

    @model_validator(mode="after")
    def _default_is_its_own(self) -> Self:
        grasps = [name for each in self.affordances if isinstance(each, GraspAffordance) for name in each.names]
        if (default := self.default_grasp_affordance) and default not in grasps:
            raise ValueError(f"{self.entity_id!r} has no grasp affordance {default!r}; {suggest(default, grasps)}")
        return self


class RigidizedArticulation(RigidObject):
    """A mechanism that is picked as one object, provided that its joints are where they should be locked."""

    collision_role: Unused[Literal["none"]] = "none"
    locked_qpos: dict[Id, Bounded]
    joint_position_tolerance: Amount = 1e-3
    link_transform_tolerance: Unused[Amount] = 1e-5


class Link(Owner):
    """One link of an articulation."""

    articulation_id: Id
    native_link_name: Id


class SceneBinding(Model):
    """The map from a program's names to the bodies of a scene."""

    contract_id: Id
    registry_id: Id
    rigid_objects: tuple[RigidObject, ...] = ()
    articulations: tuple[Body, ...] = ()
    rigidized_articulations: tuple[RigidizedArticulation, ...] = ()
    links: tuple[Link, ...] = ()
    collision_world_mode: Unused[Literal["shared", "per_env"] | None] = None

    @model_validator(mode="before")
    @classmethod
    def _affordances_nest(cls, data: Any) -> Any:
        if flat := [key for key in FLAT_LISTS if isinstance(data, dict) and key in data]:
            raise ValueError(f"{flat[0]} cannot be listed here; put each under its owner's affordances")
        return data

    @property
    def has_dynamic_obstacles(self) -> bool:
        """Whether any body is declared an obstacle that moves."""
        return any(body.collision_role == "dynamic" for body in self.find(Body))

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
