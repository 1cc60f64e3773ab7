"""A trace for Lichtblick. `python -m benchmarks.exports` holds it against Foxglove's own schemas."""

import base64
import io
import json
import shutil
from collections import defaultdict
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import trimesh
from mcap.reader import make_reader
from scipy.spatial.transform import Rotation

import eisa
from eisa.trace import read_trace

STORED = Path(__file__).parents[2] / "stored"


def recording(source, out):
    """The messages by topic, and the schema of each."""
    done = eisa.export(source, format="mcap", out=out)
    messages, schemas = defaultdict(list), {}
    with out.open("rb") as stream:
        for schema, channel, message in make_reader(stream, validate_crcs=True).iter_messages():
            messages[channel.topic].append(json.loads(message.data, parse_constant=pytest.fail))
            schemas[channel.topic] = json.loads(schema.data)
    assert done.frames == len(messages["/tf"])
    return messages, schemas


def vertices_in_world(messages, frame, tick):
    """Where a viewer draws a frame's model: turned from glTF's y up, and then put at the frame."""
    (model,) = next(each["models"] for each in messages["/scene"][0]["entities"] if each["frame_id"] == frame)
    mesh = trimesh.load(io.BytesIO(base64.b64decode(model["data"])), "glb").to_mesh()
    at = next(each for each in messages["/tf"][tick]["transforms"] if each["child_frame_id"] == frame)
    turn = Rotation.from_quat([at["rotation"][axis] for axis in "xyzw"]) * Rotation.from_euler("x", 90, degrees=True)
    return turn.apply(mesh.vertices) + [at["translation"][axis] for axis in "xyz"]


@pytest.mark.slow
def test_a_run_is_drawn_where_it_was_and_has_its_values_to_plot(tmp_path):
    eisa.run("pick_place", robot="ur5e", out=tmp_path / "run")
    trace = read_trace(tmp_path / "run/trace.mcap")
    messages, schemas = recording(tmp_path / "run", tmp_path / "run/view.mcap")
    for topic, schema in schemas.items():
        jsonschema.validate(messages[topic][len(messages[topic]) // 2], schema)
    frames = {each["child_frame_id"] for each in messages["/tf"][0]["transforms"]}
    assert {each["frame_id"] for each in messages["/scene"][0]["entities"]} - frames == {"world"}

    held = int(np.argmax([tick.observation.poses["cube"].position[2] for tick in trace.ticks]))
    observation, command, margins, _ = trace.ticks[held]
    cube = vertices_in_world(messages, "cube", held)
    assert cube.mean(axis=0) == pytest.approx(observation.poses["cube"].position, abs=1e-4)
    for contact in (each for each in observation.contacts if "cube" in each[:2]):
        pad = vertices_in_world(messages, next(name for name in contact[:2] if name != "cube"), held)
        assert trimesh.bounds.contains([pad.min(axis=0) - 0.002, pad.max(axis=0) + 0.002], [contact.position_m])
    assert len(messages["/contacts"][held]["entities"][0]["lines"][0]["points"]) == 2 * len(observation.contacts) > 2

    ((state,), (target,)) = observation.joints.values(), command.joints.values()
    assert [each["position"] for each in messages["/joint_states"][held]["joints"]] == state.position.tolist()
    assert [each["velocity"] for each in messages["/joint_commands"][held]["joints"]] == target.velocity.tolist()
    ((tool,), (gripper,)) = messages["/tools"][held]["tools"], messages["/grippers"][held]["grippers"]
    assert list(tool["position_m"].values()) == pytest.approx(cube.mean(axis=0), abs=0.03) and "force_n" in tool
    assert gripper["target_gap_m"] < gripper["gap_m"] and gripper["force_n"] > 1
    assert {each["name"]: each["share"] for each in messages["/margins"][held]["margins"]} == margins
    assert any(each["name"].startswith("GRASP") and "SUCCEEDED" in each["message"] for each in messages["/events"])
    assert messages["/events"][-1]["message"] == "succeeded"


@pytest.mark.slow
def test_a_released_trace_is_drawn_with_its_drawer_moving(tmp_path):
    messages, _ = recording(STORED / "0.1.0/run/trace.mcap", tmp_path / "view.mcap")
    ((name, opened_m),) = read_trace(STORED / "0.1.0/run/trace.mcap").ticks[-1].observation.scene_joints.items()
    assert messages["/joint_states"][-1]["joints"][-1] == {"name": name, "position": opened_m}
    (frame,) = (each["id"] for each in messages["/scene"][0]["entities"] if "drawer" in each["id"])
    shift = vertices_in_world(messages, frame, -1) - vertices_in_world(messages, frame, 0)
    assert np.linalg.norm(shift, axis=1) == pytest.approx(abs(opened_m), abs=1e-3) and abs(opened_m) > 0.05


def test_what_is_no_sound_trace_is_refused(tmp_path):
    edited = Path(shutil.copy(STORED / "0.1.0/run/trace.mcap", tmp_path))
    edited.write_bytes(edited.read_bytes()[:500] + b"x" + edited.read_bytes()[501:])
    for source, words in ((edited, "is damaged"), (STORED / "0.2.0/dataset", "is a dataset"), (STORED, "cannot be")):
        with pytest.raises(eisa.InputError, match=words):
            eisa.export(source, format="mcap", out=tmp_path / "view.mcap")
    assert list(tmp_path.iterdir()) == [edited]
