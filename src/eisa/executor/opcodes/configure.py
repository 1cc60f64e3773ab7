"""CONFIGURE: takes the arms into a configuration that the robot publishes, with whatever they hold."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.opcodes.base import Motion, check_unbound
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Configure
from eisa.isa.predicates import Grasped
from eisa.isa.references import END_EFFECTOR, EntityRef, ResourceSelector
from eisa.isa.world import Manifest
from eisa.planning.group import GroupState
from eisa.planning.stage import Solution, Solutions
from eisa.planning.stages.move_to import MoveToNamedPose
from eisa.robots import Robot

THERE_RAD = 0.05


class ConfigureOperation(Motion[Configure]):
    """Moves one arm into a named configuration or, with neither a `body_region` nor a `resource`, each in its turn."""

    preemptible = True

    @classmethod
    def choices_on(cls, robot: Robot) -> dict[str, tuple[str, ...]]:
        return {"configuration": tuple(robot.body.postures), "body_region": tuple(robot.hands)}

    @property
    def agent(self) -> ResourceSelector:
        return self.parameters.resource or ResourceSelector(role=END_EFFECTOR, id=self.parameters.body_region)

    @property
    def targets(self) -> list[str]:
        return []

    def turns(self) -> Sequence[str | None]:
        if self.parameters.resource or self.parameters.body_region:
            return super().turns()
        return sorted(self.profile.operations["CONFIGURE"].resources)

    def check(self, manifest: Manifest) -> None:
        if self.parameters.resource and self.parameters.body_region:
            raise Failure(Code.PARAMETER, "give a body_region or a resource, not both")

    def solutions(self, group: GroupState) -> Solutions:
        check_unbound(group)
        yield Solution(group, then=(MoveToNamedPose(self.parameters.configuration, self._torso_part(group)),))

    def _torso_part(self, group: GroupState) -> Literal["must", "may", "stays"]:
        """The torso goes along with an arm that has somewhere to go, and at the latest with the last one."""
        if self.parameters.body_region:
            return "stays"
        if self.parameters.resource:
            return "may"
        if group.resource == self.turns()[-1]:
            return "must"
        named = group.scene.assembly.robot.body.postures[self.parameters.configuration]
        own = group.state.joints[group.resource]
        return "stays" if np.allclose(named.get(group.limb.manipulator.arm_part, own), own, atol=THERE_RAD) else "may"

    def run(self, context: ExecutionContext) -> Behavior[None]:
        others = [resource for resource in self.turns() if resource and resource != context.resource]
        yield from super().run(context)
        for resource in others:
            while not context.borrow([resource]):
                yield
            yield from super().run(context)

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        grasp = context.world.grasps.get(context.resource)
        yield from super().attempt(context)
        context.world.grasp_targets.pop(context.resource, None)
        if grasp and not self.instruction.projected:
            yield from context.require(Grasped(object=EntityRef(id=grasp.load.entity)), 0.1, Code.SLIP)
