"""What the terminal says when a run has ended."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from eisa.api.result import CheckResult, RunResult
from eisa.cli.terminal import plain
from eisa.isa.events import Evidence, Measurement, State

COLORS = {"succeeded": "green", "compiled": "green", "projected": "yellow", "failed": "red", "refused": "magenta"}
MOST_ROWS = 16
MOST_MEASUREMENTS = 3  # the result and the report have them all
SMALL_UNITS = {"m": "mm", "m/s": "mm/s"}


class Row(NamedTuple):
    """One step in the table of a run."""

    state: State
    label: str
    evidence: Sequence[Evidence]
    note: str = ""


def summary(console: Console, result: RunResult, report: Path | None) -> None:
    """Prints a run's steps with their evidence, its disturbances and recoveries, and its status."""
    rows = list(_rows(result)) if result.status != "refused" else []
    ran = [row for row in rows if row.state is not State.CANCELLED]
    if len(ran) > MOST_ROWS:
        console.print(f"  ({len(ran) - MOST_ROWS} earlier steps)", style="dim")
    table = Table.grid(padding=(0, 1))
    for row in ran[-MOST_ROWS:]:
        mark = Text("  ✓", "green") if row.state is State.SUCCEEDED else Text("  ✗", "red")
        table.add_row(mark, plain(f"{row.label} "), Text("\n").join(map(_evidence, row.evidence)) or plain(row.note))
    if ran:
        console.print(table)
        if len(rows) > len(ran):
            console.print(f"  ({len(rows) - len(ran)} more did not run)", style="dim")
        console.print()

    for number, call in enumerate(_calls(result.program) if result.status == "compiled" else (), 1):
        console.print(plain(f"  {number:2}. {call}"), soft_wrap=True)

    color = COLORS[result.status]
    seed, simulated = ("", "") if result.seed is None else (f", seed {result.seed}", " simulated")
    extent = "nothing moved" if result.status in ("refused", "compiled") else f"{result.sim_time_s:.1f} s{simulated}"
    headline = plain(f"{result.task} on {result.robot}{seed}, {extent}")
    lines = [*_incidents(result), Text.assemble((f"{result.status}: ", f"bold {color}"), headline)]
    if result.error:
        lines.append(Text.assemble("  ", plain(result.error.code, color), "  ", plain(result.error.message)))
    if result.status == "projected":
        lines.append(Text("  Effects were taken as done, not measured.", "dim"))
    if report:
        lines.append(Text.assemble(("report: ", "bold"), plain(report)))
    for line in lines:
        console.print(line, soft_wrap=True)


def _calls(data: Any) -> Iterator[str]:
    """The calls of a program, in words."""
    if isinstance(data, dict) and (call := data.get("call")):
        given = {
            key: value for key, value in call.get("arguments", call).items() if isinstance(value, str) and key != "kind"
        }
        words = (value if key in ("object", "target") else f"{key} {value}" for key, value in given.items())
        yield " ".join([call.get("call_id", call["kind"]).removeprefix("eisa."), *words])
    for child in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _calls(child)


def _incidents(result: RunResult) -> Iterator[Text]:
    for each in result.disturbances:
        yield Text.assemble(
            ("disturbed: ", "yellow"), plain(f"at {each['start_s']:.1f} s, {each['kind']} {each['entity']}")
        )
    for recovery in result.recoveries:
        cause = plain(f"at {recovery.time_s:.1f} s, after {recovery.cause.code}  {recovery.cause.message}")
        yield Text.assemble((f"recovery {recovery.number}: ", "yellow"), cause)


def _rows(result: RunResult) -> Iterator[Row]:
    def checked(check: CheckResult) -> Row:
        return Row(check.state, check.label, check.evidence, check.error.code if check.error else "")

    for segment in result.segments:
        for call in segment.calls:
            if call.state is State.SUCCEEDED and call.effect_check:
                yield checked(call.effect_check)._replace(label=call.label)
            else:
                own = [each for each in result.instructions if each.node_id in call.node_ids]
                telling = [each for each in own if each.opcode == "EXERT"]
                if all(each.opcode in ("CONFIGURE", "NAVIGATE") for each in own):  # its effect is where it arrives
                    telling = own[-1:]
                shown = telling[0].evidence if telling and call.state is State.SUCCEEDED else ()
                unshown = "not measured" if result.status == "projected" else "no effect to check"
                yield Row(call.state, call.label, shown, call.error.code if call.error else "" if shown else unshown)
        yield from map(checked, (*segment.post_policies, *segment.validators))
    if result.final_check and result.segments:
        yield checked(result.final_check)
    for score in result.scores:
        missed = State.FAILED if score.evidence else State.CANCELLED
        yield Row(missed if score.met_s is None else State.SUCCEEDED, score.label, score.evidence)
    if not result.segments:
        for each in result.instructions:
            yield Row(each.state, each.node_id or each.opcode, each.evidence, each.error.code if each.error else "")


def _evidence(evidence: Evidence) -> Text:
    claim = evidence.claim if evidence.truth == "true" else f"{evidence.claim} is {evidence.truth}"
    unmet = [measurement for measurement in evidence.measurements if not measurement.met]
    shown = [_measurement(each) for each in unmet or evidence.measurements[:MOST_MEASUREMENTS]]
    return Text.assemble(plain(claim, "cyan"), "  " if shown else "", Text(", ", "dim").join(shown))


def _measurement(measurement: Measurement) -> Text:
    if not measurement.met:
        return plain(measurement, "red")
    value = measurement.value
    unit = measurement.unit
    text = f"{value * 1000:.1f} {SMALL_UNITS[unit]}" if unit in SMALL_UNITS else f"{round(value, 3) + 0.0:.3g} {unit}"
    return plain(f"{measurement.name} {text}".rstrip(), "dim")
