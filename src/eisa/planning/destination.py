"""Where a held object is to be set down: a CARRY's goal, grounded in a scene state."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from eisa.geometry.transform import Array, Transform
from eisa.isa.contract import Preferences
from eisa.isa.goals import Goal, PoseGoal, RegionGoal
from eisa.isa.world import Region
from eisa.planning.group import GroupState
from eisa.planning.state import AttachedObject


@dataclass(frozen=True)
class Destination:
    """Down onto a `support`, or else to one of `positions`, to within `slack_m`.

    With no `positions` a free spot is found, and with no `rotation` the object may be turned about the vertical.
    """

    support: str | None = None
    enclosed: bool = False
    positions: tuple[Array, ...] = ()
    rotation: Array | None = None
    slack_m: float = 0.0
    room_for: int = 0  # objects still to come to the same support
    keep_heading: bool = False
    region: Region | None = None  # of the support, to keep within
    max_drop_m: float | None = None  # into a container, if the goal states one
    may_lie: bool = False  # if it is too tall to fit standing
    may_tilt: bool = False  # if it can rest there in no other way
    sampler: "Sampler | None" = None  # in place of the usual ones

    @classmethod
    def of(cls, group: GroupState, entity: str, goal: Goal, preferences: Preferences) -> "Destination":
        """The destination of a pose, a region, or the relation `on` or `inside`."""
        frames = group.frames
        keep_heading = preferences.keep_heading or group.constraints.steady
        if isinstance(goal, PoseGoal):
            position, rotation = frames.pose(goal.pose)
            slack_m = goal.pose.tolerance.position
            return cls(positions=(position,), rotation=rotation, slack_m=slack_m, keep_heading=keep_heading)
        if isinstance(goal, RegionGoal):
            positions = frames.zone(goal.region).samples(group.state.poses[entity].position)
            return cls(positions=tuple(positions), keep_heading=keep_heading)
        pose = frames.pose(goal.pose) if goal.pose else None
        may_lie = bool(goal.region) if goal.keep_attitude is None else not goal.keep_attitude
        return cls(
            support=goal.entity.id,
            enclosed=goal.relation == "inside",
            positions=(pose[0],) if pose else (),
            rotation=pose[1] if pose and not preferences.keep_heading else None,
            region=group.scene.assembly.manifest.region_by_id[goal.region] if goal.region else None,
            room_for=preferences.room_for,
            keep_heading=keep_heading,
            max_drop_m=goal.max_drop,
            may_lie=may_lie and not goal.is_oriented,
            may_tilt=not goal.keep_attitude and not goal.is_oriented,
        )

    @property
    def worded(self) -> str:
        """The place in words, such as "inside 'bin'"."""
        if self.support is None:
            return "at ({:.3f}, {:.3f}, {:.3f})".format(*self.positions[0])
        return f"{'inside' if self.enclosed else 'on'} {self.region.id if self.region else self.support!r}"

    @property
    def turns_freely(self) -> bool:
        """Whether the object may end up facing any way."""
        return self.rotation is None and not self.keep_heading


Sampler = Callable[[GroupState, AttachedObject, Destination], Iterator[Transform]]
