"""Resolves the names in a program to the entities of a scene, through an integration if there is one."""

from collections.abc import Sequence
from functools import partial

from eisa._util.documents import Document, Location
from eisa.compiler.profile_binding import refusal, unknown
from eisa.deployment import Integration
from eisa.deployment.lowerers import SlideLowerer
from eisa.deployment.scene_binding import (
    Affordance,
    Body,
    GraspAffordance,
    Link,
    PlaceAffordance,
    RigidizedArticulation,
    RigidObject,
)
from eisa.isa.base import Model
from eisa.isa.errors import Code
from eisa.isa.predicates import Predicate, Property
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef
from eisa.isa.world import EntityInfo, Manifest, Region


class NameResolver:
    """Resolves names. The scene's own stay valid, unless the integration gives one another meaning.

    `locks` has what must be true of each rigidized articulation before it is picked.
    """

    def __init__(self, document: Document, manifest: Manifest, integration: Integration | None) -> None:
        self._document = document
        self.manifest = manifest
        self._entities = dict(manifest.by_id)
        self._affordances: dict[str, tuple[EntityInfo, Affordance]] = {}
        self._offered: dict[str, list[Affordance]] = {}
        self._default_grasps: dict[str, str | None] = {}
        self._families: dict[str, list[EntityInfo]] = {}
        self.locks: dict[str, tuple[Property, ...]] = {}
        if integration:
            self._bind(integration)

    def _bind(self, integration: Integration) -> None:
        for owner, location in integration.scene_binding.owners():
            where: Location = ("scene_binding", *location)
            entity = self._bound(owner, integration.document, where)
            self._entities |= dict.fromkeys(owner.names, entity)
            self._offered.setdefault(entity.id, []).extend(owner.affordances)
            self._affordances |= {name: (entity, each) for each in owner.affordances for name in each.names}
            if isinstance(owner, RigidObject):
                self._default_grasps[entity.id] = owner.default_grasp_affordance
                self.locks[entity.id] = _check_rigid(owner, entity.id, self.manifest, integration.document, where)
        for index, entry in enumerate(integration.runtime_services.registered_semantic_lowerers):
            uid = entry.articulation_simulation_uid if isinstance(entry, SlideLowerer) else None
            if uid and uid not in self.manifest.by_id:
                where = ("runtime_services", "registered_semantic_lowerers", index, "articulation_simulation_uid")
                raise unknown(integration.document, where, "the scene has no body", uid, self.manifest.by_id)

    def _bound(self, owner: Body | Link, document: Document, location: Location) -> EntityInfo:
        if isinstance(owner, Link):
            root = self._entities[owner.articulation_id]
            valid = {each.id.removeprefix(f"{root.id}/"): each for each in self.subtree(root)}
            key = "native_link_name"
            name = owner.native_link_name
        else:
            valid = self.manifest.by_id
            key = "simulation_uid"
            name = owner.simulation_uid or owner.entity_id
        if name not in valid:
            raise unknown(document, (*location, key), "the scene has no body", name, valid)
        return valid[name]

    def subtree(self, entity: EntityInfo) -> list[EntityInfo]:
        """An entity with all its parts."""
        if entity.id not in self._families:
            self._families[entity.id] = [self.manifest.by_id[name] for name in self.manifest.subtree(entity.id)]
        return self._families[entity.id]

    def lineage(self, entity: EntityInfo) -> list[EntityInfo]:
        """An entity with all that it is a part of."""
        return [self.manifest.by_id[name] for name in self.manifest.lineage(entity.id)]

    def entity(self, name: str, location: Location) -> EntityInfo:
        """The entity of a name. Raises `InputError` at `location` for an unknown one."""
        if name not in self._entities:
            raise unknown(self._document, location, "unknown entity", name, self._entities)
        return self._entities[name]

    def ids(self, names: Sequence[str], key: str) -> list[str]:
        """The scene's ids for the names that the program lists under `key`."""
        return [self.entity(name, (key, index)).id for index, name in enumerate(names)]

    def with_parts(self, names: Sequence[str], key: str) -> list[str]:
        """The same, with the ids of all their parts, sorted."""
        return sorted({part for whole in self.ids(names, key) for part in self.manifest.subtree(whole)})

    def goals(self, goals: Sequence[Predicate]) -> list[Predicate]:
        """The program's goals, with the scene's id for each entity."""

        def resolved(index: int, part: Model) -> Model:
            if isinstance(part, EntityRef) and part.id not in self.manifest.region_by_id:
                return part.model_copy(update={"id": self.entity(part.id, ("goals", index)).id})
            return part

        return [goal.rewritten(partial(resolved, index)) for index, goal in enumerate(goals)]

    def movable(self, name: str, location: Location, done: str = "carried") -> EntityInfo:
        """The entity of a name, which must be free to move. `done` is the verb for the error."""
        entity = self.entity(name, location)
        if entity.mobility == "movable":
            return entity
        whole = next((each for each in self.lineage(entity) if each.mobility == "movable"), None)
        what = "a mechanism" if entity.mobility == "mechanism" else "fixed in the scene"
        why = f"part of {whole.id!r}; name that instead" if whole else what
        raise self._document.error(location, f"{name!r} cannot be {done}: it is {why}", Code.PROGRAM)

    def check_grasp(self, name: str, entity: EntityInfo, location: Location) -> None:
        """Raises unless the entity has a grasp affordance of this name."""
        offered = self._offered.get(entity.id, ())
        valid = [each for grasp in offered if isinstance(grasp, GraspAffordance) for each in grasp.names]
        if name not in valid:
            raise unknown(self._document, location, f"{entity.id!r} has no grasp affordance", name, valid)

    def grasp(self, name: str | None, entity: str) -> GraspAffordance | None:
        """The entity's grasp affordance of this name. With no name it is its default, or else its only one."""
        name = name or self._default_grasps.get(entity)
        offered = [each for each in self._offered.get(entity, ()) if isinstance(each, GraspAffordance)]
        chosen = [each for each in offered if name is None or name in each.names]
        return chosen[0] if len(chosen) == 1 else None

    def pour_axis(self, entity: EntityInfo) -> tuple[float, ...] | None:
        """The axis about which the integration has an entity tilted, if it gives one."""
        grasps = (each for each in self._offered.get(entity.id, ()) if isinstance(each, GraspAffordance))
        return next((grasp.internal_axis for grasp in grasps if grasp.internal_axis and any(grasp.internal_axis)), None)

    def region(self, name: str, location: Location) -> Region | None:
        """The region of this name, unless the integration gives the name another meaning."""
        region = None if name in self._entities or name in self._affordances else self.manifest.region_by_id.get(name)
        if region and region.support is None:
            raise self._document.error(location, region.refusal, Code.PROGRAM)
        return region

    def support(self, name: str, kind: str, location: Location) -> tuple[EntityInfo, PlaceAffordance | None]:
        """The entity that `on` or `inside` names, with its affordance of this kind if it has one.

        A region stands for the entity that bears it. With no affordance, geometry decides where the object goes.
        """
        if (region := self.region(name, location)) and region.support:
            return self.manifest.by_id[region.support], None
        if name in self._affordances:
            entity, named = self._affordances[name]
            if not isinstance(named, PlaceAffordance) or named.kind != kind:
                raise self._document.error(location, f"{name!r} is of kind {named.kind}, not {kind}", Code.PROGRAM)
            return entity, named
        if name not in self._entities:
            fitting = [each for each, (_, affordance) in self._affordances.items() if affordance.kind == kind]
            valid = [*self._entities, *fitting, *self.manifest.region_by_id]
            raise unknown(self._document, location, "unknown entity", name, valid)
        entity = self._entities[name]
        places = (own for own in self._offered.get(entity.id, ()) if isinstance(own, PlaceAffordance))
        offered = [place for place in places if place.kind == kind]
        chosen = [each for each in offered if each.is_default] or offered
        if len(chosen) > 1:
            choices = " or ".join(repr(each.entity_id) for each in chosen)
            cause = f"{name!r} has more than one {kind}; name {choices}, or give exactly one is_default"
            raise self._document.error(location, cause, Code.PROGRAM)
        return entity, chosen[0] if chosen else None


