"""Makes a part from a file larger, heavier or stiffer, as the seed has drawn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.scene.draft import Draft, compile_spec
from eisa.scene.env.objects import Shape
from eisa.scene.mechanisms import SLIDE


@dataclass(frozen=True)
class Variety:
    """By uid. `scales` and `resistances` multiply an object's own, and `masses` and `shapes` replace it."""

    scales: Mapping[str, Array] = field(default_factory=dict)
    masses: Mapping[str, float] = field(default_factory=dict)
    resistances: Mapping[str, float] = field(default_factory=dict)
    shapes: Mapping[str, Shape] = field(default_factory=dict)

    def apply(self, uid: str, part: Draft, body_scale: float) -> None:
        """Raises `ValueError` for what the part cannot take."""
        if body_scale != 1:
            _resize(part, np.full(3, body_scale))
            _multiply(part.spec.bodies, ("inertia", "fullinertia"), body_scale**2)  # a mass that is given stays
        if uid in self.scales:
            _resize(part, self.scales[uid])
        if uid in self.masses:
            _reweigh(part, self.masses[uid])
        if (factor := self.resistances.get(uid)) is not None:
            for joint in part.spec.joints:
                joint.stiffness, joint.damping = joint.stiffness * factor, joint.damping * factor
                joint.frictionloss *= factor


def _resize(part: Draft, scale: Array) -> None:
    spec = part.spec
    if np.ptp(scale):
        raise ValueError("can only be scaled as a whole; give scale_range as two factors")
    if spec.equalities or spec.tendons:
        raise ValueError("cannot be scaled, since that would change what its equalities or tendons mean")
    factor = float(scale[0])
    slides = [joint for joint in spec.joints if int(joint.type) == SLIDE]
    for name in part.joint_positions.keys() & {joint.name for joint in slides}:
        part.joint_positions[name] *= factor
    lengths = (
        ((*spec.geoms, *spec.sites), ("pos", "size", "fromto")),
        (spec.bodies, ("pos", "ipos")),
        ((*spec.frames, *spec.joints), ("pos",)),
        (slides, ("range", "ref", "springref")),
        (spec.meshes, ("scale",)),
    )
    for elements, keys in lengths:
        _multiply(elements, keys, factor)


def _reweigh(part: Draft, mass_kg: float) -> None:
    """What is fixed to the file's world body has no mass in its model, so it is weighed in a body of its own."""
    scales = mujoco.MjSpec()
    scales.option = part.spec.option
    scales.attach(part.spec.copy(), prefix="part/", frame=scales.worldbody.add_body().add_frame())
    if not (total_kg := float(compile_spec(scales, part.file)[0].body_mass.sum())):
        raise ValueError("has no mass to vary")
    factor = mass_kg / total_kg
    for geom in part.spec.geoms:
        _multiply([geom], ("density" if math.isnan(geom.mass) else "mass",), factor)
    _multiply(part.spec.bodies, ("mass", "inertia", "fullinertia"), factor)


def _multiply(elements: list[object] | tuple[object, ...], keys: tuple[str, ...], factor: float) -> None:
    for element in elements:
        for key in keys:
            setattr(element, key, getattr(element, key) * factor)
