"""The placements of a destination, drawn from the samplers once and gone through as often as a search needs."""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import tee

from eisa.geometry.transform import Transform
from eisa.isa.errors import Failure
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers import sample_any_placements

Placements = Callable[[], Iterator[Transform]]  # gives the same poses each time, or raises why there is none


def placements_of(group: GroupState, destination: Destination) -> Placements:
    """The placements of the group's load. Each is drawn when it is first asked for."""
    (source,) = tee(_sample(group, destination), 1)

    def again() -> Iterator[Transform]:
        for sample in copy(source):
            if isinstance(sample, Failure):
                raise sample
            yield sample

    return again


def shared_placements(group: GroupState, destination: Destination, key: str) -> Placements:
    """The same, kept in the search's cache. They depend on no grasp, so one sampling serves while the scene stays."""
    state = group.state
    others = [pose for name, pose in state.poses.items() if name not in group.carried]
    arms = [joints for name, joints in state.joints.items() if name != group.resource]
    assert group.load
    scene = (key, group.resource, group.load.rest_rotation.tobytes(), *map(id, (state.base, *others, *arms)))
    cached = group.cache.get("placements")
    if cached is None or cached[0] != scene:
        cached = (scene, placements_of(group, destination), state)  # the state keeps the ids alive
        group.cache["placements"] = cached
    placements: Placements = cached[1]
    return placements


def _sample(group: GroupState, destination: Destination) -> Iterator[Transform | Failure]:
    assert group.load
    sampler = destination.sampler or sample_any_placements
    try:
        yield from sampler(group, group.load, destination)
    except Failure as failure:
        yield failure
