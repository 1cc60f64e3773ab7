"""Whether a joint's friction holds it against its spring and its weight, as the scene declares them.

A part's stillness does not prove that it will stay: the robot may be leaning on it, or its closer may be very slow.
"""

from collections.abc import Iterator

import mujoco
import numpy as np

from eisa.executor.predicates.measurement import at_most
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import cross
from eisa.isa.articulation import NEAR, SEATED, JointRange
from eisa.isa.events import Measurement
from eisa.planning.checks.scene_constraints import tied_to

FOR_EVER_S = 3600.0
LEAST_EFFORT = 1e-6  # newtons or newton meters


def balance(world: WorldModel, name: str) -> Iterator[Measurement]:
    """Measures the effort on a part's joint, unless it has several, or a stop or something of the scene holds it."""
    scene = world.scene
    pose = world.poses[name]
    model = world.assembly.model
    if len(joints := scene.entities[name].joints) != 1 or tied_to(scene, name):
        return
    (joint,) = joints
    supported = scene.supported_objects(name, world.poses)
    touched = {contact.second for contact in world.contacts(scene.subtree(name))} - scene.subtrees(supported)
    if touched and touched.isdisjoint(world.assembly.robot_bodies):
        return
    declared = model.joint(joint.name)
    position = world.now.scene_joints[joint.name]
    if _is_held_otherwise(model, declared.id):
        return
    stiffness = float(declared.stiffness[0])
    travel = JointRange(scene.entities[name], joint)
    weight = model.opt.gravity * scene.mass_kg([name, *supported])
    if joint.kind == "hinge":
        lever = scene.center_of([name, *supported], world.poses) - pose.apply(np.array(joint.anchor_m))
        weight = cross(lever, weight)
    effort = float(weight @ pose.rotation @ joint.axis) - stiffness * (position - float(declared.qpos_spring[0]))
    stops = [joint.limits[effort > 0]] if joint.limits else []
    stops += [joint.shut_at] if travel.sign * effort < 0 else []
    if any(abs(stop - position) <= NEAR[joint.kind] for stop in stops):
        return
    give = (SEATED if travel.state(position) == "closed" else NEAR)[joint.kind]
    harmless = max(stiffness * give, float(declared.damping[0]) * give / FOR_EVER_S, LEAST_EFFORT)
    bound = float(declared.frictionloss[0]) + harmless
    unit = "N" if joint.kind == "slide" else "N*m"
    yield at_most(f"effort on {name} of its spring and weight", abs(effort), bound, unit)


def _is_held_otherwise(model: mujoco.MjModel, joint: int) -> bool:
    """Whether an actuator, a fixed tendon or gravity compensation acts on it. Their efforts are not weighed here."""
    driven = model.actuator_trnid[model.actuator_trntype == int(mujoco.mjtTrn.mjTRN_JOINT), 0]
    wrapped = model.wrap_objid[model.wrap_type == int(mujoco.mjtWrap.mjWRAP_JOINT)]
    return joint in driven or joint in wrapped or bool(model.body_gravcomp[model.jnt_bodyid[joint]])
