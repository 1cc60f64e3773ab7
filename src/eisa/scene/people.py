"""Who is a person: the bodies that a custom tuple named `people...` lists, and all below them."""

from collections.abc import Sequence

import mujoco

MARKER = "people"
BODY = int(mujoco.mjtObj.mjOBJ_BODY)


def mark_people(spec: mujoco.MjSpec, bodies: Sequence[str]) -> None:
    """Lists these bodies as people in the spec."""
    if bodies:
        name = f"{MARKER}/{bodies[0]}"  # the scene may have a tuple of its own
        spec.add_tuple(name=name, objtype=[BODY] * len(bodies), objname=list(bodies), objprm=[0] * len(bodies))


def people_of(model: mujoco.MjModel) -> set[int]:
    """The ids of the bodies that are people, or parts of one."""
    people: set[int] = set()
    for index in range(model.ntuple):
        if model.tuple(index).name.startswith(MARKER):
            rows = range(model.tuple_adr[index], model.tuple_adr[index] + model.tuple_size[index])
            people |= {int(model.tuple_objid[row]) for row in rows if model.tuple_objtype[row] == BODY}
    for body in range(1, model.nbody):  # parents come first
        if model.body_parentid[body] in people:
            people.add(body)
    return people
