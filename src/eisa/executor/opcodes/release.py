"""RELEASE: opens the jaws. It neither places nor withdraws."""

from collections.abc import Iterable

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.control.gentle_release import ease, needs_easing
from eisa.executor.opcodes.base import SETTLE_S, Motion, held_load
from eisa.executor.predicates.measurement import at_least
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Release
from eisa.isa.predicates import Relation
from eisa.planning.checks.landing import check_landing
from eisa.planning.group import GroupState
from eisa.planning.stage import Choice, Solution, Solutions
from eisa.planning.stages.release import OpenGripper
from eisa.planning.state import AttachedObject


class ReleaseOperation(Motion[Release]):
    """Lets go of an object, unless that would leave it unsupported or unstable."""

    senses = ("contact", "object_pose")
    recoverable = ()
    flies_by = True  # as a hand with one fixed jaw steps away from the object

    @property
    def agent(self) -> str:
        return self.parameters.object.id

    @property
    def targets(self) -> list[str]:
        return []

    def solutions(self, group: GroupState) -> Solutions:
        load = held_load(group, self.agent)
        if not (load.jointed or group.state.holder(self.agent, group.resource)):
            check_may_let_go(group, load, self.parameters)
        yield Solution(group, then=(OpenGripper(self.parameters, is_recheck=self.planned_resource is not None),))

    def depends(self, group: GroupState) -> set[Choice]:
        """Where a load would land depends on no choice: its placement was given."""
        return set()

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        grasp = context.world.grasps.get(context.resource)
        wanted = self.parameters.relation_id
        if grasp and wanted not in (None, grasp.id):
            raise Failure(Code.UNKNOWN_NAME, f"the grasp on {self.agent!r} is {grasp.id!r}, not {wanted!r}")
        support = self.parameters.support_required
        if support:
            yield from context.require(support, SETTLE_S, Code.NO_SUPPORT)
            context.evidence.clear()
        context.world.memory.note_released(self.agent, context.world.moment)
        prelude: Iterable[None] = ()
        hangs = isinstance(support, Relation) and support.relation == "hooked_on"
        if grasp and needs_easing(context, grasp.load, hangs=hangs):
            prelude = yield from ease(context, grasp.load, hangs=hangs)
        motion_plan = yield from self.move(context, prelude=prelude)
        context.world.grasp_targets.pop(context.resource, None)
        if grasp and "object_pose" not in self.profile.sensing:
            context.world.believe({name: motion_plan.after.state.poses[name] for name in grasp.load.grips})
        if not self.instruction.projected:
            yield from context.require(motion_plan.goal, SETTLE_S, Code.NOT_RELEASED)
        if support:
            yield from context.require(support, self.instruction.contract.verify_within, Code.NO_SUPPORT)


def check_may_let_go(group: GroupState, load: AttachedObject, release: Release) -> None:
    """Raises if the load would be unstable where it is, or has nothing to land on and must."""
    _check_static_stability(group, load)
    if release.must_land:
        check_landing(group, load, release.max_drop)


def _check_static_stability(group: GroupState, load: AttachedObject) -> None:
    constraints = group.constraints
    poses = group.state.poses
    if constraints.footing_m or constraints.tipping_rad:
        margin_m, tipping_rad = group.scene.static_margins(load.entity, poses[load.entity], poses)
        margins = [
            at_least("support margin", margin_m, constraints.footing_m, "m"),
            at_least("tipping margin", tipping_rad, constraints.tipping_rad, "rad"),
        ]
        if unmet := [margin for margin in margins if not margin.met]:
            cause = f"{load.entity!r} may not be let go here: {unmet[0]}"
            raise Failure(Code.STABILITY, cause, constraint=unmet[0].name, value=unmet[0].value)
