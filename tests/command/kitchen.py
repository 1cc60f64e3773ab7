"""A world of boxes with something for each kind of phrase. The robot's left is +y."""

from benchmarks.worlds import World

RED, GREEN, BLUE, YELLOW, WHITE = (
    (0.9, 0.1, 0.1, 1),
    (0.1, 0.7, 0.2, 1),
    (0.1, 0.2, 0.9, 1),
    (0.9, 0.8, 0.1, 1),
    (1, 1, 1, 1),
)


def kitchen():
    world = World().table(size=(1.0, 1.6))
    world.solid("red_cube", (0.4, 0.3, 0), rgba=RED).solid("green_cube", (0.4, 0.15, 0), (0.05,) * 3, rgba=GREEN)
    world.solid("plate", (0.55, 0, 0), (0.14, 0.14, 0.01), "cylinder", mobility="fixed", rgba=WHITE)
    world.solid("blue_cube", world.top("plate"), (0.03,) * 3, rgba=BLUE)
    world.hollow("mug_1", (0.3, 0.5, 0), (0.07, 0.07, 0.08), mobility="movable", rgba=YELLOW)
    world.hollow("mug_2", (0.3, -0.15, 0), (0.07, 0.07, 0.08), mobility="movable", rgba=WHITE)
    world.solid("bead", world.top("mug_1"), (0.01,) * 3, "sphere")
    world.hollow("red_bin", (0.75, 0.55, 0), rgba=RED).hollow("blue_bin", (0.75, 0.3, 0), rgba=BLUE).hollow(
        "green_bin", (0.8, 0.05, 0), rgba=GREEN
    )
    world.solid("soupCan", (0.45, -0.08, 0), (0.04, 0.04, 0.1), "cylinder", rgba=RED)
    world.solid("sponge", (0.2, 0.1, 0), (0.06, 0.04, 0.02), rgba=YELLOW).solid(
        "vase", (0.2, -0.3, 0), (0.06, 0.06, 0.2), "cylinder"
    )
    world.chest("cabinet", (0.75, -0.5, 0), ["drawer_a", "drawer_b"])
    world.solid("keys", world.top("drawer_a"), (0.04, 0.02, 0.01))
    world.solid("button", (0.3, -0.6, 0), mobility="fixed").moving("button", (0, 0, -1), 0.01, handle=False)
    return world.solid("coat", (0.15, 0.7, 0), (0.1, 0.1, 0.02)).solid(
        "rack", (2, 2, -0.75), (0.1, 0.1, 1.5), mobility="fixed"
    )


def study():
    world = World().table(size=(1.0, 1.6)).solid("shelf", (0.75, 0.5, 0), (0.3, 0.5, 0.1), mobility="fixed")
    world.solid("banana", (0.75, 0.45, 0.1), (0.12, 0.03, 0.03), rgba=YELLOW).solid("apple", (0.3, 0.6, 0), rgba=RED)
    world.solid("book_1", (0.3, 0.3, 0), (0.2, 0.14, 0.02)).solid("book_2", world.top("book_1"), (0.18, 0.12, 0.02))
    world.solid("phone", world.top("book_2"), (0.15, 0.07, 0.01)).solid("laptop", (0.45, -0.05, 0), (0.22, 0.3, 0.02))
    world.hollow("mug", (0.2, -0.4, 0), (0.07, 0.07, 0.08), mobility="movable")
    world.solid("pen", world.top("mug"), (0.01, 0.01, 0.12)).hollow("tray", (0.8, -0.05, 0), (0.3, 0.3, 0.03))
    world.solid("orange_juice", (0.2, -0.55, 0), (0.05, 0.05, 0.12), rgba=WHITE)
    for index, name in enumerate(("bowl_one", "bowl_two")):
        world.hollow(name, (0.35, -0.4 - 0.2 * index, 0), (0.1, 0.1, 0.04), mobility="movable")
    return world.chest("dresser", (0.85, -0.55, 0), ["bottom_drawer", "middle_drawer", "top_drawer"], ["top_drawer"])
