"""A robot's whole file, and the views of it that the other levels use."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pydantic import model_validator

from eisa.documents import Document
from eisa.isa.base import Id, Model, suggest
from eisa.isa.safety import KinematicLimits
from eisa.robots.body import Body
from eisa.robots.descriptor import Descriptor, Manipulator, stop_time_s
from eisa.robots.skill_profile import CARTESIAN_POSE_CAPABILITY, GRASP_CAPABILITY, RobotSkillProfile


class Embodiment(Model):
    """`limits` are those of each tool point, and nothing may relax them."""

    embodiment_id: Id
    description: str = ""
    simulation: Body
    limits: KinematicLimits
    skill_profile: RobotSkillProfile

    @model_validator(mode="after")
    def _halves_agree(self) -> Self:
        body, profile = self.simulation, self.skill_profile
        if missing := [key for key, value in self.limits if value is None]:
            raise ValueError(f"limits lacks {', '.join(missing)}")
        presets = {preset.preset_id: preset for preset in profile.command_presets}
        needs: dict[str, Collection[str]] = {CARTESIAN_POSE_CAPABILITY: body.arms, GRASP_CAPABILITY: body.grippers}
        for endpoint in (endpoint for resource in profile.resources for endpoint in resource.endpoints):
            part = endpoint.control_part
            for valid in (body.control_parts, *(needs[each] for each in endpoint.capabilities if each in needs)):
                if part not in valid:
                    raise ValueError(f"endpoint {endpoint.endpoint_id!r} cannot use {part!r}; {suggest(part, valid)}")
            if (preset := endpoint.command_preset) and preset not in presets:
                raise ValueError(f"there is no command preset {preset!r}; {suggest(preset, presets)}")
        for part in body.grippers:
            joints, commands = len(body.control_parts[part]), self.commands(part)
            if any(len(commands.get(name, ())) != joints for name in ("open", "grasp")):
                raise ValueError(f"the gripper {part!r} needs a preset with open and grasp, of {joints} values each")
        return self

    def commands(self, part: str) -> dict[str, tuple[float, ...]]:
        presets = (preset for preset in self.skill_profile.command_presets if preset.control_part == part)
        return {name: values for preset in presets for name, values in preset.commands.items()}


@dataclass(frozen=True, eq=False)
class Robot:
    """An embodiment with the document that it came from, for errors that only its model reveals."""

    embodiment: Embodiment
    document: Document

    @property
    def id(self) -> str:
        return self.embodiment.embodiment_id

    @property
    def body(self) -> Body:
        return self.embodiment.simulation

    @cached_property
    def manipulators(self) -> dict[str, Manipulator]:
        profile, found = self.embodiment.skill_profile, {}
        for name, resource in profile.by_id.items():
            motion, grasp = map(resource.endpoint_with, (CARTESIAN_POSE_CAPABILITY, GRASP_CAPABILITY))
            if motion and grasp:
                joints = (joint for part in profile.control_parts(name) for joint in self.body.control_parts[part])
                found[name] = Manipulator(
                    id=name,
                    arm_part=motion.control_part,
                    gripper_part=grasp.control_part,
                    arm=self.body.arms[motion.control_part],
                    gripper=self.body.grippers[grasp.control_part],
                    capabilities=tuple(sorted({each for end in resource.endpoints for each in end.capabilities})),
                    claims=tuple(sorted({f"joint:{joint}" for joint in joints})),
                )
        return found

    @cached_property
    def descriptor(self) -> Descriptor:
        limits = self.embodiment.limits
        stop_s = stop_time_s(limits, [each.arm for each in self.manipulators.values()])
        return Descriptor(embodiment_id=self.id, limits=limits, stop_time_s=stop_s, manipulators=self.manipulators)
