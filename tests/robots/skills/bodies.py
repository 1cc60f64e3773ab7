"""A body with two arms, a torso and a base, the profile of the specification's example, and edited robot files."""

import json

from eisa._util.documents import read_document
from eisa.robots import bundled_robots, load_robot
from eisa.robots.description import RobotDescription
from eisa.robots.presets import EffectAssurance, ExecutionRunnerCfg, MotionPolicy, PickUpOptions, SkillPolicyPreset
from eisa.robots.skills import (
    BATCH_INVERSE_KINEMATICS_CAPABILITY,
    CARTESIAN_POSE_CAPABILITY,
    FORWARD_KINEMATICS_CAPABILITY,
    GRASP_CAPABILITY,
    ControlPartCommandProfile,
    ControlPartEndpoint,
    RobotResource,
    RobotSkillProfile,
)

PANDA, SIDES = load_robot("panda").body, ("left", "right")
PARTS = {"base": ("x", "y", "yaw"), "torso": ("lift",)}
for side in SIDES:
    PARTS |= {f"{side}_arm": tuple(f"{side}_{n}" for n in range(7)), f"{side}_hand": (f"{side}_a", f"{side}_b")}
BODY = RobotDescription(
    model=PANDA.model,
    control_parts=PARTS | {"full_body": PARTS["base"] + PARTS["torso"] + PARTS["left_arm"] + PARTS["right_arm"]},
    arms={f"{side}_arm": PANDA.arms["arm"] for side in SIDES},
    grippers={f"{side}_hand": PANDA.grippers["eef"] for side in SIDES},
    working_area_m=(0.5, 0, 0),
)
MOVES = frozenset({CARTESIAN_POSE_CAPABILITY, FORWARD_KINEMATICS_CAPABILITY, BATCH_INVERSE_KINEMATICS_CAPABILITY})
JAWS = ControlPartCommandProfile.joint_positions(open=[0.04, 0.04], grasp=[0, 0])
PRESET = SkillPolicyPreset(
    preset_id="default",
    action_option_templates={"pick": PickUpOptions()},
    effect_assurance=EffectAssurance.PROJECTED,
    motion_policy=MotionPolicy(strategy="ik_interp"),
    runner_cfg=ExecutionRunnerCfg(command_timeout=2.0),
)


def resource(name, members=(), **endpoints):
    return {name: RobotResource(resource_id=name, endpoints=endpoints, members=members)}


def part(name, *capabilities):
    return ControlPartEndpoint(control_part=name, capabilities=capabilities)


def participant(side):
    leaves = resource(f"{side}_arm_leaf", control=part(f"{side}_arm"))
    leaves |= resource(f"{side}_hand_leaf", control=part(f"{side}_hand"))
    motion = ControlPartEndpoint(control_part=f"{side}_arm", capabilities=MOVES)
    return leaves | resource(
        f"{side}_participant", tuple(leaves), motion=motion, grasp=part(f"{side}_hand", GRASP_CAPABILITY)
    )


LEFT, BOTH = participant("left"), participant("left") | participant("right")


def profile(resources=BOTH, **fields):
    commands = {f"{side}_hand": JAWS for side in SIDES}
    given = {"command_profiles": commands, "presets": {"default": PRESET}, "default_preset": "default"} | fields
    return RobotSkillProfile(profile_id="example_robot", resources=resources, **given)


def panda_with(folder, *resources, **fields):
    """The Panda's file, with more in its skill profile."""
    data = read_document(bundled_robots()["panda"]).data
    data["skill_profile"]["resources"] += resources
    data["skill_profile"] |= fields
    (file := folder / "robot.json").write_text(json.dumps(data, indent=1))
    return file
