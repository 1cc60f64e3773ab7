"""What the executor remembers of the past, by which it tells what has changed and what is still changing."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from eisa.geometry.transform import Transform
from eisa.planning.state import SceneState

LOG_EVERY_S = 0.06
LOG_FOR_S = 5.0
SWEEP_EVERY_S = 0.1
SWEEP_FOR_S = 600.0
BASELINES_KEPT = 32
HANDLINGS_KEPT = 16


class Moment(NamedTuple):
    """The last known poses at one time."""

    time_s: float
    poses: Mapping[str, Transform]


class Baseline(NamedTuple):
    """The world as a plan found it. The `restless` mechanisms were moving by themselves."""

    time_s: float
    poses: Mapping[str, Transform]
    restless: frozenset[str]


class Handling(NamedTuple):
    """One grasp or push: when it began, the object's pose then, and the moment that it was released."""

    time_s: float
    taken: Transform
    left: Moment | None = None


class Sweep(NamedTuple):
    """Where the robot was at a time when something was out of sight, and which bodies were `moving`."""

    time_s: float
    state: SceneState
    moving: frozenset[str]


@dataclass
class Memory:
    """The executor's history, all of it bounded. `baselines` go by plan, and the other mappings by entity.

    `first_seen` has what came into sight later than the first observation, and `hidden_s` since when each thing that is
    out of sight has been so.
    """

    log: deque[Moment] = field(default_factory=lambda: deque(maxlen=round(LOG_FOR_S / LOG_EVERY_S) + 2))
    sweeps: deque[Sweep] = field(default_factory=lambda: deque(maxlen=round(SWEEP_FOR_S / SWEEP_EVERY_S)))
    baselines: dict[UUID | None, Baseline] = field(default_factory=dict)
    handlings: dict[str, list[Handling]] = field(default_factory=dict)
    first_seen: dict[str, Moment] = field(default_factory=dict)
    hidden_s: dict[str, float] = field(default_factory=dict)

    def note_poses(self, now: Moment) -> None:
        """Logs the poses, unless the last were logged within `LOG_EVERY_S`."""
        if not self.log or now.time_s - self.log[-1].time_s > LOG_EVERY_S - 1e-6:
            self.log.append(now)

    def window(self, now: Moment, seconds: float) -> list[Moment]:
        """The logged moments that span this long and end with the present. Empty if the log is shorter."""
        moments = [now]
        for moment in reversed(self.log):
            if moment.time_s < now.time_s:
                moments.append(moment)
            if now.time_s - moment.time_s > seconds - 1e-6:
                return moments[::-1]
        return []

    def note_baseline(self, plan_id: UUID | None, baseline: Baseline) -> None:
        """Keeps a plan's baseline, and forgets the oldest if there are too many."""
        self.baselines[plan_id] = baseline
        if len(self.baselines) > BASELINES_KEPT:
            del self.baselines[next(iter(self.baselines))]

    def note_grasped(self, entity: str, now: Moment) -> None:
        """Records that the robot has grasped an entity, or begun to push it."""
        earlier = self.handlings.get(entity, [])[1 - HANDLINGS_KEPT :]
        self.handlings[entity] = [*earlier, Handling(now.time_s, now.poses[entity])]

    def note_released(self, entity: str, now: Moment) -> None:
        """Records that the robot has released an entity."""
        if handlings := self.handlings.get(entity):
            handlings[-1] = handlings[-1]._replace(left=now)

    def handled_since(self, entity: str, time_s: float) -> list[Handling]:
        """Its handlings that began or ended since then."""
        handlings = self.handlings.get(entity, ())
        return [handling for handling in handlings if (handling.left or handling).time_s >= time_s]

    def last_released(self, entity: str) -> Moment | None:
        """The moment that its latest handling ended, or None if there was none or it goes on."""
        handlings = self.handlings.get(entity)
        return handlings[-1].left if handlings else None
