"""From the names in a program to the entities of a scene, through an integration if there is one."""

from collections.abc import Sequence
from functools import partial

from eisa._util.documents import Document, Location
from eisa.compiler.profile_binding import unknown
from eisa.compiler.rigid_object_check import check_rigid
from eisa.deployment import Integration
from eisa.deployment.lowerers import SlideLowerer
from eisa.deployment.scene_binding import (
    Affordance,
    Body,
    GraspAffordance,
    Link,
    PlaceAffordance,
    RigidObject,
)
from eisa.isa.base import Model
from eisa.isa.errors import Code
from eisa.isa.predicates import Predicate, Property
from eisa.isa.references import EntityRef
from eisa.isa.world import EntityInfo, Manifest, Region


class Names:
    """The scene's own names stay valid, unless the integration gives one another meaning.

    `locks` has what must be true of each rigidized articulation before it is picked.
    """

    def __init__(self, document: Document, manifest: Manifest, integration: Integration | None) -> None:
        self._document = document
        self.manifest = manifest
        self._entities = dict(manifest.by_id)
        self._affordances: dict[str, tuple[EntityInfo, Affordance]] = {}
        self._offered: dict[str, list[Affordance]] = {}
        self._families: dict[str, list[EntityInfo]] = {}
        self.locks: dict[str, tuple[Property, ...]] = {}
        if integration:
            self._bind(integration)

    def _bind(self, integration: Integration) -> None:
        for owner, location in integration.scene_binding.owners():
            entity = self._bound(owner, integration.document, ("scene_binding", *location))
            self._entities |= dict.fromkeys(owner.names, entity)
            self._offered.setdefault(entity.id, []).extend(owner.affordances)
            self._affordances |= {name: (entity, each) for each in owner.affordances for name in each.names}
            if isinstance(owner, RigidObject):
                self.locks[entity.id] = check_rigid(
                    owner, entity.id, self.manifest, integration.document, ("scene_binding", *location)
                )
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
        if entity.id not in self._families:
            self._families[entity.id] = [self.manifest.by_id[name] for name in self.manifest.subtree(entity.id)]
        return self._families[entity.id]

    def lineage(self, entity: EntityInfo) -> list[EntityInfo]:
        return [self.manifest.by_id[name] for name in self.manifest.lineage(entity.id)]

    def entity(self, name: str, location: Location) -> EntityInfo:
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
        entity = self.entity(name, location)
        if entity.mobility == "movable":
            return entity
        whole = next((each for each in self.lineage(entity) if each.mobility == "movable"), None)
        what = "a mechanism" if entity.mobility == "mechanism" else "fixed in the scene"
        why = f"part of {whole.id!r}; name that instead" if whole else what
        raise self._document.error(location, f"{name!r} cannot be {done}: it is {why}", Code.PROGRAM)

    def check_grasp(self, name: str, entity: EntityInfo, location: Location) -> None:
        offered = self._offered.get(entity.id, ())
        valid = [each for grasp in offered if isinstance(grasp, GraspAffordance) for each in grasp.names]
        if name not in valid:
            raise unknown(self._document, location, f"{entity.id!r} has no grasp affordance", name, valid)

    def pour_axis(self, entity: EntityInfo) -> tuple[float, ...] | None:
        grasps = (each for each in self._offered.get(entity.id, ()) if isinstance(each, GraspAffordance))
        return next((grasp.internal_axis for grasp in grasps if grasp.internal_axis and any(grasp.internal_axis)), None)

    def region(self, name: str, location: Location) -> Region | None:
        """The region of this name, unless the integration gives the name another meaning."""
        region = None if name in self._entities or name in self._affordances else self.manifest.region_by_id.get(name)
        if region and region.support is None:
            raise self._document.error(location, region.refusal, Code.PROGRAM)
        return region

    def support(self, name: str, kind: str, location: Location) -> tuple[EntityInfo, PlaceAffordance | None]:
        """What `on` or `inside` names: an affordance of this kind, or its owner. With none, geometry decides.

        A region stands for the entity that bears it.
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
            raise unknown(
                self._document,
                location,
                "unknown entity",
                name,
                [*self._entities, *fitting, *self.manifest.region_by_id],
            )
        entity = self._entities[name]
        offered = [
            each for each in self._offered.get(entity.id, ()) if isinstance(each, PlaceAffordance) and each.kind == kind
        ]
        chosen = [each for each in offered if each.is_default] or offered
        if len(chosen) > 1:
            choices = " or ".join(repr(each.entity_id) for each in chosen)
            cause = f"{name!r} has more than one {kind}; name {choices}, or give exactly one is_default"
            raise self._document.error(location, cause, Code.PROGRAM)
        return entity, chosen[0] if chosen else None
