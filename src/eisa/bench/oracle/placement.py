"""Whether a thing was put where and how it was asked: at a pose, in a region, beside another, upright, gently."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from eisa.bench.oracle.history import History
from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.shapes import (
    CYLINDER,
    SPHERE,
    UP,
    Array,
    lean_degrees,
    on_ground,
    ray_m,
    rotation,
    solid,
    tilt_degrees,
    underside_m,
)
from eisa.bench.oracle.side_effects import TOPPLED_DEGREES, container_of

UNDER_M = 0.02  # from the vertical through a target, and more after a drop
SCATTER = 0.25  # meters aside for each meter dropped
MOST_SCATTER_M = 0.03
LEAN_DEGREES = 20.0  # of a long axis that stands or lies
BESIDE_M = 0.25  # between centers
GENTLE_FALL_M = 0.002
OVER_FLOOR_M = 0.005  # a flat region's middle may lie in the surface


def frame_of(model: mujoco.MjModel, data: mujoco.MjData, reference: str | None) -> tuple[Array, Array]:
    """The origin and axes of the world, a body or a region. A region has its body's axes, and the floor under it."""
    if reference is None:
        return np.zeros(3), np.eye(3)
    if (site := region_named(model, reference)) is None:
        return data.body(reference).xpos, rotation(data, model.body(reference).id)
    welds = [0, model.body_weldid[model.site_bodyid[site]]]
    floors = np.isin(model.body_weldid[model.geom_bodyid], welds) & solid(model)
    above = data.site_xpos[site] + UP * OVER_FLOOR_M
    return above - UP * ray_m(model, data, floors, above, -UP), rotation(data, model.site_bodyid[site])


@dataclass(frozen=True)
class Spot:
    """A position in the world, or in the frame of a body or a region."""

    position: Sequence[float]
    relative_to: str | None = None

    def in_world(self, model: mujoco.MjModel, data: mujoco.MjData) -> Array:
        """Where it is in this state."""
        origin, axes = frame_of(model, data, self.relative_to)
        return np.asarray(origin + axes @ self.position)


@dataclass(frozen=True)
class At:
    """A body that was let go at a pose, in the world or `relative_to`. `moved_later` may carry it away from there."""

    name: str
    position: Sequence[float]
    quaternion_xyzw: Sequence[float] = (0, 0, 0, 1)
    moved_later: Sequence[str] = ()
    relative_to: str | None = None

    def faults(self, record: Record) -> Iterator[str]:
        """What is wrong with the body's final pose: it must rest under the target, the way up that was asked."""
        model = record.model
        data = record.data
        name = self.name
        body = model.body(name).id
        released_at = History(record, body).released_at
        carriers = (each for each in self.moved_later if record.lift(name, record.geoms(each)) > 0.5)
        if released_at is not None and (self.relative_to in self.moved_later or any(carriers)):
            data = record.state_at(released_at)
        origin, axes = frame_of(model, data, self.relative_to)
        asked = axes @ Rotation.from_quat(self.quaternion_xyzw).as_matrix()
        if not record.left_alone(name):
            yield f"{name} is not at rest and let go"
        if (tilt := tilt_degrees(model, body, asked, rotation(record.data, body))) > TOPPLED_DEGREES:
            yield f"{name} lies {tilt:.0f} degrees from the way up that was asked"
        offset = data.xipos[body] - (origin + axes @ self.position + asked @ model.body_ipos[body])
        drop_m = -offset[2]
        aside_m = math.hypot(*offset[:2])
        if aside_m > UNDER_M + np.clip(SCATTER * drop_m, 0, MOST_SCATTER_M) or drop_m < -UNDER_M:
            yield f"{name} is not under its target: it is {aside_m:.3f} m aside and {drop_m:.3f} m below"
        if drop_m > 0.05 and on_ground(model, record.data, body) and not on_ground(model, record.idle, body):
            yield f"{name} fell {drop_m:.3f} m to the ground"


