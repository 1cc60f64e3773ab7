"""The calls that can be compiled, each with its lowerer. A program can name one, but never add one."""

from collections.abc import Callable, Iterator
from typing import Any

from eisa.compiler import plugins
from eisa.compiler.calls import (
    Lowerer,
    configure,
    configured,
    cover,
    go,
    hang,
    insert,
    mechanisms,
    orient,
    pour,
    push,
    reach,
    scan,
    set_down,
    slide_to_edge,
    tools,
    turn,
)
from eisa.compiler.context import Context
from eisa.compiler.hand_over import lower_hand_over
from eisa.compiler.place import lower_place
from eisa.compiler.profile_binding import refusal
from eisa.compiler.steps import Step
from eisa.deployment import Integration
from eisa.isa.base import suggest
from eisa.isa.errors import Code
from eisa.program import Call, Program, check_alone
from eisa.program.calls import BUILT_IN_CALLS
from eisa.program.grasp_state import Need

BUILT_IN: dict[str, Callable[[Call, Context], Iterator[Step]]] = {
    "pick": slide_to_edge.lower_any_pick,
    "place": lower_place,
    "hand_over": lower_hand_over,
}
OURS: tuple[type[Lowerer[Any]], ...] = (
    *(mechanisms.Open, mechanisms.Close, mechanisms.Press, push.Push, tools.Wipe, tools.Screw, pour.Pour, scan.Scan),
    *(configured.Slide, configured.MoveHeldObject, configured.Tip, configured.PushObject),
    *(slide_to_edge.SlideToEdge, tools.PushWith, tools.PullWith, tools.Strike),
    *(reach.ReachTo, reach.HoldAt, cover.Cover, configure.TakeConfiguration),
    *(hang.Hang, insert.Insert, set_down.SetDown, go.Go, turn.TurnOn, turn.TurnOff, turn.Turn, turn.Set),
    *(orient.Stand, orient.Lay, orient.TurnOver, orient.Rotate, orient.Face),
)
BUNDLED = {kind.call_id: kind for kind in OURS}


def registered(program: Program, integration: Integration | None) -> dict[str, type[Lowerer[Any]]]:
    """The lowerers of the program's registered calls. Raises `Failure` for anything in it that has none."""
    found: dict[str, type[Lowerer[Any]]] = {}
    for call in program.calls:
        if call.id not in BUILT_IN and call.id not in found:
            found[call.id] = BUNDLED.get(call.id) or _plugin(call, program, integration)
    return found


def known_calls() -> Iterator[str]:
    """The ids of all calls that a profile may configure. The plug-ins come last, since they are slow to list."""
    yield from (*BUILT_IN_CALLS, *BUNDLED)
    yield from plugins.installed()


def _plugin(call: Call, program: Program, integration: Integration | None) -> type[Lowerer[Any]]:
    if call.id not in (points := plugins.installed()):
        cause = f"the call {call.id!r} is not supported; {suggest(call.id, [*BUILT_IN, *BUNDLED, *points])}"
        raise refusal(program.document, call.location, cause, Code.OPERATION)
    return plugins.load(points[call.id], call, program.document, integration)


def check_program(program: Program) -> None:
    """Makes the checks that need no scene, such as of the bundled calls' arguments. Raises `InputError`."""
    needs = {}
    for call in program.calls:
        if kind := BUNDLED.get(call.id):
            held = getattr(kind.parse(call, program.document), kind.held, None)
            needs[call.index] = Need(kind.hand, kind.held, held, kind.releases)
    check_alone(program, needs)
