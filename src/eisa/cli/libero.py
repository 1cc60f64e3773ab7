"""`eisa collect --libero`: a collection that ends with LIBERO's file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from eisa.isa.errors import Code, InputError

Libero = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="With --driver robosuite, also write LIBERO's HDF5 file, with its two cameras."),
]
CAMERAS = ["agentview:128x128", "robot0_eye_in_hand:128x128"]


def check_exportable(file: str, dataset: str, driver: str | None) -> None:
    """Raises now for what would otherwise be found only after the whole collection."""
    if not driver:
        raise InputError("LIBERO's file holds an environment's own actions; give --driver robosuite")
    if os.path.lexists(file):
        cause = "exists, and an export replaces nothing; name another, or remove it: a dataset can be exported again"
        raise InputError(cause, code=Code.FILE, file=Path(file))
    if Path(os.path.realpath(file)).is_relative_to(os.path.realpath(dataset)):
        raise InputError("is inside the dataset; name a place outside it", code=Code.FILE, file=Path(file))
