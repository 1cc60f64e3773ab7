"""A picture of a scene with its things, regions and handles labeled."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import mujoco
import numpy as np
from PIL import Image, ImageDraw

from eisa.api.picture_labels import Callout, with_callouts
from eisa.geometry.convex import CUBE, ConvexSet
from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Renderer
from eisa.isa.articulation import JointRange
from eisa.isa.world import Region
from eisa.model import assemble
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.scene_object import SceneObject

PIXELS = (1120, 840)
FOV_RAD = 0.7
PITCH_RAD = math.radians(40)
YAWS_RAD = np.radians([25, -25, 60, -60, 105, -105, 150, -150])  # 0 faces the robot
THING = "#1f2937"
MECHANISM = "#c2410c"
REGION = "#0369a1"
LEGEND = {"thing": THING, "mechanism, with its handle and the way that it opens": MECHANISM, "region": REGION}
ARROW_M = 0.08
NEAR_M = 0.5
LEAST_RADIUS_M = 0.25
OUT_OF_SIGHT_M = 5.0
BORDER_PX = 30
BOX_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (CUBE[a] != CUBE[b]).sum() == 1]


@dataclass(frozen=True)
class Camera:
    """The picture's pinhole camera."""

    config: CameraConfig

    def pixels(self, points: Array) -> Array:
        """Columns and rows of points in the world."""
        local = self.config.pose().inverse().apply(np.atleast_2d(points))
        focal = PIXELS[1] / 2 / math.tan(FOV_RAD / 2)
        depths = np.maximum(-local[:, 2:], 1e-3)
        return np.asarray(np.array(PIXELS) / 2 + focal * local[:, :2] * (1, -1) / depths)


def render_scene(scene: Scene, robot: Robot, layout: SceneGraph, captions: Mapping[str, str]) -> Image.Image:
    """Renders the scene, with a label for each key of `captions`, even for what is hidden."""
    things = [thing for thing in layout.things.values() if _is_labeled(thing)]
    camera = _camera(layout, things, YAWS_RAD[:-2] if scene.own_robot else YAWS_RAD)
    if not scene.own_robot:  # a renderer needs a robot, but this one is no part of the scene
        scene = replace(scene, mount=Transform.of(camera.config.pose().position - OUT_OF_SIGHT_M * UP), work_area=None)
    assembly = assemble(scene, robot)
    data = mujoco.MjData(assembly.model)
    with Renderer(scene, robot, [camera.config]) as renderer:
        (pixels,) = renderer.pictures(assembly.start_qpos, np.hstack([data.mocap_pos, data.mocap_quat])).values()
    image = Image.fromarray(pixels)
    draw = ImageDraw.Draw(image)
    callouts = []
    for region in layout.manifest.regions:
        corners = _region_corners(layout, region)
        _outline(draw, camera, corners, REGION, 1)
        callouts.append(Callout(region.id, captions[region.id], REGION, camera.pixels(corners.mean(axis=0))[0]))
    for thing in things:
        anchor = _mark_mechanism(draw, camera, thing) if thing.info.joints else _anchor(camera, thing)
        callouts.append(Callout(thing.id, captions[thing.id], MECHANISM if thing.info.joints else THING, anchor))
    own = scene.own_robot
    title, note = (own.root, "the robot") if own else ("robot", "would stand here")
    callouts.append(Callout(title, note, THING, camera.pixels(layout.base.position)[0]))
    return with_callouts(image, callouts, LEGEND)


def _is_labeled(thing: SceneObject) -> bool:
    """True for wholes and what moves, but not the ground, nor the parts that are fixed to another thing."""
    solid = any(shape.kind != "plane" for shape in thing.info.shapes)
    return solid and (thing.info.mobility != "fixed" or not thing.info.parent)


