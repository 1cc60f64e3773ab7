"""Several things or readings fit."""

from collections.abc import Sequence

from eisa.isa.errors import Code, Failure


class Ambiguous(Failure):
    """An answer under `key` settles it."""

    def __init__(self, key: object, what: str, options: Sequence[str]) -> None:
        super().__init__(Code.AMBIGUOUS, f"{what} may mean {' or '.join(options)}; say which", candidates=list(options))
        self.key = key
        self.question = f"Which is meant by {what}?"
        self.options = list(options)
