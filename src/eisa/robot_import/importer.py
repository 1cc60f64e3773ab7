"""Drafts a robot's file from its model."""

from pathlib import Path
from typing import Any

import numpy as np

from eisa._util.documents import Document, Location
from eisa.isa.errors import Code, InputError
from eisa.model.actuators import effort_limit
from eisa.model.assembly import Rig, rig_of
from eisa.robot_import.collision import concave_links, touching_links
from eisa.robot_import.digits import Digits, has_fingers
from eisa.robot_import.draft import ARM, GRIPPER, SIMULATION, RobotDraft, listed, placed
from eisa.robot_import.fingers import close_linkages
from eisa.robot_import.gripper import Hand, measure_hand
from eisa.robot_import.hand import MOST_N, derive_hand
from eisa.robot_import.mounting import AS_MODELED, Mounting, mountings
from eisa.robot_import.survey import Survey, joint_limits, survey
from eisa.robot_import.workspace import AREA_M, CENTERS_M, AreaSearch, WorkingArea, strength
from eisa.robots import Robot
from eisa.robots.description import ModelFile, RobotDescription
from eisa.robots.embodiment import Embodiment
from eisa.robots.skills.contracts import GRASP_CAPABILITY
from eisa.robots.skills.endpoints import SOLVED

PLACEHOLDER = "a placeholder"
FACING = 0.45  # of the way to an end of its range, the furthest that the first joint turns to face the work


class UnfinishedImportError(InputError):
    """The arm was found, but not all of its settings. `sheet` has those that were, and placeholders for the rest."""

    def __init__(self, model: ModelFile, sheet: RobotDraft, cause: str) -> None:
        super().__init__(f"the import of {model.path} stopped because {cause}", code=Code.FILE)
        self.sheet = RobotDraft({"unfinished": cause, **sheet.data}, sheet.guesses)


def import_robot(
    name: str, model: ModelFile, gripper: ModelFile | None, file: Path, *, may_move: bool = False
) -> RobotDraft:
    """Drafts the robot's `file`. Raises `InputError`, as `UnfinishedImportError` once it has found an arm.

    If it `may_move`, the arm is stood up and turned to face its work. One that a scene holds must stay where it is.
    """
    sheet = RobotDraft({"embodiment_id": name, SIMULATION: {}})
    try:
        found = survey(sheet, model, gripper, file.parent)
    except (ValueError, InputError) as error:
        raise InputError(f"{model.path} cannot be imported: {_cause(error)}", code=Code.FILE) from None
    _outline(found)
    try:
        _measure_hand(found)
        _rate_arm(sheet, mountings(found.tree) if may_move else [AS_MODELED], file)
    except (ValueError, InputError) as error:
        raise UnfinishedImportError(model, _in_order(sheet), _cause(error)) from None
    return _in_order(sheet)


def _cause(error: ValueError | InputError) -> str:
    return error.cause if isinstance(error, InputError) else str(error)


def _in_order(sheet: RobotDraft) -> RobotDraft:
    settings = sheet.simulation
    sheet.data[SIMULATION] = {key: settings[key] for key in RobotDescription.model_fields if key in settings}
    return sheet


def _outline(found: Survey) -> None:
    """Fills in every key, with a placeholder for each setting that is yet to be measured."""
    sheet = found.sheet
    tree = found.tree
    ranges = np.where(tree.model.jnt_limited[tree.arm, None], tree.model.jnt_range[tree.arm], 0)
    ratings = {"max_joint_acceleration": 1, "max_joint_jerk": 30, "payload_kg": 0.1}
    arm = {"tcp": {}, "home": listed(ranges.mean(axis=1)), **joint_limits(found), **ratings}
    arm |= {"compliance": "active", "wrist_sensor": found.has_force_sensor}
    sheet.simulation.update(control_parts={"arm": tree.names(tree.arm)}, arms={"arm": arm})
    sheet.simulation["working_area_m"] = [0.5, 0, 0]
    sheet.data["limits"] = _limits(0.8)
    _set_hand(sheet, Hand.placeholder(tree))
    unmeasured: list[Location] = [(*ARM, key) for key in ("tcp", "home", *ratings)]
    unmeasured += [(SIMULATION, "working_area_m"), GRIPPER, ("skill_profile", "command_presets", 0, "commands")]
    sheet.guesses |= dict.fromkeys(unmeasured, PLACEHOLDER)
    sensor = "a force sensor" if found.has_force_sensor else "none; forces come from joint efforts"
    sheet.guesses[*ARM, "wrist_sensor"] = f"the model has {sensor}"
    sheet.guesses["limits", "max_speed"] = "of the tool point, as are the limits below"


