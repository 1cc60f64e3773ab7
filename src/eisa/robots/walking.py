"""What the executor must know of a gait, as a robot's file declares it: how fast it goes, sways and stops."""

from eisa.isa.base import Model, NonNegative, Positive
from eisa.robots.tuning import section


class Sway(Model):
    """The most that a gait adds to the motion of a tool. `speed_m_s` is forward, sideways and up."""

    speed_m_s: tuple[NonNegative, NonNegative, NonNegative] = (0.1, 0.3, 0.1)
    angular_speed_rad_s: NonNegative = 0.5
    acceleration_m_s2: NonNegative = 3.0
    angular_acceleration_rad_s2: NonNegative = 10.0
    jerk_m_s3: NonNegative = 100.0


class Walking(Model):
    """A gait's top speed sideways, and its sway. `closing_s` is the longest that it steps on after a twist has ended.

    With its feet at the edge of a step, it has `step_speed_m_s` and `step_sway`. On ground with less than
    `least_friction` it may fall.
    """

    side_speed_m_s: Positive = 0.12
    closing_s: Positive = 2.0
    sway: Sway = section(Sway)
    step_speed_m_s: Positive = 0.2
    step_sway: Sway = Sway(speed_m_s=(0.3, 0.4, 0.4))
    least_friction: NonNegative = 0.2
