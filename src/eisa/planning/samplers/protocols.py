"""What a sampler must offer. Each yields candidates best first, and raises `Failure` if it has none."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from eisa.geometry.grasp_bounds import GraspBounds
from eisa.geometry.region import Zone
from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Failure
from eisa.planning.base.footprint import FootprintChecker
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.state import AttachedObject, ParallelGrasp

T = TypeVar("T")


@dataclass(frozen=True)
class GraspQuery:
    """What is to be grasped. With `zones`, both pads must touch within one of them.

    `approach` is the preferred direction of the hand. `by_an_end` prefers a grasp that leaves room for another hand.
    The stage turns down what does not keep to the `bounds`, so a sampler need only aim at them.
    """

    entity: str
    approach: Array
    zones: Sequence[Zone] = ()
    by_an_end: bool = False
    bounds: GraspBounds = field(default_factory=GraspBounds)
    intent: str | None = None  # `pinch` or `power`, if one is asked for


class GraspSampler(Protocol):
    """Grasps of an object, in its frame. They need not be free of collision, nor within reach."""

    def __call__(self, group: GroupState, query: GraspQuery, /) -> Iterator[ParallelGrasp]: ...


class PlacementSampler(Protocol):
    """Poses in the world at which a held object can rest. They depend on no grasp."""

    def __call__(self, group: GroupState, load: AttachedObject, destination: Destination, /) -> Iterator[Transform]: ...


class BasePoseSampler(Protocol):
    """Collision-free poses of a mobile base, as x, y and heading. `footprint.start` itself means to stay."""

    def __call__(self, footprint: FootprintChecker, /) -> Iterator[Array]: ...


def in_turn(samplers: Iterable[Callable[[], Iterator[T]]]) -> Iterator[T]:
    """The candidates of each sampler, one after another. If none has any, it raises the first one's `Failure`."""
    failure = None
    found = False
    for sampler in samplers:
        try:
            for candidate in sampler():
                found = True
                yield candidate
        except Failure as own:
            failure = failure or own
    if failure and not found:
        raise failure


def first_with_any(samplers: Iterable[Iterator[T]]) -> Iterator[T]:
    """The candidates of the first sampler that has any. If none has, it raises the first one's `Failure`."""
    failure = None
    for sampler in samplers:
        try:
            first = next(sampler)
        except StopIteration:
            continue
        except Failure as own:
            failure = failure or own
            continue
        yield first
        yield from sampler
        return
    if failure:
        raise failure


def interleaved(samplers: Sequence[Iterator[T]]) -> Iterator[T]:
    """The candidates of all samplers, one of each in turn. If none has any, it raises the first one's `Failure`."""
    running = deque(samplers)
    failure = None
    found = False
    while running:
        sampler = running.popleft()
        try:
            candidate = next(sampler)
        except StopIteration:
            continue
        except Failure as own:
            failure = failure or own
            continue
        found = True
        running.append(sampler)
        yield candidate
    if failure and not found:
        raise failure
