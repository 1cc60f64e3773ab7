"""Short ways to write a program's nodes as plain data."""

ORIGIN = {"position": [0, 0, 0], "quaternion_xyzw": [0, 0, 0, 1]}


def invoke(kind, **fields):
    return {"kind": "invoke", "call": {"kind": kind, **fields}}


def by(hand):
    return {"resources": {"primary": hand}} if hand else {}


def pick(name, hand=None, **fields):
    return invoke("pick", object=name, **by(hand), **fields)


def place(name, hand=None, at=None, **fields):
    return invoke("place", object=name, at=at and {"kind": "target_ref", "target": at}, **by(hand), **fields)


def sequence(*items):
    return {"kind": "sequence", "items": list(items)}


def move(name, **where):
    return sequence(pick(name), place(name, **where))


def repeat(count, body):
    return {"kind": "repeat", "count": count, "body": body}


def segment(steps, name="part", **fields):
    return {"kind": "segment", "name": name, "steps": steps, **fields}


def parallel(*branches):
    return {"kind": "parallel", "branches": list(branches), "barrier": {"kind": "barrier", "name": "both"}}


def spots(*xs):
    return {"kind": "cyclic_pose", "values": [{**ORIGIN, "position": [x, 0, 0.1]} for x in xs]}


def program(*items, **targets):
    return {"program_id": "demo", "targets": targets, "program": items[0] if len(items) == 1 else sequence(*items)}
