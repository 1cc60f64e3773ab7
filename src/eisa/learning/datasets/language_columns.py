"""LeRobot's language annotations, from which its training recipes take the subtask of a frame."""

import numpy as np

from eisa._util.extras import extra
from eisa.learning.datasets.subtasks import SUBTASK

with extra("data"):
    import pyarrow as pa

PERSISTENT = "language_persistent"
EVENTS = "language_events"
LANGUAGE_COLUMNS = (PERSISTENT, EVENTS)
LANGUAGE_FEATURES = {SUBTASK: "string", PERSISTENT: "language", EVENTS: "language"}  # each one's dtype
TEXTS = [(name, pa.string()) for name in ("role", "content", "style")]
UNUSED = [("camera", pa.string()), ("tool_calls", pa.list_(pa.string()))]
PERSISTENT_ROW = pa.struct([*TEXTS, ("timestamp", pa.float32()), *UNUSED])
EVENT_ROW = pa.struct([*TEXTS, *UNUSED])


def with_language(frames: pa.Table) -> pa.Table:
    """One episode's frames with the two columns. Each frame lists all its subtasks with when they begin."""
    subtasks = frames[SUBTASK].to_numpy()
    timestamps_s = frames["timestamp"].to_numpy()
    firsts = [0, *np.flatnonzero(subtasks[1:] != subtasks[:-1]) + 1]
    rows = [
        {"role": "assistant", "content": str(subtasks[first]), "style": SUBTASK, "timestamp": timestamps_s[first]}
        for first in firsts
    ]
    every_frame = np.zeros(len(subtasks), int)
    frames = frames.append_column(PERSISTENT, pa.array([rows], pa.list_(PERSISTENT_ROW)).take(every_frame))
    return frames.append_column(EVENTS, pa.array([[]], pa.list_(EVENT_ROW)).take(every_frame))
