"""Sites as regions: what bears them, and their use in programs and graphs."""

import pytest

import eisa
from eisa.bench.oracle.physics import Record
from eisa.scene import load_scene
from tests.api.runs import graph
from tests.scene.exported import block, body, box, crate, site, write

TRAY = body(
    "tray",
    (0.5, 0.2, 0),
    crate(0.08, 0.12, 0.03),
    site("far_end", (0, 0.07, 0.02), (0.07, 0.04, 0.02)),
    more='euler="0 0 0.5"',
)
ZONES = site("zone", (0, -0.25, -0.02), (0.03, 0.03, 0.005)) + site("sky", (0, 0, 0.3), (0.05,), "sphere")


def program(**where):
    calls = [{"kind": "pick", "object": "cube"}, {"kind": "place", "object": "cube", **where}]
    items = [{"kind": "invoke", "call": call} for call in calls]
    return {"program_id": "move", "program": {"kind": "sequence", "items": items}}


def claim(region):
    contract = {
        "success": {"type": "relation", "subject": "cube", "relation": "inside", "object": region},
        "verify_within": {"value": 0.2, "unit": "s"},
    }
    parameters = {"duration": {"value": 0.2, "unit": "s"}}
    return graph({"node_id": "check", "opcode": "WAIT", "parameters": parameters, "contract": contract})


def test_a_region_knows_what_bears_it(tmp_path):
    marker = '<site name="dot" pos="0 0 0"/>' + site("robot_mount", (0, 0, 0), (0.1, 0.1, 0.1))
    roof = body("roof", (0.9, 0, 0), box((0, 0, 0.2), (0.1, 0.1, 0.01)), site("roof", (0, 0, 0.09), (0.1, 0.1, 0.09)))
    file = write(tmp_path, TRAY, roof, marker, site("loose", (0.2, 0, 0), (0.02, 0.02, 0.001)), sites=ZONES)
    found = {r.id: (r.owner, r.support, r.enclosed, r.covered) for r in load_scene(file).manifest.regions}
    assert found == {
        "loose": ("table_1_main", "table_1_main", False, False),
        "zone": ("table_1_main", "table_1_main", False, False),
        "sky": ("table_1_main", None, False, False),
        "far_end": ("tray", "tray", True, False),
        "roof_site": ("roof", "table_1_main", False, True),
    }


@pytest.mark.parametrize(
    ("where", "support", "half_m"),
    [({"inside": "zone"}, "table_1_main", (0.03, 0.03)), ({"on": "far_end"}, "tray", (0.07, 0.04))],
)
def test_a_program_places_in_a_region(tmp_path, where, support, half_m):
    file = write(tmp_path, block("cube", 0.45, -0.05), TRAY, sites=ZONES)
    result = eisa.run(program(**where), scene=file, out=tmp_path / "run", save_physics=True)
    assert result.status == "succeeded", result.error
    record, (region,) = Record(tmp_path / "run"), where.values()
    place = record.data.site(region)
    offset = (record.data.body("cube").xpos - place.xpos) @ place.xmat.reshape(3, 3)
    assert record.on("cube", support) and (abs(offset[:2]) < half_m).all()


@pytest.mark.parametrize(("y_m", "status"), [(-0.225, "succeeded"), (-0.215, "failed")])
def test_a_graph_judges_a_region_at_its_edge(tmp_path, y_m, status):
    result = eisa.run(claim("zone"), scene=write(tmp_path, block("cube", 0.5, y_m), sites=ZONES))
    assert result.status == status and (status == "succeeded" or "distance outside zone 0.005" in result.error.message)


def test_what_is_on_a_roof_is_not_in_the_region_under_it(tmp_path):
    boards = [box((0, 0, z), (0.1, 0.1, 0.005)) for z in (0.005, 0.2)]
    shelf = body("shelf", (0.6, 0, 0), *boards, site("lower", (0, 0, 0.1), (0.1, 0.1, 0.09)))
    cube = body("cube", (0.6, 0, 0.225), box((0, 0, 0), (0.02, 0.02, 0.02)), free=True)
    result = eisa.run(claim("lower"), scene=write(tmp_path, shelf, cube))
    assert result.status == "failed" and "off the level of lower" in result.error.message


def test_a_region_in_the_air_is_refused(tmp_path):
    file = write(tmp_path, block("cube", 0.45, -0.05), sites=ZONES)
    result = eisa.run(claim("sky"), scene=file)
    assert result.status == "refused" and "no surface is under the region 'sky'" in result.error.message
    with pytest.raises(eisa.InputError, match="no surface is under the region 'sky'"):
        eisa.run(program(on="sky"), scene=file)
