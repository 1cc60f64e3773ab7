"""The gains and tolerances of a robot's file. All are optional, and each default is stated here."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from eisa.isa.base import Model, NonNegative, Number, Positive

Small = Annotated[Number, Field(gt=0, le=0.1)]
FELT_N = 0.1


def section(kind: type[Model]) -> Any:
    """A field for a section of defaults. Unchanged, it is not written out, so it leaves the robot's digest alone."""
    return Field(default_factory=kind, exclude_if=lambda given: given == kind())


class ToolFollowing(Model):
    """How far the tool point may be from its commanded pose, before a stop."""

    distance_m: Small
    angle_rad: Annotated[Positive, Field(le=1)]


class ArmTolerances(Model):
    """How closely an arm follows its commands, and so how much room its plans leave.

    `tool_following` is for an operational-space controller, which follows the tool's pose and draws any spare joints
    toward `home`. It takes the place of the joints' following errors, and plans then use that controller's postures.
    """

    following_error_rad: Annotated[Positive, Field(le=1)] = 0.06  # of a hinge from its command, before a stop
    following_error_m: Small = 0.01  # of a slide
    following_lag_s: Annotated[NonNegative, Field(le=1)] = 0.04  # a servo may also trail by this much of its motion
    tool_following: ToolFollowing | None = Field(default=None, exclude_if=lambda given: given is None)
    rest_speed: Annotated[Positive, Field(le=1)] = 0.02  # rad/s or m/s, under which a joint is at rest
    repeatability: Annotated[Positive, Field(le=0.01)] = 3e-4  # m or rad, within which two states are the same
    approach_clearance_m: Small = Field(default_factory=lambda given: round(min(5 * given["repeatability"], 0.01), 9))
    transit_clearance_m: Annotated[Positive, Field(le=0.3)] = Field(
        default_factory=lambda given: max(0.015, 3 * given["approach_clearance_m"])
    )

    @model_validator(mode="after")
    def _ordered_clearances(self) -> Self:
        if self.transit_clearance_m < self.approach_clearance_m:
            cause = f"transit_clearance_m is {self.transit_clearance_m:g}"
            raise ValueError(f"{cause}, under approach_clearance_m of {self.approach_clearance_m:g}; raise it")
        return self

    @property
    def strain_rad(self) -> float:
        """The most by which a plan should let a load deflect a servo: three quarters of the following error."""
        return 0.75 * self.following_error_rad


class AdmittanceGains(Model):
    """The gains of an arm's force control. By default `gain_m_s_per_n` suits the servos' stiffness and damping."""

    gain_m_s_per_n: Small | None = None
    time_constant_s: Annotated[Number, Field(ge=0.02, le=2)] = 0.09  # about that of a servo: damping over stiffness
    deadband_n: Positive = 2.0  # tolerated across the path
    max_speed_m_s: Annotated[Positive, Field(le=0.25)] = 0.02
    max_offset_m: Small = 0.03


class JawTolerances(Model):
    """How closely a gripper's jaws reach and report a gap."""

    goal_m: Small = 0.001  # within which they have arrived
    rest_m: Small = 0.0002  # over two periods, under which they have stopped
    width_m: Small = 0.005  # between their gap and the width of what they hold, as a linkage gives under force
    settle_s: Annotated[Positive, Field(le=10)] = 1.0  # the longest wait, past the time that their stroke takes
    # The least force at a pad that can be told from none. A grip must also bear its load's weight.
    felt_n: Positive = Field(default=FELT_N, exclude_if=lambda given: given == FELT_N)


class SteeringGains(Model):
    """The feedback that keeps a mobile base on its path."""

    gain_per_s: Annotated[Positive, Field(le=25)] = 4.0  # speed for each unit of error
    cross_track_rad_per_m2: NonNegative = 12.0  # on two wheels: turn for each meter off the line and each meter driven


class BaseTolerances(Model):
    """The speeds under which a mobile base is at rest."""

    rest_speed_m_s: Small = 0.005
    rest_turn_rad_s: Annotated[Positive, Field(le=1)] = 0.02
