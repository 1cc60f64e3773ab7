"""The steps by which a task is judged when only its scene decides them: a sentence's, or with things to set aside."""

from dataclasses import replace
from typing import NamedTuple

from eisa.api.sentence import Sentence
from eisa.api.session import Session
from eisa.api.task import Task
from eisa.compiler.graph import Compilation
from eisa.compiler.replan import Replanner
from eisa.compiler.steps import ProgramStep
from eisa.isa.errors import Code, Failure
from eisa.isa.graph import ActionGraph
from eisa.isa.predicates import Landed, PoseIn
from eisa.program import load_program
from eisa.scene_graph.goals import EVENTS, Intent


class JudgedSteps(NamedTuple):
    """A task's graph and steps. `means` are the calls that a policy may do otherwise, or not at all.

    A sentence also has its `intent` in this scene.
    """

    graph: ActionGraph
    steps: list[ProgramStep]
    means: frozenset[int] = frozenset()
    intent: Intent | None = None

    @property
    def held(self) -> set[str]:
        """The objects that some stage of its sentence asks to pick up, even if a later one puts them back."""
        stages = self.intent.stages if self.intent else ()
        return {goal.subject for stage in stages for goal in stage if goal.relation == "holding"}


def admitted_steps(task: Task, session: Session) -> JudgedSteps:
    """Plans a task in a session, which is then spent. Raises `Failure` for a sentence with no plan, or no work.

    The final check is that of the admitted graph, so that what has to be set aside may be moved, and nothing else.
    """
    executor = session.executor
    intents = list[Intent]()
    task = replace(task, facts={})
    if isinstance(task, Sentence):
        task = replace(task, accept=intents.append)
    source = task.source(executor.profile, executor.world())
    admitted, refusal = source.admit(lambda graph: executor.submit(graph).error)
    if intents:
        task = replace(task, plan=load_program(task.facts["program"]))
    plain = task.compiler(executor.profile, session.assembly.manifest).compile()
    steps = plain.steps
    if not refusal and isinstance(admitted, Replanner):
        steps = [*steps[:-1], admitted.compilation.steps[-1]]
    if not intents:
        return JudgedSteps(plain.graph, steps)
    if len(steps) == 1:
        raise Failure(Code.UNSATISFIED, f"there is nothing to do, since {intents[0]} holds from the start")
    return JudgedSteps(plain.graph, steps, _means(plain, intents[0]), intents[0])


def _means(plan: Compilation, intent: Intent) -> frozenset[int]:
    """The calls that move what the sentence does not name, or to a spot of the planner's within a final goal."""
    named = {name for stage in intent.stages for goal in stage for name in goal.entities}
    checked_at_end = {goal.subject for goal in intent.goals if goal.relation not in EVENTS}
    last_segment = plan.steps[-1].annotations.segment
    moved = {step.annotations.call: step.moved for step in plan.steps if step.moved}
    means = {call for call, name in moved.items() if name not in named}
    for step in plan.steps:
        at_spot = any(claim.pose for claim in step.find(Landed)) or step.find(PoseIn)
        if at_spot and step.annotations.segment == last_segment and moved.get(step.annotations.call) in checked_at_end:
            means.add(step.annotations.call)
    return frozenset(call for call in means if call is not None)
