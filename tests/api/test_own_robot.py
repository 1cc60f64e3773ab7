"""Scenes that hold their robot."""

import shutil

import mujoco
import numpy as np
import pytest
from PIL import Image

import eisa
from eisa.api.workcell_spec import WorkcellSpec
from eisa.bench.oracle.physics import Record
from eisa.model import assemble
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.api.workcell import BRICK_QPOS, PEDESTAL, POSTURE, TABLE, arm, motors, workcell

pytestmark = pytest.mark.slow

SENTENCE = "put the brick on the dish"
SHELF = '<body name="shelf" pos="0.5 -0.7 -0.3"><geom type="box" size="0.1 0.1 0.01"/></body>'
PICK = {"program_id": "lift", "program": {"kind": "invoke", "call": {"kind": "pick", "object": "brick"}}}


@pytest.fixture(autouse=True, scope="module")
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder / "eisa" / "robots"


def staged(file, robot="own"):
    """The assembly, and its state at the start."""
    assembly = assemble(*WorkcellSpec(str(file), robot, 0).load())
    data = mujoco.MjData(assembly.model)
    data.qpos[:] = assembly.start_qpos
    mujoco.mj_kinematics(assembly.model, data)
    return assembly, data


def start_posture(file):
    assembly, data = staged(file)
    (limb,) = assembly.limbs.values()
    return data.qpos[limb.qpos].tolist(), list(limb.manipulator.arm.home)


def test_a_scene_runs_on_its_own_robot_and_replays_without_the_cache(tmp_path, cache):
    run = tmp_path / "run"
    result = eisa.do(SENTENCE, scene=workcell(tmp_path / "cell.xml"), out=run, save_physics=True)
    assert (result.status, result.robot) == ("succeeded", "own")
    assert Record(run).on("brick", "dish")

    model = mujoco.MjModel.from_binary_path(str(run / "physics" / "model.mjb"))
    moving = {model.body(body).name for body in model.jnt_bodyid}
    assert moving == {"brick", *(f"robot/r{part}" for part in (1, 2, 3, 4, 5, 6, "f0", "f1"))}
    assert model.actuator_forcelimited.all()
    assert model.joint("robot/rq1").id in model.actuator_trnid[model.actuator_forcerange[:, 1] == 90, 0]
    assert any(model.site(site).name.endswith("tcp") for site in range(model.nsite))
    assert (model.body("brick").mass[0], model.body("column").parentid[0]) == (0.06, model.body("rig").id)

    shutil.rmtree(cache)
    assert eisa.replay(run).status == "same"
    assert SENTENCE in result.write_report(tmp_path / "report.html").read_text()


def test_a_named_robot_takes_its_place_on_the_pedestal(tmp_path):
    result = eisa.do(SENTENCE, scene=(file := workcell(tmp_path / "cell.xml")), robot="panda")
    assert (result.status, result.robot) == ("succeeded", "panda")
    assembly, data = staged(file, "panda")
    assert data.body("robot/link0").xpos == pytest.approx([0, 0, 0.7])
    assert {"rig", "dish", "table", "floor", "brick"} == set(assembly.manifest.by_id)
    assert assembly.manifest.by_id["rig"].kind == "robot pedestal"
    assert not any(assembly.model.body(body).name.endswith("r1") for body in range(assembly.model.nbody))


def test_it_starts_as_the_keyframe_has_it_unless_that_is_unusable(tmp_path):
    assert start_posture(workcell(tmp_path / "given.xml"))[0] == pytest.approx(POSTURE)
    for name, posture in {"singular": [0] * 6, "in_the_table": [0, 1.9, 0.4, 0, 0.8, 0]}.items():
        start, home = start_posture(workcell(tmp_path / f"{name}.xml", posture=posture))
        assert start == home


def test_a_robot_is_imported_once_for_all_the_scenes_that_hold_it(tmp_path, cache):
    staged(workcell(tmp_path / "first.xml"))
    before = set(cache.iterdir())
    vase = '<body name="vase" pos="0.7 0 0.75"><geom size="0.05"/></body>'
    staged(workcell(tmp_path / "second.xml", posture=[0.1, *POSTURE[1:]], things=vase))
    assert set(cache.iterdir()) == before
    weaker, _ = staged(workcell(tmp_path / "third.xml", rest=motors().replace("-12 12", "-9 9")))
    assert weaker.model.jnt_actfrcrange[weaker.model.joint("robot/rq5").id, 1] == 9


