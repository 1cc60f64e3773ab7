"""`eisa.go`: takes a mobile base to an entity or a pose."""

from collections.abc import Iterator

from eisa.compiler.calls.lowerer import Arguments, EntityOrPose, Lowerer
from eisa.compiler.embodiment_steps import drive
from eisa.compiler.profile_binding import refusal
from eisa.compiler.steps import Step, given, pose_in
from eisa.isa.errors import Code
from eisa.isa.goals import PoseGoal, RelationGoal
from eisa.isa.predicates import Relation
from eisa.isa.quantities import Length
from eisa.isa.references import THE_BASE, EntityRef
from eisa.isa.world import EntityInfo

AT_M = Length(1.0)  # from the robot to a thing that it has gone to, at the most


class Going(Arguments):
    """The arguments of `eisa.go`."""

    target: EntityOrPose


class Go(Lowerer[Going]):
    """Lowers `eisa.go` to a NAVIGATE, and a check that the robot is near the entity."""

    call_id = "eisa.go"
    schema = Going

    def steps(self) -> Iterator[Step]:
        setup = self.context.setup
        target = self.arguments.target
        if "NAVIGATE" not in setup.profile.operations:
            cause = f"{setup.profile.robot_id} has no base, so it cannot go anywhere"
            raise refusal(setup.program.document, self.call.location, cause, Code.OPERATION)
        if not isinstance(target, str):
            yield from drive(f"go to {target.target}", PoseGoal(pose=pose_in(*self.pose("target"))), setup.profile)
            return
        entity = self.entity("target")
        label = f"go to {entity.id}"
        monitor = setup.monitor(self.call) if self._is_measurable(entity) else None
        near = RelationGoal(relation="near", entity=EntityRef(id=entity.id), **given(distance=monitor and AT_M))
        yield from drive(label, near, setup.profile)
        if monitor:
            there = Relation(subject=THE_BASE, relation="near", object=near.entity, distance=AT_M)
            yield self.context.effect_check(label, there, monitor)

    def _is_measurable(self, entity: EntityInfo) -> bool:
        """Whether its distance will be known. That of what has no shape is not, nor of what cameras may lose."""
        names = self.context.names
        profile = self.context.setup.profile
        moves = any(each.mobility != "fixed" for each in (*names.lineage(entity), *names.subtree(entity)))
        return bool(entity.shapes) and "relation" in profile.predicates and not (moves and "camera" in profile.sensing)
