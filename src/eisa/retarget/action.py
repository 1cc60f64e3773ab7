"""The canonical action: all that the executor is told about one move. Plain SI numbers, in the world's frame."""

from typing import Literal

from pydantic import Field

from eisa.geometry.transform import Transform
from eisa.isa.base import Model, Triple
from eisa.isa.world import Pose

Phase = Literal[
    "depart", "transit", "approach", "touch", "close", "open", "tip", "drive", "slide", "turn", "bear", "screw",
    "search", "insert", "seat", "extract",
]  # fmt: skip
Monitor = Literal["collision", "slip", "support"]


class Target(Pose):
    """A pose to reach, with its tolerances. With no `orientation_tolerance_rad`, any orientation will do."""

    position_tolerance_m: float
    orientation_tolerance_rad: float | None

    def reached_by(self, pose: Pose) -> bool:
        """Whether a pose is within the distance and the geodesic angle, which is the same for q and -q."""
        here = Transform.from_pose(pose)
        there = Transform.from_pose(self)
        turned = self.orientation_tolerance_rad is None or here.angle_to(there) <= self.orientation_tolerance_rad
        return turned and here.distance_to(there) <= self.position_tolerance_m


class MotionBounds(Model):
    """Limits on the tool point's speed, acceleration and jerk, and on its angular speed and acceleration."""

    v_max: float
    a_max: float
    j_max: float
    w_max: float
    alpha_max: float


class ForceProfile(Model):
    """How an action exerts force. With a `target_n` that along `direction` is regulated.

    With a `max_torque_nm`, `direction` is the axis of a turn. `pliant` lets the tool yield across its path.
    """

    direction: Triple
    target_n: float | None = None
    max_torque_nm: float | None = None
    pliant: bool = False
    advance_per_turn_m: float | None = None


class Compliance(Model):
    """The axes along which the tool is moved by the force that it feels, and those along which by its path."""

    mode: Literal["active"] = "active"
    force_axes: tuple[Triple, ...]
    position_axes: tuple[Triple, ...]


class Clearance(Model):
    """The room that a path keeps: `planned_m` from the scene, and `required_m` from `required_from`.

    With none listed, that is from all that the instruction does not handle.
    """

    planned_m: float
    required_m: float = 0.0
    required_from: tuple[str, ...] = ()


class Envelope(Model):
    """An action's safety bounds. With no `compliance` every axis follows the path.

    `exempt` is what the hand may touch, `load_contact_n` how hard what it holds may press on anything, and `grip_n` the
    force at each pad.
    """

    motion_bounds: MotionBounds
    clearance: Clearance
    stop_time_s: float
    compliance: Compliance | None = None
    exempt: tuple[str, ...] = ()
    load_contact_n: float = 0.0
    grip_n: float | None = None
    force_profile: ForceProfile | None = None


class Timing(Model):
    """An action's phase. Each may be slowed. One that need not `stop_at_goal` may blend into the next."""

    phase: Phase
    mode: Literal["time_scalable"] = "time_scalable"
    stop_at_goal: bool = True


class TactileTarget(Model):
    """A gap for the jaws to go to. With `contact` they expect to meet the object there, and go on pressing.

    A `speed` is given where they must meet it more gently than at their own. A hand with fingers changes to the
    `synergy`, if there is one.
    """

    gap_m: float
    contact: bool
    speed: float | None = None
    synergy: str | None = Field(default=None, exclude_if=lambda given: given is None)


class CanonicalAction(Model):
    """One move. `force_budget` bounds its driving force. The monitor `support` ends it; the others fail it."""

    target_frame: str
    target_pose: Target
    force_budget: float | None
    timing: Timing
    tactile_target: TactileTarget | None
    monitors: tuple[Monitor, ...]
    safety_envelope: Envelope
