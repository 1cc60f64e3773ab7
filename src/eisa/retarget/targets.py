"""Goals that need no planner, as poses of the tool point."""

from eisa.geometry.frames import Frames
from eisa.geometry.transform import Transform
from eisa.isa.goals import PoseGoal, RegionGoal


def tool_targets(goal: PoseGoal | RegionGoal, frames: Frames, tool: Transform) -> list[Transform]:
    """Poses that meet the goal, best first.

    Of the orientations that a goal leaves open, each has the one nearest to the tool's, which is the tool's own.
    """
    if isinstance(goal, RegionGoal):
        return [Transform(position, tool.rotation) for position in frames.zone(goal.region).samples(tool.position)]
    position, rotation = frames.pose(goal.pose)
    return [Transform(position, tool.rotation if rotation is None else rotation)]


def turns_freely(goal: PoseGoal | RegionGoal) -> bool:
    """Whether a goal leaves the tool's orientation open."""
    return isinstance(goal, RegionGoal) or goal.pose.value.quaternion_xyzw is None
