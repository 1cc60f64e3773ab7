"""Composes one skill profile from the robot's resources, the integration's choices and the execution policy."""

from typing import Any, TypeVar

from eisa.deployment.integration import Integration, TaskProfile
from eisa.deployment.lowerers import CALL_SKILLS
from eisa.deployment.policy import DEFAULT_POLICY, ExecutionPolicy
from eisa.robots.presets import SkillPolicyPreset
from eisa.robots.presets.preset import NO_MONITORS
from eisa.robots.skills import SKILLS, SkillChoices

Profile = TypeVar("Profile", bound=SkillChoices)


def compose(robot: Profile, policy: ExecutionPolicy | None, integration: Integration | None) -> Profile:
    """The robot's profile with the others' choices. Raises `InputError` where the components disagree.

    An execution policy overrules the presets that the robot selects. With none, and no default preset, ours serves.
    """
    task = integration.profile if integration else TaskProfile()
    presets = {name: _tuned(preset, task) for name, preset in robot.presets.items()}
    default = robot.default_preset
    if policy or not default:
        own = _preset(policy or DEFAULT_POLICY, integration)
        presets[default := own.preset_id] = own if policy else presets.get(own.preset_id, own)
    if integration and task.effect_monitors and not presets[default].verified:
        whose = f"policy {policy.policy_id!r}" if policy else f"preset {default!r}"
        raise integration.document.error(("profile", "effect_monitors"), f"{whose} {NO_MONITORS}")
    update = {
        "presets": presets,
        "default_preset": default,
        "skill_presets": ({} if policy else robot.skill_presets) | task.skill_presets,
        "defaults": robot.defaults | task.defaults,
        "grounding_providers": robot.grounding_providers | task.grounding_providers,
    }
    return robot.model_copy(update=update)


def _preset(policy: ExecutionPolicy, integration: Integration | None) -> SkillPolicyPreset:
    """An execution policy as a preset. Default options, and with no integration the monitors, are filled in."""
    task = integration.profile if integration else TaskProfile()
    if policy.effect_monitors and not policy.verified:
        raise policy.document.error(("effect_monitors",), f"policy {policy.policy_id!r} {NO_MONITORS}")
    derived: dict[str, Any] = {call: kind() for call, skill in CALL_SKILLS.items() if (kind := SKILLS[skill].options)}
    monitors = DEFAULT_POLICY.effect_monitors if policy.verified and not integration else {}
    preset = SkillPolicyPreset(
        preset_id=policy.preset_id,
        action_option_templates=derived if task.action_options is None else {},
        effect_assurance=policy.effect_assurance,
        effect_monitors=monitors | policy.effect_monitors,
        motion_policy=policy.motion,
        tracking_policy=policy.tracking,
        recovery_policy=policy.recovery,
        workflow_recovery_policy=policy.workflow_recovery,
        runner_cfg=policy.runner,
        required_planner=None if policy.planner else policy.required_planner,
    )
    return _tuned(preset, task)


def _tuned(preset: SkillPolicyPreset, task: TaskProfile) -> SkillPolicyPreset:
    update = {
        "action_option_templates": preset.action_option_templates | (task.action_options or {}),
        "effect_monitors": preset.effect_monitors | (task.effect_monitors if preset.verified else {}),
    }
    return preset.model_copy(update=update)
