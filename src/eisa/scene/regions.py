"""A scene's sites as regions, each with the surface that bears what is put there."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.convex import SUNK_M, WALLED, ConvexSet
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.world import Manifest, Region, Shape
from eisa.scene.boards import board_regions
from eisa.scene.shapes import KINDS, body_pose, geom_pose

MOUNT_SITE = "robot_mount"
MARKER_HALF_SIZE_M = 0.005  # MuJoCo's default size of a site. One that is no larger marks a point.
FLOOR_BELOW_M = 0.04  # how far a floor may be under a region's bottom
FLOOR_ABOVE_M = 0.05  # and over it, since zones are often sunk into their surface
PROBES = np.array([(x, y, 0) for x, y in product((0, -0.4, 0.4), repeat=2)])  # a floor may have gaps, as slats do


class Floor(NamedTuple):
    """An upward surface of an entity, in the world, and its distance from the bottom of a region."""

    distance_m: float
    entity: str
    point: Array


def find_regions(
    model: mujoco.MjModel, data: mujoco.MjData, manifest: Manifest, body_owners: Sequence[str | None]
) -> list[Region]:
    """A region for each named box, cylinder or sphere site that is larger than a marker, and for each board.

    A site of the world body belongs to what is under it. Boards are sought in rigid fixtures that roof no site.
    """

    def pose_of(entity: str) -> Transform:
        if (body := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, entity)) > 0:
            return body_pose(data, body)
        return geom_pose(data, model.geom(entity).id)

    @cache
    def solid_of(entity: str) -> ConvexSet:
        return ConvexSet.of(manifest.by_id[entity].shapes).moved(pose_of(entity))

    regions = []
    for site in range(model.nsite):
        name = model.site(site).name
        shape = _shape(model, site)
        if shape is None or name in ("", MOUNT_SITE):
            continue
        pose = Transform(data.site_xpos[site], data.site_xmat[site].reshape(3, 3))
        half_m = np.abs(pose.rotation) @ shape.half_size_m
        owner = body_owners[model.site_bodyid[site]]
        floor = None
        for candidates in _support_candidates(manifest, owner):
            floors = [found for entity in candidates for found in _floors(entity, solid_of(entity), pose, half_m)]
            if floor := min(floors, key=lambda found: round(found.distance_m, 4), default=None):
                break
        if not (owner := owner or (floor.entity if floor else None)):
            continue
        to_owner = pose_of(owner).inverse()
        region = Region(
            id=f"{name}_site" if name in manifest.by_id else name,  # MuJoCo lets a site share a body's name
            owner=owner,
            shape=shape.model_copy(update={"pose": (to_owner @ pose).to_pose()}),
        )
        if floor:
            above = floor.point + UP * (SUNK_M + 0.001)
            bearing = {
                "support": floor.entity,
                "floor_m": tuple(to_owner.apply(floor.point).tolist()),
                "enclosed": bool(solid_of(floor.entity).encloses(above[None])[0] >= WALLED),
                "covered": bool(np.isfinite(solid_of(owner).cast(above, UP)[0])),
            }
            region = region.model_copy(update=bearing)
        regions.append(region)
    declared = {manifest.lineage(region.owner)[-1] for region in regions if region.covered}
    taken = {*manifest.by_id, *(region.id for region in regions)}
    for entity in manifest.entities:
        if len(entity.shapes) > 1 and entity.id not in declared and _is_rigid_fixture(manifest, entity.id):
            boards = board_regions(entity.id, ConvexSet.of(entity.shapes), pose_of(entity.id))
            regions += boards if taken.isdisjoint(board.id for board in boards) else []
    return regions


def _is_rigid_fixture(manifest: Manifest, name: str) -> bool:
    """Whether it is a whole that stays put, and has no moving part."""
    is_whole = not manifest.by_id[name].parent
    return is_whole and all(manifest.by_id[part].mobility == "fixed" for part in manifest.subtree(name))


def _shape(model: mujoco.MjModel, site: int) -> Shape | None:
    kind = KINDS.get(int(model.site_type[site]))
    (first, second, third) = model.site_size[site].tolist()
    halves_m = {"box": (first, second, third), "cylinder": (first, first, second), "sphere": (first, first, first)}
    if kind not in halves_m or sorted(halves_m[kind])[1] <= MARKER_HALF_SIZE_M:
        return None
    return Shape(kind=kind, half_size_m=halves_m[kind])


def _support_candidates(manifest: Manifest, owner: str | None) -> list[list[str]]:
    """Where to look for a region's floor, in turn: its owner, what that is a part of, and all that stays put."""
    lineage = manifest.lineage(owner) if owner else []
    still = [
        entity.id
        for entity in manifest.entities
        if all(manifest.by_id[whole].mobility == "fixed" for whole in manifest.lineage(entity.id))
    ]
    return [*([whole] for whole in lineage), still]


def _floors(entity: str, solid: ConvexSet, pose: Transform, half_m: Array) -> list[Floor]:
    """The upward surfaces of a solid, under a region's middle or else near that, which have room above them."""
    if not solid.parts:
        return []
    bottom_m = pose.position[2] - half_m[2]
    highest_m = max(pose.position[2], bottom_m + FLOOR_ABOVE_M)
    origins = pose.position + PROBES * half_m
    rises_m = solid.spans(origins, UP).leave
    floors = []
    for probe, part in np.argwhere(np.isfinite(rises_m)):
        point = origins[probe] + UP * rises_m[probe, part]
        near = bottom_m - FLOOR_BELOW_M <= point[2] <= highest_m
        if near and solid.cast(point + UP * 1e-4, UP)[0] > SUNK_M:
            off_middle_m = float(np.linalg.norm(origins[probe] - pose.position))
            floors.append(Floor(abs(point[2] - bottom_m) + 0.1 * off_middle_m, entity, point))
    return floors
