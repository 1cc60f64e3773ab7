"""The options that running, compiling and checking share."""

import numbers
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from eisa._util.documents import Document
from eisa.isa.base import Integer, Model, Number
from eisa.isa.errors import InputError

DEFAULT_ROBOT = "panda"
OWN_ROBOT = "own"  # the name for the robot that a scene holds


def _plain(value: Any) -> Any:
    """Admits numpy's scalars, which a sweep over seeds or speeds tends to supply."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return value
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def _file_name(value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or not (name := str(os.fspath(value))) or "\0" in name:
        raise ValueError(f"expected a name or a path, not {value!r:.60}")
    return name


def _listed(value: Any) -> Any:
    return (value,) if isinstance(value, str) else () if value is None else value


Perception = Literal["state", "camera"]
Whole = Annotated[Integer, BeforeValidator(_plain)]
Seed = Annotated[Integer, Field(ge=0, lt=2**32), BeforeValidator(_plain)]
Name = Annotated[str, BeforeValidator(_file_name)]  # of something bundled, or of a file
File = Annotated[Path, BeforeValidator(_file_name)]


class Options(Model):
    """What is left out comes from the task. `max_speed` is in m/s, and `time_limit` in simulated seconds."""

    robot: Name | None = None
    scene: Name | None = None
    seed: Seed | None = None
    integration: File | None = None
    policy: File | None = None
    program: File | None = None
    max_speed: Annotated[Number, Field(ge=0.001, le=100), BeforeValidator(_plain)] | None = None
    time_limit: Annotated[Number, Field(gt=0, le=86_400), BeforeValidator(_plain)] | None = None
    out: File | None = None
    disturb: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    driver: Name | None = None
    perception: Perception | None = None
    viewpoint: Literal["robot", "facing"] = "robot"

    @classmethod
    def given(cls, **options: object) -> Self:
        try:
            return Document(options).parse(cls)
        except InputError as fault:
            raise InputError(fault.cause, path=fault.path.removeprefix("$.")) from None
