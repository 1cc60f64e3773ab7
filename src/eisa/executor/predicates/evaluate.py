"""Evaluates one simple predicate at one moment."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Protocol
from uuid import UUID

import numpy as np

from eisa.executor.balance_estimator import BalanceEstimator
from eisa.executor.memory import Baseline
from eisa.executor.predicates import contact_estimation, relations, wipe_and_pour
from eisa.executor.predicates.grasp_intent import held_with
from eisa.executor.predicates.held_as import held_as
from eisa.executor.predicates.insertion import MATED
from eisa.executor.predicates.landed import landed
from eisa.executor.predicates.lasting import lasting
from eisa.executor.predicates.measurement import UnknownError, all_met, at_least, at_most, between, of_each
from eisa.executor.predicates.oriented import oriented
from eisa.executor.predicates.overhangs import overhangs
from eisa.executor.predicates.properties import has_property
from eisa.executor.predicates.unharmed import HarmCheck
from eisa.executor.world_model import WorldModel, net_force
from eisa.geometry.frames import Frames
from eisa.geometry.transform import Transform, norm
from eisa.hardware.protocol import Sense, inferable
from eisa.isa import predicates as p
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Evidence, Measurement
from eisa.isa.references import ANY_END_EFFECTOR, EntityRef, ResourceSelector

NEAR_M = 0.1  # unless the predicate says
MARGIN_NOISE_M = 0.0005  # a ball stands on one point
RELATIONS = (*relations.RESTING, *MATED, "near")
SENSES: dict[type[p.Condition], tuple[Sense, ...]] = {
    **dict.fromkeys((p.Relation, p.Grasped, p.Contact, p.WrenchIn, p.Stable, p.Landed), ("contact", "object_pose")),
    **dict.fromkeys(
        (p.Property, p.Clearance, p.Observed, p.Lifted, p.Wiped, p.Poured, p.Lasting, p.Unharmed), ("object_pose",)
    ),
    p.Oriented: ("object_pose",),
    p.Overhangs: ("object_pose",),
}
Subject = EntityRef | ResourceSelector


def decidable(kind: type[p.Condition], senses: Iterable[str]) -> bool:
    """Whether these senses can decide a kind of predicate. Support and grasps can be inferred, but not contacts."""
    return set(SENSES.get(kind, ())) <= (set(senses) if kind in (p.Contact, p.WrenchIn) else inferable(senses))


class Scope(Protocol):
    """What a predicate can refer to besides the world: its plan's bindings, nodes and events."""

    plan_id: UUID | None

    def resources(self, selector: ResourceSelector) -> list[str]:
        """The bound resources that fit a selector."""

    def poses_at(self, node: str) -> Mapping[str, Transform] | None:
        """The poses as of a node, or None if it has none yet."""

    def count_events(self, predicate: p.EventSeen) -> int:
        """How many events so far match."""


def claim(predicate: p.Condition) -> str:
    """A predicate in short, such as `on(cube, plate)`."""
    fields = dict(predicate)
    names = [each.id or each.role for each in fields.values() if isinstance(each, ResourceSelector)]
    names = [each.id for each in fields.values() if isinstance(each, EntityRef)] + names
    names += [obstacle.id for obstacle in fields.get("obstacles", ())]
    names += [fields[key] for key in ("key", "name", "attitude") if fields.get(key)]
    names += [predicate.region] if isinstance(predicate, p.Relation) and predicate.region else []
    return f"{fields.get('relation') or fields['type'].removeprefix('eisa/')}({', '.join(names)})"


