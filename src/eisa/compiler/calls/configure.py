"""`eisa.configure`: takes the robot into a configuration that it publishes, such as `crouched`."""

from collections.abc import Iterator

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.profile_binding import refusal
from eisa.compiler.steps import Step
from eisa.isa.base import Id
from eisa.isa.errors import Code
from eisa.isa.parameters import Configure


class Configuring(Arguments):
    """The arguments of `eisa.configure`."""

    configuration: Id


class TakeConfiguration(Lowerer[Configuring]):
    """Lowers `eisa.configure` to a CONFIGURE, which verifies its own arrival."""

    call_id = "eisa.configure"
    schema = Configuring
    poised = True

    def steps(self) -> Iterator[Step]:
        setup = self.context.setup
        name = self.arguments.configuration
        setup.check_able(self.call, "CONFIGURE")
        offered = setup.profile.operations.get("CONFIGURE")
        known = offered.choices.get("configuration", ()) if offered else ()
        if name not in known:
            cause = f"{setup.profile.robot_id} has no configuration {name!r}; it has {', '.join(known) or 'none'}"
            raise refusal(setup.program.document, self.call.location, cause, Code.PARAMETER)
        part = {"resource": self.selector} if self.resource else {}
        yield Step("configure", f"take the posture {name}", Configure(configuration=name, **part))