def _set_hand(sheet: RobotDraft, hand: Hand) -> None:
    sheet.simulation["control_parts"]["eef"] = hand.joints
    sheet.simulation["arms"]["arm"]["tcp"] = {"body": hand.palm, "position_m": [0, 0, 0], **placed(hand.tcp)}
    sheet.simulation["grippers"] = {"eef": hand.settings}
    sheet.data["skill_profile"] = _skill_profile(sheet.data["embodiment_id"], hand)


def _measure_hand(found: Survey) -> None:
    sheet = found.sheet
    if not found.tree.hand:
        raise ValueError("the model locks every joint of its hand. Give their ranges under simulation.joints")
    if has_fingers(found.tree.model, found.tree.hand):
        _derive_synergies(found)
        return
    found.change(close_linkages(found.tree), "nothing in the model holds this joint of the hand")
    hand = measure_hand(found.tree, found.spec)
    _set_hand(sheet, hand)
    if found.least_grip_n:
        force_n = sheet.simulation["grippers"]["eef"]["force_n"]
        force_n[0] = min(found.least_grip_n, force_n[1])
    if concave := concave_links(found.tree, hand):
        sheet.simulation["concave"] = concave
        sheet.guesses[SIMULATION, "concave"] = "one hull of each mesh would fill the hand's opening"
    del sheet.guesses[GRIPPER], sheet.guesses["skill_profile", "command_presets", 0, "commands"]
    sheet.guesses |= {
        (*ARM, "tcp"): "between the pads",
        (*GRIPPER, "force_n"): "at each pad, least and most; give the maker's values",
        (*GRIPPER, "speed_m_s"): "of the gap; give the maker's value",
        (*GRIPPER, "pad_friction"): "that of rubber",
    }


def _derive_synergies(found: Survey) -> None:
    sheet = found.sheet
    tree = found.tree
    names = tree.names(tree.hand)
    digits = Digits.of(tree.model, tree.hand)
    efforts = np.array([effort_limit(found.spec, found.spec.joint(name)) for name in names])
    settings, tcp = derive_hand(digits, efforts)
    _set_hand(sheet, Hand(names, digits.rest, digits.rest, tree.model.body(digits.shape.palm).name, tcp, settings))
    del sheet.guesses[GRIPPER], sheet.guesses["skill_profile", "command_presets", 0, "commands"]
    sheet.guesses |= {
        (*ARM, "tcp"): "between the pads of the pinch",
        (*GRIPPER, "speed_m_s"): "of the gap",
        (*GRIPPER, "pad_friction"): "that of rubber",
    }
    for name in settings["synergies"]:
        sheet.guesses[*GRIPPER, "synergies", name, "force_n"] = f"what the motors give, and at most {MOST_N:g} N"
    if "max_joint_effort" in settings:
        sheet.guesses[*GRIPPER, "max_joint_effort"] = "the model lacks some; give the maker's values"


