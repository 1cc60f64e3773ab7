"""Learns from a refused plan what the next one must do differently."""

from eisa.compiler.task_planner.blockers import blockers, grasp_blockers, is_of_the_scene, occupants
from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.plan import PlannedCall
from eisa.compiler.task_planner.preconditions import access_states
from eisa.isa.errors import Error
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.mating import nests


def learn(
    nogoods: Nogoods, error: Error, entry: PlannedCall, scene: SceneGraph, limits: PlanningConstraints, named: set[str]
) -> bool:
    """Adds a nogood for the call that was refused, and says whether it found one. `named` objects have goals."""
    if not is_of_the_scene(error) or not entry.subject:
        return False
    if entry.point is not None:
        nogoods.refused_points.append(entry.point)
        return True
    if "on" in entry.call and entry.subject not in nogoods.nested and nests(scene[entry.subject], scene[entry.target]):
        nogoods.nested |= {entry.subject}
        return True
    known = nogoods.obstacles
    kept = {entry.subject, entry.target, *limits.protected, *known}
    if not blockers(error, scene, kept) and (narrow := _could_open_wider(entry, scene, limits) - nogoods.opened_wide):
        nogoods.opened_wide |= narrow
        return True
    if not grasp_blockers(error, scene, kept) and _make_room(nogoods, error, entry, scene, limits, named):
        return True
    names = blockers(error, scene, kept)
    at = known.index(entry.subject) if entry.subject in known else len(known)
    nogoods.obstacles = (*known[:at], *names, *known[at:])
    nogoods.blocked += (entry.subject, entry.target)
    return bool(names)


def _make_room(
    nogoods: Nogoods, error: Error, entry: PlannedCall, scene: SceneGraph, limits: PlanningConstraints, named: set[str]
) -> bool:
    """Has one more thing in the call's container packed tightly, or else its destination cleared. Whether it could."""
    target = entry.target
    if not target or target in nogoods.cleared:
        return False
    unpacked = occupants(error, target, scene, {entry.subject, *limits.protected, *nogoods.repacked})
    if unpacked and "inside" in entry.call and entry.subject not in nogoods.repacked:
        nogoods.repacked += (unpacked[0],)
        return True
    if scene[target].wide or (named | limits.protected).issuperset(scene.resting_on(target)):
        return False
    nogoods.cleared |= {target}
    nogoods.repacked = tuple(name for name in nogoods.repacked if scene[name].support != target)
    return True


def _could_open_wider(entry: PlannedCall, scene: SceneGraph, limits: PlanningConstraints) -> set[str]:
    """The drawers and doors through which a pick or a place goes, and which were open but not at their stops."""
    place = entry.target or (scene[entry.subject].container if entry.call["kind"] == "pick" else None)
    parts = (part for part, state in access_states(scene, place).items() if state == "open")
    return {
        part
        for part in parts
        if part not in limits.protected and scene.state(part) == "open" and not scene.is_wide_open(part)
    }
