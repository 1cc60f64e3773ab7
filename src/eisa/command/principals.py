"""The file that names who may command a robot, besides its owner."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from eisa._util.documents import read_document
from eisa.command.permissions import Permissions
from eisa.isa.base import Model, suggest
from eisa.isa.errors import Code, Failure, InputError
from eisa.isa.world import Manifest


class Principal(Permissions):
    """An entry of the file. Its token is in the environment variable `token_env`, so the file holds no secret."""

    token_env: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] | None = None

    @field_validator("robots", "opcodes", "entities", "keep_within", "max_speed", mode="before")
    @classmethod
    def _not_blank(cls, value: object) -> object:
        """A list whose entries have all been commented out must not come to allow everything."""
        if value is None:
            raise ValueError("has no value; give one, or leave the key out to set no bound")
        return value

    def permissions_in(self, manifest: Manifest, file: Path) -> Permissions:
        """Its permissions, checked against a scene. Raises `InputError` for an entity that the scene lacks."""
        try:
            self.protected_entities(manifest)
        except Failure as failure:
            raise InputError(str(failure), code=failure.error.code, file=file) from None
        return Permissions.model_validate(self.model_dump(exclude={"token_env"}))


class _File(Model):
    format_version: Literal[1] = 1
    principals: Annotated[tuple[Principal, ...], Field(min_length=1, max_length=1000)]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [principal.name for principal in self.principals]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two principals are called {twice[0]!r}")
        return self


def load_principals(file: Path) -> dict[str, Principal]:
    """The principals of a file, by name."""
    return {principal.name: principal for principal in read_document(file).parse(_File).principals}


def load_principal(file: Path, name: str | None) -> Principal:
    """One principal of a file. The name may be left out if the file has only one."""
    principals = load_principals(file)
    if (name := name or (next(iter(principals)) if len(principals) == 1 else "")) not in principals:
        cause = f"has no principal {name!r}" if name else "has several principals, so give --as"
        raise InputError(f"{cause}; {suggest(name, principals)}", code=Code.UNKNOWN_NAME, file=file)
    return principals[name]
