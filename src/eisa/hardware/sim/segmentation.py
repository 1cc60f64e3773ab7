"""Segmentation pictures. A pixel's label is its red plus 256 times its green; its blue is only for the eye."""

import numpy as np
from numpy.typing import NDArray

from eisa.isa.world import Manifest
from eisa.model import Assembly
from eisa.scene.entities import ROBOT_PREFIX

BACKGROUND = "(background)"
ROBOT = "(robot)"


def label_names(manifest: Manifest) -> tuple[str, ...]:
    """What each label stands for: 0 is what belongs to no entity, 1 the robot, and the rest are the entities."""
    return (BACKGROUND, ROBOT, *(entity.id for entity in manifest.entities))


def label_colors(assembly: Assembly) -> NDArray[np.uint8]:
    """The color of each geom's label, and last that of no geom."""
    numbers = {name: number for number, name in enumerate(label_names(assembly.manifest))}
    owners = (ROBOT if owner.startswith(ROBOT_PREFIX) else owner for owner in assembly.owners)
    labels = np.array([*(numbers.get(owner, 0) for owner in owners), 0])
    return np.column_stack([labels % 256, labels // 256, labels * 157 % 256]).astype(np.uint8)


def labels_in(picture: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """The label of each pixel of a segmentation picture."""
    return (picture[..., 0] + 256 * picture[..., 1].astype(np.uint16)).astype(np.uint16)
