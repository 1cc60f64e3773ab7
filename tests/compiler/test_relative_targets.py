"""Targets that follow an entity or a region."""

import math

import numpy as np
import pytest

import eisa
from eisa.bench.oracle.claims import Claims
from eisa.isa.errors import InputError
from tests.executor.rig import box, scene_file
from tests.program.phrases import invoke, program

CUBE = box("cube", (0.45, -0.2, 0.02), (0.02, 0.02, 0.02), mass=0.05)
TURN_RAD = math.radians(30)
MAT = """<body name="mat" pos="0.5 0.15 0" euler="0 0 30"><geom type="box" size=".12 .1 .005" pos="0 0 .005"/>
  <site name="corner" type="box" size=".03 .03 .03" pos=".06 .05 .04"/></body>"""


def placed(reference, position):
    at = {"kind": "target_ref", "target": "spot"}
    values = [{"position": position, "quaternion_xyzw": [0, 0, 0, 1]}]
    targets = {"spot": {"kind": "cyclic_pose", "relative_to": reference, "values": values}}
    return program(invoke("pick", object="cube"), invoke("place", object="cube", at=at)) | {"targets": targets}


@pytest.mark.slow
@pytest.mark.parametrize(("reference", "position"), [("mat", [0.07, 0.05, 0.032]), ("corner", [0.01, 0, 0.022])])
def test_the_pose_moves_and_turns_with_its_reference(tmp_path, reference, position):
    task = placed(reference, position)
    result = eisa.run(task, scene=scene_file(tmp_path, CUBE, MAT), out=tmp_path / "run", save_physics=True)
    assert result.status == "succeeded"
    record = Claims().record(tmp_path / "run")
    cube = record.data.body("cube")
    cos, sin = math.cos(TURN_RAD), math.sin(TURN_RAD)
    assert cube.xpos == pytest.approx((0.5 + 0.07 * cos - 0.05 * sin, 0.15 + 0.07 * sin + 0.05 * cos, 0.03), abs=0.004)
    assert np.arctan2(cube.xmat[3], cube.xmat[0]) == pytest.approx(TURN_RAD, abs=0.05)
    assert Claims.of(task).faults(record) == []
    assert "is not under its target" in Claims.of(placed(reference, [-0.05, 0, 0.03])).faults(record)[0]


@pytest.mark.parametrize(("reference", "cause"), [("matt", "unknown entity 'matt'"), ("cube", "moves with 'cube'")])
def test_a_bad_reference_is_named(tmp_path, reference, cause):
    with pytest.raises(InputError, match=cause):
        eisa.compile_task(placed(reference, [0, 0, 0.1]), scene=scene_file(tmp_path, CUBE, MAT))
