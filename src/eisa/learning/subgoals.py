"""A task's subgoals, apart from how its steps reach them, so that they can judge any learned policy.

Those about one entity must be met in the program's order, and the others in any.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from eisa.compiler.final_check import closing_claims
from eisa.compiler.steps import FINAL_CHECK, FINAL_HOLD, ProgramStep
from eisa.executor.safety.path_constraints import arrival_tolerance
from eisa.geometry.frames import BASE
from eisa.isa.base import Model
from eisa.isa.errors import InputError
from eisa.isa.goals import PoseGoal
from eisa.isa.parameters import Carry, Exert, Grasp, Navigate, Release, Wait
from eisa.isa.predicates import AllOf, Grasped, Landed, Lifted, Not, PoseIn, Predicate, Relation
from eisa.isa.quantities import Duration
from eisa.isa.references import MOBILE_BASE, THE_BASE, EntityRef, ResourceSelector

START = "start"
GATES = ("post_policy", "validator")


class Subgoal(Model):
    """A claim that counts once those that it comes `after` are met. With no `claim` it only notes where things are.

    One that is to be met `anew` counts only after it has been false for a while, so that something was done for it.
    """

    name: str
    label: str
    claim: Predicate | None = None
    after: tuple[int, ...] = ()
    anew: bool = False


def subgoals_of(
    steps: Sequence[ProgramStep], *, closed: bool, means: Collection[int] = (), held: Collection[str] = ()
) -> tuple[Subgoal, ...]:
    """The subgoals of a task's steps. The last comes after all the others, and must still hold at the end.

    Steps that are not `closed` lack the closing claims, which are then added. The calls that are only `means` to
    the goals give no subgoal. To pick up one of the objects that are to be `held` is a subgoal if it ends a segment.
    """
    builder = _Builder(means)
    final = list[Predicate]()
    for _, group in groupby(steps, lambda step: step.annotations.segment):
        final = builder.add_segment(segment := list(group))
        builder.add_lifts(step for step in segment if step.moved in held)
    builder.add_lifts(steps)
    if not any(subgoal.claim for subgoal in builder.found):
        final += builder.add_arrivals(steps)
    if not (means or any(subgoal.claim for subgoal in builder.found)):
        raise InputError("the task states no goal to judge it by; give it a validator, or a contract's `success`")
    # In a graph that was written by hand, a last effect check may stand for the final one.
    if steps[-1].annotations.role in ("final_check", "effect_check") and (claim := _claim(steps[-1])):
        final.append(claim)
    if not closed:
        final += closing_claims(steps)
    last = AllOf(of=tuple(map(_at_once, final)), hold_for=FINAL_HOLD)
    everything = tuple(range(len(builder.found)))
    return (*builder.found, Subgoal(name=FINAL_CHECK, label="final check", claim=last, after=everything))


class _Builder:
    def __init__(self, means: Collection[int]) -> None:
        self._means = means
        self.found = list[Subgoal]()
        self._latest = dict[str, int]()  # the index of each entity's last subgoal

    def add_segment(self, segment: Sequence[ProgramStep]) -> list[Predicate]:
        """Adds a segment's subgoals, and returns what must hold at its end. A grasp on the way is no goal."""
        gates = [step for step in segment if step.annotations.role in GATES]
        demands = list(filter(None, map(_claim, gates)))
        located = {_subject(pose) for demand in demands for pose in demand.find(PoseIn)}
        checked = {step.annotations.call for step in segment if step.annotations.role == "effect_check"} - {None}
        lasting = dict[str, Predicate]()
        moved = set[str]()
        for step, following in zip(segment, [*segment[1:], None], strict=True):
            if step.annotations.call in self._means:
                continue
            role = step.annotations.role
            release = following.parameters if following and isinstance(following.parameters, Release) else None
            match step.parameters:
                case _ if role == "baseline":
                    self._add(step, [])
                case Grasp(object=entity):
                    lasting.pop(entity.id, None)
                    moved.add(entity.id)
                case Exert(effect_goal=goal) if step.annotations.call not in checked:  # a button springs back
                    self._add(step, [goal], anew=any(subgoal.claim == goal for subgoal in self.found))
                case Carry(object=entity, goal=PoseGoal(pose=pose)) if entity.id not in located:
                    if not (release and release.must_land):
                        let_go = [Not(of=Grasped(object=entity))] if release else []
                        self._add(step, [PoseIn(subject=entity, pose=pose), *let_go], anew=True)
                        moved.discard(entity.id)
            if (claim := step.success) and (
                role is None or (role == "effect_check" and not isinstance(claim, Grasped))
            ):
                self._add_effect(step, claim, _subject(claim) in moved)
                moved.discard(_subject(claim))
                if _subject(claim) != MOBILE_BASE:  # which later calls move as they need
                    lasting[_subject(claim)] = _at_once(claim)
        if gates:
            labels = dict.fromkeys(str(gate.annotations.label) for gate in gates)
            self._add(gates[-1], [*lasting.values(), *demands], ", ".join(labels))
        return [*lasting.values(), *demands]

    def add_lifts(self, steps: Iterable[ProgramStep]) -> None:
        """Adds a lift, from where it last was, for each object that these steps pick up and never put anywhere."""
        handled = {step.parameters.object: step for step in steps if isinstance(step.parameters, Carry | Release)}
        for entity, step in handled.items():
            goal = getattr(step.parameters, "goal", None)
            is_new = all(subgoal.name != step.name for subgoal in self.found)
            if is_new and goal and getattr(goal, "relation", None) == "lifted" and goal.distance:
                since = self.found[self._latest[entity.id]].name if entity.id in self._latest else START
                self._add(step, [Lifted(entity=entity, height=goal.distance, since=since), Grasped(object=entity)])

    def add_arrivals(self, steps: Iterable[ProgramStep]) -> list[Predicate]:
        """Adds each pose that a base is sent to, for a task that asks nothing else. Returns the last, if any."""
        claims = list[Predicate]()
        for step in steps:
            if isinstance(going := step.parameters, Navigate) and isinstance(going.goal, PoseGoal):
                if going.goal.pose.frame == BASE:  # it counts from a pose that only an executor knows
                    raise InputError(f"no policy can be judged by a goal in the frame {BASE}; give it in the world's")
                pose = going.goal.pose.model_copy(update={"tolerance": arrival_tolerance(going)})
                claims = [PoseIn(subject=THE_BASE, pose=pose)]
                self._add(step, claims)
        return claims

    def _add_effect(self, step: ProgramStep, claim: Predicate, was_moved: bool) -> None:
        for negation in claim.find(Not):
            if isinstance(negation.of, Grasped) and negation.of.resource:  # so that "the other hand" has a meaning
                self._add(step, [negation.of], f"{step.annotations.label}: in the first hand")
        self._add(step, [claim], anew=was_moved and (isinstance(claim, Relation) or any(claim.find(Landed))))

    def _add(self, step: ProgramStep, claims: Sequence[Predicate], label: str = "", *, anew: bool = False) -> None:
        subjects = [_subject(claim) for claim in claims]
        latest = self._latest
        after = sorted({latest[name] for name in subjects if name in latest}) if claims else range(len(self.found))
        claim = AllOf(of=tuple(claims)) if len(claims) > 1 else next(iter(claims), None)
        latest.update(dict.fromkeys(subjects, len(self.found)))
        label = label or str(step.annotations.label)
        self.found.append(Subgoal(name=step.name, label=label, claim=claim, after=tuple(after), anew=anew))


def _claim(step: ProgramStep) -> Predicate | None:
    return step.parameters.until if isinstance(step.parameters, Wait) else step.success


def _at_once(claim: Predicate) -> Predicate:
    return claim.model_copy(update={"hold_for": Duration(0)})


def _subject(claim: Predicate) -> str:
    if isinstance(subject := getattr(claim, "subject", None), ResourceSelector) and subject.role == MOBILE_BASE:
        return MOBILE_BASE
    return next((entity.id for entity in claim.find(EntityRef)), "")
