"""Whether a thing of the scene graph has an orientation, and the pose that it would have once turned to it."""

import numpy as np

from eisa.geometry.frames import Frames
from eisa.geometry.orientation import Aim, Grounding
from eisa.geometry.transform import UP, Transform, rotation_about, rotation_between
from eisa.isa.orientation import Orientation, turn_tolerance_rad
from eisa.isa.predicates import Oriented
from eisa.isa.quantities import Angle
from eisa.isa.references import EntityRef
from eisa.scene_graph.graph import SceneGraph


def has_heading(orientation: Orientation) -> bool:
    """Whether it asks for more than a way up."""
    return orientation.facing is not None or orientation.turn is not None


def oriented_claim(name: str, orientation: Orientation) -> Oriented:
    """The predicate that verifies it."""
    claim = Oriented(entity=EntityRef(id=name), **{key: value for key, value in orientation if value is not None})
    if orientation.turn is None:
        return claim
    bound_rad = turn_tolerance_rad(orientation.turn)
    return claim if bound_rad > claim.tolerance else claim.model_copy(update={"tolerance": Angle(bound_rad)})


def aim_of(name: str, orientation: Orientation, scene: SceneGraph) -> Aim:
    """The rotations that meet it. Raises `Failure` if the thing cannot rest so."""
    frames = Frames({key: thing.pose for key, thing in scene.things.items()}, scene.base)
    grounding = Grounding(scene.manifest, frames, lambda key, _: scene[key], lambda _: None)
    return grounding.aim(orientation, name, scene[name].pose.rotation)


def is_oriented(name: str, orientation: Orientation, scene: SceneGraph) -> bool:
    """Whether a thing is known to have the orientation."""
    thing = scene[name]
    if not thing.seen or (has_heading(orientation) and not thing.heading_known):
        return False
    aim = aim_of(name, orientation, scene)
    claim = oriented_claim(name, orientation)
    rotation = thing.pose.rotation
    return (
        aim.tilt_rad(rotation) <= claim.max_tilt
        and abs(aim.turn_rad(rotation, thing.center_of_mass)) <= claim.tolerance
    )


def oriented_pose(name: str, orientation: Orientation, scene: SceneGraph) -> Transform:
    """Its pose after the least turn that meets the orientation, about its center of mass and on the same level."""
    thing = scene[name]
    aim = aim_of(name, orientation, scene)
    rotation = thing.pose.rotation
    up = aim.ups[np.argmax(aim.ups @ rotation[2])]
    rotation = rotation_between(rotation @ up, UP) @ rotation
    rotation = rotation_about(UP, aim.turn_rad(rotation, thing.center_of_mass)) @ rotation
    position = thing.center_of_mass - rotation @ np.array(thing.mass_offset_m)
    position[2] = thing.low[2] - (thing.shape.vertices @ rotation[2]).min()
    return Transform(position, rotation)
