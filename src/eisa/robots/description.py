"""The physical half of a robot's file: its model, arms and grippers."""

import math
from importlib import metadata
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from eisa.isa.base import Flag, Fraction, Id, Integer, Model, NonNegative, Number, Positive, Triple, suggest
from eisa.isa.spatial import IDENTITY, Quaternion
from eisa.robots.hand import Hand
from eisa.robots.legs import Legged
from eisa.robots.mobile_base import MobileBase
from eisa.robots.torso import TORSO, TorsoDescription
from eisa.robots.tuning import AdmittanceGains, ArmTolerances, JawTolerances, section

READY = "ready"
STOWED = "stowed"
STRENGTH_N_PER_KG = 2.5 * 9.81  # an arm may push with two and a half times the weight of its payload
PerJoint = Positive | tuple[Positive, ...]


class ModelFile(Model):
    """An MJCF or URDF file: inside an installed `package`, or else relative to the robot's own file.

    `root` is the robot's top body, in a file that holds more. `radians` is for MJCF that uses them without saying so.
    """

    package: Id | None = None
    path: Id
    root: Id | None = None
    radians: Flag | None = None

    @property
    def installer(self) -> str | None:
        """The command that installs its package, if that is missing."""
        if self.package is None or any(metadata.distributions(name=self.package)):
            return None
        pinned = (each.partition(";")[0].strip() for each in metadata.requires("eisa") or ())
        return "pip install " + next((each for each in pinned if each.startswith(f"{self.package}==")), self.package)

    def locate(self, folder: Path) -> Path:
        """The file's path, for a robot whose own file is in `folder`."""
        if self.package is None:
            return folder / self.path
        if self.installer:
            raise ValueError(f"its package is not installed; run: {self.installer}")
        return Path(str(metadata.distribution(self.package).locate_file(self.path)))


class Attachment(Model):
    """Another model, fixed to a `site`, or at a pose on a `body` or on the base. Its names get `prefix`."""

    model: ModelFile
    prefix: Id
    site: Id | None = None
    body: Id | None = None
    position_m: Triple = (0, 0, 0)
    quaternion_xyzw: Quaternion = IDENTITY

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if self.site and (self.body or any(self.position_m) or self.quaternion_xyzw != IDENTITY):
            raise ValueError("a site has its own body and pose; give only the site, or leave it out")
        return self


class Mounting(Model):
    """The pose of the model's frame in the robot's base frame, whose z is up and whose x points at the work."""

    position_m: Triple = (0, 0, 0)
    quaternion_xyzw: Quaternion = IDENTITY


class JointChange(Model):
    """What a model leaves out: a joint's `range`, that it is `fixed`, or that it `follows` another by a `ratio`."""

    range: tuple[Number, Number] | None = None
    fixed: Flag = False
    follows: Id | None = None
    ratio: Number = 1
    # A geared rotor's inertia, and the viscous damping, where the model's are not the real joint's.
    armature: NonNegative | None = Field(default=None, exclude_if=lambda given: given is None)
    damping: NonNegative | None = Field(default=None, exclude_if=lambda given: given is None)


class ToolFrame(Model):
    """The tool point, on the body that the fingers hang from. z points at the work and the jaws close along y."""

    body: Id
    position_m: Triple
    quaternion_xyzw: Quaternion = IDENTITY


class Arm(Model):
    """An arm's tool frame, limits and tuning.

    Joint values are in radians, or meters for a slide, and in the order of the control part. `max_joint_acceleration`
    has a value for each joint, or one for all.
    """

    tcp: ToolFrame
    home: tuple[Number, ...]
    max_joint_speed: tuple[Positive, ...]
    max_joint_effort: tuple[Positive, ...] | None = None  # by default the model's
    max_joint_acceleration: PerJoint
    max_joint_jerk: Positive
    payload_kg: Positive
    # By joint, a narrower range for plans: it keeps an elbow from straightening, and leaves force control its room.
    planning_ranges: dict[Id, tuple[Number, Number]] = Field(default_factory=dict, exclude_if=lambda given: not given)
    # Where its tool holds a load when it is stowed, in the base's frame. By default near the configuration's place.
    carry_point_m: Triple | None = Field(default=None, exclude_if=lambda given: given is None)
    compliance: Literal["passive", "active"] = "passive"  # active: it may regulate a force, and yield to one
    wrist_sensor: Flag = True  # without one, the force on the hand is estimated from the joints' efforts
    servo_stiffness: tuple[Positive, ...] | None = None  # as force control takes it to be; by default the model's
    admittance: AdmittanceGains = section(AdmittanceGains)
    tolerances: ArmTolerances = section(ArmTolerances)

    @property
    def joint_accelerations(self) -> tuple[float, ...]:
        """The acceleration limit of each joint."""
        given = self.max_joint_acceleration
        return given if isinstance(given, tuple) else (given,) * len(self.max_joint_speed)

    @property
    def rated_force_n(self) -> float:
        """The most force that it may exert at its tool."""
        return STRENGTH_N_PER_KG * self.payload_kg


