"""Tells drawers, sliders, buttons, doors, lids, knobs and levers apart, by shape first and by name second."""

import re
from typing import NamedTuple

import numpy as np

from eisa.isa.joints import opening_sign
from eisa.scene.mechanisms.handles import Handle, far_end, off_axis, protruding_handle
from eisa.scene.mechanisms.housings import shut_by_convention, shut_by_geometry
from eisa.scene.mechanisms.part import Inference, MovingPart

X, Y, Z = range(3)  # of the joint frame
HAND_SIZE_M = 0.12  # the most across a button or a knob
BUTTON_TRAVEL_M = 0.03
LEAST_PANEL_M = 0.05
LEAST_DEPTH_M = 0.015  # of a drawer, from its rim to its floor
CENTERED = 0.2  # of a knob's width: how far its middle may be from its axis
FILLERS = ("main", "link", "body", "root", "left", "right", "top", "bottom", "upper", "lower", "middle")
NAMED_KINDS = {"slide": ("drawer", "button", "slider"), "hinge": ("door", "lid", "knob", "lever")}


class Classification(NamedTuple):
    """What is inferred of a part with one joint."""

    kind: Inference[str]
    handle: Handle | None
    shut: Inference[float]


def classify(part: MovingPart, named: Handle | None) -> Classification:
    """Infers a part's kind, handle and shut position. `named` is the handle that a name points to."""
    return _classify_slide(part, named) if part.joint.kind == "slide" else _classify_hinge(part, named)


def _classify_slide(part: MovingPart, named: Handle | None) -> Classification:
    usual = shut_by_convention(part.joint)
    is_box = _is_open_box(part)
    if not is_box and not named and (why := _why_button(part)):
        return Classification(Inference("button", why), None, usual)  # which is nearest to its housing when pressed
    # A small thing that slides, such as a plunger or a bolt, may as well rest out of its housing as in it.
    is_large = part.extent.size[:Z].max() > HAND_SIZE_M
    housed = shut_by_geometry(part) if is_box or is_large else None
    shut = housed or usual
    pull = protruding_handle(part, [(Z, opening_sign(part.joint.limits, shut.value))])
    handle = named or pull or (None if is_box else protruding_handle(part, [(Y, 1), (Y, -1)]))
    if is_box:
        kind = Inference("drawer", "an open box on a slide")
    elif housed and (pull or named) and _is_level(part):
        kind = Inference("drawer", "a slide with a handle, which is pulled out of a body")
    elif by_name := _kind_in_name(part):
        kind = by_name
    elif handle:
        kind = Inference("slider", "a slide with a handle, and no box")
    else:
        kind = Inference("", "a slide with no box, handle or spring")
    return Classification(kind, handle, shut)


def _classify_hinge(part: MovingPart, named: Handle | None) -> Classification:
    usual = shut_by_convention(part.joint)
    width_m = part.extent.size[:Z].max()
    off_axis_m = np.hypot(*part.extent.middle[:Z])
    if off_axis_m <= CENTERED * width_m and width_m <= HAND_SIZE_M:
        whole = Inference(list(part.shapes), "the whole knob")
        handle = named or protruding_handle(part, [(Z, 1), (Z, -1)]) or whole
        return Classification(Inference("knob", "it is small, and turns about its own middle"), handle, usual)
    by_name = _kind_in_name(part)
    if off_axis_m > CENTERED * width_m and _is_panel(part):
        return _classify_panel(part, named, by_name)
    if by_name and by_name.value in ("door", "lid"):
        return _classify_panel(part, named, by_name)._replace(kind=by_name)
    outer = off_axis(part, named) if named else None
    if outer or off_axis_m > CENTERED * width_m:
        handle = outer or named or far_end(part)
        return Classification(Inference("lever", "an arm that reaches out from a hinge"), handle, usual)
    return Classification(
        by_name or Inference("", "it turns about its middle, and is too large for a knob"), named, usual
    )


def _classify_panel(part: MovingPart, named: Handle | None, by_name: Inference[str] | None) -> Classification:
    usual = shut_by_convention(part.joint)
    shut = shut_by_geometry(part) or usual
    front = opening_sign(part.joint.limits, shut.value) * (1 if part.extent.middle[X] > 0 else -1)
    handle = named or protruding_handle(part, [(Y, front), (Y, -front)])
    low, high = part.joint.limits or (-np.inf, np.inf)
    swings_both_ways = min(-low, high) >= (high - low) / 4
    if swings_both_ways and not handle and not by_name:
        return Classification(Inference("", "a flap that swings both ways, with no handle"), None, usual)
    if abs(part.placed(shut.value).rotation[2, Y]) > np.sqrt(0.5):
        kind = Inference("lid", "a hinged panel that lies flat when shut")
    else:
        kind = Inference("door", "a hinged panel that stands upright when shut")
    return Classification(kind, handle, shut)


def _is_panel(part: MovingPart) -> bool:
    size = part.extent.size
    return bool(min(size[X], size[Z]) >= LEAST_PANEL_M and np.isfinite(part.relief(Y, 1)).mean() >= 0.7)


def _is_level(part: MovingPart) -> bool:
    return bool(abs(part.placed(0).rotation[2, Z]) < 0.5)


def _is_open_box(part: MovingPart) -> bool:
    """Whether, seen from above, it is mostly a floor that lies well below its highest point."""
    up = part.placed(0).rotation[2]
    axis = int(np.abs(up).argmax())
    if axis == Z or np.delete(part.extent.size, axis).min() < LEAST_PANEL_M:
        return False
    relief = part.relief(axis, 1 if up[axis] > 0 else -1)
    height_m = part.extent.size[axis]
    top_m = part.extent.high[axis] if up[axis] > 0 else -part.extent.low[axis]
    is_floor = np.isfinite(relief) & (top_m - relief >= max(LEAST_DEPTH_M, height_m / 2))
    return bool(is_floor.mean() >= 0.4)


def _why_button(part: MovingPart) -> str | None:
    if part.extent.size[:Z].max() > HAND_SIZE_M or part.joint.limits is None:
        return None
    by_name = _kind_in_name(part)
    if by_name:
        return by_name.reason if by_name.value == "button" else None
    if part.model.joint(part.joint.name).stiffness[0] > 0:
        return "a small slide with a spring"
    low, high = part.joint.limits
    return "a small slide with a short travel" if high - low <= BUTTON_TRAVEL_M else None


def _kind_in_name(part: MovingPart) -> Inference[str] | None:
    """The kind by the last word of the body's name that means anything, so that a `door_latch` is no door."""
    name = part.model.body(part.members[0]).name
    words = (word.lower() for word in reversed(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)))
    noun = next((word for word in words if word not in FILLERS and len(word) > 1), "")
    return Inference(noun, f"its name calls it a {noun}") if noun in NAMED_KINDS[part.joint.kind] else None
