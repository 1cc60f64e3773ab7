"""Makes each mesh of an `MjSpec` one that MuJoCo can compile."""

import re
from contextlib import suppress
from pathlib import Path

import mujoco
import numpy as np

from eisa._util.documents.file_scan import companions, is_file
from eisa.geometry.transform import Array, Transform
from eisa.meshes.attached import attached_folders
from eisa.meshes.geoms import COLLISION_GROUP, VISUAL_GROUP, copy_geom, unused_geom_name
from eisa.meshes.paths import resolve_asset
from eisa.meshes.reader import SUFFIXES, read_surface, read_visuals
from eisa.meshes.surface import SLAB_THICKNESS_M, Surface, dimensions
from eisa.meshes.visuals import UNSET_RGBA, add_visual

SAMPLE_BYTES = 32 * 1024
OBJ_VERTEX = re.compile(rb"^v[ \t]+(\S+)[ \t]+(\S+)[ \t]+(\S+)\s", re.MULTILINE)
STL_HEADER_BYTES = 84
STL_MAX_FACES = 200_000  # MuJoCo's limit
STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)


def load_meshes(spec: mujoco.MjSpec, file: Path, *, own_materials: bool = False, with_mtl: bool = False) -> list[str]:
    """Finds each mesh's file, and reads into memory those that MuJoCo cannot read. Returns notes for the user.

    A flat mesh is thickened. One that neither collides nor weighs, and is missing or unreadable, is left out.
    Any other fault raises `ValueError`.

    Args:
        spec: The model, which need not compile yet.
        file: The model's file.
        own_materials: Render every mesh with the colors and textures of its file, as ROS does for a URDF. Otherwise
            that is done only for formats that MuJoCo does not read, and for geoms that state no material or color.
        with_mtl: Do that for such geoms of OBJ meshes too, whose MTL files MuJoCo passes over.
    """
    users: dict[str, list[mujoco.MjsGeom]] = {}
    for geom in spec.geoms:
        users.setdefault(geom.meshname, []).append(geom)
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    own_compiler = spec.compiler  # a mesh of an attached model keeps that model's
    attached = attached_folders(file) if any(mesh.compiler is not own_compiler for mesh in spec.meshes) else []
    notes = []
    for mesh in spec.meshes:
        is_attached = mesh.compiler is not own_compiler
        folders = [folder for prefix, folder in attached if is_attached and mesh.name.startswith(prefix)]
        geoms = users.get(mesh.name, [])
        label = mesh.file or mesh.name
        decorations = [geom for geom in geoms if _is_decoration(geom) and geom.name not in paired]
        try:
            if _load(spec, mesh, folders or [file.parent], geoms, decorations, own_materials, with_mtl):
                notes.append(f"mesh {label!r}: it is flat, and was given a thickness of {SLAB_THICKNESS_M * 1000:g} mm")
        except ValueError as error:
            if len(decorations) < len(geoms):
                raise ValueError(f"the mesh {label!r} {error}") from None
            for element in (*geoms, mesh):
                spec.delete(element)
            notes.append(f"mesh {label!r}: it is not rendered, since it {error}")
    return notes


def mesh_surface(mesh: mujoco.MjsMesh) -> Surface:
    """The triangles of a mesh that `load_meshes` has seen, in its geom's frame but before its `scale`."""
    if Path(mesh.file).suffix.lower() in SUFFIXES:
        surface = read_surface(Path(mesh.file))  # MuJoCo would read the faces of only an OBJ's first object
    elif len(mesh.userface):
        faces = np.reshape(mesh.userface, (-1, 3))
        surface = Surface(np.reshape(mesh.uservert, (-1, 3)).astype(float), faces, mesh.name).welded()
    else:
        surface = _compiled_surface(mesh)
    reference = Transform.from_wxyz(np.array(mesh.refpos), mesh.refquat / np.linalg.norm(mesh.refquat))
    return Surface(reference.inverse().apply(surface.vertices), surface.faces, surface.name)


def _compiled_surface(mesh: mujoco.MjsMesh) -> Surface:
    """The triangles as MuJoCo compiles them, for its own format and for bare vertices."""
    spec = mujoco.MjSpec()
    spec.add_mesh(name="mesh", file=mesh.file, content_type=mesh.content_type, uservert=mesh.uservert)
    model = spec.compile()
    vertices = Transform.from_wxyz(model.mesh_pos[0], model.mesh_quat[0]).apply(model.mesh_vert.astype(float))
    return Surface(vertices, model.mesh_face.astype(np.int64), mesh.name).welded()


