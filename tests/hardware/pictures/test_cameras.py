"""Where cameras stand, what they measure, and what happens when they see nothing."""

import io
import math

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import eisa
from eisa.cli.app import app
from eisa.hardware.sim.rgb_camera import parse_cameras
from eisa.learning.datasets import collect
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.video import VideoEncoder, pictures_in
from tests.hardware.pictures.views import PICK, loaded, mask, pictures

WALL = '<body name="wall" pos="0.62 0 0.35"><geom type="box" size="0.01 0.6 0.35"/></body>'
BEHIND = {"name": "behind", "pixels": [64, 48], "position_m": [1.2, 0, 0.3], "look_at_m": [0.45, 0, 0]}


@pytest.fixture
def scene(tmp_path):
    (file := tmp_path / "scene.xml").write_text(f"""<mujoco><worldbody>{WALL}
      <body name="table" pos="0.4 0 -0.02"><geom type="box" size="0.7 0.7 0.02"/></body>
      <camera name="top-down" pos="0.45 0.3 0.25" fovy="60"/>
      <camera name="flat" pos="0 0 1" projection="orthographic"/>
      <body name="cube" pos="0.45 0.3 0.02"><freejoint/><geom type="box" size="0.02 0.02 0.02" rgba="1 0 0 1"/></body>
    </worldbody></mujoco>""")
    return file


def test_a_scenes_own_camera_measures_depth_and_labels_from_just_its_pose(scene):
    env = loaded(PICK, scene=scene, seed=4)
    seen = pictures(env, "top-down:128x128", "top-down_depth:128x128", "top-down_segmentation:128x128")
    cube = mask(env, seen["top_down_segmentation"], "cube")
    depth_m = seen["top_down_depth"][..., 0]
    side_px = 0.04 / 0.21 * 64 / math.tan(math.radians(30))
    assert np.argwhere(cube).mean(axis=0) == pytest.approx((63.5, 63.5)) and abs(math.sqrt(cube.sum()) - side_px) < 1
    assert depth_m[cube] == pytest.approx(0.21, abs=1e-4)
    assert depth_m[mask(env, seen["top_down_segmentation"], "table")] == pytest.approx(0.25, abs=1e-4)
    assert (seen["top_down"][cube][:, 0] > 2 * seen["top_down"][cube][:, 1].astype(int)).all()


def test_an_unknown_or_orthographic_camera_is_refused(scene):
    env = loaded(PICK, scene=scene)
    for name, message in (("top", "no camera 'top'.*top_down"), ("flat", "orthographic")):
        with pytest.raises(eisa.InputError, match=message):
            env.aimed(parse_cameras(name))


@pytest.mark.parametrize(("name", "feature"), [("Front Cam", "Front_Cam"), ("Camera.001", "Camera_001")])
def test_a_camera_is_named_as_its_scene_spells_it(scene, name, feature):
    scene.write_text(scene.read_text().replace("top-down", name))
    color, depth = loaded(PICK, scene=scene).aimed(parse_cameras([name, f"{name}_depth:64x48"]))
    assert (color.name, color.model_camera) == (feature, name)
    assert (depth.name, depth.model_camera, depth.shape) == (f"{feature}_depth", name, (48, 64, 1))


def test_a_bad_size_is_refused_with_its_camera():
    with pytest.raises(eisa.InputError, match=r"'wrist:97x96'.*multiple of 2"):
        parse_cameras(["scene", "wrist:97x96"])


def test_depth_and_labels_take_their_view_from_the_camera_of_their_name():
    color, depth = loaded().aimed(parse_cameras([BEHIND, "behind_depth"]))
    assert depth == color.model_copy(update={"name": "behind_depth", "modality": "depth"})
    both = loaded("hand_over").aimed(parse_cameras(["wrist_segmentation", "wrist_left"]))
    assert [each.name for each in both] == ["wrist_left_segmentation", "wrist_right_segmentation", "wrist_left"]


def test_the_default_camera_looks_round_a_wall(scene):
    env = loaded(PICK, scene=scene)
    assert mask(env, pictures(env, "scene_segmentation")["scene_segmentation"], "cube").sum() > 20


def test_a_camera_sees_out_of_what_it_is_within_but_not_through_it(scene):
    env = loaded(PICK, scene=scene, vary=False)
    start = env.workcell.assembly().start_qpos[None], np.zeros((1, 0, 7))
    within = BEHIND | {"position_m": [0.62, 0.3, 0.3], "look_at_m": [0.45, 0.3, 0]}
    for camera, is_blind in ((within, False), (within | {"position_m": [0.7, 0.3, 0.3]}, True)):
        assert bool(env.workcell.blindness(env.aimed(parse_cameras(camera)), *start)) == is_blind
        assert mask(env, pictures(env, camera | {"modality": "segmentation"})["behind"], "cube").any() != is_blind


def test_the_default_camera_looks_into_a_shelf_from_one_place_for_every_seed():
    cameras = {loaded("shelve", seed=seed).aimed(parse_cameras("scene")) for seed in (0, 77)}
    ((camera,),) = cameras
    assert camera.position_m[0] < 0.7  # the shelf is open toward the robot


def test_depth_and_labels_survive_a_video():
    random = np.random.default_rng(0)
    for modality, frames in (
        ("segmentation", random.integers(0, 256, (10, 32, 34, 3), np.uint8)),
        ("depth", random.uniform(0.01, 2, (10, 32, 34, 1)).astype(np.float32)),
    ):
        encoder = VideoEncoder((34, 32), 10, modality)
        for frame in frames:
            encoder.add(frame)
        decoded = np.array(list(pictures_in(io.BytesIO(encoder.finish()))))
        assert decoded.dtype == frames.dtype and np.abs(decoded.astype(float) - frames).max() < 0.001


@pytest.mark.slow
def test_an_episode_that_no_camera_sees_is_not_accepted(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(collect, "PATIENCE", 1)
    options = {"scene": scene, "episodes": 1, "fps": 10, "workers": 1, "keep_failures": True}
    blind = eisa.collect(PICK, out=tmp_path / "blind", cameras=BEHIND, **options)
    assert (blind.status, blind.episodes) == ("failed", 0) and "(behind) ever sees 'cube'" in blind.error.message

    folder = eisa.collect(PICK, out=tmp_path / "data", **options).folder
    with pytest.raises(eisa.InputError, match="ever sees 'cube'"):
        eisa.render(folder, cameras=BEHIND, workers=1)
    assert not Dataset(folder).header.cameras
    done = CliRunner().invoke(app, ["render", str(folder), "--camera", "top-down:64x48", "--workers", "1"])
    assert done.exit_code == 0 and "contact_sheet.jpg" in done.output.replace("\n", "")
    sheet = np.array(Image.open(folder / "contact_sheet.jpg"), int)
    assert ((sheet[..., 0] > 120) & (sheet[..., 1:].max(axis=2) < 60)).sum() > 500
    assert eisa.render(folder, cameras="top-down", workers=1).videos == 0
