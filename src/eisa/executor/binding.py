"""Chooses among the resources that fit a motion, by reach and cost and never by the order of their declaration."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from eisa.executor.graph_index import GraphIndex
from eisa.executor.motion_search import MotionStage
from eisa.executor.opcodes.base import Motion
from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Failure
from eisa.isa.goals import PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Grasp
from eisa.isa.references import BOTH_HANDS
from eisa.planning.group import GroupState
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState

NEAR_ENOUGH_M = 0.05


class Candidate(NamedTuple):
    """A resource with its rank. `faults` counts each place out of its reach, and a full hand for a grasp."""

    faults: int
    unpreferred: bool
    distance_m: float
    resource: str

    @property
    def reason(self) -> str:
        """Why it comes first, in words."""
        return (
            "it is the preferred one"
            if not self.unpreferred
            else f"it has the least way to go: {self.distance_m:.2f} m"
        )


def arms_for(graph_index: GraphIndex, motion: MotionStage, group: GroupState) -> list[str]:
    """The resources that a search may bind a motion to, best first. An earlier search's choice stands."""
    assert isinstance(motion, Motion)
    fitting = graph_index.candidates(motion, group.state.holder, group.bindings)
    both = [BOTH_HANDS] if graph_index.allows_both_hands(motion, group.bindings) else []
    if len(fitting) == 1:
        return fitting
    if motion.planned_resource in (*fitting, *both):
        return [motion.planned_resource]
    return [choice.resource for choice in ranked(motion, fitting, group.scene, group.state)] + both


def ranked(motion: Motion[Any], resources: list[str], scene: PlanningScene, state: SceneState) -> list[Candidate]:
    """The resources, best first."""

    def choice(group: GroupState) -> Candidate:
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
        preferred = group.scene.assembly.robot.hands.get(motion.instruction.preferences.resource or "")
        return Candidate(
            faults + bool(takes and group.load), group.resource != preferred, round(way_m, 6), group.resource
        )

    return sorted(choice(GroupState(scene, state, resource)) for resource in resources)


def _places(motion: Motion[Any], group: GroupState) -> Iterator[Array]:
    """Where this motion goes, and then where its object is to go next."""
    frames = group.frames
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
