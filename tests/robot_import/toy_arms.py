"""Small arms of boxes, as a URDF and as MJCF."""

import eisa


def link(name, size=None, at="0 0 0", mass=0.4):
    if size is None:
        return f'<link name="{name}"/>'
    inertia = '<inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/>'
    shape = f'<collision><origin xyz="{at}"/><geometry><box size="{size}"/></geometry></collision>'
    return f'<link name="{name}"><inertial><origin xyz="{at}"/><mass value="{mass}"/>{inertia}</inertial>{shape}</link>'


def joint(parent, child, at, axis=None, span="-2.8 2.8", kind="revolute", more=""):
    limit = '<limit lower="{}" upper="{}" effort="40" velocity="2"/>'.format(*span.split())
    motion = f'<axis xyz="{axis}"/>{limit}{more}' if axis else ""
    ends = f'<parent link="{parent}"/><child link="{child}"/><origin xyz="{at}"/>'
    return f'<joint name="to_{child}" type="{kind if axis else "fixed"}">{ends}{motion}</joint>'


MIMIC = '<mimic joint="to_left" multiplier="-1"/>'
ARM = "".join(
    [
        link("world"),
        link("plinth", ".1 .1 .06", "0 0 .03") + joint("world", "plinth", "0 0 0"),
        link("turret", ".05 .05 .06", "0 0 .03") + joint("plinth", "turret", "0 0 .06", "0 0 1"),
        link("upper", ".04 .04 .3", "0 0 .17") + joint("turret", "upper", "0 0 .1", "0 1 0", "-1.5 1.5"),
        link("lower", ".03 .03 .28", "0 0 .17") + joint("upper", "lower", "0 0 .35", "0 1 0", "-2.6 2.6"),
        link("wrist", ".03 .03 .03", "0 0 .02", 0.1) + joint("lower", "wrist", "0 0 .35", "0 1 0", "-2 2"),
        link("hub", ".03 .03 .02", "0 0 .01", 0.1) + joint("wrist", "hub", "0 0 .04", "0 0 1"),
        link("flange") + joint("hub", "flange", "0 0 .02"),
    ]
)
HAND = "".join(
    [
        link("palm", ".03 .09 .02", "0 0 .01", 0.1) + joint("flange", "palm", "0 0 0"),
        link("tool") + joint("palm", "tool", "0 0 .06"),
        link("left", ".018 .008 .05", "0 .004 .025", 0.02),
        joint("palm", "left", "0 0 .02", "0 1 0", "0 .035", "prismatic"),
        link("right", ".018 .008 .05", "0 -.004 .025", 0.02),
        joint("palm", "right", "0 0 .02", "0 1 0", "-.035 0", "prismatic", MIMIC),
    ]
)
URDF = f'<robot name="toy">{ARM}{HAND}</robot>'


def added(folder, text=URDF, **options):
    file = folder / ("toy.xml" if text.startswith("<mujoco") else "toy.urdf")
    file.write_text(text, encoding="utf-8")
    return eisa.add_robot(file, out=folder / "toy.yaml", **options)


MOTOR = '<motor joint="{0}" ctrlrange="-40 40"/>'
PALM = '<geom type="box" size=".015 .05 .01" pos="0 0 .01"/>'
FINGER = '<geom type="box" size=".009 .004 .025" pos="0 {}.004 .025"/>'
SLIDING_FINGERS = f"""
  <body name="left" pos="0 0 .02"><joint name="left" type="slide" axis="0 1 0" range="0 .035"/>
    {FINGER.format("")}</body>
  <body name="right" pos="0 0 .02"><joint name="right" type="slide" axis="0 -1 0" range="0 .035"/>
    {FINGER.format("-")}</body>"""
JOINTS = ("pan", "shoulder", "elbow", "pitch", "roll")


def mjcf(hand=PALM + SLIDING_FINGERS, servo=MOTOR, more="", beside="", plinth_m=0.06):
    """The URDF's arm. Its turret starts 0.07 m up, and `servo` is the actuator of each joint."""
    return f"""<mujoco><compiler angle="radian"/><worldbody>{beside}
      <body name="plinth"><geom type="box" size=".05 .05 {plinth_m / 2}" pos="0 0 {plinth_m / 2}"/>
       <body name="turret" pos="0 0 .07"><joint name="pan" range="-2.8 2.8" armature=".2"/>
        <geom type="box" size=".025 .025 .025" pos="0 0 .025"/>
        <body name="upper" pos="0 0 .09"><joint name="shoulder" axis="0 1 0" range="-1.5 1.5" armature=".2"/>
         <geom type="box" size=".02 .02 .15" pos="0 0 .17"/>
         <body name="lower" pos="0 0 .35"><joint name="elbow" axis="0 1 0" range="-2.6 2.6" armature=".2"/>
          <geom type="box" size=".015 .015 .14" pos="0 0 .17"/>
          <body name="wrist" pos="0 0 .35"><joint name="pitch" axis="0 1 0" range="-2 2" armature=".2"/>
           <geom type="box" size=".015 .015 .015" pos="0 0 .02"/>
           <body name="palm" pos="0 0 .06"><joint name="roll" range="-2.8 2.8" armature=".2"/>{hand}</body>
      </body></body></body></body></body></worldbody>
      <actuator>{"".join(map(servo.format, JOINTS))}</actuator>{more}</mujoco>"""
