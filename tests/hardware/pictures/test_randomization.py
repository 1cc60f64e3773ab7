"""What a seed varies about the pictures, and what it must not."""

import colorsys
import math
import shutil

import numpy as np
import pytest
import trimesh
from PIL import Image

import eisa
import eisa.gym
from eisa.hardware.sim.randomization import Randomization
from eisa.hardware.sim.work_extent import entity_corners, start_data
from eisa.learning.datasets.reader import Dataset
from eisa.tasks import bundled_tasks
from tests import textured
from tests.hardware.pictures.views import loaded, mask, pictures

PARTS = ("colors", "textures", "room", "lights", "shadows", "cameras", "distractors")


def hue_of(rgb):
    return colorsys.rgb_to_hsv(*rgb)[0]


def hues_apart(first, second):
    return abs((hue_of(first) - hue_of(second) + 0.5) % 1 - 0.5)


def test_a_seed_decides_the_look_whatever_else_is_drawn():
    env = loaded(seed=5)
    first = pictures(env, "scene")["scene"]
    again = pictures(loaded().seeded(5), "wrist:64x48", "scene", "scene_depth")["scene"]
    assert np.array_equal(first, again)
    assert np.abs(pictures(env.seeded(6), "scene")["scene"].astype(int) - first).mean() > 10


@pytest.mark.parametrize("part", PARTS)
def test_each_part_changes_the_picture_and_has_a_switch(part):
    plain = pictures(loaded(seed=3, randomize="none"), "scene")["scene"].astype(int)
    changed = pictures(loaded(seed=3, vary=False, randomize=part), "scene")["scene"]
    assert (np.abs(changed - plain).max(axis=2) > 10).sum() > 30
    words = Randomization.usual(bundled=True, textured=False).changed([f"no-{part}"]).words
    assert [word.partition("=")[0] for word in words] == [each for each in PARTS if each != part]


@pytest.mark.parametrize("position_m", [(0.5, 0.1, 5), (5, 0, 1.2), (0.5, -5, 1.2)])
def test_the_room_never_stands_between_a_camera_and_the_scene(position_m):
    far = {"name": "far", "modality": "depth", "pixels": [32, 32], "position_m": position_m, "look_at_m": [0.6, 0.3, 0]}
    depth_m = pictures(loaded(randomize="none,room"), far | {"vertical_fov_rad": 0.01})["far"]
    assert depth_m[16, 16, 0] == pytest.approx(math.dist(position_m, far["look_at_m"]), abs=0.02)


def test_without_vary_nothing_is_added_to_the_scene():
    workcell = loaded(vary=False).workcell
    assert workcell.look.randomization == Randomization() and workcell.disturbed_scene is workcell.scene


@pytest.mark.parametrize("task, name", [("pick_place", "cube"), ("push_to_goal", "goal"), ("over_the_wall", "wall")])
def test_what_the_words_name_keeps_its_hue(task, name):
    first = loaded(task, randomize="no-lights")
    for env in map(first.seeded, range(3)):
        seen = pictures(env, "scene", "scene_segmentation")
        shown = np.median(seen["scene"][mask(env, seen["scene_segmentation"], name)], axis=0)
        assert hues_apart(shown, env.layout.scene.manifest.by_id[name].rgba[:3]) < 0.04


@pytest.mark.parametrize("task", ["pick_place", "push_to_goal", "repeated_pick_place", "open_door"])
def test_distractors_are_solid_stand_on_the_surface_and_keep_away_from_the_work(task):
    first = loaded(task)
    for env in map(first.seeded, range(5)):
        workcell = env.workcell
        assembly = workcell.assembly()
        data = start_data(assembly)
        work = workcell.look.work
        spots = [entity_corners(assembly, data, name).mean(axis=0) for name in work.named]
        spots += [point for frame, point in work.targets if frame.startswith("world")]
        assert workcell.look.decor.distractors and assembly.model.nq == env.layout.assembly().model.nq
        for distractor in workcell.look.decor.distractors:
            entity = assembly.manifest.by_id[distractor.name]
            corners = entity_corners(assembly, data, entity.id)
            assert entity.mobility == "fixed" and entity.shapes
            assert corners[:, 2].min() == pytest.approx(assembly.mount.position[2], abs=0.002)
            assert min(math.dist(corner[:2], spot[:2]) for corner in corners for spot in spots) > 0.06


