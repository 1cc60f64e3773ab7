import pytest

from eisa.isa.errors import InputError

GEOM = '<geom size="0.01"/>'


def replicate(count, inner=GEOM):
    return f'<replicate count="{count}" offset="0.1 0 0">{inner}</replicate>'


def test_a_moderate_number_of_copies_loads(mjcf):
    assert len(mjcf(replicate(10, replicate(10)) + replicate(200)).manifest.entities) == 301


@pytest.mark.parametrize(
    ("world", "rest"),
    [
        (replicate(1000, replicate(1000)), ""),
        (replicate(2_000_000_000, ""), ""),
        (replicate(200, '<include file="row.xml"/>'), ""),
        (
            replicate(200, '<attach model="m" body="row" prefix="a"/>'),
            '<asset><model name="m" file="model.xml"/></asset>',
        ),
        ('<flexcomp name="f" type="grid" count="500 500 500" dim="3"/>', ""),
        (GEOM, '<asset><texture name="t" builtin="flat" type="2d" width="40000" height="40000"/></asset>'),
        (GEOM, '<size nkey="100000000"/>'),
    ],
)
def test_a_small_file_that_expands_to_a_huge_model_is_refused(mjcf, tmp_path, world, rest):
    (tmp_path / "row.xml").write_text(f"<mujocoinclude>{replicate(200)}</mujocoinclude>")
    (tmp_path / "model.xml").write_text(
        f'<mujoco><worldbody><body name="row">{replicate(200)}</body></worldbody></mujoco>'
    )
    with pytest.raises(InputError) as caught:
        mjcf(world, rest)
    assert (caught.value.error.code, caught.value.file.name) == ("INVALID.TOO_LARGE", "scene.xml")
