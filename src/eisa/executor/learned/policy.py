"""What a learned policy must offer."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, cast, get_args

from numpy.typing import ArrayLike

from eisa.executor.learned.spaces import Vectors
from eisa.isa.action_space import ActionSpace
from eisa.isa.base import suggest
from eisa.isa.errors import Code, Failure, InputError

SLOWEST_FPS = 5


class Policy(Protocol):
    """A learned policy: gives an action, or a chunk of them as rows, for the next frames, or None when finished.

    It may also have `fps`, the space of its `actions`, the names of its `cameras`, and a `reset()` that is called
    before each episode or opcode.
    """

    def __call__(self, observation: dict[str, Any], /) -> ArrayLike | None: ...


class Learned(NamedTuple):
    """A learned policy with its spaces and frame rate. `extras` are added to its observations."""

    policy: Policy
    vectors: Vectors
    fps: int
    extras: Callable[[], Mapping[str, Any]]

    def reset(self) -> None:
        """Calls the policy's `reset`, if it has one. Any exception becomes a `Failure`."""
        with _as_policy_failure():
            if reset := getattr(self.policy, "reset", None):
                reset()

    def ask(self, observation: dict[str, Any]) -> ArrayLike | None:
        """Calls the policy. Any exception becomes a `Failure`."""
        with _as_policy_failure():
            return self.policy(observation)


@contextmanager
def _as_policy_failure() -> Iterator[None]:
    try:
        yield
    except Exception as fault:
        where = traceback.extract_tb(fault.__traceback__)[-1]
        raise Failure(Code.POLICY, f"the policy raised {fault!r:.200} at {where.filename}:{where.lineno}") from fault


def action_space(policy: Policy, asked: ActionSpace | None) -> ActionSpace:
    """The space that a policy states, or else the one that was asked for. Raises `InputError` if the two differ."""
    stated = getattr(policy, "actions", None)
    if stated is None:
        return asked or "joint"
    if not isinstance(stated, str) or stated not in get_args(ActionSpace):
        raise InputError(f"the policy's actions are {stated!r:.60}; {suggest(str(stated), get_args(ActionSpace))}")
    if asked not in (None, stated):
        raise InputError(f"the policy's actions are {stated!r}, not {asked!r}; drop --actions")
    return cast(ActionSpace, stated)


def frame_rate(fps: object, period_s: float) -> int:
    """Validates a policy's `fps`. None stands for the control rate."""
    rates = range(SLOWEST_FPS, round(1 / period_s) + 1)
    if fps is not None and fps not in rates:
        raise InputError(f"fps is {fps!r}; it must be a whole number from {rates[0]} to the control rate, {rates[-1]}")
    return rates[-1] if fps is None else int(cast(int, fps))
