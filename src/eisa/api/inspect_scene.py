"""`eisa.inspect_scene`: what was understood of a scene, and why."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Literal

import mujoco
import numpy as np

from eisa._util.documents.writer import write_whole
from eisa.api.command_result import CommandResult
from eisa.api.config import RunConfig
from eisa.api.task import scene_defaults
from eisa.api.workcell_spec import WorkcellSpec
from eisa.command.grounding.names import Names
from eisa.deployment.sources import Sources
from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array, Transform
from eisa.isa.articulation import JointRange
from eisa.isa.base import Model, Triple
from eisa.isa.control import WorldView
from eisa.isa.errors import Code, InputError
from eisa.isa.world import EntityInfo, Region, Snapshot
from eisa.model.assembly import mount_of
from eisa.robots import Robot, load_robot
from eisa.scene import Scene
from eisa.scene.draft import compile_spec
from eisa.scene.file_geoms import file_geoms
from eisa.scene.shapes import geom_pose
from eisa.scene_graph.graph import SceneGraph


class ThingFacts(Model):
    """An object, which a sentence finds by `called`, `noun` and `kind`. `position_m` is its center."""

    id: str
    called: str
    noun: str
    kind: str
    colour: str
    mobility: Literal["movable", "mechanism", "fixed"]
    part_of: str | None
    rests_on: str | None
    position_m: Triple
    size_m: Triple | None  # a plane has none
    mass_kg: float
    reasons: tuple[str, ...]


class RegionFacts(Model):
    """A region. What is put there is `relation` its `support`. With no support, nothing can be put there."""

    id: str
    called: str
    owner: str
    support: str | None
    relation: Literal["on", "inside"]
    covered: bool
    position_m: Triple
    size_m: Triple


class MechanismFacts(Model):
    """One slide, in meters, or hinge, in radians.

    `handle` numbers the solid geoms that are to be grasped, from 0 in the file's order. With `handle_is_partial`, only
    a piece of a concave mesh among them is.
    """

    id: str
    kind: str
    joint: str
    motion: Literal["slide", "hinge"]
    limits: tuple[float, float] | None
    shut_at: float
    starts_at: float
    state: Literal["open", "closed", "ajar"]
    handle: tuple[int, ...]
    handle_is_partial: bool
    handle_position_m: Triple | None
    reasons: tuple[str, ...]


class RobotFacts(Model):
    """The robot that the scene holds. `file` is the robot's file that was made for it, unless there is a `fault`."""

    root: str
    reason: str
    position_m: Triple
    fault: str | None = None
    file: Path | None = None
    arm_joints: tuple[str, ...] = ()
    gripper_joints: tuple[str, ...] = ()
    opening_m: float | None = None
    starts: Literal["as in the file", "at its home"] | None = None
    second_arm: str | None = None  # its top body, if one more arm is driven


class Inspected(CommandResult):
    """What `inspect_scene` returns. Positions are in the world, at the start. `unused` settings have no effect."""

    scene: str
    things: tuple[ThingFacts, ...]
    regions: tuple[RegionFacts, ...]
    mechanisms: tuple[MechanismFacts, ...]
    robot: RobotFacts | None
    unused: tuple[str, ...]


def inspect_scene(
    scene: str | Path,
    *,
    integration: str | Path | None = None,
    seed: int | None = None,
    picture: str | Path | None = None,
) -> Inspected:
    """Says what `run` and `do` would take the scene to hold. It steps no physics. Raises `InputError` for bad input.

    Args:
        scene: An MJCF file, an `env.yaml`, or a bundled task's name.
        integration: An integration file, whose `scene_overrides` apply.
        seed: Seeds the scene's randomization.
        picture: A PNG file in which to render the scene, labeled.
    """
    options = RunConfig.given(scene=scene, integration=integration, seed=seed, out=picture)
    if options.out and options.out.suffix.lower() != ".png":
        raise InputError("is to be a picture, so its name must end in .png", code=Code.FILE, file=options.out)
    spec = WorkcellSpec.of(scene_defaults(options.scene), options)
    loaded, robot, robot_facts = _own_robot(spec)
    robot = robot or load_robot(spec.robot)
    layout = _start_layout(loaded, robot)
    names = Names(layout)
    manifest = loaded.manifest
    inspected = Inspected(
        scene=manifest.scene_id,
        things=[_thing(layout, names, entity) for entity in manifest.entities],
        regions=[_region(layout, names, region) for region in manifest.regions],
        mechanisms=[
            _mechanism(loaded, layout, JointRange(entity, joint))
            for entity in manifest.entities
            for joint in entity.joints
        ],
        robot=robot_facts,
        unused=loaded.unused,
    )
    if options.out:
        if options.out.resolve() in (file.resolve() for file in Sources(loaded.file).files.values()):
            raise InputError("is a file that the scene reads; name another", code=Code.FILE, file=options.out)
        from eisa.api.scene_picture import render_scene  # only this needs OpenGL

        captions = {thing.id: thing.called for thing in inspected.things}
        captions |= {region.id: region.called for region in inspected.regions}
        image = render_scene(loaded, robot, layout, captions)
        image.save(png := io.BytesIO(), "PNG")
        write_whole(options.out, png.getvalue())
    return inspected


