"""Monitors of contact: collisions of an arm or a base, and slip of a load."""

import math

from eisa.executor.context import Monitor
from eisa.executor.control.joint_trajectory import JointTrajectoryController
from eisa.executor.footing import is_footing
from eisa.executor.predicates import relations
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import Grasped
from eisa.planning.collision import CHASSIS_M
from eisa.retarget.action import CanonicalAction

NOTICED_N = 0.2
LEANING_N = 20.0  # on something that was already touched when the action began
FELT_N = 5.0  # at the wrist, beyond what it takes to accelerate the hand
ROLLING_S = 1.0
SLIPPING_TICKS = 3


class CollisionMonitor(Monitor):
    """Fails on any contact of the limb or its load that the action does not call for."""

    def __init__(self, world: WorldModel, resource: str, action: CanonicalAction, touchable: frozenset[str]) -> None:
        limb = world.assembly.limbs[resource]
        envelope = action.safety_envelope
        grasp = world.grasps.get(resource) if envelope.grip_n else None  # what is being let go may fall freely
        self._world = world
        self._envelope = envelope
        self._hand = limb.hand
        self._limb = limb.bodies
        self._load = world.scene.subtrees(grasp.load.grips if grasp and not grasp.load.jointed else ())
        self._own = self._limb | self._load
        self._handled = world.scene.subtrees(grasp.load.grips if grasp else ()) | set(envelope.exempt)
        self._grasp = grasp
        self._touchable = touchable
        self._leaning = {pair: force_n + LEANING_N for pair, force_n in self._forces().items()}

    def check(self) -> None:
        for (mover, obstacle), force_n in self._forces().items():
            dropped = self._grasp and self._grasp.touched_s < self._world.time_s and mover in self._load
            if dropped or obstacle in self._touchable:
                continue
            if (mover, obstacle) not in self._leaning and self._rolling(obstacle):
                self._leaning[mover, obstacle] = LEANING_N
            allowed_n = self._envelope.load_contact_n if mover in self._load else 0
            if force_n > max(NOTICED_N, allowed_n, self._leaning.get((mover, obstacle), 0)):
                cause = f"{mover!r} hit {obstacle!r} with {force_n:.1f} N"
                raise Failure(Code.COLLISION, cause, pair=[mover, obstacle], force_n=force_n)

    def _rolling(self, name: str) -> bool:
        """Something loose that was on the move already has bumped into the robot, not the other way round."""
        world = self._world
        return (
            name in world.scene.movable and world.time_s - ROLLING_S < world.sightings[name].by_itself_s < world.time_s
        )

    def _forces(self) -> dict[tuple[str, str], float]:
        forces: dict[tuple[str, str], list[list[float]]] = {}
        own = self._own
        hand = self._hand
        handled = self._handled
        for first, second, _, force in self._world.now.contacts:
            if (first in handled and second in hand) or (first not in own and second not in own):
                continue
            if second in hand or first not in own:
                first, second, force = second, first, [-part for part in force]
            within = second in hand or second in handled if first in hand else {first, second} <= self._load
            if not within:
                forces.setdefault((first, second), []).append(list(force))
        # A tool in a slot presses both ways at once, which is its work and no blow, so for a load the net force counts.
        return {
            pair: math.hypot(*map(sum, zip(*each, strict=True)))
            if pair[0] in self._load
            else sum(math.hypot(*one) for one in each)
            for pair, each in forces.items()
        }


