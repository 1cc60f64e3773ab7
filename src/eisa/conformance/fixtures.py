"""What a case works with: an arm, a base, an object and predicates of known truth, each found by the world query."""

import math
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from eisa.conformance.client import TERMINAL, Probe
from eisa.conformance.verdicts import Skip, has_code, require, require_success
from eisa.conformance.wire import Point, Wire, claiming, limited, node, pose

STRIDE_M = 0.08
TOLERANCE_M = 0.005
NOISE_M = 0.002  # what a sensor or a servo may add to any distance
DIRECTIONS = ((0, 0, 1), (0, 1, 0), (0, -1, 0), (-1, 0, 0), (1, 0, 0), (0, 0, -1))
SLOW_SPEEDS_M_S = (0.04, 0.008, 0.0016, 0.0003)
BASE_STRIDE_M = 0.3
BASE_TOLERANCE_M = 0.03
SETTLING_M = 0.01  # by which a trunk may still settle over its feet
BASE_DIRECTIONS = ((-1, 0), (0, 1), (0, -1), (1, 0))
CANDIDATES_TRIED = 5
TURN_RAD = 0.3  # an arm of five joints cannot keep it just as it stood
NEAR_M = 0.05
FAR_M = 50.0


class Arm:
    """An empty end effector. `home` is where its tool was found, and it is brought back there after the case."""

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
        """A point that the tool can reach, `STRIDE_M` from home."""
        if self.id not in self.probe.reachable:
            self.probe.reachable[self.id] = self._find_room()
        return self._beside(self.probe.reachable[self.id])

    def position(self) -> list[float]:
        """The tool's position, by the world query."""
        return list(self.probe.snapshot()["tool_poses"][self.id]["position_m"])

    def distance_m(self, point: Point) -> float:
        """The tool's distance from a point."""
        return math.dist(self.position(), point)

    def reach(self, point: Point, **more: Any) -> Wire:
        """A REACH to a point, which keeps the tool's orientation."""
        goal = {"type": "pose", "pose": pose(self.probe.frame, point, TOLERANCE_M, self._quaternion)}
        return node("REACH", {"resource": self.selector, "goal": goal}, **more)

    def toward(self, relation: str, entity: str) -> Wire:
        """A REACH to a relation with an entity, such as `pregrasp`."""
        goal = {"type": "relation", "relation": relation, "entity": entity}
        return node("REACH", {"resource": self.selector, "goal": goal})

    def go_home(self) -> None:
        """Brings the tool back, if it has moved."""
        if self.distance_m(self.home) > NOISE_M:
            self.probe.succeeds(self.reach(self.home))

    def require_at(self, point: Point) -> None:
        """Fails the case unless the tool is at the point."""
        off_m = self.distance_m(point)
        require(off_m <= TOLERANCE_M + NOISE_M, f"the world query has the tool {off_m:.3f} m from where it should be")

    def require_still(self, when: str) -> None:
        """Fails the case if the tool moves within the next half second."""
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
        for speed in SLOW_SPEEDS_M_S:
            fields = {"safety": limited("max_speed", speed, "m/s"), "contract": {"timeout": probe.longest}}
            motion = move(**fields) if move else self.reach(self.away, **fields)
            motion["plan_id"] = str(uuid4())
            probe.start(motion, plan_id=motion["plan_id"])
            probe.await_motion(motion, "the tool", lambda: self.distance_m(start) > 2 * NOISE_M)
            if probe.state(motion) in TERMINAL:
                require_success(probe.result(motion))
            else:
                act(motion)
                if self.distance_m(start) < STRIDE_M * 0.6:
                    return motion
            probe.end_all()
            probe.succeeds(undo() if undo else self.reach(start))
        raise Skip(f"even at {SLOW_SPEEDS_M_S[-1]} m/s the motion ended before a request could reach it")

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


