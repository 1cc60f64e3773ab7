"""Reads mesh files through trimesh. Each fault is a `ValueError` that continues a sentence after the file's name."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from eisa._util.documents.file_scan import companions, scan
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.meshes.surface import Surface
from eisa.meshes.visuals import Visual

SUFFIXES = (".obj", ".stl", ".dae", ".glb", ".gltf", ".ply", ".off")
MAX_BYTES = 64 * 1024 * 1024
MAX_FACES = 1_000_000
MAX_TEXTURE_PIXELS = 1024  # along each side


def read_surface(file: Path, loader_version: int = LOADER_VERSION) -> Surface:
    """All the triangles of a file. Its axes are kept, and a Collada file's unit is turned into meters."""
    return _read_surface(file, _version(file), loader_version)


def read_visuals(file: Path) -> list[Visual]:
    """All the triangles of a file, grouped by their color or texture."""
    return _read_visuals(file, _version(file))


def _version(file: Path) -> tuple[str, ...]:
    """What tells an edited file, or one whose materials, textures or buffers are, from the one that is cached."""
    if file.suffix.lower() not in SUFFIXES:
        raise ValueError(f"is none of {', '.join(SUFFIXES)}; convert it")
    try:
        if (size_bytes := file.stat().st_size) > MAX_BYTES:
            raise ValueError(f"has {size_bytes >> 20} MiB, over the limit of {MAX_BYTES >> 20}; simplify it")
        return tuple(scan(each).digest for each in (file, *(file.parent / path for _, _, path in companions(file))))
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None


@lru_cache(maxsize=128)
def _read_surface(file: Path, version: tuple[str, ...], loader_version: int) -> Surface:
    import trimesh

    triangles = np.vstack([mesh.triangles for mesh in _load(file, materials=False)])
    if loader_version < 2 and file.suffix.lower() == ".glb":  # it left the faces of a mirrored node inside out
        triangles = trimesh.load_scene(file, skip_materials=True, process=False).triangles
    joined = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))  # joins the vertices that faces share
    return Surface(np.array(joined.vertices), np.array(joined.faces), file.name)


@lru_cache(maxsize=128)
def _read_visuals(file: Path, version: tuple[str, ...]) -> list[Visual]:
    groups: dict[object, list[Visual]] = {}
    for mesh in _load(file, materials=True):
        visual = _visual(mesh)
        texture = None if visual.texture is None else visual.texture.tobytes()
        groups.setdefault((visual.rgba, texture), []).append(visual)
    return [Visual.joined(group) for group in groups.values()]


def _load(file: Path, *, materials: bool) -> list[Any]:
    """The file's triangle meshes, each posed as its scene graph has it."""
    import trimesh  # it takes half a second, and most scenes have no use for it

    kind = file.suffix.lower()[1:]
    try:
        content = file.read_bytes()
        if kind == "obj":  # its comments and names come in any encoding, and its numbers in ASCII
            content = content.decode("utf-8-sig", "ignore").encode()
        resolver = trimesh.resolvers.FilePathResolver(str(file), allow_anywhere=True)
        scene = trimesh.load_scene(BytesIO(content), kind, resolver, skip_materials=not materials, process=False)
        meshes = [mesh for mesh in scene.dump() if len(getattr(mesh, "faces", ()))]
        if kind == "dae":
            meshes = [mesh.convert_units("meters") for mesh in meshes]
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror or error}") from None
    except Exception:  # trimesh's parsers raise whatever their input leads them to
        raise ValueError(f"is not a readable {kind.upper()} file; export it again") from None
    count = sum(len(mesh.faces) for mesh in meshes)
    if not 0 < count <= MAX_FACES:
        raise ValueError(f"has {count:,} triangles, and needs 1 to {MAX_FACES:,}; export it again")
    if not all(np.isfinite(mesh.vertices).all() for mesh in meshes):
        raise ValueError("has a vertex that is not finite; export it again")
    if not all(0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices) for mesh in meshes):
        raise ValueError("has a face with a vertex that does not exist; export it again")
    return meshes


def _visual(mesh: Any) -> Visual:
    vertices = np.array(mesh.vertices)
    faces = np.array(mesh.faces)
    look = mesh.visual
    if look.kind is None:
        return Visual(vertices, faces)
    if look.kind != "texture":  # colors by vertex or by face, of which MuJoCo can show one
        return Visual(vertices, faces, _rgba(look.main_color))
    image = getattr(look.material, "baseColorTexture", None) or getattr(look.material, "image", None)
    if image is not None and max(image.size) <= 2:  # the placeholder that trimesh gives a mesh with no material
        return Visual(vertices, faces)
    if image is None or look.uv is None or len(look.uv) != len(vertices):
        return Visual(vertices, faces, _rgba(look.material.main_color))
    try:
        image = as_rgb(image)
    except OSError:  # a damaged picture costs only looks
        return Visual(vertices, faces, _rgba(look.material.main_color))
    image.thumbnail((MAX_TEXTURE_PIXELS, MAX_TEXTURE_PIXELS))
    return Visual(vertices, faces, (1, 1, 1, 1), np.array(look.uv), np.array(image))


def as_rgb(image: Image.Image) -> Image.Image:
    """A picture with 8 bits of red, green and blue. Pillow alone would clip 16 bits of gray to white."""
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image).clip(0, 0xFFFF) >> 8).astype(np.uint8))
    return image.convert("RGB")


def _rgba(color_bytes: Any) -> tuple[float, ...]:
    return tuple((np.asarray(color_bytes) / 255).tolist())
