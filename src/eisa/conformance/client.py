"""The client that cases use. It records all that it sees for the audits, and every wait has a deadline."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import pairwise
from typing import Any
from uuid import uuid4

from eisa.conformance.target import Target
from eisa.conformance.verdicts import Skip, Violation, described, require, require_error, require_success
from eisa.conformance.wire import Wire, edge, q, wait
from eisa.isa.events import State

POLL_S = 0.02
ENDLESS_S = 86_400
STALE_DIGEST = "sha256:" + "0" * 64
TERMINAL = {state.value for state in State if state.terminal}


class Probe:
    """A client of the executor under test. `afterwards` takes what must be undone once a case has ended."""

    def __init__(self, target: Target, patience_s: float) -> None:
        self.target = target
        self.patience_s = patience_s
        self.profile = target.discover()
        require(not self.profile.get("error"), f"discovery gave {described(self.profile)}")
        self.version = self.profile["versions"]["highest"]
        self.frame = self.profile["frames"]["world"]
        self.afterwards = ExitStack()
        self.streams: dict[str, list[Wire]] = {}
        self.answers: list[Wire] = []  # receipts and handles
        self.reachable: dict[str, list[float]] = {}  # by resource, an offset known to be free
        self.digests: list[tuple[Wire, str | None]] = []  # each profile that there has been, with its digest
        self._open: dict[str, None] = {}

    def needs(self, vocabulary: str, *names: str) -> None:
        """Skips the case unless this vocabulary of the profile, such as `operations`, has all the names."""
        for name in names:
            if name not in self.profile.get(vocabulary, ()):
                raise Skip(f"the profile's {vocabulary} lack {name}")

    def world(self) -> Wire:
        """The answer to the world query. Skips the case if the executor has none."""
        if (world := self.target.world()) is None:
            raise Skip("the executor has no world query")
        return world

    def snapshot(self) -> Wire:
        """The world's latest snapshot."""
        return dict(self.world()["snapshot"])

    @property
    def longest(self) -> Wire:
        """A timeout that no case outlasts, at any speed of the server."""
        return dict((self.profile["limits"].get("timeout") or {}).get("max_duration") or q(ENDLESS_S, "s"))

    def endless(self) -> Wire:
        """A WAIT that outlasts any case."""
        return wait(self.longest["value"] / 2, contract={"timeout": self.longest})

    def digest(self) -> str | None:
        """The profile's present digest, which a payload may change. The executor tells it on refusing a stale one."""
        if not self.digests or self.digests[-1][0] != self.target.discover():
            profile = self.target.discover()
            receipt = self.submit({**self._header(), "capability_digest": STALE_DIGEST, "nodes": [wait(0)]})
            self.digests.append((profile, (receipt.get("error") or {}).get("details", {}).get("capability_digest")))
        return self.digests[-1][1]

    def plan(self, *nodes: Wire, **more: Any) -> Wire:
        """A graph in which the nodes run one after another, unless `edges` are given."""
        self.needs("operations", *(node["opcode"] for node in nodes))
        edges = [edge("AFTER_SUCCESS", [before], after) for before, after in pairwise(nodes)]
        return {**self._header(), "capability_digest": self.digest(), "nodes": list(nodes), "edges": edges, **more}

    def alone(self, node: Wire, **more: Any) -> Wire:
        """The node with the complete envelope of Table A4."""
        self.needs("operations", node["opcode"])
        return {**self._header(), "bindings": {}, "contract": {}, "safety": {}, **node, **more}

    def submit(self, work: Wire) -> Wire:
        """Submits a graph or an instruction, and returns the receipt."""
        receipt = self._kept(self.target.submit(work))
        for handle in receipt.get("handles", ()):
            if handle["instruction_id"] not in self.streams:
                self._open[handle["instruction_id"]] = None
        return receipt

    def start(self, *nodes: Wire, **more: Any) -> None:
        """Submits the nodes as a plan, and fails the case if that is refused."""
        receipt = self.submit(self.plan(*nodes, **more))
        require(not receipt.get("error"), f"a valid plan was refused with {described(receipt)}")

    def run(self, *nodes: Wire, **more: Any) -> list[Wire]:
        """Runs the nodes as a plan, and returns their results. A refusal stands in as the result of each."""
        if error := self.submit(self.plan(*nodes, **more)).get("error"):
            return [{"state": "REJECTED", "error": error} for _ in nodes]
        return [self.result(node) for node in nodes]

    def succeeds(self, *nodes: Wire, **more: Any) -> None:
        """Runs the nodes as a plan, and fails the case unless each succeeds."""
        require_success(*self.run(*nodes, **more))

    def outcome(self, node: Wire, **more: Any) -> Wire:
        """Runs one node, and returns its result."""
        return self.run(node, **more)[0]

    def refuses(self, work: Wire, *codes: str) -> Wire:
        """Submits work, fails the case unless it is refused with one of the codes, and returns the receipt."""
        receipt = self.submit(work)
        require_error(receipt, *codes)
        states = {handle["state"] for handle in receipt.get("handles", ())}
        require(states <= {"REJECTED"}, f"a refused submission has instructions that are {sorted(states)}")
        return receipt

    def state(self, node: Wire) -> str:
        """An instruction's present state."""
        return str(self._kept(self.target.inspect(node["instruction_id"]))["state"])

    def control(self, verb: str, node: Wire) -> Wire:
        """Asks to cancel, pause or resume an instruction, and returns the answer."""
        return self._kept(self.target.control(verb, node["instruction_id"]))

    def events(self, node: Wire) -> list[Wire]:
        """All of an instruction's events, once it has ended."""
        if (name := node["instruction_id"]) not in self.streams:
            self.streams[name] = self.target.subscribe(name, 0, self.patience_s)
        return self.streams[name]

    def result(self, node: Wire) -> Wire:
        """An instruction's result, once it has ended."""
        events = self.events(node)
        require(events and events[-1].get("result"), "an event stream ended without a result")
        return dict(events[-1]["result"])

    def polling(self, awaited: str) -> Iterator[None]:
        """Yields once a poll, for a loop that ends when `awaited` happens. Fails the case if patience runs out."""
        end_s = self.target.clock_s() + self.patience_s
        while self.target.clock_s() < end_s:
            yield
            self.target.sleep(POLL_S)
        raise Violation(f"waited {self.patience_s:g} s in vain for {awaited}")

    def await_motion(self, node: Wire, part: str, has_moved: Callable[[], bool]) -> None:
        """Waits until a part of the robot has moved, or the instruction has ended."""
        next(None for _ in self.polling(f"{part} to move") if has_moved() or self.state(node) in TERMINAL)

    def await_state(self, node: Wire, *states: str) -> str:
        """Waits until an instruction is in one of `states` or a terminal one, and returns that state."""
        polled = (self.state(node) for _ in self.polling(" or ".join(states) or "a terminal state"))
        next(state for state in polled if state in {*states, *TERMINAL})
        return self.state(node)

    def let_pass(self, seconds: float) -> None:
        """Waits by the executor's clock, or twice as long by ours, since an idle simulation may stand still."""
        world_s = self.snapshot()["time_s"] + seconds
        ours_s = self.target.clock_s() + 2 * seconds
        while self.snapshot()["time_s"] < world_s and self.target.clock_s() < ours_s:
            self.target.sleep(POLL_S)

    def end_all(self) -> None:
        """Cancels what is still open, the latest first so that none starts anew, and takes each one's events."""
        nodes = [{"instruction_id": name} for name in reversed(self._open)]
        self._open = {}
        for node in nodes:
            if self.state(node) not in TERMINAL:
                self.control("cancel", node)
        for node in nodes:
            self.events(node)

    def _header(self) -> Wire:
        features = self.profile.get("required_features", [])
        return {"eisa_version": self.version, "plan_id": str(uuid4()), "required_features": features}

    def _kept(self, answer: Wire) -> Wire:
        self.answers.append(answer)
        return answer
