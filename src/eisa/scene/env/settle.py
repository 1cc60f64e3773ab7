"""Lets objects that were written in the air fall before the run begins."""

import mujoco
import numpy as np

from eisa.geometry.transform import Transform
from eisa.isa.errors import Code
from eisa.scene.draft import Draft
from eisa.scene.env.backdrop import Backdrop
from eisa.scene.env.events import Settling
from eisa.scene.env.posed_scene import Stage
from eisa.scene.env.schema import Environment

STEP_S = 0.01  # the unit of `max_steps`
CONTACT_SOLREF = (0.004, 1.0)  # as stiff as in a run, so that nothing starts sunk into its support
REST_M_S = 0.005
REST_RAD_S = 0.05
STEPS_AT_REST = 5


def settle(env: Environment, backdrop: Backdrop | None, settling: Settling, draft: Draft) -> None:
    stage = Stage(draft, env.items, backdrop)
    model = stage.model
    data = stage.data
    model.geom_solref[:] = CONTACT_SOLREF
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    model.opt.fricmix = mujoco.mjtFricMix.mjFRICMIX_MIN
    joints = {uid: data.joint(model.body_jntadr[stage.bodies[uid]]) for uid in stage.free}
    limits = np.repeat([REST_M_S, REST_RAD_S], 3)
    calm = 0
    restless = []
    for _ in range(settling.max_steps):
        mujoco.mj_step(model, data, round(STEP_S / model.opt.timestep))
        restless = [uid for uid, joint in joints.items() if (np.abs(joint.qvel) > limits).any()]
        calm = 0 if restless else calm + 1
        if calm == STEPS_AT_REST:
            break
    if restless and settling.timeout_behavior == "raise":
        cause = f"{restless[0]!r} still moves after {settling.max_steps} steps; raise max_steps, or start it at rest"
        raise env.error(restless[0], (), cause, Code.SCENE)
    draft.move({uid: Transform.from_wxyz(joint.qpos[:3], joint.qpos[3:]) for uid, joint in joints.items()})
