"""Keeps arms that work at once apart. It fails closed: an arm moves only on a path that is known to be its own.

Each plan is made against the other arms as they will stand at the end of theirs, and is then reserved. A segment starts
only when every segment of an earlier plan near it is done. No plan waits for a later one, so none waits for ever.
A plan that moves the torso moves every arm, so all of it counts as near.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from scipy.spatial.distance import cdist

from eisa.executor.control.trajectory import TrajectoryController
from eisa.geometry.transform import Array
from eisa.planning.group import GroupState
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState

APART_M = 0.04  # between the spheres round two arms that both move


@dataclass(eq=False)
class Reservation:
    """One arm's planned path. `sweeps` has the spheres that each segment passes, and `segment` is the one under way.

    `gates` has for each segment the earlier reservations that it comes near, with the last such segment of each.
    """

    resource: str
    end: Array
    sweeps: list[Array]
    gates: list[list[tuple["Reservation", int]]] = field(default_factory=list)
    segment: int = 0
    state: Literal["open", "done", "abandoned"] = "open"
    moves_torso: bool = False

    @classmethod
    def of(cls, group: GroupState, paths: list[Array], earlier: list["Reservation"]) -> "Reservation":
        """Reserves the paths of a motion's segments, behind the `earlier` reservations."""
        checker = group.with_torso_still().checker()
        reservation = cls(group.resource, paths[-1][-1] if paths else group.joints, list(map(checker.swept, paths)))
        reservation.moves_torso = any(map(group.moves_torso, paths))
        reservation.gates = [list(_crossings(sweep, earlier)) for sweep in reservation.sweeps]
        return reservation

    def waits_for(self, segment: int) -> "Reservation | None":
        """The reservation that has yet to pass where this segment goes, if any has."""
        return next(
            (other for other, last in self.gates[segment] if other.state != "done" and other.segment <= last), None
        )


class Reservations:
    """The open reservations, as `by_resource` by resource.

    `planner` is the arm that plans now. Those in `stuck` found no plan, and `busy_s` is when each last had work.
    `at_work` has the resource of each running instruction.
    """

    def __init__(self) -> None:
        self.by_resource: dict[str, Reservation] = {}
        self.planner: str | None = None
        self.stuck: set[str] = set()
        self.busy_s: dict[str, float] = {}
        self.at_work: dict[UUID, str] = {}

    def others_work(self, instruction_id: UUID) -> bool:
        """Whether any other instruction has an arm that is not just waiting for a plan."""
        return any(key != instruction_id and resource not in self.stuck for key, resource in self.at_work.items())

    def may_plan(self, resource: str, controllers: Mapping[str, TrajectoryController]) -> bool:
        """Whether an arm may plan now: not while another does, nor while one moves with no reservation."""
        return self.planner is None and all(
            name == resource or name in self.by_resource or controller.at_rest
            for name, controller in controllers.items()
        )

    def forecast(self, scene: PlanningScene, state: SceneState) -> SceneState:
        """The state with each arm at the end of its reserved path."""
        for reservation in self.by_resource.values():
            state = GroupState(scene, state, reservation.resource).at(reservation.end).state
        return state

    def leave(self, resource: str, *, done: bool = False) -> None:
        """Ends an arm's reservation and its turn to plan. Call it with the arm at rest, or with no other at work."""
        if reservation := self.by_resource.pop(resource, None):
            reservation.state = "done" if done else "abandoned"
            reservation.gates = []
        self.planner = None if self.planner == resource else self.planner
        self.stuck.discard(resource)


def _crossings(sweep: Array, earlier: list[Reservation]) -> Iterator[tuple[Reservation, int]]:
    for other in earlier:
        ahead = range(len(other.sweeps) - 1, other.segment - 1, -1)
        if other.moves_torso:
            yield other, len(other.sweeps)
        elif (last := next((segment for segment in ahead if _near(sweep, other.sweeps[segment])), None)) is not None:
            yield other, last


def _near(first: Array, second: Array) -> bool:
    first, second = _within(first, second), _within(second, first)
    return bool((cdist(first[:, :3], second[:, :3]) - first[:, 3:] - second[:, 3] < APART_M).any())


def _within(spheres: Array, others: Array) -> Array:
    """Those that come near the box round the others."""
    low = (others[:, :3] - others[:, 3:]).min(axis=0)
    high = (others[:, :3] + others[:, 3:]).max(axis=0)
    reach = spheres[:, 3:] + APART_M
    return spheres.compress(((spheres[:, :3] + reach > low) & (spheres[:, :3] - reach < high)).all(axis=1), axis=0)
