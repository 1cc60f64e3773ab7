import mujoco
import pytest

import eisa
from eisa.model.physics import set_physics
from tests.executor.rig import box

NO_MASKS, OWN_MASKS = 'contype="0" conaffinity="0"', 'contype="2" conaffinity="2"'


def tabletop(table="", cube="", plate=""):
    return (
        box("table", (0.4, 0, -0.02), (0.6, 0.6, 0.02), more=f'name="top" {table}')
        + box("cube", (0.5, -0.15, 0.02), mass=0.1, more=f'name="die" {cube}')
        + box("plate", (0.5, 0.15, 0.005), (0.06, 0.06, 0.005), more=plate)
        + box("crate", (0.9, 0.5, 0.02), mass=0.1, more=f'name="far" {cube}')
    )


PAIRS = '<contact><pair geom1="top" geom2="die"/><pair geom1="top" geom2="far"/></contact>'


@pytest.mark.parametrize(
    ("world", "rest"),
    [
        (tabletop(), PAIRS),
        (tabletop(NO_MASKS, NO_MASKS), PAIRS),
        (tabletop('contype="2" conaffinity="2"', 'contype="3" conaffinity="3"'), ""),
    ],
    ids=["pairs as well", "pairs alone", "a table without the robot's bit"],
)
def test_a_thing_is_moved_however_the_scene_declares_its_contacts(mjcf, world, rest):
    scene = mjcf(world, rest)
    assert len(scene.spec.pairs) == rest.count("<pair")  # the physics keeps them
    assert eisa.do("put the cube on the plate", scene=scene.file).status == "succeeded"


def test_what_starts_within_another_by_its_masks_is_not_thrown_out(mjcf, simulate):
    fog = box("fog", (0.5, -0.15, 0.03), (0.05, 0.05, 0.03))
    data = simulate(mjcf(tabletop('contype="3" conaffinity="3"', OWN_MASKS) + fog), 0.3)
    assert data.body("cube").xpos == pytest.approx([0.5, -0.15, 0.02], abs=0.001)


def test_each_option_that_a_run_overrides_is_listed(mjcf):
    options = 'timestep="0.01" integrator="RK4" solver="CG" cone="pyramidal" impratio="2" fricmix="max" iterations="5"'
    scene = mjcf(
        tabletop(), f'<option {options} noslip_iterations="9" tolerance="0.1" ls_iterations="7" density="1.2"/>'
    )
    run = scene.spec.copy()
    set_physics(run)
    keys = [key for key in dir(mujoco.MjOption) if not key.startswith("_") and not key.endswith("flags")]
    overridden = {key for key in keys if str(getattr(run.option, key)) != str(getattr(scene.spec.option, key))}
    assert {each.split(":")[0] for each in scene.unused} == {f"option {key}" for key in overridden}