@dataclass(frozen=True)
class PredicateEvaluator:
    """Measures predicates on the world model. Each `eisa/unharmed` also protects the `prohibited` entities."""

    world: WorldModel
    scope: Scope
    prohibited: tuple[EntityRef, ...] = ()
    _harm_checks: dict[str, HarmCheck] = field(default_factory=dict)

    @cached_property
    def balance(self) -> BalanceEstimator:
        """The estimator of a mobile robot's own margins. Raises `Failure` if they cannot be known."""
        return BalanceEstimator(self.world)

    def evidence(self, predicate: p.Condition, claimed: str) -> Evidence:
        """The predicate's truth now, with its measurements and their source."""
        try:
            measurements = self._measurements(predicate)
        except (UnknownError, Failure) as lack:
            return Evidence(claim=claimed, truth="unknown", source=f"none: {lack}")
        truth = "true" if all_met(measurements) else "false"
        source = contact_estimation.source(self.world, predicate) if self.world.infers_touch else self.world.now.source
        return Evidence(claim=claimed, truth=truth, source=source, measurements=tuple(measurements))

    def unseen(self, predicate: p.Condition) -> list[str]:
        """The unseen entities that keep a predicate unknown, besides those that it names."""
        found: list[str] = []
        for part in (*predicate.find(p.Lasting), *predicate.find(p.Unharmed)):
            try:
                self._measurements(part)
            except UnknownError as lack:
                found += lack.unseen
        return found

    def _measurements(self, predicate: p.Condition) -> list[Measurement]:
        """For the resource that does best, since a selector is satisfied by any that fits it."""
        felt = self.world.infers_touch and isinstance(predicate, p.Grasped)
        fields = vars(predicate).values()
        for value in fields:
            if isinstance(value, EntityRef) and not isinstance(predicate, p.Observed) and not felt:
                self._pose(value)
        selector = next((value for value in fields if isinstance(value, ResourceSelector)), None)
        if selector is None and not isinstance(predicate, p.Grasped):
            return self._measure(predicate, "")
        options = [self._measure(predicate, each) for each in self.scope.resources(selector or ANY_END_EFFECTOR)]
        return min(options, key=lambda measurements: sum(not measurement.met for measurement in measurements))

    def _measure(self, predicate: p.Condition, resource: str) -> list[Measurement]:
        if type(predicate) not in MEASURES:
            raise UnknownError(f"{claim(predicate)} has no measurement")
        measure = partial(MEASURES[type(predicate)], self, predicate)
        if isinstance(predicate, p.Contact | p.Relation):  # which hold of both hands only if they do of each
            return of_each(self.world.assembly.robot.members(resource), measure)
        return measure(resource)

    def _relation(self, predicate: p.Relation, resource: str) -> list[Measurement]:
        if predicate.relation == "near":
            most_m = NEAR_M if predicate.distance is None else predicate.distance
            gap_m = self._distance_m(predicate.subject, resource, predicate.object, most_m + 1)
            return [at_most("distance", gap_m, most_m, "m")]
        if not isinstance(predicate.subject, EntityRef):
            raise UnknownError(f"{claim(predicate)} means nothing for a part of the robot")
        entity = predicate.subject.id
        if predicate.relation in MATED:
            return MATED[predicate.relation](self.world, entity, predicate.object.id, predicate.distance)
        if predicate.relation == "caught_by" and predicate.distance is not None:
            measurements = relations.caught_by(self.world, entity, predicate.object.id, predicate.distance)
        else:
            measurements = relations.RESTING[predicate.relation](self.world, entity, predicate.object.id)
        if predicate.region:
            over, level = relations.within(self.world, entity, predicate.region)
            measurements += [over] if predicate.relation == "caught_by" else [over, level]  # it has yet to fall
        return measurements

    def _grasped(self, predicate: p.Grasped, resource: str) -> list[Measurement]:
        entity = predicate.object.id
        hands = self.world.assembly.robot.members(resource)
        measurements = relations.grasped(self.world, entity, resource, predicate.max_slip, predicate.max_twist)
        if intent := predicate.intent:
            measurements += of_each(hands, lambda hand: held_with(self.world, entity, hand, intent))
        if constraints := predicate.constraints:
            measurements += of_each(hands, lambda hand: held_as(self.world, entity, hand, constraints))
        return measurements

    def _clearance(self, predicate: p.Clearance, resource: str) -> list[Measurement]:
        least_m = predicate.distance
        gaps_m = (self._distance_m(predicate.subject, resource, other, least_m + 1) for other in predicate.obstacles)
        return [at_least("distance", min(gaps_m), least_m, "m")]

    def _lifted(self, predicate: p.Lifted, _: str) -> list[Measurement]:
        before = self._poses_at(predicate.since, predicate.entity.id)[predicate.entity.id]
        return [at_least("rise", self._pose(predicate.entity).position[2] - before.position[2], predicate.height, "m")]

    def _poured(self, predicate: p.Poured, _: str) -> list[Measurement]:
        return wipe_and_pour.poured(self.world, predicate, self._poses_at(predicate.since, predicate.source.id))

    def _poses_at(self, node: str, entity: str) -> Mapping[str, Transform]:
        if (poses := self.scope.poses_at(node)) is None or entity not in poses:
            raise UnknownError(f"the node {node!r} has not seen {entity!r}")
        return poses

    def _baseline(self, since: UUID | None) -> Baseline:
        plan_id = since or self.scope.plan_id
        if (baseline := self.world.memory.baselines.get(plan_id)) is None:
            raise UnknownError(f"how the world was when the plan {plan_id} began is not known")
        return baseline

    def _harm_check(self, predicate: p.Unharmed) -> HarmCheck:
        if (key := predicate.model_dump_json()) not in self._harm_checks:
            protected = (*predicate.spared, *(region.id for region in self.prohibited))
            widened = predicate.model_copy(update={"spared": protected})
            self._harm_checks[key] = HarmCheck(self.world, widened, self._baseline(predicate.since))
        return self._harm_checks[key]

    def _pose(self, subject: Subject, resource: str = "") -> Transform:
        if isinstance(subject, ResourceSelector):
            return self.world.tool(resource)
        if subject.id not in self.world.now.poses or "object_pose" not in self.world.info.senses:
            raise UnknownError(f"{subject.id!r} is not in sight")
        return self.world.poses[subject.id]

    def _names(self, subject: Subject, resource: str = "") -> frozenset[str]:
        if isinstance(subject, ResourceSelector):
            assembly = self.world.assembly
            hands = [assembly.limbs[each].hand for each in assembly.robot.members(resource) if each in assembly.limbs]
            return frozenset[str]().union(*hands) if hands else assembly.robot_bodies
        self._pose(subject)
        return self.world.scene.subtree(subject.id)

    def _distance_m(self, subject: Subject, resource: str, other: EntityRef, most_m: float) -> float:
        world = self.world
        return world.scene.distance_m(world.state(), self._names(subject, resource), self._names(other), most_m)

    def _pose_in(self, predicate: p.PoseIn, resource: str) -> list[Measurement]:
        frames = Frames(self.world.now.poses, self.world.base)
        pose = self._pose(predicate.subject, resource)
        if predicate.point_m:
            pose = pose @ Transform.of(predicate.point_m)
        if predicate.region:
            outside_m = float(frames.zone(predicate.region).outside_m(pose.position))
            return [at_most("distance outside the region", outside_m, predicate.region.tolerance.position, "m")]
        assert predicate.pose
        (position, rotation) = frames.pose(predicate.pose)
        tolerance = predicate.pose.tolerance
        measurements = [at_most("distance", norm(pose.position - position), tolerance.position, "m")]
        if rotation is not None and tolerance.orientation:
            measurements.append(
                at_most("angle", pose.angle_to(Transform(position, rotation)), tolerance.orientation, "rad")
            )
        return measurements

    def _contact(self, predicate: p.Contact, resource: str) -> list[Measurement]:
        world = self.world
        others = self._names(predicate.object)
        contacts = relations.touches(world, self._names(predicate.subject, resource))
        points = [np.array(contact.position_m) for contact in contacts if contact.second in others]
        if predicate.state == "none":
            return [at_most("contacts", len(points), 0)]
        measurements = [at_least("contacts", len(points), 1)]
        if predicate.state == "touching" or not points:
            return measurements
        mover = predicate.subject.id if isinstance(predicate.subject, EntityRef) else resource
        rubbing = max(norm(world.velocity_at(mover, at) - world.velocity_at(predicate.object.id, at)) for at in points)
        compare = at_least if predicate.state == "sliding" else at_most
        return [*measurements, compare("sliding speed", rubbing, relations.REST_M_S, "m/s")]

    def _wrench_in(self, predicate: p.WrenchIn, resource: str) -> list[Measurement]:
        contacts = relations.touches(self.world, self._names(predicate.target, resource))
        origin = self._pose(predicate.target, resource).position
        bounds = predicate.range
        torque = sum((np.cross(contact.position_m - origin, contact.force_n) for contact in contacts), np.zeros(3))
        return [
            *between("force", norm(net_force(contacts)), bounds.min_force, bounds.max_force, "N"),
            *between("torque", norm(torque), bounds.min_torque, bounds.max_torque, "N*m"),
        ]

    def _stable(self, predicate: p.Stable, _: str) -> list[Measurement]:
        world = self.world
        if isinstance(predicate.entity, ResourceSelector):
            fallen = world.now.fault is not None and world.now.fault.code == Code.FALL
            margin_m = self.balance.margins().support_m
            return [
                at_most("falls", int(fallen), 0),
                at_least("support margin of the base", margin_m, predicate.margin, "m"),
            ]
        entity = predicate.entity.id
        margin_m = relations.stability_margin_m(world, entity) + MARGIN_NOISE_M
        return [*relations.at_rest(world, entity), at_least("support margin", margin_m, predicate.margin, "m")]


