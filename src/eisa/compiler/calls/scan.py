"""eisa.scan: looks until things have been seen."""

from collections.abc import Iterator

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.embodiment_steps import can_search, searching
from eisa.compiler.steps import Step
from eisa.isa.base import Id
from eisa.isa.parameters import Observe
from eisa.isa.references import EntityRef


class Scanning(Arguments):
    """The arguments of `eisa.scan`. With no target, it looks for everything movable."""

    target: Id | None = None


class Scan(Lowerer[Scanning]):
    """Lowers `eisa.scan` to an OBSERVE, and on a mobile base to a search from several base poses."""

    call_id = "eisa.scan"
    schema = Scanning

    def steps(self) -> Iterator[Step]:
        loose = [each for each in self.context.names.manifest.entities if each.mobility == "movable"]
        if not (sought := [self.entity("target")] if self.arguments.target else loose):
            raise self.error(None, "the scene has nothing movable to look for; name a target")
        label = f"scan for {sought[0].id if self.arguments.target else 'everything movable'}"
        targets = tuple(EntityRef(id=each.id) for each in sought)
        profile = self.context.setup.profile
        if not can_search(profile):
            yield Step("observe", label, Observe(targets=targets))
            return
        for index, target in enumerate(targets):  # no one stand need show them all
            look = Step(f"observe{index or ''}", label, Observe(targets=(target,)))
            yield from (*searching(look, target, profile), look)
