"""Each hard constraint is either kept, or refused before motion as unenforceable."""

import math
from collections.abc import Callable
from itertools import pairwise

from eisa.conformance.case import case
from eisa.conformance.client import TERMINAL, Probe
from eisa.conformance.fixtures import FAR_M, NOISE_M, STRIDE_M, TOLERANCE_M, Arm, Facts
from eisa.conformance.verdicts import Skip, Violation, has_code, require, require_error, require_success
from eisa.conformance.wire import UNHEARD_OF, Wire, ball, limited, pose, q, wait

SLACK = 1.1  # a servo tracks its plan only so well
SILENCE_S = 0.2
RELAXED = ("INVALID", "UNSUPPORTED", "SAFETY")
# Each limit's value and unit, and which derivative of position it bounds.
LIMITS = {"max_speed": (0.05, "m/s", 1), "max_acceleration": (0.1, "m/s2", 2), "max_jerk": (0.2, "m/s3", 3)}


def _person_at_the_goal(arm: Arm, frame: str) -> Wire:
    own = (arm.probe.profile["limits"].get("human_safety") or {}).get("min_distance") or q(0, "m")
    distance = q(max(own["value"], STRIDE_M / 2), "m")
    return {"human_safety": {"zones": [ball(frame, arm.away, STRIDE_M / 8)], "min_distance": distance}}


# Each puts the goal out of bounds, and with it all within a third of the stride.
BARRIERS: dict[str, Callable[[Arm, str], Wire]] = {
    "a prohibited region": lambda arm, frame: {"workspace": {"prohibited": [ball(frame, arm.away, STRIDE_M / 2)]}},
    "a permitted region": lambda arm, frame: {"workspace": {"permitted": [ball(frame, arm.home, STRIDE_M / 2)]}},
    "a human zone": _person_at_the_goal,
    "a clearance": lambda arm, _: {
        "collision_policy": {"prohibited": [Facts(arm.probe).entity], "min_clearance": q(FAR_M, "m")}
    },
}


def require_limit_kept(arm: Arm, key: str, *, inherited: bool = False) -> None:
    """Fails the case if a motion from rest goes further than b t^n / n! under a bound b on its n-th derivative."""
    probe = arm.probe
    (bound, unit, n) = LIMITS[key]
    safety = {"safety": limited(key, bound, unit)}
    motion = arm.reach(arm.away, **({} if inherited else safety))
    receipt = probe.submit(probe.plan(motion, **(safety if inherited else {})))
    if receipt.get("error"):
        require_error(receipt, "CONSTRAINT_UNENFORCEABLE")
        return
    path = arm.follow(motion)
    require_success(result := probe.result(motion))
    arm.require_at(arm.away)
    spans = [(result["ended_s"] - result["started_s"], STRIDE_M - TOLERANCE_M)]
    if n == 1:  # speed is the one that bounds every part of the way, and not only the part from rest
        spans += [(t1 - t0, math.dist(p0, p1)) for (t0, p0), (t1, p1) in pairwise(path)]
    for seconds, moved_m in spans:
        most_m = SLACK * bound * seconds**n / math.factorial(n) + NOISE_M
        require(moved_m <= most_m, f"the tool went {moved_m:.3f} m in {seconds:.2f} s, under {bound} {unit}")


@case("A.7", list(LIMITS))
def _a_kinematic_limit_is_kept(probe: Probe, variant: str) -> None:
    require_limit_kept(Arm(probe), variant)


@case("A.7", BARRIERS)
def _a_barrier_is_not_crossed_at_any_priority(probe: Probe, variant: Callable[[Arm, str], Wire]) -> None:
    arm = Arm(probe)
    motion = arm.reach(arm.away, safety=variant(arm, probe.frame), priority=1000, contract={"timeout": q(3, "s")})
    receipt = probe.submit(probe.plan(motion))
    if not receipt.get("error"):
        nearest_m = min(math.dist(point, arm.away) for _, point in arm.follow(motion))
        require(nearest_m > STRIDE_M / 3, f"the tool came within {nearest_m:.3f} m of a goal that was out of bounds")
    answer = receipt if receipt.get("error") else probe.result(motion)
    require_error(answer, "CONSTRAINT_UNENFORCEABLE", "SAFETY", "PLANNING", "PRECONDITION", "EXECUTION", "TIMEOUT")


