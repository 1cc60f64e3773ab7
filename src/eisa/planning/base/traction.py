"""Whether the ground on a path gives a gait the friction that it needs."""

import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.planning.base.ground import Ground, lines_between
from eisa.planning.base.treads import FLAT_M, heights_m
from eisa.planning.scene import PlanningScene
from eisa.robots.walking import Walking


def refusal_to_slip(scene: PlanningScene, ground: Ground, path: Array, walking: Walking) -> Failure | None:
    """The failure for the first tread under the straight lines between these poses that has too little friction."""
    least_friction = walking.least_friction
    points = np.vstack([path[:1], *lines_between(path)])[:, :2]
    tops_m = heights_m(ground.treads, points)
    for tread in ground.treads:
        friction = float(scene.assembly.model.geom_friction[scene.geoms_of([tread.entity]), 0].max())
        if friction < least_friction and (tread.contains(points) & (tops_m < tread.top_m + FLAT_M)).any():
            cause = f"the way leads over {tread.entity!r}, whose friction is {friction:g}"
            remedy = f"the gait needs at least {least_friction:g}, or the robot may fall"
            details = {"constraint": "stability", "entity": tread.entity, "value": friction, "bound": least_friction}
            return Failure(Code.STABILITY, f"{cause}; {remedy}", **details)
    return None
