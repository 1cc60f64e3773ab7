"""Chooses the loose things that a program has moved out of the way of its picks and places, and where they go."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eisa.compiler.context import Context
from eisa.compiler.start_state import Obstacle
from eisa.compiler.steps import ProgramStep, pose_in
from eisa.compiler.task_planner.blockers import blockers, grasp_blockers, is_of_the_scene, occupants
from eisa.compiler.task_planner.plan import HOVER_M
from eisa.compiler.task_planner.spots import SpotSampler
from eisa.compiler.transfers import Transfer
from eisa.geometry.transform import UP, Array
from eisa.isa.control import WorldView
from eisa.isa.errors import Error
from eisa.isa.goals import PoseGoal, RelationGoal
from eisa.isa.references import EntityRef
from eisa.isa.rejection import Rejection
from eisa.isa.spatial import ENTITY_ORIGIN
from eisa.scene_graph.graph import SceneGraph


class Clearing:
    """The `obstacles` of one graph, in the order of their moves. Each refusal adds some, or sends one elsewhere."""

    def __init__(self, context: Context, world: WorldView, obstacles: Sequence[Obstacle] = ()) -> None:
        self.obstacles = list(obstacles)
        self._context = context
        self._scene = SceneGraph.of(world)
        self._points: dict[str, Array] = {}  # where each is set aside
        self._refused_points: list[Array] = []

    def learn(self, error: Error, step: ProgramStep) -> bool:
        """Changes the obstacles in answer to the refusal of this step, and says whether it found a change."""
        transfer = self._context.transfers.get(-1 if step.annotations.call is None else step.annotations.call)
        if not transfer or not is_of_the_scene(error):
            return False
        moving = next((each for each in self.obstacles if each.owns(step)), None)
        is_placing = step.name.endswith((".carry", ".release", ".withdraw"))
        if moving and is_placing:
            return self._send_elsewhere(moving.name)
        kept = self._kept(transfer)
        if is_placing and not grasp_blockers(error, self._scene, kept) and self._repack(error, transfer):
            return True
        if (blocker := Rejection.of(error).blocker) in self._points and self._send_elsewhere(blocker):
            return True
        names = blockers(error, self._scene, kept)
        if not names and not moving and isinstance(transfer.goal, RelationGoal):
            names = occupants(error, transfer.goal.entity.id, self._scene, kept)[:1]
        at = self.obstacles.index(moving) if moving else len(self.obstacles)
        for offset, name in enumerate(names):
            if (goal := self._aside(name, transfer)) is None:
                return False
            self.obstacles.insert(at + offset, Obstacle(name, transfer.pick.index, goal))
        return bool(names)

    def surface_for_loads(self) -> str | None:
        """Where a hand that is full already can put its load, to be free for the obstacles."""
        return next(filter(None, (self._surface(each.name) for each in self.obstacles)), None)

    def _surface(self, name: str) -> str | None:
        scene = self._scene
        return next((below for below in scene.beneath(name) if scene[below].wide and not scene[below].loose), None)

    def _repack(self, error: Error, transfer: Transfer) -> bool:
        """Has one more of the things in the transfer's container packed tightly in there."""
        goal = transfer.goal
        if not isinstance(goal, RelationGoal) or goal.relation != "inside" or goal.pose:
            return False
        within = RelationGoal(relation="inside", entity=goal.entity)
        earlier = (own for own in self._context.transfers.values() if own.pick.index < transfer.pick.index)
        put_there = {own.object.id for own in earlier if own.goal == within} - {each.name for each in self.obstacles}
        names = occupants(error, goal.entity.id, self._scene, self._kept(transfer) - put_there)[:1]
        self.obstacles += [Obstacle(name, transfer.pick.index, within) for name in names]
        return bool(names)

    def _send_elsewhere(self, name: str) -> bool:
        if name not in self._points:
            return False
        self._refused_points.append(self._points.pop(name))
        at = next(index for index, each in enumerate(self.obstacles) if each.name == name)
        if goal := self._aside(name, self._context.transfers[self.obstacles[at].pick]):
            self.obstacles[at] = replace(self.obstacles[at], goal=goal)
        return goal is not None

    def _kept(self, transfer: Transfer) -> set[str]:
        """What stays for this transfer: all that the program names, but for the things that it picks only later."""
        context = self._context
        cfg = context.setup.program.cfg
        names = context.names
        transfers = context.transfers.values()
        picked = {own.object.id for own in transfers if own.pick.index <= transfer.pick.index}
        later = {own.object.id for own in transfers} - picked
        return {
            *picked,
            *(each.name for each in self.obstacles),
            *names.with_parts(cfg.protected, "protected"),
            *names.ids(cfg.unmoved, "unmoved"),
            *({entity.id for goal in names.goals(cfg.goals) for entity in goal.find(EntityRef)} - later),
            *(own.goal.entity.id for own in transfers if isinstance(own.goal, RelationGoal)),
        }

    def _aside(self, name: str, transfer: Transfer) -> RelationGoal | None:
        """The goal of a free spot on the fixed surface under a thing, away from where the transfer needs the hand."""
        scene = self._scene
        if (surface := self._surface(name)) is None:
            return None
        foreseen = scene.copy()
        for other, spot_m in self._points.items():
            foreseen.things[f"{other} aside"] = scene[other].shifted(spot_m - _foot(other, scene))
        spots = SpotSampler(foreseen, "NAVIGATE" in self._context.setup.profile.operations, self._refused_points)
        if (point := spots.aside(name, surface, self._needed(transfer))) is None:
            return None
        self._points[name] = point
        origin = scene[name].pose.position + point - _foot(name, scene) + UP * HOVER_M
        spot = pose_in(ENTITY_ORIGIN + surface, tuple((origin - scene[surface].pose.position).round(4).tolist()))
        return RelationGoal(relation="on", entity=EntityRef(id=surface), pose=spot)

    def _needed(self, transfer: Transfer) -> list[Array]:
        """The points at which this transfer and the later ones take things up and set them down."""
        points = []
        for own in (own for own in self._context.transfers.values() if own.pick.index >= transfer.pick.index):
            points.append(self._scene[own.object.id].center)
            if isinstance(own.goal, PoseGoal):
                points.append(np.array(own.goal.pose.value.position.value))
            elif own.goal and not self._scene[own.goal.entity.id].wide:
                points.append(self._scene[own.goal.entity.id].center)
        return list(np.unique(points, axis=0))


def _foot(name: str, scene: SceneGraph) -> Array:
    """The point under a thing's middle, at the level of its underside."""
    return np.array([*scene[name].center[:2], scene[name].low[2]])
