"""The robot file of an environment's robot: the import of its model, with what its controller can and cannot do."""

from pathlib import Path
from typing import Any

from eisa.isa.errors import Code, InputError
from eisa.robosuite.tracking import ArmDescription
from eisa.robot_import.cache import MODEL, ROBOT_FILE, cached_import
from eisa.robot_import.draft import RobotDraft, listed
from eisa.robot_import.importer import import_robot
from eisa.robots.description import ModelFile

SPEED_SHARE = 0.9  # of what the largest action gives. The rest is for corrections.
ACCELERATION_SHARE = 0.2
MOST_TURN_RAD_S = 1.5  # of the tool. Faster turns take more torque than a wrist has, or bend the tool's path.
MOST_TURN_RAD_S2 = 5.0
LEAST_GRIP_N = 1.0
# An operational-space controller holds the tool to its command, and lets the elbow creep toward its home posture.
FREE_ELBOW = {"tool_following": {"distance_m": 0.02, "angle_rad": 0.15}}
ARM_TOLERANCES = {"rest_speed": 0.1}
JAW_TOLERANCES = {"goal_m": 0.004, "rest_m": 0.0005, "settle_s": 0.3, "felt_n": 0.02}


def robot_file(mjcf: str, arm: ArmDescription, period_s: float) -> Path:
    """The file of a robot with this model and controller, in the cache of imported robots."""

    def write(folder: Path) -> None:
        (folder / MODEL).write_text(mjcf, encoding="utf-8")
        try:
            draft = import_robot(arm.name.lower(), ModelFile(path=MODEL), None, folder / ROBOT_FILE)
        except InputError as fault:
            raise InputError(f"its robot cannot be driven: {fault.cause}", code=Code.SCENE) from None
        _state_arm(draft, arm, period_s)
        _state_gripper(draft.simulation["grippers"]["eef"], arm, period_s)
        (folder / ROBOT_FILE).write_text(RobotDraft(draft.data).text(), encoding="utf-8")

    facts = arm.model_dump_json(exclude={"action_frame"})
    return cached_import(f"{mjcf}{facts}{period_s}".encode() + Path(__file__).read_bytes(), write)


def _state_arm(draft: RobotDraft, arm: ArmDescription, period_s: float) -> None:
    if tuple(joints := draft.simulation["control_parts"]["arm"]) != arm.joints:
        raise InputError(f"its controller drives {arm.joints}, but its arm has the joints {joints}", code=Code.SCENE)
    settings = draft.simulation["arms"]["arm"]
    settings.update(home=list(arm.home), wrist_sensor=True, tolerances=dict(ARM_TOLERANCES))
    speeds = SPEED_SHARE * arm.top_speeds(period_s)
    accelerations = ACCELERATION_SHARE * arm.top_accelerations()
    if not arm.moves_pose:
        settings["max_joint_speed"] = listed(speeds.clip(max=settings["max_joint_speed"]))
        settings["max_joint_acceleration"] = listed(accelerations.clip(max=settings["max_joint_acceleration"]))
        return
    settings["tolerances"] |= FREE_ELBOW
    for key, most in (
        ("max_speed", speeds[:3].min()),
        ("max_acceleration", accelerations[:3].min()),
        ("max_angular_speed", min(*speeds[3:], MOST_TURN_RAD_S)),
        ("max_angular_acceleration", min(*accelerations[3:], MOST_TURN_RAD_S2)),
    ):
        limit = draft.data["limits"][key]
        limit["value"] = round(min(limit["value"], float(most)), 3)


def _state_gripper(settings: dict[str, Any], arm: ArmDescription, period_s: float) -> None:
    """It takes no force, so whatever is asked for, it may press with all that it has."""
    most_n = settings["force_n"][1]
    settings.update(gap_steps=arm.grip_steps, force_n=[min(LEAST_GRIP_N, most_n), most_n], overshoot_n=most_n)
    settings.update(speed_m_s=round(settings["opening_m"] / (arm.grip_steps * period_s), 3), tolerances=JAW_TOLERANCES)
