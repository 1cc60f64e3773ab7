"""The speed limit of a graph, and the time and recovery that each of its motions is allowed."""

import math
from typing import Any

from eisa.compiler.setup import Setup
from eisa.deployment import ExecutionPolicy
from eisa.deployment.policy import SLOWEST_M_S
from eisa.isa.contract import Policy
from eisa.isa.errors import InputError
from eisa.isa.quantities import Angle, Duration, Length, Speed

LONGEST_PATH_M = 5  # of a tool point in one instruction, with detours and retries
MOST_ATTEMPTS = 100


def speed_limit(setup: Setup, max_speed_m_s: float | None) -> Speed | None:
    """The lower of the caller's and the policy's. It never exceeds the robot's own."""
    if max_speed_m_s is not None and not SLOWEST_M_S <= max_speed_m_s < math.inf:
        raise InputError(f"the maximum speed must be finite and at least {SLOWEST_M_S} m/s, not {max_speed_m_s}")
    asked = [limit for limit in (max_speed_m_s, setup.policy.motion.velocity_limit) if limit]
    fastest = setup.profile.limits.kinematic_limits.max_speed or math.inf
    return Speed(min(*asked, fastest)) if asked else None


def action_contract(policy: ExecutionPolicy, speed: Speed | None) -> dict[str, Any]:
    """The policy's timeout is for a robot at its own pace, so a slowed one gets the time that its path may take."""
    recovery = policy.recovery
    attempts = recovery.max_replans + recovery.max_action_retries
    wanted = {
        "max_recovery_attempts": min(attempts, MOST_ATTEMPTS),
        "moved_distance": Length(recovery.goal_translation_threshold),
        "moved_angle": Angle(recovery.goal_rotation_threshold),
    }
    changed = {key: value for key, value in wanted.items() if value != Policy.model_fields[key].default}
    timeout = Duration(recovery.action_timeout + (math.ceil(LONGEST_PATH_M / speed) if speed else 0))
    return {"timeout": timeout} | ({"policy": Policy.model_validate(changed)} if changed else {})
