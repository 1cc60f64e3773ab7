"""A task and its workcell, loaded once, from which each seed makes a rollout."""

import math
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from eisa.api.config import RunConfig
from eisa.api.environment_task import load_task_or_environment
from eisa.api.randomization import randomized
from eisa.api.sentence import Sentence
from eisa.api.sentence_loader import is_sentence, load_sentence
from eisa.api.session import Session
from eisa.api.task import Task, TaskSource
from eisa.api.workcell import Workcell, load_workcell
from eisa.compiler.final_check import is_closed
from eisa.compiler.steps import ProgramStep
from eisa.executor.learned.policy import frame_rate
from eisa.executor.learned.spaces import Vectors
from eisa.hardware.protocol import DriverInfo, inferable
from eisa.hardware.sim.camera_placement import Placement, aimed
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.work_extent import Work
from eisa.isa.action_space import ActionSpace
from eisa.isa.errors import Code, Failure, InputError
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import PROJECTED
from eisa.isa.parameters import Grasp
from eisa.isa.references import EntityRef
from eisa.isa.safety import SafetyEnvelope
from eisa.learning.admitted_steps import JudgedSteps, admitted_steps
from eisa.learning.driver_cameras import named_cameras
from eisa.learning.language.narrator import Narrator
from eisa.learning.language.wording_list import Wordings, load_wordings
from eisa.learning.rollout import Rollout, TaskSpec
from eisa.learning.subgoals import subgoals_of
from eisa.retarget.bounds import grip_bounds, motion_bounds
from eisa.scene_graph.graph import Viewpoint

CALL_S = 15.0  # allowed for each call
DRIVE_S = 60.0  # for each NAVIGATE
LEAST_S = 30.0  # in all
WHOLE_ARM = {"workspace", "collision_policy", "human_safety"}  # the parts of an envelope that bind each link


