"""The physical evidence that one entity is on, in or held by another: forces, contacts and rest."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from eisa.executor.predicates import contact_estimation
from eisa.executor.predicates.contact_estimation import FAR_M, SupportEstimate
from eisa.executor.predicates.measurement import UnknownError, all_met, at_least, at_most, of_each
from eisa.executor.world_model import WorldModel, net_force
from eisa.geometry.convex import SUNK_M, WALLED
from eisa.geometry.footprint import Footprint
from eisa.geometry.mouth import COVERED, SEATED_M
from eisa.geometry.support import Body, containment, drop_m, is_over_floor, support_margin_m
from eisa.geometry.transform import Array, norm
from eisa.hardware.protocol import Contact
from eisa.isa.events import Measurement
from eisa.isa.references import BOTH_HANDS
from eisa.planning.state import SharedGrasp
from eisa.retarget.grip_force import GRAVITY
from eisa.scene.entities import ROBOT_PREFIX

REST_M_S = 0.01
DRIFT_M = 0.007  # in the next second, if it goes on gathering speed as it does
BORNE = 0.6  # of its weight
ACCELERATION_TICKS = 5
CAUGHT_M = 0.11  # above the floor, unless the predicate says


class Sway(NamedTuple):
    """How far a thing that is at rest may yet move to and fro, within how long."""

    most_m: float
    over_s: float


CHATTER = Sway(0.0005, 0.5)
SWING = Sway(0.002, 1.5)  # of what hangs. That is over a period, and a hook takes minutes to damp it.


def sensed_contacts(world: WorldModel) -> Sequence[Contact]:
    """All contacts of the latest observation. Raises `UnknownError` if the robot senses none."""
    if "contact" not in world.info.senses:
        raise UnknownError("this robot senses no contacts")
    return world.now.contacts


def touches(world: WorldModel, names: frozenset[str]) -> list[Contact]:
    """The sensed contacts of these bodies with others."""
    return list(world.contacts(names)) if sensed_contacts(world) else []


def twist(world: WorldModel, entity: str, ago: int = 0) -> tuple[Array, Array]:
    """An entity's linear and angular velocity, this many ticks ago. Raises `UnknownError` if it was not seen."""
    if (seen := world.twist(entity, ago)) is None:
        raise UnknownError(f"the motion of {entity!r} has not been seen")
    return seen


def at_rest(world: WorldModel, entity: str, sway: Sway = CHATTER) -> list[Measurement]:
    """Measures whether an entity is slow and not gathering speed, or else only sways in place."""
    velocity, spin = twist(world, entity)
    radius_m = world.scene.solid(entity).radius_about(np.array(world.scene.entities[entity].center_of_mass_m))
    earlier = world.twist(entity, ACCELERATION_TICKS)
    gain = max(0, norm(velocity) - norm(earlier[0])) / (ACCELERATION_TICKS * world.info.period_s) if earlier else 0
    measurements = [
        at_most("speed of its fastest point", norm(velocity) + norm(spin) * radius_m, REST_M_S, "m/s"),
        at_most("drift to expect in 1 s", norm(velocity) + gain / 2, DRIFT_M, "m"),
    ]
    if all_met(measurements) or world.tracker or not (chatter := _chatter(world, entity, sway)).met:
        return measurements
    return [chatter]


def _chatter(world: WorldModel, entity: str, sway: Sway = CHATTER) -> Measurement:
    """Measures net movement, since a light object on several contacts may tremble for ever and go nowhere."""
    now = world.poses[entity]
    window = world.memory.window(world.moment, sway.over_s)
    radius_m = world.scene.solid(entity).radius_m
    poses = (moment.poses.get(entity, now) for moment in window)
    reach_m = max((pose.distance_to(now) + pose.angle_to(now) * radius_m for pose in poses), default=1.0)
    return at_most(f"movement in the last {sway.over_s:g} s", reach_m, sway.most_m, "m")


