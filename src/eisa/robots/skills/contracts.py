"""What a skill needs of any robot: participants, and what each of them must offer."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Annotated, Self

from pydantic import Field, model_validator

from eisa.isa.base import Id, Model, suggest
from eisa.isa.capability import GRASP_CAPABILITY as GRASP_CAPABILITY
from eisa.robots.skills.claims import ResolvedResource

CARTESIAN_POSE_CAPABILITY = "motion.cartesian_pose"
FORWARD_KINEMATICS_CAPABILITY = "kinematics.forward"
INVERSE_KINEMATICS_CAPABILITY = "kinematics.inverse"
BATCH_INVERSE_KINEMATICS_CAPABILITY = "kinematics.batch_inverse"
PLANAR_POSE_CAPABILITY = "motion.planar_pose"

Several = Annotated[tuple[Id, ...], Field(min_length=2)]


def check_distinct(names: Iterable[str], what: str) -> None:
    """Raises `ValueError` if a name is repeated."""
    listed = list(names)
    if repeated := [name for name in listed if listed.count(name) > 1]:
        raise ValueError(f"two {what} are called {repeated[0]!r}; each needs its own id")


def _check_names(declared: list[str], constrained: Iterable[str], what: str) -> None:
    check_distinct(declared, f"{what}s")
    if strays := [name for name in constrained if name not in declared]:
        raise ValueError(f"a constraint names no {what} {strays[0]!r}; {suggest(strays[0], declared)}")


class SkillEndpointRequirement(Model):
    """An endpoint that a skill needs, with all of these capabilities and named commands."""

    endpoint_id: Id
    capabilities: tuple[Id, ...] = ()
    required_commands: tuple[Id, ...] = ()


class DisjointSlotEndpoints(Model):
    """Endpoints of one participant that may share no joint or controller. Without it, they may."""

    endpoint_ids: Several


class DisjointResourceSlots(Model):
    """Participants that must be physically apart."""

    slots: Several


class SkillResourceSlot(Model):
    """One participant in a skill, and the endpoints that it must have."""

    slot_id: Id
    endpoints: Annotated[tuple[SkillEndpointRequirement, ...], Field(min_length=1)]
    constraints: tuple[DisjointSlotEndpoints, ...] = ()

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        constrained = (name for each in self.constraints for name in each.endpoint_ids)
        _check_names([each.endpoint_id for each in self.endpoints], constrained, "endpoint")
        return self

    def objections(self, resource: ResolvedResource) -> Iterator[str]:
        """Why the resource cannot fill this slot."""
        name = resource.resource_id
        offered = resource.endpoints
        for wanted in self.endpoints:
            if (endpoint := offered.get(wanted.endpoint_id)) is None:
                yield f"{name!r} has no endpoint {wanted.endpoint_id!r}"
                return
            for what, needed, present in (
                ("capability", wanted.capabilities, endpoint.capabilities),
                ("command", wanted.required_commands, endpoint.commands),
            ):
                lacking = (each for each in needed if each not in present)
                yield from (f"{name}.{wanted.endpoint_id} lacks the {what} {each!r}" for each in lacking)
        for first, second in (pair for each in self.constraints for pair in combinations(each.endpoint_ids, 2)):
            if shared := set(offered[first].claims) & set(offered[second].claims):
                yield f"{name}.{first} and {name}.{second} both claim {min(shared)}"


class SkillBindingContract(Model):
    """The participants that a skill needs."""

    slots: Annotated[tuple[SkillResourceSlot, ...], Field(min_length=1)]
    constraints: tuple[DisjointResourceSlots, ...] = ()

    @property
    def slot_ids(self) -> list[str]:
        """The names of its slots, in order."""
        return [slot.slot_id for slot in self.slots]

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        _check_names(self.slot_ids, (name for each in self.constraints for name in each.slots), "slot")
        return self

    def conflicts(self, assignment: Mapping[str, ResolvedResource]) -> Iterator[str]:
        """Why resources that each fit their slot cannot work together."""
        for first, second in (pair for each in self.constraints for pair in combinations(each.slots, 2)):
            one = assignment[first]
            other = assignment[second]
            if shared := set(one.claim.names) & set(other.claim.names):
                yield f"{first} {one.resource_id!r} and {second} {other.resource_id!r} both claim {min(shared)}"
