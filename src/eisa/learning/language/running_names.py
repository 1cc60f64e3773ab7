"""What objects are called while an episode moves them about."""

from contextlib import suppress
from random import Random

from eisa.isa.base import Model
from eisa.isa.parameters import Carry, Exert, Release
from eisa.learning.language.descriptions import Describer, Description
from eisa.learning.language.templates import Unsayable


class RunningNames:
    """Keeps to one description of each object, and drops from it a place that may no longer be true."""

    def __init__(self, describer: Describer, random: Random) -> None:
        self._describer = describer
        self._random = random
        self._described: dict[str, Description | None] = {}
        self._lifted = set[str]()
        self._moved = set[str]()  # to another place

    def note(self, parameters: Model) -> None:
        """Takes account of an instruction that has begun."""
        match parameters:
            case Carry(object=entity):
                self._lifted.add(entity.id)
            case Release(object=entity) | Exert(target=entity):
                thing = self._describer.scene.things.get(entity.id)
                self._moved |= {entity.id} if thing and thing.loose else set()

    def of(self, name: str) -> str:
        """An entity's words. Where none single it out, its noun is still true. Raises `Unsayable` for no entity."""
        if name not in self._describer.scene.things:
            raise Unsayable
        name = self._describer.whole(name)
        if name not in self._described:
            self._described[name] = None
            with suppress(Unsayable):
                self._described[name] = self._describer.describe(name, self._random, lasting=True, brief=True)
        if not (description := self._described[name]):
            return f"the {min(self._describer.heads(name), key=lambda head: len(head.rivals))}"
        if not description.anchors or (self._moved.isdisjoint(description.anchors) and name not in self._lifted):
            return description.text
        is_other = name not in self._moved | self._lifted and self._moved.issuperset(description.head.rivals)
        return f"the {'other ' * is_other}{description.head}"
