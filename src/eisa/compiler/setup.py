"""The program, robot, policy and integration of one compilation, checked against each other."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from eisa.compiler.names import unknown
from eisa.deployment import ExecutionPolicy, Integration
from eisa.deployment.integration import TaskProfile
from eisa.deployment.lowerers import LowererCfg
from eisa.deployment.monitors import COMPOSITE_EFFECT, EffectMonitorRef
from eisa.documents import Document, Location
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, Failure
from eisa.isa.references import END_EFFECTOR, ResourceSelector
from eisa.program import Call, Program, RegisteredSemanticCallCfg

T = TypeVar("T")
GRASPING = ResourceSelector(role=END_EFFECTOR, capabilities=("interaction.grasp",))


def refusal(document: Document, location: Location, cause: str, code: str) -> Failure:
    """Well-formed input that this compiler cannot serve, located like bad input."""
    error = document.error(location, cause, code).error
    return Failure(code, error.message, **error.details)


@dataclass(frozen=True)
class Setup:
    program: Program
    profile: CapabilityProfile
    policy: ExecutionPolicy
    integration: Integration | None

    @cached_property
    def task(self) -> TaskProfile:
        return self.integration.profile if self.integration else TaskProfile()

    @cached_property
    def hands(self) -> dict[str, frozenset[str]]:
        """The claims of each resource that can grasp."""
        return {each.id: frozenset(each.claims or [each.id]) for each in self.profile.resources if each.fits(GRASPING)}

    def check(self) -> None:
        if not self.hands:
            raise Failure(Code.RESOURCE, f"{self.profile.robot_id} has no resource that can grasp")
        self._check_component(self.policy)
        if self.integration:
            self._check_component(self.integration)
            self._check_integration(self.integration)

    def _check_component(self, component: ExecutionPolicy | Integration) -> None:
        document, robot = component.document, self.profile
        if component.requires and (wanted := component.requires.embodiment_contract) != robot.contract_id:
            cause = f"needs a robot with the contract {wanted!r}, but {robot.robot_id} has {robot.contract_id!r}"
            raise document.error(("requires", "embodiment_contract"), cause)
        for location in component.unsupported:
            cause = f"{location[-1]} would change the outcome, and is not supported; remove it"
            raise refusal(document, location, cause, Code.PARAMETER)
        settings = component.profile if isinstance(component, Integration) else component
        if settings.effect_monitors and not self.policy.verified:
            location = ("effect_monitors",) if settings is component else ("profile", "effect_monitors")
            cause = f"policy {self.policy.policy_id!r} is projected, and so runs no monitor; remove them, or verify"
            raise document.error(location, cause)

    def _check_integration(self, integration: Integration) -> None:
        document = integration.document
        if integration.program_id != self.program.program_id:
            cause = f"the integration is for {integration.program_id!r}, but the program is {self.program.program_id!r}"
            raise document.error(("program_id",), cause)
        for skill, preset in self.task.skill_presets.items():
            if preset != self.policy.preset_id:
                cause = f"the preset {preset!r} is not available; the policy gives only {self.policy.preset_id!r}"
                raise refusal(document, ("profile", "skill_presets", skill), cause, Code.PARAMETER)
        for call_id in sorted(self.task.grounding_providers.keys() & {"pick", "place"}):
            cause = f"{call_id} is grounded by the executor, and takes no provider"
            raise refusal(document, ("profile", "grounding_providers", call_id), cause, Code.PARAMETER)

    def named_resource(self, call: Call, slot: str = "primary") -> str | None:
        return self._hand(call.cfg.resources.get(slot), self.program.document, (*call.location, "resources", slot))

    def default_resource(self, skill: str, slot: str = "primary") -> str | None:
        if not self.integration:
            return None
        name = self.task.defaults.get(skill, {}).get(slot)
        return self._hand(name, self.integration.document, ("profile", "defaults", skill, slot))

    def _hand(self, name: str | None, document: Document, location: Location) -> str | None:
        if name and name not in self.hands:
            raise unknown(document, location, f"{self.profile.robot_id} has no hand", name, self.hands)
        return name

    def options(self, call_id: str, kind: type[T]) -> T:
        options = self.task.action_options.get(call_id)
        return options if isinstance(options, kind) else kind()

    def lowerer(self, call_id: str) -> LowererCfg | None:
        entries = self.integration.runtime_services.registered_semantic_lowerers if self.integration else ()
        return next((entry for entry in entries if entry.call_id == call_id), None)

    def monitor(self, call: Call) -> EffectMonitorRef | None:
        """What verifies a call's effect: nothing, if the policy is projected."""
        if not self.policy.verified:
            return None
        if monitor := self.task.effect_monitors.get(call.id) or self.policy.effect_monitors.get(call.id):
            return monitor
        if not self.integration or isinstance(call.cfg, RegisteredSemanticCallCfg):
            return COMPOSITE_EFFECT  # the format demands a named monitor only of its built-in calls
        cause = f"policy {self.policy.policy_id!r} is verified, so {call.id} needs an entry in effect_monitors"
        raise self.integration.document.error(("profile", "effect_monitors"), cause)
