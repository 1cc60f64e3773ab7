"""What was touching what, and how hard, when an instruction failed under contact."""

import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eisa.executor.context import ExecutionContext
from eisa.executor.control.wrench_estimator import senses_of
from eisa.executor.footing import is_footing
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import norm
from eisa.hardware.protocol import Contact
from eisa.isa.errors import Code, Error
from eisa.isa.explanation import DECIMALS, HAND, Explanation, Touch

BY_CONTACT = (Code.JAMMED, Code.WRENCH, Code.COLLISION, Code.TRACKING)
IN_MOTION = ("EXECUTION", "SAFETY", "TIMEOUT", "HARDWARE")  # any of which may come of a contact
PUSH_N = 2.0  # beyond the load's weight, from which such a failure counts as one under contact
HALF_LIFE_S = 4.0  # of a peak's claim to be the one that is told: longer than it takes to give way to a jam
LEAST_N = 0.05
LEAST_SHARE = 0.02  # of the hardest touch
MOST_TOUCHES = 8
MOST_POINTS = 8
MOST_WORDED = 3


class _Sample(NamedTuple):
    """One tick's contacts. `own` is what the instruction moves, and `force_n` the net force on that."""

    time_s: float
    force_n: float
    own: frozenset[str]
    contacts: Sequence[Contact]


class ContactLog:
    """Holds the contacts of an instruction's latest peak of force, since a jam is given way to before it fails."""

    def __init__(self, context: ExecutionContext) -> None:
        world = context.world
        self._context = context
        self._senses_contacts = "contact" in world.info.senses
        self._feels = not self._senses_contacts and "wrist_wrench" in senses_of(world.assembly.robot, world.info)
        self._peak: _Sample | None = None
        self._own: tuple[object, frozenset[str]] = None, frozenset()

    def note(self) -> None:
        """Looks at this tick's contacts."""
        sample = self._sample()
        peak = self._peak
        if sample is None or sample.force_n < LEAST_N:
            return
        if peak is None or sample.force_n >= peak.force_n * 0.5 ** ((sample.time_s - peak.time_s) / HALF_LIFE_S):
            self._peak = sample

    def explained(self, error: Error) -> Error:
        """The error with its contacts, if it came under contact. It never raises, since the arm has yet to stop."""
        try:
            return self._explained(error) if error.matches(*IN_MOTION) else error
        except Exception:
            logging.getLogger("eisa").exception("the contacts of %s cannot be given", error.code)
            return error

    def _explained(self, error: Error) -> Error:
        sample = self._telling(error)
        if sample is None or not (touches := self._touches(sample, error)):
            return error
        details = Explanation(contacts=tuple(touches), contacts_at_s=sample.time_s).to_wire(brief=True)
        message = error.message
        known = [str(each) for each in touches[:MOST_WORDED] if each.second]
        if known and error.code in BY_CONTACT and error.code != Code.COLLISION:  # whose message names the pair
            message += f"; in contact: {', '.join(known)}"
        return Error(code=error.code, message=message, details={**error.details, **details})

    def _telling(self, error: Error) -> _Sample | None:
        """The contacts that tell most of this error: those of this tick if a monitor saw it, or else of the peak."""
        peak = self._peak
        if error.code in (Code.COLLISION, Code.TRACKING) or _is_limit(error):
            return self._sample()
        if error.code in BY_CONTACT:
            return peak or self._sample()
        world = self._context.world
        if peak is None or world.time_s - peak.time_s > HALF_LIFE_S:
            return None
        load_kg = world.scene.mass_kg(sorted(peak.own.intersection(world.scene.movable)))
        weight_n = load_kg * norm(world.assembly.model.opt.gravity)
        return peak if peak.force_n > weight_n + PUSH_N else None

    def _sample(self) -> _Sample | None:
        world = self._context.world
        resource = self._context.resource
        if self._feels and resource in world.assembly.limbs:
            force = world.wrench(resource)[0]
            felt = Contact(HAND, "", world.tool(resource).position.tolist(), force.tolist())
            return _Sample(world.time_s, norm(force), frozenset([HAND]), [felt])
        if not (self._senses_contacts and resource):
            return None
        own = self._moving()
        x = y = z = 0.0
        for first, second, _, force_n in world.now.contacts:
            if (first in own) != (second in own):
                sign = 1 if first in own else -1
                x += sign * force_n[0]
                y += sign * force_n[1]
                z += sign * force_n[2]
        return _Sample(world.time_s, math.hypot(x, y, z), own, world.now.contacts)

    def _moving(self) -> frozenset[str]:
        """The arm and what it carries; for a base, the whole robot and all its loads."""
        world = self._context.world
        resource = self._context.resource
        key = resource, [grasp.id for grasp in world.grasps.values()]
        if key != self._own[0]:
            limb = world.assembly.limbs.get(resource)
            loads = (grasp.load for arm, grasp in world.grasps.items() if arm == resource or not limb)
            carried = world.scene.subtrees(name for load in loads if not load.jointed for name in load.grips)
            self._own = key, (limb.bodies if limb else world.assembly.robot_bodies) | carried
        return self._own[1]

    def _touches(self, sample: _Sample, error: Error) -> list[Touch]:
        """The touches that bear on the failure: the pair that it names first, and then the hardest."""
        world = self._context.world
        pair = error.details.get("pair")
        named = set(map(str, pair)) if isinstance(pair, list) else set()
        contacts = [each for each in sample.contacts if not is_footing(world, each)]
        own = sample.own | (world.assembly.robot_bodies & named)
        unnamed = (limb.hand for limb in world.assembly.limbs.values() if limb.hand.isdisjoint(named))
        hands = {body: HAND for hand in unnamed for body in hand & own}
        if _is_limit(error):  # which is on each link, and on the grip too
            own -= world.scene.entities.keys()
            hands = {}
        groups = defaultdict(list)
        for contact in _force_chain(world, contacts, own):
            groups[hands.get(contact.first, contact.first), contact.second].append(contact)
        touches = [_touch(*names, each) for names, each in groups.items()]
        touches.sort(key=lambda each: ({each.first, each.second} != named, -math.hypot(*each.force_n)))
        least_n = max(LEAST_N, LEAST_SHARE * math.hypot(*touches[0].force_n)) if touches else 0
        return [each for each in touches if each.pressing_n >= least_n][:MOST_TOUCHES]


