"""Local recovery (A.11). It changes only how the goal is reached, and only a bounded number of times."""

from collections.abc import Callable
from dataclasses import replace

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.predicates.relations import squeeze_n
from eisa.executor.right_of_way import RightOfWay
from eisa.executor.world_model import WorldModel
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import EventKind

CALM_S = 0.2  # with nothing astir, before planning again
STIRRING_S = 5.0  # the longest wait for that
INTRUDER_S = 60.0
PATIENCE_S = 15.0  # what moved by itself within the first may move on within the second


def with_retries(
    context: ExecutionContext,
    attempt: Callable[[], Behavior[None]],
    recoverable: tuple[str, ...],
    *,
    retreats: bool = False,
) -> Behavior[None]:
    """Runs an attempt, and again after each failure that is `recoverable` or that the contract lets it wait out."""
    policy = context.instruction.contract.policy
    right_of_way = RightOfWay(context, retreats=retreats)
    while True:
        try:
            return (yield from attempt())
        except Failure as raised:
            failure = raised
            error = raised.error
        if error.matches("PLANNING") and (intruders := _intruders(context, error)):
            if not (yield from _wait_for_path(context, intruders)):
                cause = f"the way stays shut: {error.message}"
                raise Failure(Code.BLOCKED, cause, **error.details) from None
            continue
        if error.matches("PLANNING") and (yield from right_of_way.wait()):
            continue
        tracked = error.code == Code.TARGET_MOVED and policy.on_target_motion == "track"
        lost = error.code == Code.LOST_TRACK and error.details.get("moving") is True
        free = lost or (tracked and Code.TARGET_MOVED not in recoverable)  # following a target is no recovery
        allowed = tracked or error.code in set(recoverable) - {Code.TARGET_MOVED}
        allowed |= "stepped_m" in error.details
        allowed |= error.code == Code.BLOCKED and policy.on_local_blockage == "replan"
        if not free and (not allowed or context.recovery_attempts >= policy.max_recovery_attempts):
            raise failure
        yield from stand_still(context)
        if error.code == Code.SLIP and not _regrip(context, str(error.details.get("entity"))):
            raise failure
        if not free:
            context.recovery_attempts += 1
            context.emit(EventKind.RECOVERY_ATTEMPTED, tuple(context.evidence), cause=error.to_wire())
        context.evidence.clear()


def stand_still(context: ExecutionContext) -> Behavior[None]:
    """Gives up the move under way, and waits until the arm and the scene are calm."""
    yield from context.brake()
    context.controller.rest_at(context.controller.position)
    context.station.reservations.leave(context.resource)
    yield from _calm(context)


def _calm(context: ExecutionContext) -> Behavior[None]:
    world = context.world
    began_s = context.active_s
    while context.active_s - began_s < STIRRING_S:
        stirring = set(world.moved_since(world.time_s - CALM_S)) - world.scene.people
        stepping = world.now.stance and world.now.stance.stepping
        if context.active_s - began_s >= CALM_S and not (stirring or stepping) and world.at_rest(context.resource):
            return
        yield


def _intruders(context: ExecutionContext, error: Error) -> list[str]:
    """What came into the way by itself, and so may leave it again."""
    world = context.world
    pair = error.details.get("pair")
    if context.instruction.contract.policy.on_local_blockage != "replan":
        return []
    lately = [
        name for name in world.moved_since(world.time_s - INTRUDER_S) if world.scene.entities[name].mobility == "fixed"
    ]
    return [name for name in lately if error.code == Code.SEARCH_EXHAUSTED or (isinstance(pair, list) and name in pair)]


def _wait_for_path(context: ExecutionContext, intruders: list[str]) -> Behavior[bool]:
    """Waits until one of them has moved on. The instruction's timeout bounds how often."""
    world = context.world
    began_s = context.active_s
    context.emit(EventKind.REFERENCE_UPDATED, change="in the way", entities=intruders)
    before = world.poses
    while context.active_s - began_s < PATIENCE_S:
        if context.active_s - began_s > 0.5 and any(
            world.poses[name].distance_to(before[name]) > 0.1 for name in intruders
        ):
            yield from _calm(context)
            return True
        yield
    return False


def _regrip(context: ExecutionContext, entity: str) -> bool:
    """Takes a load that has shifted, but is still in the jaws, as it now lies, and grips it harder."""
    world = context.world
    resource = context.resource if context.resource in world.grasps else world.holder(entity) or ""
    grasp = world.grasps.get(resource)
    if grasp is None:
        return False
    hands = [resource, shared.partner] if (shared := grasp.load.grasp.shared) else [resource]
    if not all(_is_still_gripped(world, hand) for hand in hands):
        return False
    for hand in hands:
        _take_as_it_lies(context, hand)
    return True


def _is_still_gripped(world: WorldModel, resource: str) -> bool:
    grasp = world.grasps.get(resource)
    return grasp is not None and squeeze_n(world, grasp.load.entity, resource) >= grasp.load.force_n / 2


def _take_as_it_lies(context: ExecutionContext, resource: str) -> None:
    world = context.world
    grasp = world.grasps[resource]
    load = grasp.load
    to_tool = world.tool(resource).inverse()
    grips = {name: to_tool @ world.poses[name] for name in load.grips}
    to_object = grips[load.entity].inverse()
    contact = to_object.apply(load.grip.apply(load.grasp.contact))
    parallel_grasp = load.grasp._replace(tool=to_object, contact=contact, width_m=world.gap_m(resource))
    grasp.load = replace(load, grips=grips, grasp=parallel_grasp, force_n=min(2 * load.force_n, load.ceiling_n))
    if not load.grasp.presses:  # or else the squeeze follows by itself
        context.station.grippers[resource].hold(0, grasp.load.force_n)
