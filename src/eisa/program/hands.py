"""Follows what is held through a program, to refuse the calls that cannot work whatever the physics does."""

from collections.abc import Mapping

from eisa.documents import Document
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.program.calls import HandOverCfg, PickCfg, PlaceCfg
from eisa.program.expansion import Call, Program


class Hands:
    """`claims` gives what each resource that can grasp occupies. Without it, the robot has any number of hands."""

    def __init__(self, document: Document, claims: Mapping[str, frozenset[str]] | None = None) -> None:
        self._document, self._claims = document, claims or {}
        self._count = _independent(claims) if claims else None
        self._held: dict[str, str | None] = {}  # object to resource, where one is named
        self._busy: dict[str, str] = {}  # claim to object

    def take(self, call: Call, name: str, resource: str | None) -> None:
        if name in self._held:
            raise self._error(call, f"{name!r} is already held; place it first")
        blocker = next((self._busy[claim] for claim in self._claimed(resource) if claim in self._busy), None)
        if blocker:
            raise self._error(call, f"cannot pick {name!r}: {resource!r} still holds {blocker!r}; place that first")
        if len(self._held) == self._count:
            hands = "the hand still holds" if self._count == 1 else "the hands still hold"
            raise self._error(call, f"cannot pick {name!r}: {hands} {self._listed()}; place that first")
        self._held[name] = resource
        self._busy |= dict.fromkeys(self._claimed(resource), name)

    def let_go(self, call: Call, name: str, resource: str | None) -> None:
        if name not in self._held:
            remedy = f"only {self._listed()} is" if self._held else "pick it first"
            if (hint := suggest(name, self._held)).startswith("did you mean"):
                remedy = hint
            raise self._error(call, f"cannot place {name!r}, which is not held; {remedy}")
        holder = self._held.pop(name)
        # Two ids may be one hand, which only a robot can say.
        if self._claims and holder and resource and self._claimed(holder) != self._claimed(resource):
            raise self._error(call, f"{resource!r} cannot place {name!r}, which {holder!r} holds")
        for claim in self._claimed(holder):
            del self._busy[claim]

    def _claimed(self, resource: str | None) -> frozenset[str]:
        return self._claims.get(resource, frozenset([resource])) if resource else frozenset()

    def _listed(self) -> str:
        return " and ".join(map(repr, list(self._held)[-3:]))

    def _error(self, call: Call, cause: str) -> InputError:
        again = f" (in round {call.iteration + 1} of its repeat)" if call.iteration else ""
        return self._document.error((*call.location, "object"), cause + again, Code.PROGRAM)


def _independent(claims: Mapping[str, frozenset[str]]) -> int:
    """How many of the resources can work at once. Smallest first, so that a group does not hide its members."""
    taken: list[frozenset[str]] = []
    for claim in sorted(claims.values(), key=len):
        if all(claim.isdisjoint(other) for other in taken):
            taken.append(claim)
    return len(taken)


def check_alone(program: Program) -> None:
    """Raises `InputError` for a call that no scene or robot could save. Loading has checked all else."""
    hands = Hands(program.document)
    for call in program.calls:
        match cfg := call.cfg:
            case PickCfg():
                hands.take(call, cfg.object, cfg.resources.get("primary"))
            case PlaceCfg():
                hands.let_go(call, cfg.object, cfg.resources.get("primary"))
            case HandOverCfg():
                for slot in cfg.slots:
                    hands.take(call, cfg.object, cfg.resources.get(slot))
                    hands.let_go(call, cfg.object, None)
            case _:
                return  # a registered call may take or release anything, so nothing after it is certain
