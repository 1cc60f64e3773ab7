"""Tracks a task's subgoals, tick by tick. It knows only what it observes, and nothing of who moves the robot."""

from collections.abc import Mapping, Sequence
from functools import partial
from uuid import UUID

from eisa.api.result import Score
from eisa.executor.predicates.evaluate import PredicateEvaluator
from eisa.executor.predicates.relations import squeeze_n
from eisa.executor.predicates.temporal import TemporalPredicate, Verdict
from eisa.executor.predicates.wipe_and_pour import note_rubbing
from eisa.executor.world_model import LOST_AFTER_S, WorldModel
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code, Error
from eisa.isa.predicates import EventSeen, Grasped, Unharmed, Wiped
from eisa.isa.references import ResourceSelector
from eisa.learning.subgoals import START, Subgoal

UNDONE_S = 0.3  # for which a goal must fail to hold, before it can be met anew
SQUEEZED_N = 0.05
WIPED_EVERY_TICKS = 10  # it takes long to judge, and once true it stays so


class SuccessTracker:
    """Judges each subgoal, once those before it are met, against a world model."""

    plan_id: UUID | None = None

    def __init__(self, world: WorldModel, subgoals: Sequence[Subgoal]) -> None:
        self._world = world
        self._subgoals = subgoals
        self._ticks = 0
        self._evaluator = PredicateEvaluator(world, self)
        self._poses = {START: world.poses}
        self._wiped = {index: found for index, each in enumerate(subgoals) if (found := list(each.find(Wiped)))}
        self._met_s: dict[int, float] = {}
        self._awaiting_s: dict[int, float] = {}
        self._hands: dict[str | None, str] = {}
        self._verdicts: dict[int, Verdict] = {}
        self._open: dict[int, TemporalPredicate | None] = {}
        self._waiting = dict(enumerate(subgoals))
        self._handled = [
            name for each in subgoals[-1].find(Unharmed) for name in each.moved if name in world.scene.movable
        ]
        world.note_beginning(self.plan_id)
        self._admit()

    @property
    def achieved(self) -> bool:
        """Whether every subgoal has been met, and the last one holds now."""
        return len(self._met_s) == len(self._subgoals)

    @property
    def progress(self) -> float:
        """The share of the subgoals that are met."""
        return len(self._met_s) / len(self._subgoals)

    def look(self) -> None:
        """Judges the open subgoals. Call it after each update of the world."""
        self._ticks += 1
        self._note_handling()
        for index, watch in list(self._open.items()):
            for claim in self._wiped.get(index, ()):
                note_rubbing(self._world, claim)
            if index in self._wiped and self._ticks % WIPED_EVERY_TICKS and watch and not watch.needs_s:
                continue
            if watch:
                verdict = self._verdicts[index] = watch.look()
                if index in self._awaiting_s:  # since when it has not held
                    self._awaiting_s[index] = self._awaiting_s[index] if verdict.broken else self._world.time_s
                    if self._world.time_s - self._awaiting_s[index] >= UNDONE_S:
                        del self._awaiting_s[index]
            if watch and (verdict.truth != "true" or index in self._awaiting_s):
                self._met_s.pop(index, None)
            elif index not in self._met_s:
                self._met_s[index] = self._world.time_s
                self._poses[self._subgoals[index].name] = self._world.poses
                self._bind(self._subgoals[index])
                if index + 1 < len(self._subgoals):
                    del self._open[index]
                    self._admit()

    def scores(self) -> tuple[Score, ...]:
        """When each subgoal was met, with its evidence."""
        verdicts = self._verdicts
        return tuple(
            Score(
                label=each.label,
                met_s=self._met_s.get(index),
                evidence=verdicts[index].evidence if index in verdicts else (),
            )
            for index, each in enumerate(self._subgoals)
            if each.claim
        )

    def shortfall(self, when: str) -> Error:
        """The error that names the first subgoal which is not met."""
        index = min(self._open)
        verdict = self._verdicts.get(index)
        stale = verdict and verdict.truth == "true" and index in self._awaiting_s
        cause = f"{self._subgoals[index].label}: not met {when}: "
        cause += "it held already, and was not done anew" if stale else str(verdict or "never judged")
        return Error(code=Code.GOAL_NOT_REACHED, message=cause, details={"step": self._subgoals[index].label})

    def _note_handling(self) -> None:
        """Notes grasps and releases by the squeeze of the jaws, since no instruction announces them."""
        world = self._world
        for name in self._handled:
            if any(squeeze_n(world, name, hand) > SQUEEZED_N for hand in world.assembly.limbs):
                left = world.memory.last_released(name)
                if left is None or world.time_s - left.time_s > LOST_AFTER_S:
                    world.memory.note_grasped(name, world.moment)
                world.memory.note_released(name, world.moment)

    def _bind(self, met: Subgoal) -> None:
        if isinstance(claim := met.claim, Grasped) and claim.resource and claim.resource.variable:
            hands = self.resources(claim.resource)
            self._hands[claim.resource.variable] = max(hands, key=partial(squeeze_n, self._world, claim.object.id))

    def _admit(self) -> None:
        for index, each in list(self._waiting.items()):
            if all(earlier in self._met_s for earlier in each.after):
                self._open[index] = TemporalPredicate(each.claim, self._evaluator) if each.claim else None
                del self._waiting[index]
                if each.anew:
                    self._awaiting_s[index] = self._world.time_s
                    for claim in self._wiped.get(index, ()):
                        self._world.wipes.pop(claim.entity.id, None)

    def resources(self, selector: ResourceSelector) -> list[str]:
        """The resources that a predicate's selector may mean: any hand, unless it is named or has been told apart."""
        robot = self._world.assembly.robot
        if hand := self._hands.get(selector.variable) or robot.hands.get(selector.id or ""):
            return [hand]
        return [robot.base] if robot.base and selector.role == "mobile_base" else list(robot.manipulators)

    def poses_at(self, node: str) -> Mapping[str, Transform] | None:
        """The poses at the time at which a subgoal was met."""
        return self._poses.get(node)

    def count_events(self, predicate: EventSeen) -> int:
        """Zero, since a rollout has no events."""
        return 0
