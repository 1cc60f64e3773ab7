"""Judges a carry with two hands: what both lift, both bear until it is set down."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.robot_body import arms_of
from eisa.bench.oracle.shapes import Array

FLIGHT_S = 0.2  # a thing that is off its supports for less has only been jolted
LAPSE_S = 0.1  # for which a contact may come and go


def faults_of_carry(record: Record, name: str, *, required: bool) -> Iterator[str]:
    """Says so if a hand left it in the air after both had lifted it; and, if that is `required`, if both never did."""
    flights = list(_flights(record, name))
    steps = round(LAPSE_S / record.model.opt.timestep)
    together = [hands for hands in flights if max(hands[:steps]) == 2]
    if required and not together:
        yield f"{name} was not lifted with both hands"
    if any(count == 1 and len(list(run)) > steps for hands in together for count, run in groupby(hands)):
        yield f"one hand let go of {name} in the air"


def _riders(record: Record, own: Array) -> Array:
    """A mask of the loose geoms that start on or in the thing with these geoms."""
    model = record.model
    places = record.start.geom_xpos
    apart_m = np.linalg.norm(places[:, None, :2] - places[own, :2], axis=2) - model.geom_rbound[own]
    over = (apart_m.min(axis=1) < 0) & (places[:, 2] > places[own, 2].min())
    return np.asarray(over & np.isin(model.body_rootid[model.geom_bodyid], record.loose))


def _flights(record: Record, name: str) -> Iterator[list[int]]:
    """For each time that only the robot bears it, the number of arms that touch it at each step."""
    model = record.model
    own = record.geoms(name)
    arms = arms_of(model)[model.geom_bodyid]
    riders = _riders(record, own)
    counts = []
    for pairs in record.contact_sets:
        others = np.concatenate([pairs[own[pairs[:, 0]], 1], pairs[own[pairs[:, 1]], 0]])
        is_supported = (~record.robot[others] & ~riders[others]).any()
        counts.append(-1 if is_supported else len(set(arms[others].tolist()) - {0}))
    for in_air, run in groupby(np.array(counts)[record.contact_track].tolist(), lambda count: count >= 0):
        if in_air and len(hands := list(run)) * model.opt.timestep > FLIGHT_S:
            yield hands
