"""The speed and effort limits of an arm's joints: the model's, or else a guess."""

import numpy as np

from eisa.geometry.transform import Array
from eisa.model.actuators import effort_limit
from eisa.retarget.grip_force import GRAVITY
from eisa.robot_import.draft import ARM, listed
from eisa.robot_import.kinematic_tree import HINGE
from eisa.robot_import.survey import Survey

USUAL_SPEED = {True: 2.0, False: 0.3}  # of a hinge, and of a slide
DRAG_SHARE = 0.2  # of a joint's effort, the most that its damping may take
STRENGTH = 3  # a guessed effort over what it takes to hold the rest of the arm out straight


def joint_limits(found: Survey) -> dict[str, list[float]]:
    """The arm's settings. Efforts are among them only if the model lacks one."""
    skeleton = found.skeleton
    guesses = found.sheet.guesses
    model = skeleton.model
    names = skeleton.names(skeleton.arm)
    damping = model.dof_damping[model.jnt_dofadr[skeleton.arm]]
    stated_speeds = np.array([found.speed_limits.get(name, 0) for name in names])
    usual_speeds = [USUAL_SPEED[int(kind) == HINGE] for kind in model.jnt_type[skeleton.arm]]
    speeds = np.where(stated_speeds > 0, stated_speeds, usual_speeds)

    stated_efforts = np.array([effort_limit(found.spec, found.spec.joint(name)) for name in names])
    guessed_efforts = np.maximum(STRENGTH * _holding_efforts(found), damping * speeds / 2 / DRAG_SHARE)
    efforts = np.where(stated_efforts > 0, stated_efforts, guessed_efforts)
    dragged = DRAG_SHARE * efforts / (damping + 1e-9)

    if not stated_speeds.all():
        guesses[*ARM, "max_joint_speed"] = "the model gives none"
    elif (dragged < speeds).any():
        guesses[*ARM, "max_joint_speed"] = "lowered to what the motors give against the model's damping"
    settings = {"max_joint_speed": listed(np.minimum(speeds, dragged))}
    if not stated_efforts.all():
        guesses[*ARM, "max_joint_effort"] = "the model lacks some; give the maker's figures"
        settings["max_joint_effort"] = listed(np.maximum(efforts, 0.1), 1)
    return settings


def _holding_efforts(found: Survey) -> Array:
    """A hinge bears the weight beyond it at half of the length beyond it, and a slide bears that weight itself."""
    skeleton = found.skeleton
    model = found.skeleton.model
    anchors = skeleton.data.xanchor[[*skeleton.arm, *skeleton.hand[:1]]]
    links_m = np.linalg.norm(np.diff(anchors, axis=0, append=anchors[-1:]), axis=1)[: len(skeleton.arm)]
    levers = np.where(model.jnt_type[skeleton.arm] == HINGE, np.cumsum(links_m[::-1])[::-1] / 2, 1)
    return np.asarray(GRAVITY * model.body_subtreemass[model.jnt_bodyid[skeleton.arm]] * levers)
