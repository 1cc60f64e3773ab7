"""Placements on a container's rim, of a load that is too wide to go in: a lid, or a plate on a pot."""

from collections.abc import Iterator

import numpy as np

from eisa.geometry.convex import ConvexSet, unit_circle
from eisa.geometry.mouth import COVERED, SEATED_M, SUNK_COVER_M, Mouth, widths_m
from eisa.geometry.posture import feet_of
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers.stable_poses import rest_rotations
from eisa.planning.settling import Settling
from eisa.planning.state import AttachedObject

LEAST_SHARE = 0.15  # of the mouth, that a load on the rim is over


def sample_rim_placements(group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    """A load whose underside spans the mouth, centered on that, in the headings that cover most of it first."""
    support = destination.support
    if not support or destination.enclosed or destination.positions or destination.region:
        return
    container = group.scene.body(support, group.state.poses[support])
    if container.hollow and (mouth := container.mouth):
        feet = feet_of(group.scene.solid(load.entity).vertices @ load.rest_rotation.T)
        if widths_m(feet).max() > widths_m(mouth.rim).min():
            yield from _seated(group, load, destination, mouth)


def sample_covering_placements(
    group: GroupState, load: AttachedObject, destination: Destination
) -> Iterator[Transform]:
    """The poses on the rim in which the load closes the support's mouth."""
    support = destination.support
    assert support
    mouth = group.scene.body(support, group.state.poses[support]).mouth
    if mouth is None:
        cause = f"{support!r} has no open mouth to cover: nowhere are there walls all round an opening"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=load.entity, support=support)
    seated = {pose: group.scene.solid(load.entity).moved(pose) for pose in _seated(group, load, destination, mouth)}
    faults = {pose: _covering_fault(mouth, cover) for pose, cover in seated.items()}
    if all(faults.values()):
        across = f"{widths_m(mouth.rim).max() * 1000:.0f} mm across"
        why = next(iter(faults.values()), f"it would not rest on the rim, {across}, or something is in the way")
        cause = f"{load.entity!r} cannot cover {support!r}: {why}"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=load.entity, support=support)
    yield from (pose for pose, fault in faults.items() if not fault)


def _covering_fault(mouth: Mouth, cover: ConvexSet) -> str | None:
    if (share := mouth.covered_share(cover)) < COVERED:
        return f"it would close {share:.0%} of the mouth, and {COVERED:.0%} is needed"
    if (gap_m := mouth.edge_gap_m(cover)) > SEATED_M:
        return f"it would leave a gap of {gap_m * 1000:.0f} mm, and the most is {SEATED_M * 1000:g} mm"
    return None


def _seated(group: GroupState, load: AttachedObject, destination: Destination, mouth: Mouth) -> Iterator[Transform]:
    """The poses in which the rim bears the load firmly, and nothing else touches it."""
    assert destination.support
    scene = group.scene
    solid = scene.solid(load.entity)
    container = scene.body(destination.support, group.state.poses[destination.support])
    own = scene.subtree(destination.support).union(scene.assembly.manifest.lineage(destination.support))
    settling = Settling(scene, group.state.poses, load.entity, container)
    friction = min(scene.entities[name].friction for name in (load.entity, destination.support))
    shares = {}
    for rotation in rest_rotations(group, load, destination):
        base = _middle(feet_of(solid.vertices @ rotation.T))
        above = Transform(np.append(mouth.center[:2], container.high[2] + 0.001) - base, rotation)
        if pose := settling.lowered(above, container.high[2] - mouth.center[2] + SUNK_COVER_M):
            shares[pose] = round(mouth.covered_share(solid.moved(pose)), 2)
    for pose in sorted(shares, key=lambda pose: -shares[pose]):
        if shares[pose] >= LEAST_SHARE and (rest := settling.rest(pose, friction)) and own.issuperset(rest.touched):
            yield pose


def _middle(feet: Array) -> Array:
    """The middle of an underside, by its widths all round, so that uneven sampling of its edge does not shift it."""
    directions = unit_circle(24)
    return np.asarray(2 * (feet @ directions.T).max(axis=0) @ directions / len(directions) + UP * feet[:, 2].min())
