"""What a sampler of two-handed holds yields: two opposite places on an object, with the grasps that each allows."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from eisa.geometry.transform import Array, norm
from eisa.planning.pair.group import PairState
from eisa.planning.state import ParallelGrasp, SharedGrasp


class Opposition(NamedTuple):
    """Each hand's grasps at its own place, best first. Any of the one goes with any of the other."""

    leader: Iterator[ParallelGrasp]
    follower: Iterator[ParallelGrasp]


class OppositionSampler(Protocol):
    """Two-handed holds of an object. They need not be free of collision, nor within reach."""

    def __call__(self, pair: PairState, entity: str, /) -> Iterator[Opposition]: ...


def sharing(pair: PairState, entity: str, first: Array, second: Array) -> tuple[SharedGrasp, SharedGrasp]:
    """How hands at these two points of the world share the entity. The weight is shared by the rule of the lever."""
    line = second - first
    level = line * (1, 1, 0)
    share = float((second - pair.load_center(entity)) @ level / (level @ level))
    inward = line / norm(line) @ pair.state.poses[entity].rotation
    return SharedGrasp(pair.partner, share, inward), SharedGrasp(pair.resource, 1 - share, -inward)
