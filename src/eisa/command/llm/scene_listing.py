"""The layout as plain data, for a model or an agent to read."""

from typing import Any

from eisa.scene_graph.graph import SceneGraph


def listing(layout: SceneGraph, name: str) -> dict[str, Any]:
    """Only what is true of it."""
    if region := layout.regions.get(name):
        return {"id": name, "region_of": region.owner}
    thing = layout[name]
    facts = {
        "id": name,
        "kind": thing.info.kind,
        "movable": thing.loose,
        "container": thing.hollow,
        "state": layout.state(name),
        "part_of": thing.info.parent,
        "inside": thing.container,
        "on": thing.support if thing.support != thing.container else None,
        "held": name in layout.held,
        "person": thing.info.person,
        "unseen": not thing.seen,
    }
    return {key: value for key, value in facts.items() if value}
