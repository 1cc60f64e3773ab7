"""The steps that move a mechanism's joint: by its handle or with the fingertips, in one leg or two, past latches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from eisa.compiler.calls.lowerer import Lowerer
from eisa.compiler.methods import Contact, Method
from eisa.compiler.place import clear_of
from eisa.compiler.steps import Step, length
from eisa.isa.articulation import JointRange
from eisa.isa.goals import RelationGoal
from eisa.isa.joints import UNLATCHED, Latch
from eisa.isa.parameters import Exert, Grasp, Reach, Release
from eisa.isa.predicates import Property
from eisa.isa.quantities import Force, Torque
from eisa.isa.references import EntityRef

BUDGET_N = 60.0
TORQUE_FACTOR = 3.0
LEAST_TORQUE_NM = 0.5  # an arm slows at half its budget, and must also overcome contacts
FIRST_LEG = 0.45  # the least share of the way that the first of two legs goes
FREED = {"slide": 0.02, "hinge": 0.4}  # the most that a latch goes on, once it is free
PUSHABLE = ("drawer", "slider", "door")  # fingertips would let a lid fall


def move_joint(
    lowerer: Lowerer[Any],
    label: str,
    travel: JointRange,
    goal: Property,
    *,
    opening: bool,
    max_force_n: float = BUDGET_N,
    max_torque_nm: float | None = None,
    approach_m: float | None = None,
    grasp: bool = True,
    any_method: bool = False,
    hold: bool = False,
) -> list[Step]:
    """The steps that move a joint to a goal by its handle, which is let go whatever happens unless it is to `hold`.

    Without a handle, or without `grasp`, the fingertips move it. With `any_method`, a refusal has the others tried.
    """
    motion = _JointMotion(lowerer, label, travel, max_force_n, max_torque_nm, approach_m)
    if opening and not motion.grip and travel.entity.kind not in PUSHABLE:
        cause = f"{travel.entity.id!r} has nothing to pull by: no bar, loop or knob stands proud of it"
        raise lowerer.error(None, f"{cause}; put 'handle' in the name of the geom that is to be grasped")
    others = list(motion.possible_legs()) if any_method else []
    if "GRASP" not in lowerer.context.setup.profile.operations and ("fingertips",) in others:
        others = [legs for legs in others if "handle" not in legs]
        grasp = False
    usual = Method(("handle",) if grasp and motion.grip else ("fingertips",))
    if usual.legs == ("fingertips",):  # then a grasp, which needs more room, is the last resort
        others.sort(key=lambda legs: "handle" in legs)
    legs = dict.fromkeys([usual.legs, *others])
    methods = [Method(each) for each in legs]
    if motion.may_unlatch:
        methods += [Method(each, unlatches=True) for each in legs if each[0] == "handle" or not motion.lever]
    context = lowerer.context
    context.other_methods[lowerer.call.index] = methods[1:]
    steps = list(motion.steps(context.methods.get(lowerer.call.index, usual), goal, opening))
    return [step for step in steps if not (hold and step.name in ("release", "withdraw"))]


@dataclass(frozen=True)
class _JointMotion:
    lowerer: Lowerer[Any]
    label: str
    travel: JointRange
    max_force_n: float
    max_torque_nm: float | None
    approach_m: float | None

    @property
    def lever(self) -> Latch | None:
        """The latch that rides on the part, and by which it is moved: it springs back, or is all that it has."""
        manifest = self.lowerer.context.names.manifest
        for latch in self.travel.joint.latches:
            serves = latch.returns_to is not None or not self.travel.entity.handle
            if (
                serves
                and manifest.by_id[latch.entity].handle
                and latch.entity in manifest.subtree(self.travel.entity.id)
            ):
                return latch
        return None

    @property
    def grip(self) -> EntityRef | None:
        """What the hand takes to move the part."""
        if self.travel.entity.handle:
            return self.travel.target
        return EntityRef(id=self.lever.entity) if self.lever else None

    @property
    def may_unlatch(self) -> bool:
        """Whether there are latches, one hand can free them all, and the program lets each be moved."""
        context = self.lowerer.context
        cfg = context.setup.program.cfg
        spared = {*context.names.with_parts(cfg.protected, "protected"), *context.names.ids(cfg.unmoved, "unmoved")}
        latches = self.travel.joint.latches
        springs_back = any(latch.returns_to is not None for latch in latches if self.is_apart(latch))
        return bool(latches) and not springs_back and spared.isdisjoint(latch.entity for latch in latches)

    def is_apart(self, latch: Latch) -> bool:
        """Whether the hand must let go of this latch to move the part."""
        return latch != self.lever

    def possible_legs(self) -> Iterator[tuple[Contact, ...]]:
        """The likeliest first. What coasts would not stay where the fingertips leave it."""
        kind = self.travel.entity.kind
        pushes = kind in PUSHABLE and not self.travel.joint.coasts
        if self.grip:
            yield ("handle",)
        if pushes:
            yield ("fingertips",)
        if self.grip and kind != "lid":
            yield "handle", "handle"
        if pushes and self.grip:
            yield "handle", "fingertips"
        if pushes:
            yield "fingertips", "fingertips"

    def steps(self, method: Method, goal: Property, opening: bool) -> Iterator[Step]:
        lever = self.lever if method.unlatches else None
        for index, latch in enumerate(filter(self.is_apart, self.travel.joint.latches) if method.unlatches else ()):
            yield from _named(f"latch{index}", self._free(latch))
        *earlier, last = method.legs
        for contact in earlier:
            yield from _named(
                "first", self._leg(contact, self._part_way(goal, opening), opening, lever if opening else None)
            )
            lever = None if opening else lever
        yield from self._leg(last, goal, opening, lever)

    def _leg(self, contact: Contact, goal: Property, opening: bool, lever: Latch | None = None) -> list[Step]:
        work = self._exert(goal, opening, contact)
        if contact == "fingertips":
            return self.lowerer.touch(self.label, work, self.approach_m)
        works = {"exert": work}
        if lever:
            latch = self._of(lever)
            works = {"unlatch": latch._unlatching(), **works}
            if lever.returns_to is not None and not self._ends_within(goal, lever):  # or it would snap back
                works["relatch"] = latch._exert(latch.travel.near(latch.travel.at(lever.returns_to)), False)
        grip = EntityRef(id=lever.entity) if lever else self.grip
        assert grip
        hand = self.lowerer.selector
        pregrasp = RelationGoal(relation="pregrasp", entity=grip, distance=length(self.approach_m))
        ahead = {"next_exert": next(iter(works.values()))}
        return [
            Step("reach", self.label, Reach(resource=hand, goal=pregrasp), preferences=ahead),
            Step("grasp", self.label, Grasp(object=grip, resource=hand), preferences=ahead),
            *(Step(name, self.label, each) for name, each in works.items()),
            Step("release", self.label, Release(object=grip), tidies=True),
            Step("withdraw", self.label, clear_of(hand, grip), tidies=True),
        ]

    def _exert(self, goal: Property, opening: bool, contact: Contact = "handle") -> Exert:
        travel = self.travel
        bounds: dict[str, Any] = {"max_force": Force(self.max_force_n)}
        if travel.joint.kind == "hinge":
            usual_nm = max(LEAST_TORQUE_NM, TORQUE_FACTOR * travel.joint.resistance)
            bounds["max_torque"] = Torque(self.max_torque_nm or usual_nm)
        twists = travel.entity.kind == "knob" and contact == "handle"
        return Exert(
            target=travel.target,
            resource=self.lowerer.selector,
            interaction="twist" if twists else "pull" if opening else "push",
            wrench_goal=travel.wrench(opening, **bounds),
            effect_goal=goal,
        )

    def _of(self, latch: Latch) -> "_JointMotion":
        """The motion of a latch. What an earlier call achieved with that is given up."""
        context = self.lowerer.context
        context.effects.pop(latch.entity, None)
        entity = context.names.manifest.by_id[latch.entity]
        return replace(self, travel=JointRange(entity, entity.joints[0]), max_torque_nm=None)

    def _free(self, latch: Latch) -> list[Step]:
        motion = replace(self._of(latch), label=f"unlatch {latch.entity}")
        return motion._leg("handle" if motion.grip else "fingertips", *motion._unlatched())

    def _unlatching(self) -> Exert:
        return self._exert(*self._unlatched())

    def _unlatched(self) -> tuple[Property, bool]:
        """The start of this latch's preferred unlatched stretch, and whether that is on the open side."""
        travel = self.travel
        state = next(state for state in travel.states if state.name == UNLATCHED)
        low, high = travel.bounds(travel.within(state))
        most = FREED[travel.joint.kind]
        if low > 0:
            return travel.between(low, min(high, low + most)), True
        return travel.between(max(low, high - most) if high < 0 else low, high), False

    def _part_way(self, goal: Property, opening: bool) -> Property:
        """Where the first of two legs may end: from part of the way up to the goal's far bound."""
        low, high = self.travel.bounds(goal)
        if opening:
            return self.travel.between(FIRST_LEG * low, high)
        start = 0 if high < 0 and self.travel.reversed else self.travel.span or 0
        return self.travel.between(low, start + FIRST_LEG * (high - start))

    def _ends_within(self, goal: Property, latch: Latch) -> bool:
        """Whether the part is to stop where the latch cannot go back."""
        low, high = self.travel.bounds(goal)
        first, last = sorted(map(self.travel.at, (latch.low, latch.high)))
        return low < last and first < high


def _named(prefix: str, steps: list[Step]) -> Iterator[Step]:
    return (replace(step, name=f"{prefix}.{step.name}") for step in steps)
