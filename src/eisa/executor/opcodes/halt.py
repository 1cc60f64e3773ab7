"""HALT: stops what is in scope, and succeeds once that is seen to be at rest."""

from typing import ClassVar

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.opcodes.base import Operation
from eisa.executor.predicates.measurement import at_most
from eisa.isa.events import Evidence
from eisa.isa.parameters import Halt


class HaltOperation(Operation[Halt]):
    """Stops the instructions in its scope, and verifies that their arms are at rest."""

    choices: ClassVar = {"posture": ("hold",)}
    stops = True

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
