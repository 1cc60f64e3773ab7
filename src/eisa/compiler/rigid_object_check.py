"""What an integration calls one rigid object, against what the scene has."""

from eisa._util.documents import Document, Location
from eisa.compiler.profile_binding import refusal, unknown
from eisa.deployment.scene_binding import GraspAffordance, RigidizedArticulation, RigidObject
from eisa.isa.errors import Code
from eisa.isa.predicates import Property
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef
from eisa.isa.world import Manifest


def check_rigid(
    owner: RigidObject, root: str, manifest: Manifest, document: Document, location: Location
) -> tuple[Property, ...]:
    """Gives what must be true of its joints, if it has any, for it to move as one."""
    prefix = f"{root}/"
    locks = []
    parts = {name.removeprefix(prefix): name for name in manifest.subtree(root)}
    joints = {
        each.name.removeprefix(prefix): (part, each) for part in parts.values() for each in manifest.by_id[part].joints
    }
    if isinstance(owner, RigidizedArticulation):
        for name, position in owner.locked_qpos.items():
            if name not in joints:
                raise unknown(document, (*location, "locked_qpos", name), f"{root!r} has no joint", name, joints)
            (part, joint) = joints.pop(name)
            slack = owner.joint_position_tolerance
            unit = Length if joint.kind == "slide" else Angle
            bounds = {"minimum": unit(position - slack), "maximum": unit(position + slack)}
            locks.append(Property(entity=EntityRef(id=part), key=f"joint/{joint.name}", **bounds))
    if joints:
        remedy = "list it under articulations, or under rigidized_articulations with that joint in locked_qpos"
        raise document.error(location, f"{root!r} has the joint {min(joints)!r}; {remedy}", Code.SCENE)
    for index, grasp in enumerate(owner.affordances):
        if isinstance(grasp, GraspAffordance) and (link := grasp.grasp_link):
            where = (*location, "affordances", index, "grasp_link")
            if link not in parts:
                raise unknown(document, where, f"{root!r} has no link", link, parts)
            if parts[link] not in manifest.welded(root):
                cause = f"{link!r} is on a joint, and only the part that bears the others can be grasped"
                raise refusal(document, where, cause, Code.PARAMETER)
    return tuple(locks)
