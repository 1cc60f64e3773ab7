"""The controller of two arms that work on one object."""

from collections.abc import Sequence

import numpy as np

from eisa.executor.control.controller import Controller, Slowdown
from eisa.executor.control.gripper import GripperController
from eisa.executor.control.joint_trajectory import JointTrajectoryController, group_limits
from eisa.executor.control.squeeze import SqueezeController
from eisa.executor.control.torso import TorsoController
from eisa.executor.control.trajectory import TrajectoryController
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array
from eisa.model import Assembly
from eisa.retarget.action import MotionBounds
from eisa.retarget.time_parameterization import JointLimits, Trajectory, channel_limits


def pair_limits(assembly: Assembly) -> JointLimits:
    """The limits of a torso's joints, of the leader's and of the follower's."""
    leader, follower = assembly.robot.pair
    one = group_limits(assembly, leader)
    other = assembly.limbs[follower].manipulator.arm
    return JointLimits(
        one.max_joint_speed + other.max_joint_speed,
        one.joint_accelerations + other.joint_accelerations,
        min(one.max_joint_jerk, other.max_joint_jerk),
    )


class PairController(TrajectoryController, Controller):
    """Plays one trajectory of both arms' joints at one rate, so that whatever slows or stops one does so to both.

    It has no endpoint of its own. It steers the arms' and the torso's controllers, so update it before them.
    """

    def __init__(
        self,
        world: WorldModel,
        bounds: MotionBounds,
        arms: Sequence[JointTrajectoryController],
        grippers: Sequence[GripperController],
        torso: TorsoController,
    ) -> None:
        self._world = world
        self._arms = arms
        self._grippers = grippers
        self._torso = torso
        self.squeeze = SqueezeController(world)
        super().__init__(self.position, world.info.period_s, channel_limits(pair_limits(world.assembly), bounds))
        self._off_path = np.zeros_like(self.velocity)  # by which the squeeze has moved the joints

    @property
    def position(self) -> Array:
        return np.concatenate([arm.position for arm in self._arms])

    def play(self, trajectory: Trajectory) -> None:
        self._off_path = self.position - trajectory.positions[0, len(self._torso.position) :]
        super().play(trajectory)

    def _go(self, position: Array, velocity: Array) -> None:
        if shared := len(self._torso.position):
            self._torso.move(position[:shared], velocity[:shared])
        super()._go(position[shared:], velocity[shared:])

    def rest_at(self, position: Array) -> None:
        for arm, own in zip(self._arms, self._split(position), strict=True):
            arm.rest_at(own)
        super().rest_at(position)

    def stop(self, reason: Slowdown, *, protective: bool = False) -> None:
        super().stop(reason, protective=protective)
        if reason is Slowdown.ENDING:
            self.squeeze.closing = {}
        for gripper in self._grippers:
            gripper.stop(reason, protective=protective)

    def resume(self, reason: Slowdown) -> None:
        super().resume(reason)
        for gripper in self._grippers:
            gripper.resume(reason)

    def reset(self) -> None:
        super().reset()
        for gripper in self._grippers:
            gripper.reset()

    def update(self) -> None:
        plays = self.playing
        if not (plays or self._world.grasps or self.squeeze.closing) and self.squeeze.slack:
            return
        self.advance()
        postures = self._split(self._nominal + self._off_path if plays else self.position)
        waits = bool(self.squeeze.closing) and self.slowed_by(Slowdown.PERSON)
        corrections = self.squeeze.update(postures, frozen=waits or self._world.now.fault is not None)
        if corrections:
            self._off_path = self._off_path + np.concatenate([each.step for each in corrections])
        for side, (arm, velocity) in enumerate(zip(self._arms, self._split(self.velocity), strict=True)):
            if corrections:
                arm.bear(corrections[side].step, corrections[side].effort)
            if plays:
                arm.follow(postures[side] + (corrections[side].step if corrections else 0), velocity)

    def _split(self, joints: Array) -> list[Array]:
        return np.split(joints, [len(self._arms[0].position)])
