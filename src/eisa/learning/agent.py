"""A learned policy with its frame rate, action space and cameras, and how it plays a whole episode."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from eisa.api.session import Session
from eisa.executor.execution import internal
from eisa.executor.learned.policy import Learned, Policy, frame_rate
from eisa.executor.learned.spaces import Vectors
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.isa.action_space import ActionSpace
from eisa.isa.errors import Code, Error, Failure
from eisa.learning.env_factory import EnvFactory
from eisa.learning.live_cameras import LiveCameras
from eisa.learning.rollout import Rollout


@dataclass(frozen=True)
class Agent:
    """A loaded policy, and how it is to be run. An `fps` of None is the control rate."""

    policy: Policy
    fps: int | None
    actions: ActionSpace
    cameras: tuple[CameraConfig, ...]

    @contextmanager
    def attached(self, env: EnvFactory, session: Session, vectors: Vectors) -> Iterator[Learned]:
        """The policy in a session, where it is also given the task's words and its cameras' pictures."""
        fps = frame_rate(self.fps, session.driver.info.period_s)
        task = env.narrator(session).wording.text
        with LiveCameras(env, session, self.cameras) as cameras:

            def extras() -> dict[str, Any]:
                return {"task": task, **cameras.pictures()}

            yield Learned(self.policy, vectors, fps, extras)

    def play(
        self, env: EnvFactory, rollout: Rollout, limit_s: float, on_action: Callable[[ArrayLike], object] | None = None
    ) -> Error | None:
        """Plays an episode to its end, and brings the robot to rest. Returns why it failed, or None if it succeeded."""
        with self.attached(env, rollout.session, rollout.vectors) as learned:
            try:
                self._seed(env.workcell.spec.seed)
                learned.reset()
                for action in _actions(learned, rollout):
                    if on_action:
                        on_action(action)
                    rollout.step(action)
                    if rollout.succeeded or rollout.error or rollout.time_s >= limit_s:
                        break
            except SystemExit as fault:
                rollout.stop(Failure(Code.POLICY, f"the policy raised {fault!r:.200}").error)
            except Exception as fault:
                rollout.stop((fault if isinstance(fault, Failure) else internal(fault)).error)
        rollout.stop()
        if rollout.succeeded:
            return None
        return rollout.shortfall(f"after {rollout.time_s:.1f} s")

    def _seed(self, seed: int) -> None:
        """Calls the policy's `seed` method, if it has one."""
        if callable(seeding := getattr(self.policy, "seed", None)):
            try:
                seeding(seed)
            except Exception as fault:
                raise Failure(Code.POLICY, f"the policy raised {fault!r:.200} in seed({seed})") from fault


def _actions(learned: Learned, rollout: Rollout) -> Iterator[ArrayLike]:
    """The policy's actions. One that has finished holds still, while what it let go comes to rest."""
    while (chunk := learned.ask({**rollout.observe(), **learned.extras()})) is not None:
        yield from rollout.vectors.chunk(chunk)
    yield from rollout.confirming()
