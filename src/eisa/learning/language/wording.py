"""Chooses an episode's wording, by its seed."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Literal

from pydantic import Field

from eisa.isa.base import Model
from eisa.learning.language.descriptions import Describer
from eisa.learning.language.entailment import discrepancy, omits_condition
from eisa.learning.language.generation import generate
from eisa.learning.language.meaning import Meaning
from eisa.learning.language.reading import read
from eisa.learning.language.templates import Unsayable
from eisa.learning.language.wording_list import expanded
from eisa.scene_graph.goals import Intent

DRAWS = 8  # generated wordings that are tried before the task's own instruction is kept
LISTED_DRAWS = 40
INSTRUCTION_SHARE = 0.1  # of episodes, for which the task's own instruction is tried first
Source = Literal["generated", "listed", "instruction"]


class Wording(Model):
    """An episode's task in words. It was `read_back` if the command front end found the task's goals in it.

    `passed_over` has each of the user's wordings that was drawn before it, with why that is untrue of the episode.
    """

    text: str
    source: Source
    read_back: bool = False
    passed_over: dict[str, str] = Field(default_factory=dict)


class WordingChooser:
    """Finds true words for a task in one scene. It has no `meaning` if it asks for something that no goal states."""

    def __init__(self, instruction: str, meaning: Meaning | None, describer: Describer) -> None:
        self._instruction = instruction
        self._meaning = meaning
        self._describer = describer

    def choose(self, wordings: Sequence[str], random: Random) -> Wording:
        """One of these wordings that is true. Failing that it is a generated one, or else the instruction."""
        passed_over = dict[str, str]()
        for listed in random.sample(wordings, min(len(wordings), LISTED_DRAWS)):
            try:
                text = expanded(listed, self._describer, random)
            except Unsayable as fault:
                passed_over[listed] = str(fault) or "no words single out one of its objects"
                continue
            intent, untrue = read(text, self._describer)
            if not (why := self._discrepancy(intent) if intent else untrue):
                is_checked = bool(intent and (self._meaning or self._instructed))
                return Wording(text=text, source="listed", read_back=is_checked, passed_over=passed_over)
            passed_over[listed] = why
        return self._generated(random).model_copy(update={"passed_over": passed_over})

    def _generated(self, random: Random) -> Wording:
        if self._meaning and random.random() < INSTRUCTION_SHARE and self._is_whole(self._instructed):
            return Wording(text=self._instruction, source="instruction", read_back=True)
        for meaning in [self._meaning] * DRAWS if self._meaning else ():
            with suppress(Unsayable):
                text, readable = generate(meaning, self._describer, random)
                if readable is None or self._is_whole(read(readable, self._describer).intent):
                    return Wording(text=text, source="generated", read_back=readable is not None)
        return Wording(text=self._instruction, source="instruction")

    def _is_whole(self, intent: Intent | None) -> bool:
        """Whether a reading has all that the task asks for, and nothing else."""
        assert self._meaning
        judged = self._meaning, self._describer
        return intent is not None and not discrepancy(intent, *judged) and not omits_condition(intent, *judged)

    def _discrepancy(self, intent: Intent) -> str:
        """Why a listed wording's reading is untrue. The task's author may say more than its calls do of the way."""
        instructed = self._instructed
        if not self._meaning:
            return discrepancy(intent, Meaning(instructed), self._describer) if instructed else self._stray(intent)
        why = discrepancy(intent, self._meaning, self._describer)
        if why and instructed and str(intent) == str(instructed):
            return discrepancy(Intent((tuple(intent.goals),)), self._meaning, self._describer)
        return why

    def _stray(self, intent: Intent) -> str:
        strays = [goal for goal in intent.goals if goal.subject not in self._describer.named]
        return f"it means {strays[0]}, and the task is not about {strays[0].subject!r}" if strays else ""

    @cached_property
    def _instructed(self) -> Intent | None:
        return read(self._instruction, self._describer).intent
