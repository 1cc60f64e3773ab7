"""Public corpora of commands. For a row, each reader gives a layout and a test of the goals that were understood."""

import random
import re
from itertools import pairwise

from benchmarks.worlds import World

ROOMY = re.compile(r"basket|tray|Basin|Cabinet|Drawer|Fridge|GarbageCan|Microwave|Safe")


def alfred(row, rows):
    """The rows have no scene. Each gets its own two things, and six more of each sort.

    The object starts on the floor, or on a receptacle whose name follows "from".
    """
    goal, dice, world = row["goal"], random.Random(row["text"]), World(ground_m=0)
    things, places = (sorted({each["goal"][key] for each in rows}) for key in ("object_target", "parent_target"))
    after = row["text"].casefold().partition(" from ")[2].partition(" to ")[0].replace(" ", "")
    source = next((name for name in places if name.casefold() in after and name != goal["parent_target"]), None)
    for index, name in enumerate(dict.fromkeys(filter(None, [goal["parent_target"], source, *dice.sample(places, 6)]))):
        (world.hollow if ROOMY.search(name) else world.solid)(
            name, (3, 2 * index - 6, 0), (0.6, 0.6, 0.6), mobility="fixed"
        )
    for index, name in enumerate(dict.fromkeys([goal["object_target"], *dice.sample(things, 6)])):
        world.solid(name, world.top(source) if source and not index else (1, index - 3, 0), (0.1, 0.06, 0.04))
    wanted = [goal["object_target"], goal["parent_target"]]
    return (
        world.layout(),
        lambda goals: (
            [each[1:3] for each in goals if each[0] not in ("at", "seen", "open", "closed")] == [wanted]
            and len(goal) == 3
        ),
    )


def calvin(row, _):
    """One desk, in the state that each task begins in. The switch opens downward, which puts the light out."""
    task, world = row["goal"]["task"], World().table()
    colour = next((each for each in ("red", "blue", "pink") if each in task), "red")
    block, side = f"{colour}_block", task.rpartition("_")[2]
    world.chest("desk_cabinet", (0.5, -0.4, 0), ["drawer"], ["drawer"] * (task != "open_drawer"))
    world.hollow("sliding_cabinet", (0.8, 0.1, 0), (0.15, 0.4, 0.15))
    world.solid("sliding_door", (0.72, 0, 0.01), (0.01, 0.2, 0.14), parent="sliding_cabinet").moving(
        "sliding_door", (0, 1, 0), opened=side == "right"
    )
    for name, y in (("button", 0.4), ("switch", 0.5)):
        world.solid(name, (0.7, y, 0)).moving(name, (0, 0, -1), 0.01, handle=False)
    for index, name in enumerate(("red_block", "blue_block", "pink_block")):
        world.solid(name, (0.45, 0.15 * index, 0))
    if task.startswith("lift") and side != "table":
        world.solid(block, world.top("drawer" if side == "drawer" else "sliding_cabinet"))
    elif task == "unstack_block":
        world.solid(block, world.top("blue_block"))
    elif task.startswith(("place", "stack")):
        world.solid(block, (0.45, 0, 0.2)).held["hand"] = block
    wanted = {
        "push": ["inside", block, "drawer"] if side == "drawer" else ["pushed", block, side],
        "move": ["open" if side == "left" else "closed", "sliding_door"],
        "open": ["open", "drawer"],
        "close": ["closed", "drawer"],
        "lift": ["holding", block],
        "place": ["inside", block, "drawer" if side == "drawer" else "sliding_cabinet"],
        "unstack": ["off", block, "blue_block"],
        "turn": ["pressed", "button"] if side == "led" else ["closed" if "_on_" in task else "open", "switch"],
        "rotate": ["on", block, "table", f"turned by {90 if side == 'left' else -90} deg"],
    }.get(task.partition("_")[0])
    if task == "stack_block":
        return world.layout(), lambda goals: all(each[0] == "on" and each[2].endswith("block") for each in goals)
    return world.layout(), lambda goals: goals == [wanted]


def huric(row, _):
    """Its entities stand a metre apart on a floor, so most of what is said of their places is untrue there."""
    world, frames = World(ground_m=0), row["goal"]
    for index, kind in enumerate(row["entities"]):
        world.solid(
            name := f"{kind}_{index}", (2 + index // 3, index % 3, 0), (0.2, 0.15, 0.1), person=kind == "Person"
        )
        if re.search("Door|Window|Blinds|Pantry|Closet|Fridge|Drawer|Cabinet|Dishwasher", kind):
            world.moving(name)

    def named(entity, *roles):
        """In those roles of a frame, or anywhere in the sentence if they hold just a pronoun."""
        said = " ".join(frame.get(role, "") for frame in frames for role in roles).split()
        words = row["groundings"] if {"it", "them"} & set(said) else said
        kind, pairs = entity.rpartition("_")[0], map("".join, pairwise(said))  # no word of "living room" is grounded
        return kind in {row["groundings"].get(word) for word in words} or kind.casefold() in pairs

    def sound(relation, subject=None, other=None, *_):
        kinds = {frame["frame"] for frame in frames}
        if relation in ("at", "returned"):
            return (
                bool(kinds & {"Bringing", "Giving", "Taking"})
                if relation == "returned"
                else named(subject, "Goal", "Beneficiary", "Recipient")
            )
        if relation in ("open", "closed"):
            return named(subject, "Container_portal", "Containing_object") and (relation == "open") == (
                "open" in row["text"]
            )
        if relation == "seen":
            return bool(subject) and named(subject, "Sought_entity", "Phenomenon")
        led = any(
            "Goal" in frame
            and frame["frame"] in ("Bringing", "Placing")
            and "here" not in frame["Goal"]
            and frame["Goal"] != "to me"
            for frame in frames
        )
        if relation in ("holding", "off"):
            return named(subject, "Theme", "Entity") and not led
        return named(subject, "Theme") and bool(other) and named(other, "Goal")

    able = {
        "Motion",
        "Arriving",
        "Bringing",
        "Giving",
        "Placing",
        "Taking",
        "Manipulation",
        "Releasing",
        "Closure",
        "Locating",
        "Perception_active",
        "Being_located",
    }
    return (
        world.layout(),
        lambda goals: all(frame["frame"] in able for frame in frames) and all(sound(*each) for each in goals),
    )


READERS = {each.__name__: each for each in (alfred, calvin, huric)}
