"""Textures reach the pictures, in their right places, from each kind of file."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from eisa.meshes import Visual
from eisa.meshes.decimation import decimated
from eisa.scene import load_scene
from tests import textured
from tests.hardware.pictures.views import PICK, loaded, mask, pictures


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return textured.write_scene(tmp_path_factory.mktemp("textured"))


def test_a_textured_scene_keeps_its_look_from_each_kind_of_file(scene):
    env = loaded(PICK, scene=scene)
    assert env.workcell.look.randomization.words == ("lights", "shadows", "cameras")
    for name, picture in pictures(env, *(f"over-{kind}" for kind in textured.KINDS)).items():
        top, bottom = picture[10:40].mean(axis=(0, 1)), picture[56:86].mean(axis=(0, 1))
        assert top[1] > 80 > 20 > max(top[0], top[2]), name
        assert min(bottom[0], bottom[2]) > 80 > 20 > bottom[1], name


def test_what_was_stored_before_obj_materials_were_read_loads_as_it_did(scene):
    colors = [
        load_scene(scene.with_name("scene.xml"), loader_version=v).manifest.by_id["mjcf_obj"].rgba for v in (2, 3)
    ]
    assert colors[0] == (0.5, 0.5, 0.5, 1) != colors[1]


def test_it_gets_other_textures_when_asked(scene):
    def table(**options):
        seen = pictures(env := loaded(PICK, scene=scene, **options), "scene", "scene_segmentation")
        return seen["scene"][mask(env, seen["scene_segmentation"], "table")]

    assert len(np.unique(table(randomize="none"), axis=0)) * 3 < len(
        np.unique(table(randomize="none,textures"), axis=0)
    )


@pytest.mark.parametrize("with_uv", [False, True])
def test_decimation_keeps_to_its_tolerance_and_keeps_the_texture_in_place(with_uv, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    ball = trimesh.creation.icosphere(5, radius=0.05)
    whole = Visual(ball.vertices, ball.faces, uv=10 * ball.vertices[:, :2] + 0.5 if with_uv else None)
    coarse = decimated(whole, 0.001)
    radii_m = np.linalg.norm(coarse.vertices[coarse.faces].mean(axis=1), axis=1)
    assert len(coarse.faces) < len(whole.faces) / 20 and np.quantile(abs(radii_m - 0.05), 0.9) < 0.0013
    if with_uv:
        assert coarse.uv == pytest.approx(whole.uv[KDTree(whole.vertices).query(coarse.vertices)[1]])
    (entry,) = tmp_path.rglob("*.npz")
    assert np.array_equal(decimated(whole, 0.001).faces, coarse.faces)
    entry.write_bytes(b"damaged")
    assert np.array_equal(decimated(whole, 0.001).faces, coarse.faces)
