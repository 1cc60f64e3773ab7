"""Instructions and situations for the pure functions."""

from dataclasses import replace

import pytest

from eisa.isa.errors import Failure
from eisa.isa.world import Pose, Snapshot
from eisa.retarget import Grounding, Hold, Waypoint, retarget
from eisa.robots import load_robot
from tests.executor.rig import ARM, graph, node, q

PANDA = load_robot("panda")
TOOL = Pose(position_m=(0.4, 0, 0.3), quaternion_xyzw=(0.8, 0.6, 0, 0))
SNAPSHOT = Snapshot(revision=0, time_s=0, poses={"cube": Pose(position_m=(0.5, 0.1, 0))}, tool_poses={ARM: TOOL})
GRASP = node("GRASP", {"object": "cube"})


def instruction(written):
    plan = graph(written)
    return plan.expand(plan.nodes[0])


def actions(written, state=SNAPSHOT, robot=PANDA):
    return retarget(instruction(written), robot, state)


def refusal(*arguments):
    with pytest.raises(Failure) as raised:
        actions(*arguments)
    return raised.value.error


def holding(phase="transit", along=None, rubbing=0.0, **changes):
    """A centred cube of 0.5 kg, with a friction of 0.5."""
    hold = replace(Hold("cube", 0.5, 0.5, 0, 0, 0.04), **changes)
    return Grounding(ARM, (Waypoint(phase, TOOL, 0.04 if phase == "close" else None, along),), hold, (), rubbing)


def exert(interaction, safety=None, pitch_m=None, **bounds):
    wrench = {key: q(value, "N" if key.endswith("force") else "N*m") for key, value in bounds.items()}
    work = {
        "target": "part",
        "interaction": interaction,
        "effect_goal": {"type": "grasped", "object": "cube"},
        "wrench_goal": {"frame": "world/map", "direction": (0, 0, -1), **wrench},
    }
    return node("EXERT", work | ({"thread_pitch": q(pitch_m, "m")} if pitch_m else {}), safety=safety or {})
