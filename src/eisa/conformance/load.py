"""A loose object that an arm can take, put back where it was after the case."""

import math
from typing import Any

from eisa.conformance.arm import NOISE_M, STRIDE_M, TOLERANCE_M, Arm
from eisa.conformance.verdicts import Skip, has_code, require_success
from eisa.conformance.wire import Point, Wire, node, pose

CANDIDATES_TRIED = 5
TURN_RAD = 0.3  # an arm of five joints cannot keep it just as it stood


class Load:
    """Once made, the hand is lined up to grasp `entity`, which lies at `home`."""

    def __init__(self, arm: Arm) -> None:
        self._arm = arm
        self._probe = arm.probe
        self._probe.needs("operations", "GRASP", "CARRY", "RELEASE")
        relations = self._probe.profile["operations"]["REACH"].get("choices", {}).get("relation", ())
        if not {"pregrasp", "clear_of"} <= set(relations):
            raise Skip("REACH lacks the relations pregrasp and clear_of")
        self.entity = self._line_up()
        self._found = self._probe.snapshot()["poses"][self.entity]
        self.home: list[float] = self._found["position_m"]
        self.above = [*self.home[:2], self.home[2] + STRIDE_M]
        self._probe.afterwards.callback(self._put_back)

    @property
    def held(self) -> bool:
        return bool(self._probe.snapshot().get("held", {}).get(self._arm.id) == self.entity)

    def distance_m(self, point: Point) -> float:
        return math.dist(self._probe.snapshot()["poses"][self.entity]["position_m"], point)

    def grasp(self, **more: Any) -> Wire:
        return node("GRASP", {"object": self.entity, "resource": self._arm.selector}, **more)

    def carry(self, point: Point, **more: Any) -> Wire:
        goal = {
            "type": "pose",
            "pose": pose(self._probe.frame, point, TOLERANCE_M, self._found["quaternion_xyzw"], TURN_RAD),
        }
        return node("CARRY", {"object": self.entity, "goal": goal}, **more)

    def release(self) -> Wire:
        return node("RELEASE", {"object": self.entity})

    def _line_up(self) -> str:
        """The highest come first, since nothing lies on them."""
        world = self._probe.world()
        poses = world["snapshot"]["poses"]
        entities = world["manifest"]["entities"]
        loose = [each["id"] for each in entities if each["mobility"] == "movable" and not each.get("person")]
        seen = sorted((name for name in loose if name in poses), key=lambda name: -poses[name]["position_m"][2])
        for name in seen[:CANDIDATES_TRIED]:
            result = self._probe.outcome(self._arm.toward("pregrasp", name))
            if not has_code(result, "PLANNING", "UNSUPPORTED"):
                require_success(result)
                return str(name)
        raise Skip("there is no loose object that the hand can take")

    def _put_back(self) -> None:
        if self.held and self.distance_m(self.home) > NOISE_M:
            require_success(*self._probe.run(self.carry(self.home)))
        if self.held:
            require_success(*self._probe.run(self.release()))
        require_success(*self._probe.run(self._arm.toward("clear_of", self.entity)))
