"""Takes the torso into a configuration under a hand that stays where it is."""

import math

import numpy as np

from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState, PathSegment, position_text
from eisa.planning.ik import EXACT, LINE_JUMP_RAD, LINE_STEP_M
from eisa.planning.stage import Solution, Solutions, TargetStage
from eisa.planning.stages.move_to import check_torso_free, tool_at
from eisa.robots.torso import TORSO


class BendTorso(TargetStage):
    """Moves the torso straight to its posture in a named configuration, while the arm keeps its tool still."""

    def __init__(self, name: str) -> None:
        self._name = name

    def solutions(self, group: GroupState) -> Solutions:
        check_torso_free(group, self._name)
        start = group.state.torso
        goal = np.array(group.scene.assembly.robot.body.postures[self._name][TORSO])
        steps = max(3, math.ceil(np.abs(goal - start).dot(group.arm.levers_m[: len(goal)]) / LINE_STEP_M))
        own = group.state.joints[group.resource]
        rows = [group.joints]
        for step, torso in enumerate(np.linspace(start, goal, steps + 1)[1:]):
            solved, miss = group.scene.arm(group.resource, group.state.base, torso).solve(group.tool, own)
            if miss >= EXACT or np.abs(solved - own).max() > LINE_JUMP_RAD:
                kept = f"the arm cannot keep its tool at {position_text(group.tool)}"
                cause = (
                    f"{kept} past {step / steps:.0%} of the way into {self._name!r}; maintain less, or move it first"
                )
                raise Failure(Code.CONTRADICTION, cause, constraint="maintain")
            rows.append(np.append(torso, own := solved))
        path = np.array(rows)
        if hit := group.checker().allow_contacts_at(group.joints).first_collision(path):
            raise hit.failure(Code.GOAL_IN_COLLISION, f"on the way into {self._name!r}")
        yield Solution(group.at(path[-1]), (PathSegment("approach", path),), tool_at(group))
