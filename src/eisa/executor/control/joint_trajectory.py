"""The controller of an arm: a trajectory, with force control's offset and effort feed-forward on top."""

import numpy as np

from eisa.executor.control.controller import Controller
from eisa.executor.control.torso import TorsoController
from eisa.executor.control.trajectory import TrajectoryController
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import JointCommand
from eisa.model import Assembly
from eisa.model.mobile_base import rolled
from eisa.planning.group import STILL
from eisa.retarget.action import MotionBounds
from eisa.retarget.time_parameterization import JointLimits, Trajectory, channel_limits

SERVO_SHARE = 0.5  # of its following error, which a servo is left to bear; the rest of a load is fed forward
OFFSET_SPEED_SHARE = 0.25  # of a joint's speed limit, which force control may use; near a singularity it asks for more


def group_limits(assembly: Assembly, resource: str) -> JointLimits:
    """The limits of an arm's joints, after those of the torso if the robot has one."""
    arm = assembly.limbs[resource].manipulator.arm
    torso = assembly.robot.body.torso
    parts = (torso, arm) if torso else (arm,)
    speeds = tuple(speed for part in parts for speed in part.max_joint_speed)
    accelerations = tuple(each for part in parts for each in part.joint_accelerations)
    return JointLimits(speeds, accelerations, min(part.max_joint_jerk for part in parts))


class JointTrajectoryController(TrajectoryController, Controller):
    """Commands an arm's joints. A trajectory's rows may begin with the joints of the `torso`, which it passes on.

    `offset` is how far force control has moved the tool off its path, and `offset_velocity` how fast. A base that
    assists takes the share of it that is along its wheels. `offset_turn` is how far the tool has been turned off its
    path, as a rotation vector. `effort` is the feed-forward, if there is any.
    """

    def __init__(self, world: WorldModel, resource: str, bounds: MotionBounds, torso: TorsoController) -> None:
        self._world = world
        self._torso = torso
        self._resource = resource
        self._limb = world.assembly.limbs[resource]
        position = world.joints(resource)
        super().__init__(position, world.info.period_s, channel_limits(group_limits(world.assembly, resource), bounds))
        self.offset = np.zeros(3)
        self.offset_velocity = np.zeros(3)
        self.offset_turn = np.zeros(3)
        self.effort: Array | None = None
        self._joint_offset = np.zeros_like(position)
        self._effort_is_fresh = False
        self._bearing: Array | None = None

    @property
    def position(self) -> Array:
        return self._nominal + self._joint_offset

    @property
    def base_offset(self) -> Array:
        """The share of `offset` that an assisting base takes."""
        return self.assisted.forward * (self.offset @ self.assisted.forward) if self.assisted else np.zeros(3)

    def base_pose(self, rows_on: int = 0) -> Transform | None:
        """Where an assisting base should be, now or further on."""
        if (path := self.assisted) is None:
            return None
        return rolled(path.anchor, path.roll_m(self._index + rows_on)).shifted(self.base_offset)

    def tool_ahead(self, rows_on: int) -> Transform:
        """Where the trajectory has the tool, now or further on, from where the base stands now."""
        ahead = self.ahead()
        torso, own = np.split(ahead[min(rows_on, len(ahead) - 1)], [-len(self._nominal)])
        arm = self._world.scene.arm(self._resource, self._world.now.base, torso if len(torso) else self._torso.position)
        return arm.tool(own)

    def play(self, trajectory: Trajectory) -> None:
        super().play(trajectory)
        torso = self.ahead()[:, : -len(self._nominal)]
        self.moves_torso = bool(torso.size and np.ptp(torso, axis=0).max() > STILL)

    def _go(self, position: Array, velocity: Array) -> None:
        split = len(position) - len(self._nominal)
        if self.moves_torso:
            self._torso.move(position[:split], velocity[:split])
        super()._go(position[split:], velocity[split:])

    def comply(self, velocity: Array, effort: Array, preload: Array, preload_m: Array) -> None:
        """Moves the tool off its path at this velocity for one period.

        `effort` is fed forward. `preload` is joint motion that only bends the servos, for `preload_m` of the offset.
        """
        self.offset_velocity = velocity
        self.offset = self.offset + velocity * self._period_s
        free_m = self.offset - self.base_offset - preload_m
        nudge = self._world.arm(self._resource).nudge(self.position, free_m, self.offset_turn)
        change = nudge + preload - self._joint_offset
        most = OFFSET_SPEED_SHARE * self._period_s * np.array(self._limb.manipulator.arm.max_joint_speed)
        self._joint_offset = self._joint_offset + change / max(1, np.abs(change / most).max())
        self.effort = np.clip(effort, -self._limb.max_efforts, self._limb.max_efforts) if effort.any() else None
        self._effort_is_fresh = True

    def follow(self, position: Array, velocity: Array) -> None:
        """Commands this for the end of the period, as its part of a trajectory of both arms."""
        self._nominal = position
        self.velocity = velocity

    def bear(self, step: Array, effort: Array) -> None:
        """Moves by a small step, and for this period exerts the effort that holds a load between two hands."""
        self._nominal = self._nominal + step
        self._bearing = effort

    def rest_at(self, position: Array) -> None:
        super().rest_at(position - self._joint_offset)

    def drop(self) -> None:
        super().drop()
        self._nominal = self.position
        self._joint_offset = np.zeros_like(self._joint_offset)
        self.offset = np.zeros(3)
        self.offset_velocity = np.zeros(3)
        self.offset_turn = np.zeros(3)

    def turn(self, spin_rad_s: Array) -> None:
        """Turns the tool off its path at this angular velocity for one period, as of the next `comply`."""
        self.offset_turn = self.offset_turn + spin_rad_s * self._period_s

    def update(self) -> JointCommand:
        if self.effort is not None and not self._effort_is_fresh:
            self.effort = self._faded(self.effort)
        self._effort_is_fresh = False
        self.advance()
        bearing = self._bearing
        self._bearing = None
        if bearing is not None:
            return JointCommand(self.position, self.velocity, bearing, holds=True)
        return JointCommand(self.position, self.velocity, self.effort)

    def _faded(self, effort: Array) -> Array | None:
        """Withdraws a feed-forward that nothing renews, but for what a lasting load, such as a spring, still needs."""
        limb = self._limb
        shares = effort / limb.stiffness / limb.following_errors
        joint = np.abs(shares).argmax()
        error = self._world.error(self._resource, self.position)[joint] / limb.following_errors[joint]
        spare = max(0, SERVO_SHARE - error * np.sign(shares[joint]))
        withdrawn = spare * self._period_s / limb.manipulator.arm.admittance.time_constant_s
        return effort * (1 - withdrawn / abs(shares[joint])) if withdrawn < abs(shares[joint]) else None
