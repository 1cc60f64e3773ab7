"""Digests a file, and finds the names of the other files that it refers to, without loading it."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from eisa._util.documents.reader import MIB

MAX_PARSED_BYTES = 256 * MIB  # more than any loader takes
SETTLED_NS = 2 * 10**9  # file times are coarse, so those of a newer file may not show a second edit


class Scan(NamedTuple):
    """A file's SHA-256 in hex, its size, and the names of the materials, textures and buffers that it refers to."""

    digest: str
    size_bytes: int
    names: tuple[str, ...]


def scan(file: Path) -> Scan:
    """Scans a file, which is read only if it has changed since the last call. Raises `OSError`."""
    status = file.stat()
    if time.time_ns() - status.st_ctime_ns < SETTLED_NS:
        return _scan(file, status.st_size)
    return _cached_scan(file, status.st_size, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns))


def companions(mesh: Path) -> Iterator[tuple[Path, str, str]]:
    """Each file that trimesh reads along with a mesh: the file that names it, the name, and its path from the mesh."""
    pending = [mesh]
    seen = {mesh}
    while pending:
        owner = pending.pop(0)
        for name in scan(owner).names:
            tried = (name, name.lstrip("/"), name.rpartition("/")[2])  # in trimesh's order
            if found := next((each for each in tried if is_file(mesh.parent / each)), None):
                yield owner, name, found
                if (file := mesh.parent / found) not in seen and owner == mesh:
                    seen.add(file)
                    pending.append(file)


def is_file(path: Path) -> bool:
    """Like `Path.is_file`, but it never raises."""
    with suppress(OSError, ValueError):  # a name that is too long, or holds a null
        return path.is_file()
    return False


@lru_cache(maxsize=4096)
def _cached_scan(file: Path, size_bytes: int, version: object) -> Scan:
    return _scan(file, size_bytes)


def _scan(file: Path, size_bytes: int) -> Scan:
    find_names = NAME_FINDERS.get(file.suffix.lower())
    if find_names is None or size_bytes > MAX_PARSED_BYTES:
        with file.open("rb") as stream:
            return Scan(hashlib.file_digest(stream, "sha256").hexdigest(), size_bytes, ())
    content = file.read_bytes()
    return Scan(hashlib.sha256(content).hexdigest(), size_bytes, tuple(dict.fromkeys(find_names(content))))


def _matching(pattern: bytes) -> Callable[[bytes], list[str]]:
    return lambda content: [name.decode(errors="ignore").strip() for name in re.findall(pattern, content)]


def _gltf_uris(content: bytes) -> list[str]:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):  # the loader says what is wrong with it
        header = json.loads(content)
        uris = (each.get("uri") for key in ("buffers", "images") for each in header.get(key, ()))
        return [uri for uri in uris if isinstance(uri, str) and not uri.startswith("data:")]
    return []


def _glb_uris(content: bytes) -> list[str]:
    """The URIs in a GLB's first chunk, which is JSON that begins at byte 20 and has its length at byte 12."""
    return _gltf_uris(content[20 : 20 + int.from_bytes(content[12:16], "little")])


NAME_FINDERS: dict[str, Callable[[bytes], list[str]]] = {
    ".obj": _matching(rb"mtllib([^\n]*)"),
    ".mtl": _matching(rb"(?i)map_kd([^\n]*)"),
    ".dae": _matching(rb"<init_from>(?:\s*<ref>)?([^<]*)"),
    ".ply": lambda content: _matching(rb"(?i)texturefile([^\n]*)")(content.partition(b"end_header")[0]),
    ".gltf": _gltf_uris,
    ".glb": _glb_uris,
}
