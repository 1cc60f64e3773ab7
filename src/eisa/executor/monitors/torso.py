"""Notices when a torso that moves along with an arm bumps into something."""

from eisa.executor.context import ExecutionContext, Monitor
from eisa.executor.monitors.contact import BumpMonitor


class TorsoMonitor(Monitor):
    """Watches the trunk and the legs, and the other arms with their loads unless those have their own monitors."""

    def __init__(self, context: ExecutionContext) -> None:
        world = context.world
        assembly = world.assembly
        self._torso = context.station.torso
        self._arm = context.arm
        loads = {hand: world.scene.subtrees(grasp.load.grips) for hand, grasp in world.grasps.items()}
        arms = {name: limb.bodies | loads.get(name, frozenset()) for name, limb in assembly.limbs.items()}
        aboard = frozenset[str]().union(*arms.values())
        touchable = context.touchable | assembly.robot_bodies | aboard
        self._body = BumpMonitor(world, assembly.above_waist - aboard, touchable)
        self._idle = BumpMonitor(world, aboard - arms[context.resource], touchable)

    def check(self) -> None:
        if self._torso.velocity.any():
            self._body.check()
            if self._arm.moves_torso:
                self._idle.check()
