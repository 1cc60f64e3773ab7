"""What `eisa scene` shows, and an integration file's overrides of it."""

import json
from itertools import combinations
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw
from typer.testing import CliRunner

import eisa
from eisa.api.picture_labels import Callout, with_callouts
from eisa.bench.oracle.physics import Record
from eisa.cli import app
from eisa.deployment.scene_overrides import COLORS_RGB
from eisa.trace import read_trace
from tests.api.workcell import workcell

pytestmark = pytest.mark.slow

SCENE = Path(__file__).parents[2] / "examples" / "scenes" / "exported.xml"
DRYING = {"drying_area": {"position_m": [0.3, 0.1, 0.01], "size_m": [0.12, 0.12, 0.02]}}
TO_DRY = {
    "program_id": "dry",
    "program": {
        "kind": "sequence",
        "items": [
            {"kind": "invoke", "call": {"kind": "pick", "object": "obj_3_main"}},
            {"kind": "invoke", "call": {"kind": "place", "object": "obj_3_main", "on": "drying_area"}},
        ],
    },
}


@pytest.fixture
def overrides(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def write(**given):
        (tmp_path / "overrides.yaml").write_text(json.dumps({"scene_overrides": given}, indent=1))
        return tmp_path / "overrides.yaml"

    return write


def by_id(facts):
    return {each.id: each for each in facts}


def test_the_command_shows_things_regions_and_mechanisms_with_reasons():
    shown = json.loads(CliRunner().invoke(app, ["scene", str(SCENE), "--json"]).stdout)
    things, (_, upper) = {thing["id"]: thing for thing in shown["things"]}, shown["mechanisms"]
    assert [things["cubeA_main"][key] for key in ("noun", "colour", "rests_on")] == ["cube", "red", "table_0_main"]
    assert things["ground"]["position_m"][2] < -0.7
    assert [(region["relation"], region["support"]) for region in shown["regions"]] == [("inside", "tray_1_main")] * 2
    assert [upper[key] for key in ("id", "kind", "shut_at", "state")] == ["link_1", "drawer", 0, "closed"]
    assert upper["handle_position_m"] == pytest.approx([0.575, 0.26, 0.2], abs=0.02)
    assert shown["robot"] is None
    text = CliRunner().invoke(app, ["scene", str(SCENE)]).stdout
    assert all(reason.partition(": ")[2] in text for reason in upper["reasons"])
    assert CliRunner().invoke(app, ["scene", "no_such_scene.xml"]).exit_code == 2


def test_the_picture_points_at_what_it_names(tmp_path, monkeypatch):
    drawn = {}

    def note(picture, callouts, legend):
        drawn.update({callout.title: picture.getpixel(tuple(callout.pixel)) for callout in callouts[2:]})
        return with_callouts(picture, callouts, legend)

    monkeypatch.setattr("eisa.api.scene_picture.with_callouts", note)
    eisa.inspect_scene(SCENE, picture=tmp_path / "scene.png")
    assert Image.open(tmp_path / "scene.png").width > 1000
    (red, green, _), (*yellow, blue) = drawn["cubeA_main"], drawn["obj_3_main"]
    assert red > 3 * green
    assert min(yellow) > 3 * blue


def test_labels_do_not_pile_up_however_close_the_things_are(monkeypatch):
    boxes, write = [], ImageDraw.ImageDraw.text

    def note(draw, place, text, fill, font, anchor):
        boxes.append(draw.textbbox(place, text, font, anchor))
        write(draw, place, text, fill, font, anchor)

    monkeypatch.setattr(ImageDraw.ImageDraw, "text", note)
    callouts = [Callout(f"thing_{number}" * 9, "a note", "red", np.array([200.0, 150])) for number in range(60)]
    page = with_callouts(Image.new("RGB", (400, 300)), callouts, {})
    assert len(boxes) == 120
    assert all(x0 >= 0 and x1 <= page.width and y0 >= 0 and y1 <= page.height for x0, y0, x1, y1 in boxes)
    assert not any(a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in combinations(boxes, 2))


def test_each_inference_can_be_overridden(overrides):
    things = {
        "link_0": {"kind": "slider", "shut_at": -0.16, "handle": [6, 7]},
        "link_1": {"handle": []},
        "obj_3_main": {"name": "bath sponge", "colour": "green"},
    }
    lid = {"owner": "cabinet_0_main", "position_m": [0, 0, 0.26], "size_m": [0.1, 0.1, 0.02]}
    file = overrides(things=things, regions={"tray_1_left_region": {"name": "spoon slot"}, "lid": lid})
    shown = eisa.inspect_scene(SCENE, integration=file)
    lower, upper = shown.mechanisms
    assert (lower.kind, lower.shut_at, lower.state, lower.handle, upper.handle) == ("slider", -0.16, "open", (6, 7), ())
    assert all("integration file" in reason for reason in lower.reasons)
    sponge, regions = by_id(shown.things)["obj_3_main"], by_id(shown.regions)
    assert (sponge.noun, sponge.colour, regions["tray_1_left_region"].called) == ("sponge", "green", "spoon slot")
    assert (regions["lid"].support, regions["lid"].position_m) == ("cabinet_0_main", (0.72, 0.26, 0.26))
    planned = eisa.do("put the green sponge in the spoon slot", scene=SCENE, integration=file, dry_run=True)
    assert planned.status == "compiled"
    assert "tray_1_left_region" in json.dumps(planned.program)


@pytest.mark.parametrize(("handle", "number", "x_m"), [(1, 1, 0.4), ("trough", 0, 0.6), (None, 1, 0.4)])
def test_handle_numbers_count_a_concave_mesh_as_one_geom(tmp_path, overrides, handle, number, x_m):
    trough = trimesh.creation.annulus(r_min=0.07, r_max=0.08, height=0.05, sections=8)
    trough.export(tmp_path / "trough.obj")
    (tmp_path / "unit.xml").write_text(
        """<mujoco><asset><mesh file="trough.obj"/></asset><worldbody><body name="tray" pos="0.6 0 0.1">
          <joint type="slide" axis="-1 0 0" range="0 0.1"/><geom name="trough" type="mesh" mesh="trough"/>
          <geom name="handle" size="0.01" pos="-0.2 0 0"/></body></worldbody></mujoco>"""
    )
    file = overrides(things={"tray": {"handle": handle}})
    (tray,) = eisa.inspect_scene(tmp_path / "unit.xml", integration=file).mechanisms
    assert (tray.handle, tray.handle_is_partial) == ((number,), False)
    assert tray.handle_position_m[0] == pytest.approx(x_m, abs=0.005)


def test_each_colour_word_overrides_even_a_colour_in_the_name(tmp_path, overrides):
    balls = (f'<body name="pink_ball_{word}2"><geom size="0.02"/></body>' for word in range(len(COLORS_RGB)))
    (tmp_path / "balls.xml").write_text(f"<mujoco><worldbody>{''.join(balls)}</worldbody></mujoco>")
    things = {f"pink_ball_{number}2": {"colour": word} for number, word in enumerate(COLORS_RGB)}
    shown = eisa.inspect_scene(tmp_path / "balls.xml", integration=overrides(things=things))
    assert [thing.colour for thing in shown.things[1:]] == list(COLORS_RGB)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"things": {"obj_3": {"name": "sponge"}}}, "no thing 'obj_3'.*obj_3_main"),
        ({"things": {"link_0": {"kind": "door"}}}, "slide is no 'door'; valid: drawer"),
        ({"things": {"link_0": {"shut_at": 16}}}, "outside the range of 'joint_0', -0.16 to 0 m"),
        ({"things": {"link_0": {"handle": 8}}}, "solid geoms 0 to 7"),
        ({"things": {"link_0": {"handle": "bar"}}}, "no solid geom or body 'bar'"),
        ({"things": {"cubeA_main": {"handle": 0}}}, "no slide or hinge"),
        ({"things": {"cubeA_main": {"colour": "gren"}}}, "unknown colour 'gren'.*green"),
        ({"regions": {"tray_left": {"name": "slot"}}}, "no region 'tray_left'"),
        ({"regions": {"sky": {"position_m": [0, 0, 1], "size_m": [0.1] * 3}}}, "no surface bears"),
        ({"regions": {"link_0": DRYING["drying_area"]}}, "is a thing of the scene"),
    ],
)
def test_an_override_that_does_not_fit_is_refused_at_its_line(overrides, given, message):
    with pytest.raises(eisa.InputError, match=message) as raised:
        eisa.inspect_scene(SCENE, integration=(file := overrides(**given)))
    assert (raised.value.file, raised.value.line >= 4) == (file, True)


