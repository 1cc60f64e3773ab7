"""The text of the step that each frame belongs to."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from eisa.learning.expert import Span

SUBTASK = "subtask"


def subtasks_of(spans: Sequence[Span], length: int, task: str) -> NDArray[np.str_]:
    """Each frame's text. That of two arms is joined by "and". While the robot only checks or waits, the last stays.

    Frames before the first text have that, and if there is none at all they have the `task`.
    """
    running = [dict[str, None]() for _ in range(length)]
    for span in sorted((span for span in spans if span.text), key=lambda span: span.resource):
        for texts in running[span.first : span.end]:
            texts[span.text] = None
    said = [" and ".join(texts) for texts in running]
    latest = next(filter(None, said), task)
    return np.array([latest := text or latest for text in said])
