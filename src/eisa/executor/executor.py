"""The executor's interface. It owns no loop and no clock: observations go in, commands and events come out."""

import time
from collections.abc import Callable
from concurrent.futures import Executor as Worker
from functools import partial
from typing import Any
from uuid import UUID

from eisa.executor import checkpoint
from eisa.executor.admission import AdmissionResult, Work, digests, review
from eisa.executor.capabilities import capability_profile
from eisa.executor.control.manager import ControllerManager
from eisa.executor.graph_state import GraphState
from eisa.executor.instruction import ActiveInstruction
from eisa.executor.learned.policy import Learned
from eisa.executor.references import check_fresh
from eisa.executor.scheduler import ENDED_KEPT, Scheduler
from eisa.executor.side_effects import MotionLog
from eisa.executor.world_model import WorldModel
from eisa.hardware.protocol import Command, DriverInfo, Observation
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Handle, Receipt, WorldView
from eisa.isa.errors import Code, Error, Failure, InputError
from eisa.isa.events import Event, EventKind, State
from eisa.isa.instruction import Instruction
from eisa.isa.safety import SafetyEnvelope
from eisa.isa.world import Snapshot
from eisa.model import Assembly
from eisa.planning.group import GroupState


class _EventBus:
    """Collects events. It is apart from the executor, so that no reference cycle keeps the models alive."""

    def __init__(self) -> None:
        self.listening: list[GraphState] = []
        self.events: list[Event] = []

    def publish(self, event: Event) -> None:
        for plan in self.listening:
            plan.note(event)
        self.events.append(event)


