"""Lets the expert drive an arm through its tool, although the arm's spare joints then go their own way."""

from dataclasses import replace

from eisa.executor.learned.spaces import Vectors
from eisa.hardware.protocol import Command, Observation
from eisa.model import Assembly


def as_commanded(seen: Observation, command: Command, assembly: Assembly, vectors: Vectors) -> Observation:
    """The observation with each redundant arm in the posture nearest to its command that has the measured tool pose.

    So the expert sees each error of the tool, and takes an elbow that it cannot command for none.
    """
    joints = dict(seen.joints)
    for name, limb in vectors.limbs.items():
        part = assembly.limbs[name].manipulator.arm_part
        if limb.ik and limb.ik.redundant and part in command.joints:
            posture = limb.ik.nearest(command.joints[part].position, limb.ik.tool(joints[part].position))
            joints[part] = joints[part]._replace(position=posture)
    return replace(seen, joints=joints)
