"""NAVIGATE and CONFIGURE, which move the robot and nothing else."""

from eisa.conformance.arm import NOISE_M, Arm
from eisa.conformance.case import case
from eisa.conformance.chassis import STRIDE_M, TOLERANCE_M, Chassis
from eisa.conformance.client import TERMINAL, Probe
from eisa.conformance.facts import Facts
from eisa.conformance.load import Load
from eisa.conformance.verdicts import Skip, has_code, require, require_error, require_success
from eisa.conformance.wire import UNHEARD_OF, limited, node


@case("A.6")
def navigate_arrives(probe: Probe) -> None:
    base = Chassis(probe)
    off_m = base.distance_m(base.go_away())
    require(off_m <= TOLERANCE_M + NOISE_M, f"NAVIGATE succeeded with the base {off_m:.3f} m from its goal")


@case("A.6")
def navigate_fails_when_what_it_is_to_maintain_is_false(probe: Probe) -> None:
    base = Chassis(probe)
    start = base.go_away()
    motion = base.navigate(base.home)
    motion["parameters"]["maintain"] = [Facts(probe).false]
    require_error(probe.outcome(motion), "PRECONDITION", "EXECUTION", "SAFETY")
    require((moved_m := base.distance_m(start)) < STRIDE_M / 2, f"the base went {moved_m:.3f} m even so")


@case("A.8")
def a_cancelled_navigate_leaves_the_base_at_rest(probe: Probe) -> None:
    base = Chassis(probe)
    base.go_away()
    start = base.position()
    motion = base.navigate(base.home, safety=limited("max_speed", 0.05, "m/s"), contract={"timeout": probe.longest})
    probe.start(motion)
    probe.wait_for("the base to move", lambda: base.distance_m(start) > TOLERANCE_M or probe.state(motion) in TERMINAL)
    probe.control("cancel", motion)
    if (result := probe.result(motion))["state"] == "SUCCEEDED":
        raise Skip("the motion ended before a request could reach it")
    require_error(result, "CANCELLED")
    stopped = base.position()
    probe.let_pass(0.5)
    require((moved_m := base.distance_m(stopped)) <= NOISE_M, f"the base moved {moved_m:.3f} m after it had ended")


@case("A.6")
def observe_leaves_the_base_where_it_is(probe: Probe) -> None:
    base = Chassis(probe)
    probe.outcome(node("OBSERVE", {"targets": [each["id"] for each in probe.world()["manifest"]["entities"]]}))
    require((moved_m := base.distance_m(base.home)) <= NOISE_M, f"OBSERVE moved the base {moved_m:.3f} m")


def _configurations(probe: Probe) -> list[str]:
    probe.needs("operations", "CONFIGURE")
    if not (names := probe.profile["operations"]["CONFIGURE"].get("choices", {}).get("configuration")):
        raise Skip("the profile publishes no configuration")
    return list(names)


@case("A.6")
def configure_ends_in_one_place_wherever_it_begins(probe: Probe) -> None:
    name = _configurations(probe)[0]
    arm = Arm(probe)
    require_success(*probe.run(node("CONFIGURE", {"configuration": name})))
    first = arm.position()
    elsewhere = max(arm.away, arm.home, key=arm.distance_m)
    require_success(*probe.run(arm.reach(elsewhere)))
    require_success(*probe.run(node("CONFIGURE", {"configuration": name})))
    arm.require_at(first)


@case("A.6")
def configure_keeps_a_grasp(probe: Probe) -> None:
    name = _configurations(probe)[0]
    load = Load(Arm(probe))
    require_success(*probe.run(load.grasp(), load.carry(load.above)))
    if not has_code(result := probe.outcome(node("CONFIGURE", {"configuration": name})), "PLANNING"):
        require_success(result)
    require(load.held, "CONFIGURE let go of the object")


@case("A.9")
def a_configuration_that_is_not_published_is_refused(probe: Probe) -> None:
    probe.refuses(probe.plan(node("CONFIGURE", {"configuration": UNHEARD_OF})), "UNSUPPORTED", "INVALID")
