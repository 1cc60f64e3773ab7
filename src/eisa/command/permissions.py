"""What a principal may have a robot do. It is checked on the action graph, however the work was requested."""

import math
from typing import Protocol, TypeVar, cast, runtime_checkable

from eisa.command.harm_filter import check_goals_harmless
from eisa.isa.base import Extent, Id, Model, Point, suggest
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import RelationGoal
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction, Node, Opcode
from eisa.isa.parameters import Carry
from eisa.isa.quantities import Speed
from eisa.isa.references import EntityRef
from eisa.isa.safety import CollisionPolicy, HumanSafety, KinematicLimits, SafetyEnvelope, Workspace
from eisa.isa.spatial import WORLD, Box, Position, Region3D
from eisa.isa.world import Manifest
from eisa.scene_graph.goals import GoalPredicate

Work = TypeVar("Work", bound=ActionGraph | Instruction)


class ZoneCfg(Model):
    """A box along the world's axes, in meters."""

    center: Point
    size: tuple[Extent, Extent, Extent]

    @property
    def region(self) -> Region3D:
        """The box as a region of the world frame."""
        return Region3D(frame=WORLD, value=Box(center=Position.of(self.center), size=Position.of(self.size)))


class Permissions(Model):
    """A principal's bounds. An omitted list allows all. It may move `entities`, and `max_speed` is in m/s."""

    name: Id
    robots: tuple[Id, ...] | None = None
    opcodes: tuple[Opcode, ...] | None = None
    entities: tuple[Id, ...] | None = None
    protected: tuple[Id, ...] = ()
    keep_out: tuple[ZoneCfg, ...] = ()
    keep_within: ZoneCfg | None = None
    max_speed: Extent | None = None

    def protected_entities(self, manifest: Manifest) -> frozenset[str]:
        """The entities that it must not touch. Raises `Failure` for an unknown name, which would protect nothing."""
        for name in (*self.protected, *(self.entities or ())):
            if name not in manifest.by_id:
                cause = f"{self.name!r} names {name!r}, which the scene lacks; {suggest(name, manifest.by_id)}"
                raise Failure(Code.UNKNOWN_NAME, cause, name=name)
        moving = (entity.id for entity in manifest.entities if entity.mobility != "fixed" and self.entities is not None)
        others = (name for name in moving if set(self.entities or ()).isdisjoint(manifest.lineage(name)))
        return frozenset(part for name in (*self.protected, *others) for part in manifest.subtree(name))

    def envelope(self, profile: CapabilityProfile, manifest: Manifest) -> SafetyEnvelope:
        """The safety envelope that enforces the speed limit, the zones and the protected entities."""
        parts: dict[str, object] = {}
        if self.max_speed and self.max_speed < (profile.limits.kinematic_limits.max_speed or math.inf):
            parts["kinematic_limits"] = KinematicLimits(max_speed=Speed(self.max_speed))
        if self.keep_out or self.keep_within:
            within = (self.keep_within.region,) if self.keep_within else ()
            parts["workspace"] = Workspace(permitted=within, prohibited=tuple(each.region for each in self.keep_out))
        if protected := self.protected_entities(manifest):
            parts["collision_policy"] = CollisionPolicy(
                prohibited=tuple(EntityRef(id=name) for name in sorted(protected))
            )
        return SafetyEnvelope.model_validate(parts)

    def confine(self, work: Work, profile: CapabilityProfile, manifest: Manifest) -> Work:
        """The work with these bounds in its safety envelope. Raises `Failure` if it is forbidden; a HALT never is."""
        nodes = [each for each in (work.nodes if isinstance(work, ActionGraph) else (work,)) if each.opcode != "HALT"]
        if not nodes:
            return work
        if self.robots is not None and profile.robot_id not in self.robots:
            raise self.forbidden(f"command {profile.robot_id}")
        for node in nodes:
            self._check(node)
        with_objects = any(policy.allowed_contacts for policy in work.find(CollisionPolicy))
        if with_objects or any(safety.allowed_contact_types for safety in work.find(HumanSafety)):
            raise self.forbidden("allow contacts")
        check_goals_harmless((goal for node in nodes for goal in _goals(node, manifest)), manifest)
        safety = work.safety.within(self.envelope(profile, manifest), whose=f"what {self.name!r} is allowed,")
        changes = {
            "safety": SafetyEnvelope.model_validate(safety.to_wire()),
            "metadata": {**work.metadata, "principal": self.name},
        }
        return cast(Work, work.model_copy(update=changes))

    def _check(self, node: Node) -> None:
        if self.opcodes is not None and node.opcode not in self.opcodes:
            raise self.forbidden(f"use {node.opcode}", node_id=node.name)
        if node.priority > 0:
            raise self.forbidden("go ahead of others with a priority", node_id=node.name)

    def forbidden(self, what: str, **details: str) -> Failure:
        """The failure that says that this principal may not do `what`."""
        return Failure(Code.FORBIDDEN, f"{self.name!r} may not {what}", principal=self.name, **details)


@runtime_checkable
class Restricted(Protocol):
    """A control plane that can tell its client what the client may do."""

    def permissions(self) -> Permissions | None:
        """The client's permissions, or None if it has no bounds."""


def _goals(node: Node, manifest: Manifest) -> list[GoalPredicate]:
    if isinstance(carry := node.parameters, Carry) and isinstance(goal := carry.goal, RelationGoal):
        relation = "poured" if goal.relation == "pouring_into" else goal.relation
        names = (carry.object.id, goal.entity.id)
        return [GoalPredicate(relation, names[0], names[1])] if manifest.by_id.keys() >= set(names) else []
    return []
