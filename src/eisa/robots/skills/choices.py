"""The half of a profile that only chooses, and so can be published, and added to by a task."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from eisa.isa.base import Id, Model, suggest
from eisa.robots.presets import SkillPolicyPreset
from eisa.robots.skills.resources import named


class ResourceBinding(Model):
    """A resource for each slot of a skill."""

    resources: dict[Id, Id]


def _from_slots(data: Any) -> Any:
    return {"resources": data} if isinstance(data, dict) and not isinstance(data.get("resources"), dict) else data


Binding = Annotated[
    ResourceBinding, BeforeValidator(_from_slots, json_schema_input_type=ResourceBinding | dict[Id, Id])
]


class SkillChoices(Model):
    """A profile's choices. `defaults` and `skill_presets` go by skill, and `grounding_providers` by call."""

    profile_id: Id
    defaults: dict[Id, Binding] = Field(default_factory=dict)
    presets: dict[Id, SkillPolicyPreset] = Field(default_factory=dict)
    default_preset: Id | None = None
    skill_presets: dict[Id, Id] = Field(default_factory=dict)
    grounding_providers: dict[Id, Id] = Field(default_factory=dict)

    @field_validator("presets", mode="before")
    @classmethod
    def _named_by_key(cls, data: Any) -> Any:
        return {key: named("preset_id", key, each) for key, each in data.items()} if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _presets_exist(self) -> Self:
        for name in (self.default_preset, *self.skill_presets.values()):
            if name and name not in self.presets:
                raise ValueError(f"there is no preset {name!r}; {suggest(name, self.presets)}")
        return self
