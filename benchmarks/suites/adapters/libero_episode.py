"""LIBERO's five suites, and LIBERO-PRO's variants of four of them."""

import contextlib
import functools
from pathlib import Path

from libero.libero import benchmark, get_libero_path
from libero.libero.envs.env_wrapper import ControlEnv
from robosuite.utils.errors import RandomizationError

from benchmarks.suites.adapters.robosuite_episode import RobosuiteEpisode
from benchmarks.suites.libero_names import BDDL_WORDING, PLAIN_SUITES, SUITES
from eisa.robosuite.server.export import Export
from eisa.robosuite.server.stand_ins import replace_visual_meshes

HORIZON_STEPS = 600  # of LIBERO's own evaluation
MOST_RESETS = 20


def tasks() -> list[str]:
    """The tasks' names, which say nothing of their sentences."""
    return [f"{suite}_{index:02}" for suite in SUITES for index in range(_suite(suite).n_tasks)]


class LiberoEpisode(RobosuiteEpisode):
    """A task at one of its stored initial states."""

    def __init__(self, task: str, state: int) -> None:
        suite, _, index = task.rpartition("_")
        states = _suite(suite).get_task_init_states(int(index))
        if not 0 <= state < len(states):
            raise ValueError(f"{task} has the initial states 0 to {len(states) - 1}, not {state}")
        wrapper = _environment(suite, int(index))
        wrapper.seed(state)  # a stored state leaves out the poses of fixtures, which the reset draws
        _reset(wrapper)
        wrapper.set_init_state(states[state])
        super().__init__(wrapper.env)
        # The package derives `language` from the file's name, which a variant shares with the task that it varies.
        listed = _suite(suite).get_task(int(index)).language
        self._sentence = listed if suite in PLAIN_SUITES else wrapper.language_instruction

    def sentence(self) -> str:
        return self._sentence

    def lighten(self, export: Export, folder: Path) -> None:
        replace_visual_meshes(self.model, export, folder)


def _reset(wrapper: ControlEnv) -> None:
    """In place of the wrapper's own, which tries for ever after any error."""
    for _ in range(MOST_RESETS):
        with contextlib.suppress(RandomizationError):
            wrapper.env.reset()
            return
    raise RandomizationError(f"the suite found no room for its objects in {MOST_RESETS} resets")


@functools.cache
def _suite(name: str) -> benchmark.Benchmark:
    return benchmark.get_benchmark(f"libero_{name}".removesuffix(f"_{BDDL_WORDING}"))()


@functools.lru_cache(maxsize=1)
def _environment(suite: str, index: int) -> ControlEnv:
    """Kept for the task's other episodes, since it takes longer to build than they take to run."""
    task = _suite(suite).get_task(index)
    file = Path(get_libero_path("bddl_files")) / task.problem_folder / task.bddl_file
    return ControlEnv(
        str(file), has_offscreen_renderer=False, use_camera_obs=False, hard_reset=False, horizon=HORIZON_STEPS
    )


reset = LiberoEpisode
