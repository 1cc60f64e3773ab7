"""Integrations: what one program needs to know about one kind of scene and robot."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from eisa._util.documents import as_document
from eisa._util.documents.field_support import Unused
from eisa.deployment.lowerers import CALL_SKILLS, Allowlist
from eisa.deployment.providers import ConfiguredHandoverPose, GroundingProvider
from eisa.deployment.scene_binding import SceneBinding
from eisa.deployment.scene_overrides import SceneOverrides
from eisa.deployment.settings import CallId, Component, Source
from eisa.isa.base import Id, Model, suggest
from eisa.robots.presets import EffectMonitorRef
from eisa.robots.presets.options import Options
from eisa.robots.skills import SKILLS
from eisa.robots.skills.choices import Binding

Data = dict[str, JsonValue]


def _skill(name: str) -> str:
    if name not in SKILLS:
        raise ValueError(f"unknown skill {name!r}; {suggest(name, SKILLS)}")
    return name


SkillId = Annotated[str, AfterValidator(_skill)]


class IntegrationRequires(Model):
    """The contracts of the scene and the robot that an integration is written for."""

    scene_contract: Id
    embodiment_contract: Id


class TaskProfile(Model):
    """An integration's skill choices. `defaults` maps a skill's slots to resources; the rest mostly go by call.

    `action_options` has each call that the program uses, or is left out for the defaults.
    """

    defaults: dict[SkillId, Binding] = Field(default_factory=dict)
    action_options: dict[CallId, Options] | None = None
    effect_monitors: dict[CallId, EffectMonitorRef] = Field(default_factory=dict)
    skill_presets: dict[SkillId, Id] = Field(default_factory=dict)
    grounding_providers: dict[CallId, Id] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _fits_the_calls(self) -> Self:
        for call_id, options in (self.action_options or {}).items():
            if (skill := CALL_SKILLS.get(call_id)) is None:
                raise ValueError(f"{call_id} takes no options; {suggest(call_id, CALL_SKILLS)}")
            if options.kind != skill:
                raise ValueError(f"the options of {call_id} must be of kind {skill}, not {options.kind}")
        return self


class RuntimeServices(Model):
    """The providers and lowerers that an integration declares. Grasps and their evidence come from our executor."""

    grasp_pose_generators: Unused[dict[Id, Data] | None] = None
    grasp_pose_generator_overrides: Unused[dict[Id, Data] | None] = None
    control_part_evidence: Unused[Data | None] = None
    handover_pose_providers: Annotated[tuple[ConfiguredHandoverPose, ...], Field(max_length=1)] = ()
    registered_semantic_lowerers: Allowlist = ()

    def provider(self, call_id: str, provider_id: str) -> GroundingProvider:
        """The grounding provider with this id. Raises `ValueError` unless it is declared here for that call."""
        fitting = {each.provider_id: each for each in self.find(GroundingProvider) if each.call_id == call_id}
        if provider_id not in fitting:
            lead = f"the integration's runtime_services declare no provider {provider_id!r} for {call_id}"
            raise ValueError(f"{lead}; {suggest(provider_id, fitting)}")
        return fitting[provider_id]


class Integration(Component):
    """An integration file, which binds one program's names and calls to a kind of scene and robot."""

    integration_id: Id
    program_id: Id
    requires: IntegrationRequires
    scene_binding: SceneBinding
    scene_overrides: SceneOverrides | None = None
    profile: TaskProfile = TaskProfile()
    runtime_services: RuntimeServices = RuntimeServices()
    asset_requirements: Unused[Data | None] = None

    @model_validator(mode="after")
    def _has_what_it_names(self) -> Self:
        required = self.requires.scene_contract
        bound = self.scene_binding.contract_id
        if required != bound:
            raise ValueError(f"requires.scene_contract is {required!r}, but scene_binding.contract_id is {bound!r}")
        for call_id, provider_id in self.profile.grounding_providers.items():
            self.runtime_services.provider(call_id, provider_id)
        return self


def load_integration(source: Source) -> Integration:
    """Loads an integration. Raises `InputError`."""
    return Integration.load(source)


class _OverridesAlone(Model):
    scene_overrides: SceneOverrides


def read_integration_file(source: Source | None) -> tuple[Integration | None, SceneOverrides | None]:
    """An integration and its scene overrides. A file with only the latter serves any program or sentence."""
    if source is None:
        return None, None
    document = as_document(source)
    keys = document.data.keys() & Integration.model_fields.keys() if isinstance(document.data, dict) else set()
    if keys == {"scene_overrides"}:
        return None, document.parse(_OverridesAlone).scene_overrides
    integration = Integration.load(document)
    return integration, integration.scene_overrides