def _check_rigid(
    owner: RigidObject, root: str, manifest: Manifest, document: Document, location: Location
) -> tuple[Property, ...]:
    """Checks that a rigid object of an integration is one in the scene. Returns the joint positions that it needs."""
    prefix = f"{root}/"
    locks = []
    parts = {name.removeprefix(prefix): name for name in manifest.subtree(root)}
    joints = {
        each.name.removeprefix(prefix): (part, each) for part in parts.values() for each in manifest.by_id[part].joints
    }
    if isinstance(owner, RigidizedArticulation):
        for name, position in owner.locked_qpos.items():
            if name not in joints:
                raise unknown(document, (*location, "locked_qpos", name), f"{root!r} has no joint", name, joints)
            part, joint = joints.pop(name)
            slack = owner.joint_position_tolerance
            unit = Length if joint.kind == "slide" else Angle
            bounds = {"minimum": unit(position - slack), "maximum": unit(position + slack)}
            locks.append(Property(entity=EntityRef(id=part), key=f"joint/{joint.name}", **bounds))
    if joints:
        remedy = "list it under articulations, or under rigidized_articulations with that joint in locked_qpos"
        raise document.error(location, f"{root!r} has the joint {min(joints)!r}; {remedy}", Code.SCENE)
    for index, grasp in enumerate(owner.affordances):
        if isinstance(grasp, GraspAffordance) and (link := grasp.grasp_link):
            where = (*location, "affordances", index, "grasp_link")
            if link not in parts:
                raise unknown(document, where, f"{root!r} has no link", link, parts)
            if parts[link] not in manifest.welded(root):
                cause = f"{link!r} is on a joint, and only the part that bears the others can be grasped"
                raise refusal(document, where, cause, Code.PARAMETER)
    return tuple(locks)
