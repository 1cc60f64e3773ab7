"""The safety filter between a policy's joint targets and one arm's drives.

Targets come once a frame, and are the control points of a quadratic B-spline, which never overshoots them. The arm
follows that curve exactly while it can do so within its limits, and otherwise as nearly as they allow.
"""

import math

import numpy as np

from eisa.executor.learned.arm_actions import LEAD_S
from eisa.geometry.transform import Array, norm
from eisa.hardware.arm_limits import limits_of
from eisa.hardware.protocol import JointCommand
from eisa.hardware.torso_limits import torso_limits
from eisa.isa.errors import Code, Failure
from eisa.model import Assembly
from eisa.planning.ik import Kinematics
from eisa.planning.scene import PlanningScene
from eisa.retarget.action import MotionBounds
from eisa.robots.torso import TORSO

SPEED_SHARE = 0.96
ACCELERATION_SHARE = 0.7  # of each limit; the rest is for tracking error
REVERSAL_S = 0.025  # an acceleration of the jerk limit times this may flip its sign, and be measured within that limit
CATCH_UP_GAIN = 8.0  # per second
OVERSPEED = 1.5
OVERSPEED_S = 0.2  # targets may move at this many times a joint's top speed, for no longer than this
LEASH_S = 0.06  # an attainable target leads a joint by at most this, besides the frame and a half of the curve
RESTING = 1e-7


class TorsoAlone:
    """The kinematics of a torso's joints, with the tool of an arm that stays at home."""

    def __init__(self, scene: PlanningScene) -> None:
        assert scene.whole_body and scene.assembly.torso
        self._whole = next(iter(scene.whole_body.arms.values()))
        self.home = scene.assembly.torso.upright

    def jacobian(self, joints: Array) -> Array:
        """The Jacobian of that tool's linear and angular velocity."""
        return self._whole.jacobian(np.append(joints, self._whole.home[len(joints) :]))[:, : len(joints)]


