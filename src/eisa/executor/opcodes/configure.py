"""CONFIGURE: takes the arms into a configuration that the robot publishes, with whatever they hold."""

from dataclasses import replace

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan
from eisa.executor.opcodes.base import Foresight, Motion, check_unbound
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Configure
from eisa.isa.predicates import Grasped
from eisa.isa.references import END_EFFECTOR, EntityRef, ResourceSelector
from eisa.isa.world import Manifest
from eisa.planning.group import GroupState
from eisa.planning.stages.named_pose import move_to_named_pose
from eisa.robots import Robot


class ConfigureOperation(Motion[Configure]):
    """With neither a `body_region` nor a `resource`, each arm goes in its turn."""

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

    def check(self, manifest: Manifest) -> None:
        if self.parameters.resource and self.parameters.body_region:
            raise Failure(Code.PARAMETER, "give a body_region or a resource, not both")

    def plan(self, group: GroupState) -> MotionPlan:
        check_unbound(group)
        return move_to_named_pose(group, self.parameters.configuration)

    def foresee(self, group: GroupState) -> Foresight:
        actions, state = super().foresee(group)
        for resource in self._others(group.resource):
            more, state = super().foresee(replace(group, state=state, resource=resource))
            actions += more
        return actions, state

    def run(self, context: ExecutionContext) -> Behavior[None]:
        others = self._others(context.resource)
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

    def _others(self, resource: str) -> list[str]:
        whole = not (self.parameters.resource or self.parameters.body_region)
        return [name for name in self.profile.operations["CONFIGURE"].resources if whole and name != resource]
