"""Varies objects at random, so that each still rests on what it stood on and none overlap."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from random import Random

from eisa.geometry.support import supports_beneath
from eisa.geometry.transform import UP, Transform
from eisa.isa.errors import InputError
from eisa.scene.draft import Draft
from eisa.scene.env import events
from eisa.scene.env.asset_randomization import AssetVariation
from eisa.scene.env.base_scene import BaseScene
from eisa.scene.env.builder import build
from eisa.scene.env.posed_scene import Overlap, OverlapGaps, PosedScene, WrittenPose
from eisa.scene.env.schema import Environment
from eisa.scene.env.settings import rotation_xyz

SIZE_SAMPLES = 10
POSE_SAMPLES = 100  # for each sample of the sizes


def lay_out(env: Environment, base_scene: BaseScene | None, random: Random) -> Draft:
    """Samples sizes, masses and poses until no objects overlap. Raises `InputError` if no such layout is found."""
    moves = env.variations(events.PoseVariation)
    sizes = env.variations(events.ScaleVariation)
    weights = env.variations(events.MassVariation)
    joints = env.variations(events.ResistanceVariation)
    masses = {uid: events.sample(params.mass_range, random).item() for uid, params in weights.items()}
    resistances = {uid: events.sample(params.factor_range, random).item() for uid, params in joints.items()}
    kinds = env.variations(events.InstanceVariation)
    if not (moves or sizes or kinds):
        return build(env, base_scene, AssetVariation({}, masses, resistances))
    written, written_gaps = (_as_written if base_scene or env.has_assets else _cached_as_written)(env, base_scene)
    carriers = {uid: [uid, *supports_beneath(uid, lambda name: written[name].support)] for uid in written}
    varied = {uid for uid, chain in carriers.items() if not {*moves, *sizes, *kinds}.isdisjoint(chain)}
    anchored = {uid for uid, params in moves.items() if params.position_range and not params.relative_position}
    clearances = {uid: params.clearance for uid, params in moves.items()}
    for _ in range(SIZE_SAMPLES):
        scales = {uid: events.sample(params.scale_range, random) for uid, params in sizes.items()}
        shapes = {uid: random.choice(params.shapes) for uid, params in kinds.items()}
        draft = build(env, base_scene, AssetVariation(scales, masses, resistances, shapes))
        posed = PosedScene(draft, env.items, base_scene)
        sampled = dict[str, Transform]()
        again = list(moves)
        for _ in range(POSE_SAMPLES):
            sampled |= {uid: _sample_pose(written[uid].pose, moves[uid], random) for uid in again}
            poses = _arrange(posed, written, sampled, anchored)
            overlapping = list(posed.overlapping(varied, clearances, written_gaps))
            if not overlapping:
                draft.move({uid: pose for uid, pose in poses.items() if uid in varied or uid in env.items})
                return draft
            again = [uid for uid in moves if any(uid in carriers[c.first] + carriers[c.second] for c in overlapping)]
            if not again:
                break
    raise _no_room(env, overlapping[0])


def _as_written(env: Environment, base_scene: BaseScene | None) -> tuple[dict[str, WrittenPose], OverlapGaps]:
    """What stands on what, and how deep the things of an MJCF scene already are in each other, which they may stay."""
    posed = PosedScene(build(env, base_scene, AssetVariation()), env.items, base_scene)
    overlapping = posed.overlapping(base_scene.bodies, {}, {}) if base_scene else ()
    return posed.written_poses(), {(overlap.first, overlap.second): overlap.gap_m for overlap in overlapping}


_cached_as_written = lru_cache(maxsize=16)(_as_written)  # it depends on no seed, but another file may be edited


def _no_room(env: Environment, overlap: Overlap) -> InputError:
    state = f"overlap by {-overlap.gap_m:.3f} m" if overlap.gap_m < 0 else f"are {overlap.gap_m:.3f} m apart"
    cause = (
        f"no layout was found in up to {SIZE_SAMPLES * POSE_SAMPLES} samples: in the last, {overlap.first!r} and "
        f"{overlap.second!r} {state}, and need a gap of {overlap.wanted_m:g} m; "
        "widen position_range, or lower clearance or scale_range"
    )
    return env.error(overlap.first, (), cause)


def _sample_pose(written: Transform, variation: events.PoseVariation, random: Random) -> Transform:
    position = written.position
    rotation = written.rotation
    if variation.position_range:
        position = events.sample(variation.position_range, random) + (position if variation.relative_position else 0)
    if variation.rotation_range:
        turn = rotation_xyz(events.sample(variation.rotation_range, random))
        rotation = turn @ rotation if variation.relative_rotation else turn
    return Transform(position, rotation)


def _arrange(
    posed: PosedScene, written: Mapping[str, WrittenPose], sampled: Mapping[str, Transform], anchored: Collection[str]
) -> dict[str, Transform]:
    """Poses all objects. Each goes along with its support, unless its position is `anchored` to the world."""
    poses: dict[str, Transform] = {}
    for uid, start in written.items():
        poses[uid] = sampled.get(uid, start.pose)
        if start.support and uid not in anchored:
            poses[uid] = poses[start.support] @ written[start.support].pose.inverse() @ poses[uid]
    posed.pose(poses)
    lifts: dict[str, float] = {}
    for uid, start in written.items():
        bottom = start.bottom_m
        if start.support:
            bottom = posed.highs[start.geom] + lifts[start.support] + start.gap_m
        raised = sampled.get(uid, start.pose).position[2] - start.pose.position[2]
        lifts[uid] = bottom + raised - posed.bottom(uid)
        poses[uid] = poses[uid].shifted(UP * lifts[uid])
    posed.pose(poses)
    return poses
