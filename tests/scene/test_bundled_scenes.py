import subprocess
import sys

import numpy as np
import pytest

from benchmarks.random_scenes import generate
from eisa.scene import load_scene
from eisa.tasks import bundled_tasks

SEEDS = range(12)


def movables(scene):
    return [entity for entity in scene.manifest.entities if entity.mobility == "movable"]


def test_listing_the_tasks_loads_no_physics():
    code = (
        "import sys; from eisa.tasks import bundled_tasks\n"
        "assert all(task.description for task in bundled_tasks().values())\n"
        "print({'mujoco', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", bundled_tasks())
def test_each_seed_gives_its_own_scene_at_rest(name, simulate):
    file = bundled_tasks()[name].scene
    first, again, second = (load_scene(file, seed) for seed in (1, 1, 2))
    assert first.manifest == again.manifest
    assert np.array_equal(simulate(first).qpos, simulate(again).qpos)
    moving = [entity for entity in first.manifest.entities if entity.mobility != "fixed"]
    assert any(entity != second.manifest.by_id[entity.id] for entity in moving)  # in size or in mass
    for entity in moving:
        assert not np.allclose(simulate(first).body(entity.id).xpos, simulate(second).body(entity.id).xpos)
    assert simulate(first, 0.5).qpos == pytest.approx(simulate(first).qpos, abs=2e-3)


@pytest.mark.parametrize("name", ["pick_place", "stack_three", "sort_into_bins"])
def test_the_small_tasks_suit_a_hobby_arm(name, simulate):
    for seed in SEEDS:
        scene = load_scene(bundled_tasks()[name].scene, seed)
        data = simulate(scene)
        for entity in movables(scene):
            x, y, _ = scene.work_area.inverse().apply(data.body(entity.id).xpos)
            assert abs(x) <= 0.08 and abs(y) <= 0.15 and entity.mass_kg <= 0.15
            assert all(0.01 <= half <= 0.02 for half in entity.shapes[0].half_size_m)


@pytest.mark.parametrize("seed", range(4))
def test_generated_problems_repeat_and_start_at_rest(seed, tmp_path, simulate):
    case, twin = generate(seed, tmp_path / "a"), generate(seed, tmp_path / "b")
    assert case.scene.read_text() == twin.scene.read_text()
    scene = load_scene(case.scene)
    start = simulate(scene)
    assert 1 <= len(case.on + case.inside) <= 3
    for name, goal in case.on + case.inside:
        load = scene.manifest.by_id[name]
        assert 0.02 <= load.mass_kg <= 0.6 and min(load.shapes[0].half_size_m[:2]) < 0.035
        assert all(0.3 <= np.linalg.norm(start.body(each).xpos[:2]) <= 0.7 for each in (name, goal))
    assert simulate(scene, 0.5).xpos == pytest.approx(start.xpos, abs=2e-3)
