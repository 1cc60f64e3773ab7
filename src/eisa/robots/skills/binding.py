"""A profile that has been checked against an engine. It says who does a skill, and under which preset."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import or_
from types import MappingProxyType

from eisa.isa.base import suggest
from eisa.robots.presets import DynamicCollisionMode, SkillPolicyPreset
from eisa.robots.presets.preset import SAFE
from eisa.robots.skills.choices import ResourceBinding, SkillChoices
from eisa.robots.skills.claims import ResolvedResource, ResourceClaim, RuntimeEndpointTarget
from eisa.robots.skills.engine import Skill, SkillEngine
from eisa.robots.skills.errors import AmbiguousSkillBindingError, ProfileError, StaleProfileError, UnsupportedSkillError


@dataclass(frozen=True)
class ResolvedSkillBinding:
    """A skill with a resource for each slot. It plans nothing, and moves nothing."""

    skill: Skill
    resources: Mapping[str, ResolvedResource]

    @property
    def resource_ids(self) -> dict[str, str]:
        """The name of each slot's resource."""
        return {slot: each.resource_id for slot, each in self.resources.items()}

    @property
    def claim(self) -> ResourceClaim:
        """All that its resources occupy."""
        return reduce(or_, (each.claim for each in self.resources.values()))

    @property
    def action_binding(self) -> dict[tuple[str, str], RuntimeEndpointTarget]:
        """The controller of each slot's endpoint that the skill uses."""
        used = ((slot.slot_id, each.endpoint_id) for slot in self.skill.contract.slots for each in slot.endpoints)
        return {(slot, endpoint): self.resources[slot].targets[endpoint] for slot, endpoint in used}


