"""Numbers and poses as attributes of MJCF."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from collections.abc import Iterable

ORIENTATIONS = ("quat", "euler", "axisangle", "xyaxes", "zaxis")


def place(element: ET.Element, position_m: Iterable[float], quaternion_wxyz: Iterable[float], digits: int = 12) -> None:
    """Gives an element this pose in its parent."""
    for key in ORIENTATIONS:
        element.attrib.pop(key, None)
    element.set("pos", text(position_m, digits))
    element.set("quat", text(quaternion_wxyz, digits))


def text(values: Iterable[float], digits: int = 12) -> str:
    """An attribute's value."""
    return " ".join(f"{value:.{digits}g}" for value in values)


def section(root: ET.Element, tag: str) -> ET.Element:
    """A model's first section of this kind, which is added if it has none."""
    found = root.find(tag)
    return ET.SubElement(root, tag) if found is None else found
