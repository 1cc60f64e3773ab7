"""EXERT, on a slide with a handle that is pulled out a little and pushed back."""

from scipy.spatial.transform import Rotation

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import NOISE_M, Arm
from eisa.conformance.verdicts import Skip, has_code, require, require_error, require_success
from eisa.conformance.wire import Wire, node, q

PULL_M = 0.03
BUDGET_N = 40.0


class _Slide:
    """A drawer or other slide, which is pushed back after the case. Once it is made, the gripper holds its handle."""

    def __init__(self, probe: Probe) -> None:
        probe.needs("operations", "EXERT", "GRASP", "RELEASE")
        self._probe = probe
        self._arm = Arm(probe)
        world = probe.world()
        self._entity, self._joint = _find(world)
        turn = Rotation.from_quat(world["snapshot"]["poses"][self._entity]["quaternion_xyzw"])
        self._axis = turn.apply(self._joint["axis"])
        self.start_m = self.position_m()
        grasp = node("GRASP", {"object": self._entity, "resource": self._arm.selector})
        for result in probe.run(self._arm.toward("pregrasp", self._entity), grasp):
            if has_code(result, "PLANNING", "UNSUPPORTED"):
                raise Skip(f"the gripper cannot grasp the handle of {self._entity!r}")
            require_success(result)
        probe.afterwards.callback(self._put_back)

    def position_m(self) -> float:
        return float(self._probe.snapshot()["joint_positions"][self._joint["name"]])

    def exert(self, *, out: bool, force_n: float = BUDGET_N) -> Wire:
        bound = {"minimum": q(self.start_m + PULL_M, "m")} if out else {"maximum": q(self.start_m + NOISE_M, "m")}
        direction = (self._axis if out else -self._axis).tolist()
        parameters = {
            "target": self._entity,
            "resource": self._arm.selector,
            "interaction": "pull" if out else "push",
            "wrench_goal": {"frame": self._probe.frame, "direction": direction, "max_force": q(force_n, "N")},
            "effect_goal": {"type": "property", "entity": self._entity, "key": f"joint/{self._joint['name']}", **bound},
        }
        return node("EXERT", parameters)

    def _put_back(self) -> None:
        if self.position_m() > self.start_m + NOISE_M:
            self._probe.succeeds(self.exert(out=False))
        self._probe.succeeds(node("RELEASE", {"object": self._entity}))
        self._probe.succeeds(self._arm.toward("clear_of", self._entity))


def _find(world: Wire) -> tuple[str, Wire]:
    snapshot = world["snapshot"]
    for entity in world["manifest"]["entities"]:
        for joint in entity.get("joints", ()) if entity.get("handle") and entity["id"] in snapshot["poses"] else ():
            room_m = (joint.get("limits") or [0, 0])[1] - snapshot.get("joint_positions", {}).get(joint["name"], 1e9)
            if joint["kind"] == "slide" and room_m > 2 * PULL_M:
                return entity["id"], joint
    raise Skip("there is no slide with a handle")


@case("A.6")
def _exert_has_its_effect(probe: Probe) -> None:
    slide = _Slide(probe)
    if has_code(result := probe.outcome(slide.exert(out=True)), "PLANNING", "UNSUPPORTED"):
        raise Skip("the arm cannot pull the slide")
    require_success(result)
    moved_m = slide.position_m() - slide.start_m
    require(moved_m >= PULL_M - NOISE_M, f"EXERT succeeded with the slide out by {moved_m:.3f} m of {PULL_M}")


@case("A.6")
def _exert_fails_within_a_budget_that_is_too_small(probe: Probe) -> None:
    slide = _Slide(probe)
    require_error(probe.outcome(slide.exert(out=True, force_n=1e-4)), "EXECUTION", "PLANNING", "SAFETY", "UNSUPPORTED")
    require((moved_m := slide.position_m() - slide.start_m) < PULL_M, f"the slide came out {moved_m:.3f} m even so")
