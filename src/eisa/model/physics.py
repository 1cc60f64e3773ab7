"""Solver and contact settings under which a grasp holds by friction alone."""

import mujoco

TIMESTEP_S = 0.002
CONTACT_SOLREF = (0.004, 1.0)  # the stiffest that the step allows; MuJoCo's default lets a held cube drift
DEFAULT_SOLREF = [0.02, 1.0]


def set_physics(spec: mujoco.MjSpec) -> None:
    """Gives a model these settings."""
    option = spec.option
    option.timestep = TIMESTEP_S
    option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    option.solver = mujoco.mjtSolver.mjSOL_NEWTON
    option.impratio = 10
    option.fricmix = mujoco.mjtFricMix.mjFRICMIX_MIN  # or a slippery object is held as well as any
    option.noslip_iterations = 2  # soft friction alone lets a held object creep out
    option.iterations = 100
    option.tolerance = 1e-8
    option.disableflags = int(mujoco.mjtDisableBit.mjDSBL_AUTORESET)  # a blow-up must show, not restart the world
    option.enableflags = int(mujoco.mjtEnableBit.mjENBL_PRIMALNOSLIP)
    for geom in spec.geoms:
        if geom.solref.tolist() == DEFAULT_SOLREF:
            geom.solref = CONTACT_SOLREF
    for joint in spec.joints:  # or a drawer creeps open under a fraction of its dry friction
        if joint.solref_friction.tolist() == DEFAULT_SOLREF:
            joint.solref_friction = CONTACT_SOLREF
            joint.solimp_friction[:2] = 0.999


def tighten_tolerance(model: mujoco.MjModel) -> None:
    """Makes up for a loose body whose inertia is huge for its mass, as some scenes give one to keep it from turning.

    MuJoCo scales the solver's tolerance by the mean inertia, so it would stop early and let that body wander.
    """
    starts = model.jnt_dofadr[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)]
    shares = (model.dof_M0[start] / model.dof_M0[start : start + 6].mean() for start in starts)
    model.opt.tolerance *= min((1, *shares))