def _rate_arm(sheet: RobotDraft, candidates: list[Mounting], file: Path) -> None:
    rig = _rig(sheet, file)
    arm = sheet.simulation["arms"]["arm"]
    if touching := touching_links(rig):
        sheet.simulation["touching"] = touching
        sheet.guesses[SIMULATION, "touching"] = "these links meet by design"
    rig, area = _mount(sheet, candidates, file)
    arm["home"] = listed(area.home)
    sheet.simulation["working_area_m"] = [round(float(area.center_m), 2), 0, 0]
    sheet.data["limits"] = _limits(round(min(0.8, 2 * float(area.center_m)), 1))
    size = "{:g} by {:g} m".format(*AREA_M)
    payload_kg, acceleration = strength(rig, area)
    arm.update(max_joint_acceleration=acceleration, max_joint_jerk=round(30 * acceleration, 1), payload_kg=payload_kg)
    sheet.guesses |= {
        (*ARM, "home"): "above the working area, pointing down",
        (SIMULATION, "working_area_m"): f"the tool points down in {area.covered:.0%} of {size} round this point",
        (*ARM, "max_joint_acceleration"): "what the effort limits leave beside the arm's weight",
        (*ARM, "max_joint_jerk"): "no model gives it",
        (*ARM, "payload_kg"): "half of what the effort limits could hold; give the maker's value",
    }


def _mount(sheet: RobotDraft, candidates: list[Mounting], file: Path) -> tuple[Rig, WorkingArea]:
    """Takes the first mounting in which the arm faces its working area, or else the one with the best area."""
    options = []
    searches = []
    for mounting in candidates:
        _set_mounting(sheet, mounting)
        searches.append(search := AreaSearch(rig := _rig(sheet, file)))
        if (area := search.furthest()) is None:
            continue
        faces = search.off_middle(area.home)[0] < FACING
        options.append(((faces, area.covered), mounting, rig, area))
        if faces:
            break
    if not options:
        _set_mounting(sheet, candidates[0])
        raise ValueError(_why_no_area(searches[0]))
    _, mounting, rig, area = max(options, key=lambda option: option[0])
    _set_mounting(sheet, mounting)
    return rig, area


def _set_mounting(sheet: RobotDraft, mounting: Mounting) -> None:
    pose, reason = mounting
    sheet.simulation.pop("mounting", None)
    sheet.guesses.pop((SIMULATION, "mounting"), None)
    if reason:
        sheet.simulation["mounting"] = placed(pose)
        sheet.guesses[SIMULATION, "mounting"] = reason


def _why_no_area(search: AreaSearch) -> str:
    if search.collisions:
        first, second = search.collisions.most_common(1)[0][0]
        return (
            f"it collides with itself wherever its tool points down, mostly {first!r} with {second!r}. "
            "If they touch by design, list them under simulation.touching"
        )
    return (
        f"its {len(search.arm.home)} joints, with {search.arm.levers_m[0]:.2f} m of reach, point the tool down nowhere "
        f"between {CENTERS_M[-1]:.2f} and {CENTERS_M[0]:.2f} m from its base. "
        "Check the joints' ranges and tcp, and give home, working_area_m and any simulation.mounting"
    )


def _rig(sheet: RobotDraft, file: Path) -> Rig:
    document = Document(sheet.data, file)
    return rig_of(Robot(document.parse(Embodiment), document))


def _limits(speed_m_s: float) -> dict[str, Any]:
    limits = {
        "max_speed": (speed_m_s, "m/s"),
        "max_angular_speed": (3, "rad/s"),
        "max_acceleration": (round(7.5 * speed_m_s), "m/s2"),
        "max_angular_acceleration": (20, "rad/s2"),
        "max_jerk": (150, "m/s3"),
    }
    return {key: {"value": value, "unit": unit} for key, (value, unit) in limits.items()}


def _skill_profile(name: str, hand: Hand) -> dict[str, Any]:
    endpoints: list[dict[str, Any]] = [
        {"endpoint_id": "motion", "control_part": "arm", "capabilities": list(SOLVED)},
        {"endpoint_id": "grasp", "control_part": "eef", "capabilities": [GRASP_CAPABILITY]},
    ]
    profile = {
        "contract_id": "single_arm_parallel_gripper",
        "profile_id": name,
        "resources": [{"resource_id": "primary_manipulator", "endpoints": endpoints}],
    }
    if "synergies" in hand.settings:
        return profile
    endpoints[1]["command_preset"] = "jaws"
    commands = {"open": listed(hand.open), "grasp": listed(hand.shut)}
    return profile | {"command_presets": [{"preset_id": "jaws", "control_part": "eef", "commands": commands}]}
