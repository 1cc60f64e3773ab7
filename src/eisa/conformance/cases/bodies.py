"""NAVIGATE and CONFIGURE, which move the robot and nothing else."""

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import BASE_STRIDE_M, BASE_TOLERANCE_M, NOISE_M, Arm, Facts, Load, MobileBase
from eisa.conformance.verdicts import Skip, has_code, require, require_error, require_success
from eisa.conformance.wire import UNHEARD_OF, node


@case("A.6")
def _navigate_arrives(probe: Probe) -> None:
    base = MobileBase(probe)
    off_m = base.distance_m(base.go_away())
    require(off_m <= BASE_TOLERANCE_M + NOISE_M, f"NAVIGATE succeeded with the base {off_m:.3f} m from its goal")


@case("A.6")
def _navigate_fails_when_what_it_is_to_maintain_is_false(probe: Probe) -> None:
    base = MobileBase(probe)
    start = base.go_away()
    motion = base.navigate(base.home)
    motion["parameters"]["maintain"] = [Facts(probe).false]
    require_error(probe.outcome(motion), "PRECONDITION", "EXECUTION", "SAFETY")
    require((moved_m := base.distance_m(start)) < BASE_STRIDE_M / 2, f"the base went {moved_m:.3f} m even so")


@case("A.6")
def _observe_leaves_the_base_where_it_is(probe: Probe) -> None:
    base = MobileBase(probe)
    probe.outcome(node("OBSERVE", {"targets": [each["id"] for each in probe.world()["manifest"]["entities"]]}))
    require((moved_m := base.distance_m(base.home)) <= NOISE_M, f"OBSERVE moved the base {moved_m:.3f} m")


def _configurations(probe: Probe) -> list[str]:
    """Those that are published, `ready` first: another, such as `crouched`, may leave the arms as they are."""
    probe.needs("operations", "CONFIGURE")
    if not (names := probe.profile["operations"]["CONFIGURE"].get("choices", {}).get("configuration")):
        raise Skip("the profile publishes no configuration")
    return sorted(names, key=lambda name: name != "ready")


@case("A.6")
def _configure_ends_in_one_place_wherever_it_begins(probe: Probe) -> None:
    name = _configurations(probe)[0]
    arm = Arm(probe)
    probe.succeeds(node("CONFIGURE", {"configuration": name}))
    first = arm.position()
    elsewhere = max(arm.away, arm.home, key=arm.distance_m)
    probe.succeeds(arm.reach(elsewhere))
    probe.succeeds(node("CONFIGURE", {"configuration": name}))
    arm.require_at(first)


@case("A.6")
def _configure_keeps_a_grasp(probe: Probe) -> None:
    name = _configurations(probe)[0]
    load = Load(Arm(probe))
    probe.succeeds(load.grasp(), load.carry(load.above))
    if not has_code(result := probe.outcome(node("CONFIGURE", {"configuration": name})), "PLANNING"):
        require_success(result)
    require(load.held, "CONFIGURE let go of the object")


@case("A.9")
def _a_configuration_that_is_not_published_is_refused(probe: Probe) -> None:
    probe.refuses(probe.plan(node("CONFIGURE", {"configuration": UNHEARD_OF})), "UNSUPPORTED", "INVALID")
