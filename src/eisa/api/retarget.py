"""`eisa.retarget_task`: a task's canonical actions, from the executor's preplanning and with no physics."""

from dataclasses import dataclass
from typing import Self, Unpack

from eisa.api.config import RunConfig, TaskOptions
from eisa.api.task import Task, TaskSource, load_task
from eisa.api.workcell import Workcell, load_workcell
from eisa.executor.opcodes.base import Motion
from eisa.executor.preplan import Step
from eisa.isa.errors import Error, Failure
from eisa.isa.graph import ActionGraph
from eisa.retarget import canonical_json


@dataclass(frozen=True)
class Retargeted:
    """A task's preplanned `steps`. `unrehearsed` names the motions that depend on what happens in a run.

    Those are recoveries, and all after a wait for change. A node without a `node_id` is called by its place in the
    graph, as `#3`, since its UUID is new each time.
    """

    steps: tuple[Step, ...]
    unrehearsed: tuple[str, ...]

    @classmethod
    def of(cls, task: Task, workcell: Workcell) -> Self:
        """Preplans a task. Raises `Failure` where a run would be refused."""
        executor = workcell.session().executor
        source = task.source(executor.profile, executor.world())
        executor.check_start()
        reviews = []

        def submit(graph: ActionGraph) -> Error | None:
            reviews.append(executor.review(graph)())
            return reviews[-1].error

        source, refusal = source.admit(submit)
        if refusal:
            raise Failure(refusal.code, refusal.message, **refusal.details)
        graph = source.graph
        review = reviews[-1]
        names = {node.name: node.node_id or f"#{index}" for index, node in enumerate(graph.nodes)}
        done = {step.node for step in review.steps}
        left = (name for name, each in review.operations.items() if isinstance(each, Motion) and name not in done)
        return cls(tuple(step._replace(node=names[step.node]) for step in review.steps), tuple(names[n] for n in left))

    def json_lines(self) -> str:
        """The actions as JSON Lines, each with all seven fields and its `node_id`."""
        rows = ({"node_id": step.node, **each.model_dump(mode="json")} for step in self.steps for each in step.actions)
        return "".join(canonical_json(row) + "\n" for row in rows)


def retarget_task(task: TaskSource, **options: Unpack[TaskOptions]) -> Retargeted:
    """What the robot would do if each step went as planned. The arguments are those of `run`.

    Raises `InputError` for bad input, and `Failure` where a run would be refused.
    """
    config = RunConfig.of(options)
    return Retargeted.of(*load_workcell(load_task(task, config), config))
