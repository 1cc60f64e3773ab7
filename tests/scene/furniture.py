"""Small mechanisms that face -x, with none of our naming habits, and a way to work them."""

import json

import mujoco
import numpy as np

import eisa
from eisa.scene import load_scene

TABLE = '<body name="table" pos="0.4 0 -0.02"><geom type="box" size="0.6 0.6 0.02"/></body>'


def chest(limits="0 0.15", out_m=0.0, ref=0.0, extra="", floor_m=0.12, joint='damping="8" frictionloss="1"'):
    """A tray that is drawn `out_m` out of its carcass. Its centre of mass is outside it, as exporters leave it."""
    return f"""<body name="unit" pos="0.72 0 0">
      <geom type="box" size="0.1 0.12 {floor_m / 2 - 0.003}" pos="0 0 {floor_m / 2 - 0.003}"/>
      <geom type="box" size="0.1 0.12 0.004" pos="0 0 {floor_m + 0.08}"/>
      <body name="link_1" pos="{-out_m} 0 {floor_m + 0.003}">
        <inertial pos="0 0 {-floor_m}" mass="1" diaginertia="0.01 0.01 0.01"/>
        <joint name="j" type="slide" axis="-1 0 0" range="{limits}" ref="{ref}" {joint}/>
        <geom type="box" size="0.095 0.1 0.003"/>
        <geom type="box" size="0.003 0.1 0.034" pos="-0.098 0 0.031"/>
        <geom type="box" size="0.003 0.1 0.02" pos="0.092 0 0.02"/>
        <geom type="box" size="0.018 0.004 0.004" pos="-0.119 0.04 0.03"/>
        <geom type="box" size="0.018 0.004 0.004" pos="-0.119 -0.04 0.03"/>
        <geom type="box" size="0.007 0.055 0.007" pos="-0.144 0 0.03"/>{extra}
      </body></body>"""


def locker(limits="0 110", turned_deg=0, joint='damping="0.3"'):
    """A door on the left of its carcass, drawn swung open by this much."""
    return f"""<body name="unit" pos="0.74 0 0"><geom type="box" size="0.07 0.11 0.15" pos="0 0 0.15"/>
      <body name="link_1" pos="-0.085 0.11 0.18" euler="0 0 {-turned_deg}">
        <joint name="j" axis="0 0 -1" range="{limits}" {joint}/>
        <geom type="box" size="0.006 0.11 0.11" pos="0 -0.11 0" mass="0.4"/>
        <geom type="capsule" size="0.004" fromto="0 -0.19 0.06 -0.05 -0.19 0.06"/>
        <geom type="capsule" size="0.008" fromto="-0.05 -0.19 -0.05 -0.05 -0.19 0.06"/>
      </body></body>"""


def dial(limits="-1 120", ref_deg=0, joint='damping="1" armature="0.8"'):
    """A heavy, winged knob on a hob."""
    return f"""<body name="unit" pos="0.5 0.1 0"><geom type="box" size="0.08 0.08 0.01" pos="0 0 0.01"/>
      <body name="link_1" pos="0 0 0.027"><joint name="j" axis="0 0 1" range="{limits}" ref="{ref_deg}" {joint}/>
        <geom type="cylinder" size="0.044 0.005"/><geom type="box" size="0.035 0.01 0.018" pos="0 0 0.023"/>
      </body></body>"""


def loose(name, position, half_size):
    return f'<body name="{name}" pos="{position}"><freejoint/><geom type="box" size="{half_size}" mass="0.1"/></body>'


def write(folder, world, assets=""):
    file = folder / "scene.xml"
    file.write_text(f"<mujoco><asset>{assets}</asset><worldbody>{TABLE}{world}</worldbody></mujoco>")
    return file


def understood(folder, world, assets=""):
    return load_scene(write(folder, world, assets)).manifest.by_id["link_1"]


