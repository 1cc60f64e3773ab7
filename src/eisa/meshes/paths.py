"""Finds the file that a model names, as MuJoCo and ROS would."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from eisa._util.documents.file_scan import is_file

PACKAGE_URI = re.compile(r"(?:package|model):/+([^/]+)/(.+)")


def resolve_asset(name: str, folder: Path) -> Path:
    """The file for a path relative to `folder`, or for a `file://`, `package://` or `model://` URI.

    Raises `ValueError` with the rest of a sentence that begins with the asset's name.
    """
    name = name.replace("\\", "/")
    folder = Path(os.path.normpath(folder.absolute()))
    if uri := PACKAGE_URI.fullmatch(name):
        package, inner = uri.groups()
        candidates = [root / inner for root in _package_roots(package, folder)]
        if not any(map(is_file, candidates)):  # the last resort, for a package that was unpacked under another name
            candidates = [parent / inner for parent in (folder, *folder.parents)]
        cause = f"is not found: put the package {package!r} in or above {folder}, or on ROS_PACKAGE_PATH"
    else:
        candidates = [folder / (unquote(name.removeprefix("file://")) if name.startswith("file://") else name)]
        cause = f"is not found at {candidates[0]}"
    for candidate in candidates:
        if is_file(candidate):
            return candidate
    raise ValueError(cause)


def resolve_package_v1(name: str, folder: Path) -> str:
    """A `package://` path as loader version 1 found it: in `folder` or the nearest above it, in any package."""
    if uri := PACKAGE_URI.fullmatch(name):
        for parent in (folder.absolute(), *folder.absolute().parents):
            for candidate in (parent / uri[1] / uri[2], parent / uri[2]):
                if is_file(candidate):
                    return str(candidate)
    return name


def _package_roots(package: str, folder: Path) -> Iterator[Path]:
    """The folders that may be this package, the nearest to the model first."""
    for parent in (folder, *folder.parents):
        if _declared_name(parent) == package:
            yield parent
        yield parent / package
    for prefix in _search_path("AMENT_PREFIX_PATH"):
        yield prefix / "share" / package
    for entry in _search_path("ROS_PACKAGE_PATH"):
        yield entry if entry.name == package else entry / package
        yield from sorted(entry.glob(f"*/{package}"))  # a workspace's repositories each hold several


def _search_path(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _declared_name(folder: Path) -> str | None:
    with suppress(OSError, ElementTree.ParseError):
        return ElementTree.parse(folder / "package.xml").findtext("name", "").strip()
    return None
