"""How fast and how closely a motion is made, and how hard it may be tried."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from eisa._util.documents.field_support import Unused, UnusedIf
from eisa.isa.base import LARGEST, Amount, Count, Extent, Flag, Model, Number

SLOWEST_M_S = 0.001
Limit = Annotated[Number, Field(ge=SLOWEST_M_S, le=LARGEST)]
Samples = Annotated[Count, Field(ge=1)]


class DynamicCollisionMode(StrEnum):
    """Whether a motion must avoid obstacles that move."""

    AUTO = "auto"
    OFF = "off"
    REQUIRED = "required"


class PlanOptions(Model):
    """Settings of a trapezoidal planner, which are accepted and unused."""

    kind: Literal["trapezoidal"]
    stop_at_waypoints: Flag = True
    blend_tolerance: Amount = 0
    collinearity_tolerance: Amount = 1e-5


class MotionPolicy(Model):
    """Limits on the tool point, in m/s and m/s2. Paths are always planned round what is known to be there."""

    velocity_limit: Limit | None = None
    acceleration_limit: Limit | None = None
    sample_count: Unused[Annotated[Count, Field(ge=2)] | None] = None
    strategy: Annotated[Literal["ik_interp", "motion_gen"], UnusedIf(("ik_interp",))] = "ik_interp"
    velocity_targets: Unused[Literal["auto", "zero"]] = "auto"
    dynamic_collision_mode: Annotated[DynamicCollisionMode, UnusedIf(("off",))] = DynamicCollisionMode.AUTO
    plan_opts: Unused[PlanOptions | None] = None


class TimedTracking(Model):
    """A motion is done when its time is up, and `settle_duration` more."""

    kind: Literal["timed"] = "timed"
    settle_duration: Amount = 0


class JointTracking(Model):
    """A motion must keep within joint errors on the way and at its end."""

    kind: Literal["joint_position"] = "joint_position"
    in_flight_max_abs_error: Extent
    terminal_max_abs_error: Extent
    terminal_settle_timeout: Amount = 0.5
    consecutive_violations: Samples = 1
    consecutive_acceptances: Samples = 1
    grace_period: Amount = 0


TrackingPolicy = Annotated[TimedTracking | JointTracking, Field(discriminator="kind")]


class RecoveryPolicy(Model):
    """Bounds on retries. A target has moved past either threshold; `action_timeout` is an instruction's seconds."""

    max_replans: Count
    max_action_retries: Count
    goal_translation_threshold: Amount = 0.02
    goal_rotation_threshold: Amount = 0.0873
    action_timeout: Extent = 30


class WorkflowRecovery(Model):
    """How often, for one call, an object that was dropped, missed or displaced is picked up again."""

    max_recovery_attempts: Annotated[Count, Field(le=100)]


class ExecutionRunnerCfg(Model):
    """The runner's timeouts, in seconds. An idle arm always holds, and the driver sets the pace."""

    hold_on_completion: Annotated[Flag, UnusedIf((False,))] = True
    hold_during_effect_verification: Annotated[Flag, UnusedIf((False,))] = True
    command_timeout: Extent | None = None
    safe_stop_timeout: Extent | None = None
    minimum_cycle_time: Unused[Amount | None] = None


DEFAULT_RECOVERY = RecoveryPolicy(
    max_replans=1, max_action_retries=1, goal_translation_threshold=0.005, action_timeout=60
)
DEFAULT_WORKFLOW_RECOVERY = WorkflowRecovery(max_recovery_attempts=2)