def region_named(model: mujoco.MjModel, name: str) -> int | None:
    """The site that a name means. A body's name means the body, and its namesake site has `_site` added."""
    if mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, name) >= 0:
        return None
    sites = (mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_SITE, each) for each in (name, name.removesuffix("_site")))
    return next((int(site) for site in sites if site >= 0), None)


def in_region(record: Record, name: str, site: int) -> bool:
    """Whether the object rests on the region's body or a fixed one, at its level and centered within its outline."""
    model = record.model
    data = record.data
    body = model.body(name).id
    kind = model.site_type[site]
    size = model.site_size[site]
    half = np.array({SPHERE: size[[0, 0, 0]], CYLINDER: size[[0, 0, 1]]}.get(int(kind), size))
    axes = data.site_xmat[site].reshape(3, 3)
    upward = int(np.abs(axes[2]).argmax())
    offset = data.xipos[body] - data.site_xpos[site]
    local = offset @ axes - axes[2] * (offset @ axes)[upward] / axes[2, upward]  # straight down onto its middle plane
    across = np.delete(local / half, upward)
    is_round = kind == SPHERE or (kind == CYLINDER and upward == 2)
    within = np.linalg.norm(across, 2 if is_round else np.inf) <= 1

    half_height_m = np.abs(axes[2]) @ half
    above_floor_m = underside_m(model, data, body) - (data.site_xpos[site, 2] - half_height_m)
    level = -0.045 <= above_floor_m <= max(2 * half_height_m, 0.05) + 0.005
    welds = [0, model.body_weldid[model.site_bodyid[site]]]
    container = container_of(record, data, body)
    borne = record.lift(name, np.isin(model.body_weldid[model.geom_bodyid], welds) & ~record.robot) > 0.5
    heaped = container is not None and model.body_weldid[container] in welds
    return bool(within and level and (borne or heaped) and record.left_alone(name))


def beside(record: Record, name: str, other: str, direction: Sequence[float]) -> bool:
    """Whether the object rests near the other, at its level, within 45 degrees of this direction in the xy plane."""
    offset = record.data.body(name).xipos - record.data.body(other).xipos
    along = offset[:2] @ direction / math.hypot(*direction)
    near = np.linalg.norm(offset) <= BESIDE_M and along >= math.hypot(*offset[:2]) / math.sqrt(2)
    return bool(near and record.left_alone(name) and record.lift(name, record.geoms(other)) < 0.5)


def stands(record: Record, name: str) -> bool:
    """Whether the object's long axis is vertical. One that has none stands if it is the way up that it began."""
    model = record.model
    body = record.model.body(name).id
    lean = lean_degrees(model, record.data, body)
    if lean is None:
        lean = tilt_degrees(model, body, rotation(record.idle, body), rotation(record.data, body))
    return lean <= LEAN_DEGREES


def lies(record: Record, name: str) -> bool:
    """Whether the object's long axis, if it has one, is level."""
    lean = lean_degrees(record.model, record.data, record.model.body(name).id)
    return lean is None or lean >= 90 - LEAN_DEGREES


def mishandled(record: Record, name: str, most_fall_m: float, gently: bool) -> Iterator[str]:
    """Any fall or topple since the robot last released the object. With `gently`, a slip in transit counts too."""
    model = record.model
    body = record.model.body(name).id
    history = History(record, body)
    if body in record.disturbed or not history.touched.any():
        return
    first_touch = int(history.touched.argmax())
    released_at = first_touch if history.released_at is None else history.released_at
    limit_m = GENTLE_FALL_M if gently else most_fall_m
    if (fall_m := history.fall_m(first_touch if gently else released_at)) > limit_m:
        yield f"{name} fell {1000 * fall_m:.0f} mm, and the most is {1000 * limit_m:.0f} mm"
    released = record.state_at(released_at)
    lean = lean_degrees(model, released, body)
    tilt = tilt_degrees(model, body, rotation(released, body), rotation(record.data, body))
    if math.isfinite(limit_m) and lean is not None and lean <= LEAN_DEGREES and tilt > TOPPLED_DEGREES:
        yield f"{name} toppled by {tilt:.0f} degrees after it was let go"