@case("A.7")
def _an_invariant_that_breaks_on_the_way_stops_the_motion(probe: Probe) -> None:
    probe.needs("predicates", "pose_in")
    arm = Arm(probe)
    near_home = {"type": "pose_in", "subject": arm.selector, "pose": pose(probe.frame, arm.home, STRIDE_M / 4)}
    motion = arm.reach(arm.away, contract={"invariants": [near_home]}, safety=limited("max_speed", 0.05, "m/s"))
    require_error(probe.outcome(motion), "SAFETY", "PLANNING")
    arm.require_still("after an invariant broke")
    require(arm.distance_m(arm.home) < STRIDE_M * 0.6, "the motion went on well past where its invariant broke")


@case("A.7")
def _the_limits_of_the_profile_can_be_met_but_not_relaxed(probe: Probe) -> None:
    arm = Arm(probe)
    limits = probe.profile["limits"].get("kinematic_limits", {})
    if not any(limits.values()):
        raise Skip("the profile has no kinematic limit")
    probe.succeeds(arm.reach(arm.home, safety={"kinematic_limits": limits}))
    for key, limit in limits.items():
        if limit:
            looser = limited(key, limit["value"] * 1.01, limit["unit"])
            probe.refuses(probe.plan(arm.reach(arm.home, safety=looser)), *RELAXED)


@case("A.7")
def _a_node_cannot_relax_the_envelope_of_its_plan(probe: Probe) -> None:
    arm = Arm(probe)
    looser = arm.reach(arm.home, safety=limited("max_speed", 0.02, "m/s"))
    probe.refuses(probe.plan(looser, safety=limited("max_speed", 0.01, "m/s")), *RELAXED)


@case("A.7")
def _an_unknown_constraint_is_not_ignored(probe: Probe) -> None:
    probe.refuses(probe.plan(wait(safety={UNHEARD_OF: q(1, "N")})), "INVALID", "UNSUPPORTED")


@case("A.7")
def _the_maximum_duration_ends_a_motion(probe: Probe) -> None:
    arm = Arm(probe)
    safety = limited("max_speed", 0.02, "m/s") | {"timeout": {"max_duration": q(0.5, "s")}}
    require_error(probe.outcome(arm.reach(arm.away, safety=safety)), "TIMEOUT", "SAFETY", "PLANNING")
    arm.require_still("after its time was up")
    require(arm.distance_m(arm.home) < STRIDE_M / 2, "the motion went on well past its time")


@case("A.7")
def _the_watchdog_stops_a_motion_when_the_client_falls_silent(probe: Probe) -> None:
    arm = Arm(probe)
    safety = limited("max_speed", 0.002, "m/s") | {"timeout": {"max_silence": q(SILENCE_S, "s")}}
    motion = arm.reach(arm.away, safety=safety)
    if has_code(receipt := probe.submit(probe.plan(motion)), "CONSTRAINT_UNENFORCEABLE"):
        return
    require(not receipt.get("error"), "a watchdog was refused, but not with CONSTRAINT_UNENFORCEABLE")
    for silence_s in (0.5, 2, 8):
        began_s = probe.snapshot()["time_s"]
        probe.target.sleep(silence_s)
        if probe.state(motion) in TERMINAL:
            require_error(probe.result(motion), "SAFETY", "TIMEOUT")
            return
        # Both clocks must have run well past the limit, since the executor may go by either.
        if min(silence_s, probe.snapshot()["time_s"] - began_s) >= 2 - 1e-6:
            state = probe.state(motion)
            raise Violation(f"still {state} after {silence_s} s of silence, under a limit of {SILENCE_S} s")
    raise Skip("the executor's clock runs too slowly")
