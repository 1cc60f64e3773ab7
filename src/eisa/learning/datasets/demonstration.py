"""One seed's demonstration, as a worker makes it."""

import json
import re
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa._util.documents import read_document
from eisa.api.config import RunConfig
from eisa.api.robot_digest import robot_digest
from eisa.api.task import TaskSource
from eisa.api.trace_start import VERSIONS
from eisa.executor.learned.spaces import ACTION
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.segmentation import label_names
from eisa.isa.base import digest_of
from eisa.isa.errors import Code, Failure, InputError
from eisa.isa.graph import ActionGraph
from eisa.learning.datasets.driver_episode import DriverVideos, Videos, native_record
from eisa.learning.datasets.format import Attempt, Episode
from eisa.learning.datasets.notes import Notes
from eisa.learning.datasets.recipe import Recipe
from eisa.learning.datasets.recording import Recording
from eisa.learning.datasets.subtasks import SUBTASK, subtasks_of
from eisa.learning.env_factory import EnvFactory
from eisa.learning.expert import Span, TaskProgramDemoBridge
from eisa.learning.rollout import Rollout
from eisa.scene.loader import ENV_SUFFIXES

Arrays = dict[str, NDArray[Any]]
SEGMENT = "segment_index"
OPCODE = "opcode"
SUCCESS = "next.success"
DONE = "next.done"
OWN_COLUMNS = (SEGMENT, OPCODE, SUCCESS, DONE)
PHYSICS = (
    "body_parentid body_pos body_quat body_ipos body_mass body_inertia geom_type geom_bodyid geom_pos geom_quat "
    "geom_size geom_friction geom_solref mesh_vert jnt_type jnt_pos jnt_axis jnt_range jnt_stiffness jnt_actfrcrange "
    "dof_armature dof_damping dof_frictionloss actuator_gainprm actuator_biasprm eq_data"
)


class EpisodeData(NamedTuple):
    """One episode in memory. `columns`, and `qpos` and `mocap` among the `states`, have a row for each frame."""

    notes: Notes
    columns: Arrays
    states: Arrays


class Demonstration(NamedTuple):
    """An attempt, its episode if that is accepted, and the videos that a plug-in driver took of it."""

    attempt: Attempt
    data: EpisodeData | None = None
    videos: Videos | None = None


@dataclass(frozen=True)
class CollectJob:
    """What a worker needs to demonstrate a task. It loads the task's files itself, once for each `id`."""

    id: UUID
    task: TaskSource = field(compare=False)
    options: RunConfig = field(compare=False)
    recipe: Recipe = field(compare=False)
    cameras: tuple[CameraConfig, ...] = field(default=(), compare=False)


def recipe_of(factory: EnvFactory, options: RunConfig, fps: int, keep_failures: bool, noise: float = 0.0) -> Recipe:
    """The recipe of a dataset of this task. Raises `Failure` if the robot cannot do the task at all."""
    workcell = factory.workcell
    return Recipe(
        task=factory.task.name,
        robot=workcell.robot.id,
        seed=workcell.spec.seed,
        fps=fps,
        actions=factory.actions,
        wordings=factory.wordings,
        viewpoint=factory.viewpoint,
        vary=workcell.vary,
        randomize=workcell.look.randomization.words,
        asset_folder_digest=workcell.folders.digest,
        keep_failures=keep_failures,
        noise=noise,
        max_speed=options.max_speed,
        disturb=workcell.disturb,
        perception=workcell.spec.perception,
        driver=workcell.driver,
        robot_digest=robot_digest(workcell.robot.embodiment),
        scene_digest=_scene_digest(factory),
        program_digest=graph_digest(factory.graph),
        loader_version=workcell.spec.loader_version,
    )


def model_digest(model: mujoco.MjModel) -> str:
    """A digest of the numbers that decide the physics. A saved model would also hold this machine's paths."""
    return digest_of(
        b"".join((getattr(model, name).round(9) + 0.0).astype("<f4").tobytes() for name in PHYSICS.split())
    )


def _scene_digest(factory: EnvFactory) -> str:
    """A digest of the first seed's scene as it starts, and of what its file says about the other seeds'."""
    assembly = factory.layout.assembly()
    file = factory.workcell.scene.file
    written = read_document(file).data if file.suffix.lower() in ENV_SUFFIXES else None
    shown = assembly.model.geom_rgba.tolist(), [entity.id for entity in assembly.manifest.entities if entity.person]
    facts = [model_digest(assembly.model), assembly.start_qpos.round(6).tolist(), shown, written]
    if overrides := factory.workcell.spec.scene_overrides:
        facts.append(overrides.to_wire())
    if environment := factory.workcell.environment:
        facts.append(environment.digest)
    return digest_of(json.dumps(facts, sort_keys=True).encode())


