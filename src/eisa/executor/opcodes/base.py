"""What an opcode must supply, and the closed loop that all those that move an arm share."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar, cast

from eisa.executor.frames import Frames
from eisa.executor.manoeuvre import Manoeuvre, Move, moves_of, perform
from eisa.executor.run import Behaviour, Run
from eisa.isa.base import Model
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind
from eisa.isa.instruction import Instruction
from eisa.isa.references import ResourceSelector
from eisa.isa.world import Manifest
from eisa.motion.situation import Load
from eisa.motion.stance import Stance

P = TypeVar("P", bound=Model)
SETTLE_S = 0.5  # for a motion's own goal to show, once the arm has stopped


class Operation(ABC, Generic[P]):
    """One instruction's meaning. `choices` lists the supported values of each negotiated parameter."""

    choices: ClassVar[dict[str, tuple[str, ...]]] = {}

    def __init__(self, instruction: Instruction) -> None:
        self.instruction, self.parameters = instruction, cast(P, instruction.parameters)

    def check(self, manifest: Manifest) -> None:
        """Raises on what the schema admits but this executor cannot do."""

    @abstractmethod
    def run(self, run: Run) -> Behaviour[None]:
        """Returns once its own goal is verified, and otherwise raises `Failure`."""


class Motion(Operation[P]):
    """Plans, moves and verifies, and after one of the `recoverable` failures does so again, as often as allowed."""

    recoverable: ClassVar[tuple[str, ...]] = (Code.GOAL_NOT_REACHED,)

    @property
    @abstractmethod
    def agent(self) -> ResourceSelector | str:
        """Which arm: one that fits a selector, or the one that holds this entity."""

    @abstractmethod
    def plan(self, stance: Stance) -> Manoeuvre:
        """Touches nothing live, so admission can rehearse it."""

    def run(self, run: Run) -> Behaviour[None]:
        while True:
            try:
                yield from self.attempt(run)
                return
            except Failure as failure:
                spent = run.recovery_attempts >= self.instruction.contract.policy.max_recovery_attempts
                if spent or failure.error.code not in self.recoverable:
                    raise
                cause = failure.error
            yield from run.brake()
            run.pilot.drop()
            run.recovery_attempts += 1
            run.emit(EventKind.RECOVERY_ATTEMPTED, evidence=tuple(run.evidence), cause=cause.to_wire())
            run.evidence.clear()

    def attempt(self, run: Run) -> Behaviour[None]:
        manoeuvre = yield from self.move(run)
        if not self.instruction.projected:
            yield from run.require(manoeuvre.goal, SETTLE_S)

    def move(self, run: Run) -> Behaviour[Manoeuvre]:
        def planned(stance: Stance) -> tuple[Manoeuvre, list[Move]]:
            manoeuvre = self.plan(stance)
            return manoeuvre, moves_of(self.instruction, stance, manoeuvre, run.world.info.period_s)

        manoeuvre, moves = yield from run.think(planned)
        if aim := manoeuvre.after.situation.aims.get(run.resource):
            run.world.aims[run.resource] = aim
        yield from perform(run, moves, manoeuvre.goal)
        return manoeuvre


def frames_of(stance: Stance) -> Frames:
    return Frames(stance.situation.poses, stance.cell.assembly.mount)


def own(stance: Stance) -> ResourceSelector:
    """Selects the arm that is bound."""
    return ResourceSelector(role="end_effector", id=stance.resource)


def held_load(stance: Stance, entity: str) -> Load:
    if stance.load is None or stance.load.entity != entity:
        raise not_held(entity)
    return stance.load


def not_held(entity: str) -> Failure:
    return Failure(Code.UNSATISFIED, f"grasped({entity}) is false: no hand holds it", claims=[f"grasped({entity})"])


def check_empty(stance: Stance, entity: str) -> None:
    if stance.load:
        cause = f"{entity!r} cannot be taken: the hand already holds {stance.load.entity!r}"
        raise Failure(Code.UNSATISFIED, cause, entity=entity, held=stance.load.entity)


def check_movable(manifest: Manifest, entity: str) -> None:
    if manifest.by_id[entity].mobility != "movable" or not manifest.by_id[entity].shapes:
        raise Failure(Code.PARAMETER, f"{entity!r} is no loose, solid object, so it cannot be taken", entity=entity)
