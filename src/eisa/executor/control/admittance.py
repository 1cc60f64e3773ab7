"""Admittance control: force control on a position-controlled arm, with effort feed-forward for soft servos.

Let f be the force that the hand exerts, d the direction of the work, and B the force budget. In each period:

    rate   = clip((0.8 - |f| / B) / 0.3, 0, 1)     scales the speed along the path; a torque counts likewise
    excess = (f.d - target) d                      where a force is regulated, and else max(0, f.d - 0.8 B) d
             + the part of f across d that is beyond the deadband, if the hand is pliant
    T v'   = -gain * excess - v,  |v| <= max_speed
    x'     = v                                     x is the tool's offset from its path

The gain, T and the bounds are `admittance` in the robot's file. The load along d, up to 0.8 B, bends servos of
stiffness K by e = K^-1 J^T f. Where e would take more than half of a following error, the rest is fed forward:

    effort = K e max(0, 1 - 0.5 / max(|e| / following error))

So a stiff arm gets none, and a soft one can use its whole budget while the supervisor still catches a blocked joint.
"""

import numpy as np

from eisa.executor.context import ExecutionContext
from eisa.executor.control.controller import Slowdown
from eisa.executor.control.joint_trajectory import SERVO_SHARE
from eisa.executor.control.wrench_estimator import LEAST_LEVER_M, SOURCE, WrenchEstimator
from eisa.executor.predicates.measurement import at_most
from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Evidence
from eisa.retarget.action import CanonicalAction
from eisa.retarget.exertion import USABLE

# Over one tick a servo's damping resists a move far more than its stiffness does. So the speed of giving way lags the
# force by about the servo's own time constant, which lets the gain be higher than it otherwise could.
GAIN_M_S_PER_N = 0.002
SOFT_GAIN_PER_S = 4.0  # times the meters that a newton bends the arm by, if that gives more than the gain above
# An estimated force lags a sensor's, so an arm that is more damped than this at its tool must give way slower.
# Against a rigid part the loop crosses over at gain * damping / T, and rings from about 45 rad/s.
ESTIMATED_DAMPING_N_S_PER_M = 1500.0
ESTIMATED_TOOL_DAMPING_N_S_PER_M = 4000.0  # a tool that is pressed on gives in the grasp, and its force must be steady
CHATTER_GAIN = 0.5  # the share of the gain that is kept each time that the force reverses within one period
LEAST_GAIN_M_S_PER_N = GAIN_M_S_PER_N / 8
FEELING_M_S_PER_N = 0.0005  # of the force that it seeks, until it first meets it
FEEDFORWARD_SHARE = 0.5  # of T, by which the feed-forward lags the measured load
RATE_REGAINED = 0.04  # a tick
OVERDRIVE_N = 10.0  # as if it felt this much too little
SLOWS_AT = 0.5  # of a budget
STALLED_RATE = 0.15
STALLED_S = 0.4
ON_TARGET = 0.15
UNLOADED_N = 1.0
WITHIN_BUDGET = "within(wrench_goal)"


