"""The capability profile (A.9): all that a compiler may assume of an executor."""

from collections import deque

from pydantic import Field, JsonValue

from eisa.isa.base import Flag, Id, Model
from eisa.isa.instruction import Opcode, Version
from eisa.isa.quantities import Duration, Force, Length, Mass
from eisa.isa.references import BOTH_HANDS, END_EFFECTOR, MOBILE_BASE, ResourceSelector
from eisa.isa.safety import SafetyEnvelope

GRASP_CAPABILITY = "interaction.grasp"
GRASPING = ("GRASP", "CARRY", "RELEASE")  # the opcodes that take a gripper
_ARM_OPCODES = ("REACH", "EXERT", "CONFIGURE", *GRASPING)


class VersionRange(Model):
    """The EISA versions that an executor accepts, both ends included."""

    lowest: Version
    highest: Version

    def admits(self, version: str) -> bool:
        """Whether a version is in range. Patch releases change no meaning, so only major and minor count."""
        lowest, asked, highest = ([int(n) for n in v.split(".")[:2]] for v in (self.lowest, version, self.highest))
        return lowest <= asked <= highest


class EndpointProfile(Model):
    """One way to command a resource, as a skill's contract asks for it. `commands` are named, such as `open`."""

    capabilities: tuple[Id, ...] = ()
    commands: tuple[Id, ...] = ()
    claims: tuple[Id, ...] = ()


class PlannerProfile(Model):
    """The executor's motion planner. With `dynamic_collisions` it also avoids obstacles that move."""

    id: Id
    dynamic_collisions: Flag


class ResourceProfile(Model):
    """A part of the robot, such as an arm or a base. Two can work at once if their `claims` are disjoint."""

    id: Id
    aliases: tuple[Id, ...] = ()
    roles: tuple[Id, ...]
    capabilities: tuple[Id, ...]
    claims: tuple[Id, ...]
    endpoints: dict[Id, EndpointProfile] = Field(default_factory=dict)
    payload: Mass | None = None
    max_opening: Length | None = None
    min_grip_force: Force | None = None
    max_grip_force: Force | None = None
    grasp_intents: tuple[Id, ...] = Field(default=(), exclude_if=lambda given: not given)  # of a hand with fingers

    def fits(self, selector: ResourceSelector) -> bool:
        """Whether a selector matches this resource, which it may name by an alias.

        Both hands are an end effector too, for a selector that names them.
        """
        named = (END_EFFECTOR,) if BOTH_HANDS in self.roles and selector.id == self.id else ()
        able = selector.role in (*self.roles, *named) and set(selector.capabilities) <= set(self.capabilities)
        return able and selector.id in (None, self.id, *self.aliases)


class Declaration(Model):
    """What an extension opcode must publish besides its schema (A.12), in words for a compiler's author."""

    preconditions: str
    principal_effect: str
    success: str
    failure: str
    safety: str
    result_fields: tuple[Id, ...]
    resources: str
    degradation: str


class OperationProfile(Model):
    """An opcode on offer. `choices` has the supported values of each negotiated parameter, such as `relation`."""

    parameter_schema: dict[str, JsonValue]
    resources: tuple[Id, ...] = ()
    choices: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    declaration: Declaration | None = None


class CapabilityProfile(Model):
    """What an executor offers: its operations, resources, limits and vocabularies.

    `frames` maps a role, such as `world`, to its frame. `conditions` holds what may change, such as the mode.
    `skill_profile` has the robot's own choices for a compiler: default resources, presets and grounding providers.
    """

    robot_id: Id
    contract_id: Id
    versions: VersionRange
    features: tuple[Id, ...] = ()
    required_features: tuple[Id, ...] = ()
    operations: dict[Opcode, OperationProfile]
    resources: tuple[ResourceProfile, ...]
    frames: dict[Id, Id]
    sensing: tuple[Id, ...] = ()
    tools: tuple[Id, ...] = ()
    limits: SafetyEnvelope
    predicates: tuple[Id, ...]
    relations: tuple[Id, ...]
    properties: tuple[Id, ...]
    events: tuple[Id, ...]
    extensions: dict[Id, Version] = Field(default_factory=dict)
    control_period: Duration
    stop_time: Duration | None = None
    planner: PlannerProfile | None = None
    skill_profile: dict[str, JsonValue] = Field(default_factory=dict)
    conditions: dict[str, JsonValue] = Field(default_factory=dict)

    def missing_part(self, opcode: str) -> str | None:
        """The part of a body for want of which a core opcode is not on offer, such as "gripper"."""
        if opcode in self.operations:
            return None
        roles = {role for resource in self.resources for role in resource.roles}
        if opcode == "NAVIGATE" and MOBILE_BASE not in roles:
            return "mobile base"
        if opcode in _ARM_OPCODES and END_EFFECTOR not in roles:
            return "arm"
        grasps = any(GRASP_CAPABILITY in each.capabilities for each in self.resources)
        return "gripper" if opcode in GRASPING and not grasps else None

    def digest(self) -> str:
        """The profile's digest, cached since every plan asks for it and canonical JSON of the schemas is slow."""
        if not (found := next((digest for profile, digest in tuple(_DIGESTS) if profile is self), None)):
            found = Model.digest(CapabilityProfile.model_validate_json(self.model_dump_json()))  # as a client has it
            _DIGESTS.append((self, found))
        return found


_DIGESTS = deque[tuple[CapabilityProfile, str]](maxlen=32)