def _observed(world: WorldModel, predicate: p.Observed) -> list[Measurement]:
    fresh = (estimate for estimate in world.estimates(predicate.entity.id) if world.age_s(estimate) <= predicate.age)
    confidence = max((estimate.confidence for estimate in fresh), default=0)
    return [at_least("confidence", confidence, max(predicate.confidence, 1e-9))]


# How each kind of predicate is measured, from the evaluator, the predicate and the resource that it is about.
MEASURES: dict[type[p.Condition], Callable[[PredicateEvaluator, Any, str], list[Measurement]]] = {
    p.Clearance: PredicateEvaluator._clearance,
    p.Contact: PredicateEvaluator._contact,
    p.EventSeen: lambda self, predicate, _: [at_least("matching events", self.scope.count_events(predicate), 1)],
    p.Grasped: PredicateEvaluator._grasped,
    p.Landed: lambda self, predicate, _: landed(self.world, predicate),
    p.Lasting: lambda self, predicate, _: lasting(self.world, predicate.named, self._baseline(predicate.since)),
    p.Lifted: PredicateEvaluator._lifted,
    p.Observed: lambda self, predicate, _: _observed(self.world, predicate),
    p.Oriented: lambda self, predicate, _: oriented(self.world, predicate, self.scope.poses_at),
    p.Overhangs: lambda self, predicate, _: overhangs(self.world, predicate),
    p.PoseIn: PredicateEvaluator._pose_in,
    p.Poured: PredicateEvaluator._poured,
    p.Property: lambda self, predicate, _: has_property(self.world, predicate),
    p.Relation: PredicateEvaluator._relation,
    p.Stable: PredicateEvaluator._stable,
    p.Unharmed: lambda self, predicate, _: self._harm_check(predicate).measure(),
    p.Wiped: lambda self, predicate, _: wipe_and_pour.wiped(self.world, predicate),
    p.WrenchIn: PredicateEvaluator._wrench_in,
}