class AdmittanceController:
    """Applies that law to one action, through the arm's controller. `before` is that of the action before it.

    It is `engaged` once a regulated force has been met. `peak` is the largest share of the budget so far.
    """

    def __init__(
        self, context: ExecutionContext, action: CanonicalAction, before: "AdmittanceController | None" = None
    ) -> None:
        profile = action.safety_envelope.force_profile
        assert profile is not None and action.force_budget is not None
        self.peak = 0.0
        self.force_n = 0.0
        self.torque_nm = 0.0
        self.engaged = profile.target_n is None
        self._context = context
        self._world = context.world
        self._arm = context.arm
        self._limb = context.world.assembly.limbs[context.resource]
        self._gains = self._limb.manipulator.arm.admittance
        self._profile = profile
        self._budget_n = action.force_budget
        self._direction = np.array(profile.direction)
        self._overdriving = False
        self._slow_s = 0.0
        self._rate = 1.0
        self._gain = GAIN_M_S_PER_N
        self._last_excess_n = np.zeros(3)
        if context.resource in context.world.wrench_estimators:
            most = ESTIMATED_TOOL_DAMPING_N_S_PER_M if profile.target_n else ESTIMATED_DAMPING_N_S_PER_M
            self._gain *= min(1, most / self._tool_damping())
        self._preload_n: float = before._preload_n if before else 0.0  # with which the offset so far has bent the arm
        self._preload_m = np.zeros(3)  # that part of the offset, by which the tool itself has not moved
        held = np.zeros_like(self._limb.stiffness) if self._arm.effort is None else self._arm.effort
        self._fed: Array = before._fed if before else held / self._limb.stiffness

    @property
    def stalled(self) -> bool:
        """Whether the effort has held the arm still for a while, or passed the budget."""
        return self._slow_s >= STALLED_S or self.peak > 1

    def overdrive(self, overdriving: bool) -> None:
        """Sets whether it pushes on past the end of its path, since the arm has bent and left the work short."""
        self._overdriving = overdriving

    def check(self) -> None:
        """Runs one period of the law. Raises `Failure` if the offset passes its bound."""
        profile = self._profile
        force, torque = self._exerted()
        heading = self._direction if profile.target_n or not self._arm.playing else self._heading()
        along_n = float(force @ heading)
        across = force - along_n * heading
        self.force_n = along_n if profile.target_n else norm(force)
        self.torque_nm = abs(float(torque @ self._direction)) if profile.max_torque_nm else 0.0
        effort = self._share_of_budget(force, heading)
        self._rate = float(np.clip((USABLE - effort) / (USABLE - SLOWS_AT), 0, min(1, self._rate + RATE_REGAINED)))
        self._slow_s = self._slow_s + self._world.info.period_s if self._rate < STALLED_RATE else 0
        excess = heading * max(0, along_n - USABLE * self._budget_n)
        if self._overdriving:
            excess = excess - heading * OVERDRIVE_N * self._rate
        if profile.target_n:
            excess = heading * (along_n - profile.target_n)
            self.engaged |= abs(along_n - profile.target_n) < ON_TARGET * profile.target_n
        if profile.pliant and norm(across) > self._gains.deadband_n:
            excess = excess + across * (1 - self._gains.deadband_n / norm(across))
        self._arm.slow(Slowdown.EFFORT, self._rate * self.engaged)
        if effort > SLOWS_AT:
            self._arm.brake_hard()
        self._quell_chatter(excess)
        self._comply(excess, force, torque)
        if norm(self._arm.offset - self._preload_m) > (most_m := self._gains.max_offset_m):
            what = "without meeting anything" if self._overdriving or not self.engaged else "from its path"
            raise Failure(Code.NO_CONTACT, f"the hand went {most_m} m {what}", force_n=self.force_n)

    def relax(self) -> bool:
        """Gives way to whatever it feels for one period, and says whether that is now little."""
        force, torque = self._exerted()
        self._comply(force, force, torque)
        return norm(force) < 2 * self._gains.deadband_n

    def ease(self) -> bool:
        """Backs off the way that it pressed for one period, and says whether the force is now gone."""
        force, torque = self._exerted()
        along_n = float(force @ self._direction) if self._profile.target_n else 0
        self._comply(self._direction * (along_n + UNLOADED_N), force, torque)
        return along_n < UNLOADED_N

    def _quell_chatter(self, excess_n: Array) -> None:
        """Lowers the gain if the loop rings at the tick's rate, as it does between a stiff arm and a rigid part."""
        if excess_n @ self._last_excess_n < -(self._gains.deadband_n**2) and self._gain > LEAST_GAIN_M_S_PER_N:
            self._gain *= CHATTER_GAIN
        self._last_excess_n = excess_n

    def _exerted(self) -> tuple[Array, Array]:
        force, torque = self._world.wrench(self._context.resource)
        return -force, -torque

    def _share_of_budget(self, force: Array, heading: Array) -> float:
        estimator = self._world.wrench_estimators.get(self._context.resource)
        hidden_n = estimator.hidden_n(heading @ self._world.mount.rotation) if estimator else 0
        share = max((norm(force) + hidden_n) / self._budget_n, self.torque_nm / (self._profile.max_torque_nm or 1))
        self.peak = max(self.peak, share)
        if estimator:
            self._account_for(estimator)
        return share

    def _account_for(self, estimator: WrenchEstimator) -> None:
        """Keeps the highest effort as evidence that names its source. Raises where the joints cannot feel a force."""
        if (lever_m := estimator.least_lever_m()) < LEAST_LEVER_M:
            cause = (
                f"so near a singularity, a force has a lever of {lever_m:.3f} m at the joints, under {LEAST_LEVER_M}"
            )
            remedy = "their efforts cannot measure it; move the work nearer, or use a wrist sensor"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, f"{cause}: {remedy}", constraint="wrench_goal")
        evidence = self._context.evidence
        earlier = next((item for item in evidence if item.claim == WITHIN_BUDGET), None)
        if earlier and earlier.measurements[0].value >= self.peak:
            return
        measurement = at_most("share of the force budget", self.peak, 1)
        truth = "true" if measurement.met else "false"
        evidence[:] = [item for item in evidence if item is not earlier]
        evidence.insert(0, Evidence(claim=WITHIN_BUDGET, truth=truth, source=SOURCE, measurements=(measurement,)))

    def _jacobian(self) -> Array:
        return self._world.arm(self._context.resource).jacobian(self._arm.position)

    def _tool_damping(self) -> float:
        """The damping of the servos and joints, in N s/m at the tool, in the direction in which it is highest."""
        model = self._world.assembly.model
        damping = self._limb.fold(model.dof_damping) - model.actuator_biasprm[self._limb.servos, 2]
        jacobian = self._jacobian()[:3]
        mobility = np.linalg.eigvalsh(jacobian / (np.abs(damping) + 1e-6) @ jacobian.T)[0]
        return float(1 / max(mobility, 1e-9))

    def _heading(self) -> Array:
        """The direction of the path just ahead, which from now on is that of the work, unless the work is a turn."""
        step = self._arm.tool_ahead(10).position - self._arm.tool_ahead(0).position
        if (here := self._arm.base_pose()) and (there := self._arm.base_pose(10)):
            step = step + there.position - here.position
        if norm(step) > 1e-5 and not self._profile.max_torque_nm:
            self._direction = step / norm(step)
        return self._direction

    def _comply(self, excess_n: Array, force: Array, torque: Array) -> None:
        target_n = self._profile.target_n or 0
        period_s = self._world.info.period_s
        direction = self._direction @ self._world.mount.rotation
        jacobian = self._jacobian()
        levers = direction @ jacobian[:3]
        bend = levers / self._limb.stiffness  # of each servo, for a newton
        soft_m = float(levers @ bend) if target_n else 0  # and of the tool
        velocity = self._velocity(excess_n, soft_m)

        # Soft servos also bend aside under a regulated force, which would lever a tool round in the jaws.
        along_n = float(force @ self._direction)
        if soft_m and along_n > UNLOADED_N:
            more_n = float(velocity @ self._direction) * period_s / soft_m
            self._preload_n = min(max(self._preload_n + more_n, 0), target_n)
        preload = bend * min(self._preload_n, target_n)
        fed_preload = self._beyond_servos(preload)

        if most_nm := USABLE * (self._profile.max_torque_nm or 0):
            load_nm = min(max(float(torque @ self._direction), -most_nm), most_nm)
            load = direction @ jacobian[3:] / self._limb.stiffness * load_nm
        else:
            load = bend * (0 if target_n else min(max(along_n, 0), USABLE * self._budget_n))
        wanted = self._beyond_servos(load)
        fed = self._fed + (wanted - self._fed) * min(1, period_s / (FEEDFORWARD_SHARE * self._gains.time_constant_s))
        self._fed = fed if np.abs(fed).max() > 1e-6 else wanted
        self._preload_m = self._direction * soft_m * self._preload_n
        effort = (self._fed + fed_preload) * self._limb.stiffness
        self._arm.comply(velocity, effort, preload - fed_preload, self._preload_m)

    def _velocity(self, excess_n: Array, soft_m: float) -> Array:
        """The speed of giving way in this period. It is slower while the hand feels for what it is to press on."""
        gains = self._gains
        gain = gains.gain_m_s_per_n or max(self._gain, SOFT_GAIN_PER_S * soft_m)
        last = self._arm.offset_velocity
        velocity = last + (-excess_n * gain - last) * self._world.info.period_s / gains.time_constant_s
        free = self._overdriving or (not self.engaged and self.force_n < gains.deadband_n / 2)
        most = FEELING_M_S_PER_N * (self._profile.target_n or OVERDRIVE_N) if free else gains.max_speed_m_s
        return velocity * most / max(most, norm(velocity))

    def _beyond_servos(self, deflection: Array) -> Array:
        """The part of a deflection that is to be fed forward."""
        worst = float(np.abs(deflection / self._limb.following_errors).max())
        return deflection * (1 - SERVO_SHARE / max(worst, SERVO_SHARE))
