"""The capability profile, derived from a robot's file and what its driver senses."""

from functools import lru_cache

from eisa.executor.control.wrench_estimator import senses_of
from eisa.executor.opcodes import operations
from eisa.executor.opcodes.grasp import intents_of
from eisa.executor.predicates.evaluate import RELATIONS, decidable
from eisa.executor.predicates.properties import JOINT, OWN
from eisa.executor.safety.enforceable import own_limits
from eisa.geometry.frames import BASE
from eisa.hardware.protocol import DriverInfo
from eisa.isa.articulation import STATE
from eisa.isa.capability import GRASPING, CapabilityProfile, OperationProfile, ResourceProfile, VersionRange
from eisa.isa.events import EventKind
from eisa.isa.instruction import ARM_CLEARANCE, EISA_VERSION, PROJECTED
from eisa.isa.parameters import PARAMETERS, SUPPORT
from eisa.isa.predicates import Condition
from eisa.isa.quantities import Duration, Force, Length, Mass
from eisa.isa.references import BOTH_HANDS, END_EFFECTOR, MOBILE_BASE
from eisa.isa.spatial import ENTITY, ENTITY_ORIGIN, WORLD
from eisa.robots import Robot
from eisa.robots.skills import SkillChoices
from eisa.robots.skills.engine import PLANNER


@lru_cache(maxsize=16)
def capability_profile(robot: Robot, info: DriverInfo) -> CapabilityProfile:
    """What an executor of this robot and driver publishes about itself."""
    choices = robot.embodiment.skill_profile.model_dump(
        mode="json", include=set(SkillChoices.model_fields), exclude_none=True
    )
    senses = senses_of(robot, info)
    extensions = [kind.extension for kind in operations().values() if kind.extension]
    looking = ["OBSERVE"] if "camera" in info.senses and any(each.arm for each in robot.body.cameras.values()) else []
    both = (_both_hands(robot),) if robot.pair and "wrist_wrench" in senses else ()  # the squeeze must be measured
    described = {
        opcode: OperationProfile(
            parameter_schema=(
                operation.extension.schema if operation.extension else PARAMETERS[opcode]
            ).model_json_schema(),
            resources=tuple(robot.manipulators) if opcode in looking else resources,
            choices=_with_support(operation.choices_on(robot)) if both else operation.choices_on(robot),
            declaration=operation.extension.declaration if operation.extension else None,
        )
        for opcode, operation in operations().items()
        if (resources := _able(robot, opcode)) is not None
    }
    return CapabilityProfile(
        robot_id=robot.id,
        contract_id=robot.embodiment.skill_profile.contract_id,
        versions=VersionRange(lowest=EISA_VERSION, highest=EISA_VERSION),
        features=(PROJECTED, ARM_CLEARANCE) if len(robot.manipulators) > 1 else (PROJECTED,),
        operations=described,
        resources=tuple(
            _resource(robot, name) for name in robot.skills.resources if robot.hands.get(name, name) == name
        )
        + both,
        frames={"world": WORLD, "base": BASE, "entity": ENTITY + "<id>", "entity_origin": ENTITY_ORIGIN + "<id>"},
        sensing=tuple(sorted(senses)),
        limits=own_limits(robot, info),
        predicates=tuple(
            kind.model_fields["type"].default for kind in Condition.__subclasses__() if decidable(kind, senses)
        ),
        relations=RELATIONS,
        properties=(*OWN, STATE, JOINT + "<name>"),
        events=tuple(map(str, EventKind)),
        extensions={each.opcode.partition("/")[0]: each.opcode.partition("@")[2] for each in extensions},
        control_period=Duration(info.period_s),
        stop_time=Duration(robot.descriptor.stop_time_s),
        planner=PLANNER.model_copy(
            update={"dynamic_collisions": not info.senses.isdisjoint({"object_pose", "camera"})}
        ),
        skill_profile={key: value for key, value in choices.items() if value},
        conditions={"simulation": info.simulated},
    )


def _able(robot: Robot, opcode: str) -> tuple[str, ...] | None:
    """The resources that an opcode may be bound to, or None if this robot cannot do it at all."""
    return (robot.graspers or None) if opcode in GRASPING else operations()[opcode].resources_on(robot)


def _with_support(choices: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {key: (*values, SUPPORT) if key == "grasp_intent" else values for key, values in choices.items()}


def _both_hands(robot: Robot) -> ResourceProfile:
    one, other = (robot.manipulators[name] for name in robot.pair)
    return ResourceProfile(
        id=BOTH_HANDS,
        roles=(BOTH_HANDS,),
        capabilities=tuple(each for each in one.capabilities if each in other.capabilities),
        claims=robot.claims(BOTH_HANDS),
        payload=Mass(2 * min(one.arm.payload_kg, other.arm.payload_kg)),
        grasp_intents=("hold", SUPPORT),
    )


def _resource(robot: Robot, name: str) -> ResourceProfile:
    resource = robot.skills.resources[name]
    hand = robot.manipulators.get(name)
    gripper = hand.span if hand and hand.grasps else None
    return ResourceProfile(
        id=name,
        aliases=tuple(alias for alias, own in robot.hands.items() if own == name != alias),
        roles=(END_EFFECTOR,) if hand else (MOBILE_BASE,) if name == robot.base else (),
        capabilities=resource.capabilities,
        claims=robot.claims(name),
        endpoints=dict(resource.endpoints),
        payload=hand and Mass(hand.arm.payload_kg),
        max_opening=gripper and Length(gripper.opening_m),
        min_grip_force=gripper and Force(gripper.force_n[0]),
        max_grip_force=gripper and Force(gripper.force_n[1]),
        grasp_intents=intents_of(hand) if hand and hand.hand else (),
    )
