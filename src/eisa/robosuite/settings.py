"""The file that says which environment to make."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from eisa._util.documents import read_document, read_text
from eisa.isa.base import Count, Model
from eisa.isa.errors import Code, InputError

KINDS = ("bddl", "libero", "robosuite", "factory")
MAX_BDDL_BYTES = 2**20


class EnvironmentSettings(Model):
    """A `bddl` file, a `task` of a `libero` suite, a `robosuite` environment's name, or a `factory` to call.

    `arguments` go to whichever makes it. `instruction` and `viewpoint` replace the environment's own.
    """

    bddl: str | None = None
    libero: str | None = None
    task: Count | None = None
    robosuite: str | None = None
    factory: str | None = None
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    instruction: str | None = None
    viewpoint: Literal["robot", "facing"] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in KINDS) != 1:
            raise ValueError(f"give exactly one of {', '.join(KINDS)}")
        if (self.task is None) != (self.libero is None):
            raise ValueError("libero names a suite and task an index in it; give both or neither")
        if self.factory and not all(self.factory.rpartition(":")):
            raise ValueError(f"factory is {self.factory!r}; write it as file.py:function or module:function")
        return self

    @property
    def own_file(self) -> Path | None:
        """The user's file that it names, if any."""
        module = (self.factory or "").rpartition(":")[0]
        return Path(self.bddl) if self.bddl else Path(module) if module.endswith(".py") else None

    def portable(self) -> dict[str, str]:
        """The texts, by name, of files that say the same anywhere. A factory has none."""
        if self.factory:
            return {}
        if not self.bddl:
            return {"environment.json": self.model_dump_json(exclude_none=True)}
        moved = self.model_copy(update={"bddl": "task.bddl"})
        task = read_text(Path(self.bddl), MAX_BDDL_BYTES)
        return {"environment.json": moved.model_dump_json(exclude_none=True), "task.bddl": task}


def is_environment_file(file: Path) -> bool:
    """Whether it is a BDDL file or settings, as against a program or a scene."""
    if file.suffix.lower() == ".bddl":
        return True
    if file.suffix.lower() not in (".yaml", ".yml", ".json") or not file.is_file():
        return False
    data = read_document(file).data
    return isinstance(data, dict) and not data.keys().isdisjoint(KINDS)


def read_settings(file: Path) -> EnvironmentSettings:
    """The settings of a BDDL file or a YAML file, with absolute paths. Raises `InputError`."""
    if not is_environment_file(file):
        cause = f"is no environment; the driver takes a .bddl file, or a YAML file with one of {', '.join(KINDS)}"
        raise InputError(cause, code=Code.FILE, file=file)
    if file.suffix.lower() == ".bddl":
        settings = EnvironmentSettings(bddl=file.name)
    else:
        settings = read_document(file).parse(EnvironmentSettings)
    if named := settings.own_file:
        read_text(found := file.absolute().parent / named, MAX_BDDL_BYTES)
        function = (settings.factory or "").rpartition(":")[2]
        return settings.model_copy(update={"bddl": str(found)} if settings.bddl else {"factory": f"{found}:{function}"})
    return settings
