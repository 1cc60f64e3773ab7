"""Finds a loose thing that has come into a program's way, and that a recovery may set aside."""

from collections.abc import Collection

from eisa.compiler.context import Context
from eisa.compiler.task_planner.nogoods import OF_THE_OBJECT
from eisa.isa.control import WorldView
from eisa.isa.errors import Error
from eisa.isa.goals import RelationGoal
from eisa.isa.references import EntityRef
from eisa.isa.rejection import Rejection
from eisa.scene_graph.graph import SceneGraph


def obstacle_of(
    error: Error, call: int, context: Context, world: WorldView, cleared: Collection[str]
) -> tuple[str, str] | None:
    """What keeps a refused pick or place from being planned, with the fixed surface under it.

    The program must allow that, and it is never a thing that the program protects, handles or has a goal about.
    """
    cfg = context.setup.program.cfg
    transfer = context.transfers.get(call)
    if not cfg.may_set_aside or not transfer or not error.matches("PLANNING") or error.matches(*OF_THE_OBJECT):
        return None
    names = context.names
    kept = {
        *cleared,
        *names.with_parts(cfg.protected, "protected"),
        *names.ids(cfg.unmoved, "unmoved"),
        *(entity.id for goal in names.goals(cfg.goals) for entity in goal.find(EntityRef)),
        *(own.object.id for own in context.transfers.values()),
    }
    scene = SceneGraph.of(world)
    rejection = Rejection.of(error)
    suspects = [rejection.blocker, *rejection.pair]
    if isinstance(transfer.goal, RelationGoal) and not scene[transfer.goal.entity.id].wide:
        suspects += scene.resting_on(transfer.goal.entity.id)
    for name in suspects:
        if not name or name not in scene.things or not scene[name].loose:
            continue
        surfaces = [below for below in scene.beneath(name) if scene[below].wide and not scene[below].loose]
        if surfaces and kept.isdisjoint((name, *scene.supported_objects(name))):
            return name, surfaces[0]
    return None
