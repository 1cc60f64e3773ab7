"""What a preset asks of each motion: its limits, its time, its recovery and how closely the arm must follow."""

import math
from typing import Any

from eisa.compiler.configuration import CompileConfig
from eisa.compiler.profile_binding import preset_refusal
from eisa.compiler.steps import given
from eisa.isa.contract import Following, Policy
from eisa.isa.errors import InputError
from eisa.isa.quantities import Acceleration, Angle, Duration, Length, Speed
from eisa.isa.safety import KinematicLimits, SafetyEnvelope
from eisa.program import Call
from eisa.robots.presets import SkillPolicyPreset
from eisa.robots.presets.policies import SLOWEST_M_S, JointTracking

LONGEST_PATH_M = 5  # of a tool point in one instruction, with detours and retries
MAX_SEGMENTS = 10  # on that path, each from rest to rest
MAX_ATTEMPTS = 100


class PresetLimits:
    """The limits of each call. The graph has those that all of them keep to, which are `shared`."""

    def __init__(self, setup: CompileConfig, max_speed_m_s: float | None) -> None:
        for preset in setup.presets.values():
            _check_runner(setup, preset)
        if max_speed_m_s is not None and not SLOWEST_M_S <= max_speed_m_s < math.inf:
            raise InputError(f"the maximum speed must be finite and at least {SLOWEST_M_S} m/s, not {max_speed_m_s}")
        limits = {key: _kinematic_limits(setup, preset, max_speed_m_s) for key, preset in setup.presets.items()}
        bounds = {key: [getattr(own, key) for own in limits.values()] for key in KinematicLimits.model_fields}
        self.shared = KinematicLimits(**{key: max(values) for key, values in bounds.items() if values and all(values)})
        self._contracts = {key: _action_contract(setup.presets[key], own) for key, own in limits.items()}
        self._stricter = {
            key: SafetyEnvelope(kinematic_limits=own) for key, own in limits.items() if own != self.shared
        }

    def of(self, call: Call) -> tuple[dict[str, Any], SafetyEnvelope | None]:
        """The contract of a call's motions, and the envelope of its nodes if that is stricter than the graph's."""
        return self._contracts[call.id], self._stricter.get(call.id)


def _kinematic_limits(setup: CompileConfig, preset: SkillPolicyPreset, max_speed_m_s: float | None) -> KinematicLimits:
    """The lowest of the caller's limits, the program's, the preset's and the robot's own."""
    motion = preset.motion_policy
    own = setup.profile.limits.kinematic_limits
    speeds = [speed for speed in (max_speed_m_s, setup.program.cfg.max_speed, motion.velocity_limit) if speed]
    surge = motion.acceleration_limit
    speed = Speed(min(*speeds, own.max_speed or math.inf)) if speeds else None
    acceleration = Acceleration(min(surge, own.max_acceleration or math.inf)) if surge else None
    return KinematicLimits(**given(max_speed=speed, max_acceleration=acceleration))


def _check_runner(setup: CompileConfig, preset: SkillPolicyPreset) -> None:
    """Raises for a timeout that the robot cannot keep, so that this is not found out in a stop."""
    robot = setup.profile
    for key, needed_s, what in (
        ("command_timeout", robot.control_period, "answer a command"),
        ("safe_stop_timeout", robot.stop_time, "stop"),
    ):
        if (allowed_s := getattr(preset.runner_cfg, key)) and (needed_s is None or allowed_s < needed_s):
            takes = f"may take {needed_s:.3g} s" if needed_s else "does not say how long it takes"
            cause = f"{key} is {allowed_s:g} s, but {robot.robot_id} {takes} to {what}; raise or remove it"
            raise preset_refusal(setup.policy, cause, preset.preset_id, "runner_cfg", key)


def closed_loop(preset: SkillPolicyPreset) -> dict[str, Any]:
    """The fields of an instruction's `Policy` that differ from its defaults."""
    recovery = preset.recovery_policy
    tracking = preset.tracking_policy
    wanted: dict[str, Any] = {
        "max_recovery_attempts": min(recovery.max_replans + recovery.max_action_retries, MAX_ATTEMPTS),
        "moved_distance": Length(recovery.goal_translation_threshold),
        "moved_angle": Angle(recovery.goal_rotation_threshold),
    }
    if isinstance(tracking, JointTracking):
        wanted["following"] = Following(
            max_moving_error=tracking.in_flight_max_abs_error,
            max_final_error=tracking.terminal_max_abs_error,
            settle_within=Duration(tracking.terminal_settle_timeout),
            violations=tracking.consecutive_violations,
            acceptances=tracking.consecutive_acceptances,
            grace=Duration(tracking.grace_period),
        )
    elif tracking.settle_duration:
        wanted["dwell"] = Duration(tracking.settle_duration)
    return {key: value for key, value in wanted.items() if value != Policy.model_fields[key].default}


def _action_contract(preset: SkillPolicyPreset, limits: KinematicLimits) -> dict[str, Any]:
    """The contract of each motion. A slowed robot gets more time than the preset's timeout, for its longest path."""
    changed = closed_loop(preset)
    speed = limits.max_speed
    acceleration = limits.max_acceleration
    slowed_s = LONGEST_PATH_M / speed if speed else 0
    slowed_s += 2 * math.sqrt(LONGEST_PATH_M * MAX_SEGMENTS / acceleration) if acceleration else 0
    timeout = Duration(preset.recovery_policy.action_timeout + math.ceil(slowed_s) + changed.get("dwell", 0))
    return {"timeout": timeout} | ({"policy": Policy.model_validate(changed)} if changed else {})
