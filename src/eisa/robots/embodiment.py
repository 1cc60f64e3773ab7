"""A robot's whole file, and the views of it that the other levels use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pydantic import field_validator, model_validator

from eisa._util.documents import Document
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.isa.base import Id, Model, Number
from eisa.isa.references import BOTH_HANDS
from eisa.isa.safety import KinematicLimits
from eisa.robots.description import RobotDescription
from eisa.robots.descriptor import BRAKING_SHARE, NO_GRIPPER, Descriptor, Manipulator, as_jaws, stop_time_s
from eisa.robots.hand import Hand
from eisa.robots.skills import BoundRobotSkillProfile, ProfileError, RobotSkillProfile, SkillEngine
from eisa.robots.skills.contracts import PLANAR_POSE_CAPABILITY
from eisa.robots.skills.endpoints import WHEELS
from eisa.robots.skills.engine import BARE_ARM, GRASP, MOTION, PICK_UP
from eisa.robots.skills.resources import ControlPartCommandProfile


class LeRobotLayout(Model):
    """How LeRobot records this robot: `<joint>.pos` in degrees, and the gripper's one joint from 0 to 100.

    `gripper_travel` has that joint's positions at 0, which is closed, and at 100.
    """

    robot_type: Id
    gripper_travel: tuple[Number, Number]

    @field_validator("gripper_travel")
    @classmethod
    def _has_length(cls, travel: tuple[float, float]) -> tuple[float, float]:
        if travel[0] == travel[1]:
            raise ValueError(f"both ends are {travel[0]:g}; give the closed position, and then the fully open one")
        return travel


class Embodiment(Model):
    """A robot's file. `limits` are those of each tool point, and nothing may relax them.

    `unfinished` is what stopped an import. Such a file holds placeholders, so no robot is made from it.
    """

    unfinished: str | None = None
    embodiment_id: Id
    description: str = ""
    simulation: RobotDescription
    limits: KinematicLimits
    skill_profile: RobotSkillProfile
    lerobot: LeRobotLayout | None = None

    @field_validator("unfinished")
    @classmethod
    def _is_finished(cls, cause: str | None) -> None:
        if cause is not None:
            raise ValueError(f"its import stopped because {cause}. Then replace each placeholder, and delete this key")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if missing := [key for key, value in self.limits if value is None]:
            raise ValueError(f"limits lacks {', '.join(missing)}")
        for part, gripper in self.simulation.grippers.items():
            joints = len(self.simulation.control_parts[part])
            commands = self.commands(part)
            if isinstance(gripper, Hand) and commands:
                raise ValueError(f"the hand {part!r} takes its postures from its synergies; delete its command preset")
            if not isinstance(gripper, Hand) and any(
                len(commands.get(name, ())) != joints for name in GRASP.required_commands
            ):
                raise ValueError(f"the gripper {part!r} needs a preset with open and grasp, of {joints} values each")
            if self.lerobot and joints != 1:
                raise ValueError(f"`lerobot` is for a gripper of one joint, and {part!r} has {joints}")
        return self

    def commands(self, part: str) -> dict[str, tuple[float, ...]]:
        """The named joint positions of a control part, such as `open` and `grasp`."""
        presets = (each for each in self.skill_profile.command_presets if (each.control_part or each.preset_id) == part)
        return {name: values for preset in presets for name, values in preset.commands.items()}


@dataclass(frozen=True, eq=False)
class Robot:
    """An embodiment with the document that it came from, for errors that only binding or its model reveals."""

    embodiment: Embodiment
    document: Document
    loader_version: int = LOADER_VERSION

    def __post_init__(self) -> None:
        try:
            if self.body.grippers and not self.graspers:
                self.skills.resolve(PICK_UP.skill_id)  # raises, with what each resource lacks
            if not self.manipulators and (self.body.arms or not self.base):
                wanted = "an arm, with motion.cartesian_pose" if self.body.arms else "the base, with motion.planar_pose"
                raise ProfileError(f"no resource has a `motion` endpoint for {wanted}", "resources")
        except ProfileError as error:
            raise self.document.error(("skill_profile", *error.location), str(error)) from None

    @property
    def id(self) -> str:
        """Its name in results."""
        return self.embodiment.embodiment_id

    @property
    def body(self) -> RobotDescription:
        """The physical half of its file."""
        return self.embodiment.simulation

    @cached_property
    def skills(self) -> BoundRobotSkillProfile:
        """Its skill profile, bound to its body."""
        profile = self.embodiment.skill_profile
        hands = {part: each for part, each in self.body.grippers.items() if isinstance(each, Hand)}
        postures = {part: hand.synergies[hand.first].postures for part, hand in hands.items()}
        derived = [
            ControlPartCommandProfile(preset_id=part, commands={"open": rows[0], "grasp": rows[-1]})
            for part, rows in postures.items()
        ]
        presets = (*profile.command_presets, *derived)
        return profile.model_copy(update={"command_presets": presets}).bind(SkillEngine(self.body))

    @cached_property
    def hands(self) -> dict[str, str]:
        """Each resource that can pick, with the manipulator that it is. Of several on one arm, the plainest is that.

        An arm with which nothing can pick counts by the resources that move it.
        """
        composites = {each.resource_id for each in self.embodiment.skill_profile.resources if each.members}
        able = [name for each in self.skills.candidates(PICK_UP.skill_id) for name in each.resources.values()]
        gripping = {self._parts(name)[0] for name in able}
        moving = (name for name, each in self.skills.resources.items() if not any(BARE_ARM.objections(each)))
        able += [name for name in moving if self._parts(name)[0] not in gripping]
        plainest: dict[str, str] = {}
        for name in sorted(able, key=lambda name: (len(self.skills.resources[name].claim.names), name in composites)):
            arm, gripper = self._parts(name)
            if (first := plainest.setdefault(arm, name)) != name and self._parts(first)[1] != gripper:
                raise ProfileError(f"{first!r} and {name!r} put two grippers on {arm!r}; keep one", "resources")
        return {name: plainest[self._parts(name)[0]] for name in able}

    @cached_property
    def manipulators(self) -> dict[str, Manipulator]:
        """One manipulator for each arm, by resource, however many names it goes by."""
        return {name: self._manipulator(name) for name, own in self.hands.items() if name == own}

    @property
    def graspers(self) -> tuple[str, ...]:
        """The manipulators that have a gripper."""
        return tuple(name for name, each in self.manipulators.items() if each.grasps)

    @cached_property
    def pair(self) -> tuple[str, ...]:
        """The two manipulators that can hold one object together, or none. Each must place its tool freely."""
        arms = [each.arm for each in self.manipulators.values()]
        able = len(arms) == len(self.graspers) == 2 and all(len(arm.home) >= 6 for arm in arms)
        is_own_name = BOTH_HANDS in self.skills.resources
        return self.graspers if able and not is_own_name and all(arm.compliance == "active" for arm in arms) else ()

    def members(self, resource: str) -> tuple[str, ...]:
        """The two arms that `both_hands` stands for, or else the resource itself."""
        return self.pair if resource == BOTH_HANDS and self.pair else (resource,)

    @cached_property
    def base(self) -> str | None:
        """The resource that drives it about, if any does."""
        motion = MOTION.endpoint_id
        for name, resource in self.skills.resources.items():
            if (
                resource.targets.get(motion) == WHEELS
                and PLANAR_POSE_CAPABILITY in resource.endpoints[motion].capabilities
            ):
                return name
        return None

    def claims(self, resource: str) -> tuple[str, ...]:
        """What a resource occupies. The base claims the arm too, since it moves all that the arm's plans depend on."""
        parts = (*self.members(resource), *(self.manipulators if resource == self.base else ()))
        return tuple(sorted({name for each in parts for name in self.skills.resources[each].claim.names}))

    @cached_property
    def descriptor(self) -> Descriptor:
        """What the translation layer knows of it."""
        limits = self.embodiment.limits
        arms = [each.arm for each in self.manipulators.values()]
        stop_s = stop_time_s(limits, [*arms, self.body.torso] if self.body.torso else arms)
        if chassis := self.body.base:
            braking_s = chassis.max_speed_m_s / chassis.max_acceleration_m_s2 / BRAKING_SHARE
            stop_s = max(stop_s, braking_s + (chassis.walking.closing_s if chassis.legs else 0))
        return Descriptor(embodiment_id=self.id, limits=limits, stop_time_s=stop_s, manipulators=self.manipulators)

    def _parts(self, name: str) -> tuple[str, str]:
        """A resource's arm, and its gripper if it can pick."""
        targets = self.skills.resources[name].targets
        picks = self.skills.candidates(PICK_UP.skill_id, {"primary": name})
        return targets[MOTION.endpoint_id].target_id, targets[GRASP.endpoint_id].target_id if picks else ""

    def _manipulator(self, name: str) -> Manipulator:
        resource = self.skills.resources[name]
        (arm, gripper) = self._parts(name)
        if arm not in self.body.arms or gripper not in ("", *self.body.grippers):
            raise ProfileError(f"the motion and grasp of {name!r} must be control parts", "resources")
        declared = self.body.grippers.get(gripper, NO_GRIPPER)
        hand = declared if isinstance(declared, Hand) else None
        return Manipulator(
            id=name,
            arm_part=arm,
            gripper_part=gripper,
            arm=self.body.arms[arm],
            gripper=as_jaws(declared, declared.first) if isinstance(declared, Hand) else declared,
            capabilities=resource.capabilities,
            claims=resource.claim.names,
            hand=hand,
            synergy=hand.first if hand else None,
        )