class MobileBase:
    """The mobile base. `home` is where it was found, and it is brought back there after the case."""

    def __init__(self, probe: Probe) -> None:
        probe.needs("operations", "NAVIGATE")
        if not (found := probe.snapshot().get("base_pose")):
            raise Skip("the world query shows no pose of the base")
        self._probe = probe
        self.home = found["position_m"]
        self._quaternion = found["quaternion_xyzw"]
        probe.afterwards.callback(self.go_home)

    def position(self) -> list[float]:
        """The base's position, by the world query."""
        return list(self._probe.snapshot()["base_pose"]["position_m"])

    def distance_m(self, point: Point) -> float:
        """The base's horizontal distance from a point."""
        return math.dist(self.position()[:2], point[:2])

    def require_still(self, when: str) -> None:
        """Fails the case if the base moves within the next half second, or a tool does, as it would in a step."""
        before = self._probe.snapshot()
        self._probe.let_pass(0.5)
        after = self._probe.snapshot()
        poses = ({"the base": each["base_pose"], **each.get("tool_poses", {})} for each in (before, after))
        for (name, start), (_, end) in zip(*(each.items() for each in poses), strict=True):
            moved_m = math.dist(start["position_m"], end["position_m"])
            require(moved_m <= (NOISE_M if name == "the base" else SETTLING_M), f"{name} moved {moved_m:.3f} m {when}")

    def navigate(self, point: Point, **more: Any) -> Wire:
        """A NAVIGATE to a point, which keeps the base's heading."""
        goal = {"type": "pose", "pose": pose(self._probe.frame, point, BASE_TOLERANCE_M, self._quaternion)}
        return node("NAVIGATE", {"goal": goal}, **more)

    def go_away(self) -> list[float]:
        """Drives a short way into free space, and returns the goal."""
        for x, y in BASE_DIRECTIONS:
            goal = [self.home[0] + BASE_STRIDE_M * x, self.home[1] + BASE_STRIDE_M * y, self.home[2]]
            if not has_code(result := self._probe.outcome(self.navigate(goal)), "PLANNING", "SAFETY"):
                require_success(result)
                return goal
        raise Skip(f"the base cannot move {BASE_STRIDE_M} m along any axis")

    def go_home(self) -> None:
        """Drives back, if the base has moved."""
        if self.distance_m(self.home) > NOISE_M:
            self._probe.succeeds(self.navigate(self.home))


class Load:
    """A loose `entity` at `home`, which is put back after the case. Once it is made, the arm is at the pregrasp."""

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
        """Whether the world query shows the object in the arm's gripper."""
        return bool(self._probe.snapshot().get("held", {}).get(self._arm.id) == self.entity)

    def distance_m(self, point: Point) -> float:
        """The object's distance from a point."""
        return math.dist(self._probe.snapshot()["poses"][self.entity]["position_m"], point)

    def grasp(self, **more: Any) -> Wire:
        """A GRASP of the object."""
        return node("GRASP", {"object": self.entity, "resource": self._arm.selector}, **more)

    def carry(self, point: Point, **more: Any) -> Wire:
        """A CARRY of the object to a point."""
        target = pose(self._probe.frame, point, TOLERANCE_M, self._found["quaternion_xyzw"], TURN_RAD)
        return node("CARRY", {"object": self.entity, "goal": {"type": "pose", "pose": target}}, **more)

    def release(self) -> Wire:
        """A RELEASE of the object."""
        return node("RELEASE", {"object": self.entity})

    def _line_up(self) -> str:
        """Reaches the pregrasp of some object, and returns its id. The highest come first, as nothing lies on them."""
        world = self._probe.world()
        poses = world["snapshot"]["poses"]
        entities = world["manifest"]["entities"]
        loose = [entity["id"] for entity in entities if entity["mobility"] == "movable" and not entity.get("person")]
        seen = sorted((name for name in loose if name in poses), key=lambda name: -poses[name]["position_m"][2])
        for name in seen[:CANDIDATES_TRIED]:
            result = self._probe.outcome(self._arm.toward("pregrasp", name))
            if not has_code(result, "PLANNING", "UNSUPPORTED"):
                require_success(result)
                return str(name)
        raise Skip("there is no loose object that the gripper can grasp")

    def _put_back(self) -> None:
        if self.held and self.distance_m(self.home) > NOISE_M:
            self._probe.succeeds(self.carry(self.home))
        if self.held:
            self._probe.succeeds(self.release())
        self._probe.succeeds(self._arm.toward("clear_of", self.entity))


class Facts:
    """Predicates of known truth, about one `entity` that is in sight and unlikely to move."""

    def __init__(self, probe: Probe) -> None:
        probe.needs("predicates", "pose_in")
        world = probe.world()
        self._frame = probe.frame
        poses = world["snapshot"]["poses"]
        entities = world["manifest"]["entities"]
        seen = [each for each in entities if each["id"] in poses and each.get("shapes") and not each.get("person")]
        if not seen:
            raise Skip("no entity is in sight")
        self.info: Wire = max(seen, key=lambda each: (each["mobility"] == "movable", each.get("mass_kg", 0)))
        self.entity: str = self.info["id"]
        self.position_m: list[float] = poses[self.entity]["position_m"]

    def at(self, where: Wire) -> Wire:
        """The predicate that the entity is at a pose."""
        return {"type": "pose_in", "subject": self.entity, "pose": where}

    @property
    def place(self) -> Wire:
        """The entity's pose, with a generous tolerance."""
        return pose(self._frame, self.position_m, NEAR_M)

    @property
    def true(self) -> Wire:
        """A predicate that is true."""
        return self.at(self.place)

    @property
    def false(self) -> Wire:
        """A predicate that is false."""
        return self.at(pose(self._frame, [each + FAR_M for each in self.position_m], NEAR_M))

    def failing(self) -> Wire:
        """An instruction that starts, and then fails."""
        return claiming(self.false)
