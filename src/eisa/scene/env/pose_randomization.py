"""Varies objects at random, so that each still rests on what it stood on and none overlap."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from random import Random

from eisa.geometry.support import supports_beneath
from eisa.geometry.transform import UP, Transform
from eisa.isa.errors import InputError
from eisa.scene.draft import Draft
from eisa.scene.env.asset_randomization import Variety
from eisa.scene.env.backdrop import Backdrop
from eisa.scene.env.builder import build
from eisa.scene.env.events import (
    InstanceVariation,
    MassVariation,
    PoseVariation,
    ResistanceVariation,
    ScaleVariation,
    draw,
)
from eisa.scene.env.posed_scene import Clash, Footing, Overlaps, Stage
from eisa.scene.env.schema import Environment
from eisa.scene.env.settings import rotation_xyz

SIZE_DRAWS = 10
POSE_DRAWS = 100  # for each draw of the sizes


def lay_out(env: Environment, backdrop: Backdrop | None, random: Random) -> Draft:
    moves = env.variations(PoseVariation)
    sizes = env.variations(ScaleVariation)
    masses = {uid: draw(each.mass_range, random).item() for uid, each in env.variations(MassVariation).items()}
    stiff = {uid: draw(each.factor_range, random).item() for uid, each in env.variations(ResistanceVariation).items()}
    kinds = env.variations(InstanceVariation)
    if not (moves or sizes or kinds):
        return build(env, backdrop, Variety({}, masses, stiff))
    footings, overlaps = _as_written(env, backdrop) if backdrop or env.has_assets else _lastingly_as_written(env, None)
    carriers = {uid: [uid, *supports_beneath(uid, lambda name: footings[name].support)] for uid in footings}
    varied = {uid for uid, chain in carriers.items() if not {*moves, *sizes, *kinds}.isdisjoint(chain)}
    anchored = {uid for uid, each in moves.items() if each.position_range and not each.relative_position}
    clearances = {uid: each.clearance for uid, each in moves.items()}
    for _ in range(SIZE_DRAWS):
        scales = {uid: draw(each.scale_range, random) for uid, each in sizes.items()}
        shapes = {uid: random.choice(each.shapes) for uid, each in kinds.items()}
        draft = build(env, backdrop, Variety(scales, masses, stiff, shapes))
        stage = Stage(draft, env.items, backdrop)
        drawn = dict[str, Transform]()
        again = list(moves)
        for _ in range(POSE_DRAWS):
            drawn |= {uid: _draw_pose(footings[uid].pose, moves[uid], random) for uid in again}
            poses = _arrange(stage, footings, drawn, anchored)
            clashes = list(stage.clashes(varied, clearances, overlaps))
            if not clashes:
                draft.move({uid: pose for uid, pose in poses.items() if uid in varied or uid in env.items})
                return draft
            again = [uid for uid in moves if any(uid in carriers[c.first] + carriers[c.second] for c in clashes)]
            if not again:
                break
    raise _no_room(env, clashes[0])


def _as_written(env: Environment, backdrop: Backdrop | None) -> tuple[dict[str, Footing], Overlaps]:
    """What stands on what, and how deep the things of an MJCF scene already are in each other, which they may stay."""
    stage = Stage(build(env, backdrop, Variety()), env.items, backdrop)
    clashes = stage.clashes(backdrop.bodies, {}, {}) if backdrop else ()
    return stage.footings(), {(clash.first, clash.second): clash.gap_m for clash in clashes}


_lastingly_as_written = lru_cache(maxsize=16)(_as_written)  # it hangs on no seed, but another file may be edited


def _no_room(env: Environment, clash: Clash) -> InputError:
    state = f"overlap by {-clash.gap_m:.3f} m" if clash.gap_m < 0 else f"are {clash.gap_m:.3f} m apart"
    cause = (
        f"no layout was found in up to {SIZE_DRAWS * POSE_DRAWS} draws: in the last, {clash.first!r} and "
        f"{clash.second!r} {state}, and need a gap of {clash.wanted_m:g} m; "
        "widen position_range, or lower clearance or scale_range"
    )
    return env.error(clash.first, (), cause)


def _draw_pose(written: Transform, variation: PoseVariation, random: Random) -> Transform:
    position = written.position
    rotation = written.rotation
    if variation.position_range:
        position = draw(variation.position_range, random) + (position if variation.relative_position else 0)
    if variation.rotation_range:
        turn = rotation_xyz(draw(variation.rotation_range, random))
        rotation = turn @ rotation if variation.relative_rotation else turn
    return Transform(position, rotation)


def _arrange(
    stage: Stage, footings: Mapping[str, Footing], drawn: Mapping[str, Transform], anchored: Collection[str]
) -> dict[str, Transform]:
    """Poses the stage. An object goes along with its support, unless its position is `anchored` to the world."""
    poses: dict[str, Transform] = {}
    for uid, footing in footings.items():
        poses[uid] = drawn.get(uid, footing.pose)
        if footing.support and uid not in anchored:
            poses[uid] = poses[footing.support] @ footings[footing.support].pose.inverse() @ poses[uid]
    stage.pose(poses)
    lifts: dict[str, float] = {}
    for uid, footing in footings.items():
        bottom = footing.bottom_m
        if footing.support:
            bottom = stage.highs[footing.geom] + lifts[footing.support] + footing.gap_m
        raised = drawn.get(uid, footing.pose).position[2] - footing.pose.position[2]
        lifts[uid] = bottom + raised - stage.bottom(uid)
        poses[uid] = poses[uid].shifted(UP * lifts[uid])
    stage.pose(poses)
    return poses
