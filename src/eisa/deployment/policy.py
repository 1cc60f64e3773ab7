"""Execution policies: how sure a run must be of each effect, and how hard it may try."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from eisa.deployment.monitors import COMPOSITE_EFFECT, EffectMonitorRef
from eisa.deployment.settings import Amount, CallId, Component, Count, Source, Unused
from eisa.isa.base import Flag, Id, Model, Number
from eisa.program.calls import BUILT_IN_CALLS
from eisa.program.targets import LARGEST, Extent

SLOWEST_M_S = 0.001
PlannerType = Literal["toppra", "trapezoidal", "curobo", "neural"]


class PolicyRequires(Model):
    embodiment_contract: Id


class PlanOptions(Model):
    kind: Literal["trapezoidal"]
    stop_at_waypoints: Flag = True
    blend_tolerance: Amount = 0
    collinearity_tolerance: Amount = 1e-5


class MotionPolicy(Model):
    """`velocity_limit` caps the tool point, in m/s. Paths are always checked for collisions."""

    velocity_limit: Annotated[Number, Field(ge=SLOWEST_M_S, le=LARGEST)] | None = None
    acceleration_limit: Unused[Extent | None] = None
    sample_count: Unused[Annotated[Count, Field(ge=2)] | None] = None
    strategy: Unused[Literal["ik_interp", "motion_gen"]] = "ik_interp"
    velocity_targets: Unused[Literal["auto", "zero"]] = "auto"
    dynamic_collision_mode: Unused[Literal["auto", "off", "required"]] = "auto"
    plan_opts: Unused[PlanOptions | None] = None


class TimedTracking(Model):
    kind: Literal["timed"]
    settle_duration: Amount = 0


class JointTracking(Model):
    kind: Literal["joint_position"]
    in_flight_max_abs_error: Amount
    terminal_max_abs_error: Amount
    terminal_settle_timeout: Amount = 0.5
    consecutive_violations: Count = 1
    consecutive_acceptances: Count = 1
    grace_period: Amount = 0


class RecoveryPolicy(Model):
    """A target counts as moved past either threshold. `action_timeout` is in seconds, for one instruction."""

    max_replans: Count
    max_action_retries: Count
    goal_translation_threshold: Amount = 0.02
    goal_rotation_threshold: Amount = 0.0873
    action_timeout: Extent = 30


class WorkflowRecovery(Model):
    """How often, for one call, an object that was dropped, missed or displaced is picked up again."""

    max_recovery_attempts: Annotated[Count, Field(le=100)]


class RunnerPolicy(Model):
    hold_on_completion: Flag
    hold_during_effect_verification: Flag
    command_timeout: Amount = 1
    safe_stop_timeout: Amount = 1
    minimum_cycle_time: Amount = 0.001


class Planner(Model):
    type: PlannerType
    config: dict[str, JsonValue] = Field(default_factory=dict)


class ExecutionPolicy(Component):
    """`effect_monitors` is our addition: it serves the calls for which the integration names none."""

    policy_id: Id
    preset_id: Id = "safe"
    requires: PolicyRequires | None = None
    effect_assurance: Literal["verified", "projected"]
    effect_monitors: dict[CallId, EffectMonitorRef] = Field(default_factory=dict)
    motion: MotionPolicy = MotionPolicy()
    recovery: RecoveryPolicy = RecoveryPolicy(
        max_replans=1, max_action_retries=1, goal_translation_threshold=0.005, action_timeout=60
    )
    workflow_recovery: WorkflowRecovery = WorkflowRecovery(max_recovery_attempts=2)
    tracking: Unused[Annotated[TimedTracking | JointTracking, Field(discriminator="kind")] | None] = None
    runner: Unused[RunnerPolicy | None] = None
    planner: Unused[Planner | None] = None
    required_planner: Unused[PlannerType | None] = None

    @model_validator(mode="after")
    def _planners_agree(self) -> Self:
        if self.planner and self.required_planner not in (None, self.planner.type):
            raise ValueError(f"required_planner is {self.required_planner}, but the planner is {self.planner.type}")
        return self

    @property
    def verified(self) -> bool:
        return self.effect_assurance == "verified"


DEFAULT_POLICY = ExecutionPolicy(
    policy_id="default", effect_assurance="verified", effect_monitors=dict.fromkeys(BUILT_IN_CALLS, COMPOSITE_EFFECT)
)


def load_policy(source: Source) -> ExecutionPolicy:
    return ExecutionPolicy.load(source)
