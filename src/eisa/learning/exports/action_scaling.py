"""Maps a dataset's actions to the range -1 to 1, which a network that ends in a tanh can give."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from eisa.executor.learned.spaces import ACTION
from eisa.geometry.transform import Array
from eisa.learning.datasets.reader import Dataset
from eisa.learning.exports.parts import RELATIVE, parts_of

LEAST_SCALE = 1e-4  # of a component that never changes, so that a policy's noise does not move it


class ActionScaling(NamedTuple):
    """An action is `offset + scale * scaled`, by component."""

    offset: Array
    scale: Array

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Spans each component's range in the dataset. A change or a speed keeps its 0, and a closure is as it is."""
        names = dataset.header.names
        low = np.full(len(names[ACTION]), np.inf)
        high = -low
        for index in range(len(dataset.episodes)):
            actions = dataset.columns(index)[ACTION]
            low = np.minimum(low, actions.min(axis=0))
            high = np.maximum(high, actions.max(axis=0))
        offset = (low + high) / 2
        for part in parts_of(names, ACTION):
            if part.kind in RELATIVE:
                offset[part.start : part.end] = 0
        scale = np.maximum(np.maximum(high - offset, offset - low), LEAST_SCALE)
        is_closure = [name.endswith(".closure") for name in names[ACTION]]
        return cls(np.where(is_closure, 0, offset), np.where(is_closure, 1, scale))

    def scaled(self, actions: NDArray[Any]) -> Array:
        """Rows of actions, from -1 to 1."""
        return np.asarray(np.clip((actions - self.offset) / self.scale, -1, 1))
