"""Parts that are inferred from a shape, or named in a scene."""

import numpy as np
import pytest

from eisa.geometry.parts import has_part, outside_m, part_zones
from eisa.isa.errors import Failure
from eisa.scene import load_scene
from tests import household as h
from tests.executor.rig import scene_file


def described(folder, geoms):
    return load_scene(scene_file(folder, h.loose("thing", geoms))).manifest.by_id["thing"]


def is_on(info, part, point, **more):
    return outside_m(part_zones(info, part, **more), np.array(point, float)) < 1e-3


@pytest.mark.parametrize(
    ("geoms", "part", "on", "off"),
    [
        (h.mug(), "handle", (0.073, 0, 0.045), (0.035, 0, 0.045)),
        (h.mug(0.05, 0.06), "handle", (0.088, 0, 0.03), (0.05, 0, 0.03)),
        (h.mug(), "rim", (-0.035, 0, 0.08), (-0.035, 0, 0.05)),
        (h.mug(), "body", (-0.035, 0, 0.05), (0.073, 0, 0.045)),
        (h.pan(), "handle", (0.12, 0, 0.03), (0.07, 0, 0.03)),
        (h.pan(), "rim", (0, 0.07, 0.03), (0.12, 0, 0.03)),
        (h.pot(), "handle", (0, 0.09, 0.07), (0.07, 0, 0.07)),
        (h.pot(), "handle", (0, -0.09, 0.07), (0, -0.07, 0.04)),
        (h.pail(), "handle", (0, 0, 0.13), (0, 0.055, 0.07)),
        (h.pail(), "rim", (0, 0.055, 0.07), (0, 0, 0.13)),
        (h.teapot(), "handle", (0.08, 0, 0.04), (-0.08, 0, 0.063)),
        (h.bottle(), "neck", (0, 0, 0.14), (0, 0, 0.11)),
        (h.bottle(0.018, 0.06, 0.008), "neck", (0, 0, 0.08), (0, 0, 0.05)),
        (h.goblet(), "stem", (0, 0, 0.04), (0.03, 0, 0.1)),
        (h.lid(), "knob", (0, 0, 0.02), (0.04, 0, 0.003)),
        (h.hammer(), "handle", (-0.03, 0, 0.012), (0.095, 0.03, 0.014)),
        (h.screwdriver(), "handle", (-0.04, 0, 0.014), (0.05, 0, 0.014)),
        (h.knife(), "handle", (-0.05, 0, 0.008), (0.06, 0, 0.008)),
        (h.vessel(0.03, 0.045, flare=0.7), "rim", (0.063, 0, 0.04), (0.037, 0, 0.009)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
@pytest.mark.parametrize("on_its_side", [False, True])
def test_a_part_is_found_from_the_shape_however_the_frame_lies(tmp_path, geoms, part, on, off, on_its_side):
    if on_its_side:
        geoms = f'<frame euler="90 0 0">{geoms}</frame>'
        on, off = ((x, -z, y) for x, y, z in (on, off))
    info = described(tmp_path, geoms)
    assert (is_on(info, part, on), is_on(info, part, off)) == (True, False)


@pytest.mark.parametrize(
    ("geoms", "lacks"),
    [
        (h.block((0, 0, 0.02), (0.02, 0.02, 0.02)), ("handle", "rim", "neck")),
        (h.block((0, 0, 0.01), (0.1, 0.01, 0.01)), ("handle", "rim", "neck")),
        (h.bottle(), ("handle", "rim")),
        (h.vessel(0.03, 0.045, flare=0.7), ("handle", "neck")),
        (h.teapot(), ("neck", "rim", "spout")),
        (h.hammer(), ("neck", "rim")),
        (h.screwdriver(), ("neck", "rim")),
    ],
    ids=["cube", "bar", "bottle", "bowl", "teapot", "hammer", "screwdriver"],
)
def test_no_part_is_made_up(tmp_path, geoms, lacks):
    info = described(tmp_path, geoms)
    assert [part for part in lacks if has_part(info, part)] == []


def test_a_missing_part_is_refused_with_those_that_there_are(tmp_path):
    with pytest.raises(Failure, match=r"'thing' has no handle.*it has: neck, body, top, bottom"):
        part_zones(described(tmp_path, h.bottle()), "handle")


@pytest.mark.parametrize(
    "head",
    [
        h.block((0.095, 0, 0.014), (0.015, 0.045, 0.014), 'name="thing_handle_1"'),
        f'<body name="CarryHandle">{h.block((0.095, 0, 0.014), (0.015, 0.045, 0.014))}</body>',
        h.block((0.095, 0, 0.014), (0.015, 0.045, 0.014)) + '<site name="handle" pos="0.1 0.02 0.014"/>',
        h.block((0.095, 0, 0.014), (0.015, 0.045, 0.014))
        + h.block((0.095, 0, 0.014), (0.016, 0.046, 0.015), 'name="handle" contype="0" conaffinity="0"'),
    ],
    ids=["geom", "body", "site", "visual"],
)
def test_a_name_in_the_scene_wins_over_the_shape(tmp_path, head):
    info = described(tmp_path, h.block((0, 0, 0.012), (0.08, 0.011, 0.011)) + head)
    assert (is_on(info, "handle", (0.095, 0.03, 0.014)), is_on(info, "handle", (0, 0, 0.012))) == (True, False)


def test_the_top_is_the_half_that_is_up(tmp_path):
    info = described(tmp_path, h.bottle())
    assert is_on(info, "top", (0, 0, 0.1)) and not is_on(info, "top", (0, 0, 0.07))
    assert is_on(info, "top", (0, 0, 0.07), up=np.array([0, 0, -1.0]))
