"""Reads every constraint of a running instruction at each tick, and acts on it in that same tick."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from eisa.executor.context import ExecutionContext
from eisa.executor.control.controller import Slowdown
from eisa.executor.monitors.floor_obstacles import check_roll
from eisa.executor.predicates.measurement import at_least, at_most
from eisa.executor.safety import constraints
from eisa.executor.safety.base_stability import BaseStabilityReader, bounds_of
from eisa.executor.safety.constraints import Reading
from eisa.executor.safety.sway import Berth, walking_berth
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind, Evidence
from eisa.model.mobile_base import planar
from eisa.planning.base.ground import ground_of
from eisa.retarget.time_parameterization import SHARES
from eisa.robots.mobile_base import MobileBase
from eisa.robots.walking import Sway

BRAKING_S = 0.5  # the time over which the arm and a person may still close in, once it begins to slow
RESUME_M = 0.03  # further off than where it stopped
ROLL_AHEAD_S = 1.0
ROLLS_M = 0.001  # how far an assisting base looks along its path, if it goes further than this


class SafetyMonitor:
    """Enforces one instruction's envelope. `margins` keeps the least margin of each constraint."""

    def __init__(self, context: ExecutionContext) -> None:
        self._context = context
        self.margins: dict[str, float] = {}
        self._warned: set[str] = set()
        self._watch_arms()

    def _watch_arms(self) -> None:
        context = self._context
        self._resource = self._context.resource
        tools = context.world.assembly.limbs or context.world.groups  # a base with no arm is its own tool point
        idle = [replace(context, resource=resource, active_s=math.inf) for resource in tools]
        self._readers: list[Callable[[], Iterator[Reading]]] = [partial(constraints.silence, context)]
        if least := bounds_of(context.instruction, context.world.scene):
            self._readers.append(BaseStabilityReader(context, least))
        # One that moves no arm still answers for where they are.
        for arm in [context] if context.resource in tools else idle:
            readers = constraints.readers(context, context.resource or arm.resource)
            self._readers += [partial(read, arm) for read in readers]

    def check(self) -> None:
        """Reads all constraints, warns and slows as they call for, and raises `Failure` for a broken bound."""
        if self._context.resource != self._resource:  # it has borrowed an arm
            self._watch_arms()
        readings = [reading for read in self._readers for reading in read()]
        for reading in readings:
            self._record_margin(reading)
            if reading.warn_at is not None and reading.past(reading.warn_at) and reading.name not in self._warned:
                self._warned.add(reading.name)
                self._emit(EventKind.CONSTRAINT_APPROACHED, reading)
        if self._context.resource:
            self._monitor_people()
            self._monitor_floor()
        for reading in readings:
            if reading.past(reading.bound):
                raise self._violation(reading)

    def _monitor_people(self) -> None:
        """Slows down near a person, stops nearer still, and goes on when they have left."""
        context = self._context
        human = context.instruction.safety.human_safety
        controller = context.controller
        if human is None:
            return
        stop_m = human.min_distance or 0
        slow_m = max(stop_m, human.min_slow_distance or 0)
        if math.isinf(distance_m := constraints.person_distance_m(context, slow_m + 1)):
            return
        reading = Reading("human_distance", distance_m, stop_m, "m", Code.HUMAN_DISTANCE, least=True)
        self._record_margin(reading)
        chassis = context.world.assembly.robot.body.base
        walks = chassis and chassis.legs and context.resource == context.world.assembly.robot.base
        speed = human.max_approach_speed or math.inf
        berth = Berth(stop_m, slow_m + BRAKING_S * max(0, controller.top_speed - speed), speed)
        if chassis and walks:
            berth = walking_berth(human, chassis, self._sway(chassis))
        near = distance_m < berth.slow_m
        if near and math.isinf(controller.speed_cap) and math.isfinite(berth.speed_m_s):
            self._emit(EventKind.CONSTRAINT_APPROACHED, replace(reading, bound=slow_m), response="slow")
            if walks:
                controller.brake_hard()
        controller.cap_speed(berth.speed_m_s * SHARES[0, 0] if near else math.inf)
        if distance_m >= berth.stop_m + RESUME_M * controller.slowed_by(Slowdown.PERSON):
            context.station.resume(context.resource, Slowdown.PERSON)
        elif context.instruction.safety.stop_mode == "emergency" and distance_m < stop_m:
            raise self._violation(reading)
        elif not controller.slowed_by(Slowdown.PERSON):
            context.station.stop(context.resource, Slowdown.PERSON, protective=True)
            self._emit(EventKind.CONSTRAINT_TRIGGERED, reading, response="protective_stop")

    def _sway(self, chassis: MobileBase) -> Sway:
        world = self._context.world
        ground = ground_of(world.scene, world.poses)
        return (
            chassis.walking.step_sway
            if ground and ground.astride(planar(world.base)[None])[0]
            else chassis.walking.sway
        )

    def _monitor_floor(self) -> None:
        """A base that rolls along with its arm watches the floor, as one that navigates does."""
        world = self._context.world
        controller = self._context.controller
        if world.tracker and controller.assisted and controller.playing:
            row = controller.row
            rows = round(ROLL_AHEAD_S / world.info.period_s)
            if abs(forward_m := controller.assisted.roll_m(row + rows) - controller.assisted.roll_m(row)) > ROLLS_M:
                check_roll(world, forward_m)

    def _record_margin(self, reading: Reading) -> None:
        margin = reading.margin
        for least in (self._context.station.margins, self.margins):
            if margin <= least.setdefault(reading.name, 1):
                least[reading.name] = margin

    def _evidence(self, reading: Reading) -> Evidence:
        measurement = (at_least if reading.least else at_most)(reading.name, reading.value, reading.bound, reading.unit)
        truth = "true" if measurement.met else "false"
        source = self._context.world.now.source
        return Evidence(claim=f"within({reading.name})", truth=truth, source=source, measurements=(measurement,))

    def _emit(self, kind: EventKind, reading: Reading, **details: str) -> None:
        self._context.emit(kind, evidence=(self._evidence(reading),), constraint=reading.name, **details)

    def _violation(self, reading: Reading) -> Failure:
        self._context.evidence.append(evidence := self._evidence(reading))
        cause = f"a safety limit was broken: {evidence.measurements[0]}"
        return Failure(
            reading.code,
            cause,
            constraint=reading.name,
            value=reading.value,
            bound=float(reading.bound),
            unit=reading.unit,
        )