@pytest.mark.parametrize(
    "placed",
    [
        '<frame pos="0 0 0.7" euler="0 0 3.14159265">{}</frame>',  # its back to the work
        '<body name="bench" pos="0 0 0.7"><geom type="box" size="0.1 0.8 0.01" pos="0 0 -0.01"/>{}</body>',
        f'<body name="cell" pos="0 0 0.7">{SHELF}{{}}</body>',
    ],
)
def test_it_stands_as_the_file_has_it_and_a_replacement_faces_the_work(tmp_path, placed):
    file = workcell(tmp_path / "cell.xml", robot=placed.format(arm()))
    stock = mujoco.MjModel.from_xml_path(str(file))
    mujoco.mj_resetDataKeyframe(stock, written := mujoco.MjData(stock), 0)
    mujoco.mj_kinematics(stock, written)
    assembly, data = staged(file)
    for link in ("r0", "r6"):
        assert data.body(f"robot/{link}").xpos == pytest.approx(written.body(link).xpos, abs=1e-6)
        assert data.body(f"robot/{link}").xmat == pytest.approx(written.body(link).xmat, abs=1e-6)
    assert "robot pedestal" not in {entity.kind for entity in assembly.manifest.entities}
    base = staged(file, "panda")[1].body("robot/link0")
    assert [*base.xpos, *base.xmat] == pytest.approx([0, 0, 0.7, *np.eye(3).ravel()], abs=1e-6)


def test_a_pedestal_that_hangs_from_the_base_link_stays_in_the_scene(tmp_path):
    robot = arm(pose='pos="0 0 0.7"').replace("<geom", f"{PEDESTAL}<geom", 1)
    assembly, data = staged(file := workcell(tmp_path / "cell.xml", robot))
    assert [*data.body("robot/r0").xpos, *data.body("column").xpos] == pytest.approx([0, 0, 0.7] * 2)
    assert [shape.half_size_m for shape in assembly.manifest.by_id["r0"].shapes] == [(0.1, 0.1, 0.35)]
    assert staged(file, "panda")[1].body("robot/link0").xpos == pytest.approx([0, 0, 0.7])


def test_inflated_inertias_do_not_drag_through_the_air(tmp_path):
    inertial = '<inertial pos="0 0 0.03" mass="0.01" diaginertia="0.01 0.01 0.01"/>'
    robot = arm(pose='pos="0 0 0.7"').replace('<joint name="rs', f'{inertial}<joint name="rs')
    assembly, data = staged(workcell(tmp_path / "cell.xml", robot, motors() + '<option density="1.2"/>'))
    data.joint("robot/rq5").qvel[0] = 2
    mujoco.mj_forward(assembly.model, data)
    assert abs(data.qfrc_fluid[assembly.model.joint("robot/rq5").dofadr[0]]) < 0.01


def test_the_file_that_was_made_for_it_can_be_copied_and_corrected(tmp_path):
    made = eisa.inspect_scene(file := workcell(tmp_path / "cell.xml")).robot.file
    mine = shutil.copytree(made.parent, tmp_path / "mine") / made.name
    mine.write_text(mine.read_text().replace("embodiment_id: own", "embodiment_id: mine"))
    assembly, data = staged(file, str(mine))
    assert (assembly.robot.id, *data.body("robot/r0").xpos) == ("mine", 0, 0, 0.7)


def test_of_two_arms_the_one_at_the_work_is_driven_and_the_other_stands_still(tmp_path):
    arms = arm("a", 'pos="1.9 0 0.7"') + arm("b", 'pos="0 0 0.7"')
    file = workcell(tmp_path / "cell.xml", arms, motors("a") + motors("b"), [0, 1.5708, 0, 0, 0, 0, 0, 0, *POSTURE])
    scene = load_scene(file)
    assert (scene.own_robot.root, scene.manifest.by_id["a0"].kind) == ("b0", "idle robot")
    assert any("'a0'" in line for line in scene.unused)
    mujoco.mj_step(model := scene.spec.copy().compile(), data := mujoco.MjData(model), 50)
    assert (model.nu, model.njnt) == (0, 1)
    assert data.body("a6").xpos == pytest.approx([1.9 + 0.77, 0, 0.85], abs=1e-4)


def test_two_arms_at_the_work_are_one_robot_whose_run_replays_without_the_cache(tmp_path, cache):
    arms = arm("a", 'pos="1.1 0 0.7" quat="0 0 0 1"') + arm("b", 'pos="0 0 0.7"')
    file = workcell(tmp_path / "cell.xml", arms, motors("a") + motors("b"), [*POSTURE, *POSTURE])
    assembly, data = staged(file)
    assert list(assembly.limbs) == ["primary_manipulator", "secondary_manipulator"] and assembly.robot.pair
    bases = {
        name[-2:]: data.body(name).xpos.round(6).tolist() for name in assembly.robot_bodies if name[-2:] in ("a0", "b0")
    }
    assert bases == {"a0": [1.1, 0, 0.7], "b0": [0, 0, 0.7]}
    assert len(staged(file, "panda")[0].limbs) == 1
    assert eisa.run(PICK, scene=file, out=tmp_path / "run").status == "succeeded"
    shutil.rmtree(cache)
    assert eisa.replay(tmp_path / "run").status == "same"


