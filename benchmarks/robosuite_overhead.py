"""robosuite's CPU time over that of `mj_step` on the same controls: Panda, Stack, its default controller, no planning.

    python -m venv ENV && ENV/bin/pip install robosuite==1.5.2 'mujoco==3.3.*'
    ENV/bin/python benchmarks/robosuite_overhead.py

It needs an environment of its own, since it does not run on MuJoCo 4. Nothing is drawn, and nothing here imports the
product.
"""

import os
import time

os.environ["MUJOCO_GL"] = "disable"

import mujoco
import numpy as np
import robosuite

EPISODES, SECONDS = 10, 5
STATE = mujoco.mjtState.mjSTATE_INTEGRATION


def episode(env, random):
    """The CPU seconds of its reset, of its steps under small random actions, and of their bare physics."""
    began_s = time.process_time()
    env.reset()
    reset_s = time.process_time() - began_s

    model, data, controls = env.sim.model._model, env.sim.data._data, []
    mujoco.mj_getState(model, data, state := np.empty(mujoco.mj_stateSize(model, STATE)), STATE)

    def control(*arguments):  # which robosuite calls before each physics step
        type(env)._pre_action(env, *arguments)
        controls.append(data.ctrl.copy())

    env._pre_action = control
    actions = random.uniform(-0.3, 0.3, (SECONDS * env.control_freq, env.action_dim))
    began_s = time.process_time()
    for action in actions:
        env.step(action)
    steps_s = time.process_time() - began_s
    del env._pre_action

    bare = mujoco.MjData(model)
    mujoco.mj_setState(model, bare, state, STATE)
    ctrl, began_s = bare.ctrl, time.process_time()
    for row in controls:
        ctrl[:] = row
        mujoco.mj_step(model, bare)
    bare_s = time.process_time() - began_s
    assert np.allclose(bare.qpos, data.qpos, atol=1e-4), "the bare physics went another way"
    return reset_s, steps_s, bare_s


def main():
    env = robosuite.make(
        "Stack", "Panda", has_renderer=False, has_offscreen_renderer=False, use_camera_obs=False, seed=0
    )
    random = np.random.default_rng(0)
    episode(env, random)  # to warm up
    resets, steps, bare = np.array([episode(env, random) for _ in range(EPISODES)]).T
    print(
        f"robosuite {robosuite.__version__}, MuJoCo {mujoco.__version__}; medians of {EPISODES} episodes of {SECONDS} s"
    )
    print(
        "reset {:.0f} ms, steps {:.0f} ms, bare physics {:.0f} ms".format(*1000 * np.median([resets, steps, bare], 1))
    )
    print(
        f"{np.median(steps / bare):.1f} times its physics, or {np.median((resets + steps) / bare):.1f} with the reset"
    )


if __name__ == "__main__":
    main()
