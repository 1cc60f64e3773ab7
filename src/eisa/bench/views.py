"""The matrix as a table, and as a picture."""

import re
from html import escape

from eisa.bench.matrix import Cell, Matrix

HEADINGS = ("task", "robot", "succeeded", "95% interval", "refused", "false", "simulated s", "CPU/physics", "causes")
WIDTH = 92
HEIGHT = 30
LEFT = 170
TOP = 62
SHADES = ((1, "#1a7f4b", "#fff"), (0.95, "#6dbb8a", "#111"), (0.85, "#f0d77a", "#111"), (0, "#d9604c", "#fff"))
IMPOSSIBLE = ("#eceef0", "#667")
FALSE = ("#000", "#fff")


def rows(matrix: Matrix) -> list[tuple[str, ...]]:
    """A row under `HEADINGS` for each cell."""
    return [
        (
            cell.task,
            cell.robot,
            f"{cell.count('succeeded')} of {len(cell.outcomes)}",
            "impossible" if cell.impossible else "{:.0%} to {:.0%}".format(*cell.interval),
            str(cell.count("refused")),
            str(cell.count("false")),
            *("" if value is None else f"{value:.1f}" for value in (cell.sim_time_s, cell.overhead)),
            ", ".join(f"{count} {code}" for code, count in cell.causes.items()),
        )
        for cell in matrix.cells
    ]


def headline(matrix: Matrix) -> str:
    """The totals in one line."""
    rate = matrix.mean_rate
    cells = matrix.possible
    tally = f"{sum(cell.count('succeeded') for cell in cells)} of {len(cells) * matrix.seeds} episodes succeeded"
    tally += "" if rate is None else f" ({rate:.1%}) in {len(cells)} possible pairings"
    seeds = f"seeds {matrix.first_seed} to {matrix.first_seed + matrix.seeds - 1}"
    return f"{tally}, on {seeds}; {matrix.false_successes} false successes"


def markdown(matrix: Matrix) -> str:
    """The headline and the table, as Markdown."""
    table = [HEADINGS, ("---",) * len(HEADINGS), *rows(matrix)]
    lines = ("| " + " | ".join(re.sub(r"[\\|<>\[\]`*&]", r"\\\g<0>", text) for text in row) + " |" for row in table)
    return "\n".join([headline(matrix) + ".", "", *lines])


def picture(matrix: Matrix) -> str:
    """The matrix as an SVG heat map. A cell's tooltip has its causes."""
    tasks, robots = (list(dict.fromkeys(getattr(cell, key) for cell in matrix.cells)) for key in ("task", "robot"))
    width = max(760, LEFT + WIDTH * len(robots) + 10)
    height = TOP + HEIGHT * len(tasks) + 10
    parts = [f'<rect width="{width}" height="{height}" fill="#fff"/>', _text(10, 20, headline(matrix), "start")]
    parts += [_text(LEFT + WIDTH * (i + 0.5), TOP - 10, robot[-14:]) for i, robot in enumerate(robots)]
    parts += [_text(LEFT - 8, TOP + HEIGHT * i + 19, task, "end") for i, task in enumerate(tasks)]
    parts += [
        _square(c, LEFT + WIDTH * robots.index(c.robot), TOP + HEIGHT * tasks.index(c.task)) for c in matrix.cells
    ]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif">'
    return "\n".join([opening, *parts, "</svg>"])


def _square(cell: Cell, x: int, y: int) -> str:
    fill, ink = next(shade[1:] for shade in SHADES if cell.rate >= shade[0])
    label = f"{cell.count('succeeded')}/{len(cell.outcomes)}"
    if false := cell.count("false"):
        fill, ink = FALSE
        label = f"{false} false"
    elif cell.impossible and cell.count("refused") == len(cell.outcomes):
        fill, ink = IMPOSSIBLE
        label = "impossible"
    note = cell.impossible or ", ".join(f"{count} {code}" for code, count in cell.causes.items())
    box = f'<rect x="{x}" y="{y}" width="{WIDTH - 2}" height="{HEIGHT - 2}" rx="3" fill="{fill}"/>'
    return f"<g><title>{escape(note)}</title>{box}{_text(x + WIDTH / 2 - 1, y + 19, label, ink=ink)}</g>"


def _text(x: float, y: float, text: str, anchor: str = "middle", ink: str = "#111") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="13" fill="{ink}">{escape(text)}</text>'
