"""A user's folders of textures and of meshes for distractors."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Self, TypeVar

import numpy as np
from PIL import Image, ImageOps

from eisa.hardware.sim.randomization.decor import encoded_picture
from eisa.isa.base import digest_of
from eisa.isa.errors import Code, InputError
from eisa.meshes import Visual, read_visuals
from eisa.meshes.decimation import decimated
from eisa.meshes.reader import SUFFIXES, as_rgb
from eisa.meshes.surface import dimensions

T = TypeVar("T")
MOST_DRAWS = 30  # for a file that can be read
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp")
MOST_FILES = 100_000
TEXTURE_SIDE = 256
TOLERANCE = 0.008  # of a mesh's longest side
Y_UP_SUFFIXES = (".glb", ".gltf")
Y_TO_Z = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class AssetFolders:
    """The files in and below some folders. `digest` is of their inner paths and sizes, or None if there are none."""

    textures: tuple[Path, ...] = ()
    meshes: tuple[Path, ...] = ()
    digest: str | None = None

    @classmethod
    def list(cls, texture_folders: Iterable[Path], mesh_folders: Iterable[Path]) -> Self:
        """Lists the folders. Raises `InputError` for one that has nothing of its kind."""
        textures = [each for folder in texture_folders for each in _files(folder, PICTURE_SUFFIXES)]
        meshes = [each for folder in mesh_folders for each in _files(folder, SUFFIXES)]
        listing = [(inner, size) for _, inner, size in (*textures, *meshes)]
        digest = digest_of(json.dumps(listing).encode()) if listing else None
        return cls(tuple(file for file, *_ in textures), tuple(file for file, *_ in meshes), digest)


def _files(folder: Path, suffixes: Collection[str]) -> list[tuple[Path, str, int]]:
    """Each file's absolute path, path within the folder and size, in an order that is the same on any machine."""
    if not os.path.isdir(folder):  # noqa: PTH112 (never raises)
        raise InputError("is no folder", code=Code.FILE, file=folder)
    found = []
    for file in folder.absolute().rglob("*"):
        inner = file.relative_to(folder.absolute())
        if file.suffix.lower() in suffixes and not any(part[0] == "." for part in inner.parts) and file.is_file():
            found.append((file, inner.as_posix(), file.stat().st_size))
        if len(found) > MOST_FILES:
            raise InputError(f"has over {MOST_FILES:,} files; name a smaller folder", code=Code.FILE, file=folder)
    if not found:
        raise InputError(f"has no {', '.join(suffixes)} file; name another folder", code=Code.FILE, file=folder)
    return sorted(found, key=lambda each: each[1])


def draw_readable(files: Sequence[Path], read: Callable[[Path], T], random: Random) -> tuple[Path, T]:
    """A random file and its content. Raises `InputError` only if draw after draw cannot be read.

    A bad file is passed over, since a dataset that it had stopped could go on neither with it nor without it.
    """
    for _ in range(MOST_DRAWS - 1):
        with suppress(InputError):
            return (file := random.choice(files)), read(file)
    return (file := random.choice(files)), read(file)


def read_texture(file: Path) -> str:
    """The middle square of a picture, as an episode stores it. Raises `InputError`."""
    try:
        with Image.open(file) as image:
            return encoded_picture(ImageOps.fit(as_rgb(image), (TEXTURE_SIDE, TEXTURE_SIDE)))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as fault:
        raise InputError(f"is no readable picture ({fault}); remove it", code=Code.FILE, file=file) from None


def read_distractor(file: Path) -> list[Visual]:
    """A mesh, decimated and standing at its origin with z up, whose longest side is 1. Raises `InputError`."""
    try:
        return _normalized(tuple(read_visuals(file)), file.suffix.lower() in Y_UP_SUFFIXES)
    except ValueError as error:
        raise InputError(str(error), code=Code.FILE, file=file) from None


@lru_cache(maxsize=64)
def _normalized(visuals: tuple[Visual, ...], y_up: bool) -> list[Visual]:
    rotation = Y_TO_Z if y_up else np.eye(3)
    points = np.vstack([visual.vertices for visual in visuals]) @ rotation.T
    if dimensions(points) < 3:
        raise ValueError("is flat, and a distractor needs a volume; remove it")
    low = points.min(axis=0)
    size = np.ptp(points, axis=0)
    foot = low + size * (0.5, 0.5, 0)
    found = []
    for visual in visuals:
        visual = decimated(replace(visual, vertices=(visual.vertices @ rotation.T - foot) / size.max()), TOLERANCE)
        if visual.texture is not None:
            image = Image.fromarray(visual.texture)
            image.thumbnail((TEXTURE_SIDE, TEXTURE_SIDE))
            visual = replace(visual, texture=np.array(image))
        found.append(visual)
    return found
