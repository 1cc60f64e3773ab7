"""Answers a refusal with a regrasp, another method or a cleared way, and a failure with a survey and a recovery."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple
from uuid import uuid4

from eisa.compiler.graph import Compilation, Compiler
from eisa.compiler.regrasp import possible_regrasps
from eisa.compiler.replan.progress import Activity, Progress
from eisa.compiler.replan.source import Admission, GraphSource, Submit
from eisa.compiler.start_state import BEGINNING, Recovery, StartState
from eisa.compiler.steps import ProgramStep, check
from eisa.compiler.validators import settle
from eisa.isa.control import WorldView
from eisa.isa.errors import Code, Error
from eisa.isa.events import Result, State
from eisa.isa.goals import RelationGoal
from eisa.isa.graph import ActionGraph, Edge
from eisa.isa.rejection import Rejection

MAX_REGRASPS = 8  # in one graph; each costs at least one more admission
REGRASP_NAMES = {"relay": "a relay between the arms", "same_hand": "a regrasp", "hand_over": "a hand-over"}
RECOVERABLE = {  # by the role of the step that failed
    "action": ("EXECUTION", "PLANNING", "PERCEPTION", "PRECONDITION", "REFERENCE", "TIMEOUT"),
    "effect_check": ("EXECUTION",),
    "validator": ("EXECUTION",),
    "final_check": ("EXECUTION",),
}
UNRECOVERABLE = (
    Code.JAMMED,
    Code.DECOUPLED,
    Code.SPILLED,
    Code.SIDE_EFFECT,
    Code.NOT_AT_REST,
    Code.TRACKING,
    Code.FAILURE_PREDICATE,
)
BEYOND_METHODS = (Code.TOO_WEAK, Code.START_IN_COLLISION)
MAX_CLEARINGS = 10  # for one call; each costs an admission, with more things moved out of the way or moved elsewhere
LOOK_WITHIN_S = 0.5


class _Option(NamedTuple):
    """An answer to a refusal: the call that it changes, its name for people, and the start to compile from."""

    call: int
    words: str
    start: StartState


class Replanner(GraphSource):
    """The graphs of one run of a program. Each is compiled from the program and a `StartState`.

    Given the `world` at the start, it clears the way for the first graph too, and not only for those of recoveries.
    """

    def __init__(self, compiler: Compiler, start: StartState = BEGINNING, world: WorldView | None = None) -> None:
        self._compiler = compiler
        self._first = compiler.compile(start)
        self._adopt(start, self._first)
        self._attempts = Counter[object]()  # by call, or else by step
        self._surveyed: tuple[Recovery, ProgramStep] | None = None
        self._world = world  # in which the graph starts
        self._displaced = set[str]()  # as the last survey found

    @cached_property
    def _progress(self) -> Progress:
        return Progress(self._first)

    def _adopt(self, start: StartState, compilation: Compilation) -> None:
        self._start = start
        self.compilation = compilation
        self.graph = compilation.graph

    def blamed_call(self, error: Error) -> int | None:
        """The index of the call at which the graph was refused, or failed."""
        step = _blamed(error, self.compilation)
        return step.annotations.call if step else None

    def admit(self, submit: Submit) -> Admission:
        error = self._clear_the_way(submit, submit(self.graph))
        while error and (options := self._regrasps_for(error) or self._methods_for(error)):
            if len(options[0].start.regrasps) > MAX_REGRASPS:
                limit = f"a program has at most {MAX_REGRASPS} regrasps and relays between the arms, so split it"
                return Admission(self, _remarked(error, limit))
            for index, words, start in options:
                candidate = self._compiler.compile(start)
                refusal = submit(candidate.graph)
                if refusal and not ((step := _blamed(refusal, candidate)) and (step.annotations.call or 0) > index):
                    why = "it is refused alike" if refusal.message in error.message else refusal.message
                    error = _remarked(error, f"{words} does not help: {why}")
                    if start.methods != self._start.methods and not self._depends_on_method(refusal):
                        return Admission(self, error)
                    continue
                if start.methods != self._start.methods:  # which have steps of their own, for a recovery to go by
                    self._first = candidate
                self._adopt(start, candidate)
                error = self._clear_the_way(submit, refusal)
                break
            else:
                break
        return Admission(self, error)

    def _clear_the_way(self, submit: Submit, error: Error | None) -> Error | None:
        """Has what is in a refused graph's way moved first, if the program allows that. Gives the refusal that is left.

        A graph with more obstacles is adopted once it gets past the call that was refused.
        """
        context = self.compilation.context
        if not error or not self._world:
            return error
        if not context.setup.program.cfg.may_set_aside:
            return error if self._start.recovery else _with_obstructions(error)
        from eisa.compiler.replan.obstacles import Clearing  # it needs scipy, which checking a program does without

        clearing = Clearing(context, self._world, self._start.obstacles)
        candidate = self.compilation
        latest = error
        tries = 0
        while tries < MAX_CLEARINGS and (step := _blamed(latest, candidate)) and clearing.learn(latest, step):
            tries += 1
            start = replace(self._start, obstacles=tuple(clearing.obstacles))
            if recovery := start.recovery:
                recovery = self._progress.recovery(recovery, self._displaced, self._world, clearing.surface_for_loads())
                start = replace(start, recovery=recovery)
            candidate = self._compiler.compile(start)
            if not (refusal := submit(candidate.graph)):
                self._adopt(start, candidate)
                return None
            latest = refusal
            if (step := _blamed(latest, candidate)) and (step.annotations.call or 0) > (self.blamed_call(error) or 0):
                self._adopt(start, candidate)
                error = latest
                tries = 0
        return error

    def _regrasps_for(self, error: Error) -> list[_Option]:
        """The regrasps that may answer a refusal."""
        context = self.compilation.context
        index = self.blamed_call(error)
        transfer = None if index is None else context.transfers.get(index)
        if not error.matches("PLANNING") or not transfer or not (place := transfer.place) or transfer.regrasp:
            return []
        if (recovery := self._start.recovery) and f"call{place.index}.carry" not in recovery.remaining:
            return []
        # Before a turn, a pick tries only the grasps that suit the turn too, and those may all be out of reach.
        turns = isinstance(transfer.goal, RelationGoal) and transfer.goal.is_oriented
        needs_new_grasp = Rejection.of(error).regrasp or (turns and index == transfer.pick.index)
        helps = {
            "relay": index == place.index,
            "same_hand": needs_new_grasp,
            "hand_over": needs_new_grasp or (index == place.index and error.code == Code.OUT_OF_REACH),
        }
        start = self._start
        return [
            _Option(place.index, REGRASP_NAMES[kind], replace(start, regrasps={**start.regrasps, place.index: kind}))
            for kind in possible_regrasps(place, context)
            if helps[kind]
        ]

    def _methods_for(self, error: Error) -> list[_Option]:
        """The other methods of working a mechanism that may answer a refusal. A recovery keeps to those chosen."""
        start = self._start
        index = self.blamed_call(error)
        if index is None or index in start.methods or start.recovery:
            return []
        is_latched = Rejection.of(error).latch is not None
        if not is_latched and not self._depends_on_method(error):
            return []
        return [
            _Option(index, str(method), replace(start, methods={**start.methods, index: method}))
            for method in self.compilation.context.other_methods.get(index, ())
            if method.unlatches == is_latched
        ]

    def _depends_on_method(self, error: Error) -> bool:
        """Whether it is the robot that cannot do it. No method helps where one thing would run into another."""
        pair = Rejection.of(error).pair
        is_blocked = bool(pair) and all(name in self._compiler.manifest.by_id for name in pair)
        return error.matches("PLANNING") and not error.matches(*BEYOND_METHODS) and not is_blocked

    def survey(self, results: Mapping[str, Result], cause: Error, world: Callable[[], WorldView]) -> ActionGraph | None:
        failed = _blamed(cause, self.compilation)
        if not failed or not self._first.context.setup.verified:
            return None
        own = failed.annotations
        progress = self._progress
        progress.note({step.annotations.origin or step.name: results[step.name] for step in self.compilation.steps})
        activities = progress.latest()
        key = (own.origin or failed.name) if own.call is None else own.call
        if not cause.matches(*RECOVERABLE.get(own.role or "", ())) or cause.matches(*UNRECOVERABLE):
            return None
        if self._attempts[key] >= self._first.context.setup.max_recoveries or progress.is_pouring():
            return None
        if not activities and own.role != "action":
            return None
        self._attempts[key] += 1
        first_plan_id = self._start.recovery.first_plan_id if self._start.recovery else self.graph.plan_id
        clearing = (*(self._start.recovery.clearing if self._start.recovery else ()), *self._clearing_steps(results))
        failed_id = results[failed.name].instruction_id
        recovery = Recovery(self._attempts.total(), failed_id, first_plan_id, clearing=clearing)
        self._surveyed = recovery, failed
        steps = [settle("settle", "wait for things to settle", "survey", (each.object for each in activities))]
        steps += [
            check(_look(activity), f"look for {activity.object}", "survey", expected, LOOK_WITHIN_S)
            for activity in activities
            if (expected := progress.expected(activity)) and progress.has_ended(activity)
        ]
        wait, *looks = nodes = tuple(recovery.node(recovery.placed(step.placed(step.name))) for step in steps)
        edges = tuple(Edge(type="AFTER_TERMINAL", sources=(wait.name,), target=look.name) for look in looks)
        parts = {"nodes": nodes, "edges": edges, "world_revision": world().snapshot.revision, "on_failure": "continue"}
        return self.graph.model_copy(update={"plan_id": uuid4(), **parts})

    def _clearing_steps(self, results: Mapping[str, Result]) -> Iterator[ProgramStep]:
        """The steps of this graph that have moved its obstacles, or have begun to."""
        begun = (step for step in self.compilation.steps if results[step.name].state is not State.CANCELLED)
        return (step for step in begun if any(obstacle.owns(step) for obstacle in self._start.obstacles))

    def resume(self, results: Mapping[str, Result], world: WorldView) -> bool:
        assert self._surveyed
        recovery, failed = self._surveyed
        progress = self._progress
        looks = {
            activity.object: results.get(recovery.prefix + _look(activity))
            for activity in progress.latest()
            if progress.expected(activity)
        }
        if failed.annotations.role == "validator" and not any(look and look.error for look in looks.values()):
            return False  # a validator judges the outcome, so it is tried again only if an effect has come undone
        held = {entity: hand for hand, entity in world.snapshot.held.items()}
        if len(held) < len(world.snapshot.held):
            return False  # two hands have hold of one object
        displaced = {name for name, look in looks.items() if not look or look.state is not State.SUCCEEDED}
        self._displaced = displaced
        self._world = world
        recovery = progress.recovery(recovery, displaced, world)
        in_hand = tuple(obstacle for obstacle in self._start.obstacles if obstacle.name in held)
        start = StartState(
            world.snapshot.revision, held, recovery=recovery, obstacles=in_hand, methods=self._start.methods
        )
        self._adopt(start, self._compiler.compile(start))
        return True


def _blamed(error: Error, compilation: Compilation) -> ProgramStep | None:
    node_id = Rejection.of(error).node_id
    return next((step for step in compilation.steps if step.name == node_id), None)


def _remarked(error: Error, remark: str) -> Error:
    return error.model_copy(update={"message": f"{error.message}; {remark}"})


def _with_obstructions(error: Error) -> Error:
    """The refusal of a program that may move nothing else, with the remedy if loose things are in the way."""
    rejection = Rejection.of(error)
    if not (names := next(filter(None, rejection.obstructions.get(rejection.entity or "", ())), None)):
        return error
    return _remarked(error, f"move {' and '.join(map(repr, names))} first, or give the program may_set_aside: true")


def _look(activity: Activity) -> str:
    return f"look{activity.taking[0]}"
