"""Lids on rims: the plan, the predicate and the physics."""

import json

import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.bench.oracle.claims import Claims
from eisa.bench.outcome import measure
from eisa.isa.errors import Code, Failure
from eisa.planning.stages.cover import Cover
from eisa.planning.stages.place import Place
from tests.executor.rig import ROBOTS, box, crate, scene_file, toward
from tests.planning.given import carry, group_in, last_solution, pick
from tests.program.phrases import invoke, program


def pot(heading=0):
    """Oblong, 160 by 110 mm and 30 mm high."""
    walls = "".join(
        f'<geom type="box" size=".08 .002 .015" pos="0 {side * 0.053} .015"/>'
        f'<geom type="box" size=".002 .055 .015" pos="{side * 0.078} 0 .015"/>'
        for side in (-1, 1)
    )
    floor = '<geom type="box" size=".08 .055 .002" pos="0 0 .002"/>'
    return f'<body name="pot" pos="0.5 0.15 0" euler="0 0 {heading}"><freejoint/>{floor}{walls}</body>'


def lid(length_m=0.17, width_m=0.12):
    return f"""<body name="lid" pos="0.47 -0.15 0.003"><freejoint/>
      <geom type="box" size="{length_m / 2} {width_m / 2} .003" mass=".1"/>
      <geom type="cylinder" size=".011 .014" pos="0 0 .017" mass=".02"/></body>"""


def covered(*bodies):
    return last_solution(group_in(*bodies), pick("lid", carry(Cover, "lid", toward("covering", "pot"))))


COVER = program(invoke("pick", object="lid"), invoke("registered", call_id="eisa.cover", arguments={"target": "pot"}))


def test_an_oblong_lid_is_turned_to_fit_and_centered():
    poses = covered(pot(55), lid()).after.state.poses
    assert poses["lid"].position == pytest.approx((0.5, 0.15, 0.033), abs=0.002)
    assert abs(poses["lid"].rotation[:, 0] @ poses["pot"].rotation[:, 0]) == pytest.approx(1, abs=1e-3)


def test_a_lid_that_is_too_narrow_may_lie_on_the_rim_but_does_not_cover():
    bodies = pot(), lid(width_m=0.06)
    with pytest.raises(Failure, match=r"it would close \d+% of the mouth") as caught:
        covered(*bodies)
    assert caught.value.error.code == Code.NO_FREE_SPOT
    laid = last_solution(group_in(*bodies), pick("lid", carry(Place, "lid", toward("on", "pot"))))
    assert laid.after.state.poses["lid"].position[2] == pytest.approx(0.033, abs=0.002)


def test_a_lid_is_not_wedged_on_edge_to_get_it_inside():
    disc = """<body name="lid" pos="0.47 -0.15 0.153"><freejoint/>
      <geom type="cylinder" size=".09 .003" mass=".1"/></body>"""
    bodies = crate("pot", 0.5, 0.15, 0.055, 0.1), disc, box("stand", (0.47, -0.15, 0.075), (0.02, 0.02, 0.075))
    with pytest.raises(Failure, match="there is no room inside 'pot'"):
        last_solution(group_in(*bodies), pick("lid", carry(Place, "lid", toward("inside", "pot"))))


@pytest.mark.parametrize(("depth_m", "thickness_m"), [(0.032, 0.01), (0.1, 0.071)])
def test_what_lies_on_the_floor_covers_nothing(depth_m, thickness_m):
    fallen = box("lid", (0.5, 0, 0.004 + thickness_m / 2), (0.053, 0.053, thickness_m / 2), mass=0.05)
    group = group_in(crate("pot", 0.5, 0, 0.06, depth_m), fallen)
    pot, lid = (group.scene.body(name, group.state.poses[name]) for name in ("pot", "lid"))
    assert pot.mouth.covered_share(lid.solid) == 0


def test_a_block_has_no_mouth_to_cover():
    with pytest.raises(Failure, match="has no open mouth"):
        covered(box("pot", (0.5, 0.15, 0.02), (0.05, 0.05, 0.02)), lid())


def test_a_lid_on_a_rim_goes_with_its_pot():
    group = covered(pot(), lid()).after
    assert group.scene.supported_objects("pot", group.state.poses) == ["lid"]


@pytest.mark.slow
@pytest.mark.parametrize("robot", ROBOTS)
def test_the_lid_closes_the_pot_and_the_physics_agrees(tmp_path, robot):
    (file := tmp_path / "program.json").write_text(json.dumps(COVER))
    outcome = measure(file, RunConfig(scene=scene_file(tmp_path, pot(55), lid()), robot=robot))
    assert (outcome.status, outcome.message) == ("succeeded", "")


@pytest.mark.slow
def test_neither_the_predicate_nor_the_oracle_takes_a_slat_on_the_rim_for_a_cover(tmp_path):
    laid = program(invoke("pick", object="lid"), invoke("place", object="lid", on="pot"))
    claim = {"type": "relation", "subject": "lid", "relation": "covering", "object": "pot"}
    scene = scene_file(tmp_path, pot(), lid(width_m=0.06))
    result = eisa.run(laid | {"goals": [claim]}, scene=scene, out=tmp_path / "run", save_physics=True)
    assert "share of the mouth of pot closed" in result.error.message
    assert Claims.of(laid).faults(tmp_path / "run") == []
    assert Claims.of(COVER).faults(tmp_path / "run") == ["lid does not close pot"]
