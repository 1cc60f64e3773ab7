"""Integrations: what one program needs to know about one kind of scene and robot."""

from typing import Self

from pydantic import Field, JsonValue, model_validator

from eisa.deployment.lowerers import CALL_SKILLS, Allowlist
from eisa.deployment.monitors import EffectMonitorRef
from eisa.deployment.options import Options, SkillId
from eisa.deployment.scene_binding import SceneBinding
from eisa.deployment.settings import CallId, Component, Source, Unused
from eisa.isa.base import Id, Model
from eisa.program.calls import BUILT_IN_CALLS

Data = dict[str, JsonValue]


class IntegrationRequires(Model):
    scene_contract: Id
    embodiment_contract: Id


class TaskProfile(Model):
    """`defaults` maps a skill's slots to resources. Options, monitors and providers go by call."""

    defaults: dict[SkillId, dict[Id, Id]] = Field(default_factory=dict)
    action_options: dict[CallId, Options] = Field(default_factory=dict)
    effect_monitors: dict[CallId, EffectMonitorRef] = Field(default_factory=dict)
    skill_presets: dict[SkillId, Id] = Field(default_factory=dict)
    grounding_providers: dict[CallId, Id] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _fits_the_calls(self) -> Self:
        for call in BUILT_IN_CALLS.values():
            call.check_slots(self.defaults.get(call.skill, {}))
        for call_id, skill in (CALL_SKILLS | {key: call.skill for key, call in BUILT_IN_CALLS.items()}).items():
            if (options := self.action_options.get(call_id)) and options.kind != skill:
                raise ValueError(f"the options of {call_id} must be of kind {skill}, not {options.kind}")
        return self


class RuntimeServices(Model):
    """Grasps and their evidence come from our executor. The last two serve hand_over and registered calls."""

    grasp_pose_generators: Unused[dict[Id, Data] | None] = None
    grasp_pose_generator_overrides: Unused[dict[Id, Data] | None] = None
    control_part_evidence: Unused[Data | None] = None
    handover_pose_providers: tuple[Data, ...] = ()
    registered_semantic_lowerers: Allowlist = ()


class Integration(Component):
    integration_id: Id
    program_id: Id
    requires: IntegrationRequires
    scene_binding: SceneBinding
    profile: TaskProfile = TaskProfile()
    runtime_services: RuntimeServices = RuntimeServices()
    asset_requirements: Unused[Data | None] = None

    @model_validator(mode="after")
    def _binds_the_scene_it_requires(self) -> Self:
        required, bound = self.requires.scene_contract, self.scene_binding.contract_id
        if required != bound:
            raise ValueError(f"requires.scene_contract is {required!r}, but scene_binding.contract_id is {bound!r}")
        return self


def load_integration(source: Source) -> Integration:
    return Integration.load(source)
