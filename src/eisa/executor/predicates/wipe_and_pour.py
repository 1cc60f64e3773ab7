"""The effects of work that no single pose shows: a surface wiped, and contents poured."""

from collections.abc import Iterator, Mapping
from itertools import pairwise, product

import numpy as np

from eisa.executor.predicates import relations
from eisa.executor.predicates.measurement import UnknownError, all_met, at_least
from eisa.executor.world_model import WipeMark, WorldModel
from eisa.geometry.convex import WALLED
from eisa.geometry.frames import Frames
from eisa.geometry.support import walled_share
from eisa.geometry.transform import Array, Transform, cross, norm
from eisa.isa.events import Measurement
from eisa.isa.predicates import Poured, Wiped

WIPE_SAMPLE_M = 0.003
LIGHTEST_N = 0.5
STEADY_BAND = 0.13  # the promised band is 0.2, and the hand's inertia hides some of a contact's chatter from the wrist
STEADY_SHARE = 0.95
SLIDING_M_S = 0.005
GRID = (np.arange(24) + 0.5) / 12 - 1
SUNK_M = 0.003
SHORT_M = 0.0005  # how far into the surface, and short of it, a tool that presses on it may be seen


def note_wipe(world: WorldModel, surface: str, tool: str, direction: Array, force_n: float) -> None:
    """Records the tool's force on the surface. Call it each tick: a loss of contact counts against steadiness."""
    marks = world.wipes.setdefault(surface, [])
    to_surface = world.poses[surface].inverse()
    if force_n > LIGHTEST_N or (marks and marks[-1].tool == tool):
        marks.append(WipeMark(tool, to_surface @ world.poses[tool], to_surface.rotation @ direction, force_n))


def note_rubbing(world: WorldModel, predicate: Wiped) -> None:
    """Records a wipe for whatever a hand presses on the surface, where no EXERT says what the tool is.

    The force is the wrist's mean over the period, since that of sliding contacts chatters.
    """
    surface = predicate.entity.id
    zone = Frames(world.poses, world.base).zone(predicate.region)
    normal = zone.pose.rotation[:, np.argmin(zone.half_size_m)]
    for tool in world.scene.movable:
        touched = {contact.second for contact in world.contacts(world.scene.subtree(tool))}
        if limb := next((limb for limb in world.assembly.limbs.values() if limb.hand & touched), None):
            weight = world.assembly.model.opt.gravity * world.scene.mass_kg([tool])
            push_n = float((world.hand_wrench(limb.manipulator.id).force_n - weight) @ normal)
            note_wipe(world, surface, tool, -np.copysign(1, push_n) * normal, abs(push_n) * (surface in touched))


def wiped(world: WorldModel, predicate: Wiped) -> list[Measurement]:
    """Measures the share of the region that the tool pressed on hard enough, in the entity's latest wiping."""
    entity = predicate.entity.id
    zone = Frames(world.poses, world.base).zone(predicate.region)
    share = 0.0
    if marks := [mark for mark in world.wipes.get(entity, ()) if mark.force_n >= max(predicate.min_force, LIGHTEST_N)]:
        frame = world.poses[entity].inverse() @ zone.pose
        direction = marks[0].direction
        sides = np.argsort(np.abs(direction @ frame.rotation))[:2]
        grid = np.array(list(product(GRID, GRID)))
        offsets = grid * (zone.half_size_m[sides] + zone.radius_m) @ frame.rotation.T[sides]
        origins = frame.position + offsets - direction
        depths = world.scene.solid(entity).cast(origins, direction)
        dirty = (origins + direction * np.minimum(depths, 1e3)[:, None])[np.isfinite(depths)]
        total = len(dirty)
        for mark in _thinned(marks):
            local = mark.pose.inverse()
            starts = local.apply(dirty + direction * SUNK_M)
            dirty = dirty[world.scene.solid(mark.tool).cast(starts, local.rotation @ -direction) > SUNK_M + SHORT_M]
        share = 1 - len(dirty) / total if total else 0
    measurements = [at_least("share wiped", share, predicate.share)]
    if force_n := predicate.steady_force:
        steady = _steady_share(world.wipes.get(entity, []), force_n, world.info.period_s)
        measurements.append(at_least(f"share of the stroke at a steady {force_n:g} N", steady, STEADY_SHARE))
    return measurements


def _thinned(marks: list[WipeMark]) -> Iterator[WipeMark]:
    yield (last := marks[0])
    for mark in marks:
        if mark.pose.distance_to(last.pose) > WIPE_SAMPLE_M:
            yield (last := mark)


def _steady_share(marks: list[WipeMark], force_n: float, period_s: float) -> float:
    """The share of sliding ticks at a steady force, up to the last touch. A tool that only pressed was steady."""
    last = max((index for index, mark in enumerate(marks) if mark.force_n > LIGHTEST_N), default=0)
    steady = [
        abs(mark.force_n - force_n) <= STEADY_BAND * force_n
        for before, mark in pairwise(marks[: last + 1])
        if norm(cross(mark.pose.position - before.pose.position, mark.direction)) > SLIDING_M_S * period_s
    ]
    return float(np.mean(steady or [bool(marks)]))


def poured(world: WorldModel, predicate: Poured, before: Mapping[str, Transform]) -> list[Measurement]:
    """Measures how many of the objects that the source held `before` are now at rest inside the destination."""
    scene = world.scene
    source = predicate.source.id
    if unseen := [name for name in scene.movable if name not in before]:
        raise UnknownError(f"{unseen[0]!r} had not been seen, so it may have been in {source!r}")
    vessel = scene.body(source, before[source])
    centers = {name: scene.center(name, before) for name in scene.movable if name != source}
    contents = [name for name, center in centers.items() if walled_share(center, vessel, center[2]) >= WALLED]
    destination = predicate.destination.id
    arrived = sum(all_met(relations.inside(world, name, destination)) for name in contents)
    needed = np.ceil(predicate.share * len(contents) - 1e-9)
    return [
        at_least(f"things that {source} held", len(contents), 1),
        at_least(f"of those, at rest inside {destination}", arrived, needed),
    ]
