"""CONFIGURE: takes the arms and the torso into a configuration that the robot publishes, with whatever they hold."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.opcodes.base import SETTLE_S, Motion, check_unbound
from eisa.executor.predicates.measurement import at_most
from eisa.executor.torso_sharing import kept_tools
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Evidence
from eisa.isa.parameters import Configure
from eisa.isa.predicates import Grasped
from eisa.isa.references import BOTH_HANDS, END_EFFECTOR, EntityRef, ResourceSelector
from eisa.isa.world import Manifest
from eisa.model.torso import UPRIGHT
from eisa.planning.checks.carry_point import ReachesCarryPoint
from eisa.planning.group import GroupState
from eisa.planning.stage import Solution, Solutions, Stage
from eisa.planning.stages.bend_torso import BendTorso
from eisa.planning.stages.move_to import MoveToNamedPose, tool_at
from eisa.planning.stages.pick import GraspTest
from eisa.robots import Robot
from eisa.robots.description import STOWED
from eisa.robots.torso import TORSO

THERE_RAD = 0.05


class ConfigureOperation(Motion[Configure]):
    """Moves one arm into a named configuration or, with no arm for its `body_region` or `resource`, each in its turn.

    A torso moves in the turn of one of them.
    """

    preemptible = True

    @classmethod
    def choices_on(cls, robot: Robot) -> dict[str, tuple[str, ...]]:
        regions = (*robot.hands, *[TORSO] * bool(robot.body.torso))
        return {"configuration": tuple(robot.body.postures), "body_region": regions}

    @property
    def _arm_region(self) -> str | None:
        return None if self.parameters.body_region == TORSO else self.parameters.body_region

    @property
    def agent(self) -> ResourceSelector:
        if self.parameters.resource:
            return self.parameters.resource
        both = self.two_handed and self.two_handed.is_asked_for
        return ResourceSelector(role=END_EFFECTOR, id=BOTH_HANDS if both else self._arm_region)

    @property
    def targets(self) -> list[str]:
        return []

    def grasp_test(self, entity: str) -> GraspTest | None:
        return ReachesCarryPoint() if self.parameters.configuration == STOWED else None

    def turns(self) -> Sequence[str | None]:
        if self.parameters.resource or self._arm_region:
            return super().turns()
        return sorted(self.profile.operations["CONFIGURE"].resources)

    def check(self, manifest: Manifest) -> None:
        if self.parameters.resource and self.parameters.body_region:
            raise Failure(Code.PARAMETER, "give a body_region or a resource, not both")

    def solutions(self, group: GroupState) -> Solutions:
        name = self.parameters.configuration
        parts = group.scene.assembly.robot.body.postures[name]
        own = None if self.parameters.body_region == TORSO else parts.get(group.limb.manipulator.arm_part)
        if own is None and self._arm_region:
            raise Failure(Code.PARAMETER, f"{name!r} is a posture of the torso alone; give that as the body_region")
        is_there = own is None or np.allclose(own, group.state.joints[group.resource], atol=THERE_RAD)
        kept = kept_tools(self.instruction, group) if TORSO in parts else set[str]()
        torso = self._torso_part(group, kept, has_work=not is_there or group.load is not None)
        if group.resource in kept and not is_there:
            cause = f"{group.resource!r} is to go into {name!r} and to keep its pose; name another body_region"
            raise Failure(Code.CONTRADICTION, cause, constraint="maintain")
        if own is None and torso == "stays":
            yield Solution(group, goal=tool_at(group))
            return
        if own is None and group.resource in kept:
            stage: Stage = BendTorso(name)
        else:
            check_unbound(group)
            stage = MoveToNamedPose(name, torso, arm=own is not None)
        yield Solution(group, then=(stage,))

    def _torso_part(self, group: GroupState, kept: set[str], *, has_work: bool) -> Literal["must", "may", "stays"]:
        """The torso moves under a hand that is `kept` still; or else with an arm that has work, or with the last."""
        if not self._binds_torso(group.scene.assembly.robot):
            return "may" if self.parameters.resource else "stays"
        if self.parameters.resource or group.resource in kept:
            return "must"
        if kept:
            return "stays"
        return "must" if group.resource == self.turns()[-1] else "may" if has_work else "stays"

    def _binds_torso(self, robot: Robot) -> bool:
        """Whether the torso has to end in the configuration. With one arm it only goes along, if it is free to."""
        parts = robot.body.postures[self.parameters.configuration]
        return TORSO in parts and not self._arm_region and (not self.parameters.resource or len(parts) == 1)

    def run(self, context: ExecutionContext) -> Behavior[None]:
        for resource in self.turns():
            while resource and resource != context.resource and not context.borrow([resource]):
                yield
            yield from super().run(context)
        yield from self.verify_torso(context)

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        grasp = context.world.grasps.get(context.resource)
        yield from super().attempt(context)
        context.world.grasp_targets.pop(context.resource, None)
        if grasp and not self.instruction.projected:
            yield from context.require(Grasped(object=EntityRef(id=grasp.load.entity)), 0.1, Code.SLIP)

    def verify_torso(self, context: ExecutionContext) -> Behavior[None]:
        """Requires the torso's measured joints to be the configuration's, if it has to end there."""
        world = context.world
        if self.instruction.projected or not self._binds_torso(world.assembly.robot):
            return
        name = self.parameters.configuration
        torso = world.assembly.torso
        assert torso
        named = world.assembly.robot.body.postures[name][TORSO]
        end_s = context.active_s + SETTLE_S
        while (errors := np.abs(world.torso - named)).max() > UPRIGHT and context.active_s < end_s:
            yield
        joints = zip(torso.description.joints, errors.tolist(), torso.hinges, strict=True)
        measured = tuple(
            at_most(f"error of {key}", off, UPRIGHT, "rad" if hinge else "m") for key, off, hinge in joints
        )
        unmet = [each for each in measured if not each.met]
        truth = "false" if unmet else "true"
        context.evidence.append(
            Evidence(claim=f"posture({name})", truth=truth, source="joint positions", measurements=measured)
        )
        if unmet:
            raise Failure(Code.GOAL_NOT_REACHED, f"the torso is not in {name!r}: {', '.join(map(str, unmet))}")
