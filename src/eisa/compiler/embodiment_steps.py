"""The steps that a body needs and a program does not say: going there first, and making way for another arm."""

from collections.abc import Iterator
from dataclasses import replace

from eisa.compiler.steps import Step
from eisa.isa.capability import CapabilityProfile
from eisa.isa.goals import SEEKING, Goal, PoseGoal, RelationGoal
from eisa.isa.parameters import Carry, Configure, Navigate, Reach
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.robots.description import READY

STOWED = "stowed"
MOST_STANDS = 10
ELSEWHERE = ("pregrasp", "precontact", "on", "inside", "hanging_from", "pouring_into")
JOURNEY_S = Duration(600)


def with_navigation(steps: list[Step], profile: CapabilityProfile) -> list[Step]:
    """A base goes nowhere if the work can be done from where it stands."""
    for index, step in enumerate(steps if "NAVIGATE" in profile.operations else ()):
        if near := _near(step):
            return [*steps[:index], *journey(step.label, near, profile), *steps[index:]]
    return steps


def journey(label: str, goal: Goal, profile: CapabilityProfile) -> Iterator[Step]:
    if _publishes(profile, STOWED):
        yield Step("stow", label, Configure(configuration=STOWED))
    yield Step("go", label, Navigate(goal=goal), contract={"timeout": JOURNEY_S})


def searching(look: Step, entity: EntityRef, profile: CapabilityProfile) -> Iterator[Step]:
    """OBSERVE never drives, so each look that fails is followed by a journey to another stand."""
    for stand in range(MOST_STANDS):
        steps = journey(look.label, RelationGoal(relation=SEEKING, entity=entity), profile) if stand else ()
        for step in (*steps, look):
            yield replace(step, name=f"{look.name}.stand{stand}.{step.name}", role="search")


def can_search(profile: CapabilityProfile) -> bool:
    operation = profile.operations.get("NAVIGATE")
    return "camera" in profile.sensing and operation is not None and SEEKING in operation.choices.get("relation", ())


def make_way(label: str, hand: ResourceSelector, profile: CapabilityProfile, name: str = "ready") -> Iterator[Step]:
    if _publishes(profile, READY):
        yield Step(name, label, Configure(configuration=READY, resource=hand))


def _near(step: Step) -> RelationGoal | None:
    match step.parameters:
        case Reach(goal=RelationGoal() as goal) | Carry(goal=RelationGoal() as goal) if goal.relation in ELSEWHERE:
            return RelationGoal(relation="near", entity=goal.entity, pose=goal.pose)
        case Carry(object=entity, goal=PoseGoal(pose=pose)):
            return RelationGoal(relation="near", entity=entity, pose=pose)
    return None


def _publishes(profile: CapabilityProfile, configuration: str) -> bool:
    operation = profile.operations.get("CONFIGURE")
    return operation is not None and configuration in operation.choices.get("configuration", ())
