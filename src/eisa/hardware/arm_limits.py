"""One arm's limits, as the supervisor watches them. It works on lists, which at this size are faster than arrays."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import JointCommand, JointState
from eisa.model.assembly import Limb

COMMANDED_SPEED_SLACK = 1.02
MEASURED_SPEED_SLACK = 1.25
STRAINED_SHARE = 0.98
STRAINED_S = 0.2
RESTING_SHARE = 0.01  # of a joint's top speed


class Limits(NamedTuple):
    """The bounds on one joint. `following` is the error by which it may trail its command."""

    name: str
    low: float
    high: float
    speed: float
    effort: float
    following: float
    acceleration: float


def limits_of(model: mujoco.MjModel, limb: Limb) -> list[Limits]:
    """The bounds on each joint of an arm, from its model and its file."""
    arm = limb.manipulator.arm
    names = [model.joint(index).name for index in limb.joints]
    lows, highs = np.where(model.jnt_limited[limb.joints, None], model.jnt_range[limb.joints], [-np.inf, np.inf]).T
    bounds = (lows, highs, arm.max_joint_speed, limb.max_efforts, limb.following_errors, arm.joint_accelerations)
    return [Limits(name, *row) for name, row in zip(names, np.array(bounds).T.tolist(), strict=True)]


class JointGuard:
    """Checks the commands and readings of one control part's joints, and brakes them.

    Each check gives its complaint, or None. `position` and `velocity` are what the drives were last told, and
    `holding` is the effort with which they hold a load between two hands.
    """

    def __init__(self, limits: list[Limits], start: JointState, period_s: float, lag_s: float) -> None:
        self.limits = limits
        self._period_s = period_s
        self._lag_s = lag_s
        self._measured_slack = MEASURED_SPEED_SLACK
        self._deceleration = np.array([joint.acceleration for joint in limits])
        self.position: list[float] = start.position.tolist()
        self.velocity = [0.0] * len(self.limits)
        self.holding: Array | None = None
        self._measured = self.position
        self._before = self.position
        self._strained_s = 0.0

    @property
    def at_rest(self) -> bool:
        """Whether the arm is told to stand still, and does."""
        steps = zip(self.limits, self._measured, self._before, strict=True)
        still = all(abs(now - before) <= RESTING_SHARE * joint.speed * self._period_s for joint, now, before in steps)
        return still and not any(self.velocity)

    def check_command(self, command: JointCommand) -> str | None:
        """Checks a command's shape, speed and effort, and that the arm could still stop within its range."""
        period_s = self._period_s
        try:
            rows = zip(self.limits, self.position, command.position.tolist(), command.velocity.tolist(), strict=True)
            for (name, low, high, most, _, _, braking), last, position, velocity in rows:
                if position == last and not velocity:
                    continue
                step = (position - last) / period_s
                bound = most * COMMANDED_SPEED_SLACK
                if not (-bound <= velocity <= bound and -bound <= step <= bound):
                    if not math.isfinite(position + velocity):
                        return f"the command for {name!r} is not finite"
                    return f"{name!r} was told to move at {max(abs(velocity), abs(step)):.3g}/s, over its {most:g}/s"
                end = position + velocity * abs(velocity) / (2 * braking)
                if (end > high and end > last) or (end < low and end < last):  # the way back into range stays open
                    return f"{name!r} could not have stopped before {end:.3f}, outside {low:g} to {high:g}"
        except (AttributeError, TypeError, ValueError):
            return f"a command needs arrays of {len(self.limits)} positions and velocities"
        return None if (effort := getattr(command, "effort", None)) is None else self._check_effort(effort)

    def _check_effort(self, efforts: Array) -> str | None:
        try:
            for joint, effort in zip(self.limits, efforts.tolist(), strict=True):
                if not abs(effort) <= joint.effort:
                    return f"{joint.name!r} was told to exert {effort:.3g}, over its effort limit of {joint.effort:g}"
        except (AttributeError, TypeError, ValueError):
            return f"a command's effort must be an array of {len(self.limits)} values"
        return None

    def follow(self, command: JointCommand) -> None:
        """Notes the command that goes to the drives."""
        self.position = command.position.tolist()
        self.velocity = command.velocity.tolist()
        self.holding = command.effort if getattr(command, "holds", False) else None

    def check_state(self, state: JointState) -> str | None:
        """Checks following error, speed and effort, once a period. Raises `ValueError` for a broken reading."""
        measured = state.position.tolist()
        if len(measured) != len(self.limits) or not math.isfinite(sum(measured)):
            raise ValueError(f"it reads {measured} for {len(self.limits)} joint positions")
        self._before = self._measured
        self._measured = measured
        slack_s = self._measured_slack * self._period_s
        rows = zip(self.limits, measured, self._before, self.position, self.velocity, strict=True)
        for (name, _, _, most, _, following, _), now, before, aim, velocity in rows:
            if (error := abs(now - aim)) > following and error > following + self._lag_s * abs(velocity):
                return f"{name!r} is {error:.3g} from its command, over {following:g}; is the arm blocked?"
            if abs(now - before) > most * slack_s:
                return f"{name!r} moves at {abs(now - before) / self._period_s:.3g}/s, over its {most:g}/s"
        return self._check_strain(state)

    def _check_strain(self, state: JointState) -> str | None:
        if state.effort is not None:
            for joint, effort in zip(self.limits, state.effort.tolist(), strict=True):
                if abs(effort) >= STRAINED_SHARE * joint.effort:
                    self._strained_s += self._period_s
                    lasting = self._strained_s > STRAINED_S
                    return f"{joint.name!r} stays at its effort limit of {joint.effort:g}" if lasting else None
        self._strained_s = 0.0
        return None

    def give_way(self) -> None:
        """Aims at where the arm is, and no faster than it goes, so that the drives cease to push."""
        rates = np.subtract(self._measured, self._before) / self._period_s
        self.position = self._measured
        self._strained_s = 0.0
        self.velocity = np.clip(rates, np.minimum(self.velocity, 0), np.maximum(self.velocity, 0)).tolist()

    @property
    def stopping_s(self) -> float:
        """The least time in which it can stop."""
        return float((np.abs(self.velocity) / self._deceleration).max())

    def brake(self, least_s: float = 0.0) -> JointCommand:
        """One period of a stop that takes at least so long.

        The joints end together, but for one that must end sooner to keep within its range.
        """
        position = np.array(self.position)
        velocity = np.array(self.velocity)
        if velocity.any():
            speed = np.abs(velocity)
            ends = np.array(
                [joint.high if v > 0 else joint.low for joint, v in zip(self.limits, velocity, strict=True)]
            )
            roomy_s = 2 * (ends - position) * np.sign(velocity) / np.maximum(speed, 1e-12)
            soonest_s = speed / self._deceleration
            left_s = np.maximum(np.clip(roomy_s, soonest_s, max(least_s, soonest_s.max())), 1e-12)
            span_s = np.minimum(left_s, self._period_s)
            slower = velocity * (1 - span_s / left_s)
            position = position + (velocity + slower) / 2 * span_s
            velocity = slower
        self.follow(command := JointCommand(position, velocity, self.holding, holds=True))
        return command


