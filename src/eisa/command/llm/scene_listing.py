"""The scene graph as plain data, for a model or an agent to read."""

from typing import Any

from eisa.scene_graph.graph import SceneGraph


def listing(scene: SceneGraph, name: str) -> dict[str, Any]:
    """The facts about one object or region. Those that are false or empty are left out."""
    if region := scene.regions.get(name):
        return {"id": name, "region_of": region.owner}
    thing = scene[name]
    facts = {
        "id": name,
        "kind": thing.info.kind,
        "movable": thing.loose,
        "container": thing.hollow,
        "state": scene.state(name),
        "part_of": thing.info.parent,
        "inside": thing.container,
        "on": thing.support if thing.support != thing.container else None,
        "held": name in scene.held,
        "person": thing.info.person,
        "unseen": not thing.seen,
    }
    return {key: value for key, value in facts.items() if value}
