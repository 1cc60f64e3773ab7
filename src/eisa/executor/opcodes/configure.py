"""CONFIGURE: takes the arms into a configuration that the robot publishes, with whatever they hold."""

from dataclasses import replace

from eisa.executor.manoeuvre import Manoeuvre
from eisa.executor.opcodes.base import Foresight, Motion, check_unbound
from eisa.executor.postures import assume
from eisa.executor.run import Behaviour, Run
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Configure
from eisa.isa.predicates import Grasped
from eisa.isa.references import END_EFFECTOR, EntityRef, ResourceSelector
from eisa.isa.world import Manifest
from eisa.motion.stance import Stance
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

    def plan(self, stance: Stance) -> Manoeuvre:
        check_unbound(stance)
        return assume(stance, self.parameters.configuration)

    def foresee(self, stance: Stance) -> Foresight:
        actions, situation = super().foresee(stance)
        for resource in self._others(stance.resource):
            more, situation = super().foresee(replace(stance, situation=situation, resource=resource))
            actions += more
        return actions, situation

    def run(self, run: Run) -> Behaviour[None]:
        others = self._others(run.resource)
        yield from super().run(run)
        for resource in others:
            while not run.borrow([resource]):
                yield
            yield from super().run(run)

    def attempt(self, run: Run) -> Behaviour[None]:
        grasp = run.world.grasps.get(run.resource)
        yield from super().attempt(run)
        run.world.aims.pop(run.resource, None)
        if grasp and not self.instruction.projected:
            yield from run.require(Grasped(object=EntityRef(id=grasp.load.entity)), 0.1, Code.SLIP)

    def _others(self, resource: str) -> list[str]:
        whole = not (self.parameters.resource or self.parameters.body_region)
        return [name for name in self.profile.operations["CONFIGURE"].resources if whole and name != resource]
