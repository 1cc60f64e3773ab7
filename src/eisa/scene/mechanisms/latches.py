"""Finds latches: small mechanisms that bar a larger one's way in some of their positions, and free it in others."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, permutations

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array
from eisa.isa.articulation import GIVE, JointRange
from eisa.isa.joints import LATCHED, UNLATCHED, JointState, Latch
from eisa.isa.world import EntityInfo
from eisa.scene.body_tree import rigid_group, subtree_mask
from eisa.scene.shapes import PLANE
from eisa.scene.solidity import solid_geoms

LATCHABLE = ("door", "lid", "drawer", "slider")
LATCHING = ("lever", "knob", "slider", "button", "")
SMALLER = 0.7  # the most that a latch measures across, over what it bars
PLAY_M = 0.03  # a latch catches before the part has moved this far
STEP_M = 0.004  # of any point, between two samples
MOST_STEPS = 48
FOLLOWED_M = 0.25  # of the part's motion
BITE_M = 0.001  # an overlap that bars the way
ROOM_M = 0.002  # by which a latch that is free clears what it would catch on


def with_latches(model: mujoco.MjModel, data: mujoco.MjData, entities: list[EntityInfo]) -> list[EntityInfo]:
    """The entities, with each latch noted on the joint that it bars, and given the states latched and unlatched."""
    found = {entity.id: entity for entity in entities}
    simple = [entity for entity in entities if len(entity.joints) == 1 and entity.shapes]
    for part, latch in permutations(simple, 2):
        if part.kind not in LATCHABLE or latch.kind not in LATCHING or found[latch.id].joints[0].states:
            continue
        pair = _Pair(model, data, JointRange(part, part.joints[0]), JointRange(latch, latch.joints[0]))
        if pair.could_meet and (reading := pair.read()):
            bar, states = reading
            (joint,) = found[part.id].joints
            found[part.id] = _noted(found[part.id], f"{latch.id} bars its way", latches=(*joint.latches, bar))
            found[latch.id] = _noted(found[latch.id], f"it bars the way of {part.id}", states=states)
    return list(found.values())


def _noted(entity: EntityInfo, reason: str, **changes: object) -> EntityInfo:
    joints = (entity.joints[0].model_copy(update=changes),)
    return entity.model_copy(update={"joints": joints, "reasons": (*entity.reasons, f"latch: {reason}")})


class _Pair:
    """A part and a possible latch, which rides on it and catches on something fixed, or is fixed and catches on it."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, part: JointRange, latch: JointRange) -> None:
        self._model = model
        self._start = data
        self._part = part
        self._latch = latch
        part_body = model.body(part.entity.id).id
        latch_body = model.body(latch.entity.id).id
        solid = np.array(solid_geoms(model), int)
        solid = solid[model.geom_type[solid] != PLANE]
        bodies = model.geom_bodyid[solid]
        self._rides = bool(subtree_mask(model, part_body)[latch_body])
        self._own = solid[np.isin(bodies, rigid_group(model, latch_body))]
        housing = model.body_weldid[model.body_parentid[part_body]]
        self._others = solid[model.body_weldid[bodies] == (housing if self._rides else part_body)]
        self._is_mounted = model.body_weldid[model.body_parentid[latch_body]] in (housing, part_body)

    @cached_property
    def _data(self) -> mujoco.MjData:
        data = mujoco.MjData(self._model)
        data.qpos[:] = self._start.qpos
        return data

    @property
    def could_meet(self) -> bool:
        """Whether the latch is small, and with the part shut within reach of what it might catch on."""
        part_m, latch_m = (_width_m(each.entity) for each in (self._part, self._latch))
        if not self._is_mounted or not self._part.span or latch_m > SMALLER * part_m:
            return False
        positions = self._latch_positions()
        return any(self._gap_m(0, position, PLAY_M) < PLAY_M for position in positions[:: max(1, len(positions) // 8)])

    def read(self) -> tuple[Latch, tuple[JointState, ...]] | None:
        """The latch and its states. None unless it can both bar the part at the start of its way, and clear it."""
        assert self._part.span
        positions = self._latch_positions()
        lever = _lever(self._part)
        travels = _samples(0, min(self._part.span, FOLLOWED_M / lever), lever)
        gaps_m = np.array([[self._gap_m(travel, position, ROOM_M) for travel in travels] for position in positions])
        shut_m = gaps_m[:, :1]
        bites = gaps_m < np.minimum(shut_m, 0) - BITE_M
        latched = bites[:, travels * lever <= PLAY_M].any(axis=1) & (shut_m[:, 0] > -BITE_M)
        free = (gaps_m >= np.minimum(shut_m, ROOM_M) - 1e-6).all(axis=1) & (shut_m[:, 0] > -BITE_M)
        if not latched.any() or not free.any():
            return None
        barred = np.flatnonzero(bites[latched].any(axis=0))
        ends = travels[barred[0]], travels[barred[-1] + 1] if barred[-1] + 1 < len(travels) else self._part.span
        low, high = sorted(round(self._part.position(float(end)), 6) for end in ends)
        unlatched = sorted(self._stretches(UNLATCHED, positions, free), key=self._awkwardness)
        bar = Latch(entity=self._latch.entity.id, low=low, high=high, returns_to=self._rest(positions, free))
        return bar, (*self._stretches(LATCHED, positions, latched), *unlatched)

    def _latch_positions(self) -> Array:
        joint = self._latch.joint
        endless = (-math.pi, math.pi) if joint.kind == "hinge" else (0, 0)
        low, high = joint.limits or endless
        return _samples(low, high, _lever(self._latch))

    def _gap_m(self, travel: float, position: float, most_m: float) -> float:
        """The least distance from the latch to what it might catch on, or `most_m` if that is less."""
        model = self._model
        data = self._data
        data.joint(self._part.joint.name).qpos[0] = self._part.position(travel)
        data.joint(self._latch.joint.name).qpos[0] = position
        mujoco.mj_kinematics(model, data)
        own = self._own[:, None]
        others = self._others
        apart_m = np.linalg.norm(data.geom_xpos[own] - data.geom_xpos[others], axis=2)
        near = apart_m - model.geom_rbound[own] - model.geom_rbound[others] < most_m
        masks = model.geom_contype[own] & model.geom_conaffinity[others]
        masks |= model.geom_conaffinity[own] & model.geom_contype[others]
        pairs = ((self._own[row], others[column]) for row, column in np.argwhere(near & (masks > 0)))
        return min((mujoco.mj_geomDistance(model, data, *pair, most_m, None) for pair in pairs), default=most_m)

    def _stretches(self, name: str, positions: Array, holds: NDArray[np.bool_]) -> Iterator[JointState]:
        """The runs of positions at which something holds. One that ends at a stop goes on a little, as stops give."""
        give = GIVE[self._latch.joint.kind]
        for is_held, run in groupby(range(len(positions)), holds.__getitem__):
            if is_held:
                indices = list(run)
                low = positions[indices[0]] - give * (indices[0] == 0)
                high = positions[indices[-1]] + give * (indices[-1] == len(positions) - 1)
                yield JointState(name=name, low=round(float(low), 6), high=round(float(high), 6))

    def _awkwardness(self, state: JointState) -> tuple[bool, float]:
        """A handle is sooner pressed down than lifted, and sooner moved a little than a lot."""
        entity = self._latch.entity
        grip = ConvexSet.of(entity.handle or entity.shapes).vertices.mean(axis=0)
        rest = self._latch.joint.shut_at
        nearest = min(max(rest, state.low), state.high)
        heights_m = []
        for position in (rest, nearest):
            self._gap_m(0, position, 0)
            body = self._data.body(entity.id)
            heights_m.append(body.xpos[2] + body.xmat[6:] @ grip)
        return bool(heights_m[1] > heights_m[0] + STEP_M), abs(nearest - rest)

    def _rest(self, positions: Array, free: NDArray[np.bool_]) -> float | None:
        """Where its spring takes it, if that is out of the positions in which it is free."""
        joint = self._model.joint(self._latch.joint.name)
        rest = float(np.clip(joint.qpos_spring[0], positions[0], positions[-1]))
        pull = joint.stiffness[0] * np.abs(positions[free] - joint.qpos_spring[0]).min()
        return rest if pull > joint.frictionloss[0] and not free[np.abs(positions - rest).argmin()] else None


def _width_m(entity: EntityInfo) -> float:
    return float(np.ptp(ConvexSet.of(entity.shapes).vertices, axis=0).max())


def _lever(travel: JointRange) -> float:
    """How far its farthest point moves, for a unit of the joint."""
    if travel.joint.kind == "slide":
        return 1.0
    offsets = ConvexSet.of(travel.entity.shapes).vertices - travel.joint.anchor_m
    return float(np.linalg.norm(np.cross(offsets, travel.joint.axis), axis=1).max())


def _samples(low: float, high: float, lever: float) -> Array:
    return np.linspace(low, high, min(MOST_STEPS, math.ceil((high - low) * lever / STEP_M)) + 1)
