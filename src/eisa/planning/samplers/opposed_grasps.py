"""Holds by two ordinary grasps, as on two handles or two sides of a rim, with the center of mass between them."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from eisa.geometry.transform import UP, Array
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.pair.group import PairState
from eisa.planning.pair.opposition import Opposition, sharing
from eisa.planning.samplers.antipodal import sample_antipodal_grasps
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.samplers.synergies import sample_by_synergy
from eisa.planning.state import ParallelGrasp, SharedGrasp

MOST_GRASPS = 6000  # of each hand, that are looked at
SAME_PLACE_M = 0.01
LEAST_SPAN_M = 0.08  # between the hands
OFF_LINE_M = 0.015  # by which the center of mass may be beside the line between them, seen from above
LEAST_SHARE = 0.25
MOST_SLOPE = 0.3  # of that line
MOST_OPPOSITIONS = 12


def sample_opposed_grasps(pair: PairState, entity: str) -> Iterator[Opposition]:
    """Best first: from above, far apart, along the line between the shoulders, and well balanced."""
    pose = pair.state.poses[entity]
    places = [_grasps_by_place(hand, entity) for hand in pair.hands]
    firsts, seconds = (pose.apply(np.array([own[0].contact for own in each])) for each in places)
    costs = _costs(firsts[:, None], seconds[None], pair.load_center(entity), pair.across)
    tilts = [np.array([1 + (pose.rotation @ own[0].tool.rotation)[2, 2] for own in each]) for each in places]
    costs += tilts[0][:, None] + tilts[1]  # of each place's best grasp, from straight down
    best = np.argsort(costs.round(6), axis=None, kind="stable")[: min(MOST_OPPOSITIONS, np.isfinite(costs).sum())]
    if not len(best):
        cause = f"{entity!r} has no two places for the jaws, one toward each arm, with its center of mass between them"
        raise Failure(Code.NO_GRASP, cause, entity=entity)
    for first, second in zip(*np.unravel_index(best, costs.shape), strict=True):
        shares = sharing(pair, entity, firsts[first], seconds[second])
        yield Opposition(_shared(places[0][first], shares[0]), _shared(places[1][second], shares[1]))


def _shared(grasps: list[ParallelGrasp], shared: SharedGrasp) -> Iterator[ParallelGrasp]:
    return (grasp._replace(shared=shared) for grasp in grasps)


def _grasps_by_place(hand: GroupState, entity: str) -> list[list[ParallelGrasp]]:
    """One hand's grasps, best first at each place."""
    places: dict[bytes, list[ParallelGrasp]] = {}
    query = GraspQuery(entity, -UP, by_an_end=True, intent="pinch")
    for grasp in islice(sample_by_synergy(hand, query, partial(sample_antipodal_grasps, query=query)), MOST_GRASPS):
        places.setdefault(((grasp.contact / SAME_PLACE_M).round() + 0).tobytes(), []).append(grasp)
    if not places:
        raise Failure(Code.NO_GRASP, f"the jaws fit nowhere on {entity!r}", entity=entity)
    return list(places.values())


def _costs(firsts: Array, seconds: Array, center: Array, across: Array) -> Array:
    """For each two places. It is infinite where they would not balance the load, or the arms would have to cross."""
    lines = seconds - firsts
    spans_m = np.maximum(np.linalg.norm(lines[..., :2], axis=-1), 1e-9)
    ways = lines[..., :2] / spans_m[..., None]
    to_center = (center - firsts)[..., :2]
    shares = (to_center * ways).sum(axis=-1) / spans_m
    off_line_m = np.abs(ways[..., 0] * to_center[..., 1] - ways[..., 1] * to_center[..., 0])
    slopes = np.abs(lines[..., 2]) / spans_m
    aligned = ways @ across[:2]
    balanced = (off_line_m < OFF_LINE_M) & (np.abs(shares - 0.5) < 0.5 - LEAST_SHARE) & (slopes < MOST_SLOPE)
    above_m = (firsts[..., 2] + seconds[..., 2]) / 2 - center[2]
    costs = 30 * off_line_m + 2 * np.abs(shares - 0.5) + slopes - aligned - 4 * spans_m - 2 * above_m
    return np.where(balanced & (spans_m > LEAST_SPAN_M) & (aligned > 0), costs, np.inf)
