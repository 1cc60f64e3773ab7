"""Learns from a refused plan what the next one must do differently."""

from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.plan import PlannedCall
from eisa.isa.errors import Code, Error
from eisa.isa.rejection import Rejection
from eisa.scene_graph.graph import SceneGraph

OF_THE_OBJECT = (Code.TOO_WIDE, Code.TOO_HEAVY, Code.TOO_WEAK)  # which no rearrangement of the scene mends


def learn(
    nogoods: Nogoods, error: Error, entry: PlannedCall, scene: SceneGraph, limits: PlanningConstraints, named: set[str]
) -> bool:
    """Adds a nogood for the call that was refused, and says whether it found one. `named` objects have goals."""
    if not error.matches("PLANNING") or error.matches(*OF_THE_OBJECT) or not entry.subject:
        return False
    if entry.point is not None:
        nogoods.refused_points.append(entry.point)
        return True
    target = entry.target
    occupied = target and not (named | limits.protected).issuperset(scene.resting_on(target))
    if occupied and target not in nogoods.cleared and not scene[target].wide:
        nogoods.cleared |= {target}
        return True
    rejection = Rejection.of(error)
    kept = {entry.subject, target, *limits.protected, *nogoods.obstacles}
    for name in (rejection.blocker, *rejection.pair):
        if name and name in scene.things and scene[name].loose and name not in kept:
            nogoods.obstacles += (name,)
            return True
    return False
