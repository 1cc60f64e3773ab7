"""Follows a scene's or a robot's file to every file that loading it may read, under any seed."""

import hashlib
import json
import os
from contextlib import suppress
from functools import cache, lru_cache
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from eisa._util.documents import read_document, read_text
from eisa._util.documents.file_scan import MAX_PARSED_BYTES, NAME_FINDERS, companions, is_file, scan
from eisa.deployment.sources.references import (
    DOCUMENT_SUFFIXES,
    STRIPS_PATHS,
    XmlReference,
    document_name,
    document_references,
    xml_references,
)
from eisa.isa.base import digest_of
from eisa.isa.errors import InputError

MESH_SUFFIXES = (*NAME_FINDERS, ".stl", ".off")


class Place(NamedTuple):
    """A file's `path` to open, and its `key` with no `..`, which may be elsewhere if a folder is a symbolic link."""

    path: Path
    key: Path

    @classmethod
    def of(cls, path: Path) -> "Place":
        """The place of a path."""
        return cls(path.absolute(), Path(os.path.normpath(path.absolute())))

    @property
    def parent(self) -> "Place":
        """The place of its folder."""
        return Place(self.path.parent, self.key.parent)


class Sources:
    """The files that a scene's or a robot's file leads to: each that exists where a loader may look.

    `files` has the path of each by its key, the first being `entry`. `folders` are those that names lead through.
    `redirects` has, for a file's key, each name in it that is not relative, with the key that it leads to. `packages`
    has the version of each package that eisa pins and that holds a model. Their files are not listed.
    """

    def __init__(self, file: Path) -> None:
        self.files: dict[Path, Path] = {}
        self.folders: set[Path] = set()
        self.redirects: dict[Path, dict[str, Path]] = {}
        self.packages: dict[str, str] = {}
        self._meanings: dict[Path, str] = {}
        self._models: set[Path] = set()
        place = Place.of(file)
        self.entry = place.key
        if file.suffix.lower() in DOCUMENT_SUFFIXES:
            self._add_document(place)
        else:
            self._add_model(place)

    @property
    def fingerprint(self) -> str:
        """A digest of the files that ignores where they are, their line ends, and the layout and comments of YAML."""
        return digest_of(json.dumps([list(self._meanings.values()), self.packages]).encode())

    def _add(self, place: Place, meaning: str | None = None) -> bool:
        with suppress(OSError):  # the loader says that it cannot be read
            digest = scan(place.path).digest
            self.files[place.key] = place.path
            self._meanings[place.key] = meaning or digest
            return True
        return False

    def _add_document(self, place: Place) -> None:
        try:
            data, meaning = _parsed(place.path, scan(place.path).digest)
        except (OSError, InputError):
            self._add(place)
            return
        self._add(place, meaning)
        for mapping, key in document_references(data):
            name = document_name(mapping, key)
            if package := mapping.get("package"):
                path = self._in_package(str(package), mapping[key])
            else:
                path = os.path.expanduser(name.replace("\\", "/")) if key == "fpath" else name  # noqa: PTH111
            if path and (found := self._find(place, name, place.parent, path)):
                add = self._add_asset if found.path.suffix.lower() in MESH_SUFFIXES else self._add_model
                add(found)

    def _in_package(self, package: str, path: str) -> str | None:
        with suppress(metadata.PackageNotFoundError):
            distribution = metadata.distribution(package)
            if package not in _pinned_packages():
                return str(distribution.locate_file(path))
            self.packages[package] = distribution.version
        return None

    def _add_model(self, main: Place) -> None:
        """Adds an MJCF or URDF file. Its asset folders, wherever they are stated, hold for all that it includes."""
        if main.key in self._models:
            return
        self._models.add(main.key)
        references, strips_paths = self._read_includes(main)
        folders = [("", main), *((each.name, owner) for owner, each in references if each.is_folder)]
        for owner, (tag, name, is_folder) in references:
            if is_folder or tag == "include":
                continue
            path = name.replace("\\", "/")
            paths = [_resolved_uri(path, main), *([path.rpartition("/")[2]] if strips_paths else [])]
            for base, (folder, stated_in), each in product(dict.fromkeys((main, owner)), folders, paths):
                within = self._step(stated_in, folder, base.parent, folder.replace("\\", "/"))
                if found := self._find(owner, name, within, each):
                    if tag == "model":
                        self._add_model(found)
                    else:
                        self._add_asset(found)

    def _read_includes(self, main: Place) -> tuple[list[tuple[Place, XmlReference]], bool]:
        """The references of the file and of all that it includes, and whether meshes may go by their last names."""
        references = list[tuple[Place, XmlReference]]()
        strips_paths = False
        pending = [main]
        seen = {main.key}
        while pending:
            owner = pending.pop(0)
            try:
                text = read_text(owner.path, MAX_PARSED_BYTES).replace("\r\n", "\n")
            except InputError:
                self._add(owner)
                continue
            self._add(owner, hashlib.sha256(text.encode()).hexdigest())
            strips_paths |= bool(STRIPS_PATHS.search(text))
            for reference in xml_references(text):
                references.append((owner, reference))
                for base in (main, owner) if reference.tag == "include" else ():
                    found = self._find(owner, reference.name, base.parent, reference.name.replace("\\", "/"))
                    if found and found.key not in seen:
                        seen.add(found.key)
                        pending.append(found)
        return references, strips_paths

    def _add_asset(self, asset: Place) -> None:
        if asset.key in self.files or not self._add(asset):
            return
        places = {asset.path: asset}
        with suppress(OSError):
            for owner, name, path in companions(asset.path):
                if found := self._find(places[owner], name, asset.parent, path):
                    places[asset.path.parent / path] = found
                    self._add(found)

    def _find(self, owner: Place, name: str, folder: Place, path: str) -> Place | None:
        """The file at `path` from a folder, if there is one. `name` is how its owner spells that."""
        key = Path(os.path.normpath(folder.key / path))
        source = next(filter(is_file, (folder.path / path, key)), None)  # MuJoCo drops `..` without a look at the disk
        return Place(source, self._step(owner, name, folder, path).key) if source else None

    def _step(self, owner: Place, name: str, folder: Place, path: str) -> Place:
        """Notes what a copy needs in order to go the same way."""
        place = Place(folder.path / path, Path(os.path.normpath(folder.key / path)))
        self.folders.add(folder.key)
        if Path(path).is_absolute():
            self.redirects.setdefault(owner.key, {})[name] = place.key
            return place
        parts = Path(path).parts
        for index in (index for index, part in enumerate(parts) if part == ".."):
            self.folders |= {Path(os.path.normpath(folder.key.joinpath(*parts[:end]))) for end in (index, index + 1)}
        return place


def fingerprint(file: Path) -> str:
    """The fingerprint of a scene's or a robot's file, and of every file that it leads to."""
    return Sources(file).fingerprint


@lru_cache(maxsize=16)
def _parsed(file: Path, digest: str) -> tuple[Any, str]:
    data = read_document(file).data
    return data, hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def _resolved_uri(name: str, model: Place) -> str:
    if "://" not in name:
        return name
    from eisa.meshes.paths import resolve_asset  # its package loads MuJoCo

    with suppress(ValueError):
        return str(resolve_asset(name, model.path.parent))
    return name


@cache
def _pinned_packages() -> frozenset[str]:
    """The packages that are installed with eisa, or one of its extras, at one exact version."""
    return frozenset(each.partition("==")[0] for each in metadata.requires("eisa") or () if "==" in each.split(";")[0])