class BoundRobotSkillProfile:
    """A profile that fits its engine, and answers which resources and preset a skill gets.

    `runtime_preset` overrules the profile's own choice. `dynamic_obstacles` says that the scene declares some.
    """

    def __init__(
        self,
        profile: SkillChoices,
        engine: SkillEngine,
        resources: Mapping[str, ResolvedResource],
        runtime_preset: str | None = None,
        dynamic_obstacles: bool = False,
    ) -> None:
        self.source_profile = profile
        self.resources = MappingProxyType(dict(resources))
        self._choices = profile.model_copy(deep=True)  # a frozen model's mappings can still be edited
        self._engine = engine
        self._revision = engine.revision
        self._runtime_preset = runtime_preset
        self._dynamic_obstacles = dynamic_obstacles
        self._check_choices()
        self._check_presets()

    @property
    def skills(self) -> dict[str, Skill]:
        """The installed skills that this robot can do."""
        return {name: skill for name, skill in self._installed().items() if self.candidates(name)}

    @property
    def targets(self) -> frozenset[RuntimeEndpointTarget]:
        """Every controller that an endpoint leads to."""
        return frozenset(target for each in self.resources.values() for target in each.targets.values())

    def candidates(self, skill_id: str, selections: Mapping[str, str] | None = None) -> list[ResourceBinding]:
        """Every valid assignment of resources to a skill's slots that agrees with `selections`."""
        return [ResourceBinding(resources=each) for each in self._match(skill_id, selections or {})[0]]

    def resolve(self, skill_id: str, selections: Mapping[str, str] | None = None) -> ResolvedSkillBinding:
        """The only assignment, or else the default with `selections` put in. The order of declaration never decides."""
        found, objections = self._match(skill_id, selections or {})
        if not found:
            raise UnsupportedSkillError(f"{self._choices.profile_id} cannot do {skill_id}: {'; '.join(objections)}")
        default = self._choices.defaults.get(skill_id)
        chosen = found[0] if len(found) == 1 else {**(default.resources if default else {}), **(selections or {})}
        if chosen not in found:
            ways = " or ".join(", ".join(f"{slot}={name}" for slot, name in each.items()) for each in found)
            raise AmbiguousSkillBindingError(f"{skill_id} can be done with {ways}; select one, or give a default")
        resources = {slot: self.resources[name] for slot, name in chosen.items()}
        return ResolvedSkillBinding(self._skill(skill_id), MappingProxyType(resources))

    def preset(self, skill_id: str | None = None) -> SkillPolicyPreset:
        """The runtime preset, or else the skill's, or else the default."""
        choices = self._choices
        self._skill(skill_id) if skill_id else self._installed()
        if not (name := self._runtime_preset or choices.skill_presets.get(skill_id or "") or choices.default_preset):
            raise ProfileError(f"no preset is selected for {skill_id or 'this call'}; give a default_preset")
        preset = choices.presets[name].model_copy(deep=True)
        if name != SAFE or not self._dynamic_obstacles:
            return preset
        motion = preset.motion_policy.model_copy(update={"dynamic_collision_mode": DynamicCollisionMode.REQUIRED})
        return preset.model_copy(update={"motion_policy": motion})

    def _installed(self) -> dict[str, Skill]:
        if self._engine.revision != self._revision:
            raise StaleProfileError(f"the engine's skills have changed; bind {self._choices.profile_id} again")
        return self._engine.skills

    def _skill(self, skill_id: str, *location: str) -> Skill:
        if skill_id not in (installed := self._installed()):
            raise UnsupportedSkillError(f"there is no skill {skill_id!r}; {suggest(skill_id, installed)}", *location)
        return installed[skill_id]

    def _match(self, skill_id: str, selections: Mapping[str, str]) -> tuple[list[dict[str, str]], list[str]]:
        """The valid assignments, and why the others are not."""
        contract = self._skill(skill_id).contract
        objections = list[str]()
        fitting = []
        for slot_id, name in selections.items():
            if slot_id not in contract.slot_ids:
                raise UnsupportedSkillError(
                    f"{skill_id} has no slot {slot_id!r}; {suggest(slot_id, contract.slot_ids)}"
                )
            if name not in self.resources:
                cause = f"{self._choices.profile_id} has no resource {name!r}; {suggest(name, self.resources)}"
                raise UnsupportedSkillError(cause)
        for slot in contract.slots:
            names = [selections[slot.slot_id]] if slot.slot_id in selections else self.resources
            faults = {name: list(slot.objections(self.resources[name])) for name in names}
            fitting.append([self.resources[name] for name in names if not faults[name]])
            objections += [] if fitting[-1] else [each for name in names for each in faults[name]]
        found = []
        for chosen in product(*fitting):
            conflicts = list(contract.conflicts(assignment := dict(zip(contract.slot_ids, chosen, strict=True))))
            objections += conflicts
            found += [] if conflicts else [{slot: each.resource_id for slot, each in assignment.items()}]
        return found, list(dict.fromkeys(objections)) or ["it has no resources"]

    def _check_choices(self) -> None:
        for skill_id in self._choices.skill_presets:
            self._skill(skill_id, "skill_presets", skill_id)
        for skill_id, default in self._choices.defaults.items():
            try:
                self.resolve(skill_id, default.resources)
            except UnsupportedSkillError as error:
                raise ProfileError(str(error), "defaults", skill_id) from None
            except AmbiguousSkillBindingError:
                pass  # it is incomplete
            if open_slots := [
                slot for slot in self._skill(skill_id).contract.slot_ids if slot not in default.resources
            ]:
                cause = f"the default of {skill_id} is incomplete; give a resource for {open_slots[0]!r} too"
                raise ProfileError(cause, "defaults", skill_id)

    def _check_presets(self) -> None:
        choices = self._choices
        planner = self._engine.planner
        if (name := self._runtime_preset) and name not in choices.presets:
            raise ProfileError(f"there is no preset {name!r}; {suggest(name, choices.presets)}", "runtime_preset")
        reachable = {self._runtime_preset, choices.default_preset, *choices.skill_presets.values()}
        for name, preset in choices.presets.items():
            if preset.required_planner not in (None, planner and planner.id):
                has = f"the executor's is {planner.id!r}" if planner else "the executor names none"
                cause = f"preset {name!r} requires the planner {preset.required_planner!r}, but {has}; remove that"
                raise ProfileError(cause, "presets", name, "required_planner")
            motion = preset.motion_policy
            guarded = name == SAFE and self._dynamic_obstacles
            if name not in reachable or not (guarded or motion.dynamic_collision_mode == DynamicCollisionMode.REQUIRED):
                continue
            lead = f"preset {name!r} must avoid obstacles that move"
            if guarded and motion.strategy != "motion_gen":
                cause = f"{lead}, so its strategy must be motion_gen, not {motion.strategy}"
                raise ProfileError(cause, "presets", name, "motion_policy", "strategy")
            if not (planner and planner.dynamic_collisions):
                raise ProfileError(f"{lead}, which this executor cannot follow", "presets", name, "motion_policy")