def let_go(world: WorldModel, entity: str) -> list[Measurement]:
    """Measures whether the robot no longer touches the entity."""
    if world.infers_touch:
        return contact_estimation.let_go(world, entity)
    count = sum(contact.second.startswith(ROBOT_PREFIX) for contact in touches(world, world.scene.subtree(entity)))
    return [at_most("contacts with the robot", count, 0)]


def _weight_n(world: WorldModel, entity: str) -> float:
    return GRAVITY * max(world.scene.entities[entity].mass_kg, 1e-9)


def _borne(world: WorldModel, entity: str, contacts: list[Contact], by: str) -> Measurement:
    """Measures the share of its weight that these contacts bear. One must be below its center of mass."""
    height_m = world.scene.center(entity, world.poses)[2]
    below = any(contact.position_m[2] < height_m for contact in contacts)
    share = at_least(
        f"share of its weight borne by {by}", below * net_force(contacts)[2] / _weight_n(world, entity), BORNE
    )
    if share.met or share.value < BORNE / 2 or len(contacts) < len(touches(world, world.scene.subtree(entity))):
        return share
    # The force on what chatters comes and goes. But if it stays put and touches nothing else, these bear it.
    return chatter if (chatter := _chatter(world, entity)).met else share


def _seen_borne(world: WorldModel, entity: str, estimate: SupportEstimate, by: str) -> list[Measurement]:
    """Measures the gap down to the support and, if a hand holds the entity, the weight that is off the wrist."""
    if not (resource := world.holder(entity)):
        return [estimate.gap(by)]
    share = float(world.wrench(resource)[0][2]) / _weight_n(world, entity)
    return [estimate.gap(by), at_least("share of its weight off the wrist", share, BORNE)]


def supported_by(world: WorldModel, entity: str, support: str) -> list[Measurement]:
    """Measures whether the support bears the entity's weight from below."""
    supports = world.scene.subtree(support)
    if world.infers_touch:
        estimate = SupportEstimate(world, entity, supports)
        over = [] if world.holder(entity) else [at_least("support margin", estimate.margin_m(), 0, "m")]
        return _seen_borne(world, entity, estimate, support) + over
    contacts = [contact for contact in touches(world, world.scene.subtree(entity)) if contact.second in supports]
    return [_borne(world, entity, contacts, support)]


def supported_within(world: WorldModel, entity: str, container: str) -> list[Measurement]:
    """Measures whether the container or its contents bear the entity, within the container's walls."""
    scene = world.scene
    by = f"{container} or its contents"

    def bears(name: str) -> bool:
        if name in scene.subtree(container):
            return True
        return name in scene.movable and is_over_floor(scene.center(name, world.poses), _body(world, container))

    if world.infers_touch:
        estimate = SupportEstimate(world, entity, filter(bears, world.poses))
        return _seen_borne(world, entity, estimate, by) + _walled(world, entity, container)
    contacts = [contact for contact in touches(world, scene.subtree(entity)) if bears(contact.second)]
    return [_borne(world, entity, contacts, by), *_walled(world, entity, container)]


def caught_by(world: WorldModel, entity: str, container: str, most_m: float = CAUGHT_M) -> list[Measurement]:
    """Measures whether the entity is within the container's walls, and low enough to be released."""
    scene = world.scene
    poses = world.poses
    below = {container, *scene.supported_objects(container, poses)} - {entity, *scene.supported_objects(entity, poses)}
    fall_m = min(max(drop_m(_body(world, entity), (_body(world, name) for name in below)), 0), FAR_M)
    return [at_most("height above the floor", fall_m, most_m, "m"), *_walled(world, entity, container)]


def hooked_on(world: WorldModel, entity: str, support: str) -> list[Measurement]:
    """Measures whether the support bears the entity from above its center of mass."""
    members = world.scene.subtree(entity)
    supports = world.scene.subtree(support)
    height_m = world.scene.center_of(members, world.poses)[2]
    above = [each for each in touches(world, members) if each.second in supports and each.position_m[2] > height_m]
    share = net_force(above)[2] / (GRAVITY * max(world.scene.mass_kg(members), 1e-9))
    return [at_least(f"share of its weight borne from above by {support}", share, BORNE)]


