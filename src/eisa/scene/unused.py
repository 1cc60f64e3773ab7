"""What an MJCF file may hold and a run has no use for."""

from functools import cache

import mujoco
import numpy as np

from eisa.scene.draft import Draft

# The options that every run sets for itself, each with any valid value.
OVERRIDDEN_OPTIONS = {
    "timestep": "1",
    "integrator": "Euler",
    "solver": "Newton",
    "cone": "elliptic",
    "impratio": "1",
    "fricmix": "max",
    "iterations": "1",
    "noslip_iterations": "1",
    "tolerance": "1",
}


def set_aside(draft: Draft) -> None:
    """Removes what cannot affect a run, and lists it as unused. A servo stays, and holds its start control."""
    spec = draft.spec
    idle = [actuator for actuator in spec.actuators if int(actuator.biastype) == int(mujoco.mjtBias.mjBIAS_NONE)]
    for kind, elements, reason in (
        ("sensor", spec.sensors, "nothing reads it"),
        ("actuator", idle, "nothing drives it"),
    ):
        draft.unused += [f"{kind} {each.name or index!r}: {reason}" for index, each in enumerate(elements)]
        for element in elements:
            spec.delete(element)
    for servo in spec.actuators:
        if control := draft.controls.get(servo.name):
            _hold(servo, control)
    overridden = [key for key in OVERRIDDEN_OPTIONS if spec.authored.option & _authored_bit(key)]
    overridden += [key for key in ("disableflags", "enableflags") if getattr(spec.option, key)]
    draft.unused += [f"option {key}: every run uses the same solver settings" for key in overridden]


def _hold(servo: mujoco.MjsActuator, control: float) -> None:
    """Makes it act at zero control, which is all that a run gives it, as it would at `control`."""
    low, high = servo.ctrlrange
    servo.biasprm[0] += servo.gainprm[0] * (np.clip(control, low, high) if low < high else control)
    servo.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE
    servo.inheritrange = 0


@cache
def _authored_bit(key: str) -> int:
    """The bit by which MuJoCo records that a file sets this option, even to its default."""
    spec = mujoco.MjSpec.from_string(f'<mujoco><option {key}="{OVERRIDDEN_OPTIONS[key]}"/></mujoco>')
    return int(spec.authored.option)
