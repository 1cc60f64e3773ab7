"""One asymmetric rotation, compared by its rotated axes in the task, the graph, the simulator and the trace."""

import json

import mujoco
import numpy as np
import pytest
from mcap.reader import make_reader
from scipy.spatial.transform import Rotation

import eisa
from eisa.isa.spatial import Placement
from tests.api import runs

pytestmark = pytest.mark.slow

TURN = Rotation.from_euler("xyz", [12, -20, 35], degrees=True)  # no two components of its quaternion are alike


def axes(quaternion_xyzw):
    return Rotation.from_quat(quaternion_xyzw).as_matrix()


@pytest.mark.parametrize("order", ["xyzw", "wxyz"])
def test_a_rotation_keeps_its_axes_from_task_to_trace(tmp_path, order):
    pose = {"position": [0.45, 0.0, 0.1], f"quaternion_{order}": TURN.as_quat(scalar_first=order == "wxyz").tolist()}
    task = runs.program() | {"targets": {"tilted": {"kind": "cyclic_pose", "values": [pose]}}}
    place = {"kind": "place", "object": "cube", "at": {"kind": "target_ref", "target": "tilted"}}
    task["program"]["steps"]["items"][1]["call"] = place
    graphs, out = [], tmp_path / "run"
    result = eisa.run(task, scene=runs.scene(tmp_path), out=out, save_physics=True, on_graph=graphs.append)

    carry = next(
        node for node in graphs[0].nodes if node.opcode == "CARRY" and any(node.parameters.goal.find(Placement))
    )
    (goal,) = carry.parameters.goal.find(Placement)
    np.testing.assert_allclose(axes(goal.quaternion_xyzw), TURN.as_matrix(), atol=1e-9)
    arrived = next(each for each in result.instructions if each.node_id == carry.node_id)
    assert arrived.state == "SUCCEEDED"

    model, record = mujoco.MjModel.from_binary_path(str(out / "physics/model.mjb")), np.load(out / "physics/run.npz")
    data = mujoco.MjData(model)
    mujoco.mj_setState(model, data, record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
    for row in record["ctrl"][: round(arrived.ended_s / model.opt.timestep)]:
        data.ctrl[:] = row
        mujoco.mj_step(model, data)
    mujoco.mj_kinematics(model, data)
    simulated = data.body("cube").xmat.reshape(3, 3)
    np.testing.assert_allclose(simulated, TURN.as_matrix(), atol=0.05)

    with (out / "trace.mcap").open("rb") as stream:
        _, _, message = next(make_reader(stream).iter_messages(["/tick"], starting_at=round(arrived.ended_s * 1e9)))
    traced = json.loads(message.data)["data"]["observation"]["poses"]["cube"]
    np.testing.assert_allclose(axes(traced["quaternion_xyzw"]), simulated, atol=1e-9)
