"""What a plan that the executor found impossible says about the next one."""

from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.plan import Entry
from eisa.isa.errors import Code, Error
from eisa.scene_graph.graph import SceneGraph


def learn(
    lessons: Nogoods, error: Error, entry: Entry, layout: SceneGraph, means: PlanningConstraints, named: set[str]
) -> bool:
    """Whether there is something else to try for the call that failed. `named` things have goals of their own."""
    if (
        not error.matches("PLANNING")
        or error.matches(Code.TOO_WIDE, Code.TOO_HEAVY, Code.TOO_WEAK)
        or not entry.subject
    ):
        return False
    name = entry.subject
    pair = error.details.get("pair")
    if error.code == Code.OUT_OF_REACH and entry.target and means.hands > 1 and name not in lessons.handed:
        lessons.handed |= {name}
        return True
    if entry.point is not None:
        lessons.shunned.append(entry.point)
        return True
    strangers = (
        [each for each in layout.resting_on(entry.target) if each not in named | means.spared] if entry.target else []
    )
    if strangers and entry.target not in lessons.cleared and not layout[entry.target].wide:
        lessons.cleared |= {entry.target}
        return True
    near = [each for each in pair if isinstance(each, str) and each in layout.things] if isinstance(pair, list) else []
    obstacles = [
        each
        for each in near
        if layout[each].loose and each not in {name, entry.target, *means.spared, *lessons.obstacles}
    ]
    lessons.obstacles += tuple(obstacles[:1])
    return bool(obstacles)
