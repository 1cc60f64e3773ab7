"""Local recovery (A.11). It changes only how the goal is reached, and only a bounded number of times."""

from collections.abc import Callable
from dataclasses import replace

from eisa.executor.judging.relations import squeeze_n
from eisa.executor.run import Behaviour, Run
from eisa.executor.yielding import Yielding
from eisa.hardware.protocol import GripCommand
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import EventKind

CALM_S = 0.2  # with nothing astir, before planning again
STIRRING_S = 5.0  # the longest wait for that
INTRUDER_S, PATIENCE_S = 60.0, 15.0  # what moved by itself within the first may move on within the second


def persist(
    run: Run, attempt: Callable[[], Behaviour[None]], recoverable: tuple[str, ...], *, retreats: bool = False
) -> Behaviour[None]:
    policy, yielding = run.instruction.contract.policy, Yielding(run, retreats=retreats)
    while True:
        try:
            return (yield from attempt())
        except Failure as raised:
            failure, error = raised, raised.error
        if error.matches("PLANNING") and (intruders := _intruders(run, error)):
            if not (yield from _wait_for_way(run, intruders)):
                cause = f"the way stays shut: {error.message}"
                raise Failure(Code.BLOCKED, cause, **error.details) from None
            continue
        if error.matches("PLANNING") and (yield from yielding.wait()):
            continue
        tracked = error.code == Code.TARGET_MOVED and policy.on_target_motion == "track"
        lost = error.code == Code.LOST_TRACK and error.details.get("moving") is True
        free = lost or (tracked and Code.TARGET_MOVED not in recoverable)  # following a target is no recovery
        allowed = tracked or error.code in set(recoverable) - {Code.TARGET_MOVED}
        allowed |= error.code == Code.BLOCKED and policy.on_local_blockage == "replan"
        if not free and (not allowed or run.recovery_attempts >= policy.max_recovery_attempts):
            raise failure
        yield from stand_still(run)
        if error.code == Code.SLIP and not _regrip(run, str(error.details.get("entity"))):
            raise failure
        if not free:
            run.recovery_attempts += 1
            run.emit(EventKind.RECOVERY_ATTEMPTED, tuple(run.evidence), cause=error.to_wire())
        run.evidence.clear()


def stand_still(run: Run) -> Behaviour[None]:
    """Gives up the move under way, and waits until the arm and the scene are calm."""
    yield from run.brake()
    run.pilot.rest_at(run.pilot.position)
    run.station.traffic.leave(run.resource)
    yield from _calm(run)


def _calm(run: Run) -> Behaviour[None]:
    world, began_s = run.world, run.active_s
    while run.active_s - began_s < STIRRING_S:
        stirring = set(world.stirred_since(world.time_s - CALM_S)) - world.cell.people
        if run.active_s - began_s >= CALM_S and not stirring and world.arm_at_rest(run.resource):
            return
        yield


def _intruders(run: Run, error: Error) -> list[str]:
    """What came into the way by itself, and so may leave it again."""
    world, pair = run.world, error.details.get("pair")
    if run.instruction.contract.policy.on_local_blockage != "replan":
        return []
    lately = [
        name for name in world.stirred_since(world.time_s - INTRUDER_S) if world.cell.entities[name].mobility == "fixed"
    ]
    return [name for name in lately if error.code == Code.SEARCH_EXHAUSTED or (isinstance(pair, list) and name in pair)]


def _wait_for_way(run: Run, intruders: list[str]) -> Behaviour[bool]:
    """Until one of them has moved on. The instruction's timeout bounds how often."""
    world, began_s = run.world, run.active_s
    run.emit(EventKind.REFERENCE_UPDATED, change="in the way", entities=intruders)
    before = world.poses
    while run.active_s - began_s < PATIENCE_S:
        if run.active_s - began_s > 0.5 and any(
            world.poses[name].distance_to(before[name]) > 0.1 for name in intruders
        ):
            yield from _calm(run)
            return True
        yield
    return False


def _regrip(run: Run, entity: str) -> bool:
    """Takes a load that has shifted, but is still in the jaws, as it now lies, and grips it harder."""
    world = run.world
    resource = run.resource if run.resource in world.grasps else world.holder(entity) or ""
    grasp = world.grasps.get(resource)
    if grasp is None or squeeze_n(world, grasp.load.entity, resource) < grasp.load.force_n / 2:
        return False
    load, to_tool = grasp.load, world.tool(resource).inverse()
    grips = {name: to_tool @ world.poses[name] for name in load.grips}
    to_object = grips[load.entity].inverse()
    contact = to_object.apply(load.grip.apply(load.pinch.contact))
    pinch = load.pinch._replace(tool=to_object, contact=contact, width_m=world.gap_m(resource))
    grasp.load = replace(load, grips=grips, pinch=pinch, force_n=min(2 * load.force_n, load.ceiling_n))
    run.station.pilots[resource].grip = GripCommand(0, grasp.load.force_n)
    return True
