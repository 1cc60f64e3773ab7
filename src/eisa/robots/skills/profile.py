"""The skill half of a robot's file: how the needs of skills map onto one body."""

from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Self

from pydantic import model_validator

from eisa.isa.base import Id, suggest
from eisa.robots.skills.binding import BoundRobotSkillProfile
from eisa.robots.skills.choices import SkillChoices
from eisa.robots.skills.contracts import check_distinct
from eisa.robots.skills.engine import SkillEngine
from eisa.robots.skills.resources import ControlPartCommandProfile, RobotResource, listed_by, resolve_resources


class RobotSkillProfile(SkillChoices):
    """A robot's resources and named commands, with its choices among them.

    Each list may be a mapping by id instead, and `command_presets` may be called `command_profiles`.
    """

    contract_id: Id = "unspecified"
    resources: Annotated[tuple[RobotResource, ...], listed_by("resource_id")]
    command_presets: Annotated[tuple[ControlPartCommandProfile, ...], listed_by("preset_id")] = ()

    @model_validator(mode="before")
    @classmethod
    def _either_name(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "command_presets" in data:
            return data
        return {"command_presets" if key == "command_profiles" else key: each for key, each in data.items()}

    @model_validator(mode="after")
    def _members_form_a_dag(self) -> Self:
        check_distinct((each.resource_id for each in self.resources), "resources")
        check_distinct((each.preset_id for each in self.command_presets), "command presets")
        members = {each.resource_id: each.members for each in self.resources}
        if strays := [member for each in members.values() for member in each if member not in members]:
            raise ValueError(f"the member {strays[0]!r} is no resource; {suggest(strays[0], members)}")
        try:
            TopologicalSorter(members).prepare()
        except CycleError as cycle:
            raise ValueError("members form a cycle: " + " -> ".join(cycle.args[1])) from None
        return self

    def bind(
        self, engine: SkillEngine, *, runtime_preset: str | None = None, dynamic_obstacles: bool = False
    ) -> BoundRobotSkillProfile:
        """Binds it to an engine. Raises `ProfileError` unless all that it declares is true of that one."""
        commands = {each.preset_id: each for each in self.command_presets}
        resources = resolve_resources(self.resources, commands, engine)
        return BoundRobotSkillProfile(self, engine, resources, runtime_preset, dynamic_obstacles)
