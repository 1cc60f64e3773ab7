"""A typed view of a free-form JSON object."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import ValidationError

from eisa.isa.base import Model


class View(Model, extra="ignore"):
    """The keys of a free-form JSON object that have a meaning here."""

    @classmethod
    def read(cls, data: Mapping[str, Any]) -> Self:
        """Parses `data`, and never fails: a key that another author uses for something else counts as absent."""
        try:
            return cls.model_validate(data)
        except ValidationError as fault:
            foreign = {error["loc"][0] for error in fault.errors()}
            return cls.model_validate({key: value for key, value in data.items() if key not in foreign})
