"""Follows what is held through a program, to refuse the calls that cannot work whatever the physics does."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from eisa._util.documents import Document
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.program.calls import PRIMARY, BuiltInCall, HandOverCfg, PickCfg, PlaceCfg
from eisa.program.expansion import Call, Program


class Need(NamedTuple):
    """What a registered call asks of a hand. Its argument `key` may `name` what a full one holds."""

    hand: Literal["empty", "full", "any"]
    key: str
    name: str | None
    releases: bool = False


class Hands:
    """Tracks what each hand holds. `claims` gives what each hand occupies; without it there are any number of hands."""

    def __init__(self, document: Document, claims: Mapping[str, frozenset[str]] | None = None) -> None:
        self._document = document
        self._claims = claims or {}
        self._count = independent(claims) if claims else None
        self._held: dict[str, str | None] = {}  # object to resource, where one is named
        self._busy: dict[str, str] = {}  # claim to object

    def take(self, call: Call, name: str, resource: str | None) -> None:
        """Notes a pick. Raises `InputError` if the object is held already, or no hand is free."""
        if name in self._held:
            raise self._error(call, f"{name!r} is already held; place it first")
        self._require_free(call, f"cannot pick {name!r}", resource)
        self._held[name] = resource
        self._busy |= dict.fromkeys(self._claimed(resource), name)

    def let_go(self, call: Call, name: str, resource: str | None) -> None:
        """Notes a release. Raises `InputError` if the object is not held, or is in another hand."""
        self._require_held(call, "place", name, resource)
        for claim in self._claimed(self._held.pop(name)):
            del self._busy[claim]

    def provide(self, call: Call, need: Need, resource: str | None) -> str | None:
        """Checks a registered call's need of a hand. If that is for a full one, returns the object in it."""
        if need.hand == "empty":
            self._require_free(call, f"{call.id} needs an empty hand", resource)
        if need.hand != "full":
            return None
        fitting = [name for name, holder in self._held.items() if not self._differ(holder, resource)]
        if not need.name and len(fitting) != 1:
            remedy = f"the hands hold {self._listed()}; say which" if fitting else f"pick the {need.key} first"
            raise self._error(call, f"{call.id} works with one held {need.key}: {remedy}")
        self._require_held(call, "use", name := need.name or fitting[0], resource)
        if need.releases:
            self.let_go(call, name, None)
        return name

    def pass_over(self, call: Call, name: str, resources: Iterable[str | None]) -> None:
        """Notes a hand-over, for which both hands are full at once, and empty again afterward."""
        both = dict(zip((name, f"{name} (offered)"), resources, strict=True))
        for each, resource in both.items():
            self.take(call, each, resource)
        for each in both:
            self.let_go(call, each, None)

    def _require_free(self, call: Call, lead: str, resource: str | None) -> None:
        if blocker := next((self._busy[claim] for claim in self._claimed(resource) if claim in self._busy), None):
            raise self._error(call, f"{lead}: {resource!r} still holds {blocker!r}; place that first")
        if len(self._held) == self._count:
            hands = "the hand still holds" if self._count == 1 else "the hands still hold"
            raise self._error(call, f"{lead}: {hands} {self._listed()}; place that first")

    def _require_held(self, call: Call, verb: str, name: str, resource: str | None) -> None:
        if name not in self._held:
            remedy = f"only {self._listed()} is" if self._held else "pick it first"
            if (hint := suggest(name, self._held)).startswith("did you mean"):
                remedy = hint
            raise self._error(call, f"cannot {verb} {name!r}, which is not held; {remedy}")
        if self._differ(holder := self._held[name], resource):
            raise self._error(call, f"{resource!r} cannot {verb} {name!r}, which {holder!r} holds")

    def _differ(self, first: str | None, second: str | None) -> bool:
        """Whether two ids are known to be different hands, which only a robot can say."""
        return bool(self._claims and first and second) and self._claimed(first) != self._claimed(second)

    def _claimed(self, resource: str | None) -> frozenset[str]:
        return self._claims.get(resource, frozenset([resource])) if resource else frozenset()

    def _listed(self) -> str:
        return " and ".join(map(repr, list(self._held)[-3:]))

    def _error(self, call: Call, cause: str) -> InputError:
        again = f" (in round {call.iteration + 1} of its repeat)" if call.iteration else ""
        location = (*call.location, "object") if isinstance(call.cfg, BuiltInCall) else call.location
        return self._document.error(location, cause + again, Code.PROGRAM)


def independent(claims: Mapping[str, frozenset[str]]) -> int:
    """How many of the resources can work at once. Smallest first, so that a group does not hide its members."""
    taken: list[frozenset[str]] = []
    for claim in sorted(claims.values(), key=len):
        if all(claim.isdisjoint(other) for other in taken):
            taken.append(claim)
    return len(taken)


def check_alone(program: Program, needs: Mapping[int, Need] | None = None) -> None:
    """Raises `InputError` for a call that no scene or robot could save. `needs` goes by the calls' indices."""
    hands = Hands(program.document)
    for call in program.calls:
        match cfg := call.cfg:
            case PickCfg():
                hands.take(call, cfg.object, cfg.resources.get(PRIMARY))
            case PlaceCfg():
                hands.let_go(call, cfg.object, cfg.resources.get(PRIMARY))
            case HandOverCfg():
                hands.pass_over(call, cfg.object, map(cfg.resources.get, cfg.slots))
            case _ if needs and call.index in needs:
                hands.provide(call, needs[call.index], cfg.resources.get(PRIMARY))
            case _:
                return  # nothing is certain after a call that is not known
