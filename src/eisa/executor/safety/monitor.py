"""Reads every gauge of a running instruction at each tick, and acts on it in that same tick."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from eisa.executor.context import ExecutionContext
from eisa.executor.monitors.floor_obstacles import check_roll
from eisa.executor.predicates.measurement import at_least, at_most
from eisa.executor.safety import constraints
from eisa.executor.safety.base_stability import UprightGauges, bounds_of
from eisa.executor.safety.constraints import Gauge
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind, Evidence
from eisa.retarget.time_parameterization import SHARES

BRAKING_S = 0.5  # the time over which the arm and a person may still close in, once it begins to slow
RESUME_M = 0.03  # further off than where it stopped
ROLL_AHEAD_S = 1.0
ROLLS_M = 0.001  # how far an assisting base looks along its way, if it goes further than this


class SafetyMonitor:
    """`margins` keeps the least of each gauge."""

    def __init__(self, context: ExecutionContext) -> None:
        self._context = context
        self.margins: dict[str, float] = {}
        self._warned: set[str] = set()
        self._watch_arms()

    def _watch_arms(self) -> None:
        context = self._context
        self._resource = self._context.resource
        idle = [replace(context, resource=resource, active_s=math.inf) for resource in context.world.assembly.limbs]
        self._readers: list[Callable[[], Iterator[Gauge]]] = [partial(constraints.silence, context)]
        if least := bounds_of(context.instruction, context.world.scene):
            self._readers.append(UprightGauges(context, least))
        # One that moves no arm still answers for where they are.
        for arm in [context] if context.resource in context.world.assembly.limbs else idle:
            self._readers += [
                partial(read, arm) for read in constraints.readers(context, context.resource or arm.resource)
            ]

    def check(self) -> None:
        """Raises `Failure` for a broken bound."""
        context = self._context
        if context.resource != self._resource:  # it has borrowed an arm
            self._watch_arms()
        readings = [gauge for read in self._readers for gauge in read()]
        for gauge in readings:
            self._note(gauge)
            if gauge.warn_at is not None and gauge.past(gauge.warn_at) and gauge.name not in self._warned:
                self._warned.add(gauge.name)
                self._tell(EventKind.CONSTRAINT_APPROACHED, gauge)
        if context.resource:
            self._mind_people()
            self._mind_floor()
        for gauge in readings:
            if gauge.past(gauge.bound):
                raise self._broken(gauge)

    def _mind_people(self) -> None:
        """Slows down near a person, stops nearer still, and goes on when they have left."""
        context = self._context
        human = self._context.instruction.safety.human_safety
        controller = self._context.controller
        if human is None:
            return
        stop_m = human.min_distance or 0
        speed = human.max_approach_speed or math.inf
        slow_m = max(stop_m, human.min_slow_distance or 0)
        if math.isinf(distance_m := constraints.person_distance_m(context, slow_m + 1)):
            return
        gauge = Gauge("human_distance", distance_m, stop_m, "m", Code.HUMAN_DISTANCE, least=True)
        self._note(gauge)
        near = distance_m < slow_m + BRAKING_S * max(0, controller.top_speed - speed)
        if near and math.isinf(controller.speed_cap) and math.isfinite(speed):
            self._tell(EventKind.CONSTRAINT_APPROACHED, replace(gauge, bound=slow_m), response="slow")
        controller.speed_cap = speed * SHARES[0, 0] if near else math.inf
        if distance_m >= stop_m + RESUME_M * ("person" in controller.brakes):
            controller.brakes.pop("person", None)
            controller.frozen_gap_m = None
        elif context.instruction.safety.stop_mode == "emergency":
            raise self._broken(gauge)
        elif "person" not in controller.brakes:
            controller.brakes["person"] = 0
            controller.protective = not controller.still
            controller.frozen_gap_m = context.world.gap_m(context.resource) if controller.jaws_moving else None
            self._tell(EventKind.CONSTRAINT_TRIGGERED, gauge, response="protective_stop")

    def _mind_floor(self) -> None:
        """A base that rolls along with its arm watches the floor, as one that navigates does."""
        world = self._context.world
        controller = self._context.controller
        if world.tracker and controller.assisted and controller.playing:
            row = controller.row
            rows = round(ROLL_AHEAD_S / world.info.period_s)
            if abs(forward_m := controller.assisted.roll_m(row + rows) - controller.assisted.roll_m(row)) > ROLLS_M:
                check_roll(world, forward_m)

    def _note(self, gauge: Gauge) -> None:
        margin = gauge.margin
        for least in (self._context.manager.margins, self.margins):
            if margin <= least.setdefault(gauge.name, 1):
                least[gauge.name] = margin

    def _evidence(self, gauge: Gauge) -> Evidence:
        figure = (at_least if gauge.least else at_most)(gauge.name, gauge.value, gauge.bound, gauge.unit)
        truth = "true" if figure.met else "false"
        return Evidence(
            claim=f"within({gauge.name})", truth=truth, source=self._context.world.now.source, measurements=(figure,)
        )

    def _tell(self, kind: EventKind, gauge: Gauge, **details: str) -> None:
        self._context.emit(kind, evidence=(self._evidence(gauge),), constraint=gauge.name, **details)

    def _broken(self, gauge: Gauge) -> Failure:
        self._context.evidence.append(evidence := self._evidence(gauge))
        cause = f"a safety limit was broken: {evidence.measurements[0]}"
        return Failure(
            gauge.code, cause, constraint=gauge.name, value=gauge.value, bound=float(gauge.bound), unit=gauge.unit
        )
