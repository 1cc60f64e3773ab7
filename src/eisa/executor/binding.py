"""Chooses among the resources that fit a motion, by reach and cost and never by the order of their declaration."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from eisa.executor.opcodes.base import Motion, frames_of
from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Failure
from eisa.isa.goals import PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Grasp
from eisa.planning.group import GroupState
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState

NEAR_ENOUGH_M = 0.05


class Choice(NamedTuple):
    """`faults` counts what speaks against it outright: each place out of its reach, and a full hand for a grasp."""

    faults: int
    unwished: bool
    distance_m: float
    resource: str

    @property
    def reason(self) -> str:
        return (
            "it is the preferred one" if not self.unwished else f"it has the least way to go: {self.distance_m:.2f} m"
        )


def ranked(motion: Motion[Any], resources: list[str], scene: PlanningScene, state: SceneState) -> list[Choice]:
    def choice(group: GroupState) -> Choice:
        goal = getattr(motion.parameters, "goal", None)
        places = list(_places(motion, group))
        faults = 0
        for place in places:
            try:
                group.check_reach(place, "it", NEAR_ENOUGH_M)
            except Failure:
                faults += 1
        takes = isinstance(motion.parameters, Grasp) or getattr(goal, "relation", None) == "pregrasp"
        way_m = (
            sum(norm(each - group.arm.shoulder) for each in places)
            + sum(norm(each - group.tool.position) for each in places[:1]) * 2
        )
        wished = group.scene.assembly.robot.hands.get(motion.instruction.preferences.resource or "")
        return Choice(faults + bool(takes and group.load), group.resource != wished, round(way_m, 6), group.resource)

    return sorted(choice(GroupState(scene, state, resource)) for resource in resources)


def _places(motion: Motion[Any], group: GroupState) -> Iterator[Array]:
    """Where this motion goes, and then where its object is to go next."""
    frames = frames_of(group)
    poses = group.state.poses
    goal = getattr(motion.parameters, "goal", None)
    yield from (group.scene.center(name, poses) for name in motion.targets if goal is None and name in poses)
    for each in (goal, motion.instruction.preferences.next_goal):
        with suppress(Failure):
            if isinstance(each, RegionGoal):
                yield frames.zone(each.region).pose.position
            elif isinstance(each, PoseGoal | RelationGoal) and each.pose:
                yield frames.pose(each.pose)[0]
            elif isinstance(each, RelationGoal) and each.entity.id in poses:
                yield group.scene.center(each.entity.id, poses)
