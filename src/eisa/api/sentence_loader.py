"""Makes a task of what a user gives as a sentence."""

import os
from collections.abc import Callable

from eisa._util.documents.document import scalar_fault
from eisa.api.config import RunConfig
from eisa.api.sentence import Interpreter, Sentence
from eisa.command.grounding.names import Names
from eisa.command.harm_filter import check_words_harmless
from eisa.command.interpret import Ask, interpret
from eisa.command.parse.tagger import tokenize_corrected
from eisa.compiler.task_planner.emit import program_id_of
from eisa.isa.errors import Code, InputError
from eisa.program import load_program
from eisa.scene_graph.goals import Intent
from eisa.scene_graph.graph import SceneGraph

MAX_CHARACTERS = 2000
TASK_SUFFIXES = (".yaml", ".yml", ".json")


def is_sentence(task: object) -> bool:
    """Whether what is given as a task is a sentence: several words that neither name a file nor look as if they did."""
    if not isinstance(task, str) or len(task.split()) < 2:
        return False
    return not (task.lower().endswith(TASK_SUFFIXES) or os.path.exists(task))  # noqa: PTH110 (never raises)


def load_sentence(sentence: str, config: RunConfig) -> Sentence:
    """A sentence as a task that the grammar reads anew in each scene, and that asks no questions."""
    check_sentence(sentence, config)
    return sentence_task(sentence, config, by_grammar(sentence, None), lambda _: None)


def sentence_task(
    sentence: str, config: RunConfig, interpreter: Interpreter, accept: Callable[[Intent], object]
) -> Sentence:
    """A sentence as a task, which this interpreter reads once it has passed the harm filter."""
    task = Sentence(
        " ".join(sentence.split()),
        load_program({"program_id": program_id_of(sentence), "program": None}),
        interpret=_harm_filtered(sentence, interpreter),
        accept=accept,
        viewpoint=config.viewpoint,
    )
    return task.configured(config)


def check_sentence(sentence: object, config: RunConfig) -> None:
    """Raises `InputError` for what can be no command."""
    if config.program:
        raise InputError("a sentence has no program to replace; drop --program")
    if not isinstance(sentence, str) or not sentence.strip():
        raise InputError('a command is a sentence, such as "put the cube on the plate"')
    if len(sentence) > MAX_CHARACTERS:
        raise InputError(
            f"the command has {len(sentence):,} characters, and the most is {MAX_CHARACTERS:,}", code=Code.TOO_LARGE
        )
    if fault := scalar_fault(sentence):
        raise InputError(fault)


def _harm_filtered(sentence: str, interpreter: Interpreter) -> Interpreter:
    def read(scene: SceneGraph, protected: frozenset[str], check: Callable[[Intent], object]) -> Intent:
        check_words_harmless(tokenize_corrected(sentence, Names(scene).words))
        return interpreter(scene, protected, check)

    return read


def by_grammar(sentence: str, ask: Ask | None) -> Interpreter:
    """The interpreter that needs no model."""
    return lambda scene, protected, _: interpret(sentence, scene, ask, protected)
