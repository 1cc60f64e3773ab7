"""Loads that cannot stand level: on a slanted rack, and on edge in a slot."""

import json
import math

import pytest

from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from eisa.isa.errors import Failure
from eisa.planning.stages.place import Place
from tests.executor.rig import ROBOTS, scene_file, toward
from tests.planning.given import carry, group_in, last_solution, pick
from tests.program.phrases import invoke, program

JAR = '<body name="jar" pos="0.47 -0.2 0.07"><freejoint/><geom type="box" size=".02 .02 .07" mass=".15"/></body>'
PLATE = """<body name="plate" pos="0.47 -0.2 0.144"><freejoint/>
  <geom type="cylinder" size=".07 .004" mass=".12"/></body>
  <body name="stand" pos="0.47 -0.2 0.07"><geom type="cylinder" size=".025 .07"/></body>"""


def rack(degrees):
    """A slippery board that rises away from the robot, with a lip at its foot."""
    return f"""<body name="rack" pos="0.55 0.2 0.12" euler="0 {-degrees} 0">
      <geom type="box" size=".1 .08 .005" friction=".3"/>
      <geom type="box" size=".005 .08 .015" pos="-.095 0 .02"/></body>"""


def dish_rack():
    """Two rails, and five pairs of pins that are 22 mm apart."""
    pins = "".join(
        f'<geom type="cylinder" size=".003 .035" pos="{x} {y * 0.028} .04"/>'
        for x in (-0.03, 0.03)
        for y in range(-2, 3)
    )
    rails = "".join(f'<geom type="box" size=".005 .08 .01" pos="{x} 0 .01"/>' for x in (-0.03, 0.03))
    return f'<body name="rack" pos="0.55 0.2 0">{rails}{pins}</body>'


def put(entity, *bodies, relation="on", **more):
    goal = toward(relation, "rack") | more
    return last_solution(group_in(*bodies), pick(entity, carry(Place, entity, goal))).after.state.poses[entity]


def test_a_tall_thing_lies_along_a_slope_with_its_base_against_the_lip():
    slope_rad = math.radians(35)
    pose = put("jar", JAR, rack(35))
    assert pose.rotation[:, 2] == pytest.approx((math.cos(slope_rad), 0, math.sin(slope_rad)), abs=0.05)
    along_m = (pose.position - (0.55, 0.2, 0.12)) @ pose.rotation[:, 2]
    assert along_m == pytest.approx(-0.09 + 0.07, abs=0.004)


def test_it_is_not_tilted_if_it_is_to_keep_its_attitude():
    with pytest.raises(Failure, match="there is no room on 'rack'"):
        put("jar", JAR, rack(35), keep_attitude=True)


def test_a_plate_goes_on_edge_between_the_pins_of_a_rack():
    pose = put("plate", PLATE, dish_rack(), relation="inside")
    assert abs(pose.rotation[1, 2]) > 0.9
    assert pose.position[2] < 0.09


@pytest.mark.slow
@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(
    ("name", "relation", "bodies"), [("jar", "on", (JAR, rack(35))), ("plate", "inside", (PLATE, dish_rack()))]
)
def test_it_stays_there_and_the_physics_agrees(tmp_path, robot, name, relation, bodies):
    calls = invoke("pick", object=name), invoke("place", object=name, **{relation: "rack"})
    (file := tmp_path / "program.json").write_text(json.dumps(program(*calls)))
    outcome = measure(file, RunConfig(scene=scene_file(tmp_path, *bodies), robot=robot))
    assert (outcome.status, outcome.message) == ("succeeded", "")