def test_an_arm_that_a_mocap_body_steers_is_a_robot_and_an_undriven_chain_is_none(tmp_path):
    target, weld = '<body name="target" mocap="true"/>', '<equality><weld body1="target" body2="r6"/></equality>'
    steered = load_scene(workcell(tmp_path / "steered.xml", rest=weld, things=target))
    assert steered.own_robot.root == "r0"
    assert "target" not in steered.manifest.by_id
    assert load_scene(workcell(tmp_path / "lamp.xml", rest="")).own_robot is None


def test_a_robot_that_cannot_be_driven_is_named_with_the_remedy(tmp_path):
    afloat = arm(pose='pos="0 0 0.7"').replace("<geom", "<freejoint/><geom", 1)
    file = workcell(tmp_path / "cell.xml", afloat + PEDESTAL, posture=[0, 0, 0.7, 1, 0, 0, 0])
    with pytest.raises(eisa.InputError, match=r"holds a robot, from the body 'r0', that cannot be driven.*--robot"):
        eisa.check(PICK, scene=file)
    assert eisa.check(PICK, scene=file, robot="ur5e").robot == "ur5e"
    with pytest.raises(eisa.InputError, match="holds no robot of its own"):
        eisa.check("pick_place", robot="own")


def test_a_graph_and_a_dataset_remember_that_the_robot_is_the_scenes(tmp_path):
    file = workcell(tmp_path / "cell.xml")
    assert eisa.check(eisa.compile_task(PICK, scene=file), scene=file).robot == "own"
    assert eisa.check(eisa.compile_task(PICK, scene=file, robot="ur5e"), scene=file).robot == "ur5e"
    assert eisa.collect(PICK, scene=file, episodes=1, out=tmp_path / "data", workers=1).status == "succeeded"
    assert eisa.replay_dataset(tmp_path / "data", workers=1).exact == 1


def test_a_makers_scene_with_a_table_added_runs_from_its_home_keyframe(tmp_path):
    makers = load_robot("panda").body.model.locate(tmp_path).with_name("scene.xml")
    for file in makers.parent.iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / "mine.xml").write_text(
        """<mujoco><include file="scene.xml"/><worldbody>
        <body name="table" pos="0.55 0 0.05"><geom type="box" size="0.25 0.4 0.05"/></body>
        <body name="dish" pos="0.5 0.16 0.104"><geom type="cylinder" size="0.07 0.004"/></body>
        <body name="brick" pos="0.5 -0.1 0.12"><freejoint/><geom type="box" size="0.02 0.02 0.02"/></body>
        </worldbody></mujoco>"""
    )
    result = eisa.do(SENTENCE, scene=tmp_path / "mine.xml", out=tmp_path / "run", save_physics=True)
    assert (result.status, result.robot) == ("succeeded", "own")
    assert Record(tmp_path / "run").on("brick", "dish")
    assert start_posture(tmp_path / "mine.xml")[0] == pytest.approx([0, 0, 0, -1.57079, 0, 1.57079, -0.7853])


def test_heavy_textures_are_drawn_but_not_simulated(tmp_path):
    Image.new("RGB", (2500, 2500), "blue").save(tmp_path / "cloth.png")
    assets = '<asset><texture name="t" type="2d" file="cloth.png"/><material name="m" texture="t"/></asset>'
    shell = '<geom type="box" size="0.03 0.03 0.03" material="m" contype="0" conaffinity="0" mass="0.04"/>'
    world = TABLE.replace("<freejoint/>", f"<freejoint/>{shell}").replace("0 0 2", BRICK_QPOS[:15])
    (tmp_path / "scene.xml").write_text(f"<mujoco>{assets}<worldbody>{world}</worldbody></mujoco>")
    scene, robot = load_scene(tmp_path / "scene.xml"), load_robot("panda")
    assert scene.manifest.by_id["brick"].rgba == (0, 0, 1, 1)
    simulated, drawn = assemble(scene, robot).model, assemble(scene, robot, visuals=True).model
    assert (simulated.ntex, drawn.ntex) == (0, 1)
    assert simulated.body("brick").mass[0] == drawn.body("brick").mass[0] == pytest.approx(0.1)
