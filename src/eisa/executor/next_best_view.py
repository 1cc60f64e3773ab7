"""Next-best-view for a wrist camera: where to take it, to search an area or to see one thing better."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import CUBE, unit_circle
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about, rotation_between
from eisa.isa.errors import Code, Failure
from eisa.model import Assembly
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.ik import EXACT
from eisa.retarget import Fov, SurfaceRegion, sweep
from eisa.robots.description import Camera

PASSES = ((0.4, 0.3), (0.35, 0.65))  # standoff and overlap: a quick look, and then one into every corner
ABOVE_M = 0.2  # from the camera down to the top of what may stand there unseen
CLOSE_UP_M = 0.22
ASLANT_RAD = 0.6
LONGEST_SIDE_M = 3.0
ROLLS_RAD = (0, math.pi / 2, -math.pi / 2, math.pi)


class View(NamedTuple):
    """A camera's position and the point that it looks at, in the world."""

    eye: Array
    at: Array


class ViewConstraint(NamedTuple):
    """Where a camera may be for its sighting to count: within a zone, and within an angle of straight above."""

    zone: Zone | None = None
    incidence_rad: float = math.pi

    def admits(self, eye: Array, at: Array) -> bool:
        """Whether this view is within the bounds."""
        steep = (eye - at)[2] >= norm(eye - at) * math.cos(min(self.incidence_rad, math.pi))
        return bool(steep and (self.zone is None or self.zone.outside_m(eye) <= 0))


def wrist_camera(assembly: Assembly, resource: str) -> Camera | None:
    """The camera that this arm carries, if any."""
    part = assembly.limbs[resource].manipulator.arm_part
    return next((camera for camera in assembly.robot.body.cameras.values() if camera.arm == part), None)


def working_area(assembly: Assembly, base: Transform) -> Zone:
    """The rectangle in front of the robot in which it works."""
    body = assembly.robot.body
    return Zone(base @ Transform.of(body.workspace_center_m), np.array([*body.working_size_m, 0]) / 2, 0)


def survey(zones: list[Zone], camera: Camera, mount: Transform, tallest_m: float) -> Iterator[View]:
    """Rasters over the floor of each zone, with the image's width across the robot's front."""
    axes = mount.rotation @ rotation_about(UP, math.pi / 2)
    for standoff_m, overlap in PASSES:
        for zone in zones:
            corners = zone.pose.apply(CUBE * (zone.half_size_m + zone.radius_m)) @ axes
            low = corners.min(axis=0)
            (width_m, depth_m, height_m) = np.ptp(corners, axis=0).tolist()
            if (side_m := max(width_m, depth_m)) > LONGEST_SIDE_M:
                cause = f"a region {side_m:g} m long is beyond an arm's cameras; the most is {LONGEST_SIDE_M:g} m"
                raise Failure(Code.VIEWPOINT_UNREACHABLE, cause, length_m=side_m)
            above_m = max(standoff_m, max(height_m, tallest_m) + ABOVE_M)
            region = SurfaceRegion(max(width_m, 1e-3), max(depth_m, 1e-3))
            fov = Fov(*camera.fov_rad)
            for station in sweep(region, pattern="raster", standoff=above_m, coverage_overlap=overlap, fov=fov):
                eye = axes @ (low + np.array(station.position))
                yield View(eye, eye - UP * above_m)


def close_ups(at: Array, radius_m: float, view_constraint: ViewConstraint) -> list[View]:
    """Views of one thing: from above, and then from each side."""
    slant_rad = min(ASLANT_RAD, 0.8 * view_constraint.incidence_rad)
    distance_m = CLOSE_UP_M + 2 * radius_m
    eyes = [at + distance_m * way for way in (UP, *(UP * math.cos(slant_rad) + unit_circle(4) * math.sin(slant_rad)))]
    eyes = view_constraint.zone.samples(eyes[0]) if view_constraint.zone else eyes
    return [View(eye, at) for eye in eyes if view_constraint.admits(eye, at)][:5]


def path_to_view(group: GroupState, camera: Camera, view: View) -> tuple[list[PathSegment], GroupState]:
    """The path to a view, by the least turn of the hand that serves. Raises `Failure` if there is none."""
    in_tool = Transform.of(camera.position_m, camera.quaternion_xyzw)
    failures = []
    checker = group.checker(group.tolerances.transit_clearance_m).allow_contacts_at(group.joints)
    for pose in _aimed(group.tool @ in_tool, view, level=group.load is not None):
        try:
            joints = group.approach(pose @ in_tool.inverse(), UP, (), checker)[0]
            return group.connect(joints), group.at(joints)
        except Failure as failure:
            failures.append(failure)
    raise failures[0]


def outlooks(group: GroupState, camera: Camera, tallest_m: float) -> Iterator[Transform]:
    """The camera's poses in a survey of the working area, as far as the arm's joints decide them."""
    in_tool = Transform.of(camera.position_m, camera.quaternion_xyzw)
    for view in survey([working_area(group.scene.assembly, group.base)], camera, group.base, tallest_m):
        for pose in _aimed(group.tool @ in_tool, view, level=group.load is not None):
            attempts = group.arm.solutions(
                pose @ in_tool.inverse(), group.joints, slack_rad=group.constraints.slack_rad
            )
            if any(miss < EXACT for _, miss in attempts):
                yield pose
                break


def _aimed(now: Transform, view: View, *, level: bool) -> list[Transform]:
    """The camera's poses for a view. A `level` hand only turns about the vertical, so as to spill nothing."""
    sight = view.at - view.eye
    distance_m = norm(view.at - view.eye)
    if level:
        rotations = (rotation_about(UP, roll_rad) @ now.rotation for roll_rad in ROLLS_RAD)
        return [Transform(view.at - rotation[:, 2] * distance_m, rotation) for rotation in rotations]
    turned = rotation_between(now.rotation[:, 2], sight / distance_m) @ now.rotation
    return [Transform(view.eye, rotation_about(sight, roll_rad) @ turned) for roll_rad in ROLLS_RAD]
