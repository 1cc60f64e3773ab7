"""A world of boxes with something for each skill. The robot's left is +y."""

import math

from benchmarks.worlds import World
from eisa.isa.joints import Joint
from eisa.isa.world import Pose, Shape

ON_ITS_SIDE = (0, math.sqrt(0.5), 0, math.sqrt(0.5))


def bars(world, name, at, boxes, **facts):
    """Adds a thing of boxes, each given by its center and its half size."""
    shapes = [Shape(kind="box", pose=Pose(position_m=center), half_size_m=half) for center, half in boxes]
    return world._add(name, at, shapes, **facts)


def frame(half_m, wall_m, height_m):
    """The four walls round a square hole."""
    out_m, z_m = half_m + wall_m / 2, height_m / 2
    along_x = [((0, side * out_m, z_m), (half_m + wall_m, wall_m / 2, z_m)) for side in (-1, 1)]
    return along_x + [((side * out_m, 0, z_m), (wall_m / 2, half_m, z_m)) for side in (-1, 1)]


def hinged(world, name, kind, axis, limits):
    joint = Joint(name=f"{name}_hinge", kind="hinge", axis=axis, limits=limits)
    changes = {"mobility": "mechanism", "joints": (joint,), "kind": kind}
    world.entities[name] = world.entities[name].model_copy(update=changes)
    world.joints[joint.name] = 0


def workshop():
    world = World().table(size=(1.0, 2.0))
    world.solid("plate", (0.6, 0, 0), (0.14, 0.14, 0.01), "cylinder", mobility="fixed")
    world.solid("can", (0.3, 0, 0), (0.04, 0.04, 0.1), "cylinder").solid("cube", (0.3, 0.15, 0))
    world.solid("book", (0.15, 0.35, 0), (0.12, 0.09, 0.02))
    bars(world, "bottle", (0.3, -0.15, 0), [((0, 0, 0.05), (0.025, 0.025, 0.05)), ((0, 0, 0.12), (0.008, 0.008, 0.02))])
    world.poses["bottle"] = Pose(position_m=(0.25, -0.15, 0.025), quaternion_xyzw=ON_ITS_SIDE)
    cup = [((0, 0, 0.002), (0.034, 0.034, 0.002)), *frame(0.03, 0.004, 0.08)]
    handle = [((0.05, 0, z_m), (0.016, 0.005, 0.004)) for z_m in (0.02, 0.06)] + [
        ((0.066, 0, 0.04), (0.004, 0.005, 0.024))
    ]
    bars(world, "mug", (0.45, 0.3, 0), cup + handle, center_of_mass_m=(0.003, 0, 0.035))
    world.hollow("pot", (0.7, 0.3, 0), (0.12, 0.12, 0.08)).solid("lid", (0.7, 0.5, 0), (0.13, 0.13, 0.01))
    bars(
        world,
        "socket",
        (0.5, -0.3, 0),
        [((0, 0, 0.002), (0.02, 0.02, 0.002)), *frame(0.011, 0.01, 0.04)],
        mobility="fixed",
    )
    world.solid("plug", (0.35, -0.3, 0), (0.02, 0.02, 0.09))
    world.solid("peg", (0.7, -0.3, 0), (0.025, 0.025, 0.1), mobility="fixed")
    bars(world, "nut", (0.7, -0.45, 0), frame(0.014, 0.012, 0.015))
    world.solid("hook", (0.9, 0.7, 0.2), (0.08, 0.01, 0.01), mobility="fixed")
    world.solid("stick", (0.2, -0.5, 0), (0.25, 0.02, 0.02)).solid("hammer", (0.2, -0.7, 0), (0.2, 0.04, 0.03))
    world.solid("nail", (0.6, -0.7, 0), (0.01, 0.01, 0.06)).moving("nail", (0, 0, -1), 0.03, handle=False)
    world.solid("window", (0.95, -0.5, 0), (0.02, 0.3, 0.3)).moving("window", (0, 0, 1))
    world.solid("dial", (0.9, 0.1, 0), (0.04, 0.04, 0.02), "cylinder")
    hinged(world, "dial", "knob", (0, 0, 1), (-2, 2.1))
    bars(world, "lever", (0.9, -0.1, 0.1), [((-0.05, 0, 0), (0.05, 0.01, 0.01))])
    hinged(world, "lever", "lever", (0, -1, 0), (0, 0.8))
    world.solid("puck", (0.2, 0.75, 0), (0.04, 0.04, 0.02), "cylinder").solid(
        "vase", (0.35, 0.75, 0), (0.04, 0.04, 0.15)
    )
    return world.hollow("pit", (0.55, 0.75, -0.04), (0.1, 0.1, 0.04))