class ArmGuard(JointGuard):
    """The guard of an arm, whose file may bound the error of its tool in place of its joints'."""

    def __init__(self, model: mujoco.MjModel, limb: Limb, start: JointState, period_s: float) -> None:
        tolerances = limb.manipulator.arm.tolerances
        super().__init__(limits_of(model, limb), start, period_s, tolerances.following_lag_s)
        self._model = model
        self._limb = limb
        self._tool_following = tolerances.tool_following
        if self._tool_following:
            self._data = mujoco.MjData(model)
            self.limits = [joint._replace(following=math.inf) for joint in self.limits]

    def check_state(self, state: JointState) -> str | None:
        return super().check_state(state) or self._check_tool()

    def allow_deflection(self) -> None:
        """Widens each following error to how far the arm's rated force can bend that servo, where that is further."""
        limb = self._limb
        data = mujoco.MjData(self._model)
        mujoco.mj_kinematics(self._model, data)
        links = np.diff([*data.xanchor[limb.joints], data.site_xpos[limb.site]], axis=0)
        reaches_m = np.linalg.norm(links, axis=1)[::-1].cumsum()[::-1]
        levers = np.where(self._model.jnt_type[limb.joints] == int(mujoco.mjtJoint.mjJNT_SLIDE), 1, reaches_m)
        bends = (limb.manipulator.arm.rated_force_n * levers / limb.stiffness).tolist()
        pairs = zip(self.limits, bends, strict=True)
        self.limits = [joint._replace(following=max(joint.following, bend)) for joint, bend in pairs]

    def _check_tool(self) -> str | None:
        if (bounds := self._tool_following) is None:
            return None
        aim, tool = map(self._tool_at, (self.position, self._measured))
        errors = (tool.distance_to(aim), bounds.distance_m, "m"), (tool.angle_to(aim), bounds.angle_rad, "rad")
        for error, most, unit in errors:
            if error > most:
                return f"the tool is {error:.3g} {unit} from its command, over {most:g}; is the arm blocked?"
        return None

    def _tool_at(self, joints: list[float]) -> Transform:
        self._limb.place(self._data.qpos, np.array(joints))
        mujoco.mj_kinematics(self._model, self._data)
        site = self._data.site(self._limb.site)
        return Transform(site.xpos.copy(), site.xmat.reshape(3, 3).copy())