def test_overrides_say_which_bodies_are_the_robot(tmp_path, overrides):
    undriven, driven = workcell(tmp_path / "undriven.xml", rest=""), workcell(tmp_path / "driven.xml")
    robot = eisa.inspect_scene(undriven, integration=overrides(robot="r0")).robot
    assert (robot.root, robot.fault, len(robot.arm_joints), robot.starts) == ("r0", None, 6, "as in the file")
    furniture = eisa.inspect_scene(driven, integration=overrides(robot=False))
    assert (furniture.robot, len(furniture.mechanisms)) == (None, 8)
    with pytest.raises(eisa.InputError, match="no body 'arm' to take as the robot"):
        eisa.inspect_scene(driven, integration=overrides(robot="arm"))


def test_a_graph_a_trace_and_a_dataset_keep_the_overrides(tmp_path, overrides):
    file, run = overrides(regions=DRYING), tmp_path / "run"
    graph = eisa.compile_task(TO_DRY, scene=SCENE, integration=file)
    collected = eisa.collect(TO_DRY, scene=SCENE, integration=file, episodes=1, out=tmp_path / "data", workers=1)
    assert collected.status == "succeeded"
    file.unlink()
    assert eisa.run(graph, scene=SCENE, out=run, save_physics=True).status == "succeeded"
    assert Record(run).on("obj_3_main", "table_0_main")
    model = mujoco.MjModel.from_binary_path(str(run / "physics" / "model.mjb"))
    end = np.load(run / "physics" / "run.npz")["qpos"][model.jnt_qposadr[model.body("obj_3_main").jntadr[0]] :]
    assert end[:2] == pytest.approx([0.3, 0.1], abs=0.06)
    assert "drying_area" in read_trace(run / "trace.mcap").header.origin.scene_overrides.regions
    assert eisa.replay(run).status == eisa.replay(run, semantic=True).status == "same"
    assert eisa.replay_dataset(tmp_path / "data", workers=1).succeeded == 1


def test_a_served_executor_is_not_overridden_from_afar(overrides):
    with pytest.raises(eisa.InputError, match="eisa serve --integration"):
        eisa.do("open the drawer", executor=object(), integration=overrides(regions=DRYING))
