"""The manner in which an arm moves through free space, which a seed may vary."""

from typing import NamedTuple, Self

import numpy as np


class MotionStyle(NamedTuple):
    """Choices that change neither a goal nor a limit. The default is the quickest and the most direct.

    `pace` is the share of full speed, and `blend` that of the longest overlap of two segments. A transit arcs up by
    `arc` and bows to the left by `bow`, as shares of its length. `standoff` scales a straight approach.
    """

    pace: float = 1.0
    blend: float = 1.0
    arc: float = 0.0
    bow: float = 0.0
    standoff: float = 1.0

    @classmethod
    def sampled(cls, seed: int) -> Self:
        """The style of a seed."""
        random = np.random.default_rng([seed, 7])
        return cls(
            pace=random.uniform(0.65, 1.0),
            blend=random.uniform(0.7, 1.0),
            arc=random.uniform(0.0, 0.2),
            bow=random.uniform(-0.12, 0.12),
            standoff=random.uniform(0.7, 1.1),
        )
