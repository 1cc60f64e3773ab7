import mujoco
import numpy as np
import pytest

from eisa.isa.errors import InputError
from eisa.model.physics import set_physics


def cube(uid, edge=0.04, at=(0, 0, 0.02), **more):
    return {"uid": uid, "shape": {"shape_type": "Cube", "size": [edge] * 3}, "init_pos": at, **more}


def event(what, uid, **params):
    return {"func": f"randomize_rigid_object_{what}", "mode": "reset", "params": {"entity_cfg": {"uid": uid}, **params}}


def scatter(uid, reach, **params):
    return event("pose", uid, position_range=[[-reach, -reach, 0], [reach, reach, 0]], **params)


def test_an_object_is_built_as_written(env, simulate):
    attrs = {"mass_props": {"mass": 0.2}, "material_props": {"static_friction": 0.9, "dynamic_friction": 0.6}}
    scene = env(cube("a", init_rot=[90, 0, 90], body_scale=[1, 2, 3], attrs=attrs, color=[0, 0, 1]))
    a = scene.manifest.by_id["a"]
    assert (a.mobility, a.mass_kg, a.friction, a.rgba) == ("movable", pytest.approx(0.2), 0.6, (0, 0, 1, 1))
    assert a.shapes[0].half_size_m == pytest.approx((0.02, 0.04, 0.06))
    assert simulate(scene).body("a").xmat == pytest.approx([0, -1, 0, 0, 0, -1, 1, 0, 0])  # Rx Rz


def test_a_bin_is_open(env, simulate):
    crate = {"uid": "bin", "shape": {"shape_type": "Bin", "size": [0.1, 0.1, 0.06]}, "init_pos": [0, 0, 0.03]}
    data = simulate(env(cube("a", at=[0, 0, 0.1]), background=[crate]), 1)
    assert data.body("a").xpos[2] == pytest.approx(0.024, abs=1e-3)


def test_a_ball_rolls_to_a_stop_under_a_runs_physics(env):
    spec = env({"uid": "b", "shape": {"shape_type": "Sphere", "radius": 0.02}, "init_pos": [0, 0, 0.02]}).spec.copy()
    set_physics(spec)
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qvel[:] = 0.1, 0, 0, 0, 5, 0
    mujoco.mj_step(model, data, 250)
    assert abs(data.qvel[0]) < 0.002


@pytest.mark.parametrize("seed", range(5))
def test_a_varied_stack_still_stands(env, simulate, seed):
    events = [scatter("base", 0.3), *(event("scale", uid, scale_range=[0.6, 1.5]) for uid in ("base", "top"))]
    scene = env(cube("top", at=(0, 0, 0.12)), cube("base", 0.1, (0, 0, 0.05)), events=events, seed=seed)
    base, top = (scene.manifest.by_id[uid].shapes[0].half_size_m[2] for uid in ("base", "top"))
    data = simulate(scene)
    assert data.body("base").xpos[2] == pytest.approx(base)
    assert data.body("top").xpos == pytest.approx([*data.body("base").xpos[:2], 2 * base + top])
    assert data.body("base").xpos[0] and base != 0.05


@pytest.mark.parametrize("seed", range(5))
def test_scattered_objects_keep_their_clearance(env, simulate, seed):
    data = simulate(env(*map(cube, "abcd"), events=[scatter(uid, 0.1, clearance=0.03) for uid in "abcd"], seed=seed))
    centres = np.array([data.body(uid).xpos for uid in "abcd"])
    gaps = np.linalg.norm((np.abs(centres[:, None] - centres) - 0.04).clip(min=0), axis=2)
    assert gaps[np.triu_indices(4, 1)].min() >= 0.0299


def test_a_crowded_layout_is_refused_with_the_remedy(env):
    with pytest.raises(InputError, match=r"1000 samples.*overlap by .* widen position_range"):
        env(cube("a"), cube("b"), events=[scatter("a", 0.01)])


def test_objects_settle_on_request(env, simulate):
    scene = env(cube("a", at=(0, 0, 0.1)), events=[{"func": "wait_for_dynamic_objects_to_settle"}])
    assert simulate(scene).body("a").xpos[2] == pytest.approx(0.02, abs=2e-4)


def test_settings_of_another_simulator_are_listed(env):
    scene = env(
        cube("a", attrs={"rigid_props": {"linear_damping": 0.7}}),
        light={"direct": [{"uid": "sun"}]},
        events=[{"func": "randomize_light", "mode": "interval"}],
    )
    assert set(scene.unused) == {
        "$.simulation.rigid_object[0].attrs.rigid_props.linear_damping",
        "$.simulation.light",
        "$.env.events.event_0",
    }


@pytest.mark.parametrize(
    ("objects", "events", "cause"),
    [
        ([cube("a", init_poss=[0, 0, 0])], [], "did you mean 'init_pos'"),
        ([cube("a", attrs={"material_props": {"static_fricton": 1}})], [], "did you mean 'static_friction'"),
        ([cube("a", attrs={"material_props": {"restitution": 0.8}})], [], "restitution of 0.8"),
        ([cube("a", attrs={"rigid_props": {"has_gravity": False}})], [], "without weight"),
        ([cube("a", edge=-1)], [], "greater than 0"),
        ([cube("a", edge=40)], [], "measures 40 x 40 x 40 m"),
        ([cube("a"), cube("a")], [], "'a' is taken"),
        ([cube("apple")], [scatter("aple", 0.1)], "did you mean 'apple'"),
        ([cube("a")], [event("mass", "a", mass_range=[2, 1])], "low end 2.0 is above"),
        ([cube("a")], [{"func": "teleport"}], "unknown func 'teleport'"),
    ],
)
def test_faults_name_the_line_and_the_cause(env, objects, events, cause):
    with pytest.raises(InputError, match=cause) as caught:
        env(*objects, events=events)
    assert caught.value.line > 3
