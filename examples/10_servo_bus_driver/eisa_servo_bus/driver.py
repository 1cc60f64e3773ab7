"""From eisa's driver protocol to a bus of position servos. For a real arm, keep this file and replace the bus."""

from eisa.hardware.declared import declared_poses
from eisa.hardware.protocol import Command, DriverInfo, GripState, JointState, Observation
from eisa.model import Assembly
from eisa_servo_bus.bus import SimulatedBus


class ServoBusDriver:
    def __init__(self, assembly: Assembly, bus: SimulatedBus) -> None:
        self.info = DriverInfo("servo bus", bus.period_s, frozenset({"joint_position"}), simulated=not bus.real_time)
        self.bus = bus
        self._body = assembly.robot.body
        self._periods = 0
        self._poses, self._scene_joints = declared_poses(assembly)

    def observe(self) -> Observation:
        return Observation(
            time_s=round(self._periods * self.info.period_s, 9),
            joints={part: JointState(self.bus.read_positions(part)) for part in self._body.arms},
            grips={part: GripState(self.bus.read_gap_m(part)) for part in self._body.grippers},
            poses=self._poses,
            scene_joints=self._scene_joints,
            source="declared in the scene",
        )

    def apply(self, command: Command) -> None:
        for part, (position, velocity) in command.joints.items():
            self.bus.write_goal(part, position, velocity)
        for part, (gap_m, force_n) in command.grips.items():
            self.bus.write_grip(part, gap_m, force_n)
        self.bus.cycle()
        self._periods += 1

    def ground_truth(self) -> Observation:
        """Optional: where things truly are, by which `collect`, `eval` and Gymnasium judge. The executor stays blind.

        Here the simulator tells. A real workcell needs a tracker, or leaves this out.
        """
        return self.bus.world.observe()


def connect(assembly: Assembly) -> ServoBusDriver:
    return ServoBusDriver(assembly, SimulatedBus(assembly))


def connect_in_real_time(assembly: Assembly) -> ServoBusDriver:
    """As a real arm would be connected: eisa then plans beside the ticks, and records its emergency stops."""
    return ServoBusDriver(assembly, SimulatedBus(assembly, real_time=True))
