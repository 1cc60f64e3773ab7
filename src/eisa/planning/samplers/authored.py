"""Grasps at a tool pose that the task's author gave."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eisa.geometry.grasp_bounds import GraspBounds
from eisa.geometry.region import Zone
from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.planning.checks.grasp_constraints import PLANNED_SHARE, pad_contacts
from eisa.planning.group import GroupState
from eisa.planning.jaws import JAW_ROOMS_M
from eisa.planning.samplers.antipodal import JAW_ROOM_M, sample_antipodal_grasps
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.state import ParallelGrasp

GAPS = 12  # from which the jaws are tried, since a wide one may take in another wall too
SKEW_M = 0.004  # by which the two pads' contacts may miss each other


def sample_authored_grasps(group: GroupState, query: GraspQuery) -> Iterator[ParallelGrasp]:
    """The grasp at the pose, either way round. If only a position is given, it is met in each antipodal direction."""
    bounds = query.bounds
    assert bounds.position is not None
    if bounds.rotation is not None:
        now = group.state.poses[query.entity].inverse() @ group.tool
        tools = [Transform(bounds.position, bounds.rotation * flip) for flip in ((1, 1, 1), (-1, -1, 1))]
        yield from (_grasp_at(group, query, tool) for tool in sorted(tools, key=now.angle_to))
        return
    tried = set[bytes]()
    found = False
    for rotation in _rotations(group, query, bounds.position):
        if (key := (rotation.round(2) + 0).tobytes()) not in tried:
            tried.add(key)
            with suppress(Failure):
                yield _grasp_at(group, query, Transform(bounds.position, rotation))
                found = True
    if not found:
        raise _refusal(query, "is not midway between two opposite faces that the jaws can span")


def _rotations(group: GroupState, query: GraspQuery, position: Array) -> Iterator[Array]:
    """Those of the antipodal grasps that are within the jaws' span of the position."""
    radius_m = group.limb.manipulator.gripper.opening_m / 2
    near = GraspBounds(zones=[Zone(Transform.of(position), np.zeros(3), radius_m)], cone=query.bounds.cone)
    with suppress(Failure):
        yield from (grasp.tool.rotation for grasp in sample_antipodal_grasps(group, replace(query, bounds=near)))


def _grasp_at(group: GroupState, query: GraspQuery, tool: Transform) -> ParallelGrasp:
    """The grasp of what lies between the pads. The tool is centered on that, as far as its tolerance allows."""
    gripper = group.limb.manipulator.gripper
    jaws = group.limb.jaws
    for gap_m in np.linspace(JAW_ROOMS_M[-1], gripper.opening_m, GAPS):
        pads = pad_contacts(group, query.entity, tool, gap_m)
        if all(map(len, pads)):
            break
    else:
        raise _refusal(query, f"has nothing between the pads that fits their opening of {gripper.opening_m:g} m")
    first, second = (tool.inverse().apply(pad) for pad in pads)
    low = np.maximum(first.min(axis=0), second.min(axis=0))
    high = np.minimum(first.max(axis=0), second.max(axis=0))
    if (low - high)[[0, 2]].max() > SKEW_M:
        raise _refusal(query, "has the pads meet it at places that are not opposite, so that it would turn")
    width_m = float(second[:, 1].max() - first[:, 1].min())
    least_m = gripper.min_gap_m or 0
    if not least_m <= width_m <= gripper.opening_m - JAW_ROOM_M:
        span = f"{least_m * 1000:.1f} to {(gripper.opening_m - JAW_ROOM_M) * 1000:.1f} mm"
        raise _refusal(query, f"is where it is {width_m * 1000:.1f} mm across; the jaws take {span}")
    contact = (low + high) / 2
    off_m = contact[1] - jaws.at(jaws.middles_m, width_m)
    if abs(off_m) > (most_m := PLANNED_SHARE * query.bounds.position_slack_m):
        raise _refusal(query, f"is {abs(off_m) * 1000:.1f} mm off the middle; the most is {most_m * 1000:.1f} mm")
    return ParallelGrasp(tool.shifted(off_m * tool.rotation[:, 1]), tool.apply(contact), width_m)


def _refusal(query: GraspQuery, fault: str) -> Failure:
    return Failure(Code.NO_GRASP, f"the grasp pose on {query.entity!r} {fault}", entity=query.entity)
