"""The skills that are installed, and what there is to run them with. It knows no profile."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from eisa.isa.base import Model
from eisa.isa.capability import PlannerProfile
from eisa.robots.description import RobotDescription
from eisa.robots.presets import options
from eisa.robots.skills.contracts import (
    CARTESIAN_POSE_CAPABILITY,
    GRASP_CAPABILITY,
    DisjointResourceSlots,
    DisjointSlotEndpoints,
    SkillBindingContract,
    SkillEndpointRequirement,
    SkillResourceSlot,
)
from eisa.robots.skills.endpoints import ADAPTERS, ResourceEndpoint, ResourceEndpointAdapter
from eisa.robots.skills.errors import ProfileError

# Policy files require the planner by this name, which stands for RRT-Connect as OMPL has it.
PLANNER = PlannerProfile(id="ompl", dynamic_collisions=True)
MOTION = SkillEndpointRequirement(endpoint_id="motion", capabilities=(CARTESIAN_POSE_CAPABILITY,))
GRASP = SkillEndpointRequirement(
    endpoint_id="grasp", capabilities=(GRASP_CAPABILITY,), required_commands=("open", "grasp")
)


@dataclass(frozen=True)
class Skill:
    """A skill's needs, and the exact type of its `options`. One that is not `agent_visible` is in no catalog."""

    skill_id: str
    contract: SkillBindingContract
    options: type[Model] | None = None
    agent_visible: bool = True


def hand(slot_id: str) -> SkillResourceSlot:
    """A slot for an arm with a gripper."""
    apart = DisjointSlotEndpoints(endpoint_ids=(MOTION.endpoint_id, GRASP.endpoint_id))
    return SkillResourceSlot(slot_id=slot_id, endpoints=(MOTION, GRASP), constraints=(apart,))


BARE_ARM = SkillResourceSlot(slot_id="primary", endpoints=(MOTION,))
ONE_HAND = SkillBindingContract(slots=(hand("primary"),))
TWO_HANDS = SkillBindingContract(
    slots=(hand("source"), hand("destination")), constraints=(DisjointResourceSlots(slots=("source", "destination")),)
)
PICK_UP = Skill("pick_up", ONE_HAND, options.PickUpOptions)
SKILLS = {
    skill.skill_id: skill
    for skill in (
        PICK_UP,
        Skill("place", ONE_HAND, options.PlaceOptions),
        Skill("hand_over", TWO_HANDS, options.HandOverOptions),
        Skill("slide", ONE_HAND, options.SlideOptions),
        Skill("move_held_object", ONE_HAND, options.MoveHeldObjectOptions),
        Skill("pour", ONE_HAND, options.PourOptions),
        Skill("push_object", ONE_HAND, options.PushObjectOptions),
    )
}


class SkillEngine:
    """The installed skills and adapters. A compiler's has no `body`. `revision` counts the changes to `skills`."""

    def __init__(
        self,
        body: RobotDescription | None = None,
        *,
        planner: PlannerProfile | None = PLANNER,
        adapters: Iterable[ResourceEndpointAdapter] = (),
    ) -> None:
        self.body = body
        self.planner = planner
        self.revision = 0
        self._actions = dict(SKILLS)
        self.adapters: dict[type[ResourceEndpoint], ResourceEndpointAdapter] = {}
        for adapter in (*ADAPTERS, *adapters):
            if (kind := adapter.endpoint_type) in self.adapters:
                raise ProfileError(f"{kind.__name__} already has an adapter; give another controller its own type")
            self.adapters[kind] = adapter

    @property
    def actions(self) -> Mapping[str, Skill]:
        """Every installed skill, by id."""
        return MappingProxyType(self._actions)

    @property
    def skills(self) -> dict[str, Skill]:
        """The skills that an agent is shown."""
        return {name: skill for name, skill in self._actions.items() if skill.agent_visible}

    def register(self, skill: Skill, *, replace: bool = False) -> None:
        """Installs a skill. Even an equal replacement is a change, since what stands behind it may differ."""
        if skill.skill_id in self._actions and not replace:
            raise ProfileError(f"the skill {skill.skill_id!r} is installed already; pass replace=True")
        self.revision += skill.agent_visible or skill.skill_id in self.skills
        self._actions[skill.skill_id] = skill
