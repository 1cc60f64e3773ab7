"""HALT: stops what is in scope, and succeeds once that is seen to be at rest."""

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.control.unloading import unload
from eisa.executor.opcodes.base import Operation
from eisa.executor.opcodes.configure import ConfigureOperation
from eisa.executor.predicates.measurement import at_most
from eisa.executor.two_handed.configure import PairConfigure
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Evidence
from eisa.isa.parameters import Configure, Halt
from eisa.isa.references import BOTH_HANDS
from eisa.isa.world import Manifest
from eisa.robots import Robot

HOLD = "hold"
UNLOAD = "unload"


class HaltOperation(Operation[Halt]):
    """Stops the instructions in its scope, verifies that their arms are at rest, and then takes up its `posture`.

    That is to `hold` still, to `unload` what the hands press on, or one of the robot's configurations.
    """

    stops = True

    @classmethod
    def choices_on(cls, robot: Robot) -> dict[str, tuple[str, ...]]:
        yields = any(each.arm.compliance == "active" for each in robot.manipulators.values())
        return {"posture": (HOLD, *[UNLOAD] * yields, *(robot.body.postures if robot.manipulators else ()))}

    def check(self, manifest: Manifest) -> None:
        halt = self.parameters
        if halt.posture != HOLD and halt.stop_mode == "emergency":
            raise Failure(Code.PARAMETER, f"nothing moves after an emergency stop, so its posture is {HOLD!r}")
        if halt.posture == UNLOAD and "wrist_wrench" not in self.profile.sensing:
            raise Failure(Code.PARAMETER, f"the posture {UNLOAD!r} needs the sense wrist_wrench; ask for {HOLD!r}")
        if halt.posture not in (HOLD, UNLOAD) and halt.target:
            raise Failure(Code.PARAMETER, f"the posture {halt.posture!r} needs the scope 'robot' or 'resources'")

    def run(self, context: ExecutionContext) -> Behavior[None]:
        world = context.world
        mode = self.parameters.stop_mode
        halted, resources = context.halt(self.parameters)
        context.station.emergency_stop |= mode == "emergency"
        yield
        while not all(ended() for ended in halted.values()) or not all(map(world.at_rest, resources)):
            yield
        speeds = (world.tool(each).distance_to(world.tracks[each][-2]) / world.info.period_s for each in resources)
        measurements = tuple(
            at_most(f"speed of {each}", speed, 0.03, "m/s") for each, speed in zip(resources, speeds, strict=True)
        )
        context.evidence.append(
            Evidence(claim="stopped", truth="true", source="joint positions", measurements=measurements)
        )
        context.outputs |= {"halted": list(halted), "stop_mode": mode}
        if (fault := world.now.fault) and mode != "emergency":
            context.outputs |= {"degraded": True, "trigger": fault.code}
        if self.parameters.posture != HOLD:
            self.stops = False  # from here on it is a motion like any other, which is watched and can be halted
            members = dict.fromkeys(each for resource in resources for each in world.assembly.robot.members(resource))
            yield from self._take_posture(context, [each for each in members if each in world.assembly.limbs])

    def _take_posture(self, context: ExecutionContext, arms: list[str]) -> Behavior[None]:
        assembly = context.world.assembly
        name = self.parameters.posture
        if not (arms or self.parameters.target):
            raise Failure(Code.RESOURCE, f"all has stopped, but no arm is in scope to take up {name!r}; name one")
        context.outputs |= {"posture": name}
        if entity := context.world.shared_load:
            yield from self._take_posture_together(context, entity, arms)
            return
        if name == UNLOAD:
            for arm in (arm for arm in arms if assembly.limbs[arm].manipulator.arm.compliance == "active"):
                yield from _borrow(context, arm)
                yield from unload(context)
            return
        regions: list[str | None] = [None] if len(arms) == len(assembly.limbs) else list(arms)
        for region in regions:
            parameters = Configure(configuration=name, body_region=region)
            context.instruction = self.instruction.model_copy(update={"opcode": "CONFIGURE", "parameters": parameters})
            yield from _borrow(context, region or min(arms))
            yield from ConfigureOperation(context.instruction, self.profile).run(context)

    def _take_posture_together(self, context: ExecutionContext, entity: str, arms: list[str]) -> Behavior[None]:
        name = self.parameters.posture
        if name == UNLOAD or len(arms) < 2:
            cause = f"both hands hold {entity!r}, which {name!r} would drop if an arm took it up alone; they hold still"
            raise Failure(Code.UNSATISFIED, cause, held=entity)
        parameters = Configure(configuration=name)
        context.instruction = self.instruction.model_copy(update={"opcode": "CONFIGURE", "parameters": parameters})
        configure = ConfigureOperation(context.instruction, self.profile)
        configure.two_handed = PairConfigure(configure)
        yield from _borrow(context, BOTH_HANDS)
        yield from configure.two_handed.run(context)


def _borrow(context: ExecutionContext, arm: str) -> Behavior[None]:
    while not context.borrow([arm]):
        yield