class Gripper(Model):
    """Two jaws on one actuator, of which one may stand still. `force_n` is the range with which each pad can press."""

    actuator: Id | None = None  # by default a motor is added
    pads: tuple[Id, Id]  # the bodies that touch the object
    opening_m: Positive
    min_gap_m: Positive | None = None  # between the pads' tips when it is shut
    force_n: tuple[Positive, Positive]
    speed_m_s: Positive
    pad_friction: Positive
    pad_length_m: Positive
    pad_width_m: Positive
    pad_splay_rad: tuple[NonNegative, NonNegative] = (0, 0)  # by which each leans out toward its tip, closed and open
    finger_length_m: Positive  # from the fingertips back to the palm
    # By which one jaw's tip reaches past where the other can bear, as a claw's does.
    overbite_m: NonNegative = Field(default=0, exclude_if=lambda given: not given)
    overshoot: NonNegative = 0.15  # the true force is at most this share above the command,
    overshoot_n: NonNegative = 2.0  # and this much more as the jaws close
    grasp_envelope_m: Positive | None = None  # the error in an object's position that it tolerates
    # For one that only takes "open" or "close": the steps from shut to open, after any of which it can be halted.
    gap_steps: Annotated[Integer, Field(ge=1)] | None = Field(default=None, exclude_if=lambda given: given is None)
    tolerances: JawTolerances = section(JawTolerances)

    def attainable_gap_m(self, gap_m: float) -> float:
        """The gap that it goes to when it is told this one."""
        if self.gap_steps is None:
            return gap_m
        return self.opening_m * min(round(gap_m / self.opening_m * self.gap_steps) / self.gap_steps, 1)

    @model_validator(mode="after")
    def _ordered_range(self) -> Self:
        if self.force_n[0] > self.force_n[1]:
            raise ValueError(f"force_n is {list(self.force_n)}; give the least force first")
        return self


def _kind(given: object) -> str:
    has_fingers = "kind" in given or "synergies" in given if isinstance(given, dict) else isinstance(given, Hand)
    return "fingers" if has_fingers else "jaws"


GripperOrHand = Annotated[Annotated[Gripper, Tag("jaws")] | Annotated[Hand, Tag("fingers")], Discriminator(_kind)]
FullAngle = Annotated[Positive, Field(lt=math.pi)]
Pixels = Annotated[Integer, Field(ge=16, le=8192)]


class Camera(Model):
    """A depth and segmentation camera, posed in the tool frame of an `arm`, or else in the robot's base.

    It looks along its z, and x runs across the image. `depth_noise` is one standard deviation, as a share of the depth.
    On legs it rides on the trunk, or on the link `body`, and its pose is that in which the robot stands.
    """

    arm: Id | None = None
    body: Id | None = Field(default=None, exclude_if=lambda given: given is None)
    position_m: Triple
    quaternion_xyzw: Quaternion
    fov_rad: tuple[FullAngle, FullAngle]
    pixels: tuple[Pixels, Pixels]
    range_m: tuple[Positive, Positive]
    rate_hz: Annotated[Number, Field(ge=5, le=50)]
    depth_noise: Fraction

    @model_validator(mode="after")
    def _ordered_range(self) -> Self:
        if self.range_m[0] >= self.range_m[1]:
            raise ValueError(f"range_m is {list(self.range_m)}; give the nearest depth first")
        if self.arm and self.body:
            raise ValueError("give the `arm` or the `body` that carries it, not both")
        return self


