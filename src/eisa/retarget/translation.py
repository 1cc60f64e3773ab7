"""From an instruction to canonical actions for one robot."""

import math

from eisa.isa.goals import PoseGoal, RegionGoal
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Exert
from eisa.isa.spatial import Spatial
from eisa.isa.world import Pose, Snapshot
from eisa.retarget.action import CanonicalAction, Envelope, ForceProfile, Monitor, TactileTarget, Target, Timing
from eisa.retarget.bounds import clearance, grip_bounds, grip_for, handling_of, motion_bounds
from eisa.retarget.exertion import compliance, exertion
from eisa.retarget.grip_force import FORCE_ERROR, GRAVITY, Hold, carry_acceleration
from eisa.retarget.grounding import Grounding, Waypoint, ground
from eisa.retarget.insertion import FEELING_PHASES, MATING_PHASES, SEARCH_SPEED_PER_N, mating_forces
from eisa.retarget.targets import turns_freely
from eisa.robots import Descriptor, Robot
from eisa.robots.description import Gripper
from eisa.robots.descriptor import CHASSIS

TOUCH_SPEED = 0.015  # while feeling for a surface
TOUCH_SPEED_PER_N = 0.0002  # of a force limit, so that a stiff arm stops within it
STATED_SHARE = 0.8  # of a limit that fails the instruction, since contact may begin at any moment of a period
DRIVING_SPEED_PER_N = 0.00045  # of a force budget, likewise
PUSHING_SPEED_PER_N = 0.0017  # faster, since the way of a loose object was found clear
FASTEST_PUSH = 0.1
SLIDING_SPEED = 0.04  # faster, a tool on a soft arm chatters
TURNING_RAD_S = 1.0
TIPPING_RAD_S = 1.0
HINGE_RAD_S = 0.5
HINGE_RAD_S2 = 0.4  # gentle, since a heavy knob winds up the grasp, and then coasts on
BRISK_TORQUE_NM = 1.5  # with a smaller budget, as a weak grasp leaves, a knob is turned more slowly in proportion
LOAD_CONTACT_N = 40.0  # beyond twice its weight


def retarget(
    instruction: Instruction, embodiment: Robot | Descriptor, snapshot: Snapshot | Grounding
) -> tuple[CanonicalAction, ...]:
    """One action a waypoint, each with its bounds clamped to the robot's, the grasp's and the instruction's.

    A `Snapshot` does for an empty hand's REACH to a pose or a region. Other goals take a planner's `Grounding`.

    Raises:
        Failure: if no clamping makes the instruction possible for this robot.
    """
    robot = embodiment.descriptor if isinstance(embodiment, Robot) else embodiment
    grounding = ground(instruction, robot, snapshot) if isinstance(snapshot, Snapshot) else snapshot
    return _actions(instruction, robot, grounding) if grounding else ()


