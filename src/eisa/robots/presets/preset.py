"""One named way of doing skills."""

from enum import StrEnum
from typing import Self

from pydantic import Field, model_validator

from eisa.isa.base import Id, Model
from eisa.robots.presets.monitors import EffectMonitorRef
from eisa.robots.presets.options import Options
from eisa.robots.presets.policies import (
    DEFAULT_RECOVERY,
    DEFAULT_WORKFLOW_RECOVERY,
    ExecutionRunnerCfg,
    MotionPolicy,
    RecoveryPolicy,
    TimedTracking,
    TrackingPolicy,
    WorkflowRecovery,
)

SAFE = "safe"
NO_MONITORS = "is projected, and so runs no monitor; remove them, or verify"


class EffectAssurance(StrEnum):
    """Whether a call's effect is checked, or only assumed."""

    VERIFIED = "verified"
    PROJECTED = "projected"


class SkillPolicyPreset(Model):
    """A named execution policy. Templates and monitors go by call. With no `required_planner` it suits any."""

    preset_id: Id
    action_option_templates: dict[Id, Options]
    effect_assurance: EffectAssurance
    effect_monitors: dict[Id, EffectMonitorRef] = Field(default_factory=dict)
    motion_policy: MotionPolicy = MotionPolicy()
    tracking_policy: TrackingPolicy = TimedTracking()
    recovery_policy: RecoveryPolicy = DEFAULT_RECOVERY
    workflow_recovery_policy: WorkflowRecovery = DEFAULT_WORKFLOW_RECOVERY
    runner_cfg: ExecutionRunnerCfg = ExecutionRunnerCfg()
    required_planner: Id | None = None

    @property
    def verified(self) -> bool:
        """Whether effects are checked."""
        return self.effect_assurance == EffectAssurance.VERIFIED

    @model_validator(mode="after")
    def _monitors_need_verifying(self) -> Self:
        if self.effect_monitors and not self.verified:
            raise ValueError(f"preset {self.preset_id!r} {NO_MONITORS}")
        return self
