"""An envelope's spatial bounds, as fences for the planner and for the guard alike."""

import math
from dataclasses import replace

from eisa.geometry.frames import Frames
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import PoseGoal, RelationGoal
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Carry, Exert, Handling, Navigate
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef
from eisa.isa.safety import CollisionPolicy, HumanSafety, Stability, Workspace
from eisa.isa.spatial import Tolerance
from eisa.planning.checks.scene_constraints import tied_to
from eisa.planning.constraints import PathConstraints
from eisa.planning.ik import SNUG_RAD
from eisa.planning.scene import PlanningScene
from eisa.planning.state import AttachedObject, SceneState

STANDS_ON_M = 0.005
KEPT_RAD = 0.1
SPILL_RAD = 0.2
LOOSE_RAD = 0.25
SWIVEL_RAD = 0.4  # a thing pours as well a little turned
ANYHOW = Handling()
ANYWHERE = Workspace()
ARRIVAL = Tolerance(position=Length(0.02), orientation=Angle(0.05))


def arrival_tolerance(navigate: Navigate) -> Tolerance:
    """Its own, or else one that its goal states, or else the default for a base."""
    goal = navigate.goal
    if navigate.arrival_tolerance:
        return navigate.arrival_tolerance
    return goal.pose.tolerance if isinstance(goal, PoseGoal) and "tolerance" in goal.pose.model_fields_set else ARRIVAL


def tilt_bound(instruction: Instruction) -> tuple[float, bool]:
    """How far a carried load may tilt, and whether that bounds its turn about the vertical too."""
    handling = instruction.parameters.handling if isinstance(instruction.parameters, Carry) else ANYHOW
    return (
        KEPT_RAD if handling.keep_orientation else SPILL_RAD if handling.prevent_spill else math.pi,
        handling.keep_orientation,
    )


def turned_rad(load: AttachedObject, rotation: Array, steady: bool) -> float:
    """From how the load stood: its whole turn if it is to be `steady`, and else only its tilt."""
    change = rotation @ load.rest_rotation.T
    return math.acos(min(1, max(-1, (change.trace() - 1) / 2 if steady else change[2, 2])))


def workspace_of(instruction: Instruction) -> Workspace:
    route: Workspace | None = getattr(instruction.parameters, "route_constraints", None)
    own = instruction.safety.workspace or ANYWHERE
    if route is None:
        return own
    soft_m = max((each.min_soft_boundary for each in (own, route) if each.min_soft_boundary), default=None)
    permitted = own.permitted + route.permitted
    prohibited = own.prohibited + route.prohibited
    return Workspace(permitted=permitted, prohibited=prohibited, min_soft_boundary=soft_m)


def path_constraints_of(
    instruction: Instruction, scene: PlanningScene, state: SceneState, resource: str
) -> PathConstraints:
    safety = instruction.safety
    frames = Frames(state.poses, state.base or scene.assembly.mount)
    workspace = workspace_of(instruction)
    human = safety.human_safety or HumanSafety()
    policy = safety.collision_policy or CollisionPolicy()
    stability = safety.stability or Stability()
    bodies = (
        replace(zone, radius_m=zone.radius_m + (human.min_distance or 0)) for zone in map(frames.zone, human.zones)
    )
    touchable = scene.subtrees(each.id for each in policy.allowed_contacts)
    shunned = scene.subtrees(each.id for each in policy.prohibited)
    touchable = touchable - shunned
    goal = getattr(instruction.parameters, "goal", None)
    if policy.general:
        shunned |= frozenset(scene.entities) - touchable - _handled(instruction, scene, state, resource)
    return PathConstraints(
        permitted=tuple(map(frames.zone, workspace.permitted)),
        prohibited=(*map(frames.zone, workspace.prohibited), *bodies),
        clearances_m=dict.fromkeys(sorted(shunned), policy.min_clearance or 0.0),
        touchable=touchable,
        footing_m=stability.min_support_margin or 0,
        tipping_rad=stability.min_tipping_margin or 0,
        tilt_rad=tilt_bound(instruction)[0],
        steady=tilt_bound(instruction)[1],
        slack_rad=min(_slack_rad(instruction, scene, state.loads.get(resource)), tilt_bound(instruction)[0] / 4),
        swivel_rad=SWIVEL_RAD * (getattr(goal, "relation", None) in ("pouring_into", "upright")),
    )


def check_spared(instruction: Instruction, scene: PlanningScene, state: SceneState, resource: str) -> None:
    """What is never to be touched is not handled either, nor moved along with what it stands on or in."""
    policy = instruction.safety.collision_policy
    given = instruction.parameters
    poses = state.poses
    if not (spared := scene.subtrees(each.id for each in policy.prohibited) if policy else None):
        return
    load = state.loads.get(resource)
    goal = getattr(given, "goal", None)
    moved = [
        *(load.grips if load else ()),
        *(each.id for key in ("object", "target") if (each := getattr(given, key, None))),
    ]
    moved += [goal.entity.id] if isinstance(goal, RelationGoal) and goal.relation == "pregrasp" else []
    if isinstance(given, Carry) and isinstance(goal, RelationGoal) and goal.entity.id in spared:
        moved.insert(0, goal.entity.id)
    for name in moved:
        parts = [each for each in sorted(scene.subtree(name)) if each in poses and scene.solid(each).parts]
        riders = [
            rider
            for each in parts
            if scene.entities[name].mobility != "fixed"
            for rider in scene.supported_objects(each, poses)
        ]
        if entity := next(
            (each for each in (name, *parts, *riders, *sorted(tied_to(scene, name))) if each in spared), None
        ):
            along = "" if entity == name else f", and it would go along with {name!r}"
            raise Failure(Code.FORBIDDEN, f"{entity!r} is not to be touched{along}", entity=entity)


def _slack_rad(instruction: Instruction, scene: PlanningScene, load: AttachedObject | None) -> float:
    """A loose object turns to suit the jaws, and drops flat when let go. Nothing else forgives as much."""
    goal = getattr(instruction.parameters, "goal", None)
    if isinstance(goal, PoseGoal) and goal.pose.value.quaternion_xyzw and goal.pose.tolerance.orientation:
        return min(LOOSE_RAD, goal.pose.tolerance.orientation / 2)
    named = (scene.entities[each.id].mobility for each in instruction.parameters.find(EntityRef))
    working = load and (isinstance(instruction.parameters, Exert) or instruction.preferences.next_exert)
    return SNUG_RAD if working or "mechanism" in named or (load and len(load.grips) > 1) else LOOSE_RAD


def _handled(instruction: Instruction, scene: PlanningScene, state: SceneState, resource: str) -> frozenset[str]:
    """What the instruction names or the hand holds, and what those stand on, down to the ground."""
    load = state.loads.get(resource)
    poses = state.poses
    stack = [*(each.id for each in instruction.parameters.find(EntityRef)), *(load.grips if load else ())]
    for upper in (name for name in stack if name in poses and scene.solid(name).parts):
        lowest_m = poses[upper].apply(scene.solid(upper).vertices)[:, 2].min()
        for lower in (
            name for name in poses if name not in stack and scene.center(name, poses)[2] < lowest_m + STANDS_ON_M
        ):
            if scene.distance_m(state, scene.subtree(upper), scene.subtree(lower), 1) < STANDS_ON_M:
                stack.append(lower)
    return scene.subtrees(stack)