def _actions(instruction: Instruction, robot: Descriptor, grounding: Grounding) -> tuple[CanonicalAction, ...]:
    hold = grounding.hold
    manipulator = (robot.manipulators or {CHASSIS.id: CHASSIS})[grounding.resource].shaped(
        hold.synergy if hold else None
    )
    bounds = motion_bounds(instruction, robot)
    held = hold is not None and hold.force_n is not None
    force_n = hold and grip_for(instruction, robot, grounding.resource, hold)
    letting_go = any(waypoint.phase == "open" for waypoint in grounding.waypoints)
    if hold and hold.force_n and not hold.jointed and not letting_go:
        bearable = carry_acceleration(hold, hold.force_n, grip_bounds(instruction, hold.entity).margin)
        bounds = bounds.model_copy(update={"a_max": min(bounds.a_max, bearable)})
    forces_n: list[float] = [
        STATED_SHARE * each.max_force for each in instruction.safety.wrench_limits if each.max_force
    ]
    if hold and 2 * hold.friction * (hold.force_n or 0) > LOAD_CONTACT_N:  # a lighter grip gives way at touchdown
        forces_n.append(LOAD_CONTACT_N + 2 * GRAVITY * hold.mass_kg)
    touch_speed = min([TOUCH_SPEED, bounds.v_max, *(force_n * TOUCH_SPEED_PER_N for force_n in forces_n)])
    grip = hold and grip_bounds(instruction, hold.entity)
    delicate = grip and (handling_of(instruction).fragile or min(grip.most_n, grip.bearable_n) < math.inf)
    gentle = TOUCH_SPEED if delicate else None
    exert = instruction.parameters
    work = None
    if isinstance(exert, Exert):
        work = exertion(exert, instruction.safety, manipulator, hold, grounding.rubbing)
        force_n = work.grip_n
    mating = None
    if hold and any(waypoint.phase in MATING_PHASES for waypoint in grounding.waypoints):
        mating = mating_forces(instruction, manipulator, hold)
        force_n = mating.grip_n
    lowering = any(waypoint.phase == "touch" for waypoint in grounding.waypoints)

    def action(waypoint: Waypoint, last: bool) -> CanonicalAction:
        phase, pose, gap_m, along, clearance_m, synergy = waypoint
        closing = phase == "close"
        pressing = closing or (held and not letting_go)
        monitors: list[Monitor] = ["collision"]
        if held and pressing and not instruction.projected:
            monitors.append("slip")
        if lowering and phase in ("approach", "touch"):
            monitors.append("support")
        paces = {"touch": {"v_max": touch_speed}, "tip": {"w_max": min(bounds.w_max, TIPPING_RAD_S)}}
        pace = paces.get(phase, {})
        profile = None
        budget_n = None
        if mating and along:
            budget_n = mating.budget_n
            speed_per_n = SEARCH_SPEED_PER_N if phase in FEELING_PHASES else DRIVING_SPEED_PER_N
            speed = min(bounds.v_max, budget_n * speed_per_n)
            pace = {"v_max": speed, "a_max": min(bounds.a_max, 8 * speed)}
            profile = ForceProfile(direction=along, pliant=True)
        if work and along and isinstance(exert, Exert):
            budget_n = work.force_n
            speeds = {"bear": SLIDING_SPEED, "slide": min(FASTEST_PUSH, work.force_n * PUSHING_SPEED_PER_N)}
            speed = speeds.get(phase, work.force_n * DRIVING_SPEED_PER_N)
            pace = {
                "v_max": min(bounds.v_max, speed),
                "a_max": min(bounds.a_max, 4 * speed),
                "w_max": min(bounds.w_max, TURNING_RAD_S),
            }
            if phase in ("turn", "drive"):
                share = min(1, work.torque_nm / BRISK_TORQUE_NM) if phase == "turn" else 1
                pace["w_max"] = min(bounds.w_max, share * HINGE_RAD_S)
                pace["alpha_max"] = min(bounds.alpha_max, share * HINGE_RAD_S2)
            profile = ForceProfile(
                direction=along,
                target_n=work.bearing_n if phase in ("bear", "screw") else None,
                max_torque_nm=work.torque_nm if phase in ("turn", "screw") else None,
                pliant=held and phase != "bear",
                advance_per_turn_m=exert.thread_pitch if phase == "screw" else None,
            )
        contact_n = _load_contact_n(hold, manipulator.gripper) if hold and phase != "transit" else 0
        return CanonicalAction(
            target_frame=f"{grounding.resource}/tcp",
            target_pose=_target(instruction, pose, last),
            force_budget=budget_n,
            timing=Timing(phase=phase),
            tactile_target=None
            if gap_m is None
            else TactileTarget(gap_m=gap_m, contact=closing, speed=gentle if closing else None, synergy=synergy),
            monitors=tuple(monitors),
            safety_envelope=Envelope(
                motion_bounds=bounds.model_copy(update=pace),
                clearance=clearance(instruction, clearance_m),
                stop_time_s=robot.stop_time_s,
                compliance=compliance(profile, manipulator) if profile else None,
                grip_n=force_n if pressing else None,
                force_profile=profile,
                exempt=grounding.handled,
                load_contact_n=max(contact_n, budget_n or 0) if mating else contact_n,
            ),
        )

    return tuple(action(each, n == len(grounding.waypoints)) for n, each in enumerate(grounding.waypoints, 1))


def _load_contact_n(hold: Hold, gripper: Gripper) -> float:
    """How hard a load may meet what it leaves or comes to. Even the lightest grip passes on so much before it slips."""
    slipping_n = FORCE_ERROR * 2 * hold.friction * gripper.force_n[0]
    return max(LOAD_CONTACT_N, slipping_n) + 2 * GRAVITY * hold.mass_kg


def _target(instruction: Instruction, pose: Pose, last: bool) -> Target:
    """A pose with its tolerance. The last has the one that the goal's author gave."""
    goal = getattr(instruction.parameters, "goal", None)
    tolerance = Spatial.model_fields["tolerance"].default
    if last and isinstance(goal, PoseGoal):
        tolerance = goal.pose.tolerance
    free = last and isinstance(goal, PoseGoal | RegionGoal) and turns_freely(goal)
    return Target(
        **dict(pose),
        position_tolerance_m=tolerance.position,
        orientation_tolerance_rad=None if free else tolerance.orientation,
    )
