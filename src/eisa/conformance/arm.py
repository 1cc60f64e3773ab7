"""One end effector, moved a short way into free space and brought back after the case."""

import math
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from eisa.conformance.client import TERMINAL, Probe
from eisa.conformance.verdicts import Skip, has_code, require, require_success
from eisa.conformance.wire import Point, Wire, limited, node, pose

STRIDE_M = 0.08
TOLERANCE_M = 0.005
NOISE_M = 0.002  # what a sensor or a servo may add to any distance
DIRECTIONS = ((0, 0, 1), (0, 1, 0), (0, -1, 0), (-1, 0, 0), (1, 0, 0), (0, 0, -1))
CRAWLS_M_PER_S = (0.04, 0.008, 0.0016, 0.0003)


class Arm:
    """`home` is where its tool was found, and `away` a place that it can reach, `STRIDE_M` from there."""

    def __init__(self, probe: Probe) -> None:
        probe.needs("operations", "REACH")
        snapshot = probe.snapshot()
        able = probe.profile["operations"]["REACH"].get("resources", ())
        free = set(snapshot.get("tool_poses", ())) - set(snapshot.get("held", ()))
        arms = [each for each in probe.profile["resources"] if each["id"] in able and each["id"] in free]
        if not arms:
            raise Skip("the world query shows no empty hand that can REACH")
        self.probe = probe
        self.profile = arms[0]
        self.id = arms[0]["id"]
        self.selector = {"role": self.profile["roles"][0], "id": self.id}
        found = snapshot["tool_poses"][self.id]
        self.home = found["position_m"]
        self._quaternion = found["quaternion_xyzw"]
        probe.afterwards.callback(self.go_home)

    @property
    def away(self) -> list[float]:
        if self.id not in self.probe.reachable:
            self.probe.reachable[self.id] = self._find_room()
        return self._beside(self.probe.reachable[self.id])

    def position(self) -> list[float]:
        return list(self.probe.snapshot()["tool_poses"][self.id]["position_m"])

    def distance_m(self, point: Point) -> float:
        return math.dist(self.position(), point)

    def reach(self, point: Point, **more: Any) -> Wire:
        goal = {"type": "pose", "pose": pose(self.probe.frame, point, TOLERANCE_M, self._quaternion)}
        return node("REACH", {"resource": self.selector, "goal": goal}, **more)

    def toward(self, relation: str, entity: str) -> Wire:
        goal = {"type": "relation", "relation": relation, "entity": entity}
        return node("REACH", {"resource": self.selector, "goal": goal})

    def go_home(self) -> None:
        if self.distance_m(self.home) > NOISE_M:
            require_success(*self.probe.run(self.reach(self.home)))

    def require_at(self, point: Point) -> None:
        off_m = self.distance_m(point)
        require(off_m <= TOLERANCE_M + NOISE_M, f"the world query has the tool {off_m:.3f} m from where it should be")

    def require_still(self, when: str) -> None:
        before = self.position()
        self.probe.let_pass(0.5)
        require((moved_m := self.distance_m(before)) <= NOISE_M, f"the tool moved {moved_m:.3f} m {when}")

    def follow(self, motion: Wire) -> list[tuple[float, list[float]]]:
        """The tool's times and positions until a submitted motion has ended."""
        path = []
        for _ in self.probe.polling("a motion to end"):
            ended = self.probe.state(motion) in TERMINAL
            snapshot = self.probe.snapshot()
            path.append((snapshot["time_s"], snapshot["tool_poses"][self.id]["position_m"]))
            if ended:
                break
        return path

    def interrupt(
        self,
        act: Callable[[Wire], object],
        move: Callable[..., Wire] | None = None,
        undo: Callable[[], Wire] | None = None,
    ) -> Wire:
        """Calls `act` with a motion that is under way, alone in its plan, and gives that motion.

        `move` builds it from envelope fields, and by default reaches `away`. A server that runs faster than real
        time may finish first; the motion is then undone, by default by a REACH back, and made again more slowly.
        """
        probe = self.probe
        start = self.position()
        for speed in CRAWLS_M_PER_S:
            fields = {"safety": limited("max_speed", speed, "m/s"), "contract": {"timeout": probe.longest}}
            motion = move(**fields) if move else self.reach(self.away, **fields)
            motion["plan_id"] = str(uuid4())
            probe.start(motion, plan_id=motion["plan_id"])
            for _ in probe.polling("the tool to move"):
                if self.distance_m(start) > 2 * NOISE_M or probe.state(motion) in TERMINAL:
                    break
            if probe.state(motion) in TERMINAL:
                require_success(probe.result(motion))
            else:
                act(motion)
                if self.distance_m(start) < STRIDE_M * 0.6:
                    return motion
            probe.end_all()
            require_success(*probe.run(undo() if undo else self.reach(start)))
        raise Skip(f"even at {CRAWLS_M_PER_S[-1]} m/s the motion ended before a request could reach it")

    def _beside(self, direction: Point) -> list[float]:
        return [start + STRIDE_M * part for start, part in zip(self.home, direction, strict=True)]

    def _find_room(self) -> list[float]:
        for direction in DIRECTIONS:
            result = self.probe.outcome(self.reach(self._beside(direction)))
            self.go_home()
            if not has_code(result, "PLANNING", "SAFETY"):
                require_success(result)
                return list(direction)
        raise Skip(f"the tool cannot move {STRIDE_M} m along any axis")