@dataclass(frozen=True)
class EnvFactory:
    """Makes the rollouts of a task. Its properties raise `Failure` if the robot cannot do the task at all.

    `layout` is the workcell in which the task is planned, before its `workcell` gets distractors that keep out of it.
    """

    task: Task
    layout: Workcell
    actions: ActionSpace = "joint"
    wordings: Wordings = "instruction"
    viewpoint: Viewpoint = "robot"
    _placed: dict[str, Placement] = field(default_factory=dict, compare=False)  # which all its seeds share
    _probed: list[DriverInfo] = field(default_factory=list, compare=False)  # likewise

    @classmethod
    def load(cls, source: TaskSource, options: RunConfig, *, vary: bool = False) -> Self:
        """Loads a task as `eisa.run` does, or a sentence as `eisa.do` does. For `vary`, see `Workcell`."""
        task = load_sentence(str(source), options) if is_sentence(source) else load_task_or_environment(source, options)
        task, workcell = load_workcell(task, options)
        by_default = "generated" if vary else "instruction"
        asked = by_default if options.wordings is None else options.wordings
        wordings = load_wordings(asked, workcell.scene.manifest.by_id)
        layout = randomized(workcell, options, vary=vary)
        viewpoint = task.viewpoint if isinstance(task, Sentence) else options.viewpoint
        return cls(task, layout, options.actions or "joint", wordings, viewpoint)

    @property
    def driver_info(self) -> DriverInfo:
        """What its driver says of itself."""
        return self._driver_infos[0]

    @property
    def _driver_infos(self) -> list[DriverInfo]:
        if not self._probed:
            self._probed.extend(self.layout.driver_infos())
        return self._probed

    def frame_rate(self, fps: object) -> int:
        """Validates a frame rate. None stands for its driver's control rate."""
        return frame_rate(fps, self.driver_info.period_s)

    def seeded(self, seed: int) -> Self:
        """The same task in the workcell of another seed."""
        return self if seed == self.layout.spec.seed else replace(self, layout=self.layout.seeded(seed))

    @cached_property
    def workcell(self) -> Workcell:
        """The workcell of its episodes, with its seed's look."""
        try:
            work = Work.of(self.graph)
        except Failure:  # whoever needs the task is told
            return self.layout
        return self.layout.decorated(work)

    def aimed(self, cameras: Iterable[CameraConfig]) -> tuple[CameraConfig, ...]:
        """The cameras, each with its place, which is the same for every seed."""
        if self.layout.driver:
            return named_cameras(cameras, self.layout.driver)
        return aimed(cameras, self.layout.assembly, self._overview)

    def _overview(self) -> Placement:
        if not self._placed:
            self._placed["scene"] = (self.seeded(0) if self.layout.spec.seed else self).workcell.overview()
        return self._placed["scene"]

    def rollout(self, fps: int | None) -> Rollout:
        """A new episode. Close it before the next, since a plug-in driver has only one robot."""
        spec = self.spec  # which may take a session of its own
        rate = self.frame_rate(fps)
        rollout = Rollout(self.workcell.settled(), spec, rate)
        rollout.attend()
        return rollout

    def vectors(self, fps: int) -> Vectors:
        """The spaces of its rollouts."""
        return Vectors(self.workcell.assembly(), self.named, self.actions, fps, self._max_grip_n())

    @cached_property
    def judged(self) -> JudgedSteps:
        """The task's steps in this seed's scene, with every effect checked."""
        task = self.task
        scene = self.layout.profile, self.layout.scene.manifest
        if isinstance(task.plan, ActionGraph):
            graph = task.graph(*scene)
            nodes = {node.name: node for node in graph.nodes}
            return JudgedSteps(graph, [ProgramStep.of(nodes[name]) for name in graph.order()])
        own = self._steps_of(task)
        if PROJECTED not in own.graph.required_features or not task.policy:
            return own
        checked = self._steps_of(replace(task, policy=None))
        return checked._replace(graph=checked.graph.model_copy(update={"safety": own.graph.safety}))

    def _steps_of(self, task: Task) -> JudgedSteps:
        if isinstance(task, Sentence) or task.program.cfg.may_set_aside:
            sees = "object_pose" in self.driver_info.senses  # or else it takes the scene as declared, as this does
            with closing((self.layout if sees else replace(self.layout, driver=None)).settled()) as session:
                return admitted_steps(task, session)
        compiled = task.compiler(self.layout.profile, self.layout.scene.manifest).compile()
        return JudgedSteps(compiled.graph, compiled.steps)

    @property
    def graph(self) -> ActionGraph:
        """The task's graph with every effect checked, even if its execution policy takes them as done."""
        return self.judged.graph

    @property
    def instruction(self) -> str:
        """The task in its author's words."""
        return self.graph.annotations.instruction or self.task.name.replace("_", " ")

    def narrator(self, session: Session) -> Narrator:
        """The words of the episode that this session is about to begin. The seed decides them."""
        return Narrator(
            task=self.task,
            instruction=self.instruction,
            intent=self.judged.intent,
            workcell=self.workcell,
            world=session.executor.world(),
            wordings=self.wordings,
            viewpoint=self.viewpoint,
        )

    @property
    def named(self) -> tuple[str, ...]:
        """The entities that the task refers to."""
        return tuple(sorted({entity.id for entity in self.graph.find(EntityRef)}))

    @cached_property
    def spec(self) -> TaskSpec:
        """What a rollout is judged by and kept to."""
        graph, steps, means, _ = self.judged
        limited = graph.expand(graph.nodes[0].model_copy(update={"safety": SafetyEnvelope()}))
        bounds = motion_bounds(limited, self.workcell.robot.descriptor)
        subgoals = subgoals_of(steps, closed=is_closed(graph), means=means, held=self.judged.held)
        return TaskSpec(
            milestones=subgoals, bounds=bounds, named=self.named, actions=self.actions, max_grip_n=self._max_grip_n()
        )

    def _max_grip_n(self) -> float | None:
        """The most that a gripper may be told to press with, if any of the task's grasps limits that."""
        grippers = [each.gripper for each in self.workcell.robot.manipulators.values() if each.grasps]
        most_n = math.inf
        for node in self.graph.nodes:
            if isinstance(node.parameters, Grasp):
                bounds = grip_bounds(self.graph.expand(node), node.parameters.object.id)
                most_n = min(most_n, *map(bounds.limit_n, grippers))
        return max(most_n, min(each.force_n[0] for each in grippers)) if most_n < math.inf else None

    @property
    def time_limit_s(self) -> float:
        """The simulated time that a learned policy has by default."""
        graph, steps, *_ = self.judged
        actions = (step for step in steps if step.annotations.role in (None, "action"))
        calls = {step.name if step.annotations.call is None else step.annotations.call for step in actions}
        return max(LEAST_S, CALL_S * len(calls) + DRIVE_S * sum(node.opcode == "NAVIGATE" for node in graph.nodes))

    def check_judgeable(self, remedy: str = "") -> None:
        """Raises if nothing that its driver tells could show a success."""
        if missing := sorted({"object_pose", "contact"} - inferable(self._driver_infos[1].senses)):
            cause = f"no episode can be judged: the driver {self.layout.driver!r} lacks the sense {missing[0]}"
            raise InputError(f"{cause}; give it that or a ground_truth(){remedy}", code=Code.FEATURE)

    def check_demonstrable(self, fps: int, noise: float) -> None:
        """Raises if the expert would need a twin of a plug-in driver's world, or must command an elbow and cannot."""
        if (driver := self.layout.driver) and (noise or fps != self.frame_rate(None)):
            cause = f"over the driver {driver!r} the expert works at its {self.frame_rate(None)} Hz, and without noise"
            raise InputError(f"{cause}; drop --{'noise' if noise else 'fps'}", code=Code.FEATURE)
        binding = [] if self.actions == "joint" else sorted(self._envelope_keys & WHOLE_ARM)
        if binding and any(limb.ik and limb.ik.redundant for limb in self.vectors(fps).limbs.values()):
            cause = f"the task's safety envelope has {binding[0]}, and {self.actions} actions leave the elbow free"
            raise InputError(f"{cause}; give --actions joint", code=Code.CONSTRAINT_UNENFORCEABLE)

    def check_enforceable(
        self, subject: str = "a whole-task policy", remedy: str = "let it implement single opcodes instead"
    ) -> None:
        """Raises if the envelope has more than kinematic limits, which are all that bind a whole-task policy."""
        if more := sorted(self._envelope_keys - {"kinematic_limits", "on_violation"}):
            cause = f"the task's safety envelope has {more[0]}, which cannot be enforced on {subject}"
            raise InputError(f"{cause}; {remedy}", code=Code.CONSTRAINT_UNENFORCEABLE)

    @property
    def _envelope_keys(self) -> set[str]:
        return {key for envelope in self.graph.find(SafetyEnvelope) for key in envelope.to_wire(brief=True)}
