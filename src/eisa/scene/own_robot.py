"""Takes the robot that a scene file holds out of it, so that it can be imported like any other, or replaced."""

from dataclasses import dataclass

import mujoco
import numpy as np

from eisa.geometry.transform import Transform, norm
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.isa.world import Manifest
from eisa.meshes import COLLISION_GROUP
from eisa.scene.arm_base import ArmBase, subtree_mask
from eisa.scene.arms import find_arms, first_jointed, mocap_ties
from eisa.scene.body_tree import subtree
from eisa.scene.draft import Draft, compile_spec
from eisa.scene.entities import name_entities
from eisa.scene.solidity import is_solid
from eisa.scene.spec_edits import (
    drop_unused_assets,
    freeze,
    keep_only,
    name_bodies,
    remove_body,
    without_visuals,
)

PEDESTAL = "robot pedestal"
IDLE_ARM = "idle robot"


@dataclass(frozen=True, eq=False)
class OwnRobot:
    """The robot that came with a scene. `spec` holds it alone, in the frame of `mount`, and is not to be changed.

    `root` is its top body, which the file has at `root_pose`. `posture` is that of the start keyframe, or else the
    reference pose. `fixtures` says what each body is that stays in the scene and goes with robots.
    """

    root: str
    spec: mujoco.MjSpec
    root_pose: Transform
    mount: Transform
    posture: dict[str, float]
    reason: str
    fixtures: dict[str, str]

    def hide_collision_shapes(self, model: mujoco.MjModel) -> None:
        """Some simulators keep them in a group that viewers show, over the visuals. The robot tells which that is."""
        solid_groups = {geom.group for geom in self.spec.geoms if is_solid(geom)}
        visual_groups = {geom.group for geom in self.spec.geoms if not is_solid(geom)}
        if not visual_groups:
            return
        solid = (model.geom_contype | model.geom_conaffinity) > 0
        trees = model.body_rootid[model.geom_bodyid]
        clad = np.isin(trees, trees[~solid & np.isin(model.geom_group, list(visual_groups))]) & (trees > 0)
        model.geom_group[solid & clad & np.isin(model.geom_group, list(solid_groups - visual_groups))] = COLLISION_GROUP

    def with_fixtures_whole(self, manifest: Manifest) -> Manifest:
        """A pedestal is one obstacle, so that the names of its parts do not compete with those of the task's things."""
        parts = {part for whole in self.fixtures for part in manifest.subtree(whole)}
        entities = []
        for entity in manifest.entities:
            if kind := self.fixtures.get(entity.id):
                why = "it only carries the robot" if kind == PEDESTAL else "it is a second arm, which is not driven"
                facts = {"kind": kind, "called": kind, "labels": (), "reasons": (f"kind: {why}",)}
                entities.append(entity.model_copy(update=facts))
            elif entity.id not in parts:
                entities.append(entity)
        regions = [region for region in manifest.regions if parts.isdisjoint((region.owner, region.support))]
        return Manifest(scene_id=manifest.scene_id, entities=entities, regions=regions)


def take_robot(draft: Draft, root: str | None = None) -> OwnRobot | None:
    """Removes the robot from a draft that has taken its keyframe. `root` names its top body, if that is known.

    Of several arms it takes the one nearest to the work. The others stay, fixed in their postures.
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
    top = model.body(root or base.root)
    own = subtree_mask(model, top.id) if root else base.links
    others = {model.body(body).name for body in np.flatnonzero(subtree_mask(model, top.id) & ~own)}
    root_pose = Transform.from_wxyz(data.xpos[top.id].copy(), data.xquat[top.id])
    idle = [other for other in bases.values() if not own[other.root]]
    fixtures = {model.body(other.pedestal or other.root).name: IDLE_ARM for other in idle}
    if base.pedestal and (others or not own[base.pedestal]):
        fixtures[model.body(base.pedestal).name] = PEDESTAL
    joints = [model.joint(joint) for joint in np.flatnonzero(own[model.jnt_bodyid])]
    robot = OwnRobot(
        root=top.name,
        spec=keep_only(spec, top.name, base.mount.inverse() @ root_pose, without=others),
        root_pose=root_pose,
        mount=base.mount,
        posture={joint.name: draft.joint_positions.get(joint.name, float(joint.qpos0[0])) for joint in joints},
        reason="the integration file says so" if root else f"it has {arms[first]} driven joints in series",
        fixtures=fixtures,
    )
    _clear_away(draft, robot, others, [model.body(other.root).name for other in idle], model)
    return robot


def _clear_away(draft: Draft, robot: OwnRobot, kept: set[str], idle: list[str], model: mujoco.MjModel) -> None:
    """Removes the robot and what steered the arms, and freezes the idle ones. `kept` hang from the robot."""
    spec = draft.spec
    data = mujoco.MjData(model)
    for name, position in draft.joint_positions.items():
        data.joint(name).qpos[0] = position
    mujoco.mj_kinematics(model, data)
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
        raise InputError(
            f"the body {root!r} has no joint below it, so it is no robot", code=Code.SCENE, file=draft.file
        )
    return str(first.name)
