import pytest

from eisa.isa.errors import InputError

PART = """<mujoco><worldbody>
<geom type="box" size="0.1 0.1 0.02" pos="0 0 0.02" mass="3"/>
<body name="lid" pos="0 0 0.06">
<joint name="rail" type="slide" range="0 0.1" stiffness="10" damping="2" frictionloss="1"/>
<geom type="capsule" size="0.01" fromto="0 0 0 0.1 0 0" mass="1"/>
</body></worldbody>{}</mujoco>"""


@pytest.fixture
def varied(env, tmp_path):
    def load(func, rest="", **params):
        (tmp_path / "part.xml").write_text(PART.format(rest))
        event = {"func": f"randomize_{func}", "params": {"entity_cfg": {"uid": "box"}, **params}}
        return env(articulation=[{"uid": "box", "fpath": "part.xml"}], events=[event])

    return load


def test_a_part_grows_with_its_travel(varied, simulate):
    scene = varied("rigid_object_scale", scale_range=[2, 2])
    lid = scene.manifest.by_id["lid"]
    assert (*lid.shapes[0].half_size_m, *lid.joints[0].limits) == pytest.approx((0.02, 0.02, 0.12, 0, 0.2))
    assert simulate(scene).body("lid").xpos[2] == pytest.approx(0.12)


def test_a_part_shares_its_new_mass_as_it_did_the_old(varied):
    entities = varied("rigid_object_mass", mass_range=[2, 2]).manifest.by_id
    assert (entities["box"].mass_kg, entities["lid"].mass_kg) == pytest.approx((1.5, 0.5))


def test_a_joint_gets_stiffer_in_every_way(varied):
    rail = varied("joint_resistance", factor_range=[3, 3]).spec.copy().compile().joint("rail")
    assert (rail.stiffness[0], rail.damping[0], rail.frictionloss[0]) == (30, 6, 3)


def test_a_scale_that_would_change_its_working_is_refused(varied):
    with pytest.raises(InputError, match="as a whole"):
        varied("rigid_object_scale", scale_range=[[1, 1, 2], [1, 1, 2]])
    with pytest.raises(InputError, match="equalities"):
        varied("rigid_object_scale", '<equality><joint joint1="rail"/></equality>', scale_range=[2, 2])


def test_a_marker_has_a_place_and_stops_nothing(env, simulate):
    cube = {"shape": {"shape_type": "Cube", "size": [0.1, 0.1, 0.1]}}
    spot = {"uid": "spot", "body_type": "marker", "init_pos": [0, 0, 0.05], **cube}
    scene = env({"uid": "cube", "init_pos": [0, 0, 0.15], **cube}, background=[spot])
    assert scene.manifest.by_id["spot"].shapes == ()
    assert simulate(scene, 1).body("cube").xpos[2] == pytest.approx(0.05, abs=0.002)
