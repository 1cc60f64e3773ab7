"""Takes the robot out of a scene that holds one, so that it can be imported like any other, or replaced."""

from dataclasses import replace

import mujoco
import numpy as np

from eisa.geometry.transform import Transform, norm
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.scene.arm_base import ArmBase
from eisa.scene.arms import find_arms, first_jointed, mocap_ties
from eisa.scene.body_tree import subtree, subtree_mask
from eisa.scene.draft import Draft, compile_spec
from eisa.scene.entities import name_entities
from eisa.scene.own_robot import IDLE_ARM, PEDESTAL, OwnRobot
from eisa.scene.spec_edits import drop_unused_assets, freeze, keep_only, name_bodies, remove_body, without_visuals


def take_robot(draft: Draft, root: str | None = None, *, both: bool = False) -> OwnRobot | None:
    """Removes the robot from a draft that has taken its keyframe. `root` names its top body, if that is known.

    Of several arms it takes the one nearest to the work, and with `both` also its partner, if it has one. The others
    stay, fixed in their postures.
    """
    spec = draft.spec
    if root is None and not find_arms(spec):
        return None
    name_entities(spec)
    arms = find_arms(spec)
    names = {*arms, root}
    name_bodies(spec, [top for top in spec.worldbody.bodies if any(body.name in names for body in subtree(top))])
    model, data = compile_spec(without_visuals(spec, draft.file), draft.file)
    bases = {name: ArmBase(model, data, model.body(name).id) for name in arms}
    first = _first_below(draft, root) if root else min(bases, key=lambda name: norm(bases[name].to_work))
    base = bases.pop(first, None) or ArmBase(model, data, model.body(first).id)
    reason = "the integration file says so" if root else f"it has {arms[first]} driven joints in series"
    robot, kept = _arm(draft, base, root, reason)
    own = subtree_mask(model, model.body(root).id) if root else base.links
    idle = [other for other in bases.values() if not own[other.root]]
    if root is None and len(idle) == 1 and _works_with(idle[0], base):
        robot = replace(robot, has_partner=True)
        if both:
            second, second_kept = _arm(draft, idle.pop(), None, reason)
            robot = replace(robot, second=second, fixtures=robot.fixtures | second.fixtures)
            _clear_away(draft, second, second_kept, [], model)
    fixtures = {model.body(other.pedestal or other.root).name: IDLE_ARM for other in idle}
    robot = replace(robot, fixtures=fixtures | robot.fixtures)
    _clear_away(draft, robot, kept, [model.body(other.root).name for other in idle], model)
    return robot


def _arm(draft: Draft, base: ArmBase, root: str | None, reason: str) -> tuple[OwnRobot, set[str]]:
    """One arm as a robot, and the bodies that hang from it but are no part of it."""
    model = base.model
    top = model.body(root or base.root)
    own = subtree_mask(model, top.id) if root else base.links
    others = {model.body(body).name for body in np.flatnonzero(subtree_mask(model, top.id) & ~own)}
    root_pose = Transform.from_wxyz(base.data.xpos[top.id].copy(), base.data.xquat[top.id])
    joints = [model.joint(joint) for joint in np.flatnonzero(own[model.jnt_bodyid])]
    has_pedestal = base.pedestal and (others or not own[base.pedestal])
    robot = OwnRobot(
        root=top.name,
        spec=keep_only(draft.spec, top.name, base.mount.inverse() @ root_pose, without=others),
        root_pose=root_pose,
        mount=base.mount,
        posture={joint.name: draft.joint_positions.get(joint.name, float(joint.qpos0[0])) for joint in joints},
        reason=reason,
        fixtures={model.body(base.pedestal).name: PEDESTAL} if has_pedestal else {},
    )
    return robot, others


def _works_with(arm: ArmBase, other: ArmBase) -> bool:
    """Whether an arm stands apart from another, and is long enough to reach something else that moves."""
    model = arm.model
    trees = subtree_mask(model, arm.root), subtree_mask(model, other.root)
    movers = np.flatnonzero((model.body_jntnum > 0) & ~trees[0] & ~trees[1])
    away_m = np.linalg.norm(arm.data.xipos[movers] - arm.mount.position, axis=1).min(initial=np.inf)
    return bool(away_m < arm.length_m and not (trees[0] & trees[1]).any())


def _clear_away(draft: Draft, robot: OwnRobot, kept: set[str], idle: list[str], model: mujoco.MjModel) -> None:
    """Removes the robot and what steered the arms, and freezes the idle ones. `kept` hang from the robot."""
    spec = draft.spec
    data = mujoco.MjData(model)
    draft.pose_at_start(model, data)
    links = {body.name for name in (robot.root, *idle) for body in subtree(spec.body(name))}
    for mocap, steered in mocap_ties(spec).items():
        if steered in links:
            remove_body(spec, mocap)
    remove_body(spec, robot.root, kept)
    for name in idle:
        freeze(spec, name, model, data)
        draft.unused.append(f"the arm {name!r}: only {robot.root!r} is driven, and this one stands still")
    drop_unused_assets(spec)
    remaining = {joint.name for joint in spec.joints}
    draft.joint_positions = {name: value for name, value in draft.joint_positions.items() if name in remaining}


def _first_below(draft: Draft, root: str) -> str:
    """The topmost jointed body of the robot that an integration file names."""
    names = [body.name for body in draft.spec.bodies[1:] if body.name]
    if root not in names:
        cause = f"has no body {root!r} to take as the robot; {suggest(root, names)}"
        raise InputError(cause, code=Code.UNKNOWN_NAME, file=draft.file)
    if (first := next(first_jointed(draft.spec.body(root)), None)) is None:
        cause = f"the body {root!r} has no joint below it, so it is no robot"
        raise InputError(cause, code=Code.SCENE, file=draft.file)
    return str(first.name)