class Executor:
    """The control plane of `isa.control`, for one thread, with `events` in place of the blocking `subscribe`.

    With a `worker` of one thread, plans are made outside the tick; with none, within it, and reproducibly.
    `epoch_s` is the wall-clock time at which the driver's was zero; stamps and deadlines count from it.
    """

    def __init__(
        self,
        assembly: Assembly,
        info: DriverInfo,
        *,
        seed: int = 0,
        worker: Worker | None = None,
        epoch_s: float | None = None,
    ) -> None:
        self.profile = capability_profile(assembly.robot, info)
        self.manifest = assembly.manifest
        self.epoch_s = time.time() if epoch_s is None else epoch_s
        self._world = WorldModel(assembly, info, self.epoch_s, seed)
        self._manager = ControllerManager(self._world, worker)
        self._scheduler = Scheduler(self._manager)
        self._motions = MotionLog()
        self._jobs: dict[UUID, ActiveInstruction] = {}
        self._plans: dict[UUID, list[GraphState]] = {}
        self._bound: dict[UUID, dict[str, str]] = {}  # of the latest plans, even if they are forgotten
        self._event_bus = _EventBus()

    @property
    def idle(self) -> bool:
        """Whether no instruction is queued or running."""
        return not self._scheduler.live

    @property
    def margins(self) -> dict[str, float]:
        """The spare share of each bound in the last step: 1 is unused, 0 at the bound, and below that broken."""
        return self._manager.margins

    @property
    def planning(self) -> bool:
        """Whether the last step waited for the worker."""
        return self._manager.planning

    def set_policy(self, opcode: str, learned: Learned) -> None:
        """Lets a learned policy move the arm for this opcode from now on."""
        self._manager.policies[opcode] = learned
        self._manager.scene.learned.add(opcode)

    def observe(self, observation: Observation) -> None:
        """Takes in an observation, and advances nothing."""
        self._manager.observe(observation)

    def step(self, observation: Observation) -> Command:
        """Advances one control period: takes in the observation, and gives the command for the driver."""
        self._manager.observe(observation)
        self._motions.update(self._manager)
        if self._world.sees_motion:
            self._scheduler.tick()
        return self._manager.command()

    def drain(self) -> list[Event]:
        """The events since the last call."""
        events = self._event_bus.events
        self._event_bus.events = []
        return events

    def drain_actions(self, *, discard: bool = False) -> list[dict[str, Any]]:
        """The canonical actions begun since the last call. To `discard` them saves writing them out."""
        actions = self._manager.actions
        self._manager.actions = []
        return [] if discard else [{"instruction_id": str(key), **action.to_wire()} for key, action in actions]

    def snapshot(self) -> Snapshot:
        """What it believes of the world now."""
        return self._world.snapshot()

    def checkpoint(self) -> Callable[[], dict[str, Any]]:
        """All that it remembers now, as a function that gives JSON data. A running instruction cannot be copied."""
        assert self.idle
        held = [grasp.load.entity for grasp in self._world.grasps.values()]
        saved = checkpoint.save(self)
        return lambda: {"held": held, **saved()}

    def restore(self, state: dict[str, Any]) -> None:
        """Takes over a checkpoint of the same robot and scene. It must have had one observation."""
        try:
            checkpoint.restore(self, state)
        except ValueError as fault:
            cause = f"the trace begins with a checkpoint that this eisa cannot restore ({fault})"
            raise InputError(f"{cause}; replay it with the version that wrote it", code=Code.VERSION) from None

    def check_start(self) -> None:
        """Raises `Failure` if the robot is in collision as it stands."""
        for resource in self._manager.assembly.limbs:
            GroupState(self._world.scene, self._manager.state(), resource).check_clear()

    def discover(self) -> CapabilityProfile:
        """The capability profile."""
        self.heartbeat()
        return self.profile

    def world(self) -> WorldView:
        """The scene's manifest, with a snapshot of it."""
        self.heartbeat()
        return WorldView(manifest=self.manifest, snapshot=self.snapshot())

    def review(self, work: Work) -> Callable[[], AdmissionResult]:
        """The slow part of `submit`, to be called on the worker. Nothing is preplanned for a busy robot."""
        return partial(review, work, self.profile, self._manager.scene, self._manager.state() if self.idle else None)

    def submit(self, work: Work, review: AdmissionResult | None = None) -> Receipt:
        """Accepts the whole of a graph or none of it."""
        self.heartbeat()
        ids = [work.instruction_id] if isinstance(work, Instruction) else [node.instruction_id for node in work.nodes]
        if any(each in self._jobs for each in ids):
            return self._resubmitted(work, review.digests if review else digests(work))
        review = review or self.review(work)()
        graph = review.graph_index.graph
        siblings = self._plans.setdefault(work.plan_id, [])
        bound = self._bound[work.plan_id] = siblings[0].bound if siblings else self._bound.pop(work.plan_id, {})
        if len(self._bound) > ENDED_KEPT:
            del self._bound[next(iter(self._bound))]
        plan = GraphState(review.graph_index, bound, {step.node: step.resource for step in reversed(review.steps)})
        siblings.append(plan)
        listening = [each for each in self._event_bus.listening if each in self._scheduler.live.values()]
        self._event_bus.listening = [*listening, plan] if plan.awaited else listening
        for node in graph.nodes:
            operation = review.operations.get(node.name)
            instruction = (
                operation.instruction
                if operation
                else graph.expand(node.model_copy(update={"safety": SafetyEnvelope()}))
            )
            job = ActiveInstruction(
                instruction, review.digests[node.instruction_id], self._world, self._motions, self._event_bus.publish
            )
            plan.jobs[node.name] = self._jobs[node.instruction_id] = job
        error = review.error or self._staleness(plan)
        for name, job in plan.jobs.items():
            if error:
                job.finish(State.REJECTED, error)
                continue
            job.operation = review.operations[name]
            job.enter(State.ACCEPTED)
            self._report_clipped(job)
            job.enter(State.QUEUED)
        if not error:
            self._scheduler.add(plan)
        return Receipt(plan_id=work.plan_id, handles=tuple(job.handle() for job in plan.jobs.values()), error=error)

    def inspect(self, instruction_id: UUID) -> Handle:
        """An instruction's state and progress, and its result once it has ended."""
        return self._job(instruction_id).handle()

    def events(self, instruction_id: UUID, from_sequence: int = 0) -> list[Event]:
        """An instruction's events, from this sequence number on."""
        return self._job(instruction_id).events[from_sequence:]

    def cancel(self, instruction_id: UUID, reason: str | None = None) -> Handle:
        """Stops an instruction: at once if it has not started, and otherwise once its arm is at rest."""
        job = self._job(instruction_id)
        self._scheduler.stop(job, Error(code=Code.BY_CLIENT, message=reason or "cancelled by the client"))
        return job.handle()

    def pause(self, instruction_id: UUID) -> Handle:
        """Pauses an instruction. One that has not started pauses before it moves, and a HALT never does."""
        job = self._job(instruction_id)
        job.pausing = job.instruction.opcode != "HALT"
        return job.handle()

    def resume(self, instruction_id: UUID) -> Handle:
        """Lets a paused instruction go on."""
        job = self._job(instruction_id)
        job.pausing = False
        return job.handle()

    def heartbeat(self, instruction_id: UUID | None = None) -> None:
        """Feeds the watchdog. A submission that was once named here is fed only by calls that name it."""
        self._scheduler.heard_s = self._world.time_s
        if instruction_id in self._jobs:
            named = self._jobs[instruction_id]
            siblings = self._plans[named.instruction.plan_id]
            for job in next(plan.jobs.values() for plan in siblings if named in plan.jobs.values()):
                job.heard_s = self._world.time_s

    def forget(self, plan_id: UUID) -> None:
        """Frees each submission under this id that has ended. Whoever calls it must keep its ids from being reused."""
        for plan in self._plans.pop(plan_id, []):
            if any(job.result is None for job in plan.jobs.values()):
                self._plans.setdefault(plan_id, []).append(plan)
            else:
                for job in plan.jobs.values():
                    del self._jobs[job.instruction.instruction_id]

    def _job(self, instruction_id: UUID) -> ActiveInstruction:
        self.heartbeat()
        if instruction_id not in self._jobs:
            raise Failure(Code.UNKNOWN_INSTRUCTION, f"no instruction {instruction_id} was submitted")
        return self._jobs[instruction_id]

    def _resubmitted(self, work: Work, contents: dict[UUID, str]) -> Receipt:
        """The receipt for a submission that reuses ids: the first one's if the content is the same."""
        for key, digest in contents.items():
            if key not in self._jobs or self._jobs[key].digest != digest:
                cause = "an id of this submission was used before for other content; give each instruction a fresh one"
                error = Error(code=Code.IDEMPOTENCY_CONFLICT, message=cause, details={"instruction_id": str(key)})
                return Receipt(plan_id=work.plan_id, error=error)
        handles = tuple(self._jobs[key].handle() for key in contents)
        rejection = handles[0].result.error if handles[0].result and handles[0].state == State.REJECTED else None
        return Receipt(plan_id=work.plan_id, handles=handles, error=rejection)

    def _staleness(self, plan: GraphState) -> Error | None:
        """The error of a submission that was made for another state of the world, if it was."""
        try:
            for job in plan.jobs.values():
                instruction = job.instruction
                now = self._world.revision
                if (instruction.world_revision or 0) > now:
                    cause = f"it was compiled for revision {instruction.world_revision} of the world, which is at {now}"
                    raise Failure(Code.WORLD_STALE, cause, world_revision=now)
                check_fresh(instruction, self._world)
        except Failure as failure:
            return failure.error
        return None

    def _report_clipped(self, job: ActiveInstruction) -> None:
        preferences = job.instruction.preferences
        fastest = job.instruction.safety.kinematic_limits.max_speed
        if preferences.speed and fastest and preferences.speed > fastest:
            job.emit(
                EventKind.PREFERENCE_CLIPPED,
                preference="speed",
                asked=preferences.speed.to_wire(),
                used=fastest.to_wire(),
            )
        if preferences.resource and preferences.resource not in self._manager.assembly.robot.hands:
            job.emit(EventKind.PREFERENCE_CLIPPED, preference="resource", asked=preferences.resource, used=None)
