"""A ball on a ball will come off, however slowly it creeps and whatever walls are round it."""

import numpy as np
import pytest

from tests.executor.rig import Bench, check, crate, wait


def bead(name, x, z):
    geom = '<geom size="0.007" mass="0.004" condim="6" friction="0.3 0.005 0.001"/>'
    return f'<body name="{name}" pos="{x} 0 {z}"><freejoint/>{geom}</body>'


@pytest.mark.parametrize(
    ("x", "z", "state"), [(0.5, 0.025, "FAILED"), (0.53, 0.011, "SUCCEEDED")], ids=["on", "beside"]
)
def test_a_creeping_bead_lasts_only_on_the_floor_of_its_box(x, z, state):
    walls = crate("box", 0.5, 0, 0.05, 0.06), crate("socket", 0.5, 0, 0.00995, 0.014)
    bench = Bench(*walls, bead("lower", 0.5, 0.011), bead("upper", x, z))
    _, verdict = bench.start(wait(0.5), check({"type": "eisa/lasting"}, 0.3, "upper"))
    while not bench.executor.idle:
        bench.shift("upper", np.array([2e-6, 0, 0]))  # 0.1 mm a second
        bench.tick()
    assert (bench.state(verdict), bench.position("upper")[2]) == (state, pytest.approx(z, abs=0.001))
