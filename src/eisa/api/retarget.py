"""`eisa.retarget_task`: a task's canonical actions, from the executor's rehearsal and with no physics."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eisa.api.job import Job
from eisa.api.options import Options
from eisa.api.session import Session
from eisa.api.task import TaskSource, load_task
from eisa.compiler import Relays
from eisa.executor.opcodes.base import Motion
from eisa.executor.preplan import Step
from eisa.isa.errors import Failure
from eisa.retarget import canonical_json


@dataclass(frozen=True)
class Retargeted:
    """`unrehearsed` names the motions that hang on what happens in a run: recoveries, and all after a wait for change.

    A node without a `node_id` is called by its place in the graph, as `#3`, since its UUID is new each time.
    """

    steps: tuple[Step, ...]
    unrehearsed: tuple[str, ...]

    @classmethod
    def of(cls, job: Job) -> Self:
        executor = Session(job.scene, job.robot, seed=job.setting.seed).executor
        graph = job.graph(executor.profile)
        executor.check_start()
        relays = Relays(error) if (error := (review := executor.review(graph)()).error) else None
        while relays and review.error:
            if job.order.is_graph or not relays.learn(graph, review.error):
                raise Failure(relays.error.code, relays.error.message, **relays.error.details)
            graph = job.order.relayed(graph, relays.places, executor.profile, executor.world())
            review = executor.review(graph)()
        names = {node.name: node.node_id or f"#{index}" for index, node in enumerate(graph.nodes)}
        done = {step.node for step in review.steps}
        left = (name for name, each in review.operations.items() if isinstance(each, Motion) and name not in done)
        return cls(tuple(step._replace(node=names[step.node]) for step in review.steps), tuple(names[n] for n in left))

    def json_lines(self) -> str:
        """An action a line, with all seven fields and its `node_id`."""
        rows = ({"node_id": step.node, **each.model_dump(mode="json")} for step in self.steps for each in step.actions)
        return "".join(canonical_json(row) + "\n" for row in rows)


def retarget_task(
    task: TaskSource,
    *,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    integration: str | Path | None = None,
    policy: str | Path | None = None,
    program: str | Path | None = None,
    seed: int | None = None,
    max_speed: float | None = None,
) -> Retargeted:
    """What the robot would do if each step went as planned. The arguments are those of `run`.

    Raises `InputError` for bad input, and `Failure` where a run would be refused.
    """
    options = Options.given(
        robot=robot,
        scene=scene,
        integration=integration,
        policy=policy,
        program=program,
        seed=seed,
        max_speed=max_speed,
    )
    return Retargeted.of(Job.load(load_task(task, options.program), options))
