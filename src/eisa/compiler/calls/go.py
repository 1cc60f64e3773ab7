"""`eisa.go`: drives a mobile base to an entity or a pose."""

from collections.abc import Iterator

from eisa.compiler.calls.lowerer import Arguments, EntityOrPose, Lowerer
from eisa.compiler.embodiment_steps import drive
from eisa.compiler.profile_binding import refusal
from eisa.compiler.steps import Step, pose_in
from eisa.isa.errors import Code
from eisa.isa.goals import Goal, PoseGoal, RelationGoal
from eisa.isa.references import EntityRef


class Going(Arguments):
    """The arguments of `eisa.go`."""

    target: EntityOrPose


class Go(Lowerer[Going]):
    """Lowers `eisa.go` to a NAVIGATE."""

    call_id = "eisa.go"
    schema = Going

    def steps(self) -> Iterator[Step]:
        setup = self.context.setup
        target = self.arguments.target
        if "NAVIGATE" not in setup.profile.operations:
            cause = f"{setup.profile.robot_id} has no base, so it cannot go anywhere"
            raise refusal(setup.program.document, self.call.location, cause, Code.OPERATION)
        goal: Goal
        if isinstance(target, str):
            goal = RelationGoal(relation="near", entity=EntityRef(id=(where := self.entity("target").id)))
        else:
            where = target.target
            goal = PoseGoal(pose=pose_in(*self.pose("target")))
        yield from drive(f"go to {where}", goal, setup.profile)
