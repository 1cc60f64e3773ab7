"""Force control on a position-controlled arm: the wrist's wrench bends the path, and sets the rate along it."""

import numpy as np

from eisa.executor.context import ExecutionContext
from eisa.executor.control.wrench_estimator import LEAST_LEVER_M, SOURCE, WrenchEstimator
from eisa.executor.predicates.measurement import at_most
from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Evidence
from eisa.retarget.action import CanonicalAction
from eisa.retarget.exertion import USABLE

# Over one tick a servo's damping resists a move far more than its stiffness does. So the speed of giving way lags the
# force by about the servo's own time constant, which lets the gain be higher than it otherwise could.
GIVE_M_S_PER_N = 0.002
GIVE_LAG_S = 0.09
FEELING_M_S_PER_N = 0.0005  # of the force that it seeks, until it first meets it
SIDEWAYS_N = 2.0  # tolerated across the path
FASTEST_GIVE_M_S = 0.02
RATE_REGAINED = 0.04  # a tick
OVERDRIVE_N = 10.0  # as if it felt this much too little
FURTHEST_GIVE_M = 0.03
SLOWS_AT = 0.5  # of a budget
STALLED_S = 0.4
ON_TARGET = 0.15
SOFT_GAIN_PER_S = 4.0  # times the metres that a newton bends the arm by, if that gives more than the gain above
UNLOADED_N = 1.0
# An estimated force lags a sensor's, so an arm that is more damped than this at its tool must give way slower.
# Against a rigid part the loop crosses over at gain * damping / GIVE_LAG_S, and rings from about 45 rad/s.
ESTIMATED_DAMPING_N_S_PER_M = 1500.0
ESTIMATED_TOOL_DAMPING_N_S_PER_M = 4000.0  # a tool that is pressed on gives in the grasp, and its force must be steady
WITHIN_BUDGET = "within(wrench_goal)"


