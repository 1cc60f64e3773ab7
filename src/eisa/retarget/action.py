"""The canonical action: all that the executor is told about one move. Plain SI numbers, in the world's frame."""

from typing import Literal

from eisa.isa.base import Model, Triple
from eisa.isa.world import Pose

Phase = Literal["depart", "transit", "approach", "touch", "close", "open", "tip", "drive", "turn", "bear", "screw"]
Monitor = Literal["collision", "slip", "support"]


class MotionBounds(Model):
    """Of the tool point."""

    v_max: float
    a_max: float
    j_max: float
    w_max: float
    alpha_max: float


class ForceProfile(Model):
    """With a `target_n` the force along `direction` is regulated, and the other axes follow the path.

    With a `max_torque_nm` it is the axis of a turn. `pliant` lets the tool yield across its path.
    """

    direction: Triple
    target_n: float | None = None
    max_torque_nm: float | None = None
    pliant: bool = False
    advance_per_turn_m: float | None = None


class Envelope(Model):
    """`exempt` is what the hand may touch, and `load_contact_n` how hard what it holds may press on anything.

    `grip_n` is the force at each pad.
    """

    motion_bounds: MotionBounds
    exempt: tuple[str, ...] = ()
    load_contact_n: float = 0.0
    grip_n: float | None = None
    force_profile: ForceProfile | None = None


class Timing(Model):
    phase: Phase
    mode: Literal["time_scalable"] = "time_scalable"
    stop_at_goal: Literal[True] = True


class TactileTarget(Model):
    """The jaws go to `gap_m`. With `contact` they expect to meet the object there, and go on pressing.

    A `speed` is given where they must meet it more gently than at their own.
    """

    gap_m: float
    contact: bool
    speed: float | None = None


class CanonicalAction(Model):
    """`force_budget` bounds the force that it drives with. The monitor `support` ends it; the others fail it."""

    target_frame: str
    target_pose: Pose
    force_budget: float | None
    timing: Timing
    tactile_target: TactileTarget | None
    monitors: tuple[Monitor, ...]
    safety_envelope: Envelope
