"""What passes between an executor and a robot, once a control period. Everything is SI, and in the world's frame.

Nothing here is changed once it is made. It is not frozen only because that is slow.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple, Protocol, Self

from eisa.geometry.transform import Array, Transform

Sense = Literal[
    "joint_position", "joint_effort", "grip_force", "object_pose", "camera", "contact", "wrist_wrench", "people"
]
STAND_IN_FOR_CONTACT = frozenset({"camera", "grip_force", "wrist_wrench"})
ESTIMATED_WRENCH = "estimated_wrench"  # in a capability profile, beside a `wrist_wrench` that comes from joint efforts


def inferable(senses: Iterable[str]) -> set[str]:
    """The senses, with `contact` if the others can tell what holds or bears what. An estimated wrench is too coarse."""
    known = set(senses)
    return known | {"contact"} if known >= STAND_IN_FOR_CONTACT and ESTIMATED_WRENCH not in known else known


class _Setpoint(NamedTuple):
    position: Array
    velocity: Array


class JointCommand(_Setpoint):
    """Where an arm's joints are to be at the end of the period, and how fast they are to be moving.

    `effort` is a feed-forward, to add to what each servo exerts in this period. It is no item of the tuple, which
    unpacks as a position and a velocity, and a driver that cannot apply it may ignore it. One that `holds` a load
    between two hands is kept up through any stop, as a grip is.
    """

    effort: Array | None = None
    holds = False

    def __new__(cls, position: Array, velocity: Array, effort: Array | None = None, *, holds: bool = False) -> Self:
        command = tuple.__new__(cls, (position, velocity))
        if effort is not None:
            command.effort = effort
            command.holds = holds
        return command


class _Grip(NamedTuple):
    gap_m: float
    force_n: float


class GripCommand(_Grip):
    """Go to this gap, but press with no more than this force at each pad.

    A hand with fingers is also told its `synergy`, which is no item of the tuple. With none it keeps its shape.
    """

    synergy: str | None = None

    def __new__(cls, gap_m: float, force_n: float, synergy: str | None = None) -> Self:
        command = tuple.__new__(cls, (gap_m, force_n))
        if synergy is not None:
            command.synergy = synergy
        return command

    def at(self, gap_m: float) -> "GripCommand":
        """The same command, but for its gap."""
        return GripCommand(gap_m, self.force_n, self.synergy)


class Twist(NamedTuple):
    """A base's velocity in its own frame. Its fields are the values of the controller `base`."""

    forward_m_s: float = 0.0
    left_m_s: float = 0.0
    turn_rad_s: float = 0.0


@dataclass(slots=True)
class Command:
    """All that a robot is told for one period, by control part. `emergency_stop` latches a stop.

    A part that is left out holds its last position or grip. `controllers` has named values for each target that is not
    joints, such as a base's twist. They last for one period: a controller that is left out comes to rest.
    """

    joints: Mapping[str, JointCommand] = field(default_factory=dict)
    grips: Mapping[str, GripCommand] = field(default_factory=dict)
    emergency_stop: bool = False
    controllers: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


class JointState(NamedTuple):
    """An arm's measured positions, and its efforts if they are sensed."""

    position: Array
    effort: Array | None = None


class _GripReading(NamedTuple):
    gap_m: float
    force_n: float | None


class GripState(_GripReading):
    """A gripper's measured gap, and the force at each pad if it is sensed.

    A hand with fingers also has its `synergy` and its `joints`' positions, which are no items of the tuple.
    """

    synergy: str | None = None
    joints: Array | None = None

    def __new__(
        cls, gap_m: float, force_n: float | None = None, synergy: str | None = None, joints: Array | None = None
    ) -> Self:
        state = tuple.__new__(cls, (gap_m, force_n))
        if synergy is not None:
            state.synergy = synergy
            state.joints = joints
        return state


class Contact(NamedTuple):
    """A point at which two things touch: entities, or robot bodies. `force_n` acts on `first`."""

    first: str
    second: str
    position_m: Sequence[float]
    force_n: Sequence[float]


as_contact = partial(tuple.__new__, Contact)  # from its fields; a tick makes dozens, and this takes a third of the time


class Wrench(NamedTuple):
    """What acts on a hand besides its own weight, over the last period. The torque is about the tool point."""

    force_n: Array
    torque_nm: Array


class Estimate(NamedTuple):
    """An entity's pose by one frame, taken at `time_s` from `eye`. `joints` has a mechanism's position.

    No point of the entity should be further than `uncertainty_m` from where the pose puts it.
    """

    entity: str
    camera: str
    eye: Array
    time_s: float
    pose: Transform
    confidence: float
    uncertainty_m: float
    joints: Mapping[str, float]


class FloorScan(NamedTuple):
    """One frame of a camera on a mobile base: points on all but the robot and the fixed scene, a row each.

    `points` goes by entity, or by any other name for what has no label. A clear floor gives a scan with no points.
    """

    camera: str
    time_s: float
    points: Mapping[str, Array]


class Stance(NamedTuple):
    """A legged base's measured trunk, its legs' joint positions, and whether its gait is still taking steps."""

    trunk: Transform
    joints: Array
    stepping: bool
    shoved: bool = False  # whether it feels a push that it may have to catch


class Fault(NamedTuple):
    """Why the hardware is not following commands. `code` is an error code of EISA's."""

    code: str
    message: str


@dataclass(slots=True)
class Observation:
    """All that a robot senses in one period.

    `source` says where the poses and contacts come from, and goes into all evidence drawn from them. An entity that is
    out of sight has no pose. Without the sense `object_pose`, poses are only as declared. With the sense `camera`,
    `poses` has only what cannot move, and the rest is in `estimates`.
    """

    time_s: float
    joints: Mapping[str, JointState]
    grips: Mapping[str, GripState]
    poses: Mapping[str, Transform]
    source: str
    scene_joints: Mapping[str, float] = field(default_factory=dict)
    contacts: Sequence[Contact] = ()
    fault: Fault | None = None
    wrenches: Mapping[str, Wrench] = field(default_factory=dict)  # by arm
    estimates: Sequence[Estimate] = ()
    base: Transform | None = None  # where a mobile one finds itself; on legs, a level frame that does not sway
    floor_scans: Sequence[FloorScan] = ()  # each frame once, when it is new
    stance: Stance | None = None  # of a base on legs


class Proprioception(Protocol):
    """The part of an observation that is about the robot itself."""

    @property
    def joints(self) -> Mapping[str, JointState]:
        """The state of each arm."""

    @property
    def grips(self) -> Mapping[str, GripState]:
        """The state of each gripper."""

    @property
    def base(self) -> Transform | None:
        """The pose of a mobile base."""

    @property
    def stance(self) -> Stance | None:
        """The state of a base on legs."""


@dataclass(frozen=True)
class DriverInfo:
    """What a driver says of itself."""

    name: str
    period_s: float
    senses: frozenset[Sense]
    simulated: bool


class Driver(Protocol):
    """The hardware interface of a robot, real or simulated."""

    info: DriverInfo

    def observe(self) -> Observation:
        """The latest observation, without waiting."""

    def apply(self, command: Command) -> None:
        """Follows the command, and returns when one period has passed."""
