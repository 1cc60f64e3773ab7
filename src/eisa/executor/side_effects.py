"""What an instruction moved, holds and released. With several arms, each gets only its own."""

import math
from collections.abc import Iterator, Mapping

from eisa.executor.control.manager import ControllerManager
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Transform
from eisa.isa.events import SideEffect

MOVED_M = 0.001
MOVED_RAD = 0.02
SAME_MOTION_S = 0.5  # a thing that moves again within this time is still falling, rolling or being carried


class MotionLog:
    """Which arm moved what: `moved_s` has, for each entity, when each arm last did. Empty for a one-armed robot."""

    def __init__(self) -> None:
        self.moved_s: dict[str, dict[str, float]] = {}
        self._revision = 0

    def update(self, manager: ControllerManager) -> None:
        """Attributes each new motion to arms. Call it after each observation."""
        world = manager.world
        if len(world.assembly.limbs) < 2 or world.revision == self._revision:
            return
        for entity, sighting in world.sightings.items():
            if sighting.revision > self._revision and sighting.time_s == world.time_s:
                arms = _handling(world, entity) or self._recent(world, entity) or _nearest(manager, entity)
                self.moved_s.setdefault(entity, {}).update(dict.fromkeys(arms, world.time_s))
        self._revision = world.revision

    def arms_since(self, entity: str, time_s: float) -> set[str]:
        """The arms that have moved an entity since this time."""
        return {arm for arm, moved_s in self.moved_s.get(entity, {}).items() if moved_s > time_s}

    def _recent(self, world: WorldModel, entity: str) -> list[str]:
        """The arms that moved it last, if it has hardly rested since."""
        times_s = self.moved_s.get(entity, {})
        latest_s = max(times_s.values(), default=-math.inf)
        if world.time_s - latest_s > SAME_MOTION_S:
            return []
        return [arm for arm, moved_s in times_s.items() if moved_s == latest_s]


def _handling(world: WorldModel, entity: str) -> list[str]:
    """The arms that hold or touch it."""
    holding = [arm for arm, grasp in world.grasps.items() if entity in world.scene.subtrees(grasp.load.grips)]
    if holding:
        return holding
    touching = {contact.second for contact in world.contacts(world.scene.subtree(entity))}
    return [arm for arm, limb in world.assembly.limbs.items() if not touching.isdisjoint(limb.bodies)]


def _nearest(manager: ControllerManager, entity: str) -> list[str]:
    """Of the arms at work, the one whose tool is nearest. It may have pushed with its load, or between two ticks."""
    world = manager.world
    busy_s = manager.reservations.busy_s
    working = [arm for arm in world.assembly.limbs if world.time_s - busy_s.get(arm, -math.inf) <= SAME_MOTION_S]
    return sorted(working, key=lambda arm: world.tool(arm).distance_to(world.poses[entity]))[:1]


class SideEffects:
    """Collects one instruction's side effects. It is made as that starts, and asked as it ends."""

    def __init__(self, world: WorldModel, log: MotionLog) -> None:
        self._world = world
        self._log = log
        self._started_s = world.time_s
        self._poses: Mapping[str, Transform] = world.poses
        self._held = _held(world)

    def of(self, resource: str) -> tuple[SideEffect, ...]:
        """What a resource moved, holds and released. All that the arms do counts as their base's too."""
        limbs = self._world.assembly.limbs
        arms = {resource} if resource in limbs else set(limbs)
        before = {entity for arm, entity in self._held.items() if arm in arms}
        now = {entity for arm, entity in _held(self._world).items() if arm in arms}
        return (
            *self._moved(arms),
            *(SideEffect(effect="held", subject=entity) for entity in sorted(now)),
            *(SideEffect(effect="released", subject=entity) for entity in sorted(before - now)),
        )

    def _moved(self, arms: set[str]) -> Iterator[SideEffect]:
        for entity, before in self._poses.items():
            now = self._world.poses[entity]
            if now is before:
                continue
            distance_m = now.distance_to(before)
            if distance_m <= MOVED_M and now.angle_to(before) <= MOVED_RAD:
                continue
            movers = self._log.arms_since(entity, self._started_s)
            if not movers or not movers.isdisjoint(arms):
                position_m = now.position.tolist()
                yield SideEffect(effect="moved", subject=entity, distance_m=distance_m, position_m=position_m)


def _held(world: WorldModel) -> dict[str, str]:
    return {arm: grasp.load.entity for arm, grasp in world.grasps.items()}
