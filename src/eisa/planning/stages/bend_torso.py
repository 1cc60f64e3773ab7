"""Takes the torso into a configuration under hands that stay where they are."""

import math

import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import AllOf
from eisa.planning.group import GroupState, PathSegment, position_text
from eisa.planning.ik import EXACT, LINE_JUMP_RAD, LINE_STEP_M
from eisa.planning.pair.group import PairState
from eisa.planning.stage import Solution, Solutions, TargetStage
from eisa.planning.stages.move_to import check_torso_free, tool_at
from eisa.robots.torso import TORSO


class BendTorso(TargetStage):
    """Moves the torso straight to its posture in a named configuration, while each arm of the group keeps its tool."""

    def __init__(self, name: str) -> None:
        self._name = name

    def solutions(self, group: GroupState) -> Solutions:
        check_torso_free(group, self._name)
        hands = group.hands if isinstance(group, PairState) else (group,)
        start = group.state.torso
        goal = np.array(group.scene.assembly.robot.body.postures[self._name][TORSO])
        steps = max(3, math.ceil(np.abs(goal - start).dot(hands[0].arm.levers_m[: len(goal)]) / LINE_STEP_M))
        torsos = np.linspace(start, goal, steps + 1)
        path = np.hstack([torsos, *(self._counter_motion(hand, torsos) for hand in hands)])
        if hit := group.checker().allow_contacts_at(group.joints).first_collision(path):
            raise hit.failure(Code.GOAL_IN_COLLISION, f"on the way into {self._name!r}")
        kept = tuple(map(tool_at, hands))
        yield Solution(group.at(path[-1]), (PathSegment("approach", path),), AllOf(of=kept) if kept[1:] else kept[0])

    def _counter_motion(self, hand: GroupState, torsos: Array) -> Array:
        """The arm's own joints for each of these postures of the torso."""
        rows = [hand.state.joints[hand.resource]]
        for torso in torsos[1:]:
            joints, miss = hand.scene.arm(hand.resource, hand.state.base, torso).solve(hand.tool, rows[-1])
            if miss >= EXACT or np.abs(joints - rows[-1]).max() > LINE_JUMP_RAD:
                kept = f"{hand.resource!r} cannot keep its tool at {position_text(hand.tool)}"
                how_far = f"past {len(rows) / len(torsos):.0%} of the way into {self._name!r}"
                raise Failure(Code.CONTRADICTION, f"{kept} {how_far}; move it first", constraint="maintain")
            rows.append(joints)
        return np.array(rows)