class RobotDescription(Model):
    """A robot's body. `arms` and `grippers` are keyed by control part, and it may have neither.

    `working_area_m` is where, from its base, it works best. `working_size_m` is how far that area runs along the base's
    x and y, and is where a wrist camera searches. The links of each group in `touching` lie within one another, and so
    do not collide. The links in `solid_visuals` collide by their visual shapes, and the meshes of those in `concave` by
    more than one hull.
    """

    model: ModelFile | None = None
    attachments: tuple[Attachment, ...] = ()
    mounting: Mounting | None = None
    joints: dict[Id, JointChange] = Field(default_factory=dict)
    touching: tuple[tuple[Id, ...], ...] = ()
    solid_visuals: tuple[Id, ...] = ()
    concave: tuple[Id, ...] = ()
    base: MobileBase | None = None
    torso: TorsoDescription | None = Field(default=None, exclude_if=lambda given: given is None)
    configurations: dict[Id, dict[Id, tuple[Number, ...]]] = Field(default_factory=dict)  # by name, and then by part
    start: Id | None = Field(default=None, exclude_if=lambda given: given is None)  # the arms' first configuration
    control_parts: dict[Id, Annotated[tuple[Id, ...], Field(min_length=1)]] = Field(default_factory=dict)
    arms: dict[Id, Arm] = Field(default_factory=dict)
    grippers: dict[Id, GripperOrHand] = Field(default_factory=dict)
    working_area_m: Triple
    working_size_m: tuple[Positive, Positive] = (0.4, 1.0)
    cameras: dict[Id, Camera] = Field(default_factory=dict)
    floor_cameras: dict[Id, Camera] | None = None  # on a mobile base: they only watch where it drives

    @model_validator(mode="after")
    def _parts_match(self) -> Self:
        if not (self.arms or self.base):
            raise ValueError("nothing of it can move; give it `arms`, a `base`, or both")
        for part in (*self.arms, *self.grippers):
            if part not in self.control_parts:
                raise ValueError(f"{part!r} is no control part; {suggest(part, self.control_parts)}")
        for name, camera in self.cameras.items():
            if camera.arm not in (None, *self.arms):
                raise ValueError(f"the camera {name!r} is on no arm; {suggest(str(camera.arm), self.arms)}")
            if camera.body and not self.base:
                raise ValueError(f"the camera {name!r} has a `body`, which is for a link of a mobile base; give none")
        for name, camera in (self.floor_cameras or {}).items():
            if camera.arm or not self.base or name in self.cameras:
                raise ValueError(f"the floor camera {name!r} needs a mobile `base`, no `arm`, and a name of its own")
        if self.base and self.base.assist_m and len(self.arms) != 1:
            raise ValueError(f"a base that assists carries one arm, not {len(self.arms)}")
        return self

    @model_validator(mode="after")
    def _planning_ranges_fit(self) -> Self:
        for part, arm in self.arms.items():
            for name, (low, high) in arm.planning_ranges.items():
                if name not in self.control_parts[part]:
                    raise ValueError(f"{part!r} has no joint {name!r}; {suggest(name, self.control_parts[part])}")
                if low >= high:
                    raise ValueError(f"the planning range of {name!r} is {[low, high]}; give the lower end first")
        return self

    @model_validator(mode="after")
    def _torso_fits(self) -> Self:
        if self.torso is None:
            return self
        self.torso.check_order(on_legs=bool(self.base and isinstance(self.base.drive, Legged)))
        if not self.arms or (self.base and self.base.assist_m):
            raise ValueError("a torso carries at least one arm, and does not go with a base that assists")
        for part, names in self.control_parts.items():
            if part == TORSO or not self.torso.joints.keys().isdisjoint(names):
                raise ValueError(f"the torso is a control part by itself; leave it and its joints out of {part!r}")
        return self

    @model_validator(mode="after")
    def _a_value_for_each_joint(self) -> Self:
        for part, hand in self.grippers.items():
            if isinstance(hand, Hand):
                hand.check_joints(len(self.control_parts[part]))
        for part, arm in self.arms.items():
            joints = len(self.control_parts[part])
            for key in ("home", "max_joint_speed", "max_joint_effort", "max_joint_acceleration", "servo_stiffness"):
                if isinstance(values := getattr(arm, key), tuple) and len(values) != joints:
                    raise ValueError(f"{part!r} has {joints} joints, so {key} needs {joints} values, not {len(values)}")
        arms = {part: len(arm.home) for part, arm in self.arms.items()}
        torso = {TORSO: len(self.torso.joints)} if self.torso else {}
        if self.start and self.start not in self.configurations:
            raise ValueError(f"start names no configuration; {suggest(self.start, self.configurations)}")
        for name, posture in self.configurations.items():
            if {part: len(values) for part, values in posture.items()} not in (arms, arms | torso, torso or arms):
                parts = ", ".join(self.arms) + ", of torso, or of both" * bool(torso)
                raise ValueError(f"the configuration {name!r} needs a value for each joint of {parts}")
            if self.torso and TORSO in posture:
                self.torso.check_posture(name, posture[TORSO])
        return self

    @property
    def base_cameras(self) -> dict[str, Camera]:
        """The cameras that a mobile base carries. Each of them watches the floor."""
        carried = {name: camera for name, camera in self.cameras.items() if self.base and camera.arm is None}
        return carried | (self.floor_cameras or {})

    @property
    def workspace_center_m(self) -> tuple[float, ...]:
        """Where it works best, from its base. For a mobile robot that is between its work spots."""
        if self.base is None:
            return self.working_area_m
        return *(sum(ends) / 2 for ends in zip(*self.base.work_spots_m, strict=True)), self.working_area_m[2]

    @property
    def postures(self) -> dict[str, dict[str, tuple[float, ...]]]:
        """The configurations. By default `ready` is each arm's home, and a torso is upright in each."""
        named = {READY: {part: arm.home for part, arm in self.arms.items()}, **self.configurations}
        if self.torso is None:
            return named
        return {name: {TORSO: self.torso.upright, **parts} for name, parts in {"upright": {}, **named}.items()}

    def start_of(self, arm_part: str) -> tuple[float, ...]:
        """An arm's joint positions as a run begins: those of the configuration `start`, or else its home."""
        return self.configurations.get(self.start or "", {}).get(arm_part, self.arms[arm_part].home)

    @property
    def installer(self) -> str | None:
        """The command that installs a model which is missing."""
        files = (self.model, *(each.model for each in self.attachments))
        return next(filter(None, (each.installer for each in files if each)), None)
