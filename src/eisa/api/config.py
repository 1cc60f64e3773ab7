"""The options that running, compiling and checking share."""

import numbers
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypedDict

from pydantic import AfterValidator, BeforeValidator, Field

from eisa._util.documents import Document
from eisa.isa.action_space import ActionSpace
from eisa.isa.base import Integer, Model, Number, suggest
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
    return (value,) if isinstance(value, str | os.PathLike) else () if value is None else value


Perception = Literal["state", "camera"]
Whole = Annotated[Integer, BeforeValidator(_plain)]
Seed = Annotated[Integer, Field(ge=0, lt=2**32), BeforeValidator(_plain)]
Name = Annotated[str, BeforeValidator(_file_name)]  # of something bundled, or of a file
File = Annotated[Path, BeforeValidator(_file_name)]
Folder = Annotated[File, AfterValidator(lambda path: path.absolute())]  # a worker may be in another


class TaskOptions(TypedDict, total=False):
    """The keyword arguments that say what a task runs with. `eisa.run` describes them."""

    robot: str | Path | None
    scene: str | Path | None
    integration: str | Path | None
    policy: str | Path | None
    program: str | Path | None
    seed: int | None
    max_speed: float | None
    perception: str | None


class RunOptions(TaskOptions, total=False):
    """Those, with the ones that only a run takes."""

    disturb: str | Sequence[str]
    driver: str | None
    out: str | Path | None


class RunConfig(Model):
    """The checked configuration of a run. What is left out comes from the task."""

    robot: Name | None = None
    scene: Name | None = None
    seed: Seed | None = None
    integration: File | None = None
    policy: File | None = None
    program: File | None = None
    max_speed: Annotated[Number, Field(ge=0.001, le=100), BeforeValidator(_plain)] | None = None  # m/s
    time_limit: Annotated[Number, Field(gt=0, le=86_400), BeforeValidator(_plain)] | None = None  # simulated s
    out: File | None = None
    disturb: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    driver: Name | None = None
    perception: Perception | None = None
    viewpoint: Literal["robot", "facing"] = "robot"
    actions: ActionSpace | None = None  # of a learned policy or a dataset
    wordings: object = None  # of their episodes, which `load_wordings` checks
    randomize: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    textures: Annotated[tuple[Folder, ...], BeforeValidator(_listed)] = ()
    distractor_meshes: Annotated[tuple[Folder, ...], BeforeValidator(_listed)] = ()

    @classmethod
    def of(cls, options: Mapping[str, object], allowed: type[Any] = TaskOptions, **more: object) -> Self:
        """Parses a function's keyword arguments, whose names must be `allowed`, together with `more`."""
        if unknown := [key for key in options if key not in allowed.__optional_keys__]:
            raise TypeError(f"unexpected option {unknown[0]!r}; {suggest(unknown[0], allowed.__optional_keys__)}")
        return cls.given(**options, **more)

    @classmethod
    def given(cls, **options: object) -> Self:
        """Parses options. Raises `InputError` for a bad one."""
        try:
            return Document(options).parse(cls)
        except InputError as fault:
            raise InputError(fault.cause, path=fault.path.removeprefix("$.")) from None
