"""How the joints of a hand are driven: by motors, as mimics, through a linkage, or by nothing."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array, norm
from eisa.robot_import.kinematic_tree import HINGE, KinematicTree, Mimic, mimics_of
from eisa.robots.description import JointChange
from eisa.scene.body_tree import lineage

PARALLEL = 0.99  # the cosine between two axes


def hand_actuators(tree: KinematicTree) -> list[int]:
    """The actuators that move a joint of the hand."""
    return [each for each in range(tree.model.nu) if set(transmission(tree.model, each)) & set(tree.hand)]


def transmission(model: mujoco.MjModel, actuator: int) -> dict[int, float]:
    """The joints that an actuator moves, each with its weight in the actuator's length."""
    kind = int(model.actuator_trntype[actuator])
    target = int(model.actuator_trnid[actuator, 0])
    weights = {}
    if kind == int(mujoco.mjtTrn.mjTRN_TENDON):
        weights = _tendon_weights(model, target)
    elif kind in (int(mujoco.mjtTrn.mjTRN_JOINT), int(mujoco.mjtTrn.mjTRN_JOINTINPARENT)):
        weights = {target: 1.0}
    return {joint: weight * model.actuator_gear[actuator, 0] for joint, weight in weights.items()}


def drivers(tree: KinematicTree) -> list[int]:
    """The one or two joints that set the jaws' gap. Raises `ValueError` for a hand of another kind."""
    mimics = mimics_of(tree.model)
    driven = {joint for actuator in hand_actuators(tree) for joint in transmission(tree.model, actuator)}
    driven = driven or _finger_roots(tree)
    leaders = {mimics[joint].leader if joint in mimics else joint for joint in driven}
    if len(leaders) > 2:
        listed = ", ".join(tree.names(sorted(leaders)))
        raise ValueError(
            f"its hand has {len(leaders)} joints that move independently ({listed}), and a gripper has two jaws. "
            "Under simulation.joints, fix the others or have them follow one"
        )
    return sorted(leaders)


def travel_of(tree: KinematicTree, joint: int) -> Array:
    """A driver's range, or as much of it as its position servo may be sent to. Raises `ValueError` if it has none."""
    model = tree.model
    low, high = model.jnt_range[joint] if model.jnt_limited[joint] else (-np.inf, np.inf)
    for actuator in hand_actuators(tree):
        if (targets := _servo_targets(model, actuator, joint)) is not None:
            low = max(low, targets.min())
            high = min(high, targets.max())
    if not -np.inf < low < high < np.inf:
        raise ValueError(f"the finger joint {model.joint(joint).name!r} has no range. Give one under simulation.joints")
    return np.array([low, high])


def close_linkages(tree: KinematicTree) -> dict[str, JointChange]:
    """Ties each joint that nothing holds in place, as in a four-bar finger that was modelled as a tree.

    A link on a driven one turns back, so that its pad stays parallel, and a link beside one turns with it.
    """
    model = tree.model
    data = tree.data
    driving = drivers(tree)
    held = {*driving, *mimics_of(model), *in_loops(model), *np.flatnonzero(model.jnt_stiffness).tolist()}
    changes = {}
    for joint in (joint for joint in tree.hand if joint not in held):
        carriers = [driver for driver in driving if model.jnt_bodyid[driver] in lineage(model, model.jnt_bodyid[joint])]
        driver = min(carriers or driving, key=lambda each: norm(data.xanchor[each] - data.xanchor[joint]))
        cosine = float(data.xaxis[joint] @ data.xaxis[driver])
        if abs(cosine) > PARALLEL and int(model.jnt_type[joint]) == int(model.jnt_type[driver]) == HINGE:
            change = JointChange(follows=model.joint(driver).name, ratio=round(-cosine if carriers else cosine))
        else:
            change = JointChange(fixed=True)
        changes[model.joint(joint).name] = change
    return changes


def _servo_targets(model: mujoco.MjModel, actuator: int, joint: int) -> Array | None:
    """Where the ends of an actuator's control range put a joint. None unless it is a position servo of that alone."""
    bias, spring = model.actuator_biasprm[actuator, :2]
    if spring >= 0 or model.actuator_dyntype[actuator] or not model.actuator_ctrllimited[actuator]:
        return None
    mimics = mimics_of(model)
    length_at_zero = 0.0
    length_per_unit = 0.0
    for moved, weight in transmission(model, actuator).items():
        mimic = mimics.get(moved, Mimic(moved, 0, 1))
        if mimic.leader != joint:
            return None
        length_at_zero += weight * mimic.offset
        length_per_unit += weight * mimic.ratio
    lengths = (model.actuator_gainprm[actuator, 0] * model.actuator_ctrlrange[actuator] + bias) / -spring
    return np.asarray((lengths - length_at_zero) / length_per_unit) if length_per_unit else None


def _finger_roots(tree: KinematicTree) -> set[int]:
    """The joints on the palm. If just two of them carry more joints, the others are those fingers' side links."""
    above = {joint: set(tree.chain(joint)) & set(tree.hand) for joint in tree.hand}
    roots = {joint for joint, chain in above.items() if len(chain) == 1}
    carrying = {min(chain) for chain in above.values() if len(chain) > 1}
    return carrying if len(carrying) == 2 else roots


def in_loops(model: mujoco.MjModel) -> set[int]:
    """The joints that a closed linkage or a tendon's equality constrains."""
    joints: set[int] = set()
    for index in np.flatnonzero(model.eq_active0):
        kind = int(model.eq_type[index])
        ends = [model.eq_obj1id[index], model.eq_obj2id[index]]
        if kind == int(mujoco.mjtEq.mjEQ_TENDON):
            joints |= {joint for tendon in ends if tendon >= 0 for joint in _tendon_weights(model, tendon)}
        elif kind in (int(mujoco.mjtEq.mjEQ_CONNECT), int(mujoco.mjtEq.mjEQ_WELD)):
            by_site = int(model.eq_objtype[index]) == int(mujoco.mjtObj.mjOBJ_SITE)
            first, second = model.site_bodyid[ends] if by_site else ends
            loop = set(lineage(model, first)) ^ set(lineage(model, second))
            joints |= {joint for joint in range(model.njnt) if model.jnt_bodyid[joint] in loop}
    return joints


def _tendon_weights(model: mujoco.MjModel, tendon: int) -> dict[int, float]:
    wraps = range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    on_joints = (wrap for wrap in wraps if int(model.wrap_type[wrap]) == int(mujoco.mjtWrap.mjWRAP_JOINT))
    return {int(model.wrap_objid[wrap]): float(model.wrap_prm[wrap]) for wrap in on_joints}
