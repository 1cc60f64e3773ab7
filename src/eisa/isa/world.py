"""What there is (the manifest) and where it is (a snapshot). Plain SI numbers, with units in their names."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from eisa.isa.base import Id, Model, Number, Triple
from eisa.isa.joints import Joint
from eisa.isa.spatial import IDENTITY, Quaternion

ORIGIN = (0.0, 0.0, 0.0)


class Pose(Model):
    """A position and an orientation."""

    position_m: Triple = ORIGIN
    quaternion_xyzw: Quaternion = IDENTITY


class Shape(Model):
    """One convex, solid part, posed in its entity's frame.

    `half_size_m` is half its extent along its own axes: cylinders and capsules run along z, and a capsule's
    includes its caps. A hull has `vertices_m`. A plane is solid below z = 0, without end.
    """

    kind: Literal["box", "cylinder", "sphere", "capsule", "ellipsoid", "hull", "plane"]
    pose: Pose = Pose()
    half_size_m: Triple
    vertices_m: tuple[Triple, ...] = ()


class NamedPart(Model):
    """A part of a loose object that the scene has a name for, as the indices of its shapes among the entity's."""

    name: str
    shapes: tuple[int, ...]


class EntityInfo(Model):
    """An entity's lasting facts. Its shapes and mass include those of children that are fixed to it.

    `movable` has a free joint; `mechanism` has slides or hinges of its own; `fixed` has no joint of its own, and so
    goes where its `parent` goes, or nowhere.
    """

    id: Id
    mobility: Literal["movable", "mechanism", "fixed"]
    parent: Id | None = None
    shapes: tuple[Shape, ...] = ()
    mass_kg: Number = 0
    center_of_mass_m: Triple = ORIGIN
    friction: Number = 1  # the lowest sliding coefficient among its shapes
    rgba: tuple[Number, Number, Number, Number] = (0.5, 0.5, 0.5, 1)
    accents_rgb: tuple[Triple, ...] = ()  # other colors that cover much of it
    joints: tuple[Joint, ...] = ()
    handle: tuple[Shape, ...] = ()  # those of a mechanism's shapes that are meant to be grasped
    parts: tuple[NamedPart, ...] = ()
    person: bool = False
    called: str = ""  # what a sentence calls it, if not by the words of its id
    labels: tuple[str, ...] = ()  # the names of its meshes, geoms and materials, for an id that says nothing
    kind: str = ""  # what its shape and joint say that it is, such as `drawer`
    reasons: tuple[str, ...] = ()  # why each inferred fact is believed, as "kind: ..." or "handle: ..."


class Region(Model):
    """A named place to put things. `shape` and `floor_m` are in the frame of its `owner`, which it moves with.

    `support` is the entity that bears what is put there, and `floor_m` a point of that surface. It is `enclosed` if
    the support has walls round that point, and `covered` if the owner has a roof over it. A `board` was found from
    the owner's shape, and not declared.
    """

    id: Id
    owner: Id
    shape: Shape
    support: Id | None = None
    floor_m: Triple = ORIGIN
    enclosed: bool = False
    covered: bool = False
    board: bool = False
    called: str = ""

    @property
    def relation(self) -> Literal["on", "inside"]:
        """How a thing in this region stands to the support."""
        return "inside" if self.enclosed else "on"

    @property
    def refusal(self) -> str:
        """Why nothing can be put in the region, or ""."""
        if self.support:
            return ""
        return f"no surface is under the region {self.id!r}, so nothing can rest in it; name another place"


class Manifest(Model):
    """The entities and regions of a scene, with all of their facts that do not change."""

    scene_id: Id
    entities: tuple[EntityInfo, ...]
    regions: tuple[Region, ...] = ()

    @cached_property
    def by_id(self) -> dict[str, EntityInfo]:
        """The entities by id."""
        return {entity.id: entity for entity in self.entities}

    @cached_property
    def region_by_id(self) -> dict[str, Region]:
        """The regions by id."""
        return {region.id: region for region in self.regions}

    def lineage(self, entity_id: str) -> list[str]:
        """The entity, its parent, and so on up. A region's parent is its owner."""
        region = self.region_by_id.get(entity_id)
        parent = region.owner if region else self.by_id[entity_id].parent
        return [entity_id, *(self.lineage(parent) if parent else ())]

    def subtree(self, entity_id: str) -> list[str]:
        """The entity and all that is attached below it."""
        return [entity.id for entity in self.entities if entity_id in self.lineage(entity.id)]

    def welded(self, entity_id: str) -> list[str]:
        """The entity and all that is attached below it with no joint in between."""
        parts = (entity.id for entity in self.entities if entity.parent == entity_id and entity.mobility == "fixed")
        return [entity_id, *(name for part in parts for name in self.welded(part))]


class Snapshot(Model):
    """The world as last observed. An entity with no pose has not been seen."""

    revision: int
    time_s: Number
    poses: dict[Id, Pose]
    joint_positions: dict[Id, Number] = Field(default_factory=dict)
    tool_poses: dict[Id, Pose] = Field(default_factory=dict)  # by resource
    held: dict[Id, Id] = Field(default_factory=dict)  # resource to entity
    base_pose: Pose | None = None