def hanging_from(world: WorldModel, entity: str, support: str) -> list[Measurement]:
    """Measures whether the entity is hooked on the support, touches nothing else, and has stopped swinging."""
    members = world.scene.subtree(entity)
    supports = world.scene.subtree(support)
    others = sum(each.second not in supports for each in touches(world, members))
    rests = (at_rest(world, name, SWING) for name in sorted(members))
    swinging = max(rests, key=lambda measurements: (not all_met(measurements), measurements[0].value))
    return [*hooked_on(world, entity, support), at_most("contacts with anything else", others, 0), *swinging]


def _body(world: WorldModel, entity: str) -> Body:
    return world.scene.body(entity, world.poses[entity])


def _lowest_m(body: Body) -> float:
    return float(body.low[2]) if body.shape.parts else FAR_M


def _walled(world: WorldModel, entity: str, container: str) -> list[Measurement]:
    body = _body(world, entity)
    walls = _body(world, container)
    rim_m = walls.high[2] if walls.shape.parts else -FAR_M
    return [
        at_least("depth below the rim", rim_m - _lowest_m(body), SUNK_M, "m"),
        at_least("share of sides walled in, over the floor", containment(body, walls), WALLED),
    ]


def within(world: WorldModel, entity: str, region_id: str) -> list[Measurement]:
    """Measures whether its center of mass is over the region's outline, and its underside at the region's level."""
    region = world.assembly.manifest.region_by_id[region_id]
    if region.owner not in world.poses:
        raise UnknownError(f"{region.owner!r}, which has the region {region_id!r}, has not been seen")
    footprint = Footprint.of(region, world.poses[region.owner])
    body = _body(world, entity)
    return [
        at_most(f"distance outside {region_id}", float(footprint.outside_m(body.center_of_mass)), 0, "m"),
        at_most(f"distance off the level of {region_id}", float(footprint.off_level_m(_lowest_m(body))), 0, "m"),
    ]


def on(world: WorldModel, entity: str, support: str) -> list[Measurement]:
    """Measures whether the entity is supported, released and at rest."""
    return supported_by(world, entity, support) + let_go(world, entity) + at_rest(world, entity)


def inside(world: WorldModel, entity: str, container: str) -> list[Measurement]:
    """Measures whether the entity is supported within the container, released and at rest."""
    return supported_within(world, entity, container) + let_go(world, entity) + at_rest(world, entity)


def covering(world: WorldModel, entity: str, container: str) -> list[Measurement]:
    """Measures whether the entity is on the container, over all of its mouth, and seated on the rim."""
    mouth = _body(world, container).mouth
    cover = _body(world, entity).solid
    return [
        at_least(f"share of the mouth of {container} closed", mouth.covered_share(cover) if mouth else 0, COVERED),
        at_most("gap at the rim", mouth.edge_gap_m(cover) if mouth else 0, SEATED_M, "m"),
        *on(world, entity, container),
    ]


RESTING: dict[str, Callable[[WorldModel, str, str], list[Measurement]]] = {
    each.__name__: each
    for each in (on, inside, covering, supported_by, supported_within, caught_by, hooked_on, hanging_from)
}


def _shared(world: WorldModel, entity: str, resource: str) -> SharedGrasp | None:
    """This hand's part in a two-handed hold of the entity, which it has or is about to have."""
    grasp = contact_estimation.grasp_of(world, entity, resource)
    return grasp.shared if grasp else None


def _pressing_n(world: WorldModel, entity: str, resource: str, shared: SharedGrasp) -> float:
    """The force with which a whole hand presses the entity toward the other."""
    inward = world.poses[entity].rotation @ shared.inward
    if world.infers_touch:
        return float(-world.hand_wrench(resource).force_n @ inward)
    hand = world.assembly.limbs[resource].hand
    return float(net_force([c for c in touches(world, world.scene.subtree(entity)) if c.second in hand]) @ inward)


