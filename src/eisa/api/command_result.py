"""The base of what the API's functions return."""

from typing import Any

from eisa.isa.base import Model


class CommandResult(Model):
    """The result of a function that is also a command."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON data that the command prints with `--json`."""
        return self.model_dump(mode="json")
