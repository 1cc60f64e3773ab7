"""Domain randomization of a part from a file, or a body of a scene: its size, mass and joint resistance."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.scene.draft import Draft, compile_spec
from eisa.scene.env.objects import Shape

SLIDE = int(mujoco.mjtJoint.mjJNT_SLIDE)
MESH_ATTRIBUTES = (
    *("file", "content_type", "scale", "refpos", "refquat", "inertia", "maxhullvert", "smoothnormal"),
    *("uservert", "userface", "usernormal", "userfacenormal", "usertexcoord", "userfacetexcoord"),
)


@dataclass(frozen=True)
class AssetVariation:
    """One seed's samples by uid. `scales` and `resistances` multiply an object's; `masses` and `shapes` replace."""

    scales: Mapping[str, Array] = field(default_factory=dict)
    masses: Mapping[str, float] = field(default_factory=dict)
    resistances: Mapping[str, float] = field(default_factory=dict)
    shapes: Mapping[str, Shape] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """The uids whose scale, mass or resistance varies."""
        return sorted({*self.scales, *self.masses, *self.resistances})

    def apply(self, uid: str, draft: Draft, root: mujoco.MjsBody) -> None:
        """Varies `root`, for a part its file's world, and all below it. Raises `ValueError` for what it cannot take."""
        if uid in self.scales:
            resize(draft, root, self.scales[uid])
        if uid in self.masses:
            _reweigh(draft, root, self.masses[uid])
        if uid in self.resistances:
            _multiply(root.find_all("joint"), ("stiffness", "damping", "frictionloss"), self.resistances[uid])


def resize(draft: Draft, root: mujoco.MjsBody, scale: Array) -> None:
    """Scales a tree about the origin of `root`. A mass that the file gives stays, and one from a density follows."""
    if np.ptp(scale):
        raise ValueError("can only be scaled as a whole; give scale_range as two factors")
    spec = draft.spec
    factor = float(scale[0])
    bodies, joints, geoms, sites = (root.find_all(kind) for kind in ("body", "joint", "geom", "site"))
    names = {each.name for each in (root, *bodies, *joints, *sites) if each.name}
    if spec.tendons or any(names & {equality.name1, equality.name2} for equality in spec.equalities):
        raise ValueError("cannot be scaled, since that would change what its equalities or tendons mean")
    slides = [joint for joint in joints if int(joint.type) == SLIDE]
    for name in draft.joint_positions.keys() & {joint.name for joint in slides}:
        draft.joint_positions[name] *= factor
    lengths = (
        ((*geoms, *sites), ("pos", "size", "fromto")),
        ((*bodies, *root.find_all("frame"), *joints), ("pos",)),
        ((root, *bodies), ("ipos",)),
        (slides, ("range", "ref", "springref")),
        (_own_meshes(spec, root, geoms), ("scale",)),
    )
    for elements, keys in lengths:
        _multiply(elements, keys, factor)


def _own_meshes(spec: mujoco.MjSpec, root: mujoco.MjsBody, geoms: list[mujoco.MjsGeom]) -> list[mujoco.MjsMesh]:
    """The meshes of these geoms, which are given copies of any that other geoms use too."""
    if root.name == "world":
        return list(spec.meshes)
    meshes = []
    for name in dict.fromkeys(geom.meshname for geom in geoms if geom.meshname):
        mesh = spec.mesh(name)
        users = [geom for geom in geoms if geom.meshname == name]
        if sum(geom.meshname == name for geom in spec.geoms) > len(users):
            original = mesh
            mesh = spec.add_mesh(name=f"{root.name}/{name}")
            for key in MESH_ATTRIBUTES:
                setattr(mesh, key, getattr(original, key))
            for geom in users:
                geom.meshname = mesh.name
        meshes.append(mesh)
    return meshes


def _reweigh(draft: Draft, root: mujoco.MjsBody, mass_kg: float) -> None:
    if not (total_kg := _mass_kg(draft, root)):
        raise ValueError("has no mass to vary")
    factor = mass_kg / total_kg
    for geom in root.find_all("geom"):
        _multiply([geom], ("density" if math.isnan(geom.mass) else "mass",), factor)
    _multiply((root, *root.find_all("body")), ("mass", "inertia", "fullinertia"), factor)


def _mass_kg(draft: Draft, root: mujoco.MjsBody) -> float:
    if root.name != "world":
        return float(draft.compile()[0].body(root.name).subtreemass[0])
    scales = mujoco.MjSpec()  # what is fixed to the world has no mass in a model, so it is weighed in a body
    scales.option = draft.spec.option
    scales.attach(draft.spec.copy(), prefix="part/", frame=scales.worldbody.add_body().add_frame())
    return float(compile_spec(scales, draft.file)[0].body_mass.sum())


def _multiply(elements: Iterable[object], keys: tuple[str, ...], factor: float) -> None:
    for element in elements:
        for key in keys:
            setattr(element, key, getattr(element, key) * factor)
