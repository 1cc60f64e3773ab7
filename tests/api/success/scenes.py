"""A table above a floor, things to put on it, and short ways to run a task there."""

import eisa
from tests.executor.rig import box
from tests.program.phrases import invoke, program

EDGE_M = 0.4  # the table ends at this y
WORLD = '<geom name="floor" type="plane" size="3 3 0.1" pos="0 0 -0.7"/>' + box(
    "table", (0.4, 0, -0.02), (0.6, EDGE_M, 0.02)
)
CUBE = box("cube", (0.45, -0.15, 0.02), mass=0.06)
PLATE = box("plate", (0.5, 0.15, 0.005), (0.06, 0.06, 0.005))


def loose(name, at, geoms):
    return f'<body name="{name}" pos="{" ".join(map(str, at))}"><freejoint/>{geoms}</body>'


def bottle(name, x, y, radius_m=0.016, height_m=0.13, z=0.0):
    return loose(
        name, (x, y, z + height_m / 2), f'<geom type="cylinder" size="{radius_m} {height_m / 2}" mass="0.06"/>'
    )


def ball(name, at, radius_m=0.016):
    return loose(name, at, f'<geom type="sphere" size="{radius_m}" density="900"/>')


def hollow(name, x, y, half_m, height_m, free=False):
    slabs = [(0, 0, half_m, half_m, 0.002)]
    for side in (-half_m, half_m):
        slabs += [(side, 0, 0.002, half_m, height_m / 2), (0, side, half_m, 0.002, height_m / 2)]
    geoms = "".join(f'<geom type="box" pos="{a} {b} {h}" size="{w} {d} {h}" mass="0.02"/>' for a, b, w, d, h in slabs)
    return f'<body name="{name}" pos="{x} {y} 0">{"<freejoint/>" * free}{geoms}</body>'


def scene(folder, *bodies, rest=""):
    file = folder / "scene.xml"
    file.write_text(f"<mujoco><worldbody>{WORLD}{''.join(bodies)}</worldbody>{rest}</mujoco>")
    return file


def target(position, quaternion_xyzw=(0, 0, 0, 1)):
    return {"kind": "cyclic_pose", "values": [{"position": list(position), "quaternion_xyzw": list(quaternion_xyzw)}]}


def call(name, **arguments):
    return invoke("registered", call_id=f"eisa.{name}", arguments=arguments)


def run(file, *steps, goal=None, **options):
    return eisa.run(program(*steps, **({"goal": goal} if goal else {})), scene=file, **options)
