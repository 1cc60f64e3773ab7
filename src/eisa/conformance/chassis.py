"""A mobile base, driven a short way into free space and brought back after the case."""

import math
from typing import Any

from eisa.conformance.arm import NOISE_M
from eisa.conformance.client import Probe
from eisa.conformance.verdicts import Skip, has_code, require_success
from eisa.conformance.wire import Point, Wire, node, pose

STRIDE_M = 0.3
TOLERANCE_M = 0.03
DIRECTIONS = ((-1, 0), (0, 1), (0, -1), (1, 0))


class Chassis:
    """`home` is where it was found."""

    def __init__(self, probe: Probe) -> None:
        probe.needs("operations", "NAVIGATE")
        if not (found := probe.snapshot().get("base_pose")):
            raise Skip("the world query shows no pose of the base")
        self._probe = probe
        self.home = found["position_m"]
        self._quaternion = found["quaternion_xyzw"]
        probe.afterwards.callback(self.go_home)

    def position(self) -> list[float]:
        return list(self._probe.snapshot()["base_pose"]["position_m"])

    def distance_m(self, point: Point) -> float:
        return math.dist(self.position()[:2], point[:2])

    def navigate(self, point: Point, **more: Any) -> Wire:
        goal = {"type": "pose", "pose": pose(self._probe.frame, point, TOLERANCE_M, self._quaternion)}
        return node("NAVIGATE", {"goal": goal}, **more)

    def go_away(self) -> list[float]:
        """Gives where it was sent."""
        for x, y in DIRECTIONS:
            goal = [self.home[0] + STRIDE_M * x, self.home[1] + STRIDE_M * y, self.home[2]]
            if not has_code(result := self._probe.outcome(self.navigate(goal)), "PLANNING", "SAFETY"):
                require_success(result)
                return goal
        raise Skip(f"the base cannot move {STRIDE_M} m along any axis")

    def go_home(self) -> None:
        if self.distance_m(self.home) > NOISE_M:
            require_success(*self._probe.run(self.navigate(self.home)))
