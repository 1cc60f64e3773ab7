"""`eisa/unharmed`: what has fallen, toppled, spilled or been shoved since a plan began."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from eisa.executor.memory import Baseline
from eisa.executor.predicates.measurement import UnknownError, all_met, at_least, at_most, worst_of
from eisa.executor.predicates.occlusion import Occlusions
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Transform
from eisa.isa.events import Measurement
from eisa.isa.predicates import Unharmed
from eisa.planning.checks.scene_constraints import THE_WORLD, tied_to
from eisa.planning.stability import (
    FLOOR_FALL_M,
    SAME_HEIGHT_M,
    above_floor_m,
    center_height_m,
    could_tip,
    is_contained,
    tilt_rad,
)

SHOVED_M = 0.02
FALLEN_M = 0.01
TOPPLED_RAD = math.radians(25)
PROTECTED_M = 0.003
SETTLED_M = 0.03  # for what is not to be moved, and for a heap in a container
WIDEST_M = 0.6
STROKE_SHARE = 0.25
TURNED_RAD = 0.15
OVERTURNED_RAD = math.radians(135)
UNMOVED_M = 0.0005
UNMOVED_RAD = 0.005


def _is_tracked_mechanism(world: WorldModel, name: str) -> bool:
    """Whether it is a part with one joint on something fixed, which is the kind of mechanism that cameras follow."""
    entities = world.scene.entities
    (_, *above) = world.assembly.manifest.lineage(name)
    is_simple = len(entities[name].joints) == 1 and bool(entities[name].shapes)
    return is_simple and all(entities[ancestor].mobility == "fixed" for ancestor in above)


class HarmCheck:
    """Judges one predicate against one baseline, as often as it is asked."""

    def __init__(self, world: WorldModel, predicate: Unharmed, baseline: Baseline) -> None:
        self._world = world
        self._scene = world.scene
        self._predicate = predicate
        self._baseline = baseline
        self._occlusions = Occlusions(world, baseline.time_s)
        self._named = self._scene.subtrees(predicate.named)
        self._protected = self._scene.subtrees(predicate.spared) - self._scene.subtrees(predicate.moved)
        self._mechanisms = [name for name in self._scene.entities if _is_tracked_mechanism(world, name)]
        self._tied = cache(lambda name: tied_to(world.scene, name) - {THE_WORLD})
        # Not closures over itself, since a reference cycle would keep the models from being freed at once.
        self._supported: dict[str, list[str]] = {}
        self._contained: dict[tuple[str, str], bool] = {}

    @property
    def _before(self) -> dict[str, Transform]:
        """The poses when the plan began. What was not in sight then is taken as it was first seen."""
        late = {name: moment.poses[name] for name, moment in self._world.memory.first_seen.items()}
        return {**late, **self._baseline.poses}

    def _supported_before(self, carrier: str) -> list[str]:
        if carrier not in self._supported:
            self._supported[carrier] = self._scene.supported_objects(carrier, self._before)
        return self._supported[carrier]

    def _was_in(self, name: str, container: str) -> bool:
        if (name, container) not in self._contained:
            self._contained[name, container] = self._is_in(name, container, self._before)
        return self._contained[name, container]

    def measure(self) -> list[Measurement]:
        """Measures each entity that moved. With no harm found, raises `UnknownError` if any is unaccounted for."""
        scene = self._scene
        poses = self._world.poses
        before = self._before
        handled = self._handled()
        changed = [name for name in before if scene.entities[name].mobility != "fixed" and self._moved(name, before)]
        doubts = {
            name: why for name in (*scene.movable, *self._mechanisms) if (why := self._occlusions.why_unknown(name))
        }
        stale = doubts.keys() - self._world.now.poses.keys()  # where these were last seen tells nothing
        measurements: list[Measurement] = []
        contents = defaultdict[str, list[str]](list)
        for name in (name for name in changed if name not in stale):
            if name in self._protected:
                shift_m = scene.solid(name).shift_m(before[name], poses[name])
                measurements.append(at_most(f"shift of {name}, which was to be left alone,", shift_m, PROTECTED_M, "m"))
            elif name not in scene.movable:
                if name not in handled:
                    measurements += self._of_mechanism(name, before)
            elif name in handled:
                measurements += self._of_handled(name, before)
            elif source := next((vessel for vessel in self._predicate.poured if self._was_in(name, vessel)), None):
                contents[source].append(name)
            else:
                measurements += self._of_bystander(name, handled, before)
        measurements += [self._of_poured(source, names) for source, names in contents.items()]
        if doubts and all_met(measurements):
            raise UnknownError(next(iter(doubts.values())), list(doubts))
        others = sum(name not in handled and name in poses for name in scene.movable)
        return [Measurement(name="other loose things accounted for", value=others), *worst_of(measurements)]

    def _handled(self) -> frozenset[str]:
        """What is moved on purpose, by this plan or by another meanwhile, and all that is attached to that."""
        memory = self._world.memory
        since_s = self._baseline.time_s
        moved = {*self._predicate.moved, *(name for name in memory.handlings if memory.handled_since(name, since_s))}
        return self._scene.subtrees(moved.union(*map(self._tied, moved)))

    def _moved(self, name: str, before: dict[str, Transform]) -> bool:
        now = self._world.poses[name]
        return now.distance_to(before[name]) > UNMOVED_M or now.angle_to(before[name]) > UNMOVED_RAD

    def _of_mechanism(self, name: str, before: dict[str, Transform]) -> Iterator[Measurement]:
        """Measures a part's motion on its parent. A short stroke, such as a button's, is bound by a share of it."""
        info = self._scene.entities[name]
        poses = self._world.poses
        solid = self._scene.solid(name)
        if name in self._baseline.restless or not solid.parts:
            return
        expected = self._carried(name, info.parent, before) if info.parent in before else before[name]
        spans = {joint.kind: np.ptp(joint.limits) if joint.limits else math.inf for joint in info.joints}
        most_m = min(SHOVED_M, max(STROKE_SHARE * spans.get("slide", math.inf), PROTECTED_M))
        yield at_most(f"shift of {name}", solid.shift_m(expected, poses[name]), most_m, "m")
        if "hinge" in spans:
            yield at_most(f"turn of {name}", poses[name].angle_to(expected), TURNED_RAD, "rad")

    def _carried(self, name: str, carrier: str, before: dict[str, Transform]) -> Transform:
        """Where it would be, had it gone rigidly with the carrier."""
        return self._world.poses[carrier] @ before[carrier].inverse() @ before[name]

    def _of_handled(self, name: str, before: dict[str, Transform]) -> Iterator[Measurement]:
        """Measures whether a handled object toppled, unless the hand turned it, or fell to the floor."""
        scene = self._scene
        now = self._world.poses[name]
        if name in self._predicate.tumbling or name in self._world.held() or not scene.solid(name).parts:
            return
        stood = before[name]
        last_left = before[name]
        for _, taken, left in self._world.memory.handled_since(name, self._baseline.time_s):
            if left:
                if any(self._is_in(name, source, left.poses) for source in self._predicate.poured):
                    return  # it tumbles out with the rest
                last_left = left.poses[name]
                if tilt_rad(scene, name, taken.rotation, last_left.rotation) > TOPPLED_RAD / 5:
                    stood = last_left
        yield from self._toppling(name, stood)
        if above_floor_m(scene, name, now, self._world.poses) < FALLEN_M:
            fall_m = min(above_floor_m(scene, name, pose, self._world.poses) for pose in (before[name], last_left))
            yield at_most(f"fall of {name} to the floor", fall_m, FLOOR_FALL_M, "m")

    def _toppling(self, name: str, stood: Transform) -> Iterator[Measurement]:
        """Measures a named object's tilt. To lie on a like face, or to lean in a container if squat, is no harm."""
        scene = self._scene
        now = self._world.poses[name]
        heights_m = [center_height_m(scene, name, pose.rotation) for pose in (stood, now)]
        tilted_rad = tilt_rad(scene, name, stood.rotation, now.rotation)
        lies_otherwise = abs(heights_m[1] - heights_m[0]) > SAME_HEIGHT_M or tilted_rad > OVERTURNED_RAD
        if could_tip(scene, name, stood.rotation) or (lies_otherwise and not self._container_of(name)):
            yield at_most(f"tilt of {name}", tilted_rad, TOPPLED_RAD, "rad")

    def _of_bystander(self, name: str, handled: frozenset[str], before: dict[str, Transform]) -> Iterator[Measurement]:
        """Measures an object that was not handled. It may go along with its support, or shift in a named container."""
        scene = self._scene
        poses = self._world.poses
        if name in self._named:
            yield from self._toppling(name, before[name])
        else:
            tilted_rad = tilt_rad(scene, name, before[name].rotation, poses[name].rotation)
            yield at_most(f"tilt of {name}", tilted_rad, TOPPLED_RAD, "rad")
        moved = [other for other in sorted(handled & before.keys()) if scene.entities[other].mobility != "fixed"]
        carrier = next((other for other in moved if name in self._supported_before(other)), None)
        expected = self._carried(name, carrier, before) if carrier else before[name]
        shift = scene.center(name, poses) - scene.center(name, {name: expected})
        where = f" on {carrier}" if carrier else ""
        near = self._named.union([carrier, *self._supported_before(carrier)] if carrier else ())
        candidates = near & before.keys() - scene.subtree(name)
        holders = sorted(candidates, key=lambda other: (scene.solid(other).radius_m, other))
        if container := next((other for other in holders if self._was_in(name, other)), None):
            spilled = not self._is_in(name, container, poses) and name not in scene.supported_objects(container, poses)
            yield at_most(f"spill of {name} from {container}", spilled, 0)
            yield at_most(f"fall of {name} in {container}", max(0, -float(shift[2])), SETTLED_M, "m")
            return
        yield at_most(f"fall of {name}{where}", max(0, -float(shift[2])), FALLEN_M, "m")
        if name not in self._named:
            yield at_most(f"shift of {name}{where}", float(np.linalg.norm(shift)), SHOVED_M, "m")

    def _of_poured(self, source: str, contents: list[str]) -> Measurement:
        kept = sum(bool(self._container_of(name)) for name in contents) / len(contents)
        least = self._predicate.poured[source]
        return at_least(f"share of the contents of {source} that is in a container", kept, least)

    def _container_of(self, name: str) -> str | None:
        poses = self._world.poses
        others = (other for other in poses if other not in self._scene.subtree(name))
        return next((other for other in others if self._is_in(name, other, poses)), None)

    def _is_in(self, name: str, container: str, poses: Mapping[str, Transform]) -> bool:
        """Whether it is inside. A wide object with a rim, such as a desk, is a surface and no container."""
        solid = self._scene.solid(container)
        if container not in poses or not solid.parts or np.sort(np.ptp(solid.box_corners, axis=0))[1] > WIDEST_M:
            return False
        return is_contained(self._scene, name, container, poses)
