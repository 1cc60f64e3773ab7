"""The canonical action: all that the executor is told about one move. Plain SI numbers, in the world's frame."""

from typing import Literal

from eisa.isa.base import Model
from eisa.isa.world import Pose

Phase = Literal["depart", "transit", "approach", "touch", "close", "open"]
Monitor = Literal["collision", "slip", "support"]


class MotionBounds(Model):
    """Of the tool point."""

    v_max: float
    a_max: float
    j_max: float
    w_max: float
    alpha_max: float


class Envelope(Model):
    """`exempt` is what the hand may touch, and `load_contact_n` how hard what it holds may press on anything."""

    motion_bounds: MotionBounds
    exempt: tuple[str, ...] = ()
    load_contact_n: float = 0.0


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
    """`force_budget` is the force at each pad. The monitor `support` ends the action; the others fail it."""

    target_frame: str
    target_pose: Pose
    force_budget: float | None
    timing: Timing
    tactile_target: TactileTarget | None
    monitors: tuple[Monitor, ...]
    safety_envelope: Envelope
