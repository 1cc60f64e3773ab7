"""Execution policies: how sure a run must be of each effect, and how hard it may try."""

from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from eisa._util.documents.field_support import Unused
from eisa.deployment.settings import CallId, Component, Source
from eisa.isa.base import Id, Model
from eisa.program.calls import BUILT_IN_CALLS
from eisa.robots.presets import COMPOSITE_EFFECT, EffectAssurance, EffectMonitorRef, policies
from eisa.robots.presets.preset import SAFE


class PolicyRequires(Model):
    """The contract of the robot that an execution policy is written for."""

    embodiment_contract: Id


class Planner(Model):
    """Another simulator's motion planner, which is read and not used."""

    type: Literal["toppra", "trapezoidal", "curobo", "neural"]
    config: dict[str, JsonValue] = Field(default_factory=dict)


class ExecutionPolicy(Component):
    """An execution policy file. `effect_monitors` is our addition, for calls to which the integration gives none."""

    policy_id: Id
    preset_id: Id = "default"
    requires: PolicyRequires | None = None
    effect_assurance: EffectAssurance
    effect_monitors: dict[CallId, EffectMonitorRef] = Field(default_factory=dict)
    motion: policies.MotionPolicy = policies.MotionPolicy()
    recovery: policies.RecoveryPolicy = policies.DEFAULT_RECOVERY
    workflow_recovery: policies.WorkflowRecovery = policies.DEFAULT_WORKFLOW_RECOVERY
    tracking: policies.TrackingPolicy = policies.TimedTracking()
    runner: policies.ExecutionRunnerCfg = policies.ExecutionRunnerCfg()
    planner: Unused[Planner | None] = None
    required_planner: Id | None = None

    @model_validator(mode="after")
    def _planners_agree(self) -> Self:
        if self.planner and self.required_planner not in (None, self.planner.type):
            raise ValueError(f"required_planner is {self.required_planner}, but the planner is {self.planner.type}")
        return self

    @property
    def verified(self) -> bool:
        """Whether effects are checked, and not just projected."""
        return self.effect_assurance == EffectAssurance.VERIFIED

    @property
    def unused(self) -> tuple[str, ...]:
        """Includes a `required_planner` that the file meets with its own `planner`, which is another simulator's."""
        return (*super().unused, *(["required_planner"] if self.planner and self.required_planner else []))


DEFAULT_POLICY = ExecutionPolicy(
    policy_id="default",
    preset_id=SAFE,
    effect_assurance=EffectAssurance.VERIFIED,
    effect_monitors=dict.fromkeys(BUILT_IN_CALLS, COMPOSITE_EFFECT),
    motion=policies.MotionPolicy(strategy="motion_gen"),
)


def load_policy(source: Source) -> ExecutionPolicy:
    """Loads an execution policy. Raises `InputError`."""
    return ExecutionPolicy.load(source)
