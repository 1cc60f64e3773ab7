"""Checks an episode's files against the header and the ledger. Each fault is a `ValueError`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eisa.executor.learned.spaces import ACTION, ENVIRONMENT
from eisa.learning.datasets.demonstration import OPCODE, OWN_COLUMNS, Arrays
from eisa.learning.datasets.format import Header
from eisa.learning.datasets.notes import Notes
from eisa.learning.datasets.recording import ACTION_NOISE
from eisa.learning.datasets.subtasks import SUBTASK
from eisa.learning.datasets.tables import COUNTERS

MOCAP_POSE = 7


def check_columns(columns: Arrays, header: Header, episode: int, length: int) -> None:
    """Checks the shape and values of each column. The object poses may be padded, or kept with the states instead."""
    widths = {key: len(names) for key, names in header.names.items() if names and key != ENVIRONMENT}
    if ENVIRONMENT in columns:
        widths[ENVIRONMENT] = max(columns[ENVIRONMENT].shape[-1], len(header.names.get(ENVIRONMENT, ())))
    shapes = {key: (length, width) for key, width in widths.items()} | dict.fromkeys(
        (*OWN_COLUMNS, *COUNTERS, *[SUBTASK] * header.subtasks), (length,)
    )
    for key in (ACTION, *shapes):
        if len(columns.get(key, ())) != length:
            raise ValueError(f"it lacks the {length} rows of {key!r} that the ledger tells of")
    for key, shape in shapes.items():
        if key not in (OPCODE, SUBTASK):
            _check_array(key, columns[key], shape)
    if (columns["episode_index"] != episode).any():
        raise ValueError(f"it has another's frames in the place of episode {episode}")


def check_notes(notes: Notes, seed: int, length: int) -> None:
    """Checks the seed, the model's digest, and that each span lies within the episode."""
    if notes.seed != seed:
        raise ValueError(f"it has seed {notes.seed}, and the ledger {seed}")
    if "model" not in notes.digests:
        raise ValueError("it lacks the digest of the model")
    for span in notes.spans:
        if not 0 <= span.first <= (length if span.end is None else span.end) <= length:
            raise ValueError(f"its {span.opcode} has frames {span.first} to {span.end}, of {length}")


def check_states(states: Arrays, poses: NDArray[Any] | None, header: Header, length: int) -> None:
    """Checks the shape and values of the simulator's states and of the object poses."""
    start = states.get("start_qpos", np.empty(0))
    mocap = states.get("mocap", np.empty(0))
    _check_array("start_qpos", states.get("start_qpos"), (start.size,))
    _check_array("qpos", states.get("qpos"), (length, start.size))
    _check_array("mocap", states.get("mocap"), (length, mocap.size // (length * MOCAP_POSE), MOCAP_POSE))
    if ACTION_NOISE in states:
        _check_array(ACTION_NOISE, states[ACTION_NOISE], (length, len(header.names[ACTION])))
    if names := header.names.get(ENVIRONMENT):
        _check_array(ENVIRONMENT, poses, (length, len(names)))


def _check_array(key: str, array: NDArray[Any] | None, shape: tuple[int, ...]) -> None:
    if array is None:
        raise ValueError(f"it lacks {key!r}")
    if array.shape != shape:
        raise ValueError(f"{key!r} has the shape {array.shape}, not {shape}")
    if array.dtype.kind not in "bif" or not np.isfinite(array).all():
        raise ValueError(f"{key!r} has a value that is no finite number")
