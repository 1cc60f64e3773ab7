"""The skill half of a robot's file: resources, their endpoints and claims, and command presets."""

from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Self

from pydantic import model_validator

from eisa.isa.base import Id, Model, Number, suggest

CARTESIAN_POSE_CAPABILITY = "motion.cartesian_pose"
GRASP_CAPABILITY = "interaction.grasp"


class ControlPartEndpoint(Model):
    """Capabilities are always spelled out: none is inherited, or guessed from a name."""

    endpoint_id: Id
    control_part: Id
    capabilities: tuple[Id, ...] = ()
    command_preset: Id | None = None


class RobotResource(Model):
    resource_id: Id
    endpoints: tuple[ControlPartEndpoint, ...]
    members: tuple[Id, ...] = ()

    def endpoint_with(self, capability: str) -> ControlPartEndpoint | None:
        return next((endpoint for endpoint in self.endpoints if capability in endpoint.capabilities), None)


class CommandPreset(Model):
    """Named joint values of one control part. A gripper's needs `open` and `grasp`."""

    preset_id: Id
    control_part: Id
    commands: dict[Id, tuple[Number, ...]]


class RobotSkillProfile(Model):
    contract_id: Id
    profile_id: Id
    resources: tuple[RobotResource, ...]
    command_presets: tuple[CommandPreset, ...]

    @cached_property
    def by_id(self) -> dict[str, RobotResource]:
        return {resource.resource_id: resource for resource in self.resources}

    @model_validator(mode="after")
    def _members_form_a_dag(self) -> Self:
        if len(self.by_id) < len(self.resources):
            raise ValueError("two resources have the same resource_id")
        for member in (member for resource in self.resources for member in resource.members):
            if member not in self.by_id:
                raise ValueError(f"the member {member!r} is no resource; {suggest(member, self.by_id)}")
        try:
            TopologicalSorter({name: resource.members for name, resource in self.by_id.items()}).prepare()
        except CycleError as cycle:
            raise ValueError("members form a cycle: " + " -> ".join(cycle.args[1])) from None
        return self

    def control_parts(self, resource_id: str) -> frozenset[str]:
        """All that the resource drives, itself or through its members."""
        resource = self.by_id[resource_id]
        own = frozenset(endpoint.control_part for endpoint in resource.endpoints)
        return own.union(*map(self.control_parts, resource.members))
