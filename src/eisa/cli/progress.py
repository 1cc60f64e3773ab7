"""Live progress, on standard error."""

import sys
from typing import TYPE_CHECKING, Self

from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn
from rich.table import Column
from rich.text import Text

from eisa.cli.terminal import console, plain, print_text

if TYPE_CHECKING:
    from eisa.isa.events import Event
    from eisa.isa.graph import ActionGraph


class LiveProgress:
    """A progress bar that vanishes from a terminal. A log gets a line for each new step, unless `quiet`."""

    def __init__(self, *, quiet: bool) -> None:
        self._console = console(stderr=True)
        self._logs = not (quiet or self._console.is_terminal)
        self._bar = Progress(
            SpinnerColumn(),
            BarColumn(bar_width=24),
            MofNCompleteColumn(),
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)),
            console=self._console,
            expand=True,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("loading", total=None)
        self._steps: dict[object, tuple[str, str]] = {}
        self._logged = ""

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def say(self, text: str) -> None:
        """Sets the bar's description."""
        self._bar.update(self._task, description=plain(text).plain)

    def count(self, doing: str, done: int, total: int) -> None:
        """Shows how much of some work is done. A log gets a line for each tenth."""
        self._bar.update(self._task, description=doing, completed=done, total=total)
        if self._logs and (step := f"{doing} {10 * done // total}") != self._logged:
            self._console.print(f"{doing}: {done} of {total}")
            self._logged = step

    def tell(self, text: str) -> None:
        """Prints a line that stays."""
        if self._logs or self._console.is_terminal:
            print_text(text, stderr=True)

    def ask(self, lines: list[Text], prompt: str) -> str:
        """Hides the bar to print a question, and returns the answer."""
        self.__exit__()
        self._console.print(*lines, sep="\n", soft_wrap=True)
        self._console.print(prompt, end="")
        answer = sys.stdin.readline().strip()
        self._bar.start()
        return answer

    def on_graph(self, graph: "ActionGraph") -> None:
        """Starts the bar again for a graph that is about to be submitted."""
        self._steps = {node.instruction_id: (node.opcode, node.label) for node in graph.nodes}
        self._bar.update(self._task, total=len(graph.nodes), completed=0)
        self.say("planning")

    def on_event(self, event: "Event") -> None:
        """Shows the instruction that starts, or counts the one that ends."""
        from eisa.isa.events import EventKind, State

        if event.kind is EventKind.RESULT:
            self._bar.advance(self._task)
        elif event.kind is EventKind.STATE_CHANGED and event.state is State.RUNNING:
            opcode, step = self._steps[event.instruction_id]
            self.say(f"{event.time_s:.1f} s  {opcode}  {step}")
            if self._logs and step != self._logged:
                self._console.print(plain(f"{event.time_s:6.2f} s  {step}"), soft_wrap=True)
                self._logged = step
