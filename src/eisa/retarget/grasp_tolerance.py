"""How far an object may be from where it is believed to be, and still be grasped."""

from eisa.robots.description import Gripper


def grasp_envelope_m(gripper: Gripper, width_m: float, gap_m: float) -> float:
    """The error in position at which the open jaws still pass the object, and the pads still meet it.

    A gripper that centers or cages what it closes on declares more than its pads' size.
    """
    pads_m = gripper.grasp_envelope_m or min(gripper.pad_length_m, gripper.pad_width_m) / 2
    return max(0.0, min((gap_m - width_m) / 2, pads_m))
