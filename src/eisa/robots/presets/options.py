"""The options of each skill."""

import math
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from eisa._util.documents.field_support import Unused, UnusedWithout
from eisa.geometry.matrix import IDENTITY_MATRIX, Matrix
from eisa.isa.base import Amount, Bounded, Count, Flag, Id, Model, Point, Positive


def _unit(vector: tuple[float, ...]) -> tuple[float, ...]:
    if (norm := math.hypot(*vector)) <= 1e-12:
        raise ValueError("a direction cannot be zero")
    return tuple(part / norm for part in vector)


Direction = Annotated[Point, AfterValidator(_unit)]


class PickUpOptions(Model):
    """Options of `pick_up`. With no `pre_grasp_distance` or `approach_direction`, the geometry gives them."""

    kind: Literal["pick_up"] = "pick_up"
    lift_height: Amount = 0.1
    pre_grasp_distance: Amount | None = None
    approach_direction: Direction | None = None
    hand_interp_steps: Unused[Count] = 5
    grasp_settle_steps: Unused[Count] = 0
    grasp_frame_to_eef: Annotated[Matrix, UnusedWithout("fixed_object_to_eef")] = IDENTITY_MATRIX
    pick_object_part: Id = "center"
    approach_alignment_max_angle: Annotated[Amount, Field(le=math.pi / 2)] | None = None
    obj_upright_direction: Annotated[Direction | None, UnusedWithout("rotate_upright")] = None
    rotate_upright: Annotated[Bounded, Field(ge=-math.pi, le=math.pi)] | None = None
    fixed_object_to_eef: Matrix | None = None


class PlaceOptions(Model):
    """Options of `place`."""

    kind: Literal["place"] = "place"
    lift_height: Amount | None = None
    preserve_current_object_orientation: Flag = False
    hand_interp_steps: Unused[Count] = 5
    release_settle_steps: Unused[Count] = 0
    cartesian_waypoint_count: Unused[Count] = 1
    max_approach_retract_z: Unused[Bounded | None] = None


class HandOverOptions(Model):
    """Options of `hand_over`."""

    kind: Literal["hand_over"] = "hand_over"
    pre_grasp_distance: Amount = 0.1
    lift_height: Amount = 0.1
    max_combined_force: Positive | None = None  # ours: newtons at a pad, summed over both hands
    hand_interp_steps: Unused[Count] = 10


class SlideOptions(Model):
    """Options of `slide`."""

    kind: Literal["slide"] = "slide"
    direction: Literal["pull", "push"] = "pull"
    approach_distance: Amount = 0.1
    translation_distance: Amount = 0.15
    hand_interp_steps: Unused[Count] = 5


class MoveHeldObjectOptions(Model):
    """Options of `move_held_object`, which has none."""

    kind: Literal["move_held_object"] = "move_held_object"


class PourOptions(Model):
    """Options of `pour`."""

    kind: Literal["pour"] = "pour"
    rotate_angle: Bounded = math.pi / 4
    dwell_duration: Amount = 0.5


class ToolCalibration(Model):
    """Where one control part touches what it pushes."""

    control_part: Id
    contact_frame_to_eef: Matrix
    contact_distance: Amount | None = None


class PushObjectOptions(Model):
    """Options of `push_object`. Each stroke is aimed by sight, so those of a blind push are unused."""

    kind: Literal["push_object"] = "push_object"
    approach_height: Amount = 0.1
    retract_height: Amount = 0.1
    contact_distance: Unused[Amount] = 0.03
    push_overshoot: Unused[Amount] = 0
    completion_tolerance: Amount = 0
    object_contact_offset: Unused[Point] = (0, 0, 0)
    support_frame_planar_contact_offset: Unused[tuple[Bounded, ...] | None] = None
    hand_interp_steps: Unused[Count] = 5
    contact_frame_to_eef: Unused[Matrix | None] = None
    tool_calibrations: Unused[tuple[ToolCalibration, ...]] = ()


Options = Annotated[
    PickUpOptions
    | PlaceOptions
    | HandOverOptions
    | SlideOptions
    | MoveHeldObjectOptions
    | PourOptions
    | PushObjectOptions,
    Field(discriminator="kind"),
]