def squeeze_n(world: WorldModel, entity: str, resource: str) -> float:
    """The lesser of the forces with which the two jaws press on the entity, or that of a hand that only presses."""
    if (shared := _shared(world, entity, resource)) and shared.patch_m:
        return _pressing_n(world, entity, resource, shared)
    if world.infers_touch:
        return contact_estimation.squeeze_n(world, entity, resource)
    hand = world.assembly.limbs[resource].hand
    (x, y, z) = world.tool(resource).rotation[:, 1].tolist()
    members = world.scene.subtree(entity)
    one_way = 0.0
    other_way = 0.0
    for first, second, _, (a, b, c) in sensed_contacts(world):
        if sign := (second in hand and first in members) - (first in hand and second in members):
            if (push := sign * (x * a + y * b + z * c)) > 0:
                one_way += push
            else:
                other_way -= push
    return min(one_way, other_way)


class Grip(NamedTuple):
    """A grasp's force, and its slip and twist since the hand closed, which are None if it has not."""

    force_n: float
    needed_n: float
    slip_m: float | None
    twist_rad: float | None

    @classmethod
    def of(cls, world: WorldModel, entity: str, resource: str) -> Self:
        """Measures one hand's grip on an entity."""
        info = world.scene.entities[entity]
        gripper = world.assembly.limbs[resource].manipulator.gripper
        weight_n = world.scene.mass_kg([entity]) * GRAVITY if info.mobility == "movable" else 0
        if shared := _shared(world, entity, resource):
            weight_n *= shared.share * (2 if shared.patch_m else 1)  # which has one face to rub on, and not two
        needed_n = max(weight_n / (2 * max(1e-6, min(info.friction, gripper.pad_friction))), gripper.tolerances.felt_n)
        if not (grasp := world.grasps.get(resource)) or grasp.load.entity != entity:
            return cls(squeeze_n(world, entity, resource), needed_n, None, None)
        contact = grasp.load.grasp.contact
        now = world.poses[entity]
        planned = world.tool(resource) @ grasp.load.grip
        slip_m = norm(now.apply(contact) - planned.apply(contact))
        return cls(squeeze_n(world, entity, resource), needed_n, slip_m, now.angle_to(planned))


def grasped(
    world: WorldModel, entity: str, resource: str, max_slip_m: float, max_twist_rad: float
) -> list[Measurement]:
    """Measures whether the jaws press hard enough to bear the entity, and it has not slipped or twisted too far.

    What two hands share is held only if both do so.
    """
    hands = world.assembly.robot.members(BOTH_HANDS if _shared(world, entity, resource) else resource)
    return of_each(hands, lambda hand: _grasped_by(world, entity, hand, max_slip_m, max_twist_rad))


def _grasped_by(
    world: WorldModel, entity: str, resource: str, max_slip_m: float, max_twist_rad: float
) -> list[Measurement]:
    grip = Grip.of(world, entity, resource)
    presses = (shared := _shared(world, entity, resource)) and shared.patch_m
    measurements = [at_least("pressing force" if presses else "force at each jaw", grip.force_n, grip.needed_n, "N")]
    if world.infers_touch and not presses:
        measurements += contact_estimation.gap(world, entity, resource)
    if grip.slip_m is not None and grip.twist_rad is not None:
        measurements.append(at_most("slip", grip.slip_m, max_slip_m, "m"))
        measurements.append(at_most("twist", grip.twist_rad, max_twist_rad, "rad"))
    return measurements


def stability_margin_m(world: WorldModel, entity: str) -> float:
    """How far its center of mass is inside the outline of the points that bear it."""
    if world.infers_touch:
        return SupportEstimate(world, entity, world.poses).margin_m()
    bearing = [contact.position_m for contact in touches(world, world.scene.subtree(entity)) if contact.force_n[2] >= 0]
    return support_margin_m(np.reshape(bearing, (-1, 3)), world.scene.center(entity, world.poses))
