"""Reads the value of each constraint of a safety envelope from the latest observation."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from eisa.executor.context import ExecutionContext
from eisa.executor.control.pair import PairController
from eisa.executor.footing import is_footing
from eisa.executor.motion_plan import hold_of
from eisa.executor.predicates.relations import squeeze_n
from eisa.executor.safety.path_constraints import path_constraints_of, tilt_bound, workspace_of
from eisa.executor.world_model import WorldModel, net_force
from eisa.geometry.frames import Frames
from eisa.geometry.transform import Transform, norm, turn_between
from eisa.hardware.protocol import Contact
from eisa.isa.errors import Code
from eisa.isa.references import BOTH_HANDS
from eisa.isa.safety import Stability, WrenchLimit
from eisa.planning.constraints import turned_rad
from eisa.planning.group import GroupState
from eisa.planning.state import SceneState
from eisa.retarget.bounds import handling_of

JITTER_M = 0.0001
JITTER_RAD = 0.001  # of a measured tool pose, as when the jaws meet an object
STRIDE = 2  # ticks between the poses that give acceleration and jerk
SETTLING_S = 0.3
CATCHING_S = 1.5
WARN_SHARE = 0.2
INTERNAL_FORCE_N = 30.0


@dataclass(slots=True)
class Reading:
    """A constraint's value, give or take `noise`, and its bound: a lower one if `least`, and else an upper one."""

    name: str
    value: float
    bound: float
    unit: str
    code: str
    noise: float = 0.0
    least: bool = False
    warn_at: float | None = None

    @property
    def margin(self) -> float:
        """The spare share: 1 is unused, 0 at the bound, and below that broken."""
        if self.least:
            return (self.value - self.bound) / max(self.value, self.bound, 0.1 * (self.unit == "m"), 1e-9)
        return 1 - self.value / max(self.bound, self.value / 1000)

    def past(self, mark: float) -> bool:
        """Whether the value is beyond this mark by more than the noise."""
        return self.value < mark - self.noise if self.least else self.value > mark + self.noise


def readers(context: ExecutionContext, mover: str) -> Iterator[Callable[[ExecutionContext], Iterator[Reading]]]:
    """A reader for each constraint that the envelope bounds, for an arm that goes with the `mover`."""
    safety = context.instruction.safety
    workspace = workspace_of(context.instruction)
    yield kinematic if context.resource else human_distance
    if context.resource and tilt_bound(context.instruction)[0] < math.pi:
        yield tilt
    if context.resource and len(context.world.assembly.limbs) > 1:
        yield internal_forces
    if workspace.permitted or workspace.prohibited or safety.collision_policy:
        yield partial(spatial, mover)
    if safety.stability:
        yield partial(grasp, safety.stability)
    yield from (WrenchReader(limit, mover) for limit in safety.wrench_limits)


@lru_cache(maxsize=16)
def _turn(start: Transform, end: Transform) -> tuple[float, float, float]:
    """`turn_between`, cached since each is asked for again a stride later."""
    return turn_between(start.rotation, end.rotation)


def kinematic(context: ExecutionContext) -> Iterator[Reading]:
    """Reads the tool's motion. The steps that catch a shove outrank the robot's own limits, but no tighter one."""
    readings = _motion(context)
    if context.world.time_s - context.station.shoved_s > CATCHING_S:
        return readings
    own = context.world.assembly.robot.embodiment.limits
    return (reading for reading in readings if reading.bound < getattr(own, f"max_{reading.name}"))


def _motion(context: ExecutionContext) -> Iterator[Reading]:
    """The tool's speed, acceleration and jerk, by finite differences of its measured poses."""
    track = context.world.tracks[context.resource]
    period_s = context.world.info.period_s
    limits: Any = context.instruction.safety.kinematic_limits  # admission has filled in each from the robot's own
    if len(track) <= 3 * STRIDE:
        return
    stride_s = STRIDE * period_s
    now = track[-1]
    a = track[-1 - STRIDE]
    b = track[-1 - 2 * STRIDE]
    c = track[-1 - 3 * STRIDE]
    code = Code.KINEMATIC_LIMIT
    turn_rad = math.hypot(*(turn := _turn(a, now)))
    yield Reading("speed", now.distance_to(track[-2]) / period_s, limits.max_speed, "m/s", code, JITTER_M / period_s)
    yield Reading("angular_speed", turn_rad / stride_s, limits.max_angular_speed, "rad/s", code, JITTER_RAD / stride_s)
    # A protective stop outranks the limits on comfort.
    braked_hard = context.world.time_s - context.station.protective_s < 4 * stride_s
    settles = context.active_s < SETTLING_S and not context.took_over  # from an instruction with limits of its own
    if braked_hard or settles:
        return
    axes = list(zip(now.position.tolist(), a.position.tolist(), b.position.tolist(), c.position.tolist(), strict=True))
    bend_m = math.hypot(*[p - 2 * q + r for p, q, r, _ in axes])
    kink_m = math.hypot(*[p - 3 * (q - r) - s for p, q, r, s in axes])
    swerve_rad = math.dist(turn, _turn(b, a))
    square = stride_s**2
    cube = stride_s**3
    yield Reading("acceleration", bend_m / square, limits.max_acceleration, "m/s2", code, 4 * JITTER_M / square)
    most = limits.max_angular_acceleration
    yield Reading("angular_acceleration", swerve_rad / square, most, "rad/s2", code, 4 * JITTER_RAD / square)
    yield Reading("jerk", kink_m / cube, limits.max_jerk, "m/s3", code, 8 * JITTER_M / cube)


