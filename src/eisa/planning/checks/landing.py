"""Checks that a held object has somewhere to land if it is released where it is."""

import math

import numpy as np

from eisa.geometry.support import drops_m, support_margin_m
from eisa.geometry.transform import tilt_between
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import FALL_ERROR_M, LONGEST_DROP_M
from eisa.planning.group import GroupState, position_text
from eisa.planning.stability import FLOOR_FALL_M, above_floor_m
from eisa.planning.state import AttachedObject

ACROSS = 21
TIPPED_OUT_RAD = math.radians(25)


def check_landing(group: GroupState, load: AttachedObject, max_drop_m: float | None) -> None:
    """Raises `Failure` unless it lands within `max_drop_m` on points all round its center of mass, without a spill."""
    scene = group.scene
    poses = group.state.poses
    name = load.entity
    pose = poses[name]
    tilt_rad = tilt_between(load.rest_rotation, pose.rotation)
    if tilt_rad > TIPPED_OUT_RAD and (upper := next((each for each in load.grips if each != name), None)):
        cause = f"{name!r} would be let go tilted by {math.degrees(tilt_rad):.0f} degrees, and {upper!r} would spill"
        raise Failure(Code.UNSTABLE, f"{cause}; keep it level, or use eisa.pour", entity=name)
    body = scene.body(name, pose)
    points = np.vstack([body.plumb_point(), body.underside(ACROSS)])
    falls_m = drops_m(points, scene.bodies(poses, without=group.carried))
    most_m = (LONGEST_DROP_M if max_drop_m is None else max_drop_m) + FALL_ERROR_M
    over_floor_m = above_floor_m(scene, name, pose, poses)
    if max_drop_m is None and not scene.assembly.base and over_floor_m > FLOOR_FALL_M:  # a base may work on the floor
        most_m = min(most_m, over_floor_m - FALL_ERROR_M)
    caught = falls_m <= most_m + (points[:, 2] - points[:, 2].min())
    if support_margin_m(points[caught], body.center_of_mass) < 0:
        fall = f"it would fall {falls_m[0]:.3f} m" if math.isfinite(falls_m[0]) else "it would fall for ever"
        cause = f"nothing within {most_m - FALL_ERROR_M:.3f} m under {position_text(pose)} would bear {name!r}: {fall}"
        raise Failure(Code.NO_FREE_SPOT, f"{cause}; move the target, or give a longer max_drop", entity=name)
