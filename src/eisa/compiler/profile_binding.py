"""Composes the robot's published profile with a policy and an integration, and binds it."""

from collections.abc import Iterable

from eisa._util.documents import Document, Location
from eisa.deployment import ExecutionPolicy, Integration, compose
from eisa.isa.base import suggest
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, Failure, InputError
from eisa.program import Program
from eisa.robots.skills import BoundRobotSkillProfile, ProfileError, SkillEngine
from eisa.robots.skills.published import published_choices, published_resources

POLICY_KEYS = {"motion_policy": "motion", "runner_cfg": "runner"}


def unknown(document: Document, location: Location, lead: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for an unknown name, with the nearest valid ones."""
    return document.error(location, f"{lead} {name!r}; {suggest(name, valid)}", Code.UNKNOWN_NAME)


def refusal(document: Document, location: Location, cause: str, code: str) -> Failure:
    """The failure for well-formed input that this compiler cannot serve, located like bad input."""
    error = document.error(location, cause, code).error
    return Failure(code, error.message, **error.details)


def preset_refusal(policy: ExecutionPolicy | None, cause: str, name: str | int, *keys: str | int) -> Failure:
    """A refusal that is located in the execution policy if the preset is its own, and else in the robot's profile."""
    if policy and policy.preset_id == name:
        return refusal(policy.document, tuple(POLICY_KEYS.get(str(key), key) for key in keys), cause, Code.PARAMETER)
    return refusal(Document(None), ("skill_profile", "presets", name, *keys), cause, Code.PARAMETER)


def bind_profile(
    program: Program, robot: CapabilityProfile, policy: ExecutionPolicy | None, integration: Integration | None
) -> BoundRobotSkillProfile:
    """Binds the profile. Raises `InputError` where the files disagree, and `Failure` for an unsupported preset."""
    for component in (policy, integration):
        if component is None:
            continue
        if component.requires and (wanted := component.requires.embodiment_contract) != robot.contract_id:
            cause = f"needs a robot with the contract {wanted!r}, but {robot.robot_id} has {robot.contract_id!r}"
            raise component.document.error(("requires", "embodiment_contract"), cause)
    own = published_choices(robot)
    choices = compose(own, policy, integration)
    selection = program.cfg.integration
    if integration:
        _check_integration(integration, program, own.profile_id)
        for skill, name in integration.profile.skill_presets.items():
            if name not in choices.presets:
                cause = f"there is no preset {name!r} in the policy or the robot; {suggest(name, choices.presets)}"
                raise integration.document.error(("profile", "skill_presets", skill), cause, Code.UNKNOWN_NAME)
    runtime_preset = selection.runtime_preset if selection and (policy or own.presets) else None
    moving = bool(integration and integration.scene_binding.has_dynamic_obstacles)
    engine = SkillEngine(planner=robot.planner)
    try:
        return BoundRobotSkillProfile(choices, engine, published_resources(robot), runtime_preset, moving)
    except ProfileError as error:
        match error.location:
            case ("presets", preset, *keys):
                raise preset_refusal(policy, str(error), preset, *keys) from None
            case ("runtime_preset",):
                raise program.document.error(("integration", "runtime_preset"), str(error), Code.UNKNOWN_NAME) from None
        document = integration.document if integration else Document(None)
        raise document.error(("profile", *error.location), str(error)) from None


def _check_integration(integration: Integration, program: Program, profile_id: str) -> None:
    if integration.program_id != program.program_id:
        cause = f"the integration is for {integration.program_id!r}, but the program is {program.program_id!r}"
        raise integration.document.error(("program_id",), cause)
    if selection := program.cfg.integration:
        for key, actual in (("robot_profile", profile_id), ("scene_registry", integration.scene_binding.registry_id)):
            if (selected := getattr(selection, key)) != actual:
                cause = f"the program is for {selected!r}, not {actual!r}; change or remove its selection"
                raise program.document.error(("integration", key), cause)
