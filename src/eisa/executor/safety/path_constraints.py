"""An envelope's spatial bounds as path constraints, for the planner and the safety monitor alike."""

import math
from dataclasses import replace

from eisa.geometry.frames import Frames
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import PoseGoal, RelationGoal
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Carry, Exert, Handling, Navigate
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef
from eisa.isa.safety import CollisionPolicy, HumanSafety, Stability, Workspace
from eisa.isa.spatial import Tolerance
from eisa.planning.checks.scene_constraints import tied_to
from eisa.planning.constraints import LOOSE_RAD, SPILL_RAD, PathConstraints
from eisa.planning.ik import SNUG_RAD
from eisa.planning.scene import PlanningScene
from eisa.planning.state import AttachedObject, SceneState

STANDS_ON_M = 0.005
KEPT_RAD = 0.1
SWIVEL_RAD = 0.4  # a thing pours as well a little turned
ANYHOW = Handling()
ANYWHERE = Workspace()
ARRIVAL = Tolerance(position=Length(0.02), orientation=Angle(0.05))


def arrival_tolerance(navigate: Navigate) -> Tolerance:
    """A NAVIGATE's tolerance: its own, or else one that its goal states, or else the default for a base."""
    goal = navigate.goal
    if navigate.arrival_tolerance:
        return navigate.arrival_tolerance
    return goal.pose.tolerance if isinstance(goal, PoseGoal) and "tolerance" in goal.pose.model_fields_set else ARRIVAL


def tilt_bound(instruction: Instruction) -> tuple[float, bool]:
    """How far a carried load may tilt, and whether that bounds its turn about the vertical too."""
    handling = instruction.parameters.handling if isinstance(instruction.parameters, Carry) else ANYHOW
    if handling.keep_orientation:
        return KEPT_RAD, True
    return SPILL_RAD if handling.prevent_spill else math.pi, False


def workspace_of(instruction: Instruction) -> Workspace:
    """The envelope's workspace, joined with the instruction's route constraints."""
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
    """The constraints that an instruction puts on one resource's paths, with its regions placed in this state."""
    safety = instruction.safety
    frames = Frames(state.poses, state.base or scene.assembly.mount)
    workspace = workspace_of(instruction)
    human = safety.human_safety or HumanSafety()
    policy = safety.collision_policy or CollisionPolicy()
    stability = safety.stability or Stability()
    margin_m = human.min_distance or 0
    bodies = (replace(zone, radius_m=zone.radius_m + margin_m) for zone in map(frames.zone, human.zones))
    prohibited = scene.subtrees(region.id for region in policy.prohibited)
    touchable = scene.subtrees(ref.id for ref in policy.allowed_contacts) - prohibited
    tilt_rad, steady = tilt_bound(instruction)
    goal = getattr(instruction.parameters, "goal", None)
    if policy.general:
        prohibited |= frozenset(scene.entities) - touchable - _handled(instruction, scene, state, resource)
    return PathConstraints(
        permitted=tuple(map(frames.zone, workspace.permitted)),
        prohibited=(*map(frames.zone, workspace.prohibited), *bodies),
        clearances_m=dict.fromkeys(sorted(prohibited), policy.min_clearance or 0.0),
        touchable=touchable,
        footing_m=stability.min_support_margin or 0,
        tipping_rad=stability.min_tipping_margin or 0,
        tilt_rad=tilt_rad,
        steady=steady,
        slack_rad=min(_slack_rad(instruction, scene, state.loads.get(resource)), tilt_rad / 4),
        swivel_rad=SWIVEL_RAD * (getattr(goal, "relation", None) in ("pouring_into", "upright")),
    )


def check_protected(instruction: Instruction, scene: PlanningScene, state: SceneState, resource: str) -> None:
    """Raises `Failure` if a prohibited entity would be handled, or moved along with what it is on or in."""
    policy = instruction.safety.collision_policy
    given = instruction.parameters
    if not (protected := scene.subtrees(region.id for region in policy.prohibited) if policy else None):
        return
    load = state.loads.get(resource)
    goal = getattr(given, "goal", None)
    moved = list(load.grips if load else ())
    moved += [ref.id for key in ("object", "target") if (ref := getattr(given, key, None))]
    moved += [goal.entity.id] if isinstance(goal, RelationGoal) and goal.relation == "pregrasp" else []
    if isinstance(given, Carry) and isinstance(goal, RelationGoal) and goal.entity.id in protected:
        moved.insert(0, goal.entity.id)
    for name in moved:
        parts = [each for each in sorted(scene.subtree(name)) if each in state.poses and scene.solid(each).parts]
        can_move = scene.entities[name].mobility != "fixed"
        supported = [other for part in parts if can_move for other in scene.supported_objects(part, state.poses)]
        affected = (name, *parts, *supported, *sorted(tied_to(scene, name)))
        if entity := next((other for other in affected if other in protected), None):
            along = "" if entity == name else f", and it would go along with {name!r}"
            raise Failure(Code.FORBIDDEN, f"{entity!r} is not to be touched{along}", entity=entity)


def _slack_rad(instruction: Instruction, scene: PlanningScene, load: AttachedObject | None) -> float:
    """The IK's orientation tolerance. Only a loose object, which turns to suit the jaws and drops flat, allows much."""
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
        top_m = scene.body(upper, poses[upper]).low[2] + STANDS_ON_M
        for lower in (name for name in poses if name not in stack and scene.center(name, poses)[2] < top_m):
            if scene.distance_m(state, scene.subtree(upper), scene.subtree(lower), 1) < STANDS_ON_M:
                stack.append(lower)
    return scene.subtrees(stack)