@pytest.mark.parametrize("task, name, has_bottles", [("shelve", "can", False), ("pick_place", "cube", True)])
def test_no_distractor_has_the_color_or_the_shape_of_the_tasks_object(task, name, has_bottles):
    first = loaded(task, randomize="distractors=12")
    rgb = first.layout.scene.manifest.by_id[name].rgba[:3]
    parts = [each.primitives[0] for seed in range(6) for each in first.seeded(seed).workcell.look.decor.distractors]
    assert len(parts) > 20 and min(hues_apart(part.rgb, rgb) for part in parts) > 0.1
    upright = [part for part in parts if part.kind == "cylinder" and part.pose.quaternion_xyzw[3] == 1]
    assert any(part.size_m[1] > 1.35 * part.size_m[0] for part in upright) == has_bottles


def test_bad_options_are_refused(tmp_path):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / "wood.png").write_text("no picture")
    for options, message in (
        ({"randomize": "no-rooom"}, "room"),
        ({"randomize": "distractors=21"}, "the most is 20"),
        ({"textures": tmp_path / "absent"}, "is no folder"),
        ({"distractor_meshes": tmp_path}, "has no .obj"),
        ({"textures": tmp_path / "bad"}, "wood.png: is no readable picture"),
    ):
        with pytest.raises(eisa.InputError, match=message):
            eisa.collect("pick_place", episodes=1, out=tmp_path / "data", workers=1, **options)
        assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_a_dataset_keeps_what_it_took_from_folders_and_looks_as_gymnasium_does(tmp_path):
    own = tmp_path / "own"
    (own / "meshes").mkdir(parents=True)
    (own / "pictures").mkdir()
    Image.new("RGB", (40, 30), (30, 30, 220)).save(own / "pictures" / "blue.jpg")
    textured.box((0.1, 0.06, 0.04)).export(own / "meshes" / "carton.glb")
    trimesh.creation.icosphere().export(own / "meshes" / "toy_cube.stl")  # which the task's words would fit
    options = {"seed": 2, "fps": 10, "textures": own / "pictures", "distractor_meshes": own / "meshes"}
    with eisa.gym.env.TaskEnv("pick_place", cameras=["scene:96x96", "scene_segmentation"], **options) as env:
        live = env.reset(seed=2)[0]
        labels = env.segmentation_labels
    eisa.collect("pick_place", episodes=1, out=tmp_path / "data", workers=1, **options)
    with pytest.raises(eisa.InputError, match="another asset_folder"):
        eisa.collect("pick_place", episodes=2, out=tmp_path / "data", workers=1, seed=2, fps=10)
    shutil.rmtree(own)

    assert eisa.replay_dataset(tmp_path / "data", workers=1).exact == 1
    eisa.render(tmp_path / "data", cameras=["scene:96x96", "scene_segmentation"], workers=1)
    dataset = Dataset(tmp_path / "data")
    notes = dataset.episode_data(0).notes
    color, segmentation = (next(dataset.pictures(0, camera.key)) for camera in dataset.header.cameras)
    assert notes.segmentation_labels == labels and "distractor" in labels
    assert all(each.mesh[0].texture for each in notes.look.decor.distractors)
    assert np.array_equal(segmentation, live["observation.images.scene_segmentation"])
    assert np.abs(color.astype(int) - live["observation.images.scene"]).mean() < 8
    assert hues_apart(np.median(color[segmentation[..., 0] == labels.index("table")], axis=0), (30, 30, 220)) < 0.03


def test_a_users_plain_scene_gets_textures_and_a_room_but_no_distractors(tmp_path):
    shutil.copy(bundled_tasks()["pick_place"].scene, tmp_path)
    words = loaded(scene=tmp_path / "env.yaml").workcell.look.randomization.words
    assert words == ("colors", "textures", "room", "lights", "shadows", "cameras")


def test_a_picture_of_16_bits_keeps_its_gray_and_bad_files_among_good_ones_are_passed_over(tmp_path):
    Image.fromarray(np.full((8, 8), 0x4000, np.uint16)).save(tmp_path / "height.png")
    trimesh.creation.cone(1, 3).export(tmp_path / "pylon.stl")
    for name in ("torn.jpg", "torn.obj"):
        (tmp_path / name).write_text("cut short")
    decors = [loaded(seed=seed, textures=tmp_path, distractor_meshes=tmp_path).workcell.look.decor for seed in range(3)]
    assert [picture.mean() for decor in decors for picture in decor.pictures()] == pytest.approx([0x40] * 12, abs=1)
    assert any(distractor.mesh for decor in decors for distractor in decor.distractors)
