"""Air drag on a robot's links, in a scene that has a `density` or a `viscosity`."""

import mujoco
import numpy as np

MOST_OVERSIZE = 3.5  # of the box that a link's inertia implies, over the link itself
HARMLESS_M = 0.3  # half the side of a box whose drag no motor notices
LEAST_RADIUS_M = 0.02
HIDDEN_GROUP = 5


def drag_by_shape(spec: mujoco.MjSpec, model: mujoco.MjModel) -> None:
    """Gives a link whose inertia is far too large for its size the drag of a sphere of that size. `model` is `spec`'s.

    MuJoCo takes a body's drag from the uniform box that has its inertia. Many models round a fingertip's inertia up
    for stability, and that box is then meters wide: to turn the wrist through air takes all of its motor's torque.
    """
    for body in spec.bodies[1:]:
        link = model.body(body.name)
        mass_kg = float(link.mass[0])
        inertia = link.inertia
        geoms = np.flatnonzero(model.geom_bodyid == link.id)
        reaches_m = np.linalg.norm(model.geom_pos[geoms] - link.ipos, axis=1) + model.geom_rbound[geoms]
        radius_m = float(reaches_m.max(initial=LEAST_RADIUS_M))
        half_box_m = np.sqrt(1.5 * (inertia.sum() - 2 * inertia.min()) / mass_kg) if mass_kg else 0
        if half_box_m <= max(MOST_OVERSIZE * radius_m, HARMLESS_M):
            continue
        sphere = body.add_geom(type=mujoco.mjtGeom.mjGEOM_SPHERE, size=(radius_m, 0, 0), pos=link.ipos, mass=0)
        sphere.contype = sphere.conaffinity = 0
        sphere.group = HIDDEN_GROUP
        sphere.fluid_ellipsoid = 1
        sphere.meshname = ""
