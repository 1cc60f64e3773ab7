"""The outcome of an episode, and files of them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Outcome:
    """What `eisa` claimed of an episode, and what the suite's check found."""

    task: str
    seed: int
    robot: str
    claim: str  # the run's status, or `error` if there was no run
    cause: str
    cpu_s: float = 0.0  # of `eisa`, from loading the scene to writing the run's folder
    horizon_s: float = 0.0
    sentence: str | None = None
    at_start: bool = False
    first_success_s: float | None = None
    at_end: bool = False

    @property
    def key(self) -> tuple[str, int, str]:
        """What tells it from other episodes."""
        return self.task, self.seed, self.robot

    @property
    def at_any_step(self) -> bool:
        """Success as the suites count it. A refusal is none, even where the check held from the start."""
        return self.first_success_s is not None and self.claim != "refused"

    @property
    def in_time(self) -> bool:
        """Success within the time that the suite gives a policy."""
        return self.at_any_step and self.first_success_s <= self.horizon_s

    @property
    def disputed(self) -> bool:
        """Whether `eisa` claimed a success that the suite's check never saw."""
        return self.claim == "succeeded" and not self.at_any_step

    def __str__(self) -> str:
        when = f"at {self.first_success_s:.1f} s" if self.at_any_step else "NEVER"
        verdict = f"the suite's check held {when}, {'and' if self.at_end else 'NOT'} at the end"
        head = f"{self.task} {self.seed} on {self.robot}"
        return f"{head}: {self.claim}; {verdict}; {self.cpu_s:.1f} s of CPU. {self.cause}".rstrip()


def read_outcomes(file: Path | None) -> list[Outcome]:
    """Those in a file of results, if there is one."""
    return [Outcome(**json.loads(line)) for line in _whole_lines(file).splitlines()] if file else []


def append_outcome(file: Path, outcome: Outcome) -> None:
    """Adds a line to a file of results."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as stream:
        stream.truncate(len(_whole_lines(file)))
        stream.write(f"{json.dumps(asdict(outcome))}\n".encode())


def _whole_lines(file: Path) -> bytes:
    """Leaves out a last line that an interruption cut short."""
    content = file.read_bytes() if file.exists() else b""
    return content[: content.rfind(b"\n") + 1]
