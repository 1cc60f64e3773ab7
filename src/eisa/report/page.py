"""Fills the page. The viewer is our own: viser must start a server to record, and a report should open no port."""

import html
import json
from collections.abc import Sequence
from string import Template
from typing import Any

from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.references import EntityRef
from eisa.model import Assembly
from eisa.report.assets import stage_script, static
from eisa.report.findings import findings
from eisa.report.replay import replay_data
from eisa.report.state_log import StateLog
from eisa.report.timeline import marks

SCRIPTS = ("margins", "timeline", "evidence", "main")


def render_report(
    result: dict[str, Any], graphs: Sequence[ActionGraph], assembly: Assembly, states: StateLog, events: Sequence[Event]
) -> str:
    """The page for a result's JSON data, and for the graphs that its run submitted. Needs no GL."""
    graph = next(iter(graphs), None)
    nodes = [node for each in graphs for node in each.nodes]
    speed_limit = graph.safety.kinematic_limits.max_speed if graph else None
    replay = replay_data(assembly, states)
    data = {
        "result": result,
        "nodes": [
            {
                "name": node.name,
                "metadata": node.metadata,
                "parameters": node.parameters.to_wire(brief=True),
                "entities": sorted({entity.id for entity in node.find(EntityRef)}),
            }
            for node in nodes
        ],
        "speed_limit": speed_limit or assembly.robot.embodiment.limits.max_speed,
        "replay": replay,
        "marks": marks(result, events, replay["end_s"]),
        "findings": findings(result, assembly, states),
    }
    script, script_hash = stage_script(*(static(f"{name}.js") for name in SCRIPTS))
    error = result["error"] or {"code": "", "message": ""}
    count = len(result["recoveries"])
    instruction = (graph and graph.annotations.instruction) or ""
    texts = {
        **{key: result[key] for key in ("status", "task", "robot", "scene")},
        "seed": "the server's" if result["seed"] is None else result["seed"],
        "instruction": "" if instruction == result["task"] else instruction,
        "extent": "nothing moved" if result["status"] == "refused" else f"{result['sim_time_s']:.2f} s simulated",
        "recoveries": f", {count} {'recovery' if count == 1 else 'recoveries'}" if count else "",
        "code": error["code"],
        "message": error["message"],
    }
    return Template(static("page.html")).substitute(
        {key: html.escape(str(text)).encode("ascii", "xmlcharrefreplace").decode() for key, text in texts.items()},
        style=static("report.css"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # so that no name can end its element
        script=script,
        script_hash=script_hash,
    )
