"""The one search that plans all manipulation: depth first over stages, with conflict-directed backjumping.

Arm, base pose, grasp, placement and IK solution are its choices. When a stage has no solution, the search jumps back to
the latest choice that the stage depends on. Free-space paths are planned last. The budget is a count and not a time, so
a result never depends on the machine's load.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.rejected_pose import Entry, entry_of, recording, with_pose
from eisa.planning.stage import ARM, BASE, Choice, Fallback, Rejection, Solution, Solutions, Stage

BUDGET = 8000  # in IK queries, since the search last came further than before
MAX_REJECTIONS = 15_000  # in that time too, however cheap
PATH_COST = 750  # of a path search that fails
MAX_FALLBACKS = 12  # second-best branches that are kept for one choice; most have had no IK, and may be out of reach
HORIZON = 200  # frames; older choices are final, so that memory does not grow with the task
PATIENCE_SHARE = 0.25  # the most that one candidate is charged, so that a few always get their turn
# Only another arm could avoid these.
INTRINSIC = (Code.TOO_WIDE, Code.TOO_HEAVY, Code.TOO_WEAK, Code.UNSTABLE, "UNSUPPORTED", "PRECONDITION", "INVALID")
GAVE_UP = " (the search gave up with candidates left)"


class NoSolution(Failure):
    """The rejection that got furthest. `index` is that of its stage, among those that the search was given."""

    def __init__(self, index: int, failure: Failure, stage: Stage, *, gave_up: bool) -> None:
        error = failure.error
        details = {**error.details, "stage": type(stage).__name__, "gave_up": gave_up}
        if isinstance(pair := details.get("pair"), list):
            details["blocker"] = pair[1]
        unproven = gave_up and error.code != Code.SEARCH_EXHAUSTED
        super().__init__(error.code, error.message + (GAVE_UP if unproven else ""), **details)
        self.index = index


class _Rejected(NamedTuple):
    """A rejection, with how far its branch had come and the frame's place in the search."""

    progress: tuple[int, int]
    rejection: Rejection
    stage: Stage
    start: GroupState
    position: int
    candidate: Entry | None
    chooser: "_Frame"  # the latest that chooses a grasp, or else its own


@dataclass(eq=False)
class _Frame:
    """A stage under way. `pending` are the sub-stages still to come before the stage at `position` is done."""

    stage: Stage
    start: GroupState
    position: int
    pending: tuple[Stage, ...]
    penalty: float
    items: Solutions | None
    solution: Solution | None = None
    feedback: Rejection | Fallback | None = None
    conflicts: set[Choice] = field(default_factory=set)  # on which its solutions failed later
    own: Rejection | None = None  # the furthest of its own rejections
    deferred: list[tuple[Solution | None, list["_Frame"]]] = field(default_factory=list)  # each with its branch
    resumed: int = 0
    count: int = 0  # of its solutions
    cost: float = 0
    path_failures: int = 0
    spent_before: float = 0  # the search's total as its latest solution was yielded
    committed: bool = False

    @property
    def has_had_its_share(self) -> bool:
        stage = self.stage
        return (
            self.count >= stage.max_solutions
            or self.cost >= stage.patience
            or self.path_failures >= stage.max_path_failures
        )

    def decides(self, choices: Collection[Choice]) -> bool:
        return self.solution is not None and any(choice in choices for choice in self.solution.choices)


def search(
    stages: Sequence[Stage], start: GroupState, commits: Collection[int] = (), connected: int | None = None
) -> list[list[Solution]]:
    """The solutions of each stage and of its sub-stages, in order. Raises `NoSolution`.

    Transits are planned at the end, and before each stage whose index is in `commits`. With `connected`, only those of
    that many first stages are.
    """
    connected = len(stages) if connected is None else connected
    try:
        with recording():
            return _Search(stages, commits, connected).run(start) if stages else []
    finally:
        start.cache.clear()


