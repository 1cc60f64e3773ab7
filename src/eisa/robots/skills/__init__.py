"""Skill profiles: what skills need, what a robot offers, and the binding of one to the other."""

from eisa.robots.skills.binding import BoundRobotSkillProfile, ResolvedSkillBinding
from eisa.robots.skills.choices import ResourceBinding, SkillChoices
from eisa.robots.skills.claims import ResourceClaim, RuntimeEndpointTarget
from eisa.robots.skills.contracts import (
    BATCH_INVERSE_KINEMATICS_CAPABILITY,
    CARTESIAN_POSE_CAPABILITY,
    FORWARD_KINEMATICS_CAPABILITY,
    GRASP_CAPABILITY,
    INVERSE_KINEMATICS_CAPABILITY,
    DisjointResourceSlots,
    DisjointSlotEndpoints,
    SkillBindingContract,
    SkillEndpointRequirement,
    SkillResourceSlot,
)
from eisa.robots.skills.endpoints import (
    ADAPTERS,
    ControlPartEndpoint,
    ControlPartEndpointAdapter,
    EndpointResolution,
    ResourceEndpoint,
    ResourceEndpointAdapter,
)
from eisa.robots.skills.engine import SKILLS, Skill, SkillEngine
from eisa.robots.skills.errors import AmbiguousSkillBindingError, ProfileError, StaleProfileError, UnsupportedSkillError
from eisa.robots.skills.profile import RobotSkillProfile
from eisa.robots.skills.resources import ControlPartCommandProfile, RobotResource

__all__ = [
    "ADAPTERS",
    "BATCH_INVERSE_KINEMATICS_CAPABILITY",
    "CARTESIAN_POSE_CAPABILITY",
    "FORWARD_KINEMATICS_CAPABILITY",
    "GRASP_CAPABILITY",
    "INVERSE_KINEMATICS_CAPABILITY",
    "SKILLS",
    "AmbiguousSkillBindingError",
    "BoundRobotSkillProfile",
    "ControlPartCommandProfile",
    "ControlPartEndpoint",
    "ControlPartEndpointAdapter",
    "DisjointResourceSlots",
    "DisjointSlotEndpoints",
    "EndpointResolution",
    "ProfileError",
    "ResolvedSkillBinding",
    "ResourceBinding",
    "ResourceClaim",
    "ResourceEndpoint",
    "ResourceEndpointAdapter",
    "RobotResource",
    "RobotSkillProfile",
    "RuntimeEndpointTarget",
    "Skill",
    "SkillBindingContract",
    "SkillChoices",
    "SkillEndpointRequirement",
    "SkillEngine",
    "SkillResourceSlot",
    "StaleProfileError",
    "UnsupportedSkillError",
]
