"""Resources as a robot declares them, and their resolution against its body."""

from collections.abc import Mapping, Sequence
from functools import reduce
from graphlib import TopologicalSorter
from operator import or_
from types import MappingProxyType
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from eisa.isa.base import Id, Model, Number, suggest
from eisa.isa.capability import EndpointProfile
from eisa.robots.skills.claims import ResolvedResource, ResourceClaim, RuntimeEndpointTarget
from eisa.robots.skills.contracts import check_distinct
from eisa.robots.skills.endpoints import JOINT_TRANSPORT, Endpoint, ResourceEndpoint
from eisa.robots.skills.engine import SkillEngine
from eisa.robots.skills.errors import ProfileError


def named(key: str, name: str, value: Any) -> Any:
    """An entry of a mapping, with its name there as its id."""
    stated = value.model_dump(include={key}, exclude_unset=True) if isinstance(value, Model) else value
    if not isinstance(stated, dict):
        return value
    if stated.get(key, name) != name:
        raise ValueError(f"the entry {name!r} has the {key} {stated[key]!r}; make them the same")
    return value.model_copy(update={key: name}) if isinstance(value, Model) else {**value, key: name}


def listed_by(key: str) -> BeforeValidator:
    """Admits a mapping by id for a list."""
    return BeforeValidator(lambda data: [named(key, *each) for each in data.items()] if type(data) is dict else data)


class ControlPartCommandProfile(Model):
    """Named joint positions. With no `control_part`, they are for the part that `preset_id` names."""

    preset_id: Id = "default"
    control_part: Id | None = None
    commands: dict[Id, tuple[Number, ...]]

    @classmethod
    def joint_positions(cls, **commands: Sequence[float]) -> Self:
        """A profile with a command for each keyword."""
        return cls(commands={name: tuple(map(float, values)) for name, values in commands.items()})


class RobotResource(Model):
    """A part of a robot that a skill can be given. With `members` it is a composite, and claims all theirs."""

    resource_id: Id
    endpoints: Annotated[tuple[Endpoint, ...], listed_by("endpoint_id")] = ()
    members: tuple[Id, ...] = ()

    @model_validator(mode="after")
    def _is_something(self) -> Self:
        if not self.endpoints and not self.members:
            raise ValueError(f"the resource {self.resource_id!r} needs endpoints or members")
        check_distinct((each.endpoint_id for each in self.endpoints), "endpoints")
        return self


def resolve_resources(
    resources: Sequence[RobotResource], commands: Mapping[str, ControlPartCommandProfile], engine: SkillEngine
) -> dict[str, ResolvedResource]:
    """Resolves each endpoint. Raises `ProfileError` for one that the robot lacks, or for impossible claims."""
    places = {each.resource_id: index for index, each in enumerate(resources)}
    done: dict[str, ResolvedResource] = {}
    owners: dict[str, str] = {}
    for name in TopologicalSorter({each.resource_id: each.members for each in resources}).static_order():
        resource = resources[places[name]]
        where = ("resources", places[name])
        endpoints = {}
        targets = {}
        own = ResourceClaim()
        for index, endpoint in enumerate(resource.endpoints):
            try:
                offer, claim, target = _resolve_endpoint(endpoint, commands, engine)
            except ValueError as error:
                raise ProfileError(str(error), *where, "endpoints", index) from None
            endpoints[endpoint.endpoint_id] = offer
            targets[endpoint.endpoint_id] = target
            own = own | claim
        if resource.members:
            below = reduce(or_, (done[member].claim for member in resource.members))
            if bare := own.joint_ids - below.joint_ids:
                raise ProfileError(f"{name!r} drives {min(bare)!r}, which none of its members claims; add one", *where)
        else:
            below = ResourceClaim(leaf_resource_ids=frozenset([name]))
            if taken := [each for each in own.names if owners.setdefault(each, name) != name]:
                cause = f"{owners[taken[0]]!r} and {name!r} both claim {taken[0]}; make it one resource, and a member"
                raise ProfileError(cause, *where)
        done[name] = ResolvedResource(name, MappingProxyType(endpoints), own | below, MappingProxyType(targets))
    return {name: done[name] for name in places}


def _resolve_endpoint(
    endpoint: ResourceEndpoint, commands: Mapping[str, ControlPartCommandProfile], engine: SkillEngine
) -> tuple[EndpointProfile, ResourceClaim, RuntimeEndpointTarget]:
    if engine.body is None or (adapter := engine.adapters.get(type(endpoint))) is None:
        raise ValueError(f"the engine needs a body, and an adapter for exactly {type(endpoint).__name__}")
    found = adapter.resolve(endpoint, engine.body)
    name = endpoint.endpoint_id
    (transport, target) = found.runtime_target
    key = found.command_profile_key or ""
    if transport not in adapter.transport_ids:
        raise ValueError(f"{type(adapter).__name__} uses the transport {transport!r}, which it does not declare")
    if found.exclusive and not (found.joint_ids or found.claim_tokens):
        raise ValueError(f"endpoint {name!r} claims nothing; give it joints or claim_tokens, or exclusive=False")
    if (profile := commands.get(key)) is None and found.requires_command_profile:
        raise ValueError(f"there is no command preset {key!r}; {suggest(key, commands)}")
    if profile and transport == JOINT_TRANSPORT and (part := profile.control_part or key) != target:
        raise ValueError(f"the command preset {key!r} is for {part!r}, not {target!r}; set its control_part")
    for command, values in profile.commands.items() if profile and found.joint_ids else ():
        if len(values) != len(found.joint_ids):
            joints = f"{target!r} has {len(found.joint_ids)} joints"
            raise ValueError(f"the command {command!r} of {key!r} has {len(values)} values, but {joints}")
    claim = ResourceClaim(joint_ids=frozenset(found.joint_ids), claim_tokens=frozenset(found.claim_tokens))
    offered = tuple(profile.commands) if profile else ()
    offer = EndpointProfile(capabilities=sorted(endpoint.capabilities), commands=offered, claims=claim.names)
    return offer, claim, found.runtime_target