class WristMonitor(Monitor):
    """Fails on a force at the wrist that the action does not call for. It cannot tell what was hit."""

    def __init__(self, world: WorldModel, resource: str, action: CanonicalAction, touchable: frozenset[str]) -> None:
        self._world = world
        self._resource = resource
        envelope = action.safety_envelope
        model = world.assembly.model
        grasp = world.grasps.get(resource)
        load_kg = sum(world.scene.entities[name].mass_kg for name in grasp.load.grips) if grasp else 0
        self._mass_kg = load_kg + model.body_subtreemass[model.site_bodyid[world.assembly.limbs[resource].site]]
        called_for_n = max(envelope.load_contact_n, action.force_budget or 0)
        if envelope.exempt or touchable:
            called_for_n += LEANING_N + (envelope.grip_n or 0 if action.tactile_target else 0)
        self._most_n = FELT_N + called_for_n + norm(world.wrench(resource)[0])

    def check(self) -> None:
        world = self._world
        track = [pose.position for pose in self._world.tracks[self._resource]][-4:]
        bends_m = [norm(a - 2 * b + c) for a, b, c in zip(track, track[1:], track[2:], strict=False)]
        inertia_n = self._mass_kg * max(bends_m, default=0) / world.info.period_s**2
        if (force_n := norm(world.wrench(self._resource)[0]) - inertia_n) > self._most_n:
            raise Failure(Code.COLLISION, f"the hand hit something: its wrist felt {force_n:.1f} N", force_n=force_n)


class BumpMonitor(Monitor):
    """Fails on any contact of these parts of a mobile robot, but for that of its wheels or feet with the ground."""

    def __init__(self, world: WorldModel, parts: frozenset[str], touchable: frozenset[str]) -> None:
        self._world = world
        self._parts = parts
        self._touchable = touchable

    def check(self) -> None:
        for contact in self._world.contacts(self._parts):
            mover, obstacle, _, force = contact
            under = is_footing(self._world, contact)
            if not under and (force_n := math.hypot(*force)) > NOTICED_N and obstacle not in self._touchable:
                cause = f"{mover!r} hit {obstacle!r} with {force_n:.1f} N"
                raise Failure(Code.COLLISION, cause, pair=[mover, obstacle], force_n=force_n)


class AssistMonitor(Monitor):
    """Fails if a base that rolls along with its arm bumps into something, or leaves its path."""

    def __init__(
        self, world: WorldModel, resource: str, controller: JointTrajectoryController, touchable: frozenset[str]
    ) -> None:
        self._world = world
        self._controller = controller
        self._bumps = BumpMonitor(world, world.assembly.robot_bodies - world.assembly.limbs[resource].bodies, touchable)

    def check(self) -> None:
        if wanted := self._controller.base_pose():
            self._bumps.check()
            if (off_m := wanted.distance_to(self._world.base)) > CHASSIS_M:
                cause = f"the base is {off_m:.3f} m off its path, over {CHASSIS_M}; its wheels slip, or it is held back"
                raise Failure(Code.TRACKING, cause, value=off_m, bound=CHASSIS_M, unit="m")


class SlipMonitor(Monitor):
    """Fails once the load has not been properly held for a few ticks in a row."""

    def __init__(self, world: WorldModel, resource: str, entity: str) -> None:
        self._world = world
        self._resource = resource
        self._entity = entity
        self._ticks = 0
        self._bounds = [Grasped.model_fields[key].default for key in ("max_slip", "max_twist")]

    def check(self) -> None:
        held = (self._world, self._entity, self._resource)
        slip_m, twist_rad = self._bounds
        grip = relations.Grip.of(*held)
        firm = grip.force_n >= grip.needed_n and (grip.slip_m or 0) <= slip_m and (grip.twist_rad or 0) <= twist_rad
        wordless = firm and not self._world.infers_touch  # to word the measurements takes longer than to find them
        unmet = [] if wordless else [each for each in relations.grasped(*held, slip_m, twist_rad) if not each.met]
        self._ticks = self._ticks + 1 if unmet else 0
        if self._ticks >= SLIPPING_TICKS:
            cause = f"{self._entity!r} slipped in the hand: " + ", ".join(map(str, unmet))
            values = {each.name: each.value for each in unmet}
            units = {each.name: each.unit for each in unmet}
            raise Failure(Code.SLIP, cause, entity=self._entity, **values, units=units)
