"""A workcell with its arm in it, written as a simulator saves one: torque motors, a pedestal and a keyframe."""

POSTURE = (0.3, 0.2, 1.3, 0.0, 1.5, 0.2)
# Each link's axis, its length to the next joint, its range in radians and its motor's torque.
LINKS = (("0 0 1", 0.08, 2.9, 70), ("0 1 0", 0.36, 2.1, 90), ("0 1 0", 0.2, 2.7, 50))
LINKS += (("0 0 1", 0.14, 2.9, 20), ("0 1 0", 0.07, 2.3, 20), ("0 0 1", 0.0, 2.9, 12))
TABLE = """
<geom name="floor" type="plane" size="2 2 0.1"/>
<body name="table" pos="0.55 0 0.68"><geom type="box" size="0.35 0.5 0.02" rgba="0.6 0.45 0.3 1"/></body>
<body name="dish" pos="0.5 0.16 0.704"><geom type="cylinder" size="0.07 0.004" rgba="1 1 1 1"/></body>
<body name="brick" pos="0 0 2"><freejoint/><geom type="box" size="0.02 0.02 0.02" mass="0.06" rgba="1 0 0 1"/></body>
"""
BRICK_QPOS = "0.45 -0.13 0.72 1 0 0 0"
PEDESTAL = '<body name="column"><geom type="cylinder" size="0.1 0.35" pos="0 0 -0.35"/></body>'


def arm(prefix="r", pose=""):
    """The base link with all that hangs from it. No name in it says what it is."""
    fingers = "".join(
        f'<body name="{prefix}f{index}" pos="0 {0.005 * side} 0.04">'
        f'<joint name="{prefix}s{index}" type="slide" axis="0 {side} 0" range="0 0.042"/>'
        '<geom type="box" size="0.011 0.005 0.028" pos="0 0 0.028" mass="0.04"/></body>'
        for index, side in enumerate((1, -1))
    )
    inner = f'<geom type="box" size="0.02 0.055 0.012" pos="0 0 0.026" mass="0.3"/>{fingers}'
    for index, (axis, length_m, limit_rad, _) in reversed(list(enumerate(LINKS))):
        rod = f'<geom type="cylinder" size="0.022" fromto="0 0 0.025 0 0 {length_m - 0.025}" mass="{4 * length_m}"/>'
        inner = (
            f'<body name="{prefix}{index + 1}" pos="0 0 {LINKS[index - 1][1] if index else 0.07}">'
            f'<joint name="{prefix}q{index}" axis="{axis}" range="-{limit_rad} {limit_rad}"/>'
            f"{rod if length_m else ''}{inner}</body>"
        )
    return f'<body name="{prefix}0" {pose}><geom type="cylinder" size="0.06 0.03" pos="0 0 0.03"/>{inner}</body>'


def motors(prefix="r"):
    joints = (f'<motor joint="{prefix}q{index}" ctrlrange="-{link[3]} {link[3]}"/>' for index, link in enumerate(LINKS))
    fingers = (f'<position joint="{prefix}s{index}" kp="800" forcerange="-30 30"/>' for index in range(2))
    return f"<actuator>{''.join((*joints, *fingers))}</actuator>"


def workcell(file, robot=None, rest=None, posture=POSTURE, things=""):
    """Writes it. `things` are to have no joint if there is a `posture`."""
    robot = robot or f'<body name="rig" pos="0 0 0.7">{PEDESTAL}{arm()}</body>'
    key = f'<keyframe><key qpos="{BRICK_QPOS} {" ".join(map(str, posture))}"/></keyframe>'
    world = f"<worldbody>{TABLE}{things}{robot}</worldbody>"
    file.write_text(f'<mujoco><compiler angle="radian"/>{world}{motors() if rest is None else rest}{key}</mujoco>')
    return file
