"""What is stored of the steps of a demonstration, and how those steps are made again from it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eisa.executor.learned.spaces import Vector
from eisa.learning.expert import Span
from eisa.learning.rollout import Rollout

ACTION_NOISE = "action_noise"


class Recording:
    """Sorts the steps into frames and waits. `waits` counts those before each frame, and after the last."""

    def __init__(self) -> None:
        self.waits = Counter[int]()
        self._noise = list[NDArray[np.float64]]()
        self._frames_before = [0]  # each step

    def add(self, label: Vector | None, applied: Vector) -> None:
        """Notes a step. With no `label` it is a wait."""
        if label is None:
            self.waits[len(self._noise)] += 1
        else:
            self._noise.append(applied.astype(np.float64) - label)  # in 64 bits, so that the sum gives it back
        self._frames_before.append(len(self._noise))

    def states(self) -> dict[str, NDArray[Any]]:
        """The noise that was added to each frame's action, if there was any."""
        return {ACTION_NOISE: np.array(self._noise)} if np.any(self._noise) else {}

    def in_frames(self, spans: list[Span]) -> list[Span]:
        """Spans of steps as spans of frames. What only the expert's twin got to is left out."""
        before = self._frames_before
        steps = len(before) - 1
        ends = [steps if span.end is None else span.end for span in spans]
        return [
            replace(
                span, first=before[span.first], end=before[min(end, steps)], succeeded=span.succeeded and end <= steps
            )
            for span, end in zip(spans, ends, strict=True)
            if span.first <= steps
        ]


def replayed(
    rollout: Rollout, actions: NDArray[Any], waits: Mapping[int, int], states: Mapping[str, NDArray[Any]]
) -> Iterator[int]:
    """Steps a rollout as an episode was stepped, and yields the index of each frame as that begins."""
    applied = (actions + states.get(ACTION_NOISE, 0)).astype(np.float32)
    for frame in range(len(actions) + 1):
        for _ in range(waits.get(frame, 0)):
            rollout.step(rollout.holding())
        if frame < len(actions):
            yield frame
            rollout.step(applied[frame])
