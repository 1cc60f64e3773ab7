"""`eisa.compile_task`: the action graph that a run would execute."""

from contextlib import suppress
from typing import Unpack

from eisa.api.config import RunConfig, TaskOptions
from eisa.api.task import TaskSource, load_task
from eisa.api.workcell import load_workcell
from eisa.isa.errors import Failure
from eisa.isa.graph import ActionGraph


def compile_task(task: TaskSource, **options: Unpack[TaskOptions]) -> ActionGraph:
    """The graph that `run` would have admitted, with any regrasps and relays. The `options` are those of `run`.

    It is preplanned for that, and the robot does not move. A task that preplanning refuses gives its first graph.
    Raises `InputError` for bad input, and `Failure` if the robot's capability profile rules the task out.
    """
    config = RunConfig.of(options)
    loaded, workcell = load_workcell(load_task(task, config), config)
    graph = loaded.graph(workcell.profile, workcell.scene.manifest)
    if isinstance(loaded.plan, ActionGraph):
        return graph
    with suppress(Failure):  # a run would be refused at its start
        executor = workcell.settled().executor
        source, refusal = loaded.source(executor.profile, executor.world()).admit(
            lambda candidate: executor.review(candidate)().error
        )
        if not refusal:
            return source.graph.model_copy(update={"world_revision": None})  # so that it can run in any session
    return graph
