"""The spaces in which a learned policy, or a dataset, may state an action."""

from typing import Literal

ActionSpace = Literal["joint", "pose", "delta"]
