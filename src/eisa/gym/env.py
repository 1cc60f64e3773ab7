"""Any task on any robot, as a Gymnasium environment."""

from collections.abc import Iterable, Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from eisa.api.config import RunConfig
from eisa.api.task import TaskSource
from eisa.executor.learned.spaces import Vector
from eisa.hardware.mujoco_driver import SIMULATOR
from eisa.hardware.sim.rgb_camera import SCENE, CameraConfig, CameraSource, parse_cameras
from eisa.hardware.sim.rgb_renderer import DEPTH_RANGE_M, Picture
from eisa.hardware.sim.segmentation import label_names
from eisa.isa.errors import Failure, InputError
from eisa.learning.env_factory import EnvFactory
from eisa.learning.expert import DemoSegment, TaskProgramDemoBridge
from eisa.learning.live_cameras import LiveCameras

Observation = dict[str, Any]
FARTHEST = 1e4  # meters or radians, which bounds what is observed
DRAWS = 20  # seeds that a reset may try
VIEW = CameraConfig(name=SCENE, pixels=(640, 480))


class TaskEnv(gymnasium.Env[Observation, Vector]):
    """The reward is 1 at the step at which the task's goals are verified, which ends the episode, and otherwise 0.

    A safety stop ends it too, with `info["error"]`. `reset(seed=n)` gives the scene of `eisa collect`'s seed n,
    and raises if that cannot be set up. Without a seed it draws them until one can.

    Args:
        task: A sentence, or as for `eisa.run`, which also has `robot`, `scene`, `disturb` and the other `options`.
        fps: Steps a second, by default the control rate.
        actions: `joint` (the default) for joint targets, `pose` for the tool's, or `delta` for the change of that.
        cameras: Those whose pictures are observed.
        vary: Whether the seed varies the arms' start, the expert's grasp and the looks, besides the scene.
            `randomize`, `textures` and `distractor_meshes`, as for `eisa.collect`, say more of the looks.
            `wordings` says where each episode's `instruction`, which is also `info["task"]`, comes from.
        time_limit: In simulated seconds. By default it follows from the task's length.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / SIMULATOR.period_s)}  # noqa: RUF012

    def __init__(
        self,
        task: TaskSource,
        *,
        fps: int | None = None,
        actions: str | None = None,
        cameras: CameraSource | Iterable[CameraSource] = (),
        vary: bool = True,
        time_limit: float | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode is {render_mode!r}; valid: rgb_array")
        given = RunConfig.given(**options, actions=actions, time_limit=time_limit)
        if given.out:
            raise InputError("an environment writes nothing, so it takes no `out`")
        self._factory = EnvFactory.load(task, given, vary=vary)
        self._fps = fps
        self.render_mode = render_mode
        self._factory.check_enforceable()
        self._factory.check_judgeable()
        self.time_limit_s = given.time_limit or self._factory.time_limit_s
        self._time_limit_s = given.time_limit
        self._rollout = rollout = self._factory.rollout(fps)
        self.instruction = self._factory.narrator(rollout.session).wording.text
        self._cameras = self._factory.aimed(parse_cameras(cameras))
        self._live: dict[tuple[CameraConfig, ...], LiveCameras] = {}
        self.bridge: TaskProgramDemoBridge | None = None
        self._rewarded = False
        self.metadata = {**self.metadata, "render_fps": rollout.fps}
        self.names = rollout.vectors.names
        self.action_space = spaces.Box(rollout.vectors.low, rollout.vectors.high)
        self.observation_space = spaces.Dict(
            {key: spaces.Box(-FARTHEST, FARTHEST, each.shape) for key, each in rollout.observe().items()}
            | {shot.key: _picture_space(shot) for shot in self._cameras}
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        for draws_left in reversed(range(DRAWS if seed is None else 1)):
            try:
                self._begin(int(self.np_random.integers(2**32)) if seed is None else seed % 2**32)
                break
            except (Failure, InputError):
                if not draws_left:
                    raise
        return self._observation(), self._info()

    def step(self, action: Vector) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._rollout.step(action)
        info = self._info()
        bridged = self.bridge is not None
        terminated = info["is_success"] or self._rollout.error is not None
        truncated = not terminated and not bridged and self._rollout.time_s >= self.time_limit_s
        reward = float(info["is_success"] and not self._rewarded)
        self._rewarded = self._rewarded or info["is_success"]
        return self._observation(), reward, terminated, truncated, info

    def create_demo_segments(self) -> Iterator[DemoSegment]:
        """Gives the expert's run from the last reset, for you to `step` through. `bridge.verdict` says how it went.

        The episode has no time limit meanwhile, and does not succeed before the expert has finished.
        """
        if self._rollout.time_s or self.bridge:
            raise RuntimeError("a demonstration begins with an episode; call reset() first")
        self.bridge = TaskProgramDemoBridge(self._factory, self._rollout)
        return self.bridge.segments()

    @property
    def segmentation_labels(self) -> tuple[str, ...]:
        """What each label of this episode's segmentation pictures stands for."""
        return label_names(self._rollout.session.assembly.manifest)

    def render(self) -> Picture | None:
        return self._pictures((VIEW,))[VIEW.key] if self.render_mode else None

    def close(self) -> None:
        while self._live:
            self._live.popitem()[1].close()
        self._rollout.close()

    def _begin(self, seed: int) -> None:
        factory = self._factory.seeded(seed)
        self._rollout = factory.rollout(self._fps)
        self._factory = factory
        self.instruction = factory.narrator(self._rollout.session).wording.text
        self.time_limit_s = self._time_limit_s or factory.time_limit_s
        self.bridge = None
        self._rewarded = False

    def _observation(self) -> Observation:
        return {**self._rollout.observe(), **self._pictures(self._cameras)}

    def _pictures(self, shots: tuple[CameraConfig, ...]) -> dict[str, Picture]:
        if shots not in self._live:
            self._live[shots] = LiveCameras(self._factory, self._rollout.session, shots)
        return self._live[shots].pictures()

    def _info(self) -> dict[str, Any]:
        rollout = self._rollout
        demonstrating = self.bridge is not None and self.bridge.active
        return {
            "seed": self._factory.workcell.spec.seed,
            "task": self.instruction,
            "is_success": rollout.succeeded and not demonstrating,
            "progress": rollout.tracker.progress,
            "error": f"{rollout.error.code}: {rollout.error.message}" if rollout.error else "",
        }


def _picture_space(camera: CameraConfig) -> spaces.Box:
    if camera.modality == "depth":
        return spaces.Box(*DEPTH_RANGE_M, camera.shape, np.float32)
    return spaces.Box(0, 255, camera.shape, np.uint8)
