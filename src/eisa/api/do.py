"""`eisa.do`: from a sentence to its result."""

import os
from collections.abc import Callable
from typing import Unpack

from eisa._util.extras import extra
from eisa.api.config import RunConfig, RunOptions
from eisa.api.execute import execute
from eisa.api.result import RunResult
from eisa.api.runner import Runner
from eisa.api.sentence import Interpreter
from eisa.api.sentence_loader import by_grammar, check_sentence, sentence_task
from eisa.command.interpret import Ask
from eisa.isa.control import ControlPlane
from eisa.isa.errors import Code, Failure, InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.scene_graph.goals import Intent

ENDPOINT_VARIABLE = "EISA_MODEL_ENDPOINT"


def do(
    sentence: str,
    *,
    executor: str | ControlPlane | None = None,
    save_physics: bool = False,
    overwrite: bool = False,
    dry_run: bool = False,
    viewpoint: str = "robot",
    model: str | None = None,
    endpoint: str | None = None,
    picture: bool = False,
    yes: bool = False,
    ask: Ask | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_goals: Callable[[str], object] | None = None,
    on_graph: Callable[[ActionGraph], object] | None = None,
    on_event: Callable[[Event], object] | None = None,
    **options: Unpack[RunOptions],
) -> RunResult:
    """Understands a command, plans for it and runs that. What it cannot honor is a refusal, and nothing moves.

    The arguments that are not listed here are those of `run`.

    Args:
        sentence: A command in English.
        dry_run: Stop after compiling. The result's `program` has the plan.
        viewpoint: Whose left is meant: the `robot`'s, or that of someone `facing` it.
        model: Ask this model for the goals, in place of the grammar.
        endpoint: The model's OpenAI-compatible base URL. By default `EISA_MODEL_ENDPOINT`.
        picture: Also show the model the scene, with anchors that it may point by.
        yes: Run a model's goals without `confirm`.
        ask: Given a question and its options, returns one of them. Without it, two candidates are a refusal.
        confirm: Given a model's goals in words, says whether to run them.
        on_goals: Called with the goals in words, once they have a plan.
    """
    config = RunConfig.of(options, RunOptions, viewpoint=viewpoint)
    check_sentence(sentence, config)
    if not model and (endpoint or picture):
        raise InputError("an endpoint and a picture are for a model; give --model too")
    interpreter = _by_model(sentence, model, endpoint, picture) if model else by_grammar(sentence, ask)

    def accept(intent: Intent) -> None:
        if on_goals:
            on_goals(str(intent))
        if model and not (yes or dry_run or (confirm and confirm(str(intent)))):
            raise Failure(Code.UNCONFIRMED, f"a model's goals run only once confirmed, or with --yes: {intent}")

    task = sentence_task(sentence, config, interpreter, accept)
    return execute(task, config, Runner(on_graph, on_event, dry_run), executor, save_physics, overwrite)


def _by_model(sentence: str, model: str, url: str | None, picture: bool) -> Interpreter:
    with extra("model"):
        from eisa.command.llm.endpoint import Endpoint
        from eisa.command.llm.goals import interpret_with_model
        from eisa.command.llm.picture import Picture

    if not (url := url or os.environ.get(ENDPOINT_VARIABLE)):
        raise InputError(f"a model needs its address; give --endpoint, or set {ENDPOINT_VARIABLE}")
    complete = Endpoint(url, model).complete
    return lambda scene, _, check: interpret_with_model(
        sentence, scene, complete, check, Picture.of(scene) if picture else None
    )