def _load(
    spec: mujoco.MjSpec,
    mesh: mujoco.MjsMesh,
    folders: list[Path],
    geoms: list[mujoco.MjsGeom],
    decorations: list[mujoco.MjsGeom],
    own_materials: bool,
    with_mtl: bool,
) -> bool:
    """Finds or reads one mesh, and returns whether it was thickened."""
    if not mesh.file:
        return len(mesh.userface) > 0 and _thicken_if_flat(mesh)
    if mesh.file in spec.assets:
        return False
    name = re.split(r"[/\\]", mesh.file)[-1] if spec.strippath else mesh.file
    folder = next((folder for folder in folders if is_file(folder / mesh.compiler.meshdir / name)), folders[0])
    file = resolve_asset(name, folder if "://" in name else folder / mesh.compiler.meshdir)
    mesh.file = str(file)
    if file.suffix.lower() not in SUFFIXES and (mesh.content_type or file.suffix.lower() == ".msh"):
        return False
    readable = _mujoco_reads(file)
    if own_materials or file.suffix.lower() not in (".obj", ".stl") or (with_mtl and any(companions(file))):
        rendered = [geom for geom in geoms if geom.group < COLLISION_GROUP and int(geom.type) == MESH]
        if own_materials:
            rendered = [geom for geom in rendered if geom in decorations]
        else:  # a color that the geom states is meant
            rendered = [geom for geom in rendered if np.array_equal(geom.rgba, UNSET_RGBA)]
        _add_materials(spec, mesh, [geom for geom in rendered if not geom.material], decorations)
    if not any(geom.meshname == mesh.name for geom in geoms) and (geoms or not readable):
        spec.delete(mesh)
        return False
    if readable:
        return False
    surface = read_surface(file)
    if file.suffix.lower() == ".obj" and not surface.is_flat:  # only its first vertices were in a plane
        return False
    mesh.uservert = surface.vertices.ravel()
    mesh.userface = surface.faces.ravel()
    mesh.file = mesh.content_type = ""
    return _thicken_if_flat(mesh) and len(decorations) < len(geoms)


def _is_decoration(geom: mujoco.MjsGeom) -> bool:
    weightless = geom.mass == 0 or (np.isnan(geom.mass) and geom.density == 0) or geom.parent.explicitinertial
    return not (geom.contype or geom.conaffinity) and bool(weightless or geom.parent.name == "world")


def _mujoco_reads(file: Path) -> bool:
    """Whether the file's start shows a binary STL or an OBJ with a volume. Parsing it all would double the wait."""
    with suppress(OSError, ValueError), file.open("rb") as stream:
        start = stream.read(SAMPLE_BYTES)
        points: Array = np.zeros((0, 3))
        if file.suffix.lower() == ".obj":
            points = np.array(OBJ_VERTEX.findall(start), float)
        elif file.suffix.lower() == ".stl":
            count = int.from_bytes(start[STL_HEADER_BYTES - 4 : STL_HEADER_BYTES], "little")
            if count <= STL_MAX_FACES and file.stat().st_size == STL_HEADER_BYTES + count * STL_FACE.itemsize:
                faces = np.frombuffer(start + stream.read(), STL_FACE, offset=STL_HEADER_BYTES)
                points = faces["corners"][:: 1 + count // 1000].reshape(-1, 3).astype(float)
        return bool(np.isfinite(points).all()) and dimensions(points) == 3
    return False


def _thicken_if_flat(mesh: mujoco.MjsMesh) -> bool:
    if dimensions(np.reshape(mesh.uservert, (-1, 3))) == 3:
        return False
    slab = mesh_surface(mesh).scaled(np.array(mesh.scale)).thickened()
    mesh.uservert = slab.vertices.ravel()
    mesh.userface = slab.faces.ravel()
    mesh.usernormal = mesh.usertexcoord = mesh.userfacenormal = mesh.userfacetexcoord = []
    mesh.scale = (1, 1, 1)
    mesh.refpos = (0, 0, 0)
    mesh.refquat = (1, 0, 0, 0)
    return True


def _add_materials(
    spec: mujoco.MjSpec, mesh: mujoco.MjsMesh, geoms: list[mujoco.MjsGeom], decorations: list[mujoco.MjsGeom]
) -> None:
    """Renders each geom as one geom for each material of its file. One that collides or weighs stays, hidden."""
    if not geoms or Path(mesh.file).suffix.lower() == ".stl":
        return
    visuals = read_visuals(Path(mesh.file))
    if not any(visual.rgba for visual in visuals):
        return
    placement = {key: getattr(mesh, key) for key in ("scale", "refpos", "refquat")}
    appearances = [
        add_visual(spec, f"{mesh.name}_{index}", visual, **placement) for index, visual in enumerate(visuals)
    ]
    for geom in geoms:
        is_decoration = geom in decorations
        for index, appearance in enumerate(appearances[is_decoration:], 1):
            copy = copy_geom(geom, **appearance, group=geom.group if is_decoration else VISUAL_GROUP)
            copy.name = geom.name and unused_geom_name(spec, f"{geom.name}_{index}")
        for key, value in (appearances[0] if is_decoration else {"group": COLLISION_GROUP}).items():
            setattr(geom, key, value)
