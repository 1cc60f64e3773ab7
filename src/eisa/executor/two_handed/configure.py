"""CONFIGURE with both arms at once, as it must be while they hold one load, or both stay as the torso moves."""

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.opcodes.base import check_unbound
from eisa.executor.opcodes.configure import ConfigureOperation
from eisa.executor.torso_sharing import kept_subjects, kept_tools
from eisa.executor.two_handed.motion import PairMotion
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Configure
from eisa.isa.predicates import Grasped
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.planning.group import GroupState
from eisa.planning.pair.group import PairState
from eisa.planning.stage import Solution, Solutions, Stage
from eisa.planning.stages.bend_torso import BendTorso
from eisa.planning.stages.pair_posture import MoveBothToNamedPose
from eisa.planning.state import SceneState, shared_entity
from eisa.robots.torso import TORSO


class PairConfigure(PairMotion):
    """Moves both arms into a named configuration, or with a load between them as near to it as that allows."""

    def is_called_for(self, state: SceneState) -> bool:
        configure: Configure = self.motion.parameters
        if configure.resource or configure.body_region not in (None, TORSO):
            return False
        kept = {each.id for each in kept_subjects(self.instruction) if isinstance(each, ResourceSelector)}
        has_torso = TORSO in self.motion.profile.operations["CONFIGURE"].choices["body_region"]
        return bool(shared_entity(state.loads.values())) or (has_torso and len(kept) > 1)

    def solutions(self, group: GroupState) -> Solutions:
        assert isinstance(group, PairState)
        if group.state.loads and not shared_entity(group.state.loads.values()):
            for hand in group.hands:
                check_unbound(hand)
            raise Failure(Code.UNSATISFIED, "a hand has a load of its own, so CONFIGURE one arm at a time")
        configure: Configure = self.motion.parameters
        name = configure.configuration
        parts = set(group.scene.assembly.robot.body.postures[name])
        stage: Stage = MoveBothToNamedPose(name, arms=configure.body_region != TORSO)
        if kept_tools(self.instruction, group) and (configure.body_region == TORSO or parts == {TORSO}):
            stage = BendTorso(name)
        yield Solution(group, then=(stage,))

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        entity = context.world.shared_load
        yield from super().attempt(context)
        context.world.grasp_targets.clear()
        if entity and not self.instruction.projected:
            yield from context.require(Grasped(object=EntityRef(id=entity)), 0.1, Code.SLIP)
        assert isinstance(self.motion, ConfigureOperation)
        yield from self.motion.verify_torso(context)
