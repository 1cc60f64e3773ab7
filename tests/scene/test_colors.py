"""A thing's colour, from what a viewer would show."""

from PIL import Image

from eisa.command.interpret import interpret
from eisa.scene import load_scene
from tests.scene.exported import block, body, box, layout_of, write

# A tetrahedron whose faces use only one corner of their texture.
WEDGE = "v 0 0 0\nv .04 0 0\nv 0 .04 0\nv 0 0 .04\nvt .1 .9\n" + "".join(
    f"f {a}/1 {b}/1 {c}/1\n" for a, b, c in ((1, 3, 2), (1, 2, 4), (1, 4, 3), (2, 3, 4))
)


def test_textures_and_materials_give_colours(tmp_path):
    atlas = Image.new("RGB", (40, 40), (20, 40, 220))
    atlas.paste((220, 30, 20), (0, 0, 12, 12))
    atlas.save(tmp_path / "atlas.png")
    stripes = Image.new("RGB", (40, 40), (250, 250, 250))
    stripes.paste((240, 220, 20), (0, 0, 14, 40))
    stripes.save(tmp_path / "stripes.png")
    (tmp_path / "wedge.obj").write_text(WEDGE)
    assets = '<mesh name="wedge" file="wedge.obj"/><material name="paint" rgba="0.1 0.7 0.2 1"/>' + "".join(
        f'<texture name="{name}" type="2d" file="{name}.png"/><material name="{name}" texture="{name}"/>'
        for name in ("atlas", "stripes")
    )
    hull = box((0, 0, 0.02), (0.021, 0.021, 0.02), 'rgba="0.8 0.8 0.8 0.3"')
    skin = box((0, 0, 0.02), (0.02, 0.02, 0.02), 'material="paint" contype="0" conaffinity="0"')
    file = write(
        tmp_path,
        body("toy_1", (0.4, 0, 0), '<geom type="mesh" mesh="wedge" material="atlas"/>', free=True),
        block("toy_2", 0.4, 0.1, more='material="atlas"'),
        block("toy_3", 0.4, 0.2, more='material="stripes"'),
        body("toy_4", (0.4, 0.3, 0), hull, skin, free=True),
        assets=assets,
    )
    assert load_scene(file).manifest.by_id["toy_1"].rgba == (0.8627, 0.1176, 0.0784, 1)
    layout = layout_of(file)
    for colour, name in (("red", "toy_1"), ("blue", "toy_2"), ("white and yellow", "toy_3"), ("green", "toy_4")):
        assert str(interpret(f"pick up the {colour} toy", layout)) == f"holding({name})"
