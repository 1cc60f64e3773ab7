"""Opening the jaws, and where that leaves the object."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

from eisa.geometry.transform import UP, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Release
from eisa.isa.predicates import AllOf, Clearance, Grasped, Not, Predicate, Relation
from eisa.planning.collision import ARMS_M
from eisa.planning.constraints import LOOSE_RAD
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.jaws import held_width_m, least_gap_m, open_gaps_m, release_gap_m
from eisa.planning.stage import Fallback, Solution, Solutions, Stage
from eisa.planning.state import AttachedObject

CANTING_LEVER_M = 0.02
CAUGHT_M = 0.004  # what cannot sink by this much is held up, as on a peg or a rim, though it has air under its corners


class OpenGripper(Stage):
    """Opens the jaws as far as there is room for, and predicts where the load comes to rest.

    A plan that `is_recheck` of an earlier one may use up half the margin between two hands, which is there for that.
    """

    def __init__(self, release: Release, *, is_recheck: bool) -> None:
        self._release = release
        self._least_apart_m = ARMS_M / 2 if is_recheck else ARMS_M

    def solutions(self, group: GroupState) -> Solutions:
        load = group.load
        assert load
        subject = self._release.object
        width_m = held_width_m(group, load)
        gap_m = release_gap_m(group, load)
        goal: Predicate = Not(of=Grasped(object=subject, resource=group.selector))
        if separation_m := self._release.separation:
            gap_m = max(gap_m, least_gap_m(group, width_m + 2 * separation_m))
            goal = AllOf(of=(goal, Clearance(subject=group.selector, obstacles=(subject,), distance=separation_m)))
        after = group.opened(gap_m).with_grasp_target(None)
        if taker := group.state.holder(subject.id, group.resource):
            yield Fallback(partial(_check_hands_apart, after, taker, self._least_apart_m))
        elif not load.jointed:
            after = after.moving(fallen(group, load))
        segments = [PathSegment("open", group.joints[None], gap_m)]
        with suppress(Failure):
            segments += after.sidestep(subject.id, group.limb.jaws.aside_m(width_m, gap_m))
        if gap_m <= least_gap_m(group, width_m) and _would_cant(group, after, load):
            after, wider = _opened_to_one_side(after, subject.id, width_m)
            segments += wider
        handled = group.scene.subtree(subject.id) | self._jostled(group)
        yield Solution(after.at(segments[-1].path[-1]), tuple(segments), goal, handled=handled)

    def _jostled(self, group: GroupState) -> frozenset[str]:
        """A loose container that the load falls into, with its contents. The fall may rock them against a finger."""
        support = self._release.support_required
        if not (isinstance(support, Relation) and support.relation == "caught_by"):
            return frozenset()
        scene = group.scene
        container = support.object.id
        things = (container, *scene.supported_objects(container, group.state.poses))
        return scene.subtrees(name for name in things if name in scene.movable)


def _would_cant(held: GroupState, after: GroupState, load: AttachedObject) -> bool:
    """Whether the load falls from a grasp beside its center of mass, as by a rim. It jams in jaws that barely open."""
    center = held.scene.center(load.entity, held.state.poses)
    fall_m = center[2] - after.scene.center(load.entity, after.state.poses)[2]
    return bool(fall_m > CAUGHT_M and norm((center - held.tool.position)[:2]) > CANTING_LEVER_M)


def _opened_to_one_side(group: GroupState, entity: str, width_m: float) -> tuple[GroupState, list[PathSegment]]:
    """The hand steps away from what stops one jaw, and opens further. With no room for that, nothing changes."""
    gap_m = open_gaps_m(group, width_m)[-2:][0]
    aside_m = (gap_m - least_gap_m(group, width_m)) / 2
    free = group.opened(gap_m).checker(parts="hand").allow(group.limb.hand, group.scene.subtree(entity), -math.inf)
    for along_m in (aside_m, -aside_m):
        if along_m and not free.collision_at(group.tool.shifted(group.tool.rotation[:, 1] * along_m)):
            with suppress(Failure):
                (step,) = group.sidestep(entity, along_m)
                return group.opened(gap_m), [step, PathSegment("open", step.path[-1:], gap_m)]
    return group, []


def _check_hands_apart(giver: GroupState, taker: str, least_m: float) -> float:
    """Raises unless the two hands of a handover keep their clearance as the giver opens. It only chooses grasps."""
    holder = replace(giver, resource=taker)
    for hand in (holder, giver):
        hit = hand.checker().allow(giver.scene.collider.names, holder.carried, -math.inf).collision(hand.joints)
        if hit and hit.distance_m < least_m:
            raise hit.failure(Code.NO_GRASP, "as one hand closes and the other opens")
    return 0


def fallen(group: GroupState, load: AttachedObject) -> dict[str, Transform]:
    """Where the load should come to rest, if it drops straight down."""
    scene = group.scene
    poses = group.state.poses
    held = group.carried
    below = (scene.solid(name).moved(pose) for name, pose in poses.items() if name not in held)
    pose = poses[load.entity]
    axis = cross(pose.rotation @ load.rest_rotation[2], UP)
    if group.arm.under_six_dof and 0 < norm(axis) < 2 * LOOSE_RAD:  # on an edge, from which it tips back
        pose = Transform(pose.position, rotation_about(axis, math.asin(norm(axis))) @ pose.rotation)
    drop_m = min((scene.drop_m(load.entity, pose, solid) for solid in below), default=math.inf)
    if drop_m > 2 * CAUGHT_M and group.checker(0, "load").collision_at(group.tool.shifted(-UP * CAUGHT_M)):
        return {}
    if not 0 < drop_m < math.inf:
        return {}
    change = pose.shifted(-UP * drop_m) @ poses[load.entity].inverse()
    return {name: change @ poses[name] for name in held & poses.keys()}
