"""The names of LIBERO's tasks, such as `goal_03` or `goal_swap_03`: a suite, perhaps a variant, and an index."""

TEN_TASK_SUITES = ("spatial", "object", "goal", "10")
PLAIN_SUITES = (*TEN_TASK_SUITES, "90")
PRO_VARIANTS = ("lan", "object", "swap", "task")
BDDL_WORDING = "bddl"  # a plain task, in the words of its task file and not of that file's name


def _varied(*variants: str) -> tuple[str, ...]:
    return tuple(f"{suite}_{variant}" for variant in variants for suite in TEN_TASK_SUITES)


SUITES = (*PLAIN_SUITES, *_varied(BDDL_WORDING, *PRO_VARIANTS))
GROUPS = {
    "tens": TEN_TASK_SUITES,
    "plain": PLAIN_SUITES,
    "bddl": _varied(BDDL_WORDING),
    "pro": _varied(*PRO_VARIANTS),
}


def suite_of(task: str) -> str:
    """The task's name without its index."""
    return task.rpartition("_")[0]
