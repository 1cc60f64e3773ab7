"""The steps that a robot needs and a program does not state: driving there first, and making way for another arm."""

from collections.abc import Iterator
from dataclasses import replace

from eisa.compiler.steps import Step
from eisa.isa.capability import CapabilityProfile
from eisa.isa.goals import SEEKING, Goal, PoseGoal, RelationGoal
from eisa.isa.parameters import Carry, Configure, Navigate, Reach
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.robots.description import READY, STOWED
from eisa.robots.torso import TORSO

MAX_BASE_POSES = 10
ELSEWHERE = ("pregrasp", "precontact", "on", "inside", "covering", "hanging_from", "inserted_into", "pouring_into")
DRIVE_TIMEOUT = Duration(600)


def with_navigation(steps: list[Step], profile: CapabilityProfile) -> list[Step]:
    """A call's steps, with a drive before the first that needs one. A base that is well placed does not move."""
    for index, step in enumerate(steps):
        if "NAVIGATE" in profile.operations and (near := _near(step)):
            return [*steps[:index], *drive(step.label, near, profile), *steps[index:]]
    return steps


def drive(label: str, goal: Goal, profile: CapabilityProfile) -> Iterator[Step]:
    """The steps that stow the arm and drive to a goal."""
    if _publishes(profile, STOWED):
        yield Step("stow", label, Configure(configuration=STOWED))
    yield Step("go", label, Navigate(goal=goal), contract={"timeout": DRIVE_TIMEOUT})


def searching(look: Step, entity: EntityRef, profile: CapabilityProfile) -> Iterator[Step]:
    """The steps of a visual search. OBSERVE never drives, so a drive to another base pose follows each failed look."""
    for index in range(MAX_BASE_POSES):
        steps = drive(look.label, RelationGoal(relation=SEEKING, entity=entity), profile) if index else ()
        for step in (*steps, look):
            yield replace(step, name=f"{look.name}.stand{index}.{step.name}", role="search")


def can_search(profile: CapabilityProfile) -> bool:
    """Whether the robot can drive about to look for an entity."""
    operation = profile.operations.get("NAVIGATE")
    return "camera" in profile.sensing and operation is not None and SEEKING in operation.choices.get("relation", ())


def make_way(label: str, hand: ResourceSelector, profile: CapabilityProfile, name: str = "ready") -> Iterator[Step]:
    """The step that takes an arm back to its ready posture, if it has one."""
    if _publishes(profile, READY):
        yield Step(name, label, Configure(configuration=READY, resource=hand))


def straighten_up(label: str, profile: CapabilityProfile) -> Iterator[Step]:
    """The step by which a robot with a torso does not end its work bent over."""
    operation = profile.operations.get("CONFIGURE")
    if operation and TORSO in operation.choices.get("body_region", ()):
        yield Step("straighten", label, Configure(configuration=STOWED if _publishes(profile, STOWED) else READY))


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
