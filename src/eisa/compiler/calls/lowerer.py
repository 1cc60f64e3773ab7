"""The base of registered calls, each of which has typed arguments, a need of the hand, and steps."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import Discriminator, Tag

from eisa._util.documents import Document
from eisa.compiler.context import Context, RegisteredCall
from eisa.compiler.place import clear_of
from eisa.compiler.profile_binding import unknown
from eisa.compiler.steps import Step, given, length
from eisa.compiler.targets import TargetPose, target_pose
from eisa.compiler.transfers import Transfer
from eisa.isa.base import Id, Model
from eisa.isa.errors import Code, InputError
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Exert, Reach
from eisa.isa.predicates import Predicate
from eisa.isa.references import ResourceSelector
from eisa.isa.world import EntityInfo
from eisa.program import Call, RegisteredSemanticCallCfg
from eisa.program.calls import PRIMARY
from eisa.program.grasp_state import Need
from eisa.program.targets import TargetRefCfg


class Arguments(Model):
    """A call's `arguments`. Unknown keys are errors."""


EntityOrPose = Annotated[
    Annotated[Id, Tag("<entity>")] | Annotated[TargetRefCfg, Tag("<pose>")],
    Discriminator(lambda given: "<entity>" if isinstance(given, str) else "<pose>"),
]
A = TypeVar("A", bound=Arguments)


class Lowerer(RegisteredCall, Generic[A]):
    """Turns one registered call into steps. It says what is to happen, and leaves every motion to the executor.

    A call that needs a `full` hand works on the object that its argument `held` names, or else on the only one held.
    """

    call_id: ClassVar[str]
    revision: ClassVar[str] = "1"
    schema: ClassVar[type[Arguments]]
    held: ClassVar[str] = "object"
    skill: ClassVar[str | None] = None  # whose contract, default hand and preset it takes

    def __init__(self, call: Call, context: Context) -> None:
        self.call = call
        self.context = context
        self.arguments: A = self.parse(call, context.setup.program.document)

    @classmethod
    def parse(cls, call: Call, document: Document) -> Any:
        """A call's checked arguments. Raises `InputError` at their place in the program."""
        assert isinstance(call.cfg, RegisteredSemanticCallCfg)
        if strays := [slot for slot in call.cfg.resources if slot != PRIMARY]:
            cause = f"{call.id} has no slot {strays[0]!r}; valid: primary"
            raise document.error((*call.location, "resources", strays[0]), cause)
        return Document(call.cfg.arguments).parse(cls.schema, (document, (*call.location, "arguments")))

    @property
    def need(self) -> Need:
        """What the call asks of its hand."""
        return Need(self.hand, self.held, getattr(self.arguments, self.held, None), self.releases)

    @abstractmethod
    def steps(self) -> Iterator[Step]: ...

    @property
    def transfer(self) -> Transfer:
        """The held object's transfer from its pick to its place."""
        return self.context.transfers[self.call.index]

    @property
    def resource(self) -> str | None:
        """The hand that the program or the integration names."""
        setup = self.context.setup
        return setup.named_resource(self.call) or (setup.default_resource(self.skill) if self.skill else None)

    @property
    def selector(self) -> ResourceSelector:
        if self.hand == "full":
            return self.transfer.selector
        return self.context.setup.selectors.of(self.call, self.resource)

    def entity(self, key: str) -> EntityInfo:
        """The entity that an argument names."""
        return self.context.names.entity(getattr(self.arguments, key), (*self.call.location, "arguments", key))

    def apart(self, key: str) -> EntityInfo:
        """The entity that an argument names, which must not be the held object or a part of it."""
        entity = self.entity(key)
        held = self.transfer.object.id
        if any(each.id == held for each in self.context.names.lineage(entity)):
            raise self.error(key, f"{self.call_id} cannot use {held!r} on itself")
        return entity

    def pose(self, key: str) -> TargetPose:
        """The pose of the program's target that an argument refers to."""
        program = self.context.setup.program
        name = getattr(self.arguments, key).target
        if name not in program.cfg.targets:
            location = (*self.call.location, "arguments", key, "target")
            raise unknown(program.document, location, "unknown target", name, program.cfg.targets)
        return target_pose(program, self.context.names, name, self.call.iteration)

    def error(self, key: str | None, cause: str) -> InputError:
        """The error to raise for a fault in an argument, or with no `key` in the call as a whole."""
        location = (*self.call.location, "arguments", key) if key else self.call.location
        return self.context.setup.program.document.error(location, cause, Code.PROGRAM)

    def approach(self, label: str, work: Exert, distance_m: float | None = None) -> Step:
        """The step that brings the hand to just before contact, ready for `work`."""
        goal = RelationGoal(relation="precontact", entity=work.target, distance=length(distance_m))
        return Step("reach", label, Reach(resource=work.resource, goal=goal), preferences={"next_exert": work})

    def touch(
        self, label: str, work: Exert, approach_m: float | None = None, back_m: float | None = None
    ) -> list[Step]:
        """The steps of work that the hand does without a grasp."""
        away = Step("withdraw", label, clear_of(work.resource, work.target), preferences=given(travel=length(back_m)))
        return [self.approach(label, work, approach_m), Step("exert", label, work), away]

    def achieve(self, label: str, subject: str, effect: Predicate, least_s: float = 0) -> Iterator[Step]:
        """The step that checks an effect. The final check repeats it, unless a later call on `subject` replaces it."""
        if monitor := self.context.setup.monitor(self.call):
            self.context.effects[subject] = effect
            yield self.context.effect_check(label, effect, monitor, least_s)