class _Search:
    def __init__(self, stages: Sequence[Stage], commits: Collection[int], connected: int) -> None:
        self._stages = stages
        self._commits = {*commits, len(stages)}
        self._connected = connected
        self._stack: list[_Frame] = []
        self._furthest: _Rejected | None = None
        self._depth = 0  # the greatest so far
        self._spent = 0.0
        self._spent_at_progress = 0.0
        self._rejections = 0  # since then
        self._gave_up = False

    def run(self, start: GroupState) -> list[list[Solution]]:
        self._push(self._stages[0], start, 0, (), 0)
        while True:
            frame = self._stack[-1]
            item = self._next(frame)
            if isinstance(item, Solution):
                if self._extend(frame, item):
                    break
            elif isinstance(item, Rejection):
                self._reject(frame, item, len(self._stack))
            elif isinstance(item, Fallback):
                self._defer(frame, item)
            else:
                self._leave(frame)
        solutions: list[list[Solution]] = [[] for _ in self._stages]
        for frame in self._stack:
            assert frame.solution
            solutions[frame.position].append(frame.solution)
        return solutions

    def _push(self, stage: Stage, start: GroupState, position: int, pending: tuple[Stage, ...], penalty: float) -> None:
        self._stack.append(_Frame(stage, start, position, pending, penalty, _guarded(stage, start)))
        if len(self._stack) > self._depth:
            self._depth = len(self._stack)
            self._spent_at_progress = self._spent
            self._rejections = 0
            self._furthest = None
            self._gave_up = False
        if len(self._stack) > HORIZON:
            old = self._stack[-HORIZON - 1]
            old.items = None
            old.deferred = []
            old.stage = self._stages[old.position]
            old.pending = ()
            old.solution = old.solution and replace(old.solution, then=())

    def _next(self, frame: _Frame) -> Solution | Rejection | Fallback | None:
        """The frame's next item, or None if it has no more or has had its share."""
        if frame.items is None:
            return None
        if frame.has_had_its_share:
            self._gave_up = True
            frame.items = None
            return None
        feedback = frame.feedback
        frame.feedback = None
        try:
            return frame.items.send(feedback)
        except StopIteration:
            frame.items = None
            return None

    def _extend(self, frame: _Frame, solution: Solution) -> bool:
        """Goes on from a solution to the next stage. Whether that was the last."""
        frame.solution = solution
        frame.count += 1
        frame.spent_before = self._spent
        if pending := (*solution.then, *frame.pending):
            self._push(pending[0], solution.after, frame.position, pending[1:], frame.penalty)
            return False
        position = frame.position + 1
        commits = position in self._commits
        if commits and not self._connect():
            return False
        if position < len(self._stages):
            penalty = 0 if commits and not solution.after.state.loads else frame.penalty
            self._push(self._stages[position], solution.after, position, (), penalty)
        return position == len(self._stages)

    def _connect(self) -> bool:
        """Plans the transits that are due. If one has no path, the search goes back to its stage."""
        stack = self._stack
        first = len(stack)
        while first and not stack[first - 1].committed:
            first -= 1
        if first and (revised := stack[first - 1].solution) and revised.transit:  # chosen anew for a later step
            first -= 1
        for depth, frame in enumerate(stack[first:], first):
            assert frame.solution
            if frame.position >= self._connected:
                break
            try:
                frame.solution = frame.solution.connected()
            except Failure as failure:
                frame.feedback = Rejection(failure, cost=PATH_COST, depends=frozenset(frame.solution.choices))
                self._gave_up |= failure.error.code == Code.SEARCH_EXHAUSTED
                self._reject(frame, frame.feedback._replace(depends=None), len(stack) + 1)
                del stack[depth + 1 :]
                for earlier in stack[first:]:
                    earlier.path_failures += 1
                return False
        for frame in stack[first:]:
            frame.committed = True
        return True

    def _reject(self, frame: _Frame, rejection: Rejection, depth: int) -> None:
        if frame.own is None or rejection.rank > frame.own.rank:
            frame.own = rejection
        progress = (depth, rejection.rank)
        if self._furthest is None or progress > self._furthest.progress:
            candidate = entry_of(rejection.failure)
            chooser = next((each for each in reversed(self._stack) if each.stage.chooses_grasp), frame)
            self._furthest = _Rejected(
                progress, rejection, frame.stage, frame.start, frame.position, candidate, chooser
            )
        self._spent += rejection.cost
        frame.cost += min(rejection.cost, frame.stage.patience * PATIENCE_SHARE)
        self._rejections += 1
        if self._spent - self._spent_at_progress >= BUDGET or self._rejections >= MAX_REJECTIONS:
            self._gave_up = True
            raise self._refusal()

    def _defer(self, frame: _Frame, fallback: Fallback) -> None:
        """Sets this branch aside, if the latest grasp or base pose is still open."""
        depth = self._open_choice(frame.start)
        if depth is None:
            return
        try:
            penalty = fallback.penalty() if callable(fallback.penalty) else fallback.penalty
        except Failure as failure:
            frame.items = None
            self._reject(frame, Rejection(failure), len(self._stack))
            return
        if penalty <= frame.penalty:
            return
        frame.penalty = penalty
        culprit = self._stack[depth]
        culprit.cost += fallback.cost
        culprit.deferred.append((culprit.solution, self._stack[depth + 1 :]))
        culprit.deferred.sort(key=lambda entry: entry[1][-1].penalty)
        del culprit.deferred[MAX_FALLBACKS:]
        self._return_to(depth, Fallback(penalty))

    def _open_choice(self, group: GroupState) -> int | None:
        choices = (BASE, *(Choice("grasp", hand) for hand in (*group.state.loads, *group.state.grasp_targets)))
        for depth in reversed(range(len(self._stack) - 1)):
            frame = self._stack[depth]
            if frame.committed:
                break
            if frame.decides(choices):
                return depth
        return None

    def _leave(self, frame: _Frame) -> None:
        """Resumes the frame's best deferred branch, or else jumps back to the latest choice that could help it."""
        if frame.deferred and frame.resumed < 2 * MAX_FALLBACKS:
            frame.solution, branch = frame.deferred.pop(0)
            frame.resumed += 1
            self._stack += branch
            return
        if frame.own is None and frame.solution is None:
            failure = Failure(Code.SEARCH_EXHAUSTED, f"the stage {type(frame.stage).__name__} has no candidate")
            self._reject(frame, Rejection(failure), len(self._stack))
        conflicts = _conflicts(frame)
        for depth in reversed(range(max(0, len(self._stack) - HORIZON), len(self._stack) - 1)):
            if self._stack[depth].decides(conflicts):
                self._stack[depth].conflicts |= conflicts
                cause = frame.own if frame.solution is None else self._furthest and self._furthest.rejection
                self._return_to(depth, cause and cause._replace(depends=frozenset(conflicts)))
                return
        raise self._refusal()

    def _return_to(self, depth: int, feedback: Rejection | Fallback | None) -> None:
        frame = self._stack[depth]
        frame.feedback = feedback
        frame.cost += min(self._spent - frame.spent_before, frame.stage.patience * PATIENCE_SHARE)
        del self._stack[depth + 1 :]

    def _refusal(self) -> NoSolution:
        assert self._furthest
        _, rejection, stage, start, position, candidate, chooser = self._furthest
        failure = stage.explain(start, rejection.failure)
        if not failure.error.matches(*INTRINSIC):
            details = chooser.stage.grasp_details(chooser.start, start)
            failure = Failure(failure.error.code, str(failure), **{**details, **failure.error.details})
        failure = with_pose(failure, entry_of(failure) or candidate, start, self._stack[0].start)
        return NoSolution(position, failure, stage, gave_up=self._gave_up)


def _guarded(stage: Stage, start: GroupState) -> Solutions:
    """The stage's items, with a `Failure` that it raises as its last."""
    try:
        yield from stage.solutions(start)
    except Failure as failure:
        yield Rejection(failure)


def _conflicts(frame: _Frame) -> set[Choice]:
    """The earlier choices that could give a frame a solution that works."""
    own = frame.own
    if frame.solution:
        inherited = frame.conflicts - set(frame.solution.choices)
        # A step that is complete is tried another way for a later one's sake, but is no reason to go further back.
        return inherited if frame.committed else inherited | frame.stage.depends(frame.start)
    assert own
    if own.failure.error.matches(*INTRINSIC):
        return {ARM}
    pair = own.failure.error.details.get("pair")
    blockers = {str(name) for name in pair} - frame.start.carried if isinstance(pair, list) else set()
    depends = frame.stage.depends(frame.start) if own.depends is None else set(own.depends)
    return depends | {Choice("placement", name) for name in blockers}