class AdmittanceController:
    """Along `direction` the force is regulated if there is a target; sideways the hand yields if it is pliant.

    As effort nears its budget the arm slows, and then it has `stalled`. `peak` is the most of the budget so far.
    """

    def __init__(
        self, context: ExecutionContext, action: CanonicalAction, before: "AdmittanceController | None" = None
    ) -> None:
        profile = action.safety_envelope.force_profile
        assert profile is not None and action.force_budget is not None
        self._context = context
        self._profile = profile
        self._budget_n = action.force_budget
        self._direction = np.array(profile.direction)
        self._slow_s = 0.0
        self.peak = 0.0
        self.force_n = 0.0
        self.torque_nm = 0.0
        self.engaged = profile.target_n is None
        self.overdriving = False
        self._rate = 1.0
        assembly = context.world.assembly
        self._stiffness = assembly.model.actuator_gainprm[assembly.limbs[context.resource].servos, 0]
        self._gain = GIVE_M_S_PER_N
        if context.resource in context.world.wrench_estimators:
            most = ESTIMATED_TOOL_DAMPING_N_S_PER_M if profile.target_n else ESTIMATED_DAMPING_N_S_PER_M
            self._gain *= min(1, most / self._tool_damping())
        self._bent_n: float = before._bent_n if before else 0.0  # the force that the give so far has bent the arm with

    @property
    def stalled(self) -> bool:
        return self._slow_s >= STALLED_S or self.peak > 1

    def check(self) -> None:
        context = self._context
        profile = self._profile
        force, torque = (-each for each in context.world.wrench(context.resource))
        heading = self._direction if profile.target_n or not context.controller.playing else self._heading()
        along_n = float(force @ heading)
        across = force - along_n * heading
        self.force_n = along_n if profile.target_n else norm(force)
        self.torque_nm = abs(float(torque @ self._direction)) if profile.max_torque_nm else 0.0
        estimator = context.world.wrench_estimators.get(context.resource)
        hidden_n = estimator.hidden_n(heading @ context.world.base.rotation) if estimator else 0
        effort = max((norm(force) + hidden_n) / self._budget_n, self.torque_nm / (profile.max_torque_nm or 1))
        self.peak = max(self.peak, effort)
        if estimator:
            self._account_for(estimator)
        rate = self._rate = float(
            np.clip((USABLE - effort) / (USABLE - SLOWS_AT), 0, min(1, self._rate + RATE_REGAINED))
        )
        self._slow_s = self._slow_s + context.world.info.period_s if rate < 0.15 else 0
        excess = heading * max(0, along_n - USABLE * self._budget_n)
        if self.overdriving:  # the arm has bent under the load, and left the joint short
            excess = excess - heading * OVERDRIVE_N * rate
        if profile.target_n:
            excess = heading * (along_n - profile.target_n)
            self.engaged |= abs(along_n - profile.target_n) < ON_TARGET * profile.target_n
        if profile.pliant and norm(across) > SIDEWAYS_N:
            excess = excess + across * (1 - SIDEWAYS_N / norm(across))
        context.controller.brakes["effort"] = rate * self.engaged
        context.controller.protective |= effort > SLOWS_AT and not context.controller.still
        self._give(excess)
        if norm(context.controller.give) > FURTHEST_GIVE_M:
            what = "without meeting anything" if self.overdriving or not self.engaged else "from its path"
            raise Failure(Code.NO_CONTACT, f"the hand went {FURTHEST_GIVE_M} m {what}", force_n=self.force_n)

    def relax(self) -> bool:
        """Gives way to whatever it feels. Whether that is now little."""
        force = -self._context.world.wrench(self._context.resource)[0]
        self._give(force)
        return norm(force) < 2 * SIDEWAYS_N

    def ease(self) -> bool:
        """Backs off the way that it pressed. Whether the force is now gone."""
        along_n = self._bearing_n()
        self._give(self._direction * (along_n + UNLOADED_N))
        return along_n < UNLOADED_N

    def _account_for(self, estimator: WrenchEstimator) -> None:
        """Keeps the highest effort as evidence that names its source. Raises where the joints cannot feel a force."""
        if (lever_m := estimator.least_lever_m()) < LEAST_LEVER_M:
            cause = (
                f"so near a singularity, a force has a lever of {lever_m:.3f} m at the joints, under {LEAST_LEVER_M}"
            )
            remedy = "their efforts cannot measure it; move the work nearer, or use a wrist sensor"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, f"{cause}: {remedy}", constraint="wrench_goal")
        evidence = self._context.evidence
        earlier = next((each for each in evidence if each.claim == WITHIN_BUDGET), None)
        if earlier and earlier.measurements[0].value >= self.peak:
            return
        figure = at_most("share of the force budget", self.peak, 1)
        truth = "true" if figure.met else "false"
        evidence[:] = [each for each in evidence if each is not earlier]
        evidence.insert(0, Evidence(claim=WITHIN_BUDGET, truth=truth, source=SOURCE, measurements=(figure,)))

    def _tool_damping(self) -> float:
        """That of the servos and joints, in N s/m at the tool, in the direction in which it is highest."""
        world = self._context.world
        resource = self._context.resource
        model = world.assembly.model
        limb = world.assembly.limbs[resource]
        damping = limb.fold(model.dof_damping) - model.actuator_biasprm[limb.servos, 2]
        jacobian = world.arm(resource).jacobian(self._context.controller.position)[:3]
        mobility = np.linalg.eigvalsh(jacobian / (np.abs(damping) + 1e-6) @ jacobian.T)[0]
        return float(1 / max(mobility, 1e-9))

    def _bearing_n(self) -> float:
        return (
            -float(self._context.world.wrench(self._context.resource)[0] @ self._direction)
            if self._profile.target_n
            else 0
        )

    def _bend(self) -> tuple[Array, float]:
        """How far a newton along the direction takes each servo from its command, and the tool along it."""
        world = self._context.world
        resource = self._context.resource
        levers = (
            self._direction @ world.base.rotation @ world.arm(resource).jacobian(self._context.controller.position)[:3]
        )
        return levers / self._stiffness, float(levers @ (levers / self._stiffness))

    def _heading(self) -> Array:
        controller = self._context.controller
        arm = self._context.world.arm(self._context.resource)
        step = arm.tool((ahead := controller.ahead())[min(10, len(ahead) - 1)]).position - arm.tool(ahead[0]).position
        if (here := controller.base_pose()) and (there := controller.base_pose(10)):
            step = step + there.position - here.position
        if norm(step) > 1e-5 and not self._profile.max_torque_nm:
            self._direction = step / norm(step)
        return self._direction

    def _give(self, excess_n: Array) -> None:
        controller = self._context.controller
        world = self._context.world
        period_s = world.info.period_s
        bend, soft_m = self._bend() if self._profile.target_n else (0, 0)
        gain = max(self._gain, SOFT_GAIN_PER_S * soft_m)
        velocity = controller.giving + (-excess_n * gain - controller.giving) * period_s / GIVE_LAG_S
        free = self.overdriving or (not self.engaged and self.force_n < SIDEWAYS_N / 2)
        most = FEELING_M_S_PER_N * (self._profile.target_n or OVERDRIVE_N) if free else FASTEST_GIVE_M_S
        controller.giving = velocity * most / max(most, norm(velocity))
        controller.give = controller.give + controller.giving * period_s
        # Soft servos also bend aside under the force, which would lever a tool round in the jaws.
        if soft_m and self._bearing_n() > UNLOADED_N:
            more_n = float(controller.giving @ self._direction) * period_s / soft_m
            self._bent_n = min(max(self._bent_n + more_n, 0), self._profile.target_n or 0)
        unbent = controller.give - controller.base_give - self._direction * soft_m * self._bent_n
        controller.trim = world.arm(self._context.resource).nudge(controller.position, unbent) + bend * self._bent_n
