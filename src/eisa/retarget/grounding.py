"""What an instruction's symbols come to in one scene state: found by a planner, or read off a snapshot."""

from dataclasses import dataclass
from typing import NamedTuple

from eisa.geometry.frames import Frames
from eisa.geometry.transform import Transform
from eisa.isa.base import suggest
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import PoseGoal, RegionGoal
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Halt, Reach, Wait
from eisa.isa.references import END_EFFECTOR
from eisa.isa.world import Pose, Snapshot
from eisa.retarget.action import Phase
from eisa.retarget.grip_force import Hold
from eisa.retarget.targets import tool_targets
from eisa.robots import Descriptor


class Waypoint(NamedTuple):
    """The end of one move. `along` is a force's direction or a torque's axis, `clearance_m` what its path keeps."""

    phase: Phase
    pose: Pose
    gap_m: float | None = None
    along: tuple[float, float, float] | None = None
    clearance_m: float = 0.0
    synergy: str | None = None


@dataclass(frozen=True)
class Grounding:
    """An instruction's waypoints. `hold` is the load now or after a `close`, and `handled` what the hand may touch."""

    resource: str
    waypoints: tuple[Waypoint, ...]
    hold: Hold | None = None
    handled: tuple[str, ...] = ()
    rubbing: float = 0.0  # the friction of a surface that the load is drawn over


def ground(instruction: Instruction, robot: Descriptor, snapshot: Snapshot) -> Grounding | None:
    """Grounds a REACH from a snapshot. None if the tool goes nowhere; raises if that takes shapes or masses."""
    reach = instruction.parameters
    if isinstance(reach, Wait | Halt):
        return None
    needs = "needs shapes and masses, which a snapshot lacks; give a Grounding, or use eisa.retarget_task"
    if not isinstance(reach, Reach) or not isinstance(reach.goal, PoseGoal | RegionGoal):
        raise Failure(Code.FEATURE, f"this {instruction.opcode} {needs}")
    resource = _resource(instruction, reach, robot)
    if resource in snapshot.held:
        raise Failure(Code.FEATURE, f"a REACH with {snapshot.held[resource]!r} in the hand {needs}")
    if resource not in snapshot.tool_poses:
        cause = f"the snapshot has no tool pose for {resource!r}; {suggest(resource, snapshot.tool_poses)}"
        raise Failure(Code.FRAME_UNAVAILABLE, cause, frame=f"{resource}/tcp")
    poses = {name: Transform.from_pose(pose) for name, pose in snapshot.poses.items()}
    frames = Frames(poses, Transform.from_pose(snapshot.base_pose) if snapshot.base_pose else None)
    target = tool_targets(reach.goal, frames, Transform.from_pose(snapshot.tool_poses[resource]))[0]
    return Grounding(resource, (Waypoint("transit", target.to_pose()),))


def _resource(instruction: Instruction, reach: Reach, robot: Descriptor) -> str:
    """The resource that fits, or that is preferred. Choosing by reach takes a planner."""
    selector = reach.resource
    fitting = [
        name
        for name, each in robot.manipulators.items()
        if selector.role == END_EFFECTOR
        and selector.id in (None, name)
        and {*selector.capabilities} <= {*each.capabilities}
    ]
    if (preferred := instruction.preferences.resource) in fitting:
        return str(preferred)
    if len(fitting) != 1:
        cause = (
            f"{len(fitting)} resources fit {selector.to_wire(brief=True)}; name one of {', '.join(robot.manipulators)}"
        )
        raise Failure(Code.RESOURCE, cause)
    return fitting[0]