def spatial(mover: str, context: ExecutionContext) -> Iterator[Reading]:
    """Reads the distances to regions and prohibited entities. `mover` is the arm, or the base that carries it."""
    world = context.world
    resource = context.resource
    workspace = workspace_of(context.instruction)
    state = _swayed(world)
    soft_m = workspace.min_soft_boundary
    frames = Frames(world.poses, world.base)
    movers = moving_parts(context, mover)
    if workspace.permitted:
        within_m = min(-frames.zone(region).outside_m(world.tool(resource).position) for region in workspace.permitted)
        yield Reading("permitted_region", float(within_m), 0, "m", Code.WORKSPACE, least=True, warn_at=soft_m)
    if workspace.prohibited:
        apart_m = world.scene.zone_distance_m(state, movers, map(frames.zone, workspace.prohibited))
        yield Reading("prohibited_region", apart_m, 0, "m", Code.WORKSPACE, least=True, warn_at=soft_m)
    if context.instruction.safety.collision_policy:
        if not context.constraints:
            context.constraints = path_constraints_of(context.instruction, world.scene, state, resource)
        if clearances_m := context.constraints.clearances_m:
            least_m = max(*clearances_m.values(), 1e-6)
            apart_m = world.scene.distance_m(state, movers, clearances_m, least_m + 0.3)
            warn_m = least_m * (1 + WARN_SHARE)
            yield Reading("clearance", apart_m, least_m, "m", Code.CLEARANCE, least=True, warn_at=warn_m)


def _swayed(world: WorldModel) -> SceneState:
    """The scene state, in which a robot that is stepping is where its trunk has swayed to."""
    state = world.state()
    if not (world.now.stance and world.now.stance.stepping):
        return state
    return replace(state, base=world.mount, torso=world.assembly.torso.upright if world.assembly.torso else state.torso)


def tilt(context: ExecutionContext) -> Iterator[Reading]:
    """Reads how far the held object has tilted or turned."""
    most_rad, steady = tilt_bound(context.instruction)
    if grasp := context.world.grasps.get(context.resource):
        angle_rad = turned_rad(grasp.load, context.world.poses[grasp.load.entity].rotation, steady)
        yield Reading("turn of the load" if steady else "tilt of the load", angle_rad, most_rad, "rad", Code.STABILITY)


def grasp(stability: Stability, context: ExecutionContext) -> Iterator[Reading]:
    """Reads the payload margin, and the grasp margin in free carry: a load that is on a support needs no grip."""
    world = context.world
    resource = context.resource
    if resource not in world.grasps:
        return
    group = GroupState(world.scene, world.state(), resource)
    assert group.load
    hold = hold_of(group, group.load)
    if stability.min_payload_margin:
        spare_kg = group.limb.manipulator.arm.payload_kg - hold.mass_kg
        yield Reading("payload_margin", spare_kg, stability.min_payload_margin, "kg", Code.STABILITY, least=True)
    hands = frozenset[str]().union(*(limb.hand for limb in world.assembly.limbs.values()))
    if stability.min_grasp_margin and all(each.second in hands for each in world.contacts(group.carried)):
        margin = squeeze_n(world, hold.entity, resource) / hold.needed_n()
        yield Reading("grasp_margin", margin, stability.min_grasp_margin, "", Code.STABILITY, least=True)


def internal_forces(context: ExecutionContext) -> Iterator[Reading]:
    """Reads how hard two hands that touch one held object work against each other, and squeeze it together."""
    world = context.world
    limbs = context.world.assembly.limbs
    pair = context.station.controllers.get(BOTH_HANDS)
    if isinstance(pair, PairController) and not pair.squeeze.slack:
        bound_n = min(pair.squeeze.bound_n, handling_of(context.instruction).max_contact_force or math.inf)
        if math.isfinite(pair.squeeze.bound_n):
            yield Reading("squeeze between the hands", abs(pair.squeeze.force_n), bound_n, "N", Code.WRENCH)
        return
    for name in {grasp.load.entity for grasp in world.grasps.values()}:
        contacts = list(world.contacts(world.scene.subtree(name)))
        by_hand = {key: [c for c in contacts if c.second in limb.hand] for key, limb in limbs.items()}
        hands = [key for key, own in by_hand.items() if own]
        if len(hands) > 1 and context.resource in hands:
            pull_n = min(norm(net_force(by_hand[key])) for key in hands)
            yield Reading("pull between the hands", pull_n, INTERNAL_FORCE_N, "N", Code.WRENCH)
            if most_n := handling_of(context.instruction).max_contact_force:
                grip_n = sum(squeeze_n(world, name, key) for key in hands)
                yield Reading("grip of both hands", grip_n, most_n, "N", Code.WRENCH)