def graph_digest(graph: ActionGraph) -> str:
    """A digest of the graph without its fresh ids and its paths, so that it is the same in any process."""
    notes = {key: value for key, value in graph.metadata.items() if key not in ("deployment", "defaults")}
    ids = [graph.plan_id, *(node.instruction_id for node in graph.nodes)]
    numbers = {str(each): str(number) for number, each in enumerate(ids)}
    text = json.dumps(graph.to_wire() | {"metadata": notes}, sort_keys=True)
    text = re.sub("[-0-9a-f]{36}", lambda found: numbers.get(found[0], found[0]), text)
    return digest_of(text.encode())


def demonstrate(brief: CollectJob, seed: int) -> Demonstration:
    """Runs one seed. It succeeds only if the expert verified each step and the rollout saw the goals met."""
    factory = _load(brief)
    try:
        factory = factory.seeded(seed)
        rollout = factory.rollout(brief.recipe.fps)
    except (Failure, InputError) as fault:
        return Demonstration(Attempt(seed=seed, status="refused", error=fault.error))
    with closing(rollout):
        return _record(brief, factory, rollout)


def _record(brief: CollectJob, factory: EnvFactory, rollout: Rollout) -> Demonstration:
    seed = factory.workcell.spec.seed
    videos = DriverVideos(rollout.session, brief.cameras, rollout.fps)
    narrator = factory.narrator(rollout.session)
    bridge = TaskProgramDemoBridge(factory, rollout, brief.recipe.noise, narrator.steps)
    recording = Recording()
    rows = list[dict[str, Any]]()
    frames = []
    for segment in bridge.segments():
        for action in segment.actions:
            recording.add(bridge.label, action)
            if bridge.label is not None:
                rows.append({**rollout.observe(), ACTION: bridge.label, SEGMENT: segment.index_in_program})
                frames.append(rollout.frame())
                videos.add_frame()
            rollout.step(action)
    assert bridge.verdict
    status, error = bridge.verdict
    if not rows or (error and (not brief.recipe.keep_failures or _lost_driver(rollout))):
        return Demonstration(Attempt(seed=seed, status=status, error=error))

    assembly = rollout.session.assembly
    last = np.arange(len(rows)) == len(rows) - 1
    columns = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    spans = recording.in_frames(bridge.spans)
    columns |= {OPCODE: _opcodes(spans, len(rows)), SUCCESS: last & (not error), DONE: last}
    columns[SUBTASK] = subtasks_of(spans, len(rows), narrator.wording.text)
    qpos, mocap = map(np.array, zip(*frames, strict=True))
    if blindness := factory.workcell.blindness(brief.cameras, qpos, mocap):
        unseen = Failure(Code.NOT_FOUND, f"{blindness}; move a camera, or add one that sees the work")
        return Demonstration(Attempt(seed=seed, status="failed", error=error or unseen.error))
    native = native_record(rollout.session)
    notes = Notes(
        seed=seed,
        versions=VERSIONS,
        digests={
            "model": model_digest(assembly.model),
            "manifest": assembly.manifest.digest(),
            "graph": graph_digest(factory.graph),
        },
        terms=rollout.terms,
        spans=tuple(spans),
        waits=dict(recording.waits),
        disturbances=rollout.session.disturbances,
        look=factory.workcell.look,
        segmentation_labels=label_names(assembly.manifest),
        native=native.attributes and native.attributes | {"instruction": factory.instruction},
    )
    episode = Episode.worded(narrator.wording, len(rows))
    data = EpisodeData(
        notes,
        columns,
        {"start_qpos": assembly.start_qpos, "qpos": qpos, "mocap": mocap, **recording.states(), **native.arrays},
    )
    return Demonstration(Attempt(seed=seed, status=status, error=error, episode=episode), data, videos.finish())


def _lost_driver(rollout: Rollout) -> bool:
    """Whether a plug-in driver failed, so that its record and pictures may not be whole."""
    return bool(rollout.session.driver_name and rollout.error and rollout.error.matches(Code.DRIVE_FAULT))


@lru_cache(maxsize=1)
def _load(brief: CollectJob) -> EnvFactory:
    recipe = brief.recipe
    factory = EnvFactory.load(brief.task, brief.options, vary=recipe.vary)
    own = recipe_of(factory, brief.options, recipe.fps, recipe.keep_failures, recipe.noise)
    if difference := own.difference(recipe):
        raise InputError(f"a worker has {difference}; give each the same files and versions", code=Code.FILE)
    return factory


def _opcodes(spans: list[Span], length: int) -> NDArray[np.str_]:
    """The opcode that runs in each frame. Where two arms do different things it is both, as in `CARRY+GRASP`."""
    running = [set[str]() for _ in range(length)]
    for span in spans:
        for opcodes in running[span.first : span.end]:
            opcodes.add(span.opcode)
    return np.array(["+".join(sorted(opcodes - {"WAIT"})) or "WAIT" for opcodes in running])
