"""A scene with mechanisms and tools, as much of it as a compiler sees."""

from eisa.compiler import compile_program
from eisa.deployment import load_integration
from eisa.isa.world import Manifest
from eisa.program import load_program
from tests.compiler.world import ONE_ARM
from tests.program.phrases import invoke, program, spots


def box(*half, at=(0, 0, 0)):
    return [{"kind": "box", "half_size_m": half, "pose": {"position_m": at}}]


def joint(name, kind, axis, limits=None):
    return {"name": name, "kind": kind, "axis": axis, "limits": limits}


def mechanism(name, *joints, **more):
    return {"id": name, "mobility": "mechanism", "joints": joints, **more}


BAR = box(0.01, 0.01, 0.05, at=(0, 0.3, 0))
MANIFEST = Manifest(
    scene_id="workshop",
    entities=[
        *({"id": name, "mobility": "movable", "shapes": box(0.02, 0.02, 0.02)} for name in ("cube", "tool", "jug")),
        *({"id": name, "mobility": "fixed"} for name in ("chest", "wardrobe", "bowl")),
        {"id": "desk", "mobility": "fixed", "shapes": box(0.3, 0.2, 0.01, at=(0.1, 0, 0.5))},
        mechanism("drawer", joint("runner", "slide", (1, 0, 0), (0, 0.2)), parent="chest", handle=BAR),
        {"id": "pull", "mobility": "fixed", "parent": "drawer"},
        mechanism("door", joint("pin", "hinge", (0, 0, 1), (-2, 0)), parent="wardrobe", handle=BAR),
        mechanism("flap", joint("pivot", "hinge", (0, 0, 1)), parent="wardrobe", shapes=BAR),
        mechanism("button", joint("stem", "slide", (0, 0, -1), (0, 0.01))),
        mechanism("bolt", joint("turn", "hinge", (0, 0, 1)), joint("sink", "slide", (0, 0, 1), (-0.01, 0))),
    ],
)


def call(call_id, hand=None, **arguments):
    resources = {"primary": hand} if hand else {}
    return invoke(
        "registered", call_id=call_id if "." in call_id else f"eisa.{call_id}", arguments=arguments, resources=resources
    )


def integration(*lowerers, binding=None, **profile):
    return load_integration(
        {
            "integration_id": "workshop_v1",
            "program_id": "demo",
            "requires": {"scene_contract": "workshop", "embodiment_contract": "gripper"},
            "scene_binding": {"contract_id": "workshop", "registry_id": "workshop", **(binding or {})},
            "profile": profile,
            "runtime_services": {"registered_semantic_lowerers": list(lowerers)},
        }
    )


def compiled(*nodes, profile=ONE_ARM, **options):
    loaded = load_program(program(*nodes, spot=spots(0.3, 0.4)))
    return compile_program(loaded, manifest=MANIFEST, profile=profile, **options)
