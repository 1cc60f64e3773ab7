"""Grounds the goal of a CARRY."""

from eisa.executor.opcodes.base import frames_of
from eisa.geometry.transform import Array
from eisa.isa.contract import Preferences
from eisa.isa.goals import Goal, PoseGoal, RegionGoal
from eisa.planning.group import GroupState
from eisa.planning.state import Destination

# Each with what holds once the object is down.
SUPPORTS = {"on": "supported_by", "inside": "supported_within", "hanging_from": "hooked_on"}


def destination_of(group: GroupState, entity: str, goal: Goal | None, wishes: Preferences) -> Destination | None:
    """None for a goal that names no place, such as `lifted`."""
    frames = frames_of(group)
    poses = group.state.poses
    position: Array | None
    if isinstance(goal, PoseGoal):
        position, rotation = frames.pose(goal.pose)
        return Destination(None, False, (position,), rotation, goal.pose.tolerance.position, 0, wishes.keep_heading)
    if isinstance(goal, RegionGoal):
        positions = tuple(frames.zone(goal.region).samples(poses[entity].position))
        return Destination(positions=positions, keep_heading=wishes.keep_heading)
    if goal and goal.relation == "pouring_into":
        return Destination(goal.entity.id, pouring=True)
    if goal is None or goal.relation not in (*SUPPORTS, "offered"):
        return None
    position, rotation = frames.pose(goal.pose) if goal.pose else (None, None)
    if goal.relation == "offered":
        onward = destination_of(group, entity, wishes.final_goal, Preferences(room_for=wishes.room_for))
        return Destination(None, False, () if position is None else (position,), rotation, offered=True, onward=onward)
    return Destination(
        support=goal.entity.id,
        enclosed=goal.relation == "inside",
        hanging=goal.relation == "hanging_from",
        positions=() if position is None else (position,),
        rotation=None if wishes.keep_heading else rotation,
        region=group.scene.assembly.manifest.region_by_id[goal.region] if goal.region else None,
        room_for=wishes.room_for,
        keep_heading=wishes.keep_heading,
        max_drop_m=goal.max_drop,
        may_lie=bool(goal.region) if goal.keep_attitude is None else not goal.keep_attitude,
    )