def _camera(layout: SceneGraph, things: list[SceneObject], yaws_rad: Array) -> Camera:
    """A camera that sees the regions, all that can move and what is near that, from where most handles face it."""
    moving = [thing for thing in things if thing.info.mobility != "fixed"]
    near = [thing for thing in things if not thing.wide and any(thing.gap_m(other) < NEAR_M for other in moving)]
    regions = [_region_corners(layout, region).mean(axis=0) for region in layout.manifest.regions]
    corners = np.vstack([*(thing.corners for thing in (*moving, *near) or things), *regions] or [layout.base.position])
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    radius_m = max(LEAST_RADIUS_M, float(np.linalg.norm(corners - middle, axis=1).max()))
    fronts = [_handle(thing).mean(axis=0) - thing.center for thing in moving if thing.info.handle]
    ahead = layout.axis("back")
    left = layout.axis("left")
    bearings = [ahead * math.cos(yaw) + left * math.sin(yaw) for yaw in yaws_rad]
    bearing = max(bearings, key=lambda toward: sum(toward @ front > 0.2 * norm(front) for front in fronts))
    back = bearing * math.cos(PITCH_RAD) + UP * math.sin(PITCH_RAD)
    position = middle + back * 1.1 * radius_m / math.sin(FOV_RAD / 2)
    return Camera(
        CameraConfig(
            name="labelled",
            frame="world",
            pixels=PIXELS,
            position_m=position.tolist(),
            look_at_m=middle.tolist(),
            vertical_fov_rad=FOV_RAD,
        )
    )


def _region_corners(layout: SceneGraph, region: Region) -> Array:
    pose = layout[region.owner].pose @ Transform.from_pose(region.shape.pose)
    return pose.apply(CUBE * region.shape.half_size_m)


def _anchor(camera: Camera, thing: SceneObject) -> Array:
    """The pixel that a label points at: the center, but a near top corner of something wide that carries others."""
    if not thing.wide:
        return np.asarray(camera.pixels(thing.center)[0])
    shares = np.linspace(0.05, 0.95, 9)
    above = np.array([thing.low + (x, y, 1.01) * (thing.high - thing.low) for x in shares for y in shares])
    drops_m = thing.solid.cast(above, -UP)
    on_top = np.vstack([thing.center, (above - UP * np.nan_to_num(drops_m)[:, None])[np.isfinite(drops_m)]])
    on_top = on_top[on_top[:, 2] > on_top[:, 2].max() - 0.02]
    pixels = camera.pixels(on_top)
    in_view = ((pixels > BORDER_PX) & (pixels + BORDER_PX < PIXELS)).all(axis=1)
    return np.asarray(pixels[np.argmax(np.where(in_view, pixels[:, 1], -1))])


def _handle(thing: SceneObject) -> Array:
    """The corners of a box round its handle, in the world."""
    vertices = ConvexSet.of(thing.info.handle).vertices
    low = vertices.min(axis=0)
    high = vertices.max(axis=0)
    return thing.pose.apply((low + high) / 2 + CUBE * (high - low) / 2)


def _mark_mechanism(draw: ImageDraw.ImageDraw, camera: Camera, thing: SceneObject) -> Array:
    """Outlines its handle, and draws an arrow the way that it opens. Returns the pixel that its label points at."""
    start = _handle(thing).mean(axis=0) if thing.info.handle else thing.center
    if thing.info.handle:
        _outline(draw, camera, _handle(thing), MECHANISM, 2)
    for path in _opening_paths(thing, start):
        *_, before, tip = pixels = camera.pixels(path)
        along = (tip - before) / max(float(np.linalg.norm(tip - before)), 1e-6)
        across = np.array([-along[1], along[0]])
        draw.line(pixels.ravel().tolist(), MECHANISM, 3)
        draw.polygon(np.ravel([tip + 10 * along, tip + 6 * across, tip - 6 * across]).tolist(), MECHANISM)
    return np.asarray(camera.pixels(start)[0])


def _opening_paths(thing: SceneObject, start: Array) -> Iterator[Array]:
    """For each joint, a short path from `start` toward open: a line, or an arc about the hinge."""
    steps = np.linspace(0, 1, 12)[:, None]
    for joint in thing.info.joints:
        axis = JointRange(thing.info, joint).sign * thing.pose.rotation @ joint.axis
        if joint.kind == "slide":
            yield start + steps * ARROW_M * axis
            continue
        pivot = thing.pose.apply(np.array(joint.anchor_m))
        pivot = pivot + axis * ((start - pivot) @ axis)
        spoke = start - pivot
        if norm(spoke) < ARROW_M / 2:  # a knob is held on its axis
            side = cross(axis, np.eye(3)[np.abs(axis).argmin()])
            spoke = side / norm(side) * ARROW_M / 2
        angles = steps * ARROW_M / norm(spoke)
        yield pivot + np.cos(angles) * spoke + np.sin(angles) * cross(axis, spoke)


def _outline(draw: ImageDraw.ImageDraw, camera: Camera, corners: Array, color: str, width: int) -> None:
    pixels = camera.pixels(corners).clip(-1e5, 1e5)
    for edge in BOX_EDGES:
        draw.line(pixels[list(edge)].ravel().tolist(), color, width)