def _own_robot(spec: WorkcellSpec) -> tuple[Scene, Robot | None, RobotFacts | None]:
    scene = spec.load_scene()
    if (own := scene.own_robot) is None:
        return scene, None, None
    found = RobotFacts(root=own.root, reason=own.reason, position_m=_rounded(own.root_pose.position))
    try:
        staged, robot = spec.with_own_robot(scene)
    except InputError as fault:
        return scene, None, found.model_copy(update={"fault": fault.cause})
    arm = next(iter(robot.manipulators.values()))
    second = staged.own_robot and staged.own_robot.second
    facts = {
        "second_arm": second.root if second else None,
        "file": robot.document.file,
        "arm_joints": robot.body.control_parts[arm.arm_part],
        "gripper_joints": robot.body.control_parts[arm.gripper_part],
        "opening_m": arm.gripper.opening_m,
        "starts": "as in the file" if staged.robot_posture else "at its home",
    }
    return staged, robot, found.model_copy(update=facts)


def _start_layout(scene: Scene, robot: Robot) -> SceneGraph:
    model, data = compile_spec((scene.physics_spec or scene.spec).copy(), scene.file)
    for name, position in scene.initial_joint_positions.items():
        data.joint(name).qpos[0] = position
    mujoco.mj_kinematics(model, data)
    bodies = {model.body(body).name for body in range(1, model.nbody)}
    poses = {}
    for name in scene.manifest.by_id:
        if name in bodies:
            poses[name] = Transform.from_wxyz(data.body(name).xpos, data.body(name).xquat).to_pose()
        else:
            poses[name] = geom_pose(data, model.geom(name).id).to_pose()
    base = mount_of(scene, robot)
    snapshot = Snapshot(
        revision=0, time_s=0, poses=poses, joint_positions=scene.initial_joint_positions, base_pose=base.to_pose()
    )
    return SceneGraph.of(WorldView(manifest=scene.manifest, snapshot=snapshot))


def _thing(layout: SceneGraph, names: Names, entity: EntityInfo) -> ThingFacts:
    thing = layout[entity.id]
    name = names.of[entity.id]
    called = " ".join(name.words)
    if name.noun not in name.words:
        called = f"{called} ({name.noun})"
    is_plane = any(shape.kind == "plane" for shape in entity.shapes)
    return ThingFacts(
        id=entity.id,
        called=called,
        noun=name.noun,
        kind=entity.kind or ("person" if entity.person else "container" if thing.hollow else ""),
        colour=" and ".join(sorted(name.colors)),
        mobility=entity.mobility,
        part_of=entity.parent,
        rests_on=thing.support if thing.loose else None,
        position_m=_rounded(thing.pose.position if is_plane else thing.center),
        size_m=None if is_plane else _rounded(thing.size_m[_height_last(thing.pose)]),
        mass_kg=round(entity.mass_kg, 6),
        reasons=entity.reasons,
    )


def _height_last(pose: Transform) -> list[int]:
    """A frame's axes in their order, but with the most upright one last."""
    upright = int(np.abs(pose.rotation[2]).argmax())
    return [*(axis for axis in range(3) if axis != upright), upright]


def _region(layout: SceneGraph, names: Names, region: Region) -> RegionFacts:
    name = names.of[region.id]
    pose = layout[region.owner].pose @ Transform.from_pose(region.shape.pose)
    return RegionFacts(
        id=region.id,
        called=" ".join(name.words),
        owner=region.owner,
        support=region.support,
        relation=region.relation,
        covered=region.covered,
        position_m=_rounded(pose.position),
        size_m=_rounded(2 * np.array(region.shape.half_size_m)[_height_last(pose)]),
    )


def _mechanism(scene: Scene, layout: SceneGraph, travel: JointRange) -> MechanismFacts:
    entity = travel.entity
    joint = travel.joint
    handle = replace(layout[entity.id], shape=ConvexSet.of(entity.handle))
    geoms = file_geoms(scene.spec, entity.id)
    grasped = [[entity.shapes[shape] in entity.handle for shape in geom.shapes] for geom in geoms]
    return MechanismFacts(
        id=entity.id,
        kind=entity.kind,
        joint=joint.name,
        motion=joint.kind,
        limits=joint.limits,
        shut_at=joint.shut_at,
        starts_at=layout.joints[joint.name],
        state=travel.state(layout.joints[joint.name]),
        handle=[number for number, pieces in enumerate(grasped) if any(pieces)],
        handle_is_partial=any(any(pieces) and not all(pieces) for pieces in grasped),
        handle_position_m=_rounded(handle.center) if entity.handle else None,
        reasons=entity.reasons,
    )


def _rounded(meters: Array) -> list[float]:
    return [round(value, 4) + 0.0 for value in meters.tolist()]
