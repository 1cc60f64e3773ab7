"""OBSERVE: reads properties of entities, and moves a wrist camera to what it cannot read from where it is."""

import math
from contextlib import suppress

from pydantic import JsonValue

from eisa.executor.active_perception import VisualSearch
from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.next_best_view import ViewConstraint
from eisa.executor.opcodes.base import Operation
from eisa.executor.pose_tracker import HAND
from eisa.executor.predicates.evaluate import claim
from eisa.executor.predicates.measurement import UnknownError
from eisa.executor.predicates.properties import measure, properties, state_of
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.executor.references import wait_until_visible
from eisa.geometry.frames import Frames
from eisa.hardware.protocol import Estimate
from eisa.isa.articulation import STATE
from eisa.isa.base import suggest
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Reading
from eisa.isa.parameters import Observe, Viewpoint
from eisa.isa.predicates import Lasting, Unharmed
from eisa.isa.quantities import Timestamp
from eisa.isa.spatial import WORLD, Placement, Position
from eisa.isa.world import Manifest

CLOSING = (claim(Lasting()), claim(Unharmed()))  # the claims that are about no target in particular


class ObserveOperation(Operation[Observe]):
    """Reads what was asked for, and searches for what is out of sight."""

    preemptible = True

    def check(self, manifest: Manifest) -> None:
        if "object_pose" not in self.profile.sensing:
            raise Failure(Code.NOT_MEASURABLE, "this robot senses no objects, so it cannot observe one")
        if self.parameters.viewpoint and "camera" not in self.profile.sensing:
            raise Failure(Code.PARAMETER, "a viewpoint takes the sense 'camera', which this robot lacks")
        for target in self.parameters.targets:
            _check_fields(self.parameters, manifest, target.id)

    def run(self, context: ExecutionContext) -> Behavior[None]:
        named = [target.id for target in self.parameters.targets]
        policy = self.instruction.contract.policy
        if context.world.tracker and policy.on_occlusion == "observe":
            reader = Reader(context, self.parameters)
            yield from (
                search := VisualSearch(
                    context, lambda: reader.wanted() or reader.in_doubt(), reader.zones, reader.view_constraint
                )
            ).run()
            context.outputs["views"] = search.views
            for name in reader.wanted():
                if name in reader.targets or not search.views:
                    raise search.failure(name)
            return
        yield from wait_until_visible(context, named)
        reader = Reader(context, self.parameters)
        while set(reader.wanted()) & set(reader.targets):
            yield
            yield from wait_until_visible(context, named)


class Reader:
    """Keeps the latest good readings of each target, since no one view need show them all."""

    def __init__(self, context: ExecutionContext, asked: Observe) -> None:
        self._context = context
        self._asked = asked
        viewpoint = asked.viewpoint or Viewpoint()
        frames = Frames(context.world.now.poses, context.world.base)
        self.zones = [frames.zone(each) for each in asked.regions]
        self.targets = [each.id for each in asked.targets]
        incidence_rad = math.pi if viewpoint.max_incidence is None else viewpoint.max_incidence
        self.view_constraint = ViewConstraint(
            frames.zone(viewpoint.region) if viewpoint.region else None, incidence_rad
        )
        self._readings: dict[str, list[Reading]] = {}
        self._placed: set[str] = set()
        self._success = (
            TemporalPredicate(success, context.evaluator) if (success := context.instruction.contract.success) else None
        )

    def wanted(self) -> list[str]:
        """The targets not yet read; and with regions, whatever has not been seen, since it may be in one."""
        world = self._context.world
        for name, pose in world.now.poses.items() if self.zones else ():
            self._placed.add(name)
            if name not in self.targets and any(zone.outside_m(pose.position) <= 0 for zone in self.zones):
                _check_fields(self._asked, world.assembly.manifest, name)
                self.targets.append(name)
        for name in self.targets:
            if estimate := next(filter(self._good, world.estimates(name)), None):
                with suppress(UnknownError):
                    self._readings[name] = [self._read(estimate, key) for key in self._asked.fields]
        self._context.readings[:] = [
            each for name in dict.fromkeys(self.targets) for each in self._readings.get(name, ())
        ]
        unplaced = [name for name in world.scene.movable if self.zones and name not in self._placed]
        return [*(name for name in self.targets if name not in self._readings), *unplaced]

    def in_doubt(self) -> list[str]:
        """While the contract's success is unknown: the targets to see better, and the bystanders to find."""
        tracker = self._context.world.tracker
        verdict = self._success and self._success.look()
        unknown = verdict and verdict.truth == "unknown" and not verdict.pending
        success = self._context.instruction.contract.success
        if not (verdict and unknown and tracker and success):
            return []
        unseen = [name for name in self._context.evaluator.unseen(success) if name not in self._context.world.now.poses]
        vague = any(each.truth == "unknown" and each.claim not in CLOSING for each in verdict.evidence)
        return [*(name for name in self.targets if vague and tracker.tracks(name)), *unseen]

    def _good(self, estimate: Estimate) -> bool:
        asked = self._asked
        world = self._context.world
        if asked.viewpoint and estimate.camera:  # what is fixed is as declared, from anywhere
            center = world.scene.center(estimate.entity, {estimate.entity: estimate.pose})
            if estimate.camera == HAND or not self.view_constraint.admits(estimate.eye, center):
                return False
        return (
            world.age_s(estimate) <= asked.freshness
            and estimate.confidence >= asked.min_confidence
            and (asked.max_uncertainty is None or estimate.uncertainty_m <= asked.max_uncertainty)
        )

    def _read(self, estimate: Estimate, key: str) -> Reading:
        world = self._context.world
        pose = estimate.pose
        value: JsonValue
        if key == "pose":
            value = Placement(
                position=Position.of(pose.position), quaternion_xyzw=pose.quaternion_xyzw.tolist()
            ).to_wire()
        elif key == STATE:
            value = state_of(world, estimate.entity)
        else:
            value = measure(world, estimate.entity, key).to_wire()
        sources = {"": "declared" if world.tracker else world.now.source, HAND: "the pose through the hand"}
        return Reading(
            entity=estimate.entity,
            field=key,
            value=value,
            frame=WORLD,
            stamp=Timestamp.at(world.epoch_s + estimate.time_s),
            confidence=estimate.confidence,
            uncertainty_m=estimate.uncertainty_m,
            source=sources.get(estimate.camera, f"{estimate.camera} camera"),
        )


def _check_fields(asked: Observe, manifest: Manifest, entity: str) -> None:
    for key in asked.fields:
        if key != "pose" and key not in (valid := ["pose", *properties(manifest, entity)]):
            raise Failure(Code.NOT_MEASURABLE, f"{entity!r} has no measurable {key!r}; {suggest(key, valid)}")
