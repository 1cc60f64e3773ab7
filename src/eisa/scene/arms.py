"""Finds the robot arms in a scene from its kinematic tree and its actuators, without compiling it."""

from collections.abc import Iterator

import mujoco

from eisa.scene.body_tree import subtree

LEAST_ARM_JOINTS = 4  # driven, and in series. Furniture with a motor has one or two.
JOINT_TRANSMISSIONS = (int(mujoco.mjtTrn.mjTRN_JOINT), int(mujoco.mjtTrn.mjTRN_JOINTINPARENT))
BODY_TIES = (int(mujoco.mjtEq.mjEQ_WELD), int(mujoco.mjtEq.mjEQ_CONNECT))


def find_arms(spec: mujoco.MjSpec) -> dict[str, int]:
    """The topmost jointed body of each arm, with the number of driven joints in series from there down.

    A joint is driven if an actuator moves it, or if a mocap body steers a link below it.
    """
    if not spec.actuators and not spec.equalities:
        return {}
    actuated = {joint for actuator in spec.actuators for joint in joints_of(spec, actuator)}
    steered = set(mocap_ties(spec).values())

    def in_series(body: mujoco.MjsBody) -> int:
        is_steered = bool(steered) and not steered.isdisjoint(part.name for part in subtree(body))
        own = sum(is_steered or joint.name in actuated for joint in body.joints)
        return own + max(map(in_series, body.bodies), default=0)

    counts = {body.name: in_series(body) for body in first_jointed(spec.worldbody)}
    return {name: count for name, count in counts.items() if count >= LEAST_ARM_JOINTS}


def first_jointed(body: mujoco.MjsBody) -> Iterator[mujoco.MjsBody]:
    """The bodies, from this one down, that have a joint and none above them."""
    if body.joints:
        yield body
        return
    for child in body.bodies:
        yield from first_jointed(child)


def joints_of(spec: mujoco.MjSpec, actuator: mujoco.MjsActuator) -> list[str]:
    """The joints that an actuator moves, directly or by a fixed tendon."""
    if int(actuator.trntype) in JOINT_TRANSMISSIONS:
        return [actuator.target]
    tendon = spec.tendon(actuator.target) if int(actuator.trntype) == int(mujoco.mjtTrn.mjTRN_TENDON) else None
    return tendon_joints(tendon) if tendon else []


def tendon_joints(tendon: mujoco.MjsTendon) -> list[str]:
    """The names of the joints that a fixed tendon couples."""
    targets = (tendon.path[index].target for index in range(len(tendon.path)))
    return [target.name for target in targets if isinstance(target, mujoco.MjsJoint)]


def mocap_ties(spec: mujoco.MjSpec) -> dict[str, str]:
    """Each mocap body that an equality ties to another body, with that body."""

    def body_of(equality: mujoco.MjsEquality, name: str) -> str:
        site = spec.site(name) if int(equality.objtype) == int(mujoco.mjtObj.mjOBJ_SITE) else None
        return site.parent.name if site else name

    mocaps = {body.name for body in spec.worldbody.bodies if body.mocap and body.name}
    ties: dict[str, str] = {}
    for equality in spec.equalities:
        if int(equality.type) in BODY_TIES:
            first = body_of(equality, equality.name1)
            second = body_of(equality, equality.name2)
            ties |= {first: second} if first in mocaps else {second: first} if second in mocaps else {}
    return ties