class WrenchReader:
    """Reads a wrench limit: the highest force of any one link or the load, torque, and impulse since contact began."""

    def __init__(self, limit: WrenchLimit, mover: str) -> None:
        self._limit = limit
        self._mover = limit.resource or mover
        self._impulses = defaultdict[str, float](float)

    def __call__(self, context: ExecutionContext) -> Iterator[Reading]:
        limit = self._limit
        world = context.world
        by_object = self._contacts(context)
        arm = limit.resource or context.resource
        held = world.scene.subtrees(world.grasps[arm].load.grips if arm in world.grasps else ())
        force_n = torque = 0.0
        for name, contacts in by_object.items():
            parts = {contact.first for contact in contacts}
            force_n = max(force_n, *(norm(net_force([c for c in contacts if c.first == part])) for part in parts))
            center = world.scene.center(name, world.poses)
            torque = max(torque, norm(sum((np.cross(c.position_m - center, c.force_n) for c in contacts), np.zeros(3))))
        impacts = {name: contacts for name, contacts in by_object.items() if name not in held}
        period_s = world.info.period_s
        totals = {name: self._impulses[name] + norm(net_force(own)) * period_s for name, own in impacts.items()}
        self._impulses = defaultdict(float, totals)
        readings = [
            ("force", force_n, limit.max_force, "N"),
            ("torque", torque, limit.max_torque, "N*m"),
            ("impulse", max(totals.values(), default=0), limit.max_impulse, "N*s"),
        ]
        on = f" on {limit.object.id}" if limit.object else ""
        for name, value, bound, unit in readings:
            if bound:
                yield Reading(name + on, value, bound, unit, Code.WRENCH, warn_at=bound * (1 - WARN_SHARE / 2))

    def _contacts(self, context: ExecutionContext) -> dict[str, list[Contact]]:
        limit = self._limit
        world = context.world
        found = defaultdict(list)
        own = world.assembly.limbs.get(limit.resource or context.resource)
        limb = own.bodies if own else frozenset[str]()
        movers = moving_parts(context, self._mover)
        zone = limit.contact_region and Frames(world.poses, world.base).zone(limit.contact_region)
        targets = world.scene.subtree(limit.object.id) if limit.object else world.scene.entities
        others = (contact for contact in world.contacts(movers | limb) if contact.first not in limb)
        for contact in (*world.contacts(limb), *others):
            if is_footing(world, contact):
                continue
            if contact.second in targets and (not zone or zone.outside_m(np.array(contact.position_m)) <= 0):
                found[contact.second].append(contact)
        return found


def moving_parts(context: ExecutionContext, resource: str) -> frozenset[str]:
    """The bodies and loads that a resource moves. A base moves the whole robot, and so does an arm with help."""
    world = context.world
    controller = context.station.controllers[resource]
    limb = None if controller.assisted or controller.moves_torso else world.assembly.limbs.get(resource)
    held = (name for key, grasp in world.grasps.items() if key == resource or not limb for name in grasp.load.grips)
    return (limb.roving if limb else world.assembly.robot_bodies) | world.scene.subtrees(held)


def silence(context: ExecutionContext) -> Iterator[Reading]:
    """Reads the time since the client was last heard from."""
    timeouts = context.instruction.safety.timeout
    if timeouts and (most_s := timeouts.max_silence):
        silent_s = context.world.time_s - context.station.heard_s
        yield Reading("silence", silent_s, most_s, "s", Code.WATCHDOG, warn_at=most_s * (1 - WARN_SHARE))


def human_distance(context: ExecutionContext) -> Iterator[Reading]:
    """Reads an idle arm's distance to people, which matters only if it calls for an emergency stop."""
    human = context.instruction.safety.human_safety
    if human and human.min_distance and context.instruction.safety.stop_mode == "emergency":
        distance_m = min(person_distance_m(context, human.min_distance + 1), human.min_distance + 1)
        yield Reading("human_distance", distance_m, human.min_distance, "m", Code.HUMAN_DISTANCE, least=True)


def person_distance_m(context: ExecutionContext, most_m: float) -> float:
    """The distance to the nearest person or human zone, or infinity if there are none."""
    world = context.world
    human = context.instruction.safety.human_safety
    people = world.scene.people
    if not human or not (people or human.zones):
        return math.inf
    state = world.state()
    movers = moving_parts(context, context.resource)
    zones = map(Frames(world.poses, world.base).zone, human.zones)
    to_zone_m = world.scene.zone_distance_m(state, movers, zones) if human.zones else math.inf
    return min(to_zone_m, world.scene.distance_m(state, movers, people, most_m))