def work(folder, world, *calls, **options):
    """Runs calls, each a name and its other arguments, on `link_1`."""
    items = [
        {
            "kind": "invoke",
            "call": {"kind": "registered", "call_id": f"eisa.{name}", "arguments": {"target": "link_1", **arguments}},
        }
        for name, arguments in calls
    ]
    program = folder / "program.json"
    program.write_text(json.dumps({"program_id": "work", "program": {"kind": "sequence", "items": items}}))
    scene = write(folder, world)
    return eisa.run(program, scene=scene, robot="panda", out=folder / "run", save_physics=True, **options)


def left_alone(folder, seconds=5):
    """Stock MuJoCo's state after the recorded run and some seconds more."""
    model = mujoco.MjModel.from_binary_path(str(folder / "run/physics/model.mjb"))
    data = mujoco.MjData(model)
    with np.load(folder / "run/physics/run.npz") as record:
        mujoco.mj_setState(model, data, record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
        for row in record["ctrl"]:
            data.ctrl[:] = row
            mujoco.mj_step(model, data)
    mujoco.mj_step(model, data, round(seconds / model.opt.timestep))
    return data


def latched_door(turned_deg=0, bolt=False):
    """A door beside a post. A sprung lever on it, or else a bolt on the post, bars its way."""
    lever = """<body name="link_2" pos="0 -0.18 0">
        <joint name="k" axis="1 0 0" range="-80 80" stiffness="0.4" damping="0.05" armature="0.01"/>
        <geom type="capsule" size="0.007" fromto="0.03 0 0 -0.06 0 0" mass="0.02"/>
        <geom name="handle" type="box" size="0.008 0.04 0.008" pos="-0.06 0.04 0" mass="0.02"/>
        <geom type="box" size="0.004 0.035 0.008" pos="0.026 -0.035 0" mass="0.02"/></body>"""
    bar = '<geom type="box" size="0.025 0.006 0.006" pos="-0.025 -0.15 -0.05"/>'
    bar += '<geom type="capsule" size="0.008" fromto="-0.05 -0.15 -0.09 -0.05 -0.15 -0.01"/>'
    slide = """<body name="link_2" pos="-0.02 -0.125 0.33">
        <joint name="k" type="slide" axis="0 -1 0" range="0 0.05" damping="5" frictionloss="1"/>
        <geom type="box" size="0.005 0.035 0.008" mass="0.05"/>
        <geom name="handle" type="box" size="0.018 0.006 0.008" pos="-0.023 -0.02 0" mass="0.02"/></body>"""
    return f"""<body name="unit" pos="0.66 0 0"><geom type="box" size="0.008 0.012 0.18" pos="0 -0.125 0.18"/>
      <body name="link_1" pos="0 0.11 0.25" euler="0 0 {-turned_deg}">
        <joint name="j" axis="0 0 -1" range="0 60" ref="{turned_deg}" damping="0.3" frictionloss="0.05"/>
        <geom type="box" size="0.006 0.11 0.11" pos="0 -0.11 0" mass="0.4"/>{bar if bolt else lever}
      </body>{slide if bolt else ""}</body>"""


def wardrobe(width_m=0.4, hinge="0.7 0.2", limits="0 170", turned_deg=0):
    """A wide door, whose handle sweeps more than an arm can follow."""
    return f"""<body name="unit" pos="{hinge} 0">
      <geom type="box" size="0.05 {width_m / 2 + 0.04} 0.22" pos="0.062 {-width_m / 2 - 0.04} 0.22"/>
      <body name="link_1" pos="0 0 0.25" euler="0 0 {-turned_deg}">
        <joint name="j" axis="0 0 -1" range="{limits}" ref="{turned_deg}" damping="0.5" frictionloss="0.1"/>
        <geom type="box" size="0.008 {width_m / 2} 0.15" pos="0 {-width_m / 2} 0" mass="0.8"/>
        <geom type="capsule" size="0.004" fromto="0 {0.04 - width_m} 0 -0.05 {0.04 - width_m} 0"/>
        <geom type="capsule" size="0.008" fromto="-0.05 {0.04 - width_m} -0.05 -0.05 {0.04 - width_m} 0.05"/>
      </body></body>"""