def _is_limit(error: Error) -> bool:
    """Whether the safety monitor read a force past its bound, in this very tick."""
    return error.code == Code.WRENCH and "bound" in error.details


def _force_chain(world: WorldModel, contacts: list[Contact], own: frozenset[str]) -> list[Contact]:
    """The contacts of `own`, then those of what it touches and could move, and so on. The nearer to it is `first`."""
    model = world.assembly.model
    manifest = world.assembly.manifest
    welds = {name: model.body_weldid[body] for name, body in zip(world.assembly.owners, model.geom_bodyid, strict=True)}
    chain: list[Contact] = []
    behind: set[str] = set()
    front = set(own)
    while front:
        behind |= front
        turned = (each if each.first in front else _reversed(each) for each in contacts)
        onward = [each for each in turned if each.first in front and each.second not in behind]
        chain += onward
        moving = {welds[each.second] for each in onward if each.second in manifest.by_id and welds.get(each.second)}
        front = {name for name, weld in welds.items() if weld in moving} - behind
    return chain


def _reversed(contact: Contact) -> Contact:
    return Contact(contact.second, contact.first, contact.position_m, [-part for part in contact.force_n])


def _touch(first: str, second: str, contacts: list[Contact]) -> Touch:
    forces = np.array([each.force_n for each in contacts])
    strengths = np.linalg.norm(forces, axis=1)
    hardest = np.argsort(-strengths, kind="stable")[:MOST_POINTS]
    bearing = hardest[strengths[hardest] >= LEAST_SHARE * strengths.max()]
    points = np.array([contacts[index].position_m for index in bearing])
    return Touch(
        first=first,
        second=second or None,
        force_n=(forces.sum(axis=0).round(3) + 0.0).tolist(),
        pressing_n=round(float(strengths.sum()), 3),
        points_m=(points.round(DECIMALS) + 0.0).tolist(),
    )