class SafetyFilter:
    """Limits the motion of an arm, of the `TORSO`, or of an arm whose kinematics begin with the torso's joints.

    `position` and `velocity` are the last command, and `speed_cap` slows the tool.
    """

    def __init__(
        self,
        assembly: Assembly,
        resource: str,
        arm: Kinematics | TorsoAlone,
        bounds: MotionBounds,
        period_s: float,
        fps: int,
    ) -> None:
        self._arm = arm
        self._bounds = bounds
        self._period_s = period_s
        self._tick = fps
        self._frame = round(1 / period_s)  # their lengths, in a unit that divides both
        self._frame_s = period_s * self._frame / self._tick
        self._limits = [] if resource == TORSO else limits_of(assembly.model, assembly.limbs[resource])
        if assembly.torso and len(arm.home) > len(self._limits):
            self._limits = torso_limits(assembly.model, assembly.torso) + self._limits
        self._low, self._high, self._speeds = np.array([each[1:4] for each in self._limits]).T
        self._accelerations = np.array([each.acceleration for each in self._limits])
        self._speed_step = ACCELERATION_SHARE * self._accelerations * period_s
        linear = min(ACCELERATION_SHARE * bounds.a_max, REVERSAL_S * bounds.j_max)
        self._tool_speed_steps = linear * period_s, ACCELERATION_SHARE * bounds.alpha_max * period_s
        self.speed_cap = math.inf
        self._overspeed_s = 0.0
        self.start(arm.home, np.zeros_like(arm.home))

    def start(self, position: Array, velocity: Array) -> None:
        """Restarts the curve from this state."""
        self.position = self._curve = self._knot = position
        self.velocity = self._slope = velocity
        self._bend = np.zeros_like(position)
        self._left = 0  # all as of the frame's end
        self._target = position + velocity * self._frame_s / 2
        self._twist = self._arm.jacobian(position) @ velocity
        self._braking = False

    @property
    def target(self) -> Array:
        """The last target."""
        return self._target

    def attainable(self, target: Array) -> Array:
        """As much of the step from the last target to this one as the joints can follow, so that `aim` takes it."""
        step = target - self._target
        lead = self._speeds * (LEASH_S + 1.5 * self._frame_s)
        room = np.maximum(lead - (self._target - self.position) * np.sign(step), 0)
        most = np.minimum(room, self._speeds * self._frame_s)
        share = (most / np.maximum(np.abs(step), RESTING)).min()
        return target if share >= 1 else self._target + share * step

    def stopping_point(self, target: Array) -> Array:
        """About where the arm would come to rest, if this were the last target to move."""
        velocity = (target - self._target) / self._frame_s
        twist = self._arm.jacobian(target) @ velocity
        linear_step, angular_step = self._tool_speed_steps
        periods = max(
            abs(velocity / self._speed_step).max(), norm(twist[:3]) / linear_step, norm(twist[3:]) / angular_step
        )
        beyond_s = max(periods * self._period_s - self._frame_s, 0) / 2  # the curve is half a frame behind
        return np.asarray(target + velocity * beyond_s)

    def aim(self, target: Array) -> int:
        """Begins a frame, and gives the number of control periods that end within it.

        Raises `Failure` for a jump, and for targets that keep rushing about.
        """
        frame_s = self._frame_s
        leads_s = np.abs(target - self.position) / self._speeds
        excess = np.abs(target - self._target) / self._speeds
        if leads_s.max() > LEAD_S + frame_s:
            joint = self._limits[index := int(leads_s.argmax())]
            far = abs(target - self.position)
            most = joint.speed * (LEAD_S + frame_s)
            cause = f"the policy put {joint.name!r} {far[index]:.3g} from where it is; the most is {most:.3g}"
            raise Failure(Code.KINEMATIC_LIMIT, cause, constraint="lead", value=float(far[index]), bound=most)
        self._overspeed_s = max(
            0, self._overspeed_s + (frame_s if excess.max() > OVERSPEED * frame_s else -frame_s / 2)
        )
        if self._overspeed_s > OVERSPEED_S:
            joint = self._limits[int(excess.argmax())]
            speed = float(excess.max()) * joint.speed / frame_s
            cause = f"the policy keeps moving {joint.name!r} at {speed:.3g}/s, over its {joint.speed:g}/s"
            raise Failure(Code.KINEMATIC_LIMIT, cause, constraint="joint_speed", value=speed, bound=joint.speed)
        target = np.minimum(np.maximum(target, self._low), self._high)
        slope = (target - self._target) / frame_s
        self._knot = (target + self._target) / 2
        self._bend = (slope - self._slope) / frame_s
        self._slope = slope
        self._target = target
        self._left += self._frame
        return self._left // self._tick

    def brake(self) -> None:
        """Gives up the curve, and comes to rest."""
        self._braking = True

    def step(self) -> JointCommand:
        """Advances by one control period, and returns its command."""
        self._left -= self._tick
        left_s = self._left / self._tick * self._period_s
        behind = self._curve - self.position
        slope = self._slope - self._bend * left_s
        self._curve = self._knot - (self._slope + slope) * left_s / 2
        wanted = np.zeros_like(slope) if self._braking else slope + CATCH_UP_GAIN * behind
        moves = max(abs(wanted).max(), abs(self.velocity).max()) > RESTING
        velocity = self._stoppable(self._within_limits(wanted)) if moves else 0 * slope
        self.position = self.position + (self.velocity + velocity) * self._period_s / 2
        self.velocity = velocity
        return JointCommand(self.position, self.velocity)

    def _stoppable(self, velocity: Array) -> Array:
        """The velocity, with each joint slowed that could otherwise not stop within its range.

        Where the limits are shared among many joints, too little of them is left for one that nears its end.
        """
        period_s = self._period_s
        rooms = np.maximum(np.array([self._high - self.position, self.position - self._low]) - RESTING, 0)
        left = rooms - np.array([self.velocity, -self.velocity]) * period_s / 2  # if it ended this period at rest
        half_step = self._accelerations * period_s / 2
        braking = np.sqrt(half_step**2 + 2 * self._accelerations * np.maximum(left, 0)) - half_step
        upward, downward = braking + 2 * np.minimum(left, 0) / period_s
        return np.asarray(np.minimum(np.maximum(velocity, -downward), upward))

    def _within_limits(self, wanted: Array) -> Array:
        """The allowed velocity. Each limit scales the whole vector, so that the arm keeps its direction."""
        jacobian = self._arm.jacobian(self.position)
        bounds = self._bounds
        ahead = self.position + self.velocity * self._period_s
        room = np.maximum(np.where(wanted > 0, self._high - ahead, ahead - self._low), 0)
        most = np.sqrt(room * self._speed_step / self._period_s)  # from which half of the braking stops it in range
        wanted = np.minimum(np.maximum(wanted, -most), most)
        twist = jacobian @ wanted
        fastest = max(min(bounds.v_max, self.speed_cap), RESTING)
        excess = max(abs(wanted / self._speeds).max(), norm(twist[:3]) / fastest, norm(twist[3:]) / bounds.w_max)
        change = wanted / max(1, excess / SPEED_SHARE) - self.velocity
        share = 1 / max(1, abs(change / self._speed_step).max())
        swing = jacobian @ self.velocity - self._twist
        push = jacobian @ change
        for part, step in zip((slice(3), slice(3, 6)), self._tool_speed_steps, strict=True):
            if norm(swing[part] + share * push[part]) > step:  # a curve takes some, but braking must stay possible
                share = min(share, max(step - norm(swing[part]), step / 4) / max(norm(push[part]), RESTING))
        self._twist = self._twist + swing + share * push
        return np.asarray(self.velocity + share * change)
