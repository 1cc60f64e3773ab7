"""The program, robot, policy and integration of one compilation, and what they choose for each call."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

from eisa.compiler.profile_binding import bind_profile, refusal, unknown
from eisa.compiler.selectors import Selectors
from eisa.deployment import ExecutionPolicy, Integration
from eisa.deployment.integration import RuntimeServices
from eisa.deployment.lowerers import CALL_SKILLS, LowererCfg
from eisa.deployment.providers import GroundingProvider
from eisa.isa.base import suggest
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, InputError
from eisa.isa.references import BOTH_HANDS, END_EFFECTOR
from eisa.program import Call, Program, RegisteredSemanticCallCfg
from eisa.program.calls import PRIMARY
from eisa.robots.presets import COMPOSITE_EFFECT, EffectMonitorRef, SkillPolicyPreset
from eisa.robots.skills import SKILLS, AmbiguousSkillBindingError, UnsupportedSkillError
from eisa.robots.skills.engine import PICK_UP

T = TypeVar("T")


class CompileConfig:
    """The choices for each call. `skills` is the bound skill profile, and `call_skills` gives the calls' skills."""

    def __init__(
        self,
        program: Program,
        profile: CapabilityProfile,
        policy: ExecutionPolicy | None,
        integration: Integration | None,
        call_skills: Mapping[str, str],
    ) -> None:
        self.program = program
        self.profile = profile
        self.policy = policy
        self.integration = integration
        self.skills = bind_profile(program, profile, policy, integration)
        self._call_skills = {**CALL_SKILLS, **call_skills}
        self.selectors = Selectors(program, profile)
        self._services = integration.runtime_services if integration else RuntimeServices()
        samples = {call.id: call for call in program.calls}  # calls of one id share their choices
        self.presets = {call_id: self.skills.preset(self._call_skills.get(call_id)) for call_id in samples}
        presets = list(self.presets.values()) or [self.skills.preset(None)]
        self.verified = presets[0].verified
        self.max_recoveries = min(preset.workflow_recovery_policy.max_recovery_attempts for preset in presets)
        for call in samples.values():
            self._check_preset(call)
            self.provider(call)

    @property
    def hands(self) -> dict[str, frozenset[str]]:
        """The claims of each resource that is an arm, with its gripper if it has one."""
        arms = (each for each in self.profile.resources if END_EFFECTOR in each.roles)
        names = (name for each in arms for name in (each.id, *each.aliases))
        return {name: frozenset(self.skills.resources[name].claim.names) for name in names}

    @property
    def has_both_hands(self) -> bool:
        """Whether the robot can hold one object with two hands."""
        return any(BOTH_HANDS in each.roles for each in self.profile.resources)

    def check_able(self, call: Call, opcode: str) -> None:
        """Raises if the robot lacks the part of a body that a call's opcode takes."""
        if part := self.profile.missing_part(opcode):
            cause = f"{self.profile.robot_id} has no {part}, so it cannot {call.id.rpartition('.')[2]}"
            raise refusal(self.program.document, call.location, cause, Code.RESOURCE)

    def check_calls(self, catalog: Callable[[], Iterable[str]]) -> None:
        """Raises if the profile configures a call that is not in the catalog."""
        for preset in self.presets.values():
            for key, table in (
                ("action_options", preset.action_option_templates),
                ("effect_monitors", preset.effect_monitors),
                ("grounding_providers", self.skills.source_profile.grounding_providers),
            ):
                if strays := [call_id for call_id in table if call_id not in catalog()]:
                    cause = f"there is no call {strays[0]!r}; {suggest(strays[0], catalog())}"
                    raise self._error(key, cause, strays[0])

    def preset(self, call: Call) -> SkillPolicyPreset:
        """The execution policy preset of a call."""
        return self.presets[call.id]

    def named_resource(self, call: Call, slot: str = PRIMARY) -> str | None:
        """The hand that the program names for a call. Raises unless the robot can do the call with it."""
        document = self.program.document
        where = (*call.location, "resources")
        if call.cfg.resources == {slot: BOTH_HANDS} and call.id in ("pick", "place") and self.has_both_hands:
            return BOTH_HANDS
        for each, name in call.cfg.resources.items():
            if name not in self.skills.resources:
                lead = f"{self.profile.robot_id} has no resource"
                raise unknown(document, (*where, each), lead, name, self.skills.resources)
        if call.id not in self._call_skills and self.hands.keys() >= set(call.cfg.resources.values()):
            return call.cfg.resources.get(slot)  # its steps say what it takes
        try:
            with suppress(AmbiguousSkillBindingError):  # the executor chooses
                self.skills.resolve(self._call_skills.get(call.id, PICK_UP.skill_id), call.cfg.resources)
        except UnsupportedSkillError as error:
            self.check_able(call, "GRASP")
            raise refusal(document, where if call.cfg.resources else call.location, str(error), Code.RESOURCE) from None
        return call.cfg.resources.get(slot)

    def default_resource(self, skill: str, slot: str = PRIMARY) -> str | None:
        """The profile's default hand for a skill. With none, the executor chooses."""
        return self.skills.resolve(skill).resource_ids[slot] if skill in self.skills.source_profile.defaults else None

    def options(self, call: Call, kind: type[T]) -> T:
        """A call's action options."""
        options = self.preset(call).action_option_templates[call.id]
        assert isinstance(options, kind)  # as `_check_preset` has seen
        return options

    def lowerer(self, call_id: str) -> LowererCfg | None:
        """The integration's entry for a registered call, if it has one."""
        return next((each for each in self._services.registered_semantic_lowerers if each.call_id == call_id), None)

    def monitor(self, call: Call) -> EffectMonitorRef | None:
        """The monitor that verifies a call's effect, or None if its preset is projected."""
        return self.preset(call).effect_monitors.get(call.id, COMPOSITE_EFFECT) if self.verified else None

    def provider(self, call: Call) -> GroundingProvider | None:
        """The grounding provider that the profile selects for a call, if any."""
        if (name := self.skills.source_profile.grounding_providers.get(call.id)) is None:
            return None
        try:
            return self._services.provider(call.id, name)
        except ValueError as error:
            raise self._error("grounding_providers", str(error), call.id) from None

    def _check_preset(self, call: Call) -> None:
        preset = self.preset(call)
        skill = SKILLS.get(self._call_skills.get(call.id, ""))
        lead = f"preset {preset.preset_id!r}"
        if preset.verified != self.verified:
            cause = f"{call.id} is {preset.effect_assurance} under {lead}, unlike the first call"
            raise self._error("skill_presets", f"{cause}; a run has one assurance")
        curated = not isinstance(call.cfg, RegisteredSemanticCallCfg)  # only these need a monitor by name
        if self.verified and curated and call.id not in preset.effect_monitors:
            raise self._error("effect_monitors", f"{lead} is verified, so {call.id} needs an entry in effect_monitors")
        if skill and skill.options and call.id in CALL_SKILLS:
            if (options := preset.action_option_templates.get(call.id)) is None:
                cause = f"{lead} has no options for {call.id}; add `{call.id}: {{kind: {skill.skill_id}}}`"
                raise self._error("action_options", cause)
            if type(options) is not skill.options:
                cause = f"the options of {call.id} must be exactly {skill.options.__name__}, of kind {skill.skill_id}"
                raise self._error("action_options", cause, call.id)

    def _error(self, key: str, cause: str, *below: str) -> InputError:
        """An error that is located in the integration, since that can mend whatever the robot's profile lacks."""
        if self.integration:
            return self.integration.document.error(("profile", key, *below), cause)
        return InputError(cause, path=f"the skill_profile of {self.profile.robot_id}")
