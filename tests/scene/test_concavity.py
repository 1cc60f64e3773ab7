import json
from itertools import product

import numpy as np
import pytest
import trimesh

import eisa
from eisa.scene import load_scene
from tests.executor.rig import CUBE, box

TABLE = box("table", (0.4, 0, -0.02), (0.7, 0.6, 0.02))
BOWL = [[0, 0], [0.06, 0], [0.08, 0.05], [0.076, 0.05], [0.057, 0.004], [0, 0.004]]
BOTTLE = [[0, 0], [0.03, 0], [0.03, 0.1], [0.015, 0.13], [0.015, 0.16], [0, 0.16]]
ASSET = '<asset><mesh name="m" file="m.stl"/></asset>'


@pytest.fixture
def bowl(tmp_path):
    trimesh.creation.revolve(BOWL, sections=8).export(tmp_path / "m.stl")


def one_solid(*boxes):
    """The surface of a union of boxes, each given by its low and high corner, as a CAD program would export it."""
    grid = [np.unique([corner[axis] for each in boxes for corner in each]) for axis in range(3)]
    faces = {}
    for cell in product(*(range(len(lines) - 1) for lines in grid)):
        bounds = np.array([lines[index : index + 2] for lines, index in zip(grid, cell, strict=True)]).T
        if any((low <= bounds[0]).all() and (bounds[1] <= high).all() for low, high in boxes):
            cube = trimesh.creation.box(bounds=bounds)
            for side in cube.facets:
                points = cube.triangles[side].reshape(-1, 3)
                key = tuple((points.min(axis=0) + points.max(axis=0)).round(7) + 0.0)
                if faces.pop(key, None) is None:  # a face between two cells is inside
                    faces[key] = cube.triangles[side]
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(np.vstack(list(faces.values()))))


@pytest.mark.parametrize(
    ("holder", "sentence"),
    [
        ('<body name="bowl" pos="0.5 0.15 0"><freejoint/><geom type="mesh" mesh="m" mass="0.3"/></body>', "in"),
        ('<frame pos="0.5 0.15 0"><geom name="bowl" type="mesh" mesh="m"/></frame>', "to"),
    ],
    ids=["loose", "a geom of the world"],
)
def test_a_cube_ends_on_the_floor_of_a_mesh_bowl(mjcf, bowl, holder, sentence):
    scene = mjcf(TABLE + CUBE + holder, ASSET)
    assert scene.manifest.by_id.keys() == {"table", "cube", "bowl", "ground"}
    result = eisa.do(f"move the cube {sentence} the bowl", scene=scene.file)
    assert result.status == "succeeded"
    assert result.objects["cube"].position_m == pytest.approx((0.5, 0.15, 0.024), abs=0.02)
    assert result.objects["cube"].position_m[2] == pytest.approx(0.024, abs=0.003)


def test_what_was_laid_on_a_hull_falls_in_and_the_user_is_told(mjcf, bowl, simulate, caplog):
    lid = box("cube", (0, 0, 0.07), mass=0.1)
    scene = mjcf(f'<body name="bowl"><geom type="mesh" mesh="m"/></body>{lid}', ASSET)
    assert "'cube' lies on the convex hull of 'bowl'" in caplog.text
    assert simulate(scene, 1).body("cube").xpos[2] == pytest.approx(0.024, abs=0.003)


@pytest.mark.parametrize(
    ("profile", "attributes"),
    [(BOWL, 'contype="0" conaffinity="0"'), (BOTTLE, ""), ([[0, 0], [0.03, 0], [0.03, 0.1], [0, 0.098]], "")],
    ids=["only drawn", "a loose bottle", "a can with a shallow dent"],
)
def test_a_mesh_that_hides_nothing_is_left_whole(mjcf, tmp_path, profile, attributes):
    trimesh.creation.revolve(profile, sections=12).export(tmp_path / "m.stl")
    scene = mjcf(f'<body name="thing"><freejoint/><geom type="mesh" mesh="m" {attributes}/></body>', ASSET)
    assert len(scene.spec.body("thing").geoms) == 1


def test_a_part_whose_drawer_and_handle_are_one_mesh_is_opened(tmp_path):
    one_solid(
        ([-0.1, -0.13, 0], [0.11, 0.13, 0.12]),
        ([-0.1, -0.13, 0.2], [0.11, 0.13, 0.21]),
        *(([-0.1, y, 0], [0.11, y + 0.01, 0.21]) for y in (-0.13, 0.12)),
        ([0.1, -0.13, 0], [0.11, 0.13, 0.21]),
    ).export(tmp_path / "case.stl", "stl_ascii")
    one_solid(
        ([-0.1, -0.118, 0.122], [0.09, 0.118, 0.13]),
        *(([-0.1, y, 0.122], [0.09, y + 0.008, 0.19]) for y in (-0.118, 0.11)),
        *(([x, -0.118, 0.122], [x + 0.008, 0.118, 0.19]) for x in (-0.1, 0.082)),
        *(([-0.15, y, 0.15], [-0.1, y + 0.01, 0.162]) for y in (-0.06, 0.05)),
        ([-0.15, -0.06, 0.15], [-0.138, 0.06, 0.162]),
    ).export(tmp_path / "drawer.dae")
    links = "".join(
        f'<link name="{file[:-4]}"><collision><geometry><mesh filename="{file}"/></geometry></collision></link>'
        for file in ("case.stl", "drawer.dae")
    )
    joint = """<joint name="slide" type="prismatic"><parent link="case"/><child link="drawer"/><axis xyz="-1 0 0"/>
        <limit lower="0" upper="0.14" effort="9" velocity="1"/><dynamics damping="5" friction="1"/></joint>"""
    (tmp_path / "chest.urdf").write_text(f'<robot name="chest">{links}{joint}</robot>')
    chest = {"uid": "chest", "fpath": "chest.urdf", "init_pos": [0.75, 0, 0]}
    (file := tmp_path / "env.json").write_text(
        json.dumps({"environment_id": "e", "simulation": {"articulation": [chest]}})
    )
    assert load_scene(file).manifest.by_id["drawer"].handle
    assert eisa.do("open the drawer", scene=file).status == "succeeded"
