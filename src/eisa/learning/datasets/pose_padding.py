"""The objects' poses padded to a width that is not the scene's, so that datasets of different scenes can be merged."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from eisa.api.config import Whole

PoseWidth = Annotated[Whole, Field(ge=2, le=4096)]  # LeRobot takes a vector of one for a scalar


def padded(values: NDArray[Any], width: int) -> NDArray[Any]:
    """A vector, or rows of them, with zeros at the end up to this width."""
    return np.pad(values, [*[(0, 0)] * (values.ndim - 1), (0, width - values.shape[-1])])


def padded_names(width: int) -> list[str]:
    """The names of such a vector's components, which LeRobot also compares."""
    return [f"padded.{index}" for index in range(width)]


def is_padded(names: Sequence[str]) -> bool:
    """Whether these are the names of a padded vector."""
    return list(names) == padded_names(len(names))
