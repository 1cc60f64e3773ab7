"""A mobile base on wheels or legs: its stops, the limits on its way, and its own stability."""

import math
from collections.abc import Callable
from itertools import pairwise

from eisa.conformance.case import case
from eisa.conformance.client import TERMINAL, Probe
from eisa.conformance.fixtures import BASE_TOLERANCE_M, FAR_M, NOISE_M, MobileBase
from eisa.conformance.verdicts import Skip, require, require_error, require_success
from eisa.conformance.wire import Wire, claiming, limited, node, q

SLOW_M_S = 0.05
SLACK = 1.1
THE_BASE = {"role": "mobile_base"}


def _interrupted(probe: Probe, base: MobileBase, act: Callable[[Wire], object]) -> Wire:
    """Calls `act` with a slow NAVIGATE that is under way, and gives that. A gait may be unable to promise its speed."""
    base.go_away()
    start = base.position()
    motion = base.navigate(base.home, safety=limited("max_speed", SLOW_M_S, "m/s"), contract={"timeout": probe.longest})
    if (receipt := probe.submit(probe.plan(motion))).get("error"):
        require_error(receipt, "CONSTRAINT_UNENFORCEABLE")
        motion = base.navigate(
            base.home, preferences={"speed": q(SLOW_M_S, "m/s")}, contract={"timeout": probe.longest}
        )
        probe.start(motion)
    probe.await_motion(motion, "the base", lambda: base.distance_m(start) > BASE_TOLERANCE_M)
    act(motion)
    if probe.await_state(motion, "PAUSED") == "SUCCEEDED":
        raise Skip("the motion ended before a request could reach it")
    return motion


@case("A.8")
def _a_cancelled_navigate_leaves_the_base_at_rest(probe: Probe) -> None:
    base = MobileBase(probe)
    motion = _interrupted(probe, base, lambda it: probe.control("cancel", it))
    base.require_still("after the cancellation was confirmed")
    require_error(probe.result(motion), "CANCELLED")


@case("A.8")
def _a_paused_navigate_stands_still_and_then_arrives(probe: Probe) -> None:
    base = MobileBase(probe)
    motion = _interrupted(probe, base, lambda it: probe.control("pause", it))
    require((state := probe.state(motion)) == "PAUSED", f"a pause left it {state}")
    base.require_still("while it was paused")
    probe.control("resume", motion)
    require_success(probe.result(motion))
    off_m = base.distance_m(base.home)
    require(off_m <= BASE_TOLERANCE_M + NOISE_M, f"NAVIGATE succeeded with the base {off_m:.3f} m from its goal")


@case("A.6", ("controlled", "protective"))
def _halt_stops_a_base(probe: Probe, variant: str) -> None:
    probe.needs("operations", "HALT")
    if variant not in probe.profile["operations"]["HALT"].get("choices", {}).get("stop_mode", [variant]):
        raise Skip(f"HALT lacks the stop_mode {variant}")
    base = MobileBase(probe)
    halt = node("HALT", {"scope": "robot", "stop_mode": variant})
    _interrupted(probe, base, lambda _: probe.start(halt))
    require_success(probe.result(halt))
    base.require_still("after HALT succeeded")


@case("A.7", {f"{speed} m/s": speed for speed in (0.1, 0.45)})
def _a_navigate_keeps_each_tool_to_a_speed_limit(probe: Probe, variant: float) -> None:
    base = MobileBase(probe)
    if (probe.profile["limits"].get("kinematic_limits", {}).get("max_speed") or q(math.inf, ""))["value"] < variant:
        raise Skip(f"the profile's own limit is under {variant} m/s")
    start = base.go_away()
    motion = base.navigate(base.home, safety=limited("max_speed", variant, "m/s"))
    if (receipt := probe.submit(probe.plan(motion))).get("error"):
        require_error(receipt, "CONSTRAINT_UNENFORCEABLE")
        base.require_still("after a refusal")
        return
    snapshots = [probe.snapshot()]
    for _ in probe.polling("a motion to end"):
        if probe.state(motion) in TERMINAL:
            break
        snapshots.append(probe.snapshot())
    require_success(probe.result(motion))
    require(base.distance_m(start) > BASE_TOLERANCE_M, "NAVIGATE succeeded, and the base had not moved")
    for before, after in pairwise(snapshots):
        seconds = after["time_s"] - before["time_s"]
        for name, tool in after.get("tool_poses", {}).items():
            moved_m = math.dist(tool["position_m"], before["tool_poses"][name]["position_m"])
            most_m = SLACK * variant * seconds + NOISE_M
            require(moved_m <= most_m, f"{name!r} went {moved_m:.3f} m in {seconds:.2f} s, under {variant} m/s")


@case("A.7")
def _a_base_does_not_move_without_its_support_margin(probe: Probe) -> None:
    base = MobileBase(probe)
    start = base.go_away()
    motion = base.navigate(base.home, safety={"stability": {"min_support_margin": q(FAR_M, "m")}})
    require_error(probe.outcome(motion), "CONSTRAINT_UNENFORCEABLE", "SAFETY", "PLANNING")
    require((moved_m := base.distance_m(start)) <= BASE_TOLERANCE_M, f"the base went {moved_m:.3f} m even so")


@case("A.4.4")
def _a_robot_that_stands_is_stable_but_not_by_any_margin(probe: Probe) -> None:
    probe.needs("predicates", "stable")
    MobileBase(probe)
    standing = probe.outcome(claiming({"type": "stable", "entity": THE_BASE}))
    if standing["state"] == "REJECTED":
        require_error(standing, "UNSUPPORTED")
        raise Skip("the executor cannot tell whether the robot is stable")
    require_success(standing)
    require_error(probe.outcome(claiming({"type": "stable", "entity": THE_BASE, "margin": q(FAR_M, "m")})), "EXECUTION")
