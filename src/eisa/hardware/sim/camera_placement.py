"""Where a camera goes that was only named: where the model has it, on a wrist, or where it sees the work."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array, cross, norm, rotation_about
from eisa.hardware.sim.line_of_sight import LineOfSight
from eisa.hardware.sim.rgb_camera import SCENE, WRIST, CameraConfig, feature_name
from eisa.hardware.sim.work_extent import Work
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.model import Assembly
from eisa.scene.entities import ROBOT_PREFIX

Placement = dict[str, object]  # fields of a `CameraConfig`
FOV_RAD = 0.85
WRIST_FOV_RAD = 1.3
LEVEL_SINE = 0.15  # a tool's x axis that slopes down more than this is the hand's underside
YAWS_RAD = np.radians([25, -25, 60, -60, 95, -95, 115, -115])  # best first; 0 faces the robot
PITCHES_RAD = np.radians([38, 55, 22, 72])
LEAST_RADIUS = 0.5  # of the ball that is framed, as a share of the distance from the robot to its usual work
LIFT = 0.25  # of that radius: the work is lifted, so the camera looks a little above it
OVER_THE_ARM_RAD = np.radians([150, -150])  # the last resort, since the arm will often be in the way
GOOD_ENOUGH = 0.8  # of the best view


def aimed(
    cameras: Iterable[CameraConfig], assemble: Callable[[], Assembly], overview: Callable[[], Placement]
) -> tuple[CameraConfig, ...]:
    """The cameras, each with its place and field of view. With two arms, `wrist` is a camera on each."""
    if not (cameras := tuple(cameras)):
        return ()
    assembly = assemble()
    frames = ["base", "world", *assembly.robot.hands, *assembly.robot.body.base_cameras]
    found = []
    for camera in cameras:
        if camera.frame not in frames:
            cause = f"the camera {camera.name!r} has no frame {camera.frame!r}; {suggest(camera.frame, frames)}"
            raise InputError(cause, code=Code.UNKNOWN_NAME)
        camera = like_its_view(camera, cameras)
        suffix = camera.name.removeprefix(camera.viewpoint)
        for name, placement in _placements(camera, assembly, overview).items():
            fov_rad = camera.vertical_fov_rad or placement.get("vertical_fov_rad") or FOV_RAD
            fields = dict(camera) | placement | {"name": name + suffix, "vertical_fov_rad": fov_rad}
            found.append(CameraConfig.model_validate(fields))
    return tuple(dict.fromkeys(found))


def like_its_view(camera: CameraConfig, others: Iterable[CameraConfig]) -> CameraConfig:
    """A camera that has no place, with all that it leaves unsaid taken from another of the same viewpoint."""
    views = [other for other in others if other.viewpoint == camera.viewpoint and other is not camera]
    view = min(views, key=lambda other: (other.name != camera.name, other.modality != "rgb"), default=None)
    if camera.is_placed or not view or (camera.modality == "rgb" and not view.is_placed):
        return camera
    return view.model_copy(update={key: getattr(camera, key) for key in (*camera.model_fields_set, "modality")})


def _placements(camera: CameraConfig, assembly: Assembly, overview: Callable[[], Placement]) -> dict[str, Placement]:
    name = camera.viewpoint
    if camera.position_m:
        return {name: {"vertical_fov_rad": WRIST_FOV_RAD if name == WRIST else FOV_RAD}}
    model = assembly.model
    listed = [model.camera(index).name for index in range(model.ncam)]
    own = {feature_name(each.removeprefix(ROBOT_PREFIX)): each for each in reversed(listed) if each}
    wrists = _wrists(assembly)
    wanted = camera.model_camera or name
    if wanted in listed or wanted in own:
        return {name: _model_camera(model, wanted if wanted in listed else own[wanted])}
    if wanted == SCENE:
        return {name: overview()}
    if (wanted == WRIST and wrists) or wanted in wrists:
        return wrists if wanted == WRIST else {name: wrists[wanted]}
    if carried := (riding := assembly.robot.body.base_cameras).get(wanted):
        axes: Placement = {"position_m": [0, 0, 0], "look_at_m": [0, 0, 1], "up": [0, -1, 0]}
        return {name: {"frame": wanted, "vertical_fov_rad": carried.fov_rad[1], **axes}}
    known = suggest(wanted, dict.fromkeys([SCENE, *[WRIST] * bool(wrists), *wrists, *own, *riding]))
    raise InputError(f"there is no camera {wanted!r}; {known}; or give it a pose, in a file", code=Code.UNKNOWN_NAME)


def _model_camera(model: mujoco.MjModel, name: str) -> Placement:
    index = model.camera(name).id
    if model.cam_projection[index] != int(mujoco.mjtProjection.mjPROJ_PERSPECTIVE):
        raise InputError(f"the camera {name!r} is orthographic; name one with perspective", code=Code.FEATURE)
    return {"model_camera": name, "vertical_fov_rad": math.radians(model.cam_fovy[index])}


def _wrists(assembly: Assembly) -> dict[str, Placement]:
    """The `wrist` cameras: beside each palm, over it if the hand is level at home, and turned toward the fingers."""
    robot = assembly.robot
    data = mujoco.MjData(assembly.model)
    found = {}
    for resource, hand in robot.manipulators.items():
        limb = assembly.limbs[resource]
        limb.place(data.qpos, np.array(hand.arm.home))
        mujoco.mj_kinematics(assembly.model, data)
        side = -1 if data.site_xmat[limb.site].reshape(3, 3)[2, 0] < -LEVEL_SINE else 1
        alias = min((name for name, own in robot.hands.items() if own == resource), key=len)
        position = [0.075 * side, 0, -hand.gripper.finger_length_m - 0.025]
        name = f"{WRIST}_{alias}" if len(robot.manipulators) > 1 else WRIST
        pose: Placement = {"frame": resource, "position_m": position, "look_at_m": [0, 0, 0.055]}
        found[name] = pose | {"vertical_fov_rad": WRIST_FOV_RAD} | ({"up": [-1, 0, 0]} if side < 0 else {})
    return found


def overview_of(layouts: Sequence[LineOfSight], work: Work) -> Placement:
    """The `scene` camera: the most usual of the viewpoints from which the work is well seen in these layouts."""
    assembly = layouts[0].assembly
    center_m = np.array(assembly.robot.body.workspace_center_m)
    if assembly.base:  # it drives to its work, so it looks over its shoulder
        ahead = center_m * (1, 1, 0) / max(norm(center_m[:2]), 1e-6)
        return _placement(center_m - 0.9 * ahead + 0.9 * cross(ahead, UP) + UP, center_m + 0.08 * UP)
    radius_m = LEAST_RADIUS * min(max(norm(center_m), 0.35), 0.55)
    to_base = assembly.mount.inverse()
    corners = to_base.apply(np.vstack([work.corners(layout.assembly, layout.data) for layout in layouts]))
    if len(corners):
        center_m = (corners.min(axis=0) + corners.max(axis=0)) / 2
        radius_m = max(radius_m, float(np.linalg.norm(corners - center_m, axis=1).max()) + 0.05)
    look_at_m = center_m + LIFT * radius_m * UP
    distance_m = radius_m / math.sin(FOV_RAD / 2)
    views = [_placement(look_at_m + distance_m * back, look_at_m) for back in _bearings(assembly, center_m)]
    scores = [_score(CameraConfig.model_validate({"name": SCENE, **view}), layouts) for view in views]
    return next(view for view, score in zip(views, scores, strict=True) if score >= GOOD_ENOUGH * max(scores))


def _bearings(assembly: Assembly, center_m: Array) -> Iterator[Array]:
    """Directions from the work to a camera, in the base's frame: first across the work from the arms."""
    roots = np.array([assembly.model.body_pos[limb.root] for limb in assembly.limbs.values()])
    roots = assembly.mount.inverse().apply(roots)
    ahead = (center_m - roots.mean(axis=0)) * (1, 1, 0)
    if len(roots) > 1:
        across = cross(roots[1] - roots[0], UP)
        ahead = -across if across @ ahead < -0.2 * norm(across) else across
    ahead = ahead / norm(ahead) if norm(ahead) > 1e-3 else np.array([1.0, 0, 0])
    for pitch, yaw in (*product(PITCHES_RAD, YAWS_RAD), *product(PITCHES_RAD, OVER_THE_ARM_RAD)):
        yield rotation_about(UP, yaw) @ ahead * math.cos(pitch) + UP * math.sin(pitch)


def _placement(position_m: Array, look_at_m: Array) -> Placement:
    points = {"position_m": position_m.round(2).tolist(), "look_at_m": look_at_m.round(2).tolist()}
    return {"frame": "base", "vertical_fov_rad": FOV_RAD, **points}


def _score(camera: CameraConfig, layouts: Sequence[LineOfSight]) -> float:
    """How much of the targets it sees. The root makes a glimpse of one more count for more than all of another."""
    shares = []
    for layout in layouts:
        pose = layout.assembly.mount @ camera.pose()
        shares += [layout.share_seen(camera, pose, target) for target in layout.targets]
        shares.append(layout.share_of_places_seen(camera, pose))
    return sum(map(math.sqrt, shares))
