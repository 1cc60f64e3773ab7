"""The objects of `env.yaml`, as written."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from eisa.isa.base import Flag, Fraction, Id, Integer, Model, Number
from eisa.scene.env.settings import Coordinate, Extent, Extents, Foreign, Mass, OpenModel, Placed, only

MOST_HULLS = 128
MOST_RESTITUTION = 0.1
Friction = Annotated[Number, Field(ge=0, le=10)]


class ShapeBase(Model):
    """The keys that every shape has."""

    visual_material: Foreign = None


class Cube(ShapeBase):
    """A box."""

    shape_type: Literal["Cube"]
    size: Extents  # full edges


class Cylinder(ShapeBase):
    """A cylinder along z."""

    shape_type: Literal["Cylinder"]
    radius: Extent
    height: Extent


class Sphere(ShapeBase):
    """A ball."""

    shape_type: Literal["Sphere"]
    radius: Extent


class Bin(ShapeBase):
    """A box without a lid, whose origin is at the center of its outer size."""

    shape_type: Literal["Bin"]
    size: Extents
    wall_thickness: Extent = 0.004

    @model_validator(mode="after")
    def _hollow(self) -> Self:
        if self.wall_thickness >= (bound := min(self.size[0] / 2, self.size[1] / 2, self.size[2])):
            raise ValueError(f"walls of {self.wall_thickness:g} m fill the bin; make them thinner than {bound:g} m")
        return self


class Collision(OpenModel):
    """How a mesh is turned into convex collision geometry."""

    approximation: Literal["convex_decomposition", "convex_hull", "triangle_mesh", "sdf"] = "convex_decomposition"
    max_hulls: Annotated[Integer, Field(ge=1, le=MOST_HULLS)] = 32


class Mesh(ShapeBase):
    """A shape from a mesh file."""

    shape_type: Literal["Mesh"]
    fpath: Id
    collision: Collision = Collision()
    compute_uv: Foreign = None


Shape = Annotated[Cube | Cylinder | Sphere | Bin | Mesh, Field(discriminator="shape_type")]


class MassProps(Model):
    """An object's mass or density."""

    mass: Mass | None = None
    density: Mass = 1000  # kg/m3, where no mass is given


class MaterialProps(OpenModel):
    """An object's friction."""

    static_friction: Friction | None = None
    dynamic_friction: Friction | None = None

    @model_validator(mode="after")
    def _no_bounce(self) -> Self:
        bounce = (self.model_extra or {}).get("restitution")
        if isinstance(bounce, int | float) and bounce > MOST_RESTITUTION:
            raise ValueError(f"a restitution of {bounce:g} is not supported; keep it at {MOST_RESTITUTION} or under")
        return self

    @property
    def friction(self) -> float | None:
        """The lower coefficient, since MuJoCo has only one, and that promises no grip that the object lacks."""
        return min((each for each in (self.static_friction, self.dynamic_friction) if each is not None), default=None)


class RigidProps(OpenModel):
    """Rigid-body settings, of which only the defaults are supported."""

    has_gravity: Annotated[Flag, only(True, "an object without weight is not supported; make it static")] = True


class CollisionProps(OpenModel):
    """Collision settings, of which only the defaults are supported."""

    collision_enabled: Annotated[Flag, only(True, "every object is solid; list this one under visual_object")] = True


class Attrs(Model):
    """An object's physical properties."""

    mass_props: MassProps = MassProps()
    material_props: MaterialProps = MaterialProps()
    rigid_props: RigidProps = RigidProps()
    collision_props: CollisionProps = CollisionProps()


class Item(Placed):
    """The keys that every object has."""

    uid: Id
    attrs: Attrs = Attrs()
    color: Annotated[tuple[Fraction, ...], Field(min_length=3, max_length=4)] | None = None  # RGB or RGBA
    person: Flag = False
    body_scale: Extents = (1, 1, 1)

    @property
    def rgba(self) -> tuple[float, ...] | None:
        """Its color with an alpha, if it has one."""
        return self.color and (*self.color, 1.0)[:4]


class Rigid(Item):
    """An object of one shape, movable by default."""

    shape: Shape
    body_type: Literal["dynamic", "kinematic", "static", "marker"] = "dynamic"


class Background(Rigid):
    """An object of one shape, fixed by default."""

    body_type: Literal["dynamic", "kinematic", "static", "marker"] = "static"


class RootProps(OpenModel):
    """Whether a part's root is fixed to the world."""

    fixed_base: Flag | None = None  # by default as the file has it


class DriveProps(OpenModel):
    """A part's joint drives, which must be none."""

    drive_type: Annotated[str, only("none", "only the robot has motors, so drive_type must be none")] = "none"


class Articulation(Item):
    """A part from an MJCF or URDF file. Its lists follow the order of the file's slides and hinges."""

    fpath: Id
    init_qpos: tuple[Coordinate, ...] | None = None
    qpos_limits: tuple[tuple[Coordinate, Coordinate], ...] | None = None
    root_props: RootProps = RootProps()
    joint_drive_props: DriveProps = DriveProps()
    asset_physics_mode: Foreign = None

    @field_validator("body_scale")
    @classmethod
    def _uniform(cls, scale: tuple[float, float, float]) -> tuple[float, float, float]:
        if len(set(scale)) > 1:
            raise ValueError("a part can only be scaled as a whole; give three equal factors")
        return scale
