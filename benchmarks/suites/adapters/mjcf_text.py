"""Numbers and poses as attributes of MJCF."""

import xml.etree.ElementTree as ET
from collections.abc import Iterable

ORIENTATIONS = ("quat", "euler", "axisangle", "xyaxes", "zaxis")


def place(element: ET.Element, position_m: Iterable[float], quaternion_wxyz: Iterable[float]) -> None:
    """Gives an element this pose in its parent."""
    for key in ORIENTATIONS:
        element.attrib.pop(key, None)
    element.set("pos", text(position_m))
    element.set("quat", text(quaternion_wxyz))


def text(values: Iterable[float]) -> str:
    """An attribute's value."""
    return " ".join(f"{value:.12g}" for value in values)
